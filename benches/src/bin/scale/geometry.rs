//! Reads, builds and checks one large map, as a whole process.

use anyhow::Result;

use crate::install::{Install, ROOT};
use crate::support::Costs;
use crate::writer::*;

const MAP: &str = "EL1_Mortem";
const HALF_SIZE: f32 = 16_000.0;
/// A mesh is a bumpy sheet of this many squares along each side, and so of 200 triangles.
const SQUARES: u16 = 10;
const ACTORS_PER_MESH: usize = 5;
const PATH_NODES: usize = 400;

fn bumpy_sheet(rng: &mut fastrand::Rng) -> (Vec<Point>, Vec<[u16; 3]>) {
    let side = SQUARES + 1;
    let vertex = |index: u16| {
        [rng.f32() * 20.0, f32::from(index % side) * 30.0, f32::from(index / side) * 30.0]
    };
    let corners = (0..SQUARES * SQUARES).map(|square| square / SQUARES * side + square % SQUARES);
    let halves =
        |first| [[first, first + 1, first + side + 1], [first, first + side + 1, first + side]];
    ((0..side * side).map(vertex).collect(), corners.flat_map(halves).collect())
}

/// The map has no paths, so that `check` also builds a navigation mesh.
pub fn triangles(count: usize) -> Result<Costs> {
    let mut rng = fastrand::Rng::with_seed(1);
    let anywhere = |rng: &mut fastrand::Rng, height| {
        let [x, y] = [(); 2].map(|()| (rng.f32() * 2.0 - 1.0) * (HALF_SIZE - 400.0));
        location([x, y, height])
    };
    let mut map = Writer::new(MAP);
    for number in 0..PATH_NODES {
        let class = if number < 4 { "GOGame.GOPlayerStart" } else { "Engine.PathNode" };
        map.place(&format!("Marker_{number}"), class, vec![anywhere(&mut rng, 50.0)]);
    }
    let actors = count / usize::from(2 * SQUARES * SQUARES);
    for number in 0..actors / ACTORS_PER_MESH {
        let flags = ["UseSimpleLineCollision", "UseSimpleBoxCollision"];
        let by_triangles = flags.map(|flag| bool_tag(flag, false)).into();
        let mesh = map.mesh(&format!("Mesh_{number}"), bumpy_sheet(&mut rng), by_triangles, None);
        for copy in 0..ACTORS_PER_MESH {
            map.place_mesh(&format!("Actor_{number}_{copy}"), &mesh, vec![anywhere(&mut rng, 0.0)]);
        }
    }
    map.finish_level(HALF_SIZE, &[]);
    let mut install = Install::new();
    *install.file(MAP) = map;
    let home = install.write();
    Ok(vec![
        home.measure("geometry", &["geometry", MAP, "--game", ROOT]),
        home.measure("import", &["import", "--game", ROOT, "--out", "game.ron"]),
        home.measure("check", &["check", "--game", ROOT]),
        home.measure("check, imported", &["check", "--game", "game.ron"]),
    ])
}
