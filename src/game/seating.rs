//! The one path by which reservations, walk-ins and bots get a seat and a pawn, and lose them.

use super::bot::Walker;
use super::seat::{Body, Claim};
use super::{Control, Mail, Match, MatchEvent, Seat, SeatId};
use crate::base::{Facing, Moment, Vec3};
use crate::settings::config::{Reservation, SpawnPoint, TeamId};
use crate::settings::profile::ActorKind;

impl Match {
    /// Seats that people could take. Bots give way, so theirs count.
    pub fn room(&self) -> usize {
        self.arena().seats - self.people().count()
    }

    pub(super) fn people(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| !seat.is_bot())
    }

    pub(super) fn is_spot_free(&self, spot: usize) -> bool {
        self.people().all(|seat| seat.spot != spot)
    }

    /// Spawns the pawn at once, under a placeholder. The caller has made sure of room, and that a
    /// spawn point which the dossier names is free. No other pawn is put on a spot in `spared`.
    pub(super) fn add_seat(
        &mut self,
        reservation: Reservation,
        claim: Claim,
        spared: &[usize],
        now: Moment,
    ) -> SeatId {
        let team =
            reservation.team.unwrap_or_else(|| self.team_for(&reservation, claim == Claim::Bot));
        let asked = reservation.spawn_point.as_ref().and_then(|point| self.arena().spot(point));
        self.make_way(team, asked);
        let spot = asked.unwrap_or_else(|| self.free_spot(claim == Claim::Bot, spared));
        self.seats_made += 1;
        let (id, rules, arena) = (SeatId(self.seats_made), &self.scene.rules, self.scene.arena());
        let marker = &arena.spots[spot].0;
        let location =
            marker.at.mul_add(Vec3::ONE, Vec3::Z * f32::from(rules.profile.play.stand_height));
        let home = Body { location, velocity: Vec3::ZERO, facing: Facing::level(marker.yaw) };
        let avatar = reservation.avatar_id.and_then(|id| rules.avatars.avatars.get(&id));
        let name = reservation.name.clone().or_else(|| avatar?.name.clone());
        let mut spawn = |part: ActorKind| {
            self.world.spawn(&arena.cast.blueprints[part as usize], Some(id.owner()))
        };
        let seat = Seat {
            id,
            name: name.unwrap_or_else(|| format!("Player {}", id.0)),
            team,
            control: match claim {
                Claim::Bot => Control::Bot(Walker::default()),
                Claim::Standing => Control::Placeholder { until: None },
                _ => Control::Placeholder { until: Some(now + rules.config.claim_seconds) },
            },
            // A person's pawn stands on the marker itself until its client says otherwise.
            body: if claim == Claim::Bot { home } else { Body { location: marker.at, ..home } },
            shown: Body::default(),
            home,
            spot,
            has_played: false,
            ground_speed: arena.cast.ground_speed,
            ping: 0,
            info: spawn(ActorKind::PlayerInfo),
            pawn: spawn(ActorKind::Pawn),
            reservation,
            claim,
        };
        self.world.place(seat.pawn, seat.body.location, seat.body.facing);
        self.scene.facts(now).publish_seat(&mut self.world, &seat, |_| true);
        let outfits = &arena.cast.outfits;
        let outfit = outfits
            .get(&seat.reservation.avatar_id)
            .or(outfits.get(&None))
            .cloned()
            .unwrap_or_default();
        self.seats.push(seat);
        // Avatars were checked at start-up, so they fit.
        let _ = self.apply(Some(id), &outfit);
        id
    }

    /// The group's team, or else the smallest. People are balanced among themselves.
    fn team_for(&self, reservation: &Reservation, count_bots: bool) -> TeamId {
        let friend = self.people().find(|seat| {
            reservation.group.is_some() && seat.reservation.group == reservation.group
        });
        friend.map(|seat| seat.team).unwrap_or_else(|| {
            let size = |team: TeamId, bots: bool| {
                self.seats
                    .iter()
                    .filter(|seat| seat.team == team && (bots || !seat.is_bot()))
                    .count()
            };
            let teams = (0..self.arena().teams).map(TeamId);
            teams
                .min_by_key(|&team| (size(team, count_bots), size(team, true)))
                .unwrap_or(TeamId(0))
        })
    }

    /// Removes the bot that has the wanted spot, or one that has the last seat.
    fn make_way(&mut self, team: TeamId, spot: Option<usize>) {
        let bots = || self.seats.iter().filter(|seat| seat.is_bot());
        let is_full = self.seats.len() >= self.arena().seats;
        let in_the_way = bots().find(|bot| Some(bot.spot) == spot);
        if let Some(bot) =
            in_the_way.or_else(|| bots().max_by_key(|bot| bot.team == team).filter(|_| is_full))
        {
            self.remove_seat(bot.id);
        }
    }

    /// A bot needs a path node with a hop from it: player starts may be far from any.
    fn free_spot(&self, for_bot: bool, spared: &[usize]) -> usize {
        let (spots, terrain) = (&self.arena().spots, self.scene.terrain());
        let free = || {
            (0..spots.len()).filter(|spot| {
                !spared.contains(spot) && self.seats.iter().all(|it| it.spot != *spot)
            })
        };
        let suits_bot = |spot: &usize| {
            let (marker, is_node) = &spots[*spot];
            *is_node
                && terrain
                    .hops_from(
                        marker.at.mul_add(Vec3::ONE, Vec3::Z * f32::from(terrain.stand_height)),
                    )
                    .next()
                    .is_some()
        };
        free().find(|spot| !for_bot || suits_bot(spot)).or_else(|| free().next()).unwrap_or(0)
    }

    pub(super) fn remove_seat(&mut self, id: SeatId) -> Option<Seat> {
        let seat = self.seats.remove(self.position(id)?);
        ActorKind::ALL
            .into_iter()
            .filter_map(|part| seat.actor(part))
            .for_each(|actor| self.world.despawn(actor));
        Some(seat)
    }

    pub(super) fn release_overdue(&mut self, now: Moment, mail: &mut Mail) {
        let is_overdue = |seat: &&Seat| matches!(seat.control, Control::Placeholder { until: Some(until) } if now >= until);
        while let Some(id) = self.seats.iter().find(is_overdue).map(|seat| seat.id) {
            mail.news.extend(
                self.remove_seat(id)
                    .map(|seat| (self.id, MatchEvent::Released { name: seat.name })),
            );
        }
    }

    /// Takes a seat away at the host's word. Returns false for a reservation from the config, which stays.
    pub fn dismiss(&mut self, id: SeatId) -> bool {
        let can_go = self.seat(id).is_some_and(|seat| seat.claim != Claim::Standing);
        if can_go && self.remove_seat(id).is_some_and(|seat| seat.is_bot()) {
            self.bots_wanted = self.bots();
        }
        can_go
    }

    /// Nothing if every seat is taken.
    pub fn add_bot(&mut self, now: Moment) -> Option<SeatId> {
        if self.seats.len() >= self.arena().seats {
            return None;
        }
        let mut names = self.scene.rules.avatars.bot_names.iter();
        let name = names.find(|name| self.seats.iter().all(|seat| seat.name != **name));
        let name = name.cloned().unwrap_or_else(|| format!("Bot {}", self.seats_made + 1));
        let id = self.add_seat(
            Reservation { name: Some(name), ..Reservation::default() },
            Claim::Bot,
            &[],
            now,
        );
        self.bots_wanted = self.bots_wanted.max(self.bots());
        Some(id)
    }

    pub(super) fn tend_bots(&mut self, now: Moment) {
        if self.bots_wanted > 0
            && self.bots() < self.bots_wanted
            && self.seats.iter().any(|it| it.peer().is_some())
        {
            self.add_bot(now);
        }
    }

    fn bots(&self) -> usize {
        self.seats.len() - self.people().count()
    }

    /// The spots that a party names, if all are there, free and different.
    pub(super) fn spots_for<'a>(
        &self,
        points: impl Iterator<Item = &'a SpawnPoint>,
    ) -> Option<Vec<usize>> {
        let mut spots = Vec::new();
        for point in points {
            spots.push(
                self.arena()
                    .spot(point)
                    .filter(|spot| self.is_spot_free(*spot) && !spots.contains(spot))?,
            );
        }
        Some(spots)
    }
}
