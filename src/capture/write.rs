//! Encodes a recorder's entries as pcapng, with real IP and UDP headers.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use etherparse::PacketBuilder;
use pcap_file::DataLink;
use pcap_file::pcapng::PcapNgWriter;
use pcap_file::pcapng::blocks::enhanced_packet::{EnhancedPacketBlock, EnhancedPacketOption};
use pcap_file::pcapng::blocks::interface_description::InterfaceDescriptionBlock;
use pcap_file::pcapng::blocks::opt_common::CommonOption;
use pcap_file::pcapng::blocks::section_header::{SectionHeaderBlock, SectionHeaderOption};

use super::header::REBOUND_MARK;
use super::read::Frame;
use super::{Entry, Header, Recorded, RecordedCommand, RecordingId};
use crate::base::ron_text::Format;
use crate::base::{Moment, VERSION};
use crate::connection::PersistentState;
use crate::matches::{ArenaId, BoundSettings};
use crate::rules::GamePart;
use crate::server::AdminCommand;
use crate::ue3::schema::{Description, MapEntry};

const HOP_LIMIT: u8 = 64;
/// Commands wait for a packet to carry them. A recording with no traffic keeps only this many.
const MAX_PENDING_COMMANDS: usize = 1024;

/// What all the recordings of one run have in common.
#[derive(Clone, Debug)]
pub struct RecordingInfo {
    pub settings: Arc<BoundSettings>,
    pub server: SocketAddr,
    /// Since 1970.
    pub started: Duration,
    pub seed: u64,
}

struct OpenRecording {
    /// As they were when it began.
    settings: Arc<BoundSettings>,
    arena: ArenaId,
    state: PersistentState,
    commands: Vec<RecordedCommand>,
    is_rebound: bool,
    /// The classes that earlier commands have brought into the file.
    described: BTreeSet<String>,
    /// Made with the first datagram, so that a recording without any leaves no file.
    writer: Option<PcapNgWriter<Vec<u8>>>,
    has_ended: bool,
}

/// Whole blocks to append to a recording's file.
#[derive(Debug)]
pub struct Chunk {
    pub id: RecordingId,
    pub bytes: Vec<u8>,
    pub is_last: bool,
}

pub struct RecordingEncoder {
    info: RecordingInfo,
    recordings: BTreeMap<RecordingId, OpenRecording>,
}

impl RecordingEncoder {
    pub fn new(info: RecordingInfo) -> Self {
        Self { info, recordings: BTreeMap::new() }
    }

    pub fn encode(&mut self, entries: Vec<Entry>) -> io::Result<Vec<Chunk>> {
        for entry in entries {
            match entry {
                Entry::Begin(id, arena, state) => {
                    self.recordings.insert(
                        id,
                        OpenRecording {
                            settings: self.info.settings.clone(),
                            arena,
                            state,
                            commands: Vec::new(),
                            is_rebound: false,
                            described: BTreeSet::new(),
                            writer: None,
                            has_ended: false,
                        },
                    );
                }
                Entry::Datagram(id, recorded) => {
                    self.recordings
                        .get_mut(&id)
                        .map(|recording| recording.write(id, &recorded, &self.info))
                        .transpose()?;
                }
                Entry::RecordedCommand(only, recorded) => {
                    let recordings = self
                        .recordings
                        .iter_mut()
                        .filter(|(id, _)| only.is_none_or(|only| only == **id));
                    recordings
                        .filter(|(_, recording)| recording.commands.len() < MAX_PENDING_COMMANDS)
                        .for_each(|(_, recording)| {
                            recording.add_command(recorded.clone(), &self.info.settings)
                        });
                }
                Entry::Reload { at, settings, at_once } => {
                    self.recordings
                        .values_mut()
                        .for_each(|it| it.add_reload(at, &settings, at_once));
                    self.info.settings = settings;
                }
                Entry::GamePart(id, part) => {
                    _ = self
                        .recordings
                        .entry(id)
                        .and_modify(|it| it.add_game_part(&part, &self.info.settings))
                }
                Entry::Rebound(id) => {
                    _ = self.recordings.entry(id).and_modify(|it| it.is_rebound = true)
                }
                Entry::End(id) => self
                    .recordings
                    .get_mut(&id)
                    .into_iter()
                    .for_each(|recording| recording.has_ended = true),
            }
        }
        let mut chunk = Vec::new();
        self.recordings.retain(|&id, recording| {
            let bytes = recording.writer.as_mut().map(|writer| std::mem::take(writer.get_mut()));
            let bytes = bytes.filter(|bytes| !bytes.is_empty() || recording.has_ended);
            chunk.extend(bytes.map(|bytes| Chunk { id, bytes, is_last: recording.has_ended }));
            !recording.has_ended
        });
        Ok(chunk)
    }
}

impl OpenRecording {
    fn add_reload(&mut self, at: Moment, settings: &BoundSettings, at_once: bool) {
        if self.commands.len() < MAX_PENDING_COMMANDS {
            let arena = settings.counterpart(self.settings.arena(self.arena)).unwrap_or_default();
            let command =
                AdminCommand::Reload { sources: Box::new(settings.excerpt(arena)), at_once };
            self.commands.push(RecordedCommand { at, command: Some(command), game: None });
        }
    }

    /// The header holds only the classes that every match has, so a command brings those it names.
    fn add_command(&mut self, mut recorded: RecordedCommand, settings: &BoundSettings) {
        if let Some(command) = &recorded.command {
            recorded.game = self.describe(command.texts(), command.placed_actor(), None, settings);
        }
        self.commands.push(recorded);
    }

    fn add_game_part(&mut self, part: &GamePart, settings: &BoundSettings) {
        let game = match part {
            GamePart::Class(name) => self.describe(vec![name], None, None, settings),
            GamePart::Placed(name) => self.describe(Vec::new(), Some(name), None, settings),
            GamePart::Table(name) => self.describe(Vec::new(), None, Some(name), settings),
        };
        self.commands.extend(game.map(|game| RecordedCommand {
            at: Moment::START,
            command: None,
            game: Some(game),
        }));
    }

    /// What the file lacks of these.
    fn describe(
        &mut self,
        classes: Vec<&str>,
        placed: Option<&str>,
        table: Option<&str>,
        settings: &BoundSettings,
    ) -> Option<Box<Description>> {
        if settings.is_practice() {
            return None;
        }
        let arena = self.settings.arena(self.arena);
        let placed = placed.and_then(|name| arena.find_placed(name));
        let classes = classes.into_iter().chain(placed.map(|actor| actor.class.as_str()));
        let mut game = Description {
            order: Vec::new(),
            packages: Vec::new(),
            ..settings.excerpt_classes(classes)
        };
        game.classes.retain(|path, _| self.described.insert(path.clone()));
        game.maps.extend(placed.map(|it| {
            (arena.map.clone(), MapEntry { placed: vec![it.clone()], ..MapEntry::default() })
        }));
        game.tables.extend(
            table.and_then(|name| Some((name.into(), settings.game().tables.get(name)?.clone()))),
        );
        (!game.classes.is_empty() || placed.is_some() || !game.tables.is_empty())
            .then(|| Box::new(game))
    }

    fn write(
        &mut self,
        id: RecordingId,
        recorded: &Recorded,
        info: &RecordingInfo,
    ) -> io::Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => self.writer.insert(begin(&self.header(id, info))?),
        };
        let (peer, own) = (recorded.peer, own_address(info.server, recorded.peer));
        let (from, to) = if recorded.to_server { (peer, own) } else { (own, peer) };
        let (commands, is_rebound) =
            (std::mem::take(&mut self.commands), std::mem::take(&mut self.is_rebound));
        write_frame(
            writer,
            &Frame {
                at: info.started + recorded.at.elapsed(),
                from,
                to,
                bytes: &recorded.bytes,
                commands,
                is_rebound,
            },
        )
    }

    fn header(&self, id: RecordingId, info: &RecordingInfo) -> Header {
        // With a real game the excerpt holds just this arena; the practice game keeps them all.
        let arena = if self.settings.is_practice() { self.arena } else { ArenaId::default() };
        Header {
            format: Format,
            furyd: VERSION.into(),
            server: info.server,
            started: info.started.as_micros() as u64,
            seed: info.seed,
            hosts: if let RecordingId::Match(id) = id { Some((id, arena)) } else { None },
            state: self.state.clone(),
            sources: self.settings.excerpt(self.arena),
        }
    }
}

pub(super) fn begin(header: &Header) -> io::Result<PcapNgWriter<Vec<u8>>> {
    let comments = header.to_comments().into_iter().map(|text| CommonOption::Comment(text.into()));
    let maker = SectionHeaderOption::UserApplication(format!("furyd {VERSION}").into());
    let options = [maker].into_iter().chain(comments.map(SectionHeaderOption::Common)).collect();
    let section = SectionHeaderBlock { options, ..SectionHeaderBlock::default() };
    let mut writer =
        PcapNgWriter::with_section_header(Vec::new(), section).map_err(io::Error::other)?;
    let interface =
        InterfaceDescriptionBlock { linktype: DataLink::RAW, snaplen: 0, options: Vec::new() };
    writer.write_pcapng_block(interface).map_err(io::Error::other)?;
    Ok(writer)
}

pub(super) fn write_frame(writer: &mut PcapNgWriter<Vec<u8>>, frame: &Frame) -> io::Result<()> {
    let data = ip_packet(frame)?;
    let comments = RecordedCommand::to_comments(&frame.commands)
        .into_iter()
        .chain(frame.is_rebound.then(|| REBOUND_MARK.into()));
    let block = EnhancedPacketBlock {
        interface_id: 0,
        timestamp: frame.at,
        original_len: data.len() as u32,
        data: data.into(),
        options: comments
            .map(|text| EnhancedPacketOption::Common(CommonOption::Comment(text.into())))
            .collect(),
    };
    writer.write_pcapng_block(block).map(drop).map_err(io::Error::other)
}

/// A socket that is bound to every address does not learn which one a datagram came to.
fn own_address(server: SocketAddr, peer: SocketAddr) -> SocketAddr {
    let ip = match (server.ip(), peer.ip().is_loopback()) {
        (IpAddr::V4(ip), true) if ip.is_unspecified() => Ipv4Addr::LOCALHOST.into(),
        (IpAddr::V6(ip), true) if ip.is_unspecified() => Ipv6Addr::LOCALHOST.into(),
        (ip, _) => ip,
    };
    SocketAddr::new(ip, server.port())
}

fn ip_packet(Frame { from, to, bytes, .. }: &Frame) -> io::Result<Vec<u8>> {
    let wide = |ip| match ip {
        IpAddr::V4(ip) => ip.to_ipv6_mapped().octets(),
        IpAddr::V6(ip) => ip.octets(),
    };
    let builder = match (from.ip(), to.ip()) {
        (IpAddr::V4(from), IpAddr::V4(to)) => {
            PacketBuilder::ipv4(from.octets(), to.octets(), HOP_LIMIT)
        }
        (from, to) => PacketBuilder::ipv6(wide(from), wide(to), HOP_LIMIT),
    };
    let mut packet = Vec::new();
    builder.udp(from.port(), to.port()).write(&mut packet, bytes).map_err(io::Error::other)?;
    Ok(packet)
}
