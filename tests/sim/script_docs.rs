//! The reference, the type definitions and the API say the same.

use regex_lite::Regex;

use crate::fight_support::*;

const REFERENCE: &str = include_str!("../../docs/scripting.md");
const DEFINITIONS: &str = include_str!("../../data/rules/furyd.d.luau");

fn found(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|it| it[1].to_owned()).collect()
}

fn members_of(type_name: &str) -> Vec<String> {
    found(
        r"(?m)^    (\w+):",
        &found(&format!(r"(?s)export type {type_name} = \{{(.*?)\n\}}"), DEFINITIONS)[0],
    )
}

/// Each ends in a comment with a line that it must print.
#[test]
fn the_examples_run() {
    let examples = found(r"(?s)```luau\n(.*?)```", REFERENCE);
    assert!(examples.len() >= 6);
    for example in examples {
        let mut net =
            Network::new(sources(r#"mode: "PracticeElimination", bots: 1"#, "", &example), 1)
                .unwrap();
        let peer = net.start(options("?Name=Wren", MoveMode::Fighting));
        net.until_walking(peer);
        net[peer].say("/roll 1", false);
        let due = found(r"-- Prints: (.*)", &example).remove(0);
        assert!(
            net.run_until(secs(60.0), |net| prints(net).contains(&due)),
            "{example}: {:?} {:?}",
            prints(&net),
            errors(&net)
        );
        net.wait(5.0);
        assert_eq!(errors(&net), [""; 0], "{example}");
    }
}

#[test]
fn every_declared_name_is_there_and_in_the_reference() {
    let owners = [("Furyd", "furyd"), ("Match", "match"), ("Game", "game"), ("Fighter", "fighter")];
    let mut script = String::from("local fighter = a\n");
    for (type_name, value) in owners {
        for name in members_of(type_name) {
            let is_documented = ['.', ':']
                .iter()
                .any(|joint| REFERENCE.contains(&format!("`{value}{joint}{name}")));
            assert!(is_documented, "{value}.{name} is not in the reference");
            script += &format!("local _ = {value}.{name}\n");
        }
    }
    let events = found(r#""(\w+)""#, &found(r"(?s)export type On =(.*?)\n\n", DEFINITIONS)[0]);
    assert_eq!(events.len(), 42);
    for event in events {
        assert!(REFERENCE.contains(&format!("`{event}`")), "{event} is not in the reference");
        script += &format!("furyd.on({event:?}, function() end)\n");
    }
    script += &members_of("Ability")
        .iter()
        .map(|name| format!("is(a:ability(1).{name} ~= nil, true)\n"))
        .collect::<String>();
    scene("", &script);
}

#[test]
fn the_example_of_the_numbers_is_valid() {
    let examples =
        found(r"(?s)```ron\n// data/combat.ron\n(.*?)```", include_str!("../../docs/combat.md"));
    let mut net = host_with(&format!(
        r#"config: (mode: "PracticeHunt", countdown_seconds: 0), rules: (combat: {})"#,
        examples[0]
    ));
    net.stander("");
    net.wait(1.0);
    assert_eq!((health(&net, "Wolf"), errors(&net).len()), (45, 0));
}
