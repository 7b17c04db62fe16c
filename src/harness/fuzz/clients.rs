//! The targets for what a client can send.

use std::sync::LazyLock;

use super::Session;
use super::loopback::{Loopback, Setup};
use crate::client::State;
use crate::connection::Counters;
use crate::ue3::handshake::{Line, read_lines, send_line};
use crate::ue3::link::{Link, PacketBuffer, PacketWriter};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, Datagram};

/// Short phases, so that a session sees matches begin and end.
const FIGHT: &str = r#"(config: (mode: "PracticeBloodbath", seats: 4, tick_rate: 10,
    countdown_seconds: 0.1, time_limit_seconds: 8, intermission_seconds: 0.5, wait_seconds: 0.5,
    grace_seconds: 0.5, stall_seconds: 0.5))"#;
const OPEN: &str = "(config: (seats: 3, stall_seconds: 0.1))";
const STRICT: &str = r#"(config: (walk_ins: false, checksums: Enforce, stall_seconds: 0.1,
    reservations: [(avatar_id: 1, name: "Wren", session_key: "a3f9c1")]))"#;
const MAX_PIECES: usize = 4;
const MAX_LINES: usize = 16;
const STRANGER: usize = 2;

static FIGHTS: LazyLock<Setup> = LazyLock::new(|| Setup::new(FIGHT, |_| ()));
static WALKS: LazyLock<[Setup; 2]> =
    LazyLock::new(|| [OPEN, STRICT].map(|it| Setup::new(it, |_| ())));

/// Cuts the input into pieces, each a byte of switches, a byte of length and that many bytes.
/// The top bit of the switches adds 256 to the length.
fn pieces(mut input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[switches, length], rest) = input.split_first_chunk()?;
        let length = usize::from(length) + 256 * usize::from(switches >> 7);
        let piece;
        (piece, input) = rest.split_at(length.min(rest.len()));
        Some((switches, piece))
    })
    .take(MAX_PIECES)
}

/// The fuzzed player comes back if an earlier input has ended its connection.
fn rejoin(loopback: &mut Loopback) {
    loopback.strays.clear();
    if matches!(loopback.clients[0].state(), State::Failed(_) | State::Left) {
        loopback.start_client(0);
    }
}

/// Datagrams into a fight of two players. Switches: bit 0, from a stranger's address instead of the
/// player's; bit 1, a tick then passes; bit 2, the player's client gets it too, as if from the server.
pub struct Datagrams(Loopback);

impl Session for Datagrams {
    type Outcome = Counters;
    const INPUTS: usize = 200;

    fn start() -> Self {
        Self(Loopback::with_two_players(&FIGHTS))
    }

    fn feed(&mut self, input: &[u8]) -> Counters {
        let Self(loopback) = self;
        rejoin(loopback);
        for (switches, bytes) in pieces(input) {
            loopback.send(if switches & 1 == 0 { 0 } else { STRANGER }, bytes);
            if switches & 4 != 0 {
                loopback.clients[0].handle_datagram(loopback.now, bytes);
            }
            loopback.run((switches >> 1 & 1).into());
        }
        loopback.server.counters().clone()
    }
}

/// Well-framed reliable bunches from a player in a fight, and then a tick. Switches: bits 0 to 2,
/// the channel less one; bits 3 to 5, how many bits of the last byte are left off.
pub struct ActorPayloads(Loopback);

impl Session for ActorPayloads {
    type Outcome = Counters;
    const INPUTS: usize = 200;

    fn start() -> Self {
        Self(Loopback::with_two_players(&FIGHTS))
    }

    fn feed(&mut self, input: &[u8]) -> Counters {
        let Self(loopback) = self;
        rejoin(loopback);
        let max_bytes = FIGHTS.settings.profile.wire.max_payload_bits() / 8;
        for (switches, bytes) in pieces(input) {
            let mut payload = BitWriter::default();
            if let Some((&last, whole)) = bytes[..bytes.len().min(max_bytes)].split_last() {
                whole.iter().for_each(|&byte| payload.bits(byte.into(), 8));
                let left_off = switches >> 3 & 7;
                payload.bits((last & 0xFF >> left_off).into(), (8 - left_off).into());
            }
            let channel = ChannelId(u16::from(switches & 7) + 1);
            loopback.clients[0].link.send(BunchHeader::on(channel), &payload);
        }
        loopback.run(1);
        loopback.server.counters().clone()
    }
}

/// Lines of text after an honest HELLO, over a working link. An odd first byte picks a server with
/// reservations and enforced checksums. Returns the server's lines.
pub fn control_lines(input: &[u8]) -> Vec<String> {
    let Some((&first, text)) = input.split_first() else { return Vec::new() };
    let setup = &WALKS[usize::from(first & 1)];
    let settings = &setup.settings;
    let (mut loopback, wire) = (Loopback::new(setup), settings.profile.wire);
    let (mut link, mut buffer) = (Link::new(wire, 256, loopback.now), PacketBuffer::default());
    let version = settings.profile.handshake.version;
    let hello = Line::Hello { oldest: version, version }.to_string();
    let (text, mut answers) = (String::from_utf8_lossy(text), Vec::new());
    let lines = [hello.as_str()].into_iter().chain(text.split('\n')).chain(["", ""]);
    for (position, line) in lines.take(MAX_LINES).enumerate() {
        if !line.is_empty() {
            send_line(&mut link, &wire, &line[..line.floor_char_boundary(512)], position == 0);
        }
        PacketWriter::flush(&mut link, loopback.now, &mut buffer, &mut |bytes| {
            loopback.send(0, bytes)
        });
        loopback.run(1);
        for bytes in std::mem::take(&mut loopback.strays) {
            let datagram = Datagram::parse(&bytes, &wire).expect("the loopback has checked it");
            let outcome = link.receive(loopback.now, &datagram, |_, bunch| {
                if bunch.header.channel == ChannelId::CONTROL {
                    let lines = read_lines(bunch.payload);
                    answers.extend(lines.map(|line| line.expect("the server's lines are whole")));
                }
            });
            outcome.expect("nothing comes early on a perfect link");
        }
    }
    answers
}
