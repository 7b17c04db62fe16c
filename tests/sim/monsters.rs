//! Monsters, from their patrol to their return from the dead.

use crate::fight_support::*;

const GUARD: &str = r#"monsters: {"Guard": (health: 30, speed: 400, notice: 500, leash: 1000, patrol: 450, abilities: ["Bite"], corpse_seconds: 1, respawn_seconds: 3)}"#;

#[test]
fn a_monster_patrols_notices_chases_strikes_gives_up_and_returns() {
    scene(
        GUARD,
        r#"
        local home = vector.create(0, 800, 30)
        local guard, furthest = match:spawn_monster("Guard", home), 0
        match:teleport(a, vector.create(0, -1200, 30)) put(b, a, 100)
        for _ = 1, 50 do
            wait(0.2) is(guard.behaviour, "patrol")
            furthest = math.max(furthest, vector.magnitude(guard.location - home))
        end
        is(furthest > 300 and furthest < 600, true)
        match:teleport(guard, home) put(a, guard, 0, -450) wait(0.4) is(guard.behaviour, "chase")
        wait(3) is(guard.behaviour, "attack") is(a.health < 100, true)
        guard:apply({ damage = 10 }, a) wait(0) match:teleport(a, home - vector.create(0, 1100, 0))
        wait(0.1) is(guard.behaviour, "return") is(guard.health, 20)
        while guard.behaviour == "return" do wait(0) end
        is(guard.location, home) is(guard.health, 30)"#,
    );
}

#[test]
fn a_monster_goes_for_an_attacker_that_it_had_not_noticed() {
    scene(
        GUARD,
        r#"
        local guard = match:spawn_monster("Guard", vector.create(400, 800, 30))
        guard:apply({ damage = 1 }, a) wait(0.4) is(guard.behaviour, "chase")"#,
    );
}

/// The arena's paths go round a wall at x = 800, which reaches from y = -400 to 400.
#[test]
fn a_chase_follows_the_paths() {
    scene(
        "",
        r#"
        match:teleport(a, vector.create(1200, 0, 30)) put(b, a, 400)
        local prowler, widest = match:spawn_monster("Prowler", vector.create(400, 0, 30)), 0
        while a.health == 100 do
            wait(0)
            if math.abs(prowler.location.x - 800) < 100 then
                widest = math.abs(prowler.location.y) is(widest, 800)
            end
        end
        is(widest, 800)"#,
    );
}

#[test]
fn a_shooter_keeps_its_distance() {
    scene(
        "",
        r#"
        put(b, a, 0, -1200)
        local spitter = match:spawn_monster("Spitter", vector.create(400, 1200, 30))
        while a.health == 100 do wait(0.1) end
        is(vector.magnitude(spitter.location - a.location) > 400, true)"#,
    );
}

#[test]
fn a_dead_monster_is_seen_at_zero_then_goes_and_comes_back() {
    let (mut net, [kestrel, _]) = scene(
        GUARD,
        r#"local guard = match:spawn_monster("Guard", vector.create(0, 1200, 30)) wait(1) guard:apply({ damage = 99 })"#,
    );
    let shown = |net: &Network| {
        of_class(net, kestrel, "PracticeMonster").and_then(|it| number(it.1, "Health"))
    };
    assert_eq!(shown(&net), Some(0.0));
    net.wait(1.2);
    assert_eq!(shown(&net), None);
    net.wait(2.0);
    assert_eq!(shown(&net), Some(30.0));
}

#[test]
fn the_rules_hear_of_a_death_that_leaves_no_corpse() {
    scene(
        r#"monsters: {"Wisp": (health: 3, corpse_seconds: 0)}"#,
        r#"
        local deaths = 0
        furyd.on("died", function() deaths += 1 end)
        match:spawn_monster("Wisp", a.location):apply({ damage_a_second = 3, seconds = 1 })
        wait(1.5) is(deaths, 1) is(#match:monsters(), 0)"#,
    );
}
