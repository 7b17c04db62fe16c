//! Carries the host's commands out, and takes the server's other inputs.

use std::net::SocketAddr;

use super::command::NewSeat;
use super::{AdminCommand, Event, Input, Reply, SeatPlan, Server};
use crate::base::Moment;
use crate::connection::{Context, DisconnectReason, RestrictionKind};
use crate::matches::{Claim, Guest, Match, MatchId, SeatRef, SeatView};
use crate::mirror::{CommandError, Mirror, calls, properties, spawning};
use crate::sim::Sim;

/// The match that a command concerned, if just one.
pub(super) type CommandResult = Result<Option<MatchId>, CommandError>;

fn conflict_unless(is_done: bool, reason: &str) -> Result<(), CommandError> {
    is_done.then_some(()).ok_or_else(|| CommandError::conflict(reason))
}

impl Server {
    /// A command that fails has changed nothing.
    pub fn handle_command(
        &mut self,
        now: Moment,
        command: AdminCommand,
    ) -> Result<Reply, CommandError> {
        self.handle_input(now, Input::Command(command))
    }

    pub fn handle_input(&mut self, now: Moment, input: Input) -> Result<Reply, CommandError> {
        self.set_time(now);
        let mut reply = Reply::default();
        let before = self.events.len();
        let outcome = self.take_input(&input, &mut reply);
        self.collect_failures();
        // A recording must have new settings before it says that a match has taken them.
        let position = if reply.reloaded.is_some() { before } else { self.events.len() };
        self.events
            .insert(position, Event::Input { at: now, input: Box::new(input), in_match: outcome? });
        Ok(reply)
    }

    fn take_input(&mut self, input: &Input, reply: &mut Reply) -> CommandResult {
        match *input {
            Input::Command(ref command) => return self.carry_out(command, reply),
            Input::Character { in_match, seat, ref answer } => {
                self.in_match(in_match, |the_match, _| {
                    the_match.handle_character(seat, answer.clone())
                })?;
                return Ok(Some(in_match));
            }
            Input::CarryOver(ref plan) => return self.place(plan, reply),
            Input::SkipTo(moment) => self.skip_to(moment),
            Input::MetBan { address } => self.replay_ban(address)?,
            Input::MetMute { address, ref name } => self.replay_mute(address, name)?,
            Input::MetMembersName(ref name) => self.protect_names(std::slice::from_ref(name), true),
        }
        Ok(None)
    }

    fn carry_out(&mut self, command: &AdminCommand, reply: &mut Reply) -> CommandResult {
        use AdminCommand::*;
        match *command {
            Reserve { ref party, ref placement, is_permanent } => {
                let claim = if is_permanent { Claim::Permanent } else { Claim::Reserved };
                let guests = Guest::all(party, &claim);
                return self.place(
                    &SeatPlan { guests, placement: placement.clone(), private: None },
                    reply,
                );
            }
            Place(ref plan) => return self.place(plan, reply),
            Release { in_match, seat } => return self.release(SeatRef { in_match, seat }),
            Withdraw { in_match, seat } => {
                return self.expel(SeatRef { in_match, seat }, DisconnectReason::Withdrawn);
            }
            Kick { peer } => return self.kick(peer),
            AddBot { in_match } => {
                let seat =
                    self.in_match(in_match, |the_match, context| the_match.add_bot(context))?;
                let seat = seat.ok_or_else(|| CommandError::conflict("every seat is taken"))?;
                reply.seats.extend(self.new_seat(SeatRef { in_match, seat }));
            }
            ProtectNames { ref names, is_on } => self.protect_names(names, is_on),
            Restrict(kind, ref restriction) => self.restrict(kind, restriction.clone())?,
            Unban { address, ref name } => {
                self.lift(RestrictionKind::Ban, address, name.as_deref())?
            }
            Unmute { address, ref name } => {
                self.lift(RestrictionKind::Mute, address, name.as_deref())?
            }
            Expire(now) => self.expire(now),
            Drain { is_on } => self.set_draining(is_on),
            Announce { in_match, ref text } => reply.listeners = self.announce(in_match, text)?,
            Start { in_match } => {
                conflict_unless(
                    !self.is_draining(),
                    "the server is draining, and begins no fight",
                )?;
                let has_started =
                    self.in_match(in_match, |the_match, context| the_match.start(context.now))?;
                conflict_unless(has_started, "it is live already")?;
            }
            End { in_match } => {
                conflict_unless(
                    self.in_match(in_match, |the_match, _| the_match.end())?,
                    "it is over already",
                )?;
            }
            Set { in_match, target, ref field, ref value } => {
                self.on_actors(in_match, |mirror, sim| {
                    properties::set(mirror, sim, target, field, value)
                })?;
            }
            Call { in_match, target, ref function, ref arguments } => {
                self.on_actors(in_match, |mirror, _| {
                    calls::call_by_name(mirror, target, function, arguments)
                })?;
            }
            Spawn { in_match, ref request } => self.on_actors(in_match, |mirror, sim| {
                spawning::spawn(mirror, sim, request, None)?;
                reply.actor = Some(mirror.world().last_number());
                Ok(())
            })?,
            Destroy { in_match, target } => {
                self.on_actors(in_match, |mirror, sim| {
                    spawning::destroy(mirror, sim, mirror.find(target)?)
                })?;
            }
            Teleport { in_match, target, location, yaw } => {
                self.on_actors(in_match, |mirror, sim| {
                    spawning::teleport(mirror, sim, mirror.find(target)?, location, yaw)
                })?;
            }
            Show { in_match, target, ref visible_to } => {
                self.on_actors(in_match, |mirror, sim| {
                    spawning::show(mirror, sim, mirror.find(target)?, visible_to)
                })?;
            }
            Reload { ref sources, at_once } => {
                reply.reloaded = Some(self.reload((**sources).clone(), at_once)?)
            }
            Shutdown => self.shut_down(),
        }
        Ok(command.named_match())
    }

    /// Runs a change in a match, and takes what the match then has for the server.
    pub(super) fn in_match<R>(
        &mut self,
        id: MatchId,
        change: impl FnOnce(&mut Match, &mut Context) -> R,
    ) -> Result<R, CommandError> {
        let result = self
            .matchmaker
            .run(id, &mut self.context, |the_match, context| the_match.command(context, change))?;
        self.collect_output(id);
        Ok(result)
    }

    fn on_actors(
        &mut self,
        id: MatchId,
        change: impl FnOnce(&mut Mirror, &mut Sim) -> Result<(), CommandError>,
    ) -> Result<(), CommandError> {
        self.in_match(id, |the_match, _| {
            let (mirror, sim) = the_match.mirror_and_sim();
            change(mirror, sim)
        })?
    }

    fn place(&mut self, plan: &SeatPlan, reply: &mut Reply) -> CommandResult {
        conflict_unless(
            !self.is_draining(),
            "the server is about to restart, and gives out no seats",
        )?;
        let seat_refs = self.matchmaker.reserve(plan, &mut self.context)?;
        reply.seats.extend(seat_refs.iter().filter_map(|&seat_ref| self.new_seat(seat_ref)));
        self.collect_output(seat_refs[0].in_match);
        Ok(Some(seat_refs[0].in_match))
    }

    fn new_seat(&self, seat_ref: SeatRef) -> Option<NewSeat> {
        let seat = self.matchmaker.seat(seat_ref)?;
        Some(NewSeat { seat_ref, name: seat.name().into(), team: seat.team() })
    }

    fn shut_down(&mut self) {
        self.is_shutting_down = true;
        // Else the players who are disconnected last could win, as their opponents have left.
        for id in self.matchmaker.matches().map(|the_match| the_match.id).collect::<Vec<_>>() {
            // If the match fails, it has no result either.
            let _ = self.in_match(id, |the_match, _| the_match.abandon_fight());
        }
        let seated =
            self.matchmaker.matches().flat_map(Match::seats).filter_map(SeatView::connection);
        let peers: Vec<_> =
            seated.chain(self.routes.unseated()).map(|connection| connection.peer).collect();
        for peer in peers {
            self.disconnect(peer, DisconnectReason::Shutdown);
        }
    }

    fn release(&mut self, seat_ref: SeatRef) -> CommandResult {
        let seat = self
            .matchmaker
            .seat(seat_ref)
            .ok_or_else(|| CommandError::NotFound("there is no such seat".into()))?;
        let can_go = seat.claim != Claim::Permanent || !seat.is_vacant();
        conflict_unless(can_go, "a reservation from the config stays; remove it there")?;
        self.expel(seat_ref, DisconnectReason::Kicked)
    }

    fn kick(&mut self, peer: SocketAddr) -> CommandResult {
        if let Some(seat_ref) = self.routes.seat_of(peer) {
            return self.expel(seat_ref, DisconnectReason::Kicked);
        }
        let connection = self
            .routes
            .unseated_mut(peer)
            .ok_or_else(|| CommandError::NotFound(format!("{peer} is not connected")))?;
        connection.close(DisconnectReason::Kicked, &mut self.context);
        Ok(None)
    }

    pub(super) fn expel(
        &mut self,
        SeatRef { in_match, seat }: SeatRef,
        reason: DisconnectReason,
    ) -> CommandResult {
        self.in_match(in_match, |the_match, context| the_match.expel(seat, reason, context))?;
        Ok(Some(in_match))
    }
}
