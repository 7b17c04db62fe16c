//! All that one package says, whether or not the rest of its game is at hand.

use std::path::Path;

use anyhow::Result;

use super::find::Install;
use super::read::{InstallReader, open_package};
use crate::settings::profile::Profile;
use crate::ue3::package::{Package, PackageError, Placed};
use crate::ue3::schema::{ClassEntry, Description, MapEntry};

pub struct Contents {
    pub package: Package,
    /// Each with its path, in export order.
    pub classes: Vec<(String, ClassEntry)>,
    pub markers: MapEntry,
    pub placed: Vec<Placed>,
    pub exports_with_state_frame: usize,
    pub exports_with_net_index: usize,
    pub problems: Vec<PackageError>,
}

impl Contents {
    pub fn of_file(file: &Path, profile: &Profile) -> Result<Self> {
        Ok(Self::of(open_package(file, profile)?, None, profile))
    }

    /// The install's scripts show how the file is laid out, and which of its actors are markers.
    pub fn in_install(file: &Path, install: &Install, profile: &Profile) -> Result<Self> {
        let mut reader = InstallReader::new(install, profile);
        reader.read_scripts(drop);
        let (package, _) = reader.open(file)?;
        Ok(Self::of(package, Some(&reader.game), profile))
    }

    fn of(package: Package, game: Option<&Description>, profile: &Profile) -> Self {
        let mut own = Description::default();
        let mut problems = own.add_package(&package, 0);
        let (markers, of_map) = game.unwrap_or(&own).describe_map(&package, &[], &profile.install);
        let mut map_problems = [of_map.of_markers, of_map.others].concat();
        let reported = map_problems.len();
        let mut placed = Vec::new();
        for actor in package.actors() {
            match actor {
                Ok(actor) => placed.push(actor),
                Err(error) if map_problems[..reported].contains(&error) => {}
                Err(error) => map_problems.push(error),
            }
        }
        problems.extend(map_problems);
        let mut classes: Vec<_> = own.classes.into_iter().collect();
        classes.sort_by_key(|(_, class)| class.export);
        let prologues = || package.exports().filter_map(|id| package.prologue(id).ok());
        let exports_with_state_frame = prologues().filter(|export| export.has_state_frame).count();
        let exports_with_net_index = prologues().filter_map(|export| export.net_index).count();
        Self {
            package,
            classes,
            markers,
            placed,
            exports_with_state_frame,
            exports_with_net_index,
            problems,
        }
    }
}
