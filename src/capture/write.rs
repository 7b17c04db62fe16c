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

use super::{Entry, Header, Recorded, RecordedCommand, RecordingId};
use crate::base::VERSION;
use crate::base::ron_text::Format;
use crate::connection::PersistentState;
use crate::matches::{ArenaId, BoundSettings};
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
    arena: ArenaId,
    state: PersistentState,
    commands: Vec<RecordedCommand>,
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
                            arena,
                            state,
                            commands: Vec::new(),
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
    /// The header holds only the classes that every match has, so a command brings those it names.
    fn add_command(&mut self, mut recorded: RecordedCommand, settings: &BoundSettings) {
        if !settings.is_practice() {
            let arena = settings.arena(self.arena);
            let placed = recorded.command.placed_actor().and_then(|name| arena.find_placed(name));
            let mut names = recorded.command.texts();
            names.extend(placed.map(|actor| actor.class.as_str()));
            let mut game = Description {
                order: Vec::new(),
                packages: Vec::new(),
                ..settings.excerpt_classes(names)
            };
            game.classes.retain(|path, _| self.described.insert(path.clone()));
            game.maps.extend(placed.map(|it| {
                (arena.map.clone(), MapEntry { placed: vec![it.clone()], ..MapEntry::default() })
            }));
            recorded.game = (!game.classes.is_empty() || placed.is_some()).then(|| Box::new(game));
        }
        self.commands.push(recorded);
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
        let data = ip_packet(recorded, info.server)?;
        let comments =
            RecordedCommand::to_comments(&std::mem::take(&mut self.commands)).into_iter();
        let block = EnhancedPacketBlock {
            interface_id: 0,
            timestamp: info.started + recorded.at.elapsed(),
            original_len: data.len() as u32,
            data: data.into(),
            options: comments
                .map(|text| EnhancedPacketOption::Common(CommonOption::Comment(text.into())))
                .collect(),
        };
        writer.write_pcapng_block(block).map(drop).map_err(io::Error::other)
    }

    fn header(&self, id: RecordingId, info: &RecordingInfo) -> Header {
        // With a real game the excerpt holds just this arena; the practice game keeps them all.
        let arena = if info.settings.is_practice() { self.arena } else { ArenaId::default() };
        Header {
            format: Format,
            furyd: VERSION.into(),
            server: info.server,
            started: info.started.as_micros() as u64,
            seed: info.seed,
            hosts: if let RecordingId::Match(id) = id { Some((id, arena)) } else { None },
            state: self.state.clone(),
            sources: info.settings.excerpt(self.arena),
        }
    }
}

fn begin(header: &Header) -> io::Result<PcapNgWriter<Vec<u8>>> {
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

fn ip_packet(recorded: &Recorded, server: SocketAddr) -> io::Result<Vec<u8>> {
    let peer = recorded.peer;
    // A socket that is bound to every address does not learn which one a datagram came to.
    let own = match (server.ip(), peer.ip().is_loopback()) {
        (IpAddr::V4(ip), true) if ip.is_unspecified() => Ipv4Addr::LOCALHOST.into(),
        (IpAddr::V6(ip), true) if ip.is_unspecified() => Ipv6Addr::LOCALHOST.into(),
        (ip, _) => ip,
    };
    let server = SocketAddr::new(own, server.port());
    let (from, to) = if recorded.to_server { (peer, server) } else { (server, peer) };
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
    builder
        .udp(from.port(), to.port())
        .write(&mut packet, &recorded.bytes)
        .map_err(io::Error::other)?;
    Ok(packet)
}
