//! Limits how long scripts run.
//!
//! The limit is a count of steps, so a replay stops a script where the match did. One step can
//! still be slow, as when it compares two huge strings. For that case alone the runtime has a
//! watchdog.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

/// A step is a turn of a loop, or a call or its return.
pub const STEPS_A_RUN: u32 = 100_000;
/// Once a match has used these, its other events wait for the next tick.
const STEPS_A_TICK: u32 = 300_000;

pub const TOO_LONG: &str = "it ran for too long";

pub const WATCHDOG_PERIOD: Duration = Duration::from_millis(20);
/// Several, and counted singly, so that a process that was held up is not taken for a slow script.
const WATCHDOG_PERIODS_A_TICK: u32 = 4;

static WATCHDOG_PERIODS: AtomicU32 = AtomicU32::new(0);

pub fn note_watchdog_period() {
    WATCHDOG_PERIODS.fetch_add(1, Ordering::Relaxed);
}

#[derive(Debug, Default)]
pub struct Budget {
    run_steps: Cell<u32>,
    tick_steps: Cell<u32>,
    last_period: Cell<u32>,
    tick_periods: Cell<u32>,
}

impl Budget {
    pub fn begin_tick(&self) {
        self.tick_steps.set(0);
        self.tick_periods.set(0);
    }

    pub fn begin_run(&self) {
        self.run_steps.set(0);
        self.last_period.set(WATCHDOG_PERIODS.load(Ordering::Relaxed));
    }

    pub fn run_steps(&self) -> u32 {
        self.run_steps.get()
    }

    /// Once it has failed it fails for the rest of the run, so `pcall` is no way round it.
    #[inline]
    pub fn spend(&self, steps: u32) -> mlua::Result<()> {
        self.run_steps.update(|spent| spent.saturating_add(steps));
        self.tick_steps.update(|spent| spent.saturating_add(steps));
        let period = WATCHDOG_PERIODS.load(Ordering::Relaxed);
        if self.last_period.replace(period) != period {
            self.tick_periods.update(|count| count + 1);
            if self.tick_periods.get() >= WATCHDOG_PERIODS_A_TICK {
                self.run_steps.set(u32::MAX);
            }
        }
        if self.is_run_over() { Err(mlua::Error::runtime(TOO_LONG)) } else { Ok(()) }
    }

    pub fn was_stopped_by_watchdog(&self) -> bool {
        self.run_steps.get() == u32::MAX
    }

    pub fn is_run_over(&self) -> bool {
        self.run_steps.get() > STEPS_A_RUN
    }

    pub fn is_tick_over(&self) -> bool {
        self.tick_steps.get() > STEPS_A_TICK || self.tick_periods.get() >= WATCHDOG_PERIODS_A_TICK
    }
}
