//! Files that lie, stop short, or ask for far more than their size.

use furyd::harness::{Fault, Field as NetField, Profile, SchemaError, fuzz};

use crate::games::*;
use crate::writer::*;

fn every_container() -> [Vec<u8>; 5] {
    [
        engine().bytes(),
        fill(Writer::versioned("Engine", 512, 0)).bytes(),
        engine().compressed(Method::Zlib, 3000, 1000),
        engine().compressed(Method::Lzo, 3000, 1000),
        chunk(&engine().bytes(), Method::Lzo, 3000),
    ]
}

#[test]
fn a_file_cut_at_any_length_is_refused() {
    for file in every_container() {
        for length in 0..file.len() {
            let error = refusal(file[..length].into());
            assert!(error.to_string().starts_with("Engine.u: offset "), "{error}");
        }
    }
}

#[test]
fn a_huge_or_negative_number_anywhere_is_survived() {
    for file in every_container() {
        let mut noticed = 0;
        // Every byte of the summary, and then a stride that meets each alignment.
        for offset in (0..160).chain((160..file.len() - 4).step_by(7)) {
            for lie in [i32::MAX, i32::MIN] {
                let mut bytes = file.clone();
                set_word(&mut bytes, offset, lie);
                noticed += usize::from(!fuzz::packages(&bytes).is_ok_and(|it| it.1.is_empty()));
            }
        }
        assert!(noticed > file.len() / 10, "only {noticed} lies were noticed");
    }
}

#[test]
fn a_chunk_cannot_claim_more_than_the_limit_or_than_it_holds() {
    let file = chunk(&engine().bytes(), Method::Zlib, 1 << 17);
    for (claim, fault) in [(i32::MAX, Fault::TooLarge), (1 << 20, Fault::BadBlock(1 << 20))] {
        let mut bytes = file.clone();
        set_word(&mut bytes, 12, claim);
        set_word(&mut bytes, 20, claim);
        assert_eq!(refusal(bytes).fault, fault);
    }
}

#[test]
fn chunks_cannot_unpack_the_same_bytes_again_and_again() {
    let mut file = engine().compressed(Method::Zlib, 1000, 1000);
    let entries = engine().chunk_count_at() + 4;
    let (count, first) = (word_at(&file, entries - 4), word_at(&file, entries + 8));
    file.truncate(first + word_at(&file, entries + 12));
    (0..count).for_each(|n| set_word(&mut file, entries + 16 * n + 8, first as i32));
    assert_eq!(refusal(file).fault, Fault::Overlap { what: "the chunks" });
}

#[test]
fn objects_cannot_all_claim_the_whole_file() {
    let Written { mut bytes, export_rows, .. } = engine().write();
    let length = bytes.len() as i32;
    for row in export_rows {
        set_word(&mut bytes, row + 32, length);
        set_word(&mut bytes, row + 36, 0);
    }
    assert_eq!(refusal(bytes).fault, Fault::Overlap { what: "the objects" });
}

#[test]
fn classes_cannot_share_their_defaults() {
    let mut writer = engine();
    *writer.export("Engine.Pawn").data.last_mut().unwrap() = reference("Engine.Default__Actor");
    assert_eq!(faults(&describe(&[&writer]).1), [("Engine.Pawn", Fault::SharedDefaults)]);
}

#[test]
fn a_reference_cannot_stand_for_a_huge_path() {
    let mut writer = Writer::new("Game");
    writer.class("Hero", &vec!["x".repeat(600); 2].join("."), vec![], vec![]);
    let fault = Fault::OutOfRange { what: "a path's length", value: 1200 };
    assert_eq!(refusal(writer.bytes()).fault, fault);
}

#[test]
fn structs_that_hold_themselves_or_multiply_are_unsendable() {
    let holder = |title: &str, of: &str| property(title, "StructProperty", NET, &[of]);
    let mut writer = Writer::new("Game");
    let fields = vec![
        structure("Ring", (0..9).map(|n| holder(&format!("M{n}"), "Game.Hero.Ring")).collect()),
        structure("Heir", vec![]).over("Game.Hero.Heir"),
        structure("Wide", vec![net_int("Many").times(60_000)]),
        holder("A", "Game.Hero.Ring"),
        holder("B", "Game.Hero.Heir"),
        holder("C", "Game.Hero.Wide").times(60_000),
    ];
    writer.class("Hero", "", fields, vec![]);
    let many = (0..100).map(|n| holder(&format!("F{n}"), "Game.Hero.Ring"));
    writer.class("Hoard", "", many.collect(), vec![]);
    let catalog = Profile::embedded().catalog(sound(&[&writer]));
    let is_unsendable =
        |it: &NetField| matches!(it, NetField::Property(it) if !it.coding.can_be_sent());
    assert_eq!(
        catalog.class("Hero").unwrap().fields.iter().filter(|it| is_unsendable(it)).count(),
        3
    );
    assert!(matches!(catalog.class("Hoard"), Err(SchemaError::TooManyMembers { .. })));
}
