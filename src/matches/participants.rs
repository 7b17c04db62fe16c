//! Whom a fight's result names beyond those who saw it to its end, so that nobody is spared a loss.

use super::PlayerRecord;
use super::seat::Seat;
use crate::settings::config::MAX_SEATS;
use crate::sim::{Outcome, Sim};

/// The characters that have left the fight which is on.
#[derive(Debug, Default)]
pub(super) struct Participants {
    leavers: Vec<PlayerRecord>,
}

impl Participants {
    /// Call it before the seat's fighter is removed.
    pub fn note_leaver(&mut self, seat: &Seat, is_private: bool, sim: &Sim) {
        let Some(record) = record_of(seat, is_private, sim) else { return };
        if sim.contest().is_undecided() && self.leavers.len() < MAX_SEATS {
            self.leavers.retain(|earlier| earlier.avatar != record.avatar);
            self.leavers.push(record);
        }
    }

    pub fn leavers(&self) -> &[PlayerRecord] {
        &self.leavers
    }

    /// Everyone whom the result is for: the outcome's players, and then those who are missing.
    pub fn take_all<'a>(
        &mut self,
        outcome: &Outcome,
        seats: impl Iterator<Item = &'a Seat> + Clone,
        is_private: bool,
        sim: &Sim,
    ) -> Vec<PlayerRecord> {
        let mut all = Vec::new();
        for standing in &outcome.standings {
            let seat = seats.clone().find(|seat| seat.fighter == standing.player);
            all.push(PlayerRecord::of(standing.clone(), seat.map(|seat| &seat.reservation)));
        }
        let seated = seats.filter_map(|seat| record_of(seat, is_private, sim));
        for missing in seated.chain(self.leavers.drain(..)) {
            if all.iter().all(|player| player.avatar != missing.avatar) {
                all.push(missing);
            }
        }
        all
    }
}

/// In the lobby's matches, a character has a part in the fight even if its player never came.
fn record_of(seat: &Seat, is_private: bool, sim: &Sim) -> Option<PlayerRecord> {
    let fighter = sim.fighters().get(seat.fighter)?;
    let counts = seat.reservation.avatar_id.is_some() && (is_private || fighter.has_taken_part());
    counts.then(|| PlayerRecord::of(fighter.standing(), Some(&seat.reservation)))
}
