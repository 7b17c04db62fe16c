//! Brings the lobby into line with the server's seats and with the time.

use std::collections::HashMap;

use super::member::{Member, MemberSeat};
use super::party::{CallOff, PartyId, PartyState, QueuePlace};
use super::state::Lobby;
use crate::base::Moment;
use crate::base::text::list;
use crate::matches::SeatRef;
use crate::server::{AdminCommand, Occupancy};

const MAX_LISTED: usize = 100;

impl Lobby {
    /// `occupancy` must show what all earlier commands have done.
    pub fn step(&mut self, Occupancy { seats, room }: Occupancy, now: Moment) -> Vec<AdminCommand> {
        let leaver_seconds = self.catalog.settings.config.lobby.leaver_seconds;
        let mut seats: HashMap<_, _> = seats.into_iter().map(|seat| (seat.avatar, seat)).collect();
        self.expelled.retain(|avatar| seats.contains_key(avatar));
        let mut released: Vec<_> = self
            .expelled
            .iter()
            .filter_map(|avatar| Some(seats.remove(avatar)?.seat_ref))
            .collect();
        for member in self.members.values_mut() {
            let seat = seats.remove(&member.profile.avatar);
            released.extend(member.follow(seat, leaver_seconds, now));
        }
        self.unclaimed_seats = seats;
        let forgotten = self.members.extract_if(.., |_, member| member.is_forgotten(now));
        for (id, _) in forgotten.collect::<Vec<_>>() {
            self.leave_party(id);
        }
        for id in self.parties.keys().copied().collect::<Vec<_>>() {
            self.advance(id, now);
        }
        self.is_full = room == 0;
        let plans = self.make_matches(room, now);
        self.list_online(now);
        let withdraw = |SeatRef { in_match, seat }| AdminCommand::Withdraw { in_match, seat };
        let withdrawals = released.into_iter().map(withdraw);
        withdrawals.chain(plans.into_iter().map(AdminCommand::Place)).collect()
    }

    /// The command was refused, or its seats could not be stored.
    pub fn handle_failure(&mut self, command: &AdminCommand, reason: &str) {
        for id in self.parties_in(command) {
            self.call_off(id, format!("The match could not be started: {reason}."));
        }
    }

    /// The command was refused because the last room had gone since the step.
    pub fn handle_lack_of_room(&mut self, command: &AdminCommand, now: Moment) {
        for id in self.parties_in(command) {
            self.requeue(id, now);
        }
    }

    fn parties_in(&self, command: &AdminCommand) -> Vec<PartyId> {
        let AdminCommand::Place(plan) = command else { return Vec::new() };
        let is_in_plan = |member: &&Member| {
            let avatar = Some(member.profile.avatar);
            plan.guests.iter().any(|guest| guest.reservation.avatar_id == avatar)
        };
        let members = self.members.values().filter(is_in_plan);
        members.map(|member| self.party_of[&member.profile.id]).collect()
    }

    fn advance(&mut self, id: PartyId, now: Moment) {
        let members = self.members_of(&self.parties[&id]);
        let start_seconds = self.catalog.settings.config.lobby.start_seconds;
        let next = self.parties[&id].state.next(&members, start_seconds, now);
        if let Some(first_online @ 1..) = members.iter().position(|member| member.is_online(now)) {
            self.change_record(id, |record| record.members[..=first_online].rotate_right(1));
        }
        match next {
            Ok(state) => self.set_state(id, state),
            Err(reason) => self.end_start(id, reason, now),
        }
    }

    fn end_start(&mut self, id: PartyId, reason: CallOff, now: Moment) {
        let cause = match reason {
            CallOff::Abandoned => {
                let notice = "Another player left or never came, so the start was called off. You went back to the front of the queue.";
                self.parties.entry(id).and_modify(|party| party.notice = Some(notice.into()));
                return self.requeue(id, now);
            }
            CallOff::Late { members, are_held_back } => {
                let leaver_seconds = self.catalog.settings.config.lobby.leaver_seconds;
                let mut names = Vec::new();
                self.for_members(id, |member| {
                    if members.contains(&member.profile.id) {
                        names.push(member.profile.name.clone());
                        if are_held_back {
                            member.hold_back(leaver_seconds, now);
                        }
                    }
                });
                format!("{} did not get into the game in time", list(&names))
            }
            CallOff::OthersLate => "the other players did not get into the game in time".into(),
            CallOff::Short => "a player has left, and the teams are not full".into(),
        };
        self.call_off(id, format!("The start was called off: {cause}."));
        self.set_state(id, PartyState::ShuttingDown);
    }

    /// Puts a party that has no seats at the front of the queue. Its wait for bots begins anew.
    fn requeue(&mut self, id: PartyId, now: Moment) {
        self.for_members(id, |member| {
            member.seat = MemberSeat::None;
            member.is_ready = true;
        });
        let place = Some(QueuePlace { is_new: false, since: now });
        self.set_state(id, PartyState::NoServer { place });
    }

    fn list_online(&mut self, now: Moment) {
        let mut online: Vec<_> =
            self.members.values().filter(|it| it.is_online(now)).map(|it| &it.profile).collect();
        online.sort_by_cached_key(|it| it.name.to_lowercase());
        self.online = online.len();
        self.listed = online.iter().take(MAX_LISTED).map(|it| it.id).collect();
    }
}
