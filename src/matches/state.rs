//! One match, and the order in which its parts run.

use std::mem::{Discriminant, discriminant};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::dispatch::dispatch;
use super::inbox::{Arrival, Inbox};
use super::play::Play;
use super::players::Players;
use super::receive::Receiver;
use super::reload::MatchSettings;
use super::roster::Roster;
use super::{
    Aim, Arena, ArenaId, BoundSettings, DecodeBuffers, Guest, MatchEvent, MatchId, Moving, Private,
    ReloadOutcome, SeatView, SpotId, chat, phases,
};
use crate::base::{Moment, prefetch};
use crate::connection::{Connection, Context, DisconnectReason};
use crate::mirror::Mirror;
use crate::rules::HandlerReport;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::sim::{Attendance, CharacterAnswer, Phase, Sim, Verdict};
use crate::ue3::wire::{ChannelId, Datagram};

#[derive(Debug, Default)]
pub struct MatchOutput {
    pub events: Vec<MatchEvent>,
    /// The server flushes these until they are finished.
    pub closed: Vec<Connection>,
    /// Seats or the phase have changed, so the matchmaker's view of them is out of date.
    pub has_vacancy_changed: bool,
    pub moving: Option<Moving>,
}

/// All that a match's vacancy follows from.
#[derive(Clone, Copy, Debug, PartialEq)]
struct VacancyKey {
    roster: u64,
    phase: Discriminant<Phase>,
    arena: Option<ArenaId>,
    teams: u8,
}

/// Hand it its players' datagrams, give it commands through [`Match::command`], and [`Match::tick`]
/// it. Whenever it then [`Match::has_output`], take that.
#[derive(Debug)]
pub struct Match {
    pub id: MatchId,
    settings: MatchSettings,
    inbox: Inbox,
    /// The boxes keep the table of matches small, as each datagram is put into an inbox there.
    roster: Box<Roster>,
    players: Box<Players>,
    play: Box<Play>,
    reported_vacancy: Option<VacancyKey>,
    moving: Option<Box<Moving>>,
}

/// Running.
impl Match {
    pub fn new(
        id: MatchId,
        settings: Arc<BoundSettings>,
        arena: ArenaId,
        seed: u64,
        context: &Context,
    ) -> Self {
        // The generator is drawn from the id, so one match replays without the rest.
        let rng = Rng::with_seed(seed ^ u64::from(id.0) << 32);
        let mut play = Play::new(
            id.0,
            settings.arena(arena),
            &settings.unbound,
            &settings.rules,
            rng,
            context.time(),
        );
        play.report(MatchEvent::Opened(arena));
        Self {
            id,
            inbox: Inbox::default(),
            roster: Box::new(Roster::new(settings.config.bots)),
            players: Box::default(),
            play: Box::new(play),
            settings: MatchSettings::new(settings, arena),
            reported_vacancy: None,
            moving: None,
        }
    }

    /// Keeps a datagram for the next tick. Returns false if the inbox was full, and has been read at once.
    #[inline]
    pub fn handle_datagram(
        &mut self,
        arrival: Arrival,
        bytes: &[u8],
        buffers: &mut DecodeBuffers,
        context: &mut Context,
    ) -> bool {
        self.inbox.push(arrival, bytes);
        let has_room = !self.inbox.is_full();
        if !has_room {
            self.receive(buffers, context);
        }
        has_room
    }

    /// Acts on each datagram of the inbox as of the time at which it came.
    fn receive(&mut self, buffers: &mut DecodeBuffers, context: &mut Context) {
        let Self { id, inbox, roster, players, play, .. } = self;
        let mut receiver = Receiver { in_match: *id, roster, players, play, buffers };
        let present = context.time();
        for (Arrival { seat, time, framing }, bytes) in inbox.iter() {
            context.set_time(time);
            receiver.play.set_time(time);
            let wire = &context.settings.profile.wire;
            if let Ok(datagram) = Datagram::with_framing(bytes, framing, wire) {
                receiver.handle_datagram(seat, &datagram, context);
            }
        }
        inbox.clear();
        context.set_time(present);
        play.set_time(present);
    }

    pub fn tick(
        &mut self,
        buffers: &mut DecodeBuffers,
        context: &mut Context,
        transmit: &mut dyn FnMut(SocketAddr, &[u8]),
    ) {
        self.receive(buffers, context);
        if context.is_sweep_due() {
            self.sweep(context);
        }
        self.close_if_played_out(context);
        let Self { settings, roster, players, play, .. } = self;
        for seat in players.check(context) {
            roster.leave(seat, players, play, context);
        }
        roster.release_overdue(play, context.now);
        roster.release_displaced(play);
        if roster.lacks_bot() && !players.is_empty() {
            roster.add_bot(settings.arena(), players, play, context);
        }
        phases::advance(settings.arena(), roster, players, play, context);
        dispatch(roster, players, play, context);
        play.tick(&context.settings.config);
        if play.sim_mut().take_has_new_teams() {
            roster.deal_spots(settings.arena(), play.sim_mut());
        }
        dispatch(roster, players, play, context);
        players.flush(play, context, transmit);
    }

    fn sweep(&mut self, context: &Context) {
        self.roster.sweep(context.now);
        self.players.sweep(&mut self.play, context);
        self.play.sweep();
    }

    /// Runs a change from outside, so that whoever looks next sees all that it has done.
    pub fn command<R>(
        &mut self,
        context: &mut Context,
        change: impl FnOnce(&mut Self, &mut Context) -> R,
    ) -> R {
        self.play.set_time(context.time());
        let result = change(self, context);
        dispatch(&mut self.roster, &mut self.players, &mut self.play, context);
        self.play.update_mirror();
        self.players.deliver_calls(&mut self.play, context);
        result
    }

    #[inline]
    pub fn has_output(&self) -> bool {
        self.play.has_reports()
            || self.players.has_closed()
            || self.reported_vacancy != Some(self.vacancy_key())
    }

    pub fn take_output(&mut self) -> MatchOutput {
        let key = Some(self.vacancy_key());
        MatchOutput {
            events: self.play.take_reports(),
            closed: self.players.take_closed(),
            has_vacancy_changed: std::mem::replace(&mut self.reported_vacancy, key) != key,
            moving: self.moving.take().map(|moving| *moving),
        }
    }

    /// Ends a match that has panicked. It trusts nothing of its state but the connections.
    pub fn abort(mut self, panic: String, context: &mut Context) -> MatchOutput {
        self.players.abandon(&DisconnectReason::MatchFailed, context);
        let mut events = self.play.take_reports();
        events.extend([MatchEvent::Failed(panic), MatchEvent::Phase(Phase::Closed)]);
        MatchOutput {
            events,
            closed: self.players.take_closed(),
            has_vacancy_changed: true,
            moving: None,
        }
    }

    #[inline]
    fn vacancy_key(&self) -> VacancyKey {
        let phase = discriminant(&self.phase());
        VacancyKey {
            roster: self.roster.revision(),
            phase,
            arena: self.arena_id(),
            teams: self.sim().teams(),
        }
    }

    /// As the intermission ends, takes every person's seat away if there is to be no rematch here.
    #[inline]
    fn close_if_played_out(&mut self, context: &mut Context) {
        let config = &context.settings.config;
        let phase = self.phase();
        if !matches!(phase, Phase::Over { .. })
            || self.sim().deadline(config).is_none_or(|end| context.now < end)
        {
            return;
        }
        let reason = if self.is_ending() {
            DisconnectReason::MatchOver
        } else if (1..=self.round()).contains(&config.rounds_per_map)
            && context.draining_since.is_none()
        {
            let guests = self.roster.guests(&self.players, self.sim());
            let moving = Moving {
                from: self.arena_id(),
                teams: self.sim().teams(),
                guests,
                private: self.private(),
            };
            self.moving = Some(Box::new(moving));
            DisconnectReason::MapChanges
        } else {
            return;
        };
        self.roster.remove_people(&reason, &mut self.players, &mut self.play, context);
    }
}

/// Changes from outside, for use within [`Match::command`].
impl Match {
    /// The caller has made sure of room, and that the spots which the party names are free.
    pub fn seat_party(
        &mut self,
        party: &[Guest],
        private: Option<Private>,
        context: &Context,
    ) -> Vec<SeatId> {
        if let Some(terms) = private {
            self.roster.make_private(terms);
        }
        self.roster.seat_party(party, self.settings.arena(), &self.players, &mut self.play, context)
    }

    /// Returns `None` if every seat is taken.
    pub fn add_bot(&mut self, context: &Context) -> Option<SeatId> {
        self.roster.add_bot(self.settings.arena(), &self.players, &mut self.play, context)
    }

    /// Takes over a connection that has sent LOGIN. Any connection that had the seat is closed.
    pub fn admit(&mut self, seat: SeatId, connection: Connection, context: &mut Context) {
        let Self { settings, inbox, roster, players, play, .. } = self;
        inbox.forget(seat);
        players.close(seat, DisconnectReason::TakenOver, context);
        roster.vacate(seat, players, play, context.now);
        settings.rebind_if_possible(false, players, play, context);
        roster.admit(seat, connection, players, play, context);
    }

    /// The seat is kept as for any player who leaves.
    pub fn disconnect(&mut self, seat: SeatId, reason: DisconnectReason, context: &mut Context) {
        if self.players.close(seat, reason, context) {
            self.roster.leave(seat, &mut self.players, &mut self.play, context);
        }
    }

    /// Also takes the seat away, so that there is no grace to return in.
    pub fn expel(&mut self, seat: SeatId, reason: DisconnectReason, context: &mut Context) {
        self.roster.expel(seat, reason, &mut self.players, &mut self.play, context);
    }

    /// Returns false if the match is live already.
    pub fn start(&mut self, now: Moment) -> bool {
        let can_start = !self.phase().is_live();
        if can_start {
            phases::balance_teams(
                self.settings.arena(),
                &mut self.roster,
                &self.players,
                &mut self.play,
            );
            self.play.sim_mut().enter(Phase::Live { since: now });
        }
        can_start
    }

    /// Returns false if the match is over already.
    pub fn end(&mut self) -> bool {
        self.play.sim_mut().end(Verdict::draw("the host has ended it"))
    }

    pub fn abandon_fight(&mut self) {
        self.play.sim_mut().abandon();
    }

    pub fn announce(&mut self, text: &str) {
        chat::announce(text, false, &mut self.players, &mut self.play);
    }

    pub fn handle_character(&mut self, seat: SeatId, answer: CharacterAnswer) {
        self.play.handle_character(seat, answer);
    }

    /// For the host's commands on actors.
    pub fn mirror_and_sim(&mut self) -> (&mut Mirror, &mut Sim) {
        self.play.parts_mut()
    }

    pub fn reload(
        &mut self,
        newest: &Arc<BoundSettings>,
        sends_alike: impl FnOnce(&Arc<BoundSettings>) -> bool,
        at_once: bool,
        context: &Context,
    ) -> ReloadOutcome {
        self.settings.reload(
            newest,
            sends_alike,
            at_once,
            &mut self.players,
            &mut self.play,
            context,
        )
    }

    pub fn note_server_pause(&mut self, span: Duration, context: &Context) {
        self.players.note_server_pause(span, &mut self.play, context);
    }

    pub fn connection_mut(&mut self, seat: SeatId) -> Option<&mut Connection> {
        Some(&mut self.players.get_mut(seat)?.connection)
    }
}

/// Looking.
impl Match {
    #[inline]
    pub fn sim(&self) -> &Sim {
        self.play.sim()
    }

    #[inline]
    pub fn mirror(&self) -> &Mirror {
        self.play.mirror()
    }

    #[inline]
    pub(super) fn prefetch_parts(&self) {
        self.inbox.prefetch();
        prefetch(&*self.roster);
        prefetch(&*self.players);
        prefetch(&*self.play);
    }

    #[inline]
    pub(super) fn players(&self) -> &Players {
        &self.players
    }

    #[inline]
    pub fn phase(&self) -> Phase {
        self.sim().phase()
    }

    /// Counts the times that it has waited for a start, from 1.
    pub fn round(&self) -> u32 {
        self.sim().contest().rematches() + 1
    }

    pub fn arena(&self) -> &Arena {
        self.settings.arena()
    }

    /// Its arena in the settings that were loaded last, if they have it.
    #[inline]
    pub fn arena_id(&self) -> Option<ArenaId> {
        self.settings.arena_id()
    }

    pub fn private(&self) -> Option<Private> {
        self.roster.private()
    }

    /// Whether it is over, and nobody will play on, here or on another map.
    pub fn is_ending(&self) -> bool {
        matches!(self.phase(), Phase::Over { .. })
            && self.private().is_some_and(|terms| terms.is_played_once)
    }

    pub fn seat(&self, id: SeatId) -> Option<SeatView<'_>> {
        self.roster.view(id, &self.players, self.sim())
    }

    pub fn seats(&self) -> impl Iterator<Item = SeatView<'_>> + Clone {
        self.roster.views(&self.players, self.sim())
    }

    pub fn attendance(&self, now: Moment) -> Attendance {
        self.roster.attendance(&self.players, self.sim(), now)
    }

    /// How many people could be seated.
    pub fn room(&self) -> usize {
        self.roster.room(self.arena(), &self.players, self.sim())
    }

    pub fn is_spot_free(&self, spot: SpotId) -> bool {
        self.roster.is_spot_free(spot)
    }

    pub fn has_switched_off_rules(&self) -> bool {
        self.play.has_switched_off_rules()
    }

    pub fn owners_handlers(&self) -> Vec<HandlerReport> {
        self.play.owners_handlers()
    }

    /// The channel by which the seat's client knows the target that a page has chosen for it.
    pub fn target_channel(&self, seat: SeatId, slot: i64, aim: Aim) -> Option<ChannelId> {
        let player = self.players.get(seat)?;
        let target =
            self.sim().fighters().get(self.play.find_target(player.fighter, slot, aim)?)?;
        player.channel_of(self.mirror().links().actor_of(target, ActorKind::Pawn)?)
    }

    #[cfg(feature = "harness")]
    pub fn rules_memory_bytes(&self) -> usize {
        self.play.rules_memory_bytes()
    }
}
