//! One player, bot or monster.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::brain::Brain;
use super::character_state::{Bonuses, CharacterState};
use super::{EntityId, Side, Use};
use crate::base::{Moment, Vec3};
use crate::gameplay::character::Character;
use crate::settings::combat::{Ability, Element, HOTBAR_SLOTS, Monster};
use crate::settings::config::{SeatId, TeamId};
use crate::world::Body;

#[derive(Clone, Debug)]
pub enum Role {
    Player { seat: SeatId, team: TeamId },
    Monster(Arc<Monster>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Timed<T> {
    pub value: T,
    pub until: Moment,
}

/// Damage or healing that comes once a second.
#[derive(Clone, Debug)]
pub(super) struct OverTime {
    pub source: Option<EntityId>,
    pub ability: Option<Arc<Ability>>,
    pub is_harmful: bool,
    pub amount: u32,
    pub next: Moment,
    pub times_left: u32,
}

/// The slot whose next use goes on with a combo, and the steps that are done.
#[derive(Clone, Copy, Debug)]
pub(super) struct Combo {
    pub slot: i64,
    pub steps_done: usize,
}

/// What ends with a life.
#[derive(Debug, Default)]
pub(super) struct Life {
    /// Kept in place of the health, so that the maximum can change without a loss.
    pub wounds: u32,
    pub died_at: Option<Moment>,
    pub respawn: Option<Timed<Body>>,
    pub shield: Option<Timed<u32>>,
    pub slow: Option<Timed<f32>>,
    pub stun: Option<Timed<()>>,
    pub over_time: Vec<OverTime>,
    pub charges: [u8; Element::ALL.len()],
    /// By the ability's name, so that two slots with one ability share it.
    pub ready_at: BTreeMap<String, Moment>,
    pub combo: Option<Timed<Combo>>,
    pub casting: Option<Timed<Use>>,
    pub attackers: BTreeMap<EntityId, u32>,
}

#[derive(Debug)]
pub struct Fighter {
    pub id: EntityId,
    /// A monster's is its template's.
    pub name: String,
    pub role: Role,
    pub side: Side,
    /// False for a seat that nobody has played in yet, which nothing can touch.
    pub is_in_play: bool,
    pub body: Body,
    /// Where a player begins a round, or a monster's home.
    pub start: Body,
    /// Of a bot or a monster, when it is not slowed.
    pub ground_speed: f32,
    /// How old the places are at which this fighter sees others.
    pub lag: Duration,
    /// These two are without what its equipment adds.
    pub base_health: u32,
    pub hotbar: Vec<String>,
    /// Its character's own then gives way.
    pub has_hotbar_from_script: bool,
    pub score: i32,
    pub kills: u32,
    pub deaths: u32,
    pub brain: Option<Brain>,
    /// The fight has put it elsewhere, and its pawn has yet to follow.
    pub was_placed: bool,
    /// It stays until the rules have been told.
    pub is_removed: bool,
    /// Only a person has one.
    pub(super) character: Option<Box<CharacterState>>,
    pub(super) bonuses: Bonuses,
    pub(super) life: Life,
    pub(super) is_change_noted: bool,
    /// Its recent places, the newest last.
    pub(super) trail: VecDeque<(Moment, Vec3)>,
}

impl Fighter {
    pub(super) fn new(id: EntityId, name: String, role: Role, start: Body) -> Self {
        Self {
            id,
            name,
            role,
            side: Side::MONSTERS,
            is_in_play: false,
            body: start,
            start,
            ground_speed: 0.0,
            lag: Duration::ZERO,
            base_health: 1,
            has_hotbar_from_script: false,
            character: None,
            bonuses: Bonuses::default(),
            hotbar: Vec::new(),
            score: 0,
            kills: 0,
            deaths: 0,
            brain: None,
            was_placed: false,
            is_removed: false,
            life: Life::default(),
            is_change_noted: false,
            trail: VecDeque::new(),
        }
    }

    pub fn seat(&self) -> Option<SeatId> {
        if let Role::Player { seat, .. } = self.role { Some(seat) } else { None }
    }

    pub fn template(&self) -> Option<&Arc<Monster>> {
        if let Role::Monster(template) = &self.role { Some(template) } else { None }
    }

    pub fn kind(&self) -> &'static str {
        match (&self.role, &self.brain) {
            (Role::Monster(_), _) => "monster",
            (_, Some(_)) => "bot",
            (_, None) => "person",
        }
    }

    pub fn is_alive(&self) -> bool {
        self.life.died_at.is_none()
    }

    /// Whether it can act and be acted on.
    pub fn is_active(&self) -> bool {
        self.is_alive() && self.is_in_play && !self.is_removed
    }

    /// `None` until it is loaded.
    pub fn character(&self) -> Option<&Character> {
        self.character.as_ref()?.confirmed.as_ref()
    }

    /// The hotbar, and after it the abilities that its equipment grants.
    pub fn slots(&self) -> impl Iterator<Item = &String> {
        let granted = self.bonuses.abilities.iter().filter(|it| !self.hotbar.contains(it));
        self.hotbar.iter().chain(granted).take(HOTBAR_SLOTS)
    }

    pub fn max_health(&self) -> u32 {
        self.base_health + self.bonuses.health
    }

    pub fn health(&self) -> u32 {
        if self.is_alive() { self.max_health().saturating_sub(self.life.wounds).max(1) } else { 0 }
    }

    pub fn shield(&self) -> u32 {
        self.life.shield.map_or(0, |shield| shield.value)
    }

    pub fn is_stunned(&self) -> bool {
        self.life.stun.is_some()
    }

    pub fn is_casting(&self) -> bool {
        self.life.casting.is_some()
    }

    pub fn charges(&self, element: Element) -> u8 {
        self.life.charges[element as usize]
    }

    /// The share of its ground speed that it has now.
    #[inline]
    pub fn pace(&self) -> f32 {
        match self.life.slow {
            _ if !self.is_alive() || self.is_stunned() => 0.0,
            slow => 1.0 - slow.map_or(0.0, |it| it.value),
        }
    }

    pub fn distance_to(&self, other: &Self) -> f32 {
        self.body.location.distance(other.body.location)
    }

    /// Puts it elsewhere at once. No attacker's lag reaches back past this.
    pub fn place(&mut self, body: Body) {
        self.body = body;
        self.trail.clear();
        self.brain.iter_mut().for_each(|brain| *brain = Brain::default());
    }
}
