//! Packages that have more or fewer bytes than the format note, in every object of a kind.

use furyd::harness::Fault;

use crate::commands::assert_has;
use crate::games::*;
use crate::install::*;
use crate::support::Home;
use crate::writer::*;

/// It must read as the plain package does, with one line about its layout.
#[track_caller]
fn assert_worked_out(writer: &Writer, case: &str) {
    let (mut game, problems) = describe(&[writer]);
    assert!(matches!(faults(&problems)[..], [("", Fault::OtherLayout(_))]), "{case}: {problems:?}");
    let plain = sound(&[&Writer { id: writer.id, ..abstract_engine() }]);
    game.packages[0].crc32 = plain.packages[0].crc32;
    assert_eq!(game, plain, "{case}");
}

/// Real classes all have flags, by which the reader tells where those are.
fn abstract_engine() -> Writer {
    let mut writer = engine();
    writer.exports.iter_mut().filter(|it| it.class.is_empty()).for_each(Export::make_abstract);
    writer
}

fn is_of(export: &Export, kind: &str) -> bool {
    if kind == "Class" { export.class.is_empty() } else { export.class.ends_with(kind) }
}

#[test]
fn surplus_bytes_at_any_boundary_of_any_kind_are_worked_out() {
    // The pieces from the start, and from the end, before which a boundary lies.
    let boundaries: [(&str, &[usize], &[usize]); 7] = [
        ("Property", &[4, 5, 6, 7, 8], &[0]),
        ("Function", &[4, 5, 6, 7, 9, 10, 11], &[0]),
        ("ScriptStruct", &[4, 6, 9, 10], &[0]),
        ("State", &[4, 6, 9], &[0]),
        ("Class", &[3, 5, 8, 10, 11, 12, 14], &[0, 1]),
        ("Enum", &[4], &[0]),
        ("Const", &[4], &[0]),
    ];
    for (kind, from_start, from_end) in boundaries {
        let places =
            from_start.iter().map(|&at| (at, false)).chain(from_end.iter().map(|&at| (at, true)));
        for ((at, is_from_end), surplus) in
            places.flat_map(|it| [vec![0; 4], vec![0xEE; 8], vec![1]].map(|bytes| (it, bytes)))
        {
            // A stated limit: bytes beside a class's flags are told from them only by being zero.
            // And one zero word at 14 passes for an empty list, so that class needs no other layout.
            if kind == "Class"
                && (([10, 11].contains(&at) && surplus[0] != 0) || (at == 14 && surplus == [0; 4]))
            {
                continue;
            }
            let mut writer = abstract_engine();
            for Export { data, .. } in writer.exports.iter_mut().filter(|it| is_of(it, kind)) {
                data.insert(
                    if is_from_end { data.len() - at } else { at },
                    Piece::Bytes(surplus.clone()),
                );
            }
            assert_worked_out(
                &writer,
                &format!("{kind}, piece {at}, from the end: {is_from_end}, {surplus:?}"),
            );
        }
    }
}

#[test]
fn missing_bytes_and_several_kinds_at_once_are_worked_out() {
    for (array_enum, named_delegates) in [(false, false), (true, true), (false, true)] {
        let mut writer =
            fill(Writer { array_enum, named_delegates, after_rows: 4, ..Writer::new("Engine") });
        writer.exports.iter_mut().filter(|it| it.class.is_empty()).for_each(Export::make_abstract);
        writer
            .exports
            .iter_mut()
            .filter(|it| is_of(it, "Function"))
            .for_each(|it| drop(it.data.pop()));
        assert_worked_out(&writer, &format!("{array_enum}, {named_delegates}"));
    }
}

#[test]
fn unknown_words_anywhere_in_the_summary_are_worked_out() {
    let id = [0x1F2E_3D4C, 0x5B6A_7988, 0x97A6_B5C4, 0xD3E2_F101, 0x1223_3445];
    // After the version, the folder, the flags, the tables, the id, the generations, the cooker,
    // the compression flags and the chunks. Nothing tells the flags from a word beside them that is
    // not zero, so the last case has their value.
    for at in [2, 4, 5, 11, 16, 23, 25, 26, 27] {
        for words in [vec![0; 24], vec![0; 28], [1, 0, 0, 0].repeat(7)] {
            let writer = Writer { id, in_summary: (at, words), ..abstract_engine() };
            assert_worked_out(&writer, &format!("{:?}", writer.in_summary));
        }
    }
}

#[test]
fn the_published_id_of_core_tells_every_id_from_random_words_beside_it() {
    for at in [11, 16] {
        let mut install = Install::new();
        install.file("Core").id = [0x32258DEC, 0xFC2BE510, 0x49986F51, 0x76642999, 0x79BE8EC9];
        for name in ["Core", "Engine", "GOGame", "Editor"]
            .into_iter()
            .chain(model().maps.keys().map(String::as_str))
        {
            install.file(name).in_summary = (at, (100..124).collect());
        }
        let due = format!("000000A1000000B2000000C3000000D4{:08X}", install.file("GOGame").id[4]);
        let home = install.write();
        home.ok(&["import", "--game", ROOT, "--out", "game.ron"]);
        let text = home.read("game.ron");
        assert!(
            text.contains(&due) && text.matches("extra_bytes").count() == 1,
            "{at}: {}",
            &text[..900]
        );
    }
}

#[test]
fn a_layout_that_is_stated_needs_no_search_and_a_wrong_position_is_refused() {
    let mut writer = engine();
    for Export { data, .. } in writer.exports.iter_mut().filter(|it| is_of(it, "Function")) {
        data.insert(6, zeros(4));
        data.push(zeros(100));
    }
    let home = Home::new();
    let problems = || home.write("Engine.u", writer.bytes()).ok(&["inspect", "Engine.u", "--json"]);
    assert_has(&problems(), &["Engine.Actor.Tick, offset", "(version 407, licensee 36)"]);
    let state = |at: &str| {
        let extra_bytes =
            format!("(of: Function, at: {at}, bytes: 4), (of: Function, at: End, bytes: 100)");
        home.write("data/fury.ron", format!("(layout: (extra_bytes: [{extra_bytes}]))"))
    };
    state("AfterChildren");
    assert_has(&problems(), &[r#""problems": []"#, "ServerPoke"]);
    home.write("data/fury.ron", "(layout: (extra_bytes: [(of: Function, at: AfterChildren, bytes: 4), (of: Function, at: End, bytes: 104)]))");
    assert_has(
        &problems(),
        &["[(of: Function, at: AfterChildren, bytes: 4), (of: Function, at: End, bytes: 100)]"],
    );
    assert_has(&state("AfterId").fails(&["check"]), &["has no position AfterId", "^"]);
}

#[test]
fn shorter_name_rows_are_worked_out_and_can_be_stated() {
    let writer = Writer { name_flag_bytes: 4, ..abstract_engine() };
    assert_worked_out(&writer, "name rows");
    let home = Home::new();
    home.write("Engine.u", writer.bytes());
    home.write("data/fury.ron", "(layout: (extra_bytes: [(of: NameRow, at: End, bytes: -4)]))");
    assert_has(&home.ok(&["inspect", "Engine.u", "--json"]), &[r#""problems": []"#, "ServerPoke"]);
}

#[test]
fn two_differences_in_one_kind_are_worked_out() {
    let mut writer = abstract_engine();
    for Export { data, .. } in writer.exports.iter_mut().filter(|export| is_of(export, "Function"))
    {
        data.insert(6, zeros(8));
        data.push(zeros(12));
    }
    assert_worked_out(&writer, "functions");
}

/// The words after the generations hold a 1, which could be taken for the method of compression.
fn with_longer_summary(writer: Writer) -> Writer {
    let words = [0, 7000, 0, 1, 0, -1_i32].into_iter().flat_map(i32::to_le_bytes).collect();
    Writer { in_summary: (25, words), after_summary: 8, name_flag_bytes: 4, ..writer }
}

#[test]
fn a_summary_that_differs_in_two_places_is_judged_on_all_files_at_hand() {
    let plain = with_longer_summary(abstract_engine());
    let packed = with_longer_summary(abstract_engine()).compressed(Method::Lzo, 1 << 20, 1 << 17);
    let home = Home::new();
    let alone = home.write("Engine.u", plain.bytes()).ok(&["inspect", "Engine.u", "--json"]);
    assert_has(&alone, &["ServerPoke", "do not settle the layout of: Summary"]);
    assert!(!alone.contains("of: Summary, at"), "{alone}");

    home.write("Core.u", packed);
    let due = "(layout: (extra_bytes: [(of: Summary, at: AfterGenerations, bytes: 24), \
        (of: Summary, at: End, bytes: 8), (of: NameRow, at: End, bytes: -4)]))";
    for file in ["Core.u", "Engine.u"] {
        assert_has(&home.ok(&["inspect", file, "--json"]), &[due]);
    }
    home.write("data/fury.ron", due);
    for file in ["Core.u", "Engine.u"] {
        assert_has(&home.ok(&["inspect", file, "--json"]), &[r#""problems": []"#]);
    }
}

#[test]
fn no_layout_is_suggested_that_one_package_needs_and_another_cannot_have() {
    let mut install = Install::new();
    let functions =
        install.file("GOGame").exports.iter_mut().filter(|export| is_of(export, "Function"));
    functions.for_each(|export| export.data.push(zeros(8)));
    let report = install.write().ok(&["check", "--game", ROOT]);
    assert_has(&report, &["do not settle the layout of: Function"]);
    assert!(!report.contains("extra_bytes"), "{report}");
}

#[test]
fn a_file_that_no_layout_fits_is_refused_with_a_pointer_to_the_profile() {
    let writer = Writer { in_summary: (11, vec![0xEE; 200]), ..engine() };
    let report = Home::new().write("Engine.u", writer.bytes()).fails(&["inspect", "Engine.u"]);
    assert_has(&report, &["(version 407, licensee 36)", "the profile's `layout`"]);
}

#[test]
fn property_classes_and_file_extensions_can_have_other_names() {
    let mut install = Install::new();
    install.file("Engine").export("Engine.Pawn.Health").class = "Core.HitPointsProperty".into();
    let home = install.write();
    for name in ["Core", "Engine", "GOGame"] {
        let path = |extension| home.path(&format!("{SCRIPTS}/{name}.{extension}"));
        std::fs::rename(path("u"), path("upk")).unwrap();
    }
    let layout =
        r#"property_aliases: {"HitPointsProperty": "IntProperty"}, script_extension: "upk""#;
    let fields = home.write("data/fury.ron", format!("(layout: ({layout}))")).ok(&[
        "fields",
        "PracticePawn",
        "--game",
        ROOT,
    ]);
    assert_has(&fields, &["Health: int"]);
}

#[test]
fn many_problems_with_one_cause_take_one_line() {
    let mut install = Install::new();
    let functions = install.file("Engine").exports.iter_mut().filter(|it| is_of(it, "Function"));
    functions.for_each(|it| it.data.push(zeros(100)));
    let report = install.write().fails(&["doctor", "--game", ROOT, "--bind", "127.0.0.1:0"]);
    assert_eq!(report.matches("more with this cause").count(), 1, "{report}");
    assert!(report.matches("bytes are left over").count() <= 6, "{report}");
}

#[test]
fn of_two_maps_with_one_name_the_games_own_is_used_and_the_other_named() {
    for copy in ["Backup", "GOGame/A copy", "GOGame/Maps_old", "Addons"] {
        let home = Install::new().write();
        home.write(&format!("{ROOT}/{copy}/el1_mortem.fmap"), "junk");
        assert_has(
            &home.ok(&["check", "--game", ROOT]),
            &["two files have one name", "el1_mortem.fmap is not"],
        );
    }
}

/// The test writer gives each package one net object fewer than it has exports.
#[test]
fn a_published_index_settles_what_a_package_counts_unless_the_profile_says() {
    let mut install = Install::new();
    install.file("Core").id = [1, 2, 3, 4, 5];
    let exports: usize =
        ["Core", "Engine"].map(|name| install.file(name).exports.len()).iter().sum();
    let by_exports =
        exports + install.file("GOGame").position("GOGame.Default__PracticeController");
    let home = install.write();
    for (index, numbering, due) in [
        (by_exports, "", "furyd uses indexes_by_net_objects: false"),
        (by_exports - 2, "", "furyd uses indexes_by_net_objects: true"),
        (by_exports - 2, "indexes_by_net_objects: false", "your profile overrules this"),
        (1, "", "this settles nothing"),
    ] {
        let retail = format!(
            r#"PackageId(package: "Core", is: "0000000100000002000000030000000400000005"),
            Aside(OpeningIndex(class: "PracticeController", is: {index}))"#
        );
        home.write("data/fury.ron", format!("(retail: [{retail}], numbering: ({numbering}))"));
        let report = home.ok(&["doctor", "--game", ROOT, "--bind", "127.0.0.1:0"]);
        assert_has(&report, &[due]);
        assert_eq!(
            report.contains(&format!("same       index that opens PracticeController: {index}")),
            due.contains("uses")
        );
    }
}

#[test]
fn a_position_that_the_first_package_leaves_open_is_settled_by_the_few_objects_that_show_it() {
    let numbers = || (0..400).map(|number| net_int(&format!("Number{number}"))).collect();
    let imported = |piece: Option<usize>| {
        let mut install = Install::new();
        install.file("Core").class("Numbers", "Core.Object", numbers(), vec![]);
        install.file("Engine").class("Numbers", "Engine.Actor", numbers(), vec![]);
        install.file("GOGame").class("Numbers", "Engine.Actor", numbers(), vec![]);
        for name in ["Core", "Engine", "GOGame"] {
            let properties = install.file(name).exports.iter_mut();
            for Export { data, .. } in properties.filter(|export| is_of(export, "Property")) {
                if let Some(piece) = piece {
                    data.insert(piece.min(data.len()), Piece::Bytes(vec![0xEE; 4]));
                }
            }
        }
        install.write().ok(&["fields", "PracticePawn", "--game", ROOT])
    };
    for piece in [7, 8, usize::MAX] {
        assert_eq!(imported(Some(piece)), imported(None), "{piece}");
    }
}
