//! A client's moves, and how many of them agree with a map's geometry.

use std::time::Duration;

use crate::base::{Moment, Vec3};
use crate::geometry::Ground;
use crate::sim::{Footing, Step};

const MAX_MOVES: usize = 1 << 18;
/// The first move from this near to where the server has put the pawn begins a new walk.
const NEAR_PLACING: f32 = 100.0;
/// A stamp that goes back by less is a late move, and by more a clock that has started again.
const MAX_LATENESS: f32 = 5.0;

#[derive(Clone, Copy, Debug)]
struct ClientMove {
    stamp: f32,
    location: Vec3,
    begins_walk: bool,
}

#[derive(Debug, Default)]
pub struct Moves {
    all: Vec<ClientMove>,
    placed_at: Option<Vec3>,
}

#[derive(Debug, Default)]
pub struct Agreement {
    pub moves: usize,
    /// Where each move ended that went through a solid, and each that was in the air for no reason.
    pub through_solids: Vec<Vec3>,
    pub in_the_air: Vec<Vec3>,
}

impl Moves {
    pub(super) fn note_placing(&mut self, location: Vec3) {
        self.placed_at = Some(location);
    }

    pub(super) fn note_move(&mut self, stamp: f32, location: Vec3, is_first_of_pawn: bool) {
        let lateness = self.all.last().map_or(f32::MIN, |last| last.stamp - stamp);
        if !stamp.is_finite()
            || (0.0..MAX_LATENESS).contains(&lateness)
            || self.all.len() == MAX_MOVES
        {
            return;
        }
        let is_placed =
            self.placed_at.take_if(|place| place.distance(location) <= NEAR_PLACING).is_some();
        self.all.push(ClientMove {
            stamp,
            location,
            begins_walk: is_first_of_pawn || is_placed || lateness > 0.0,
        });
    }

    /// Judges each move as a server would, and goes on from where the client says that it is.
    pub fn agreement(&self, ground: &Ground, speed: f32) -> Agreement {
        let mut agreement = Agreement::default();
        let mut footing = Footing::default();
        let mut now = Moment::START;
        for [from, to] in self.all.array_windows() {
            if to.begins_walk {
                footing = Footing::default();
                continue;
            }
            let seconds = (to.stamp - from.stamp).clamp(0.0, 60.0);
            now = now + Duration::from_secs_f32(seconds);
            let step = Step {
                from: from.location,
                to: to.location,
                client_seconds: seconds,
                server_seconds: seconds,
                speed,
            };
            agreement.moves += 1;
            match footing.trace(step, ground, now) {
                None => agreement.through_solids.push(step.to),
                Some(passage) if passage.has_teleported => footing = Footing::default(),
                Some(_) if !footing.is_height_possible(step, ground) => {
                    agreement.in_the_air.push(step.to)
                }
                Some(_) => {}
            }
        }
        agreement
    }
}
