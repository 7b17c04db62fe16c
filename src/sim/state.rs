//! The simulation of one match, as the layers above it use it.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::abilities::AbilityId;
use super::character::{Change, Character, Revision};
use super::characters::{Origin, Request};
use super::contest::Caption;
use super::contest::Contest;
use super::entities::Entities;
use super::fight::{Fight, Referee};
use super::fighter::Role;
use super::fighters::{Fighters, nearest};
use super::life::Life;
use super::pickups::Pickup;
use super::steering::Steering;
use super::uses::{Choice, Conditions};
use super::{
    Arrivals, CharacterAnswer, CharacterQuery, EntityId, Feed, Fighter, Milestone, MoveValidator,
    NewPlayer, Outcome, Phase, Rulebook, Side, Sides, SimEvent, Terms, Verdict,
};
use crate::base::{Body, Moment, Seconds, Vec3};
use crate::geometry::Ground;
use crate::settings::combat::MAX_AMOUNT;
use crate::settings::config::{Config, TeamId};
use crate::settings::stat::Stat;

/// Keep `now` up to date, and tick it through `pipeline`. After anything that may have changed it, take its
/// events, its milestones and its entities' changes.
#[derive(Debug)]
pub struct Sim {
    pub now: Moment,
    /// How far the clock that clients are told is ahead of `now`, which stands still while the server does.
    pub clock_lead: Duration,
    pub entities: Entities,
    pub rulebook: Rulebook,
    pub ground: Ground,
    /// In place of the config's.
    pub own_time_limit: Option<Seconds>,
    contest: Contest,
    fight: Fight,
    terms: Terms,
    teams: u8,
    /// A script has changed a player's team, so the starts are to be dealt again.
    has_new_teams: bool,
    feed: Feed,
}

/// A macro, as a method would borrow all of the [`Sim`].
macro_rules! conditions {
    ($sim:ident) => {
        Conditions {
            now: $sim.now,
            rulebook: &$sim.rulebook,
            ground: &$sim.ground,
            is_fighting: $sim.contest.is_fighting(),
        }
    };
}

impl Sim {
    pub fn new(rulebook: Rulebook, ground: Ground, teams: u8, rng: Rng, now: Moment) -> Self {
        Self {
            now,
            clock_lead: Duration::ZERO,
            entities: Entities::default(),
            rulebook,
            ground,
            own_time_limit: None,
            contest: Contest::default(),
            fight: Fight::new(rng),
            terms: Terms::default(),
            teams,
            has_new_teams: false,
            feed: Feed::default(),
        }
    }

    #[inline]
    pub(super) fn referee(&mut self) -> Referee<'_> {
        Referee {
            fight: &mut self.fight,
            entities: &mut self.entities,
            conditions: conditions!(self),
        }
    }

    /// A moment, in the seconds of the clock that clients are told.
    pub fn clock_at(&self, moment: Moment) -> f64 {
        (moment.elapsed() + self.clock_lead).as_secs_f64()
    }

    #[inline]
    pub fn drain_events(&mut self) -> impl Iterator<Item = SimEvent> {
        let Self { entities, feed, rulebook, .. } = self;
        entities.fighters.drain_events(|event, fighters| feed.note(event, fighters, rulebook))
    }

    #[inline]
    pub fn take_milestones(&mut self) -> Vec<Milestone> {
        self.contest.take_milestones()
    }

    #[inline]
    pub fn fighters(&self) -> &Fighters {
        &self.entities.fighters
    }

    #[inline]
    pub fn contest(&self) -> &Contest {
        &self.contest
    }

    #[inline]
    pub fn phase(&self) -> Phase {
        self.contest.phase()
    }

    /// Zero for none.
    #[inline]
    pub fn time_limit(&self, config: &Config) -> Seconds {
        self.own_time_limit.unwrap_or(config.time_limit_seconds)
    }

    /// When the phase ends by the clock, if it does.
    #[inline]
    pub fn deadline(&self, config: &Config) -> Option<Moment> {
        self.phase().deadline(config, self.time_limit(config))
    }

    pub fn feed(&self) -> &Feed {
        &self.feed
    }

    pub fn rng(&mut self) -> &mut Rng {
        &mut self.fight.rng
    }
}

/// The rules and the terms.
impl Sim {
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// The number of teams that players are spread over.
    pub fn teams(&self) -> u8 {
        if self.terms.sides == Sides::Teams { self.teams } else { 1 }
    }

    /// A reservation can name a team beyond those that the match has.
    pub fn has_team(&self, team: TeamId) -> bool {
        team.0 < self.teams || self.fighters().players().any(|player| player.team() == Some(team))
    }

    pub fn check_team(&self, team: TeamId) -> Result<(), String> {
        let missing = || format!("there is no team {}; they count from 0", team.0);
        self.has_team(team).then_some(()).ok_or_else(missing)
    }

    /// With just one team, its players are each other's enemies.
    pub fn set_sides(&mut self, sides: Sides) {
        let has_no_opponents = sides == Sides::Teams && self.teams == 1;
        self.terms.sides = if has_no_opponents { Sides::FreeForAll } else { sides };
        self.entities.fighters.change_all(|fighter| fighter.take_side(self.terms.sides));
    }

    pub fn set_arrivals(&mut self, arrivals: Arrivals) {
        self.terms.arrivals = arrivals;
    }

    /// Goes back to the numbers and the terms that no script has changed. Wounds, charges, cooldowns
    /// and scores stay. Once the new scripts have started, call [`Sim::set_mode`].
    pub fn adopt(&mut self, rulebook: &Rulebook) {
        self.rulebook.adopt(rulebook.combat());
        self.entities.pickups.adopt(rulebook.combat());
        self.set_sides(Sides::default());
        self.set_arrivals(Arrivals::default());
    }

    /// The fight goes on if the mode is the same, and else is drawn and begins afresh.
    pub fn set_mode(&mut self, mode: Option<String>) {
        for id in self.entities.fighters.ids() {
            self.entities.refit(id, &self.rulebook);
        }
        if mode != self.terms.mode {
            self.decide(Verdict::draw("the mode has changed"));
            self.terms.mode = mode;
            self.reset();
            self.begin_if_live();
        }
    }
}

/// Phases, rounds and the result.
impl Sim {
    /// The fight is on while the match is live.
    #[inline]
    pub fn enter(&mut self, phase: Phase) {
        if self.contest.enter(phase) {
            self.entities.fighters.emit(SimEvent::Phase(phase));
            if self.terms.mode.is_some()
                && matches!(phase, Phase::Waiting { .. } | Phase::Live { .. })
            {
                if self.contest.round() > 0 || phase.is_live() {
                    self.reset();
                }
                self.begin_if_live();
            }
        }
    }

    /// The next round begins after `pause`. Returns false if no round is on.
    pub fn end_round(&mut self, verdict: Verdict, pause: Duration) -> bool {
        let was_on = self.contest.is_fighting();
        if was_on {
            let outcome = self.outcome(verdict);
            self.fight.cease_fire(&mut self.entities);
            self.contest.end_round(outcome.side, self.now + pause);
            self.entities.fighters.emit(SimEvent::RoundEnded(outcome));
        }
        was_on
    }

    pub fn set_score(&mut self, side: Side, score: i32) {
        if self.contest.set_score(side, score) {
            self.entities.fighters.emit(SimEvent::Scored(side, score));
        }
    }

    pub fn set_caption(&mut self, text: Option<String>, countdown: Option<Duration>) {
        let counts_down_to = countdown.map(|span| self.now + span);
        self.contest.set_caption(text.map(|text| Caption { text, counts_down_to }));
    }

    /// Returns false if the match is over already.
    pub fn end(&mut self, verdict: Verdict) -> bool {
        let phase = self.phase();
        let can_end = !matches!(phase, Phase::Over { .. });
        if can_end {
            let outcome = self.make_result(verdict);
            self.enter(phase.ended(self.now));
            self.announce(outcome);
        }
        can_end
    }

    /// Gives a fight that is on its result, and leaves the phase as it is.
    pub fn decide(&mut self, verdict: Verdict) {
        let outcome = self.make_result(verdict);
        self.announce(outcome);
    }

    /// The fight that is on gets no result, whatever happens from now on.
    pub fn abandon(&mut self) {
        self.contest.reset();
    }

    fn make_result(&mut self, verdict: Verdict) -> Option<Arc<Outcome>> {
        let outcome = self.contest.is_undecided().then(|| self.outcome(verdict))?;
        self.fight.cease_fire(&mut self.entities);
        self.contest.decide(outcome.clone(), self.terms.mode.clone().unwrap_or_default());
        Some(outcome)
    }

    fn announce(&mut self, result: Option<Arc<Outcome>>) {
        if let Some(outcome) = result {
            self.entities.fighters.emit(SimEvent::Ended(outcome));
        }
    }

    fn outcome(&self, verdict: Verdict) -> Arc<Outcome> {
        let players = self.fighters().players().filter(|player| player.has_taken_part());
        let standings = players.map(Fighter::standing).collect();
        Arc::new(Outcome::new(verdict, standings, self.phase().elapsed(self.now)))
    }

    /// Goes back to how it was before the fight began. Players stay where they are.
    fn reset(&mut self) {
        self.contest.reset();
        self.feed.kills.clear();
        self.fight.cease_fire(&mut self.entities);
        self.entities.clear_round();
        for id in self.entities.fighters.ids() {
            self.entities.fighters.revive(id, None);
        }
        for player in self.entities.fighters.iter_mut() {
            player.score = 0;
            player.kills = 0;
            player.deaths = 0;
        }
    }

    /// The match is live and has a mode, so a fight is on, if only between two rounds.
    #[inline]
    pub fn is_contested(&self) -> bool {
        self.phase().is_live() && self.terms.mode.is_some()
    }

    fn begin_if_live(&mut self) {
        if self.is_contested() {
            for player in self.entities.fighters.iter_mut() {
                player.is_entrant = player.is_present;
            }
            self.start_round();
        }
    }

    #[inline]
    pub(super) fn start_round_if_due(&mut self) {
        if self.contest.is_round_due(self.now) {
            self.start_round();
        }
    }

    fn start_round(&mut self) {
        self.contest.start_round();
        self.fight.forget_deaths();
        self.entities.clear_round();
        self.entities.fighters.start_round();
        self.entities.fighters.emit(SimEvent::RoundStarted(self.contest.round()));
    }
}

/// Players.
impl Sim {
    pub fn add_player(&mut self, new: NewPlayer) -> EntityId {
        let NewPlayer { name, number, team, is_bot, body, start, speed } = new;
        let id = self.entities.ids.next();
        let mut player = Fighter::new(id, name, Role::Player { number, team, is_bot }, body);
        player.start = start;
        player.base_speed = speed;
        player.take_side(self.terms.sides);
        player.refit(&self.rulebook, None);
        if self.is_closed_to_arrivals() {
            player.life = Life::ended(self.now);
        }
        self.entities.fighters.insert(player);
        if is_bot {
            self.entities.brains.insert(id);
        } else {
            self.entities.characters.load(id);
        }
        id
    }

    fn is_closed_to_arrivals(&self) -> bool {
        self.contest.is_fighting() && self.terms.arrivals == Arrivals::NextRound
    }

    pub fn set_team(&mut self, id: EntityId, new_team: TeamId) {
        if let Some(player) = self.entities.fighters.change(id)
            && let Role::Player { team, .. } = &mut player.role
            && std::mem::replace(team, new_team) != new_team
        {
            player.take_side(self.terms.sides);
            self.entities.fighters.emit(SimEvent::TeamChanged(id));
        }
    }

    /// As [`Sim::set_team`], for a script. Evening the teams out then leaves the player there.
    pub fn choose_team(&mut self, id: EntityId, team: TeamId) -> Result<(), String> {
        self.check_team(team)?;
        let player = self.entities.fighters.get_mut(id).filter(|fighter| fighter.is_player());
        player.ok_or("a monster has no team")?.overrides.has_team = true;
        self.set_team(id, team);
        self.has_new_teams = true;
        Ok(())
    }

    #[inline]
    pub fn take_has_new_teams(&mut self) -> bool {
        std::mem::take(&mut self.has_new_teams)
    }

    /// A person who is not present stands still, and can be killed.
    pub fn set_present(&mut self, id: EntityId, is_present: bool) {
        if let Some(player) = self.entities.fighters.get_mut(id) {
            player.is_present = is_present;
            let body = player.body();
            let at_rest =
                player.validator.take().map(|mut validator| validator.at_rest(body, &self.ground));
            player.mover.move_to(at_rest.unwrap_or(body.stopped()));
            player.lag = Duration::ZERO;
        }
    }

    /// From now on the person's client steers the body.
    pub fn possess(&mut self, id: EntityId, validator: MoveValidator) {
        if let Some(player) = self.entities.fighters.get_mut(id) {
            player.validator = Some(validator);
        }
    }

    pub fn note_loaded(&mut self, id: EntityId) {
        if self.is_closed_to_arrivals() {
            self.entities.fighters.limit_late_loader(id, self.now);
        }
        if let Some(player) = self.entities.fighters.change(id) {
            player.is_in_play = true;
        }
    }

    /// The player counts as one who has yet to load.
    pub fn take_out_of_play(&mut self, id: EntityId) {
        if let Some(player) = self.entities.fighters.change(id) {
            player.is_in_play = false;
        }
    }

    #[inline]
    pub fn steering(&mut self, id: EntityId) -> Option<Steering<'_>> {
        Steering::of(self.entities.fighters.get_mut(id)?, &self.ground, self.now)
    }
}

/// What scripts and the host do in a fight.
impl Sim {
    /// What the slot would use now: the step that its combo is at.
    pub fn ability_due(&self, fighter: &Fighter, slot: i64) -> Option<AbilityId> {
        conditions!(self).ability_due(fighter, slot)
    }

    pub fn cooldown_left(&self, fighter: &Fighter, choice: Choice) -> Duration {
        match choice {
            Choice::Slot(slot) => conditions!(self).cooldown_left(fighter, slot),
            Choice::Ability(id) => {
                id.map(|id| fighter.hands.cooldown_left(id, self.now)).unwrap_or_default()
            }
        }
    }

    /// A slot's is that of its ability, and of the step that its combo is at.
    pub fn set_cooldown(&mut self, id: EntityId, choice: Choice, left: Duration) {
        let abilities = match (choice, self.fighters().get(id)) {
            (Choice::Slot(slot), Some(own)) => {
                [own.ability_in(slot), conditions!(self).ability_due(own, slot)]
            }
            (Choice::Ability(ability), _) => [ability, None],
            (_, None) => return,
        };
        if let Some(fighter) = self.entities.fighters.change(id) {
            for ability in abilities.into_iter().flatten() {
                fighter.hands.start_cooldown(ability, self.now + left);
            }
        }
    }

    /// Returns false if the fighter carries nothing.
    pub fn drop_carried(&mut self, fighter: EntityId) -> bool {
        let Entities { carriables, fighters, .. } = &mut self.entities;
        let carried = carriables.carried_by(fighter);
        carried.map(|id| carriables.drop(id, fighters, conditions!(self))).is_some()
    }

    /// A respawn that is still to come when the round ends is called off.
    pub fn respawn(&mut self, id: EntityId, after: Duration, body: Body) {
        if after.is_zero() {
            self.entities.fighters.respawn(id, body);
        } else if let Some(fighter) = self.entities.fighters.get_mut(id) {
            fighter.respawn = Some((self.now + after, body));
        }
    }

    pub fn nearest_enemy(&mut self, id: EntityId) -> Option<EntityId> {
        let fighters = &self.entities.fighters;
        let own = fighters.get(id)?;
        Some(nearest(fighters.enemies_of(own.side), own.location(), &mut self.fight.rng)?.id)
    }

    /// Any place at random, or one of the nearest that are `distance` from every living player.
    pub fn find_location(&mut self, distance: Option<f32>) -> Vec3 {
        let living = self.fighters().players().filter(|player| player.is_active());
        let taken: Vec<_> = living.map(Fighter::location).collect();
        self.ground.choose_place(distance, &taken, &mut self.fight.rng)
    }

    pub fn spawn_monster(&mut self, name: &str, home: Vec3) -> Result<EntityId, String> {
        self.entities.spawn_monster(name, home, &self.rulebook)
    }

    pub fn spawn_pickup(&mut self, name: &str, location: Vec3) -> Result<EntityId, String> {
        let kind = self.rulebook.combat().pickup(name)?.clone();
        self.entities.add_pickup(Pickup::new(name, kind, location))
    }

    pub fn drop_item(
        &mut self,
        item: &str,
        count: u32,
        location: Vec3,
    ) -> Result<EntityId, String> {
        let combat = self.rulebook.combat();
        combat.item(item)?;
        self.entities.add_pickup(Pickup::loot(
            item,
            count,
            location,
            self.now + combat.loot_seconds,
        ))
    }

    /// Sets the maximum health to which a fighter's equipment adds.
    pub fn set_base_health(&mut self, id: EntityId, health: u32) {
        self.entities.change_overrides(id, &self.rulebook, |own| own.health = Some(health));
    }

    pub fn set_hotbar(&mut self, id: EntityId, names: &[String]) -> Result<(), String> {
        self.rulebook.combat().check_hotbar(names)?;
        let slots = self.rulebook.slots(names);
        self.entities.change_overrides(id, &self.rulebook, |own| own.hotbar = Some(slots));
        Ok(())
    }

    /// A speed is the one that the fighter has when it is not slowed.
    pub fn set_stat(&mut self, id: EntityId, stat: Stat, value: f64) -> Result<(), String> {
        let fighter = self.entities.fighters.change(id).ok_or("the fighter is gone")?;
        fighter.check_stat(stat, value, &self.rulebook)?;
        match stat {
            Stat::Health if value == 0.0 => self.referee().kill(id, None),
            Stat::Health => fighter.life.wounds = fighter.max_health().saturating_sub(value as u32),
            Stat::MaxHealth => {
                let base = (value as u32).saturating_sub(fighter.build.extra_health);
                self.set_base_health(id, base.clamp(1, MAX_AMOUNT));
            }
            Stat::Energy => fighter.life.spent_energy = f64::from(fighter.max_energy()) - value,
            Stat::MaxEnergy => self
                .entities
                .change_overrides(id, &self.rulebook, |own| own.energy = Some(value as u32)),
            Stat::Speed => self.entities.set_speed(id, value as f32),
            Stat::Score => fighter.score = value as i32,
            Stat::Kills => fighter.kills = value as u32,
            Stat::Deaths => fighter.deaths = value as u32,
            _ if let Some(element) = stat.element() => {
                fighter.hands.set_charges(element, value as u8)
            }
            _ => {}
        }
        Ok(())
    }
}

/// Characters.
impl Sim {
    /// `None` until it is loaded.
    pub fn character(&self, player: EntityId) -> Option<&Character> {
        self.entities.characters.get(player)
    }

    /// Every request is answered by one `Answered` event.
    pub fn request(&mut self, player: EntityId, expected: Option<Revision>, change: Change) {
        self.entities
            .characters
            .request(player, Request { expected, change, origin: Origin::Script });
        self.deliver_answers();
    }

    /// Each is to be answered through [`Sim::handle_answer`].
    #[inline]
    pub fn take_queries(&mut self) -> Vec<(EntityId, CharacterQuery)> {
        self.entities.characters.take_queries()
    }

    pub fn handle_answer(&mut self, id: EntityId, answer: CharacterAnswer) {
        let Some(player) = self.entities.fighters.get(id) else { return };
        if self.entities.characters.handle_answer(player, answer, conditions!(self)) {
            self.entities.fighters.emit(SimEvent::CharacterLoaded(id));
        }
        self.entities.refit(id, &self.rulebook);
        self.deliver_answers();
    }

    #[inline]
    pub(super) fn serve_characters(&mut self) {
        self.entities.characters.send_requests(&self.entities.fighters, conditions!(self));
        self.deliver_answers();
    }

    /// An item that was used takes effect, and loot that was not saved goes back to the ground.
    #[inline]
    fn deliver_answers(&mut self) {
        for answer in self.entities.characters.take_answers() {
            let player = answer.player;
            let combat = self.rulebook.combat().clone();
            self.entities.fighters.emit(answer.event());
            if answer.result.is_err() {
                self.entities.pickups.put_back(
                    self.entities.ids.next(),
                    &answer.request,
                    &combat,
                    self.now,
                );
            }
            if let Some(effects) =
                answer.used_item().and_then(|item| combat.items.get(item)?.effects)
            {
                self.referee().use_item(player, &effects);
            }
        }
    }
}
