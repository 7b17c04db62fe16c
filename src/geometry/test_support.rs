//! Small maps for the tests beside the code.

use super::{Ground, MapModel, Walking};
use crate::base::ron_text::RonText;
use crate::settings::config::MovementLimits;
use crate::settings::practice_game;
use crate::settings::profile::Profile;
use crate::ue3::schema::MapEntry;

pub fn map(text: &str) -> MapEntry {
    RonText::new("a test's map", text).parse().unwrap()
}

pub fn ground_of(map: &MapEntry) -> Ground {
    let profile = Profile::embedded();
    let model = MapModel::shared(map, Walking::of(&practice_game(), profile), true);
    Ground::new(model, MovementLimits::default(), profile.physics)
}

/// It has no geometry, and its markers are far apart.
pub fn open_field() -> Ground {
    ground_of(&map("(starts: [(at: (-50000, 0, 0)), (at: (50000, 0, 0))])"))
}

/// A pawn stands at a height of 80 on its floor, which ends at X = 2000.
///
/// It has a wall at X = 500 from Y = -400 to 400, a crate at (-500, 0), and at Y = 1000 a ramp up to
/// a ledge. A teleporter joins (-1500, -1500) to a tower, and a pad at (1500, 1500) throws to a roof.
pub fn courtyard() -> MapEntry {
    map(r#"(
        starts: [(at: (-1000, 0, 50)), (at: (1000, 0, 50))],
        kill_z: -500,
        teleporters: [
            (at: (-1500, -1500, 50), to: (at: (0, -3000, 1050))),
            (at: (0, -3000, 1050), to: (at: (-1500, -1500, 50))),
        ],
        jump_pads: [(at: (1500, 1500, 50), velocity: (0, 400, 1200), to: (at: (1500, 2300, 450)))],
        geometry: (blocks: [
            (from: (-2000, -2000, -50), to: (2000, 2000, 0)),
            (from: (480, -400, 0), to: (520, 400, 300)),
            (from: (-550, -50, 0), to: (-450, 50, 100)),
            (from: (-1000, 800, 0), to: (-400, 1200, 250), ramp_along: X),
            (from: (-400, 800, 0), to: (200, 1200, 250)),
            (from: (-400, -3400, 0), to: (400, -2600, 1000)),
            (from: (1100, 2000, 0), to: (1900, 2800, 400)),
        ]),
    )"#)
}
