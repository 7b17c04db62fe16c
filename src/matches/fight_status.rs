//! A match's fight, as the admin API shows it. `docs/api.md` explains each key.

use std::collections::BTreeMap;

use serde::Serialize;

use super::FightResult;
use crate::base::Vec3;
use crate::mirror::seat_of;
use crate::settings::combat::Element;
use crate::settings::config::SeatId;
use crate::sim::{ActiveStatus, Behaviour, Choice, EntityId, Feed, Fighter, Side, Sides, Sim};

#[derive(Clone, Debug, Serialize)]
pub struct FightStatus {
    pub mode: String,
    pub sides: Sides,
    pub round: u32,
    pub is_fighting: bool,
    pub rounds_won: BTreeMap<Side, u32>,
    pub scores: BTreeMap<Side, i32>,
    pub caption: Option<CaptionStatus>,
    pub result: Option<FightResult>,
    pub fighters: Vec<FighterStatus>,
    pub projectiles: Vec<EntityStatus>,
    pub pickups: Vec<PickupStatus>,
    pub zones: Vec<ZoneStatus>,
    pub carriables: Vec<CarriableStatus>,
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
    pub energy: u32,
    pub max_energy: u32,
    pub pace: f32,
    pub is_stunned: bool,
    pub is_casting: bool,
    pub effects: Vec<EffectStatus>,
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
pub struct CaptionStatus {
    pub text: String,
    pub seconds_left: Option<f32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PickupStatus {
    #[serde(flatten)]
    pub entity: EntityStatus,
    pub purpose: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct SlotStatus {
    pub name: String,
    /// The step of its combo that a use would be now.
    pub next: String,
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

#[derive(Clone, Debug, Serialize)]
pub struct EffectStatus {
    pub kind: &'static str,
    pub ability: Option<String>,
    pub is_harmful: bool,
    pub stacks: u8,
    pub seconds_left: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct ZoneStatus {
    #[serde(flatten)]
    pub entity: EntityStatus,
    pub side: Option<Side>,
    pub radius: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct CarriableStatus {
    #[serde(flatten)]
    pub entity: EntityStatus,
    pub side: Option<Side>,
    pub carrier: Option<EntityId>,
}

impl FightStatus {
    /// `None` where players only walk.
    pub fn of(sim: &Sim) -> Option<Self> {
        let contest = sim.contest();
        let projectiles = sim.entities.projectiles.iter().map(|(id, ability, location)| {
            EntityStatus { id, name: sim.rulebook.ability(ability).numbers.name.clone(), location }
        });
        let pickups = sim.entities.pickups.iter().map(|(id, pickup)| PickupStatus {
            entity: EntityStatus { id, name: pickup.name.clone(), location: pickup.location() },
            purpose: pickup.purpose(),
        });
        let zones = sim.entities.zones.iter().map(|(id, zone)| ZoneStatus {
            entity: EntityStatus { id, name: zone.name.clone(), location: zone.location() },
            side: zone.side,
            radius: zone.radius,
        });
        let carriables = sim.entities.carriables.iter().map(|(id, thing)| CarriableStatus {
            entity: EntityStatus { id, name: thing.name.clone(), location: thing.location() },
            side: thing.terms.side,
            carrier: thing.carrier(),
        });
        Some(Self {
            mode: sim.terms().mode.clone()?,
            sides: sim.terms().sides,
            round: contest.round(),
            is_fighting: contest.is_fighting(),
            rounds_won: contest.rounds_won().clone(),
            scores: contest.scores().clone(),
            caption: contest.caption().map(|caption| CaptionStatus {
                text: caption.text.clone(),
                seconds_left: caption.counts_down_to.map(|end| end.since(sim.now).as_secs_f32()),
            }),
            result: contest.result().map(|outcome| FightResult::of(outcome)),
            fighters: sim.fighters().iter().map(|fighter| fighter_status(sim, fighter)).collect(),
            projectiles: projectiles.collect(),
            pickups: pickups.collect(),
            zones: zones.collect(),
            carriables: carriables.collect(),
            feed: sim.feed().clone(),
        })
    }
}

fn fighter_status(sim: &Sim, fighter: &Fighter) -> FighterStatus {
    let slot_status = |slot| {
        let name_of = |ability| sim.rulebook.ability(ability).numbers.name.clone();
        Some(SlotStatus {
            name: name_of(fighter.ability_in(slot)?),
            next: name_of(sim.ability_due(fighter, slot)?),
            cooldown_seconds: sim.cooldown_left(fighter, Choice::Slot(slot)).as_secs_f32(),
        })
    };
    let effect_status = |active: &ActiveStatus| EffectStatus {
        kind: active.status.kind.word(),
        ability: active.cause.ability.map(|id| sim.rulebook.ability(id).numbers.name.clone()),
        is_harmful: active.status.is_harmful(),
        stacks: active.stacks,
        seconds_left: active.ends_at.since(sim.now).as_secs_f32(),
    };
    let monster = fighter.template().zip(sim.entities.brain(fighter.id));
    let monster = monster.map(|(template, brain)| MonsterStatus {
        behaviour: brain.behaviour,
        target: brain.target,
        home: fighter.start.location,
        reach: fighter.reach(&sim.rulebook),
        notice: template.notice,
        leash: template.leash,
    });
    FighterStatus {
        id: fighter.id,
        seat: seat_of(fighter),
        name: fighter.name.clone(),
        side: fighter.side,
        is_in_play: fighter.is_in_play,
        health: fighter.health(),
        max_health: fighter.max_health(),
        shield: fighter.shield(),
        energy: fighter.energy(),
        max_energy: fighter.max_energy(),
        pace: fighter.pace(),
        is_stunned: fighter.is_stunned(),
        is_casting: fighter.is_casting(),
        effects: fighter.statuses().iter().map(effect_status).collect(),
        charges: Element::ALL.map(|element| (element.word(), fighter.charges(element))).into(),
        score: fighter.score,
        kills: fighter.kills,
        deaths: fighter.deaths,
        location: fighter.location(),
        yaw: fighter.body().facing.yaw,
        hotbar: fighter
            .is_person()
            .then(|| (1..=fighter.slots().len() as i64).map(slot_status).collect()),
        monster,
    }
}
