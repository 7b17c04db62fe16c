//! Things that a player takes by walking over them, and holds until they fall, such as a flag.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use serde::Deserialize;

use super::fighters::{Fighters, nearest};
use super::mover::Mover;
use super::uses::Conditions;
use super::{EntityId, Fighter, Footing, Side, SimEvent};
use crate::base::{Body, Moment, Seconds, Vec3};
use crate::settings::combat::{distance, within};

const MAX_CARRIABLES: usize = 64;
/// Whoever has dropped a thing stands on it, and would otherwise have it again at once.
const RETAKE_PAUSE: Duration = Duration::from_secs(2);

/// `docs/scripting.md` explains each key.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CarryTerms {
    pub side: Option<Side>,
    pub radius: f32,
    pub slow: f32,
    pub return_seconds: Seconds,
    pub away_seconds: Option<Seconds>,
}

impl Default for CarryTerms {
    fn default() -> Self {
        let return_seconds = Seconds::new(30);
        Self { side: None, radius: 80.0, slow: 0.0, return_seconds, away_seconds: None }
    }
}

#[derive(Clone, Copy, Debug)]
enum State {
    Home,
    /// It stays with one life, and with one side.
    Carried {
        by: EntityId,
        life_number: u32,
        side: Side,
    },
    Dropped {
        by: EntityId,
        at: Moment,
    },
}

#[derive(Debug)]
pub struct Carriable {
    pub name: String,
    pub home: Vec3,
    pub terms: CarryTerms,
    pub(super) mover: Mover,
    state: State,
    left_home_at: Moment,
    last_side: Option<Side>,
    /// A side that has kept it away for too long cannot take it before this. It could else wait at
    /// the thing's home, and never part with it.
    last_side_barred_until: Moment,
}

impl Carriable {
    pub fn new(name: String, home: Vec3, terms: CarryTerms) -> Result<Self, String> {
        distance("radius", terms.radius)?;
        within("slow", terms.slow, 0.0, 1.0)?;
        let mover = Mover::new(Body::at_rest(home, 0));
        Ok(Self {
            name,
            home,
            terms,
            mover,
            state: State::Home,
            left_home_at: Moment::START,
            last_side: None,
            last_side_barred_until: Moment::START,
        })
    }

    pub fn location(&self) -> Vec3 {
        self.mover.location()
    }

    pub fn carrier(&self) -> Option<EntityId> {
        if let State::Carried { by, .. } = self.state { Some(by) } else { None }
    }

    pub fn is_home(&self) -> bool {
        matches!(self.state, State::Home)
    }

    fn is_long_away(&self, now: Moment) -> bool {
        !self.is_home()
            && self.terms.away_seconds.is_some_and(|most| now >= self.left_home_at + most)
    }

    fn is_abandoned(&self, Conditions { now, ground, .. }: Conditions) -> bool {
        let State::Dropped { at, .. } = self.state else { return false };
        now >= at + self.terms.return_seconds || self.location().z < ground.kill_z
    }

    fn is_barred_to(&self, side: Side, now: Moment) -> bool {
        self.last_side == Some(side) && now < self.last_side_barred_until
    }

    /// Its own side can only send it home, and nobody carries two.
    fn is_touched_by(
        &self,
        player: &Fighter,
        carriers: &[EntityId],
        conditions: Conditions,
    ) -> bool {
        let has_use_for_it = match self.state {
            State::Carried { .. } => false,
            _ if Some(player.side) == self.terms.side => !self.is_home(),
            _ if self.is_barred_to(player.side, conditions.now) => false,
            State::Dropped { by, at } if by == player.id && conditions.now < at + RETAKE_PAUSE => {
                false
            }
            _ => !carriers.contains(&player.id),
        };
        has_use_for_it
            && player.location().distance(self.location()) <= self.terms.radius
            && player.is_active()
            && player.is_present
            && !player.is_stunned()
            && conditions.ground.has_sight(player.location(), self.location())
    }

    fn set_state(&mut self, state: State, fighters: &mut Fighters) {
        if let Some(former) = self.carrier().and_then(|id| fighters.change(id)) {
            former.burden = 0.0;
        }
        self.state = state;
        if let Some(carrier) = self.carrier().and_then(|id| fighters.change(id)) {
            carrier.burden = self.terms.slow;
        }
    }

    /// It falls from where it was last carried. So a carrier who leaps out of the world, and is put
    /// back at their start, does not bring it there.
    fn drop(&mut self, id: EntityId, fighters: &mut Fighters, conditions: Conditions) {
        let Some(by) = self.carrier() else { return };
        self.set_state(State::Dropped { by, at: conditions.now }, fighters);
        let location = Footing::after_push().resting_place(self.location(), conditions.ground);
        self.mover.move_to(Body::at_rest(location, 0));
        fighters.emit(SimEvent::Dropped { fighter: by, carriable: id });
    }

    fn send_home(&mut self, id: EntityId, fighters: &mut Fighters) {
        if !self.is_home() {
            self.set_state(State::Home, fighters);
            self.mover.teleport(Body::at_rest(self.home, 0));
            fighters.emit(SimEvent::Returned(id));
        }
    }

    fn follow_carrier(&mut self, id: EntityId, fighters: &mut Fighters, conditions: Conditions) {
        let State::Carried { by, life_number, side } = self.state else { return };
        let holds_on = |carrier: &&Fighter| {
            carrier.is_present && carrier.life_number == life_number && carrier.side == side
        };
        match fighters.active(by).filter(holds_on) {
            Some(carrier) => self.mover.move_to(Body {
                velocity: carrier.body().velocity,
                ..Body::at_rest(carrier.location(), 0)
            }),
            None => self.drop(id, fighters, conditions),
        }
    }
}

#[derive(Debug, Default)]
pub struct Carriables(pub(super) BTreeMap<EntityId, Carriable>);

impl Carriables {
    pub fn get(&self, id: EntityId) -> Option<&Carriable> {
        self.0.get(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Carriable)> {
        self.0.iter().map(|(&id, carriable)| (id, carriable))
    }

    pub fn carried_by(&self, fighter: EntityId) -> Option<EntityId> {
        self.iter().find(|(_, carriable)| carriable.carrier() == Some(fighter)).map(|(id, _)| id)
    }

    pub(super) fn insert(&mut self, id: EntityId, carriable: Carriable) -> Result<(), String> {
        if self.0.len() >= MAX_CARRIABLES {
            return Err(format!("a match can have {MAX_CARRIABLES} carriables"));
        }
        self.0.insert(id, carriable);
        Ok(())
    }

    pub(super) fn remove(&mut self, id: EntityId, fighters: &mut Fighters) {
        if let Some(mut removed) = self.0.remove(&id) {
            removed.set_state(State::Home, fighters);
        }
    }

    pub fn send_home(&mut self, id: EntityId, fighters: &mut Fighters) {
        if let Some(carriable) = self.0.get_mut(&id) {
            carriable.send_home(id, fighters);
        }
    }

    pub(super) fn drop(&mut self, id: EntityId, fighters: &mut Fighters, conditions: Conditions) {
        if let Some(carriable) = self.0.get_mut(&id) {
            carriable.drop(id, fighters, conditions);
        }
    }

    /// Of several players within reach of a carriable, the nearest touches it.
    #[inline]
    pub(super) fn update(
        &mut self,
        fighters: &mut Fighters,
        conditions: Conditions,
        rng: &mut Rng,
    ) {
        for (&id, carriable) in &mut self.0 {
            carriable.follow_carrier(id, fighters, conditions);
            if carriable.is_long_away(conditions.now) {
                carriable.last_side_barred_until = conditions.now + carriable.terms.return_seconds;
                carriable.send_home(id, fighters);
            } else if carriable.is_abandoned(conditions) {
                carriable.send_home(id, fighters);
            }
        }
        let mut carriers: Vec<_> = self.0.values().filter_map(Carriable::carrier).collect();
        for (&id, carriable) in self.0.iter_mut().filter(|_| conditions.is_fighting) {
            let touching = fighters
                .players()
                .filter(|player| carriable.is_touched_by(player, &carriers, conditions));
            let Some(&Fighter { id: by, life_number, side, .. }) =
                nearest(touching, carriable.location(), rng)
            else {
                continue;
            };
            if Some(side) == carriable.terms.side {
                carriable.send_home(id, fighters);
                continue;
            }
            if carriable.is_home() {
                carriable.left_home_at = conditions.now;
            }
            carriable.last_side = Some(side);
            carriable.last_side_barred_until = Moment::START;
            carriable.set_state(State::Carried { by, life_number, side }, fighters);
            carriers.push(by);
            fighters.emit(SimEvent::Taken { fighter: by, carriable: id });
        }
    }
}
