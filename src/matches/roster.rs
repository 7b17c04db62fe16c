//! Who has a seat in a match. Reservations, walk-ins and bots all get one and lose it here.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

use super::participants::Participants;
use super::play::Play;
use super::player::Player;
use super::players::Players;
use super::seat::Seat;
use super::seat_name::NamesInUse;
use super::{Arena, Claim, Guest, MatchEvent, PlayerRecord, Private, SeatView, SpotId};
use crate::base::{Body, Moment, TokenBucket};
use crate::connection::{Connection, Context, DisconnectReason};
use crate::mirror::Identity;
use crate::rules::Event;
use crate::settings::config::{Reservation, SeatId, TeamId};
use crate::settings::profile::ActorKind;
use crate::sim::{
    Attendance, Attendee, NewPlayer, Outcome, Presence, Sides, Sim, smallest_team, team_of_group,
};

#[derive(Debug, Default)]
pub(super) struct Roster {
    seats: BTreeMap<SeatId, Seat>,
    last_seat: SeatId,
    /// The bots that have made room, each with the seat of the person for whom it fights on. If they
    /// left at once, an arrival could decide a fight.
    displaced: BTreeMap<SeatId, SeatId>,
    bots_wanted: usize,
    private: Option<Private>,
    /// Goes up whenever a seat is taken, left or given up.
    revision: u64,
    /// No seat is released before this.
    next_release: Option<Moment>,
    participants: Participants,
    /// A person's seat has been given up.
    has_lost_person: bool,
    /// What was left of the chat budget of the walk-ins who have just left.
    leavers_chat: HashMap<IpAddr, TokenBucket>,
}

/// Looking.
impl Roster {
    pub fn new(bots_wanted: usize) -> Self {
        Self { bots_wanted, ..Self::default() }
    }

    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub fn private(&self) -> Option<Private> {
        self.private
    }

    #[inline]
    pub fn has_people(&self) -> bool {
        self.seats.values().any(|seat| !seat.is_bot())
    }

    #[inline]
    pub fn has_lost_person(&self) -> bool {
        self.has_lost_person
    }

    /// The characters that have left the fight which is on.
    #[inline]
    pub fn leavers(&self) -> &[PlayerRecord] {
        self.participants.leavers()
    }

    pub fn view<'a>(
        &'a self,
        id: SeatId,
        players: &'a Players,
        sim: &'a Sim,
    ) -> Option<SeatView<'a>> {
        let seat = self.seats.get(&id)?;
        Some(SeatView { seat, player: players.get(id), fighter: sim.fighters().get(seat.fighter)? })
    }

    /// In the order of their ids.
    pub fn views<'a>(
        &'a self,
        players: &'a Players,
        sim: &'a Sim,
    ) -> impl Iterator<Item = SeatView<'a>> + Clone {
        self.seats.keys().filter_map(|&id| self.view(id, players, sim))
    }

    /// Players who fight together need no opponents.
    pub fn attendance(&self, players: &Players, sim: &Sim, now: Moment) -> Attendance {
        let attendees = self.views(players, sim).map(|seat| seat.attendee(now));
        let mut attendance = Attendance::of(attendees, sim.teams());
        attendance.has_opponents |= sim.terms().sides == Sides::Together;
        attendance
    }

    /// How many people could be seated. Bots give way, and so may those who have left.
    pub fn room(&self, arena: &Arena, players: &Players, sim: &Sim) -> usize {
        arena.seats - self.people().count() + self.leavers_that_give_way(players, sim).len()
    }

    pub fn is_spot_free(&self, spot: SpotId) -> bool {
        self.people().all(|seat| seat.spot != spot)
    }

    fn people(&self) -> impl Iterator<Item = &Seat> {
        self.seats.values().filter(|seat| !seat.is_bot())
    }

    /// All but the displaced. Only these take up room, a spot and a place on a team.
    fn staying(&self) -> impl Iterator<Item = &Seat> {
        self.seats.values().filter(|seat| !self.displaced.contains_key(&seat.id))
    }

    #[inline]
    fn taken(&self) -> usize {
        self.seats.len() - self.displaced.len()
    }

    fn bots(&self) -> usize {
        self.taken() - self.people().count()
    }

    /// A walk-in's seat is kept while the fight goes on, but not while it keeps others waiting.
    fn leavers_that_give_way(&self, players: &Players, sim: &Sim) -> Vec<SeatId> {
        // As of the start nobody has fallen silent, so this changes only when a seat does.
        let is_fight_on =
            sim.phase().is_live() && self.attendance(players, sim, Moment::START).has_opponents;
        let is_anyone_waiting = !is_fight_on && !players.is_empty();
        let leavers = self
            .views(players, sim)
            .filter(|seat| is_anyone_waiting && seat.is_in_grace() && seat.is_walk_in());
        leavers.map(|seat| seat.id).collect()
    }

    fn names_in_use<'a>(&self, play: &'a Play) -> NamesInUse<'a> {
        let bots = play.mirror().venue().settings.avatars.bot_names.iter();
        let monsters = play.sim().rulebook.combat().monsters.keys();
        NamesInUse {
            of_seats: play.sim().fighters().players().map(|player| player.name.as_str()).collect(),
            of_bots_and_monsters: bots.chain(monsters).map(String::as_str).collect(),
        }
    }
}

/// Seating.
impl Roster {
    pub fn make_private(&mut self, terms: Private) {
        self.private = Some(terms);
        self.bots_wanted = 0;
        self.revision += 1;
    }

    /// The caller has made sure of room, and that the spots which the party names are free.
    pub fn seat_party(
        &mut self,
        party: &[Guest],
        arena: &Arena,
        players: &Players,
        play: &mut Play,
        context: &Context,
    ) -> Vec<SeatId> {
        let lacking = (self.people().count() + party.len()).saturating_sub(arena.seats);
        for id in self.leavers_that_give_way(players, play.sim()).into_iter().take(lacking) {
            self.release(id, play);
        }
        let named =
            arena.named_spots(party.iter().map(|guest| &guest.reservation)).unwrap_or_default();
        party
            .iter()
            .map(|guest| self.add_seat(guest.clone(), &named, arena, players, play, context))
            .collect()
    }

    /// Returns `None` if every seat is taken.
    pub fn add_bot(
        &mut self,
        arena: &Arena,
        players: &Players,
        play: &mut Play,
        context: &Context,
    ) -> Option<SeatId> {
        if self.taken() >= arena.seats {
            return None;
        }
        let in_use = self.names_in_use(play);
        let name = play
            .mirror()
            .venue()
            .settings
            .avatars
            .bot_names
            .iter()
            .find(|name| !in_use.is_seated(name));
        let guest = Guest {
            reservation: Reservation { name: name.cloned(), ..Reservation::default() },
            claim: Claim::Bot,
        };
        let id = self.add_seat(guest, &[], arena, players, play, context);
        self.bots_wanted = self.bots_wanted.max(self.bots());
        Some(id)
    }

    #[inline]
    pub fn lacks_bot(&self) -> bool {
        (self.bots_wanted > 0 && self.bots() < self.bots_wanted)
            || self.private.is_some_and(|terms| self.taken() < terms.fill_to)
    }

    /// Spawns the pawn at once, on none of the `named` spots but its own.
    fn add_seat(
        &mut self,
        guest: Guest,
        named: &[SpotId],
        arena: &Arena,
        players: &Players,
        play: &mut Play,
        context: &Context,
    ) -> SeatId {
        let Guest { reservation, claim } = guest;
        let config = &context.settings.config;
        let now = context.now;
        let is_bot = claim == Claim::Bot;
        self.last_seat.0 += 1;
        let id = self.last_seat;
        let team = reservation
            .team
            .unwrap_or_else(|| self.team_for(&reservation, &claim, arena, players, play.sim()));
        let asked_spot = reservation.spawn_point.as_ref().and_then(|point| arena.find_spot(point));
        self.displace_bot_in_the_way(id, team, asked_spot, arena, play);
        let spot =
            asked_spot.unwrap_or_else(|| self.free_spot(team, is_bot, named, arena, play.sim()));

        let avatars = &play.mirror().venue().settings.avatars.avatars;
        let asked_name = reservation
            .name
            .as_ref()
            .or_else(|| avatars.get(&reservation.avatar_id?)?.name.as_ref());
        let name = self.names_in_use(play).name_for(id, asked_name.map(String::as_str), &claim);
        let start = arena.spot(spot).pawn_body;
        // A person's pawn is on the marker itself until its client says otherwise.
        let body =
            if is_bot { start } else { Body { location: arena.spot(spot).marker.at, ..start } };
        let speed = arena.mode.template(ActorKind::Pawn).default_speed;
        let (mirror, sim) = play.parts_mut();
        let fighter =
            sim.add_player(NewPlayer { name, number: id.0, team, is_bot, body, start, speed });
        mirror.add_seat(
            sim,
            id,
            Identity {
                fighter,
                avatar: reservation.avatar_id,
                group: reservation.group,
                look: None,
                parts: BTreeMap::new(),
            },
        );
        play.tell_rules(Event::Seated(fighter));

        let chat_rate = config.limits.chat_lines_a_minute as f32 / 60.0;
        let seat = Seat {
            id,
            fighter,
            reservation,
            address: if let Claim::WalkIn { address, .. } = claim { Some(address) } else { None },
            kept_until: match claim {
                Claim::Bot | Claim::Permanent => None,
                Claim::WalkIn { .. } => Some(now + config.wait_seconds),
                Claim::Reserved | Claim::Restored | Claim::Dropped | Claim::Transient => {
                    Some(now + config.claim_seconds)
                }
            },
            claimed_at: None,
            has_played: claim == Claim::Dropped,
            claim,
            spot,
            chat_lines: TokenBucket::new(chat_rate, config.limits.chat_burst as f32, now),
        };
        self.seats.insert(id, seat);
        self.note_change();
        id
    }

    /// Whoever is connected keeps a place on their team, and in a live match so does a leaver.
    fn team_for(
        &self,
        newcomer: &Reservation,
        claim: &Claim,
        arena: &Arena,
        players: &Players,
        sim: &Sim,
    ) -> TeamId {
        let attendee = |seat: SeatView| match seat.attendee(sim.now) {
            away @ Attendee { presence: Presence::Away, .. }
                if !seat.is_vacant() || sim.phase().is_live() =>
            {
                Attendee { presence: Presence::Loaded, ..away }
            }
            other => other,
        };
        let seats = self.staying().filter_map(|seat| self.view(seat.id, players, sim));
        let attendees: Vec<_> = seats.map(attendee).collect();
        // A walk-in who crowded a team in a fight could displace the last of its enemies.
        let is_limited = sim.is_contested() && matches!(claim, Claim::WalkIn { .. });
        let share = arena.seats.div_ceil(sim.teams().max(1).into());
        let most_people = if is_limited { share } else { arena.seats };
        let with_group = newcomer.group.and_then(|it| team_of_group(&attendees, it, most_people));
        with_group.unwrap_or_else(|| smallest_team(&attendees, *claim == Claim::Bot, sim.teams()))
    }

    /// That is the bot that has the wanted spot, or one that has the last seat.
    fn displace_bot_in_the_way(
        &mut self,
        newcomer: SeatId,
        team: TeamId,
        spot: Option<SpotId>,
        arena: &Arena,
        play: &mut Play,
    ) {
        let bots = || self.staying().filter(|seat| seat.is_bot());
        let is_teammate = |bot: &&Seat| {
            play.sim().fighters().get(bot.fighter).is_some_and(|own| own.team() == Some(team))
        };
        let last_seated = || bots().max_by_key(is_teammate).filter(|_| self.taken() >= arena.seats);
        let in_the_way = bots().find(|bot| Some(bot.spot) == spot).or_else(last_seated);
        let Some(bot) = in_the_way.map(|bot| bot.id) else { return };
        if play.sim().is_contested() {
            self.displaced.insert(bot, newcomer);
        } else {
            self.remove_seat(bot, play);
        }
    }

    /// Removes each whose newcomer can now fight in its place, and all once the fight is over.
    #[inline]
    pub fn release_displaced(&mut self, play: &mut Play) {
        while let Some((&bot, _)) =
            self.displaced.iter().find(|&(_, &newcomer)| self.has_taken_over(newcomer, play.sim()))
        {
            self.remove_seat(bot, play);
        }
    }

    fn has_taken_over(&self, newcomer: SeatId, sim: &Sim) -> bool {
        let fighter = self.seats.get(&newcomer).and_then(|seat| sim.fighters().get(seat.fighter));
        !sim.is_contested() || fighter.is_some_and(|own| own.is_in_play && own.is_alive())
    }

    fn free_spot(
        &self,
        team: TeamId,
        is_bot: bool,
        named: &[SpotId],
        arena: &Arena,
        sim: &Sim,
    ) -> SpotId {
        let is_free = |spot| !named.contains(&spot) && self.staying().all(|seat| seat.spot != spot);
        arena.spawns.choose(spawning_team(team, sim), is_bot, is_free)
    }

    /// After a change of teams, gives each seat that names no spot one of its team's.
    pub fn deal_spots(&mut self, arena: &Arena, sim: &mut Sim) {
        let is_named =
            |seat: &Seat| seat.reservation.spawn_point.is_some() || !arena.spawns.goes_by_team();
        let mut taken: Vec<_> =
            self.staying().filter(|seat| is_named(seat)).map(|seat| seat.spot).collect();
        let is_dealt = |seat: &&mut Seat| !is_named(seat) && !self.displaced.contains_key(&seat.id);
        for seat in self.seats.values_mut().filter(is_dealt) {
            let team = sim
                .fighters()
                .get(seat.fighter)
                .and_then(|fighter| spawning_team(fighter.team()?, sim));
            seat.spot = arena.spawns.choose(team, seat.is_bot(), |spot| !taken.contains(&spot));
            taken.push(seat.spot);
            sim.entities.fighters.deal_start(seat.fighter, arena.spot(seat.spot).pawn_body);
        }
    }

    fn note_change(&mut self) {
        self.revision += 1;
        self.next_release = self.seats.values().filter_map(|seat| seat.kept_until).min();
    }
}

/// Coming and going.
impl Roster {
    /// The seat must have no player.
    pub fn admit(
        &mut self,
        id: SeatId,
        mut connection: Connection,
        players: &mut Players,
        play: &mut Play,
        context: &Context,
    ) {
        let Some(seat) = self.seats.get_mut(&id) else { return };
        let peer = connection.peer;
        let address = peer.ip().to_canonical();
        if matches!(seat.claim, Claim::Restored | Claim::Dropped) {
            seat.claim = Claim::Reserved;
        }
        connection.avatar = seat.reservation.avatar_id;
        seat.address = Some(address);
        seat.kept_until = None;
        seat.claimed_at.get_or_insert(context.now);
        if let Some(left_behind) = self.leavers_chat.get(&address).filter(|_| seat.is_walk_in()) {
            seat.chat_lines = emptier(seat.chat_lines, *left_behind, context.now);
        }
        players.insert(Player::welcome(connection, id, seat.fighter, play, context), play);
        play.report(MatchEvent::Seated { peer });
        self.note_change();
    }

    pub fn note_joined(&mut self, id: SeatId) {
        self.seats.entry(id).and_modify(|seat| seat.has_played = true);
    }

    /// Returns false if the seat has said too much lately.
    pub fn take_chat_line(&mut self, id: SeatId, now: Moment) -> bool {
        self.seats.get_mut(&id).is_some_and(|seat| seat.chat_lines.take(now))
    }

    /// Takes the player of a closed connection out, and keeps the seat whatever its claim.
    pub fn vacate(&mut self, id: SeatId, players: &mut Players, play: &mut Play, now: Moment) {
        let Some(seat) = self.seats.get(&id).filter(|_| players.get(id).is_some()) else { return };
        players.remove(id, play);
        if self.displaced.values().any(|&newcomer| newcomer == id) {
            play.sim_mut().take_out_of_play(seat.fighter);
        }
        if let Some(address) = seat.address.filter(|_| seat.is_walk_in()) {
            let kept = self.leavers_chat.entry(address).or_insert(seat.chat_lines);
            *kept = emptier(*kept, seat.chat_lines, now);
        }
        self.revision += 1;
    }

    /// Takes the player of a closed connection out. The seat is kept for a while.
    pub fn leave(&mut self, id: SeatId, players: &mut Players, play: &mut Play, context: &Context) {
        self.vacate(id, players, play, context.now);
        let Some(seat) = self.seats.get_mut(&id) else { return };
        let config = &context.settings.config;
        let kept_for = match (&seat.claim, seat.has_played) {
            (Claim::Permanent, _) => None,
            // Nobody else could have the seat, and the game takes a while to start again.
            _ if self.private.is_some() => Some(config.claim_seconds),
            (_, true) => Some(config.grace_seconds),
            (Claim::Reserved, false) => Some(config.claim_seconds),
            (_, false) => return drop(self.remove_seat(id, play)),
        };
        seat.kept_until = kept_for.map(|span| context.now + span);
        self.note_change();
    }

    /// Disconnects the player, and takes the seat away. One from the config is as if never claimed.
    pub fn expel(
        &mut self,
        id: SeatId,
        reason: DisconnectReason,
        players: &mut Players,
        play: &mut Play,
        context: &mut Context,
    ) {
        players.close(id, reason, context);
        self.vacate(id, players, play, context.now);
        if let Some(seat) = self.seats.get_mut(&id).filter(|seat| seat.claim == Claim::Permanent) {
            seat.claimed_at = None;
        } else if self.remove_seat(id, play).is_some_and(|seat| seat.is_bot()) {
            self.bots_wanted = self.bots();
            let taken = self.taken();
            if let Some(terms) = &mut self.private {
                terms.fill_to = taken;
            }
        }
    }

    #[inline]
    pub fn release_overdue(&mut self, play: &mut Play, now: Moment) {
        while self.next_release.is_some_and(|at| now >= at)
            && let Some(seat) =
                self.seats.values().find(|seat| seat.kept_until.is_some_and(|at| now >= at))
        {
            self.release(seat.id, play);
        }
    }

    /// Disconnects every person, and takes their seats away.
    pub fn remove_people(
        &mut self,
        reason: &DisconnectReason,
        players: &mut Players,
        play: &mut Play,
        context: &mut Context,
    ) {
        for id in self.people().map(|seat| seat.id).collect::<Vec<_>>() {
            players.close(id, reason.clone(), context);
            self.vacate(id, players, play, context.now);
            self.remove_seat(id, play);
        }
    }

    /// Those who would go on with the match on another map.
    pub fn guests(&self, players: &Players, sim: &Sim) -> Vec<Guest> {
        let guest = |seat: SeatView| {
            let claim = match seat.claim {
                Claim::Bot | Claim::Transient | Claim::Dropped => return None,
                Claim::Permanent => Claim::Permanent,
                _ if seat.is_in_grace() => self.private.map(|_| Claim::Dropped)?,
                _ => seat.claim.clone(),
            };
            Some(Guest { reservation: seat.reservation.clone(), claim })
        };
        self.views(players, sim).filter_map(guest).collect()
    }

    /// Everyone whom the result is for, with those who have left since the last one.
    pub fn take_participants(&mut self, outcome: &Outcome, sim: &Sim) -> Vec<PlayerRecord> {
        self.participants.take_all(outcome, self.seats.values(), self.private.is_some(), sim)
    }

    pub fn sweep(&mut self, now: Moment) {
        self.leavers_chat.retain(|_, bucket| !bucket.is_full(now));
    }

    fn release(&mut self, id: SeatId, play: &mut Play) {
        let removed =
            self.remove_seat(id, play).and_then(|seat| play.sim().fighters().get(seat.fighter));
        if let Some(name) = removed.map(|fighter| fighter.name.clone()) {
            play.report(MatchEvent::Released { name });
        }
    }

    /// The seat must have no player. A bot that has fought on for it has its own seat back.
    fn remove_seat(&mut self, id: SeatId, play: &mut Play) -> Option<Seat> {
        self.displaced.retain(|&bot, &mut newcomer| bot != id && newcomer != id);
        let seat = self.seats.remove(&id)?;
        let (mirror, sim) = play.parts_mut();
        self.participants.note_leaver(&seat, self.private.is_some(), sim);
        self.has_lost_person |= !seat.is_bot();
        mirror.remove_seat(sim, id);
        sim.entities.remove(seat.fighter);
        play.tell_rules(Event::Unseated(seat.fighter));
        self.note_change();
        Some(seat)
    }
}

/// Whose spots a player takes. `None` where each fights alone.
fn spawning_team(team: TeamId, sim: &Sim) -> Option<TeamId> {
    match sim.terms().sides {
        Sides::Teams => Some(team),
        Sides::Together => Some(TeamId(0)),
        Sides::FreeForAll => None,
    }
}

fn emptier(one: TokenBucket, other: TokenBucket, now: Moment) -> TokenBucket {
    if other.left(now) < one.left(now) { other } else { one }
}
