//! Replaces session keys and addresses, each by the same stand-in wherever it occurs, so that a
//! recording still replays and a log still reads.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use regex_lite::{Captures, Regex};

use super::frame::{CaptureError, Frame};
use super::header::Header;
use super::pcapng::{begin, write_frame};
use super::read::Capture;
use crate::base::text::same;
use crate::base::{Endpoint, HostName};
use crate::connection::Restriction;
use crate::matches::{Claim, Guest};
use crate::server::{AdminCommand, Input, SeatPlan};
use crate::settings::Sources;
use crate::settings::config::{AdminAddress, Reservation, SessionKey};
use crate::settings::profile::Profile;
use crate::ue3::handshake::{Line, read_lines};
use crate::ue3::wire::{
    BitReader, BitWriter, Bunch, ChannelId, Datagram, PACKET_ID_BITS, Record, WireFormat,
    write_ack, write_text,
};

/// The ranges that are set aside for tests and for documentation.
const FIRST_V4: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
const FIRST_V6: Ipv6Addr = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1);
/// A shorter key could be any word of a text.
const MIN_KEY_IN_TEXT: usize = 6;

#[derive(Debug, Default)]
pub struct Redactor {
    addresses: HashMap<IpAddr, IpAddr>,
    /// The server counts seats by IPv6 network, so addresses that share one still do.
    networks: HashMap<u64, u64>,
    keys: HashMap<String, String>,
    /// The names that LOGIN's key has had.
    key_options: Vec<String>,
}

impl Redactor {
    /// A recording that is cut short, as a running server's can be, is copied up to the cut.
    pub fn recording(
        &mut self,
        mut header: Header,
        capture: &mut Capture,
    ) -> Result<Vec<u8>, CaptureError> {
        let wire = Profile::with(&header.sources.profile).wire;
        wire.validate().map_err(io::Error::other)?;
        self.key_options.push(Profile::embedded().handshake.key_option.clone());
        self.sources(&mut header.sources);
        header.server = self.socket(header.server);
        header.state.bans = header.state.bans.iter().map(|&it| self.address(it)).collect();
        let mut blocks = begin(&header)?;
        let outcome = capture.read(|mut frame| {
            for input in frame.inputs.iter_mut().flat_map(|recorded| &mut recorded.input) {
                self.input(input);
            }
            let bytes =
                Datagram::parse(frame.bytes, &wire).ok().and_then(|it| self.datagram(&it, &wire));
            let (from, to) = (self.socket(frame.from), self.socket(frame.to));
            write_frame(
                &mut blocks,
                &Frame { from, to, bytes: bytes.as_deref().unwrap_or(frame.bytes), ..frame },
            )
        });
        match outcome {
            Ok(()) | Err(CaptureError::Truncated(_)) => Ok(blocks),
            Err(error) => Err(error),
        }
    }

    /// Replaces every address, and the keys that have been met so far.
    pub fn text(&mut self, text: &str) -> String {
        let pattern =
            Regex::new(r"[0-9a-fA-F]*:[0-9a-fA-F:]*:([0-9a-fA-F.]*[0-9a-fA-F])?|\d+(\.\d+){3}")
                .expect("the pattern is valid");
        // A colon after an address belongs to the sentence.
        let replace = |found: &Captures| {
            let forms = [Some(&found[0]), found[0].strip_suffix(':')].into_iter().flatten();
            let mut addresses =
                forms.filter_map(|form| Some((form.parse().ok()?, &found[0][form.len()..])));
            addresses.next().map_or(found[0].into(), |(address, rest)| {
                format!("{}{rest}", self.address(address))
            })
        };
        let text = pattern.replace_all(text, replace).into_owned();
        let mut keys: Vec<_> =
            self.keys.iter().filter(|(key, _)| key.len() >= MIN_KEY_IN_TEXT).collect();
        keys.sort_by_key(|(key, _)| std::cmp::Reverse(key.len()));
        keys.into_iter().fold(text, |text, (key, stand_in)| text.replace(key, stand_in))
    }

    /// The stand-in has the key's length, so that every datagram keeps its size.
    pub fn key(&mut self, key: &str) -> String {
        let length = key.chars().count();
        let mut number = self.keys.values().filter(|it| it.len() == length).count() as u32;
        let mut digit = || {
            let lowest = number % 36;
            number /= 36;
            char::from_digit(lowest, 36)
        };
        self.keys
            .entry(key.into())
            .or_insert_with(|| (0..length).filter_map(|_| digit()).collect())
            .clone()
    }

    fn address(&mut self, address: IpAddr) -> IpAddr {
        let count = self.addresses.len() as u32;
        match address {
            _ if address.to_canonical().is_loopback() || address.is_unspecified() => address,
            IpAddr::V4(_) => *self
                .addresses
                .entry(address)
                .or_insert(Ipv4Addr::from_bits(FIRST_V4.to_bits() + count).into()),
            IpAddr::V6(wide) if let Some(narrow) = wide.to_ipv4_mapped() => {
                match self.address(narrow.into()) {
                    IpAddr::V4(stand_in) => stand_in.to_ipv6_mapped().into(),
                    other => other,
                }
            }
            IpAddr::V6(wide) => {
                let networks = self.networks.len() as u64;
                let network =
                    *self.networks.entry((wide.to_bits() >> 64) as u64).or_insert(networks);
                let stand_in = FIRST_V6.to_bits() + (u128::from(network) << 64) + u128::from(count);
                *self.addresses.entry(address).or_insert(Ipv6Addr::from_bits(stand_in).into())
            }
        }
    }

    fn socket(&mut self, address: SocketAddr) -> SocketAddr {
        SocketAddr::new(self.address(address.ip()), address.port())
    }

    fn endpoint(&mut self, Endpoint { host, .. }: &mut Endpoint) {
        *host = match host {
            Some(HostName::Ip(ip)) => Some(HostName::Ip(self.address(*ip))),
            _ => None,
        };
    }

    fn sources(&mut self, Sources { config, profile, .. }: &mut Sources) {
        self.endpoint(&mut config.bind);
        if let AdminAddress::At(address) = &mut config.admin {
            self.endpoint(address);
        }
        self.key_options.extend(profile.handshake.as_ref().and_then(|it| it.key_option.clone()));
    }

    fn reservation(&mut self, reservation: &mut Reservation) {
        if let Some(key) = &mut reservation.session_key {
            *key = SessionKey::new(self.key(key.reveal()));
        }
    }

    fn input(&mut self, input: &mut Input) {
        match input {
            Input::Command(command) => self.command(command),
            Input::CarryOver(plan) => self.plan(plan),
            Input::MetBan { address } | Input::MetMute { address, .. } => {
                *address = self.address(*address)
            }
            Input::Character { .. } | Input::SkipTo(_) | Input::MetMembersName(_) => {}
        }
    }

    fn plan(&mut self, plan: &mut SeatPlan) {
        for Guest { reservation, claim } in &mut plan.guests {
            self.reservation(reservation);
            if let Claim::WalkIn { address, .. } = claim {
                *address = self.address(*address);
            }
        }
    }

    fn command(&mut self, command: &mut AdminCommand) {
        use AdminCommand::*;
        match command {
            Reserve { party, .. } => {
                for reservation in party {
                    self.reservation(reservation);
                }
            }
            Place(plan) => self.plan(plan),
            Kick { peer } => *peer = self.socket(*peer),
            // A recording has no ranges.
            Unban { address, .. } | Unmute { address, .. } => {
                *address = self.address(address.first()).into()
            }
            Restrict(_, Restriction { address, reason, .. }) => {
                *address = self.address(address.first()).into();
                *reason = None;
            }
            Reload { sources, .. } => self.sources(sources),
            ProtectNames { .. }
            | AddBot { .. }
            | Release { .. }
            | Withdraw { .. }
            | Expire(_)
            | Drain { .. }
            | Announce { .. }
            | Start { .. }
            | End { .. }
            | Set { .. }
            | Call { .. }
            | Spawn { .. }
            | Destroy { .. }
            | Teleport { .. }
            | Show { .. }
            | Shutdown => {}
        }
    }

    /// `None` if it holds no key.
    fn datagram(&mut self, datagram: &Datagram, wire: &WireFormat) -> Option<Vec<u8>> {
        let (mut out, mut is_changed) = (BitWriter::default(), false);
        out.bits(datagram.packet_id.into(), PACKET_ID_BITS);
        for record in datagram.records() {
            match record {
                Record::Ack(id) => write_ack(id, &mut out),
                Record::Bunch(Bunch { header, payload }) => {
                    let changed = (header.channel == ChannelId::CONTROL)
                        .then(|| self.lines(payload, wire))
                        .flatten();
                    is_changed |= changed.is_some();
                    let payload = changed.unwrap_or_else(|| payload.into());
                    header.write(payload.len(), wire, &mut out);
                    out.append(&payload);
                }
            }
        }
        out.bit(true);
        is_changed.then(|| out.to_bytes())
    }

    /// `None` if they hold no key.
    fn lines(&mut self, payload: BitReader, wire: &WireFormat) -> Option<BitWriter> {
        let lines: Vec<_> = read_lines(payload).flatten().collect();
        let changed: Vec<_> =
            lines.iter().map(|line| self.login(line).unwrap_or_else(|| line.clone())).collect();
        let mut out = BitWriter::default();
        changed.iter().for_each(|line| {
            write_text(line, &WireFormat { wide_strings: true, ..*wire }, &mut out)
        });
        (changed != lines).then_some(out)
    }

    fn login(&mut self, line: &str) -> Option<String> {
        matches!(Line::parse(line), Line::Login(_)).then_some(())?;
        let mut option = |part: &str| match part.split_once('=') {
            Some((name, key)) if self.key_options.iter().any(|it| same(it, name.trim())) => {
                format!("{name}={}", self.key(key.trim_end()))
            }
            _ => part.into(),
        };
        Some(line.split('?').map(&mut option).collect::<Vec<_>>().join("?"))
    }
}
