//! The order of a tick, and the way of every use and every blow past the rules' hooks.
//!
//! A hook may look at the simulation and change it, so the simulation is borrowed only between hooks.

use super::fight::Application;
use super::impacts::Harm;
use super::uses::Intent;
use super::{Hit, Refusal, Sim, SimEvent, Use};

/// Whoever runs a simulation, with the hooks that it has.
pub trait Hooks {
    fn with_sim<R>(&mut self, act: impl FnOnce(&mut Sim) -> R) -> R;

    fn reviews_uses(&self) -> bool {
        false
    }

    /// Is asked only of a use that would be accepted. What it returns is judged again.
    fn review_use(&mut self, attempt: Use) -> Result<Use, Refusal> {
        Ok(attempt)
    }

    /// Returns the damage that is to be dealt.
    fn review_damage(&mut self, blow: Hit) -> u32 {
        blow.amount
    }
}

/// A simulation by itself has no hooks.
impl Hooks for Sim {
    #[inline]
    fn with_sim<R>(&mut self, act: impl FnOnce(&mut Sim) -> R) -> R {
        act(self)
    }
}

#[inline]
pub fn tick(hooks: &mut impl Hooks, seconds: f32) {
    hooks.with_sim(|sim| {
        sim.start_round_if_due();
        sim.referee().plan(seconds);
    });
    while let Some(first_choice) = hooks.with_sim(|sim| sim.referee().next_strike()) {
        let mut strike = Some(first_choice);
        while let Some(tried) = strike
            && make_use(hooks, tried.intent()).is_err()
        {
            strike = hooks.with_sim(|sim| sim.referee().other_strike(tried));
        }
    }
    hooks.with_sim(|sim| sim.referee().advance(seconds));
    land_waiting(hooks);
    hooks.with_sim(|sim| {
        sim.referee().end_tick();
        sim.serve_characters();
    });
}

/// Lands the uses that were made after the tick, or else reports the tick's deaths. Returns false
/// if there was neither to do.
#[inline]
pub fn wind_up(hooks: &mut impl Hooks) -> bool {
    land_waiting(hooks) || hooks.with_sim(|sim| sim.referee().report_deaths())
}

/// The use is judged and paid for at once. It lands with all else that lands in this tick.
pub fn make_use(hooks: &mut impl Hooks, intent: Intent) -> Result<(), Refusal> {
    let mut attempt = hooks.with_sim(|sim| sim.referee().aim(intent)).ok_or(Refusal::Dead)?;
    if hooks.reviews_uses() && hooks.with_sim(|sim| sim.referee().would_accept(attempt)) {
        attempt = hooks.review_use(attempt).inspect_err(|refusal| {
            let event = SimEvent::Refused(attempt, refusal.clone());
            hooks.with_sim(|sim| sim.entities.fighters.emit(event));
        })?;
    }
    hooks.with_sim(|sim| sim.referee().make_use(attempt))
}

/// Lands all of the effects at once.
pub fn apply(hooks: &mut impl Hooks, application: Application) {
    if let Some(harm) = hooks.with_sim(|sim| sim.referee().land_help_of(application)) {
        land_harm(hooks, harm);
    }
}

/// Returns false if nothing was waiting.
#[inline]
fn land_waiting(hooks: &mut impl Hooks) -> bool {
    let Some(harm) = hooks.with_sim(|sim| sim.referee().land_help()) else { return false };
    land_harm(hooks, harm);
    true
}

/// Every blow is reviewed before any lands, so a hook sees the same fighters whichever comes first.
#[inline]
fn land_harm(hooks: &mut impl Hooks, mut harm: Harm) {
    harm.change_damage(|blow| hooks.review_damage(blow));
    hooks.with_sim(|sim| sim.referee().land_harm(harm));
}
