//! Writes recordings to their folder, on a thread of its own.

use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};

use crate::capture::{Chunk, Entry, Recorder, RecordingEncoder, RecordingId, RecordingInfo};
use crate::connection::PersistentState;

/// Shipments that may wait for the disk: about half a minute's worth.
const QUEUE: usize = 256;
const PREFIX: &str = "furyd-";

#[derive(Debug)]
pub struct Recording {
    pub recorder: Recorder,
    queue: SyncSender<Vec<Entry>>,
    thread: JoinHandle<()>,
}

impl Recording {
    pub fn start(
        folder: &Path,
        max_bytes: u64,
        info: RecordingInfo,
        state: &PersistentState,
    ) -> Result<Self> {
        let started = jiff::Timestamp::from_microsecond(info.started.as_micros() as i64)?;
        let stem = format!("{PREFIX}{}", started.strftime("%Y%m%d-%H%M%S%3f"));
        let directory = RecordingDir::open(folder, stem, max_bytes);
        let mut directory =
            directory.with_context(|| format!("cannot record to {}", folder.display()))?;
        let (queue, batches) = mpsc::sync_channel(QUEUE);
        let thread = thread::spawn(move || {
            let mut encoder = RecordingEncoder::new(info);
            let mut store = |entries| {
                encoder.encode(entries)?.iter().try_for_each(|chunk| directory.store(chunk))
            };
            if let Err(error) = batches.into_iter().try_for_each(&mut store) {
                tracing::warn!("recording has stopped, and the matches go on: {error}");
            }
        });
        Ok(Self { recorder: Recorder::new(state), queue, thread })
    }

    /// Never blocks. Returns false if recording has stopped for good.
    pub fn hand_over(&mut self) -> bool {
        let entries = self.recorder.take_entries();
        if entries.is_empty() {
            return true;
        }
        let outcome = self.queue.try_send(entries);
        if matches!(outcome, Err(TrySendError::Full(_))) {
            tracing::warn!(
                "recording has stopped, and the matches go on: the disk does not keep up"
            );
        }
        outcome.is_ok()
    }

    pub fn finish(mut self) {
        let _ = self.queue.send(self.recorder.take_entries());
        drop(self.queue);
        let _ = self.thread.join();
    }
}

/// The folder, kept under its cap by deleting furyd's own finished recordings, oldest first.
struct RecordingDir {
    folder: PathBuf,
    stem: String,
    max_bytes: u64,
    used_bytes: u64,
    finished: VecDeque<(PathBuf, u64)>,
    growing: HashMap<RecordingId, u64>,
}

impl RecordingDir {
    fn open(folder: &Path, stem: String, max_bytes: u64) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let files = folder
            .read_dir()?
            .flatten()
            .filter(|entry| is_own(&entry.file_name().to_string_lossy()));
        let mut finished: Vec<_> =
            files.map(|entry| (entry.path(), entry.metadata().map_or(0, |it| it.len()))).collect();
        finished.sort();
        let used_bytes = finished.iter().map(|(_, size)| size).sum();
        Ok(Self {
            folder: folder.into(),
            stem,
            max_bytes,
            used_bytes,
            finished: finished.into(),
            growing: HashMap::new(),
        })
    }

    fn store(&mut self, chunk: &Chunk) -> io::Result<()> {
        let size = chunk.bytes.len() as u64;
        while self.used_bytes + size > self.max_bytes {
            let full = || {
                io::Error::other(format!("{} has reached record_megabytes", self.folder.display()))
            };
            let (oldest, freed) = self.finished.pop_front().ok_or_else(full)?;
            match fs::remove_file(oldest) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {}
                _ => self.used_bytes -= freed,
            }
        }
        let path = self.folder.join(match chunk.id {
            RecordingId::Match(id) => format!("{}-match-{:04}.pcapng", self.stem, id.0),
            RecordingId::Unseated => format!("{}-unseated.pcapng", self.stem),
        });
        // Opened anew each time, so that hundreds of matches need no more than one descriptor.
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(&path)?.write_all(&chunk.bytes)?;
        self.used_bytes += size;
        *self.growing.entry(chunk.id).or_default() += size;
        if chunk.is_last {
            self.finished.extend(self.growing.remove(&chunk.id).map(|size| (path, size)));
        }
        Ok(())
    }
}

/// A recording that someone has renamed is one that they want to keep.
fn is_own(name: &str) -> bool {
    let middle = name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(".pcapng"));
    let is_made = |word: &str| {
        word == "match" || word == "unseated" || word.bytes().all(|byte| byte.is_ascii_digit())
    };
    middle.is_some_and(|middle| middle.split('-').count() >= 3 && middle.split('-').all(is_made))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matches::MatchId;

    fn chunk(id: u32, is_last: bool) -> Chunk {
        Chunk { id: RecordingId::Match(MatchId(id)), bytes: vec![0; 40], is_last }
    }

    #[test]
    fn the_cap_deletes_only_finished_recordings_of_ours_and_then_stops() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["furyd-1-1-match-0001.pcapng", "furyd-first-run.pcapng"] {
            fs::write(folder.path().join(name), [0; 40]).unwrap();
        }
        let mut directory = RecordingDir::open(folder.path(), "furyd-2-2".into(), 100).unwrap();
        for chunk in [chunk(1, true), chunk(2, false), chunk(2, false)] {
            directory.store(&chunk).unwrap();
        }
        let mut names: Vec<_> =
            folder.path().read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, ["furyd-2-2-match-0002.pcapng", "furyd-first-run.pcapng"]);
        assert!(
            directory.store(&chunk(2, false)).unwrap_err().to_string().contains("record_megabytes")
        );
    }
}
