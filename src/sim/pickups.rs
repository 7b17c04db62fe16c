//! Things that lie on the ground until a player walks over them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use smallvec::SmallVec;

use super::character::Change;
use super::characters::{Characters, Origin, Request};
use super::effect::Effect;
use super::fighters::{Fighters, nearest};
use super::impacts::Impacts;
use super::mover::Mover;
use super::statuses::Cause;
use super::uses::Conditions;
use super::{EntityId, Fighter, SimEvent};
use crate::base::{Body, Moment, Vec3};
use crate::settings::combat::{Combat, PickupKind};
use crate::settings::config::MAX_SEATS;

const MAX_PICKUPS: usize = 256;
/// Loot that could not be saved in its taker's bag is back after this pause for the store.
const LOOT_RETRY_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
struct Loot {
    count: u32,
    expires: Moment,
}

#[derive(Debug)]
pub struct Pickup {
    pub name: String,
    mover: Mover,
    kind: Arc<PickupKind>,
    /// `None` while it lies there.
    returns_at: Option<Moment>,
    /// Loot is the item of the pickup's name, and goes into a bag.
    loot: Option<Loot>,
}

impl Pickup {
    pub(super) fn new(name: &str, kind: Arc<PickupKind>, location: Vec3) -> Self {
        let mover = Mover::new(Body::at_rest(location, 0));
        Self { name: name.into(), mover, kind, returns_at: None, loot: None }
    }

    pub(super) fn loot(item: &str, count: u32, location: Vec3, expires: Moment) -> Self {
        Self { loot: Some(Loot { count, expires }), ..Self::new(item, Arc::default(), location) }
    }

    pub fn location(&self) -> Vec3 {
        self.mover.location()
    }

    /// `"loot"` goes into a bag, a `"boon"` acts at once, and a `"token"` is for the mode to judge.
    pub fn purpose(&self) -> &'static str {
        match self.loot {
            Some(_) => "loot",
            None if self.kind.effects == Default::default() => "token",
            None => "boon",
        }
    }

    pub fn appearance(&self, pickup: EntityId) -> SimEvent {
        SimEvent::PickupAppeared { pickup, kind: self.name.clone(), location: self.location() }
    }

    /// Loot stays for someone who has room for it, and can be gathered after the last blow too.
    fn can_go_to(&self, player: &Fighter, characters: &Characters, conditions: Conditions) -> bool {
        let has_room = |loot: Loot| {
            let combat = conditions.rulebook.combat();
            let bag = characters.get(player.id).filter(|_| characters.is_idle(player.id));
            bag.is_some_and(|character| character.has_room_for(&self.name, loot.count, combat))
        };
        !player.is_stunned()
            && self.loot.map_or(conditions.is_fighting, has_room)
            && conditions.ground.has_sight(player.location(), self.location())
    }
}

#[derive(Debug, Default)]
pub struct Pickups(BTreeMap<EntityId, Pickup>);

impl Pickups {
    /// The pickups that lie there now.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Pickup)> {
        self.0
            .iter()
            .filter(|(_, pickup)| pickup.returns_at.is_none())
            .map(|(&id, pickup)| (id, pickup))
    }

    pub(super) fn mover(&self, id: EntityId) -> Option<&Mover> {
        self.0.get(&id).filter(|pickup| pickup.returns_at.is_none()).map(|pickup| &pickup.mover)
    }

    pub(super) fn mover_mut(&mut self, id: EntityId) -> Option<&mut Mover> {
        self.0.get_mut(&id).map(|pickup| &mut pickup.mover)
    }

    pub(super) fn movers_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut Mover)> {
        self.0.iter_mut().map(|(&id, pickup)| (id, &mut pickup.mover))
    }

    pub(super) fn insert(&mut self, id: EntityId, pickup: Pickup) -> Result<SimEvent, String> {
        if self.0.len() >= MAX_PICKUPS {
            return Err(format!("a match can have {MAX_PICKUPS} pickups"));
        }
        Ok(self.0.entry(id).or_insert(pickup).appearance(id))
    }

    /// Puts loot back on the ground, however many pickups there are.
    pub(super) fn put_back(
        &mut self,
        id: EntityId,
        request: &Request,
        combat: &Combat,
        now: Moment,
    ) {
        if let (Origin::Loot(location), Change::Give { item, count }) =
            (request.origin, &request.change)
        {
            let returns_at = now + LOOT_RETRY_PAUSE;
            let loot =
                Pickup::loot(item, *count as u32, location, returns_at + combat.loot_seconds);
            self.0.insert(id, Pickup { returns_at: Some(returns_at), ..loot });
        }
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        self.0.remove(&id);
    }

    pub(super) fn adopt(&mut self, combat: &Combat) {
        for pickup in self.0.values_mut().filter(|pickup| pickup.loot.is_none()) {
            if let Some(kind) = combat.pickups.get(&pickup.name) {
                pickup.kind = kind.clone();
            }
        }
    }

    /// Of several players within reach of a pickup, the nearest gets it.
    #[inline]
    pub(super) fn update(
        &mut self,
        fighters: &mut Fighters,
        characters: &mut Characters,
        impacts: &mut Impacts,
        conditions: Conditions,
        rng: &mut Rng,
    ) {
        if self.0.is_empty() {
            return;
        }
        let now = conditions.now;
        let active = fighters.players().filter(|player| player.is_active());
        let places: SmallVec<[_; MAX_SEATS]> =
            active.map(|player| (player.id, player.location())).collect();
        self.0.retain(|&id, pickup| {
            if pickup.returns_at.is_some() {
                if pickup.returns_at.take_if(|at| now >= *at).is_some() {
                    fighters.emit(pickup.appearance(id));
                }
                return true;
            }
            let location = pickup.location();
            let reach = pickup.kind.radius.powi(2);
            let near = places.iter().filter(|(_, place)| place.distance_squared(location) <= reach);
            let near = near.filter_map(|(player, _)| fighters.get(*player));
            let able = near.filter(|player| pickup.can_go_to(player, characters, conditions));
            let Some(taker) = nearest(able, location, rng) else {
                return pickup.loot.is_none_or(|loot| now < loot.expires);
            };
            if let Some(loot) = pickup.loot {
                let change = Change::Give { item: pickup.name.clone(), count: loot.count.into() };
                characters.request(
                    taker.id,
                    Request { expected: None, change, origin: Origin::Loot(location) },
                );
            }
            impacts.add_from(location, Cause::default(), taker, Effect::list(&pickup.kind.effects));
            let kind = pickup.name.clone();
            fighters.emit(SimEvent::PickedUp { fighter: taker.id, pickup: id, kind, location });
            pickup.returns_at = pickup.kind.respawn_seconds.map(|wait| now + wait);
            pickup.returns_at.is_some()
        });
    }
}
