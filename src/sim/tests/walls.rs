//! Sight, falls and hunts among the walls of the courtyard.

use super::*;

fn on_floor(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 80.0)
}

/// Kestrel stands west of the wall and Wren east of it, 160 units apart.
fn duel(abilities: &[&str]) -> Duel {
    let mut duel = Duel::new(abilities);
    duel.sim.ground = ground_of(&courtyard());
    for (player, x) in [(duel.kestrel, 420.0), (duel.wren, 580.0)] {
        duel.sim.entities.fighters.deal_start(player, Body::at_rest(on_floor(x, 0.0), 0));
        duel.put(player, x, 0.0);
    }
    duel
}

impl Duel {
    fn put(&mut self, id: EntityId, x: f32, y: f32) {
        self.sim.entities.teleport(id, on_floor(x, y), None);
    }

    fn walk(&mut self, id: EntityId, x: f32, y: f32) {
        self.sim
            .entities
            .fighters
            .get_mut(id)
            .unwrap()
            .mover
            .move_to(Body::at_rest(on_floor(x, y), 0));
    }
}

#[test]
fn a_use_needs_sight_when_it_begins_and_when_its_cast_ends() {
    let mut duel = duel(&[
        "range: 300, effects: (damage: 10)",
        "range: 300, cast_seconds: 1, effects: (damage: 10)",
    ]);
    let Duel { kestrel, wren, .. } = duel;
    assert_eq!(duel.try_slot(kestrel, 1, wren), Err(Refusal::Sight));
    duel.put(wren, 300.0, 0.0);
    duel.strike(kestrel, 2, wren);
    duel.put(wren, 580.0, 0.0);
    duel.wait(1.5);
    assert!(
        duel.events.iter().any(|event| matches!(event, SimEvent::Interrupted(_, Refusal::Sight)))
    );
    assert_eq!(duel.health(wren), 100);
}

#[test]
fn an_attacker_who_lags_still_hits_someone_who_has_just_gone_round_the_corner() {
    for (lag, verdict) in [(0, Err(Refusal::Sight)), (200, Ok(()))] {
        let mut duel = duel(&["range: 400, effects: (damage: 10)"]);
        let Duel { kestrel, wren, .. } = duel;
        duel.sim.entities.fighters.get_mut(kestrel).unwrap().lag = Duration::from_millis(lag);
        duel.put(kestrel, 420.0, 380.0);
        duel.put(wren, 560.0, 500.0);
        duel.wait(0.5);
        duel.walk(wren, 560.0, 380.0);
        duel.wait(0.1);
        assert_eq!(duel.try_slot(kestrel, 1, wren), verdict);
    }
}

#[test]
fn a_wall_shelters_from_an_area_a_projectile_and_keeps_a_pickup() {
    let area = "target: caster, radius: 400, effects: (damage: 10)";
    let mut duel = duel(&[area, "range: 2000, projectile_speed: 500, effects: (damage: 20)"]);
    let Duel { kestrel, wren, .. } = duel;
    let exposed = duel.add_player(1, 0.0, false);
    duel.put(exposed, 200.0, 0.0);
    duel.strike(kestrel, 1, kestrel);
    duel.wait(0.1);
    assert_eq!([wren, exposed].map(|victim| duel.health(victim)), [100, 90]);

    duel.put(wren, 420.0, -900.0);
    duel.strike(kestrel, 2, wren);
    duel.put(wren, 580.0, 0.0);
    duel.put(kestrel, 455.0, 0.0);
    duel.sim.spawn_pickup("Token", on_floor(530.0, 0.0) + Vec3::Y).unwrap();
    duel.put(wren, 900.0, 0.0);
    duel.wait(3.0);
    assert_eq!((duel.health(wren), duel.sim.entities.projectiles.iter().count()), (100, 0));
    assert_eq!(duel.sim.entities.pickups.iter().count(), 1);
}

#[test]
fn knockback_stops_at_a_wall_and_a_push_off_the_edge_is_the_pushers_kill() {
    for is_bot in [false, true] {
        let mut duel = duel(&["range: 300, effects: (knockback: 600)"]);
        let kestrel = duel.kestrel;
        let victim = duel.add_player(1, 0.0, is_bot);
        duel.sim.entities.fighters.deal_start(victim, Body::at_rest(on_floor(0.0, 0.0), 0));
        duel.apply(victim, "stun: 60");
        for x in [100.0, 1700.0] {
            duel.put(kestrel, x, 0.0);
            duel.put(victim, x + 100.0, 0.0);
            assert_eq!(duel.health(victim), 100);
            duel.strike(kestrel, 1, victim);
            duel.wait(2.0);
            assert!(duel.fighter(victim).location().x < 460.0);
        }
        assert_eq!((duel.health(victim), duel.fighter(kestrel).kills), (0, 1));
    }
}

#[test]
fn a_fall_long_after_a_blow_is_nobodys_kill_and_outside_a_fight_kills_nobody() {
    let mut duel = duel(&["range: 300, effects: (damage: 10)"]);
    let Duel { kestrel, wren, .. } = duel;
    duel.put(wren, 300.0, 0.0);
    duel.strike(kestrel, 1, wren);
    duel.wait(11.0);
    duel.sim.entities.teleport(wren, Vec3::NEG_Z * 600.0, None);
    duel.wait(0.1);
    assert_eq!((duel.health(wren), duel.fighter(kestrel).kills), (0, 0));

    duel.sim.end_round(Verdict::draw(""), Duration::from_secs(9));
    duel.sim.entities.teleport(kestrel, Vec3::NEG_Z * 600.0, None);
    duel.wait(0.1);
    assert_eq!(
        (duel.health(kestrel), duel.fighter(kestrel).location()),
        (100, on_floor(420.0, 0.0))
    );
}

#[test]
fn a_monster_notices_nobody_behind_a_wall_and_follows_whom_it_has_seen_round_it() {
    let mut duel = duel(&[]);
    let Duel { kestrel, wren, .. } = duel;
    duel.sim.entities.remove(wren);
    let monster = duel.sim.spawn_monster("Prowler", on_floor(600.0, 0.0)).unwrap();
    duel.apply(monster, "slow: 1, seconds: 4");
    duel.wait(3.0);
    assert_eq!(duel.sim.entities.brain(monster).unwrap().target, None);
    duel.put(kestrel, 600.0, 600.0);
    duel.wait(1.0);
    duel.put(kestrel, 420.0, 0.0);
    duel.wait(8.0);
    assert!(duel.health(kestrel) < 100 && duel.fighter(monster).location().x < 480.0);
}

#[test]
fn a_monster_that_cannot_get_at_its_attacker_recovers() {
    let mut duel = duel(&["range: 900, effects: (damage: 10)"]);
    let kestrel = duel.kestrel;
    duel.sim.entities.remove(duel.wren);
    duel.sim.entities.teleport(kestrel, Vec3::new(500.0, 0.0, 380.0), None);
    let monster = duel.sim.spawn_monster("Prowler", on_floor(900.0, 0.0)).unwrap();
    duel.strike(kestrel, 1, monster);
    duel.wait(0.1);
    assert_eq!(duel.health(monster), 50);
    duel.wait(8.0);
    assert_eq!(duel.health(monster), 60);
}

#[test]
fn a_bot_searches_until_it_finds_an_enemy_that_it_has_never_seen() {
    for hideout in [on_floor(420.0, 0.0), Vec3::new(300.0, -3300.0, 1080.0)] {
        let mut duel = duel(&["range: 220, cooldown: 1, effects: (damage: 1)"]);
        let kestrel = duel.kestrel;
        duel.sim.entities.remove(duel.wren);
        duel.sim.entities.teleport(kestrel, hideout, None);
        let bot = duel.add_player(1, 0.0, true);
        duel.put(bot, 580.0, 0.0);
        duel.wait(0.5);
        assert_eq!(duel.sim.entities.brain(bot).unwrap().target, None);
        duel.wait(100.0);
        assert!(duel.health(kestrel) < 100, "{hideout}");
    }
}

#[test]
fn a_bot_jumps_off_a_roof_from_which_no_path_leads_to_its_enemy() {
    let mut duel = duel(&["range: 220, cooldown: 1, effects: (damage: 1)"]);
    let kestrel = duel.kestrel;
    duel.sim.entities.remove(duel.wren);
    duel.sim.entities.teleport(kestrel, Vec3::new(300.0, -2700.0, 1080.0), None);
    let bot = duel.add_player(1, 0.0, true);
    duel.sim.entities.teleport(bot, Vec3::new(1500.0, 2300.0, 480.0), None);
    duel.wait(30.0);
    assert!(duel.health(kestrel) < 100);
}
