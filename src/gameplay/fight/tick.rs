//! A fight's tick.

use super::Fight;
use crate::gameplay::Terrain;

impl Fight {
    pub fn tick(&mut self, seconds: f32, terrain: &Terrain) {
        if self.next_round_at.is_some_and(|at| self.now >= at) {
            self.start_round();
        }
        for index in 0..self.fighters.len() {
            let fighter = &self.fighters[index];
            let (id, is_cast_due) =
                (fighter.id, fighter.life.casting.as_ref().is_some_and(|it| self.now >= it.until));
            if fighter.is_removed {
                continue;
            }
            if is_cast_due {
                self.finish_cast(id);
            }
            self.respawn_if_due(id);
            self.update_effects(id);
            self.think(id, seconds, terrain);
            self.send_requests(id);
        }
        self.move_projectiles(seconds);
        self.update_monsters();
        self.update_pickups();
        self.extend_trails();
    }

    fn extend_trails(&mut self) {
        let earliest = self.now.earlier_by(self.combat.lag_seconds.0);
        for fighter in self.fighters.values_mut() {
            while fighter.trail.pop_front_if(|(at, _)| *at <= earliest).is_some() {}
            fighter.trail.push_back((self.now, fighter.body.location));
        }
    }
}
