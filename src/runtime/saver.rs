//! Writes bans, mutes and checksums on a thread of its own, so that a slow disk never holds a
//! tick up.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::sync::oneshot;

use super::state::{Saved, save};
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
    thread: JoinHandle<()>,
}

impl Saver {
    pub fn start(folder: PathBuf, saved: PersistentState, faults: Faults) -> Self {
        let (queue, jobs) = mpsc::sync_channel(QUEUE);
        Self { queue, thread: thread::spawn(move || work(&folder, saved, &jobs, &faults)) }
    }

    /// Returns false if the thread is far behind; offer it again later.
    pub fn offer(&self, state: &PersistentState, waiter: Option<Waiter>) -> bool {
        self.queue.try_send(Job { state: state.clone(), waiter }).is_ok()
    }

    pub fn finish(self, state: &PersistentState) {
        let _ = self.queue.send(Job { state: state.clone(), waiter: None });
        drop(self.queue);
        let _ = self.thread.join();
    }
}

fn work(folder: &Path, mut saved: PersistentState, jobs: &Receiver<Job>, faults: &Faults) {
    let mut newest = saved.clone();
    loop {
        let (first, mut waiters) = (jobs.recv_timeout(RETRY_INTERVAL), Vec::new());
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        for job in first.into_iter().chain(jobs.try_iter()) {
            newest = job.state;
            waiters.extend(job.waiter);
        }
        let Saved { restrictions, checksums } = save(folder, &newest, &mut saved);
        let restrictions = restrictions.map_err(|error| format!("{error:#}"));
        let checksums = checksums.map_err(|error| format!("{error:#}"));
        faults.note(Output::State, &restrictions.clone().and(checksums));
        waiters.into_iter().for_each(|waiter| drop(waiter.send(restrictions.clone())));
    }
}
