//! Nobody gains by their seat, by coming and going, or by stalling, and a result is told one way.

use crate::lobby_support::*;

const ELIMINATION: &str = r#"mode: "PracticeElimination""#;
const BLOODBATH: &str = r#"mode: "PracticeBloodbath""#;
const NO_SENTRY: &str = r#"monsters: {"Sentry": (notice: 0, patrol: 0, speed: 0)}"#;
const LETHAL: &str = r#"hotbar: ["End"], abilities: {"End": (range: 900, cast_seconds: 0.5, effects: (damage: 100))}"#;

#[test]
fn a_leader_who_has_dropped_out_loses_in_chat_in_the_api_and_in_the_database() {
    let script = r#"furyd.on("round_started", function(round)
        local kestrel, wren = table.unpack(match:players())
        if round == 1 then kestrel:apply({ damage = 100 }, wren) end
    end)"#;
    for mode in [ELIMINATION, BLOODBATH] {
        let config = format!("{mode}, time_limit_seconds: 8, grace_seconds: 60");
        let mut all = Community::new(sources(&config, NO_SENTRY, script), 1).unwrap();
        let [kestrel, wren] = ["?Name=Kestrel", "?Name=Wren"]
            .map(|name| all.net.start(options(name, MoveMode::Standing)));
        all.wait(6.0);
        all.net.quit(wren);
        all.wait(4.0);
        assert_eq!(all.net.chat(kestrel).last().unwrap(), ": Kestrel wins the match: time is up.");
        assert_eq!(fight(&all.net).result.unwrap().winners, ["Kestrel"]);
        let stored = all.store.results(Default::default()).unwrap().remove(0).record;
        let winners =
            stored.players.iter().map(|stored| &stored.player).filter(|player| player.has_won);
        let winners: Vec<_> = winners.map(|player| (&*player.name, Some(player.side))).collect();
        assert_eq!(winners, [("Kestrel", stored.winner)]);
    }
}

#[test]
fn two_lethal_casts_that_end_together_draw_the_round() {
    scene_in(
        ELIMINATION,
        LETHAL,
        r#"a:use(1, b) b:use(1, a) wait(1)
        is(match.is_fighting, false) is(match:rounds_won(a.side), 0) is(match:rounds_won(b.side), 0)
        is(a.score, 1) is(b.score, 1)"#,
    );
}

#[test]
fn a_bloodbath_pays_two_who_kill_each_other_alike_and_then_looks_at_its_limit() {
    let (net, _) = scene_in(
        BLOODBATH,
        &format!(r#"{LETHAL}, {NO_SENTRY}, settings: {{"bloodbath.score_limit": 100}}"#),
        "a:use(1, b) b:use(1, a) wait(1) is(a.score, 100) is(b.score, 100)",
    );
    assert_eq!(results(&net), ["a draw: 100 points reached"]);
}

#[test]
fn the_dead_get_no_second_life_in_a_round_by_another_name_or_address() {
    let kill_pike =
        r#"furyd.on_command("/die", function(player) player:apply({ damage = 100 }) end)"#;
    for (grace, is_same_address) in [(0, true), (0, false), (60, true), (60, false)] {
        let config = format!("{ELIMINATION}, seats: 4, grace_seconds: {grace}");
        let (mut net, _) = two_players(&config, "", kill_pike);
        let pike = net.stander("?Name=Pike");
        net.tell("End(in_match: 1)").unwrap();
        net.tell("Start(in_match: 1)").unwrap();
        assert_eq!(health(&net, "Pike"), 100);
        net[pike].say("/die", false);
        net.wait(0.3);
        net.quit(pike);
        let again = if is_same_address { next_port(pike) } else { net.fresh_address() };
        net.join_from(again, options("?Name=Falcon", MoveMode::Standing));
        net.until_walking(again);
        net.wait(2.0);
        assert_eq!((fight(&net).round, health(&net, "Falcon")), (1, 0));
    }
}

#[test]
fn a_newcomer_takes_no_living_bot_out_of_a_round() {
    let script = r#"
        furyd.before("use", function() return "peace" end)
        furyd.on_command("/die", function(player) player:apply({ damage = 100 }) end)
        furyd.on_command("/end", function()
            furyd.after(0.1, function() match:end_round(nil, PAUSE) end)
        end)"#;
    for (pause, has_person_died) in [("0", true), ("1", true), ("1", false)] {
        let config = format!("{ELIMINATION}, seats: 4, bots: 4, grace_seconds: 0");
        let (mut net, [kestrel, _]) = two_players(&config, "", &script.replace("PAUSE", pause));
        let living = |net: &Network| -> Vec<_> {
            let fighters = fight(net).fighters.into_iter();
            fighters.filter(|fighter| fighter.health > 0).map(|fighter| fighter.name).collect()
        };
        net.tell("End(in_match: 1)").unwrap();
        net.tell("Start(in_match: 1)").unwrap();
        net[kestrel].say(if has_person_died { "/die" } else { "hello" }, false);
        net.wait(0.3);
        let before = living(&net);
        assert_eq!(before.len(), 4 - usize::from(has_person_died));

        let visitor = net.stander("?Name=Heron");
        net.quit(visitor);
        net.wait(1.0);
        for name in ["Pike", "Falcon"] {
            net.stander(&format!("?Name={name}"));
        }
        net.wait(2.0);
        assert_eq!((fight(&net).round, living(&net)), (1, before));

        net[kestrel].say("/end", false);
        net.wait(2.0);
        assert_eq!(fight(&net).round, 2);
        assert_eq!(living(&net), ["Kestrel", "Wren", "Pike", "Falcon"]);
    }
}

fn against_bots(config: &str) -> (Network, SocketAddr) {
    let script = r#"furyd.before("use", function() return "peace" end)
        furyd.on_command("/end", function()
            furyd.after(0.1, function() match:end_round(nil, 2) end)
        end)"#;
    let mut net = Network::new(sources(config, NO_SENTRY, script), 1).unwrap();
    let wren = net.stander("?Name=Wren?Group=owls");
    net.wait(6.0);
    assert!(fight(&net).is_fighting);
    (net, wren)
}

fn in_play(net: &Network) -> Vec<String> {
    let fighters = fight(net).fighters.into_iter();
    let able = fighters.filter(|fighter| fighter.is_in_play && fighter.health > 0);
    able.map(|fighter| fighter.name).filter(|name| name != "Sentry").collect()
}

#[test]
fn a_bot_fights_on_until_its_newcomer_has_loaded_and_stays_if_they_give_up() {
    for mode in ["PracticeElimination", "PracticeVortex", "PracticeBloodbath"] {
        let (mut net, _) = against_bots(&format!(r#"mode: "{mode}", seats: 2, bots: 2"#));
        let slow = |name| Options { load_time: secs(5.0), ..options(name, MoveMode::Standing) };
        let visitor = net.start(slow("?Name=Heron"));
        net.wait(1.0);
        assert_eq!(in_play(&net), ["Wren", "Ash"], "{mode}");
        net.quit(visitor);
        net.wait(1.0);
        assert_eq!(in_play(&net), ["Wren", "Ash"], "{mode}");

        let pike = net.start(slow("?Name=Pike"));
        net.wait(4.0);
        assert_eq!(in_play(&net), ["Wren", "Ash"], "{mode}");
        net.until_walking(pike);
        net.wait(0.5);
        let due = if mode == "PracticeElimination" { "Ash" } else { "Pike" };
        assert_eq!(in_play(&net), ["Wren", due], "{mode}");
        assert_eq!(results(&net), [""; 0], "{mode}");
    }
}

#[test]
fn a_newcomer_who_leaves_before_fighting_costs_no_round() {
    for has_loaded in [false, true] {
        let config = format!("{ELIMINATION}, seats: 2, bots: 1, grace_seconds: 6");
        let (mut net, wren) = against_bots(&config);
        let load_time = secs(if has_loaded { 0.0 } else { 60.0 });
        let visitor =
            net.start(Options { load_time, ..options("?Name=Heron", MoveMode::Standing) });
        net.wait(1.0);
        if has_loaded {
            net.quit(visitor);
        }
        net[wren].say("/end", false);
        net.wait(3.0);
        assert_eq!(in_play(&net), ["Wren", "Ash"]);

        if !has_loaded {
            net.quit(visitor);
        }
        net.wait(6.0);
        assert_eq!((fight(&net).round, fight(&net).is_fighting), (2, true));
        assert_eq!(in_play(&net), ["Wren", "Ash"]);
    }
}

#[test]
fn a_group_that_joins_a_fight_takes_no_seat_from_the_other_team() {
    for (seats, sides) in [(2, &[0, 1][..]), (4, &[0, 0, 1])] {
        let (mut net, _) = against_bots(&format!("{ELIMINATION}, seats: {seats}, bots: {seats}"));
        let owls = &["Wren", "Pike", "Falcon"][..sides.len()];
        for name in &owls[1..] {
            net.stander(&format!("?Name={name}?Group=owls"));
        }
        let fighters = fight(&net).fighters.into_iter();
        let of_owls = fighters.filter(|fighter| owls.contains(&&*fighter.name));
        assert_eq!(of_owls.map(|fighter| fighter.side.0).collect::<Vec<_>>(), sides);
    }
}

#[test]
fn a_fight_that_the_servers_stop_cuts_short_has_no_result() {
    let (mut net, _) = two_players(&format!("{ELIMINATION}, seats: 2"), "", "");
    net.tell("Shutdown").unwrap();
    net.tell("Release(in_match: 1, seat: 1)").unwrap();
    net.wait(0.5);
    assert_eq!(results(&net), [""; 0]);
}

#[test]
fn a_walk_in_who_keeps_reconnecting_does_not_hold_the_countdown_up() {
    let mut net = host(&format!("{ELIMINATION}, seats: 4, wait_seconds: 10, countdown_seconds: 1"));
    let slow = |name| Options { load_time: secs(60.0), ..options(name, MoveMode::Standing) };
    let mut spoiler = net.start(slow("?Name=Pike"));
    net.stander("?Name=Kestrel");
    net.stander("?Name=Wren");
    for _ in 0..4 {
        net.wait(3.0);
        let next = next_port(spoiler);
        net.join_from(next, slow("?Name=Pike"));
        net.vanish(spoiler);
        spoiler = next;
    }
    assert_eq!(net.phase(), "live");
}

#[test]
fn an_opponent_who_never_loads_loses() {
    for mode in [ELIMINATION, BLOODBATH] {
        let config = format!("{mode}, wait_seconds: 5");
        let mut all = Community::new(sources(&config, NO_SENTRY, ""), 1).unwrap();
        all.net.stander("?Name=Kestrel");
        let wren = all.net.mute("?Name=Wren");
        all.wait(7.0);
        assert_eq!(results(&all.net), ["a win for Kestrel: the others never loaded"]);
        assert!(all.net.told(wren).starts_with("LATE"));
    }
}

#[test]
fn a_reserved_opponent_who_never_loads_has_the_loss_on_record() {
    let mut all = community(&format!("{DUEL}, wait_seconds: 5"));
    let [kestrel, wren] = all.party(["Kestrel", "Wren"], Opponents::Party);
    all.ready(&[kestrel, wren]);
    all.enter(kestrel, MoveMode::Standing);
    all.until(5.0, |all| all.sees(wren).seat.is_some());
    let key = all.sees(wren).seat.unwrap().key;
    all.net.mute(&format!("?SessionKey={}", key.reveal()));
    all.wait(8.0);
    let stored = all.results(Some(wren)).remove(0);
    let outcomes: Vec<_> = stored.iter().map(|own| (&*own.name, own.has_won)).collect();
    assert_eq!(outcomes, [("Kestrel", true), ("Wren", false)]);
}

#[test]
fn a_round_whose_time_is_up_goes_to_the_healthier_and_else_to_the_side_behind() {
    let (net, _) = scene_in(
        ELIMINATION,
        r#"settings: {"elimination.round_seconds": 10, "elimination.pause_seconds": 1}"#,
        r#"local function play_out() local round = match.round while match.round == round and not match.result do wait(0.1) end end
        play_out() is(match:rounds_won(a.side) + match:rounds_won(b.side), 0)
        b:apply({ damage = 1 }) play_out() is(match:rounds_won(a.side), 1)
        play_out() is(match:rounds_won(b.side), 1)
        a:apply({ damage = 1 }) play_out()"#,
    );
    assert_eq!(results(&net), ["a win for Wren: 2 rounds won"]);
}

#[test]
fn a_leavers_bot_joins_the_leavers_side_though_the_other_is_silent() {
    let config = format!("{SPARRING}, seats: 4, bots: 4, grace_seconds: 0");
    let mut net = Network::new(sources(&config, "hotbar: []", ""), 1).unwrap();
    let peers = ["A", "B", "C", "D"].map(|name| net.stander(&format!("?Name={name}")));
    let leavers_team = net.seat("D").team;
    for (peer, name) in peers.into_iter().zip(["A", "B", "C"]) {
        if net.seat(name).team != leavers_team {
            net.cut(peer, secs(4.0));
        }
    }
    net.wait(2.0);
    net.quit(peers[3]);
    net.wait(0.5);
    let bots = net.seats().into_iter().filter(|seat| seat.control == "bot");
    assert_eq!(bots.map(|seat| seat.team).collect::<Vec<_>>(), [leavers_team]);
}

#[test]
fn a_whole_name_goes_before_one_that_it_begins_and_a_doubt_is_asked_about() {
    let combat = r#"hotbar: ["Far"], abilities: {"Far": (range: 9000, effects: (damage: 10))}"#;
    let config = format!(r#"{BLOODBATH}, seats: 3, geometry: false"#);
    let mut net = Network::new(sources(&config, &format!("{combat}, {NO_SENTRY}"), ""), 1).unwrap();
    let [kestrel, ..] =
        ["Kestrel", "Wrenna", "Wren"].map(|name| net.stander(&format!("?Name={name}")));
    for line in ["!1 wren", "!1 Wrenn", "!1 Wrenn", "!1 Wre"] {
        net[kestrel].say(line, false);
        net.wait(0.3);
    }
    assert_eq!([health(&net, "Wren"), health(&net, "Wrenna")], [90, 80]);
    assert!(net.chat(kestrel).last().unwrap().contains("Do you mean Wrenna or Wren?"));
}

#[test]
fn a_target_is_named_in_any_letter_case_beyond_ascii_too() {
    let combat = r#"hotbar: ["Far"], abilities: {"Far": (range: 9000, effects: (damage: 10))}"#;
    let config = format!(r#"{BLOODBATH}, seats: 2, geometry: false"#);
    let mut net = Network::new(sources(&config, &format!("{combat}, {NO_SENTRY}"), ""), 1).unwrap();
    let [kestrel, _] = ["Kestrel", "Élan"].map(|name| net.stander(&format!("?Name={name}")));
    net[kestrel].say("!1 élA", false);
    net.wait(0.3);
    assert_eq!(health(&net, "Élan"), 90);
}

#[test]
fn a_slow_takes_its_whole_share_from_a_client_with_either_adapter() {
    let slow = r#"furyd.on_command("/slow", function(player) player:apply({ slow = 0.4, seconds = 9 }) end)"#;
    for config in [SPARRING, r#"plays: {"PracticeGame": "elimination"}"#] {
        let (mut net, [kestrel, _]) = two_players(config, "", slow);
        net[kestrel].movement.mode = MoveMode::Steered;
        let pace = |net: &mut Network, heading| {
            net[kestrel].movement.heading = heading;
            net.wait(0.3);
            let before = net.seat("Kestrel").location;
            net.wait(2.0);
            net.seat("Kestrel").location.distance(before)
        };
        let usual = pace(&mut net, Vec3::Y);
        net[kestrel].say("/slow", false);
        let share = pace(&mut net, -Vec3::Y) / usual;
        assert!((0.58..0.62).contains(&share), "{config}: {share}");
        assert_eq!(net[kestrel].movement.corrections, 0);
    }
}

#[test]
fn a_client_that_is_knocked_back_goes_there_under_loss() {
    let push = r#"furyd.on_command("/push", function(player) player:apply({ knockback = 300 }, player:nearest_enemy()) end)"#;
    let (mut net, [kestrel, wren]) = two_players(SPARRING, "", push);
    net.conditions = LinkConditions::lossy(0.3);
    let before = net.seat("Wren").location;
    let away = (before - net.seat("Kestrel").location).normalize();
    net[wren].say("/push", false);
    net.wait(4.0);
    let seen = pawn(&net, kestrel, "Wren").unwrap().location(&net.assets.profile);
    for place in [net.seat("Wren").location, net[wren].movement.location.unwrap(), seen] {
        assert!(place.distance(before + away * 300.0) < 2.0, "{place}");
    }
}
