//! Finds a game's files on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use walkdir::WalkDir;

use crate::base::text::{list, same};
use crate::settings::profile::Profile;
use crate::ue3::package::Layout;

const PROGRAM: &str = "Fury.exe";
const TABLE_EXTENSION: &str = "bin";
/// A folder with one of these words in its name holds copies that the game does not load.
const COPY_WORDS: [&str; 6] = ["backup", "backups", "bak", "copy", "old", "original"];

#[derive(Debug, Default)]
pub struct Install {
    pub scripts: Vec<PathBuf>,
    /// By name.
    pub maps: BTreeMap<String, PathBuf>,
    pub tables: Vec<PathBuf>,
    /// Every file, by its name without the extension, in lower case. A map may take a mesh from any.
    pub(super) files: BTreeMap<String, Vec<PathBuf>>,
    /// The files that are not read, because another has their name.
    pub(super) duplicates: Vec<Duplicate>,
}

#[derive(Debug)]
pub(super) struct Duplicate {
    pub used: PathBuf,
    pub ignored: PathBuf,
}

/// People also point at the game's program or at one of its packages, and mean the install.
pub fn is_description(path: &Path, layout: &Layout) -> bool {
    path.is_file()
        && !["exe", &layout.script_extension, &layout.map_extension]
            .iter()
            .any(|extension| has_extension(path, extension))
}

/// The game's program. `given` is that file, or a folder that has it at most three levels down.
pub fn find_program(given: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(in_any_case(Path::new(""), given).unwrap_or(given.into()))?;
    ensure!(path.exists(), "{} does not exist", given.display());
    if has_extension(&path, "exe") {
        return Ok(path);
    }
    let files = WalkDir::new(&path)
        .max_depth(3)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let programs =
        files.filter(|it| it.file_name().eq_ignore_ascii_case(PROGRAM) && it.file_type().is_file());
    let is_copy = |it: &Path| is_among_copies(it.strip_prefix(&path).unwrap_or(it));
    match programs.min_by_key(|it| (is_copy(it.path()), it.depth())) {
        Some(found) => Ok(found.into_path()),
        None => {
            bail!("there is no {PROGRAM} in {}; give --game the program itself", given.display())
        }
    }
}

impl Install {
    /// `given` is the install's root, its parent or a folder inside it, in any letter case.
    pub fn find(given: &Path, profile: &Profile) -> Result<Self> {
        let layout = &profile.install;
        let Some(folder) = in_any_case(Path::new(""), given).and_then(|it| it.canonicalize().ok())
        else {
            bail!("the game is not at {}: there is no such file or folder", given.display());
        };
        let scripts_in =
            |root: &Path| Some((root.to_owned(), in_any_case(root, Path::new(&layout.scripts))?));
        let mut found: Vec<_> = folder.ancestors().find_map(scripts_in).into_iter().collect();
        if found.is_empty() {
            found.extend(entries(&folder).iter().filter_map(|child| scripts_in(child)));
        }
        let (root, scripts) = match &found[..] {
            [only] => only,
            [] => bail!(
                "no game in or around {}: an install has the folder {}",
                given.display(),
                layout.scripts
            ),
            several => bail!(
                "{} holds several installs; name one: {}",
                given.display(),
                list(several.iter().map(|it| it.0.display()))
            ),
        };
        let below = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().flatten();
        let is_table = |path: &Path| {
            has_extension(path, TABLE_EXTENSION)
                && path.parent().is_some_and(|it| ends_in(it, &layout.tables))
        };
        let mut files: Vec<_> = below
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path)
            .collect();
        // The game's own are in the folder that holds its scripts.
        let own_folder = scripts.parent().unwrap_or(root);
        files.sort_by_key(|path| {
            (
                is_among_copies(path.strip_prefix(root).unwrap_or(path)),
                !path.starts_with(own_folder),
                path.iter().count(),
            )
        });
        let by_name = by_name(&files);
        files.retain(|path| has_extension(path, &profile.layout.map_extension) || is_table(path));
        let (tables, maps) = files.into_iter().partition(|path| is_table(path));
        let mut scripts = entries(scripts);
        scripts.retain(|path| has_extension(path, &profile.layout.script_extension));
        // The first package's published id may show how to read the ids of the rest.
        scripts.sort_by_key(|path| {
            !layout.first_packages.first().is_some_and(|it| same(it, &stem(path)))
        });
        let mut duplicates = Vec::new();
        let maps = without_duplicates(maps, &mut duplicates)
            .into_iter()
            .map(|path| (stem(&path), path))
            .collect();
        let [scripts, tables] =
            [scripts, tables].map(|paths| without_duplicates(paths, &mut duplicates));
        Ok(Self { scripts, maps, tables, files: by_name, duplicates })
    }

    /// The script package or the map of this name, with or without its extension.
    pub fn package_named(&self, name: &str) -> Option<&Path> {
        let is_named = |path: &&PathBuf| {
            same(&stem(path), name)
                || path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
        };
        self.scripts.iter().chain(self.maps.values()).find(is_named).map(PathBuf::as_path)
    }

    /// As [`Install::find`], but a plain folder of script packages will do too.
    pub fn find_scripts(given: &Path, profile: &Profile) -> Result<Self> {
        Self::find(given, profile).or_else(|error| {
            let mut scripts = entries(given);
            scripts.retain(|path| has_extension(path, &profile.layout.script_extension));
            if scripts.is_empty() {
                return Err(error);
            }
            let mut duplicates = Vec::new();
            let scripts = without_duplicates(scripts, &mut duplicates);
            Ok(Self { scripts, duplicates, ..Self::default() })
        })
    }

    /// A map that lies in no install. All that it needs is looked for in its folder.
    pub fn around(map: &Path, profile: &Profile) -> Self {
        let mut files = siblings(map);
        files.retain(|path| path.is_file());
        let maps = files.iter().filter(|path| path.extension() == map.extension());
        let maps = maps.map(|path| (stem(path), path.clone())).collect();
        let has_defaults = |path: &&PathBuf| {
            has_extension(path, &profile.layout.script_extension)
                && profile.install.first_packages.iter().any(|name| same(name, &stem(path)))
        };
        let scripts = files.iter().filter(has_defaults).cloned().collect();
        Self { scripts, maps, tables: Vec::new(), files: by_name(&files), duplicates: Vec::new() }
    }

    /// Takes the file for the map of its name, and returns that name.
    pub fn adopt_map(&mut self, file: &Path) -> String {
        self.maps.retain(|name, _| !same(name, &stem(file)));
        self.maps.insert(stem(file), file.into());
        stem(file)
    }
}

fn by_name(files: &[PathBuf]) -> BTreeMap<String, Vec<PathBuf>> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for path in files {
        by_name.entry(stem(path).to_lowercase()).or_default().push(path.clone());
    }
    by_name
}

/// Of the files with one name, keeps the one that comes first.
fn without_duplicates(paths: Vec<PathBuf>, duplicates: &mut Vec<Duplicate>) -> Vec<PathBuf> {
    let mut by_name = IndexMap::new();
    for path in paths {
        let used = by_name.entry(stem(&path).to_lowercase()).or_insert_with(|| path.clone());
        duplicates.extend((*used != path).then(|| Duplicate { used: used.clone(), ignored: path }));
    }
    by_name.into_values().collect()
}

fn is_among_copies(path: &Path) -> bool {
    let folders = path.parent().unwrap_or(path).to_string_lossy();
    folders
        .split(|letter: char| !letter.is_alphabetic())
        .any(|word| COPY_WORDS.iter().any(|it| same(it, word)))
}

/// All that is in the file's folder.
pub(super) fn siblings(file: &Path) -> Vec<PathBuf> {
    entries(&Path::new(".").join(file.parent().unwrap_or(Path::new(""))))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// `path` below `base`, with each part spelt as it is on disk.
fn in_any_case(base: &Path, path: &Path) -> Option<PathBuf> {
    if base.join(path).exists() {
        return Some(base.join(path));
    }
    path.components().try_fold(Path::new(".").join(base), |folder, part| {
        let is_it =
            |entry: &PathBuf| entry.file_name().is_some_and(|name| name.eq_ignore_ascii_case(part));
        Some(folder.join(part))
            .filter(|exact| exact.exists())
            .or_else(|| entries(&folder).into_iter().find(is_it))
    })
}

fn ends_in(folder: &Path, end: &str) -> bool {
    let mut parts = folder.iter().rev();
    Path::new(end)
        .iter()
        .rev()
        .all(|due| parts.next().is_some_and(|it| it.eq_ignore_ascii_case(due)))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)) && path.is_file()
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
