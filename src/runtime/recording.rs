//! Encodes and writes recordings, on a thread of its own.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::recording_dir::RecordingDir;
use crate::capture::{Chunk, Entry, Recorder, RecordingEncoder, RecordingInfo};
use crate::connection::PersistentState;
use crate::web::{Faults, Output};

/// Shipments that may wait for the disk: about half a minute's worth.
const QUEUE: usize = 256;
/// While files cannot be written, this much waits for them. Later datagrams are left out.
const MAX_WAITING_BYTES: usize = 16 << 20;
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Recording {
    pub recorder: Recorder,
    queue: SyncSender<Vec<Entry>>,
    thread: JoinHandle<Result<()>>,
    faults: Faults,
}

impl Recording {
    pub fn start(
        folder: &Path,
        max_bytes: u64,
        info: RecordingInfo,
        state: &PersistentState,
        faults: Faults,
    ) -> Result<Self> {
        let started = jiff::Timestamp::from_microsecond(info.started.as_micros() as i64)?;
        let directory = RecordingDir::open(folder, started, max_bytes)
            .with_context(|| format!("cannot record to {}", folder.display()))?;
        let recorder = Recorder::new(state, &info.settings.config);
        let writer = Writer {
            encoder: RecordingEncoder::new(info, directory.part_sizes()),
            directory,
            waiting: VecDeque::new(),
            waiting_bytes: 0,
        };
        let ((queue, shipments), own_faults) = (mpsc::sync_channel(QUEUE), faults.clone());
        let thread = thread::spawn(move || writer.run(&shipments, &own_faults));
        Ok(Self { recorder, queue, thread, faults })
    }

    /// Never blocks.
    pub fn hand_over(&mut self) {
        let entries = self.recorder.take_entries();
        if !entries.is_empty()
            && let Err(TrySendError::Full(entries)) = self.queue.try_send(entries)
        {
            self.faults.note(Output::Recording, &Err::<(), _>("the disk does not keep up"));
            self.recorder.put_back_without_datagrams(entries);
        }
    }

    pub fn finish(mut self) -> Result<()> {
        let _ = self.queue.send(self.recorder.take_entries());
        drop(self.queue);
        let outcome = self.thread.join().unwrap_or_else(|_| Err(anyhow!("its thread has failed")));
        outcome.context("the end of a recording is lost")
    }
}

struct Writer {
    encoder: RecordingEncoder,
    directory: RecordingDir,
    waiting: VecDeque<Chunk>,
    waiting_bytes: usize,
}

impl Writer {
    fn run(mut self, shipments: &Receiver<Vec<Entry>>, faults: &Faults) -> Result<()> {
        loop {
            let entries = match shipments.recv_timeout(RETRY_INTERVAL) {
                Err(RecvTimeoutError::Disconnected) => return self.write(self.encoder.endings()),
                entries => entries.unwrap_or_default(),
            };
            faults.note(Output::Recording, &self.write(entries));
        }
    }

    fn write(&mut self, entries: Vec<Entry>) -> Result<()> {
        self.encoder.skips_datagrams = self.waiting_bytes > MAX_WAITING_BYTES;
        for chunk in self.encoder.encode(entries)? {
            self.waiting_bytes += chunk.bytes.len();
            self.waiting.push_back(chunk);
        }
        while let Some(chunk) = self.waiting.front() {
            if !self.directory.store(chunk)? {
                self.encoder.abandon(chunk.part);
            }
            self.waiting_bytes -= chunk.bytes.len();
            self.waiting.pop_front();
        }
        Ok(())
    }
}
