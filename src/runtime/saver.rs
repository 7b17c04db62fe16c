//! Writes bans, mutes and checksums on a thread of its own, so that a slow disk never holds a
//! tick up.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::sync::oneshot;

use super::state::{Saved, StateFiles};
use crate::connection::PersistentState;
use crate::web::{Faults, Output};

const QUEUE: usize = 256;
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// Is told whether the bans and mutes are on the disk.
type Waiter = oneshot::Sender<Result<(), String>>;

struct Job {
    state: PersistentState,
    waiter: Option<Waiter>,
}

#[derive(Debug)]
pub struct Saver {
    queue: SyncSender<Job>,
    thread: JoinHandle<Result<()>>,
}

impl Saver {
    pub fn start(folder: PathBuf, saved: PersistentState, faults: Faults) -> Self {
        let (queue, jobs) = mpsc::sync_channel(QUEUE);
        Self { queue, thread: thread::spawn(move || work(folder, saved, &jobs, &faults)) }
    }

    /// Returns false if the thread is far behind; offer it again later.
    pub fn offer(&self, state: &PersistentState, waiter: Option<Waiter>) -> bool {
        self.queue.try_send(Job { state: state.clone(), waiter }).is_ok()
    }

    pub fn finish(self, state: &PersistentState) -> Result<()> {
        let _ = self.queue.send(Job { state: state.clone(), waiter: None });
        drop(self.queue);
        let outcome = self.thread.join().unwrap_or_else(|_| Err(anyhow!("its thread has failed")));
        outcome.context("changes to bans, mutes or checksums could not be saved")
    }
}

/// Returns how the last try has gone.
fn work(
    folder: PathBuf,
    mut newest: PersistentState,
    jobs: &Receiver<Job>,
    faults: &Faults,
) -> Result<()> {
    let mut files = StateFiles::new(folder, &newest);
    let mut waiters: Vec<Waiter> = Vec::new();
    loop {
        let Saved { restrictions, checksums } = files.save(&newest);
        let answer = restrictions.as_ref().copied().map_err(|error| format!("{error:#}"));
        let outcome = restrictions.and(checksums);
        faults.note(Output::State, &outcome);
        for waiter in waiters.drain(..) {
            drop(waiter.send(answer.clone()));
        }
        let first = jobs.recv_timeout(RETRY_INTERVAL);
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return outcome;
        }
        for job in first.into_iter().chain(jobs.try_iter()) {
            newest = job.state;
            waiters.extend(job.waiter);
        }
    }
}
