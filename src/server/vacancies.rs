//! Finds a match with room, in a time that does not grow with the number of matches.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use crate::gameplay::Phase;
use crate::matches::{ArenaId, Match, MatchId};
use crate::settings::config::GroupId;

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
    pub fn update(&mut self, the_match: &Match) {
        self.by_match
            .remove(&the_match.id)
            .iter()
            .flatten()
            .for_each(|old| _ = self.sorted.remove(old));
        let Some(arena) = the_match.arena_id().filter(|_| the_match.private().is_none()) else {
            return;
        };
        let (id, room) = (the_match.id, the_match.room());
        let priority = match the_match.phase() {
            Phase::Closed => return,
            _ if room == 0 => return,
            Phase::Over { .. } => Priority::Over,
            _ if the_match.has_lone_player() => Priority::LonePlayer,
            _ => Priority::Open,
        };
        let groups = the_match.people().filter_map(|seat| seat.reservation.group).map(Some);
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
