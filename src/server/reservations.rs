//! Reservations beyond their match: kept for a restart, and shown to the lobby.

use std::time::Duration;

use super::{Event, Input, Placement, SeatPlan, Server};
use crate::base::Moment;
use crate::matches::{Claim, Guest, Match, MatchId, SeatRef};
use crate::mirror::CommandError;
use crate::settings::config::{AvatarId, Reservation, SessionKey};
use crate::sim::{Phase, Presence, Side};

/// A character's seat in a match that the lobby has made.
#[derive(Clone, Debug, PartialEq)]
pub struct PrivateSeat {
    pub avatar: AvatarId,
    pub key: SessionKey,
    pub seat_ref: SeatRef,
    pub presence: Presence,
    pub map: String,
    pub mode: String,
    pub phase: Phase,
    pub side: Side,
    /// How long it is still kept, while nobody is in it.
    pub time_left: Option<Duration>,
    pub has_been_live: bool,
    /// Whole seconds since its first fight began. `None` from its first result on.
    pub seconds_fought: Option<u32>,
    pub is_undecided: bool,
    pub is_ending: bool,
    pub is_queued: bool,
    /// How many seats of the match are taken, or will be by bots.
    pub taken: usize,
}

/// What the lobby needs to know of the server at each of its steps.
#[derive(Debug)]
pub struct Occupancy {
    pub seats: Vec<PrivateSeat>,
    /// How many more matches could be opened now.
    pub room: usize,
}

impl Server {
    pub fn occupancy(&self) -> Occupancy {
        let mut seats = Vec::new();
        for the_match in self.matchmaker.matches() {
            let Some(terms) = the_match.private() else { continue };
            let people = the_match.seats().filter(|seat| !seat.is_bot());
            let taken = people.clone().count().max(terms.fill_to);
            let contest = the_match.sim().contest();
            let now = self.context.now;
            let is_first_fight = contest.rematches() == 0 && contest.result().is_none();
            seats.extend(people.filter_map(|seat| {
                Some(PrivateSeat {
                    avatar: seat.reservation.avatar_id?,
                    key: seat.reservation.session_key.clone()?,
                    seat_ref: SeatRef { in_match: the_match.id, seat: seat.id },
                    presence: seat.attendee(now).presence,
                    map: the_match.arena().map.clone(),
                    mode: the_match.arena().mode.path.clone(),
                    phase: the_match.phase(),
                    side: seat.fighter.side,
                    time_left: seat.released_at().map(|end| end.since(now)),
                    has_been_live: contest.has_been_live(),
                    seconds_fought: is_first_fight.then(|| the_match.phase().elapsed(now)),
                    is_undecided: contest.is_undecided(),
                    is_ending: the_match.is_ending(),
                    is_queued: terms.is_queued,
                    taken,
                })
            }));
        }
        Occupancy { seats, room: self.room_for_matches() }
    }

    pub fn room_for_matches(&self) -> usize {
        let most = if self.is_draining() { 0 } else { self.settings.config.max_matches };
        most.saturating_sub(self.matchmaker.matches().len())
    }

    pub fn key_of(&self, seat_ref: SeatRef) -> Option<SessionKey> {
        self.matchmaker.seat(seat_ref)?.reservation.session_key.clone()
    }

    pub fn has_seat(&self, avatar: AvatarId) -> bool {
        let reservation = Reservation { avatar_id: Some(avatar), ..Reservation::default() };
        self.matchmaker.rivals_of(&reservation).next().is_some()
    }

    /// Those that a new reservation replaces: a program may reserve the same keys at each start.
    pub fn restored_rivals(&self, party: &[Reservation]) -> Vec<SeatRef> {
        let rivals = party.iter().flat_map(|it| self.matchmaker.rivals_of(it));
        rivals
            .filter(|(.., seat)| seat.claim == Claim::Restored)
            .map(|(_, seat_ref, _)| seat_ref)
            .collect()
    }

    /// Seats those of a stored plan again. If its map or a spawn point is gone, any will do.
    pub fn restore(&mut self, now: Moment, mut plan: SeatPlan) -> Result<(), CommandError> {
        let exactly = self.handle_input(now, Input::CarryOver(plan.clone()));
        plan.placement = Placement::default();
        plan.guests.iter_mut().for_each(|it| it.reservation.spawn_point = None);
        exactly.or_else(|_| self.handle_input(now, Input::CarryOver(plan))).map(drop)
    }

    /// What [`Server::restore`] would need now.
    pub fn plans(&self) -> impl Iterator<Item = (MatchId, &SeatPlan)> {
        self.reservations.iter().map(|(id, plan)| (*id, plan))
    }

    pub(super) fn report_reservations(&mut self, in_match: MatchId) {
        let plan = self.matchmaker.get(in_match).ok().and_then(plan_to_restore);
        if plan.as_ref() != self.reservations.get(&in_match) {
            self.reservations.remove(&in_match);
            self.reservations.extend(plan.clone().map(|plan| (in_match, plan)));
            self.events.push(Event::ReservationsChanged { in_match, plan: plan.map(Box::new) });
        }
    }
}

/// The config makes its own reservations again, and a walk-in has no key.
fn plan_to_restore(the_match: &Match) -> Option<SeatPlan> {
    let seats = the_match
        .seats()
        .filter(|seat| matches!(seat.claim, Claim::Reserved | Claim::Restored | Claim::Dropped));
    let guests: Vec<_> = seats
        .map(|it| Guest { reservation: it.reservation.clone(), claim: Claim::Restored })
        .collect();
    (!guests.is_empty() && !the_match.is_ending()).then(|| SeatPlan {
        guests,
        placement: Placement::on(the_match.arena()),
        private: the_match.private(),
    })
}
