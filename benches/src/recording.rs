//! A recording of any length.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use furyd::harness::Sources;
use furyd::harness::network::Network;
use furyd::harness::recording::MemoryRecorder;

/// Of two players who walk.
pub fn write_recording(path: &Path, minutes: usize) -> Result<()> {
    let mut network = Network::new(Sources::default(), 1)?;
    let (mut recorder, mut file) = (MemoryRecorder::start(&mut network, 1), File::create(path)?);
    network.join("");
    network.join("");
    for _ in 0..minutes {
        network.run(Duration::from_secs(60));
        recorder.take_files().values().try_for_each(|bytes| file.write_all(bytes))?;
    }
    Ok(())
}
