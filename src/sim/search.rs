//! Where a bot goes to look for an enemy that it cannot see.

use fixedbitset::FixedBitSet;

use crate::base::Vec3;
use crate::geometry::Ground;

/// So many places are looked at for one choice.
const MAX_LOOKS: usize = 24;

/// It goes to the nearest place that it has not had in sight yet, until it has seen them all.
#[derive(Debug, Default)]
pub(super) struct Search {
    /// By position among the map's places.
    seen: FixedBitSet,
    destination: Option<Vec3>,
}

impl Search {
    pub fn destination(&mut self, here: Vec3, ground: &Ground) -> Vec3 {
        let destination = self.destination.unwrap_or_else(|| self.choose(here, ground));
        *self.destination.insert(destination)
    }

    pub fn note_arrival(&mut self) {
        self.destination = None;
    }

    fn choose(&mut self, here: Vec3, ground: &Ground) -> Vec3 {
        let places = &ground.model.places;
        if self.seen.len() != places.len() || self.seen.is_full() {
            self.seen = FixedBitSet::with_capacity(places.len());
        }
        let mut unseen: Vec<_> = self.seen.zeroes().collect();
        unseen.sort_by_cached_key(|&place| places[place].distance_squared(here).to_bits());
        let mut destination = here;
        for place in unseen.into_iter().take(MAX_LOOKS) {
            self.seen.insert(place);
            destination = places[place];
            if !ground.has_sight(here, destination) {
                break;
            }
        }
        destination
    }
}
