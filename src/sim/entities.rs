//! Everything in a match that has a body, found by one kind of id.

use super::ai::{Brain, Brains, Goal};
use super::carriables::{Carriable, Carriables};
use super::characters::Characters;
use super::entity::EntityIds;
use super::fighter::{Overrides, Role};
use super::fighters::Fighters;
use super::monsters::MonsterRespawns;
use super::mover::Mover;
use super::pickups::{Pickup, Pickups};
use super::projectiles::Projectiles;
use super::props::Props;
use super::zones::{Zone, Zones};
use super::{EntityId, Fighter, Refusal, Relocated, Rulebook, SimEvent, StatusEnd};
use crate::base::{Body, Facing, Vec3};
use crate::settings::stat::StatSet;

const MAX_MONSTERS: usize = 256;

/// What has changed of one entity.
#[derive(Clone, Copy, Debug)]
pub struct EntityChange {
    pub id: EntityId,
    /// The entity's number, if it is a player.
    pub player: Option<u32>,
    pub body: Option<Body>,
    pub stats: StatSet,
}

#[derive(Debug, Default)]
pub struct Entities {
    pub fighters: Fighters,
    pub projectiles: Projectiles,
    pub pickups: Pickups,
    pub zones: Zones,
    pub carriables: Carriables,
    pub(super) props: Props,
    pub(super) brains: Brains,
    pub(super) characters: Characters,
    pub(super) monster_respawns: MonsterRespawns,
    pub(super) ids: EntityIds,
}

impl Entities {
    /// `None` for what cannot be seen any more.
    pub fn body_of(&self, id: EntityId) -> Option<Body> {
        let fighter = self.fighters.get(id).filter(|fighter| !fighter.is_removed);
        let mover = fighter.map(|fighter| &fighter.mover).or_else(|| self.projectiles.mover(id));
        let mover = mover.or_else(|| self.pickups.mover(id)).or_else(|| self.props.mover(id));
        let mover = mover.or_else(|| Some(&self.carriables.get(id)?.mover));
        mover.or_else(|| Some(&self.zones.get(id)?.mover)).map(Mover::body)
    }

    pub fn brain(&self, id: EntityId) -> Option<&Brain> {
        self.brains.get(id)
    }

    /// The prop wanders if it is given a speed.
    pub fn add_prop(&mut self, body: Body, speed: Option<f32>) -> EntityId {
        let id = self.ids.next();
        self.props.insert(id, body, speed);
        id
    }

    pub fn add_zone(&mut self, zone: Zone) -> Result<EntityId, String> {
        let id = self.ids.next();
        self.zones.insert(id, zone).map(|()| id)
    }

    pub fn add_carriable(&mut self, carriable: Carriable) -> Result<EntityId, String> {
        let id = self.ids.next();
        self.carriables.insert(id, carriable)?;
        self.fighters.emit(SimEvent::CarriableAppeared(id));
        Ok(id)
    }

    pub fn set_goal(&mut self, bot: EntityId, goal: Option<Goal>) {
        self.brains.set_goal(bot, goal);
    }

    /// Without a `facing` the entity keeps its own.
    pub fn teleport(&mut self, id: EntityId, location: Vec3, facing: Option<Facing>) {
        let Some(before) = self.body_of(id) else { return };
        let body = Body { location, velocity: Vec3::ZERO, facing: facing.unwrap_or(before.facing) };
        if let Some(fighter) = self.fighters.get_mut(id) {
            fighter.teleport(body, Relocated::Placed);
        } else if let Some(mover) = (self.projectiles.mover_mut(id))
            .or_else(|| self.pickups.mover_mut(id))
            .or_else(|| self.props.mover_mut(id))
            .or_else(|| Some(&mut self.carriables.0.get_mut(&id)?.mover))
            .or_else(|| Some(&mut self.zones.0.get_mut(&id)?.mover))
        {
            mover.teleport(body);
        }
    }

    /// Returns false for anything but a prop at rest, as all else moves by itself.
    pub fn set_velocity(&mut self, id: EntityId, velocity: Vec3) -> bool {
        let is_at_rest = self.props.is_at_rest(id);
        if is_at_rest && let Some(mover) = self.props.mover_mut(id) {
            mover.move_to(Body { velocity, ..mover.body() });
        }
        is_at_rest
    }

    /// Sets the speed that a fighter or a prop has when it is not slowed.
    pub fn set_speed(&mut self, id: EntityId, speed: f32) {
        let speed = speed.max(1.0);
        self.props.set_speed(id, speed);
        if self.fighters.get(id).is_some_and(|fighter| fighter.base_speed != speed)
            && let Some(fighter) = self.fighters.change(id)
        {
            fighter.base_speed = speed;
        }
    }

    /// Takes an entity of any kind away for good.
    pub fn remove(&mut self, id: EntityId) {
        self.fighters.remove(id);
        self.characters.remove(id);
        self.projectiles.remove(id);
        self.pickups.remove(id);
        self.props.remove(id);
        self.zones.0.remove(&id);
        self.carriables.remove(id, &mut self.fighters);
    }

    /// Call it when no event that names a removed fighter is waiting.
    #[inline]
    pub fn forget_removed(&mut self) {
        self.fighters.forget_removed();
    }

    /// Adds to `changes` each entity whose body or stats have changed since the last call.
    #[inline]
    pub fn take_changes(&mut self, changes: &mut Vec<EntityChange>) {
        for fighter in self.fighters.iter_mut() {
            let body = fighter.mover.take_change();
            let stats = fighter.take_changed_stats();
            if body.is_some() || !stats.is_empty() {
                changes.push(EntityChange {
                    id: fighter.id,
                    player: fighter.number(),
                    body,
                    stats,
                });
            }
        }
        let carriables = self.carriables.0.iter_mut().map(|(&id, own)| (id, &mut own.mover));
        let zones = self.zones.0.iter_mut().map(|(&id, zone)| (id, &mut zone.mover));
        let movers = self.projectiles.movers_mut().chain(self.pickups.movers_mut());
        let movers = movers.chain(carriables).chain(zones);
        let moved = movers.filter_map(|(id, mover)| Some((id, mover.take_change()?)));
        for (id, body) in moved.chain(self.props.take_changes()) {
            changes.push(EntityChange {
                id,
                player: None,
                body: Some(body),
                stats: StatSet::default(),
            });
        }
    }

    /// The stats of one fighter that have changed since they were last taken.
    pub fn take_changed_stats(&mut self, id: EntityId) -> StatSet {
        self.fighters.get_mut(id).map(Fighter::take_changed_stats).unwrap_or_default()
    }

    pub(super) fn spawn_monster(
        &mut self,
        name: &str,
        home: Vec3,
        rulebook: &Rulebook,
    ) -> Result<EntityId, String> {
        let template = rulebook.combat().monster(name)?;
        if self.fighters.monsters().count() + self.monster_respawns.count() >= MAX_MONSTERS {
            return Err(format!("a match can have {MAX_MONSTERS} monsters"));
        }
        let id = self.ids.next();
        let mut monster =
            Fighter::new(id, name.into(), Role::Monster(template.clone()), Body::at_rest(home, 0));
        monster.base_speed = template.speed;
        monster.refit(rulebook, None);
        self.fighters.insert(monster);
        self.fighters.emit(SimEvent::MonsterSpawned(id));
        self.brains.insert(id);
        Ok(id)
    }

    pub(super) fn add_pickup(&mut self, pickup: Pickup) -> Result<EntityId, String> {
        let id = self.ids.next();
        self.fighters.emit(self.pickups.insert(id, pickup)?);
        Ok(id)
    }

    /// Gives a fighter the health and the hotbar that the rulebook and its character now give it.
    pub(super) fn refit(&mut self, id: EntityId, rulebook: &Rulebook) {
        if let Some(fighter) = self.fighters.change(id) {
            fighter.refit(rulebook, self.characters.get(id));
        }
    }

    pub(super) fn change_overrides(
        &mut self,
        id: EntityId,
        rulebook: &Rulebook,
        change: impl FnOnce(&mut Overrides),
    ) {
        if let Some(fighter) = self.fighters.get_mut(id) {
            change(&mut fighter.overrides);
        }
        self.refit(id, rulebook);
    }

    /// Ends all that is under way, so that nothing that was begun in a round hurts anyone after it.
    pub(super) fn cease_fire(&mut self) {
        self.projectiles = Projectiles::default();
        self.monster_respawns = MonsterRespawns::default();
        for id in self.fighters.ids() {
            self.fighters.interrupt(id, Refusal::NotFighting);
            self.fighters
                .end_statuses(id, StatusEnd::Cleared, |active| active.status.kind.is_over_time());
        }
        for fighter in self.fighters.iter_mut() {
            fighter.respawn = None;
        }
    }

    /// Takes away all that belongs to one round: everything but the players and the props.
    pub(super) fn clear_round(&mut self) {
        self.pickups = Pickups::default();
        self.zones = Zones::default();
        self.brains.forget_goals();
        while let Some(&id) = self.carriables.0.keys().next() {
            self.carriables.remove(id, &mut self.fighters);
        }
        for id in self.fighters.monsters().map(|monster| monster.id).collect::<Vec<_>>() {
            self.fighters.remove(id);
        }
    }
}
