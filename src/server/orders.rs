//! What the host can tell a running server. Recordings keep each order, so replays repeat them.

use std::net::{IpAddr, SocketAddr};

use serde::{Deserialize, Serialize};

use super::{DisconnectReason, Event, Server};
use crate::base::Moment;
use crate::game::{Mail, Match, MatchId, Placement, Refusal, SeatId, SeatRef, Target};
use crate::settings::config::Reservation;
use crate::ue3::schema::Literal;

const MAX_BANS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AdminCommand {
    Reserve {
        party: Vec<Reservation>,
        placement: Placement,
        standing: bool,
    },
    AddBot {
        in_match: MatchId,
    },
    /// Frees a seat, whoever has it.
    Release {
        in_match: MatchId,
        seat: SeatId,
    },
    Kick {
        peer: SocketAddr,
    },
    Ban {
        address: IpAddr,
    },
    Unban {
        address: IpAddr,
    },
    /// To one match, or to all.
    Announce {
        in_match: Option<MatchId>,
        text: String,
    },
    Start {
        in_match: MatchId,
    },
    End {
        in_match: MatchId,
    },
    Set {
        in_match: MatchId,
        target: Target,
        field: String,
        value: Literal,
    },
    Call {
        in_match: MatchId,
        target: Target,
        function: String,
        arguments: Vec<Literal>,
    },
    /// The process was held up; the ticks until this moment are dropped.
    SkipTo(Moment),
    Shutdown,
}

/// The seats that the order made.
pub type Reply = Vec<SeatRef>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CommandError {
    #[error("{0}")]
    NotFound(String),
    /// It cannot be done as things stand.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Invalid(String),
}

impl From<Refusal> for CommandError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoMatch(_) => Self::NotFound(refusal.to_string()),
            Refusal::Full => Self::Conflict("no match has room for that many".into()),
            Refusal::Duplicate(_) => Self::Conflict(refusal.to_string()),
            _ => Self::Invalid(refusal.to_string()),
        }
    }
}

impl Server {
    pub fn handle_command(
        &mut self,
        now: Moment,
        order: AdminCommand,
    ) -> Result<Reply, CommandError> {
        self.now = now;
        let mut seats = Reply::new();
        let in_match = self.carry_out(&order, &mut seats)?;
        self.deliver_mail();
        self.events.push(Event::Commanded { at: now, order, in_match });
        Ok(seats)
    }

    /// Returns the match that the order concerned, if just one.
    fn carry_out(
        &mut self,
        order: &AdminCommand,
        seats: &mut Reply,
    ) -> Result<Option<MatchId>, CommandError> {
        let now = self.now;
        let unless = |done: bool, reason: &str| {
            if done { Ok(()) } else { Err(CommandError::Conflict(reason.into())) }
        };
        match order {
            AdminCommand::Reserve { party, .. } if party.is_empty() => {
                Err(CommandError::Invalid("the party is empty".into()))
            }
            AdminCommand::Reserve { party, placement, standing } => {
                *seats =
                    self.matchmaker.reserve(party, placement, *standing, now, &mut self.mail)?;
                Ok(seats.first().map(|place| place.in_match))
            }
            &AdminCommand::AddBot { in_match } => self.within(in_match, |game, _| {
                seats.extend(game.add_bot(now).map(|seat| SeatRef { in_match, seat }));
                unless(!seats.is_empty(), "every seat is taken")
            }),
            &AdminCommand::Release { in_match, seat } => {
                self.release(SeatRef { in_match, seat }).map(|()| Some(in_match))
            }
            AdminCommand::Kick { peer } => {
                let index = self.connections.get_index_of(peer);
                Ok(self.expel(
                    index.ok_or_else(|| {
                        CommandError::NotFound(format!("{peer} is not connected"))
                    })?,
                    DisconnectReason::Kicked,
                ))
            }
            AdminCommand::Ban { address } => {
                unless(self.memory.bans.len() < MAX_BANS, "the list of bans is full")?;
                self.memory.bans.insert(address.to_canonical());
                self.events.push(Event::BansChanged);
                for index in 0..self.connections.len() {
                    if self.connections[index].peer.ip().to_canonical() == address.to_canonical() {
                        self.expel(index, DisconnectReason::Banned);
                    }
                }
                Ok(None)
            }
            AdminCommand::Unban { address } if self.memory.bans.remove(&address.to_canonical()) => {
                self.events.push(Event::BansChanged);
                Ok(None)
            }
            AdminCommand::Unban { address } => {
                Err(CommandError::NotFound(format!("{address} is not banned")))
            }
            AdminCommand::Announce { in_match, text } => {
                self.announce(*in_match, text).map(|()| *in_match)
            }
            AdminCommand::Start { in_match } => self.within(*in_match, |game, mail| {
                unless(game.start(now, mail), "it is live already")
            }),
            AdminCommand::End { in_match } => self
                .within(*in_match, |game, mail| unless(game.end(now, mail), "it is over already")),
            AdminCommand::Set { in_match, target, field, value } => self
                .within(*in_match, |game, _| {
                    game.set_field(*target, field, value).map_err(CommandError::Invalid)
                }),
            AdminCommand::Call { in_match, target, function, arguments } => {
                self.within(*in_match, |game, mail| {
                    game.call(*target, function, arguments, mail).map_err(CommandError::Invalid)
                })
            }
            AdminCommand::SkipTo(moment) => {
                self.next_tick =
                    self.next_tick.max(moment.next_multiple_of(self.rules.config.tick()));
                Ok(None)
            }
            AdminCommand::Shutdown => {
                self.is_closing = true;
                (0..self.connections.len())
                    .for_each(|index| self.end(index, DisconnectReason::Shutdown));
                Ok(None)
            }
        }
    }

    fn within(
        &mut self,
        id: MatchId,
        act: impl FnOnce(&mut Match, &mut Mail) -> Result<(), CommandError>,
    ) -> Result<Option<MatchId>, CommandError> {
        act(self.matchmaker.get_mut(id).ok_or(Refusal::NoMatch(id))?, &mut self.mail)
            .map(|()| Some(id))
    }

    fn release(&mut self, place: SeatRef) -> Result<(), CommandError> {
        let seat = self.matchmaker.get(place.in_match).and_then(|game| game.seat(place.seat));
        let seat = seat.ok_or_else(|| CommandError::NotFound("there is no such seat".into()))?;
        if let Some(index) = seat.peer().and_then(|peer| self.connections.get_index_of(&peer)) {
            self.expel(index, DisconnectReason::Kicked);
        } else if !self
            .matchmaker
            .get_mut(place.in_match)
            .is_some_and(|game| game.dismiss(place.seat))
        {
            return Err(CommandError::Conflict(
                "a reservation from the config stays; remove it there".into(),
            ));
        }
        Ok(())
    }

    /// Ends the connection and takes its seat away, so that there is no grace to return in.
    fn expel(&mut self, index: usize, ending: DisconnectReason) -> Option<MatchId> {
        let place = self.connections[index].standing.place();
        self.end(index, ending);
        let place = place?;
        self.matchmaker.get_mut(place.in_match)?.dismiss(place.seat);
        Some(place.in_match)
    }

    fn announce(&mut self, only: Option<MatchId>, text: &str) -> Result<(), CommandError> {
        if let Some(id) = only {
            self.matchmaker.get(id).ok_or(Refusal::NoMatch(id))?;
        }
        let games = || self.matchmaker.matches().filter(|game| only.is_none_or(|id| id == game.id));
        if !games().all(|game| game.can_announce(text, self.now)) {
            return Err(CommandError::Invalid(
                "the text is empty or too long for one chat line".into(),
            ));
        }
        games().for_each(|game| game.announce(text, self.now, &mut self.mail));
        Ok(())
    }
}
