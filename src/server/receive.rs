//! Takes a datagram in: finds its connection, decodes all of it, and only then acts.

use std::net::SocketAddr;

use super::connection::{Connection, Standing};
use super::{Counters, Diagnosis, DisconnectReason, Event, RpcError, Server, read_client_call};
use crate::base::{Facing, Moment};
use crate::game::{Match, Move, Seat, SeatRef};
use crate::replicate::View;
use crate::settings::profile::{ActorKind, RpcHandler};
use crate::ue3::handshake::{Line, read_lines};
use crate::ue3::wire::{Bunch, ChannelId, Datagram, Value, WireFormat};

#[derive(Debug)]
enum ClientMessage {
    Line(String),
    Quit,
    Closed(ChannelId),
    Call(Option<RpcHandler<usize>>),
    Move(Option<Move>),
    Loaded,
    Say { text: String, team: bool },
    Stall(Diagnosis),
    LongString,
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    heard: Vec<ClientMessage>,
    arguments: Vec<Value>,
}

impl Server {
    /// Only a first HELLO is answered at once, so that a flood cannot push it out before a tick.
    pub fn handle_datagram(
        &mut self,
        now: Moment,
        peer: SocketAddr,
        bytes: &[u8],
        mut transmit: impl FnMut(SocketAddr, &[u8]),
    ) {
        self.now = now;
        self.counters.datagrams_in += 1;
        self.counters.bytes_in += bytes.len() as u64;
        let routed = Datagram::parse(bytes, &self.rules.profile.wire)
            .ok()
            .and_then(|it| Some((it, self.route(peer, &it)?)));
        let Some((datagram, (index, is_new))) = routed else {
            self.counters.datagrams_dropped += 1;
            return;
        };
        self.receive(index, &datagram);
        if is_new {
            self.flush(index, &mut transmit);
        }
    }

    /// The connection's index, and whether the datagram has just opened it.
    fn route(&mut self, peer: SocketAddr, datagram: &Datagram) -> Option<(usize, bool)> {
        if let Some((index, _, known)) = self.connections.get_full(&peer) {
            // A fresh client counts from 0, so its id is compared as it is, without unwrapping.
            let is_behind = known
                .link
                .newest_received()
                .is_some_and(|newest| i64::from(datagram.packet_id) < newest.0);
            if !(is_behind && says_hello(datagram)) {
                return Some((index, false));
            }
            // Not acked either: a restarted client then repeats it, and a late copy needs no ack.
            if !known.liveness.has_stopped(self.now) {
                return None;
            }
            self.end(index, DisconnectReason::Restarted);
            self.forget(index);
        }
        (says_hello(datagram) && !self.is_closing).then(|| (self.connect(peer), true))
    }

    fn receive(&mut self, index: usize, datagram: &Datagram) {
        let (connection, limits) = (&mut self.connections[index], &self.rules.config.limits);
        if !connection.datagrams.take(self.now) {
            return self.end(index, DisconnectReason::Limit("datagrams a second"));
        }
        connection.traffic.note_received(datagram.size);
        connection.liveness.feel(datagram, self.now);
        let was_proven = connection.link.is_verified();
        let player = match &connection.standing {
            Standing::Playing { place, view } => self
                .matchmaker
                .get(place.in_match)
                .and_then(|game| Some((game, game.seat(place.seat)?, &**view))),
            _ => None,
        };
        let wire = &self.rules.profile.wire;
        let mut ear = RpcDecoder {
            player,
            wire,
            longest: limits.string_length,
            counters: &mut self.counters,
            out: &mut self.heard,
        };
        let outcome = connection.link.receive(self.now, datagram, |_, bunch| ear.hear(bunch));
        if !was_proven
            && connection.link.is_verified()
            && let Some(peer) = self.handshakes.remove(&(false, connection.id))
        {
            self.handshakes.insert((true, connection.id), peer);
        }
        let mut heard = std::mem::take(&mut self.heard.heard);
        for item in heard.drain(..) {
            self.act(index, item);
        }
        self.heard.heard = heard;
        match outcome {
            Ok(()) if was_proven => {}
            Ok(()) => self.admit(index),
            Err(fault) => self.end(index, DisconnectReason::Link(fault)),
        }
    }

    fn act(&mut self, index: usize, heard: ClientMessage) {
        let (connection, now) = (&mut self.connections[index], self.now);
        let place = connection.standing.place();
        let matchmaker = &mut self.matchmaker;
        match heard {
            _ if matches!(connection.standing, Standing::Closing { .. }) => {}
            ClientMessage::Line(text) => self.handle_line(index, Line::parse(&text)),
            ClientMessage::Quit => self.end(index, DisconnectReason::Quit),
            ClientMessage::LongString => {
                self.end(index, DisconnectReason::Limit("letters in a string"))
            }
            ClientMessage::Call(meaning) => connection.progress.note_call(meaning.as_ref(), now),
            ClientMessage::Stall(verdict) => report(connection, verdict, &mut self.events),
            ClientMessage::Closed(channel) => {
                if let Standing::Playing { place, view } = &mut connection.standing
                    && let Some(game) = matchmaker.get(place.in_match)
                    && let Some(class) = view.hide(channel, &game.world)
                {
                    report(
                        connection,
                        Diagnosis::ClosedChannel { class: class.into() },
                        &mut self.events,
                    );
                }
            }
            ClientMessage::Move(_) | ClientMessage::Loaded | ClientMessage::Say { .. } => {
                let Some(SeatRef { in_match, seat }) = place else { return };
                let Some(game) = matchmaker.get_mut(in_match) else { return };
                match heard {
                    ClientMessage::Move(step) => game.handle_move(seat, step, now, &mut self.mail),
                    ClientMessage::Say { text, team } => {
                        game.say(seat, &text, team, now, &mut self.mail)
                    }
                    _ => game.note_loaded(seat, now, &mut self.mail),
                }
            }
        }
    }
}

fn report(connection: &mut Connection, verdict: Diagnosis, events: &mut Vec<Event>) {
    if let Some(verdict) = connection.progress.report(verdict) {
        events.push(Event::Stalled { who: connection.who(), verdict });
    }
}

fn says_hello(datagram: &Datagram) -> bool {
    let first_line = datagram.greeting().and_then(|bunch| read_lines(bunch.payload).next()?.ok());
    first_line.is_some_and(|text| matches!(Line::parse(&text), Line::Hello { .. }))
}

/// Turns one connection's bunches into what they ask for, and counts the rest.
struct RpcDecoder<'a> {
    player: Option<(&'a Match, &'a Seat, &'a View)>,
    wire: &'a WireFormat,
    longest: usize,
    counters: &'a mut Counters,
    out: &'a mut Scratch,
}

impl RpcDecoder<'_> {
    fn hear(&mut self, bunch: Bunch) {
        let header = bunch.header;
        if header.channel == ChannelId::CONTROL {
            for line in read_lines(bunch.payload) {
                match line {
                    Ok(text) if text.chars().count() > self.longest => {
                        self.out.heard.push(ClientMessage::LongString)
                    }
                    Ok(text) => self.out.heard.push(ClientMessage::Line(text)),
                    Err(_) => self.counters.payloads_unreadable += 1,
                }
            }
            self.out.heard.extend(header.close.then_some(ClientMessage::Quit));
        } else if header.open {
            self.counters.payloads_refused += 1;
        } else {
            if !bunch.payload.is_empty() && self.hear_calls(bunch).is_none() {
                self.counters.payloads_refused += 1;
            }
            self.out.heard.extend(header.close.then_some(ClientMessage::Closed(header.channel)));
        }
    }

    /// Nothing if the client may not say this.
    fn hear_calls(&mut self, Bunch { header, mut payload }: Bunch) -> Option<()> {
        let (game, seat, view) = self.player?;
        let actor = view.actor_on(header.channel)?;
        let part =
            ActorKind::SEARCH_ORDER.into_iter().find(|&part| seat.actor(part) == Some(actor))?;
        let (cast, Scratch { heard, arguments }) = (&game.arena().cast, &mut *self.out);
        let class = cast.class(part);
        while !payload.is_empty() {
            let handle = match read_client_call(class, &mut payload, self.wire, arguments) {
                Ok(handle) => handle,
                Err(trouble) => {
                    heard.push(
                        Diagnosis::of_trouble(trouble, class)
                            .map_or(ClientMessage::Call(None), ClientMessage::Stall),
                    );
                    let is_forbidden = matches!(trouble, RpcError::WrongHandle(_));
                    self.counters.payloads_unreadable += u64::from(!is_forbidden);
                    return (!is_forbidden).then_some(());
                }
            };
            if arguments.iter().any(|it| {
                it.text().len() > self.longest && it.text().chars().count() > self.longest
            }) {
                heard.push(ClientMessage::LongString);
            }
            let meaning = cast.meaning(part, handle);
            heard.push(ClientMessage::Call(meaning));
            match meaning {
                Some(RpcHandler::Move { stamp, location, view, .. }) => {
                    let step = Move {
                        stamp: arguments[stamp].number() as f32,
                        location: arguments[location].vector().as_vec3(),
                        facing: Facing::from_view(arguments[view].number() as i32),
                    };
                    heard.push(ClientMessage::Move(Some(step.is_sane().then_some(step)?)));
                    self.counters.moves += 1;
                }
                Some(RpcHandler::OldMove) => heard.push(ClientMessage::Move(None)),
                Some(RpcHandler::Loaded) => heard.push(ClientMessage::Loaded),
                Some(RpcHandler::Say { text, team }) => {
                    heard.push(ClientMessage::Say { text: arguments[text].text().into(), team })
                }
                Some(RpcHandler::Spectating) | None => {
                    let (counts, name) =
                        (&mut self.counters.calls_unhandled, class.field(handle)?.name());
                    match counts.get_mut(name) {
                        Some(count) => *count += 1,
                        None => drop(counts.insert(name.into(), 1)),
                    }
                }
            }
        }
        Some(())
    }
}
