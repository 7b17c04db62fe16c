//! New rules in a match that is being fought.

use crate::fight_support::*;

const ELIMINATION: &str = r#"mode: "PracticeElimination""#;

fn reload(net: &mut Network, sources: Sources) -> Vec<String> {
    let reply =
        net.command(AdminCommand::Reload { sources: Box::new(sources), at_once: false }).unwrap();
    net.wait(0.5);
    reply.reloaded.unwrap().changes.now
}

#[test]
fn the_fight_goes_on_under_new_rules_and_the_clients_stay() {
    let (mut net, [kestrel, wren]) = scene_in(
        ELIMINATION,
        "",
        r#"
        b:apply({ damage = 100 }, a) wait(4.5) put(b, a, 100)
        a:use(1, b) match:spawn("PracticeCrate") furyd.every(0.1, function() print("old") end)
        match.data.kept = { who = b, list = { 1, "two" }, actor = b.pawn } b.data.note = "mine""#,
    );
    let script = r#"
        local kept = match.data.kept
        print(kept.who, kept.list[2], kept.actor, kept.who.data.note)
        furyd.ability("Jab", { range = 300, effects = { damage = 50 } })
        for _, event in { "seated", "loaded", "phase", "round_started" } do furyd.on(event, function(it) print(event, it) end) end"#;
    net.events.clear();
    assert_eq!(reload(&mut net, sources(ELIMINATION, "", script)), ["rules"]);
    let due = [
        "Wren two nil mine",
        "seated Kestrel",
        "seated Wren",
        "loaded Kestrel",
        "loaded Wren",
        "phase live",
    ];
    assert_eq!((prints(&net), errors(&net).len()), (due.map(String::from).into(), 0));
    let state = fight(&net);
    assert_eq!(
        (state.round, state.fighters[0].charges["fire"], net[wren].health()),
        (2, 1, Some(93))
    );
    assert!(of_class(&net, wren, "PracticeCrate").is_none());
    let scores: Vec<_> =
        net[wren].world.actors.values().filter(|it| it.class.name() == "PracticeScore").collect();
    assert_eq!((scores.len(), number(scores[0], "RoundsWon")), (1, Some(1.0)));
    for _ in 0..2 {
        let target = net[kestrel].nearest_enemy().unwrap().0;
        net[kestrel].use_slot(0, Some(target));
        net.wait(0.3);
    }
    assert_eq!(results(&net), ["a win for Kestrel: 2 rounds won"]);
}

#[test]
fn each_mode_comes_to_its_end_though_it_is_reloaded_all_the_time() {
    for (mode, due) in [
        (ELIMINATION, "2 rounds won"),
        (r#"mode: "PracticeHunt""#, "every wave beaten"),
        (r#"mode: "PracticeBloodbath""#, "300 points reached"),
    ] {
        let (config, combat) =
            (format!("{mode}, bots: 2"), r#"settings: {"bloodbath.score_limit": 300}"#);
        let mut net = Network::new(sources(&config, combat, ""), 1).unwrap();
        let peer = net.start(options("", MoveMode::Fighting));
        for count in 0..400 {
            if results(&net).is_empty() {
                assert_eq!(
                    reload(&mut net, sources(&config, combat, &format!("local _ = {count}"))),
                    ["rules"]
                );
            }
        }
        assert!(
            results(&net).first().is_some_and(|it| it.ends_with(due)),
            "{mode}: {:?}",
            results(&net)
        );
        assert_eq!((errors(&net), net[peer].state()), (vec![], &State::Joined));
    }
}

#[test]
fn a_script_that_does_not_compile_changes_nothing_and_a_mended_one_clears_the_errors() {
    let (mut net, _) =
        two_players(ELIMINATION, "", "furyd.every(0.1, function() print(1) end) error(\"old\")");
    let broken = Box::new(sources(ELIMINATION, "", "end"));
    assert!(
        net.command(AdminCommand::Reload { sources: broken, at_once: false })
            .unwrap_err()
            .to_string()
            .starts_with("test.luau:1:")
    );
    net.events.clear();
    net.wait(0.5);
    assert_eq!((prints(&net).len(), net.server.status().script_errors.len()), (5, 1));
    reload(&mut net, sources(ELIMINATION, "", ""));
    assert_eq!(net.server.status().script_errors.len(), 0);
}

#[test]
fn a_reload_that_leaves_the_rules_alone_does_not_restart_them() {
    let (mut net, _) = two_players(ELIMINATION, "", "print(1)");
    assert_eq!(
        reload(&mut net, sources(&format!("{ELIMINATION}, grace_seconds: 5"), "", "print(1)")),
        ["grace_seconds"]
    );
    assert_eq!(prints(&net).len(), 1);
}

#[test]
fn what_the_old_scripts_set_is_taken_back() {
    let script =
        r#"furyd.on("seated", function(it) it.pawn.Weapon, it.info.PlayerID = "STICK", 99 end)"#;
    let (mut net, [kestrel, _]) = two_players(ELIMINATION, "", script);
    let held = |net: &Network| {
        [
            number(pawn(net, kestrel, "Wren").unwrap(), "Weapon"),
            number(info(net, kestrel, "Wren"), "PlayerID"),
        ]
    };
    net.wait(0.3);
    assert_eq!(held(&net), [Some(2.0), Some(99.0)]);
    reload(&mut net, sources(ELIMINATION, "", ""));
    assert_eq!(held(&net), [Some(0.0), Some(2.0)]);
}

#[test]
fn a_scripts_maximum_stays_its_hiding_goes_and_it_can_tell_a_reload() {
    let (mut net, [kestrel, wren]) = scene(
        "",
        r#"
        furyd.ability("Own", { range = 5 })
        a.hotbar, b.hotbar, b.max_health = { "Own" }, { "Bolt" }, 1000 b:apply({ damage = 300 }) match:hide(b.pawn)"#,
    );
    assert!(pawn(&net, kestrel, "Wren").is_none());
    net.events.clear();
    let script = r#"furyd.on("seated", function(it) print(match.is_reloading, it.hotbar[1]) end)"#;
    reload(&mut net, sources(SPARRING, "", script));
    net.stander("");
    assert_eq!(prints(&net), ["true Jab", "true Bolt", "false Jab"]);
    assert!(net[wren].health() == Some(700) && pawn(&net, kestrel, "Wren").is_some());
}

#[test]
fn a_slip_above_the_choice_of_a_mode_leaves_the_fight_alone() {
    let play = r#"furyd.play("PracticeGame", "bloodbath")"#;
    let (mut net, _) = two_players(
        "",
        "",
        &format!(
            r#"{play} furyd.on("round_started", function() match:players()[1].score = 500 end)"#
        ),
    );
    for script in [format!("furyd.seting() {play}"), format!("furyd.stting()\n{play}"), play.into()]
    {
        reload(&mut net, sources("", "", &script));
        assert_eq!((fight(&net).fighters[0].score, results(&net).len()), (500, 0));
    }
    reload(&mut net, sources("", "", ""));
    assert_eq!(results(&net), ["a draw: the mode has changed"]);
}

#[test]
fn a_death_while_the_mode_was_broken_is_dealt_with_once_it_is_mended() {
    for (class, mode) in
        [("PracticeElimination", "elimination"), ("PracticeBloodbath", "bloodbath")]
    {
        let config = format!("mode: {class:?}");
        let (mut net, [_, wren]) = two_players(&config, "", "");
        let mut broken = sources(
            &config,
            "",
            "furyd.after(0.1, function() match:players()[2]:apply({ damage = 100 }) end)",
        );
        broken.rules.scripts.insert(format!("modes/{mode}.luau"), "error('slip')".into());
        reload(&mut net, broken);
        net.wait(8.0);
        assert_eq!(net[wren].health(), Some(0));
        reload(&mut net, sources(&config, "", ""));
        net.wait(5.5);
        assert!(net[wren].health() > Some(50), "{mode}");
    }
}

#[test]
fn a_script_can_let_go_of_what_was_hoarded_in_the_data_before_the_reload() {
    let hoard = r#"for count = 1, 200 do match.data[count] = string.rep("x", 100000) .. count end"#;
    let (mut net, _) = two_players(ELIMINATION, "", hoard);
    assert!(errors(&net)[0].contains("ran out of memory"));
    net.events.clear();
    let script = "print(#match.data > 60) table.clear(match.data)";
    reload(&mut net, sources(ELIMINATION, "", script));
    assert_eq!((prints(&net), errors(&net).len()), (vec!["true".into()], 0));
    assert!(net.server.rules_memory_bytes() < 2 << 20);
}

#[test]
fn data_is_carried_over_whole() {
    let (mut net, _) = scene(
        "",
        r#"local data, deep = match.data, {}
        data.list, data.deep, data.itself = table.create(12000, "entry"), deep, data
        for key = 1, 200 do data[`key {key}`] = key end
        for _ = 1, 5000 do deep.next = {} deep = deep.next end
        deep.last, a.data.list = b, data.list"#,
    );
    let script = r#"local data, sum, depth = match.data, 0, 0
        for key = 1, 200 do sum += data[`key {key}`] end
        local deep = data.deep
        while deep.next do deep, depth = deep.next, depth + 1 end
        print(#data.list, sum, depth, deep.last, data.itself == data, match:players()[1].data.list == data.list)"#;
    net.events.clear();
    reload(&mut net, sources(SPARRING, "", script));
    assert_eq!(
        (errors(&net), prints(&net)),
        (vec![], vec!["12000 20100 5000 Wren true true".into()])
    );
}

#[test]
fn a_reload_of_the_same_scripts_revives_what_was_switched_off() {
    let script = r#"furyd.every(1, function()
        local is_first = not match.data.has_run
        match.data.has_run = true
        while is_first do end
        print("alive")
    end)"#;
    let (mut net, _) = two_players(ELIMINATION, "", script);
    net.wait(3.0);
    assert!(errors(&net)[0].contains("switched off") && prints(&net).is_empty());
    assert_eq!(reload(&mut net, sources(ELIMINATION, "", script)), ["rules"]);
    net.wait(1.0);
    assert_eq!((prints(&net).len(), net.server.status().script_errors.len()), (1, 0));
}

#[test]
fn new_numbers_keep_the_wounds() {
    let (mut net, [_, wren]) = two_players(
        SPARRING,
        "",
        r#"furyd.on("round_started", function() match:players()[2]:apply({ damage = 30 }) end)"#,
    );
    assert_eq!(reload(&mut net, sources(SPARRING, "health: 200", "")), ["rules", "combat"]);
    assert_eq!(net[wren].health(), Some(170));
}

#[test]
fn a_walking_match_is_given_a_mode_and_relieved_of_it() {
    let mut net = host("countdown_seconds: 0, bots: 1");
    let peer = net.stander("");
    net.wait(1.0);
    reload(&mut net, ron(r#"(config: (bots: 1, plays: {"PracticeGame": "elimination"}))"#));
    assert!(net.run_until(secs(60.0), |net| net[peer].health() == Some(1)));
    reload(&mut net, ron("(config: (bots: 1))"));
    assert_eq!((net[peer].health(), net.server.rules_memory_bytes()), (Some(100), 0));
}

#[test]
fn new_actors_for_a_new_profile_get_the_fight_as_it_stands() {
    let (mut net, [_, wren]) = two_players(
        r#"mode: "PracticeHunt""#,
        "",
        r#"furyd.on("round_started", function() match:players()[2]:apply({ damage = 30 }) end)"#,
    );
    let sources =
        Sources { profile: ron(r#"(off: ["Ping"])"#), ..net.server.settings().whole_sources() };
    net.command(AdminCommand::Reload { sources: Box::new(sources), at_once: true }).unwrap();
    net.wait(1.5);
    assert_eq!((net[wren].health(), errors(&net).len()), (Some(70), 0));
    assert_eq!(number(of_class(&net, wren, "PracticeMonster").unwrap().1, "Health"), Some(60.0));
}
