//! One server tick without sockets, beside renet: 64 players in one match, each sends a move and
//! is sent the others. Only the server's side is timed. The contenders take turns tick by tick, so
//! that a busy machine slows them alike.
//!
//! `tick [--json] [unlimited] [retail] [fighting] [open]`

mod audit;
mod peer;
mod timing;

use std::time::Duration;

use anyhow::{Result, bail};
use furyd_benches::full_match::{Game, WARM_UP_TICKS, Work};
use furyd_benches::{Output, median};

use crate::audit::Audit;
use crate::peer::Renet;
use crate::timing::time;

const ROUNDS: usize = 1200;
const RUNS: usize = 3;

/// Returns the median in microseconds.
fn report(name: &str, costs: &[Duration], output: &Output) -> f64 {
    let times = costs.iter().map(|cost| cost.as_secs_f64() * 1e6);
    let (middle, mean) = (median(times.clone()), times.sum::<f64>() / costs.len() as f64);
    output.say(format!("    {name:28} median {middle:6.1} µs, mean {mean:6.1} µs"));
    middle
}

/// Returns furyd's time as a share of renet's.
fn compare(work: Work, output: &Output) -> Result<f64> {
    let (mut game, mut peers) = (Game::new(work)?, [Renet::new(false), Renet::new(true)]);
    for _ in 0..WARM_UP_TICKS {
        game.round(time);
        peers.iter_mut().try_for_each(|peer| peer.round().map(drop))?;
    }
    let (mut audit, mut costs) = (Audit::new(&mut game), <[Vec<Duration>; 3]>::default());
    for _ in 0..ROUNDS {
        costs[0].push(game.round(time));
        audit.check_round(&mut game)?;
        for (peer, costs) in peers.iter_mut().zip(&mut costs[1..]) {
            costs.push(peer.round()?);
        }
    }
    let ours = report("furyd", &costs[0], output);
    let theirs = report("renet, 63 messages a client", &costs[1], output);
    report("renet, 1 message a client", &costs[2], output);
    output.say(format!("    ratio {:.2}; {}", ours / theirs, audit.finish(work)?));
    Ok(ours / theirs)
}

fn main() -> Result<()> {
    let (mut output, keys) = Output::from_arguments();
    if let Some(unknown) = keys.iter().find(|key| Work::ALL.iter().all(|work| work.key() != *key)) {
        bail!("{unknown} is none of unlimited, retail, fighting and open");
    }
    let is_wanted = |work: &Work| keys.is_empty() || keys.iter().any(|key| key == work.key());
    for work in Work::ALL.into_iter().filter(is_wanted) {
        let ratios: Result<Vec<_>> = (0..RUNS).map(|_| compare(work, &output)).collect();
        output.ratio(work.key(), median(ratios?));
    }
    output.finish();
    Ok(())
}
