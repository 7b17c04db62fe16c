//! Moves the seats of a match that has closed to the next map.

use std::cmp::Reverse;

use super::Input;
use super::placement::{Placement, SeatPlan};
use super::state::Server;
use crate::matches::{ArenaId, Guest, Moving, Private};
use crate::settings::config::TeamId;

impl Server {
    /// To the next entry of the rotation on which they all can play.
    pub(super) fn move_on(&mut self, moving: Moving) {
        let (count, first) = (self.settings.arenas.len(), moving.from.map_or(0, |it| it.0 + 1));
        let mut in_turn = (first..first + count).map(|it| ArenaId(it % count));
        if let Some(plan) = in_turn.find_map(|it| self.plan_on(it, &moving)) {
            // It fails only if nobody stays: the match that they come from has made room.
            let _ = self.handle_input(self.context.uptime, Input::CarryOver(plan));
        }
    }

    fn plan_on(&self, id: ArenaId, moving: &Moving) -> Option<SeatPlan> {
        let arena = Some(self.settings.arena(id)).filter(|it| it.seats >= moving.guests.len())?;
        let teams = self.settings.rulesheet(id).teams;
        let (mut guests, mut private) = (moving.guests.clone(), moving.private);
        for Guest { reservation, .. } in &mut guests {
            reservation.spawn_point = None;
            reservation.team.take_if(|_| teams != moving.teams);
        }
        if let Some(Private { fill_to, is_queued, .. }) = &mut private {
            // The queue made its teams for the last map, and nobody chose this one.
            *is_queued = false;
            let teams = usize::from(teams).min(arena.seats);
            let largest = deal(&mut guests, teams).filter(|&it| it <= arena.seats / teams)?;
            let full = |seats: usize, teams: usize| seats / teams * teams;
            let seats_before = moving.from.map_or(0, |it| self.settings.arena(it).seats);
            *fill_to = match *fill_to {
                0 if largest * teams > guests.len() => return None,
                0 => 0,
                taken if taken >= full(seats_before, moving.teams.into()) => {
                    full(arena.seats, teams)
                }
                _ => (largest * teams).max(2).min(arena.seats),
            };
        }
        Some(SeatPlan { guests, placement: Placement::on(arena), private })
    }
}

/// Puts teammates and parties on teams, each as a whole. Returns the size of the largest team.
fn deal(guests: &mut [Guest], teams: usize) -> Option<usize> {
    let side = |guest: &Guest| {
        (
            guest.reservation.team,
            guest.reservation.group.filter(|_| guest.reservation.team.is_none()),
        )
    };
    guests.sort_by_key(|it| (side(it).0.map(|it| it.0), side(it).1.map(|it| it.0)));
    let mut sides: Vec<_> =
        guests.chunk_by_mut(|a, b| side(a) == side(b) && side(a) != (None, None)).collect();
    sides.sort_by_key(|it| Reverse(it.len()));
    let mut sizes = vec![0; teams];
    for side in sides {
        let team = (0..teams).min_by_key(|&it| sizes[it])?;
        sizes[team] += side.len();
        side.iter_mut()
            .for_each(|it| it.reservation.team = (teams > 1).then_some(TeamId(team as u8)));
    }
    sizes.into_iter().max()
}
