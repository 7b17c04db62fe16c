//! `furyd trace`

use serde_json::{Value, json};

use crate::commands::assert_has;
use crate::scripted::*;
use crate::support::Home;
use crate::writer::*;

/// Has the folder `plain`, with Core, Engine and a GOGame of those classes.
pub fn home_with(classes: Vec<Class>) -> Home {
    let mut game = Writer::new("GOGame");
    for class in classes {
        class.add_to(&mut game);
    }
    let home = Home::new();
    for package in [core_with_natives(), small_engine(), game] {
        home.write(&format!("plain/{}.u", package.name), package.bytes());
    }
    home
}

fn traced(home: &Home, args: &[&str]) -> Value {
    serde_json::from_str(&home.ok(&[&["trace", "--game", "plain", "--json"], args].concat()))
        .unwrap()
}

/// The values of those keys in each entry, as one line.
fn column(entries: &Value, keys: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let line =
        |entry: &Value| keys.iter().map(|key| text(&entry[key])).collect::<Vec<_>>().join(" ");
    entries.as_array().unwrap().iter().map(line).collect()
}

fn actor_with<'a>(functions: &'a [(&'a str, &'a str)]) -> Class<'a> {
    Class {
        name: "MyActor",
        parent: "Engine.Actor",
        variables: "int Count, array<int> List, struct<GOGame.MyActor.Pair> Both, array<struct<GOGame.MyActor.Pair>> Pairs, \
            vector Place, delegate Handler, GOGame.MyActor Other",
        types: vec![structure(
            "Pair",
            vec![property("Key", "NameProperty", 0, &[]), property("Size", "IntProperty", 0, &[])],
        )],
        defaults: vec![tag("Count", "IntProperty", vec![int(5)])],
        functions,
        ..Class::default()
    }
}

#[test]
fn a_login_shows_its_spawns_values_and_calls_in_order() {
    let home = home_with(vec![]);
    let trace = traced(&home, &["--login", "GameInfo", "--options", "?Name=Wren"]);
    assert_eq!(
        column(&trace["spawns"], &["class", "is_replicated"]),
        ["Engine.GameInfo false", "Engine.PlayerController true", "Engine.Pawn true"]
    );
    assert_eq!(
        column(&trace["values"], &["actor", "property", "value"]),
        ["PlayerController_0 Pawn Pawn_0"]
    );
    assert_eq!(
        column(&trace["calls"], &["function", "to", "arguments"]),
        [
            r#"ClientWelcome Client {"Text":"Hello?Name=Wren"}"#,
            r#"ClientRestart Client {"NewPawn":"Pawn_0"}"#
        ]
    );
    let text = home.ok(&["trace", "--game", "plain", "--login", "GameInfo"]);
    assert_has(&text, &["on the server", "if (false) is as it was built  // GameInfo.PostLogin"]);
    assert!(!text.contains("on the client"), "{text}");
}

#[test]
fn the_servers_code_runs_up_to_an_unknown_and_past_it_by_an_assumption() {
    let home = home_with(vec![]);
    let login = ["--login", "Engine.GameInfo", "--server"];
    assert_has(
        &home.ok(&[&["trace", "--game", "plain"], &login[..]].concat()),
        &[
            "if (false) is turned over",
            "!AskDatabase(Rating) is taken for true, by Object.AskDatabase",
            "gave up    !AskDatabase(Rating) is true  // GameInfo.PostLogin",
        ],
    );
    assert_eq!(
        column(&traced(&home, &login)["unknowns"], &["name", "branches"]),
        ["Object.AskDatabase 1"]
    );

    let assumed =
        [&login[..], &["--assume", "AskDatabase=true", "--assume", "AskDatabase.Rating=1500"]]
            .concat();
    let trace = traced(&home, &assumed);
    assert_eq!(
        column(&trace["values"], &["actor", "property", "value"])[..3],
        ["Helper_0 Slots[2] 7", "PlayerController_0 Helper Helper_0", "Helper_0 Rating 1500"]
    );
    assert_eq!(trace["spawns"][2]["owner"], "PlayerController_0");
    let kept = traced(&home, &[&assumed[..], &["--keep", "GameInfo.PostLogin"]].concat());
    assert_eq!(kept["spawns"].as_array().unwrap().len(), 3);
    assert_eq!(
        kept["unused_assumptions"][0],
        "AskDatabase was assumed, but nothing read or called it"
    );
}

#[test]
fn expressions_give_what_the_language_says() {
    let pair = |member: &str, of: &str| {
        format!("35 @GOGame.MyActor.Pair.{member} @GOGame.MyActor.Pair 0000 {of}")
    };
    let size_of_both = pair("Size", "%MyActor.Both");
    let cases = [
        ("int", "04 !146 %MyActor.Count !144 2C 03 2C 04 ; ;".into(), json!(17)),
        ("int", "04 !145 26 25 ;".into(), json!(0)),
        ("int", "0F $A !165 %MyActor.Count ; 04 !146 !144 $A 2C 0A ; %MyActor.Count ;".into(), json!(56)),
        ("int", "0F %MyActor.Count 25 04 02 @GOGame.MyActor.Count".into(), json!(5)),
        ("bool", "04 !130 28 18 0000 !AskDatabase $A ; ;".into(), json!(false)),
        ("bool", "04 !130 27 18 0000 !AskDatabase $A ; ;".into(), json!({"unknown": "Object.AskDatabase"})),
        ("bool", "04 !122 1F \"a 1F \"A ;".into(), json!(false)),
        ("bool", "04 !254 21 'a 21 'A ;".into(), json!(true)),
        ("string", "04 !112 38 55 1E 0000C03F 38 57 21 'None ;".into(), json!("1.5000None")),
        ("string", "04 !Mid 1F \"Kestrel !InStr 1F \"Kestrel 1F \"st ; 4A ;".into(), json!("strel")),
        ("int", "04 38 4A 1F \"_-12.7x".into(), json!(-12)),
        ("vector", "04 !212 23 0000803F 00000040 00000000 1E 00000040 ;".into(), json!({"X": 2.0, "Y": 4.0, "Z": 0.0})),
        ("int", "l: 07 >e !150 $A 2C 04 ; !161 %MyActor.Count $A ; !165 $A ; 06 >l e: 04 %MyActor.Count".into(), json!(11)),
        ("int", "05 04 %MyActor.Count 0A >b 26 04 26 b: 0A >c 2C 05 !165 $A ; c: 0A FFFF !165 $A ; 04 $A".into(), json!(2)),
        (
            "array<int>",
            "55 %MyActor.List 0000 2C 03  0F 10 2C 02 %MyActor.List 2C 09  57 %MyActor.List 0000 25 26 \
            40 %MyActor.List 26 26  04 %MyActor.List".into(),
            json!([1, 0, 9]),
        ),
        (
            "int",
            "0F 36 %MyActor.List 2C 03  58 %MyActor.List $A 01 %MyActor.Count >e 31 e: 30  04 %MyActor.Count".into(),
            json!(2),
        ),
        (
            "int",
            format!(
                "54 %MyActor.Pairs 26  0F {size_of_both} 2C 08  55 %MyActor.Pairs 0000 %MyActor.Both \
                0F {size_of_both} 25  04 47 %MyActor.Pairs 0000 21 'Size 2C 08"
            ),
            json!(1),
        ),
        ("int", "1B 'Add $A 4A ;  1B 'Add $A 26 ;  04 $A".into(), json!(11)),
        ("int", "04 19 %MyActor.Other ^ %MyActor.Count".into(), json!(0)),
        ("int", "0F %MyActor.Other 11 0B 0B 0B #MyActor 0B  04 19 %MyActor.Other ^ %MyActor.Count".into(), json!(5)),
        ("bool", "04 !114 2E @Engine.Pawn 17 2A ;".into(), json!(true)),
        ("int", "44 %MyActor.Handler 43 'Add  42 00 @GOGame.MyActor.Handler 'Nothing $A 2C 04 ;  04 $A".into(), json!(4)),
        ("int", "04 45 !151 %MyActor.Count 26 ; 0000 2C 02 0000 2C 03".into(), json!(2)),
    ];
    let declarations: Vec<_> = (0..)
        .zip(&cases)
        .map(|(number, (result, ..))| format!("{result} Case{number}() int A"))
        .collect();
    let mut functions =
        vec![("void Add(out int Sum, optional int More)", "49 0000 2C 0A 15 !161 $Sum $More ;")];
    functions.extend(
        declarations
            .iter()
            .zip(&cases)
            .map(|(declaration, (_, script, _))| (declaration.as_str(), script.as_str())),
    );
    let home = home_with(vec![actor_with(&functions)]);
    for (number, (_, script, due)) in cases.iter().enumerate() {
        assert_eq!(
            traced(&home, &["--call", &format!("MyActor.Case{number}")])["result"],
            *due,
            "{script}"
        );
    }
}

#[test]
fn states_have_their_events_functions_and_code() {
    let log = |text: &str| format!("!LogInternal 1F \"{text} ;");
    let waiting = [
        ("void BeginState()", &*log("begins")),
        ("void EndState()", &*log("ends")),
        ("void Act()", &*log("waits")),
    ];
    let code = format!(
        "b: 1B 'Act ; !GotoState 21 'Busy 4A ; {} 08 0C 'Begin >>b 'None FFFF0000",
        log("left")
    );
    let busy_code = format!(
        "b: 1B 'Act ; !Sleep 1E 0000803F ; {} 08 0C 'Begin >>b 'None FFFF0000",
        log("woke")
    );
    let home = home_with(vec![Class {
        states: &[("AutoWaiting", &waiting, &code), ("Busy", &[], &busy_code)],
        ..actor_with(&[("void Act()", &log("acts"))])
    }]);
    let events = traced(&home, &["--spawn", "MyActor"])["events"].clone();
    let told: Vec<_> = column(&events, &["state", "text"])
        .iter()
        .map(|line| line.replace("null", "").trim().to_owned())
        .collect();
    assert_eq!(told, ["", "AutoWaiting", "begins", "waits", "ends", "Busy", "acts"]);
}

#[test]
fn a_call_takes_arguments_of_each_type_and_shows_where_others_go() {
    let home = home_with(vec![actor_with(&[
        (
            "void Take(int A, string B, struct<GOGame.MyActor.Pair> C, array<int> D, enum<Engine.Actor.ENetRole> E, Engine.Pawn F)",
            "1B 'ServerTake $A $B $C $D $E $F ;",
        ),
        (
            "server void ServerTake(int A, string B, struct<GOGame.MyActor.Pair> C, array<int> D, enum<Engine.Actor.ENetRole> E, Engine.Pawn F)",
            "",
        ),
    ])]);
    let trace = traced(
        &home,
        &[
            "--call",
            "MyActor.Take",
            "-3",
            "a, b",
            "(Key=Axe,Size=2)",
            "(1,2)",
            "ROLE_Authority",
            "Pawn",
        ],
    );
    let due = json!({"A": -3, "B": "a, b", "C": {"Key": "Axe", "Size": 2}, "D": [1, 2], "E": "ROLE_Authority", "F": "Pawn_0"});
    assert_eq!(
        (&trace["calls"][0]["to"], &trace["calls"][0]["arguments"]),
        (&json!("Server"), &due)
    );
    for (args, words) in [
        (&["--call", "MyActor.Take", "x"][..], r#"A: expected a whole number, and got "x""#),
        (&["--call", "MyActor.Take", "1", "", "(Keys=1)"], "has no member Keys; did you mean Key?"),
        (
            &["--call", "MyActor.Tkae"],
            "there is no function MyActor.Tkae; did you mean MyActor.Take?",
        ),
        (&["--spawn", "MyActr"], "there is no class MyActr; did you mean MyActor?"),
        (&["--login", "MyActor"], "has no function Login"),
        (&["--spawn", "MyActor", "--assume", "Count"], "NAME=VALUE"),
        (&["--spawn", "MyActor", "--assume", "=1"], "NAME=VALUE"),
        (&["--spawn", "MyActor", "--assume", "Count=1", "--assume", "count=2"], "assumed twice"),
        (&["--spawn", "MyActor", "--server", "--keep", "Nope"], "no class or function Nope"),
        (
            &["--call", "MyActor.Take", "1", "", "()", "()", "0", "MyActor"],
            "F: expected a Engine.Pawn, and got a GOGame.MyActor",
        ),
    ] {
        assert_has(&home.fails(&[&["trace", "--game", "plain"], args].concat()), &[words]);
    }
}

#[test]
fn an_unknown_opcode_or_native_is_an_unknown_and_what_went_before_it_counts() {
    let home = home_with(vec![actor_with(&[
        ("int Odd()", "!LogInternal 1F \"before ; 5F"),
        ("void Run()", "07 >a 1B 'Odd ; !Destroy ; a: 07 >b !900 ; !Destroy ; b:"),
    ])]);
    let trace = traced(&home, &["--call", "MyActor.Run"]);
    assert_eq!(
        column(&trace["unknowns"], &["name", "is_unread", "branches"]),
        ["MyActor.Odd true 1", "native_900 false 1"]
    );
    assert_eq!(trace["events"][0]["text"], "before");
    let assumed = traced(&home, &["--call", "MyActor.Run", "--assume", "native_900=true"]);
    assert!(column(&assumed["events"], &["kind"]).contains(&"destroy".into()), "{assumed}");
}

#[test]
fn a_run_without_end_is_stopped_at_a_limit_and_keeps_what_it_has() {
    let cases = [
        ("l: 07 >e 27 06 >l e:", "steps"),
        ("1B 'Run ;", "nested deeper"),
        ("l: !Spawn #Pawn 4A ; 06 >l", "objects"),
        ("0F $Text 1F \"a l: !322 $Text $Text ; 06 >l", "grew past"),
        ("0F 36 %MyActor.List 1D FFFFFF7F", "grew past"),
        ("l: 0F 10 25 %MyActor.List %MyActor.List 06 >l", "deeper than"),
        (
            "0F 36 %MyActor.List 1D FFFF0000 l: 0F 10 !165 %MyActor.Count ; %MyActor.Pairs %MyActor.List 06 >l",
            "steps",
        ),
    ];
    for (script, limit) in cases {
        let script = format!("!LogInternal 1F \"began ; {script}");
        let home = home_with(vec![actor_with(&[("void Run() string Text", &script)])]);
        let output = home.fails(&["trace", "--game", "plain", "--call", "MyActor.Run", "--server"]);
        assert_has(&output, &["began", "the trace was stopped", limit, "in MyActor.Run"]);
    }
}

/// The package's own source, which it embeds, says what each function returns.
#[test]
#[ignore = "needs the shared samples"]
fn shared_functions_of_a_real_package_give_what_their_source_implies() {
    let home = Home::new();
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/samples/GameBotsUT3.u");
    home.write("plain/Core.u", core_with_natives().bytes())
        .write("plain/GameBotsUT3.u", std::fs::read(sample).unwrap());
    let received = [
        "--assume",
        "ReceivedArgs=(Id,Place,Turn)",
        "--assume",
        r#"ReceivedVals=(7,"1.5,-2,30",4 5 6)"#,
    ];
    let rays = ["--assume", "rays=((Id=left),(Id=right))"];
    let results = [
        (&["GBUtil.GetBoolString", "true"][..], json!("True")),
        (&["GBUtil.GetBoolString", "false"], json!("False")),
        (&["GBUtil.GetUniqueId", "none"], json!("None")),
        (&["BotConnection.GetInventoryClass", "Avril.WeaponPickup"], json!("UTWeap_Avril_Content")),
        (
            &["BotConnection.GetInventoryClass", "FlakCannon.WeaponPickup"],
            json!("UTWeap_FlakCannon"),
        ),
        (&["BotConnection.GetInventoryClass", "Vest.ArmorPickup"], json!("UTVest")),
        (&[&["GBClientClass.GetArgVal", "ID"], &received[..]].concat(), json!("7")),
        (&[&["GBClientClass.GetArgVal", "Name"], &received[..]].concat(), json!("")),
        (&[&["GBTraceManager.addRay", "right"], &rays[..]].concat(), json!(false)),
        (&[&["GBTraceManager.addRay", "up"], &rays[..]].concat(), json!(true)),
        (&[&["GBTraceManager.removeRay", "right"], &rays[..]].concat(), json!(true)),
        (&[&["GBTraceManager.removeRay", "up"], &rays[..]].concat(), json!(false)),
    ];
    for (args, due) in results {
        assert_eq!(traced(&home, &[&["--call"], args].concat())["result"], due, "{args:?}");
    }
    for (function, key, due) in [
        ("GBClientClass.ParseVector", "place", json!({"V": {"X": 1.5, "Y": -2.0, "Z": 30.0}})),
        ("GBClientClass.ParseRot", "turn", json!({"Rot": {"Pitch": 4, "Yaw": 5, "Roll": 6}})),
    ] {
        let trace = traced(&home, &[&["--call", function, "()", key], &received[..]].concat());
        assert_eq!(trace["events"].as_array().unwrap().last().unwrap()["out"], due, "{trace}");
    }
}

#[test]
fn a_server_runs_the_client_functions_of_an_actor_that_no_client_has() {
    let functions = [("void Greet()", "1B 'ClientGreet ;"), ("client void ClientGreet()", "")];
    for (defaults, calls) in [(vec![], 0), (vec![replicated()], 1)] {
        let home = home_with(vec![Class { defaults, ..actor_with(&functions) }]);
        let trace = traced(&home, &["--call", "MyActor.Greet", "--server"]);
        assert_eq!(trace["calls"].as_array().unwrap().len(), calls);
    }
}

#[test]
fn a_long_test_around_one_call_is_where_a_function_gives_up() {
    let home = home_with(vec![actor_with(&[
        ("server void ServerUse()", ""),
        ("void Use(bool A, bool B)", "07 >e 82 $A 82 $B 82 $A $B ; ; ; 1B 'ServerUse ; e:"),
    ])]);
    assert_has(&home.ok(&["trace", "--game", "plain", "--call", "MyActor.Use"]), &["gave up"]);
}

#[test]
fn the_result_of_the_function_that_is_traced_can_be_assumed_too() {
    let home = home_with(vec![actor_with(&[("int One()", "04 26")])]);
    assert_eq!(traced(&home, &["--call", "MyActor.One", "--assume", "One=7"])["result"], 7);
}
