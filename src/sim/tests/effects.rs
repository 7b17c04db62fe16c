//! Energy, and the effects that last.

use super::*;

fn ends(duel: &Duel) -> Vec<(&'static str, StatusEnd)> {
    let of = |event: &SimEvent| match event {
        SimEvent::StatusEnded(_, active, end) => Some((active.status.kind.word(), *end)),
        _ => None,
    };
    duel.events.iter().filter_map(of).collect()
}

#[test]
fn energy_is_paid_at_once_and_comes_back() {
    let bolt = "range: 200, energy: 60, effects: (damage: 1)";
    let mut duel = Duel::new(&[bolt, bolt]);
    let Duel { kestrel, wren, .. } = duel;
    duel.strike(kestrel, 1, wren);
    assert_eq!(duel.try_slot(kestrel, 2, wren), Err(Refusal::Energy));
    duel.wait(3.9);
    assert_eq!(duel.fighter(kestrel).energy(), 59);
    duel.wait(0.1);
    duel.strike(kestrel, 2, wren);
    assert_eq!(duel.fighter(kestrel).energy(), 0);
    duel.wait(60.0);
    assert_eq!(duel.fighter(kestrel).energy(), 100);
}

#[test]
fn a_drain_takes_no_more_energy_than_there_is() {
    let mut duel = Duel::new(&[]);
    let wren = duel.wren;
    duel.apply(wren, "energy: -500");
    duel.apply(wren, "energy: 30");
    assert_eq!(duel.fighter(wren).energy(), 30);
    duel.apply(wren, "energy_a_second: -15, seconds: 2");
    duel.wait(1.0);
    assert_eq!(duel.fighter(wren).energy(), 20);
}

#[test]
fn a_debuff_stacks_up_to_its_limit_and_ends_as_a_whole() {
    let mut duel = Duel::new(&["range: 200, effects: (armour: -0.5, seconds: 2, stacks: 2)"]);
    let Duel { kestrel, wren, .. } = duel;
    for _ in 0..3 {
        duel.strike(kestrel, 1, wren);
        duel.wait(1.0);
    }
    duel.apply(wren, "damage: 10");
    assert_eq!(duel.health(wren), 80);
    assert_eq!(duel.fighter(wren).statuses().len(), 1);
    duel.wait(1.1);
    assert_eq!(ends(&duel), [("armour", StatusEnd::Expired)]);
    assert_eq!(duel.fighter(wren).armour(), 0.0);
}

#[test]
fn buffs_change_damage_speed_and_health_while_they_last() {
    let mut duel = Duel::new(&["range: 200, effects: (damage: 10)"]);
    let Duel { kestrel, wren, .. } = duel;
    duel.apply(kestrel, "power: 0.5, haste: 0.25, max_health: 50, seconds: 1");
    duel.apply(kestrel, "damage: 120");
    duel.strike(kestrel, 1, wren);
    duel.tick();
    assert_eq!((duel.health(wren), duel.health(kestrel)), (85, 30));
    assert_eq!(duel.fighter(kestrel).speed(), 500.0);
    duel.wait(1.0);
    assert_eq!((duel.health(kestrel), duel.fighter(kestrel).speed()), (1, 400.0));
    duel.apply(kestrel, "heal: 10");
    assert_eq!(duel.health(kestrel), 11);
}

#[test]
fn the_rooted_still_strike_and_the_silenced_still_walk() {
    let mut duel = Duel::new(&["range: 200, cast_seconds: 1, effects: (damage: 10)"]);
    let Duel { kestrel, wren, .. } = duel;
    duel.apply(kestrel, "root: 5");
    duel.strike(kestrel, 1, wren);
    duel.strike(wren, 1, kestrel);
    duel.apply(wren, "silence: 5");
    duel.wait(1.1);
    assert_eq!((duel.health(kestrel), duel.health(wren)), (100, 90));
    assert_eq!((duel.fighter(kestrel).pace(), duel.fighter(wren).pace()), (0.0, 1.0));
    assert_eq!(duel.try_slot(wren, 1, kestrel), Err(Refusal::Silenced));
}

#[test]
fn a_dispel_and_a_cleanse_end_the_newest_of_their_kind() {
    let mut duel = Duel::new(&[]);
    let wren = duel.wren;
    for effects in ["shield: 5", "slow: 0.5", "haste: 1", "power: -0.5"] {
        duel.apply(wren, &format!("{effects}, seconds: 9"));
    }
    duel.apply(wren, "dispel: 1");
    duel.apply(wren, "cleanse: 1");
    duel.apply(wren, "damage: 5");
    duel.apply(wren, "damage: 500");
    duel.tick();
    use StatusEnd::*;
    assert_eq!(
        ends(&duel),
        [("haste", Dispelled), ("power", Dispelled), ("shield", UsedUp), ("slow", Cleared)]
    );
}

#[test]
fn a_fighter_has_only_so_many_effects() {
    let mut duel = Duel::new(&[]);
    for seconds in 1..=300 {
        duel.apply(duel.wren, &format!("haste: 0.01, seconds: {seconds}"));
    }
    let statuses = duel.fighter(duel.wren).statuses();
    assert_eq!((statuses.len(), statuses[0].status.lasts.as_secs()), (256, 45));
}
