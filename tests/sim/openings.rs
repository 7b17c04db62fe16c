//! What a client is told in an actor's opening bunch, of a new pawn, and of the parts of a property.

use furyd::harness::{Opening, practice_game};

use crate::fight_support::*;

/// The bits of the first opening of this class that goes to a client, after the opening's own.
fn bits_after_opening(profile: &str, script: &str, class: &str) -> usize {
    let mut sources = sources(SPARRING, "", script);
    sources.profile = ron(&format!("({profile})"));
    let mut net = Network::new(sources, 1).unwrap();
    let found = std::rc::Rc::new(std::cell::Cell::new(None));
    let (class, noted) = (class.to_owned(), found.clone());
    net.set_tap(move |server, observation| {
        let Observation::Datagram { direction, bytes, .. } = observation else { return };
        let datagram = Datagram::parse(bytes, &fury()).unwrap();
        for bunch in
            datagram.bunches().filter(|bunch| bunch.header.open && direction == Direction::ToClient)
        {
            let mut payload = bunch.payload;
            let opening = Opening::read(&mut payload, Some(&server.settings().packages), &fury());
            if opening
                .is_ok_and(|opening| opening.class.is_some_and(|opened| opened.name() == class))
            {
                noted.set(noted.get().or(Some(payload.left())));
            }
        }
    });
    net.stander("");
    net.wait(2.0);
    assert_eq!(errors(&net), [""; 0]);
    found.get().unwrap()
}

#[test]
fn first_values_and_references_to_open_actors_travel_in_the_opening() {
    let spawn = |more: &str| {
        format!(
            r#"furyd.on("loaded", function(player) local crate = match:spawn("PracticeCrate") {more} end)"#
        )
    };
    let bits = |profile, more| bits_after_opening(profile, &spawn(more), "PracticeCrate");
    let bare = bits("", "");
    assert!(bare > 0);
    assert!(bits("", "crate.Weight = 3") > bare + 32);
    assert!(bits("", r#"crate["Neighbours[0]"] = player.pawn"#) > bare);
    assert_eq!(bits("", r#"crate["Neighbours[0]"] = match:spawn("PracticeDoor")"#), bare);
    assert_eq!(bits("wire: (opening_rotation_ends_bunch: true)", "crate.Weight = 3"), 0);
}

#[test]
fn the_clock_of_scripts_is_the_one_that_clients_are_told() {
    let mut net = Network::new(
        sources(SPARRING, "", r#"furyd.on("joined", function() print(match.clock) end)"#),
        1,
    )
    .unwrap();
    net.wait(50.0);
    net.pause_server(secs(500.0));
    let peer = net.stander("");
    net.wait(0.5);
    let told = received(&mut net, peer, "ClientSetServerTime")[0][0].number();
    assert!(told > 550.0 && (prints(&net)[0].parse::<f64>().unwrap() - told).abs() < 0.1);
}

#[test]
fn every_fighter_has_an_avatar_id_of_its_own() {
    let config = format!(
        r#"{SPARRING}, bots: 2, reservations: [(avatar_id: 7, name: "Pike", session_key: "k")], wait_seconds: 1"#
    );
    scene_in(
        &config,
        "",
        r#"local all = match:players()
        table.insert(all, match:spawn_monster("Brute", a.location))
        for _, fighter in all do is(fighter.avatar_id > 0, true) is(match:find_avatar(fighter.avatar_id), fighter) end
        is(match:find_avatar(7).name, "Pike") is(match:find_avatar(0), nil)"#,
    );
}

#[test]
fn a_new_pawn_is_handed_over_and_the_old_one_stays_behind() {
    let (mut net, [kestrel, wren]) = scene(
        "",
        r#"a:apply({ damage = 30 }) a.pawn.GroundSpeed = 500
        local old = a.pawn
        is(a:new_pawn(), a.pawn) is(a.controller.Pawn, a.pawn) is(old.Controller, nil) is(match:fighter_of(old), nil)
        a:apply({ damage = 10 }) is(a.pawn.Health, 60) is(old.Health, 70) is(a.speed, 500)
        old.bHidden = true
        for _ = 1, 3 do is(match:exists(old), true) wait(0.1) a:new_pawn() end
        is(match:exists(old), false) wait(1)"#,
    );
    let pawns = |net: &Network, peer| {
        net[peer]
            .world
            .actors
            .values()
            .filter(|actor: &&ClientActor| actor.class.is_a("Pawn"))
            .count()
    };
    assert_eq!((pawns(&net, kestrel), pawns(&net, wren)), (5, 5));
    let (own, _) = net[kestrel].world.pawn().unwrap();
    assert_eq!(
        received(&mut net, kestrel, "ClientRestart").last(),
        Some(&vec![Value::of_actor(own)])
    );
    assert_eq!(received(&mut net, wren, "ClientRestart").len(), 1);
    net[kestrel].movement.mode = MoveMode::Circling;
    net.wait(2.0);
    let seen = pawn(&net, wren, "Kestrel").unwrap().location(&net.assets.profile);
    assert!(seen.distance(net.seat("Kestrel").location) < 60.0);

    net.quit(kestrel);
    net.wait(3.0);
    net.join_from(kestrel, options("?Name=Kestrel", MoveMode::Standing));
    net.until_walking(kestrel);
    net.wait(1.0);
    assert_eq!(pawns(&net, kestrel), 2);
}

#[test]
fn a_member_and_a_pitch_are_set_alone() {
    let (mut net, [kestrel, _]) = scene(
        "",
        r#"a.pawn.Outfit = { Face = 1, Hair = 2 } a.pawn["Outfit.Clothes[STICK]"] = 9 a.pawn["Abilities[UAR]"] = 4
        is(a.pawn["Outfit.Hair"], 2) is(a.pawn.Outfit.Clothes[3], 9) is(a.pawn["Outfit.Clothes"][3], 9) is(a.pawn.Abilities[2], 4)
        local door = match:spawn("PracticeDoor", { pitch = 4096 }) is(door.Rotation.x, 4096)
        door.Rotation = vector.create(8192, 256, 0)
        is(pcall(function() a.pawn.Rotation = vector.create(256, 0, 0) end), false)"#,
    );
    let door = of_class(&net, kestrel, "PracticeDoor").unwrap().1;
    assert_eq!(door.get("Rotation"), Some(&Value::Rotator([8192, 256, 0])));
    net.tell(r#"Set(in_match: 1, target: (actor: Pawn, seat: 1), field: "Outfit.Clothes[UAR]", value: 5)"#).unwrap();
    let outfit = pawn(&net, kestrel, "Kestrel").unwrap().get("Outfit").unwrap();
    let parts = [outfit.item(0), outfit.item(2).item(1), outfit.item(2).item(2)];
    assert_eq!(parts.map(Value::number), [1.0, 5.0, 9.0]);

    net.spawn(r#"class: "PracticeFighter", properties: {"Outfit.Face": 3, "Outfit.Hair": 4}"#);
    let (_, spawned) = net[kestrel].world.actors.last_key_value().unwrap();
    assert_eq!([0, 1].map(|at| spawned.get("Outfit").unwrap().item(at).number()), [3.0, 4.0]);
}

#[test]
fn a_deprecated_class_is_refused() {
    let mut sources = sources(
        r#"map: "Practice_Yard", mode: "PracticeGame""#,
        "",
        r#"match:spawn("PracticeCrate")"#,
    );
    sources
        .game
        .insert(practice_game())
        .classes
        .get_mut("GOGame.PracticeCrate")
        .unwrap()
        .is_deprecated = true;
    let mut net = Network::new(sources, 1).unwrap();
    net.stander("");
    assert!(
        errors(&net)[0]
            .ends_with("GOGame.PracticeCrate is deprecated, and the client would ignore it")
    );
}
