//! Characters in a match: loading, equipment, loot, and what scripts reach of them.

use furyd::harness::{AvatarId, Change, Character, Revision, Slot};

use crate::lobby_support::*;

/// `ask(player, method, ...)` makes a request and returns its result.
fn bag_scene(combat: &str, body: &str) {
    let ask = r#"local last
        furyd.on("answered", function(_, answer) assert(answer.key == nil) last = answer end)
        local function ask(who, method, ...)
            last = nil
            method(who, ...)
            repeat wait(0) until last
            return last.result
        end"#;
    scene(combat, &format!("{}\n{body}", ask.replace('\n', " ")));
}

#[test]
fn stacks_split_merge_and_swap() {
    bag_scene(
        "",
        r#"is(ask(a, a.move_item, 1, 1, 4, 2), "ok")
        is(ask(a, a.move_item, 1, 1, 4, 2), "stale")
        is(a.character.revision, 2) is(a.character.bag[1].count, 3) is(a.character.bag[4].id, 1)
        for _, count in { 0, -7, 4, 2^40 } do is(ask(a, a.move_item, 2, 1, 5, count), "count") end
        for _, to in { 0, 1, 17, -1 } do is(ask(a, a.move_item, 2, 1, to), "no_slot") end
        is(ask(a, a.move_item, 2, 9, 1), "empty")
        is(ask(a, a.give, "Potion", 34), "ok") is(a.character.bag[1].count, 20) is(a.character.bag[4].count, 19)
        is(ask(a, a.move_item, nil, 1, 4, 2), "no_room")
        is(ask(a, a.move_item, nil, 1, 4), "ok") is(a.character.bag[1].count, 19) is(a.character.bag[4].count, 20)
        is(ask(a, a.give, "Hide"), "ok") is(ask(a, a.move_item, nil, 1, 2, 1), "no_room")
        is(ask(a, a.move_item, nil, 1, 2), "ok") is(a.character.bag[1].item, "Hide")
        is(ask(a, a.take, "Potion", 40), "count") is(ask(a, a.take, "Potion", 39), "ok")
        is(ask(a, a.give, "Hide", 16), "no_room") is(a.character.bag[2], nil)
        is(ask(a, a.discard, nil, 1), "ok") is(next(a.character.bag), nil)
        is(b.character.bag[1].count, 5)
        is(pcall(a.give, a, "Potoin"), false)"#,
    );
}

#[test]
fn items_heal_grant_abilities_and_change_numbers() {
    bag_scene(
        r#"items: {"Plate": (place: "body", health: 50, armour: 0.5), "Axe": (place: "hand", power: 1, grants: ["Cleave"])}"#,
        r#"a:apply({ damage = 50 })
        is(ask(a, a.use_item, 1, 1), "ok") is(a.health, 80) is(a.character.bag[1].count, 4)
        is(ask(a, a.use_item, 1, 1), "stale") is(a.health, 80)
        for _, item in { "Plate", "Axe", "Hide" } do ask(a, a.give, item) end
        is(ask(a, a.use_item, nil, 2), "wrong_item") is(ask(a, a.equip, nil, 1), "wrong_item")
        ask(a, a.equip, nil, 2) ask(a, a.equip, nil, 3)
        is(a.character.equipment.body, "Plate") is(a.max_health, 150) is(a.health, 130) is(a:ability(9).name, "Cleave")
        a:use(9) wait(0) is(b.health, 80)
        a:apply({ damage = 20 }, b) is(a.health, 120)
        ask(a, a.equip, nil, 4) is(a.character.bag[2].item, "Plate") is(a.max_health, 110)
        is(ask(a, a.unequip, nil, "hand"), "ok") is(a:ability(9), nil) is(ask(a, a.unequip, nil, "hand"), "empty")
        is(ask(a, a.save_hotbar, nil, { "Chill" }), "ok") is(a:ability(1).name, "Chill") is(#a.hotbar, 1)
        a.hotbar = { "Jab" } ask(a, a.save_hotbar, nil, { "Bolt" }) is(a:ability(1).name, "Jab")
        is(ask(a, a.save_look, nil, "Guard"), "ok") is(a.pawn.Outfit.Face, 2) is(a.character.look, "Guard")
        b:apply({ damage = 100 }) is(ask(b, b.use_item, nil, 1), "not_fighting") is(b.character.bag[1].count, 5)"#,
    );
}

#[test]
fn loot_goes_to_whoever_has_room_or_is_gone_after_a_while() {
    bag_scene(
        r#"bag_slots: 1, loot_seconds: 5, monsters: {"Rat": (speed: 0, notice: 0, drops: {"Hide": 1, "Tonic": 0})}"#,
        r#"local dropped = {}
        furyd.on("pickup_appeared", function(pickup) table.insert(dropped, pickup) end)
        match:spawn_monster("Rat", a.location):apply({ damage = 1000 }, a)
        wait(1) is(#dropped, 1) is(match:exists(dropped[1]), true)
        ask(a, a.discard, nil, 1)
        wait(1) is(a.character.bag[1].item, "Hide") is(match:exists(dropped[1]), false)
        local potions = match:drop_item("Potion", a.location, 3)
        wait(4.5) is(match:exists(potions), true)
        wait(1) is(match:exists(potions), false)
        match:drop_item("Potion", b.location, 3)
        wait(1) is(b.character.bag[1].count, 8)"#,
    );
}

const AVATAR: AvatarId = AvatarId(7);

fn with_avatar(script: &str) -> (Community, SocketAddr) {
    let config = format!(
        r#"{SPARRING}, bots: 1, reservations: [(avatar_id: 7, name: "Kestrel", session_key: "k")]"#
    );
    let answers = r#"furyd.on("answered", function(player, answer) print(answer.result, player.character and player.character.revision) end)"#;
    let mut all = Community::new(sources(&config, "", &format!("{script}\n{answers}")), 1).unwrap();
    all.is_store_held = true;
    let peer = all.net.stander("?SessionKey=k");
    (all, peer)
}

fn stored(all: &Community) -> Character {
    all.store.load_character(AVATAR, &all.lobby.catalog.new_character()).unwrap()
}

#[test]
fn the_pawn_is_there_at_once_and_its_character_is_loaded_into_it() {
    let (mut all, peer) = with_avatar(
        r#"furyd.on("character_loaded", function(player) print(player.max_health, player:ability(1).name) end)"#,
    );
    let equipment = [("body".into(), "Hide".into())].into();
    let hotbar = Some(vec!["Chill".into(), "Gone".into()]);
    let saved = Character {
        look: Some("Mystic".into()),
        hotbar,
        equipment,
        ..all.lobby.catalog.new_character()
    };
    all.store.load_character(AVATAR, &saved).unwrap();
    all.wait(1.0);
    let face =
        |all: &Community| actor(&all.net, peer, PAWN).get("Outfit").map(|it| it.item(0).number());
    assert_eq!((prints(&all.net).len(), face(&all)), (0, None));
    all.is_store_held = false;
    all.wait(1.0);
    assert_eq!((prints(&all.net), face(&all)), (vec!["110 Chill".into()], Some(3.0)));

    let sources = Box::new(sources(
        SPARRING,
        "",
        r#"furyd.on("character_loaded", function(player) print(player.max_health, #player.hotbar) end)"#,
    ));
    all.net.command(AdminCommand::Reload { sources, at_once: false }).unwrap();
    all.wait(0.2);
    assert_eq!(prints(&all.net)[1..], ["110 2"]);
}

#[test]
fn a_request_is_answered_only_when_it_is_stored_and_judged_again_after_another_write() {
    let (mut all, peer) = with_avatar(
        r#"furyd.on_command("/go", function(player) player:move_item(2, 1, 2, 1) player:give("Hide") end)"#,
    );
    let give = |all: &mut Community| {
        let mut character = stored(all);
        let revision = character.revision;
        character
            .apply(
                None,
                &Change::Give { item: "Tonic".into(), count: 1 },
                &all.lobby.catalog.combat,
            )
            .unwrap();
        all.store.save_character(AVATAR, revision, &character).unwrap();
    };
    give(&mut all);
    all.let_store_write();
    all.let_store_answer();
    give(&mut all);
    all.net[peer].say("/go", false);
    all.wait(2.0);
    assert_eq!(prints(&all.net), [""; 0]);
    all.is_store_held = false;
    all.wait(1.0);
    assert_eq!(prints(&all.net), ["stale 4", "ok 4"]);
    let bag: Vec<_> =
        stored(&all).bag.into_iter().map(|(slot, it)| (slot, it.item, it.count)).collect();
    assert_eq!(
        bag,
        [(Slot(1), "Potion".into(), 5), (Slot(2), "Tonic".into(), 2), (Slot(3), "Hide".into(), 1)]
    );
}

#[test]
fn a_full_disk_refuses_changes_and_loses_nothing() {
    let long = "x".repeat(60);
    let script = format!(
        r#"furyd.item("{long}", {{}}) furyd.on_command("/go", function(player) player:give("{long}", 15) end)"#
    );
    let (mut all, peer) = with_avatar(&script);
    all.is_store_held = false;
    all.wait(0.5);
    all.store.limit_growth(0).unwrap();
    let filler = all.lobby.catalog.new_character();
    let full = (100..).find_map(|id| all.store.load_character(AvatarId(id), &filler).err());
    assert_eq!(full.unwrap().to_string(), "the disk that holds the database is full");
    all.net[peer].say("/go", false);
    all.wait(1.0);
    assert_eq!(
        (prints(&all.net), stored(&all).revision),
        (vec!["unavailable 1".into()], Revision(1))
    );
    all.store.limit_growth(100).unwrap();
    all.net[peer].say("/go", false);
    all.wait(1.0);
    assert_eq!((&*prints(&all.net)[1], stored(&all).bag.len()), ("ok 2", 16));
}

#[test]
fn loot_that_cannot_be_saved_goes_back_to_the_ground() {
    let long = "x".repeat(60);
    let script = format!(
        r#"furyd.item("{long}", {{}}) furyd.on_command("/go", function(player) match:drop_item("{long}", player.location, 15) end)"#
    );
    let (mut all, peer) = with_avatar(&script);
    all.is_store_held = false;
    all.wait(0.5);
    all.store.limit_growth(0).unwrap();
    let filler = all.lobby.catalog.new_character();
    assert!((100..).any(|id| all.store.load_character(AvatarId(id), &filler).is_err()));
    all.net[peer].say("/go", false);
    all.wait(1.0);
    assert!(all.net.chat(peer).iter().any(|line| line.contains("cannot be reached")));
    all.store.limit_growth(100).unwrap();
    all.wait(5.0);
    assert_eq!(prints(&all.net), ["unavailable 1", "ok 2"]);
    assert_eq!(stored(&all).bag.len(), 16);
}

#[test]
fn a_new_character_follows_the_template_of_its_avatar() {
    let avatars = ron(
        r#"(everyone: (bag: [("Potion", 45), ("Rune", 3)], hotbar: ["Bolt"]), avatars: {7: (bag: [], equipment: {"body": "Hide"})})"#,
    );
    let new = |id| Character::new(&avatars, id, furyd::harness::Combat::embedded());
    assert_eq!(new(None).bag.values().map(|it| it.count).collect::<Vec<_>>(), [20, 20, 5, 3]);
    let own = new(Some(AVATAR));
    assert_eq!((own.bag.len(), own.equipment.len(), own.hotbar), (0, 1, Some(vec!["Bolt".into()])));
    assert!(
        setup_error(r#"avatars: (everyone: (look: "Sage"))"#).contains("there is no look Sage")
    );
    assert!(
        setup_error(r#"avatars: (looks: {"Sage": (pawn: {"Outfti": 1})})"#).contains("look Sage")
    );
    assert!(
        setup_error(r#"rules: (combat: (items: {"Ring": (health: 5)}))"#)
            .contains("need a `place`")
    );
    assert!(
        setup_error(r#"rules: (combat: (monsters: {"Rat": (drops: {"Potoin": 1})}))"#)
            .contains("did you mean Potion")
    );
}

#[test]
fn a_retail_client_reaches_its_bag_by_chat() {
    let (mut net, [peer, _]) = scene("", "a:apply({ damage = 50 })");
    net.chat(peer);
    for line in ["/use 1", "/equip 1", "/use x", "/bag"] {
        net[peer].say(line, false);
        net.wait(0.3);
    }
    let due = [
        ": You use: Potion.",
        ": That cannot be done with this item.",
        ": Your bag has no such slot.",
        ": 1: 4 Potion",
    ];
    assert_eq!(net.chat(peer)[..4], due);
}
