//! Carries the host's commands out.

use std::net::SocketAddr;

use super::command::NewSeat;
use super::{AdminCommand, Event, Reply, SeatPlan, Server};
use crate::base::Moment;
use crate::connection::{Context, DisconnectReason, Restriction, RestrictionKind};
use crate::matches::{Claim, CommandError, Guest, Match, MatchId, Seat, SeatRef};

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
        self.set_time(now);
        let mut reply = Reply::default();
        let before = self.events.len();
        let in_match = self.carry_out(&command, &mut reply)?;
        // A recording must have new settings before it says that a match has taken them.
        let position = if reply.reloaded.is_some() { before } else { self.events.len() };
        self.events
            .insert(position, Event::Commanded { at: now, command: Box::new(command), in_match });
        Ok(reply)
    }

    fn carry_out(&mut self, command: &AdminCommand, reply: &mut Reply) -> CommandResult {
        use AdminCommand::*;
        match *command {
            Reserve { ref party, ref placement, is_permanent } => {
                let claim = if is_permanent { Claim::Permanent } else { Claim::Reserved };
                let plan = SeatPlan {
                    guests: Guest::all(party, &claim),
                    placement: placement.clone(),
                    private: None,
                };
                self.place(&plan, reply)
            }
            Place(ref plan) => self.place(plan, reply),
            Character { in_match, seat, ref answer } => self.in_match(in_match, |the_match, _| {
                the_match.handle_character(seat, answer.clone());
                Ok(())
            }),
            ProtectNames { ref names, is_on } => {
                self.protect_names(names, is_on);
                Ok(None)
            }
            AddBot { in_match } => self.in_match(in_match, |the_match, context| {
                reply.seats.extend(
                    the_match
                        .add_bot(context)
                        .and_then(|id| Some(new_seat(the_match, the_match.seat(id)?))),
                );
                conflict_unless(!reply.seats.is_empty(), "every seat is taken")
            }),
            Release { in_match, seat } => self.release(SeatRef { in_match, seat }),
            Withdraw { in_match, seat } => {
                self.expel(SeatRef { in_match, seat }, DisconnectReason::Withdrawn)
            }
            Kick { peer } => self.kick(peer),
            Restrict(kind, ref restriction) => {
                self.restrict(kind, restriction.clone()).map(|()| None)
            }
            Ban { address } => {
                self.restrict(RestrictionKind::Ban, Restriction::of(address)).map(|()| None)
            }
            Unban { address, ref name } => {
                self.lift(RestrictionKind::Ban, address, name.as_deref()).map(|()| None)
            }
            Unmute { address, ref name } => {
                self.lift(RestrictionKind::Mute, address, name.as_deref()).map(|()| None)
            }
            Expire(now) => {
                self.expire(now);
                Ok(None)
            }
            Drain { is_on } => {
                self.set_draining(is_on);
                Ok(None)
            }
            Announce { in_match, ref text } => {
                reply.listeners = self.announce(in_match, text)?;
                Ok(in_match)
            }
            Start { in_match } => self.in_match(in_match, |the_match, context| {
                conflict_unless(the_match.start(context), "it is live already")
            }),
            End { in_match } => self.in_match(in_match, |the_match, context| {
                conflict_unless(the_match.end(context), "it is over already")
            }),
            Set { in_match, target, ref field, ref value } => self
                .in_match(in_match, |the_match, context| {
                    the_match.set_property(target, field, value, context)
                }),
            Call { in_match, target, ref function, ref arguments } => self
                .in_match(in_match, |the_match, context| {
                    the_match.call(target, function, arguments, context)
                }),
            Spawn { in_match, ref request } => self.in_match(in_match, |the_match, context| {
                the_match.spawn(request, context).map(|it| reply.actor = Some(it))
            }),
            Destroy { in_match, target } => {
                self.in_match(in_match, |the_match, _| the_match.destroy(target))
            }
            Teleport { in_match, target, location, yaw } => {
                self.in_match(in_match, |the_match, _| the_match.teleport(target, location, yaw))
            }
            Show { in_match, target, ref visible_to } => {
                self.in_match(in_match, |the_match, _| the_match.show(target, visible_to))
            }
            Reload { ref sources, at_once } => {
                reply.reloaded = Some(self.reload((**sources).clone(), at_once)?);
                Ok(None)
            }
            SkipTo(moment) => {
                self.skip_to(moment);
                Ok(None)
            }
            Shutdown => {
                self.is_shutting_down = true;
                self.peers()
                    .into_iter()
                    .for_each(|peer| self.disconnect(peer, DisconnectReason::Shutdown));
                Ok(None)
            }
        }
    }

    /// Fields are refreshed at once, so that whoever reads next sees what the command did.
    fn in_match(
        &mut self,
        id: MatchId,
        act: impl FnOnce(&mut Match, &mut Context) -> Result<(), CommandError>,
    ) -> CommandResult {
        let the_match = self.matchmaker.get_mut(id)?;
        act(the_match, &mut self.context)?;
        the_match.update_fields(&self.context);
        self.collect_output(id);
        Ok(Some(id))
    }

    fn place(&mut self, plan: &SeatPlan, reply: &mut Reply) -> CommandResult {
        conflict_unless(
            !self.is_draining(),
            "the server is about to restart, and gives out no seats",
        )?;
        let seat_refs = self.matchmaker.reserve(plan, &self.context)?;
        self.in_match(seat_refs[0].in_match, |the_match, _| {
            let seats = seat_refs.iter().filter_map(|seat_ref| the_match.seat(seat_ref.seat));
            reply.seats.extend(seats.map(|seat| new_seat(the_match, seat)));
            Ok(())
        })
    }

    fn peers(&self) -> Vec<SocketAddr> {
        let seated = self.matchmaker.matches().flat_map(Match::seats).filter_map(Seat::connection);
        seated.chain(self.routes.unseated()).map(|connection| connection.peer).collect()
    }

    fn release(&mut self, seat_ref: SeatRef) -> CommandResult {
        let seat = self
            .matchmaker
            .seat(seat_ref)
            .ok_or_else(|| CommandError::NotFound("there is no such seat".into()))?;
        let can_go = seat.claim != Claim::Permanent || seat.player().is_some();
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

    /// Closes the seat's connection and takes the seat away, so that there is no grace to return in.
    pub(super) fn expel(&mut self, seat_ref: SeatRef, reason: DisconnectReason) -> CommandResult {
        self.in_match(seat_ref.in_match, |the_match, context| {
            the_match.disconnect(seat_ref.seat, reason, context);
            the_match.dismiss(seat_ref.seat);
            Ok(())
        })
    }
}

fn new_seat(the_match: &Match, seat: &Seat) -> NewSeat {
    NewSeat {
        seat_ref: SeatRef { in_match: the_match.id, seat: seat.id },
        name: seat.name.clone(),
        team: seat.team,
    }
}
