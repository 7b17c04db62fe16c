//! Drives the server from a real socket and a real clock.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::sync::{mpsc, oneshot};

use super::clock::Clock;
use super::probing::Probing;
use super::recording::Recording;
use super::report::Reporter;
use super::saver::Saver;
use super::socket::{Backlog, Route, Socket};
use super::storage::Storage;
use crate::base::{Batch, Moment};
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
/// Nothing is answered before the next tick anyway, so datagrams gather for this long, and the
/// thread does not wake for each.
const BATCHING_DELAY: Duration = Duration::from_millis(2);
/// With no connection, and no datagram for this long, the thread wakes only to tick.
const SILENCE_BEFORE_IDLE: Duration = Duration::from_secs(1);
/// Batches that are read before the clock is looked at again.
const MAX_BATCHES_PER_TURN: usize = 32;

/// Lets a channel wake the game's thread, which runs no async runtime.
struct Unparker(Thread);

impl Wake for Unparker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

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
    /// The route of the latest datagram.
    route: Option<Route>,
    events: Vec<Event>,
    is_state_unsaved: bool,
    next_handover: Moment,
    /// When bans and mutes were last looked at for their end, in seconds since 1970.
    expired_at: i64,
    idle_from: Moment,
    /// A period counts as late once, however many of its ticks are.
    late_until: Moment,
}

impl GameLoop {
    /// `stop` gives its reason. Fails if anything could not be written before the end.
    pub fn run(
        mut self,
        mut requests: mpsc::Receiver<Request>,
        mut stop: oneshot::Receiver<&'static str>,
    ) -> Result<()> {
        super::process::ask_for_fine_timers();
        if let Some(storage) = &mut self.storage {
            storage.restore(&mut self.server);
        }
        self.dispatch_events(Moment::START);
        let waker = Waker::from(Arc::new(Unparker(thread::current())));
        let mut task = Context::from_waker(&waker);
        let mut deadline = None;
        loop {
            let had_message = self.take_message(&mut requests, &mut task);
            let backlog = self.turn();
            match deadline {
                Some(end) if !self.server.has_connections() || self.clock.now() >= end => break,
                Some(_) => {}
                None => {
                    let is_drained = self.server.is_drained();
                    let reason =
                        is_drained.then_some("the drain is complete").or(stop.try_recv().ok());
                    deadline = reason.map(|reason| self.shut_down(reason));
                }
            }
            if !had_message && backlog == Backlog::Empty {
                self.wait();
            }
        }
        self.finish()
    }

    /// Takes an answer of the store's or a request of a page's. Returns false if there was none.
    fn take_message(&mut self, requests: &mut mpsc::Receiver<Request>, task: &mut Context) -> bool {
        if let Some(answer) = self.storage.as_mut().and_then(|storage| storage.poll_answer(task)) {
            // It is refused if its match has closed meanwhile.
            self.input(answer);
        } else if let Poll::Ready(Some(request)) = requests.poll_recv(task) {
            self.answer(request);
        } else {
            return false;
        }
        true
    }

    /// Sleeps until the socket should be read again, a tick is due or a message comes.
    fn wait(&self) {
        let now = self.clock.now();
        let until_tick = self.server.next_tick().since(now);
        let is_idle = !self.server.has_connections() && now >= self.state.idle_from;
        thread::park_timeout(if is_idle { until_tick } else { until_tick.min(BATCHING_DELAY) });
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
        self.clock.now().max(self.server.uptime()).min(Moment::START + last)
    }

    /// Reads the socket, and runs the ticks that are due.
    fn turn(&mut self) -> Backlog {
        self.server.report_calls(self.calls.wanted());
        let is_empty = (0..MAX_BATCHES_PER_TURN).any(|_| self.receive() == Backlog::Empty);
        let now = self.skip_missed_ticks();
        while self.server.next_tick() <= now {
            self.tick();
        }
        if is_empty { Backlog::Empty } else { Backlog::Unknown }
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

    fn receive(&mut self) -> Backlog {
        let mut incoming = std::mem::take(&mut self.state.incoming);
        let backlog = self.socket.receive(&mut incoming);
        // This comes first, or what has piled up meanwhile would count against its senders.
        self.skip_missed_ticks();
        let now = self.stamp();
        for (route, bytes) in incoming.iter() {
            self.handle_datagram(now, route, bytes);
        }
        if !incoming.is_empty() {
            self.state.idle_from = now + SILENCE_BEFORE_IDLE;
        }
        self.socket.send(&mut self.state.outgoing);
        self.state.incoming = incoming;
        backlog
    }

    fn handle_datagram(&mut self, now: Moment, route: Route, bytes: &[u8]) {
        let outgoing = &mut self.state.outgoing;
        let earlier_replies = outgoing.len();
        self.server.handle_datagram(now, route.peer, bytes, |to, reply| outgoing.push(to, reply));
        if self.server.has_events() {
            self.state.route = Some(route);
            self.dispatch_events(now);
        }
        if let Some(recording) = &mut self.recording {
            recording.recorder.note_datagram(now, route.peer, true, bytes);
            self.record_outgoing(now, earlier_replies);
        }
        if let Some(probing) = &mut self.probing {
            probing.probe.note_datagram(route.peer, bytes);
            self.step_probe(now);
        }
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
        let period = self.server.settings().config.tick();
        if self.clock.now().since(now) > period / 2 && now >= self.state.late_until {
            self.state.late_until = now.next_multiple_of(period);
            self.late_ticks.fetch_add(1, Ordering::Relaxed);
        }
        self.server.tick(|peer, bytes| self.state.outgoing.push(peer, bytes));
        self.record_outgoing(now, 0);
        self.socket.send(&mut self.state.outgoing);
        self.dispatch_events(now);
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
            for (peer, bytes) in self.state.outgoing.iter().skip(first) {
                recording.recorder.note_datagram(now, peer, false, bytes);
            }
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
