//! Fetches matches' memory ahead of their ticks. Nothing here changes what happens.
//!
//! Each loop needs the addresses that the one before it has fetched. Within a loop nothing waits
//! for anything else, so its cache misses overlap.

use super::Match;
use super::player::Player;
use crate::base::prefetch;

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
    let views = matches.flat_map(|the_match| {
        the_match.players().iter().filter_map(Player::view).map(move |view| (the_match, view))
    });
    for (the_match, view) in views.clone() {
        the_match.players().encoder().prefetch(view.join_actors().pawn);
        the_match.mirror().prefetch(view.join_actors().pawn);
        the_match.mirror().prefetch(view.join_actors().controller);
    }
    for (the_match, view) in views {
        if let Some(pawn) = the_match.mirror().world().get(view.join_actors().pawn) {
            pawn.properties.prefetch();
        }
    }
}
