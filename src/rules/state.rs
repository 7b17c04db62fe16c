//! One match's scripts: starts them, and hands them their events and timers.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{FromLua, Function, IntoLuaMulti, Lua, MultiValue, Thread, Value};

use super::budget::{Budget, STEPS_A_RUN, TOO_LONG};
use super::error::{Place, cause_of, is_out_of_memory};
use super::handlers::{Handlers, OwnerId, Task, Trigger};
use super::objects::{self, Objects};
use super::rule_set::Script;
use super::values::{Span, copy_data};
use super::{Event, Host, RuleSet, ScriptError, api, host, sandbox};
use crate::base::Moment;
use crate::gameplay::fight::Fight;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::{Class, Handle};
use crate::world::World;

/// How often a handler may be among the causes of its own event.
const MAX_REPEATS: usize = 16;
const MAX_WAITING_EVENTS: usize = 4096;
pub const MAX_REPORTED_ERRORS: usize = 100;
/// What starting a handler counts as.
const STEPS_A_START: u32 = 20;
/// A handler that takes this many is to blame when events pile up.
const SLOW_STEPS: u32 = STEPS_A_RUN / 20;

/// The handlers that have led to an event, each causing the next one's.
type Chain = Rc<[OwnerId]>;

/// Call [`Rules::begin_tick`], and then [`Rules::run`] whenever something may have happened.
#[derive(Debug)]
pub struct Rules {
    pub set: Arc<RuleSet>,
    lua: Lua,
    budget: Rc<Budget>,
    waiting: VecDeque<(Event, Chain)>,
    /// No timer is due before it. It spares most ticks a look into the Luau state.
    next_timer: Option<Moment>,
    idle_thread: Option<Thread>,
    reported: Vec<ScriptError>,
}

impl Rules {
    /// Runs the adapters' top levels, and then the mode's. Of `earlier` it takes the scripts' data.
    pub fn start(
        set: Arc<RuleSet>,
        earlier: Option<&Self>,
        host: &mut dyn Host,
    ) -> mlua::Result<Self> {
        let (budget, class) = (Rc::default(), host.info().class.to_owned());
        let lua = sandbox::open(&budget, host.fight().rng.i32(..), |lua, wait| {
            api::install(lua, wait, set.clone())
        })?;
        let mut tables = earlier.iter().flat_map(|it| Objects::of(&it.lua).data.clone());
        let copied =
            tables.try_for_each(|(of, table)| copy_data(&table, &lua, &objects::data(&lua, of)?));
        // A reload must be a way out for a match whose scripts have filled their data up.
        if copied.is_err() || lua.used_memory() > sandbox::MEMORY_BYTES / 2 {
            Objects::of(&lua).data.clear();
            lua.gc_collect()?;
        }
        let (waiting, reported) = Default::default();
        let mut rules = Self {
            set: set.clone(),
            lua,
            budget,
            waiting,
            next_timer: Some(Moment::START),
            idle_thread: None,
            reported,
        };
        host::lend(host, || {
            Handlers::of(&rules.lua).is_starting = true;
            Handlers::of(&rules.lua).is_reloading = earlier.is_some();
            set.adapters().into_iter().for_each(|script| rules.run_top_level(script));
            // A slip above `furyd.play` must not take a running fight's mode away.
            let kept = earlier
                .filter(|_| !rules.reported.is_empty())
                .and_then(|it| Handlers::of(&it.lua).mode_by_script.clone());
            let by_script = Handlers::of(&rules.lua).mode_by_script.clone().or(kept);
            Handlers::of(&rules.lua).mode_by_script.clone_from(&by_script);
            let mode = set.mode_for(&class, by_script.as_deref());
            Handlers::of(&rules.lua).mode = mode.map(String::from);
            mode.and_then(|mode| set.mode_script(mode))
                .into_iter()
                .for_each(|script| rules.run_top_level(script));
            Handlers::of(&rules.lua).is_starting = false;
        });
        // What starting has left behind would hold on to pages of sizes that nothing else uses.
        rules.lua.gc_collect()?;
        Ok(rules)
    }

    pub fn mode(&self) -> Option<String> {
        Handlers::of(&self.lua).mode.clone()
    }

    pub fn handles_call(&self, class: &Class, handle: Handle) -> bool {
        Handlers::of(&self.lua).all().any(|(_, trigger, _)| trigger.is_call(class, handle))
    }

    pub fn handles_command(&self, line: &str) -> bool {
        Handlers::of(&self.lua).all().any(|(_, trigger, _)| trigger.strip_prefix(line).is_some())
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

    pub fn forget_what_is_gone(&self, fight: &Fight, world: &World) {
        Objects::of(&self.lua).retain(|id| fight.get(id).is_some(), |id| world.get(id).is_some());
    }

    pub fn begin_tick(&self) {
        self.budget.begin_tick();
    }

    /// Events first, and then the timers that are due, as far as the tick's budget goes.
    pub fn run(&mut self, host: &mut dyn Host) {
        let now = host.fight().now;
        self.waiting.extend(host.take_events().into_iter().map(|event| (event, Chain::default())));
        if self.waiting.is_empty() && self.next_timer.is_none_or(|at| now < at) {
            return;
        }
        host::lend(host, || {
            while !self.budget.is_tick_over() {
                if let Some((event, chain)) = self.waiting.pop_front() {
                    self.handle(&event, &chain);
                    continue;
                }
                let Some((owner, task)) = Handlers::of(&self.lua).take_due(now) else { break };
                match task {
                    Task::Once(function) | Task::Every(function, _) => {
                        self.call(owner, function, &Chain::default(), |_| Ok(MultiValue::new()))
                    }
                    Task::Resume(thread, place) => {
                        self.supervise(owner, &Chain::default(), &|| place.clone(), |this| {
                            this.resume(thread, (), &|| place.clone())
                        })
                    }
                }
            }
        });
        self.next_timer = Handlers::of(&self.lua).next_timer();
    }

    fn run_top_level(&mut self, script: &Script) {
        let (owner, place) =
            (Handlers::of(&self.lua).new_owner(), || Place { file: script.path.clone(), line: 1 });
        self.budget.begin_tick();
        self.supervise(owner, &Chain::default(), &place, |this| {
            let thread = this.lua.create_thread(sandbox::load(
                &this.lua,
                &script.path,
                &script.bytecode,
            )?)?;
            this.resume(thread, (), &place)
        });
    }

    fn handle(&mut self, event: &Event, chain: &Chain) {
        Handlers::of(&self.lua).is_reloading &= !matches!(event, Event::CaughtUp);
        let called = match event {
            Event::Call { call, .. } => host::borrow(|host| {
                Some((host.info().world.get(call.actor)?.class.clone(), call.handle))
            })
            .ok()
            .flatten(),
            _ => None,
        };
        let line = if let Event::Command { text, .. } = event { text.as_str() } else { "" };
        let wanted = |(owner, trigger, function): (OwnerId, &Trigger, &Function)| {
            let rest = trigger.strip_prefix(line);
            let is_wanted = rest.is_some()
                || matches!(trigger, Trigger::Event(name) if *name == event.name())
                || called.as_ref().is_some_and(|(class, handle)| trigger.is_call(class, *handle));
            is_wanted.then(|| (owner, function.clone(), rest))
        };
        let handlers: Vec<_> = Handlers::of(&self.lua).all().filter_map(wanted).collect();
        for (owner, function, rest) in handlers {
            // An earlier handler may have made it so.
            if host::borrow(|host| is_out_of_date(event, host)).unwrap_or(true) {
                return;
            }
            self.call(owner, function, chain, |lua| api::arguments(lua, event, rest));
        }
    }

    fn call(
        &mut self,
        owner: OwnerId,
        function: Function,
        chain: &Chain,
        arguments: impl FnOnce(&Lua) -> mlua::Result<MultiValue>,
    ) {
        let place = || {
            let info = function.info();
            Place { file: info.short_src.unwrap_or_default(), line: info.line_defined.unwrap_or(0) }
        };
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
                let now = host::borrow(|host| host.fight().now)?;
                Handlers::of(&self.lua)
                    .start_timer(now, span, Task::Resume(thread.clone(), place()))
                    .map_err(host::fail)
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

    /// An error ends one run. A broken limit also switches the owner off.
    fn supervise(
        &mut self,
        owner: OwnerId,
        chain: &Chain,
        place: &dyn Fn() -> Place,
        run: impl FnOnce(&mut Self) -> mlua::Result<()>,
    ) {
        Handlers::of(&self.lua).running = owner;
        self.budget.begin_run();
        let failure = self.budget.spend(STEPS_A_START).and_then(|()| run(self)).err();
        let caused = host::borrow(|host| host.take_events()).unwrap_or_default();
        let is_out_of_memory = failure.as_ref().is_some_and(is_out_of_memory);
        if is_out_of_memory {
            self.idle_thread = None;
            let _ = sandbox::recover_memory(&self.lua);
        }
        let broken_limit = match is_out_of_memory {
            // These hoard nothing, and have only come upon what another has hoarded.
            true if self.set.is_embedded(&place().file) => None,
            true => Some(format!(
                "it ran out of memory, of which a match's scripts have {} MiB",
                sandbox::MEMORY_BYTES >> 20
            )),
            false => self
                .broken_limit(chain.iter().filter(|it| **it == owner).count(), caused.len())
                .map(String::from),
        };
        if !caused.is_empty() {
            let chain: Chain = chain.iter().copied().chain([owner]).collect();
            self.waiting.extend(caused.into_iter().map(|event| (event, chain.clone())));
        }
        let error = failure.map(|it| ScriptError::of(&it, self.set.paths(), &place()));
        let Some(cause) = broken_limit else {
            return error.into_iter().for_each(|error| self.report(error));
        };
        Handlers::of(&self.lua).switch_off(owner);
        let place = error.map_or_else(place, |it| it.place);
        self.report(ScriptError { is_switched_off: true, ..ScriptError::new(place, &cause) });
    }

    /// Of the run that has just ended. `repeats` counts its handler among the causes of its event.
    fn broken_limit(&self, repeats: usize, caused: usize) -> Option<&'static str> {
        let waiting = self.waiting.len() + caused;
        let is_flooded = waiting > MAX_WAITING_EVENTS;
        // Where several handlers flood together, and none is its own cause, any of them must go.
        let is_endless = repeats >= MAX_REPEATS
            || (is_flooded && repeats > 0)
            || waiting > 4 * MAX_WAITING_EVENTS;
        if self.budget.was_stopped_by_watchdog() {
            Some("its steps took too much time")
        } else if self.budget.is_run_over() {
            Some(TOO_LONG)
        } else if caused > 0 && is_endless {
            Some("it causes events without end")
        } else {
            (is_flooded && self.budget.run_steps() > SLOW_STEPS)
                .then_some("it is too slow for its events")
        }
    }

    fn report(&mut self, error: ScriptError) {
        if self.reported.len() < MAX_REPORTED_ERRORS
            && !self.reported.iter().any(|it| error.repeats(it))
        {
            self.reported.push(error.clone());
            let _ = host::borrow(|host| host.note_error(error));
        }
    }
}

/// Whether its fighter, client or actor has gone since.
fn is_out_of_date(event: &Event, host: &mut dyn Host) -> bool {
    let lacks_client = |id| host.actor_of(id, ActorKind::Controller).is_none();
    let is_gone = match event {
        Event::Joined(id) | Event::Loaded(id) => lacks_client(*id),
        Event::Call { player, call } => {
            lacks_client(*player) || host.info().world.get(call.actor).is_none()
        }
        _ => false,
    };
    is_gone || event.subject().is_some_and(|id| host.fight().body_of(id).is_none())
}
