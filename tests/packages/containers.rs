//! Versions, summaries and compression.

use furyd::harness::{Description, Fault};

use crate::games::*;
use crate::writer::*;

fn read(bytes: Vec<u8>) -> Description {
    let mut game = Description::default();
    assert_eq!(game.add_package(&furyd::harness::parse_package("Engine.u", bytes).unwrap(), 0), []);
    game
}

#[test]
fn every_version_gate_gives_the_same_classes() {
    let expected = sound(&[&engine()]).classes;
    for (version, licensee, id_digits) in [
        (407, 36, 40),
        (407, 24, 40),
        (407, 23, 32),
        (414, 0, 32),
        (415, 0, 32),
        (474, 0, 32),
        (475, 0, 32),
        (481, 0, 32),
        (482, 0, 32),
        (512, 36, 32),
    ] {
        let game = sound(&[&fill(Writer::versioned("Engine", version, licensee))]);
        assert_eq!(game.classes, expected, "{version}/{licensee}");
        assert_eq!(game.packages[0].id.len(), id_digits, "{version}/{licensee}");
    }
}

#[test]
fn the_summary_gives_what_the_handshake_needs() {
    let mut writer = engine();
    writer.id = [0x32258DEC, 1, 0xABCDEF, 3, 0xFFFF_FFFF];
    let package = &sound(&[&writer]).packages[0];
    assert_eq!(package.id, "32258DEC0000000100ABCDEF00000003FFFFFFFF");
    let exports = writer.exports.len() as u32;
    assert_eq!((package.exports, package.net_objects), (exports, exports - 1));
    assert_eq!((package.generations, package.flags), (2, 1));
    assert_eq!(package.imports, ["Core"]);
}

#[test]
fn other_versions_and_other_files_are_refused() {
    for version in [406, 513, 867] {
        let error = refusal(Writer::versioned("Engine", version, 0).bytes());
        assert!(error.to_string().contains(&format!("version {version}")), "{error}");
    }
    for bytes in [&b""[..], b"MZ\x90\0 and so on"] {
        assert_eq!(refusal(bytes.into()).fault, Fault::NotAPackage);
    }
}

#[test]
fn compressed_packages_read_like_plain_ones() {
    for writer in [engine(), fill(Writer::versioned("Engine", 512, 0))] {
        let expected = sound(&[&writer]);
        for method in [Method::Zlib, Method::Lzo] {
            for (chunk, block) in [(1 << 20, 1 << 17), (1 << 20, 500), (1700, 1 << 17), (1700, 500)]
            {
                assert_eq!(read(writer.compressed(method, chunk, block)), expected, "{method:?}");
            }
        }
    }
}

#[test]
fn a_file_may_be_one_chunk_with_any_of_three_block_sizes() {
    for method in [Method::Zlib, Method::Lzo] {
        for block_size in [0x20000, 0x10000, MAGIC as i32] {
            let mut file = chunk(&engine().bytes(), method, 900);
            set_word(&mut file, 4, block_size);
            assert_eq!(read(file), sound(&[&engine()]), "{method:?}");
        }
    }
}

#[test]
fn console_compression_is_refused_by_number() {
    let mut file = engine().compressed(Method::Zlib, 1 << 20, 1 << 17);
    set_word(&mut file, engine().chunk_count_at() - 4, 4);
    assert_eq!(refusal(file).fault, Fault::Compression(4));
}

#[test]
fn the_damaged_block_of_a_whole_file_is_the_one_named() {
    let mut file = chunk(&engine().bytes(), Method::Zlib, 900);
    *file.last_mut().unwrap() ^= 1;
    let (length, error) = (file.len(), refusal(file));
    assert!(matches!(error.fault, Fault::BadBlock(_)) && error.offset > length / 2, "{error}");
}

#[test]
fn a_table_that_ends_elsewhere_than_stated_is_a_remark() {
    let mut bytes = engine().bytes();
    let header = word_at(&bytes, 8);
    set_word(&mut bytes, 8, header as i32 + 4);
    let warnings = furyd::harness::parse_package("Engine.u", bytes).unwrap().warnings();
    assert_eq!(
        faults(&warnings),
        [("", Fault::TableEnd { table: "exports", expected: header + 4 })]
    );
    assert_eq!(warnings[0].offset, header);
}
