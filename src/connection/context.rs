//! What all the connections of one server share.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::{ChecksumLedger, ConnectionEvent, LapsedRestriction, Restrictions};
use crate::base::Moment;
use crate::settings::Settings;
use crate::ue3::link::PacketBuffer;

/// How often pings are published and idle tables are swept.
const SWEEP_INTERVAL: Duration = Duration::from_secs(2);

/// One instant, by both of the server's clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Time {
    /// Game time stands still while the process is held up.
    pub now: Moment,
    /// Real time is what clients are told.
    pub uptime: Moment,
}

/// The server lends it to whatever handles a datagram, a command or a tick.
#[derive(Debug)]
pub struct Context {
    pub settings: Arc<Settings>,
    /// Game time, by which every deadline runs. It stands still while the process is held up.
    pub now: Moment,
    /// Real time.
    pub uptime: Moment,
    pub state: PersistentState,
    /// Since then no new seat is given out and no new fight begins.
    pub draining_since: Option<Moment>,
    pub counters: Counters,
    pub events: Vec<ConnectionEvent>,
    pub reported_calls: ReportedCalls,
    pub buffer: PacketBuffer,
}

impl Context {
    pub fn new(settings: Arc<Settings>, state: PersistentState) -> Self {
        Self {
            settings,
            now: Moment::START,
            uptime: Moment::START,
            state,
            draining_since: None,
            counters: Counters::default(),
            events: Vec::new(),
            reported_calls: ReportedCalls::None,
            buffer: PacketBuffer::default(),
        }
    }

    #[inline]
    pub fn time(&self) -> Time {
        Time { now: self.now, uptime: self.uptime }
    }

    #[inline]
    pub fn set_time(&mut self, time: Time) {
        self.now = time.now;
        self.uptime = time.uptime;
    }

    /// Whether the present tick also does what need not be done in every one.
    pub fn is_sweep_due(&self) -> bool {
        let previous_tick = self.uptime.earlier_by(self.settings.config.tick());
        previous_tick.next_multiple_of(SWEEP_INTERVAL) <= self.uptime
    }
}

/// Which of the clients' calls become events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportedCalls {
    None,
    AllButMoves,
    All,
}

/// What the server keeps across restarts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PersistentState {
    pub checksums: ChecksumLedger,
    pub bans: Restrictions,
    pub mutes: Restrictions,
    pub lapsed: Vec<LapsedRestriction>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Counters {
    pub ticks: u64,
    pub datagrams_in: u64,
    pub datagrams_out: u64,
    pub bytes_in: u64,
    pub bytes_out: u64,
    /// They did not frame, or came from an unknown address without a HELLO.
    pub datagrams_dropped: u64,
    pub payloads_unreadable: u64,
    /// Bunches that tried what no client may, and moves with a stamp out of range.
    pub payloads_refused: u64,
    pub lines_out_of_turn: u64,
    pub moves: u64,
    /// Moves that ended beyond a wall or a floor, or in the air for too long.
    pub moves_against_map: u64,
    pub joins: u64,
    pub refusals: u64,
    /// Calls that were decoded and skipped, by function.
    pub calls_unhandled: BTreeMap<String, u64>,
}

impl Counters {
    pub fn count_unhandled(&mut self, function: &str) {
        match self.calls_unhandled.get_mut(function) {
            Some(count) => *count += 1,
            None => _ = self.calls_unhandled.insert(function.into(), 1),
        }
    }
}
