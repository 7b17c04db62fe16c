//! Vortex and Carnage.

use furyd::harness::Side;

use crate::fight_support::*;

const VORTEX: &str = r#"mode: "PracticeVortex""#;
const CARNAGE: &str = r#"mode: "PracticeCarnage""#;

/// How many of so many matches have a point within three minutes. The one person never loads.
fn matches_in_which_bots_score(matches: u64) -> usize {
    let has_point = |seed: &u64| {
        let map = ["Practice_Arena", "Practice_Duel", "Practice_Yard"][*seed as usize % 3];
        let bots = 2 + seed % 4;
        let config = format!(
            r#"{VORTEX}, map: "{map}", seats: {}, bots: {bots}, limits: (load_seconds: 600)"#,
            bots + 1
        );
        let mut net = Network::new(sources(&config, "", ""), *seed).unwrap();
        net.mute("");
        net.tell("Start(in_match: 1)").unwrap();
        let has_scored = |net: &Network| fight(net).scores.values().any(|&score| score > 0);
        let has_scored = (0..180).any(|_| {
            net.wait(1.0);
            has_scored(&net)
        });
        assert_eq!(errors(&net), [""; 0]);
        has_scored
    };
    (0..matches).filter(has_point).count()
}

#[test]
fn bots_alone_score_in_vortex() {
    assert!(matches_in_which_bots_score(20) >= 18);
}

#[test]
#[ignore = "takes minutes"]
fn bots_alone_score_in_nine_of_ten_vortices() {
    let scored = matches_in_which_bots_score(1000);
    println!("bots scored in {scored} of 1000");
    assert!(scored >= 900);
}

#[test]
fn three_crystals_brought_home_win_a_vortex_and_chat_tells_of_it() {
    let (mut net, [kestrel, wren]) = scene_in(
        VORTEX,
        "",
        r#"wait(0.1)
        for point = 1, 3 do
            while not match:carriables()[1] do wait(0.5) end
            local crystal = match:carriables()[1].location
            is(math.abs(vector.magnitude(crystal - a.start) - vector.magnitude(crystal - b.start)) < 500, true)
            match:teleport(a, crystal) wait(0.2) is(a.carrying.name, "Crystal") is(a.pace < 1, true)
            match:teleport(a, b.start) wait(0.2) is(match:score(a.side), point - 1)
            match:teleport(a, a.start) wait(0.2) is(match:score(a.side), point) is(a.pace, 1)
        end
        is(match.result.side, a.side) is(a.score, 30)"#,
    );
    net[wren].say("/where", false);
    net.wait(1.0);
    let heard = net.chat(wren).join("\n");
    for words in [
        "A Crystal has appeared",
        "Kestrel has the Crystal.",
        "The enemy has 3 points.",
        "Your Base is",
        "Kestrel wins the match: 3 points reached.",
    ] {
        assert!(heard.contains(words), "{words}: {heard}");
    }
    assert!(net.chat(kestrel).contains(&": Your side has 1 point.".into()));
}

#[test]
fn a_reload_keeps_the_crystal_with_its_carrier_and_shows_it_again() {
    let (mut net, [kestrel, _]) = scene_in(
        VORTEX,
        "",
        "wait(0.1) match:teleport(a, match:carriables()[1].location) wait(0.2)",
    );
    let before = fight(&net);
    net.command(AdminCommand::Reload {
        sources: Box::new(sources(VORTEX, "", "")),
        at_once: false,
    })
    .unwrap();
    net.wait(2.0);
    let after = fight(&net);
    assert_eq!((after.zones.len(), after.carriables.len()), (2, 1));
    assert!(
        after.carriables[0].carrier.is_some()
            && after.carriables[0].carrier == before.carriables[0].carrier
    );
    assert_eq!(
        of_class(&net, kestrel, "PracticePickup").unwrap().1.get("Kind").unwrap().text(),
        "Crystal"
    );
}

#[test]
fn carnage_counts_kills_and_a_leap_helps_nobody() {
    scene_in(
        CARNAGE,
        r#"settings: {"carnage.score_limit": 2}"#,
        r#"local pit = vector.create(0, 0, -2000)
        b:apply({ damage = 500 }, a) wait(5.2) is(match:score(a.side), 1) is(b.is_alive, true)
        is(vector.magnitude(a.location - b.location) >= 700, true)
        match:teleport(b, pit) wait(5.2) is(match:score(b.side), 0) is(match:score(a.side), 1) is(b.score, -1)
        b:apply({ damage = 5 }, a) wait(20) match:teleport(b, pit) wait(0.2) is(match.result.side, a.side)"#,
    );
}

#[test]
fn two_sides_that_reach_the_limit_together_draw() {
    scene_in(
        CARNAGE,
        r#"hotbar: ["End"], abilities: {"End": (range: 200, effects: (damage: 500))}, settings: {"carnage.score_limit": 1}"#,
        "wait(0.5) a:use(1, b) b:use(1, a) wait(0.1) is(match.result.side, nil) is(match:score(0) + match:score(1), 2)",
    );
}

#[test]
fn the_pawn_of_someone_who_has_dropped_out_gives_one_point_and_no_more() {
    let script = r#"furyd.on("left", function(gone) furyd.every(1, function() gone:apply({ damage = 500 }, match:players()[1]) end) end)"#;
    let (mut net, [_, wren]) = two_players(CARNAGE, "", script);
    net.quit(wren);
    net.wait(20.0);
    assert_eq!(fight(&net).scores[&Side(0)], 1);
    net.join_from(wren, options("?Name=Wren", MoveMode::Standing));
    net.wait(8.0);
    assert_eq!(fight(&net).scores[&Side(0)], 2);
}
