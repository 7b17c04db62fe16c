//! Drives the server from a real socket and a real clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::mpsc;

use super::clock::Clock;
use super::recording::Recording;
use super::report::Reporter;
use super::socket::{BATCH, Batch, Socket};
use super::state::Saver;
use crate::base::Moment;
use crate::server::{AdminCommand, Event, Server};
use crate::web::admin::Request;

/// Ticks that are later than this are dropped instead of run in a rush.
const HELD_UP: Duration = Duration::from_millis(500);
/// How often recordings and state are handed to their threads.
const SHIPPING: Duration = Duration::from_millis(100);
/// How long clients get to ack the last FAILURE.
const FAREWELL: Duration = Duration::from_secs(1);
/// Nothing is answered before the next tick anyway, so a busy server lets datagrams gather for
/// this long rather than wake for each.
const GATHERING: Duration = Duration::from_millis(2);
const BUSY_DATAGRAMS_A_TICK: usize = 32;
/// Batches that are read before the clock is looked at again.
const BATCHES_A_TURN: usize = 32;

pub struct GameLoop {
    pub server: Server,
    pub socket: Socket,
    pub clock: Clock,
    pub reporter: Reporter,
    pub recording: Option<Recording>,
    pub saver: Option<Saver>,
    pub late_ticks: Arc<AtomicU64>,
    pub pace: Pace,
}

#[derive(Debug, Default)]
pub struct Pace {
    incoming: Batch,
    outgoing: Batch,
    events: Vec<Event>,
    is_memory_unsaved: bool,
    next_shipping: Moment,
    /// Datagrams in this tick and in the one before.
    received: [usize; 2],
}

impl GameLoop {
    pub async fn run(
        mut self,
        mut requests: mpsc::Receiver<Request>,
        stop: impl Future<Output = ()>,
    ) -> Result<()> {
        self.pass_events_on(Moment::START);
        let mut stop = std::pin::pin!(stop);
        let mut timer = std::pin::pin!(tokio::time::sleep(Duration::ZERO));
        let mut deadline = None;
        let outcome = loop {
            tokio::select! {
                biased;
                () = &mut stop, if deadline.is_none() => {
                    tracing::info!("shutting down");
                    let _ = self.server.handle_command(self.stamp(), AdminCommand::Shutdown);
                    self.pass_events_on(self.stamp());
                    deadline = Some(self.clock.now() + FAREWELL);
                }
                () = &mut timer => {}
                Some(request) = requests.recv() => self.answer(request),
                _ = self.socket.readable() => {}
            }
            let next_tick = self.server.next_tick();
            if let Err(error) = self.turn() {
                break Err(error);
            }
            if self.server.next_tick() != next_tick || timer.is_elapsed() {
                timer.as_mut().reset(self.clock.instant(self.server.next_tick()).into());
            }
            if deadline.is_some_and(|deadline| {
                !self.server.has_connections() || self.clock.now() >= deadline
            }) {
                break Ok(());
            }
        };
        self.recording.into_iter().for_each(Recording::finish);
        self.saver.into_iter().for_each(|saver| saver.finish(self.server.memory()));
        outcome
    }

    /// The time, held back to just before the next tick if that is overdue. What arrived before
    /// a tick is then handled before it, and a replay puts the two in the same order.
    fn stamp(&self) -> Moment {
        let last = self.server.next_tick().elapsed().saturating_sub(Duration::from_micros(1));
        self.clock.now().min(Moment::START + last)
    }

    fn turn(&mut self) -> Result<()> {
        let mut is_drained = false;
        for _ in 0..BATCHES_A_TURN {
            is_drained = self.receive()? < BATCH;
            if is_drained {
                break;
            }
        }
        let now = self.clock.now();
        if now.since(self.server.next_tick()) > HELD_UP {
            let _ = self.server.handle_command(self.stamp(), AdminCommand::SkipTo(now));
            self.pass_events_on(now);
        }
        while self.server.next_tick() <= now {
            self.tick();
        }
        if is_drained && self.pace.received[1] >= BUSY_DATAGRAMS_A_TICK {
            std::thread::sleep(GATHERING.min(self.server.next_tick().since(self.clock.now())));
        }
        Ok(())
    }

    /// Returns how many datagrams there were.
    fn receive(&mut self) -> Result<usize> {
        let mut incoming = std::mem::take(&mut self.pace.incoming);
        self.socket.receive(&mut incoming).context("the game's socket has failed")?;
        let now = self.stamp();
        for (peer, bytes) in incoming.from(0) {
            let replies = self.pace.outgoing.len();
            self.server
                .handle_datagram(now, peer, bytes, |to, reply| self.pace.outgoing.push(to, reply));
            self.pass_events_on(now);
            if let Some(recording) = &mut self.recording {
                recording.recorder.note_datagram(now, peer, true, bytes);
            }
            self.record_outgoing(now, replies);
        }
        self.socket.send(&mut self.pace.outgoing);
        self.pace.received[0] += incoming.len();
        self.pace.incoming = incoming;
        Ok(self.pace.incoming.len())
    }

    fn tick(&mut self) {
        let now = self.server.next_tick();
        if self.clock.now().since(now) > self.server.rules().config.tick() / 2 {
            self.late_ticks.fetch_add(1, Ordering::Relaxed);
        }
        self.server.tick(|peer, bytes| self.pace.outgoing.push(peer, bytes));
        self.record_outgoing(now, 0);
        self.socket.send(&mut self.pace.outgoing);
        self.pass_events_on(now);
        self.pace.received = [0, self.pace.received[0]];
        if now >= self.pace.next_shipping {
            self.pace.next_shipping = now + SHIPPING;
            self.recording.take_if(|recording| !recording.ship());
            self.reporter.catch_up(now);
            self.save();
        }
    }

    fn save(&mut self) {
        if let (true, Some(saver)) = (self.pace.is_memory_unsaved, &self.saver) {
            self.pace.is_memory_unsaved = !saver.offer(self.server.memory());
        }
    }

    fn answer(&mut self, request: Request) {
        // A caller that has gone away needs no answer.
        match request {
            Request::Status(reply) => drop(reply.send(self.server.status())),
            Request::AdminCommand(order, reply) => {
                let now = self.stamp();
                let outcome = self.server.handle_command(now, order);
                self.pass_events_on(now);
                self.save();
                drop(reply.send(outcome));
            }
        }
    }

    fn record_outgoing(&mut self, now: Moment, first: usize) {
        if let Some(recording) = &mut self.recording {
            self.pace.outgoing.from(first).for_each(|(peer, bytes)| {
                recording.recorder.note_datagram(now, peer, false, bytes)
            });
        }
    }

    fn pass_events_on(&mut self, now: Moment) {
        self.pace.events.extend(self.server.events());
        for event in self.pace.events.drain(..) {
            self.pace.is_memory_unsaved |=
                matches!(event, Event::ChecksumsChanged | Event::BansChanged);
            self.reporter.report(&event, now);
            if let Some(recording) = &mut self.recording {
                recording.recorder.note_event(&event, self.server.memory());
            }
        }
    }
}
