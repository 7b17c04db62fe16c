//! What the host can tell a running server. Recordings keep each order, so replays repeat them.

use std::net::{IpAddr, SocketAddr};

use serde::{Deserialize, Serialize};

use super::{Ending, Event, Server};
use crate::base::Moment;
use crate::config::Dossier;
use crate::game::{Mail, Match, MatchId, Placement, Refusal, SeatId, SeatRef, Target};
use crate::schema::Literal;

const MOST_BANS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Reserve {
        party: Vec<Dossier>,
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
pub enum OrderError {
    #[error("{0}")]
    NotFound(String),
    /// It cannot be done as things stand.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Invalid(String),
}

impl From<Refusal> for OrderError {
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
    pub fn handle_order(&mut self, now: Moment, order: Order) -> Result<Reply, OrderError> {
        self.now = now;
        let mut seats = Reply::new();
        let in_match = self.carry_out(&order, &mut seats)?;
        self.deliver_mail();
        self.events.push(Event::Ordered { at: now, order, in_match });
        Ok(seats)
    }

    /// Returns the match that the order concerned, if just one.
    fn carry_out(
        &mut self,
        order: &Order,
        seats: &mut Reply,
    ) -> Result<Option<MatchId>, OrderError> {
        let now = self.now;
        let unless = |done: bool, reason: &str| {
            if done { Ok(()) } else { Err(OrderError::Conflict(reason.into())) }
        };
        match order {
            Order::Reserve { party, .. } if party.is_empty() => {
                Err(OrderError::Invalid("the party is empty".into()))
            }
            Order::Reserve { party, placement, standing } => {
                *seats =
                    self.matchmaker.reserve(party, placement, *standing, now, &mut self.mail)?;
                Ok(seats.first().map(|place| place.in_match))
            }
            &Order::AddBot { in_match } => self.within(in_match, |game, _| {
                seats.extend(game.add_bot(now).map(|seat| SeatRef { in_match, seat }));
                unless(!seats.is_empty(), "every seat is taken")
            }),
            &Order::Release { in_match, seat } => {
                self.release(SeatRef { in_match, seat }).map(|()| Some(in_match))
            }
            Order::Kick { peer } => {
                let index = self.connections.get_index_of(peer);
                Ok(self.expel(
                    index
                        .ok_or_else(|| OrderError::NotFound(format!("{peer} is not connected")))?,
                    Ending::Kicked,
                ))
            }
            Order::Ban { address } => {
                unless(self.memory.bans.len() < MOST_BANS, "the list of bans is full")?;
                self.memory.bans.insert(address.to_canonical());
                self.events.push(Event::BansChanged);
                for index in 0..self.connections.len() {
                    if self.connections[index].peer.ip().to_canonical() == address.to_canonical() {
                        self.expel(index, Ending::Banned);
                    }
                }
                Ok(None)
            }
            Order::Unban { address } if self.memory.bans.remove(&address.to_canonical()) => {
                self.events.push(Event::BansChanged);
                Ok(None)
            }
            Order::Unban { address } => {
                Err(OrderError::NotFound(format!("{address} is not banned")))
            }
            Order::Announce { in_match, text } => {
                self.announce(*in_match, text).map(|()| *in_match)
            }
            Order::Start { in_match } => self.within(*in_match, |game, mail| {
                unless(game.start(now, mail), "it is live already")
            }),
            Order::End { in_match } => self
                .within(*in_match, |game, mail| unless(game.end(now, mail), "it is over already")),
            Order::Set { in_match, target, field, value } => self.within(*in_match, |game, _| {
                game.set_field(*target, field, value).map_err(OrderError::Invalid)
            }),
            Order::Call { in_match, target, function, arguments } => {
                self.within(*in_match, |game, mail| {
                    game.call(*target, function, arguments, mail).map_err(OrderError::Invalid)
                })
            }
            Order::SkipTo(moment) => {
                self.next_tick =
                    self.next_tick.max(moment.next_multiple_of(self.rules.config.tick()));
                Ok(None)
            }
            Order::Shutdown => {
                self.is_closing = true;
                (0..self.connections.len()).for_each(|index| self.end(index, Ending::Shutdown));
                Ok(None)
            }
        }
    }

    fn within(
        &mut self,
        id: MatchId,
        act: impl FnOnce(&mut Match, &mut Mail) -> Result<(), OrderError>,
    ) -> Result<Option<MatchId>, OrderError> {
        act(self.matchmaker.get_mut(id).ok_or(Refusal::NoMatch(id))?, &mut self.mail)
            .map(|()| Some(id))
    }

    fn release(&mut self, place: SeatRef) -> Result<(), OrderError> {
        let seat = self.matchmaker.get(place.in_match).and_then(|game| game.seat(place.seat));
        let seat = seat.ok_or_else(|| OrderError::NotFound("there is no such seat".into()))?;
        if let Some(index) = seat.peer().and_then(|peer| self.connections.get_index_of(&peer)) {
            self.expel(index, Ending::Kicked);
        } else if !self
            .matchmaker
            .get_mut(place.in_match)
            .is_some_and(|game| game.dismiss(place.seat))
        {
            return Err(OrderError::Conflict(
                "a reservation from the config stays; remove it there".into(),
            ));
        }
        Ok(())
    }

    /// Ends the connection and takes its seat away, so that there is no grace to return in.
    fn expel(&mut self, index: usize, ending: Ending) -> Option<MatchId> {
        let place = self.connections[index].standing.place();
        self.end(index, ending);
        let place = place?;
        self.matchmaker.get_mut(place.in_match)?.dismiss(place.seat);
        Some(place.in_match)
    }

    fn announce(&mut self, only: Option<MatchId>, text: &str) -> Result<(), OrderError> {
        if let Some(id) = only {
            self.matchmaker.get(id).ok_or(Refusal::NoMatch(id))?;
        }
        let games = || self.matchmaker.matches().filter(|game| only.is_none_or(|id| id == game.id));
        if !games().all(|game| game.can_announce(text, self.now)) {
            return Err(OrderError::Invalid(
                "the text is empty or too long for one chat line".into(),
            ));
        }
        games().for_each(|game| game.announce(text, self.now, &mut self.mail));
        Ok(())
    }
}
