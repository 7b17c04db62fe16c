//! `inspect`, `import`, `fields`, `checksums` and `--game`, through the binary.

use furyd::harness::{Description, RonText, to_text};
use serde_json::{Value, json};

use crate::games::*;
use crate::install::{Install, ROOT, SCRIPTS, model};
use crate::support::Home;
use crate::writer::*;

const IMPORT: [&str; 5] = ["import", "--game", ROOT, "--out", "game.ron"];
const KEEP_GOING: [&str; 6] = ["import", "--game", ROOT, "--out", "game.ron", "--keep-going"];
const MAPS: &str = "Games/Fury/GOGame/Content/Deep/Maps";

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn imported(home: &Home) -> Description {
    RonText::new("game.ron", home.read("game.ron")).parse().unwrap()
}

fn inspected(writer: &Writer) -> Value {
    let (home, file) = (Home::new(), format!("{}.u", writer.name));
    serde_json::from_str(&home.write(&file, writer.bytes()).ok(&["inspect", &file, "--json"]))
        .unwrap()
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn unedited_copies_of_the_embedded_files_suit_a_game_that_lacks_the_practice_names() {
    let text = to_text(&model(), 0)
        .replace("\"Outfit\"", "\"Garb\"")
        .replace("PracticeBloodbath", "Brawl");
    let home = Install::of(&RonText::new("model", text).parse().unwrap()).write();
    home.ok(&["init", "--data"]);
    home.ok(&["check", "--game", ROOT]);
    home.write("data/avatars.ron", home.read("data/avatars.ron").replace("Face: 2", "Face: 4"));
    assert_has(&home.fails(&["check", "--game", ROOT]), &["look Guard", "no net field Outfit"]);
}

#[test]
fn a_second_import_keeps_a_description_that_was_mended_by_hand() {
    let home = Install::of(&model()).write();
    home.ok(&IMPORT);
    home.ok(&IMPORT);
    assert!(!home.path("game-2.ron").exists());
    let mended = home.read("game.ron") + "// mended";
    assert_has(&home.write("game.ron", &mended).ok(&IMPORT), &["kept as game-2.ron"]);
    assert_eq!(home.read("game-2.ron"), mended);
    assert!(!home.read("game.ron").contains("// mended"));
}

#[test]
fn inspect_shows_a_package_with_no_other_at_hand() {
    let mut writer = engine();
    writer.place("Start_2", "Mod.TeamPlayerStart", vec![location([1.5, -2.0, 3.0])]);
    let shown = inspected(&writer);
    assert_eq!(shown["version"], 407);
    assert_eq!(shown["id"], parse(&writer).summary.id);
    assert_eq!(shown["exports"], writer.exports.len());
    assert_eq!(names(&shown["classes"]), ["Actor", "Pawn", "PlayerStart", "PathNode"]);
    let (actor, pawn) = (&shown["classes"][0], &shown["classes"][1]);
    assert_eq!((&actor["parent"], &actor["abstract"]), (&json!("Object"), &json!(true)));
    assert_eq!(names(&actor["net_fields"]), ACTOR_HANDLES);
    assert_eq!(names(&pawn["net_fields"]), ["Health", "ClientHurt"]);
    assert_eq!(names(&shown["starts"]), ["Start_2"]);
    assert_eq!(shown["starts"][0]["location"], json!([1.5, -2.0, 3.0]));
    let text = Home::new().write("Engine.u", writer.bytes()).ok(&["inspect", "Engine.u"]);
    assert_has(&text, &["class Pawn extends Engine.Actor", "+0   Health: Int", "(1.5, -2, 3)"]);
}

#[test]
fn inspect_shows_the_rest_beside_a_bad_class_and_refuses_a_bad_file() {
    let mut writer = engine();
    writer.export(ACTOR).data.clear();
    let shown = inspected(&writer);
    assert_has(shown["classes"][0]["fault"].as_str().unwrap(), &["Engine.Actor, offset"]);
    assert_eq!(names(&shown["classes"][1]["net_fields"]), ["Health", "ClientHurt"]);
    let home = Home::new();
    assert_has(&home.fails(&["inspect", "Gone.u"]), &["Gone.u"]);
    home.write("Cut.u", &writer.bytes()[..200]);
    assert_has(&home.fails(&["inspect", "Cut.u"]), &["Cut.u: offset", "missing"]);
}

#[test]
fn import_gives_back_the_game_that_the_install_was_made_from() {
    let home = Install::new().write();
    assert_has(&home.ok(&IMPORT), &["4 packages (3 in use)", "0 warning(s), 0 error(s)"]);
    let (game, model) = (imported(&home), model());
    assert_eq!(
        (&game.order, &game.enums, &game.structs),
        (&model.order, &model.enums, &model.structs)
    );
    for (path, class) in &model.classes {
        let read = &game.classes[path];
        assert_eq!((&read.fields, &read.defaults), (&class.fields, &class.defaults), "{path}");
    }
    assert_eq!(game.maps["Practice_Yard"].starts.len(), 8);
    assert_has(&home.read("game.ron"), &["format: 3", "\n        Property((name: \"Health\", "]);
}

#[test]
fn import_reports_as_json_whether_or_not_it_writes() {
    let home = Install::new().write();
    let import = [&IMPORT[..], &["--json"]].concat();
    let report: Value = serde_json::from_str(&home.ok(&import)).unwrap();
    assert_eq!(report["written"], "game.ron");
    assert_eq!([&report["packages"], &report["packages_in_use"]], [4, 3]);
    assert_eq!(report["classes"], imported(&home).classes.len());
    assert_eq!(report["errors"], json!([]));

    home.write(&format!("{SCRIPTS}/Engine.u"), "damaged");
    let output = home.command(&import).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(!output.status.success() && report["written"].is_null());
    assert_has(&report["errors"].to_string(), &["Engine.u"]);
}

#[test]
fn inspect_finds_a_package_of_the_game_by_its_name() {
    let home = Install::new().write();
    let inspect = |name: &str| -> Value {
        serde_json::from_str(&home.ok(&["inspect", name, "--game", ROOT, "--json"])).unwrap()
    };
    assert_eq!(names(&inspect("practice_yard")["starts"]).len(), 8);
    assert!(names(&inspect("Engine")["classes"]).contains(&"Pawn"));
    assert_eq!(inspect("engine.U"), inspect(&format!("{SCRIPTS}/Engine.u")));
    assert_has(&home.fails(&["inspect", "Gone", "--game", ROOT]), &["Gone is no file", ROOT]);
    home.ok(&IMPORT);
    assert_has(&home.fails(&["inspect", "Engine", "--game", "game.ron"]), &["holds no packages"]);
}

#[test]
fn the_game_is_found_from_its_root_its_parent_inside_it_and_in_any_case() {
    let home = Install::new().write();
    home.ok(&IMPORT);
    let fields = |game: &str| home.ok(&["fields", "practicepawn", "--game", game]);
    let (expected, package) = (fields(ROOT), format!("{SCRIPTS}/Core.u"));
    for game in ["Games", MAPS, SCRIPTS, "games/FURY/gogame", &package] {
        assert_eq!(fields(game), expected, "{game}");
    }
    assert_eq!(fields("game.ron").split("\n\n").next(), expected.split("\n\n").next());
    let rename = |from: &str, to: &str| std::fs::rename(home.path(from), home.path(to)).unwrap();
    rename(&package, &format!("{SCRIPTS}/CORE.U"));
    rename(SCRIPTS, "Games/Fury/GOGame/scriptfinalrelease");
    assert_eq!(fields(ROOT).to_lowercase(), expected.to_lowercase());
    assert_has(&home.fails(&["fields", "Pawn", "--game", "Nowhere"]), &["Nowhere"]);
    home.write("Other/readme.txt", "");
    assert_has(&home.fails(&["fields", "Pawn", "--game", "Other"]), &["no game in or around"]);
}

#[test]
fn a_client_walks_on_the_install_and_on_its_description() {
    let home = Install::new().write();
    home.ok(&IMPORT);
    for (servers, clients) in [(ROOT, "game.ron"), ("game.ron", ROOT)] {
        let (server, address) = home.serve(&["--game", servers, "--admin", "off"]);
        server.wait_for("hosting EL1_Mortem in mode GOGame.GOCombatGameEL1");
        home.ok(&["client", &address.to_string(), "--game", clients, "--seconds", "1"]);
    }
}

#[test]
fn damage_that_the_match_does_not_use_is_a_warning() {
    let home = Install::new().with_leftovers_in("GOGame.Menu.Choice").write();
    home.write(&format!("{SCRIPTS}/Editor.u"), "junk");
    home.write(&format!("{MAPS}/Practice_Yard.FMAP"), "junk");
    assert_has(&home.ok(&IMPORT), &["3 warning(s), 0 error(s)"]);
    assert_has(&home.read("game.ron"), &["// warning: ", "Editor.u", "Menu.Choice", "Yard.FMAP"]);
    let with_that_map = [&IMPORT[..], &["--map", "Practice_Yard"]].concat();
    assert_has(&home.fails(&with_that_map), &["stops the match", "Practice_Yard.FMAP: offset 0"]);
}

#[test]
fn damage_that_the_match_uses_stops_an_import_unless_it_is_to_keep_going() {
    let lost = |path: String| {
        let home = Install::new().write();
        home.write(&path, "junk");
        home
    };
    let damaged = |path| Install::new().with_leftovers_in(path).write();
    for (home, named) in [
        (lost(format!("{SCRIPTS}/Engine.u")), "Engine.u: offset 0"),
        (lost(format!("{MAPS}/EL1_Mortem.FMAP")), "EL1_Mortem.FMAP: offset 0"),
        (damaged("Engine.Pawn.Health"), "Engine.u: Engine.Pawn.Health, offset"),
        (damaged("GOGame.PracticePawn.Clothing.Face"), "GOGame.PracticePawn.Clothing.Face, offset"),
    ] {
        home.write("game.ron", "the last good one");
        assert_has(&home.fails(&IMPORT), &[named, "--keep-going"]);
        assert_eq!(home.read("game.ron"), "the last good one");
        assert_has(&home.ok(&KEEP_GOING), &["1 error(s)"]);
        assert_has(&home.read("game.ron"), &["// stops the match: ", named]);
        assert!(imported(&home).classes.contains_key("GOGame.PracticePawn"));
    }
}

#[test]
fn a_description_is_mended_by_deleting_its_fault() {
    let home = Install::new().with_leftovers_in("Engine.Pawn.Health").write();
    home.ok(&KEEP_GOING);
    for game in [ROOT, "game.ron"] {
        assert_has(&home.fails(&["check", "--game", game]), &["3 bytes are left over"]);
    }
    let text = home.read("game.ron");
    let mended: Vec<_> = text.lines().filter(|line| !line.trim().starts_with("fault:")).collect();
    home.write("game.ron", mended.join("\n"));
    assert_has(&home.ok(&["check", "--game", "game.ron"]), &["would host EL1_Mortem"]);
}

#[test]
fn fields_prints_handles_types_and_parameters() {
    let home = Install::new().write();
    let shown = home.ok(&["fields", "GOGame.PracticeController", "--game", ROOT]);
    assert_has(&shown, &["from Engine.Actor\n     0 ", "enum ENetRole {ROLE_None, "]);
    assert_has(&shown, &["ClientSetServerTime(Seconds: double), reliable, to the client"]);
    assert_has(&home.fails(&["fields", "PracticePwn", "--game", ROOT]), &["did you mean"]);
}

#[test]
fn checksums_lists_what_was_seen_beside_what_was_published() {
    let home = Home::new();
    assert_has(&home.ok(&["checksums"]), &["Core.u: published as -1268279994", "no client"]);
    let ledger = r#"(format: 1, files: {
        "core.u": [(checksum: -1268279994, count: 3), (checksum: 5, count: 1)],
        "\u{1b}[2J.u": [(checksum: 7, count: 2)]})"#;
    let shown = home.write("state/checksums.ron", ledger).ok(&["checksums"]);
    assert_has(&shown, &["seen 3 time(s), as published", "5  seen 1 time(s), DIFFERS"]);
    assert_has(&shown, &["\\u{1b}[2J.u", "the first seen"]);
    assert_has(&home.write("state/checksums.ron", "(").fails(&["checksums"]), &["checksums.ron"]);
}

#[test]
fn checksums_names_a_crc_variant_only_if_it_reproduces_a_known_value() {
    let mut install = Install::new();
    let home = install.write();
    let shown = home.ok(&["checksums", "--game", ROOT]);
    assert!(shown.contains("none of 12 CRC-32 variants") && !shown.contains("CRC-32/"), "{shown}");
    let value = !crc32fast::hash(&install.file("Editor").bytes()) as i32;
    let ledger = format!("(format: 1, files: {{\"editor.u\": [(checksum: {value}, count: 1)]}})");
    let shown = home.write("state/checksums.ron", ledger).ok(&["checksums", "--game", ROOT]);
    assert_has(&shown, &["CRC-32/JAMCRC reproduces 1 of 4 known values: Editor.u"]);
}
