//! What members and walk-ins do when nothing goes wrong.

use std::time::Duration;

use anyhow::{Result, bail};

use super::Hosting;
use super::state::Person;
use crate::client::{Failure, MoveMode, Options, State};
use crate::lobby::{Choice, MemberId, Opponents, PartyRequest};

const NETSPEEDS: [u32; 4] = [5000, 15_000, 15_000, 100_000];
/// Most stay in the queue for a few steps, so that members meet each other too.
const SHARE_WHO_ASK_FOR_BOTS: f32 = 0.2;

impl Hosting {
    pub fn add_people(&mut self, members: usize, walk_ins: usize) -> Result<()> {
        for number in 0..members + walk_ins {
            let name = format!("{} {number}", if number < members { "Member" } else { "Guest" });
            let member = (number < members).then(|| self.sign_up(&name)).transpose()?;
            self.people.push(Person { name, member, peer: None, key: None });
        }
        Ok(())
    }

    pub(super) fn sign_up(&mut self, name: &str) -> Result<MemberId> {
        let member = self.community.sign_up(name)?;
        self.ledger.note_character(self.community.store.profile(member)?.avatar, member);
        Ok(member)
    }

    pub(super) fn act(&mut self, person: usize) -> Result<()> {
        if let Some(peer) = self.people[person].peer {
            let client = &mut self.community.net[peer];
            client.events().for_each(drop);
            match client.state() {
                // Ten seconds of HELLOs can all be lost, and so can a last FAILURE.
                State::Left | State::Failed(Failure::Refused(_) | Failure::NoAnswer) => {
                    self.stop_client(person)
                }
                State::Failed(failure) => bail!("{peer} failed: {failure}"),
                _ => {}
            }
        }
        match &self.people[person] {
            Person { member: Some(member), .. } => self.use_lobby(person, *member),
            Person { peer: None, name, .. } => self.start_client(person, format!("?Name={name}")),
            _ => {}
        }
        Ok(())
    }

    fn use_lobby(&mut self, person: usize, member: MemberId) {
        let Some(view) = self.community.view(member) else { return };
        let key = view.seat.map(|seat| seat.key);
        if key != self.people[person].key {
            self.stop_client(person);
            self.people[person].key.clone_from(&key);
        }
        match key {
            Some(key) if self.people[person].peer.is_none() => {
                self.start_client(person, format!("?SessionKey={}", key.reveal()))
            }
            None if view.party.state == "no_server" && !self.is_settling => {
                let wants_bots = self.rng.f32() < SHARE_WHO_ASK_FOR_BOTS;
                let opponents = if wants_bots { Opponents::Bots } else { Opponents::Queue };
                // The lobby may refuse either, as it may a person.
                let _ = self
                    .community
                    .ask(member, PartyRequest::Choose(Choice { opponents, ..Choice::default() }));
                let _ = self.community.ask(member, PartyRequest::SetReady(true));
            }
            _ => {}
        }
    }

    fn start_client(&mut self, person: usize, url_options: String) {
        let (peer, netspeed) =
            (self.community.net.fresh_address(), NETSPEEDS[self.rng.usize(..NETSPEEDS.len())]);
        let load_time = Duration::from_millis(self.rng.u64(..800));
        let options = Options {
            url_options,
            netspeed,
            load_time,
            mode: self.move_mode(),
            ..Options::default()
        };
        self.community.net.join_from(peer, options);
        self.audit.borrow_mut().netspeeds.insert(peer, netspeed);
        self.people[person].peer = Some(peer);
        self.tally.visits += 1;
    }

    /// Without a word.
    pub(super) fn stop_client(&mut self, person: usize) {
        if let Some(peer) = self.people[person].peer.take() {
            self.community.net.vanish(peer);
            self.audit.borrow_mut().netspeeds.remove(&peer);
        }
    }

    pub(super) fn move_mode(&self) -> MoveMode {
        match self.community.net.server.settings().config.mode {
            _ if self.is_settling => MoveMode::Standing,
            Some(_) => MoveMode::Fighting,
            None => MoveMode::Circling,
        }
    }
}
