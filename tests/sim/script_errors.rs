//! A mistake in a script names its file, its line and the nearest names, once.

use crate::fight_support::*;

#[test]
fn each_mistake_says_where_it_is_and_what_was_meant() {
    let cases = [
        (
            "player.pawn.Helth = 1",
            "GOGame.PracticeFighter has no net field Helth; did you mean Health?",
        ),
        ("print(player.pawn.Helth)", "did you mean Health?"),
        (r#"player.pawn.Health = "full""#, r#"Health: "full" does not fit its type, int"#),
        ("player.pawn.Health = 2.5", "Health: 2.5 does not fit its type, int"),
        (r#"player.pawn.Weapon = "AXE""#, "EWeapon has no entry AXE; it has UNSET, UAR, STICK"),
        ("player.pawn.Outfit = { Fase = 1 }", "Outfit has no member Fase; did you mean Face?"),
        ("player.pawn.Charges = { 1, 2, 3, 4, 5 }", "wants a list of at most 4 elements"),
        ("player.pawn.Charges = { [0] = 1 }", "with keys from 1 to 4"),
        ("player.pawn.Charges[1] = 1", "readonly"),
        ("player.pawn.playerInfo = player.pawn", "cannot hold a GOGame.PracticeFighter"),
        (
            "player.pawn:ClientHit(player, 1)",
            "By: a fighter (its actor is its `pawn`) does not fit",
        ),
        (
            "player.pawn.ClientHit(nil, 1)",
            "a call is written with a colon, as in actor:ClientHit(...)",
        ),
        ("player.pawn:ClientHit(nil, 1, 2)", "too many arguments: it is ClientHit("),
        ("player.controller:ServerSay()", "the server cannot make that call"),
        (r#"player.controller:ClientRefused(0, string.rep("x", 600))"#, "too large for one bunch"),
        (r#"match:spawn("PracticeCrat")"#, "did you mean GOGame.PracticeCrate?"),
        (r#"match:spawn("PracticeCombatant")"#, "is abstract"),
        (r#"match:spawn("PracticeConsole")"#, "goes to its owner alone, so it needs an `owner`"),
        (
            r#"match:spawn("PracticeCrate", { onwer = player })"#,
            "spawn has no option onwer; did you mean owner?",
        ),
        (r#"match.spawn("PracticeCrate")"#, "a method is called with a colon"),
        ("match:player()", "match has no player; did you mean players?"),
        ("match:destroy(player.pawn)", "a pawn lasts as long as its seat"),
        ("match:teleport(player, vector.create(0 / 0, 0, 0))", "further out than a vector can say"),
        ("match:teleport(player, { 1, 2, 3 })", "expected a vector"),
        ("print(player.helth)", "a fighter has no helth; did you mean health?"),
        ("player.health = 5", "health is changed with fighter:apply"),
        (r#"player.hotbar = { "Jabb" }"#, "there is no ability Jabb; did you mean Jab?"),
        ("player:apply({ damag = 1 })", "unknown field `damag`, expected one of `damage`"),
        ("print(player:ability(1).rnage)", "it has no rnage; did you mean range?"),
        (r#"furyd.on("damagd", print)"#, "there is no event damagd; did you mean damaged?"),
        (r#"furyd.on_call("PracticeConsole.ServerUs", print)"#, "did you mean ServerUse?"),
        (r#"furyd.on_call("ServerUse", print)"#, r#"write it as "Class.ServerUse""#),
        (r#"furyd.on_call("PracticeCrate.ClientBreak", print)"#, "no client calls it"),
        (r#"furyd.wait("soon")"#, "expected a number of seconds"),
        ("furyd.after(-1, print)", "-1 is no number of seconds"),
        (r#"furyd.play("PracticeGame", "hunt")"#, "belongs at the top level"),
        (r#"game.table("Abilities")"#, "the game has no table Abilities"),
        (
            "player:apply({ damage = 2.5 })",
            "damage: invalid type: floating point `2.5`, expected a whole number",
        ),
        ("match:end_match(77)", "nobody is on side 77"),
        ("match:show(player.pawn, { tem = 0 })", "who sees it is"),
        (r#"furyd:on("left", print)"#, "it is called with a dot, as in furyd.on(...)"),
        (
            r#"furyd.on_call("PracticeController.ServerMove", print)"#,
            "is a move, and scripts hear of none",
        ),
        (r#"local _ = "a" .. player"#, "with Fighter"),
        (r#"string.find(nil, "x")"#, ": invalid argument #1"),
        (r#"error("it went wrong")"#, "it went wrong"),
        ("error({})", "table"),
        ("local _ = player.data.none.more", "attempt to index nil with 'more'"),
    ];
    let script: String = cases
        .iter()
        .map(|(code, _)| format!("furyd.on(\"loaded\", function(player) {code} end)\n"))
        .collect();
    let (net, _) = two_players(SPARRING, "", &script);
    let errors = errors(&net);
    let is_right = |line: usize, words: &str| {
        errors.iter().any(|it| it.starts_with(&format!("test.luau:{line}: ")) && it.contains(words))
    };
    let wrong: Vec<_> =
        (1..).zip(cases).filter(|(line, (_, words))| !is_right(*line, words)).collect();
    assert!(wrong.is_empty() && errors.len() == cases.len(), "{wrong:#?} in {errors:#?}");
    assert!(
        errors.iter().all(|it| !it.contains("traceback")
            && !it.contains("switched off")
            && !it.contains("sandbox")),
        "{errors:#?}"
    );
}

#[test]
fn a_handler_that_throws_is_reported_once_for_all_matches_and_runs_again() {
    let script = "furyd.on(\"seated\", function(player)\n print(player)\n error(player.name)\nend)";
    let mut net = Network::new(sources("seats: 2", "", script), 1).unwrap();
    ["A", "B", "C"].into_iter().for_each(|name| _ = net.stander(&format!("?Name={name}")));
    assert_eq!(
        (prints(&net), errors(&net)),
        (["A", "B", "C"].map(String::from).into(), vec!["test.luau:3: A".into()])
    );
    assert_eq!(net.server.status().script_errors.len(), 1);
}

#[test]
fn a_wrong_wait_is_blamed_on_its_own_line() {
    let (net, _) =
        two_players(SPARRING, "", "furyd.on(\"opened\", function()\n\nfuryd.wait({})\nend)");
    assert_eq!(errors(&net), ["test.luau:3: expected a number of seconds, and got a table"]);
}

#[test]
fn a_syntax_error_stops_the_start() {
    let error = Network::new(sources("", "", "local a = 1\nif a = 2 then end"), 1)
        .err()
        .unwrap()
        .to_string();
    assert!(error.starts_with("test.luau:2: Expected 'then'"), "{error}");
}

#[test]
fn a_destroyed_actor_and_a_gone_fighter_are_errors_to_use_and_none_to_pass() {
    scene(
        "",
        r#"
        local function fails(words, act) local _, failure = pcall(act) is(tostring(failure):find(words, 1, true) ~= nil, true) end
        local crate, other = match:spawn("PracticeCrate"), match:spawn("PracticeCrate")
        local rattle = crate.ClientRattle
        other.Neighbours = { crate } match:destroy(crate)
        for _ = 1, 2 do
            is(match:exists(crate), false) is(other.Neighbours[1], nil) is(tostring(crate), "a destroyed actor")
            fails("has been destroyed", function() return crate.Weight end)
            fails("has been destroyed", function() crate.Weight = 1 end)
            fails("has been destroyed", function() crate:ClientRattle(1) end)
            fails("has been destroyed", function() rattle(crate, 1) end)
            fails("has been destroyed", function() match:teleport(crate, a.location) end)
            other:ClientBreak(crate, 1) match:destroy(crate)
            -- By now another actor has its slot.
            wait(5) match:spawn("PracticeCrate")
        end
        local monster = match:spawn_monster("Sentry", vector.create(0, 1200, 30))
        wait(0.1) local pawn = monster.pawn match:destroy(monster) wait(0.1)
        is(match:exists(monster), false) is(match:exists(pawn), false) is(refusal(a, 1, monster), "no_target")
        fails("has left the match", function() return monster.health end)"#,
    );
}
