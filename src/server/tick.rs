//! The server's tick.

use std::net::SocketAddr;
use std::time::Duration;

use super::Server;
use crate::base::Moment;

/// How often pings are published and idle tables are swept.
const SWEEP_INTERVAL: Duration = Duration::from_secs(2);

impl Server {
    pub fn tick(&mut self, mut transmit: impl FnMut(SocketAddr, &[u8])) {
        let (uptime, period) = (self.next_tick, self.settings.config.tick());
        self.set_time(uptime);
        self.next_tick = uptime + period;
        self.context.counters.ticks += 1;
        if uptime.earlier_by(period).next_multiple_of(SWEEP_INTERVAL) <= uptime {
            self.sweep();
        }
        for id in self.matchmaker.tick(&mut self.context, &mut transmit) {
            self.collect_output(id);
        }
        self.collect_failures();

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
        self.matchmaker.sweep(&mut self.context);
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
        for id in self.matchmaker.ids() {
            // A match that fails needs no allowance.
            let _ =
                self.in_match(id, |the_match, context| the_match.note_server_pause(span, context));
        }
    }
}
