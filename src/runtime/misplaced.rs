//! Finds the files that a person means furyd to read, and that it would pass over in silence.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use crate::base::text::{same, strip_suffix};
use crate::settings::config::Config;

/// Windows hides a file's ending, and Notepad adds its own.
const RON_ENDINGS: [&str; 3] = [".ron", ".ron.txt", ".ron.ron"];

const TEMPLATE: &[u8] = include_bytes!("../../data/furyd.ron");

/// Where furyd looks for something, unless the config or a flag names another place.
struct UsualPlace<'a> {
    path: &'static str,
    given: Option<&'a Path>,
}

/// Looks in `home` and in its folder `data`.
pub fn refuse_misplaced_files(
    home: &Path,
    config_file: Option<&Path>,
    config: &Config,
) -> Result<()> {
    let places = [
        UsualPlace { path: "furyd.ron", given: config_file },
        UsualPlace { path: "data/fury.ron", given: config.profile.as_deref() },
        UsualPlace { path: "data/avatars.ron", given: config.avatars.as_deref() },
        UsualPlace { path: "data/combat.ron", given: config.combat.as_deref() },
        UsualPlace { path: "data/rules", given: config.rules.as_deref() },
        UsualPlace { path: "maps", given: config.maps.as_deref() },
    ];
    let read = places.iter().map(|place| place.given.map_or(home.join(place.path), PathBuf::from));
    let in_use: Vec<_> =
        read.chain(config.game.clone()).filter_map(|path| path.canonicalize().ok()).collect();
    for entry in entries_around(&Path::new(".").join(home)) {
        let is_meant = |place: &&UsualPlace| place.given.is_none() && place.fits(&entry, home);
        if let Some(place) = places.iter().find(is_meant)
            && entry.path().canonicalize().is_ok_and(|path| !in_use.contains(&path))
        {
            bail!(
                "{} would not be read, as furyd looks for {}. Move it there, or give it another name if it is not meant to be read",
                entry.path().strip_prefix(".").unwrap_or(entry.path()).display(),
                home.join(place.path).display()
            );
        }
    }
    Ok(())
}

fn entries_around(home: &Path) -> impl Iterator<Item = DirEntry> {
    let is_data = |entry: &DirEntry| entry.file_name().eq_ignore_ascii_case("data");
    let entries_of = |folder: &Path| WalkDir::new(folder).min_depth(1).max_depth(1).into_iter();
    let beside: Vec<_> = entries_of(home).flatten().collect();
    let in_data = beside.iter().filter(|entry| is_data(entry));
    let in_data: Vec<_> = in_data.flat_map(|data| entries_of(data.path()).flatten()).collect();
    beside.into_iter().chain(in_data)
}

impl UsualPlace<'_> {
    /// Whether the entry looks like what belongs here.
    fn fits(&self, entry: &DirEntry, home: &Path) -> bool {
        let name = entry.file_name().to_string_lossy();
        let is_in_data = entry.path().parent() != Some(&Path::new(".").join(home));
        let is_absent = || !home.join(self.path).exists();
        let usual_name = self.path.trim_start_matches("data/");
        let is_folder_of = |ending| same(&name, usual_name) && holds_any(entry.path(), ending);
        match usual_name {
            "maps" => is_folder_of(".ron"),
            // Whoever has scripts in their place knows where that is, and may keep a spare one aside.
            "rules" if is_script(&name) => !holds_any(&home.join(self.path), ".luau"),
            "rules" => is_absent() && is_folder_of(".luau"),
            // furyd's own sources have the template of a config there.
            "furyd.ron"
                if fs::read(entry.path()).is_ok_and(|bytes| is_in_data && bytes == TEMPLATE) =>
            {
                false
            }
            file => {
                let mut stems = RON_ENDINGS.iter().filter_map(|ending| strip_suffix(&name, ending));
                stems.any(|stem| same(stem, file.trim_end_matches(".ron")))
            }
        }
    }
}

fn is_script(name: &str) -> bool {
    strip_suffix(name, ".luau").is_some() && strip_suffix(name, ".d.luau").is_none()
}

fn holds_any(folder: &Path, ending: &str) -> bool {
    let mut entries = WalkDir::new(folder).max_depth(2).into_iter().flatten();
    entries.any(|entry| strip_suffix(&entry.file_name().to_string_lossy(), ending).is_some())
}
