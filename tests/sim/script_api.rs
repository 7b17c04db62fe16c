//! What scripts hear of, and what they can do to a match's actors.

use furyd::harness::practice_game;

use crate::fight_support::*;

#[test]
fn a_players_visit_is_told_in_order() {
    let script = r#"
        for _, event in { "opened", "seated", "joined", "loaded", "chat", "phase", "left", "unseated" } do
            furyd.on(event, function(...) print(event, ...) end)
        end
        furyd.on("call", function(player, call, actor, name) if name == "ServerSay" then print(call, actor == player.controller) end end)
        furyd.on_command("/", function(player, rest) print("command", player, rest) end)"#;
    let mut net = Network::new(
        sources(
            r#"grace_seconds: 1, reservations: [(name: "Kept", session_key: "k")]"#,
            "",
            script,
        ),
        1,
    )
    .unwrap();
    let wren = net.stander("?Name=Wren");
    for line in ["hello", "/roll 6"] {
        net[wren].say(line, false);
        net.wait(0.2);
    }
    assert_eq!(net.chat(wren), ["Wren: hello"]);
    net.quit(wren);
    net.wait(1.5);
    let due = [
        "opened",
        "phase waiting",
        "seated Kept",
        "seated Wren",
        "joined Wren",
        "loaded Wren",
        r#"PracticeController.ServerSay(Msg = "hello") true"#,
        "chat Wren hello false",
        r#"PracticeController.ServerSay(Msg = "/roll 6") true"#,
        "command Wren roll 6",
        "left Wren",
        "unseated Wren",
    ];
    assert_eq!(prints(&net), due);
}

#[test]
fn timers_and_waits_run_by_the_matchs_clock() {
    scene(
        "",
        r#"
        local began, beats, late = match.seconds_open, 0, false
        local stop = furyd.every(0.25, function() beats += 1 end)
        furyd.after(1, function() late = true end)()
        wait(2.1) is(beats, 8) stop() wait(1) is(beats, 8) is(late, false)
        is(math.abs(match.seconds_open - began - 3.1) < 0.07, true)"#,
    );
}

#[test]
fn every_kind_of_value_is_set_read_back_and_sent() {
    let (net, [_, wren]) = scene(
        "",
        r#"
        local crate = match:spawn("GOGame.PracticeCrate", { at = vector.create(5, 6, 7), yaw = 16384 })
        is(crate.Weight, 20) is(crate.Location, vector.create(5, 6, 7)) is(crate.Claim.By, nil) is(match:class_of(crate), "GOGame.PracticeCrate")
        crate.Label, crate.weight, crate.bHidden, crate.Physics = "Fragile", 2.5, true, "PHYS_Falling"
        crate.Claim = { By = b.pawn, Seconds = 9 }
        crate.Neighbours = { nil, a.info } crate["Neighbours[2]"] = crate
        is(crate.Label, "Fragile") is(crate.Weight, 2.5) is(crate.bHidden, true) is(crate.Physics, "PHYS_Falling")
        is(crate.Claim.By, b.pawn) is(crate.Neighbours[2], a.info) is(crate["Neighbours[2]"], crate)
        is(match.state.GameClass, "GOGame.PracticeElimination") is(match:default(crate, "Weight"), 20)
        is(match:fighter_of(b.pawn), b) is(match:fighter_of(crate), nil) is(match:find("PracticeCrate")[1], crate)
        match:teleport(crate, vector.create(50, 0, 0))"#,
    );
    let crate_ = of_class(&net, wren, "PracticeCrate").unwrap().1;
    assert_eq!(
        (number(crate_, "Weight"), crate_.location(&net.assets.profile)),
        (Some(2.5), Vec3::X * 50.0)
    );
    assert_eq!(
        net[wren].world.follow(crate_.get("Claim").unwrap().item(0)).unwrap().class.name(),
        "PracticeFighter"
    );
}

#[test]
fn a_call_goes_to_the_owner_to_one_player_or_to_all() {
    let (mut net, peers) = scene(
        "",
        r#"
        local owned, common = match:spawn("PracticeCrate", { owner = a }), match:spawn("PracticeCrate")
        owned:ClientBreak(nil, 1) common:ClientBreak(nil, 2)
        b:call(owned, "ClientBreak", nil, 3) match:call(owned, "ClientBreak", nil, 4)
        wait(0.5) match:show(common, { a }) common:ClientBreak(nil, 5)"#,
    );
    let pieces = peers.map(|peer| {
        let mut pieces: Vec<_> =
            received(&mut net, peer, "ClientBreak").iter().map(|it| it[1].number() as u8).collect();
        pieces.sort_unstable();
        pieces
    });
    assert_eq!(pieces, [vec![1, 2, 4, 5], vec![2, 3, 4]]);
}

#[test]
fn actors_are_shown_and_hidden() {
    for (act, due) in [
        ("", [true, true]),
        ("match:hide(it)", [false, false]),
        ("match:show(it, \"owner\")", [true, false]),
        ("match:show(it, { team = b.team })", [false, true]),
        ("match:hide(it) wait(1) match:show(it)", [true, true]),
        ("match:destroy(it)", [false, false]),
    ] {
        let (net, peers) = scene(
            "",
            &format!("local it = match:spawn(\"PracticeCrate\", {{ owner = a }}) wait(0.5) {act}"),
        );
        assert_eq!(peers.map(|peer| of_class(&net, peer, "PracticeCrate").is_some()), due, "{act}");
    }
}

#[test]
fn a_teleport_moves_the_client() {
    let (net, [_, wren]) =
        scene("", "match:teleport(b, vector.create(0, 800, 30), -49152) wait(0.5)");
    assert_eq!(
        (net[wren].movement.location, net[wren].movement.facing.yaw),
        (Some(Vec3::new(0.0, 800.0, 30.0)), 16384)
    );
}

#[test]
fn placed_actors_and_tables_come_from_the_game() {
    let script = r#"
        for _, door in match:placed("northgate") do door.bOpen = true end
        print(#match:placed("NoSuchTag"), match:placed("Door_0")[1] == match:placed("NorthGate")[1])
        for _, row in game.table("abi_moves.bin") do print(row.id, row.title) end
        print(pcall(function() return game.table("ABI_Moves")[1].titel end))"#;
    let mut sources = sources(r#"map: "Practice_Yard", mode: "PracticeGame""#, "", script);
    let table = ron(
        r#"(columns: [(name: "id", type: Int), (name: "title", type: Str)], rows: [[4, "Jab"], [9, "ジャブ"]])"#,
    );
    sources.game.insert(practice_game()).tables.insert("ABI_Moves".into(), table);
    let mut net = Network::new(sources, 1).unwrap();
    let peer = net.stander("");
    net.wait(0.5);
    assert_eq!(prints(&net)[..3], ["0 true", "4 Jab", "9 ジャブ"]);
    assert!(prints(&net)[3].contains("has no column titel; did you mean title?"));
    assert_eq!(number(of_class(&net, peer, "PracticeDoor").unwrap().1, "bOpen"), Some(1.0));
}
