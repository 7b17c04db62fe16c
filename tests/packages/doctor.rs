//! `furyd doctor`, through the binary.

use furyd::harness::{FieldEntry, Profile, Type, Variable};

use crate::commands::assert_has;
use crate::install::{Install, ROOT, SCRIPTS, model};

const DOCTOR: [&str; 5] = ["doctor", "--game", ROOT, "--bind", "127.0.0.1:0"];

#[test]
fn another_build_passes_with_every_number_name_and_clue_shown() {
    let report = Install::new().write().ok(&DOCTOR);
    assert_eq!(
        report.matches("; retail has ").count() + report.matches("  same ").count(),
        Profile::embedded().retail.len()
    );
    assert_has(&report, &["another build: the id of Core", "found      ClientRestart: ", "free "]);
    assert_has(
        &report,
        &["PracticePawn.Outfit: struct", "PracticePawn.Weapon: enum", "Info.Stance"],
    );
}

#[test]
fn the_retail_id_with_other_numbers_blames_the_reader() {
    let mut install = Install::new();
    install.file("Core").id = [0x32258DEC, 0xFC2BE510, 0x49986F51, 0x76642999, 0x79BE8EC9];
    let report = install.write().fails(&DOCTOR);
    assert_has(&report, &["the reader is wrong", "indexes of Core: 2; retail has 1360"]);
}

#[test]
fn each_kind_of_number_is_taken_from_the_profile_and_can_agree() {
    let mut install = Install::new();
    let object = install.file("Engine").position("Engine.Default__HUD");
    let profile = format!(
        r#"(retail: [
            Version(package: "Core", is: (407, 36)), PackagesUsed(is: 3),
            Indexes(package: "Core", is: 2), Abstract(class: "Engine.Pawn"),
            DefaultObject(class: "Engine.HUD", is: {object}), OpeningIndex(class: "HUD", is: {}),
            Handle(class: "Engine.Actor", field: "Role", is: 5, bits: 3),
            OpeningBits(class: "Engine.Actor", fields: ["Role"], is: 48),
            Starts(map: "Practice_Yard", is: 8, one_at: (707, -707, 0)),
            Aside(AllHandles(is: 1)),
        ])"#,
        object + 2
    );
    let report = install.write().write("data/fury.ron", profile).ok(&DOCTOR);
    assert_eq!(report.matches("  same ").count(), 9, "{report}");
    assert_has(&report, &["aside      handles of the four", "reproduces every number"]);
}

#[test]
fn only_a_name_that_a_match_needs_fails_it_and_the_others_are_still_listed() {
    let without = |name: &str| {
        let mut game = model();
        game.classes.values_mut().for_each(|it| it.fields.retain(|field| field.name() != name));
        let of = Type::Enum("GOGame.PracticeInfo.EStance".into());
        let twin = FieldEntry::Property(Variable { name: "OldStance".into(), of, count: None });
        game.classes.get_mut("GOGame.PracticeInfo").unwrap().fields.push(twin);
        Install::of(&game).write()
    };
    assert_has(&without("Ping").ok(&DOCTOR), &["missing    Ping", "ambiguous  COMBATSTATE_COMBAT"]);
    for name in ["Physics", "ClientSetHUD"] {
        let (row, last_word) = (format!("missing    {name}"), format!("a match needs {name}"));
        assert_has(&without(name).fails(&DOCTOR), &[&row, &last_word, "found      ServerMove"]);
    }
}

#[test]
fn a_lost_package_or_a_taken_port_fails_it() {
    let home = Install::new().write();
    let taken = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    assert_has(&home.fails(&["doctor", "--game", ROOT, "--bind", &address]), &["port is not free"]);
    home.write(&format!("{SCRIPTS}/Core.u"), "junk");
    assert_has(&home.fails(&DOCTOR), &["Core.u: offset 0", "no package id could be compared"]);
    assert_has(&home.fails(&["doctor"]), &["--game"]);
}
