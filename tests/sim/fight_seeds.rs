//! Whole matches of each mode, under loss.

use std::collections::BTreeMap;

use furyd::harness::fights::{MODES, run_seed};

/// Prints how the matches ended.
fn play(mode: &str, seeds: u64) {
    let (mut endings, mut uses) = (BTreeMap::<_, u32>::new(), 0);
    for seed in 0..seeds {
        let played = run_seed(mode, seed, 1.0).unwrap();
        let reason = played.result.reason.replace(|it: char| it.is_ascii_digit(), "N");
        *endings
            .entry((if played.result.side.is_some() { "won" } else { "drawn" }, reason))
            .or_default() += 1;
        uses += played.uses;
    }
    println!("{mode}: {uses} uses, {endings:?}");
    assert!(uses as u64 > 10 * seeds, "there was hardly a fight");
}

#[test]
fn a_few_matches_of_each_mode_end_well() {
    MODES.into_iter().for_each(|mode| play(mode, 8));
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_eliminations_end_well() {
    play(MODES[0], 1000);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_bloodbaths_end_well() {
    play(MODES[1], 1000);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_hunts_end_well() {
    play(MODES[2], 1000);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_vortices_end_well() {
    play(MODES[3], 1000);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_carnages_end_well() {
    play(MODES[4], 1000);
}

#[test]
fn the_audit_sees_a_use_that_beats_its_range_cooldown_or_cost() {
    let found: String =
        (0..3).map(|seed| format!("{:#}", run_seed(MODES[1], seed, 1.6).unwrap_err())).collect();
    assert!(
        ["range", "cooldown", "cost"].iter().all(|it| found.contains(&format!("beat its {it}"))),
        "{found}"
    );
}
