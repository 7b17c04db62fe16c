//! Plays the bots and the monsters. All of them plan from the same state of the match, and only
//! then do any act. Their uses are judged like anyone's.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use serde::Serialize;
use smallvec::SmallVec;

use super::carriables::Carriables;
use super::fighters::Fighters;
use super::search::Search;
use super::strikes::Strike;
use super::uses::Conditions;
use super::{EntityId, Fighter};
use crate::base::{Body, Facing, Moment, Vec3};
use crate::geometry::{Stride, Walker};
use crate::settings::combat::Monster;
use crate::settings::config::MAX_SEATS;

/// How often a target is chosen anew.
const LOOK_INTERVAL: Duration = Duration::from_millis(300);
/// Only so many of the nearest enemies are looked for at once.
const MAX_LOOKS: usize = 8;
/// A chaser comes to this share of its reach, so that a small step does not take the target out.
const CLOSING_SHARE: f32 = 0.75;
const PATROL_PACE: f32 = 0.4;
const PATROL_REST: Duration = Duration::from_secs(1);
/// A bot whose goal is an ally or a place comes this near to it.
const ESCORT_DISTANCE: f32 = 200.0;
const ARRIVAL_DISTANCE: f32 = 40.0;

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

/// Where a script has sent a bot. It strikes at enemies on its way, and chases none but its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Place(Vec3),
    /// A fighter or a carriable. While that is dead or gone, the bot does as it would without a goal.
    Entity(EntityId),
}

/// What a bot or a monster will do in this tick.
#[derive(Debug)]
pub(super) struct Plan {
    pub fighter: EntityId,
    /// Where it stands as it plans.
    pub from: Vec3,
    pub body: Body,
    pub has_teleported: bool,
    pub strike: Option<Strike>,
    /// A monster becomes whole, and forgets its attackers.
    pub recovers: bool,
}

impl Plan {
    fn take(&mut self, stride: Stride) {
        self.body = stride.body;
        self.has_teleported = stride.has_teleported;
    }
}

/// What a brain can look at.
pub(super) struct Senses<'a> {
    pub fighters: &'a Fighters,
    pub carriables: &'a Carriables,
    pub conditions: Conditions<'a>,
    /// The length of a tick.
    pub seconds: f32,
}

#[derive(Debug, Default)]
pub struct Brain {
    pub behaviour: Behaviour,
    pub target: Option<EntityId>,
    /// It outlasts a death, and not a round.
    goal: Option<Goal>,
    /// Where the target has gone out of sight, while it stays so.
    lost_at: Option<Vec3>,
    life_number: u32,
    walker: Walker,
    search: Search,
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

    pub fn set_goal(&mut self, id: EntityId, goal: Option<Goal>) {
        if let Some(brain) = self.0.get_mut(&id).filter(|brain| brain.goal != goal) {
            brain.goal = goal;
            brain.walker.halt();
        }
    }

    pub fn forget_goals(&mut self) {
        for brain in self.0.values_mut() {
            brain.goal = None;
        }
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
            *self = Self { life_number: own.life_number, goal: self.goal, ..Self::default() };
        }
        let body = own.body().stopped();
        let mut plan = Plan {
            fighter: own.id,
            from: body.location,
            body,
            has_teleported: false,
            strike: None,
            recovers: false,
        };
        let flown = self.walker.fly(own.body(), senses.seconds, senses.conditions.ground);
        plan.body = flown.unwrap_or(body);
        if !own.is_alive() {
            return plan;
        }
        self.choose_target(own, senses, rng);
        plan.recovers = self.answer_attack(own, senses);
        if own.is_stunned() || own.is_casting() || flown.is_some() {
            return plan;
        }
        if self.pursue_goal(own, senses, rng, &mut plan) {
            return plan;
        }
        match (self.target.and_then(|id| senses.fighters.get(id)), own.template()) {
            (Some(target), _) => self.engage(own, target, senses, rng, &mut plan),
            (None, Some(template)) => self.patrol(own, template, senses, rng, &mut plan),
            (None, None) => plan.take(self.roam(own, senses, walk_rng)),
        }
        plan
    }

    /// Returns false if it has no goal that it can go for now.
    fn pursue_goal(
        &mut self,
        own: &Fighter,
        senses: &Senses,
        rng: &mut Rng,
        plan: &mut Plan,
    ) -> bool {
        let Senses { fighters, carriables, conditions, seconds } = *senses;
        let Some(goal) = self.goal.filter(|_| conditions.is_fighting) else { return false };
        let mut target = self.target.and_then(|id| fighters.get(id));
        let (place, near_enough) = match goal {
            Goal::Place(place) => (place, ARRIVAL_DISTANCE),
            Goal::Entity(id) => match (fighters.active(id), carriables.get(id)) {
                (Some(ally), _) if ally.side == own.side => (ally.location(), ESCORT_DISTANCE),
                (Some(enemy), _) => {
                    let reach = own.reach(conditions.rulebook);
                    let is_in_sight = conditions.ground.has_sight(own.location(), enemy.location());
                    if is_in_sight {
                        target = Some(enemy);
                    }
                    (enemy.location(), if is_in_sight { reach * CLOSING_SHARE } else { 0.0 })
                }
                (None, Some(carriable)) => (carriable.location(), 0.0),
                (None, None) => return false,
            },
        };
        if own.location().distance(place) > near_enough {
            self.behaviour = Behaviour::Chase;
            plan.take(self.walker.approach(
                own.body(),
                place,
                own.speed(),
                seconds,
                conditions.ground,
            ));
        } else {
            self.behaviour = if target.is_some() { Behaviour::Attack } else { Behaviour::Patrol };
            self.walker.halt();
        }
        plan.strike = target.and_then(|target| self.strike(own, target, senses, rng));
        true
    }

    /// In a fight among walls a bot searches, and else it wanders.
    fn roam(&mut self, own: &Fighter, senses: &Senses, walk_rng: &mut Rng) -> Stride {
        let Conditions { ground, is_fighting, .. } = senses.conditions;
        if !is_fighting || ground.model.geometry.is_none() {
            return self.walker.wander(own.body(), own.speed(), senses.seconds, ground, walk_rng);
        }
        let goal = self.search.destination(own.location(), ground);
        let stride = self.walker.approach(own.body(), goal, own.speed(), senses.seconds, ground);
        if stride.is_over {
            self.search.note_arrival();
            self.walker.halt();
        }
        stride
    }

    /// A bot goes for the nearest enemy in sight. A monster keeps its target, and also notices its
    /// attackers from afar.
    fn choose_target(&mut self, own: &Fighter, senses: &Senses, rng: &mut Rng) {
        let Conditions { now, is_fighting, ground, .. } = senses.conditions;
        let is_fair = |other: &&Fighter| is_fighting && can_pursue(own, other);
        let is_in_sight = |other: &&Fighter| ground.has_sight(own.location(), other.location());
        let had_target = self.target.is_some();
        let mut target = self.target.and_then(|id| senses.fighters.get(id)).filter(is_fair);
        let has_lost_target = had_target && target.is_none();
        if is_fighting && (has_lost_target || now >= self.next_look) {
            self.next_look = now + LOOK_INTERVAL;
            let is_noticed = |other: &&Fighter| {
                own.template().is_none_or(|template| own.distance_to(other) <= template.notice)
                    || own.life.attackers().contains_key(&other.id)
            };
            let may_change =
                own.is_bot() || (target.is_none() && self.behaviour != Behaviour::Return);
            let noticed = senses.fighters.iter().filter(is_fair).filter(is_noticed);
            let seen = match may_change {
                true => by_distance(noticed, own.location(), rng).take(MAX_LOOKS).find(is_in_sight),
                false => target.filter(is_in_sight),
            };
            self.lost_at = target
                .filter(|_| seen.is_none())
                .map(|lost| self.lost_at.unwrap_or(lost.location()));
            target = seen.or(target);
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
            let is_in_sight =
                senses.conditions.ground.has_sight(own.location(), attacker.location());
            self.lost_at = (!is_in_sight).then(|| attacker.location());
            self.walker.halt();
            return false;
        }
        self.give_up(own);
        true
    }

    fn give_up(&mut self, own: &Fighter) {
        self.behaviour = if own.is_bot() { Behaviour::Patrol } else { Behaviour::Return };
        self.target = None;
        self.lost_at = None;
        self.search = Search::default();
        self.walker.halt();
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
        let Senses { conditions, seconds, .. } = *senses;
        let share = if self.behaviour == Behaviour::Attack { 1.0 } else { CLOSING_SHARE };
        let reach = own.reach(conditions.rulebook);
        let is_in_sight = self.lost_at.is_none();
        if is_in_sight && own.distance_to(target) <= reach * share {
            self.behaviour = Behaviour::Attack;
            self.walker.halt();
            plan.body.facing = Facing::along(target.location() - own.location());
        } else {
            let goal = self.lost_at.unwrap_or(target.location());
            let stride =
                self.walker.approach(own.body(), goal, own.speed(), seconds, conditions.ground);
            if stride.is_lost && !own.is_bot() {
                self.give_up(own);
                plan.recovers = own.distance_to(target) > reach;
                return;
            }
            self.behaviour = Behaviour::Chase;
            plan.take(stride);
            if stride.is_over && !is_in_sight {
                return self.give_up(own);
            }
        }
        plan.strike = self.strike(own, target, senses, rng);
    }

    fn strike(
        &mut self,
        own: &Fighter,
        target: &Fighter,
        senses: &Senses,
        rng: &mut Rng,
    ) -> Option<Strike> {
        let Senses { fighters, conditions, .. } = *senses;
        if conditions.now < self.next_use {
            return None;
        }
        let reaction = conditions.rulebook.combat().reaction_seconds.0;
        self.next_use = conditions.now + reaction.mul_f32(0.5 + rng.f32() / 2.0);
        Strike::best(own, target, fighters, conditions, rng)
    }

    fn patrol(
        &mut self,
        own: &Fighter,
        template: &Monster,
        senses: &Senses,
        rng: &mut Rng,
        plan: &mut Plan,
    ) {
        let Senses { conditions, seconds, .. } = *senses;
        let ground = conditions.ground;
        if conditions.now < self.rests_until {
            return;
        }
        let home = own.start.location;
        let is_returning = self.behaviour == Behaviour::Return;
        let goal = *self.destination.get_or_insert_with(|| match is_returning {
            true => home,
            false => ground.place_near(home, template.patrol, rng),
        });
        let speed = own.speed() * if is_returning { 1.0 } else { PATROL_PACE };
        let stride = self.walker.approach(own.body(), goal, speed, seconds, ground);
        plan.take(stride);
        if stride.is_over {
            self.walker.halt();
            plan.body = plan.body.stopped();
            plan.recovers |= is_returning;
            self.behaviour = Behaviour::Patrol;
            self.destination = None;
            self.rests_until = conditions.now + PATROL_REST;
        }
    }
}

/// Chance decides between two who are equally near, so that the order of arrival does not.
fn by_distance<'a>(
    fighters: impl Iterator<Item = &'a Fighter>,
    place: Vec3,
    rng: &mut Rng,
) -> impl Iterator<Item = &'a Fighter> {
    let rank = |fighter: &'a Fighter| {
        ((fighter.location().distance_squared(place).to_bits(), rng.u32(..)), fighter)
    };
    let mut ranked: SmallVec<[_; MAX_SEATS]> = fighters.map(rank).collect();
    std::iter::from_fn(move || {
        let nearest = (0..ranked.len()).min_by_key(|&position| ranked[position].0)?;
        Some(ranked.swap_remove(nearest).1)
    })
}

/// A monster pursues nobody who is further from its home than its leash.
fn can_pursue(own: &Fighter, other: &Fighter) -> bool {
    let is_within =
        |template: &Monster| other.location().distance(own.start.location) <= template.leash;
    other.side != own.side && other.is_active() && own.template().is_none_or(|own| is_within(own))
}
