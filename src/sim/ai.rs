//! Plays the bots and the monsters. All of them plan from the same state of the match, and only
//! then do any act. Their uses are judged like anyone's.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use serde::Serialize;

use super::fighters::{Fighters, nearest};
use super::uses::Conditions;
use super::walker::Walker;
use super::{EntityId, Fighter, Terrain};
use crate::base::{Body, Facing, Moment, Vec3};
use crate::settings::combat::Monster;

/// How often a target is chosen anew.
const LOOK_INTERVAL: Duration = Duration::from_millis(300);
/// A chaser comes to this share of its reach, so that a small step does not take the target out.
const CLOSING_SHARE: f32 = 0.75;
const PATROL_PACE: f32 = 0.4;
const PATROL_REST: Duration = Duration::from_secs(1);
/// Below this share of their health, fighters heal and shield themselves.
const LOW_HEALTH: f32 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    #[default]
    Patrol,
    Chase,
    Attack,
    /// The monster has given up, and heals once it is home.
    Return,
}

impl Behaviour {
    pub fn word(self) -> &'static str {
        ["patrol", "chase", "attack", "return"][self as usize]
    }
}

/// What a bot or a monster will do in this tick.
#[derive(Debug)]
pub(super) struct Plan {
    pub fighter: EntityId,
    pub body: Body,
    /// A slot and its target.
    pub strike: Option<(i64, EntityId)>,
    /// A monster becomes whole, and forgets its attackers.
    pub recovers: bool,
}

/// What a brain can look at.
pub(super) struct Senses<'a> {
    pub fighters: &'a Fighters,
    pub conditions: Conditions<'a>,
    pub terrain: &'a Terrain,
    /// The length of a tick.
    pub seconds: f32,
}

#[derive(Debug, Default)]
pub struct Brain {
    pub behaviour: Behaviour,
    pub target: Option<EntityId>,
    life_number: u32,
    walker: Walker,
    /// Where a monster patrols to.
    destination: Option<Vec3>,
    answered_attack: Option<(EntityId, Moment)>,
    rests_until: Moment,
    next_look: Moment,
    next_use: Moment,
}

#[derive(Debug, Default)]
pub(super) struct Brains(BTreeMap<EntityId, Brain>);

impl Brains {
    pub fn get(&self, id: EntityId) -> Option<&Brain> {
        self.0.get(&id)
    }

    pub fn insert(&mut self, id: EntityId) {
        self.0.insert(id, Brain::default());
    }

    /// Wandering draws from a generator of its own, so that a walk is the same with any rules.
    #[inline]
    pub fn plan(
        &mut self,
        senses: &Senses,
        rng: &mut Rng,
        walk_rng: &mut Rng,
        plans: &mut Vec<Plan>,
    ) {
        self.0.retain(|&id, brain| {
            let fighter = senses.fighters.get(id).filter(|fighter| !fighter.is_removed);
            plans.extend(fighter.map(|own| brain.plan(own, senses, rng, walk_rng)));
            fighter.is_some()
        });
    }
}

impl Brain {
    fn plan(&mut self, own: &Fighter, senses: &Senses, rng: &mut Rng, walk_rng: &mut Rng) -> Plan {
        if self.life_number != own.life_number {
            *self = Self { life_number: own.life_number, ..Self::default() };
        }
        let body = own.body().stopped();
        let mut plan = Plan { fighter: own.id, body, strike: None, recovers: false };
        if !own.is_alive() {
            return plan;
        }
        self.choose_target(own, senses, rng);
        plan.recovers = self.answer_attack(own, senses);
        if own.is_stunned() || own.is_casting() {
            return plan;
        }
        match (self.target.and_then(|id| senses.fighters.get(id)), own.template()) {
            (Some(target), _) => self.engage(own, target, senses, rng, &mut plan),
            (None, Some(template)) => self.patrol(own, template, senses, rng, &mut plan),
            (None, None) => {
                let Senses { seconds, terrain, .. } = *senses;
                plan.body = self.walker.wander(own.body(), own.speed(), seconds, terrain, walk_rng);
            }
        }
        plan
    }

    /// A bot goes for the nearest enemy. A monster keeps its target, and also notices its attackers.
    fn choose_target(&mut self, own: &Fighter, senses: &Senses, rng: &mut Rng) {
        let Conditions { now, is_fighting, .. } = senses.conditions;
        let is_fair = |other: &&Fighter| is_fighting && can_pursue(own, other);
        let had_target = self.target.is_some();
        let mut target = self.target.and_then(|id| senses.fighters.get(id)).filter(is_fair);
        let has_lost_target = had_target && target.is_none();
        let may_change = own.is_bot() || (target.is_none() && self.behaviour != Behaviour::Return);
        if is_fighting && may_change && (has_lost_target || now >= self.next_look) {
            self.next_look = now + LOOK_INTERVAL;
            let is_noticed = |other: &&Fighter| {
                own.template().is_none_or(|template| own.distance_to(other) <= template.notice)
                    || own.life.attackers().contains_key(&other.id)
            };
            let noticed = senses.fighters.iter().filter(is_fair).filter(is_noticed);
            target = nearest(noticed, own.location(), rng);
        }
        self.target = target.map(|other| other.id);
        if had_target && target.is_none() {
            self.give_up(own);
        }
    }

    /// A monster without a target turns on whoever has just hurt it, even on its way home. Returns
    /// true if that one is beyond its leash. It then recovers, so that it cannot be shot at leisure.
    fn answer_attack(&mut self, own: &Fighter, senses: &Senses) -> bool {
        let attack = own.life.last_attack();
        let is_new = std::mem::replace(&mut self.answered_attack, attack) != attack;
        if !is_new || own.is_bot() || self.target.is_some() || !senses.conditions.is_fighting {
            return false;
        }
        let attacker = attack.and_then(|(id, _)| senses.fighters.active(id));
        let Some(attacker) = attacker.filter(|other| other.side != own.side) else { return false };
        if can_pursue(own, attacker) {
            self.target = Some(attacker.id);
            self.walker = Walker::default();
            return false;
        }
        self.give_up(own);
        true
    }

    fn give_up(&mut self, own: &Fighter) {
        self.behaviour = if own.is_bot() { Behaviour::Patrol } else { Behaviour::Return };
        self.target = None;
        self.walker = Walker::default();
        self.destination = None;
        self.rests_until = Moment::START;
    }

    fn engage(
        &mut self,
        own: &Fighter,
        target: &Fighter,
        senses: &Senses,
        rng: &mut Rng,
        plan: &mut Plan,
    ) {
        let Senses { conditions, terrain, seconds, .. } = *senses;
        let share = if self.behaviour == Behaviour::Attack { 1.0 } else { CLOSING_SHARE };
        if own.distance_to(target) <= own.reach(conditions.rulebook) * share {
            self.behaviour = Behaviour::Attack;
            self.walker = Walker::default();
            plan.body.facing = Facing::along(target.location() - own.location());
        } else {
            let (body, has_path) =
                self.walker.approach(own.body(), target.location(), own.speed(), seconds, terrain);
            if !has_path && !own.is_bot() {
                self.give_up(own);
                plan.recovers = own.distance_to(target) > own.reach(conditions.rulebook);
                return;
            }
            self.behaviour = Behaviour::Chase;
            plan.body = body;
        }
        if conditions.now >= self.next_use {
            let reaction = conditions.rulebook.combat().reaction_seconds.0;
            self.next_use = conditions.now + reaction.mul_f32(0.5 + rng.f32() / 2.0);
            plan.strike = choose_slot(own, target, senses, rng).map(|slot| (slot, target.id));
        }
    }

    fn patrol(
        &mut self,
        own: &Fighter,
        template: &Monster,
        senses: &Senses,
        rng: &mut Rng,
        plan: &mut Plan,
    ) {
        let Senses { conditions, terrain, seconds, .. } = *senses;
        if conditions.now < self.rests_until {
            return;
        }
        let home = own.start.location;
        let is_returning = self.behaviour == Behaviour::Return;
        let goal = *self.destination.get_or_insert_with(|| match is_returning {
            true => home,
            false => terrain.place_near(home, template.patrol, rng),
        });
        let speed = own.speed() * if is_returning { 1.0 } else { PATROL_PACE };
        plan.body = self.walker.approach(own.body(), goal, speed, seconds, terrain).0;
        if plan.body.location == goal {
            plan.body = plan.body.stopped();
            plan.recovers |= is_returning;
            self.behaviour = Behaviour::Patrol;
            self.destination = None;
            self.rests_until = conditions.now + PATROL_REST;
        }
    }
}

/// A monster pursues nobody who is further from its home than its leash.
fn can_pursue(own: &Fighter, other: &Fighter) -> bool {
    let is_within =
        |template: &Monster| other.location().distance(own.start.location) <= template.leash;
    other.side != own.side && other.is_active() && own.template().is_none_or(|own| is_within(own))
}

/// Of the slots that would be accepted and do some good, it is one that spends the most charges.
fn choose_slot(own: &Fighter, target: &Fighter, senses: &Senses, rng: &mut Rng) -> Option<i64> {
    let Senses { fighters, conditions, .. } = *senses;
    let is_low = (own.health() as f32) < own.max_health() as f32 * LOW_HEALTH;
    let usable = (1..=own.slots().len() as i64).filter_map(|slot| {
        let attempt = conditions.aim(fighters, own, slot, Some(target.id));
        let cast = conditions.judge(fighters, own, attempt).ok()?;
        let ability = conditions.rulebook.ability(cast.ability);
        let is_useful = ability.reach.map_or(is_low, |reach| own.distance_to(target) <= reach);
        is_useful.then_some((slot, ability.numbers.spends))
    });
    usable.max_by_key(|(_, spends)| (*spends, rng.u32(..))).map(|(slot, _)| slot)
}
