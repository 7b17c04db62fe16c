//! The folder of recordings, kept under its cap by deleting furyd's own files.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex_lite::Regex;

use crate::capture::{Chunk, Part, PartSizes, RecordingId};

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
}

pub struct RecordingDir {
    folder: PathBuf,
    stem: String,
    max_bytes: u64,
    used_bytes: u64,
    by_recording: HashMap<String, u64>,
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
        let (mut finished, mut by_recording): (Vec<_>, HashMap<_, u64>) =
            (own.collect(), HashMap::new());
        finished.sort_by(|a, b| (&a.recording, a.part).cmp(&(&b.recording, b.part)));
        finished
            .iter()
            .for_each(|it| *by_recording.entry(it.recording.clone()).or_default() += it.bytes);
        Ok(Self {
            folder: folder.into(),
            stem: format!("furyd-{}", started.strftime("%Y%m%d-%H%M%S%3f")),
            max_bytes,
            used_bytes: by_recording.values().sum(),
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
        if chunk.is_first && !self.growing.contains_key(&chunk.part) {
            self.begin(chunk.part);
        }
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
            self.used_bytes += size;
            *self.by_recording.entry(file.recording.clone()).or_default() += size;
        }
        if chunk.is_last || !is_there {
            self.finished.extend(self.growing.remove(&chunk.part));
        }
        Ok(is_there)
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

    /// A recording that has over a quarter of the cap gives way first, all but the part that can be
    /// replayed. Then it is the oldest file, and last the largest of those that still grow.
    fn delete_one(&mut self) -> bool {
        let is_surplus = |it: &OwnFile| {
            it.part > 1
                && self.by_recording.get(&it.recording).is_some_and(|&it| it > self.max_bytes / 4)
        };
        let position = self.finished.iter().position(is_surplus).unwrap_or(0);
        let file = self.finished.remove(position).or_else(|| {
            let (&largest, _) = self
                .growing
                .iter()
                .filter(|(_, it)| it.bytes > 0)
                .max_by_key(|(_, it)| it.bytes)?;
            self.growing.remove(&largest)
        });
        file.map(|it| self.delete(it)).is_some()
    }

    /// One that cannot be deleted is left alone from now on, as a renamed one is.
    fn delete(&mut self, file: OwnFile) {
        let _ = fs::remove_file(file.path_in(&self.folder));
        self.used_bytes -= file.bytes;
        let left = self.by_recording.remove(&file.recording).unwrap_or(0) - file.bytes;
        self.by_recording.extend((left > 0).then_some((file.recording, left)));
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
        let id = if id == 0 { RecordingId::Unseated } else { RecordingId::Match(MatchId(id)) };
        Chunk { part: Part { id, number }, bytes: vec![0; 100], is_first: true, is_last: true }
    }

    fn names(folder: &Path) -> String {
        let name = |it: fs::DirEntry| it.file_name().into_string().unwrap().replace(".pcapng", "");
        let mut names: Vec<_> = folder.read_dir().unwrap().flatten().map(name).collect();
        names.sort();
        names.join(" ").replace(STEM, "").replace("-match-000", "m").replace("-part-00", "/")
    }

    #[test]
    fn a_long_match_and_strangers_make_room_from_their_own_parts() {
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
            "furyd-1-1m1 m1 m2 m2/46 m2/47 m2/48 m2/49 m2/50 -unseated -unseated/50 furyd-first-run"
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
