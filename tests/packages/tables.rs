//! Data tables.

use serde_json::{Value, json};

use crate::commands::assert_has;
use crate::install::{Install, ROOT};
use crate::support::Home;
use crate::writer::*;

/// With a struct of these types for each name.
fn home(structs: &[(&str, &[&str])], tables: &[(&str, Vec<u8>)]) -> Home {
    let mut install = Install::new();
    let member = |(number, kind): (usize, &&str)| {
        property(&format!("{kind}{number}"), &format!("{kind}Property"), 0, &[])
    };
    let structs = structs
        .iter()
        .map(|(name, types)| structure(name, types.iter().enumerate().map(member).collect()));
    install.file("GOGame").class("Tables", "Core.Object", structs.collect(), vec![]);
    let home = install.write();
    for (name, bytes) in tables {
        home.write(&format!("{ROOT}/GOGame/Content/Export/Client/{name}.bin"), bytes);
    }
    home.write("furyd.ron", format!("(game: {ROOT:?})"));
    home
}

fn json(home: &Home, args: &[&str]) -> Value {
    serde_json::from_str(&home.ok(&[&["tables", "--json"], args].concat())).unwrap()
}

const ONE: &[u8] = &[1, 0, 0, 0];
const TWO: &[u8] = &[2, 0, 0, 0];

#[test]
fn the_codes_are_solved_in_any_order_and_with_either_width_of_bool() {
    let tenth = 0.1f32.to_le_bytes();
    for (codes, width) in [([8, 1, 3, 4, 5], 1), ([8, 9, 7, 16, 0], 4), ([8, 5, 4, 3, 1], 4)] {
        let rows: [&[&[u8]]; 2] = [
            &[ONE, &ONE[..width], &tenth, b"Jab\0", b"\xb8\x30\0\0"],
            &[TWO, &[0; 4][..width], &[0; 4], b"\xc9\0", b"\0\0"],
        ];
        let home = home(
            &[("GOTXT_ABI_Ability", &["Int", "Bool", "Float", "Str", "Str"])],
            &[("ABI_Abilities", table(&codes, &rows))],
        );
        let due = json!([
            {"Int0": 1, "Bool1": true, "Float2": 0.1, "Str3": "Jab", "Str4": "ジ"},
            {"Int0": 2, "Bool1": false, "Float2": 0.0, "Str3": "É", "Str4": ""},
        ]);
        assert_eq!(
            (json(&home, &["abi_abilities.bin"]), &json(&home, &[])[0]["doubts"]),
            (due.clone(), &json!([]))
        );
        home.ok(&["import", "--out", "game.ron"]);
        assert_eq!(json(&home, &["ABI_Abilities", "--game", "game.ron"]), due);
    }
}

#[test]
fn an_ambiguous_code_or_struct_is_said_to_be() {
    let twins: [(&str, &[&str]); 3] = [
        ("Alpha", &["Int", "Int"]),
        ("Beta", &["Int", "Int"]),
        ("GOTXT_CMN_Cost", &["Int", "Int"]),
    ];
    let pairs = || table(&[8, 8], &[&[ONE, TWO]]);
    let home = home(
        &twins,
        &[
            ("CMN_Costs", pairs()),
            ("Other", pairs()),
            ("Zeros", table(&[8, 5], &[&[ONE, &[0; 4]]])),
        ],
    );
    let listed = json(&home, &[]);
    assert_eq!(
        (&listed[0]["struct"], &listed[0]["doubts"]),
        (&json!("GOGame.Tables.GOTXT_CMN_Cost"), &json!([]))
    );
    assert_has(&listed[1]["doubts"].to_string(), &["struct is ambiguous", "Alpha"]);
    assert_has(
        &listed[2]["doubts"].to_string(),
        &["type code 5 is ambiguous", "a bool of four bytes", "a float"],
    );
    assert_eq!(json(&home, &["Other"]), json!([{"column_1": 1, "column_2": 2}]));
}

#[test]
fn a_damaged_table_is_named_and_costs_no_other() {
    let sound = table(&[8, 3], &[&[ONE, b"Axe\0"], &[TWO, b"Bow\0"]]);
    let cuts: Vec<_> =
        (0..sound.len()).map(|length| (format!("Cut{length}"), sound[..length].to_vec())).collect();
    let tables: Vec<_> = cuts
        .iter()
        .map(|(name, bytes)| (name.as_str(), bytes.clone()))
        .step_by(3)
        .chain([("Sound", sound), ("Odd", table(&[77, 78, 79], &[&[b"x", b"y", b"z"]]))])
        .collect();
    let home = home(&[], &tables);
    assert_eq!(json(&home, &["Sound"])[1]["column_2"], "Bow");
    assert_has(
        &home.fails(&["tables", "Cut45"]),
        &["table Cut45: offset 44", "table Odd: ", "no table Cut45 could be read"],
    );
    home.write(
        &format!("{ROOT}/GOGame/Content/Export/Client/Huge.bin"),
        [table(&[2], &[]), vec![7; 2 << 20]].concat(),
    );
    assert_has(&home.ok(&["check"]), &["table Huge: it has more cells than the limit"]);
    home.write(&format!("{ROOT}/GOGame/Content/Export/Client/Short.bin"), &cuts[40].1);
    assert_has(&home.ok(&["tables"]), &["its index does not lead to the starts of its rows"]);
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_on_a_terminal() {
    let texts: [&[u8]; 9] = [
        b"MARCH1\0",
        b"$5\0",
        b"TRUE\0",
        b"=1+1\0",
        b" @SUM(A1)\0",
        b"007\0",
        b"1-2\0",
        b"a,\"b\"\n\0",
        b"\x1b[2J\0",
    ];
    let rows = texts.map(|text| [&[0xFF; 4], text]);
    let home = home(&[], &[("Texts", table(&[8, 3], &rows.each_ref().map(|it| &it[..])))]);
    assert_has(
        &home.ok(&["tables", "Texts", "--csv"]),
        &[
            "-1,'MARCH1\n-1,'$5\n-1,'TRUE\n-1,'=1+1\n-1,' @SUM(A1)\n-1,'007\n-1,'1-2\n-1,\"a,\"\"b\"\"\n\"\n",
        ],
    );
    for flags in [&[][..], &["--csv"], &["--json"]] {
        assert!(!home.ok(&[&["tables", "Texts"], flags].concat()).contains('\x1b'), "{flags:?}");
    }
}
