//! Finds a game's files on disk and reads them into a description.

mod file;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
pub use file::read_file;
use walkdir::WalkDir;

use crate::base::text::{Escaped, list, same};
use crate::ue3::package::{Package, PackageError};
use crate::ue3::schema::{Description, InstallLayout, MapEntry};

#[derive(Debug)]
pub struct Install {
    pub scripts: Vec<PathBuf>,
    /// By name. Of two with one name, the first in path order counts.
    pub maps: BTreeMap<String, PathBuf>,
}

/// Something that could not be read, or was odd.
#[derive(Clone, Debug)]
pub struct Problem {
    pub text: String,
    /// The package if nothing of it could be read, or the map if not all of its markers could.
    pub lost: Option<String>,
    /// The path of the object that could not be read, in a package that otherwise could.
    pub damaged: Option<String>,
}

impl From<PackageError> for Problem {
    fn from(error: PackageError) -> Self {
        let text = error.to_string();
        Self { text, lost: None, damaged: error.object.filter(|_| !error.fault.is_remark()) }
    }
}

/// People also point at the game's program or at one of its packages, and mean the install.
pub fn is_description(path: &Path) -> bool {
    path.is_file() && !["exe", "u", "fmap"].iter().any(|extension| has_extension(path, extension))
}

impl Install {
    /// `given` is the install's root, its parent or a folder inside it, in any letter case.
    pub fn find(given: &Path, layout: &InstallLayout) -> Result<Self> {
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
        let mut maps = BTreeMap::<String, PathBuf>::new();
        let below = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().flatten();
        for path in
            below.map(walkdir::DirEntry::into_path).filter(|path| has_extension(path, "fmap"))
        {
            if !maps.keys().any(|name| same(name, &stem(&path))) {
                maps.insert(stem(&path), path);
            }
        }
        Ok(Self {
            scripts: entries(scripts).into_iter().filter(|path| has_extension(path, "u")).collect(),
            maps,
        })
    }

    /// Reads every script package and the `wanted` maps, telling `progress` of each file first.
    pub fn read(
        &self,
        layout: &InstallLayout,
        wanted: impl Fn(&str) -> bool,
        mut progress: impl FnMut(&Path),
    ) -> (Description, Vec<Problem>) {
        let (mut game, mut problems) = (Description::default(), Vec::new());
        let mut open = |path: &Path| -> Result<(Package, u32)> {
            progress(path);
            let bytes = read_file(path)?;
            let crc32 = crc32fast::hash(&bytes);
            Ok((Package::parse(&path.display().to_string(), bytes)?, crc32))
        };
        let lost = |path: &Path, error: anyhow::Error| Problem {
            text: Escaped(&format!("{error:#}")).to_string(),
            lost: Some(stem(path)),
            damaged: None,
        };
        for path in &self.scripts {
            match open(path) {
                Ok((package, crc32)) => {
                    problems.extend(game.add_package(&package, crc32).into_iter().map(Into::into));
                }
                Err(error) => problems.push(lost(path, error)),
            }
        }
        let present: Vec<_> = self.scripts.iter().map(|path| stem(path)).collect();
        game.order = game.uses_order(layout, &present);
        for (_, path) in self.maps.iter().filter(|(name, _)| wanted(name)) {
            match open(path) {
                Ok((package, _)) => {
                    let (map, errors) = game.describe_map(&package, layout);
                    let (placed, unreadable) = game.describe_placed(&package, layout);
                    game.maps.insert(package.name().into(), MapEntry { placed, ..map });
                    problems
                        .extend(package.warnings().into_iter().chain(unreadable).map(Into::into));
                    problems.extend(errors.into_iter().map(|error| lost(path, error.into())));
                }
                Err(error) => problems.push(lost(path, error)),
            }
        }
        (game, problems)
    }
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

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)) && path.is_file()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
