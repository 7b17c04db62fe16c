//! Plays the bots and the monsters. Their uses are judged like anyone's.

use std::time::Duration;

use super::brain::Brain;
use super::{Behaviour, EntityId, Fight, Fighter};
use crate::base::{Facing, Vec3};
use crate::gameplay::Terrain;
use crate::gameplay::paths::Way;
use crate::gameplay::walker::step_towards;
use crate::settings::combat::{Ability, Effects, Monster, TargetKind};

/// How often a target is chosen anew.
const LOOK_INTERVAL: Duration = Duration::from_millis(300);
/// A chaser comes to this share of its reach, so that a small step does not take the target out.
const CLOSING_SHARE: f32 = 0.75;
const PATROL_PACE: f32 = 0.4;
const PATROL_REST: Duration = Duration::from_secs(1);
/// Below this share of their health, fighters heal and shield themselves.
const LOW_HEALTH: f32 = 0.6;

impl Fight {
    pub(super) fn think(&mut self, id: EntityId, seconds: f32, terrain: &Terrain) {
        let Some(mut brain) = self.fighters[&id].brain.take() else { return };
        let fighter = &mut self.fighters[&id];
        if fighter.pace() == 0.0 || fighter.is_casting() {
            fighter.body.velocity = Vec3::ZERO;
        } else {
            self.choose_target(id, &mut brain);
            match (brain.target, self.fighters[&id].template().cloned()) {
                (Some(target), _) => self.engage(id, target, &mut brain, seconds, terrain),
                (None, Some(template)) => self.patrol(id, &template, &mut brain, seconds, terrain),
                (None, None) => {
                    let Fighter { body, ground_speed, .. } = &mut self.fighters[&id];
                    brain.walker.walk(body, *ground_speed, seconds, terrain, &mut self.rng);
                }
            }
        }
        self.fighters[&id].brain = Some(brain);
    }

    /// How near it must be to strike with all that it has.
    pub fn reach(&self, fighter: &Fighter) -> f32 {
        let abilities = fighter.hotbar.iter().filter_map(|name| self.combat.abilities.get(name));
        let reaches = abilities.filter(|it| it.effects.is_harmful()).map(|it| reach_of(it));
        reaches.reduce(f32::min).unwrap_or(0.0)
    }

    /// A bot goes for the nearest enemy. A monster keeps its target, and also notices its attackers.
    fn choose_target(&self, id: EntityId, brain: &mut Brain) {
        let fighter = &self.fighters[&id];
        let leash = fighter.template().map_or(f32::INFINITY, |it| it.leash);
        let is_fair = |it: &&Fighter| {
            self.is_fighting
                && it.is_active()
                && it.side != fighter.side
                && it.body.location.distance(fighter.start.location) <= leash
        };
        let mut target = brain.target.and_then(|id| self.get(id)).filter(is_fair);
        let has_lost_target = brain.target.is_some() && target.is_none();
        let may_change = fighter.template().is_none()
            || (target.is_none() && brain.behaviour != Behaviour::Return);
        if may_change && (has_lost_target || self.now >= brain.next_look) {
            brain.next_look = self.now + LOOK_INTERVAL;
            let is_noticed = |it: &&Fighter| {
                fighter.template().is_none_or(|own| fighter.distance_to(it) <= own.notice)
                    || fighter.life.attackers.contains_key(&it.id)
            };
            let noticed = self.fighters().filter(is_fair).filter(is_noticed);
            target =
                noticed.min_by(|a, b| fighter.distance_to(a).total_cmp(&fighter.distance_to(b)));
        }
        if target.is_none() && has_lost_target {
            let behaviour =
                if fighter.template().is_some() { Behaviour::Return } else { Behaviour::Patrol };
            *brain = Brain { behaviour, ..Brain::default() };
        }
        brain.target = target.map(|it| it.id);
    }

    fn engage(
        &mut self,
        id: EntityId,
        target: EntityId,
        brain: &mut Brain,
        seconds: f32,
        terrain: &Terrain,
    ) {
        let goal = self.fighters[&target].body.location;
        let share = if brain.behaviour == Behaviour::Attack { 1.0 } else { CLOSING_SHARE };
        let reach = self.reach(&self.fighters[&id]) * share;
        let fighter = &mut self.fighters[&id];
        let way = goal - fighter.body.location;
        if way.length() <= reach {
            (brain.behaviour, brain.waypoint) = (Behaviour::Attack, None);
            (fighter.body.velocity, fighter.body.facing) = (Vec3::ZERO, Facing::along(way));
        } else if travel(fighter, brain, goal, 1.0, seconds, terrain) == Way::None
            && fighter.template().is_some()
        {
            return *brain = Brain { behaviour: Behaviour::Return, ..Brain::default() };
        } else {
            brain.behaviour = Behaviour::Chase;
        }
        if self.now >= brain.next_use {
            brain.next_use =
                self.now + self.combat.reaction_seconds.0.mul_f32(0.5 + self.rng.f32() / 2.0);
            if let Some(slot) = self.choose_slot(id, target) {
                let _ = self.use_slot(id, slot, Some(target));
            }
        }
    }

    /// Of the slots that would be accepted and do some good, one that spends the most charges.
    fn choose_slot(&mut self, id: EntityId, target: EntityId) -> Option<i64> {
        let fighter = &self.fighters[&id];
        let is_low = (fighter.health() as f32) < fighter.max_health() as f32 * LOW_HEALTH;
        let distance = fighter.distance_to(&self.fighters[&target]);
        let usable = (1..=fighter.hotbar.len() as i64).filter_map(|slot| {
            let attempt = self.attempt(fighter, slot, Some(target));
            let ability = self.judge(fighter, &attempt).ok().and(attempt.ability)?;
            let is_useful =
                if ability.effects.is_harmful() { distance <= reach_of(&ability) } else { is_low };
            is_useful.then_some((slot, ability.spends))
        });
        let usable: Vec<_> = usable.collect();
        usable
            .into_iter()
            .max_by_key(|(_, spends)| (*spends, self.rng.u32(..)))
            .map(|(slot, _)| slot)
    }

    fn patrol(
        &mut self,
        id: EntityId,
        template: &Monster,
        brain: &mut Brain,
        seconds: f32,
        terrain: &Terrain,
    ) {
        if self.now < brain.rests_until {
            return;
        }
        let monster = &mut self.fighters[&id];
        let (home, is_returning) = (monster.start.location, brain.behaviour == Behaviour::Return);
        let goal = *brain.destination.get_or_insert_with(|| match is_returning {
            true => home,
            false => terrain.place_near(home, template.patrol, &mut self.rng),
        });
        travel(
            monster,
            brain,
            goal,
            if is_returning { 1.0 } else { PATROL_PACE },
            seconds,
            terrain,
        );
        if monster.body.location != goal {
            return;
        }
        (brain.destination, brain.behaviour, monster.body.velocity) =
            (None, Behaviour::Patrol, Vec3::ZERO);
        brain.rests_until = self.now + PATROL_REST;
        if is_returning {
            monster.life.attackers.clear();
            let heal = monster.max_health();
            self.apply(id, &Effects { heal, ..Effects::default() }, None);
        }
    }
}

fn reach_of(ability: &Ability) -> f32 {
    if ability.target == TargetKind::Enemy { ability.range } else { ability.radius }
}

/// One tick's walk. Where the paths lead nowhere, it goes straight.
fn travel(
    fighter: &mut Fighter,
    brain: &mut Brain,
    goal: Vec3,
    pace: f32,
    seconds: f32,
    terrain: &Terrain,
) -> Way {
    let way = brain.waypoint.map_or_else(|| terrain.way(fighter.body.location, goal), Way::Through);
    let next = if let Way::Through(waypoint) = way { waypoint } else { goal };
    let speed = fighter.ground_speed * fighter.pace() * pace;
    let has_arrived = step_towards(&mut fighter.body, next, speed, seconds);
    // With no way, the search is not made again before the goal's present place is reached.
    brain.waypoint = (way != Way::Straight && !has_arrived).then_some(next);
    way
}
