//! Brings a simulation to rest, where more can be checked.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::Hosting;
use crate::base::{Moment, Seconds};
use crate::harness::{audit, fights};
use crate::server::{AdminCommand, Status};

const PATIENCE: Duration = Duration::from_secs(120);

impl Hosting {
    /// Ends every fight, in the same conditions, and waits until all agree. Play can go on afterwards.
    pub fn settle(&mut self) -> Result<()> {
        let usual = self.community.net.server.settings().config.intermission_seconds;
        self.reload(false, |sources| sources.config.intermission_seconds = Seconds(2 * PATIENCE))?;
        self.set_settling(true);
        let deadline = self.community.net.now() + PATIENCE;
        loop {
            self.step()?;
            let status = self.community.net.server.status();
            let mut lack = self.disagreement(&status);
            for live in status.matches.iter().filter(|it| it.fight.is_some() && it.phase == "live")
            {
                self.community.net.command(AdminCommand::End { in_match: live.id })?;
                lack = Some("a fight is on".into());
            }
            let Some(lack) = lack else { break };
            ensure!(self.community.net.now() < deadline, "no convergence: {lack}");
        }
        self.ledger.check_results(&self.community.store)?;
        self.set_settling(false);
        self.reload(false, |sources| sources.config.intermission_seconds = usual)
    }

    fn set_settling(&mut self, is_settling: bool) {
        (self.is_settling, self.store_held_until) = (is_settling, Moment::START);
        for peer in self.people.iter().filter_map(|it| it.peer) {
            self.community.net[peer].movement.mode = self.move_mode();
        }
    }

    fn disagreement(&self, status: &Status) -> Option<String> {
        let net = &self.community.net;
        let in_fight = self.people.iter().filter_map(|it| it.peer).find_map(|peer| {
            let link = status.connections.iter().find(|it| it.address == peer);
            let game = status
                .matches
                .iter()
                .find(|it| link.is_some_and(|link| link.in_match == Some(it.id)));
            let Some(game) = game.filter(|_| net[peer].is_walking()) else {
                return Some(format!("{peer} is {:?}, and not playing", net[peer].state()));
            };
            fights::disagreement(&net[peer], &net.assets.profile, game.fight.as_ref()?)
        });
        let is_walk = net.server.settings().config.mode.is_none();
        in_fight.or_else(|| is_walk.then(|| audit::disagreement(net))?)
    }

    /// Everyone goes, and then nothing may be left.
    pub fn empty(&mut self) -> Result<()> {
        (0..self.people.len()).for_each(|person| self.stop_client(person));
        self.people.clear();
        self.community.visitors.clear();
        let (limits, net) =
            (self.community.net.server.settings().config.limits, &self.community.net);
        let deadline = net.now() + limits.load_seconds + PATIENCE;
        loop {
            (0..10).try_for_each(|_| self.step())?;
            let (server, now) = (&self.community.net.server, self.community.net.now());
            let status = server.status();
            if status.matches.is_empty() && status.handshakes == 0 && !server.has_connections() {
                return self.ledger.check_results(&self.community.store);
            }
            ensure!(now < deadline, "left behind: {:?} {:?}", status.matches, status.connections);
        }
    }
}
