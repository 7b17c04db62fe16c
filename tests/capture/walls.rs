//! A recording of a fight among walls replays alone, and holds only the solids that it met.

use furyd::harness::network::LinkConditions;
use furyd::harness::{
    AdminCommand, Description, MoveMode, Options, Sources, Vec3, practice_game, to_text,
};

use crate::{record_with, ron, seconds};

/// The practice arena, with so many more blocks that no ray meets.
fn game(far_blocks: usize) -> Description {
    let block = |number| {
        format!(
            "(from: ({}, 9000, 0), to: ({}, 9050, {})),",
            10 * number,
            10 * number + 7,
            number % 97
        )
    };
    let blocks: String = (0..far_blocks).map(block).collect();
    let text = to_text(&practice_game(), 0).replace("blocks: [", "blocks:[");
    assert!(text.contains("blocks:["));
    ron(&text.replace("blocks:[", &format!("blocks:[{blocks}")))
}

fn sources(far_blocks: usize, script: &str) -> Sources {
    let entry = r#"(map: "Practice_Arena", mode: "PracticeBloodbath", seats: 4, spawns: [(class: "PlayerStart")])"#;
    let mut sources: Sources =
        ron(&format!("(config: (rotation: [{entry}], bots: 3, countdown_seconds: 1))"));
    sources.rules.scripts.insert("own.luau".into(), script.into());
    Sources { game: Some(game(far_blocks)), ..sources }
}

#[test]
fn a_fight_among_walls_replays_exactly_and_is_no_larger_for_a_larger_map() {
    let script = r#"furyd.every(1, function() match:say("floor " .. math.round(match:floor(match:markers("Start_6")[1].location).z)) end)"#;
    let sizes = [0, 5000].map(|far_blocks| {
        let home = record_with(sources(far_blocks, ""), 3, |network| {
            network.conditions = LinkConditions::lossy(0.2);
            let peer = network.fresh_address();
            network.join_from(peer, Options { mode: MoveMode::Fighting, ..Options::default() });
            network.run(seconds(15.0));
            network
                .command(AdminCommand::Reload {
                    sources: Box::new(sources(far_blocks, script)),
                    at_once: false,
                })
                .unwrap();
            network.run(seconds(15.0));
            network[peer].leave();
            network.run(seconds(1.0));
        });
        assert!(home.ok(&["replay", "--exact", "0.pcapng"]).contains("datagrams alike"));
        assert!(home.ok(&["decode", "0.pcapng"]).contains("floor -50"));
        std::fs::metadata(home.path("0.pcapng")).unwrap().len()
    });
    assert!(sizes[1].abs_diff(sizes[0]) < 1000, "{sizes:?}");
}

#[test]
fn evidence_counts_the_moves_that_agree_with_the_geometry() {
    let mut open = sources(0, "");
    open.config.geometry = Some(false);
    open.config.bots = 0;
    open.config.rotation = ron(
        r#"[(map: "Practice_Arena", mode: "PracticeGame", teams: 1, spawns: [(at: (600, 0, 0))])]"#,
    );
    let home = record_with(open, 1, |network| {
        let peer = network.fresh_address();
        network.join_from(peer, Options { mode: MoveMode::Standing, ..Options::default() });
        network.run(seconds(2.0));
        // It goes through the wall at X = 800 once, and later rises.
        for frame in 0..300 {
            let place = Vec3::new(
                600.0 + 2.0 * frame as f32,
                0.0,
                30.0 + 4.0 * (frame - 200).max(0) as f32,
            );
            network[peer].movement.location = Some(place);
            network.run(seconds(1.0 / 60.0));
        }
    });
    home.write("game.ron", to_text(&game(0), 0));
    let said = home.ok(&["decode", "--evidence", "0.pcapng", "--game", "game.ron"]);
    for line in [
        "moves agree with the geometry of Practice_Arena",
        "go through a solid, the first at [750, 0, 30]",
        "stay in the air, the first at [11",
    ] {
        assert!(said.contains(line), "{said}");
    }
}
