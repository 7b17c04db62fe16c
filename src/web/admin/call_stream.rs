//! Carries the clients' calls from the game loop to whoever follows `/api/events`.

use std::sync::Arc;

use tokio::sync::broadcast;

use crate::connection::ReportedCalls;
use crate::matches::ClientCall;

/// A reader that is further behind than this misses calls, and is told how many.
const CAPACITY: usize = 4096;

/// Moves have a channel of their own, so that they cost nothing unless someone asks for them.
#[derive(Clone, Debug)]
pub struct CallStream {
    with_moves: broadcast::Sender<Arc<ClientCall>>,
    without_moves: broadcast::Sender<Arc<ClientCall>>,
}

impl Default for CallStream {
    fn default() -> Self {
        Self {
            with_moves: broadcast::Sender::new(CAPACITY),
            without_moves: broadcast::Sender::new(CAPACITY),
        }
    }
}

impl CallStream {
    pub fn wanted(&self) -> ReportedCalls {
        match (self.with_moves.receiver_count(), self.without_moves.receiver_count()) {
            (0, 0) => ReportedCalls::None,
            (0, _) => ReportedCalls::AllButMoves,
            _ => ReportedCalls::All,
        }
    }

    /// Never waits for a reader.
    pub fn publish(&self, call: ClientCall) {
        let call = Arc::new(call);
        if !call.is_move {
            let _ = self.without_moves.send(call.clone());
        }
        let _ = self.with_moves.send(call);
    }

    pub(super) fn subscribe(&self, with_moves: bool) -> broadcast::Receiver<Arc<ClientCall>> {
        if with_moves { &self.with_moves } else { &self.without_moves }.subscribe()
    }
}
