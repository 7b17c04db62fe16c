//! What adapters declare, and commands on actors that show entities.

use crate::fight_support::*;

fn actor_number(net: &Network, class: &str) -> u64 {
    let actors = net.server.actors(FIRST).unwrap();
    actors.iter().find(|actor| actor.class.ends_with(class)).unwrap().id.0
}

fn set(net: &mut Network, target: &str, field: &str, value: &str) -> Result<Reply, CommandError> {
    net.tell(&format!(r#"Set(in_match: 1, target: ({target}), field: "{field}", value: {value})"#))
}

fn reload(net: &mut Network, script: &str) {
    let sources = Box::new(sources(SPARRING, "", script));
    net.command(AdminCommand::Reload { sources, at_once: false }).unwrap();
    net.wait(0.5);
}

#[test]
fn a_stat_goes_in_a_member_or_an_element_by_number_or_by_enum_entry() {
    let (mut net, [kestrel, _]) = scene(
        "",
        r#"b.pawn.Outfit = { Hair = 5 }
        furyd.mirror("pawn", { ["Outfit.Face"] = "health", ["Outfit.Clothes[STICK]"] = "kills", ["Outfit.Clothes[6]"] = "shield" })
        furyd.mirror("PracticePawn", { ["Outfit.bTall"] = "is_stunned" })
        b:apply({ damage = 30, stun = 99 }) b:apply({ shield = 8, seconds = 99 }) a:apply({ damage = 100 }, b)"#,
    );
    let outfit = |net: &Network| {
        let value = pawn(net, kestrel, "Wren").unwrap().get("Outfit").unwrap();
        let clothes = value.item(2);
        [value.item(0), value.item(1), clothes.item(2), clothes.item(6), value.item(3)]
            .map(Value::number)
    };
    assert_eq!(outfit(&net), [70.0, 5.0, 1.0, 8.0, 1.0]);
    reload(&mut net, "");
    assert_eq!(outfit(&net), [0.0; 5]);
}

#[test]
fn an_actor_that_a_player_owns_shows_that_players_stats() {
    let (net, [kestrel, _]) = scene(
        "",
        r#"furyd.mirror("PracticeCrate", { Weight = "health" })
        match:spawn("PracticeCrate", { owner = b, at = a.location }) wait(0.2) b:apply({ damage = 45 })"#,
    );
    assert_eq!(number(of_class(&net, kestrel, "PracticeCrate").unwrap().1, "Weight"), Some(55.0));
}

#[test]
fn a_relay_reaches_those_whom_it_names() {
    let (mut net, [kestrel, wren]) = scene(
        "",
        r#"furyd.relay("healed", "PracticeFightController.ClientRefused", { "amount", "victim.name" }, { to = "source" })
        furyd.relay("died", "PracticeFightController.ClientRefused", { 7, { value = "down" } })
        b:apply({ damage = 30 }) b:apply({ heal = 12 }, a) wait(0.1) b:apply({ damage = 100 })"#,
    );
    let mut calls = |peer| -> Vec<_> {
        let all = received(&mut net, peer, "ClientRefused");
        all.iter()
            .map(|arguments| format!("{} {}", arguments[0].number(), arguments[1].text()))
            .collect()
    };
    assert_eq!(calls(kestrel), ["12 Wren", "7 down"]);
    assert_eq!(calls(wren), ["7 down"]);
}

#[test]
fn a_wrong_declaration_names_its_cause() {
    for (declaration, words) in [
        (r#"mirror("pawn", { Health = "helth" })"#, "did you mean health?"),
        (r#"mirror("pawn", { Helth = "health" })"#, "did you mean Health?"),
        (r#"mirror("pawn", { Charges = "health" })"#, "name an element"),
        (r#"mirror("pawn", { ["Charges[4]"] = "health" })"#, "has no element 4"),
        (r#"mirror("pawn", { ["Charges[STIK]"] = "health" })"#, "did you mean STICK?"),
        (r#"mirror("pawn", { Outfit = "health" })"#, "cannot carry a number"),
        (r#"relay("changed", "PracticeCombatant.ClientHit")"#, "changed cannot be relayed"),
        (r#"relay("used", "PracticeCombatant.ClientHit", { "slot" })"#, "cannot carry slot"),
        (
            r#"relay("died", "PracticeCombatant.ClientHit", {}, { to = "target" })"#,
            "source, victim",
        ),
        (r#"relay("used", "PracticeFightController.ServerUseSlot")"#, "ServerUseSlot"),
        (
            r#"relay("died", "PracticeCombatant.ClientHit", { "source.info" })"#,
            "cannot carry source.info",
        ),
        (r#"follow("bolt", "PracticeCrate")"#, "none of monster, projectile, pickup and carriable"),
        (r#"follow("pickup", "PracticeCombatant")"#, "abstract"),
        (r#"follow("pickup", "PracticeCrate", { Weight = "kind" })"#, "cannot carry kind"),
        (r#"follow("monster", "PracticeCrate", { Weight = "ability.id" })"#, "it has: name"),
        (r#"use_on_call("PracticeConsole.ServerUse", { target = "Target" })"#, "give either"),
        (r#"use_on_call("PracticeConsole.ServerUse", { slot = "Slott" })"#, "no parameter Slott"),
        (r#"use_on_call("PracticeConsole.ServerUse", { slot = "Target" })"#, "cannot carry a slot"),
        (
            r#"use_on_call("PracticeCombatant.ClientHit", { slot = "Amount" })"#,
            "no client calls it",
        ),
    ] {
        let (net, _) = two_players(SPARRING, "", &format!("furyd.{declaration}"));
        let error = errors(&net).concat();
        assert!(
            error.starts_with("test.luau:1") && error.contains(words),
            "{declaration}: {error}"
        );
    }
}

#[test]
fn a_slot_that_no_byte_holds_is_still_refused_to_the_client() {
    let (mut net, [kestrel, _]) = scene("", "a:use(0, b) a:use(999, b)");
    assert_eq!(received(&mut net, kestrel, "ClientRefused").len(), 2);
}

#[test]
fn a_later_declaration_replaces_the_embedded_one_until_a_reload() {
    let script = r#"furyd.use_on_call("PracticeFightController.ServerUseSlot", { slot = "Slot" })
        furyd.follow("projectile", "PracticeCrate", { Weight = "ability.id" })"#;
    let (mut net, [kestrel, _]) = two_players(SPARRING, "", script);
    net[kestrel].use_slot(3, None);
    net.wait(0.7);
    assert_eq!(number(of_class(&net, kestrel, "PracticeCrate").unwrap().1, "Weight"), Some(5.0));
    net.wait(3.0);
    assert_eq!(health(&net, "Wren"), 92);

    reload(&mut net, "");
    net[kestrel].use_slot(2, None);
    net.wait(0.3);
    assert_eq!(received(&mut net, kestrel, "ClientRefused")[0][1].text(), "no_target");
}

#[test]
fn a_script_can_add_to_the_speed_of_the_slowed_and_the_stunned() {
    scene(
        "",
        r#"a:apply({ slow = 0.5, seconds = 1 }) wait(0) a.pawn.GroundSpeed += 100 is(a.speed, 270)
        a:apply({ stun = 1 }) wait(0) a.pawn.GroundSpeed -= 100 wait(1.2) is(a.speed, 440)"#,
    );
}

#[test]
fn a_monster_goes_with_its_actor() {
    let (mut net, _) = scene("", r#"match:spawn_monster("Prowler", a.location) wait(2)"#);
    let id = actor_number(&net, "PracticeMonster");
    net.tell(&format!("Destroy(in_match: 1, target: (id: {id}))")).unwrap();
    let before = health(&net, "Kestrel");
    net.wait(5.0);
    assert!(before < 100);
    assert_eq!((fight(&net).fighters.len(), health(&net, "Kestrel")), (2, before));
}

#[test]
fn a_reload_leaves_a_monster_and_shows_it_again() {
    let (mut net, [kestrel, _]) = scene("", r#"match:spawn_monster("Prowler", a.location)"#);
    reload(&mut net, "");
    assert_eq!(fight(&net).fighters.len(), 3);
    assert_eq!(number(of_class(&net, kestrel, "PracticeMonster").unwrap().1, "Health"), Some(60.0));
}

#[test]
fn a_pickup_moves_with_its_actor() {
    let (mut net, _) = scene(
        "",
        r#"a:apply({ damage = 50 }) match:spawn_pickup("Potion", vector.create(0, 900, 30))"#,
    );
    let target = format!("id: {}", actor_number(&net, "PracticePickup"));
    set(&mut net, &target, "Location", "[0, -900, 30]").unwrap();
    assert_eq!(fight(&net).pickups[0].entity.location, Vec3::new(0.0, -900.0, 30.0));
    let place = net.seat("Kestrel").location.to_array();
    set(&mut net, &target, "Location", &format!("{place:?}")).unwrap();
    assert_eq!(health(&net, "Kestrel"), 80);
}

#[test]
fn what_the_host_sets_of_a_fighter_holds_or_is_refused() {
    let (mut net, [kestrel, wren]) = scene("", "");
    let wrens_pawn = "actor: pawn, seat: 2";
    set(&mut net, wrens_pawn, "Health", "40").unwrap();
    let target = net[kestrel].nearest_enemy().unwrap().0;
    net[kestrel].use_slot(0, Some(target));
    net.wait(0.3);
    assert_eq!((health(&net, "Wren"), net[wren].health()), (33, Some(33)));
    for (field, value, words) in [
        ("Health", "101", "can be 0 to 100"),
        ("Shield", "5", "follows from the fight"),
        ("Charges", "[6, 0, 0, 0]", "can be 0 to 5"),
    ] {
        let refusal = set(&mut net, wrens_pawn, field, value).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    set(&mut net, wrens_pawn, "Health", "0").unwrap();
    assert_eq!(fight(&net).fighters[1].deaths, 1);
}
