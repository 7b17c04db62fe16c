//! Finds each dossier and each arriving client a match and a seat.

use std::net::SocketAddr;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::seat::Claim;
use super::{
    ArenaId, BoundSettings, Control, Mail, Match, MatchEvent, MatchId, Phase, Seat, SeatId,
};
use crate::base::Moment;
use crate::base::text::{list, names, same};
use crate::settings::config::{GroupId, Reservation, SessionKey};
use crate::ue3::schema::Description;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeatRef {
    pub in_match: MatchId,
    pub seat: SeatId,
}

/// Where someone wants to play. Whatever is left out, the matchmaker chooses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Placement {
    pub in_match: Option<MatchId>,
    pub map: Option<String>,
    pub mode: Option<String>,
}

/// What a client presents at check-in.
#[derive(Debug)]
pub struct Ticket {
    pub key: Option<SessionKey>,
    pub name: Option<String>,
    pub group: Option<GroupId>,
    pub placement: Placement,
}

/// Worded for the client, which is told it after `FAILURE`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("WRONGSID")]
    WrongKey,
    #[error("FULL: the server is full")]
    Full,
    #[error("NOMAP: that map or mode is not hosted here; there is {0}")]
    NotHosted(String),
    #[error("there is no match {0}")]
    NoMatch(MatchId),
    #[error("that {0} is taken by another reservation")]
    Duplicate(&'static str),
    #[error("{0}")]
    BadReservation(String),
}

#[derive(Debug)]
pub struct Matchmaker {
    rules: Arc<BoundSettings>,
    seed: u64,
    /// Oldest first.
    matches: IndexMap<MatchId, Match, foldhash::fast::FixedState>,
    next_match: MatchId,
    next_arena: usize,
    max_matches: usize,
}

impl Matchmaker {
    pub fn new(rules: Arc<BoundSettings>, seed: u64) -> Self {
        let max_matches = rules.config.max_matches;
        Self {
            rules,
            seed,
            matches: IndexMap::default(),
            next_match: MatchId(1),
            next_arena: 0,
            max_matches,
        }
    }

    /// For replaying one recording: host that one match, or none.
    pub fn confine_to(&mut self, only: Option<(MatchId, ArenaId)>) {
        self.max_matches = usize::from(only.is_some());
        if let Some((id, arena)) = only {
            (self.next_match, self.next_arena) = (id, arena.0 % self.rules.arenas.len());
        }
    }

    pub fn matches(&self) -> impl Iterator<Item = &Match> {
        self.matches.values()
    }

    pub fn get(&self, id: MatchId) -> Option<&Match> {
        self.matches.get(&id)
    }

    pub fn get_mut(&mut self, id: MatchId) -> Option<&mut Match> {
        self.matches.get_mut(&id)
    }

    pub fn tick(&mut self, now: Moment, mail: &mut Mail) {
        self.matches.retain(|_, game| {
            game.tick(now, mail);
            game.world.digest();
            game.phase() != Phase::Closed
        });
    }

    pub fn end_tick(&mut self) {
        self.matches.values_mut().for_each(|game| game.world.end_tick());
    }

    /// Seats the whole party in one match, or nobody. `standing` reservations never expire.
    pub fn reserve(
        &mut self,
        party: &[Reservation],
        placement: &Placement,
        standing: bool,
        now: Moment,
        mail: &mut Mail,
    ) -> Result<Vec<SeatRef>, Refusal> {
        for (position, reservation) in party.iter().enumerate() {
            if let Some((_, reason)) = reservation.flaw() {
                return Err(Refusal::BadReservation(reason));
            }
            let mut others =
                self.seats().map(|(_, seat)| &seat.reservation).chain(&party[..position]);
            if let Some(key) = others.find_map(|other| other.clash(reservation)) {
                return Err(Refusal::Duplicate(key));
            }
        }
        let claim = if standing { Claim::Standing } else { Claim::Reserved };
        self.seat_party(party, placement, claim, now, mail)
    }

    /// Returns the seat, and the connection that had it until now. `has_fallen_silent` says
    /// whether a connection may be taken for dead.
    pub fn check_in(
        &mut self,
        peer: SocketAddr,
        ticket: Ticket,
        has_fallen_silent: impl Fn(SocketAddr) -> bool,
        now: Moment,
        mail: &mut Mail,
    ) -> Result<(SeatRef, Option<SocketAddr>), Refusal> {
        let place = if let Some(key) = &ticket.key {
            self.seat_with(key).ok_or(Refusal::WrongKey)?.0
        } else if self.rules.config.walk_ins {
            let claim = Claim::WalkIn { address: peer.ip(), asked_name: ticket.name.clone() };
            let is_vacant = |seat: &Seat| match seat.control {
                Control::Placeholder { .. } => true,
                _ => seat.has_loaded() && seat.peer().is_some_and(&has_fallen_silent),
            };
            let is_wanted = |place: SeatRef| {
                self.suits(self.matches[&place.in_match].arena_id(), &ticket.placement)
            };
            let former = self
                .seats()
                .find(|(place, seat)| seat.claim == claim && is_vacant(seat) && is_wanted(*place));
            match former.map(|(place, _)| place) {
                Some(place) => place,
                None => {
                    let reservation = Reservation {
                        name: ticket.name,
                        group: ticket.group,
                        ..Reservation::default()
                    };
                    self.seat_party(&[reservation], &ticket.placement, claim, now, mail)?[0]
                }
            }
        } else {
            return Err(Refusal::WrongKey);
        };
        Ok((place, self.matches[&place.in_match].arrive(place.seat, peer, now)))
    }

    /// Whether the key has a seat, and no connection is in it.
    pub fn awaits(&self, key: &SessionKey) -> bool {
        self.seat_with(key).is_some_and(|(_, seat)| seat.peer().is_none())
    }

    /// Every seat is compared, so that the time taken does not say where a key matched.
    fn seat_with(&self, key: &SessionKey) -> Option<(SeatRef, &Seat)> {
        self.seats().filter(|(_, seat)| seat.reservation.session_key.as_ref() == Some(key)).last()
    }

    fn seats(&self) -> impl Iterator<Item = (SeatRef, &Seat)> {
        self.matches().flat_map(|game| {
            game.people().map(|seat| (SeatRef { in_match: game.id, seat: seat.id }, seat))
        })
    }

    fn seat_party(
        &mut self,
        party: &[Reservation],
        placement: &Placement,
        claim: Claim,
        now: Moment,
        mail: &mut Mail,
    ) -> Result<Vec<SeatRef>, Refusal> {
        let points = || party.iter().filter_map(|reservation| reservation.spawn_point.as_ref());
        let no_spot = || Refusal::BadReservation("a spawn point is unknown or taken".into());
        let in_match = match self.find_room(party, placement)? {
            Some(id) => id,
            None => {
                let arena = self.arena_in_turn(party.len(), placement)?;
                let game = Match::new(self.next_match, arena, self.rules.clone(), self.seed, now);
                game.spots_for(points()).ok_or_else(no_spot)?;
                self.open(game, placement, mail)
            }
        };
        let game = &mut self.matches[&in_match];
        let spared = game.spots_for(points()).ok_or_else(no_spot)?;
        let seat = |reservation: &Reservation| SeatRef {
            in_match,
            seat: game.add_seat(reservation.clone(), claim.clone(), &spared, now),
        };
        Ok(party.iter().map(seat).collect())
    }

    /// The match that was asked for, the group's, or the oldest that is not over.
    fn find_room(
        &self,
        party: &[Reservation],
        placement: &Placement,
    ) -> Result<Option<MatchId>, Refusal> {
        if let Some(id) = placement.in_match {
            let game = self.get(id).ok_or(Refusal::NoMatch(id))?;
            return if game.room() >= party.len() { Ok(Some(id)) } else { Err(Refusal::Full) };
        }
        let roomy = || {
            self.matches()
                .filter(|game| game.room() >= party.len() && self.suits(game.arena_id(), placement))
        };
        let is_friend = |seat: &Seat| {
            party.iter().any(|it| it.group.is_some() && it.group == seat.reservation.group)
        };
        let with_friends = roomy().find(|game| game.people().any(is_friend));
        Ok(with_friends
            .or_else(|| roomy().find(|game| !matches!(game.phase(), Phase::Over { .. })))
            .map(|game| game.id))
    }

    fn suits(&self, arena: ArenaId, Placement { map, mode, .. }: &Placement) -> bool {
        let arena = self.rules.arena(arena);
        map.as_ref().is_none_or(|map| same(Description::map_name(map), &arena.map))
            && mode.as_ref().is_none_or(|mode| names(&arena.cast.mode, mode))
    }

    fn arena_in_turn(&self, seats: usize, placement: &Placement) -> Result<ArenaId, Refusal> {
        let arenas = &self.rules.arenas;
        let in_turn =
            (0..arenas.len()).map(|offset| ArenaId((self.next_arena + offset) % arenas.len()));
        let mut suitable = in_turn.filter(|&arena| self.suits(arena, placement)).peekable();
        if suitable.peek().is_none() {
            return Err(Refusal::NotHosted(list(
                arenas.iter().map(|it| format!("{} ({})", it.map, it.cast.mode)),
            )));
        }
        let roomy = suitable.find(|&arena| self.rules.arena(arena).seats >= seats);
        roomy.filter(|_| self.matches.len() < self.max_matches).ok_or(Refusal::Full)
    }

    /// A match that someone asked for by name does not use up a turn of the rotation.
    fn open(&mut self, game: Match, placement: &Placement, mail: &mut Mail) -> MatchId {
        let (id, arena) = (game.id, game.arena_id());
        if *placement == Placement::default() {
            self.next_arena = arena.0 + 1;
        }
        self.next_match = MatchId(id.0.wrapping_add(1));
        mail.news.push((id, MatchEvent::Opened(arena)));
        self.matches.insert(id, game);
        id
    }
}
