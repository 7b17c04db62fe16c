//! The server's tick.

use std::net::SocketAddr;

use super::Server;
use crate::base::Moment;

impl Server {
    /// Ticks the matches that are due at [`Server::next_tick`].
    pub fn tick(&mut self, mut transmit: impl FnMut(SocketAddr, &[u8])) {
        let schedule = self.matchmaker.schedule();
        let begins_period = schedule.next_tick() == schedule.next_period();
        let unseated_before = self.routes.unseated().len();
        self.set_time(self.next_tick());
        for id in self.matchmaker.tick(&mut self.context, &mut transmit) {
            self.collect_output(id);
        }
        self.collect_failures();
        self.lift_replayed_mutes();
        if begins_period {
            self.context.counters.ticks += 1;
            if self.context.is_sweep_due() {
                self.sweep();
            }
            self.tick_unseated(unseated_before, &mut transmit);
        }
    }

    /// Those from position `first_new` on have left a match in this tick. They stay until the next,
    /// so that the probe can see what their last datagrams have shown.
    fn tick_unseated(&mut self, first_new: usize, transmit: &mut dyn FnMut(SocketAddr, &[u8])) {
        let mut finished = Vec::new();
        for (position, connection) in self.routes.all_unseated_mut().enumerate() {
            connection.check(0, &mut self.context);
            connection.flush(&mut self.context, transmit);
            if position < first_new && connection.is_finished(self.context.now) {
                finished.push(connection.peer);
            }
        }
        for peer in finished {
            self.remove_connection(peer);
        }
    }

    fn sweep(&mut self) {
        let now = self.context.now;
        self.wrong_keys.retain(|_, tries| !tries.is_full(now));
        self.strays.sweep(now);
        self.routes.all_unseated_mut().for_each(|connection| connection.traffic.sample(now));
        self.matchmaker.sweep();
    }

    /// Drops the whole periods until `moment`. No deadline comes nearer meanwhile, and the clients
    /// are allowed what they have sent and walked.
    pub(super) fn skip_to(&mut self, moment: Moment) {
        let next_period = self.matchmaker.schedule().next_period() + self.paused;
        let span = moment.next_multiple_of(self.settings.config.tick()).since(next_period);
        self.paused += span;
        let now = self.context.now;
        // From here on the two clocks run together, which a later match's replay takes for granted.
        self.context.uptime = now + self.paused;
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
