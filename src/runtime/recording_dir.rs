//! The folder of recordings, kept under its cap by deleting furyd's own files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

use super::files;
use crate::capture::{Chunk, Part, PartSizes, RecordingId, Worth};

/// A recording that someone has renamed is one that they want to keep.
static OWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(furyd-\d+-\d+-(?:unseated|match-\d+))(?:-part-(\d+))?\.pcapng$")
        .expect("the pattern is valid")
});
/// Of one run's recording of those who got no seat, this many parts are kept.
const UNSEATED_PARTS: usize = 4;

#[derive(Debug)]
struct OwnFile {
    /// The name that the parts of one recording share.
    recording: String,
    part: u32,
    bytes: u64,
}

impl OwnFile {
    fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(match self.part {
            1 => format!("{}.pcapng", self.recording),
            part => format!("{}-part-{part:04}.pcapng", self.recording),
        })
    }

    fn marked_worth(&self, folder: &Path) -> io::Result<Worth> {
        if self.recording.ends_with("unseated") {
            return Ok(Worth::Unjoined);
        }
        let mut file = File::open(self.path_in(folder))?;
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(self.bytes.saturating_sub(Worth::MAX_MARK_BYTES)))?;
        file.read_to_end(&mut tail)?;
        Ok(Worth::of_file_ending_in(&tail))
    }
}

/// What is known of all the parts of one recording together.
#[derive(Clone, Copy, Debug)]
struct Totals {
    bytes: u64,
    worth: Worth,
}

pub struct RecordingDir {
    folder: PathBuf,
    stem: String,
    max_bytes: u64,
    used_bytes: u64,
    by_recording: HashMap<String, Totals>,
    /// Oldest first.
    finished: VecDeque<OwnFile>,
    growing: BTreeMap<Part, OwnFile>,
}

impl RecordingDir {
    pub fn open(folder: &Path, started: jiff::Timestamp, max_bytes: u64) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let own = folder.read_dir()?.flatten().filter_map(|entry| {
            let name = entry.file_name();
            let found = OWN_NAME.captures(name.to_str()?)?;
            let part = found.get(2).map_or(Some(1), |it| it.as_str().parse().ok())?;
            Some(OwnFile { recording: found[1].into(), part, bytes: entry.metadata().ok()?.len() })
        });
        let mut finished: Vec<_> = own.collect();
        finished.sort_by(|a, b| (&a.recording, a.part).cmp(&(&b.recording, b.part)));
        let mut by_recording = HashMap::new();
        for file in &finished {
            let unknown = Totals { bytes: 0, worth: Worth::Played };
            let totals = by_recording.entry(file.recording.clone()).or_insert(unknown);
            totals.bytes += file.bytes;
            totals.worth = totals.worth.min(file.marked_worth(folder).unwrap_or(Worth::Played));
        }
        Ok(Self {
            folder: folder.into(),
            stem: format!("furyd-{}", started.strftime("%Y%m%d-%H%M%S%3f")),
            max_bytes,
            used_bytes: finished.iter().map(|file| file.bytes).sum(),
            by_recording,
            finished: finished.into(),
            growing: BTreeMap::new(),
        })
    }

    pub fn part_sizes(&self) -> PartSizes {
        PartSizes {
            of_match: (self.max_bytes / 16).min(64 << 20),
            unseated: (self.max_bytes / 64).min(4 << 20),
        }
    }

    /// Returns false if the chunk's file is gone, so that nothing more can be added to it. After an
    /// error, the same chunk can be tried again.
    pub fn store(&mut self, chunk: &Chunk) -> Result<bool> {
        let size = chunk.bytes.len() as u64;
        ensure!(
            size <= self.max_bytes,
            "a recording needs {} MiB at once, which is more than `record_megabytes`",
            size.div_ceil(1 << 20)
        );
        if chunk.is_first && !self.growing.contains_key(&chunk.part) {
            self.begin(chunk.part);
        }
        self.count(chunk, 0);
        while self.growing.contains_key(&chunk.part)
            && self.used_bytes + size > self.max_bytes
            && self.delete_one()
        {}
        let Some(file) = self.growing.get_mut(&chunk.part) else { return Ok(false) };
        let path = file.path_in(&self.folder);
        let is_there = append(&path, file.bytes, &chunk.bytes)
            .with_context(|| format!("cannot write {}", path.display()))?;
        if is_there {
            file.bytes += size;
            self.count(chunk, size);
        }
        if chunk.is_last || !is_there {
            self.finished.extend(self.growing.remove(&chunk.part));
        }
        Ok(is_there)
    }

    /// Notes the worth of the chunk's recording, and that it has grown by `bytes`.
    fn count(&mut self, chunk: &Chunk, bytes: u64) {
        let Some(file) = self.growing.get(&chunk.part) else { return };
        let before = self.by_recording.get(&file.recording).map_or(0, |totals| totals.bytes);
        let totals = Totals { bytes: before + bytes, worth: chunk.worth };
        self.by_recording.insert(file.recording.clone(), totals);
        self.used_bytes += bytes;
    }

    fn begin(&mut self, part: Part) {
        let recording = match part.id {
            RecordingId::Match(id) => format!("{}-match-{:04}", self.stem, id.0),
            RecordingId::Unseated => format!("{}-unseated", self.stem),
        };
        if part.id == RecordingId::Unseated {
            let later = |it: &OwnFile| it.recording == recording && it.part > 1;
            // The first part stays, and the new one counts too.
            if self.finished.iter().filter(|it| later(it)).count() + 2 > UNSEATED_PARTS {
                let oldest = self.finished.iter().position(later);
                oldest
                    .and_then(|it| self.finished.remove(it))
                    .into_iter()
                    .for_each(|it| self.delete(it));
            }
        }
        self.growing.insert(part, OwnFile { recording, part: part.number, bytes: 0 });
    }

    /// Matches that were played go last.
    fn delete_one(&mut self) -> bool {
        let file = self
            .take_finished_unplayed()
            .or_else(|| self.take_growing_unplayed())
            .or_else(|| self.take_finished())
            .or_else(|| self.take_growing());
        file.map(|file| self.delete(file)).is_some()
    }

    fn totals_of(&self, file: &OwnFile) -> Totals {
        let empty = Totals { bytes: 0, worth: Worth::Unjoined };
        self.by_recording.get(&file.recording).copied().unwrap_or(empty)
    }

    /// Of those that are worth least, a later part before a first one, and else the oldest.
    fn take_finished_unplayed(&mut self) -> Option<OwnFile> {
        let rank = |file: &OwnFile| (self.totals_of(file).worth, file.part == 1);
        let ((worth, _), position) = self.finished.iter().map(rank).zip(0..).min()?;
        (worth < Worth::Played).then(|| self.finished.remove(position))?
    }

    /// Every match begins unplayed, so an eighth of the cap is left to those that still grow.
    fn take_growing_unplayed(&mut self) -> Option<OwnFile> {
        let unplayed =
            self.growing.values().filter(|file| self.totals_of(file).worth < Worth::Played);
        let bytes: u64 = unplayed.map(|file| file.bytes).sum();
        (bytes > self.max_bytes / 8).then(|| self.take_growing())?
    }

    /// A recording that has over a quarter of the cap gives way first, all but the part that can be
    /// replayed. Otherwise it is the oldest file.
    fn take_finished(&mut self) -> Option<OwnFile> {
        let is_surplus =
            |file: &OwnFile| file.part > 1 && self.totals_of(file).bytes > self.max_bytes / 4;
        let position = self.finished.iter().position(is_surplus).unwrap_or(0);
        self.finished.remove(position)
    }

    /// Of those that are worth least, the largest.
    fn take_growing(&mut self) -> Option<OwnFile> {
        let begun = self.growing.iter().filter(|(_, file)| file.bytes > 0);
        let (&part, _) =
            begun.min_by_key(|(_, file)| (self.totals_of(file).worth, Reverse(file.bytes)))?;
        self.growing.remove(&part)
    }

    /// One that cannot be deleted is left alone from now on, as a renamed one is.
    fn delete(&mut self, file: OwnFile) {
        let _ = fs::remove_file(file.path_in(&self.folder));
        self.used_bytes -= file.bytes;
        let mut totals = self.totals_of(&file);
        totals.bytes -= file.bytes;
        if totals.bytes > 0 {
            self.by_recording.insert(file.recording, totals);
        } else {
            self.by_recording.remove(&file.recording);
        }
    }
}

/// Writes at `written`, over whatever a failed try has left. Returns false if the file has been
/// deleted, renamed or cut since the last write.
fn append(path: &Path, written: u64, bytes: &[u8]) -> io::Result<bool> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    if let (0, Some(folder)) = (written, path.parent()) {
        fs::create_dir_all(folder)?;
    }
    let is_lost = |error: &io::Error| {
        use ErrorKind::*;
        written > 0 && matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
    };
    // Opened anew each time, so that hundreds of matches need no more than one descriptor.
    let mut file = match options.write(true).create(written == 0).open(path) {
        Err(error) if is_lost(&error) => return Ok(false),
        file => file?,
    };
    if written == 0 {
        files::keep_private(path);
    }
    if file.metadata()?.len() < written {
        return Ok(false);
    }
    file.seek(SeekFrom::Start(written))?;
    file.write_all(bytes).map(|()| true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matches::MatchId;

    const STEM: &str = "furyd-19700101-000000000";

    fn open(folder: &Path) -> RecordingDir {
        RecordingDir::open(folder, jiff::Timestamp::UNIX_EPOCH, 1000).unwrap()
    }

    /// A whole part of 100 bytes. Match 0 stands for the unseated.
    fn whole(id: u32, number: u32) -> Chunk {
        let worth = if id == 0 { Worth::Unjoined } else { Worth::Played };
        let id = if id == 0 { RecordingId::Unseated } else { RecordingId::Match(MatchId(id)) };
        let part = Part { id, number };
        Chunk { part, bytes: vec![0; 100], is_first: true, is_last: true, worth }
    }

    fn names(folder: &Path) -> String {
        let name = |it: fs::DirEntry| it.file_name().into_string().unwrap().replace(".pcapng", "");
        let mut names: Vec<_> = folder.read_dir().unwrap().flatten().map(name).collect();
        names.sort();
        names.join(" ").replace(STEM, "").replace("-match-000", "m").replace("-part-00", "/")
    }

    #[test]
    fn a_long_match_makes_room_from_the_strangers_parts_and_then_from_its_own() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["furyd-1-1-match-0001.pcapng", "furyd-first-run.pcapng"] {
            fs::write(folder.path().join(name), [0; 100]).unwrap();
        }
        let mut directory = open(folder.path());
        let parts = |id| (1..=50).map(move |number| whole(id, number));
        for chunk in parts(1).take(1).chain(parts(0)).chain(parts(2)) {
            assert!(directory.store(&chunk).unwrap());
        }
        assert_eq!(
            names(folder.path()),
            "furyd-1-1m1 m1 m2 m2/44 m2/45 m2/46 m2/47 m2/48 m2/49 m2/50 furyd-first-run"
        );
    }

    #[test]
    fn strangers_keep_four_parts_however_much_room_there_is() {
        let folder = tempfile::tempdir().unwrap();
        let mut directory = open(folder.path());
        (1..=9).for_each(|number| assert!(directory.store(&whole(0, number)).unwrap()));
        assert_eq!(names(folder.path()), "-unseated -unseated/07 -unseated/08 -unseated/09");
    }

    #[test]
    fn matches_that_stay_unplayed_make_room_from_each_other_though_none_has_ended() {
        let folder = tempfile::tempdir().unwrap();
        let mut directory = open(folder.path());
        for id in 1..=30 {
            let worth = match id {
                1..=7 => Worth::Played,
                8 => Worth::Unplayed,
                _ => Worth::Unjoined,
            };
            assert!(directory.store(&Chunk { worth, is_last: id <= 7, ..whole(id, 1) }).unwrap());
        }
        assert!(names(folder.path()).starts_with("m1 m2 m3 m4 m5 m6 m7 m8 "));
    }

    #[test]
    fn what_can_never_fit_deletes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut directory = open(folder.path());
        directory.store(&whole(1, 1)).unwrap();
        let error = directory.store(&Chunk { bytes: vec![0; 1001], ..whole(2, 1) }).unwrap_err();
        assert!(error.to_string().contains("record_megabytes"));
        assert_eq!(names(folder.path()), "m1");
    }

    #[test]
    fn files_that_all_still_grow_stay_under_the_cap() {
        let folder = tempfile::tempdir().unwrap();
        let mut directory = open(folder.path());
        let mut store = |id, is_first| {
            directory.store(&Chunk { is_first, is_last: false, ..whole(id, 1) }).unwrap()
        };
        assert!(store(1, true) && (0..8).all(|_| store(1, false)) && store(2, true));
        assert!(store(2, false) && !store(1, false));
        assert_eq!(names(folder.path()), "m2");
    }
}
