//! The server's tick.

use std::net::SocketAddr;
use std::time::Duration;

use super::Server;
use crate::base::Moment;
use crate::matches::prefetch_for_ticks;

/// How often pings are published and idle tables are swept.
const SWEEP_INTERVAL: Duration = Duration::from_secs(2);
/// Enough duels for their cache misses to overlap, and few enough to fit the cache.
const MATCHES_A_PREFETCH: usize = 8;

impl Server {
    pub fn tick(&mut self, mut transmit: impl FnMut(SocketAddr, &[u8])) {
        let (uptime, period) = (self.next_tick, self.settings.config.tick());
        self.set_time(uptime);
        self.next_tick = uptime + period;
        self.context.counters.ticks += 1;
        if uptime.earlier_by(period).next_multiple_of(SWEEP_INTERVAL) <= uptime {
            self.sweep();
        }
        let mut with_output = Vec::new();
        let count = self.matchmaker.matches().len();
        for first in (0..count).step_by(MATCHES_A_PREFETCH) {
            prefetch_for_ticks(self.matchmaker.matches().skip(first).take(MATCHES_A_PREFETCH));
            for the_match in self.matchmaker.matches_mut().skip(first).take(MATCHES_A_PREFETCH) {
                the_match.tick(&mut self.context, &mut transmit);
                with_output.extend(the_match.has_output().then_some(the_match.id));
            }
        }
        with_output.into_iter().for_each(|id| self.collect_output(id));

        let mut finished = Vec::new();
        for connection in self.routes.all_unseated_mut() {
            connection.check(0, &mut self.context);
            connection.flush(&mut self.context, &mut transmit);
            finished.extend(connection.is_finished(self.context.now).then_some(connection.peer));
        }
        finished.into_iter().for_each(|peer| self.remove_connection(peer));
    }

    fn sweep(&mut self) {
        let now = self.context.now;
        self.wrong_keys.retain(|_, tries| !tries.is_full(now));
        self.strays.sweep(now);
        self.routes.all_unseated_mut().for_each(|connection| connection.traffic.sample(now));
        self.matchmaker.sweep(&self.context);
    }

    /// Drops the ticks until `moment`. No deadline comes nearer meanwhile, and the clients are
    /// allowed what they have sent and walked.
    pub(super) fn skip_to(&mut self, moment: Moment) {
        let resumed = self.next_tick.max(moment.next_multiple_of(self.settings.config.tick()));
        let (span, now) = (resumed.since(self.next_tick), self.context.now);
        (self.next_tick, self.paused) = (resumed, self.paused + span);
        self.routes
            .all_unseated_mut()
            .for_each(|connection| connection.note_server_pause(span, now));
        self.matchmaker
            .matches_mut()
            .for_each(|the_match| the_match.note_server_pause(span, &self.context));
    }
}
