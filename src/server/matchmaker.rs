//! Finds each reservation and each arriving client a match and a seat.

use std::any::Any;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::placement::{Placement, SeatPlan};
use super::schedule::Schedule;
use super::seat_lookup::SeatLookup;
use super::vacancies::Vacancies;
use crate::base::text::list;
use crate::base::{is_this_machine, network_of};
use crate::connection::{Connection, Context, Refusal};
use crate::matches::{
    ArenaId, Arrival, BoundSettings, Claim, DecodeBuffers, Guest, Match, MatchEvent, MatchId,
    MatchOutput, SeatRef, SeatView, prefetch_for_ticks,
};
use crate::mirror::CommandError;
use crate::settings::config::{GroupId, Reservation, SessionKey, find_duplicate};
use crate::sim::Phase;
use crate::ue3::link::PacketBuffer;

/// Nothing tells two nameless clients on one address apart, so a freeze must not cost the seat.
const NAMELESS_TAKEOVER_SILENCE: Duration = Duration::from_secs(20);
/// Enough duels for their cache misses to overlap, and few enough to fit the cache.
const MATCHES_PER_PREFETCH: usize = 8;

/// A client that has no session key.
#[derive(Debug)]
pub(super) struct WalkIn {
    pub address: IpAddr,
    pub name: Option<String>,
    pub group: Option<GroupId>,
    pub placement: Placement,
}

#[derive(Clone, Copy)]
enum Room {
    In(MatchId),
    InNewMatch(ArenaId),
}

/// The one match of a recording, for its replay.
#[derive(Clone, Copy, Debug)]
pub struct RecordedMatch {
    pub id: MatchId,
    pub arena: ArenaId,
    /// How far into each period it has ticked.
    pub tick_offset: Duration,
}

/// Which matches can be opened.
#[derive(Clone, Copy, Debug)]
enum Scope {
    Any,
    /// A replay hosts the one match of its recording, or none.
    Replay(Option<RecordedMatch>),
}

#[derive(Debug)]
pub(super) struct Matchmaker {
    settings: Arc<BoundSettings>,
    seed: u64,
    /// Oldest first.
    matches: IndexMap<MatchId, Match, foldhash::fast::FixedState>,
    /// What is left of the matches that have panicked.
    failed: Vec<(MatchId, MatchOutput)>,
    schedule: Schedule,
    vacancies: Vacancies,
    lookup: SeatLookup,
    next_match: MatchId,
    next_arena: usize,
    scope: Scope,
    buffers: DecodeBuffers,
}

impl Matchmaker {
    pub fn new(settings: Arc<BoundSettings>, seed: u64) -> Self {
        Self {
            scope: Scope::Any,
            buffers: DecodeBuffers::default(),
            schedule: Schedule::new(settings.config.tick()),
            settings,
            seed,
            matches: IndexMap::default(),
            failed: Vec::new(),
            vacancies: Vacancies::default(),
            lookup: SeatLookup::default(),
            next_match: MatchId(1),
            next_arena: 0,
        }
    }

    /// For replaying one recording: host that one match, or none.
    pub fn confine_to(&mut self, only: Option<RecordedMatch>) {
        self.scope = Scope::Replay(only);
        if let Some(RecordedMatch { id, arena, .. }) = only {
            self.next_match = id;
            self.next_arena = arena.0 % self.settings.arenas.len();
        }
    }

    #[inline]
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// For the matches that open from now on.
    pub fn set_settings(&mut self, settings: Arc<BoundSettings>) {
        self.settings = settings;
    }

    pub fn matches(&self) -> impl ExactSizeIterator<Item = &Match> + Clone {
        self.matches.values()
    }

    pub fn ids(&self) -> Vec<MatchId> {
        self.matches.keys().copied().collect()
    }

    pub fn get(&self, id: MatchId) -> Result<&Match, CommandError> {
        self.matches.get(&id).ok_or_else(|| no_match(id))
    }

    pub fn connection_mut(&mut self, seat_ref: SeatRef) -> Option<&mut Connection> {
        self.matches.get_mut(&seat_ref.in_match)?.connection_mut(seat_ref.seat)
    }

    /// Every datagram, tick and command reaches a match through here or through the two functions
    /// below, so a panic in it ends that match alone. Afterwards, see to [`Matchmaker::pop_failed`].
    #[inline]
    pub fn run<R>(
        &mut self,
        id: MatchId,
        context: &mut Context,
        act: impl FnOnce(&mut Match, &mut Context) -> R,
    ) -> Result<R, CommandError> {
        let the_match = self.matches.get_mut(&id).ok_or_else(|| no_match(id))?;
        contain_panic(context, |context| act(the_match, context))
            .map_err(|panic| self.fail(id, &*panic, context))
    }

    /// Returns whether the match has read its inbox at once, and so may have output.
    #[inline]
    pub fn handle_datagram(
        &mut self,
        id: MatchId,
        arrival: Arrival,
        bytes: &[u8],
        context: &mut Context,
    ) -> bool {
        let Some(the_match) = self.matches.get_mut(&id) else { return false };
        let outcome = contain_panic(context, |context| {
            the_match.handle_datagram(arrival, bytes, &mut self.buffers, context)
        });
        outcome.map_err(|panic| self.fail(id, &*panic, context)).is_ok_and(|is_kept| !is_kept)
    }

    /// Ticks the next shift. Returns the matches that have output.
    pub fn tick(
        &mut self,
        context: &mut Context,
        transmit: &mut dyn FnMut(SocketAddr, &[u8]),
    ) -> Vec<MatchId> {
        let mut with_output = Vec::new();
        let mut panics = Vec::new();
        for group in self.schedule.due().chunks(MATCHES_PER_PREFETCH) {
            let positions: SmallVec<[_; MATCHES_PER_PREFETCH]> =
                group.iter().filter_map(|id| self.matches.get_index_of(id)).collect();
            prefetch_for_ticks(positions.iter().map(|&position| &self.matches[position]));
            for position in positions {
                let the_match = &mut self.matches[position];
                let tick = |context: &mut _| the_match.tick(&mut self.buffers, context, transmit);
                match contain_panic(context, tick) {
                    Ok(()) => with_output.extend(the_match.has_output().then_some(the_match.id)),
                    Err(panic) => panics.push((the_match.id, panic)),
                }
            }
        }
        self.schedule.note_ticked();
        for (id, panic) in panics {
            self.fail(id, &*panic, context);
        }
        with_output
    }

    #[cold]
    fn fail(
        &mut self,
        id: MatchId,
        panic: &(dyn Any + Send),
        context: &mut Context,
    ) -> CommandError {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        let text = text.unwrap_or("a panic").to_owned();
        let output = match self.matches.shift_remove(&id) {
            Some(the_match) => the_match.abort(text, context),
            None => {
                MatchOutput { events: vec![MatchEvent::Failed(text)], ..MatchOutput::default() }
            }
        };
        self.schedule.remove(id);
        self.vacancies.remove(id);
        self.failed.push((id, output));
        CommandError::Conflict(format!("a bug in the server has ended match {id}"))
    }

    #[inline]
    pub fn pop_failed(&mut self) -> Option<(MatchId, MatchOutput)> {
        self.failed.pop()
    }

    pub fn seat(&self, seat_ref: SeatRef) -> Option<SeatView<'_>> {
        self.matches.get(&seat_ref.in_match)?.seat(seat_ref.seat)
    }

    pub fn seat_with_key(&self, key: &SessionKey) -> Option<SeatRef> {
        self.lookup.by_key.get(key).copied().filter(|&seat_ref| self.seat(seat_ref).is_some())
    }

    /// The seats whose latest player came from the same network as `address`.
    pub fn seats_on_network(
        &self,
        address: IpAddr,
    ) -> impl Iterator<Item = (SeatRef, SeatView<'_>)> {
        let seats = self
            .lookup
            .on_network(address)
            .iter()
            .filter_map(|&seat_ref| Some((seat_ref, self.seat(seat_ref)?)));
        seats.filter(move |(_, seat)| seat.address.map(network_of) == Some(network_of(address)))
    }

    pub fn note_address(&mut self, address: IpAddr, seat_ref: SeatRef) {
        self.lookup.add_address(address, seat_ref);
    }

    /// Also notes the match's room, and drops the match if it has closed.
    pub fn take_output(&mut self, id: MatchId) -> MatchOutput {
        let Some(the_match) = self.matches.get_mut(&id) else { return MatchOutput::default() };
        let output = the_match.take_output();
        if output.has_vacancy_changed {
            self.vacancies.update(the_match);
        }
        if the_match.phase() == Phase::Closed {
            self.matches.shift_remove(&id);
            self.schedule.remove(id);
        }
        output
    }

    pub fn sweep(&mut self) {
        self.lookup.sweep(|seat_ref| {
            self.matches.get(&seat_ref.in_match).is_some_and(|it| it.seat(seat_ref.seat).is_some())
        });
    }

    /// Seats the whole party in one match, or nobody.
    pub fn reserve(
        &mut self,
        plan: &SeatPlan,
        context: &mut Context,
    ) -> Result<Vec<SeatRef>, CommandError> {
        self.check_party(&plan.guests)?;
        let party = || plan.guests.iter().map(|it| &it.reservation);
        let room = match plan.placement.in_match {
            Some(id) if self.get(id)?.room() < plan.guests.len() => Err(Refusal::Full),
            Some(id) => Ok(Room::In(id)),
            None => self.find_room(plan),
        };
        let room = room.map_err(|refusal| match refusal {
            Refusal::Full => CommandError::conflict("no match has room for that many"),
            other => CommandError::invalid(other),
        })?;
        let has_spots = match room {
            Room::In(id) => {
                let the_match = self.get(id)?;
                the_match
                    .arena()
                    .named_spots(party())
                    .is_ok_and(|spots| spots.into_iter().all(|it| the_match.is_spot_free(it)))
            }
            Room::InNewMatch(arena) => self.settings.arena(arena).named_spots(party()).is_ok(),
        };
        if !has_spots {
            return Err(CommandError::invalid("a spawn point is unknown or taken"));
        }
        self.seat_party(room, plan, context)
    }

    /// The seats that have the reservation's key or its avatar, each with the name of what it has.
    pub fn rivals_of(
        &self,
        reservation: &Reservation,
    ) -> impl Iterator<Item = (&'static str, SeatRef, SeatView<'_>)> {
        let by_key = reservation.session_key.as_ref().and_then(|key| self.lookup.by_key.get(key));
        let by_avatar = reservation.avatar_id.and_then(|id| self.lookup.by_avatar.get(&id));
        let found = [("session_key", by_key.copied()), ("avatar_id", by_avatar.copied())];
        found
            .into_iter()
            .filter_map(|(shared, seat_ref)| Some((shared, seat_ref?, self.seat(seat_ref?)?)))
    }

    fn check_party(&self, guests: &[Guest]) -> Result<(), CommandError> {
        if guests.is_empty() {
            return Err(CommandError::invalid("the party is empty"));
        }
        let with_keys = guests.iter().filter(|it| !matches!(it.claim, Claim::WalkIn { .. }));
        let party: &Vec<_> = &with_keys.map(|it| it.reservation.clone()).collect();
        if let Some((_, reason)) = party.iter().find_map(Reservation::problem) {
            return Err(CommandError::Invalid(reason));
        }
        let taken = party.iter().find_map(|it| Some(self.rivals_of(it).next()?.0));
        let taken = taken.or_else(|| Some(find_duplicate(party)?.key));
        taken.map_or(Ok(()), |key| {
            Err(CommandError::Conflict(format!("that {key} is taken by another reservation")))
        })
    }

    /// The seat that it had, or else a new one.
    pub fn seat_walk_in(
        &mut self,
        walk_in: WalkIn,
        context: &mut Context,
    ) -> Result<SeatRef, Refusal> {
        let (WalkIn { address, name, group, placement }, now) = (walk_in, context.now);
        let claim = Claim::WalkIn { address, asked_name: name.clone() };
        let is_vacant = |seat: SeatView| {
            seat.connection().is_none_or(|it| {
                seat.has_loaded()
                    && it.liveness.has_stopped(now)
                    && (name.is_some() || it.liveness.silence(now) >= NAMELESS_TAKEOVER_SILENCE)
            })
        };
        let is_wanted =
            |seat_ref: SeatRef| placement.allows(self.matches[&seat_ref.in_match].arena());
        let is_former = |(seat_ref, seat): &(SeatRef, SeatView)| {
            seat.claim == claim && is_vacant(*seat) && is_wanted(*seat_ref)
        };
        if let Some((seat_ref, _)) = self.seats_on_network(address).find(is_former) {
            return Ok(seat_ref);
        }
        if context.draining_since.is_some() {
            return Err(Refusal::Draining);
        }
        // Tests and load tools on the host's own machine take any number of seats.
        if !is_this_machine(address)
            && self.seats_on_network(address).count()
                >= self.settings.config.limits.seats_per_address
        {
            return Err(Refusal::AddressFull);
        }
        let reservation = Reservation { name, group, ..Reservation::default() };
        let plan =
            SeatPlan { guests: vec![Guest { reservation, claim }], placement, private: None };
        let seat_refs = self.seat_party(self.find_room(&plan)?, &plan, context);
        Ok(seat_refs.map_err(|_| Refusal::MatchFailed)?[0])
    }

    fn seat_party(
        &mut self,
        room: Room,
        plan: &SeatPlan,
        context: &mut Context,
    ) -> Result<Vec<SeatRef>, CommandError> {
        let in_match = match room {
            Room::In(id) => id,
            Room::InNewMatch(arena) => self.open_match(arena, &plan.placement, context)?,
        };
        let seats = self.run(in_match, context, |the_match, context| {
            the_match.command(context, |the_match, context| {
                the_match.seat_party(&plan.guests, plan.private, context)
            })
        })?;
        let seat_refs: Vec<_> = seats.into_iter().map(|seat| SeatRef { in_match, seat }).collect();
        for (guest, &seat_ref) in plan.guests.iter().zip(&seat_refs) {
            self.lookup.add_reservation(&guest.reservation, seat_ref);
            if let Claim::WalkIn { address, .. } = guest.claim {
                self.lookup.add_address(address, seat_ref);
            }
        }
        Ok(seat_refs)
    }

    /// The group's match, else any with room, else a new one on the rotation's next arena.
    fn find_room(
        &self,
        SeatPlan { guests: party, placement, private }: &SeatPlan,
    ) -> Result<Room, Refusal> {
        let arenas = &self.settings.arenas;
        let in_turn =
            (0..arenas.len()).map(|offset| ArenaId((self.next_arena + offset) % arenas.len()));
        let mut suitable: Vec<(_, RangeInclusive<_>)> = in_turn
            .filter(|&it| placement.allows(self.settings.arena(it)))
            .map(|it| (it, party.len()..=self.settings.arena(it).seats))
            .collect();
        if suitable.is_empty() {
            return Err(Refusal::NotHosted(list(
                arenas.iter().map(|it| format!("{} ({})", it.map, it.mode.path)),
            )));
        }
        // Those who are to share a team are set against each other only if no team has room.
        let first_group = party[0].reservation.group;
        let is_one_group = first_group.is_some()
            && party.len() > 1
            && party.iter().all(|guest| guest.reservation.group == first_group);
        let fits_a_team = |(id, _): &(ArenaId, _)| {
            let teams = usize::from(self.settings.rulesheet(*id).teams);
            party.len() <= self.settings.arena(*id).seats / teams
        };
        if is_one_group && suitable.iter().any(fits_a_team) {
            suitable.retain(fits_a_team);
        }
        let groups = party.iter().filter_map(|it| it.reservation.group).map(Some).chain([None]);
        let mut groups = groups.filter(|_| private.is_none());
        if let Some(id) =
            groups.find_map(|group| self.vacancies.find(group, suitable.iter().cloned()))
        {
            return Ok(Room::In(id));
        }
        let large_enough = suitable.iter().find(|(_, rooms)| !rooms.is_empty());
        let max_matches = match self.scope {
            Scope::Any => self.settings.config.max_matches,
            Scope::Replay(only) => only.is_some().into(),
        };
        large_enough
            .filter(|_| self.matches.len() < max_matches)
            .map(|(it, _)| Room::InNewMatch(*it))
            .ok_or(Refusal::Full)
    }

    /// A match that someone asked for by name does not use up a turn of the rotation.
    fn open_match(
        &mut self,
        arena: ArenaId,
        placement: &Placement,
        context: &mut Context,
    ) -> Result<MatchId, CommandError> {
        let id = self.next_match;
        if *placement == Placement::default() {
            self.next_arena = arena.0 + 1;
        }
        self.next_match = MatchId(id.0.wrapping_add(1));
        let opened = contain_panic(context, |context| {
            Match::new(id, self.settings.clone(), arena, self.seed, context)
        });
        let the_match = opened.map_err(|panic| self.fail(id, &*panic, context))?;
        self.matches.insert(id, the_match);
        let offset = match self.scope {
            Scope::Replay(Some(recorded)) => recorded.tick_offset.min(self.settings.config.tick()),
            Scope::Replay(None) | Scope::Any => self.schedule.best_offset(),
        };
        self.schedule.add(id, offset, context.now);
        Ok(id)
    }
}

/// Runs a match's code. If that panics, the context is left fit for the other matches.
#[inline]
fn contain_panic<R>(
    context: &mut Context,
    act: impl FnOnce(&mut Context) -> R,
) -> std::thread::Result<R> {
    let time = context.time();
    catch_unwind(AssertUnwindSafe(|| act(context))).inspect_err(|_| {
        context.set_time(time);
        context.buffer = PacketBuffer::default();
    })
}

#[cold]
fn no_match(id: MatchId) -> CommandError {
    CommandError::NotFound(format!("there is no match {id}"))
}
