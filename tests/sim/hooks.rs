//! Hooks, and what else scripts can do to a use, an effect and a fighter.

use crate::fight_support::*;

const BOLTS: &str = r#"hotbar: ["Bolt", "Flash", "Slow"], abilities: {
    "Bolt": (id: 7, rank: 2, description: "Hot", range: 900, energy: 60, effects: (damage: 10), data: {"look": "Red"}),
    "Flash": (range: 900, cooldown: 5, effects: (damage: 1)),
    "Slow": (range: 900, cast_seconds: 1, projectile_speed: 200, effects: (slow: 0.5, seconds: 1)),
}"#;

#[test]
fn chat_commands_pay_energy_like_any_use() {
    let (mut net, [kestrel, _]) = two_players(SPARRING, BOLTS, "");
    for _ in 0..4 {
        net[kestrel].say("!1", false);
    }
    net.wait(1.0);
    assert_eq!(health(&net, "Wren"), 90);
    assert!(net.chat(kestrel).contains(&": You lack the energy.".into()));
}

#[test]
fn a_hook_binds_chat_calls_scripts_and_bots() {
    let script = r#"furyd.before("use", function(use) return if use.slot == 1 then "barred" else nil end)
        furyd.on("used", function(use) print(use.fighter.kind, use.ability.name) end)
        furyd.on("refused", function(use) print(use.fighter.kind, use.reason) end)
        furyd.on("round_started", function() local a = match:players()[1] print(a:use(1, a:nearest_enemy())) end)"#;
    let combat = r#"hotbar: ["Big", "Small"], abilities: {
        "Big": (range: 5000, effects: (damage: 50)), "Small": (range: 5000, effects: (damage: 1))}"#;
    let (mut net, [kestrel, _]) = two_players(&format!("{SPARRING}, bots: 2"), combat, script);
    let target = net[kestrel].nearest_enemy().map(|(channel, _)| channel);
    net[kestrel].use_slot(0, target);
    net[kestrel].say("!1", false);
    net.wait(8.0);
    let count = |line: &str| prints(&net).iter().filter(|printed| *printed == line).count();
    assert_eq!((count("false barred"), count("person barred")), (1, 3));
    assert!(count("bot barred") > 0 && count("bot Small") >= 12, "{:?}", prints(&net));
    assert!(!prints(&net).iter().any(|line| line.ends_with("Big")));
}

#[test]
fn a_hook_changes_a_use_and_that_is_judged_again() {
    scene(
        BOLTS,
        r#"local changes
        furyd.before("use", function() return changes end)
        changes = { energy = 10, cooldown = 3 }
        is(a:use(1, b), true) is(a.energy, 90) is(a:cooldown(1), 3)
        a:set_cooldown("Bolt", 0)
        changes = { energy = 91 } is(refusal(a, 1, b), "energy")
        changes = { target = a } is(refusal(a, 1, b), "wrong_target")
        changes = { cast_seconds = 1 } is(a:use(1, b), true) is(a.is_casting, true)"#,
    );
}

#[test]
fn damage_hooks_chain_and_see_a_tick_before_any_of_it_lands() {
    scene(
        BOLTS,
        r#"local seen = {}
        furyd.before("damage", function(hit) table.insert(seen, a.health + b.health) return hit.amount * 2 end)
        furyd.before("damage", function(hit) return if hit.victim == a then hit.amount + 1 else nil end)
        a:use(1, b) b:use(1, a) wait(0.1)
        is(a.health, 79) is(b.health, 80) is(seen[1], 200) is(seen[2], 200)
        b:apply({ shield = 5, armour = 0.5, seconds = 9 }) b:apply({ damage = 10 }) is(b.health, 75)
        furyd.before("damage", function() return -3 end)
        b:apply({ damage = 10 }) is(b.health, 75)"#,
    );
}

#[test]
fn what_a_hook_does_to_the_fight_meets_no_later_life_or_round() {
    for act in ["hit.victim:respawn()", "match:end_round(nil, 5)"] {
        scene(
            BOLTS,
            &format!(
                r#"furyd.before("damage", function(hit) {act} end)
                a:use(1, b) wait(0.1) is(b.health, 100)"#
            ),
        );
    }
}

#[test]
fn a_hook_that_fails_refuses_a_use_and_leaves_damage_alone() {
    for (body, words) in [
        ("error('no')", "test.luau:1: no"),
        ("furyd.wait(1)", "furyd.wait cannot be used in a hook"),
        ("match:players()[1]:apply({ heal = 1 })", "a hook cannot make a use"),
        ("return false", "this hook must return"),
        ("while true do end", "it ran for too long"),
    ] {
        let use_hook = format!(r#"furyd.before("use", function() {body} end)"#);
        for is_by_chat in [false, true] {
            let (mut net, [kestrel, _]) = two_players(SPARRING, BOLTS, &use_hook);
            let target = net[kestrel].nearest_enemy().map(|(channel, _)| channel);
            for _ in 0..2 {
                assert!(if is_by_chat {
                    net[kestrel].say("!1", false)
                } else {
                    net[kestrel].use_slot(0, target)
                });
                net.wait(0.5);
            }
            assert_eq!(health(&net, "Wren"), 100, "{body}");
            assert!(
                errors(&net)[0].starts_with("test.luau:1") && errors(&net)[0].contains(words),
                "{:?}",
                errors(&net)
            );
        }
        let (mut net, [kestrel, _]) =
            two_players(SPARRING, BOLTS, &use_hook.replace("\"use\"", "\"damage\""));
        net[kestrel].say("!1", false);
        net.wait(0.5);
        assert_eq!(health(&net, "Wren"), 90, "{body}");
        assert!(errors(&net)[0].contains(words), "{:?}", errors(&net));
    }
}

#[test]
fn a_use_hook_that_is_switched_off_lets_no_use_through() {
    let script = r#"furyd.before("use", function() while true do end end)"#;
    let mut net = Network::new(sources(&format!("{SPARRING}, bots: 1"), "", script), 1).unwrap();
    net.stander("?Name=Wren");
    net.wait(30.0);
    assert!(errors(&net)[0].contains("it ran for too long"), "{:?}", errors(&net));
    assert_eq!(health(&net, "Wren"), 100);
}

#[test]
fn an_effect_is_not_mistaken_for_anothers_or_for_one_of_the_next_life() {
    scene(
        "",
        r#"a:apply({ haste = 0.5, seconds = 9 }) b:apply({ root = 5 })
        local haste = a.effects[1]
        is(b:dispel(haste), false)
        a:respawn() wait(0.1) a:apply({ root = 5 })
        is(a:dispel(haste), false) is(#a.effects + #b.effects, 2)"#,
    );
}

#[test]
fn an_ability_is_used_by_name_only_from_the_hotbar() {
    scene(
        BOLTS,
        r#"local bolt = furyd.find_ability(7)
        is(bolt.name, "Bolt") is(bolt.rank, 2) is(bolt.description, "Hot") is(bolt.data.look, "Red") is(bolt.data.other, nil)
        is(furyd.find_ability("Bolt"), bolt) is(furyd.find_ability(12345), nil)
        is(a:use(bolt, b), true) is(a:use("Flash", b), true) is(refusal(a, "Flash", b), "cooldown")
        is(refusal(a, "Smash", b), "empty_slot") is(refusal(a, nil, b), "empty_slot")
        a.hotbar = { "Jab" }
        is(refusal(a, "Hook", b), "empty_slot") is(a:use("Jab", b), true) wait(0.7) is(a:use("Hook", b), true)"#,
    );
}

#[test]
fn a_use_tells_of_each_of_its_steps() {
    scene(
        BOLTS,
        r#"local heard = {}
        for _, event in { "used", "cast_started", "cast_finished", "launched", "landed", "effect_started", "effect_ended" } do
            furyd.on(event, function(what) table.insert(heard, `{event} {what.ability.name}`) end)
        end
        a:use("Slow", b) wait(1.8)
        local effect = b.effects[1]
        is(effect.kind, "slow") is(effect.source, a) is(effect.is_harmful, true)
        is(math.abs(effect.ends_at - match.clock - 0.7) < 0.1, true)
        is(b:dispel(effect), true) is(b:dispel(effect), false) is(b.pace, 1) wait(0.1)
        is(table.concat(heard, ", "), "used Slow, cast_started Slow, cast_finished Slow, launched Slow, landed Slow, effect_started Slow, effect_ended Slow")"#,
    );
}

#[test]
fn a_script_sets_what_a_fighter_has() {
    scene(
        BOLTS,
        r#"a.charges = { fire = 3 } a.charges = { air = 1 } is(a.charges.fire, 3)
        is(pcall(function() a.charges = { water = 1, fire = 99 } end), false) is(a.charges.water, 0)
        a.max_energy = 200 a.energy -= 500 is(a.energy, 0) a.energy += 500 is(a.energy, 200)
        b:apply("Slow", a) is(b.effects[1].ability.name, "Slow")
        b:apply({ root = 1 }, a, "Bolt") is(b.effects[2].ability.name, "Bolt") is(b.is_rooted, true)
        local moved, former = nil, a.start
        furyd.on("team_changed", function(player) moved = player end)
        a.team = b.team wait(0.1) is(moved, a) is(a.side, b.side)
        is(pcall(function() a.team = 7 end), false)
        a.start = match:markers("Start_4")[1] a.team = 1 - b.team wait(0.1) a:respawn()
        is(a.location, vector.create(1200, -800, 30))"#,
    );
}

#[test]
fn an_event_of_ones_own_carries_a_copy() {
    scene(
        "",
        r#"local got
        furyd.on_emit("test.gift", function(...) got = table.pack(...) end)
        local gift = { to = b, at = vector.one }
        furyd.emit("test.gift", nil, 1.5, gift) gift.to = a is(got, nil) wait(0)
        is(got.n, 3) is(got[2], 1.5) is(got[3].to, b) is(got[3].at, vector.one)
        gift.itself = gift
        for _, wrong in { { "" }, { "test.gift", gift }, { "test.gift", print }, { "test.gift", string.rep("a", 2000) } } do
            is(pcall(furyd.emit, table.unpack(wrong)), false)
        end"#,
    );
}

#[test]
fn a_stored_value_has_a_revision_and_limits() {
    scene(
        "",
        r#"local results = {}
        furyd.on("answered", function(_, answer) table.insert(results, answer.result) end)
        local revision = a.character.revision
        a:store(revision, "best", { lap = 1.5, names = { "x" } }) a:store(revision, "best", 2)
        a:store(nil, "one", string.rep("a", 3000)) a:store(nil, "two", string.rep("a", 3000)) a:store(nil, "one", nil)
        wait(0.5)
        is(table.concat(results, " "), "ok stale ok no_room ok")
        is(a.character.values.best.names[1], "x") is(a.character.values.one, nil)
        for _, wrong in { 0 / 0, b, string.rep("a", 5000), { { { { { 1 } } } } }, { [1] = 5, [501] = 2 }, { 1, a = 2 }, { 1, nil, 3 }, a.location } do
            is(pcall(a.store, a, nil, "wrong", wrong), false)
        end"#,
    );
}

#[test]
fn slips_get_errors_that_help() {
    for (script, due) in [
        (r#"a.pawn["Outfit.Fase"] = 1"#, "Outfit has no member Fase; did you mean Face?"),
        (
            r#"a.pawn["Outfit.Clothes[STIK]"] = 1"#,
            "no enum has the entry STIK; did you mean STICK?",
        ),
        (r#"a.pawn["m_Zzz[0].Current"] = 1"#, "GOGame.PracticeFighter has no net field m_Zzz"),
        (
            r#"a:use("Jabb")"#,
            "a wrong argument to use: there is no ability Jabb; did you mean Jab?",
        ),
        (
            "a:use(true)",
            "a wrong argument to use: expected a slot, an ability or its name, and got a boolean",
        ),
        ("a:apply(7)", "invalid type: integer, expected table"),
        (r#"require("team_scor")"#, "there is no lib/team_scor.luau; did you mean team_score?"),
        ("furyd.on({}, print)", "a wrong argument to on: expected a string, and got table"),
    ] {
        let script = format!(r#"furyd.on("loaded", function(a) {script} end)"#);
        let (net, _) = two_players(SPARRING, "", &script);
        assert!(errors(&net)[0].ends_with(due), "{:?}", errors(&net));
    }
}
