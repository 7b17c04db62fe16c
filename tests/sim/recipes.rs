//! The recipes of `docs/recipes.md`, run together on the example game.

use furyd::harness::{Name, Side, example};
use regex_lite::Regex;

use crate::fight_support::*;

const RECIPES: &str = include_str!("../../docs/recipes.md");
const WITNESS: &str = r#"furyd.on("answered", function(player, answer) print(answer.result, player.character.values.captures) end)
    furyd.on("used", function(use) print(use.fighter.kind, use.ability.name, use.energy) end)
    furyd.on_command("/capture", function(player)
        for _, flag in match:carriables() do if flag.side ~= player.side then match:teleport(player, flag.location) end end
        furyd.wait(0.2) match:teleport(player, player.start)
    end)
    furyd.on_command("/twice", function(player) furyd.emit("flags.captured", player) furyd.emit("flags.captured", player) end)"#;

fn host_recipes(config: &str) -> Network {
    let block = |path: &str| {
        let pattern = Regex::new(&format!(r"(?s)```ron\n// {path}\n(.*?)```")).unwrap();
        pattern.captures(RECIPES).unwrap()[1].to_owned()
    };
    let mut sources: Sources = ron(&format!(
        r#"(config: (map: "Practice_Arena", mode: "ExampleGame", countdown_seconds: 0, {config}), profile: {}, rules: (combat: {}))"#,
        block("data/fury.ron"),
        block("data/combat.ron"),
    ));
    sources.game = Some(example::game());
    for script in Regex::new(r"(?s)```luau\n-- (\S+)\n(.*?)```").unwrap().captures_iter(RECIPES) {
        sources.rules.scripts.insert(script[1].into(), script[2].into());
    }
    assert_eq!(sources.rules.scripts.len(), RECIPES.matches("```luau").count());
    sources.rules.scripts.insert("witness.luau".into(), WITNESS.into());
    let mut net = Network::new(sources, 1).unwrap();
    // The clock of a server that has run for a while differs from a match's.
    net.wait(100.0);
    net
}

#[test]
fn a_client_of_the_example_game_is_told_of_a_whole_fight() {
    let mut net = host_recipes(r#"plays: {"ExampleGame": "carnage"}, bots: 1"#);
    let wren = net.start(options("?Name=Wren", MoveMode::Fighting));
    net.until_walking(wren);
    let first_pawn = net[wren].world.pawn().unwrap().0;
    let mut calls = Vec::new();
    let (mut has_seen_aura, mut has_seen_missile) = (false, false);
    for _ in 0..1200 {
        net.wait(0.1);
        let now = net.now().elapsed().as_secs_f64();
        calls.extend(net[wren].events().filter_map(|event| match event {
            ClientEvent::Call { function, arguments, .. } => Some((now, function, arguments)),
            _ => None,
        }));
        let vitals = net[wren].world.follow(info(&net, wren, "Wren").get("Vitals").unwrap());
        let aura =
            vitals.and_then(|vitals| vitals.element("Auras", 0)).filter(|aura| !aura.is_zero());
        has_seen_aura |=
            aura.is_some_and(|aura| (0.0..6.1).contains(&(aura.item(1).number() - now)));
        has_seen_missile |= of_class(&net, wren, "ExampleMissile").is_some();
    }
    assert_eq!(errors(&net), [""; 0]);
    assert!(has_seen_aura && has_seen_missile);
    let called = |name: &'static str| calls.iter().filter(move |(_, function, _)| function == name);
    for (now, _, arguments) in called("ClientWindUp") {
        assert!((arguments[1].number() - now).abs() < 0.3);
        assert!((arguments[2].number() - arguments[1].number() - 0.5).abs() < 0.001);
    }
    for name in ["ClientWindUp", "ClientReadyAt", "ClientDenied"] {
        assert!(called(name).count() > 0, "{name}");
    }
    assert!(
        called("ClientBlow")
            .any(|(.., blow)| *blow[0].item(2) == Value::Name(Name::parse("Sparks")))
    );
    for line in ["person Firebrand 40", "person Firebrand 20", "bot Cut 0"] {
        assert!(prints(&net).contains(&line.into()), "{line}");
    }

    assert!(
        called("ClientRestart").count() > 1
            && called("ClientSlots").count() == called("ClientRestart").count()
    );
    assert_ne!(net[wren].world.pawn().unwrap().0, first_pawn);
    let shown = fight(&net);
    let own = shown.fighters.iter().find(|fighter| fighter.name == "Wren").unwrap();
    let follow =
        |name| net[wren].world.follow(info(&net, wren, "Wren").get(name).unwrap()).unwrap();
    assert_eq!(number(follow("Squad"), "Points"), Some(shown.scores[&own.side].into()));
    assert_eq!(follow("Vitals").element("Pools", 1).unwrap().item(1).number(), 100.0);
}

#[test]
fn bots_play_the_flag_game_and_a_capture_is_remembered() {
    let mut net = host_recipes(r#"plays: {"ExampleGame": "flags"}"#);
    let wren = net.stander("?Name=Wren");
    net.stander("?Name=Pike");
    net.wait(2.0);
    for _ in 0..2 {
        net[wren].say("/capture", false);
        net.wait(2.0);
    }
    net[wren].say("/twice", false);
    net.wait(1.0);
    assert_eq!(prints(&net), ["ok 1", "ok 2", "ok 3", "stale 3", "ok 4"]);

    let mut net = host_recipes(r#"plays: {"ExampleGame": "flags"}, bots: 1"#);
    net.stander("?Name=Wren");
    assert!(net.run_until(secs(120.0), |net| !results(net).is_empty()));
    assert_eq!((fight(&net).scores[&Side(1)], errors(&net).len()), (3, 0));
}
