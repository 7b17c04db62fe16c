use std::time::Duration;

use super::Delivery::*;
use super::test_support::{Pair, VIEWER};
use crate::base::{Body, Vec3};
use crate::settings::config::{SeatId, TeamId};
use crate::settings::profile::Profile;
use crate::ue3::wire::{Reference, Value, WireFormat};
use crate::world::test_support::new_actor;
use crate::world::{ActorId, NewActor, Viewer, Visibility};

const NONE: Value = Value::Object(Reference::None);

/// The client has the crates, which stand at these distances, and its log is empty.
fn with_crates<const N: usize>(distances: [f32; N]) -> (Pair, [ActorId; N]) {
    let mut pair = Pair::new(Profile::embedded().wire);
    let crates = distances.map(|x| pair.world.spawn(new_actor("PracticeCrate", x)));
    pair.run(3);
    (pair, crates)
}

#[test]
fn a_lost_value_is_sent_again_as_it_is_by_then() {
    let (mut pair, [id]) = with_crates([0.0]);
    for weight in [1, 2] {
        pair.world.set_by_name(id, "Weight", 0, Value::Int(weight)).unwrap();
        pair.tick();
    }
    assert_eq!(pair.run(30), ["Weight"]);
    assert_eq!(pair.held(id, "Weight", 0), Some(&Value::Float(2.0)));
}

#[test]
fn the_resend_of_an_old_reference_does_not_undo_a_newer_one() {
    for cleared in [true, false] {
        let (mut pair, [holder, old, new]) = with_crates([0.0; 3]);
        pair.world.set_by_name(holder, "Neighbours", 0, Value::of_actor(old)).unwrap();
        pair.tick();
        pair.world
            .set_by_name(
                holder,
                "Neighbours",
                0,
                if cleared { Value::Zero } else { Value::of_actor(new) },
            )
            .unwrap();
        pair.run(30);
        let due = if cleared { NONE } else { Value::of_actor(pair.channel_of(new).unwrap()) };
        assert_eq!(pair.held(holder, "Neighbours", 0), Some(&due));
    }
}

#[test]
fn a_reference_follows_its_target_into_and_out_of_sight() {
    let (mut pair, [holder]) = with_crates([0.0]);
    let target = pair
        .world
        .spawn(NewActor { visibility: Visibility::Loaded, ..new_actor("PracticePawn", 0.0) });
    let claim = |by: Value| Value::List(vec![by, Value::Int(9)]);
    pair.world
        .set_by_name(holder, "Claim", 0, Value::List(vec![Value::of_actor(target), Value::Int(9)]))
        .unwrap();
    for has_loaded in [false, true, false, true] {
        pair.view.set_viewer(Viewer { has_loaded, ..VIEWER });
        pair.run(5);
        assert_eq!(pair.channel_of(target).is_some(), has_loaded);
        assert_eq!(
            pair.held(holder, "Claim", 0),
            Some(&claim(pair.channel_of(target).map_or(NONE, Value::of_actor)))
        );
    }
}

#[test]
fn who_sees_an_actor() {
    let (mine, theirs) = (Some(VIEWER.seat), Some(SeatId(2)));
    for (class, owner, visibility, is_seen) in [
        ("PracticeCrate", mine, Visibility::Owner, true),
        ("PracticeCrate", theirs, Visibility::Owner, false),
        ("PracticeCrate", None, Visibility::Team(TeamId(0)), true),
        ("PracticeCrate", mine, Visibility::Team(TeamId(1)), false),
        ("PracticeCrate", None, Visibility::Seats([VIEWER.seat].into()), true),
        ("PracticeCrate", None, Visibility::Seats([SeatId(2)].into()), false),
        ("PracticeConsole", mine, Visibility::Everyone, true),
        ("PracticeConsole", theirs, Visibility::Everyone, false),
    ] {
        let (mut pair, []) = with_crates([]);
        let id = pair.world.spawn(NewActor {
            owner,
            visibility: visibility.clone(),
            ..new_actor(class, 0.0)
        });
        pair.run(3);
        assert_eq!(pair.channel_of(id).is_some(), is_seen, "{class} {owner:?} {visibility:?}");
    }
}

#[test]
fn a_destroyed_actor_first_delivers_its_calls_and_last_values_even_if_it_was_never_opened() {
    for ticks_alive in [0, 5] {
        let (mut pair, []) = with_crates([]);
        let id = pair.world.spawn(new_actor("PracticeCrate", 0.0));
        let mut log = pair.run(ticks_alive);
        pair.world.set_by_name(id, "Weight", 0, Value::Int(0)).unwrap();
        pair.call(id, "ClientBreak", &[Value::of_actor(pair.own[3]), Value::Int(7)], Reliable);
        pair.world.destroy(id);
        pair.tick();
        log.extend(pair.run(60));
        log[1..3].sort();
        assert_eq!(log, ["open", "ClientBreak(7)", "Weight", "close"]);
        assert!(pair.world.get_even_destroyed(id).is_none());
    }
}

#[test]
fn a_hidden_actor_takes_its_later_values_with_it() {
    let (mut pair, [id]) = with_crates([0.0]);
    pair.world.set_visibility(id, Visibility::Owner);
    pair.world.set_by_name(id, "Weight", 0, Value::Int(5)).unwrap();
    pair.world.set_by_name(id, "Neighbours", 0, Value::of_actor(id)).unwrap();
    pair.world.destroy(id);
    assert_eq!(pair.run(30), ["close"]);
}

#[test]
fn unreliable_calls_all_go_but_of_move_answers_only_the_newest() {
    let (mut pair, [id]) = with_crates([0.0]);
    for number in [1, 2] {
        pair.call(id, "ClientRattle", &[Value::Int(number)], Unreliable);
        let ack = pair.world.call_by_name(pair.own[2], "ClientAckGoodMove", &[Value::Int(number)]);
        pair.view.begin_move_answer();
        pair.view.add_to_move_answer(ack, Unreliable, pair.now);
    }
    assert_eq!(pair.run(1), ["ClientAckGoodMove(2)", "ClientRattle(1)", "ClientRattle(2)"]);
}

#[test]
fn only_the_join_sequence_waits_for_an_ack_between_channels() {
    for (delivery, in_each_tick) in [(Reliable, [4, 0, 0, 0]), (JoinSequence, [1, 2, 1, 0])] {
        let (mut pair, crates) = with_crates([0.0; 2]);
        for (position, number) in [0, 1, 1, 0].into_iter().zip(1..) {
            pair.call(
                crates[position],
                "ClientBreak",
                &[Value::Zero, Value::Int(number)],
                delivery,
            );
        }
        let ticks = [(); 4].map(|()| pair.run(1));
        assert_eq!(ticks.each_ref().map(Vec::len), in_each_tick);
        assert_eq!(ticks.concat(), [1, 2, 3, 4].map(|number| format!("ClientBreak({number})")));
    }
}

#[test]
fn a_call_waits_for_its_argument_and_holds_up_just_its_own_channel() {
    let (mut pair, [first, second]) = with_crates([0.0; 2]);
    let new = pair.world.spawn(new_actor("PracticeCrate", 0.0));
    for (on, by, number) in
        [(first, Value::of_actor(new), 1), (first, Value::Zero, 2), (second, Value::Zero, 3)]
    {
        pair.call(on, "ClientBreak", &[by, Value::Int(number)], Reliable);
    }
    assert_eq!(pair.run(3), ["ClientBreak(3)", "open", "ClientBreak(1)", "ClientBreak(2)"]);
}

#[test]
fn when_channels_run_out_the_furthest_actors_wait() {
    let mut pair = Pair::new(WireFormat { channels: 8, ..Profile::embedded().wire });
    let crates = [9000.0, 100.0, 20_000.0, 200.0, 300.0]
        .map(|x| pair.world.spawn(new_actor("PracticeCrate", x)));
    let held = |pair: &mut Pair| {
        pair.run(90);
        crates.map(|id| pair.channel_of(id).is_some())
    };
    assert_eq!(held(&mut pair), [false, true, false, true, true]);
    pair.world.destroy(crates[1]);
    assert_eq!(held(&mut pair), [true, false, false, true, true]);
    pair.world.set_body(crates[2], Body::at_rest(Vec3::ZERO, 0));
    assert_eq!(held(&mut pair), [false, false, true, true, true]);
}

#[test]
fn a_flood_of_spawns_leaves_values_their_share_of_a_slow_link() {
    let (mut pair, [id]) = with_crates([0.0]);
    pair.server_link.limit_rate(2500, Duration::from_micros(33_333), pair.now);
    (0..900).for_each(|_| _ = pair.world.spawn(new_actor("PracticeCrate", 0.0)));
    pair.run(10);
    pair.world.set_by_name(id, "Weight", 0, Value::Int(1)).unwrap();
    pair.run(6);
    assert!(pair.client.actors.len() < 300 && pair.held(id, "Weight", 0).is_some());
    pair.run(400);
    assert_eq!(pair.client.actors.len(), 905);
}

#[test]
fn a_players_own_actors_do_not_starve_the_others() {
    let (mut pair, [other]) = with_crates([9000.0]);
    let own = [(); 80].map(|()| {
        pair.world.spawn(NewActor { owner: Some(VIEWER.seat), ..new_actor("PracticeCrate", 0.0) })
    });
    pair.run(5);
    pair.server_link.limit_rate(5000, Duration::from_micros(33_333), pair.now);
    pair.world.set_by_name(other, "Weight", 0, Value::Int(1)).unwrap();
    for tick in 0..60 {
        own.iter()
            .for_each(|&id| pair.world.set_by_name(id, "Weight", 0, Value::Int(tick)).unwrap());
        pair.run(1);
    }
    assert!(pair.held(other, "Weight", 0).is_some());
    assert!(own.iter().all(|&id| pair.held(id, "Weight", 0).unwrap().number() > 45.0));
}

#[test]
fn a_destroyed_actor_gives_its_channel_to_the_one_that_it_refers_to() {
    let mut pair = Pair::new(WireFormat { channels: 8, ..Profile::embedded().wire });
    let [holder, ..] = [(); 3].map(|()| pair.world.spawn(new_actor("PracticeCrate", 0.0)));
    pair.run(5);
    let target = pair.world.spawn(new_actor("PracticeCrate", 0.0));
    pair.world.set_by_name(holder, "Neighbours", 0, Value::of_actor(target)).unwrap();
    pair.world.destroy(holder);
    assert_eq!(pair.run(60), ["Neighbours", "close", "open"]);
}
