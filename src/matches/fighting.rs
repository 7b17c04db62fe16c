//! Runs a match's fight and its scripts, and keeps the world in step with them.

use std::sync::Arc;

use super::script_host::ScriptHost;
use super::{FightResult, Match, MatchEvent, SpotId};
use crate::connection::Context;
use crate::gameplay::Phase;
use crate::gameplay::fight::{EntityId, FightEvent, Outcome, Role, Sides};
use crate::rules::{Event, RuleSet, Rules};
use crate::settings::combat::Combat;
use crate::settings::profile::{ActorKind, Trigger};

impl Match {
    pub(super) fn add_fighter(
        &mut self,
        name: String,
        role: Role,
        spot: SpotId,
        is_bot: bool,
    ) -> EntityId {
        let id =
            self.scripting.fight.add_player(name, role, self.arena.spot(spot).pawn_body, is_bot);
        self.tell_rules(Event::Seated(id));
        id
    }

    pub(super) fn tell_rules(&mut self, event: Event) {
        if self.has_rules {
            self.scripting.events.push(event);
        }
    }

    /// The teams that players are spread over.
    pub fn teams(&self) -> u8 {
        if self.scripting.fight.sides() == Sides::Teams { self.arena.teams } else { 1 }
    }

    /// With what its scripts have defined.
    pub fn combat(&self) -> &Combat {
        &self.scripting.fight.combat
    }

    /// Starts the scripts afresh, and tells them how things stand. The fight goes on as it is.
    pub(super) fn start_rules(&mut self, set: Arc<RuleSet>, context: &Context) {
        self.undo_scripts(context);
        let (mut earlier, scripting) = (self.scripting.rules.take(), &mut *self.scripting);
        scripting.followers.clear();
        scripting.fight.now = context.now;
        scripting.fight.set_combat(set.combat.clone());
        (self.has_rules, scripting.set) = (set.runs_in(&self.arena.mode.path), set.clone());
        scripting.fight.has_one_team = self.arena.teams == 1;
        scripting.fight.set_sides(Sides::Teams);
        self.read_bodies(context);
        let mut pending = self.take_rule_events();
        let started = self
            .has_rules
            .then(|| Rules::start(set, earlier.as_ref(), &mut ScriptHost { of: self, context }));
        let mut rules = started.and_then(|it| {
            it.map_err(|error| self.output.events.push(MatchEvent::RulesFailed(error.to_string())))
                .ok()
        });
        self.has_rules = rules.is_some();
        pending.splice(..0, earlier.iter_mut().flat_map(Rules::take_waiting));
        pending.extend(rules.iter_mut().flat_map(Rules::take_waiting));
        pending.retain(|event| !event.is_repeated_at_reload());
        let mode = rules.as_ref().and_then(Rules::mode);
        self.scripting.rules = rules;
        self.scripting.fight.mend_hotbars();
        if std::mem::replace(&mut self.scripting.mode, mode) != self.scripting.mode {
            self.end_fight(
                Outcome { winner: None, reason: "the mode has changed".into() },
                context,
            );
            self.scripting.fight.reset();
            self.follow_phase(context);
        }
        self.describe_present().into_iter().chain(pending).for_each(|event| self.tell_rules(event));
        self.output.has_vacancy_changed = true;
    }

    /// So that a guess which is taken out of a script is also taken off the client.
    fn undo_scripts(&mut self, context: &Context) {
        for actor in std::mem::take(&mut self.scripting.spawned) {
            self.remove_other_actor(actor);
        }
        for (actor, visibility) in std::mem::take(&mut self.scripting.shown) {
            self.world.set_visibility(actor, visibility);
        }
        for ((actor, handle), earlier) in std::mem::take(&mut self.scripting.replaced) {
            let Some(binding) = self.bindings.get(actor) else { continue };
            match earlier
                .and_then(|value| self.check_change(&binding.template, handle, None, &value).ok())
            {
                Some(change) => self.override_property(actor, handle, change.elements),
                None => self.restore_property(actor, handle, context),
            }
        }
    }

    fn describe_present(&self) -> Vec<Event> {
        let (fight, mut events) = (&self.scripting.fight, vec![Event::Opened]);
        events.extend(self.seats().map(|seat| Event::Seated(seat.fighter)));
        for seat in self.seats().filter(|seat| seat.possession().is_some()) {
            events.push(Event::Joined(seat.fighter));
            events.extend(seat.has_loaded().then_some(Event::Loaded(seat.fighter)));
        }
        let monsters = fight.monsters().map(|it| FightEvent::MonsterSpawned(it.id));
        let pickups = fight.pickups().map(|(id, it)| it.appearance(id));
        let changes = fight.fighters().map(|it| FightEvent::Changed(it.id));
        let loaded = fight.fighters().filter(|it| it.character().is_some());
        events.extend(loaded.map(|it| Event::Fight(FightEvent::CharacterLoaded(it.id))));
        events.extend(monsters.chain(pickups).chain(changes).map(Event::Fight));
        events.extend([Event::Phase(self.phase()), Event::CaughtUp]);
        events
    }

    /// The fight is on while the match is live.
    pub(super) fn follow_phase(&mut self, context: &Context) {
        let fight = &mut self.scripting.fight;
        fight.now = context.now;
        match self.facts.phase {
            _ if self.scripting.mode.is_none() => {}
            Phase::Live { .. } => fight.begin(),
            Phase::Waiting { .. } if fight.round > 0 => fight.reset(),
            _ => {}
        }
    }

    /// Does nothing unless the fight is on.
    pub(super) fn end_fight(&mut self, outcome: Outcome, context: &Context) {
        let fight = &mut self.scripting.fight;
        if fight.end(outcome.clone()) {
            self.output.events.push(MatchEvent::Result(FightResult::of(&outcome, fight)));
            self.record_result(&outcome, context);
        }
    }

    pub(super) fn tick_fight(&mut self, context: &Context) {
        self.run_rules(context);
        self.scripting
            .fight
            .tick(context.settings.config.tick().as_secs_f32(), &self.arena.terrain);
        self.run_rules(context);
        self.send_character_queries();
        self.write_bodies();
        if !self.scripting.rules.as_ref().is_some_and(Rules::is_behind) {
            self.scripting.fight.forget_removed();
        }
    }

    pub(super) fn run_rules(&mut self, context: &Context) {
        self.scripting.fight.now = context.now;
        if let Some(mut rules) = self.scripting.rules.take() {
            rules.run(&mut ScriptHost { of: self, context });
            self.scripting.rules = Some(rules);
        }
    }

    pub(super) fn sweep_fight(&mut self) {
        let scripting = &mut *self.scripting;
        scripting.spawned.retain(|&actor| self.world.get(actor).is_some());
        scripting.shown.retain(|actor, _| self.world.get(*actor).is_some());
        scripting.replaced.retain(|(actor, _), _| self.world.get(*actor).is_some());
        match &mut scripting.rules {
            Some(rules) => rules.forget_what_is_gone(&scripting.fight, &self.world),
            None => {
                scripting.fight.take_events().for_each(drop);
                scripting.fight.forget_removed();
            }
        }
    }

    /// A use is judged from where its player stood with the newest move.
    pub(super) fn read_bodies(&mut self, context: &Context) {
        let template = self.arena.mode.template(ActorKind::Pawn);
        for seat in self.seats.values() {
            let (Some(fighter), Some(pawn)) =
                (self.scripting.fight.get_mut(seat.fighter), self.world.get(seat.pawn))
            else {
                continue;
            };
            if !fighter.was_placed {
                fighter.body = pawn.body.unwrap_or_default();
            }
            if fighter.pace() == 1.0 {
                // An adapter may have set the pawn's own speed to the slowed one.
                fighter.ground_speed = template.ground_speed(pawn);
            }
            // Its view of the others is half a round trip and a tick old, and its use takes the other half.
            fighter.lag = seat
                .connection()
                .map(|it| it.link.round_trip() + context.settings.config.tick())
                .unwrap_or_default();
        }
    }

    fn write_bodies(&mut self) {
        let can_turn = self.arena.mode.has_call(Trigger::Placed);
        for index in 0..self.seats.len() {
            let (seat, fight) = (&self.seats[index], &mut self.scripting.fight);
            let (pawn, Some(fighter)) = (seat.pawn, fight.get_mut(seat.fighter)) else { continue };
            let (body, was_placed) = (fighter.body, std::mem::take(&mut fighter.was_placed));
            if seat.is_bot() {
                self.world.set_body(pawn, body);
            } else if was_placed {
                // Where the profile cannot tell the player, the pawn stays where it is.
                let _ =
                    self.relocate(pawn, Some(body.location), can_turn.then_some(body.facing.yaw));
            }
        }
        let (scripting, mut orphans) = (&mut *self.scripting, Vec::new());
        scripting.followers.retain(|&entity, &mut actor| {
            let body = scripting.fight.body_of(entity);
            body.map_or_else(|| orphans.push(actor), |body| self.world.set_body(actor, body));
            body.is_some() && self.world.get(actor).is_some()
        });
        orphans.into_iter().for_each(|actor| self.remove_other_actor(actor));
    }
}
