//! One player, bot or monster.

use std::sync::Arc;
use std::time::Duration;

use super::character::Character;
use super::effect::StatusKind;
use super::hands::Hands;
use super::life::Life;
use super::movement::{MoveValidator, Relocated};
use super::mover::Mover;
use super::statuses::ActiveStatus;
use super::{AbilityId, EntityId, Footing, Rulebook, Side, Sides, Standing};
use crate::base::{Body, Moment, Vec3};
use crate::geometry::Ground;
use crate::settings::combat::{Element, HOTBAR_SLOTS, MAX_AMOUNT, MAX_HASTE, Monster};
use crate::settings::config::TeamId;
use crate::settings::stat::{Stat, StatSet};

/// Energy comes back in fractions, whose sum may fall a hair short of a whole unit.
const ENERGY_TOLERANCE: f64 = 0.001;

#[derive(Clone, Debug)]
pub struct NewPlayer {
    pub name: String,
    /// The number that others know it by. It is also its side where each fights alone.
    pub number: u32,
    pub team: TeamId,
    pub is_bot: bool,
    pub body: Body,
    pub start: Body,
    pub speed: f32,
}

#[derive(Clone, Debug)]
pub(super) enum Role {
    Player { number: u32, team: TeamId, is_bot: bool },
    Monster(Arc<Monster>),
}

/// What a script has set. It goes before the rulebook and the character, and outlasts a reload.
#[derive(Debug, Default)]
pub(super) struct Overrides {
    pub health: Option<u32>,
    pub energy: Option<u32>,
    pub hotbar: Option<Vec<Option<AbilityId>>>,
    pub has_start: bool,
    pub has_team: bool,
}

/// What follows from the rulebook, the character and the overrides.
#[derive(Debug, Default)]
pub(super) struct Build {
    pub max_health: u32,
    /// What its equipment adds to `max_health`.
    pub extra_health: u32,
    pub max_energy: u32,
    pub power: f32,
    pub armour: f32,
    /// The hotbar, and after it the abilities that its equipment grants.
    pub slots: Vec<Option<AbilityId>>,
}

#[derive(Debug)]
pub struct Fighter {
    pub id: EntityId,
    /// A monster's name is its template's.
    pub name: String,
    pub side: Side,
    /// False until someone has loaded as this player. Nothing can touch it before.
    pub is_in_play: bool,
    /// False for a person who is not connected.
    pub is_present: bool,
    /// A removed fighter stays until the rules have been told.
    pub is_removed: bool,
    /// Where a player begins a round, or a monster's home.
    pub start: Body,
    /// Its speed when it is not slowed.
    pub base_speed: f32,
    pub score: i32,
    pub kills: u32,
    pub deaths: u32,
    pub(super) role: Role,
    pub(super) mover: Mover,
    /// Only a person whose client has joined has one.
    pub(super) validator: Option<MoveValidator>,
    /// How old the locations are at which this fighter sees others.
    pub(super) lag: Duration,
    /// It was there when the fight began, so it has a part in the result even if it never loads.
    pub(super) is_entrant: bool,
    /// The share of its speed that it loses to what it carries.
    pub(super) burden: f32,
    pub(super) overrides: Overrides,
    pub(super) build: Build,
    pub(super) life: Life,
    pub(super) hands: Hands,
    /// Counts its lives, so that what was meant for one does not meet the next.
    pub(super) life_number: u32,
    pub(super) respawn: Option<(Moment, Body)>,
    /// A `Changed` event is waiting.
    pub(super) is_change_noted: bool,
    /// Its stats may differ from `reported_stats`.
    pub(super) is_dirty: bool,
    reported_stats: Box<[f64; Stat::ALL.len()]>,
}

impl Fighter {
    pub(super) fn new(id: EntityId, name: String, role: Role, start: Body) -> Self {
        let is_person = matches!(role, Role::Player { is_bot: false, .. });
        Self {
            id,
            name,
            side: Side::MONSTERS,
            is_in_play: !is_person,
            is_present: !is_person,
            is_removed: false,
            start,
            base_speed: 0.0,
            score: 0,
            kills: 0,
            deaths: 0,
            role,
            mover: Mover::new(start),
            validator: None,
            lag: Duration::ZERO,
            is_entrant: false,
            burden: 0.0,
            overrides: Overrides::default(),
            build: Build::default(),
            life: Life::default(),
            hands: Hands::default(),
            life_number: 0,
            respawn: None,
            is_change_noted: false,
            is_dirty: false,
            reported_stats: Box::new([f64::NAN; _]),
        }
    }

    /// `None` for a monster.
    #[inline]
    pub fn number(&self) -> Option<u32> {
        if let Role::Player { number, .. } = self.role { Some(number) } else { None }
    }

    pub fn team(&self) -> Option<TeamId> {
        if let Role::Player { team, .. } = self.role { Some(team) } else { None }
    }

    pub fn template(&self) -> Option<&Arc<Monster>> {
        if let Role::Monster(template) = &self.role { Some(template) } else { None }
    }

    pub fn is_player(&self) -> bool {
        self.number().is_some()
    }

    pub fn is_bot(&self) -> bool {
        matches!(self.role, Role::Player { is_bot: true, .. })
    }

    pub fn is_person(&self) -> bool {
        matches!(self.role, Role::Player { is_bot: false, .. })
    }

    #[inline]
    pub fn is_alive(&self) -> bool {
        self.life.died_at.is_none()
    }

    /// Whether it can act and be acted on.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.is_alive() && self.is_in_play && !self.is_removed
    }

    #[inline]
    pub fn body(&self) -> Body {
        self.mover.body()
    }

    #[inline]
    pub fn location(&self) -> Vec3 {
        self.mover.location()
    }

    pub fn distance_to(&self, other: &Self) -> f32 {
        self.location().distance(other.location())
    }

    pub fn max_health(&self) -> u32 {
        let buff = self.total(StatusKind::MaxHealth).min(MAX_AMOUNT as f32);
        self.build.max_health.saturating_add_signed(buff as i32).max(1)
    }

    pub fn health(&self) -> u32 {
        if self.is_alive() { self.max_health().saturating_sub(self.life.wounds).max(1) } else { 0 }
    }

    pub fn max_energy(&self) -> u32 {
        self.build.max_energy
    }

    /// In whole units. The dead have none.
    #[inline]
    pub fn energy(&self) -> u32 {
        let left = f64::from(self.max_energy()) - self.life.spent_energy;
        if self.is_alive() { (left + ENERGY_TOLERANCE) as u32 } else { 0 }
    }

    /// A negative amount is taken away, as far as there is any.
    #[inline]
    pub(super) fn gain_energy(&mut self, amount: f64) {
        let most = f64::from(self.max_energy());
        self.life.spent_energy = (self.life.spent_energy.min(most) - amount).clamp(0.0, most);
    }

    /// The lasting effects that are on it, the newest last.
    pub fn statuses(&self) -> &[ActiveStatus] {
        self.life.statuses.all()
    }

    /// What the lasting effects of one kind come to.
    #[inline]
    pub(super) fn total(&self, kind: StatusKind) -> f32 {
        self.life.statuses.total(kind)
    }

    pub fn shield(&self) -> u32 {
        self.total(StatusKind::Shield) as u32
    }

    /// The share of damage that it deals on top.
    pub fn power(&self) -> f32 {
        (self.build.power + self.total(StatusKind::Power)).max(-1.0)
    }

    /// The share of damage that it is spared.
    pub fn armour(&self) -> f32 {
        (self.build.armour + self.total(StatusKind::Armour)).min(1.0)
    }

    #[inline]
    pub fn is_stunned(&self) -> bool {
        self.total(StatusKind::Stun) > 0.0
    }

    #[inline]
    pub fn is_rooted(&self) -> bool {
        self.total(StatusKind::Root) > 0.0
    }

    pub fn is_silenced(&self) -> bool {
        self.total(StatusKind::Silence) > 0.0
    }

    /// Whether a script has put it on its team, so that evening the teams out leaves it there.
    pub fn has_chosen_team(&self) -> bool {
        self.overrides.has_team
    }

    pub fn is_casting(&self) -> bool {
        self.hands.cast.is_some()
    }

    pub fn charges(&self, element: Element) -> u8 {
        self.hands.charges(element)
    }

    /// The share of its base speed that it has now.
    #[inline]
    pub fn pace(&self) -> f32 {
        if !self.is_alive() || self.is_stunned() || self.is_rooted() {
            return 0.0;
        }
        let slowed = 1.0 - self.total(StatusKind::Slow).min(1.0);
        let hastened = 1.0 + self.total(StatusKind::Haste).min(MAX_HASTE);
        slowed * hastened * (1.0 - self.burden)
    }

    #[inline]
    pub fn speed(&self) -> f32 {
        self.base_speed * self.pace()
    }

    pub fn slots(&self) -> &[Option<AbilityId>] {
        &self.build.slots
    }

    /// What a slot holds, whatever step its combo is at. Slots count from 1.
    pub fn ability_in(&self, slot: i64) -> Option<AbilityId> {
        *self.slots().get(usize::try_from(slot).ok()?.checked_sub(1)?)?
    }

    /// How near it must be to strike with all that it has.
    pub fn reach(&self, rulebook: &Rulebook) -> f32 {
        let reaches = self.slots().iter().flatten().filter_map(|&id| rulebook.ability(id).reach);
        reaches.reduce(f32::min).unwrap_or(0.0)
    }

    pub fn stat(&self, stat: Stat) -> f64 {
        match stat {
            Stat::Health => self.health().into(),
            Stat::MaxHealth => self.max_health().into(),
            Stat::Shield => self.shield().into(),
            Stat::Pace => self.pace().into(),
            Stat::Speed => self.speed().into(),
            Stat::IsAlive => self.is_alive().into(),
            Stat::IsStunned => self.is_stunned().into(),
            Stat::IsCasting => self.is_casting().into(),
            Stat::Side => self.side.0.into(),
            Stat::Team => self.team().map_or(-1.0, |team| team.0.into()),
            Stat::Score => self.score.into(),
            Stat::Kills => self.kills.into(),
            Stat::Deaths => self.deaths.into(),
            Stat::FireCharges => self.charges(Element::Fire).into(),
            Stat::WaterCharges => self.charges(Element::Water).into(),
            Stat::AirCharges => self.charges(Element::Air).into(),
            Stat::NatureCharges => self.charges(Element::Nature).into(),
            Stat::Energy => self.energy().into(),
            Stat::MaxEnergy => self.max_energy().into(),
            Stat::IsRooted => self.is_rooted().into(),
            Stat::IsSilenced => self.is_silenced().into(),
        }
    }

    /// Says why the stat cannot be set to `value`, if it cannot.
    pub fn check_stat(&self, stat: Stat, value: f64, rulebook: &Rulebook) -> Result<(), String> {
        let (low, high) = match stat {
            Stat::Health if !self.is_alive() => return Err("the dead have no health to set".into()),
            Stat::Health => (u8::from(!self.is_in_play).into(), self.max_health().into()),
            Stat::MaxHealth => ((self.build.extra_health + 1).into(), MAX_AMOUNT.into()),
            Stat::Speed => (1.0, MAX_AMOUNT.into()),
            Stat::Score => (i32::MIN.into(), i32::MAX.into()),
            Stat::Energy => (0.0, self.max_energy().into()),
            Stat::Kills | Stat::Deaths | Stat::MaxEnergy => (0.0, MAX_AMOUNT.into()),
            _ if stat.element().is_some() => (0.0, rulebook.combat().max_charges.into()),
            _ => {
                return Err(format!("`{}` follows from the fight, and cannot be set", stat.word()));
            }
        };
        let is_whole = stat == Stat::Speed || value.fract() == 0.0;
        let complaint = || {
            format!("`{}` of {} can be {low} to {high}, and not {value}", stat.word(), self.name)
        };
        (is_whole && (low..=high).contains(&value)).then_some(()).ok_or_else(complaint)
    }

    /// The stats that have changed since the last call.
    #[inline]
    pub(super) fn take_changed_stats(&mut self) -> StatSet {
        let mut changed = StatSet::default();
        if std::mem::take(&mut self.is_dirty) {
            for (stat, _) in Stat::ALL {
                let value = self.stat(stat);
                if std::mem::replace(&mut self.reported_stats[stat as usize], value) != value {
                    changed.insert(stat);
                }
            }
        }
        changed
    }

    pub fn has_taken_part(&self) -> bool {
        self.is_in_play || self.is_entrant
    }

    pub fn standing(&self) -> Standing {
        Standing {
            player: self.id,
            name: self.name.clone(),
            side: self.side,
            is_bot: self.is_bot(),
            has_won: false,
            has_left: !self.is_present || !self.is_in_play,
            score: self.score,
            kills: self.kills,
            deaths: self.deaths,
        }
    }

    pub(super) fn take_side(&mut self, sides: Sides) {
        self.side = match (&self.role, sides) {
            (Role::Monster(_), _) => Side::MONSTERS,
            (Role::Player { team, .. }, Sides::Teams) => Side(team.0.into()),
            (Role::Player { number, .. }, Sides::FreeForAll) => Side(*number as i32),
            (Role::Player { .. }, Sides::Together) => Side(0),
        };
    }

    /// Works its build out anew. A script's hotbar that names an ability which is gone is dropped.
    pub(super) fn refit(&mut self, rulebook: &Rulebook, character: Option<&Character>) {
        let combat = rulebook.combat();
        if let Role::Monster(template) = &mut self.role
            && let Some(newest) = combat.monsters.get(&self.name)
            && !Arc::ptr_eq(template, newest)
        {
            *template = newest.clone();
            self.base_speed = newest.speed;
        }
        let is_stale = |slots: &mut Vec<Option<AbilityId>>| {
            slots.iter().flatten().any(|&id| !rulebook.is_defined(id))
        };
        self.overrides.hotbar.take_if(is_stale);

        let template = self.template();
        let usual_health = template.map_or(combat.health, |monster| monster.health);
        let usual_hotbar = template.map_or(&combat.hotbar, |monster| &monster.abilities);
        let chosen = character.and_then(|own| Some(combat.trim_loadout(own.hotbar.as_ref()?)));
        let names = chosen.as_ref().unwrap_or(usual_hotbar);
        let slots = self.overrides.hotbar.clone().unwrap_or_else(|| rulebook.slots(names));
        let mut build = Build { slots, ..Build::default() };
        for item in character.into_iter().flat_map(|own| own.worn(combat)) {
            build.extra_health = (build.extra_health + item.health).min(MAX_AMOUNT);
            build.power += item.power;
            // Each piece takes its share of what the others let through.
            build.armour += item.armour * (1.0 - build.armour);
            for granted in rulebook.slots(&item.grants) {
                if !build.slots.contains(&granted) && build.slots.len() < HOTBAR_SLOTS {
                    build.slots.push(granted);
                }
            }
        }
        build.max_health = self.overrides.health.unwrap_or(usual_health) + build.extra_health;
        build.max_energy = self.overrides.energy.unwrap_or(combat.energy);
        self.build = build;
    }

    /// A person who has no client falls at once, as nothing else would let them.
    pub(super) fn push(&mut self, offset: Vec3, ground: &Ground) {
        let mut location = ground.push(self.location(), offset);
        if self.is_person() && self.validator.is_none() {
            location = Footing::after_push().resting_place(location, ground);
        }
        self.teleport(Body { location, ..self.body().stopped() }, Relocated::Pushed);
    }

    /// A person whose client could not be told stays where it is.
    pub(super) fn teleport(&mut self, body: Body, how: Relocated) {
        if self.validator.as_mut().is_none_or(|validator| validator.note_relocated(how)) {
            self.mover.teleport(body);
        }
    }
}
