//! The conformance client's stand-in install, whose type codes and handles vary with its seed.

use std::process::Command;

use super::*;

fn installs() -> impl Iterator<Item = Home> {
    ["1", "2", "3"].into_iter().map(|seed| {
        let home = Home::new();
        let written = Command::new(shared("conformance/check"))
            .arg("install")
            .arg(home.path("game"))
            .args(["--seed", seed])
            .output();
        assert!(written.unwrap().status.success());
        home.write("furyd.ron", r#"(game: "game", bind: "127.0.0.1:0")"#);
        home
    })
}

#[test]
#[ignore = "needs the shared conformance client"]
fn its_tables_read_rightly() {
    for home in installs() {
        let listed = json(&home, &["tables"]);
        assert!(listed.as_array().is_some_and(|all| all.len() == 3 && all.iter().all(|it| it["doubts"] == json!([]))), "{listed}");
        let without_ids = |name: &str| -> Vec<String> {
            home.ok(&["tables", name, "--csv"])
                .lines()
                .map(|row| row.split_once(',').unwrap().1.into())
                .collect()
        };
        assert_eq!(
            without_ids("ABI_DamageTypes"),
            [
                "StandInName,StandInText",
                "7655,9892",
                "7656,9893",
                "7657,9894",
                "7658,9895",
                "7654,8150"
            ]
        );
        assert_eq!(
            without_ids("EQU_StandInItems"),
            ["bStacks,itemName", "true,Potion", "false,Axe"]
        );
        let abilities = json(&home, &["tables", "ABI_StandInAbilities"]);
        let cleave = json!({"abilityID": 9000, "abilityName": "Cleave", "range": 250.0, "cooldown": 1.5, "chargeCost": 0, "bUnarmed": false, "title": ""});
        assert_eq!(
            [&abilities[0]["title"], &abilities[1]["title"], &abilities[2]],
            [&json!("ジャブ"), &json!("Écrasement"), &cleave]
        );
    }
}

#[test]
#[ignore = "needs the shared conformance client"]
fn doctor_proposes_its_combat_actors() {
    for home in installs() {
        let report = json(&home, &["doctor"]);
        let proposed = report["candidates"].as_array().unwrap().iter().map(|it| {
            format!(
                "{} {} {}",
                it["for"].as_str().unwrap(),
                it["path"].as_str().unwrap().rsplit('.').next().unwrap(),
                it["classes"]
            )
        });
        let due = [
            "weapon StandInLook []",
            "hotbar ClientStandInSlots []",
            r#"combat_values StandInValues ["GOGame.StandInVitals"]"#,
            r#"cooldowns StandInTimers ["GOGame.StandInCooldowns"]"#,
            r#"commands StandInConsole ["GOCLI.StandInShell"]"#,
            r#"score StandInPhase ["GOGameType.StandInDuelScore"]"#,
            r#"ability_use ServerStandInUse ["GOCLI.StandInShell"]"#,
        ];
        assert_eq!(proposed.collect::<Vec<_>>(), due);
    }
}

#[test]
#[ignore = "needs the shared conformance client"]
fn every_guess_of_its_starter_adapter_can_be_switched_on() {
    for home in installs() {
        home.ok(&["init", "--rules"]);
        let starter = home.read("data/rules/adapter.luau");
        let due = [
            ":ClientStandInSlots(ids)",
            "StandInHealth = \"health\"",
            ".StandInTimers = ",
            "GOCLI.StandInShell",
            "then \"StandInFighting\"",
            "call.Slot + 1, call.Target",
        ];
        assert!(due.iter().all(|it| starter.contains(it)), "{starter}");
        home.write("data/rules/adapter.luau", starter.replace("\n--[[", "\n---[[")).ok(&["check"]);
    }
}
