//! Fetches matches' memory ahead of their ticks. Nothing here changes what happens.
//!
//! Each loop needs the addresses that the one before it has fetched. Within a loop nothing waits
//! for anything else, so its cache misses overlap.

use super::Match;
use crate::base::prefetch;
use crate::world::ActorId;

pub fn prefetch_for_ticks<'a>(matches: impl Iterator<Item = &'a Match> + Clone) {
    for the_match in matches.clone() {
        the_match.prefetch_parts();
    }
    for the_match in matches.clone() {
        the_match.sim().fighters().prefetch();
        for seat in the_match.mirror().links().seats() {
            prefetch(seat);
        }
        for player in the_match.players().iter() {
            prefetch(player);
        }
    }
    for player in matches.clone().flat_map(|the_match| the_match.players().iter()) {
        player.connection.link.prefetch();
    }
    for the_match in matches.clone() {
        for actor in moving_actors(the_match) {
            the_match.players().encoder().prefetch(actor);
            the_match.mirror().prefetch(actor);
        }
        for controller in the_match.mirror().links().seats().filter_map(|seat| seat.controller) {
            the_match.mirror().prefetch(controller);
        }
    }
    for the_match in matches {
        let world = the_match.mirror().world();
        for actor in moving_actors(the_match).filter_map(|actor| world.get(actor)) {
            actor.properties.prefetch();
        }
    }
}

/// The pawns, and the actors of monsters, projectiles and the like.
fn moving_actors(the_match: &Match) -> impl Iterator<Item = ActorId> {
    let links = the_match.mirror().links();
    links.seats().map(|seat| seat.pawn).chain(links.followers().map(|(_, actor)| actor))
}
