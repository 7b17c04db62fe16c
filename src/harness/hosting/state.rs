//! A simulation's state, and its step.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::ops::AddAssign;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use fastrand::Rng;

use super::ledger::{Ledger, check_bag};
use crate::base::Moment;
use crate::connection::{ConnectionEvent, DisconnectReason};
use crate::harness::audit::BudgetAudit;
use crate::harness::community::Community;
use crate::harness::network::LinkConditions;
use crate::lobby::MemberId;
use crate::matches::MatchEvent;
use crate::server::Event;
use crate::settings::Sources;
use crate::settings::config::SessionKey;

pub(super) const STEP: Duration = Duration::from_millis(200);
const FRAME: Duration = Duration::from_millis(33);

/// How often each happens, a second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rates {
    /// For each person.
    pub client_faults: f32,
    pub reloads: f32,
    /// Of the process, or of the store alone.
    pub pauses: f32,
    pub restarts: f32,
}

/// What has happened, which shows that a run has tested something.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub visits: u64,
    pub results: u64,
    pub rated_results: u64,
    /// Members who have lost a fight by leaving it.
    pub leavers: u64,
    /// Of accounts and of characters.
    pub deletions: u64,
    pub deaths: u64,
    pub bag_changes: u64,
    pub reloads: u64,
    pub pauses: u64,
    pub restarts: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.visits += other.visits;
        self.results += other.results;
        self.rated_results += other.rated_results;
        self.leavers += other.leavers;
        self.deletions += other.deletions;
        self.deaths += other.deaths;
        self.bag_changes += other.bag_changes;
        self.reloads += other.reloads;
        self.pauses += other.pauses;
        self.restarts += other.restarts;
    }
}

pub(super) struct Person {
    pub name: String,
    /// `None` for a walk-in.
    pub member: Option<MemberId>,
    /// Of their client, while it runs.
    pub peer: Option<SocketAddr>,
    pub key: Option<SessionKey>,
}

/// Its methods that can restart the server take it by value.
pub struct Hosting {
    pub rates: Rates,
    pub tally: Tally,
    pub(super) community: Community,
    pub(super) people: Vec<Person>,
    pub(super) ledger: Ledger,
    pub(super) audit: Rc<RefCell<BudgetAudit>>,
    pub(super) store_held_until: Moment,
    /// No member asks for another match, and every client stands still.
    pub(super) is_settling: bool,
    pub(super) rng: Rng,
}

impl Hosting {
    pub fn new(sources: Sources, conditions: LinkConditions, seed: u64) -> Result<Self> {
        let mut community = Community::new(sources, seed)?;
        let audit = Self::connect(&mut community, conditions);
        let (rates, tally, people, ledger, store_held_until, is_settling) = Default::default();
        let rng = Rng::with_seed(!seed);
        Ok(Self {
            rates,
            tally,
            community,
            people,
            ledger,
            audit,
            store_held_until,
            is_settling,
            rng,
        })
    }

    pub(super) fn connect(
        community: &mut Community,
        conditions: LinkConditions,
    ) -> Rc<RefCell<BudgetAudit>> {
        (community.net.conditions, community.net.frame) = (conditions, FRAME);
        BudgetAudit::attach(&mut community.net)
    }

    pub fn run(mut self, span: Duration) -> Result<Self> {
        for _ in 0..span.div_duration_f32(STEP) as u32 {
            self = self.inject_faults()?;
            self.step()?;
        }
        Ok(self)
    }

    pub(super) fn step(&mut self) -> Result<()> {
        (0..self.people.len()).try_for_each(|person| self.act(person))?;
        self.community.is_store_held = self.community.net.now() < self.store_held_until;
        self.community.run(STEP)?;
        // Also those that a held store has yet to see, or an answer that came too early would pass.
        self.community.net.events.iter().try_for_each(|event| self.check_event(event))?;
        let has_fights = self.community.net.server.settings().config.mode.is_some();
        for event in self.community.take_events() {
            self.ledger.note(&event, has_fights)?;
            self.count_event(event);
        }
        let counters = self.community.net.server.counters();
        ensure!(counters.payloads_unreadable == 0, "an honest payload was unreadable");
        self.audit.borrow_mut().breach.take().map_or(Ok(()), |breach| bail!(breach))
    }

    fn check_event(&self, event: &Event) -> Result<()> {
        use DisconnectReason::*;
        match event {
            Event::Match { event: MatchEvent::ScriptError(error), .. } => bail!("{error}"),
            Event::Match { event: MatchEvent::RulesFailed(error), .. } => bail!("{error}"),
            Event::Match { event: MatchEvent::ScriptPrint(line), .. } => {
                check_bag(line, &self.community.store)?;
            }
            Event::Connection(ConnectionEvent::Closed { who, reason }) => {
                let is_there = self.people.iter().any(|it| it.peer == Some(who.peer));
                let is_fair = match reason {
                    Quit | MatchOver | MapChanges | Withdrawn | CalledOff | TakenOver => true,
                    Refused(_) => true,
                    // `wait_seconds` is short here, and a bad link can use it up.
                    NeverLoaded => is_there && !self.community.net[who.peer].is_walking(),
                    _ => false,
                };
                ensure!(is_fair || !is_there, "{who} was dropped: {reason}");
            }
            _ => {}
        }
        Ok(())
    }

    fn count_event(&mut self, event: Event) {
        match event {
            Event::Match { event: MatchEvent::ScriptPrint(_), .. } => self.tally.bag_changes += 1,
            Event::Match { event: MatchEvent::Finished(record), .. } => {
                self.tally.results += 1;
                self.tally.deaths +=
                    record.players.iter().map(|it| u64::from(it.deaths)).sum::<u64>();
                self.tally.rated_results += u64::from(record.is_rated);
                let members = record.players.iter().filter(|player| player.avatar.is_some());
                self.tally.leavers += members.filter(|player| player.has_left).count() as u64;
            }
            _ => {}
        }
    }
}
