//! Things that lie on the ground until a player walks over them.

use std::sync::Arc;
use std::time::Duration;

use super::state::Loot;
use super::{CharacterRequest, EntityId, Fight, FightEvent, Fighter, Pickup};
use crate::base::Vec3;
use crate::gameplay::character::Change;
use crate::settings::combat::Combat;

const MAX_PICKUPS: usize = 256;
const LOOT_RETRY_PAUSE: Duration = Duration::from_secs(2);

impl Pickup {
    pub fn appearance(&self, pickup: EntityId) -> FightEvent {
        FightEvent::PickupAppeared { pickup, kind: self.name.clone(), location: self.location }
    }

    /// Loot stays for someone who has room for it, and can be gathered after the last blow too.
    fn can_go_to(&self, player: &Fighter, is_fighting: bool, combat: &Combat) -> bool {
        let Some(loot) = self.loot else { return is_fighting };
        player.character.as_ref().is_some_and(|it| it.is_idle())
            && player.character().is_some_and(|it| it.has_room_for(&self.name, loot.count, combat))
    }
}

impl Fight {
    pub fn spawn_pickup(&mut self, name: &str, location: Vec3) -> Result<EntityId, String> {
        let kind = self.combat.pickup(name)?.clone();
        self.add_pickup(Pickup { name: name.into(), location, kind, returns_at: None, loot: None })
    }

    pub fn drop_item(
        &mut self,
        item: &str,
        count: u32,
        location: Vec3,
    ) -> Result<EntityId, String> {
        self.combat.item(item)?;
        let loot = Some(Loot { count, expires: self.now + self.combat.loot_seconds });
        self.add_pickup(Pickup {
            name: item.into(),
            location,
            kind: Arc::default(),
            returns_at: None,
            loot,
        })
    }

    /// Puts loot back that could not be saved in its taker's bag, after a pause for the store.
    pub(super) fn return_loot(&mut self, request: &CharacterRequest) {
        let (Some(location), Change::Give { item, count }) = (request.loot_at, &request.change)
        else {
            return;
        };
        let returns_at = self.now + LOOT_RETRY_PAUSE;
        let loot = Loot { count: *count as u32, expires: returns_at + self.combat.loot_seconds };
        let pickup = Pickup {
            name: item.clone(),
            location,
            kind: Arc::default(),
            returns_at: Some(returns_at),
            loot: Some(loot),
        };
        let id = self.new_id();
        self.pickups.insert(id, pickup);
    }

    pub(super) fn drop_loot_of(&mut self, id: EntityId) {
        let dead = self.get(id).and_then(|it| Some((it.template()?.clone(), it.body.location)));
        let Some((template, location)) = dead else { return };
        for (item, &chance) in &template.drops {
            if self.rng.f32() < chance {
                // With too many pickups about, nothing is dropped.
                let _ = self.drop_item(item, 1, location);
            }
        }
    }

    fn add_pickup(&mut self, pickup: Pickup) -> Result<EntityId, String> {
        if self.pickups.len() >= MAX_PICKUPS {
            return Err(format!("a match can have {MAX_PICKUPS} pickups"));
        }
        let id = self.new_id();
        self.events.push(pickup.appearance(id));
        self.pickups.insert(id, pickup);
        Ok(id)
    }

    /// Of several players within reach, the nearest gets it.
    pub(super) fn update_pickups(&mut self) {
        let (now, mut taken) = (self.now, Vec::new());
        self.pickups.retain(|&id, pickup| {
            if pickup.returns_at.is_some() {
                if pickup.returns_at.take_if(|at| now >= *at).is_some() {
                    self.events.push(pickup.appearance(id));
                }
                return true;
            }
            let distance = |player: &Fighter| player.body.location.distance(pickup.location);
            let can_take = |it: &&mut Fighter| {
                it.seat().is_some()
                    && it.is_active()
                    && distance(it) <= pickup.kind.radius
                    && pickup.can_go_to(it, self.is_fighting, &self.combat)
            };
            let nearest = self
                .fighters
                .values_mut()
                .filter(can_take)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let Some(taker) = nearest else { return pickup.loot.is_none_or(|it| now < it.expires) };
            if let (Some(loot), Some(character)) = (pickup.loot, &mut taker.character) {
                let change = Change::Give { item: pickup.name.clone(), count: loot.count.into() };
                let loot_at = Some(pickup.location);
                character.waiting.push(CharacterRequest { expected: None, change, loot_at });
            }
            let (kind, location) = (pickup.name.clone(), pickup.location);
            self.events.push(FightEvent::PickedUp {
                fighter: taker.id,
                pickup: id,
                kind,
                location,
            });
            taken.push((taker.id, pickup.kind.effects));
            pickup.returns_at = pickup.kind.respawn_seconds.map(|wait| now + wait);
            pickup.returns_at.is_some()
        });
        taken.into_iter().for_each(|(taker, effects)| self.apply(taker, &effects, None));
    }
}
