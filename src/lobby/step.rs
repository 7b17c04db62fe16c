//! Brings the lobby into line with the server's seats and with the time.

use std::collections::HashMap;

use super::member::{Member, MemberSeat};
use super::party::{PartyId, PartyState};
use super::state::Lobby;
use crate::base::Moment;
use crate::matches::SeatRef;
use crate::server::{AdminCommand, PrivateSeat};

const MAX_LISTED: usize = 100;

impl Lobby {
    /// `seats` must show what all earlier commands have done.
    pub fn step(&mut self, seats: Vec<PrivateSeat>, now: Moment) -> Vec<AdminCommand> {
        let mut seats: HashMap<_, _> = seats.into_iter().map(|it| (it.avatar, it)).collect();
        let mut commands = Vec::new();
        for member in self.members.values_mut() {
            let released = member.follow(seats.remove(&member.profile.avatar), now);
            commands.extend(
                released
                    .map(|SeatRef { in_match, seat }| AdminCommand::Withdraw { in_match, seat }),
            );
        }
        let forgotten: Vec<_> = self.members.extract_if(.., |_, it| it.is_forgotten(now)).collect();
        forgotten.into_iter().for_each(|(id, _)| self.leave_party(id));
        self.parties
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.advance(id, now));
        commands.extend(self.make_matches(now).into_iter().map(AdminCommand::Place));
        self.list_online(now);
        commands
    }

    /// The command was refused, or its seats could not be stored.
    pub fn handle_failure(&mut self, command: &AdminCommand, reason: &str) {
        let AdminCommand::Place(plan) = command else { return };
        let is_in_plan = |it: &&Member| {
            plan.guests.iter().any(|guest| guest.reservation.avatar_id == Some(it.profile.avatar))
        };
        let parties: Vec<_> = self
            .members
            .values()
            .filter(is_in_plan)
            .map(|it| self.party_of[&it.profile.id])
            .collect();
        parties
            .into_iter()
            .for_each(|id| self.call_off(id, format!("The match could not be started: {reason}.")));
    }

    fn advance(&mut self, id: PartyId, now: Moment) {
        let members = self.members_of(&self.parties[&id]);
        let next = self.parties[&id].state.next(
            &members,
            self.catalog.settings.config.lobby.start_seconds,
            now,
        );
        if let Some(first_online @ 1..) = members.iter().position(|it| it.is_online(now)) {
            self.change_record(id, |record| record.members[..=first_online].rotate_right(1));
        }
        let state = next.unwrap_or_else(|reason| {
            self.call_off(id, reason.to_string());
            PartyState::ShuttingDown
        });
        self.parties.entry(id).and_modify(|it| it.state = state);
    }

    fn list_online(&mut self, now: Moment) {
        let mut online: Vec<_> =
            self.members.values().filter(|it| it.is_online(now)).map(|it| &it.profile).collect();
        online.sort_by_cached_key(|it| it.name.to_lowercase());
        self.online = online.len();
        self.listed = online.iter().take(MAX_LISTED).map(|it| it.id).collect();
    }
}

impl Member {
    /// Returns the seat if it is to be released.
    fn follow(&mut self, found: Option<PrivateSeat>, now: Moment) -> Option<SeatRef> {
        if self.is_playing() {
            self.last_seen = now;
        }
        let (before, seat) = (std::mem::take(&mut self.seat), found.map(Box::new));
        self.is_ready &= seat.is_none() && self.is_online(now);
        let seat = seat?;
        let (line_at, launch) = match before {
            MemberSeat::Leaving => {
                self.seat = MemberSeat::Leaving;
                return Some(seat.seat_ref);
            }
            MemberSeat::Held { seat: former, line_at, launch }
                if former.seat_ref == seat.seat_ref =>
            {
                (line_at, launch)
            }
            MemberSeat::Requested { line_at } => (line_at, 0),
            MemberSeat::Held { .. } | MemberSeat::None => (now, 0),
        };
        self.seat = MemberSeat::Held { seat, line_at, launch };
        None
    }
}
