//! One match's scripts: starts them, and hands them their events and timers.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use mlua::{FromLua, Function, IntoLuaMulti, Lua, MultiValue, Thread, Value};

use super::allowance::Allowances;
use super::api::hooks::{self, HookRunner};
use super::budget::{Budget, MAX_STEPS_PER_RUN, Overrun};
use super::carry_over::carry_over;
use super::error::{Place, cause_of, is_out_of_memory};
use super::handlers::{Handler, HandlerId, Handlers, Hook, Input, Owner, Task, Trigger};
use super::objects::Objects;
use super::reactions::is_appearance;
use super::sandbox::Memory;
use super::script::Script;
use super::values::Span;
use super::{Event, RuleSet, Scene, ScriptError, ScriptOutput, api, sandbox, scene};
use crate::base::Moment;
use crate::settings::profile::ActorKind;
use crate::sim::{Hit, Refusal, Sim, Use, pipeline};
use crate::ue3::schema::{Class, Handle};

/// How often a handler may be among the causes of its own event.
const MAX_REPEATS: usize = 16;
const MAX_WAITING_EVENTS: usize = 4096;
/// Beyond this no call or command is queued, so players alone cannot pile events up.
const MAX_WAITING_FOR_INPUT: usize = 3072;
pub const MAX_REPORTED_ERRORS: usize = 100;
/// What starting a handler counts as.
const STEPS_PER_START: u32 = 20;
/// A handler that takes this many is to blame when events pile up.
const SLOW_STEPS: u32 = MAX_STEPS_PER_RUN / 20;
/// For this long a player pays for what an input causes. A timer that goes on is the script's affair.
const CHARGED_FOR: Duration = Duration::from_secs(1);

/// What has led to an event.
#[derive(Clone, Debug, Default)]
struct Cause {
    input: Option<Input>,
    /// Each has caused the next one's event.
    handlers: Option<Rc<[HandlerId]>>,
}

/// One of an owner's handlers, for a trial to say whether it has reached it.
#[derive(Clone, Debug)]
pub struct HandlerReport {
    pub place: Place,
    pub label: String,
    pub has_run: bool,
}

/// Call [`Rules::begin_tick`], and then [`Rules::run`] whenever something may have happened.
#[derive(Debug)]
pub struct Rules {
    pub set: Arc<RuleSet>,
    lua: Lua,
    budget: Rc<Budget>,
    memory: Rc<Memory>,
    allowances: Allowances,
    waiting: VecDeque<(Event, Cause)>,
    /// The handlers that are not run again for the events which one input has caused.
    stopped: Vec<Owner>,
    /// A handler or a timer is off, and a reload would bring it back.
    has_switched_off: bool,
    /// These three are copied after each run. They spare most ticks a look into the Luau state.
    next_timer: Option<Moment>,
    handled_events: Vec<&'static str>,
    has_hooks: bool,
    /// The input that has asked for the use which the hooks are reviewing.
    reviewed_input: Option<Input>,
    inputs: u64,
    idle_thread: Option<Thread>,
    reported: Vec<ScriptError>,
}

impl Rules {
    /// Runs the adapters' top levels, and then the mode's. Of `earlier` it takes the scripts' data.
    pub fn start(
        set: Arc<RuleSet>,
        earlier: Option<&Self>,
        scene: &mut Scene,
    ) -> mlua::Result<Self> {
        let budget = Rc::default();
        let entry = scene.entry.clone();
        let (lua, memory) = sandbox::open(&budget, scene.sim.rng().i32(..), |lua, wait| {
            api::install(lua, wait, set.clone())
        })?;
        if let Some(earlier) = earlier {
            carry_over(&earlier.lua, &lua)?;
        }
        memory.begin(&lua)?;
        let mut rules = Self {
            set: set.clone(),
            lua,
            budget,
            memory,
            allowances: Allowances::default(),
            waiting: VecDeque::new(),
            stopped: Vec::new(),
            has_switched_off: false,
            next_timer: None,
            handled_events: Vec::new(),
            has_hooks: false,
            reviewed_input: None,
            inputs: 0,
            idle_thread: None,
            reported: Vec::new(),
        };
        scene::lend(scene, || {
            Handlers::of(&rules.lua).is_starting = true;
            Handlers::of(&rules.lua).is_reloading = earlier.is_some();
            set.adapters().into_iter().for_each(|script| rules.run_top_level(script));
            // A slip above `furyd.play` must not take a running fight's mode away.
            let kept = earlier
                .filter(|_| !rules.reported.is_empty())
                .and_then(|it| Handlers::of(&it.lua).mode_by_script.clone());
            let by_script = Handlers::of(&rules.lua).mode_by_script.clone().or(kept);
            Handlers::of(&rules.lua).mode_by_script.clone_from(&by_script);
            let mode = set.mode_for(&entry, by_script.as_deref());
            Handlers::of(&rules.lua).mode = mode.map(String::from);
            mode.and_then(|mode| set.mode_script(mode))
                .into_iter()
                .for_each(|script| rules.run_top_level(script));
            Handlers::of(&rules.lua).is_starting = false;
        });
        // What starting has left behind would hold on to pages of sizes that nothing else uses.
        rules.memory.collect(&rules.lua)?;
        Ok(rules)
    }

    pub fn mode(&self) -> Option<String> {
        Handlers::of(&self.lua).mode.clone()
    }

    pub fn handles_call(&self, class: &Class, handle: Handle) -> bool {
        self.handled_events.contains(&"call")
            && Handlers::of(&self.lua).all().any(|handler| handler.trigger.is_call(class, handle))
    }

    pub fn handles_command(&self, line: &str) -> bool {
        Handlers::of(&self.lua).all().any(|handler| handler.trigger.strip_prefix(line).is_some())
    }

    pub fn owners_handlers(&self) -> Vec<HandlerReport> {
        let report = |Handler { function, label, has_run, .. }: &Handler| HandlerReport {
            place: Place::of(function),
            label: label.clone(),
            has_run: *has_run,
        };
        let handlers = Handlers::of(&self.lua);
        handlers
            .all()
            .map(report)
            .filter(|report| !self.set.is_embedded(&report.place.file))
            .collect()
    }

    /// Without hooks, the simulation can be run by itself.
    #[inline]
    pub fn has_hooks(&self) -> bool {
        self.has_hooks
    }

    pub fn tick_sim(&mut self, scene: &mut Scene, seconds: f32) {
        scene::lend(scene, || pipeline::tick(self, seconds));
    }

    pub fn wind_up_sim(&mut self, scene: &mut Scene) -> bool {
        scene::lend(scene, || pipeline::wind_up(self))
    }

    pub fn has_switched_off(&self) -> bool {
        self.has_switched_off
    }

    pub fn is_behind(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// The events that no handler has had yet.
    pub fn take_waiting(&mut self) -> impl Iterator<Item = Event> {
        self.waiting.drain(..).map(|(event, _)| event)
    }

    #[cfg(feature = "harness")]
    pub fn memory_bytes(&self) -> usize {
        self.lua.used_memory()
    }

    pub fn forget_what_is_gone(&mut self, Scene { sim, mirror, .. }: &Scene) {
        self.allowances.sweep(sim.now);
        Objects::of(&self.lua)
            .retain(|id| sim.fighters().get(id).is_some(), |id| mirror.world().get(id).is_some());
    }

    pub fn begin_tick(&self) {
        self.budget.begin_tick();
    }

    /// Events first, and then the timers that are due, as far as the tick's budget goes.
    pub fn run(&mut self, scene: &mut Scene) {
        let now = scene.sim.now;
        for event in scene.drain_events() {
            self.admit(event, now);
        }
        if self.waiting.is_empty() && self.next_timer.is_none_or(|at| now < at) {
            return;
        }
        scene::lend(scene, || {
            while !self.budget.is_tick_over() {
                if let Some((event, cause)) = self.waiting.pop_front() {
                    self.handle(&event, &cause, now);
                    continue;
                }
                self.stopped.clear();
                if self.next_timer.is_none_or(|at| now < at) {
                    break;
                }
                let Some((owner, task)) = Handlers::of(&self.lua).take_due(now) else { break };
                match task {
                    Task::Once(function) | Task::Every(function, _) => {
                        self.call(owner, function, &[], |_| Ok(MultiValue::new()))
                    }
                    Task::Resume(thread, place) => {
                        self.supervise(owner, &[], &|| place.clone(), |this| {
                            this.resume(thread, (), &|| place.clone())
                        })
                    }
                }
            }
        });
    }

    /// Queues an event that no script has caused, unless its sender is past a limit.
    fn admit(&mut self, event: Event, now: Moment) {
        // With nothing before it, no handler can be added that would want it.
        if let Event::Sim(of_sim) = &event
            && self.waiting.is_empty()
            && !is_appearance(of_sim)
            && !self.handled_events.contains(&event.name())
        {
            return;
        }
        let has_room = event.sender().is_none() || self.waiting.len() < MAX_WAITING_FOR_INPUT;
        if has_room && self.allowances.take(&event, now) {
            self.inputs += 1;
            let input =
                event.instigator().map(|player| Input { player, at: now, number: self.inputs });
            self.waiting.push_back((event, Cause { input, ..Cause::default() }));
        }
    }

    fn run_top_level(&mut self, script: &Script) {
        let owner = Owner { handler: Handlers::of(&self.lua).new_handler_id(), input: None };
        let place = || Place { file: script.path.clone(), line: 1 };
        self.budget.begin_tick();
        self.supervise(owner, &[], &place, |this| {
            let top_level =
                sandbox::load_script(&this.lua, &this.memory, &script.path, &script.bytecode)?;
            let thread = this.lua.create_thread(top_level)?;
            this.resume(thread, (), &place)
        });
    }

    fn handle(&mut self, event: &Event, cause: &Cause, now: Moment) {
        if event.sender().is_some_and(|player| !self.allowances.has_steps(player, now)) {
            return;
        }
        if matches!(event, Event::CaughtUp) {
            Handlers::of(&self.lua).is_reloading = false;
        }
        if let Some(intent) = scene::borrow_lent(|scene| scene.react(event)) {
            self.reviewed_input = cause.input;
            // An event tells of a refusal.
            let _ = pipeline::make_use(self, intent);
            self.reviewed_input = None;
            scene::borrow_lent(|scene| {
                self.waiting.extend(scene.drain_events().map(|caused| (caused, cause.clone())));
            });
        }
        if !self.handled_events.contains(&event.name()) {
            return;
        }
        let called = match event {
            Event::Call { call, .. } => scene::borrow(|scene| {
                Some((scene.mirror.world().get(call.actor)?.class.clone(), call.handle))
            })
            .ok()
            .flatten(),
            _ => None,
        };
        let line = if let Event::Command { text, .. } = event { text.as_str() } else { "" };
        let owner_of = |handler: &Handler| Owner { handler: handler.id, input: cause.input };
        let is_wanted = |handler: &Handler| {
            let is_for_it = match (&handler.trigger, event) {
                (Trigger::Event(name), _) => *name == event.name(),
                (Trigger::Own(wanted), Event::Own { name, .. }) => wanted == name,
                (trigger, _) => {
                    trigger.strip_prefix(line).is_some()
                        || called
                            .as_ref()
                            .is_some_and(|(class, handle)| trigger.is_call(class, *handle))
                }
            };
            is_for_it && !self.stopped.contains(&owner_of(handler))
        };
        let run_of = |handler: &Handler| {
            (owner_of(handler), handler.function.clone(), handler.trigger.strip_prefix(line))
        };
        let handlers: Vec<_> = Handlers::of(&self.lua).select(is_wanted).map(run_of).collect();
        for (owner, function, rest) in handlers {
            // An earlier handler may have made it so.
            if scene::borrow(|scene| is_out_of_date(event, scene)).unwrap_or(true) {
                return;
            }
            self.call(owner, function, cause.handlers.as_deref().unwrap_or_default(), |lua| {
                api::arguments(lua, event, rest)
            });
        }
    }

    fn call(
        &mut self,
        owner: Owner,
        function: Function,
        chain: &[HandlerId],
        arguments: impl FnOnce(&Lua) -> mlua::Result<MultiValue>,
    ) {
        let place = || Place::of(&function);
        self.supervise(owner, chain, &place, |this| {
            let thread = match this.idle_thread.take() {
                Some(thread) => thread.reset(function.clone()).map(|()| thread)?,
                None => this.lua.create_thread(function.clone())?,
            };
            let arguments = arguments(&this.lua)?;
            this.resume(thread, arguments, &place)
        });
    }

    /// `furyd.wait` yields its seconds.
    fn resume(
        &mut self,
        thread: Thread,
        arguments: impl IntoLuaMulti,
        place: &dyn Fn() -> Place,
    ) -> mlua::Result<()> {
        let mut yielded: Value = thread.resume(arguments)?;
        while thread.is_resumable() {
            let wait = Span::from_lua(yielded, &self.lua).and_then(|Span(span)| {
                let now = scene::borrow(|scene| scene.sim.now)?;
                Handlers::of(&self.lua)
                    .start_timer(now, span, Task::Resume(thread.clone(), place()))
                    .map_err(scene::fail)
            });
            match wait {
                Ok(_) => return Ok(()),
                // Raised in the script, so that it names the line.
                Err(error) => yielded = thread.resume_error(cause_of(&error))?,
            }
        }
        self.idle_thread = Some(thread);
        Ok(())
    }

    /// An error ends one run. A broken limit also stops the owner. `chain` has the handlers that
    /// have led to the run.
    fn supervise(
        &mut self,
        owner: Owner,
        chain: &[HandlerId],
        place: &dyn Fn() -> Place,
        run: impl FnOnce(&mut Self) -> mlua::Result<()>,
    ) {
        Handlers::of(&self.lua).running = owner;
        self.budget.begin_run();
        let started = self.budget.spend(STEPS_PER_START).map_err(scene::fail);
        let failure = started.and_then(|()| run(self)).err();
        if failure.as_ref().is_some_and(is_out_of_memory) {
            self.budget.stop(Overrun::Memory);
        }
        let has_caused = self.queue_caused(owner, chain);
        let repeats = chain.iter().filter(|&&handler| handler == owner.handler).count();
        let overrun = self.budget.overrun().or_else(|| self.flood(repeats, has_caused));
        let error = failure.map(|failure| ScriptError::of(&failure, self.set.paths(), &place()));
        if let Some(overrun) = overrun {
            let is_switched_off = self.stop(owner, overrun, &place());
            let place = error.map_or_else(place, |error| error.place);
            let error = ScriptError::new(place, &overrun.to_string());
            self.report(ScriptError { is_switched_off, ..error });
        } else if let Some(error) = error {
            self.report(error);
        }
        let hook_failures = std::mem::take(&mut Handlers::of(&self.lua).hook_failures);
        for (failure, place) in hook_failures {
            self.report(ScriptError::of(&failure, self.set.paths(), &place));
        }
        let handlers = Handlers::of(&self.lua);
        self.next_timer = handlers.next_timer();
        self.handled_events.clear();
        self.handled_events.extend(handlers.event_names());
        self.has_hooks = Hook::ALL.iter().any(|hook| self.handled_events.contains(&hook.word()));
    }

    /// Takes the events of the run that has just ended, and charges the run to the player who has
    /// led to it. Returns false if there were no events.
    fn queue_caused(&mut self, owner: Owner, chain: &[HandlerId]) -> bool {
        let take = |scene: &mut Scene| (scene.drain_events().collect::<Vec<_>>(), scene.sim.now);
        let Ok((caused, now)) = scene::borrow(take) else {
            return false;
        };
        if let Some(input) = owner.input.filter(|input| now.since(input.at) < CHARGED_FOR) {
            self.allowances.spend_steps(input.player, self.budget.run_steps(), now);
        }
        if caused.is_empty() {
            return false;
        }
        let handlers = Some(chain.iter().copied().chain([owner.handler]).collect());
        let cause = Cause { input: owner.input, handlers };
        self.waiting.extend(caused.into_iter().map(|event| (event, cause.clone())));
        true
    }

    /// Whether the run that has just ended is to blame for too many events. `repeats` counts its
    /// handler among the causes of its own event.
    fn flood(&self, repeats: usize, has_caused: bool) -> Option<Overrun> {
        let is_flooded = self.waiting.len() > MAX_WAITING_EVENTS;
        // Where several handlers flood together, and none is its own cause, any of them must go.
        let is_endless = repeats >= MAX_REPEATS
            || (is_flooded && repeats > 0)
            || self.waiting.len() > 4 * MAX_WAITING_EVENTS;
        if has_caused && is_endless {
            return Some(Overrun::EndlessEvents);
        }
        let is_behind = is_flooded || self.budget.is_tick_far_over();
        (is_behind && self.budget.run_steps() > SLOW_STEPS).then_some(Overrun::Backlog)
    }

    /// Returns whether the handler is switched off for good, which no player's input can bring about
    /// unless the script keeps so much of it that the memory stays full.
    fn stop(&mut self, owner: Owner, overrun: Overrun, place: &Place) -> bool {
        let mut is_hoarding = false;
        if overrun == Overrun::Memory {
            self.idle_thread = None;
            is_hoarding = self.memory.recover(&self.lua).unwrap_or(true);
            // The embedded scripts hoard nothing, and have only come upon what another has hoarded.
            if self.set.is_embedded(&place.file) {
                return false;
            }
        }
        if owner.input.is_some() && !is_hoarding {
            self.has_switched_off |= Handlers::of(&self.lua).cancel_timers_of(owner);
            self.stopped.push(owner);
            return false;
        }
        Handlers::of(&self.lua).switch_off(owner.handler);
        self.has_switched_off = true;
        true
    }

    fn report(&mut self, error: ScriptError) {
        if self.reported.len() < MAX_REPORTED_ERRORS
            && !self.reported.iter().any(|it| error.repeats(it))
        {
            self.reported.push(error.clone());
            let _ = scene::borrow(|scene| scene.put_out(ScriptOutput::Error(error)));
        }
    }
}

/// These hold only while the scene is lent.
impl pipeline::Hooks for Rules {
    fn with_sim<R>(&mut self, act: impl FnOnce(&mut Sim) -> R) -> R {
        scene::borrow_lent(|scene| act(&mut scene.sim))
    }

    fn reviews_uses(&self) -> bool {
        self.handled_events.contains(&Hook::Use.word())
    }

    fn review_use(&mut self, attempt: Use) -> Result<Use, Refusal> {
        hooks::review_use(self, attempt)
    }

    fn review_damage(&mut self, blow: Hit) -> u32 {
        hooks::review_damage(self, blow)
    }
}

/// A hook that no script has led to is a run of its own.
impl HookRunner for Rules {
    fn lua(&self) -> &Lua {
        &self.lua
    }

    fn run_hook(
        &mut self,
        hook: HandlerId,
        place: &dyn Fn() -> Place,
        run: &mut dyn FnMut(&Lua) -> mlua::Result<()>,
    ) {
        if self.reviewed_input.is_none() {
            // What has happened before the hook is not its doing.
            scene::borrow_lent(|scene| {
                self.waiting.extend(scene.drain_events().map(|event| (event, Cause::default())));
            });
        }
        let owner = Owner { handler: hook, input: self.reviewed_input };
        self.supervise(owner, &[], place, |this| run(&this.lua));
    }
}

/// Whether its fighter, client or actor has gone since.
fn is_out_of_date(event: &Event, scene: &Scene) -> bool {
    let lacks_client = |id| scene.actor_of(id, ActorKind::Controller).is_none();
    let is_gone = match event {
        Event::Joined(id) | Event::Loaded(id) => lacks_client(*id),
        Event::Call { player, call } => {
            lacks_client(*player) || scene.mirror.world().get(call.actor).is_none()
        }
        _ => false,
    };
    is_gone
        || event.subjects().into_iter().flatten().any(|id| scene.sim.entities.body_of(id).is_none())
}
