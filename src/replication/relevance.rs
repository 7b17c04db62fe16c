//! How much an actor matters to one player, for when bandwidth or channels are short.

use crate::base::Vec3;
use crate::settings::config::SeatId;
use crate::world::Actor;

/// An actor this far away matters half as much as one right beside the player.
const HALF_RELEVANCE_DISTANCE: f32 = 2000.0;
const OWN_RELEVANCE: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Viewpoint {
    pub seat: SeatId,
    pub location: Vec3,
}

impl Viewpoint {
    /// 1 for an actor that is right here or nowhere in particular, and more for the player's own.
    #[inline]
    pub fn relevance(&self, actor: &Actor) -> f32 {
        if actor.owner == Some(self.seat) {
            return OWN_RELEVANCE;
        }
        let distance = actor.body.map_or(0.0, |body| body.location.distance(self.location));
        1.0 / (1.0 + distance / HALF_RELEVANCE_DISTANCE)
    }
}
