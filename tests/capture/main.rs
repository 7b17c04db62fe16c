//! Recording, decoding, diagnosing and replaying.

// A helper that panics fails its test.
#![allow(clippy::unwrap_used)]

mod decode;
mod diagnose;
mod evidence;
mod failures;
mod fights;
mod inputs;
mod outside_tools;
mod parts;
mod record;
mod replay;
mod report;
mod shifts;
#[path = "../support/mod.rs"]
mod support;
mod walls;

use std::path::{Path, PathBuf};
use std::time::Duration;

use furyd::harness::network::Network;
use furyd::harness::recording::MemoryRecorder;
use furyd::harness::{RonText, Sources};
use support::Home;

fn seconds(count: f32) -> Duration {
    Duration::from_secs_f32(count)
}

fn ron<T: serde::de::DeserializeOwned>(text: &str) -> T {
    RonText::new("test", text).parse().unwrap()
}

fn in_project(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).display().to_string()
}

fn files_in(folder: impl AsRef<Path>) -> Vec<String> {
    let paths = folder.as_ref().read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = paths.collect();
    paths.sort();
    paths.iter().map(|path| path.display().to_string()).collect()
}

/// Runs `play` on the practice game, and leaves the recordings in `0.pcapng`, `1.pcapng` and so
/// on: first the unseated connections', if any, then one a match.
fn record(config: &str, seed: u64, play: impl FnOnce(&mut Network)) -> Home {
    record_with(ron(&format!("(config: ({config}))")), seed, play)
}

fn record_with(sources: Sources, seed: u64, play: impl FnOnce(&mut Network)) -> Home {
    let mut network = Network::new(sources, seed).unwrap();
    let mut recorder = MemoryRecorder::start(&mut network, seed);
    play(&mut network);
    let home = Home::new();
    for (number, bytes) in recorder.take_files().into_values().enumerate() {
        home.write(&format!("{number}.pcapng"), bytes);
    }
    home
}

fn plain_join() -> Home {
    record("", 1, |network| {
        let peer = network.join("?Name=Wren");
        network.run(seconds(2.0));
        network[peer].leave();
        network.run(seconds(0.2));
    })
}
