//! Clears monsters' corpses away, and remembers the monsters that will come back.

use super::fighters::Fighters;
use crate::base::{Moment, Vec3};

#[derive(Debug)]
pub(super) struct MonsterRespawn {
    at: Moment,
    pub name: String,
    pub home: Vec3,
}

#[derive(Debug, Default)]
pub(super) struct MonsterRespawns(Vec<MonsterRespawn>);

impl MonsterRespawns {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn clear_corpses(&mut self, fighters: &mut Fighters, now: Moment) {
        let mut cleared = Vec::new();
        for monster in fighters.monsters() {
            // A corpse never goes in the tick of its death, of which the rules have yet to hear.
            if let (Some(template), Some(died_at)) = (monster.template(), monster.life.died_at)
                && now > died_at + template.corpse_seconds
            {
                cleared.push(monster.id);
                self.0.extend(template.respawn_seconds.map(|wait| MonsterRespawn {
                    at: died_at + wait,
                    name: monster.name.clone(),
                    home: monster.start.location,
                }));
            }
        }
        for id in cleared {
            fighters.remove(id);
        }
    }

    /// Each comes back as a new fighter.
    pub fn take_due(&mut self, now: Moment) -> Vec<MonsterRespawn> {
        self.0.extract_if(.., |respawn| now >= respawn.at).collect()
    }
}
