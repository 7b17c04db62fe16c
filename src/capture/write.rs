//! Encodes a recorder's entries as pcapng files. A long recording is split into parts, each of
//! which can be decoded alone.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use super::frame::Frame;
use super::header::RecordedState;
use super::openings::Openings;
use super::pcapng::{begin, write_frame};
use super::{Entry, Header, Recorded, RecordedInput, RecordingId, Worth};
use crate::base::ron_text::Format;
use crate::base::{Moment, Packed, VERSION};
use crate::geometry::TouchedSolids;
use crate::matches::{ArenaId, BoundSettings};
use crate::mirror::enums_named_in;
use crate::rules::GamePart;
use crate::server::{AdminCommand, Input};
use crate::settings::Sources;
use crate::ue3::schema::{Description, MapEntry, MapGeometry, Marker};

/// Commands wait for a packet to carry them. A recording with no traffic keeps only this many.
const MAX_PENDING_INPUTS: usize = 1024;

/// What all the recordings of one run have in common.
#[derive(Clone, Debug)]
pub struct RecordingInfo {
    pub settings: Arc<BoundSettings>,
    pub server: SocketAddr,
    /// Since 1970.
    pub started: Duration,
    pub seed: u64,
}

/// A part ends once it has this many bytes of its own datagrams.
#[derive(Clone, Copy, Debug)]
pub struct PartSizes {
    pub of_match: u64,
    pub unseated: u64,
}

/// One file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub id: RecordingId,
    /// From 1.
    pub number: u32,
}

/// Whole blocks to append to a part's file.
#[derive(Debug)]
pub struct Chunk {
    pub part: Part,
    pub bytes: Vec<u8>,
    pub is_first: bool,
    pub is_last: bool,
    /// Of its whole recording, so far.
    pub worth: Worth,
}

struct OpenRecording {
    part: Part,
    worth: Worth,
    /// Made with a part's first datagram, so that one without any leaves no file.
    file: Option<OpenFile>,
    /// Whether the part must end because datagrams are missing.
    is_part_over: bool,
    /// As they were when it began.
    settings: Arc<BoundSettings>,
    arena: ArenaId,
    state: RecordedState,
    inputs: Vec<RecordedInput>,
    /// They wait for a packet, as inputs do.
    solids: TouchedSolids,
    is_rebound: bool,
    /// The last reload, until the match takes it.
    reload: Option<RecordedInput>,
    /// The last reload that the match has taken.
    reloaded: Option<Sources>,
    /// What earlier inputs have brought of the game, and the paths of those classes.
    brought: Description,
    described: BTreeSet<String>,
    openings: Openings,
}

struct OpenFile {
    /// The blocks that have yet to be handed to the disk.
    blocks: Vec<u8>,
    /// Until it is full.
    room: u64,
    /// Of its last datagram.
    latest: Moment,
    is_new: bool,
}

pub struct RecordingEncoder {
    /// While it is set, datagrams are left out. The next one then begins a new part.
    pub skips_datagrams: bool,
    info: RecordingInfo,
    sizes: PartSizes,
    recordings: BTreeMap<RecordingId, OpenRecording>,
}

impl RecordingEncoder {
    pub fn new(info: RecordingInfo, sizes: PartSizes) -> Self {
        Self { skips_datagrams: false, info, sizes, recordings: BTreeMap::new() }
    }

    /// The part's file is gone, so its recording goes on in a new one.
    pub fn abandon(&mut self, part: Part) {
        self.recordings.entry(part.id).and_modify(|it| it.is_part_over |= it.part == part);
    }

    /// The entries that end all recordings which are still open.
    pub fn endings(&self) -> Vec<Entry> {
        self.recordings.keys().copied().map(Entry::End).collect()
    }

    pub fn encode(&mut self, entries: Vec<Entry>) -> io::Result<Vec<Chunk>> {
        let mut chunks = Vec::new();
        for entry in entries {
            self.take(entry, &mut chunks)?;
        }
        chunks.extend(self.recordings.values_mut().filter_map(|it| it.take_chunk(false)));
        Ok(chunks)
    }

    fn take(&mut self, entry: Entry, chunks: &mut Vec<Chunk>) -> io::Result<()> {
        let (all, settings) = (&mut self.recordings, &self.info.settings);
        match entry {
            Entry::Begin(id, arena, state) => {
                all.insert(id, OpenRecording::new(id, settings.clone(), arena, state));
            }
            Entry::Datagram(id, recorded) => {
                let Some(recording) = all.get_mut(&id) else { return Ok(()) };
                if self.skips_datagrams {
                    recording.is_part_over = true;
                } else {
                    chunks.extend(recording.end_part_before(&recorded));
                    recording.write(&recorded, &self.info, self.sizes)?;
                }
                recording.openings.note(&recorded, &settings.profile.wire);
            }
            Entry::Gone(id, peer) => _ = all.entry(id).and_modify(|it| it.openings.forget(peer)),
            Entry::Gap => all.values_mut().for_each(|it| it.is_part_over = true),
            Entry::Input(Some(id), recorded) => {
                all.entry(id).and_modify(|it| it.add_input(recorded, settings));
            }
            Entry::Input(None, recorded) => {
                all.values_mut().for_each(|it| it.add_input(recorded.clone(), settings))
            }
            Entry::Reload { at, settings, at_once } => {
                all.values_mut().for_each(|it| it.add_reload(at, &settings, at_once));
                self.info.settings = settings;
            }
            Entry::GamePart(id, part) => {
                _ = all.entry(id).and_modify(|it| it.add_game_part(&part, settings))
            }
            // A replay has the practice game's maps whole.
            Entry::Solids(..) if settings.is_practice() => {}
            Entry::Solids(id, solids) => {
                _ = all.entry(id).and_modify(|open| open.solids.extend(solids))
            }
            Entry::Rebound(id) => _ = all.entry(id).and_modify(OpenRecording::note_rebound),
            Entry::Worth(id, worth) => _ = all.entry(id).and_modify(|open| open.worth = worth),
            Entry::End(id) => {
                if let Some(mut last) = all.remove(&id).and_then(|mut open| open.take_chunk(true)) {
                    last.bytes.extend(last.worth.mark()?);
                    chunks.push(last);
                }
            }
        }
        Ok(())
    }
}

impl OpenRecording {
    fn new(
        id: RecordingId,
        settings: Arc<BoundSettings>,
        arena: ArenaId,
        state: RecordedState,
    ) -> Self {
        Self {
            part: Part { id, number: 1 },
            worth: Worth::Unjoined,
            file: None,
            is_part_over: false,
            settings,
            arena,
            state,
            inputs: Vec::new(),
            solids: Vec::new(),
            is_rebound: false,
            reload: None,
            reloaded: None,
            brought: Description::default(),
            described: BTreeSet::new(),
            openings: Openings::default(),
        }
    }

    fn take_chunk(&mut self, is_last: bool) -> Option<Chunk> {
        let file = self.file.as_mut().filter(|it| is_last || !it.blocks.is_empty())?;
        let (bytes, is_first) =
            (std::mem::take(&mut file.blocks), std::mem::take(&mut file.is_new));
        Some(Chunk { part: self.part, bytes, is_first, is_last, worth: self.worth })
    }

    /// A full part still takes the rest of its tick, and the classes that the tick has used.
    fn end_part_before(&mut self, next: &Recorded) -> Option<Chunk> {
        let is_full = |file: &OpenFile| file.room == 0 && file.latest != next.at;
        let can_end = self.inputs.is_empty()
            && self.solids.is_empty()
            && self.file.as_ref().is_some_and(is_full);
        (std::mem::take(&mut self.is_part_over) || can_end).then_some(())?;
        let last = self.take_chunk(true);
        (self.file, self.part.number) = (None, self.part.number + 1);
        self.inputs.extend(self.reload.clone());
        last
    }

    fn add_reload(&mut self, at: Moment, settings: &BoundSettings, at_once: bool) {
        let arena = settings.counterpart(self.settings.arena(self.arena)).unwrap_or_default();
        let command = AdminCommand::Reload { sources: Box::new(settings.excerpt(arena)), at_once };
        self.reload = Some(RecordedInput { at, input: Some(Input::Command(command)), game: None });
        if self.inputs.len() < MAX_PENDING_INPUTS {
            self.inputs.extend(self.reload.clone());
        }
    }

    fn note_rebound(&mut self) {
        self.is_rebound = true;
        if let Some(Input::Command(AdminCommand::Reload { sources, .. })) =
            self.reload.take().and_then(|recorded| recorded.input)
        {
            self.reloaded = Some(*sources);
        }
    }

    /// The header holds only the classes that every match has, so a command brings those it names.
    fn add_input(&mut self, mut recorded: RecordedInput, settings: &BoundSettings) {
        if self.inputs.len() >= MAX_PENDING_INPUTS {
            return;
        }
        if let Some(command) = recorded.input.as_ref().and_then(Input::command) {
            recorded.game = self.describe(command.texts(), command.placed_actor(), None, settings);
            for name in command
                .fields()
                .into_iter()
                .flat_map(|field| enums_named_in(field, settings.game()))
            {
                self.add_game_part(&GamePart::Enum(name.into()), settings);
            }
        }
        self.inputs.push(recorded);
    }

    fn add_game_part(&mut self, part: &GamePart, settings: &BoundSettings) {
        let game = match part {
            GamePart::Class(name) => self.describe(vec![name], None, None, settings),
            GamePart::Enum(name) => self.describe_enum(name, settings),
            GamePart::Placed(name) => self.describe(Vec::new(), Some(name), None, settings),
            GamePart::Markers(name) => self.describe_markers(name, settings),
            GamePart::Table(name) => self.describe(Vec::new(), None, Some(name), settings),
        };
        self.inputs.extend(game.map(|game| RecordedInput {
            at: Moment::START,
            input: None,
            game: Some(game),
        }));
    }

    /// The starts and the path nodes each come as a whole list, with the classes of all.
    fn describe_markers(
        &mut self,
        wanted: &str,
        settings: &BoundSettings,
    ) -> Option<Box<Description>> {
        let arena = self.settings.arena(self.arena);
        let name = arena.map.clone();
        let whole = Some(arena.level().clone()).filter(|_| !settings.is_practice())?;
        let layout = &settings.profile.install;
        let found = whole.landmarks_called(wanted, settings.game(), layout);
        let names: HashSet<_> = found.iter().map(|landmark| landmark.name).collect();
        let list =
            |markers: &[Marker]| match markers.iter().any(|marker| names.contains(&*marker.name)) {
                true => markers.to_vec(),
                false => Vec::new(),
            };
        let map = MapEntry {
            starts: list(&whole.starts),
            path_nodes: list(&whole.path_nodes),
            placed: whole
                .placed
                .iter()
                .filter(|actor| names.contains(&*actor.name))
                .cloned()
                .collect(),
            ..MapEntry::default()
        };
        let classes: BTreeSet<_> = map.landmarks(layout).map(|landmark| landmark.class).collect();
        let mut game =
            self.describe(classes.into_iter().collect(), None, None, settings).unwrap_or_default();
        game.maps.insert(name, map);
        Some(game)
    }

    fn take_solids(&mut self) -> Option<RecordedInput> {
        let solids = Some(std::mem::take(&mut self.solids)).filter(|solids| !solids.is_empty())?;
        let geometry = MapGeometry { touched: vec![Packed::of(&solids)], ..MapGeometry::default() };
        let map = MapEntry { geometry: Some(geometry), ..MapEntry::default() };
        let maps = [(self.settings.arena(self.arena).map.clone(), map)].into();
        let game = Description { maps, ..Description::default() };
        Some(RecordedInput { at: Moment::START, input: None, game: Some(Box::new(game)) })
    }

    fn describe_enum(&mut self, name: &str, settings: &BoundSettings) -> Option<Box<Description>> {
        let entries = settings.game().enums.get(name).filter(|_| !settings.is_practice())?;
        let game = Description {
            enums: [(name.into(), entries.clone())].into(),
            ..Description::default()
        };
        self.brought.extend(game.clone());
        Some(Box::new(game))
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
        self.brought.extend(game.clone());
        (!game.classes.is_empty() || placed.is_some() || !game.tables.is_empty())
            .then(|| Box::new(game))
    }

    fn write(
        &mut self,
        recorded: &Recorded,
        info: &RecordingInfo,
        sizes: PartSizes,
    ) -> io::Result<()> {
        let solids = self.take_solids();
        self.inputs.extend(solids);
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let mut blocks = begin(&self.header(info))?;
                self.openings
                    .datagrams()
                    .try_for_each(|it| write_frame(&mut blocks, &frame(it, info)))?;
                let is_unseated = self.part.id == RecordingId::Unseated;
                let room = if is_unseated { sizes.unseated } else { sizes.of_match };
                self.file.insert(OpenFile { blocks, room, latest: recorded.at, is_new: true })
            }
        };
        let (inputs, is_rebound) =
            (std::mem::take(&mut self.inputs), std::mem::take(&mut self.is_rebound));
        let before = file.blocks.len();
        write_frame(&mut file.blocks, &Frame { inputs, is_rebound, ..frame(recorded, info) })?;
        file.room = file.room.saturating_sub((file.blocks.len() - before) as u64);
        file.latest = recorded.at;
        Ok(())
    }

    fn header(&self, info: &RecordingInfo) -> Header {
        // With a real game the excerpt holds just this arena; the practice game keeps them all.
        let arena = if self.settings.is_practice() { self.arena } else { ArenaId::default() };
        let is_later = self.part.number > 1;
        let reloaded = self.reloaded.clone().filter(|_| is_later);
        let mut sources = reloaded.unwrap_or_else(|| self.settings.excerpt(self.arena));
        sources.game.iter_mut().filter(|_| is_later).for_each(|it| it.extend(self.brought.clone()));
        Header {
            format: Format,
            furyd: VERSION.into(),
            server: info.server,
            started: info.started.as_micros() as u64,
            seed: info.seed,
            hosts: if let RecordingId::Match(id) = self.part.id { Some((id, arena)) } else { None },
            part: is_later.then_some(self.part.number),
            is_merged: false,
            state: self.state.clone(),
            sources,
        }
    }
}

fn frame<'a>(recorded: &'a Recorded, info: &RecordingInfo) -> Frame<'a> {
    let (peer, own) = (recorded.peer, own_address(info.server, recorded.peer));
    let (from, to) = if recorded.to_server { (peer, own) } else { (own, peer) };
    Frame::plain(info.started + recorded.at.elapsed(), from, to, &recorded.bytes)
}

/// Which of the host's addresses a peer has called is nothing that a recording needs to tell.
fn own_address(server: SocketAddr, peer: SocketAddr) -> SocketAddr {
    let ip = match (peer.ip(), peer.ip().is_loopback()) {
        _ if !server.ip().is_unspecified() => server.ip(),
        (IpAddr::V4(_), true) => Ipv4Addr::LOCALHOST.into(),
        (IpAddr::V4(_), false) => Ipv4Addr::UNSPECIFIED.into(),
        (IpAddr::V6(_), true) => Ipv6Addr::LOCALHOST.into(),
        (IpAddr::V6(_), false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    SocketAddr::new(ip, server.port())
}
