//! An invented game with a whole adapter, for owners to learn from.

use super::practice_game;
use crate::base::ron_text::RonText;
use crate::ue3::schema::Description;

/// What the example's config calls its game's description.
pub const GAME_FILE: &str = "example-game.ron";
pub const CONFIG: &str = include_str!("../../data/example/furyd.ron");

/// By their paths beside the config.
pub const FILES: [(&str, &str); 4] = [
    ("data/combat.ron", include_str!("../../data/example/combat.ron")),
    ("data/fury.ron", include_str!("../../data/example/fury.ron")),
    ("data/rules/once/abilities.luau", include_str!("../../data/example/abilities.luau")),
    ("data/rules/adapter.luau", include_str!("../../data/example/adapter.luau")),
];

/// The practice game, with the example's classes at the end of its last package.
pub fn game() -> Description {
    let text = RonText::new(
        "data/example/additions.ron",
        include_str!("../../data/example/additions.ron"),
    );
    let additions: Description = text.parse().expect("the embedded example is valid");
    let exports = additions
        .classes
        .values()
        .map(|class| class.default_object.unwrap_or(class.export) + 1)
        .max();
    let mut game = practice_game();
    if let Some((package, exports)) = game.packages.last_mut().zip(exports) {
        package.exports = exports;
        package.net_objects = exports;
    }
    game.extend(additions);
    game
}
