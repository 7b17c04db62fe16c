//! The functions that scripts have asked to be called, at events and at times.

use std::collections::BTreeMap;
use std::time::Duration;

use mlua::{AppDataRefMut, Function, Lua, Thread};

use super::error::Place;
use crate::base::Moment;
use crate::sim::EntityId;
use crate::ue3::schema::{Class, Handle};

const MAX_HANDLERS: usize = 256;
const MAX_TIMERS: usize = 1024;

/// A handler, a script's top level, or one timer that a top level has started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HandlerId(u64);

/// One thing that a player has done, such as a chat line, with all that follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub player: EntityId,
    pub at: Moment,
    pub number: u64,
}

/// What is stopped as a whole when it breaks a limit: a handler with the timers that it has
/// started. Where a player's input has led to the run, the handler is stopped for that input alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owner {
    pub handler: HandlerId,
    pub input: Option<Input>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerId(u64);

#[derive(Debug)]
pub enum Trigger {
    Event(&'static str),
    Call { class: String, handle: Handle },
    Command { prefix: String },
    Own(String),
    Hook(Hook),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    Use,
    Damage,
}

impl Hook {
    pub const ALL: [Self; 2] = [Self::Use, Self::Damage];

    /// As `furyd.before` takes it. No event has one of these names.
    pub fn word(self) -> &'static str {
        ["use", "damage"][self as usize]
    }
}

#[derive(Debug)]
pub struct Handler {
    pub id: HandlerId,
    pub trigger: Trigger,
    pub function: Function,
    /// What the script has asked for, such as an event's name.
    pub label: String,
    pub has_run: bool,
}

#[derive(Debug)]
pub enum Task {
    Once(Function),
    Every(Function, Duration),
    Resume(Thread, Place),
}

#[derive(Debug, Default)]
pub struct Handlers {
    list: Vec<Handler>,
    timers: BTreeMap<(Moment, TimerId), (Owner, Task)>,
    last_id: u64,
    pub running: Owner,
    /// The scripts' top levels are being run.
    pub is_starting: bool,
    /// They are being told how things stand, after a reload.
    pub is_reloading: bool,
    pub is_in_hook: bool,
    /// A hook for uses has been switched off, so nothing says any more which are allowed.
    pub has_lost_use_hook: bool,
    /// The errors of the hooks that have run within the present run.
    pub hook_failures: Vec<(mlua::Error, Place)>,
    pub mode: Option<String>,
    /// What `furyd.play` has said of this match's class.
    pub mode_by_script: Option<String>,
}

impl Trigger {
    pub fn is_call(&self, called: &Class, function: Handle) -> bool {
        matches!(self, Self::Call { class, handle } if *handle == function && called.is_a(class))
    }

    /// What follows the prefix, if this is a command that `line` begins with.
    pub fn strip_prefix<'a>(&self, line: &'a str) -> Option<&'a str> {
        if let Self::Command { prefix } = self { line.strip_prefix(prefix.as_str()) } else { None }
    }
}

impl Handlers {
    /// Let go of it before any script runs.
    pub fn of(lua: &Lua) -> AppDataRefMut<'_, Self> {
        lua.app_data_mut().expect("it is set before the first script is loaded")
    }

    pub fn new_handler_id(&mut self) -> HandlerId {
        self.last_id += 1;
        HandlerId(self.last_id)
    }

    pub fn add(
        &mut self,
        label: String,
        trigger: Trigger,
        function: Function,
    ) -> Result<(), String> {
        if self.list.len() >= MAX_HANDLERS {
            return Err(format!("a match can have {MAX_HANDLERS} handlers"));
        }
        let id = self.new_handler_id();
        self.list.push(Handler { id, trigger, function, label, has_run: false });
        Ok(())
    }

    /// The names of the events that a handler may want.
    pub fn event_names(&self) -> impl Iterator<Item = &'static str> {
        let names = self.list.iter().map(|handler| match &handler.trigger {
            Trigger::Event(name) => *name,
            Trigger::Call { .. } => "call",
            Trigger::Command { .. } => "command",
            Trigger::Own(_) => "own",
            Trigger::Hook(hook) => hook.word(),
        });
        names.chain(self.has_lost_use_hook.then(|| Hook::Use.word()))
    }

    /// In the order in which they were added.
    pub fn all(&self) -> impl Iterator<Item = &Handler> {
        self.list.iter()
    }

    /// The handlers that are about to be run, in the order in which they were added.
    pub fn select(
        &mut self,
        is_wanted: impl Fn(&Handler) -> bool,
    ) -> impl Iterator<Item = &Handler> {
        self.list.iter_mut().filter(move |handler| is_wanted(handler)).map(|handler| {
            handler.has_run = true;
            &*handler
        })
    }

    pub fn start_timer(
        &mut self,
        now: Moment,
        after: Duration,
        task: Task,
    ) -> Result<TimerId, String> {
        if self.timers.len() >= MAX_TIMERS {
            return Err(format!("a match can have {MAX_TIMERS} timers and waits"));
        }
        let handler = self.new_handler_id();
        let id = TimerId(self.last_id);
        let owner = if self.is_starting { Owner { handler, input: None } } else { self.running };
        self.timers.insert((never_at_once(now, now + after), id), (owner, task));
        Ok(id)
    }

    pub fn cancel(&mut self, id: TimerId) {
        self.timers.retain(|(_, other), _| *other != id);
    }

    pub fn next_timer(&self) -> Option<Moment> {
        self.timers.first_key_value().map(|((at, _), _)| *at)
    }

    /// One that repeats is set again, on its own beat.
    pub fn take_due(&mut self, now: Moment) -> Option<(Owner, Task)> {
        let ((at, id), (owner, task)) =
            self.timers.first_entry().filter(|it| it.key().0 <= now)?.remove_entry();
        if let Task::Every(function, period) = &task {
            self.timers.insert(
                (never_at_once(now, at + *period), id),
                (owner, Task::Every(function.clone(), *period)),
            );
        }
        Some((owner, task))
    }

    /// Returns false if it had none.
    pub fn cancel_timers_of(&mut self, owner: Owner) -> bool {
        self.timers.extract_if(.., |_, (other, _)| *other == owner).count() > 0
    }

    pub fn switch_off(&mut self, handler: HandlerId) {
        let lost = self.list.extract_if(.., |other| other.id == handler).next();
        self.has_lost_use_hook |=
            lost.is_some_and(|lost| matches!(lost.trigger, Trigger::Hook(Hook::Use)));
        self.timers.retain(|_, (owner, _)| owner.handler != handler);
    }
}

/// So that timers of no length cannot keep a tick from ending.
fn never_at_once(now: Moment, due: Moment) -> Moment {
    due.max(now + Duration::from_micros(1))
}
