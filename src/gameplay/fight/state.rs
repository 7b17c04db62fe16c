//! The state of one match's fight.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use indexmap::IndexMap;

use super::brain::Brain;
use super::{CharacterQuery, EntityId, FightEvent, Fighter, Outcome, Role, Side, Sides, Use};
use crate::base::{Moment, Vec3, prefetch};
use crate::settings::combat::{Combat, PickupKind};
use crate::settings::config::{SeatId, TeamId};
use crate::world::Body;

/// Places count as equally near up to this multiple of the nearest one's distance.
const PLACE_SPREAD: f32 = 1.5;

/// It follows its target, so only the target's death makes it miss.
#[derive(Debug)]
pub struct Projectile {
    pub by: Use,
    pub body: Body,
    pub(super) expires: Moment,
}

#[derive(Debug)]
pub struct Pickup {
    pub name: String,
    pub location: Vec3,
    pub(super) kind: Arc<PickupKind>,
    /// `None` while it lies there.
    pub(super) returns_at: Option<Moment>,
    /// Set if it is the item of its name, which goes into a bag.
    pub(super) loot: Option<Loot>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Loot {
    pub count: u32,
    pub expires: Moment,
}

#[derive(Debug)]
pub(super) struct MonsterRespawn {
    pub at: Moment,
    pub name: String,
    pub home: Vec3,
}

/// Keep `now` and the people's bodies up to date, and [`Fight::tick`] it. After anything that may
/// have changed it, [`Fight::take_events`].
#[derive(Debug)]
pub struct Fight {
    pub now: Moment,
    /// Shared with other matches, until a script defines an ability.
    pub combat: Arc<Combat>,
    pub rng: Rng,
    /// From 1. Zero before the fight has begun.
    pub round: u32,
    /// Whether a round is on, without which no ability can be used.
    pub is_fighting: bool,
    pub rounds_won: BTreeMap<Side, u32>,
    pub outcome: Option<Outcome>,
    pub projectiles: BTreeMap<EntityId, Projectile>,
    /// With one team, its players are each other's enemies.
    pub has_one_team: bool,
    sides: Sides,
    pub(super) fighters: IndexMap<EntityId, Fighter, foldhash::fast::FixedState>,
    pub(super) pickups: BTreeMap<EntityId, Pickup>,
    pub(super) monster_respawns: Vec<MonsterRespawn>,
    pub(super) next_round_at: Option<Moment>,
    pub(super) events: Vec<FightEvent>,
    pub(super) queries: Vec<(EntityId, CharacterQuery)>,
    last_id: EntityId,
}

impl Fight {
    pub fn new(combat: Arc<Combat>, rng: Rng, now: Moment) -> Self {
        Self {
            now,
            combat,
            rng,
            round: 0,
            is_fighting: false,
            rounds_won: BTreeMap::new(),
            outcome: None,
            projectiles: BTreeMap::new(),
            has_one_team: false,
            sides: Sides::Teams,
            fighters: IndexMap::default(),
            pickups: BTreeMap::new(),
            monster_respawns: Vec::new(),
            next_round_at: None,
            events: Vec::new(),
            queries: Vec::new(),
            last_id: EntityId(0),
        }
    }

    pub(super) fn new_id(&mut self) -> EntityId {
        self.last_id.0 += 1;
        self.last_id
    }

    /// Also one that has just been removed.
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&Fighter> {
        self.fighters.get(&id)
    }

    #[inline]
    pub fn prefetch(&self) {
        self.fighters.values().for_each(prefetch);
    }

    /// For what no client is shown. Otherwise use [`Fight::change`].
    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut Fighter> {
        self.fighters.get_mut(&id)
    }

    /// Also tells the rules, once however often it is called before they hear of it.
    pub fn change(&mut self, id: EntityId) -> Option<&mut Fighter> {
        let fighter = self.fighters.get_mut(&id)?;
        if !std::mem::replace(&mut fighter.is_change_noted, true) {
            self.events.push(FightEvent::Changed(id));
        }
        Some(fighter)
    }

    /// In the order of their arrival.
    pub fn fighters(&self) -> impl Iterator<Item = &Fighter> + Clone {
        self.fighters.values().filter(|fighter| !fighter.is_removed)
    }

    pub fn players(&self) -> impl Iterator<Item = &Fighter> + Clone {
        self.fighters().filter(|fighter| fighter.seat().is_some())
    }

    pub fn monsters(&self) -> impl Iterator<Item = &Fighter> {
        self.fighters().filter(|fighter| fighter.seat().is_none())
    }

    /// Those that lie there now.
    pub fn pickups(&self) -> impl Iterator<Item = (EntityId, &Pickup)> {
        self.pickups.iter().filter(|(_, it)| it.returns_at.is_none()).map(|(id, it)| (*id, it))
    }

    /// `None` for what cannot be seen any more.
    pub fn body_of(&self, id: EntityId) -> Option<Body> {
        let fighter = self.get(id).filter(|it| !it.is_removed).map(|it| it.body);
        let pickup = || self.pickups.get(&id).filter(|it| it.returns_at.is_none());
        fighter
            .or_else(|| Some(self.projectiles.get(&id)?.body))
            .or_else(|| Some(Body::at_rest(pickup()?.location, 0)))
    }

    pub fn nearest_enemy(&self, of: &Fighter) -> Option<&Fighter> {
        let enemies = self.fighters().filter(|it| it.is_active() && it.side != of.side);
        enemies.min_by(|a, b| of.distance_to(a).total_cmp(&of.distance_to(b)))
    }

    pub fn winners(&self, outcome: &Outcome) -> impl Iterator<Item = &Fighter> {
        self.players().filter(|it| it.is_in_play && Some(it.side) == outcome.winner)
    }

    /// Any at random. With a `distance`, one of the nearest that are that far from every player.
    pub fn choose_place(&mut self, places: Vec<Vec3>, distance: Option<f32>) -> Vec3 {
        let Some(wanted) = distance else { return self.rng.choice(places).unwrap_or_default() };
        let players: Vec<_> =
            self.players().filter(|it| it.is_active()).map(|it| it.body.location).collect();
        let gap = |place: Vec3| {
            players.iter().map(|it| it.distance(place)).reduce(f32::min).unwrap_or(wanted)
        };
        let mut places: Vec<_> = places.into_iter().map(|place| (gap(place), place)).collect();
        let least = places.iter().map(|it| it.0).fold(0.0, f32::max).min(wanted);
        places.retain(|(gap, _)| *gap >= least);
        let nearest = places.iter().map(|it| it.0).fold(f32::MAX, f32::min);
        places.retain(|(gap, _)| *gap <= nearest * PLACE_SPREAD);
        self.rng.choice(places).unwrap_or_default().1
    }

    pub fn add_player(&mut self, name: String, role: Role, start: Body, is_bot: bool) -> EntityId {
        let id = self.new_id();
        let mut fighter = Fighter::new(id, name, role, start);
        (fighter.base_health, fighter.hotbar) = (self.combat.health, self.combat.hotbar.clone());
        (fighter.is_in_play, fighter.brain) = (is_bot, is_bot.then(Brain::default));
        fighter.side = side_of(&fighter.role, self.sides);
        self.fighters.insert(id, fighter);
        self.change(id);
        id
    }

    pub fn set_team(&mut self, id: EntityId, seat: SeatId, team: TeamId) {
        let (role, sides) = (Role::Player { seat, team }, self.sides);
        if let Some(fighter) = self.change(id) {
            (fighter.side, fighter.role) = (side_of(&role, sides), role);
        }
    }

    pub fn sides(&self) -> Sides {
        self.sides
    }

    pub fn set_sides(&mut self, sides: Sides) {
        let sides =
            if sides == Sides::Teams && self.has_one_team { Sides::FreeForAll } else { sides };
        self.sides = sides;
        for id in self.ids() {
            self.change(id).into_iter().for_each(|it| it.side = side_of(&it.role, sides));
        }
    }

    /// Takes other numbers. Wounds, charges, cooldowns and scores stay as they are, and so does a
    /// maximum or a hotbar that a script has set.
    pub fn set_combat(&mut self, combat: Arc<Combat>) {
        for fighter in self.fighters.values_mut() {
            let (health, hotbar) = usual_for(&fighter.role, &self.combat);
            let (has_usual_health, has_usual_hotbar) =
                (fighter.base_health == health, fighter.hotbar == hotbar);
            if let (Role::Monster(template), Some(new)) =
                (&mut fighter.role, combat.monsters.get(&fighter.name))
            {
                (*template, fighter.ground_speed) = (new.clone(), new.speed);
            }
            let (health, hotbar) = usual_for(&fighter.role, &combat);
            if has_usual_health {
                fighter.base_health = health;
            }
            if has_usual_hotbar {
                fighter.hotbar = hotbar.into();
            }
        }
        for pickup in self.pickups.values_mut().filter(|it| it.loot.is_none()) {
            combat.pickups.get(&pickup.name).into_iter().for_each(|it| pickup.kind = it.clone());
        }
        self.combat = combat;
    }

    /// One that names an ability which is gone becomes the usual one again, or the character's.
    pub fn mend_hotbars(&mut self) {
        for fighter in
            self.fighters.values_mut().filter(|it| self.combat.check_hotbar(&it.hotbar).is_err())
        {
            fighter.hotbar = usual_for(&fighter.role, &self.combat).1.into();
            fighter.has_hotbar_from_script = false;
        }
        self.ids().into_iter().for_each(|id| self.follow_character(id));
    }

    /// Takes a fighter, a projectile or a pickup away for good.
    pub fn remove(&mut self, id: EntityId) {
        self.fighters.entry(id).and_modify(|fighter| fighter.is_removed = true);
        self.projectiles.remove(&id);
        self.pickups.remove(&id);
    }

    /// Call it when no event that names a removed fighter is waiting.
    pub fn forget_removed(&mut self) {
        self.fighters.retain(|_, fighter| !fighter.is_removed);
    }

    /// Changes come last, so that a handler of one sees their sum.
    pub fn take_events(&mut self) -> impl Iterator<Item = FightEvent> {
        self.events.sort_by_key(|event| matches!(event, FightEvent::Changed(_)));
        self.events.drain(..).inspect(|event| {
            if let FightEvent::Changed(id) = event {
                self.fighters.entry(*id).and_modify(|fighter| fighter.is_change_noted = false);
            }
        })
    }

    pub(super) fn ids(&self) -> Vec<EntityId> {
        self.fighters().map(|fighter| fighter.id).collect()
    }
}

/// The maximum health and the hotbar.
fn usual_for<'a>(role: &'a Role, combat: &'a Combat) -> (u32, &'a [String]) {
    match role {
        Role::Player { .. } => (combat.health, &combat.hotbar),
        Role::Monster(template) => (template.health, &template.abilities),
    }
}

fn side_of(role: &Role, sides: Sides) -> Side {
    match (role, sides) {
        (Role::Monster(_), _) => Side::MONSTERS,
        (Role::Player { team, .. }, Sides::Teams) => Side(team.0.into()),
        (Role::Player { seat, .. }, Sides::FreeForAll) => Side(seat.0 as i32),
        (Role::Player { .. }, Sides::Together) => Side(0),
    }
}
