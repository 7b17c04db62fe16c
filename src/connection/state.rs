//! A connection's state, with its datagrams in and out, its deadlines and its end.

use std::net::SocketAddr;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::checksums::ReportedFile;
use super::traffic::Traffic;
use super::{
    ConnectionEvent, ConnectionId, Context, Counters, Diagnosis, DisconnectReason, Liveness,
    Progress, Who,
};
use crate::base::{Moment, TokenBucket, is_this_machine};
use crate::settings::config::AvatarId;
use crate::ue3::handshake::{Handshake, HandshakeState, Line, read_lines, send_line};
use crate::ue3::link::{Link, PacketBuffer, PacketWriter};
use crate::ue3::wire::{BitWriter, Bunch, BunchHeader, ChannelId, Datagram, WireFormat};

/// How long a last FAILURE is resent for.
const LINGER: Duration = Duration::from_secs(5);
/// After lag, this many seconds' worth of datagrams may arrive at once.
const BURST_SECONDS: f32 = 2.0;
/// A client has only three lines to say before it is admitted, and handshakes are cheap to forge.
const MAX_EARLY_IN_HANDSHAKE: usize = 8;

/// What a datagram brought for the connection itself.
#[derive(Debug)]
pub enum ControlMessage {
    Line(Line),
    Close(DisconnectReason),
}

/// For each datagram call [`Connection::receive`] and then [`Connection::handle_control`]. Each
/// tick call [`Connection::check`] and then flush. After any of them its state may have changed.
#[derive(Debug)]
pub struct Connection {
    pub id: ConnectionId,
    pub peer: SocketAddr,
    pub link: Link,
    pub liveness: Liveness,
    pub traffic: Traffic,
    pub progress: Progress,
    /// The name of its seat. `None` if it never had one.
    pub name: Option<String>,
    /// Of its seat, which it may outlast.
    pub avatar: Option<AvatarId>,
    datagrams: TokenBucket,
    pub(super) control_lines: TokenBucket,
    pub(super) handshake: Handshake,
    /// When the handshake's present state times out.
    pub(super) deadline: Moment,
    pub(super) checksums: Vec<(ReportedFile, i32)>,
    has_sent_line: bool,
}

impl Connection {
    /// `seed` is the server's.
    pub fn new(id: ConnectionId, peer: SocketAddr, seed: u64, context: &mut Context) -> Self {
        let (config, now) = (&context.settings.config, context.now);
        let max_early = config.limits.early_bunches.min(MAX_EARLY_IN_HANDSHAKE);
        let profile = &context.settings.profile;
        let skips_ids = profile.handshake.skip_packet_ids && !is_this_machine(peer.ip());
        let secret = skips_ids.then(|| id_secret(seed, peer, context.uptime));
        let mut link = Link::new(profile.wire, max_early, now).unverified(secret);
        link.limit_rate(config.limits.max_netspeed, config.tick(), now);
        // What the server may hold back must never be what gets a client dropped.
        link.limit_unacked(config.limits.unacked_bunches.div_ceil(2));
        let (datagrams, lines) =
            (config.limits.datagrams_a_second as f32, config.limits.control_lines as f32);
        context.events.push(ConnectionEvent::Opened { peer });
        Self {
            id,
            peer,
            link,
            liveness: Liveness::new(now),
            traffic: Traffic::new(now),
            progress: Progress::new(now),
            name: None,
            avatar: None,
            datagrams: TokenBucket::new(datagrams, datagrams * BURST_SECONDS, now),
            control_lines: TokenBucket::new(lines / 60.0, lines, now),
            handshake: Handshake::default(),
            deadline: now + config.limits.login_seconds,
            checksums: Vec::new(),
            has_sent_line: false,
        }
    }

    pub fn who(&self) -> Who {
        Who { id: self.id, peer: self.peer, name: self.name.clone() }
    }

    pub fn state(&self) -> &HandshakeState {
        self.handshake.state()
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.state(), HandshakeState::Closed)
    }

    /// Whether it is closed, and the client has been told why or is no longer waited for.
    pub fn is_finished(&self, now: Moment) -> bool {
        self.is_closed() && (now >= self.deadline || self.link.is_settled(ChannelId::CONTROL))
    }

    /// Takes a datagram's acks, and hands `decode` its actor bunches. Acts on no bunch.
    #[inline]
    pub fn receive(
        &mut self,
        datagram: &Datagram,
        context: &mut Context,
        mut decode: impl FnMut(Bunch, &mut Counters),
    ) -> Vec<ControlMessage> {
        let (now, counters) = (context.now, &mut context.counters);
        if !self.datagrams.take(now) {
            return vec![ControlMessage::Close(DisconnectReason::Limit("datagrams a second"))];
        }
        self.traffic.note_received(datagram.size);
        self.liveness.note_datagram(datagram, now);
        self.progress.note_datagram(datagram.has_ack, now);
        let (mut messages, max_letters) =
            (Vec::new(), context.settings.config.limits.string_length);
        let outcome = self.link.receive(now, datagram, |_, bunch| match bunch.header.channel {
            ChannelId::CONTROL => decode_control(bunch, max_letters, counters, &mut messages),
            _ => decode(bunch, counters),
        });
        if outcome.is_err() {
            messages.push(ControlMessage::Close(DisconnectReason::TooManyEarly));
        }
        messages
    }

    /// Reports a stall, and closes the connection if it is past a deadline or a limit.
    /// `calls_waiting` are reliable calls that the link has yet to be given.
    #[inline]
    pub fn check(&mut self, calls_waiting: usize, context: &mut Context) {
        if self.is_closed() {
            return;
        }
        let (config, now) = (&context.settings.config, context.now);
        let silence = self.link.silence(now);
        let diagnosis = self.progress.check(config.stall_seconds.0);
        let reason = match self.state() {
            _ if self.link.unacked() + calls_waiting > config.limits.unacked_bunches => {
                Some(DisconnectReason::TooManyUnacked)
            }
            HandshakeState::Joined if silence >= config.limits.silence_seconds.0 => {
                Some(DisconnectReason::Silent)
            }
            _ if now < self.deadline => None,
            HandshakeState::Joined => self.name.is_none().then_some(DisconnectReason::NoGameFiles),
            HandshakeState::Loading => Some(DisconnectReason::Late { line: "JOIN" }),
            HandshakeState::AwaitingSeat(_) => Some(DisconnectReason::Late { line: "ack" }),
            _ => Some(DisconnectReason::Late { line: "LOGIN" }),
        };
        self.report(diagnosis, context);
        reason.into_iter().for_each(|reason| self.close(reason, context));
    }

    /// Reports `diagnosis`, unless one of its kind was reported before.
    pub fn diagnose(&mut self, diagnosis: Diagnosis, context: &mut Context) {
        let new = self.progress.record(diagnosis);
        self.report(new, context);
    }

    #[inline]
    pub(super) fn report(&self, diagnosis: Option<Diagnosis>, context: &mut Context) {
        if let Some(diagnosis) = diagnosis {
            context.events.push(ConnectionEvent::Diagnosed { who: self.who(), diagnosis });
        }
    }

    /// The server stood still for `span`. What the client sent meanwhile is about to come at once.
    pub fn note_server_pause(&mut self, span: Duration, now: Moment) {
        self.datagrams.grant(span, now);
        self.control_lines.grant(span, now);
    }

    /// Tells the client why, if it is there to be told. Flush on until [`Connection::is_finished`].
    pub fn close(&mut self, reason: DisconnectReason, context: &mut Context) {
        use DisconnectReason::*;
        if self.is_closed() {
            return;
        }
        self.handshake.close();
        self.link.drop_actor_bunches();
        self.deadline = context.now;
        if matches!(reason, Quit | Silent | Restarted | Late { .. }) {
            let diagnosis = self.progress.finish();
            self.report(diagnosis, context);
        }
        if reason.is_sent_to_client() {
            let profile = &context.settings.profile;
            self.send_line(
                &profile.handshake.failure_line.replace("{reason}", &reason.to_string()),
                &profile.wire,
            );
            self.link.send(
                BunchHeader { close: true, ..BunchHeader::on(ChannelId::CONTROL) },
                &BitWriter::default(),
            );
            self.deadline = context.now + LINGER;
            context.counters.refusals += u64::from(self.name.is_none());
        }
        context.events.push(ConnectionEvent::Closed { who: self.who(), reason });
    }

    pub(super) fn send_line(&mut self, line: &str, wire: &WireFormat) {
        let is_first = !std::mem::replace(&mut self.has_sent_line, true);
        send_line(&mut self.link, wire, line, is_first && wire.control_open_flag);
    }

    /// Sends acks and control lines.
    pub fn flush(&mut self, context: &mut Context, transmit: &mut dyn FnMut(SocketAddr, &[u8])) {
        let now = context.now;
        self.flush_with(context, transmit, |link, buffer, transmit| {
            PacketWriter::flush(link, now, buffer, transmit)
        });
    }

    /// Lets `write` fill the datagrams.
    #[inline]
    pub fn flush_with(
        &mut self,
        context: &mut Context,
        transmit: &mut dyn FnMut(SocketAddr, &[u8]),
        write: impl FnOnce(&mut Link, &mut PacketBuffer, &mut dyn FnMut(&[u8])),
    ) {
        write(&mut self.link, &mut context.buffer, &mut |bytes| {
            context.counters.datagrams_out += 1;
            context.counters.bytes_out += bytes.len() as u64;
            self.traffic.note_sent(bytes.len());
            transmit(self.peer, bytes);
        });
    }
}

/// A replay derives the same secret, and no peer can work out another's from its own.
fn id_secret(seed: u64, peer: SocketAddr, opened_at: Moment) -> u64 {
    let digest = Sha256::digest(format!("{seed} {peer} {}", opened_at.elapsed().as_micros()));
    digest.iter().fold(0, |secret, &byte| secret << 8 | u64::from(byte))
}

#[cold]
fn decode_control(
    bunch: Bunch,
    max_letters: usize,
    counters: &mut Counters,
    messages: &mut Vec<ControlMessage>,
) {
    for line in read_lines(bunch.payload) {
        match line {
            Ok(text) if text.chars().count() > max_letters => {
                messages.push(ControlMessage::Close(DisconnectReason::LONG_STRING))
            }
            Ok(text) => messages.push(ControlMessage::Line(Line::parse(&text))),
            Err(_) => counters.payloads_unreadable += 1,
        }
    }
    messages.extend(bunch.header.close.then_some(ControlMessage::Close(DisconnectReason::Quit)));
}
