//! Limits how long scripts run.
//!
//! The limit is a count of steps, so a replay stops a script where the match did. A few steps are
//! slow in ways that cannot be counted, as when they compare two huge strings. For those alone the
//! runtime has a watchdog, which goes by the processor time that furyd itself has had.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

/// A step is a turn of a loop, or a call or its return.
pub const MAX_STEPS_PER_RUN: u32 = 250_000;
const MAX_STEPS_WHILE_LOADING: u32 = 20 * MAX_STEPS_PER_RUN;
/// Once a match has used these, its other events wait for the next tick.
const MAX_STEPS_PER_TICK: u32 = 3 * MAX_STEPS_PER_RUN;
/// What a run counts as that the watchdog has stopped.
const STEPS_PER_TIME_OUT: u32 = 40 * MAX_STEPS_PER_RUN;

/// In processor time.
pub const WATCHDOG_PERIOD: Duration = Duration::from_millis(20);
const MAX_WATCHDOG_PERIODS_PER_TICK: u32 = 50;
/// Scripts that have used those up once get no more than these from then on.
const MAX_WATCHDOG_PERIODS_AFTER_TIME_OUT: u32 = 4;

static WATCHDOG_PERIODS: AtomicU32 = AtomicU32::new(0);

pub fn note_watchdog_period() {
    WATCHDOG_PERIODS.fetch_add(1, Ordering::Relaxed);
}

/// The limit that has stopped a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Overrun {
    #[error("it ran for too long")]
    Steps,
    #[error("its steps took too much time")]
    Time,
    #[error("it ran out of memory, of which a match's scripts have 8 MiB")]
    Memory,
    #[error("it causes events without end")]
    EndlessEvents,
    #[error("it is too slow for its events")]
    Backlog,
}

#[derive(Debug, Default)]
pub struct Budget {
    run_steps: Cell<u32>,
    tick_steps: Cell<u32>,
    /// What a run may take beyond the usual.
    extra_steps: u32,
    last_period: Cell<u32>,
    tick_periods: Cell<u32>,
    has_timed_out: Cell<bool>,
    overrun: Cell<Option<Overrun>>,
    /// Where the run was when it was stopped.
    traceback: RefCell<Option<String>>,
}

impl Budget {
    /// For the scripts that run once, while no match waits for them.
    pub fn for_loading() -> Self {
        Self { extra_steps: MAX_STEPS_WHILE_LOADING - MAX_STEPS_PER_RUN, ..Self::default() }
    }

    pub fn begin_tick(&self) {
        self.tick_steps.set(0);
        self.tick_periods.set(0);
    }

    pub fn begin_run(&self) {
        self.run_steps.set(0);
        self.overrun.set(None);
        self.traceback.take();
        self.last_period.set(WATCHDOG_PERIODS.load(Ordering::Relaxed));
    }

    pub fn run_steps(&self) -> u32 {
        self.run_steps.get()
    }

    /// Once it has failed it fails for the rest of the run, so `pcall` is no way round it.
    #[inline]
    pub fn spend(&self, steps: u32) -> Result<(), Overrun> {
        if let Some(overrun) = self.overrun.get() {
            return Err(overrun);
        }
        let limit = MAX_STEPS_PER_RUN + self.extra_steps;
        self.add_steps(steps.min(limit + 1));
        if self.is_out_of_time() {
            self.add_steps(STEPS_PER_TIME_OUT);
            self.has_timed_out.set(true);
            // The event's other handlers are not to blame.
            self.tick_periods.set(0);
            return Err(self.stop(Overrun::Time));
        }
        if self.run_steps.get() > limit {
            return Err(self.stop(Overrun::Steps));
        }
        Ok(())
    }

    pub fn stop(&self, overrun: Overrun) -> Overrun {
        self.overrun.set(Some(overrun));
        overrun
    }

    pub fn overrun(&self) -> Option<Overrun> {
        self.overrun.get()
    }

    /// A script that catches its stop meets it again and again, and gets the first one's text.
    pub fn traceback_or(&self, trace: impl FnOnce() -> String) -> String {
        self.traceback.borrow_mut().get_or_insert_with(trace).clone()
    }

    pub fn is_tick_over(&self) -> bool {
        self.tick_steps.get() > MAX_STEPS_PER_TICK
    }

    /// Hooks cannot wait for the next tick, so only they get this far.
    pub fn is_tick_far_over(&self) -> bool {
        self.tick_steps.get() > 2 * MAX_STEPS_PER_TICK
    }

    fn add_steps(&self, steps: u32) {
        self.run_steps.update(|spent| spent.saturating_add(steps));
        self.tick_steps.update(|spent| spent.saturating_add(steps));
    }

    #[inline]
    fn is_out_of_time(&self) -> bool {
        let period = WATCHDOG_PERIODS.load(Ordering::Relaxed);
        let passed = period.wrapping_sub(self.last_period.replace(period));
        self.tick_periods.update(|periods| periods.saturating_add(passed));
        let limit = match self.has_timed_out.get() {
            true => MAX_WATCHDOG_PERIODS_AFTER_TIME_OUT,
            false => MAX_WATCHDOG_PERIODS_PER_TICK,
        };
        self.tick_periods.get() >= limit
    }
}
