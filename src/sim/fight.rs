//! One tick of a fight: everyone acts, and then all that they have done lands together.

use std::time::Duration;

use fastrand::Rng;

use super::ai::{Plan, Senses};
use super::effect::Effect;
use super::entities::Entities;
use super::impacts::Impacts;
use super::life::Cause;
use super::pickups::Pickup;
use super::uses::{Conditions, Release};
use super::{Death, EntityId, Hit, Refusal, Relocated, SimEvent};
use crate::settings::combat::Effects;

/// A fall out of the world is the doing of whoever has hurt or pushed the victim within this time.
const FALL_CREDIT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct Fight {
    pub rng: Rng,
    walk_rng: Rng,
    plans: Vec<Plan>,
    /// The casts that are over, and have yet to be launched or to land.
    releases: Vec<Release>,
    impacts: Impacts,
    deaths: Vec<Death>,
}

impl Fight {
    pub fn new(walk_rng: Rng) -> Self {
        let rng = walk_rng.clone().fork();
        Self {
            rng,
            walk_rng,
            plans: Vec::new(),
            releases: Vec::new(),
            impacts: Impacts::default(),
            deaths: Vec::new(),
        }
    }

    #[inline]
    pub fn tick(&mut self, entities: &mut Entities, conditions: Conditions, seconds: f32) {
        let Conditions { now, rulebook, ground, .. } = conditions;
        self.run_timers(entities, conditions);
        let senses = Senses { fighters: &entities.fighters, conditions, seconds };
        entities.brains.plan(&senses, &mut self.rng, &mut self.walk_rng, &mut self.plans);
        self.carry_out_plans(entities, conditions);
        entities.props.wander(seconds, ground, &mut self.walk_rng);
        self.launch_or_land(entities, conditions);
        entities.projectiles.fly(seconds, &entities.fighters, conditions, &mut self.impacts);
        let Entities { pickups, fighters, characters, .. } = entities;
        pickups.update(fighters, characters, &mut self.impacts, conditions, &mut self.rng);
        self.settle(entities, conditions);
        entities.monster_respawns.clear_corpses(&mut entities.fighters, now);
        for due in entities.monster_respawns.take_due(now) {
            // It fails only if a reload has taken the template away.
            let _ = entities.spawn_monster(&due.name, due.home, rulebook);
        }
        if conditions.is_fighting {
            let earliest = now.earlier_by(rulebook.combat().lag_seconds.0);
            for fighter in entities.fighters.iter_mut() {
                fighter.mover.extend_trail(now, earliest);
            }
        }
    }

    /// Ends the effects that have run out, and goes on with those, the casts and the respawns that are due.
    #[inline]
    fn run_timers(&mut self, entities: &mut Entities, conditions: Conditions) {
        let now = conditions.now;
        let mut changed = Vec::new();
        let mut casters = Vec::new();
        let mut respawns = Vec::new();
        let mut fallen = Vec::new();
        for fighter in entities.fighters.iter_mut() {
            let id = fighter.id;
            if let Some(validator) =
                fighter.validator.as_mut().filter(|validator| validator.is_in_outage(now))
            {
                fighter.mover.move_to(validator.at_rest(fighter.mover.body(), conditions.ground));
            }
            if fighter.location().z < conditions.ground.kill_z {
                fallen.push(id);
            }
            fighter.life.take_due(now, |cause, effect| self.impacts.add(cause, id, effect));
            if fighter.life.expire(now) {
                changed.push(id);
            }
            if fighter.hands.cast.is_some_and(|cast| now >= cast.ends_at) {
                casters.push(id);
            }
            if let Some((_, body)) = fighter.respawn.take_if(|(at, _)| now >= *at) {
                respawns.push((id, body));
            }
        }
        for id in changed {
            entities.fighters.change(id);
        }
        for id in fallen {
            self.fall_out(entities, conditions, id);
        }
        for id in casters {
            self.releases.extend(conditions.finish_cast(&mut entities.fighters, id));
        }
        for (id, body) in respawns {
            self.impacts.call_off(id);
            entities.fighters.respawn(id, body);
        }
    }

    /// The body is put back at its start, alive unless a fight is on.
    fn fall_out(&mut self, entities: &mut Entities, conditions: Conditions, id: EntityId) {
        let Some(fighter) = entities.fighters.get_mut(id) else { return };
        let is_start_sound = fighter.start.location.z >= conditions.ground.kill_z;
        if is_start_sound {
            fighter.teleport(fighter.start, Relocated::Placed);
        }
        if conditions.is_fighting && fighter.is_active() {
            let recent = fighter
                .life
                .last_attack()
                .filter(|(_, at)| conditions.now.since(*at) <= FALL_CREDIT);
            self.kill(entities, conditions, id, recent.map(|(attacker, _)| attacker));
        }
    }

    /// All strike before any moves.
    fn carry_out_plans(&mut self, entities: &mut Entities, conditions: Conditions) {
        for plan in &self.plans {
            if let Some((slot, target)) = plan.strike {
                let verdict =
                    conditions.use_slot(&mut entities.fighters, plan.fighter, slot, Some(target));
                // The brain has chosen a slot that is accepted.
                self.releases.extend(verdict.ok().flatten());
            }
        }
        for plan in self.plans.drain(..) {
            let Some(fighter) = entities.fighters.get_mut(plan.fighter) else { continue };
            match plan.has_teleported {
                true => fighter.mover.teleport(plan.body),
                false => fighter.mover.move_to(plan.body),
            }
            if plan.recovers {
                fighter.life.shake_off_attackers();
                self.impacts.add(
                    Cause::default(),
                    fighter.id,
                    Effect::Heal { amount: fighter.life.wounds },
                );
            }
        }
    }

    pub fn use_slot(
        &mut self,
        entities: &mut Entities,
        conditions: Conditions,
        user: EntityId,
        slot: i64,
        target: Option<EntityId>,
    ) -> Result<(), Refusal> {
        self.releases.extend(conditions.use_slot(&mut entities.fighters, user, slot, target)?);
        Ok(())
    }

    #[inline]
    fn launch_or_land(&mut self, entities: &mut Entities, conditions: Conditions) {
        let Conditions { now, rulebook, .. } = conditions;
        for release in self.releases.drain(..) {
            if rulebook.ability(release.cast.ability).numbers.projectile_speed > 0.0 {
                entities.fighters.emit(entities.projectiles.launch(
                    entities.ids.next(),
                    release,
                    now,
                ));
            } else {
                self.impacts.add_landing(&release, &entities.fighters, conditions);
            }
        }
    }

    /// Lands the uses that have been made since the last call. Returns false if there were none.
    #[inline]
    pub fn settle(&mut self, entities: &mut Entities, conditions: Conditions) -> bool {
        if self.releases.is_empty() && self.impacts.is_empty() {
            return false;
        }
        self.launch_or_land(entities, conditions);
        for death in self.impacts.settle(&mut entities.fighters, conditions, &mut self.rng) {
            self.note_death(death, entities, conditions);
        }
        true
    }

    /// Lands all of the effects at once, whichever side the source is on.
    pub fn apply(
        &mut self,
        entities: &mut Entities,
        conditions: Conditions,
        victim: EntityId,
        effects: &Effects,
        source: Option<EntityId>,
    ) {
        let Some(victim) = entities.fighters.get(victim) else { return };
        let giver = source.and_then(|id| entities.fighters.get(id));
        let cause =
            Cause { source, ability: None, power: giver.map_or(0.0, |giver| giver.build.power) };
        let mut impacts = Impacts::default();
        impacts.add_from(giver.unwrap_or(victim).location(), cause, victim, Effect::list(effects));
        for death in impacts.settle(&mut entities.fighters, conditions, &mut self.rng) {
            self.note_death(death, entities, conditions);
        }
    }

    /// Kills past any shield or armour. The `source` is credited with the health that was left.
    pub fn kill(
        &mut self,
        entities: &mut Entities,
        conditions: Conditions,
        victim: EntityId,
        source: Option<EntityId>,
    ) {
        let Some(fighter) = entities.fighters.get_mut(victim).filter(|fighter| fighter.is_active())
        else {
            return;
        };
        let amount = fighter.health();
        if let Some(source) = source {
            fighter.life.note_attack(source, amount, conditions.now);
        }
        let blow = Hit { source, victim, ability: None, amount, absorbed: 0 };
        if let Some(death) = entities.fighters.kill(blow, conditions.now) {
            self.note_death(death, entities, conditions);
        }
    }

    /// A monster drops its loot.
    fn note_death(&mut self, death: Death, entities: &mut Entities, conditions: Conditions) {
        let dead = entities.fighters.get(death.blow.victim);
        let monster = dead.and_then(|dead| Some((dead.template()?.clone(), dead.location())));
        self.deaths.push(death);
        let Some((template, location)) = monster else { return };
        let expires = conditions.now + conditions.rulebook.combat().loot_seconds;
        for (item, &chance) in &template.drops {
            if self.rng.f32() < chance {
                // With too many pickups about, nothing is dropped.
                let _ = entities.add_pickup(Pickup::loot(item, 1, location, expires));
            }
        }
    }

    /// Tells the rules of all the deaths since the last call. Returns false if there were none.
    #[inline]
    pub fn report_deaths(&mut self, entities: &mut Entities) -> bool {
        let has_deaths = !self.deaths.is_empty();
        if has_deaths {
            entities.fighters.emit(SimEvent::Deaths(std::mem::take(&mut self.deaths)));
        }
        has_deaths
    }

    pub fn cease_fire(&mut self, entities: &mut Entities) {
        self.releases.clear();
        entities.cease_fire();
    }

    /// The deaths of one round are not to be judged in the next.
    pub fn forget_deaths(&mut self) {
        self.deaths.clear();
    }
}
