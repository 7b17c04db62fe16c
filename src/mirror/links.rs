//! Which actors show which entity.

use std::collections::{BTreeMap, BTreeSet};

use super::{CommandError, Target};
use crate::base::IdMap;
use crate::settings::config::{AvatarId, GroupId, SeatId};
use crate::settings::profile::ActorKind;
use crate::sim::{EntityId, Fighter};
use crate::ue3::wire::WireFormat;
use crate::world::{Actor, ActorId, Viewer, World};

/// A player's number in the simulation is the number of its seat.
pub fn seat_of(fighter: &Fighter) -> Option<SeatId> {
    fighter.number().map(SeatId)
}

/// Who a seat's player is, beyond what the simulation knows.
#[derive(Clone, Debug)]
pub struct Identity {
    pub fighter: EntityId,
    pub avatar: Option<AvatarId>,
    pub group: Option<GroupId>,
    /// The name of the character's look, as applied to the pawn and the player info.
    pub look: Option<String>,
    /// The character's choice for each part, which goes on top of the look.
    pub parts: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct SeatActors {
    pub identity: Identity,
    pub viewer: Viewer,
    pub ping: u16,
    pub info: ActorId,
    pub pawn: ActorId,
    /// Only a client that has joined has one.
    pub controller: Option<ActorId>,
    /// The other actors that the seat owns.
    pub owned: BTreeSet<ActorId>,
    /// Its former pawns, the newest last.
    pub corpses: Vec<ActorId>,
}

impl SeatActors {
    /// The match state is no seat's.
    #[inline]
    pub fn actor(&self, kind: ActorKind) -> Option<ActorId> {
        match kind {
            ActorKind::MatchState => None,
            ActorKind::PlayerInfo => Some(self.info),
            ActorKind::Controller => self.controller,
            ActorKind::Pawn => Some(self.pawn),
        }
    }

    /// Its own two or three actors, and then the others that it owns.
    pub fn actors(&self) -> impl Iterator<Item = ActorId> {
        [self.info]
            .into_iter()
            .chain(self.controller)
            .chain([self.pawn])
            .chain(self.owned.iter().copied())
    }

    /// Whether the seat has a client, and that client may be sent the actor.
    #[inline]
    pub fn sees(&self, id: ActorId, actor: &Actor) -> bool {
        self.controller.is_some()
            && (actor.is_visible_to(&self.viewer) || id == self.pawn || id == self.info)
    }
}

#[derive(Debug, Default)]
pub struct Links {
    pub match_state: ActorId,
    /// The highest avatar id that can be sent.
    last_avatar_id: u32,
    seats: IdMap<SeatId, SeatActors>,
    /// The actors of monsters, projectiles and the like. Each goes when its entity does.
    followers: BTreeMap<EntityId, ActorId>,
    /// The actors for which a prop was made. Each prop goes when its actor does.
    props: BTreeMap<EntityId, ActorId>,
}

impl Links {
    pub(super) fn new(wire: &WireFormat) -> Self {
        let last_avatar_id = (1 << wire.id_bits.min(31)) - 1;
        Self { last_avatar_id, ..Self::default() }
    }

    /// A fighter that has come without an avatar id gets one from the top of the range, far from
    /// those that hosts and the lobby give out.
    pub fn avatar_id(&self, fighter: &Fighter) -> AvatarId {
        let own = seat_of(fighter).and_then(|seat| self.seat(seat)?.identity.avatar);
        let offset = fighter.id.0 % (self.last_avatar_id / 2 + 1);
        own.unwrap_or(AvatarId((self.last_avatar_id - offset) as i32))
    }

    #[inline]
    pub fn seat(&self, id: SeatId) -> Option<&SeatActors> {
        self.seats.get(id)
    }

    pub fn seats(&self) -> impl Iterator<Item = &SeatActors> {
        self.seats.values().iter()
    }

    /// A player's actor of that kind. Of any other fighter, the pawn is the actor that follows it.
    pub fn actor_of(&self, fighter: &Fighter, kind: ActorKind) -> Option<ActorId> {
        match seat_of(fighter) {
            Some(seat) => self.seat(seat)?.actor(kind),
            None => self.follower(fighter.id).filter(|_| kind == ActorKind::Pawn),
        }
    }

    pub fn check_seat(&self, id: SeatId) -> Result<(), CommandError> {
        self.seat(id)
            .map(drop)
            .ok_or_else(|| CommandError::Invalid(format!("there is no seat {}", id.0)))
    }

    pub fn find(
        &self,
        Target { actor, seat, id }: Target,
        world: &World,
    ) -> Result<ActorId, CommandError> {
        seat.map_or(Ok(()), |seat| self.check_seat(seat))?;
        match (id, actor, seat) {
            (Some(id), ..) => world
                .find(id)
                .ok_or_else(|| CommandError::NotFound(format!("there is no actor {id}"))),
            (_, Some(ActorKind::MatchState), _) => Ok(self.match_state),
            (_, Some(kind), Some(seat)) => {
                let missing =
                    || CommandError::Invalid(format!("that seat has no {} now", kind.word()));
                self.seat(seat).and_then(|actors| actors.actor(kind)).ok_or_else(missing)
            }
            (_, Some(kind), None) => {
                Err(CommandError::Invalid(format!("say with `seat` whose {} it is", kind.word())))
            }
            (None, None, _) => Err(CommandError::invalid("say which actor")),
        }
    }

    pub fn follower(&self, entity: EntityId) -> Option<ActorId> {
        self.followers.get(&entity).copied()
    }

    pub(super) fn follower_or_prop(&self, entity: EntityId) -> Option<ActorId> {
        self.follower(entity).or_else(|| self.props.get(&entity).copied())
    }

    pub fn followers(&self) -> impl Iterator<Item = (EntityId, ActorId)> {
        self.followers.iter().map(|(&entity, &actor)| (entity, actor))
    }

    pub(super) fn props(&self) -> impl Iterator<Item = EntityId> {
        self.props.keys().copied()
    }

    pub(super) fn seat_mut(&mut self, id: SeatId) -> Option<&mut SeatActors> {
        self.seats.get_mut(id)
    }

    pub(super) fn add_seat(&mut self, actors: SeatActors) {
        self.seats.insert(actors.viewer.seat, actors);
    }

    pub(super) fn remove_seat(&mut self, id: SeatId) -> Option<SeatActors> {
        self.seats.remove(id)
    }

    pub(super) fn add(
        &mut self,
        actor: ActorId,
        entity: EntityId,
        is_prop: bool,
        owner: Option<SeatId>,
    ) {
        if is_prop { &mut self.props } else { &mut self.followers }.insert(entity, actor);
        if let Some(seat) = owner.and_then(|id| self.seat_mut(id)) {
            seat.owned.insert(actor);
        }
    }

    /// Returns whether the entity was a prop.
    pub(super) fn remove(
        &mut self,
        actor: ActorId,
        entity: EntityId,
        owner: Option<SeatId>,
    ) -> bool {
        if let Some(seat) = owner.and_then(|id| self.seat_mut(id)) {
            seat.owned.remove(&actor);
        }
        self.followers.remove(&entity);
        self.props.remove(&entity).is_some()
    }
}
