//! Finds a match with room, in a time that does not grow with the number of matches.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use crate::matches::{ArenaId, Match, MatchId};
use crate::settings::config::GroupId;
use crate::sim::Phase;

/// Which matches are filled first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    LonePlayer,
    Open,
    /// Only for the friends of those who are in it.
    Over,
}

/// A match with room has one for anybody, and one for each group that is in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Vacancy {
    group: Option<GroupId>,
    arena: ArenaId,
    room: usize,
    priority: Priority,
    id: MatchId,
}

#[derive(Debug, Default)]
pub(super) struct Vacancies {
    sorted: BTreeSet<Vacancy>,
    by_match: HashMap<MatchId, Vec<Vacancy>>,
}

impl Vacancies {
    pub fn remove(&mut self, id: MatchId) {
        for old in self.by_match.remove(&id).into_iter().flatten() {
            self.sorted.remove(&old);
        }
    }

    pub fn update(&mut self, the_match: &Match) {
        self.remove(the_match.id);
        let Some(arena) = the_match.arena_id().filter(|_| the_match.private().is_none()) else {
            return;
        };
        let (id, room) = (the_match.id, the_match.room());
        let priority = match the_match.phase() {
            Phase::Closed => return,
            _ if room == 0 => return,
            Phase::Over { .. } => Priority::Over,
            _ if has_lone_player(the_match) => Priority::LonePlayer,
            _ => Priority::Open,
        };
        let groups = the_match.seats().filter_map(|seat| seat.reservation.group).map(Some);
        let anybody = (priority != Priority::Over).then_some(None);
        let new: Vec<_> = groups
            .chain(anybody)
            .map(|group| Vacancy { group, arena, room, priority, id })
            .collect();
        self.sorted.extend(&new);
        self.by_match.insert(id, new);
    }

    /// Of the matches that `group` is in, the most urgent and then the oldest. Each arena comes
    /// with the amounts of room that would do.
    pub fn find(
        &self,
        group: Option<GroupId>,
        arenas: impl Iterator<Item = (ArenaId, RangeInclusive<usize>)>,
    ) -> Option<MatchId> {
        let first_with = |arena, room| {
            let bound = |priority, id| Vacancy { group, arena, room, priority, id: MatchId(id) };
            self.sorted
                .range(bound(Priority::LonePlayer, 0)..=bound(Priority::Over, u32::MAX))
                .next()
        };
        let firsts =
            arenas.flat_map(|(arena, rooms)| rooms.filter_map(move |room| first_with(arena, room)));
        firsts.min_by_key(|vacancy| (vacancy.priority, vacancy.id)).map(|vacancy| vacancy.id)
    }
}

/// Whether one person waits there for anyone at all to come.
fn has_lone_player(the_match: &Match) -> bool {
    let mut seats = the_match.seats().filter(|seat| !seat.is_in_grace());
    seats.next().is_some_and(|seat| seat.connection().is_some()) && seats.next().is_none()
}
