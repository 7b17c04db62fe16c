//! The time from starting `furyd serve` to its banner, and its CPU with no clients.
//!
//! `idle [INSTALL]`, with an absolute path.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use furyd_benches::{Process, furyd};

const IDLE: Duration = Duration::from_secs(10);

fn main() -> Result<()> {
    let game = std::env::args().nth(1);
    let is_there = |path: &Path| path.is_absolute() && path.exists();
    ensure!(game.iter().map(Path::new).all(is_there), "give the absolute path of an install");
    let flags: Vec<&str> = game.iter().flat_map(|game| ["--game", game]).collect();
    let start = || {
        let began = Instant::now();
        (Process::serve(Command::new(furyd()), &flags), began.elapsed())
    };
    let mut times: Vec<_> = (0..9).map(|_| start().1).collect();
    times.sort();
    println!("start-up: median {:.0?}, slowest {:.0?}", times[4], times[8]);
    let (server, _) = start();
    std::thread::sleep(Duration::from_secs(1));
    let before = server.cpu();
    std::thread::sleep(IDLE);
    println!(
        "idle: {:.2}% of a core",
        100.0 * (server.cpu() - before).as_secs_f64() / IDLE.as_secs_f64()
    );
    Ok(())
}
