//! Lets the fights finish before a stop.

use std::time::Duration;

use super::Server;
use crate::matches::SeatView;
use crate::sim::Phase;

/// Even an idle server stays up for this long, so that the notice and the command's reply get out.
const SHORTEST_DRAIN: Duration = Duration::from_secs(1);

impl Server {
    pub(super) fn set_draining(&mut self, is_on: bool) {
        if is_on == self.is_draining() {
            return;
        }
        self.context.draining_since = is_on.then_some(self.context.now);
        let notice = if is_on {
            "The server will restart once the fights under way are over."
        } else {
            "The restart is called off."
        };
        // It fails only where the game's chat line is shorter than that.
        let _ = self.announce(None, notice);
    }

    pub fn is_draining(&self) -> bool {
        self.context.draining_since.is_some()
    }

    /// Whether a drain has nothing left to wait for.
    pub fn is_drained(&self) -> bool {
        self.context.draining_since.is_some_and(|since| self.context.now >= since + SHORTEST_DRAIN)
            && self.matchmaker.matches().all(|it| {
                matches!(it.phase(), Phase::Waiting { .. }) || !it.seats().any(SeatView::is_in_use)
            })
    }
}
