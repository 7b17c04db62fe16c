//! Clients' moves among solids. The clients here are moved by physics of the tests' own.

use furyd::harness::{BoundSettings, practice_game};

use crate::fight_support::*;

/// A pawn stands at a height of 80. There is a wall at X = 500 from Y = -400 to 400, a low crate at
/// X = -500, and a tower with a teleporter. The floor ends at X = 2000.
const COURT: &str = r#"(
    starts: [(at: (0, 0, 50)), (at: (1000, 0, 50))],
    kill_z: -500,
    teleporters: [(at: (0, -1500, 50), to: (at: (0, -9000, 1050)))],
    jump_pads: [(at: (0, 1500, 50), velocity: (0, 1800, 2400))],
    geometry: (blocks: [
        (from: (-2000, -2000, -50), to: (2000, 12000, 0)),
        (from: (480, -400, 0), to: (520, 400, 250)),
        (from: (-560, -400, 0), to: (-440, 400, 110)),
        (from: (-400, -9400, 0), to: (400, -8600, 1000)),
    ]),
)"#;
const FRAME: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 1040.0;

struct Court {
    net: Network,
    peer: SocketAddr,
}

impl Court {
    fn new(config: &str, profile: &str, seed: u64) -> Self {
        let mut game = practice_game();
        game.maps.insert("Court".into(), ron(COURT));
        let sources: Sources = ron(&format!(
            r#"(config: (map: "Court", mode: "PracticeGame", spawn: Starts, {config}), profile: ({profile}))"#
        ));
        let mut net = Network::new(Sources { game: Some(game), ..sources }, seed).unwrap();
        let peer = net.stander("?Name=Wren");
        net.wait(2.0);
        Self { net, peer }
    }

    fn here(&self) -> Vec3 {
        self.net[self.peer].movement.location.unwrap()
    }

    fn shown(&mut self) -> Vec3 {
        self.net.seat("Wren").location
    }

    fn corrections(&self) -> u64 {
        self.net[self.peer].movement.corrections
    }

    /// Follows `place`, a function of the time, until a correction.
    fn go(&mut self, seconds: f32, place: impl Fn(f32) -> Vec3) {
        let before = self.corrections();
        let frames = (seconds / FRAME).ceil() as u32;
        for frame in 1..=frames {
            if self.corrections() == before {
                self.net[self.peer].movement.location =
                    Some(place(seconds * frame as f32 / frames as f32));
            }
            self.net.wait(FRAME.into());
        }
    }

    fn walk(&mut self, x: f32, y: f32) {
        let from = self.here();
        let to = Vec3::new(x, y, from.z);
        self.go(from.distance(to) / 440.0, |time| from.move_towards(to, 440.0 * time));
    }

    /// Flies until it comes down to the height `landing`.
    fn leap(&mut self, velocity: [f32; 3], landing: f32) {
        let from = self.here();
        let velocity = Vec3::from(velocity);
        let seconds = (velocity.z
            + (velocity.z.powi(2) + 2.0 * GRAVITY * (from.z - landing)).sqrt())
            / GRAVITY;
        self.go(seconds, |time| from + velocity * time - Vec3::Z * GRAVITY * time * time / 2.0);
    }
}

#[test]
fn an_honest_tour_is_never_corrected_whatever_is_lost() {
    for seed in 0..24 {
        let mut court = Court::new("", "", seed);
        let burst = [1.0, 4.0, 15.0][seed as usize % 3];
        court.net.conditions = LinkConditions { burst, ..LinkConditions::lossy(0.35) };
        // Close round the wall.
        for (x, y) in [
            (445.0, 0.0),
            (445.0, 435.0),
            (555.0, 435.0),
            (555.0, -435.0),
            (-250.0, -435.0),
            (-250.0, 0.0),
        ] {
            court.walk(x, y);
        }
        // Over the crate, back onto it, and off it with a jump.
        court.leap([-440.0, 0.0, 580.0], 80.0);
        court.leap([300.0, 0.0, 580.0], 190.0);
        court.leap([440.0, 0.0, 580.0], 80.0);
        court.walk(0.0, 1400.0);
        court.leap([0.0, 1800.0, 2400.0], 80.0);
        court.walk(0.0, -1430.0);
        court.go(0.5, |_| Vec3::new(0.0, -9000.0, 1080.0));
        court.walk(100.0, -9000.0);
        court.net.conditions = LinkConditions::PERFECT;
        court.net.wait(1.0);
        assert_eq!(
            (court.corrections(), court.shown()),
            (0, Vec3::new(100.0, -9000.0, 1080.0)),
            "seed {seed}"
        );
    }
}

#[test]
fn no_move_goes_through_a_wall_or_a_floor_at_any_pace() {
    for (offset, seconds) in [
        (Vec3::X * 300.0, 0.7),
        (Vec3::X * 300.0, FRAME),
        (Vec3::X * 100.0, 5.0),
        (Vec3::Z * -300.0, 0.5),
    ] {
        let mut court = Court::new("", "", 1);
        court.walk(400.0, 0.0);
        court.net.wait(3.0);
        let from = court.here();
        court.go(seconds, |time| from + offset * time / seconds);
        court.net.wait(0.5);
        for place in [court.shown(), court.here()] {
            assert!(place.x < 480.0 && place.z > 0.0, "{offset} in {seconds} s ends at {place}");
        }
        assert!(court.net.server.counters().moves_against_map > 0);
    }
}

#[test]
fn a_teleporter_takes_nobody_from_afar_or_to_another_place() {
    for (y, to) in
        [(-900.0, Vec3::new(0.0, -9000.0, 1080.0)), (-1500.0, Vec3::new(0.0, 9000.0, 80.0))]
    {
        let mut court = Court::new("", "", 1);
        court.walk(0.0, y);
        court.go(0.5, |_| to);
        assert_eq!(court.shown(), Vec3::new(0.0, y, 80.0));
    }
}

#[test]
fn the_server_moves_whoever_enters_a_teleporter_if_the_profile_says_so() {
    for (profile, y) in [("", -1500.0), ("physics: (server_teleports: true)", -9000.0)] {
        let mut court = Court::new("", profile, 1);
        court.walk(0.0, -1500.0);
        court.net.wait(1.0);
        assert_eq!([court.shown().y, court.here().y], [y; 2]);
    }
}

#[test]
fn whoever_flies_hovers_or_falls_silent_in_the_air_is_brought_back_to_the_floor() {
    let mut court = Court::new("", "", 1);
    let ground = court.here();
    court.go(3.0, |time| ground + Vec3::Z * 400.0 * time);
    assert_eq!([court.shown(), court.here()].map(Vec3::round), [ground; 2]);

    court.walk(0.0, -600.0);
    court.walk(2500.0, -600.0);
    court.net.wait(3.0);
    assert!(court.shown().x < 2100.0 && court.here() == court.shown(), "{}", court.shown());

    court.walk(0.0, 1400.0);
    court.go(0.5, |time| Vec3::new(0.0, 1400.0, 80.0 + 2000.0 * time));
    assert!(court.shown().z > 900.0);
    court.net.stall(court.peer, secs(3.0));
    court.net.wait(1.0);
    assert_eq!(court.shown().z.round(), 80.0);
}

#[test]
fn a_pawn_may_hop_for_ever_and_may_not_hang_at_the_top_of_a_jump() {
    let mut court = Court::new("", "", 1);
    let ground = court.here();
    court.net.conditions = LinkConditions::lossy(0.35);
    for _ in 0..30 {
        court.leap([0.0, 0.0, 620.0], ground.z);
    }
    assert_eq!(court.corrections(), 0);

    court.net.conditions = LinkConditions::PERFECT;
    court.go(4.0, |time| ground + Vec3::Z * (400.0 * time).min(150.0));
    assert_eq!(court.corrections(), 1);
    assert!(court.shown().z < ground.z + 40.0, "{}", court.shown());
}

#[test]
fn a_spawn_must_have_a_floor() {
    for (at, cause) in [("9000, 0, 50", "has no floor"), ("0, 0, -5000", "lies below the world")] {
        let mut game = practice_game();
        game.maps.insert("Court".into(), ron(COURT));
        let config = ron(&format!(
            r#"(rotation: [(map: "Court", mode: "PracticeGame", teams: 1, spawns: [(at: ({at}))])])"#
        ));
        let sources = Sources { config, game: Some(game), ..Sources::default() };
        let error = BoundSettings::bind(sources).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_fall_from_the_edge_is_not_corrected_until_it_leaves_the_world() {
    let mut court = Court::new("", "", 1);
    court.walk(0.0, -600.0);
    court.walk(2030.0, -600.0);
    court.leap([300.0, 0.0, 0.0], -480.0);
    assert_eq!(court.corrections(), 0);
    court.leap([0.0, 0.0, -1000.0], -900.0);
    assert_eq!([court.shown(), court.here()], [Vec3::new(0.0, 0.0, 80.0); 2]);
}

#[test]
fn without_geometry_walls_are_open_and_the_markers_bound_a_pawn_upwards_and_sideways() {
    for (way, end) in
        [(Vec3::Z * 1000.0, 880.0), (Vec3::X * 1000.0, 5000.0), (Vec3::NEG_Y * 1000.0, 4000.0)]
    {
        let mut court = Court::new("geometry: false", "", 1);
        let from = court.here();
        court.go(8.0, |time| from + way * time);
        let reached = court.shown().dot(way.normalize());
        assert!((end - 40.0..=end).contains(&reached), "{reached}");
    }
    let mut court = Court::new("geometry: false", "", 1);
    court.walk(0.0, -1450.0);
    court.go(0.5, |_| Vec3::new(0.0, -9000.0, 1080.0));
    court.walk(900.0, -9000.0);
    assert_eq!(court.corrections(), 0);
}

#[test]
fn a_script_asks_for_sight_floors_paths_and_markers() {
    scene_in(
        r#"mode: "PracticeElimination", plays: {"PracticeElimination": "sparring"}"#,
        "",
        r#"local west, east = vector.create(600, 0, 30), vector.create(1000, 0, 30)
is(match.has_geometry, true) is(match:has_sight(a.location, west), true) is(match:has_sight(west, east), false)
is(math.round(match:floor(west).z), -50) is(match:floor(vector.create(600, -1000, 30)), nil)
local path = match:path(west, east) is(#path > 2, true) is(path[#path], east)
is(match:path(west, vector.create(800, 0, 330)), nil)
is(#match:markers("PlayerStart"), 8) is(match:markers("start_2")[1].location, vector.create(1200, 800, 0))
is(#match:markers("Nothing"), 0)
match:teleport(a, vector.create(720, 0, 30)) match:teleport(b, vector.create(880, 0, 30))
is(refusal(a, 1, b), "sight")"#,
    );
}
