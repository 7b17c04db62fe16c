//! The scripts in `once/` and `lib/`, the game's tables, and the removal of embedded entries.

use furyd::harness::{BoundSettings, Combat, Literal, Type, Variable, example};

use crate::fight_support::*;

fn example_with(scripts: &[(&str, &str)], combat: &str) -> Sources {
    let config = r#"config: (map: "Practice_Yard", mode: "ExampleGame", countdown_seconds: 0)"#;
    let mut sources: Sources = ron(&format!("({config}, rules: (combat: ({combat})))"));
    sources.game = Some(example::game());
    sources.rules.scripts.extend(scripts.iter().map(|&(path, text)| (path.into(), text.into())));
    sources
}

fn combat_of(sources: Sources) -> Result<Combat, String> {
    let settings = BoundSettings::bind(sources).map_err(|error| error.to_string())?;
    Ok((**settings.rules.rulebook.combat()).clone())
}

fn printed(sources: Sources) -> Vec<String> {
    let mut net = Network::new(sources, 1).unwrap();
    net.stander("");
    assert_eq!(errors(&net), [""; 0]);
    prints(&net)
}

#[test]
fn a_match_has_what_was_loaded_once_and_the_numbers_may_name_it() {
    let scripts = [
        (
            "once/a.luau",
            r#"furyd.ability(require("names").first, { id = 1, range = 5 }) furyd.item("Gem", {})"#,
        ),
        ("lib/names.luau", r#"return { first = game.row("Words", 1).text }"#),
        (
            "a.luau",
            r#"furyd.on("seated", function(player) print(player.hotbar[1], furyd.find_ability(1).name) end)"#,
        ),
    ];
    assert_eq!(printed(example_with(&scripts, r#"hotbar: ["Cut"]"#)), ["Cut Cut"]);
}

#[test]
fn a_slip_in_a_script_that_runs_once_refuses_the_rules() {
    for (script, due) in [
        ("\nfuryd.ability('A', { range = 1, rang = 2 })", "once/a.luau:2: rang: unknown field"),
        ("match:say('x')", "once/a.luau:1: a script in once/ runs before there is any match"),
        ("furyd.on('seated', print)", "once/a.luau:1: a script in once/ has no furyd.on"),
        ("pcall(function() while true do end end)", "it ran for too long"),
        (
            "local all = {} while true do table.insert(all, string.rep('a', 99999) .. #all) end",
            "out of memory",
        ),
        ("print(game.row_at('Words', 1).txt)", "Words has no column txt; did you mean text?"),
    ] {
        let error = combat_of(example_with(&[("once/a.luau", script)], "")).unwrap_err();
        assert!(error.contains(due), "{error}");
    }
}

#[test]
fn a_module_runs_once_and_cannot_require_itself() {
    let script = r#"print(require("./lib/Count") == require("count.luau"), require("../lib/deep/more"))
        print(string.find(tostring(select(2, pcall(require, "loop"))), "lib/loop.luau requires itself") ~= nil)
        print((pcall(require, "../a")), (pcall(require, "../../etc/passwd")))"#;
    let scripts = [
        ("a.luau", script),
        ("lib/count.luau", r#"print("loaded") return {}"#),
        ("lib/deep/more.luau", "return 5"),
        ("lib/loop.luau", r#"return require("./loop")"#),
        ("lib/unused.luau", "error('it ran')"),
    ];
    assert_eq!(printed(example_with(&scripts, "")), ["loaded", "true 5", "true", "false false"]);
}

#[test]
fn a_large_table_is_read_without_filling_a_matchs_memory() {
    let script = r#"local sum, cells = 0, 0
        for _, row in game.table("Large") do sum += row.c57 end
        for _ in game.row_at("Large", 1) do cells += 1 end
        for _ in pairs(game.row("Large", 1)) do cells += 1 end
        print(sum, cells, game.row_count("Large"), game.row("Large", 3999).c1, game.row("Large", 7, 8).c2)
        print(game.row("Large", 7, 9), game.row("Large", "7"), game.row_at("Large", 0), game.row_at("Large", 4001))"#;
    let mut sources = example_with(&[("a.luau", script)], "");
    let table = sources.game.as_mut().unwrap().tables.entry("Large".into()).or_default();
    table.columns =
        (0..58).map(|at| Variable { name: format!("c{at}"), of: Type::Int, count: None }).collect();
    table.rows =
        (0..4000).rev().map(|key| (0..58).map(|at| Literal::Int(key + at)).collect()).collect();
    let mut net = Network::new(sources, 1).unwrap();
    net.stander("");
    assert_eq!(prints(&net), ["8226000 116 4000 4000 9", "nil nil nil nil"], "{:?}", errors(&net));
    assert!(net.server.rules_memory_bytes() < 1 << 20);
}

#[test]
fn what_only_the_practice_game_has_is_on_no_other_games_server() {
    assert!(combat_of(Sources::default()).unwrap().ability("Chill").is_ok());
    let of_other = combat_of(example_with(&[], "")).unwrap();
    assert!(of_other.abilities.values().all(|ability| !ability.is_choosable));
}

#[test]
fn a_removed_entry_takes_the_embedded_mentions_of_it_along() {
    let removed = r#"removed: (abilities: ["Hook", "Nova", "Cleave"], monsters: ["Prowler"], items: ["Potion"])"#;
    let combat = combat_of(example_with(&[], removed)).unwrap();
    assert_eq!(combat.hotbar.len(), 7);
    assert_eq!(combat.abilities["Jab"].combo, ["Uppercut"]);
    assert!(combat.items["Cleaver"].grants.is_empty() && combat.ability("Nova").is_err());
    assert_eq!(
        combat.settings["hunt.waves"],
        ron::<Literal>(r#"[["Spitter"], ["Spitter", "Brute"]]"#)
    );
    let script =
        r#"furyd.on("character_loaded", function(player) print(player.character.bag[1]) end)"#;
    assert_eq!(printed(example_with(&[("a.luau", script)], removed)), ["nil"]);

    for (wrong, due) in [
        (r#"removed: (abilities: ["Nove"])"#, "there is no ability Nove; did you mean Nova?"),
        (r#"removed: (abilities: ["*"]), hotbar: ["Jab"]"#, "there is no ability Jab"),
    ] {
        assert!(combat_of(example_with(&[], wrong)).unwrap_err().contains(due));
    }
}
