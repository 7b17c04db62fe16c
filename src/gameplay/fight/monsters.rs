//! Spawns monsters, clears their corpses away, and brings them back.

use super::brain::Brain;
use super::state::MonsterRespawn;
use super::{EntityId, Fight, FightEvent, Fighter, Role};
use crate::base::Vec3;
use crate::world::Body;

const MAX_MONSTERS: usize = 256;

impl Fight {
    pub fn spawn_monster(&mut self, name: &str, home: Vec3) -> Result<EntityId, String> {
        let template = self.combat.monster(name)?.clone();
        if self.fighters.values().filter(|it| it.seat().is_none()).count()
            + self.monster_respawns.len()
            >= MAX_MONSTERS
        {
            return Err(format!("a match can have {MAX_MONSTERS} monsters"));
        }
        let (id, start) = (self.new_id(), Body::at_rest(home, 0));
        let monster = Fighter {
            is_in_play: true,
            ground_speed: template.speed,
            base_health: template.health,
            hotbar: template.abilities.clone(),
            brain: Some(Brain::default()),
            ..Fighter::new(id, name.into(), Role::Monster(template), start)
        };
        self.fighters.insert(id, monster);
        self.events.push(FightEvent::MonsterSpawned(id));
        self.change(id);
        Ok(id)
    }

    /// One that respawns comes back as a new fighter.
    pub(super) fn update_monsters(&mut self) {
        let now = self.now;
        for monster in self.fighters.values_mut().filter(|it| !it.is_removed) {
            let (Role::Monster(template), Some(died_at)) = (&monster.role, monster.life.died_at)
            else {
                continue;
            };
            // Never in the tick of its death, of which the rules have yet to hear.
            if now > died_at + template.corpse_seconds {
                monster.is_removed = true;
                self.monster_respawns.extend(template.respawn_seconds.map(|wait| MonsterRespawn {
                    at: died_at + wait,
                    name: monster.name.clone(),
                    home: monster.start.location,
                }));
            }
        }
        for due in self.monster_respawns.extract_if(.., |it| now >= it.at).collect::<Vec<_>>() {
            // It fails only if a reload has taken the template away.
            let _ = self.spawn_monster(&due.name, due.home);
        }
    }
}
