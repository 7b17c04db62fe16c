//! Abilities and their effects, as the server judges them.

use crate::fight_support::*;

/// A hotbar of these abilities, which are named A, B and so on.
fn abilities(all: &[&str]) -> String {
    let names = || ('A'..).take(all.len());
    let defined: String =
        names().zip(all).map(|(name, it)| format!(r#""{name}": ({it}),"#)).collect();
    format!("hotbar: {:?}, abilities: {{{defined}}}", names().map(String::from).collect::<Vec<_>>())
}

#[test]
fn each_refusal_has_its_reason_and_costs_nothing() {
    let all = abilities(&[
        "range: 200, cooldown: 1, effects: (damage: 10)",
        "range: 200, spends: 1",
        "range: 200, cast_seconds: 1",
    ]);
    scene(
        &all,
        r#"
        for _, slot in { 0, -1, 4, 25, 2^40 } do is(refusal(a, slot, b), "empty_slot") end
        is(refusal(a, 1), "no_target") is(refusal(a, 1, a), "wrong_target") is(refusal(a, 2, b), "charges")
        put(b, a, 201) is(refusal(a, 1, b), "range") is(a:cooldown(1), 0)
        put(b, a, 200) is(a:use(1, b), true) wait(0) is(b.health, 90)
        wait(0.9) is(refusal(a, 1, b), "cooldown") wait(0.05) is(a:use(1, b), true)
        is(a:use(3, b), true) is(refusal(a, 3, b), "casting")
        a:apply({ stun = 1 }) is(refusal(a, 3, b), "stunned")
        wait(1.1) b:apply({ damage = 500 }) is(refusal(b, 1, a), "dead") is(refusal(a, 1, b), "wrong_target")
        match:end_round(nil, 5) is(refusal(a, 1, b), "not_fighting")"#,
    );
}

#[test]
fn two_slots_with_one_ability_share_its_cooldown() {
    scene(
        r#"hotbar: ["Blight", "", "Blight"]"#,
        r#"is(a:use(1, b), true) is(refusal(a, 3, b), "cooldown") is(refusal(a, 2, b), "empty_slot")"#,
    );
}

#[test]
fn charges_build_up_to_the_cap_displace_their_opposite_and_are_spent() {
    let all = abilities(&[
        "range: 200, element: fire, builds: 2",
        "range: 200, element: water, builds: 1",
        "range: 200, element: fire, spends: 3",
    ]);
    scene(
        &all,
        r#"
        for _ = 1, 4 do a:use(1, b) end is(a.charges.fire, 5)
        a:use(2, b) is(a.charges.fire, 4) is(a.charges.water, 1) is(a.charges.air, 0)
        is(a:use(3, b), true) is(a.charges.fire, 1) is(refusal(a, 3, b), "charges")"#,
    );
}

#[test]
fn a_cast_lands_after_its_time_unless_it_is_interrupted() {
    scene(
        &abilities(&["range: 200, cast_seconds: 1, effects: (damage: 10)"]),
        r#"
        local reasons = {}
        furyd.on("interrupted", function(use) table.insert(reasons, use.reason) end)
        a:use(1, b) wait(0.9) is(b.health, 100) is(a.is_casting, true) wait(0.2) is(b.health, 90)
        a:use(1, b) wait(0.5) a:apply({ stun = 0.1 }) wait(1)
        a:use(1, b) put(b, a, 500) wait(1.1) put(b, a, 100)
        a:use(1, b) a:apply({ damage = 100 }) wait(1.1)
        is(b.health, 90) is(table.concat(reasons, " "), "stunned range dead")"#,
    );
}

#[test]
fn effects_last_as_long_as_they_say() {
    scene(
        "",
        r#"
        b:apply({ shield = 15, seconds = 1 }) b:apply({ damage = 10 }) is(b.shield, 5) is(b.health, 100)
        b:apply({ damage = 10 }) is(b.shield, 0) is(b.health, 95)
        b:apply({ shield = 15, seconds = 1 }) wait(1.1) is(b.shield, 0)
        b:apply({ heal = 50 }) is(b.health, 100)
        b:apply({ slow = 0.5, seconds = 1 }) b:apply({ slow = 0.25, seconds = 9 }) is(b.pace, 0.5) wait(1.1) is(b.pace, 0.75)
        b:apply({ stun = 1 }) b:apply({ stun = 0.1 }) wait(0.9) is(b.pace, 0) wait(0.2) is(b.is_stunned, false)
        for _ = 1, 2 do b:apply({ damage_a_second = 10, seconds = 3 }, a) end
        wait(1.1) is(b.health, 90) wait(5) is(b.health, 70)
        b:apply({ heal_a_second = 4, seconds = 2 }) wait(5) is(b.health, 78)
        b:apply({ damage = 1000 }, a) b:apply({ heal = 5 }) is(b.health, 0) is(a.kills, 1) is(b.deaths, 1)"#,
    );
}

#[test]
fn an_area_harms_enemies_and_helps_allies_within_it() {
    let all = abilities(&[
        "target: caster, radius: 300, effects: (damage: 10, heal: 5)",
        "range: 900, radius: 150, effects: (damage: 1)",
    ]);
    scene(
        &format!(r#"{all}, monsters: {{"Post": (speed: 0, patrol: 0)}}"#),
        r#"
        local near, far = match:spawn_monster("Post", a.location + vector.create(0, 290, 0)), match:spawn_monster("Post", a.location + vector.create(0, 400, 0))
        a:apply({ damage = 20 }) a:use(1) wait(0)
        is(a.health, 85) is(b.health, 90) is(near.health, 40) is(far.health, 50)
        a:use(2, far) wait(0) is(near.health, 39) is(far.health, 49) is(b.health, 90)"#,
    );
}

#[test]
fn a_projectile_takes_its_time_and_is_shown_in_flight() {
    let (mut net, [kestrel, wren]) = two_players(
        SPARRING,
        &abilities(&["id: 7, range: 900, projectile_speed: 800, effects: (damage: 10)"]),
        "",
    );
    let target = net[kestrel].nearest_enemy().unwrap().0;
    net[kestrel].use_slot(0, Some(target));
    net.wait(0.6);
    let shown = of_class(&net, wren, "PracticeProjectile").unwrap().1;
    assert_eq!((number(shown, "Ability"), health(&net, "Wren")), (Some(7.0), 100));
    assert!(shown.location(&net.assets.profile).x.abs() < 150.0);
    net.wait(0.8);
    assert!(of_class(&net, wren, "PracticeProjectile").is_none());
    assert_eq!(net[wren].health(), Some(90));
}

#[test]
fn a_combo_runs_through_its_steps_and_breaks_off() {
    let step = |damage: u32| format!("range: 200, cooldown: 0.5, effects: (damage: {damage})");
    let all = abilities(&[
        &format!(r#"{}, combo: ["B", "C", "D"]"#, step(1)),
        &step(2),
        &step(3),
        &step(4),
    ]);
    scene(
        &all,
        r#"
        local dealt = ""
        furyd.on("damaged", function(hit) dealt ..= hit.amount end)
        for _ = 1, 6 do a:use(1, b) wait(0.6) end is(dealt, "123412")
        wait(1.5) a:use(1, b) wait(0.6) is(dealt, "1234121")
        a:use(4, b) wait(0) a:use(1, b) wait(0.1) is(dealt, "123412141")"#,
    );
}

#[test]
fn a_combo_is_no_way_round_its_steps_cooldown() {
    scene(
        &abilities(&[r#"range: 200, combo: ["B"]"#, "range: 200, cooldown: 60"]),
        r#"
        is(a:use(2, b), true) is(a:use(1, b), true) is(refusal(a, 1, b), "cooldown")
        is(b:use(1, a), true) is(b:use(1, a), true) is(refusal(b, 2, a), "cooldown")"#,
    );
}

#[test]
fn a_use_is_answered_and_shown_to_the_others() {
    let (mut net, [kestrel, wren]) = scene("", "");
    let target = net[kestrel].nearest_enemy().unwrap().0;
    [0, 0, 30].into_iter().for_each(|slot| _ = net[kestrel].use_slot(slot, Some(target)));
    net.wait(0.3);
    let reasons: Vec<_> = received(&mut net, kestrel, "ClientRefused")
        .iter()
        .map(|it| it[1].text().to_owned())
        .collect();
    assert_eq!(reasons, ["cooldown", "empty_slot"]);
    let calls = net.calls(wren);
    assert!(
        calls.ends_with(&["ClientUsed".into(), "ClientHit".into()])
            && !calls.contains(&"ClientRefused".into()),
        "{calls:?}"
    );
    assert_eq!(number(pawn(&net, kestrel, "Wren").unwrap(), "Health"), Some(93.0));
    assert!(!net.server.counters().calls_unhandled.contains_key("ServerUseSlot"));
}

/// Wren runs from Kestrel at 440 units a second. Kestrel strikes once Wren is `beyond` the range.
fn hits_a_runner(latency: f64, beyond: f32) -> bool {
    let in_the_open = format!(r#"{SPARRING}, map: "Practice_Yard""#);
    let combat = abilities(&["range: 600, effects: (damage: 10)"]);
    let (mut net, [kestrel, wren]) = scene_in(&in_the_open, &combat, "");
    net.conditions.latency = secs(latency);
    net.wait(10.0);
    (net[wren].movement.mode, net[wren].movement.heading) = (MoveMode::Steered, Vec3::X);
    // By then the use has arrived.
    let distance = 600.0 + beyond - 440.0 * latency as f32;
    assert!(net.run_until(secs(5.0), |net| {
        let all = fight(net).fighters;
        all[0].location.distance(all[1].location) >= distance
    }));
    let target = net[kestrel].nearest_enemy().unwrap().0;
    net[kestrel].use_slot(0, Some(target));
    net.wait(2.0);
    health(&net, "Wren") < 100
}

#[test]
fn range_allows_for_the_attackers_lag_up_to_its_bound() {
    assert!(!hits_a_runner(0.005, 50.0));
    assert!(hits_a_runner(0.1, 50.0));
    assert!(hits_a_runner(0.4, 50.0));
    assert!(!hits_a_runner(0.4, 140.0));
}

#[test]
fn the_dead_and_the_stunned_are_put_back_if_they_move() {
    for effect in ["damage = 100", "stun = 60"] {
        // Without the adapters nothing tells the client, so it walks on.
        let mut sources = sources(
            SPARRING,
            "",
            &format!(
                r#"furyd.on("round_started", function() match:players()[1]:apply({{ {effect} }}) end)"#
            ),
        );
        sources
            .rules
            .scripts
            .extend(["fury.luau", "practice.luau"].map(|it| (it.into(), String::new())));
        let mut net = Network::new(sources, 1).unwrap();
        let (kestrel, _) = (net.walker("?Name=Kestrel"), net.walker("?Name=Wren"));
        net.wait(1.0);
        let before = net.seat("Kestrel").location;
        net.wait(3.0);
        net[kestrel].movement.mode = MoveMode::Standing;
        net.wait(0.5);
        net[kestrel].movement.location = Some(before + Vec3::Z * 200.0);
        net.wait(0.5);
        assert!(
            net.seat("Kestrel").location.distance(before) < 6.0
                && net[kestrel].movement.corrections > 10,
            "{effect}"
        );
    }
}

#[test]
fn a_pickup_goes_to_the_nearest_and_reappears() {
    let (net, [kestrel, _]) = scene(
        r#"pickups: {"Potion": (radius: 90, effects: (heal: 30), respawn_seconds: 2)}"#,
        r#"
        local appeared = 0
        furyd.on("pickup_appeared", function() appeared += 1 end)
        a:apply({ damage = 50 }) b:apply({ damage = 50 })
        local potion = match:spawn_pickup("Potion", a.location + vector.create(60, 0, 0))
        wait(0.1) is(a.health, 50) is(b.health, 80) is(match:exists(potion), false) is(#match:find("PracticePickup"), 0)
        put(b, a, 900) put(a, a, -900) wait(1.8) is(appeared, 1) wait(0.3) is(appeared, 2)"#,
    );
    assert_eq!(
        of_class(&net, kestrel, "PracticePickup").unwrap().1.get("Kind"),
        Some(&Value::Text("Potion".into()))
    );
}

#[test]
fn wrong_numbers_are_refused_by_name() {
    for (combat, words) in [
        (r#"hotbar: ["Jabb"]"#, "there is no ability Jabb; did you mean Jab?"),
        (&format!("hotbar: {:?}", ["Jab"; 25]), "a hotbar has 24 slots"),
        (&abilities(&[r#"combo: ["A", "A", "A", "A"]"#]), "A: a combo has up to 4 steps"),
        (&abilities(&["range: -1"]), "A: range is -1"),
        (&abilities(&["spends: 6"]), "A: spends is 6; it must be 0 to 5"),
        (&abilities(&["effects: (slow: 0.5)"]), "needs `seconds`"),
        (
            r#"monsters: {"M": (abilities: ["Byte"])}"#,
            "M: there is no ability Byte; did you mean Bite?",
        ),
        (&abilities(&["cooldown: 1"]), "A: an ability that is aimed at an enemy needs a `range`"),
        (r#"settings: {"hunt.waves": [["Prowler"], ["Brut"]]}"#, "did you mean Brute?"),
        (r#"settings: {"hunt.waves": ["Prowler"]}"#, "it must be lists of monsters"),
        ("health: 0", "health is 0"),
        ("lag_seconds: 2", "lag_seconds is 2"),
        (r#"settings: {"hunt.wave": []}"#, "did you mean hunt.waves?"),
        (r#"settings: {"hunt.distance": "far"}"#, "hunt.distance: it must be a number"),
    ] {
        let error = setup_error(&format!("rules: (combat: ({combat}))"));
        assert!(error.contains(words), "{combat}: {error}");
    }
}
