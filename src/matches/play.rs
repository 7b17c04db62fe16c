//! What is played in a match: its simulation, the mirror of that, and the scripts that steer both.

use std::sync::Arc;

use fastrand::Rng;

use super::{Arena, MatchEvent};
use crate::base::Vec3;
use crate::connection::Time;
use crate::mirror::Mirror;
use crate::rules::{Event, HandlerReport, RuleSet, Rules, Scene, ScriptOutput};
use crate::settings::Settings;
use crate::settings::combat::{Combat, TargetKind};
use crate::settings::config::{Config, RotationEntry, SeatId};
use crate::sim::{CharacterAnswer, EntityId, Sim, SimEvent, Terms, Verdict, pipeline};
use crate::ue3::schema::{Class, Handle};

/// How often in one tick scripts can answer what has landed with further uses. The rest wait a tick.
const MAX_EXCHANGES_PER_TICK: usize = 8;

/// What the scripts declare for an arena.
#[derive(Debug)]
pub struct Rulesheet {
    pub terms: Terms,
    /// The number of teams that players are spread over.
    pub teams: u8,
    /// With the abilities and items that the scripts define.
    pub combat: Arc<Combat>,
}

/// How a page names a target.
#[derive(Clone, Copy, Debug)]
pub enum Aim {
    At(EntityId),
    /// The fighter nearest to this place among those that the ability is for.
    Near(Vec3),
}

#[derive(Debug)]
pub(super) struct Play {
    scene: Scene,
    /// `None` where no script runs.
    rules: Option<Box<Rules>>,
    set: Arc<RuleSet>,
    /// For the server.
    events: Vec<MatchEvent>,
}

impl Play {
    /// `number` is the match's.
    pub fn new(
        number: u32,
        arena: &Arena,
        settings: &Arc<Settings>,
        set: &Arc<RuleSet>,
        rng: Rng,
        time: Time,
    ) -> Self {
        let mut sim =
            Sim::new(set.rulebook.clone(), arena.ground(settings), arena.teams, rng, time.now);
        sim.own_time_limit = arena.entry.time_limit_seconds;
        let mirror = Mirror::new(arena.venue(settings), settings.clone(), &sim);
        let mut play = Self {
            scene: Scene::new(number, sim, mirror, arena.entry.clone()),
            rules: None,
            set: set.clone(),
            events: Vec::new(),
        };
        play.set_time(time);
        play.start_rules(set.clone());
        play
    }

    /// Runs the scripts' top levels and their `opened` handlers, with no seat and no connection.
    pub fn declarations(arena: &Arena, settings: &Arc<Settings>, set: &Arc<RuleSet>) -> Rulesheet {
        let mut play = Self::new(0, arena, settings, set, Rng::with_seed(0), Time::default());
        play.run_rules();
        let sim = play.sim();
        Rulesheet {
            terms: sim.terms().clone(),
            teams: sim.teams(),
            combat: sim.rulebook.combat().clone(),
        }
    }

    #[inline]
    pub fn set_time(&mut self, Time { now, uptime }: Time) {
        self.scene.sim.now = now;
        self.scene.sim.clock_lead = uptime.since(now);
    }

    #[inline]
    pub fn sim(&self) -> &Sim {
        &self.scene.sim
    }

    #[inline]
    pub fn sim_mut(&mut self) -> &mut Sim {
        &mut self.scene.sim
    }

    #[inline]
    pub fn mirror(&self) -> &Mirror {
        &self.scene.mirror
    }

    #[inline]
    pub fn parts_mut(&mut self) -> (&mut Mirror, &mut Sim) {
        (&mut self.scene.mirror, &mut self.scene.sim)
    }

    /// Runs the scripts, the simulation, the scripts again on what that has done, and then the mirror.
    #[inline]
    pub fn tick(&mut self, config: &Config) {
        if let Some(rules) = &self.rules {
            rules.begin_tick();
        }
        self.run_rules();
        let seconds = config.tick().as_secs_f32();
        match self.rules.as_mut().filter(|rules| rules.has_hooks()) {
            Some(rules) => rules.tick_sim(&mut self.scene, seconds),
            None => pipeline::tick(&mut self.scene.sim, seconds),
        }
        self.wind_up();
        let sim = self.sim();
        if sim.phase().is_live() && sim.deadline(config).is_some_and(|end| sim.now >= end) {
            self.tell_rules(Event::TimeUp);
            self.wind_up();
            self.scene.sim.end(Verdict::draw("time is up"));
            self.run_rules();
        }
        self.update_mirror();
        if !self.rules.as_ref().is_some_and(|rules| rules.is_behind()) {
            self.scene.sim.entities.forget_removed();
        }
    }

    #[inline]
    fn wind_up(&mut self) {
        self.run_rules();
        for _ in 0..MAX_EXCHANGES_PER_TICK {
            let has_done_more = match self.rules.as_mut().filter(|rules| rules.has_hooks()) {
                Some(rules) => rules.wind_up_sim(&mut self.scene),
                None => pipeline::wind_up(&mut self.scene.sim),
            };
            if !has_done_more {
                return;
            }
            self.run_rules();
        }
    }

    #[inline]
    fn run_rules(&mut self) {
        match &mut self.rules {
            Some(rules) => rules.run(&mut self.scene),
            None => drop(self.scene.drain_events()),
        }
    }

    #[inline]
    pub fn update_mirror(&mut self) {
        self.scene.mirror.update(&mut self.scene.sim);
        self.events.extend(self.scene.mirror.take_notices().map(MatchEvent::Notice));
        self.report_touched_solids();
    }

    #[inline]
    fn report_touched_solids(&mut self) {
        let touched = self.scene.sim.ground.take_touched();
        if !touched.is_empty() {
            self.events.push(MatchEvent::SolidsTouched(touched));
        }
    }

    pub fn tell_rules(&mut self, event: Event) {
        if self.has_rules() {
            self.scene.tell_scripts(event);
        }
    }

    #[inline]
    pub fn has_rules(&self) -> bool {
        self.rules.is_some()
    }

    pub fn handles_call(&self, class: &Class, handle: Handle) -> bool {
        self.scene.reactions.use_call(class, handle).is_some()
            || self.rules.as_ref().is_some_and(|rules| rules.handles_call(class, handle))
    }

    pub fn handles_command(&self, line: &str) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.handles_command(line))
    }

    pub fn has_switched_off_rules(&self) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.has_switched_off())
    }

    pub fn owners_handlers(&self) -> Vec<HandlerReport> {
        self.rules.as_ref().map(|rules| rules.owners_handlers()).unwrap_or_default()
    }

    #[cfg(feature = "harness")]
    pub fn rules_memory_bytes(&self) -> usize {
        self.rules.as_ref().map_or(0, |rules| rules.memory_bytes())
    }

    #[inline]
    pub fn take_script_output(&mut self) -> Vec<ScriptOutput> {
        self.scene.take_output()
    }

    pub fn report(&mut self, event: MatchEvent) {
        self.events.push(event);
    }

    #[inline]
    pub fn has_reports(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn take_reports(&mut self) -> Vec<MatchEvent> {
        std::mem::take(&mut self.events)
    }

    pub fn sweep(&mut self) {
        self.scene.footprint.forget_destroyed(self.scene.mirror.world());
        if let Some(rules) = &mut self.rules {
            rules.forget_what_is_gone(&self.scene);
        }
    }

    /// Whether there is an actor that neither the profile nor a script would make again.
    pub fn has_hosts_actors(&self) -> bool {
        let Scene { mirror, footprint, .. } = &self.scene;
        let is_other = |id| {
            mirror.binding(id).is_some_and(|own| own.template.kind.is_none() && !own.is_corpse())
        };
        mirror.world().ids().any(|id| is_other(id) && !footprint.has_spawned(id))
    }

    /// Sends every actor afresh, by other settings. The players must be possessed again, and then
    /// the scripts started.
    pub fn rebuild(&mut self, arena: &Arena, settings: &Arc<Settings>) {
        self.scene.footprint = Default::default();
        self.adopt_arena(arena, settings);
        self.scene.mirror.rebuild(arena.venue(settings), &mut self.scene.sim);
    }

    /// Takes what can change of an arena while a match is on it.
    pub fn adopt_arena(&mut self, arena: &Arena, settings: &Settings) {
        self.report_touched_solids();
        self.scene.sim.ground = arena.ground(settings);
        self.scene.sim.own_time_limit = arena.entry.time_limit_seconds;
    }

    /// Starts the scripts afresh if they or the `entry` have changed, or if a handler is switched off.
    pub fn reload_rules(&mut self, set: &Arc<RuleSet>, entry: &Arc<RotationEntry>) {
        let before = std::mem::replace(&mut self.scene.entry, entry.clone());
        let has_other_entry = before.plays != entry.plays || before.settings != entry.settings;
        if *set != self.set || has_other_entry || self.has_switched_off_rules() {
            self.start_rules(set.clone());
        }
    }

    /// Starts the scripts afresh, and tells them how things stand. The fight goes on as it is.
    pub fn start_rules(&mut self, set: Arc<RuleSet>) {
        let scene = &mut self.scene;
        scene.footprint.undo(&mut scene.mirror, &mut scene.sim);
        scene.reactions = Default::default();
        scene.sim.adopt(&set.rulebook);
        let mut earlier = self.rules.take();
        let mut pending: Vec<_> = scene.drain_events().collect();
        if set.runs_in(&scene.entry) {
            match Rules::start(set.clone(), earlier.as_deref(), scene) {
                Ok(rules) => self.rules = Some(Box::new(rules)),
                Err(error) => self.events.push(MatchEvent::RulesFailed(error.to_string())),
            }
        }
        self.set = set;
        pending.splice(..0, earlier.iter_mut().flat_map(|rules| rules.take_waiting()));
        pending.extend(self.rules.iter_mut().flat_map(|rules| rules.take_waiting()));
        pending.retain(|event| !event.is_repeated_at_reload());
        self.scene.sim.set_mode(self.rules.as_ref().and_then(|rules| rules.mode()));
        for event in describe_present(&self.scene).into_iter().chain(pending) {
            self.tell_rules(event);
        }
    }

    /// Does nothing if the seat has gone meanwhile.
    pub fn handle_character(&mut self, seat: SeatId, answer: CharacterAnswer) {
        let (mirror, sim) = self.parts_mut();
        let Some(fighter) = mirror.links().seat(seat).map(|actors| actors.identity.fighter) else {
            return;
        };
        sim.handle_answer(fighter, answer);
        mirror.set_look(sim, seat);
    }

    /// The fighter that a person means by `aim`, for a use of `slot`.
    pub fn find_target(&self, user: EntityId, slot: i64, aim: Aim) -> Option<EntityId> {
        let place = match aim {
            Aim::At(target) => return Some(target),
            Aim::Near(place) => place,
        };
        let sim = self.sim();
        let user = sim.fighters().get(user)?;
        let kind = user.ability_in(slot).map(|id| sim.rulebook.ability(id).numbers.target);
        let wants_ally = kind == Some(TargetKind::Ally);
        let fitting = sim
            .fighters()
            .iter()
            .filter(|other| other.is_active() && (other.side == user.side) == wants_ally);
        Some(fitting.min_by_key(|other| other.location().distance_squared(place).to_bits())?.id)
    }
}

/// The events that tell new scripts how things stand.
fn describe_present(Scene { sim, mirror, .. }: &Scene) -> Vec<Event> {
    let mut events = vec![Event::Opened];
    events.extend(mirror.links().seats().map(|seat| Event::Seated(seat.identity.fighter)));
    for seat in mirror.links().seats().filter(|seat| seat.controller.is_some()) {
        events.push(Event::Joined(seat.identity.fighter));
        events.extend(seat.viewer.has_loaded.then_some(Event::Loaded(seat.identity.fighter)));
    }
    let ids = || sim.fighters().iter().map(|fighter| fighter.id);
    let characters = ids().filter(|&id| sim.character(id).is_some()).map(SimEvent::CharacterLoaded);
    let monsters = sim.fighters().monsters().map(|monster| SimEvent::MonsterSpawned(monster.id));
    let pickups = sim.entities.pickups.iter().map(|(id, pickup)| pickup.appearance(id));
    let carriables = sim.entities.carriables.iter().map(|(id, _)| SimEvent::CarriableAppeared(id));
    let of_sim = characters
        .chain(monsters)
        .chain(pickups)
        .chain(carriables)
        .chain(ids().map(SimEvent::Changed));
    events.extend(of_sim.chain([SimEvent::Phase(sim.phase())]).map(Event::Sim));
    events.push(Event::CaughtUp);
    events
}
