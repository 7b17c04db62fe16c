//! `furyd init --rules` on an install whose login is switched off, and spawns helpers.

use crate::commands::assert_has;
use crate::install::{Install, ROOT};
use crate::scripted::*;
use crate::writer::*;

/// The decoys have the shapes of the helpers, and come first in the alphabet.
fn classes() -> Vec<Class<'static>> {
    let helper = |name, parent, variables, functions| Class {
        name,
        parent,
        variables,
        functions,
        defaults: vec![replicated()],
        ..Class::default()
    };
    let slot = structure(
        "Slot",
        vec![
            property("Kind", "ByteProperty", 0, &["GOGame.MyPawn.EKind"]),
            property("Number", "IntProperty", 0, &[]),
        ],
    );
    vec![
        helper("MyShell", "Engine.Actor", "", &[("server void ServerCommand(string Line)", "")]),
        helper("MyShellA", "GOGame.MyShell", "", &[]),
        helper(
            "MyShellB",
            "GOGame.MyShell",
            "net int Level",
            &[("client void ClientPrompt(string Text)", "")],
        ),
        helper("MyValues", "Engine.Actor", "net int Health, net int Rating", &[]),
        Class {
            types: vec![enumeration("EPhase", &["Before", "During", "After", "EPhase_MAX"])],
            ..helper(
                "MyScore",
                "Engine.Actor",
                "net enum<GOGame.MyScore.EPhase> Phase, net double PhaseEndsAt",
                &[],
            )
        },
        helper("MyScoreA", "GOGame.MyScore", "", &[]),
        helper("MyScoreB", "GOGame.MyScore", "", &[]),
        Class {
            types: vec![enumeration("EKind", &["Empty", "KIND_Ability", "EKind_MAX"]), slot],
            ..helper(
                "MyPawn",
                "GOGame.PracticePawn",
                "net GOGame.MyValues Values",
                &[("client void ClientSlots(struct<GOGame.MyPawn.Slot> Slots[24])", "")],
            )
        },
        helper(
            "MyController",
            "GOGame.PracticeController",
            "net GOGame.MyShell Shell",
            &[("server void ServerRequestData(int Number, Engine.Pawn Of)", "")],
        ),
        Class {
            name: "MyGame",
            parent: "GOGame.GOCombatGameEL1",
            functions: &[
                ("void PostBeginPlay()", "07 >e 28 !Spawn #MyScoreB 4A ; e:"),
                (
                    "GOGame.MyController Login(string Options)",
                    "07 >e 28 04 !Spawn #MyController 4A ; e:",
                ),
                (
                    "void PostLogin(GOGame.MyController Player) GOGame.MyPawn Body, GOGame.MyShellB Shell, int Rating",
                    "07 >e 28 \
                    0F $Body !Spawn #MyPawn 4A ; \
                    0F 19 $Body ^ %MyPawn.Values !Spawn #MyValues 4A ; \
                    !AskDatabase $Rating ; \
                    0F 19 19 $Body ^ %MyPawn.Values ^ %MyValues.Rating $Rating \
                    0F $Shell !Spawn #MyShellB $Player ;  0F 19 $Player ^ %MyController.Shell $Shell \
                    0F 19 $Shell ^ %MyShellB.Level 2C 03  19 $Shell ^ 1B 'ClientPrompt 1F \"go ; e:",
                ),
            ],
            defaults: vec![
                class_default("DefaultPawnClass", "MyPawn"),
                class_default("PlayerControllerClass", "MyController"),
            ],
            ..Class::default()
        },
    ]
}

#[test]
fn the_starter_adapter_follows_the_games_own_login_and_a_hotkey_works_as_it_is_written() {
    let mut game = crate::install::model();
    game.classes.retain(|path, _| {
        !["Console", "Fight", "Elimination", "Bloodbath", "Hunt", "Vortex", "Carnage"]
            .iter()
            .any(|word| path.contains(word))
    });
    let mut install = Install::of(&game);
    add_natives(install.file("Core"), "Natives");
    for class in classes() {
        class.add_to(install.file("GOGame"));
    }
    let home = install.write();
    let config = format!(
        r#"(game: "{ROOT}", mode: "MyGame", plays: {{"MyGame": "elimination"}}, bots: 1, countdown_seconds: 0)"#
    );
    home.write("furyd.ron", config).ok(&["init", "--rules"]);
    let adapter = home.read("data/rules/adapter.luau");
    assert_has(
        &adapter,
        &[
            "\nactors.MyScoreB_0 = match:spawn(\"GOGame.MyScoreB\", { visible_to = \"loaded\" })",
            "actors.MyScoreB_0.Phase = if phase == \"live\" then \"During\"",
            "player.pawn.Values = player.data.MyValues_0",
            "-- player.data.MyValues_0.Rating = <unknown: Natives.AskDatabase>",
            "player.data.MyShellB_0.Level = 3",
            "player.controller.Shell = player.data.MyShellB_0",
            "\nfuryd.mirror(\"GOGame.MyValues\", { Health = \"health\" })",
        ],
    );
    assert!(
        ["spawn(\"GOGame.MyShellA", "MyScoreA", "ServerRequestData", "PhaseEndsAt"]
            .iter()
            .all(|decoy| !adapter.contains(decoy)),
        "{adapter}"
    );

    // The headless client stands in for the game's own script, which turns a key into this call.
    home.write(
        "data/fury.ron",
        r#"(headless: (use_call: "ServerCommand", use_with: ["HotKey {slot}"], use_line: ""))"#,
    );
    home.write(
        "data/rules/witness.luau",
        r#"furyd.on("damaged", function(hit) print(`{hit.source.kind} has hit`) end)"#,
    );
    let (mut server, address) = home.serve(&["--record", "rec"]);
    let client = ["client", &address.to_string(), "--fight", "--seconds", "20"];
    let _client = home.spawn(&client, "client.log");
    server.wait_for("person has hit");
    assert!(!server.output().contains("WARN"), "{}", server.output());
    assert!(server.signal("TERM").success());
    let files = home.path("rec").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let recording = files.filter(|path| path.to_string_lossy().contains("match")).min().unwrap();
    let sent = home.ok(&["decode", recording.to_str().unwrap()]);
    assert_has(&sent, &["ClientPrompt", "KIND_Ability", "HotKey"]);
}
