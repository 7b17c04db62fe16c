//! Checks that the ticks which are timed do all their work.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use furyd::harness::{ClientEvent, HEADER_BYTES, IVec3, whole_units};
use furyd_benches::full_match::{Game, PLAYERS, RETAIL_NETSPEED, Work};

const TICKS_A_SECOND: usize = 30;
/// A view is judged as it arrives, and stays for one tick more. Four ticks are 133 ms.
const MAX_AGE: usize = 3;
/// The first ticks only fill `last_at`.
const UNCHECKED_TICKS: usize = TICKS_A_SECOND;

pub struct Audit {
    ticks: usize,
    /// The last tick in which the server had someone of this name at this place.
    last_at: HashMap<(String, IVec3), usize>,
    /// How often a client's view of someone was 0, 1, 2… ticks old.
    ages: Vec<usize>,
    bytes: [usize; PLAYERS],
    uses: usize,
    living_monsters: usize,
    monsters_seen: usize,
}

impl Audit {
    /// Begins at the game's next round.
    pub fn new(game: &mut Game) -> Self {
        game.clients.iter_mut().for_each(|client| client.events().for_each(drop));
        let (ticks, last_at, ages, uses, living_monsters, monsters_seen) = Default::default();
        Self { ticks, last_at, ages, bytes: [0; PLAYERS], uses, living_monsters, monsters_seen }
    }

    pub fn check_round(&mut self, game: &mut Game) -> Result<()> {
        self.ticks += 1;
        game.sent.iter().for_each(|&(player, size)| self.bytes[player] += size + HEADER_BYTES);
        let status = game.server.status().matches.pop().context("there is no match")?;
        let fighters = status.fight.iter().flat_map(|fight| &fight.fighters);
        let monsters = fighters.filter(|it| it.seat.is_none());
        self.living_monsters += monsters.clone().filter(|it| it.health > 0).count();
        let players = status.seats.iter().map(|seat| (&seat.name, seat.location));
        for (name, location) in players.chain(monsters.map(|it| (&it.name, it.location))) {
            self.last_at.insert((name.clone(), whole_units(location)), self.ticks);
        }
        self.last_at.retain(|_, tick| self.ticks - *tick < TICKS_A_SECOND);

        let profile = &game.assets.profile;
        for (player, client) in game.clients.iter_mut().enumerate() {
            let is_use = |event: &ClientEvent| matches!(event, ClientEvent::Call { function, .. } if function == "ClientCooldown");
            self.uses += client.events().filter(is_use).count();
            ensure!(client.movement.acked == Some(client.movement.newest), "a move went unacked");
            let own = client.world.pawn().context("a player has no pawn")?.0;
            let others = client.world.players(profile).filter(|(_, channel, _)| *channel != own);
            let mut pawns: Vec<_> = others.map(|(name, _, pawn)| (name, pawn)).collect();
            ensure!(pawns.len() == PLAYERS - 1, "player {player} sees {} others", pawns.len());
            let living = client
                .world
                .actors
                .values()
                .filter(|it| it.get("Health").is_some_and(|it| !it.is_zero()));
            pawns.extend(living.filter_map(|it| Some((it.get("Kind")?.text(), it))));
            self.monsters_seen += pawns.len() - (PLAYERS - 1);
            for (name, pawn) in pawns.into_iter().filter(|_| self.ticks > UNCHECKED_TICKS) {
                let held = (name.to_owned(), whole_units(pawn.location(profile)));
                let age = self.last_at.get(&held).map_or(TICKS_A_SECOND, |tick| self.ticks - tick);
                self.ages.resize(self.ages.len().max(age + 1), 0);
                self.ages[age] += 1;
            }
        }
        Ok(())
    }

    /// Returns what it has found, for people.
    pub fn finish(&self, work: Work) -> Result<String> {
        let seconds = self.ticks as f64 / TICKS_A_SECOND as f64;
        let oldest = self.ages.len() - 1;
        let count = |ages: &[usize]| ages.iter().sum::<usize>() as f64;
        let fresh = count(&self.ages[..=oldest.min(MAX_AGE)]) / count(&self.ages);
        let rates = self.bytes.map(|bytes| bytes as f64 / seconds);
        let [least, most] = [f64::min, f64::max].map(|pick| rates.into_iter().fold(rates[0], pick));
        let mut found = format!(
            "{least:.0} to {most:.0} bytes a second a client; {:.1}% of views are at most {MAX_AGE} ticks old, and the oldest {oldest}",
            100.0 * fresh
        );
        if work.is_fight() {
            let uses = self.uses as f64 / seconds / PLAYERS as f64;
            let monsters = self.living_monsters as f64 / self.ticks as f64;
            let seen = self.monsters_seen as f64 / (self.ticks * PLAYERS) as f64;
            found += &format!(
                "; {uses:.2} uses a second a player succeed; {monsters:.1} monsters live, and a client sees {seen:.1}"
            );
            ensure!(uses >= 0.98 && monsters >= 31.0, "the fight is too quiet: {found}");
            ensure!(seen >= 0.95 * monsters, "monsters go unseen: {found}");
        }
        let budget = f64::from(RETAIL_NETSPEED);
        // What was saved up before the first tick may be spent on top.
        let is_budget_right = least >= 0.99 * budget && most <= budget + 1000.0 / seconds;
        ensure!(work == Work::Unlimited || is_budget_right, "the budget is not met: {found}");
        let is_fresh = match work {
            Work::Unlimited => oldest == 0,
            Work::Retail => oldest <= MAX_AGE,
            // 95 who move and all their blows do not fit four ticks' budget, so distant ones wait.
            Work::Fighting | Work::Open => fresh >= 0.9 && oldest < TICKS_A_SECOND,
        };
        ensure!(is_fresh, "too old: {found}");
        Ok(found)
    }
}
