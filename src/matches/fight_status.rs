//! A match's fight, as the admin API shows it. `docs/api.md` explains each key.

use std::collections::BTreeMap;

use serde::Serialize;

use super::feed::Feed;
use super::{FightResult, Match};
use crate::base::Vec3;
use crate::gameplay::fight::{Behaviour, EntityId, Fight, Fighter, Side, Sides};
use crate::settings::combat::Element;
use crate::settings::config::SeatId;

#[derive(Clone, Debug, Serialize)]
pub struct FightStatus {
    pub mode: String,
    pub sides: Sides,
    pub round: u32,
    pub is_fighting: bool,
    pub rounds_won: BTreeMap<Side, u32>,
    pub result: Option<FightResult>,
    pub fighters: Vec<FighterStatus>,
    pub projectiles: Vec<EntityStatus>,
    pub pickups: Vec<EntityStatus>,
    #[serde(flatten)]
    pub feed: Feed,
}

#[derive(Clone, Debug, Serialize)]
pub struct FighterStatus {
    pub id: EntityId,
    pub seat: Option<SeatId>,
    pub name: String,
    pub side: Side,
    pub is_in_play: bool,
    pub health: u32,
    pub max_health: u32,
    pub shield: u32,
    pub pace: f32,
    pub is_stunned: bool,
    pub is_casting: bool,
    pub charges: BTreeMap<&'static str, u8>,
    pub score: i32,
    pub kills: u32,
    pub deaths: u32,
    pub location: Vec3,
    pub yaw: u16,
    /// A person's.
    pub hotbar: Option<Vec<Option<SlotStatus>>>,
    pub monster: Option<MonsterStatus>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SlotStatus {
    pub name: String,
    pub cooldown_seconds: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct MonsterStatus {
    pub behaviour: Behaviour,
    pub target: Option<EntityId>,
    pub home: Vec3,
    pub reach: f32,
    pub notice: f32,
    pub leash: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct EntityStatus {
    pub id: EntityId,
    pub name: String,
    pub location: Vec3,
}

impl Match {
    /// `None` where players only walk.
    pub fn fight_status(&self) -> Option<FightStatus> {
        let (mode, fight) = (self.scripting.mode.clone()?, &self.scripting.fight);
        let projectiles = fight.projectiles.iter().map(|(&id, it)| EntityStatus {
            id,
            name: it.by.ability.as_ref().map(|it| it.name.clone()).unwrap_or_default(),
            location: it.body.location,
        });
        let pickups = fight.pickups().map(|(id, it)| EntityStatus {
            id,
            name: it.name.clone(),
            location: it.location,
        });
        Some(FightStatus {
            mode,
            sides: fight.sides(),
            round: fight.round,
            is_fighting: fight.is_fighting,
            rounds_won: fight.rounds_won.clone(),
            result: fight.outcome.as_ref().map(|it| FightResult::of(it, fight)),
            fighters: fight.fighters().map(|it| fighter_status(fight, it)).collect(),
            projectiles: projectiles.collect(),
            pickups: pickups.collect(),
            feed: self.scripting.feed.clone(),
        })
    }
}

fn fighter_status(fight: &Fight, fighter: &Fighter) -> FighterStatus {
    let slot = |slot| {
        let name = fight.ability_in(fighter, slot)?.name.clone();
        Some(SlotStatus {
            name,
            cooldown_seconds: fight.cooldown_left(fighter, slot).as_secs_f32(),
        })
    };
    let monster =
        fighter.template().zip(fighter.brain.as_ref()).map(|(template, brain)| MonsterStatus {
            behaviour: brain.behaviour,
            target: brain.target,
            home: fighter.start.location,
            reach: fight.reach(fighter),
            notice: template.notice,
            leash: template.leash,
        });
    FighterStatus {
        id: fighter.id,
        seat: fighter.seat(),
        name: fighter.name.clone(),
        side: fighter.side,
        is_in_play: fighter.is_in_play,
        health: fighter.health(),
        max_health: fighter.max_health(),
        shield: fighter.shield(),
        pace: fighter.pace(),
        is_stunned: fighter.is_stunned(),
        is_casting: fighter.is_casting(),
        charges: Element::ALL.map(|it| (it.word(), fighter.charges(it))).into(),
        score: fighter.score,
        kills: fighter.kills,
        deaths: fighter.deaths,
        location: fighter.body.location,
        yaw: fighter.body.facing.yaw,
        hotbar: fighter
            .brain
            .is_none()
            .then(|| (1..=fighter.slots().count() as i64).map(slot).collect()),
        monster,
    }
}
