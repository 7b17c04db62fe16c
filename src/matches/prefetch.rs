//! Fetches matches' memory ahead of datagrams or a tick. Nothing here changes what happens.
//!
//! Each loop needs the addresses that the one before it has fetched. Within a loop nothing waits
//! for anything else, so its cache misses overlap.

use super::{Match, Seat};
use crate::base::prefetch;
use crate::world::ActorId;

impl Match {
    #[inline]
    fn prefetch_actor(&self, id: ActorId) {
        self.bindings.get(id).into_iter().for_each(prefetch);
        self.world.get(id).into_iter().for_each(prefetch);
    }

    /// A processor drops some of a long run of prefetches, so each flush asks for the next again.
    #[inline]
    pub(super) fn prefetch_for_flush(&self, seat_index: usize) {
        if let Some(player) = self.seats.get_index(seat_index).and_then(|it| it.1.player()) {
            player.connection.link.prefetch();
            player.possession.iter().for_each(|it| it.view.prefetch_for_flush());
        }
    }
}

pub fn prefetch_for_datagrams(seats: &[(&Match, &Seat)]) {
    seats.iter().for_each(|(the_match, _)| prefetch(*the_match));
    seats.iter().filter_map(|(_, seat)| seat.player()).for_each(prefetch);
    for (the_match, seat) in seats {
        the_match.prefetch_actor(seat.pawn);
    }
    for (the_match, seat) in seats {
        let (Some(player), Some(possession)) = (seat.player(), seat.possession()) else { continue };
        player.connection.link.prefetch();
        possession.view.prefetch_for_calls();
        the_match.prefetch_actor(possession.controller);
    }
}

pub fn prefetch_for_ticks<'a>(matches: impl Iterator<Item = &'a Match> + Clone) {
    matches.clone().for_each(prefetch);
    let fights = matches.clone().filter(|it| it.has_rules).map(|it| &*it.scripting);
    fights.clone().for_each(prefetch);
    let seats = matches.flat_map(|it| it.seats().map(move |seat| (it, seat)));
    seats.clone().for_each(|(_, seat)| prefetch(seat));
    seats.clone().filter_map(|(_, seat)| seat.player()).for_each(prefetch);
    fights.for_each(|it| it.fight.prefetch());
    for (the_match, seat) in seats.clone() {
        the_match.encoder.prefetch(seat.pawn);
        the_match.prefetch_actor(seat.pawn);
    }
    for (the_match, seat) in seats {
        the_match.world.get(seat.pawn).into_iter().for_each(|it| it.properties.prefetch());
        let Some(possession) = seat.possession() else { continue };
        the_match.prefetch_actor(possession.controller);
        possession.view.prefetch_for_answer();
    }
}
