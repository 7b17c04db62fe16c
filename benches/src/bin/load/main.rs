//! The whole process over loopback, in duels, beside a bare UDP loop with the same datagrams.
//!
//! `load [--json] [process] [growth] [fighting] [mashing]`

mod bare;

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use furyd::harness::MoveMode;
use furyd_benches::{Output, Players, Process, fight, furyd, median};

use crate::bare::{Flow, SPAN};

const PARTS: [&str; 4] = ["process", "growth", "fighting", "mashing"];
const PLAYERS: usize = 1000;
const RUNS: usize = 3;
/// Long enough for the countdown to pass, and for the two of a duel to meet.
const FRAMES_BEFORE_FIGHT: usize = 10 * FRAMES_A_SECOND;
const FRAMES_A_SECOND: usize = 60;
/// The clients share one core, and have no time to look for their enemy in every frame.
const FRAMES_A_LOOK: usize = 6;
/// In the practice game.
const FULL_HEALTH: i32 = 100;
const METRICS: [&str; 6] = [
    "furyd_ticks_total",
    "furyd_late_ticks_total",
    "furyd_datagrams_in_total",
    "furyd_datagrams_out_total",
    "furyd_bytes_in_total",
    "furyd_bytes_out_total",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Play {
    Walking,
    /// Each circles the other, and tries an ability a second.
    Fighting,
    /// Each tries five a second, of which most are refused.
    Mashing,
}

impl Play {
    fn mode(self) -> MoveMode {
        match self {
            Self::Walking => MoveMode::Circling,
            Self::Fighting => MoveMode::Steered,
            Self::Mashing => MoveMode::Fighting,
        }
    }

    fn frame(self, players: &mut Players, number: usize) {
        if self == Self::Fighting {
            let clients = (number..).zip(&mut players.pool.clients);
            let due = clients.filter(|(turn, _)| turn.is_multiple_of(FRAMES_A_LOOK));
            due.for_each(|(turn, client)| fight(client, turn.is_multiple_of(FRAMES_A_SECOND)));
        }
        players.frame();
    }
}

struct Load {
    share_of_core: f64,
    /// In and out.
    flows: [Flow; 2],
}

fn main() -> Result<()> {
    let (mut output, parts) = Output::from_arguments();
    if let [flag, size] = &parts[..]
        && flag == "--bare"
    {
        bare::serve(size.parse()?);
        return Ok(());
    }
    if let Some(unknown) = parts.iter().find(|part| !PARTS.contains(&part.as_str())) {
        bail!("{unknown} is none of {}", PARTS.join(", "));
    }
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|it| it == part);
    if is_wanted("process") {
        let ratios: Result<Vec<_>> = (0..RUNS).map(|_| compare(PLAYERS, &output)).collect();
        output.ratio("process", median(ratios?));
    }
    if is_wanted("growth") {
        (0..RUNS).try_for_each(|_| compare(PLAYERS / 10, &output).map(drop))?;
    }
    if is_wanted("fighting") {
        (0..RUNS).try_for_each(|_| measure(PLAYERS, Play::Fighting, &output).map(drop))?;
    }
    if is_wanted("mashing") {
        measure(PLAYERS, Play::Mashing, &output)?;
    }
    output.finish();
    Ok(())
}

/// Returns furyd's CPU time as a multiple of the bare loop's.
fn compare(count: usize, output: &Output) -> Result<f64> {
    let own = measure(count, Play::Walking, output)?;
    let floor = bare::measure(count, own.flows)?;
    let ratio = own.share_of_core / floor;
    output.say(format!("    bare loop: {:.1}% of a core; ratio {ratio:.2}", floor * 100.0));
    Ok(ratio)
}

fn measure(count: usize, play: Play, output: &Output) -> Result<Load> {
    let is_fight = play != Play::Walking;
    let flags: &[_] = if is_fight { &["--mode", "PracticeElimination"] } else { &[] };
    let server = Process::serve(Command::new(furyd()), flags);
    let sample = || METRICS.map(|name| server.metric(name));
    let (_, empty_kib) = (sample(), server.peak_kib());
    let mut players = Players::join_as(play.mode(), server.address, count);
    if is_fight {
        (0..FRAMES_BEFORE_FIGHT).for_each(|number| play.frame(&mut players, number));
    }
    let (began, before) = (Instant::now(), sample());
    let (mut was_hurt, mut number) = (vec![false; count], 0);
    let share_of_core = server.cpu_share(if is_fight { SPAN * 3 } else { SPAN }, || {
        number += 1;
        play.frame(&mut players, number);
        if is_fight && number.is_multiple_of(FRAMES_A_SECOND) {
            let unhurt = was_hurt.iter_mut().zip(&players.pool.clients).filter(|it| !*it.0);
            unhurt.for_each(|(it, client)| {
                *it = client.health().is_some_and(|left| left < FULL_HEALTH)
            });
        }
    });
    let (after, seconds) = (sample(), began.elapsed().as_secs_f64());
    let [ticks, late, received, sent, bytes_in, bytes_out] =
        std::array::from_fn(|n| after[n] - before[n]);
    ensure!(is_fight || players.corrections() == 0, "an honest move was corrected");
    ensure!(!is_fight || was_hurt.iter().all(|&it| it), "not everyone has fought");
    output.say(format!(
        "{count} players, {play:?}: {:.0} datagrams a second in, {:.0} out",
        received / seconds,
        sent / seconds
    ));
    output.say(format!(
        "    furyd: {:.1}% of a core, {:.0} µs a second and {:.1} KiB a player; {:.2}% of ticks on time; {:.2}% of moves acked within two ticks",
        share_of_core * 100.0,
        share_of_core * 1e6 / count as f64,
        (server.peak_kib() - empty_kib) as f64 / count as f64,
        100.0 * (1.0 - late / ticks),
        players.acked_in_time(),
    ));
    let flows = [(bytes_in, received), (bytes_out, sent)].map(|(bytes, datagrams)| Flow {
        mean_bytes: (bytes / datagrams) as usize,
        datagrams_a_second: datagrams / seconds,
    });
    Ok(Load { share_of_core, flows })
}
