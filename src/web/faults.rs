//! What the server cannot write at present, for the log and the page.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    Database,
    State,
    Recording,
    Log,
}

impl Output {
    pub fn name(self) -> &'static str {
        match self {
            Self::Database => "the database",
            Self::State => "saving bans and checksums",
            Self::Recording => "recording",
            Self::Log => "the log file",
        }
    }
}

/// Shared by the threads that write.
#[derive(Clone, Debug, Default)]
pub struct Faults(Arc<Mutex<BTreeMap<Output, String>>>);

impl Faults {
    /// Logs only the first failure, and the first success after it.
    pub fn note<T>(&self, output: Output, outcome: &Result<T, impl Display>) {
        let before = match outcome {
            Ok(_) => self.lock().remove(&output),
            Err(error) => self.lock().insert(output, format!("{error:#}")),
        };
        match (before, outcome) {
            (None, Err(error)) => {
                tracing::warn!("{} has stopped, and is tried again: {error:#}", output.name())
            }
            (Some(_), Ok(_)) => tracing::info!("{} works again", output.name()),
            _ => {}
        }
    }

    pub(super) fn all(&self) -> BTreeMap<Output, String> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<Output, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
