//! Limits on a hotbar, a look's parts, and the choice of any map of a mode.

use furyd::harness::{BoundSettings, Change};

use crate::lobby_support::*;

const LIMIT: &str =
    r#"furyd.limit_loadout("Points", { most = 5, costs = { Jab = 2, Bolt = 3, Mend = 4 } })"#;

fn limited(script: &str, combat: &str) -> Sources {
    let mut sources = sources(&format!("{SPARRING}, seats: 2"), combat, "");
    sources.rules.scripts.insert("once/limit.luau".into(), script.into());
    sources
}

fn hotbar(names: &[&str]) -> Change {
    Change::Hotbar { slots: Some(names.iter().map(|name| name.to_string()).collect()) }
}

/// It is not checked, as a change that was made under other rules is not.
fn store_change(all: &Community, member: MemberId, change: &Change) {
    let avatar = all.store.profile(member).unwrap().avatar;
    let mut character = all.store.character_of(member, avatar).unwrap().character;
    let revision = character.revision;
    character.apply(None, change, &all.lobby.catalog.combat).unwrap();
    all.store.save_character(avatar, revision, &character).unwrap();
}

#[test]
fn a_hotbar_past_a_limit_is_refused_and_an_older_one_is_trimmed_in_the_fight() {
    let choosable = r#"hotbar: ["Jab", "Bolt"],
        abilities: {"Mend": (target: ally, range: 1, is_choosable: true)}"#;
    let mut all = Community::new(limited(LIMIT, choosable), 1).unwrap();
    assert_eq!(all.lobby.catalog.check(&hotbar(&["Bolt", "", "Jab"])), Ok(()));
    let refusal = all.lobby.catalog.check(&hotbar(&["Mend", "Jab"])).unwrap_err();
    assert_eq!(refusal, r#"that hotbar needs 6 of "Points", and the limit is 5"#);

    let [wren] = all.party(["Wren"], Opponents::Bots);
    store_change(&all, wren, &hotbar(&["Jab", "Mend", "Bolt"]));
    all.go_live([wren], MoveMode::Standing);
    let fight = all.net.server.status().matches.remove(0).fight.unwrap();
    let slots = fight.fighters[0].hotbar.iter().flatten();
    let names: Vec<_> = slots.map(|slot| slot.as_ref().map_or("", |slot| &slot.name)).collect();
    assert_eq!(names, ["Jab", "", "Bolt"]);
}

#[test]
fn a_mistaken_limit_stops_the_start_and_names_the_cause() {
    for (script, words) in [
        (r#"furyd.limit_loadout("A", { most = 1, costs = { Jabb = 1 } })"#, "did you mean Jab"),
        (r#"furyd.limit_loadout("A", { most = -1, costs = {} })"#, "once/limit.luau:1: most"),
        (LIMIT, "and the limit is 5"),
    ] {
        let error = BoundSettings::bind(limited(script, "")).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_part_changes_its_own_member_of_the_look_and_no_other() {
    let mut all = community(&format!("{SPARRING}, seats: 2"));
    let [wren] = all.party(["Wren"], Opponents::Bots);
    let part =
        |part: &str, choice: &str| Change::Part { part: part.into(), choice: Some(choice.into()) };
    assert!(all.lobby.catalog.check(&part("Hair", "Bald")).unwrap_err().contains("Braided"));
    for change in [
        part("Hair", "Cropped"),
        part("Shirt", "Robe"),
        Change::Look { look: Some("Guard".into()) },
    ] {
        all.lobby.catalog.check(&change).unwrap();
        store_change(&all, wren, &change);
    }
    let [peer] = all.go_live([wren], MoveMode::Standing);
    all.wait(0.5);
    let outfit = pawn(&all.net, peer, "Wren").unwrap().get("Outfit").unwrap();
    let clothes = outfit.item(2);
    let shown = [outfit.item(0), outfit.item(1), clothes.item(0), clothes.item(1)];
    assert_eq!(shown.map(|value| value.number()), [2.0, 1.0, 3.0, 2.0]);
}

#[test]
fn a_mistaken_part_is_named() {
    for (field, words) in [
        (r#""Outfit.Har": 1"#, "did you mean Hair"),
        (r#""Outfit.Clothes": 1"#, "name an element"),
        (r#""Outfit.Hair": "long""#, "part Hair, choice Long"),
    ] {
        let error = setup_error(&format!(
            r#"avatars: (parts: {{"Hair": {{"Long": (pawn: {{{field}}})}}}})"#
        ));
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn any_map_of_a_mode_is_never_a_map_of_another() {
    let mut all = community(
        r#"rotation: [
            (map: "Practice_Arena", mode: "PracticeElimination", seats: 2),
            (map: "Practice_Arena", mode: "PracticeBloodbath", seats: 2),
            (map: "Practice_Yard", mode: "PracticeBloodbath", seats: 2),
        ]"#,
    );
    for name in ["Ada", "Bea", "Cat"] {
        let member = all.sign_up(name).unwrap();
        let choice =
            Choice { arena: None, mode: Some("bloodbath".into()), opponents: Opponents::Bots };
        all.ask(member, PartyRequest::Choose(choice)).unwrap();
        all.ready(&[member]);
    }
    all.wait(0.3);
    let matches = all.net.server.status().matches;
    let played: Vec<_> = matches
        .iter()
        .map(|opened| (&*opened.map, &*opened.fight.as_ref().unwrap().mode))
        .collect();
    let maps = ["Practice_Arena", "Practice_Yard", "Practice_Arena"];
    assert_eq!(played, maps.map(|map| (map, "bloodbath")));
}
