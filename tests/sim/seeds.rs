//! A quick set of whole-server simulations. `benches/src/bin/soak.rs` runs many more.

use std::cell::RefCell;
use std::rc::Rc;

use furyd::harness::churn::{WRAPPING_SEEDS, run_seed};
use furyd::harness::hosting;

use crate::support::*;

#[test]
fn the_invariants_hold_under_churn() {
    (1..WRAPPING_SEEDS).try_for_each(run_seed).unwrap();
}

#[test]
fn the_invariants_hold_across_both_wraps() {
    [0, WRAPPING_SEEDS].into_iter().try_for_each(run_seed).unwrap();
}

#[test]
fn the_invariants_hold_through_fights_reloads_pauses_and_restarts() {
    let mut tally = hosting::Tally::default();
    (0..40).for_each(|seed| tally += hosting::run_seed(seed).unwrap());
    let hosting::Tally { results, deaths, bag_changes, reloads, pauses, restarts, .. } = tally;
    let hosting::Tally { rated_results, leavers, deletions, .. } = tally;
    assert!([rated_results, leavers, deletions].iter().all(|&count| count >= 3), "{tally:?}");
    let counts = [results, deaths, bag_changes, reloads, pauses, restarts];
    assert!(counts.iter().all(|&count| count >= 10), "{tally:?}");
}

#[test]
fn every_client_converges_on_what_it_may_see_of_a_random_world_under_40_percent_loss() {
    (0..24).try_for_each(furyd::harness::random_world::run_seed).unwrap();
}

#[test]
fn one_seed_always_gives_the_same_bytes() {
    let run = |seed| {
        let mut net = Network::new(ron("(config: (bots: 2))"), seed).unwrap();
        let seen = Rc::new(RefCell::new(Vec::new()));
        let shared = seen.clone();
        net.set_tap(move |_, observation| shared.borrow_mut().push(format!("{observation:?}")));
        net.conditions = LinkConditions::lossy(0.2);
        (0..3).for_each(|_| _ = net.join(""));
        net.wait(5.0);
        seen.take()
    };
    assert!(run(1) == run(1) && run(1) != run(2));
}
