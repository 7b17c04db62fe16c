//! Gathers what blocks in a map: finds its actors' shapes, in other packages too, and places them.

mod actors;
mod meshes;
mod objects;
mod placing;

pub use objects::OpenPackage;

use self::actors::LevelReader;
use self::objects::Objects;
use super::package::Package;
use super::schema::{Description, MapGeometry};

/// `levels` are a map and those that it streams in. `game` has the install's class defaults.
/// Returns `None` for a map whose level stores nothing.
pub fn read_geometry(
    levels: &[&Package],
    game: &Description,
    open: OpenPackage,
) -> Option<MapGeometry> {
    let mut reader = LevelReader::new(Objects::new(levels, game, open));
    let has_contents = reader.read_level(0);
    for level in 1..levels.len() {
        reader.read_level(level);
    }
    has_contents.then(|| reader.finish())
}
