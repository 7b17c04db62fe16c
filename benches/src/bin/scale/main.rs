//! Each job at its usual size and at ten times that. `lobby 1000` and `lobby 10000` do the same for members.
//!
//! `scale [JOB…]`

mod actors;
mod files;
mod geometry;
#[allow(dead_code)]
#[path = "../../../../tests/packages/install.rs"]
mod install;
mod support;
#[allow(dead_code, unused_imports)]
#[path = "../../../../tests/packages/writer/mod.rs"]
mod writer;

use anyhow::{Result, bail};

use crate::support::Costs;

type Job = fn(usize) -> Result<Costs>;

const JOBS: [(&str, usize, Job); 6] = [
    ("classes", 1000, files::classes),
    ("maps", 20, files::maps),
    ("triangles", 500_000, geometry::triangles),
    ("tables", 50, files::tables),
    ("actors", 100, actors::actors),
    ("minutes of a recording", 10, files::recording),
];

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    if let Some(unknown) = wanted.iter().find(|word| JOBS.iter().all(|(name, ..)| name != word)) {
        bail!("{unknown} is none of {}", JOBS.map(|(name, ..)| name).join(", "));
    }
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| word == name);
    for (name, usual, job) in JOBS.into_iter().filter(|(name, ..)| is_wanted(name)) {
        println!("{usual} and {} {name}", usual * 10);
        for (small, large) in job(usual)?.into_iter().zip(job(usual * 10)?) {
            println!(
                "    {:<18} {:8.2} and {:8.2} ms ({:4.1} times); {:7} and {:7} KiB ({:4.1} times)",
                small.work,
                small.seconds * 1e3,
                large.seconds * 1e3,
                large.seconds / small.seconds,
                small.kib,
                large.kib,
                large.kib as f64 / small.kib as f64,
            );
        }
    }
    Ok(())
}
