//! A recording holds its rules, and what they used of the game.

use furyd::harness::network::{LinkConditions, Network};
use furyd::harness::{AdminCommand, MoveMode, Options, Sources, practice_game};

use crate::support::Home;
use crate::{in_project, record_with, ron, seconds};

const HUNT: &str =
    r#"(config: (mode: "PracticeHunt", map: "Practice_Arena", bots: 1, countdown_seconds: 1))"#;

fn add_fighter(network: &mut Network) {
    let peer = network.fresh_address();
    network.join_from(peer, Options { mode: MoveMode::Fighting, ..Options::default() });
}

#[test]
fn the_recorded_duel_replays_until_a_rule_is_changed() {
    let (home, duel) = (Home::new(), in_project("captures/duel-to-the-end.pcapng"));
    assert!(home.ok(&["decode", &duel]).contains("wins the match"));
    assert!(home.ok(&["replay", &duel]).contains("messages alike"));

    let mode = std::fs::read_to_string(in_project("data/rules/modes/elimination.luau")).unwrap();
    let replay = ["replay", &duel, "--rules", "changed"];
    home.write("changed/modes/elimination.luau", &mode).ok(&replay);
    let report = home
        .write("changed/modes/elimination.luau", mode.replace("score += 1", "score += 7"))
        .fails(&replay);
    assert!(
        report.contains("Score of")
            && report.contains("recorded: 1")
            && report.contains("now:      7"),
        "{report}"
    );
}

#[test]
fn a_lossy_fight_with_a_reload_replays() {
    for seed in 0..3 {
        let home = record_with(ron(HUNT), seed, |network| {
            network.conditions = LinkConditions::lossy(0.2);
            add_fighter(network);
            network.run(seconds(8.0));
            let mut sources: Sources = ron(HUNT);
            let script = r#"furyd.every(1, function() match:say(tostring(math.random(1000))) end)"#;
            sources.rules.scripts.insert("dice.luau".into(), script.into());
            network
                .command(AdminCommand::Reload { sources: Box::new(sources), at_once: false })
                .unwrap();
            network.run(seconds(20.0));
        });
        home.ok(&["replay", "0.pcapng"]);
        home.ok(&["replay", "--exact", "0.pcapng"]);
    }
}

#[test]
fn a_fight_replays_without_its_game_though_its_script_computes_the_names() {
    let mut sources: Sources =
        ron(r#"(config: (map: "Practice_Yard", mode: "PracticeHunt", countdown_seconds: 1))"#);
    let table = ron(r#"(columns: [(name: "class", type: Str)], rows: [["Crate"]])"#);
    let game = sources.game.insert(practice_game());
    game.tables.extend([("Used".into(), table), ("Unused".into(), Default::default())]);
    let script = r#"furyd.after(2, function()
        match:spawn("Practice" .. game.table("Used")[1].class).Weight = 77
        match:placed("SouthGate")[1].bOpen = true
    end)"#;
    sources.rules.scripts.insert("own.luau".into(), script.into());
    let home = record_with(sources, 1, |network| {
        add_fighter(network);
        network.run(seconds(10.0));
    });
    home.ok(&["replay", "--exact", "0.pcapng"]);
    let decoded = home.ok(&["decode", "0.pcapng"]);
    assert!(
        ["Weight = 77", "bOpen = true", "PracticeMonster"].iter().all(|it| decoded.contains(it))
    );
    assert!(!home.read("0.pcapng").contains("Unused") && !home.read("0.pcapng").contains("Door_0"));
}

/// Each comparison is one step, and takes long.
#[test]
fn a_recording_whose_script_is_slow_without_taking_steps_is_not_waited_for() {
    let home = record_with(ron(HUNT), 1, |network| {
        add_fighter(network);
        network.run(seconds(2.0));
    });
    let script = r#"local a, b = string.rep("x", 2000000) .. "a", string.rep("x", 2000000) .. "b"
        for _ = 1, 200 do furyd.every(0, function() for _ = 1, 40000 do local _ = a < b end end) end"#;
    home.write("slow/slow.luau", script).ok(&["replay", "0.pcapng", "--rules", "slow"]);
}
