//! A seat together with its player and its fighter, for those who only look.

use std::ops::Deref;

use super::player::Player;
use super::seat::Seat;
use crate::base::Moment;
use crate::connection::Connection;
use crate::settings::config::{Reservation, TeamId};
use crate::sim::{Attendee, Fighter, Presence};

#[derive(Clone, Copy)]
pub struct SeatView<'a> {
    pub(super) seat: &'a Seat,
    pub(super) player: Option<&'a Player>,
    pub fighter: &'a Fighter,
}

impl Deref for SeatView<'_> {
    type Target = Seat;

    fn deref(&self) -> &Seat {
        self.seat
    }
}

impl<'a> SeatView<'a> {
    pub fn name(self) -> &'a str {
        &self.fighter.name
    }

    pub fn team(self) -> TeamId {
        self.fighter.team().unwrap_or_default()
    }

    pub fn connection(self) -> Option<&'a Connection> {
        Some(&self.player?.connection)
    }

    pub fn has_joined(self) -> bool {
        self.player.is_some_and(Player::has_joined)
    }

    pub fn has_loaded(self) -> bool {
        self.is_bot() || self.player.is_some_and(Player::has_loaded)
    }

    /// Whether it is a person's, and nobody is connected to it.
    pub fn is_vacant(self) -> bool {
        !self.is_bot() && self.player.is_none()
    }

    /// When it will be released, if it is vacant and not permanent.
    pub fn released_at(self) -> Option<Moment> {
        self.kept_until.filter(|_| self.is_vacant())
    }

    /// Whether it is kept for a player who has been in it.
    pub fn is_in_grace(self) -> bool {
        self.has_played && self.is_vacant()
    }

    /// Whether it has a player, or had one whose grace has not run out.
    pub fn is_in_use(self) -> bool {
        self.player.is_some() || (self.is_in_grace() && self.kept_until.is_some())
    }

    pub fn attendee(self, now: Moment) -> Attendee {
        let presence = match self.player {
            _ if self.is_bot() => Presence::Bot,
            None if self.has_played => Presence::Away,
            None => Presence::Expected { is_permanent: self.kept_until.is_none() },
            Some(player) if !player.has_loaded() => {
                Presence::Loading { since: player.seated_at, is_walk_in: self.is_walk_in() }
            }
            Some(player) if player.connection.liveness.has_stopped(now) => Presence::Away,
            Some(_) => Presence::Loaded,
        };
        let Reservation { team, group, .. } = self.reservation;
        Attendee {
            presence,
            team: self.team(),
            is_team_fixed: team.is_some() || self.fighter.has_chosen_team(),
            group,
        }
    }
}
