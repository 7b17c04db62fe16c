//! The simulation alone, with no network and no scripts.

mod effects;
mod objectives;
mod walls;

use std::time::Duration;

use fastrand::Rng;

use super::character::{Change, ChangeRefusal, Character, Slot};
use super::*;
use crate::base::ron_text::RonText;
use crate::base::{Body, Moment, Vec3};
use crate::geometry::test_support::{courtyard, ground_of};
use crate::settings::combat::{Ability, Combat};
use crate::settings::config::{Avatars, TeamId};
use crate::settings::practice_game;
use crate::settings::stat::Stat;

const TICK: Duration = Duration::from_millis(25);

fn ron<T: serde::de::DeserializeOwned>(keys: &str) -> T {
    RonText::new("test", format!("({keys})")).parse().unwrap()
}

fn at(x: f32) -> Vec3 {
    Vec3::new(x, 0.0, 30.0)
}

/// Two people of opposite teams, 100 units apart, in a round that has just begun.
struct Duel {
    sim: Sim,
    kestrel: EntityId,
    wren: EntityId,
    events: Vec<SimEvent>,
}

impl Duel {
    /// Everyone's hotbar has these abilities.
    fn new(abilities: &[&str]) -> Self {
        Self::seeded(abilities, 1)
    }

    fn seeded(abilities: &[&str], seed: u64) -> Self {
        let mut combat = Combat::embedded().clone();
        combat.hotbar.clear();
        for (position, numbers) in abilities.iter().enumerate() {
            let name = format!("Ability {position}");
            combat.hotbar.push(name.clone());
            combat.define(Ability { name, ..ron(numbers) }).unwrap();
        }
        let ground = ground_of(&practice_game().maps["Practice_Yard"]);
        let sim = Sim::new(Rulebook::new(combat), ground, 2, Rng::with_seed(seed), Moment::START);
        let nobody = EntityId::default();
        let mut duel = Self { sim, kestrel: nobody, wren: nobody, events: Vec::new() };
        duel.kestrel = duel.add_player(0, 0.0, false);
        duel.wren = duel.add_player(1, 100.0, false);
        duel.sim.set_mode(Some("test".into()));
        duel.sim.enter(Phase::Live { since: Moment::START });
        duel
    }

    fn add_player(&mut self, team: u8, x: f32, is_bot: bool) -> EntityId {
        let id = self.add_loading(team, x, is_bot);
        self.sim.note_loaded(id);
        id
    }

    fn add_loading(&mut self, team: u8, x: f32, is_bot: bool) -> EntityId {
        let number = self.sim.fighters().iter().count() as u32 + 1;
        let body = Body::at_rest(at(x), 0);
        let id = self.sim.add_player(NewPlayer {
            name: format!("Player {number}"),
            number,
            team: TeamId(team),
            is_bot,
            body,
            start: body,
            speed: 400.0,
        });
        self.sim.set_present(id, true);
        self.answer_queries();
        id
    }

    fn answer_queries(&mut self) {
        for (id, query) in self.sim.take_queries() {
            let avatars: Avatars = ron(r#"everyone: (bag: [("Potion", 5)])"#);
            let new = Character::new(&avatars, None, Combat::embedded());
            let answer = match query {
                CharacterQuery::Load => CharacterAnswer::Stored(new),
                CharacterQuery::Save { .. } => CharacterAnswer::Saved,
            };
            self.sim.handle_answer(id, answer);
        }
    }

    /// The store is not asked.
    fn tick(&mut self) {
        self.sim.now = self.sim.now + TICK;
        pipeline::tick(&mut self.sim, TICK.as_secs_f32());
        while pipeline::wind_up(&mut self.sim) {}
        self.events.extend(self.sim.drain_events());
    }

    fn wait(&mut self, seconds: f32) {
        for _ in 0..(seconds / TICK.as_secs_f32()).round() as u32 {
            self.answer_queries();
            self.tick();
        }
    }

    fn fighter(&self, id: EntityId) -> &Fighter {
        self.sim.fighters().get(id).unwrap()
    }

    fn health(&self, id: EntityId) -> u32 {
        self.fighter(id).health()
    }

    fn apply(&mut self, victim: EntityId, effects: &str) {
        let application =
            Application { victim, effects: ron(effects), source: None, ability: None };
        pipeline::apply(&mut self.sim, application);
    }

    fn strike(&mut self, user: EntityId, slot: i64, target: EntityId) {
        self.try_slot(user, slot, target).unwrap();
    }

    fn try_slot(&mut self, user: EntityId, slot: i64, target: EntityId) -> Result<(), Refusal> {
        pipeline::make_use(
            &mut self.sim,
            Intent { user, choice: Choice::Slot(slot), target: Some(target) },
        )
    }

    fn drink(&mut self, user: EntityId) {
        self.sim.request(user, None, Change::Use { slot: Slot(1) });
    }

    fn potions(&self, id: EntityId) -> u32 {
        self.sim.character(id).unwrap().bag[&Slot(1)].count
    }

    fn take_answers(&mut self) -> Vec<Option<ChangeRefusal>> {
        let refusal = |event| match event {
            SimEvent::Answered { result, .. } => Some(result.err()),
            _ => None,
        };
        self.events.drain(..).filter_map(refusal).collect()
    }
}

#[test]
fn lethal_blows_of_one_tick_kill_both() {
    for timing in ["", "cast_seconds: 0.5,", "projectile_speed: 500,"] {
        let mut duel = Duel::new(&[&format!("range: 200, {timing} effects: (damage: 100)")]);
        duel.strike(duel.kestrel, 1, duel.wren);
        duel.strike(duel.wren, 1, duel.kestrel);
        duel.wait(1.0);
        let batch_size = |event: &SimEvent| match event {
            SimEvent::Deaths(deaths) => Some(deaths.len()),
            _ => None,
        };
        assert_eq!(duel.events.iter().filter_map(batch_size).collect::<Vec<_>>(), [2], "{timing}");
    }
}

#[test]
fn a_stun_does_not_stop_a_cast_that_ends_in_the_same_tick() {
    let mut duel = Duel::new(&["range: 200, cast_seconds: 0.5, effects: (damage: 10, stun: 1)"]);
    duel.strike(duel.kestrel, 1, duel.wren);
    duel.strike(duel.wren, 1, duel.kestrel);
    duel.wait(0.6);
    assert_eq!([duel.health(duel.kestrel), duel.health(duel.wren)], [90, 90]);
}

#[test]
fn help_lands_before_harm_whoever_acts_first() {
    for heals_first in [false, true] {
        let mut duel = Duel::new(&[
            "range: 200, effects: (damage: 60)",
            "target: caster, effects: (heal: 20)",
        ]);
        duel.apply(duel.wren, "damage: 50");
        let mut uses = [(duel.kestrel, 1), (duel.wren, 2)];
        uses.rotate_left(heals_first.into());
        for (user, slot) in uses {
            duel.strike(user, slot, duel.wren);
        }
        duel.tick();
        assert_eq!(duel.health(duel.wren), 10);
    }
}

#[test]
fn chance_and_not_the_seat_gives_a_shared_kill_and_a_contested_pickup() {
    let mut kills_of_first = 0;
    let mut potions_of_first = 0;
    for seed in 0..200 {
        let mut duel = Duel::seeded(&["range: 200, effects: (damage: 100)"], seed);
        let mate = duel.add_player(0, 0.0, false);
        duel.apply(duel.kestrel, "damage: 50");
        duel.apply(mate, "damage: 50");
        duel.sim.spawn_pickup("Potion", at(0.0)).unwrap();
        duel.strike(duel.kestrel, 1, duel.wren);
        duel.strike(mate, 1, duel.wren);
        duel.tick();
        kills_of_first += duel.fighter(duel.kestrel).kills;
        potions_of_first += u32::from(duel.health(duel.kestrel) > 50);
    }
    assert!((70..130).contains(&kills_of_first), "{kills_of_first}");
    assert!((70..130).contains(&potions_of_first), "{potions_of_first}");
}

#[test]
fn an_effect_over_time_that_is_renewed_keeps_its_beat() {
    let mut duel = Duel::new(&[]);
    for _ in 0..8 {
        duel.apply(duel.wren, "damage_a_second: 5, seconds: 3");
        duel.wait(0.5);
    }
    assert_eq!(duel.health(duel.wren), 80);
}

#[test]
fn a_weaker_slow_or_shield_that_lasts_longer_is_not_lost() {
    let mut duel = Duel::new(&[]);
    duel.apply(duel.wren, "slow: 0.5, shield: 30, seconds: 1");
    duel.apply(duel.wren, "slow: 0.25, shield: 10, seconds: 3");
    let state = |duel: &Duel| (duel.fighter(duel.wren).speed(), duel.fighter(duel.wren).shield());
    assert_eq!(state(&duel), (200.0, 30));
    duel.wait(2.0);
    assert_eq!(state(&duel), (300.0, 10));
    duel.wait(1.1);
    assert_eq!(state(&duel), (400.0, 0));
}

#[test]
fn nothing_that_was_aimed_at_one_life_meets_the_next() {
    for numbers in [
        "cast_seconds: 1, effects: (damage: 10)",
        "projectile_speed: 100, effects: (damage: 10)",
        "effects: (damage_a_second: 10, seconds: 5)",
    ] {
        let mut duel = Duel::new(&[&format!("range: 200, {numbers}")]);
        duel.strike(duel.kestrel, 1, duel.wren);
        duel.wait(0.2);
        duel.apply(duel.wren, "damage: 100");
        duel.sim.respawn(duel.wren, Duration::ZERO, Body::at_rest(at(100.0), 0));
        duel.wait(3.0);
        assert_eq!(duel.health(duel.wren), 100, "{numbers}");
    }
}

#[test]
fn what_is_released_outlasts_its_source() {
    for numbers in [
        "projectile_speed: 100, effects: (damage: 10)",
        "effects: (damage_a_second: 5, seconds: 2)",
    ] {
        let mut duel = Duel::new(&[&format!("range: 200, {numbers}")]);
        duel.strike(duel.kestrel, 1, duel.wren);
        duel.wait(0.2);
        duel.sim.entities.remove(duel.kestrel);
        duel.sim.entities.forget_removed();
        duel.wait(3.0);
        assert_eq!(duel.health(duel.wren), 90, "{numbers}");
    }
}

#[test]
fn a_potion_comes_back_if_its_user_dies_during_the_save() {
    for respawns in [false, true] {
        let mut duel = Duel::new(&[]);
        duel.apply(duel.wren, "damage: 50");
        duel.drink(duel.wren);
        duel.tick();
        duel.apply(duel.wren, "damage: 50");
        if respawns {
            duel.sim.respawn(duel.wren, Duration::ZERO, Body::default());
            duel.apply(duel.wren, "damage: 50");
        }
        duel.wait(0.5);
        assert_eq!(duel.take_answers(), [Some(ChangeRefusal::NotFighting)]);
        assert_eq!(duel.potions(duel.wren), 5);
        assert_eq!(duel.health(duel.wren), if respawns { 50 } else { 0 });
    }
}

#[test]
fn an_item_needs_a_wound_free_hands_and_its_cooldown() {
    use ChangeRefusal::*;
    let mut duel = Duel::new(&[]);
    duel.drink(duel.wren);
    duel.wait(0.2);
    duel.apply(duel.wren, "damage: 90, stun: 1");
    duel.drink(duel.wren);
    duel.wait(1.1);
    for _ in 0..3 {
        duel.drink(duel.wren);
    }
    duel.wait(5.2);
    duel.drink(duel.wren);
    duel.wait(0.2);
    let due = [Some(NoEffect), Some(Stunned), None, Some(Cooldown), Some(Cooldown), None];
    assert_eq!(duel.take_answers(), due);
    assert_eq!((duel.potions(duel.wren), duel.health(duel.wren)), (3, 70));
}

#[test]
fn the_stunned_and_the_dead_change_no_equipment_and_pick_nothing_up() {
    for (effect, refusal) in
        [("damage: 50, stun: 9", ChangeRefusal::Stunned), ("damage: 100", ChangeRefusal::Dead)]
    {
        let mut duel = Duel::new(&[]);
        duel.sim.request(duel.wren, None, Change::Give { item: "Hide".into(), count: 1 });
        duel.wait(0.2);
        duel.apply(duel.wren, effect);
        duel.sim.spawn_pickup("Potion", at(150.0)).unwrap();
        duel.sim.request(duel.wren, None, Change::Equip { slot: Slot(2) });
        duel.wait(0.2);
        assert_eq!(duel.take_answers(), [None, Some(refusal)]);
        assert_eq!(duel.sim.entities.pickups.iter().count(), 1);
    }
}

#[test]
fn a_newcomer_waits_for_the_next_round() {
    let mut duel = Duel::new(&[]);
    duel.sim.set_arrivals(Arrivals::NextRound);
    let late = [false, true].map(|is_bot| duel.add_player(1, 200.0, is_bot));
    assert_eq!(late.map(|id| duel.health(id)), [0, 0]);

    duel.sim.end_round(Verdict::draw(""), Duration::ZERO);
    duel.tick();
    assert_eq!(late.map(|id| duel.health(id)), [100, 100]);
}

#[test]
fn a_seat_that_loads_late_is_no_life_in_reserve() {
    for (team, blow, health) in [(1, 0, 100), (1, 10, 0), (2, 10, 100), (2, 100, 0)] {
        let mut duel = Duel::new(&[]);
        let late = duel.add_loading(team, 300.0, false);
        duel.sim.set_arrivals(Arrivals::NextRound);
        duel.apply(duel.wren, &format!("damage: {blow}"));
        duel.sim.note_loaded(late);
        assert_eq!(duel.health(late), health, "team {team}, after a blow of {blow}");
    }
}

#[test]
fn a_side_that_has_left_does_not_win() {
    let mut duel = Duel::new(&[]);
    duel.sim.set_present(duel.wren, false);
    duel.sim.end(Verdict { side: Some(Side(1)), reason: String::new() });
    let result = duel.sim.contest().result().unwrap();
    assert_eq!((result.side, result.winners().count()), (None, 0));
}

#[test]
fn a_monster_cannot_be_shot_at_leisure_from_beyond_its_leash() {
    let mut duel =
        Duel::new(&["range: 5000, effects: (damage: 10, damage_a_second: 9, seconds: 9)"]);
    let sentry = duel.sim.spawn_monster("Sentry", at(-1500.0)).unwrap();
    for _ in 0..20 {
        duel.strike(duel.kestrel, 1, sentry);
        duel.wait(0.5);
        assert_eq!(duel.health(sentry), 50);
    }
}

#[test]
fn knockback_pushes_players_bots_and_monsters_away_from_its_source() {
    let mut duel = Duel::new(&["range: 900, effects: (knockback: 250, stun: 1)"]);
    let bot = duel.add_player(1, -200.0, true);
    let monster = duel.sim.spawn_monster("Sentry", Vec3::new(0.0, 300.0, 30.0)).unwrap();
    for victim in [duel.wren, bot, monster] {
        duel.apply(victim, "stun: 1");
        duel.strike(duel.kestrel, 1, victim);
    }
    duel.tick();
    let places = [duel.wren, bot, monster].map(|id| duel.fighter(id).location());
    assert_eq!(places, [at(350.0), at(-450.0), Vec3::new(0.0, 550.0, 30.0)]);
}

#[test]
fn only_the_stats_that_have_changed_are_reported() {
    let mut duel = Duel::new(&[]);
    duel.sim.entities.take_changes(&mut Vec::new());
    duel.apply(duel.wren, "damage: 10, slow: 0.5, seconds: 1");
    let mut changes = Vec::new();
    duel.sim.entities.take_changes(&mut changes);
    let [change] = changes[..] else { panic!("{changes:?}") };
    let stats = Stat::ALL.map(|(stat, _)| stat);
    let changed: Vec<_> = stats.into_iter().filter(|&stat| change.stats.contains(stat)).collect();
    assert_eq!((change.id, change.body), (duel.wren, None));
    assert_eq!(changed, [Stat::Health, Stat::Pace, Stat::Speed]);
}
