//! Drives the server from a real socket and a real clock.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::sync::mpsc;

use super::batch::Batch;
use super::clock::Clock;
use super::probing::Probing;
use super::recording::Recording;
use super::report::Reporter;
use super::saver::Saver;
use super::socket::{BATCH, Route, Socket};
use super::storage::Storage;
use crate::base::Moment;
use crate::connection::ConnectionEvent;
use crate::matches::MatchEvent;
use crate::server::{AdminCommand, Event, Input, Server};
use crate::web::Request;
use crate::web::admin::CallStream;

/// Ticks that are later than this are dropped instead of run in a rush.
const MAX_LATENESS: Duration = Duration::from_millis(500);
/// How often recordings and state are handed to their threads.
const HANDOVER_INTERVAL: Duration = Duration::from_millis(100);
/// How long clients get to ack the last FAILURE.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// Nothing is answered before the next tick anyway, so a busy server lets datagrams gather for
/// this long rather than wake for each.
const BATCHING_DELAY: Duration = Duration::from_millis(2);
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
    pub storage: Option<Storage>,
    pub probing: Option<Probing>,
    pub late_ticks: Arc<AtomicU64>,
    pub calls: CallStream,
    pub state: LoopState,
}

#[derive(Debug, Default)]
pub struct LoopState {
    incoming: Batch<Route>,
    outgoing: Batch<SocketAddr>,
    /// Of the latest datagram.
    route: Option<Route>,
    events: Vec<Event>,
    is_state_unsaved: bool,
    next_handover: Moment,
    /// When bans and mutes were last looked at for their end, in seconds since 1970.
    expired_at: i64,
    datagrams_this_tick: usize,
    datagrams_last_tick: usize,
}

impl GameLoop {
    /// `stop` gives its reason. Fails if anything could not be written before the end.
    pub async fn run(
        mut self,
        mut requests: mpsc::Receiver<Request>,
        stop: impl Future<Output = &'static str>,
    ) -> Result<()> {
        self.storage.iter_mut().for_each(|it| it.restore(&mut self.server));
        self.dispatch_events(Moment::START);
        let mut stop = std::pin::pin!(stop);
        let mut timer = std::pin::pin!(tokio::time::sleep(Duration::ZERO));
        let mut deadline = None;
        loop {
            tokio::select! {
                biased;
                reason = &mut stop, if deadline.is_none() => deadline = Some(self.shut_down(reason)),
                () = &mut timer => {}
                Some(answer) = async { self.storage.as_mut()?.next_answer().await } => {
                    // It is refused if its match has closed meanwhile.
                    self.input(answer);
                }
                Some(request) = requests.recv() => self.answer(request),
                _ = self.socket.readable() => {}
            }
            let next_tick = self.server.next_tick();
            self.turn();
            if deadline.is_none() && self.server.is_drained() {
                deadline = Some(self.shut_down("the drain is complete"));
            }
            if self.server.next_tick() != next_tick || timer.is_elapsed() {
                timer.as_mut().reset(self.clock.instant(self.server.next_tick()).into());
            }
            if deadline.is_some_and(|deadline| {
                !self.server.has_connections() || self.clock.now() >= deadline
            }) {
                break;
            }
        }
        self.finish()
    }

    fn finish(self) -> Result<()> {
        let outcomes = [
            self.storage.map(Storage::finish),
            self.saver.map(|saver| saver.finish(self.server.persistent_state())),
            self.recording.map(Recording::finish),
        ];
        let errors = outcomes.into_iter().flatten().filter_map(Result::err);
        let losses: Vec<_> = errors.map(|error| format!("{error:#}")).collect();
        ensure!(losses.is_empty(), "{}", losses.join("\n"));
        Ok(())
    }

    /// Returns how long to wait for the clients' acks.
    fn shut_down(&mut self, reason: &str) -> Moment {
        tracing::info!("shutting down: {reason}");
        self.input(Input::Command(AdminCommand::Shutdown));
        self.clock.now() + CLOSE_TIMEOUT
    }

    /// For an input whose refusal changes nothing.
    fn input(&mut self, input: Input) {
        let now = self.stamp();
        let _ = self.server.handle_input(now, input);
        self.dispatch_events(now);
    }

    /// The time, held back to just before the next tick if that is overdue. What arrived before
    /// a tick is then handled before it, and a replay puts the two in the same order.
    fn stamp(&self) -> Moment {
        let last = self.server.next_tick().elapsed().saturating_sub(Duration::from_micros(1));
        self.clock.now().min(Moment::START + last)
    }

    fn turn(&mut self) {
        self.server.report_calls(self.calls.wanted());
        let mut is_drained = false;
        for _ in 0..BATCHES_A_TURN {
            is_drained = self.receive() < BATCH;
            if is_drained {
                break;
            }
        }
        let now = self.skip_missed_ticks();
        while self.server.next_tick() <= now {
            self.tick();
        }
        if is_drained && self.state.datagrams_last_tick >= BUSY_DATAGRAMS_A_TICK {
            std::thread::sleep(BATCHING_DELAY.min(self.server.next_tick().since(self.clock.now())));
        }
    }

    /// Tells the server if the process has been held up. Returns the time.
    fn skip_missed_ticks(&mut self) -> Moment {
        let now = self.clock.now();
        if now.since(self.server.next_tick()) > MAX_LATENESS {
            let _ = self.server.handle_input(self.stamp(), Input::SkipTo(now));
            self.dispatch_events(now);
        }
        now
    }

    /// Returns how many datagrams there were.
    fn receive(&mut self) -> usize {
        let mut incoming = std::mem::take(&mut self.state.incoming);
        self.socket.receive(&mut incoming);
        // First, or what has piled up meanwhile would count against its senders.
        self.skip_missed_ticks();
        let now = self.stamp();
        self.server.prefetch(incoming.from(0).map(|(route, _)| route.peer));
        for (route, bytes) in incoming.from(0) {
            let (peer, replies) = (route.peer, self.state.outgoing.len());
            self.state.route = Some(route);
            self.server
                .handle_datagram(now, peer, bytes, |to, reply| self.state.outgoing.push(to, reply));
            self.dispatch_events(now);
            if let Some(recording) = &mut self.recording {
                recording.recorder.note_datagram(now, peer, true, bytes);
            }
            self.record_outgoing(now, replies);
            if let Some(probing) = &mut self.probing {
                probing.probe.note_datagram(peer, bytes);
                self.step_probe(now);
            }
        }
        self.socket.send(&mut self.state.outgoing);
        self.state.datagrams_this_tick += incoming.len();
        self.state.incoming = incoming;
        self.state.incoming.len()
    }

    fn step_probe(&mut self, now: Moment) {
        let Some(probing) = &mut self.probing else { return };
        probing.probe.step(&mut self.server, now);
        probing.report();
        self.dispatch_events(now);
    }

    fn tick(&mut self) {
        self.step_probe(self.stamp());
        let now = self.server.next_tick();
        if self.clock.now().since(now) > self.server.settings().config.tick() / 2 {
            self.late_ticks.fetch_add(1, Ordering::Relaxed);
        }
        self.server.tick(|peer, bytes| self.state.outgoing.push(peer, bytes));
        self.record_outgoing(now, 0);
        self.socket.send(&mut self.state.outgoing);
        self.dispatch_events(now);
        self.state.datagrams_last_tick = std::mem::take(&mut self.state.datagrams_this_tick);
        if now >= self.state.next_handover {
            self.state.next_handover = now + HANDOVER_INTERVAL;
            self.recording.iter_mut().for_each(Recording::hand_over);
            self.reporter.catch_up(now);
            self.expire_restrictions();
            self.save();
        }
    }

    fn expire_restrictions(&mut self) {
        let now = jiff::Timestamp::now().as_second();
        if std::mem::replace(&mut self.state.expired_at, now) != now {
            self.input(Input::Command(AdminCommand::Expire(now)));
        }
    }

    fn save(&mut self) {
        if let (true, Some(saver)) = (self.state.is_state_unsaved, &self.saver) {
            self.state.is_state_unsaved = !saver.offer(self.server.persistent_state(), None);
        }
    }

    fn answer(&mut self, request: Request) {
        // A caller that has gone away needs no answer.
        match request {
            Request::Query(answer) => answer(&self.server),
            Request::Command(command, reply) => {
                let now = self.stamp();
                let outcome = self.server.handle_command(now, command);
                self.dispatch_events(now);
                drop(reply.send(outcome));
            }
            Request::SaveState(waiter) => match &self.saver {
                Some(saver) => _ = saver.offer(self.server.persistent_state(), Some(waiter)),
                None => drop(waiter.send(Ok(()))),
            },
        }
    }

    fn record_outgoing(&mut self, now: Moment, first: usize) {
        if let Some(recording) = &mut self.recording {
            self.state.outgoing.from(first).for_each(|(peer, bytes)| {
                recording.recorder.note_datagram(now, peer, false, bytes)
            });
        }
    }

    fn dispatch_events(&mut self, now: Moment) {
        self.state.events.extend(self.server.events());
        for event in self.state.events.drain(..) {
            match event {
                Event::Connection(ConnectionEvent::Opened { .. }) => {
                    self.state.route.into_iter().for_each(|route| self.socket.answer_by(route))
                }
                Event::Connection(ConnectionEvent::Removed { peer }) => self.socket.forget(peer),
                Event::Connection(ConnectionEvent::ChecksumsChanged)
                | Event::RestrictionsChanged => self.state.is_state_unsaved = true,
                _ => {}
            }
            self.probing.iter_mut().for_each(|it| it.probe.note_event(&event));
            if !self.probing.as_ref().is_some_and(|it| it.covers(&event)) {
                self.reporter.report(&event, self.server.settings(), now);
            }
            if let Some(recording) = &mut self.recording {
                recording.recorder.note_event(&event, &self.server);
            }
            match (event, &self.storage) {
                (Event::Match { event: MatchEvent::ClientCall(call), .. }, _) => {
                    self.calls.publish(*call)
                }
                (event, Some(storage)) => storage.take_event(event),
                (_, None) => {}
            }
        }
    }
}
