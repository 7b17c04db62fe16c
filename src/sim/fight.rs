//! The steps of one tick of a fight: everyone acts, and then all that they have done lands together.

use std::time::Duration;

use fastrand::Rng;

use super::ai::{Plan, Senses};
use super::effect::{Effect, StatusKind};
use super::entities::Entities;
use super::impacts::{Harm, Impacts};
use super::pickups::Pickup;
use super::statuses::{ActiveStatus, Cause};
use super::strikes::Strike;
use super::uses::{Choice, Conditions, Intent, Release};
use super::{
    AbilityId, Death, EntityId, Fighter, Hit, Refusal, Relocated, SimEvent, StatusEnd, Use,
};
use crate::base::Vec3;
use crate::settings::combat::Effects;

/// A fall out of the world is the doing of whoever has hurt or pushed the victim within this time.
const FALL_CREDIT: Duration = Duration::from_secs(10);

/// What is under way in a fight, and belongs to no entity.
#[derive(Debug)]
pub(super) struct Fight {
    pub rng: Rng,
    walk_rng: Rng,
    plans: Vec<Plan>,
    /// How many of the plans have been asked for their strikes.
    plans_struck: usize,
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
            plans_struck: 0,
            releases: Vec::new(),
            impacts: Impacts::default(),
            deaths: Vec::new(),
        }
    }

    pub fn cease_fire(&mut self, entities: &mut Entities) {
        self.releases.clear();
        self.impacts = Impacts::default();
        entities.cease_fire();
    }

    /// The deaths of one round are not to be judged in the next.
    pub fn forget_deaths(&mut self) {
        self.deaths.clear();
    }
}

/// Effects that a script or an item puts on a fighter, whichever side their source is on.
#[derive(Clone, Copy, Debug)]
pub struct Application {
    pub victim: EntityId,
    pub effects: Effects,
    pub source: Option<EntityId>,
    pub ability: Option<AbilityId>,
}

/// Takes the fight through its steps. `pipeline` has their order.
pub(super) struct Referee<'a> {
    pub fight: &'a mut Fight,
    pub entities: &'a mut Entities,
    pub conditions: Conditions<'a>,
}

/// Before anyone acts.
impl Referee<'_> {
    #[inline]
    pub fn plan(&mut self, seconds: f32) {
        self.run_timers(seconds);
        let Entities { fighters, carriables, brains, .. } = self.entities;
        let Fight { rng, walk_rng, plans, plans_struck, .. } = self.fight;
        let senses = Senses { fighters, carriables, conditions: self.conditions, seconds };
        brains.plan(&senses, rng, walk_rng, plans);
        *plans_struck = 0;
    }

    /// Gives energy back, and goes on with the effects, the casts and the respawns that are due.
    #[inline]
    fn run_timers(&mut self, seconds: f32) {
        let Conditions { now, ground, rulebook, .. } = self.conditions;
        let usual_regain = rulebook.combat().energy_a_second;
        let mut busy = Vec::new();
        for fighter in self.entities.fighters.iter_mut() {
            if let Some(validator) =
                fighter.validator.as_mut().filter(|validator| validator.is_in_outage(now))
            {
                fighter.mover.move_to(validator.at_rest(fighter.mover.body(), ground));
            }
            let has_other_energy = regain_energy(fighter, usual_regain, seconds);
            if has_other_energy
                || fighter.location().z < ground.kill_z
                || fighter.life.statuses.is_due(now)
                || fighter.hands.cast.is_some_and(|cast| now >= cast.ends_at)
                || fighter.respawn.is_some_and(|(at, _)| now >= at)
            {
                busy.push(fighter.id);
            }
        }
        // Each step is done for all before the next, so that the order of the fighters decides nothing.
        for step in [Self::run_statuses, Self::fall_out, Self::finish_cast, Self::respawn] {
            for &id in &busy {
                step(self, id);
            }
        }
    }

    fn run_statuses(&mut self, id: EntityId) {
        let now = self.conditions.now;
        let Some(fighter) = self.entities.fighters.change(id) else { return };
        if fighter.life.statuses.is_due(now) {
            let life_number = fighter.life_number;
            let land = |cause, effect| self.fight.impacts.add(cause, id, life_number, effect);
            fighter.life.statuses.take_beats(now, land);
            self.entities
                .fighters
                .end_statuses(id, StatusEnd::Expired, |active| now >= active.ends_at);
        }
    }

    /// A body below the world is put back at its start, alive unless a fight is on.
    fn fall_out(&mut self, id: EntityId) {
        let Conditions { now, ground, is_fighting, .. } = self.conditions;
        let has_fallen = |fighter: &&mut Fighter| fighter.location().z < ground.kill_z;
        let Some(fighter) = self.entities.fighters.get_mut(id).filter(has_fallen) else { return };
        if fighter.start.location.z >= ground.kill_z {
            fighter.teleport(fighter.start, Relocated::Placed);
        }
        if is_fighting && fighter.is_active() {
            let recent = fighter.life.last_attack().filter(|(_, at)| now.since(*at) <= FALL_CREDIT);
            self.kill(id, recent.map(|(attacker, _)| attacker));
        }
    }

    fn finish_cast(&mut self, id: EntityId) {
        let cast = self.entities.fighters.get(id).and_then(|fighter| fighter.hands.cast);
        if cast.is_some_and(|cast| self.conditions.now >= cast.ends_at) {
            self.fight
                .releases
                .extend(self.conditions.finish_cast(&mut self.entities.fighters, id));
        }
    }

    fn respawn(&mut self, id: EntityId) {
        let respawn = self.entities.fighters.get(id).and_then(|fighter| fighter.respawn);
        if let Some((_, body)) = respawn.filter(|(at, _)| self.conditions.now >= *at) {
            self.entities.fighters.respawn(id, body);
        }
    }
}

/// Uses.
impl Referee<'_> {
    /// The next use that a bot or a monster has planned. All strike before any moves.
    #[inline]
    pub fn next_strike(&mut self) -> Option<Strike> {
        let Fight { plans, plans_struck, .. } = self.fight;
        plans[*plans_struck..].iter().inspect(|_| *plans_struck += 1).find_map(|plan| plan.strike)
    }

    /// What the striker would use in place of a slot that was refused.
    pub fn other_strike(&mut self, refused: Strike) -> Option<Strike> {
        refused.next_best(&self.entities.fighters, self.conditions, &mut self.fight.rng)
    }

    /// `None` if the user is gone.
    pub fn aim(&self, Intent { user, choice, target }: Intent) -> Option<Use> {
        let fighters = &self.entities.fighters;
        let user = fighters.get(user)?;
        let mut aimed =
            self.conditions.aim(fighters, user, self.conditions.slot_of(user, choice), target);
        if let (None, Choice::Ability(named)) = (aimed.ability, choice) {
            aimed.ability = named;
        }
        Some(aimed)
    }

    pub fn would_accept(&self, attempt: Use) -> bool {
        let fighters = &self.entities.fighters;
        let user = fighters.get(attempt.fighter);
        user.is_some_and(|user| self.conditions.judge(fighters, user, attempt).is_ok())
    }

    /// The use is judged and paid for at once. It lands with all else that lands in this tick.
    pub fn make_use(&mut self, attempt: Use) -> Result<(), Refusal> {
        self.fight.releases.extend(self.conditions.make_use(&mut self.entities.fighters, attempt)?);
        Ok(())
    }
}

/// After all have acted.
impl Referee<'_> {
    /// Moves all that moves by itself, and lets players take what they have come near.
    #[inline]
    pub fn advance(&mut self, seconds: f32) {
        let conditions = self.conditions;
        self.carry_out_plans();
        self.launch_or_land();
        let Fight { rng, walk_rng, impacts, .. } = self.fight;
        let Entities { props, projectiles, pickups, fighters, characters, .. } = self.entities;
        props.wander(seconds, conditions.ground, walk_rng);
        projectiles.fly(seconds, fighters, conditions, impacts);
        pickups.update(fighters, characters, impacts, conditions, rng);
    }

    fn carry_out_plans(&mut self) {
        let fighters = &mut self.entities.fighters;
        for plan in self.fight.plans.drain(..) {
            // A hook may have moved it since.
            let is_as_planned = |fighter: &&mut Fighter| fighter.location() == plan.from;
            let Some(fighter) = fighters.get_mut(plan.fighter).filter(is_as_planned) else {
                continue;
            };
            match plan.has_teleported {
                true => fighter.mover.teleport(plan.body),
                false => fighter.mover.move_to(plan.body),
            }
            if plan.recovers {
                fighter.life.forget_attackers();
                let heal = Effect::Heal { amount: fighter.life.wounds };
                self.fight.impacts.add(Cause::default(), fighter.id, fighter.life_number, heal);
                let is_poison =
                    |active: &ActiveStatus| active.status.kind == StatusKind::DamageOverTime;
                fighters.end_statuses(plan.fighter, StatusEnd::Cleared, is_poison);
            }
        }
    }

    #[inline]
    fn launch_or_land(&mut self) {
        let Entities { fighters, projectiles, ids, .. } = self.entities;
        for release in self.fight.releases.drain(..) {
            let speed =
                self.conditions.rulebook.ability(release.cast.ability).numbers.projectile_speed;
            if speed > 0.0 {
                let way =
                    release.cast.target(fighters).map(|target| target.location() - release.from);
                let velocity = way.unwrap_or(Vec3::ZERO).normalize_or_zero() * speed;
                fighters.emit(projectiles.launch(
                    ids.next(),
                    release,
                    velocity,
                    self.conditions.now,
                ));
            } else {
                self.fight.impacts.add_landing(&release, fighters, self.conditions);
            }
        }
    }

    /// Lands the help of all that is waiting to land. `None` if nothing was.
    #[inline]
    pub fn land_help(&mut self) -> Option<Harm> {
        if self.fight.releases.is_empty() && self.fight.impacts.is_empty() {
            return None;
        }
        self.launch_or_land();
        let impacts = std::mem::take(&mut self.fight.impacts);
        Some(impacts.land_help(&mut self.entities.fighters, self.conditions, &mut self.fight.rng))
    }

    /// As [`Referee::land_help`], for these effects alone. `None` if the victim is gone.
    pub fn land_help_of(&mut self, application: Application) -> Option<Harm> {
        let Application { victim, effects, source, ability } = application;
        let fighters = &mut self.entities.fighters;
        let victim = fighters.get(victim)?;
        let giver = source.and_then(|id| fighters.get(id));
        let cause = Cause { source, ability, power: giver.map_or(0.0, Fighter::power) };
        let mut impacts = Impacts::default();
        impacts.add_from(giver.unwrap_or(victim).location(), cause, victim, Effect::list(&effects));
        Some(impacts.land_help(fighters, self.conditions, &mut self.fight.rng))
    }

    /// An item helps at once, before its user can come to any harm. Its own harm waits for the tick's.
    pub fn use_item(&mut self, user: EntityId, effects: &Effects) {
        let Some(user) = self.entities.fighters.get_mut(user) else { return };
        user.life.item_ready_at =
            self.conditions.now + self.conditions.rulebook.combat().item_cooldown;
        let (harmful, helpful): (Vec<_>, Vec<_>) =
            Effect::list(effects).into_iter().partition(|effect| effect.is_harmful());
        let mut help = Impacts::default();
        help.add_from(user.location(), Cause::default(), user, helpful);
        self.fight.impacts.add_from(user.location(), Cause::default(), user, harmful);
        help.land_help(&mut self.entities.fighters, self.conditions, &mut self.fight.rng);
    }

    #[inline]
    pub fn land_harm(&mut self, harm: Harm) {
        let (deaths, emptied) = harm.land(&mut self.entities.fighters, self.conditions);
        if self.fight.impacts.is_empty() {
            self.fight.impacts = emptied;
        }
        for death in deaths {
            self.note_death(death);
        }
    }

    /// Goes on with what follows from where everyone now is, and from who has died.
    #[inline]
    pub fn end_tick(&mut self) {
        let Conditions { now, rulebook, is_fighting, .. } = self.conditions;
        let Entities { fighters, carriables, zones, monster_respawns, .. } = self.entities;
        carriables.update(fighters, self.conditions, &mut self.fight.rng);
        zones.update(fighters);
        monster_respawns.clear_corpses(fighters, now);
        for due in monster_respawns.take_due(now) {
            // It fails only if a reload has taken the template away.
            let _ = self.entities.spawn_monster(&due.name, due.home, rulebook);
        }
        if is_fighting {
            let earliest = now.earlier_by(rulebook.combat().lag_seconds.0);
            for fighter in self.entities.fighters.iter_mut() {
                fighter.mover.extend_trail(now, earliest);
            }
        }
    }

    /// Kills past any shield, armour or hook. The `source` is credited with the health that was left.
    pub fn kill(&mut self, victim: EntityId, source: Option<EntityId>) {
        let now = self.conditions.now;
        let fighters = &mut self.entities.fighters;
        let Some(fighter) = fighters.get_mut(victim).filter(|fighter| fighter.is_active()) else {
            return;
        };
        let amount = fighter.health();
        if let Some(source) = source {
            fighter.life.note_attack(source, amount, now);
        }
        if let Some(death) =
            fighters.kill(Hit { source, victim, ability: None, amount, absorbed: 0 }, now)
        {
            self.note_death(death);
        }
    }

    /// A monster drops its loot.
    fn note_death(&mut self, death: Death) {
        let dead = self.entities.fighters.get(death.blow.victim);
        let monster = dead.and_then(|dead| Some((dead.template()?.clone(), dead.location())));
        self.fight.deaths.push(death);
        let Some((template, location)) = monster else { return };
        let expires = self.conditions.now + self.conditions.rulebook.combat().loot_seconds;
        for (item, &chance) in &template.drops {
            if self.fight.rng.f32() < chance {
                // With too many pickups about, nothing is dropped.
                let _ = self.entities.add_pickup(Pickup::loot(item, 1, location, expires));
            }
        }
    }

    /// Tells the rules of all the deaths since the last call. Returns false if there were none.
    #[inline]
    pub fn report_deaths(&mut self) -> bool {
        let deaths = std::mem::take(&mut self.fight.deaths);
        let has_deaths = !deaths.is_empty();
        if has_deaths {
            self.entities.fighters.emit(SimEvent::Deaths(deaths));
        }
        has_deaths
    }
}

/// Returns whether the fighter has another whole number of energy now.
#[inline]
fn regain_energy(fighter: &mut Fighter, usual_rate: f32, seconds: f32) -> bool {
    let rate = usual_rate + fighter.total(StatusKind::EnergyRate);
    if fighter.life.spent_energy == 0.0 && rate >= 0.0 {
        return false;
    }
    let before = fighter.energy();
    fighter.gain_energy(f64::from(rate) * f64::from(seconds));
    fighter.energy() != before
}
