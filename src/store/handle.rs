//! The store's threads. One writes, and another reads without waiting for the disk to.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use rusqlite::InterruptHandle;
use tokio::sync::{Semaphore, oneshot};

use super::backlog::{Backlog, RENEWAL_INTERVAL};
use super::database::{Store, StoreResult};
use super::error::StoreError;
use crate::server::{Event, Input};

/// Of web requests, for each thread. The game's own jobs wait behind no more than these.
const MAX_WAITING: usize = 8;
const JOBS_A_BATCH: usize = 64;
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

type Task = Box<dyn FnOnce(&Store, &mut Backlog) + Send>;

enum Job {
    Run(Task),
    Stop,
}

#[derive(Clone, Debug)]
struct Queue {
    jobs: Sender<Job>,
    room: Arc<Semaphore>,
}

/// The latest fault, until something has been written again.
#[derive(Clone, Debug, Default)]
struct Fault(Arc<Mutex<Option<StoreError>>>);

impl Fault {
    fn note<T>(&self, outcome: StoreResult<T>) -> StoreResult<T> {
        if let Err(error) = &outcome
            && !matches!(error, StoreError::Refused(_) | StoreError::Closed)
            && self.replace(Some(error.clone())).is_none()
        {
            tracing::warn!("{error}");
        }
        outcome
    }

    fn note_write<T>(
        &self,
        store: &Store,
        write: impl FnOnce() -> StoreResult<T>,
    ) -> StoreResult<T> {
        let before = store.rows_written();
        let outcome = self.note(write());
        if outcome.is_ok() && store.rows_written() > before && self.replace(None).is_some() {
            tracing::info!("the database can be written again");
        }
        outcome
    }

    fn replace(&self, fault: Option<StoreError>) -> Option<StoreError> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), fault)
    }
}

/// Jobs for one thread are done in the order in which they were given.
#[derive(Clone, Debug)]
pub struct StoreHandle {
    writer: Queue,
    reader: Queue,
    fault: Fault,
    /// What was found after the start. No write mends it.
    damage: Arc<OnceLock<StoreError>>,
}

/// What had happened, and could not be written before the end.
#[derive(Debug, thiserror::Error)]
#[error("{losses} could not be saved: {cause}")]
pub struct Unsaved {
    losses: String,
    cause: StoreError,
}

#[derive(Debug)]
struct Worker {
    jobs: Sender<Job>,
    thread: JoinHandle<Result<(), Unsaved>>,
}

/// Checks the results of a large database while the server runs.
struct Checker {
    interrupt: InterruptHandle,
    thread: JoinHandle<()>,
}

impl Checker {
    fn start(path: &Path, found: Arc<OnceLock<StoreError>>) -> StoreResult<Self> {
        let store = Store::open_to_read(path)?;
        let interrupt = store.connection().get_interrupt_handle();
        let path = path.to_owned();
        let check = move || {
            if let Some(damage) = store.check_after_start(&path) {
                let remedy = "Stop the server, and put a backup in place with `furyd restore FILE`";
                tracing::error!("{}. {remedy}", found.get_or_init(|| damage));
            }
        };
        Ok(Self { interrupt, thread: Builder::new().name("store check".into()).spawn(check)? })
    }

    fn stop(self) {
        self.interrupt.interrupt();
        let _ = self.thread.join();
    }
}

pub struct StoreThreads {
    pub handle: StoreHandle,
    checker: Option<Checker>,
    threads: Vec<Worker>,
}

impl StoreThreads {
    /// `store` is the database at `path`.
    pub fn start(store: Store, path: &Path) -> StoreResult<Self> {
        let (fault, mut threads) = (Fault::default(), Vec::new());
        let is_exclusive = store.is_exclusive();
        let damage = Arc::default();
        let checker =
            store.has_unchecked_results().then(|| Checker::start(path, Arc::clone(&damage)));
        let checker = checker.transpose()?;
        let mut start = |store, is_writer| -> StoreResult<Queue> {
            let ((jobs, inbox), fault) = (mpsc::channel(), fault.clone());
            let thread = Builder::new()
                .name("store".into())
                .spawn(move || work(&store, &inbox, &fault, is_writer))?;
            threads.push(Worker { jobs: jobs.clone(), thread });
            Ok(Queue { jobs, room: Arc::new(Semaphore::new(MAX_WAITING)) })
        };
        // The writer stops last, as only it can fold the log back into the file.
        let reader =
            (!is_exclusive).then(|| start(Store::open_to_read(path)?, false)).transpose()?;
        let writer = start(store, true)?;
        let reader = reader.unwrap_or_else(|| writer.clone());
        Ok(Self { handle: StoreHandle { writer, reader, fault, damage }, checker, threads })
    }

    /// Writes what is left, and closes the database.
    pub fn finish(&mut self) -> Result<(), Unsaved> {
        if let Some(checker) = self.checker.take() {
            checker.stop();
        }
        let mut outcome = Ok(());
        for Worker { jobs, thread } in self.threads.drain(..) {
            let _ = jobs.send(Job::Stop);
            outcome = outcome.and(thread.join().unwrap_or(Ok(())));
        }
        outcome
    }
}

impl Drop for StoreThreads {
    fn drop(&mut self) {
        if let Err(unsaved) = self.finish() {
            tracing::warn!("{unsaved}");
        }
    }
}

fn work(
    store: &Store,
    jobs: &Receiver<Job>,
    fault: &Fault,
    is_writer: bool,
) -> Result<(), Unsaved> {
    let (mut backlog, mut renewed, mut is_over) = (Backlog::default(), Instant::now(), false);
    while !is_over {
        let first = jobs.recv_timeout(if backlog.is_empty() {
            RENEWAL_INTERVAL / 2
        } else {
            RETRY_INTERVAL
        });
        is_over = matches!(first, Err(RecvTimeoutError::Disconnected));
        for job in first.into_iter().chain(jobs.try_iter()).take(JOBS_A_BATCH) {
            match job {
                Job::Run(run) => run(store, &mut backlog),
                Job::Stop => is_over = true,
            }
        }
        // A failure is in the log, and is tried again.
        let _ = fault.note_write(store, || store.write_backlog(&mut backlog));
        if is_writer && renewed.elapsed() >= RENEWAL_INTERVAL / 2 {
            renewed = Instant::now();
            let _ = fault.note(store.renew_plans());
        }
    }
    let cause = store.write_backlog(&mut backlog).err().unwrap_or(StoreError::DiskFull);
    backlog.losses().map_or(Ok(()), |losses| Err(Unsaved { losses, cause }))
}

impl StoreHandle {
    pub fn fault(&self) -> Option<StoreError> {
        let latest = self.fault.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.damage.get().cloned().or(latest)
    }

    /// Never waits. [`StoreHandle::flush`] tells when it is on the disk.
    pub fn add_to_backlog(&self, add: impl FnOnce(&mut Backlog) + Send + 'static) {
        self.writer.submit(|_, backlog| add(backlog));
    }

    /// Never waits. `answer` is called on the store's thread.
    pub fn handle_event(&self, event: Event, answer: impl FnOnce(Input) + Send + 'static) {
        let fault = self.fault.clone();
        self.writer.submit(move |store, backlog| {
            drop(fault.note_write(store, || store.handle_event(event, backlog, answer)))
        });
    }

    pub async fn flush(&self) -> StoreResult {
        let fault = self.fault.clone();
        self.writer
            .ask(move |store, backlog| fault.note_write(store, || store.write_backlog(backlog)))
            .await
    }

    pub async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Store) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let fault = self.fault.clone();
        self.writer.ask(move |store, _| fault.note_write(store, || write(store))).await
    }

    /// All that `read` sees is as of one moment.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Store) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.fault.note(self.reader.ask(|store, _| store.snapshot(|| read(store))).await)
    }
}

impl Queue {
    /// After the stop a job is dropped, and so is the way to its answer.
    fn submit(&self, job: impl FnOnce(&Store, &mut Backlog) + Send + 'static) {
        let _ = self.jobs.send(Job::Run(Box::new(job)));
    }

    async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Store, &mut Backlog) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let (permit, (sender, answer)) =
            (self.room.clone().acquire_owned().await, oneshot::channel());
        self.submit(move |store, backlog| drop((sender.send(job(store, backlog)), permit)));
        answer.await.unwrap_or(Err(StoreError::Closed))
    }
}
