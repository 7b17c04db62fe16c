//! Carries the host's commands out.

use std::net::{IpAddr, SocketAddr};

use super::command::NewSeat;
use super::{AdminCommand, Event, Reply, Server};
use crate::base::Moment;
use crate::connection::{Context, DisconnectReason};
use crate::matches::{Claim, CommandError, Match, MatchId, Seat, SeatRef};

const MAX_BANS: usize = 10_000;

/// The match that a command concerned, if just one.
type Outcome = Result<Option<MatchId>, CommandError>;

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
        let in_match = self.carry_out(&command, &mut reply)?;
        self.events.push(Event::Commanded { at: now, command: Box::new(command), in_match });
        Ok(reply)
    }

    fn carry_out(&mut self, command: &AdminCommand, reply: &mut Reply) -> Outcome {
        use AdminCommand::*;
        match *command {
            Reserve { ref party, ref placement, standing } => {
                let claim = if standing { Claim::Standing } else { Claim::Reserved };
                let places = self.matchmaker.reserve(party, placement, &claim, &self.context)?;
                self.in_match(places[0].in_match, |game, _| {
                    reply.seats.extend(
                        places
                            .iter()
                            .filter_map(|place| Some(new_seat(game, game.seat(place.seat)?))),
                    );
                    Ok(())
                })
            }
            AddBot { in_match } => self.in_match(in_match, |game, context| {
                reply.seats.extend(
                    game.add_bot(context).and_then(|id| Some(new_seat(game, game.seat(id)?))),
                );
                conflict_unless(!reply.seats.is_empty(), "every seat is taken")
            }),
            Release { in_match, seat } => self.release(SeatRef { in_match, seat }),
            Kick { peer } => self.kick(peer),
            Ban { address } => self.ban(address.to_canonical()).map(|()| None),
            Unban { address } => self.unban(address.to_canonical()).map(|()| None),
            Announce { in_match, ref text } => self.announce(in_match, text).map(|()| in_match),
            Start { in_match } => self.in_match(in_match, |game, context| {
                conflict_unless(game.start(context), "it is live already")
            }),
            End { in_match } => self.in_match(in_match, |game, context| {
                conflict_unless(game.end(context), "it is over already")
            }),
            Set { in_match, target, ref field, ref value } => self
                .in_match(in_match, |game, context| {
                    game.set_property(target, field, value, context)
                }),
            Call { in_match, target, ref function, ref arguments } => self
                .in_match(in_match, |game, context| {
                    game.call(target, function, arguments, context)
                }),
            Spawn { in_match, ref request } => self.in_match(in_match, |game, context| {
                game.spawn(request, context).map(|it| reply.actor = Some(it))
            }),
            Destroy { in_match, target } => self.in_match(in_match, |game, _| game.destroy(target)),
            Teleport { in_match, target, location, yaw } => {
                self.in_match(in_match, |game, _| game.teleport(target, location, yaw))
            }
            Show { in_match, target, ref visible_to } => {
                self.in_match(in_match, |game, _| game.show(target, visible_to))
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
    ) -> Outcome {
        let game = self.matchmaker.get_mut(id)?;
        act(game, &mut self.context)?;
        game.refresh_fields(&self.context);
        self.collect_output(id);
        Ok(Some(id))
    }

    fn peers(&self) -> Vec<SocketAddr> {
        let seated = self.matchmaker.matches().flat_map(Match::seats).filter_map(Seat::connection);
        seated.chain(self.routes.unseated()).map(|connection| connection.peer).collect()
    }

    fn release(&mut self, place: SeatRef) -> Outcome {
        let seat = self
            .matchmaker
            .seat(place)
            .ok_or_else(|| CommandError::NotFound("there is no such seat".into()))?;
        let can_go = seat.claim != Claim::Standing || seat.player().is_some();
        conflict_unless(can_go, "a reservation from the config stays; remove it there")?;
        self.expel(place, DisconnectReason::Kicked)
    }

    fn kick(&mut self, peer: SocketAddr) -> Outcome {
        if let Some(place) = self.routes.seat_of(peer) {
            return self.expel(place, DisconnectReason::Kicked);
        }
        let connection = self
            .routes
            .unseated_mut(peer)
            .ok_or_else(|| CommandError::NotFound(format!("{peer} is not connected")))?;
        connection.close(DisconnectReason::Kicked, &mut self.context);
        Ok(None)
    }

    /// Closes the seat's connection and takes the seat away, so that there is no grace to return in.
    fn expel(&mut self, place: SeatRef, reason: DisconnectReason) -> Outcome {
        self.in_match(place.in_match, |game, context| {
            game.disconnect(place.seat, reason, context);
            game.dismiss(place.seat);
            Ok(())
        })
    }

    /// The seats that are kept for the address go too.
    fn ban(&mut self, address: IpAddr) -> Result<(), CommandError> {
        conflict_unless(self.context.state.bans.len() < MAX_BANS, "the list of bans is full")?;
        self.context.state.bans.insert(address);
        self.events.push(Event::BansChanged);
        let seats =
            self.matchmaker.seats_near(address).filter(|(_, seat)| seat.address == Some(address));
        for place in seats.map(|(place, _)| place).collect::<Vec<_>>() {
            self.expel(place, DisconnectReason::Banned)?;
        }
        for connection in
            self.routes.all_unseated_mut().filter(|it| it.peer.ip().to_canonical() == address)
        {
            connection.close(DisconnectReason::Banned, &mut self.context);
        }
        Ok(())
    }

    fn unban(&mut self, address: IpAddr) -> Result<(), CommandError> {
        if !self.context.state.bans.remove(&address) {
            return Err(CommandError::NotFound(format!("{address} is not banned")));
        }
        self.events.push(Event::BansChanged);
        Ok(())
    }

    fn announce(&mut self, only: Option<MatchId>, text: &str) -> Result<(), CommandError> {
        let games = match only {
            Some(id) => vec![self.matchmaker.get(id)?],
            None => self.matchmaker.matches().collect(),
        };
        if !games.iter().all(|game| game.can_announce(text, &self.context)) {
            return Err(CommandError::invalid("the text is empty or too long for one chat line"));
        }
        for id in games.iter().map(|game| game.id).collect::<Vec<_>>() {
            self.matchmaker.get_mut(id)?.announce(text);
            self.collect_output(id);
        }
        Ok(())
    }
}

fn new_seat(game: &Match, seat: &Seat) -> NewSeat {
    NewSeat {
        place: SeatRef { in_match: game.id, seat: seat.id },
        name: seat.name.clone(),
        team: seat.team,
    }
}
