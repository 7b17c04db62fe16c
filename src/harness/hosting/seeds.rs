//! One short simulation for each seed.

use std::time::Duration;

use anyhow::{Context, Result};
use fastrand::Rng;

use super::{Hosting, Rates, Tally};
use crate::base::Seconds;
use crate::harness::churn::draw_conditions;
use crate::harness::fights::MODES;
use crate::settings::Sources;
use crate::ue3::schema::Literal;

const RATES: Rates = Rates { client_faults: 0.065, reloads: 0.1, pauses: 0.06, restarts: 0.03 };

/// An error names the seed.
pub fn run_seed(seed: u64) -> Result<Tally> {
    let run = || {
        let mut rng = Rng::with_seed(seed);
        let mode = MODES.get(rng.usize(..=MODES.len())).copied();
        let mut hosting =
            Hosting::new(draw_sources(mode, &mut rng), draw_conditions(&mut rng), seed)?;
        hosting.add_people(rng.usize(1..=3), rng.usize(..=2))?;
        hosting.rates = RATES;
        let mut hosting = hosting.run(Duration::from_secs(rng.u64(10..25)))?;
        hosting.settle()?;
        hosting.empty()?;
        anyhow::Ok(hosting.tally)
    };
    run().with_context(|| format!("seed {seed}"))
}

/// Without a mode, players only walk. Fights are short, so that a few seconds see them end.
pub fn draw_sources(mode: Option<&str>, rng: &mut Rng) -> Sources {
    let mut sources = Sources::default();
    let (config, rules) = (&mut sources.config, &mut sources.rules);
    (config.mode, config.seats, config.bots) =
        (mode.map(String::from), Some(rng.usize(2..=4)), rng.usize(..2));
    (config.grace_seconds, config.time_limit_seconds) =
        (Seconds::new(rng.u64(..8)), Seconds::new(rng.u64(5..20)));
    (config.countdown_seconds, config.intermission_seconds) = (Seconds::new(1), Seconds::new(1));
    (config.wait_seconds, config.claim_seconds) = (Seconds::new(5), Seconds::new(20));
    rules.combat.health = Some(20);
    let pauses = ["elimination.pause_seconds", "bloodbath.respawn_seconds", "hunt.pause_seconds"];
    rules.combat.settings = Some(pauses.map(|key| (key.into(), Literal::Int(1))).into());
    if mode.is_some() {
        rules.scripts.insert("gifts.luau".into(), include_str!("gifts.luau").into());
    }
    sources
}
