//! The three modes, and Fury's adapter, by which a match is won through chat.

use crate::fight_support::*;

const ELIMINATION: &str = r#"mode: "PracticeElimination""#;
const BLOODBATH: &str = r#"mode: "PracticeBloodbath""#;
const HUNT: &str = r#"mode: "PracticeHunt""#;
/// So that the practice adapter's monster keeps out of a Bloodbath.
const NO_SENTRY: &str = r#"monsters: {"Sentry": (notice: 0, patrol: 0, speed: 0)}"#;

#[test]
fn elimination_is_best_of_three_and_each_round_starts_everyone_whole_at_their_start() {
    let (mut net, peers) = scene_in(
        ELIMINATION,
        "",
        r#"
        for round, loser in { b, a, b } do
            is(match.round, round) a:use(1, b) a:apply({ damage = 30, slow = 0.5, seconds = 99 })
            put(a, a, 0, 300) loser:apply({ damage = 100 }, if loser == a then b else a) wait(0.1)
            is(match.is_fighting, false)
            if round < 3 then
                wait(4.5)
                for _, it in { a, b } do is(it.health, 100) is(it.pace, 1) is(it.charges.fire, 0) is(it.location, it.start) end
            end
        end
        is(match:rounds_won(a.side), 2) is(match:rounds_won(b.side), 1) is(match.phase, "over") is(b.is_alive, false)"#,
    );
    assert_eq!(results(&net), ["a win for Kestrel: 2 rounds won"]);
    for peer in peers {
        let of =
            |name| ["Score", "Deaths"].map(|field| number(info(&net, peer, name), field).unwrap());
        assert_eq!((of("Kestrel"), of("Wren")), ([2.0, 1.0], [1.0, 2.0]));
    }
    net.wait(11.0);
    let again = fight(&net);
    assert_eq!(
        (again.round, again.rounds_won.len(), again.fighters[0].score, net[peers[1]].health()),
        (1, 0, 0, Some(100))
    );
}

#[test]
fn rounds_in_which_all_die_are_drawn_and_the_match_still_ends() {
    let (net, _) = scene_in(
        ELIMINATION,
        "",
        "for _ = 1, 5 do a:apply({ damage = 100 }) b:apply({ damage = 100 }) wait(4.5) end",
    );
    assert_eq!(results(&net), ["a draw: round 5 was the last"]);
}

#[test]
fn the_time_limit_gives_each_mode_a_result() {
    let kill = "b:apply({ damage = 100 }, a)";
    for (mode, deed, due) in [
        (ELIMINATION, "", "a draw: time is up"),
        (ELIMINATION, kill, "a win for Kestrel: time is up"),
        (BLOODBATH, "", "a draw: time is up"),
        (BLOODBATH, kill, "a win for Kestrel: time is up"),
        (HUNT, "", "a win for the monsters: time is up"),
        (SPARRING, kill, "a draw: time is up"),
    ] {
        let (net, _) =
            scene_in(&format!("{mode}, time_limit_seconds: 3"), "", &format!("{deed} wait(4)"));
        assert_eq!(results(&net), [due], "{mode}");
    }
}

#[test]
fn leavers_and_the_host_give_a_result() {
    for mode in [ELIMINATION, BLOODBATH] {
        let (mut net, [_, wren]) = two_players(&format!("{mode}, grace_seconds: 2"), "", "");
        net.quit(wren);
        net.wait(1.5);
        assert_eq!(results(&net), [""; 0]);
        net.wait(1.0);
        assert_eq!(results(&net), ["a win for Kestrel: the others have left"]);
    }
    let (mut net, peers) = two_players(&format!("{HUNT}, grace_seconds: 0"), "", "");
    peers.into_iter().for_each(|peer| net.quit(peer));
    assert_eq!(results(&net), ["a draw: everyone has left"]);
    let (mut net, _) = two_players(BLOODBATH, "", "");
    net.tell("End(in_match: 1)").unwrap();
    assert_eq!(results(&net), ["a draw: the host has ended it"]);
}

#[test]
fn a_newcomer_takes_a_bots_place_in_a_duel_that_goes_on() {
    let mut net = host(r#"mode: "PracticeElimination", seats: 2, bots: 1, countdown_seconds: 0"#);
    net.stander("?Name=Kestrel");
    net.wait(1.0);
    let wren =
        net.start(Options { load_time: secs(2.0), ..options("?Name=Wren", MoveMode::Fighting) });
    net.until_walking(wren);
    assert_eq!((results(&net).len(), net.phase()), (0, "live"));
    assert!(net.run_until(secs(90.0), |net| !results(net).is_empty()));
    assert_eq!(results(&net), ["a win for Wren: 2 rounds won"]);
}

#[test]
fn a_rejoin_brings_neither_health_nor_life_back() {
    let (mut net, [_, wren]) = scene("", "b:apply({ damage = 100 })");
    net.quit(wren);
    let again = next_port(wren);
    net.join_from(again, options("?Name=Wren", MoveMode::Standing));
    net.until_walking(again);
    net.wait(0.5);
    assert_eq!(
        (net[again].health(), received(&mut net, again, "ClientHotbar").len()),
        (Some(0), 1)
    );
}

#[test]
fn a_bloodbath_shares_a_kill_by_damage_pays_for_tokens_and_respawns() {
    let config = format!("{BLOODBATH}, seats: 3, bots: 1");
    scene_in(
        &config,
        &format!("{NO_SENTRY}, hotbar: []"),
        r#"
        local all = match:players()
        local c = all[3]
        c:apply({ stun = 99 })
        is(a.side ~= b.side and b.side ~= c.side, true) put(b, a, 900) put(c, a, 0, 900)
        b:apply({ damage = 25 }, a) b:apply({ damage = 500 }, c) wait(0.1)
        is(a.score, 25) is(c.score, 75)
        c:apply({ damage = 100 }, a) wait(0.1) is(a.score, 25 + 108)
        put(a, b, 0) wait(4) is(a.score > 133 and a.score <= 141, true) is(b.is_alive, false)
        wait(1) is(b.health, 100) wait(25) is(a.score, 133 + 40)"#,
    );
}

#[test]
fn a_hunt_comes_in_waves_and_raises_the_fallen_between_them() {
    let (net, _) = scene_in(
        HUNT,
        "",
        r#"
        wait(0)
        is(a.side, b.side) b:apply({ damage = 100 })
        for wave = 1, 3 do
            local monsters = match:monsters()
            is(#monsters, wave)
            for _, it in monsters do is(vector.magnitude(it.start - a.location) >= 800, true) it:apply({ damage = 999 }, a) end
            wait(if wave < 3 then 11 else 3) is(#match:monsters(), 0) is(b.is_alive, true)
            while wave < 3 and #match:monsters() == 0 do wait(0) end
        end"#,
    );
    assert_eq!(results(&net), ["a win for Kestrel, Wren: every wave beaten"]);
    let (net, _) =
        scene_in(HUNT, "", "wait(0) a:apply({ damage = 100 }) b:apply({ damage = 100 })");
    assert_eq!(results(&net), ["a win for the monsters: all fell in wave 1"]);
}

#[test]
fn a_lone_player_can_hunt_and_a_bot_gives_one_a_duel() {
    for (config, due) in [
        (HUNT, "a win for the monsters: all fell"),
        (r#"mode: "PracticeElimination", bots: 1"#, "a win for Ash: 2 rounds won"),
    ] {
        let mut net = host(config);
        net.stander("");
        assert!(net.run_until(secs(120.0), |net| !results(net).is_empty()), "{config}");
        assert!(results(&net)[0].starts_with(due), "{:?}", results(&net));
    }
}

/// The practice game's walking classes have no more than the profile binds.
#[test]
fn a_match_is_won_with_the_stock_fields_and_chat_alone() {
    let (mut net, [kestrel, wren]) =
        two_players(r#"plays: {"PracticeGame": "elimination"}"#, "", "");
    for line in ["!1", "!", "hello"] {
        net[kestrel].say(line, false);
        net.wait(0.3);
    }
    let heard = net.chat(kestrel).join("\n");
    assert!(
        heard.contains(": The target is too far away.") && heard.contains("!1 Jab, !2 Smash"),
        "{heard}"
    );
    assert_eq!(net.chat(wren)[1..], ["Kestrel: hello"]);
    net[kestrel].movement.mode = MoveMode::Fighting;
    assert!(net.run_until(secs(90.0), |net| !results(net).is_empty()));
    net.wait(0.5);
    assert_eq!(net.chat(wren).last().unwrap(), ": Kestrel wins the match: 2 rounds won.");
    assert_eq!(
        (net[wren].health(), number(info(&net, wren, "Kestrel"), "Score")),
        (Some(1), Some(2.0))
    );
    assert_eq!(net[wren].world.actors.len(), 6);
}

#[test]
fn an_avatars_own_health_is_its_maximum() {
    let mut net = host_with(
        r#"config: (mode: "PracticeHunt"), avatars: (everyone: (pawn: {"Health": 250}))"#,
    );
    let peer = net.stander("");
    net.wait(0.5);
    assert_eq!((net[peer].health(), fight(&net).fighters[0].max_health), (Some(250), 250));
}

#[test]
fn the_config_goes_before_a_script_and_a_script_before_the_profile() {
    let mode = |config: &str, script: &str| {
        let mut net =
            Network::new(sources(&format!("{ELIMINATION}, {config}"), "", script), 1).unwrap();
        net.stander("");
        net.server.status().matches.remove(0).fight.map(|it| it.mode)
    };
    let script =
        r#"furyd.play("PracticeElimination", "hunt") furyd.play("PracticeGame", "bloodbath")"#;
    assert_eq!(mode("", "").as_deref(), Some("elimination"));
    assert_eq!(mode("", script).as_deref(), Some("hunt"));
    assert_eq!(
        mode(r#"plays: {"GOGame.PracticeElimination": "bloodbath"}"#, script).as_deref(),
        Some("bloodbath")
    );
    assert_eq!(mode(r#"plays: {"PracticeElimination": "none"}"#, script), None);
    assert!(
        setup_error(r#"config: (plays: {"PracticeGame": "hunts"})"#).contains("did you mean hunt?")
    );
}

#[test]
fn no_rules_run_with_minimal_or_in_the_walking_mode() {
    let mut net =
        Network::new(sources(&format!("{HUNT}, minimal: true"), "", r#"print("ran")"#), 1).unwrap();
    net.stander("");
    assert_eq!((prints(&net).len(), net.server.rules_memory_bytes()), (0, 0));
    let mut net = host("");
    net.stander("");
    assert_eq!(net.server.rules_memory_bytes(), 0);
}

#[test]
fn a_stock_pawn_is_sent_a_health_of_zero_only_if_the_profile_allows_it() {
    for (profile, due) in [("()", 1), ("(play: (zero_health: true))", 0)] {
        let script = r#"furyd.after(1, function() match:players()[1]:apply({ damage = 999 }) end)"#;
        let mut sources = sources(r#"plays: {"PracticeGame": "elimination"}, bots: 1"#, "", script);
        sources.profile = ron(profile);
        let mut net = Network::new(sources, 1).unwrap();
        let peer = net.stander("");
        net.wait(1.5);
        assert_eq!(net[peer].health(), Some(due));
    }
}
