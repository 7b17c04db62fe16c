//! The one path by which reservations, walk-ins and bots get a seat and a pawn, and lose them.

use std::collections::BTreeSet;

use super::seat_name::NamesInUse;
use super::{Claim, Guest, Match, MatchEvent, Occupant, Seat, SpotId};
use crate::base::{Moment, TokenBucket};
use crate::connection::Context;
use crate::gameplay::fight::{Role, Sides};
use crate::gameplay::{Attendance, Attendee, Phase, Walker, team_for_newcomer};
use crate::rules::Event;
use crate::settings::config::{Reservation, SeatId, TeamId};
use crate::settings::profile::ActorKind;
use crate::world::{ActorId, Body, Visibility};

impl Match {
    /// How many people could be seated. Bots give way, and so may those who have left.
    pub fn room(&self) -> usize {
        self.arena.seats - self.people().count() + self.leavers_that_give_way().count()
    }

    /// Whether one person waits here for anyone at all to come.
    pub fn has_lone_player(&self) -> bool {
        let mut others = self.seats().filter(|seat| !seat.is_in_grace());
        others.next().is_some_and(|seat| seat.player().is_some()) && others.next().is_none()
    }

    pub fn people(&self) -> impl Iterator<Item = &Seat> {
        self.seats().filter(|seat| !seat.is_bot())
    }

    pub fn is_spot_free(&self, spot: SpotId) -> bool {
        self.people().all(|seat| seat.spot != spot)
    }

    /// A walk-in's seat is kept while the fight goes on, but not while it keeps others waiting.
    fn leavers_that_give_way(&self) -> impl Iterator<Item = &Seat> {
        // As of the start nobody has fallen silent, so this changes only when a seat does.
        let attendance = self.attendance(Moment::START);
        let is_fight_on = matches!(self.phase(), Phase::Live { .. }) && attendance.has_opponents;
        let is_anyone_waiting = !is_fight_on && self.seats().any(|seat| seat.player().is_some());
        self.seats().filter(move |seat| {
            is_anyone_waiting && seat.is_in_grace() && matches!(seat.claim, Claim::WalkIn { .. })
        })
    }

    /// Players who fight together need no opponents.
    pub(super) fn attendance(&self, now: Moment) -> Attendance {
        let mut attendance = Attendance::of(self.attendees(now), self.teams());
        attendance.has_opponents |= self.scripting.fight.sides() == Sides::Together;
        attendance
    }

    pub(super) fn attendees(&self, now: Moment) -> impl Iterator<Item = Attendee> {
        self.seats().map(move |seat| seat.attendee(now))
    }

    /// The caller has made sure of room, and that the spots which the party names are free.
    pub fn seat_party(&mut self, party: &[Guest], context: &Context) -> Vec<SeatId> {
        let lacking = (self.people().count() + party.len()).saturating_sub(self.arena.seats);
        let leavers: Vec<_> =
            self.leavers_that_give_way().take(lacking).map(|seat| seat.id).collect();
        leavers.into_iter().for_each(|id| self.release_seat(id));
        let named =
            self.arena.named_spots(party.iter().map(|it| &it.reservation)).unwrap_or_default();
        party
            .iter()
            .map(|it| self.add_seat(it.reservation.clone(), it.claim.clone(), &named, context))
            .collect()
    }

    /// Spawns the pawn at once, under a placeholder. It is put on none of the `named` spots but
    /// its own.
    fn add_seat(
        &mut self,
        reservation: Reservation,
        claim: Claim,
        named: &[SpotId],
        context: &Context,
    ) -> SeatId {
        let (config, now, is_bot) = (&context.settings.config, context.now, claim == Claim::Bot);
        let attendees: Vec<_> = self.attendees(now).collect();
        let team = reservation.team.unwrap_or_else(|| {
            team_for_newcomer(&attendees, reservation.group, is_bot, self.teams())
        });
        let asked = reservation.spawn_point.as_ref().and_then(|point| self.arena.find_spot(point));
        self.remove_bot_in_the_way(team, asked);
        let spot = asked.unwrap_or_else(|| self.free_spot(is_bot, named));
        self.last_seat.0 += 1;
        let (id, pawn_body) = (self.last_seat, self.arena.spot(spot).pawn_body);
        // A person's pawn is on the marker itself until its client says otherwise.
        let body = if is_bot {
            pawn_body
        } else {
            Body { location: self.arena.spot(spot).marker.at, ..pawn_body }
        };
        let (info, pawn) = self.spawn_info_and_pawn(id, body);
        let avatar_id = reservation.avatar_id;
        let name = reservation
            .name
            .as_ref()
            .or_else(|| self.arena.settings.avatars.avatars.get(&avatar_id?)?.name.as_ref());
        let name = self.names_in_use().name_for(id, name.map(String::as_str), &claim);
        let seat = Seat {
            id,
            fighter: self.add_fighter(name.clone(), Role::Player { seat: id, team }, spot, is_bot),
            name,
            team,
            occupant: match claim {
                Claim::Bot => Occupant::Bot,
                Claim::Permanent => Occupant::Placeholder { until: None },
                Claim::WalkIn { .. } => {
                    Occupant::Placeholder { until: Some(now + config.wait_seconds) }
                }
                _ => Occupant::Placeholder { until: Some(now + config.claim_seconds) },
            },
            reservation,
            address: if let Claim::WalkIn { address, .. } = claim { Some(address) } else { None },
            has_played: claim == Claim::Dropped,
            claim,
            look: None,
            spot,
            ping: 0,
            chat_lines: TokenBucket::new(
                config.limits.chat_lines_a_minute as f32 / 60.0,
                config.limits.chat_burst as f32,
                now,
            ),
            info,
            pawn,
            owned: BTreeSet::new(),
            fields_set_from: None,
        };
        self.seats.insert(id, seat);
        self.set_up_seat_actors(id, context);
        if !is_bot {
            self.load_character(id);
        }
        self.output.has_vacancy_changed = true;
        id
    }

    fn names_in_use(&self) -> NamesInUse<'_> {
        let bots = self.arena.settings.avatars.bot_names.iter();
        let monsters = self.combat().monsters.keys();
        NamesInUse {
            of_seats: self.seats().map(|seat| seat.name.as_str()).collect(),
            of_bots_and_monsters: bots.chain(monsters).map(String::as_str).collect(),
        }
    }

    pub(super) fn spawn_info_and_pawn(&mut self, id: SeatId, body: Body) -> (ActorId, ActorId) {
        let visibility = if self.arena.settings.config.minimal {
            Visibility::Owner
        } else {
            Visibility::Everyone
        };
        let info = self.spawn_of_kind(ActorKind::PlayerInfo, Some(id), visibility.clone(), None);
        (info, self.spawn_of_kind(ActorKind::Pawn, Some(id), visibility, Some(body)))
    }

    /// Gives a new player info and pawn their fields and their avatar's values.
    pub(super) fn set_up_seat_actors(&mut self, id: SeatId, context: &Context) {
        let seat = &self.seats[&id];
        let (info, pawn) = (seat.info, seat.pawn);
        self.walkers.extend(seat.is_bot().then(|| (pawn, Walker::default())));
        [info, pawn].into_iter().for_each(|actor| self.set_all_fields(actor, context));
        self.set_avatar_values(id);
    }

    pub(super) fn set_avatar_values(&mut self, id: SeatId) {
        let Seat { info, pawn, ref reservation, ref look, .. } = self.seats[&id];
        let values = self.arena.mode.avatar_values(reservation.avatar_id, look.as_deref());
        for value in values.cloned().collect::<Vec<_>>() {
            let actor = if value.on == ActorKind::Pawn { pawn } else { info };
            self.override_property(actor, value.handle, (0..).zip(value.elements));
        }
    }

    /// Removes the bot that has the wanted spot, or one that has the last seat.
    fn remove_bot_in_the_way(&mut self, team: TeamId, spot: Option<SpotId>) {
        let bots = || self.seats().filter(|seat| seat.is_bot());
        let is_full = self.seats.len() >= self.arena.seats;
        let on_the_spot = bots().find(|bot| Some(bot.spot) == spot);
        if let Some(bot) =
            on_the_spot.or_else(|| bots().max_by_key(|bot| bot.team == team).filter(|_| is_full))
        {
            self.remove_seat(bot.id);
        }
    }

    fn free_spot(&self, for_bot: bool, named: &[SpotId]) -> SpotId {
        let all = (0..self.arena.spots.len()).map(SpotId);
        let mut free =
            all.filter(|spot| !named.contains(spot) && self.seats().all(|it| it.spot != *spot));
        let suitable = free.clone().find(|&spot| !for_bot || self.arena.spot(spot).suits_bot);
        suitable.or_else(|| free.next()).unwrap_or(SpotId(0))
    }

    /// The seat must have no connection. What it owns goes with it, unless that is part of the map.
    pub(super) fn remove_seat(&mut self, id: SeatId) -> Option<Seat> {
        let seat = self.seats.shift_remove(&id)?;
        self.note_leaver(&seat);
        self.scripting.fight.remove(seat.fighter);
        self.tell_rules(Event::Unseated(seat.fighter));
        for actor in seat.actors() {
            if self.world.get(actor).is_some_and(|it| it.is_placed()) {
                self.world.clear_owner(actor);
            } else {
                self.remove_actor(actor);
            }
        }
        self.output.has_vacancy_changed = true;
        Some(seat)
    }

    fn release_seat(&mut self, id: SeatId) {
        let released = self.remove_seat(id).map(|seat| MatchEvent::Released { name: seat.name });
        self.output.events.extend(released);
    }

    pub(super) fn release_overdue_seats(&mut self, now: Moment) {
        let is_overdue = |seat: &&Seat| matches!(seat.occupant, Occupant::Placeholder { until: Some(until) } if now >= until);
        let overdue: Vec<_> = self.seats().filter(is_overdue).map(|seat| seat.id).collect();
        overdue.into_iter().for_each(|id| self.release_seat(id));
    }

    /// Takes a seat that has no connection away. Returns false for one from the config, which stays.
    pub fn dismiss(&mut self, id: SeatId) -> bool {
        let can_go = self
            .seat(id)
            .is_some_and(|seat| seat.claim != Claim::Permanent && seat.player().is_none());
        if can_go && self.remove_seat(id).is_some_and(|seat| seat.is_bot()) {
            self.bots_wanted = self.bots();
            self.private.iter_mut().for_each(|it| it.fill_to = self.seats.len());
        }
        can_go
    }

    /// Returns `None` if every seat is taken.
    pub fn add_bot(&mut self, context: &Context) -> Option<SeatId> {
        if self.seats.len() >= self.arena.seats {
            return None;
        }
        let mut names = self.arena.settings.avatars.bot_names.iter();
        let in_use = self.names_in_use();
        let name = names.find(|name| !in_use.is_seated(name)).cloned();
        let id =
            self.add_seat(Reservation { name, ..Reservation::default() }, Claim::Bot, &[], context);
        self.bots_wanted = self.bots_wanted.max(self.bots());
        Some(id)
    }

    pub(super) fn add_wanted_bot(&mut self, context: &Context) {
        let is_lacking = (self.bots_wanted > 0 && self.bots() < self.bots_wanted)
            || self.private.is_some_and(|it| self.seats.len() < it.fill_to);
        if is_lacking && self.seats().any(|it| it.player().is_some()) {
            self.add_bot(context);
        }
    }

    fn bots(&self) -> usize {
        self.seats.len() - self.people().count()
    }
}
