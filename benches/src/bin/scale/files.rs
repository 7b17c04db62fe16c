//! The jobs that read files, each as a whole process.

use anyhow::{Context, Result};
use furyd_benches::write_recording;

use crate::install::{Install, ROOT, model};
use crate::support::{Costs, Home};
use crate::writer::*;

const FIELDS_A_CLASS: usize = 10;
const STARTS_A_MAP: usize = 300;
const ROWS_A_TABLE: u32 = 500;
const IMPORT: [&str; 5] = ["import", "--game", ROOT, "--out", "game.ron"];

pub fn classes(count: usize) -> Result<Costs> {
    let mut install = Install::new();
    for number in 0..count {
        // A tree with eight children to a class.
        let parent = if number < 8 {
            "Engine.Actor".into()
        } else {
            format!("GOGame.Class{}", number / 8 - 1)
        };
        let fields = (0..FIELDS_A_CLASS).map(|field| net_int(&format!("Field{number}x{field}")));
        install.file("GOGame").class(&format!("Class{number}"), &parent, fields.collect(), vec![]);
    }
    let home = install.write();
    Ok(vec![
        home.measure("import", &IMPORT),
        home.measure("check", &["check", "--game", ROOT]),
        home.measure("check, imported", &["check", "--game", "game.ron"]),
        home.measure("find", &["find", "x3", "--game", ROOT]),
    ])
}

pub fn maps(count: usize) -> Result<Costs> {
    let mut game = model();
    let mut map = game.maps.values().next().context("a map")?.clone();
    let first = map.starts[0].clone();
    map.starts.extend((0..STARTS_A_MAP).map(|number| {
        let mut start = first.clone();
        (start.name, start.at.x) = (format!("More_{number}"), number as f32 * 50.0);
        start
    }));
    game.maps.extend((0..count).map(|number| (format!("Map_{number}"), map.clone())));
    let home = Install::of(&game).write();
    Ok(vec![home.measure("import", &IMPORT), home.measure("check", &["check", "--game", ROOT])])
}

pub fn tables(count: usize) -> Result<Costs> {
    let mut install = Install::new();
    let members =
        || vec![property("Id", "IntProperty", 0, &[]), property("Label", "StrProperty", 0, &[])];
    let structs = (0..count).map(|number| structure(&format!("Table{number}"), members()));
    install.file("GOGame").class("Tables", "Core.Object", structs.collect(), vec![]);
    let (home, keys) = (install.write(), Vec::from_iter((0..ROWS_A_TABLE).map(u32::to_le_bytes)));
    let rows: Vec<[&[u8]; 2]> = keys.iter().map(|key| [key, &b"a label\0"[..]]).collect();
    let bytes = table(&[8, 4], &Vec::from_iter(rows.iter().map(|row| &row[..])));
    for number in 0..count {
        home.write(&format!("{ROOT}/GOGame/Content/Export/Client/Table{number}.bin"), &bytes);
    }
    Ok(vec![home.measure("import", &IMPORT), home.measure("tables", &["tables", "--game", ROOT])])
}

pub fn recording(minutes: usize) -> Result<Costs> {
    let home = Home::new();
    write_recording(&home.0.path().join("duel.pcapng"), minutes)?;
    Ok(vec![
        home.measure("decode --summary", &["decode", "--summary", "duel.pcapng"]),
        home.measure("decode --diagnose", &["decode", "--diagnose", "duel.pcapng"]),
        home.measure("replay", &["replay", "duel.pcapng"]),
    ])
}
