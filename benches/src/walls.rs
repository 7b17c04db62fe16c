//! The practice game, with a Yard that has walls and half a million triangles.

use furyd::harness::{Block, Description, MapGeometry, Vec3, practice_game};

const FLOOR: f32 = -50.0;
const CEILING: f32 = 250.0;
const HALF_SIZE: i32 = 2040;
/// The floor is paved with 41,616 of these, of twelve triangles each.
const STONE: i32 = 20;
/// Path nodes lie on the multiples of this, and the pillars and walls between them.
const NODE_SPACING: i32 = 400;

pub fn walled_game() -> Description {
    let mut game = practice_game();
    let blocks = paving().chain(outer_walls()).chain(cover()).collect();
    if let Some(yard) = game.maps.get_mut("Practice_Yard") {
        yard.geometry = Some(MapGeometry { blocks, ..MapGeometry::default() });
    }
    game
}

fn block([x, y]: [i32; 2], [half_x, half_y]: [i32; 2], [bottom, top]: [f32; 2]) -> Block {
    Block {
        from: Vec3::new((x - half_x) as f32, (y - half_y) as f32, bottom),
        to: Vec3::new((x + half_x) as f32, (y + half_y) as f32, top),
        ramp_along: None,
    }
}

fn grid(half_size: i32, spacing: i32) -> impl Iterator<Item = [i32; 2]> {
    let centres = move || (spacing / 2 - half_size..half_size).step_by(spacing as usize);
    centres().flat_map(move |x| centres().map(move |y| [x, y]))
}

fn paving() -> impl Iterator<Item = Block> {
    grid(HALF_SIZE, STONE).map(|centre| block(centre, [STONE / 2; 2], [FLOOR - 20.0, FLOOR]))
}

fn outer_walls() -> impl Iterator<Item = Block> {
    [-HALF_SIZE, HALF_SIZE].into_iter().flat_map(|side| {
        [
            block([side, 0], [STONE, HALF_SIZE], [FLOOR, CEILING]),
            block([0, side], [HALF_SIZE, STONE], [FLOOR, CEILING]),
        ]
    })
}

/// Every other square between four path nodes has a piece of wall.
fn cover() -> impl Iterator<Item = Block> {
    let squares = grid(4 * NODE_SPACING, NODE_SPACING);
    squares.filter(|[x, y]| (x + y) % (2 * NODE_SPACING) == 0).map(|[x, y]| {
        let half = if (x > 0) == (y > 0) { [120, 30] } else { [30, 120] };
        block([x, y], half, [FLOOR, CEILING])
    })
}
