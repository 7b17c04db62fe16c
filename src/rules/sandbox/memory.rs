//! Collects a state's garbage, and limits what is left.
//!
//! Luau paces its own collector by the clock, and collects nothing when an allocation fails. So that
//! one is stopped, and this one collects everything whenever memory has grown by a quarter.

use std::cell::Cell;

use mlua::{Lua, Table, Value};

use crate::rules::budget::{Budget, Overrun};

/// [`Overrun::Memory`] names this limit.
const MAX_LIVE_BYTES: usize = 8 << 20;
/// What the other handlers get when one has filled the memory with data that stays.
const RELIEF_BYTES: usize = 2 << 20;
/// Room for the garbage since the last collection, and for all that one step allocates.
const GARBAGE_BYTES: usize = 12 << 20;
const MIN_GROWTH_BYTES: usize = 48 << 10;
/// Near the limit, collections come no closer together than this.
const MIN_GROWTH_NEAR_LIMIT_BYTES: usize = 512 << 10;
/// A long run may leave this much more garbage for each step that it has taken, and so does not
/// spend its steps on collections.
const GROWTH_BYTES_PER_STEP: usize = 256;
/// Allocating or collecting this much counts as a step.
const BYTES_PER_STEP: usize = 2048;
/// No number of reloads lets a script that hoards get beyond this.
const MAX_BYTES: usize = 2 * MAX_LIVE_BYTES + GARBAGE_BYTES;

#[derive(Debug)]
pub struct Memory {
    /// Has as its weak keys all that scripts have given to `setmetatable`.
    metatables: Table,
    limit: Cell<usize>,
    paid_for: Cell<usize>,
    collect_at: Cell<usize>,
}

impl Memory {
    pub(super) fn new(metatables: Table) -> Self {
        Self {
            metatables,
            limit: Cell::new(MAX_LIVE_BYTES),
            paid_for: Cell::new(0),
            collect_at: Cell::new(0),
        }
    }

    /// Charges for what was allocated since the last step, and collects if that is due.
    #[inline]
    pub(super) fn step(&self, lua: &Lua, budget: &Budget) -> Result<(), Overrun> {
        let used = lua.used_memory();
        let allocated = used.saturating_sub(self.paid_for.replace(used));
        budget.spend(1 + (allocated / BYTES_PER_STEP) as u32)?;
        if used < self.collect_at.get() {
            return Ok(());
        }
        match self.collect(lua) {
            Ok(live) if live <= self.limit.get() => {
                self.plan_collection(live, budget.run_steps() as usize * GROWTH_BYTES_PER_STEP);
                budget.spend((live / BYTES_PER_STEP) as u32)
            }
            _ => Err(budget.stop(Overrun::Memory)),
        }
    }

    pub(super) fn without_collecting<R>(&self, act: impl FnOnce() -> R) -> R {
        let due_at = self.collect_at.replace(usize::MAX);
        let outcome = act();
        self.collect_at.set(due_at);
        outcome
    }

    /// Begins to limit the state. What it holds by now, such as the data from before a reload,
    /// leaves its scripts room to start.
    pub fn begin(&self, lua: &Lua) -> mlua::Result<()> {
        let live = self.collect(lua)?;
        self.set_limit(lua, (live + RELIEF_BYTES).clamp(MAX_LIVE_BYTES, MAX_BYTES - RELIEF_BYTES))
    }

    /// For after a run that was out of memory. Returns whether its data is still held, in which
    /// case the other handlers get some more.
    pub fn recover(&self, lua: &Lua) -> mlua::Result<bool> {
        lua.set_memory_limit(0)?;
        let live = self.collect(lua)?;
        let limit = self.limit.get();
        let is_held = live > limit;
        let relieved = (live + RELIEF_BYTES).min(2 * MAX_LIVE_BYTES).max(limit);
        self.set_limit(lua, if is_held { relieved } else { limit })?;
        Ok(is_held)
    }

    /// Returns the bytes that are live.
    #[cold]
    pub fn collect(&self, lua: &Lua) -> mlua::Result<usize> {
        // A weak table would show when collections happen, so it is strong while one does.
        let mut weak_modes = Vec::new();
        self.metatables.for_each(|metatable: Table, _: bool| {
            let mode: Value = metatable.raw_get("__mode")?;
            if mode.is_string() {
                set_mode(&metatable, Value::Boolean(false))?;
                weak_modes.push((metatable, mode));
            }
            Ok(())
        })?;
        let collected = lua.gc_collect();
        lua.gc_stop();
        for (metatable, mode) in weak_modes {
            set_mode(&metatable, mode)?;
        }
        self.plan_collection(lua.used_memory(), 0);
        collected.map(|()| lua.used_memory())
    }

    fn set_limit(&self, lua: &Lua, limit: usize) -> mlua::Result<()> {
        self.limit.set(limit);
        self.plan_collection(lua.used_memory(), 0);
        lua.set_memory_limit((limit + GARBAGE_BYTES).min(MAX_BYTES)).map(drop)
    }

    fn plan_collection(&self, live: usize, more_growth: usize) {
        let usual = live + (live / 4).max(MIN_GROWTH_BYTES) + more_growth;
        let at_the_limit = self.limit.get().max(live + MIN_GROWTH_NEAR_LIMIT_BYTES);
        self.paid_for.set(live);
        self.collect_at.set(usual.min(at_the_limit));
    }
}

fn set_mode(metatable: &Table, mode: Value) -> mlua::Result<()> {
    let is_frozen = metatable.is_readonly();
    metatable.set_readonly(false);
    let outcome = metatable.raw_set("__mode", mode);
    metatable.set_readonly(is_frozen);
    outcome
}
