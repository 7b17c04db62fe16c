//! Zones, carriables and goals.

use super::*;

fn add_flag(duel: &mut Duel, x: f32, terms: &str) -> EntityId {
    duel.sim
        .entities
        .add_carriable(Carriable::new("Flag".into(), at(x), ron(terms)).unwrap())
        .unwrap()
}

fn flag_of(duel: &Duel, id: EntityId) -> &Carriable {
    duel.sim.entities.carriables.get(id).unwrap()
}

fn put(duel: &mut Duel, id: EntityId, place: Vec3) {
    duel.sim.entities.teleport(id, place, None);
    duel.tick();
}

#[test]
fn a_flag_goes_with_its_carrier_until_they_fall_and_then_its_side_returns_it() {
    let mut duel = Duel::new(&[]);
    let Duel { kestrel, wren, .. } = duel;
    let flag = add_flag(&mut duel, 100.0, "side: 1, slow: 0.25");
    duel.tick();
    assert!(flag_of(&duel, flag).is_home());
    put(&mut duel, kestrel, at(60.0));
    put(&mut duel, kestrel, at(-500.0));
    assert_eq!((flag_of(&duel, flag).location(), duel.fighter(kestrel).pace()), (at(-500.0), 0.75));
    duel.apply(kestrel, "damage: 500");
    duel.tick();
    assert_eq!(
        (flag_of(&duel, flag).carrier(), flag_of(&duel, flag).location()),
        (None, at(-500.0))
    );
    put(&mut duel, wren, at(-480.0));
    assert_eq!(flag_of(&duel, flag).location(), at(100.0));
}

#[test]
fn no_trick_takes_a_flag_to_its_carriers_start() {
    let tricks: [fn(&mut Duel); 4] = [
        |duel| duel.sim.respawn(duel.kestrel, Duration::ZERO, Body::at_rest(at(0.0), 0)),
        |duel| duel.sim.entities.teleport(duel.kestrel, at(900.0).with_z(-1e6), None),
        |duel| duel.sim.set_present(duel.kestrel, false),
        |duel| duel.sim.set_team(duel.kestrel, TeamId(1)),
    ];
    for trick in tricks {
        let mut duel = Duel::new(&[]);
        let kestrel = duel.kestrel;
        let flag = add_flag(&mut duel, 900.0, "slow: 0.5");
        put(&mut duel, kestrel, at(900.0));
        assert_eq!(flag_of(&duel, flag).carrier(), Some(kestrel));
        trick(&mut duel);
        duel.tick();
        assert_eq!(
            (flag_of(&duel, flag).carrier(), flag_of(&duel, flag).location()),
            (None, at(900.0))
        );
        assert_eq!(duel.fighter(kestrel).burden, 0.0);
    }
}

#[test]
fn dropping_a_flag_and_taking_it_again_does_not_keep_it_away_for_longer() {
    let mut duel = Duel::new(&[]);
    let kestrel = duel.kestrel;
    let flag = add_flag(&mut duel, 900.0, "away_seconds: 5");
    put(&mut duel, kestrel, at(900.0));
    put(&mut duel, kestrel, at(-900.0));
    assert!(duel.sim.drop_carried(kestrel));
    duel.wait(1.5);
    assert_eq!(flag_of(&duel, flag).carrier(), None);
    duel.wait(3.0);
    assert_eq!(flag_of(&duel, flag).carrier(), Some(kestrel));
    duel.wait(0.6);
    assert!(flag_of(&duel, flag).is_home());
}

#[test]
fn a_side_that_has_kept_a_flag_too_long_must_leave_it_to_the_others() {
    let mut duel = Duel::new(&[]);
    let Duel { kestrel, wren, .. } = duel;
    let flag = add_flag(&mut duel, 900.0, "away_seconds: 5, return_seconds: 10");
    put(&mut duel, kestrel, at(900.0));
    duel.wait(14.0);
    assert!(flag_of(&duel, flag).is_home());
    duel.wait(2.0);
    assert_eq!(flag_of(&duel, flag).carrier(), Some(kestrel));
    duel.wait(5.0);
    put(&mut duel, wren, at(950.0));
    assert_eq!(flag_of(&duel, flag).carrier(), Some(wren));
}

#[test]
fn nobody_carries_two() {
    let mut duel = Duel::new(&[]);
    let flags = [add_flag(&mut duel, -10.0, ""), add_flag(&mut duel, -20.0, "")];
    duel.wait(1.0);
    assert_eq!(flags.map(|flag| flag_of(&duel, flag).carrier()), [Some(duel.kestrel), None]);
}

#[test]
fn a_zone_tells_of_each_entry_and_exit_once() {
    let mut duel = Duel::new(&[]);
    let Duel { kestrel, wren, .. } = duel;
    duel.sim.entities.add_zone(Zone::new("Hill".into(), at(0.0), 50.0, 50.0, None)).unwrap();
    duel.wait(0.5);
    put(&mut duel, wren, at(0.0).with_z(200.0));
    put(&mut duel, wren, at(40.0));
    duel.apply(kestrel, "damage: 500");
    duel.wait(0.5);
    let crossing = |event: &SimEvent| match *event {
        SimEvent::Entered { fighter, .. } => Some(("in", fighter)),
        SimEvent::Exited { fighter, .. } => Some(("out", fighter)),
        _ => None,
    };
    let crossings: Vec<_> = duel.events.iter().filter_map(crossing).collect();
    assert_eq!(crossings, [("in", kestrel), ("in", wren), ("out", kestrel)]);
}

#[test]
fn a_bot_with_a_goal_strikes_in_passing_and_chases_nobody() {
    let mut duel = Duel::new(&["range: 300, effects: (damage: 1)"]);
    let bot = duel.add_player(0, 200.0, true);
    duel.sim.entities.set_goal(bot, Some(Goal::Place(at(-1200.0))));
    duel.wait(10.0);
    assert!(duel.fighter(bot).location().distance(at(-1200.0)) <= 40.0);
    assert!(duel.health(duel.wren) < 100);
    duel.sim.entities.set_goal(bot, None);
    duel.wait(10.0);
    assert!(duel.fighter(bot).location().distance(at(100.0)) <= 300.0);
}
