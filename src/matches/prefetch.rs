//! Fetches matches' memory ahead of datagrams or a tick. Nothing here changes what happens.
//!
//! Each loop needs the addresses that the one before it has fetched. Within a loop nothing waits
//! for anything else, so its cache misses overlap.

use std::hint::black_box;

use super::Match;
use super::player::Player;
use crate::base::prefetch;
use crate::settings::config::SeatId;

pub fn prefetch_for_datagrams(seats: &[(&Match, SeatId)]) {
    let players = || {
        seats
            .iter()
            .filter_map(|(the_match, seat)| Some((the_match, the_match.players().get(*seat)?)))
    };
    for (the_match, _) in seats {
        prefetch(*the_match);
    }
    for (_, player) in players() {
        prefetch(&player.connection);
        // A processor drops some of a long run of prefetches. A real read makes it wait instead.
        black_box(player.seat);
    }
    for (the_match, player) in players() {
        let mirror = the_match.mirror();
        player.connection.link.prefetch();
        if let Some(fighter) = the_match.sim().fighters().get(player.fighter) {
            prefetch(fighter);
            black_box(fighter.id);
        }
        if let Some(view) = player.view() {
            mirror.prefetch(view.join_actors().controller);
        }
    }
}

pub fn prefetch_for_ticks<'a>(matches: impl Iterator<Item = &'a Match> + Clone) {
    for the_match in matches.clone() {
        prefetch(the_match);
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
    for the_match in matches.clone().filter(|the_match| the_match.sim().contest().is_fighting()) {
        the_match.sim().fighters().prefetch_for_fight();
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
