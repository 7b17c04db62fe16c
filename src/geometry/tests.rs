//! Checks, routes and walkers, on maps made of blocks.

use super::test_support::{courtyard, ground_of, map};
use super::*;
use crate::base::{Body, Bounds, Packed, Vec3};
use crate::ue3::schema::{Marker, PathEdge, Shapes};

const TICK: f32 = 1.0 / 30.0;

fn at(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// Every place of a walk, which must go through no solid.
fn walk(ground: &Ground, from: Vec3, to: Vec3) -> Vec<Vec3> {
    let mut walker = Walker::default();
    let mut body = Body::at_rest(from, 0);
    let mut places = vec![from];
    for _ in 0..900 {
        let flown = walker.fly(body, TICK, ground);
        let stride = flown.is_none().then(|| walker.approach(body, to, 440.0, TICK, ground));
        let next = flown.or(stride.map(|stride| stride.body)).unwrap();
        assert!(
            stride.is_some_and(|stride| stride.has_teleported)
                || ground.is_clear(body.location, next.location)
        );
        body = next;
        places.push(body.location);
        if stride.is_some_and(|stride| stride.is_over) {
            break;
        }
    }
    places
}

#[test]
fn a_walker_goes_round_walls_up_ramps_and_by_teleporter_and_pad() {
    let ground = ground_of(&courtyard());
    let goals = [
        (at(600.0, 0.0, 80.0), 5.0),
        (at(100.0, 1000.0, 330.0), 10.0),
        (at(200.0, -3200.0, 1080.0), 9.0),
        (at(1700.0, 2600.0, 480.0), 10.0),
    ];
    for (goal, most_seconds) in goals {
        let places = walk(&ground, at(400.0, 0.0, 80.0), goal);
        assert!(places.last().unwrap().distance(goal) < 1.0, "{goal}: {:?}", places.last());
        assert!(places.len() as f32 * TICK < most_seconds, "{goal} took {} ticks", places.len());
    }
}

#[test]
fn a_walker_stops_at_the_edge_of_the_world_and_falls_to_its_floor() {
    let ground = ground_of(&courtyard());
    let end = *walk(&ground, at(1000.0, 0.0, 700.0), at(3000.0, 0.0, 80.0)).last().unwrap();
    assert!((1900.0..2030.0).contains(&end.x) && end.z == 80.0, "{end}");
}

#[test]
fn a_push_follows_a_ramp_stops_at_a_wall_and_flies_over_a_ledge() {
    let ground = ground_of(&courtyard());
    let pushed = |from: Vec3| ground.push(from, Vec3::X * 600.0);
    assert!((430.0..=460.0).contains(&pushed(at(200.0, 0.0, 80.0)).x));
    assert!((430.0..=460.0).contains(&pushed(at(200.0, 0.0, 200.0)).x));
    assert!(pushed(at(-1100.0, 1000.0, 80.0)).abs_diff_eq(at(-500.0, 1000.0, 288.3), 0.1));
    assert_eq!(pushed(at(1800.0, 0.0, 80.0)), at(2400.0, 0.0, 80.0));
}

#[test]
fn a_path_has_its_corners_and_none_leads_where_no_walker_can_go() {
    let ground = ground_of(&courtyard());
    let corners = ground.path(at(400.0, 0.0, 80.0), at(600.0, 0.0, 80.0)).unwrap();
    assert!(corners.iter().any(|corner| corner.y.abs() > 400.0), "{corners:?}");
    assert_eq!(ground.path(at(400.0, 0.0, 80.0), at(500.0, 0.0, 380.0)), None);
}

#[test]
fn a_map_whose_solids_miss_its_markers_or_cut_its_paths_is_not_enforced() {
    let lack = |nodes: &str, blocks: &str| {
        let text = format!(
            "(path_nodes: [{nodes}], path_points: [{nodes}], paths: [(from: 0, to: 1, distance: 1)], geometry: (blocks: [{blocks}]))"
        );
        ground_of(&map(&text)).model.lack_of_geometry()
    };
    let nodes = "(at: (0, 0, 50)), (at: (900, 0, 50))";
    let floor = "(from: (-100, -100, -9), to: (999, 100, 0))";
    assert_eq!(lack(nodes, floor), None);
    assert_eq!(
        lack(nodes, &floor.replace("999", "500")).unwrap(),
        "only 1 of 2 markers rest on a floor, and 85% must"
    );
    let wall = "(from: (400, -100, 0), to: (410, 100, 200))";
    assert_eq!(
        lack(nodes, &format!("{floor}, {wall}")).unwrap(),
        "only 0 of 1 paths are clear, and 95% must"
    );
    assert!(lack(nodes, &floor.replace("999", "1e30")).unwrap().contains("units from the origin"));
}

#[test]
fn where_no_floor_was_read_walls_count_and_the_air_does_not() {
    let unread = Bounds::at(at(0.0, 0.0, 0.0)).widened(Vec3::splat(500.0));
    let shapes = Packed::of(&Shapes { blind_spots: vec![unread], ..Shapes::default() });
    let with_blocks = |blocks: &str| {
        let mut level =
            map(&format!("(starts: [(at: (0, 0, 50))], geometry: (blocks: [{blocks}]))"));
        level.geometry.as_mut().unwrap().shapes = Some(shapes.clone());
        ground_of(&level)
    };
    assert_eq!(with_blocks("").model.lack_of_geometry().unwrap(), "nothing solid was read");
    let ground = with_blocks("(from: (400, -100, 0), to: (410, 100, 200))");
    assert!(!ground.is_clear(at(0.0, 0.0, 80.0), at(500.0, 0.0, 80.0)));
    assert!(ground.tracer().unwrap().is_blind_at(at(9000.0, 0.0, 80.0), 0.0));
}

#[test]
fn a_wall_that_the_maps_own_path_goes_through_stops_no_client() {
    let mut level = map(
        "(geometry: (blocks: [(from: (-99, -999, -9), to: (9999, 999, 0)), (from: (440, -999, 0), to: (460, 999, 200))]))",
    );
    level.path_nodes = (0..30)
        .map(|node| Marker { at: at(300.0 * node as f32, 0.0, 50.0), ..Default::default() })
        .collect();
    level.path_points = level.path_nodes.clone();
    level.paths = (0..29).map(|from| PathEdge { from, to: from + 1, distance: 300 }).collect();
    let ground = ground_of(&level);
    assert_eq!(
        [0.0, 800.0].map(|y| ground.is_clear(at(400.0, y, 80.0), at(500.0, y, 80.0))),
        [true, false]
    );
}

#[test]
fn an_excerpt_with_the_touched_solids_walks_as_the_whole_map_did() {
    let mut ground = ground_of(&courtyard());
    let ends = [at(400.0, 0.0, 80.0), at(100.0, 1000.0, 330.0)];
    let places = walk(&ground, ends[0], ends[1]);
    let touched = ground.take_touched();
    assert!(touched.len() < 30, "{} of 84 triangles", touched.len());
    let mut excerpt = ground.model.excerpt();
    assert_ne!(walk(&ground_of(&excerpt), ends[0], ends[1]), places);
    excerpt.geometry.as_mut().unwrap().touched.push(Packed::of(&touched));
    assert_eq!(walk(&ground_of(&excerpt), ends[0], ends[1]), places);
}

#[test]
fn the_floor_plan_has_the_floors_that_can_be_reached_and_the_walls_between() {
    let ground = ground_of(&courtyard());
    let plan = ground.model.floor_plan().unwrap();
    let covers = |runs: &[[i32; 3]], x: f32, y: f32| {
        let cell = ((glam::Vec2::new(x, y) - plan.corner) / plan.cell).as_ivec2();
        runs.iter().any(|&[column, row, length]| {
            row == cell.y && (column..column + length).contains(&cell.x)
        })
    };
    let shade = |x, y| plan.floors.iter().position(|runs| covers(runs, x, y));
    assert_eq!(
        [
            shade(0.0, 0.0),
            shade(0.0, 1000.0),
            shade(0.0, -3000.0),
            shade(500.0, 0.0),
            shade(-1500.0, -2500.0)
        ],
        [Some(0), Some(2), Some(7), None, None]
    );
    assert_eq!(
        [(500.0, 0.0), (-1500.0, -2500.0)].map(|(x, y)| covers(&plan.walls, x, y)),
        [true, false]
    );
}
