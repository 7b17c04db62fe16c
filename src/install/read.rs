//! Reads an install's files into a description, as far as they can be read.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::file::{read_file, read_file_within, read_heads};
use super::find::{Duplicate, Install, siblings, stem};
use super::problem::Problem;
use super::tables::{MAX_TABLE_BYTES, read_tables};
use crate::base::text::{Escaped, same};
use crate::settings::profile::Profile;
use crate::ue3::level::read_geometry;
use crate::ue3::package::{Fault, LayoutHints, Package, PackageError};
use crate::ue3::schema::{Description, MAX_TRANSPORTS};

const MAX_STREAMED_LEVELS: usize = 64;
/// Of all tables together.
const MAX_TABLES_BYTES: usize = 64 << 20;

/// Opens one file of no install. The files beside it help to work out its layout.
pub fn open_package(file: &Path, profile: &Profile) -> Result<Package> {
    let heads = read_heads(siblings(file).iter().map(PathBuf::as_path));
    let hints = LayoutHints { heads, ..profile.layout_hints() };
    Ok(Package::parse(&file.display().to_string(), read_file(file)?, &profile.layout, &hints)?)
}

/// Read the scripts first: they say what is what in the maps and the tables.
pub struct InstallReader<'a> {
    pub game: Description,
    pub problems: Vec<Problem>,
    /// Is told of each package before it is read.
    pub progress: Box<dyn FnMut(&Path) + 'a>,
    install: &'a Install,
    profile: &'a Profile,
    hints: LayoutHints,
}

impl<'a> InstallReader<'a> {
    pub fn new(install: &'a Install, profile: &'a Profile) -> Self {
        let packages = install.scripts.iter().chain(install.maps.values());
        let heads = read_heads(packages.map(PathBuf::as_path));
        Self {
            game: Description::default(),
            problems: Vec::new(),
            progress: Box::new(|_| ()),
            install,
            profile,
            hints: LayoutHints { heads, ..profile.layout_hints() },
        }
    }

    /// `keep` is given each package afterwards.
    pub fn read_scripts(&mut self, mut keep: impl FnMut(Package)) {
        for path in &self.install.scripts {
            match self.open(path) {
                Ok((package, crc32)) => {
                    let problems = self.game.add_package(&package, crc32);
                    self.report(problems);
                    keep(package);
                }
                Err(error) => self.note(format!("{error:#}"), Some(path)),
            }
        }
        let present: Vec<_> = self.install.scripts.iter().map(|path| stem(path)).collect();
        self.game.order = self.game.uses_order(&self.profile.install, &present);
    }

    pub fn read_maps(&mut self, wanted: impl Fn(&str) -> bool) {
        for (_, path) in self.install.maps.iter().filter(|(name, _)| wanted(name)) {
            match self.open(path) {
                Ok((package, _)) => self.add_map(&package, path),
                Err(error) => self.note(format!("{error:#}"), Some(path)),
            }
        }
    }

    fn add_map(&mut self, package: &Package, path: &Path) {
        let mut streamed = Vec::new();
        let mut faults = Vec::new();
        for (count, name) in
            package.streamed_levels().iter().filter(|it| !same(it, package.name())).enumerate()
        {
            let found = self.install.maps.iter().find(|(map, _)| same(map, name));
            let reason = match found
                .filter(|_| count < MAX_STREAMED_LEVELS)
                .map(|(_, file)| self.open(file))
            {
                Some(Ok((level, _))) => {
                    streamed.push(level);
                    continue;
                }
                Some(Err(error)) => format!("{error:#}"),
                None if found.is_some() => {
                    format!("it is past the limit of {MAX_STREAMED_LEVELS} levels")
                }
                None => "it is not in the install".into(),
            };
            let fault =
                format!("{} streams {name} in, which is left out: {reason}", package.name());
            self.note(fault.clone(), None);
            faults.push(fault);
        }
        let (mut map, problems) = self.game.describe_map(package, &streamed, &self.profile.install);
        // Walls would refuse the move of a player who takes one that is left out.
        if problems.lacks_transports {
            let name = package.name();
            let fault = format!("{name} has more than {MAX_TRANSPORTS} teleporters or jump pads");
            self.note(fault.clone(), None);
            faults.push(fault);
        }
        let levels: Vec<_> = [package].into_iter().chain(&streamed).collect();
        map.geometry = read_geometry(&levels, &self.game, &mut |name| self.open_named(name));
        if let Some(geometry) = &mut map.geometry {
            geometry.faults.extend(faults);
        }
        self.game.maps.insert(package.name().into(), map);
        self.report(package.warnings().into_iter().chain(problems.others));
        problems.of_markers.iter().for_each(|error| self.note(error.to_string(), Some(path)));
    }

    pub fn read_tables(&mut self) {
        let (mut files, mut bytes) = (Vec::new(), 0);
        for path in &self.install.tables {
            self.note_duplicates_of(path);
            match read_file_within(path, MAX_TABLE_BYTES) {
                Ok(read) if bytes + read.len() > MAX_TABLES_BYTES => self.note(
                    format!(
                        "{}: the tables are past their limit of {MAX_TABLES_BYTES} bytes",
                        path.display()
                    ),
                    None,
                ),
                Ok(read) => {
                    bytes += read.len();
                    files.push((stem(path), read));
                }
                Err(error) => self.note(format!("{error:#}"), None),
            }
        }
        let (tables, faults) = read_tables(&files, &self.game);
        self.game.tables = tables;
        faults
            .into_iter()
            .for_each(|(name, fault)| self.note(format!("table {name}: {fault}"), None));
    }

    /// Also returns the file's CRC-32.
    pub(super) fn open(&mut self, path: &Path) -> Result<(Package, u32)> {
        (self.progress)(path);
        self.note_duplicates_of(path);
        let bytes = read_file(path)?;
        let crc32 = crc32fast::hash(&bytes);
        let package =
            Package::parse(&path.display().to_string(), bytes, &self.profile.layout, &self.hints)?;
        self.hints.earlier.merge(&package.findings);
        self.update_layout_remark();
        Ok((package, crc32))
    }

    /// One remark stands for all files, so that it suggests nothing that fails one of them.
    fn update_layout_remark(&mut self) {
        let Some(remark) = self.hints.earlier.remark(&self.profile.layout) else { return };
        self.problems.retain(|problem| !matches!(problem.fault, Some(Fault::OtherLayout(_))));
        let text = format!("the game's files are {remark}");
        self.problems.insert(0, Problem { text, fault: Some(remark), ..Problem::default() });
    }

    fn report(&mut self, errors: impl IntoIterator<Item = PackageError>) {
        let is_of_one_file = |error: &PackageError| !matches!(error.fault, Fault::OtherLayout(_));
        self.problems.extend(errors.into_iter().filter(is_of_one_file).map(Into::into));
    }

    /// The first file of that name that is a package.
    fn open_named(&self, name: &str) -> Result<Package, String> {
        let mut reason = format!("the install has no package {name}");
        for path in self.install.files.get(&name.to_lowercase()).into_iter().flatten() {
            let bytes = read_file(path).map_err(|error| format!("{error:#}"))?;
            match Package::parse(
                &path.display().to_string(),
                bytes,
                &self.profile.layout,
                &self.hints,
            ) {
                Ok(package) => return Ok(package),
                Err(error) if error.fault == Fault::NotAPackage => {}
                Err(error) => reason = error.to_string(),
            }
        }
        Err(reason)
    }

    fn note_duplicates_of(&mut self, path: &Path) {
        for Duplicate { used, ignored } in
            self.install.duplicates.iter().filter(|it| it.used == path)
        {
            self.note(
                format!(
                    "two files have one name: {} is used, and {} is not",
                    used.display(),
                    ignored.display()
                ),
                None,
            );
        }
    }

    /// `lost` is the file that a match cannot do with, because of this.
    fn note(&mut self, text: String, lost: Option<&Path>) {
        self.problems.push(Problem {
            text: Escaped(&text).to_string(),
            lost: lost.map(stem),
            ..Problem::default()
        });
    }
}
