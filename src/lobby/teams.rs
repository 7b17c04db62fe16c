//! Puts whole parties on teams. Each function takes their sizes, the longest waiting first, and
//! returns the position and the team of each party that plays.

use std::cmp::Reverse;

use super::party::MAX_PARTY;

/// Of the search for full teams. A queue that would need more goes on waiting.
const MAX_STEPS: u32 = 100_000;
/// This is enough to try every way for twelve people in two teams.
const MAX_BALANCING_STEPS: u32 = 4000;

type Counts = [usize; MAX_PARTY + 1];

/// Fills every team, from as few of the first parties as it takes.
pub(super) fn full_teams(
    sizes: &[usize],
    teams: usize,
    team_size: usize,
) -> Option<Vec<(usize, usize)>> {
    let mut search =
        Search { left: Counts::default(), taken: Vec::new(), team_size, steps: MAX_STEPS };
    let mut people = 0;
    for &size in sizes {
        if search.left[size] == teams * (team_size / size) {
            continue;
        }
        (search.left[size], people) = (search.left[size] + 1, people + size);
        if people >= teams * team_size && search.fill(teams - 1, team_size, MAX_PARTY) {
            let mut waiting: Vec<_> = sizes.iter().copied().enumerate().collect();
            let mut first_of =
                |size| Some(waiting.remove(waiting.iter().position(|it| it.1 == size)?).0);
            return search
                .taken
                .iter()
                .map(|&(size, team)| Some((first_of(size)?, team)))
                .collect();
        }
    }
    None
}

/// Takes each party that fits into the emptiest team, and leaves the rest of the seats to bots.
pub(super) fn partial_teams(
    sizes: &[usize],
    teams: usize,
    team_size: usize,
) -> Vec<(usize, usize)> {
    let mut people = vec![0; teams];
    let place = |(position, &size): (usize, &usize)| {
        let team = (0..teams)
            .min_by_key(|&team| people[team])
            .filter(|&team| people[team] + size <= team_size)?;
        people[team] += size;
        Some((position, team))
    };
    sizes.iter().enumerate().filter_map(place).collect()
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Strength {
    pub size: usize,
    /// The sum of its members' ratings.
    pub points: i64,
}

impl Strength {
    pub fn average(self) -> f64 {
        self.points as f64 / self.size as f64
    }
}

/// Returns each party's team, such that the strongest team is as near to the weakest as was found.
/// `first_try` fills every team, and is kept unless there is better.
pub(super) fn even_teams(
    parties: &[Strength],
    first_try: Vec<usize>,
    teams: usize,
    team_size: usize,
) -> Vec<usize> {
    let empty = vec![Strength { size: 0, points: 0 }; teams];
    let mut totals = empty.clone();
    for (party, &team) in parties.iter().zip(&first_try) {
        totals[team].points += party.points;
    }
    let mut order: Vec<_> = (0..parties.len()).collect();
    order.sort_by_key(|&party| Reverse(parties[party].points));
    let mut balance = Balance {
        parties,
        team_size,
        smallest_gap: gap(&totals),
        totals: empty,
        tried: first_try.clone(),
        best: first_try,
        steps: MAX_BALANCING_STEPS,
    };
    balance.place(&order);
    balance.best
}

fn gap(totals: &[Strength]) -> i64 {
    let points = || totals.iter().map(|total| total.points);
    points().max().unwrap_or(0) - points().min().unwrap_or(0)
}

struct Balance<'a> {
    parties: &'a [Strength],
    team_size: usize,
    /// By team.
    totals: Vec<Strength>,
    /// Each party's team, in the arrangement that is being tried and in the best so far.
    tried: Vec<usize>,
    best: Vec<usize>,
    smallest_gap: i64,
    steps: u32,
}

impl Balance<'_> {
    /// Tries the weakest team first, so that a search which is cut short has still found a good way.
    fn place(&mut self, unplaced: &[usize]) {
        let Some((&next, rest)) = unplaced.split_first() else {
            if gap(&self.totals) < self.smallest_gap {
                self.smallest_gap = gap(&self.totals);
                self.best.clone_from(&self.tried);
            }
            return;
        };
        let Strength { size, points } = self.parties[next];
        let mut teams: Vec<_> = (0..self.totals.len()).collect();
        teams.retain(|&team| self.totals[team].size + size <= self.team_size);
        teams.sort_by_key(|&team| self.totals[team].points);
        for team in teams {
            if self.steps == 0 || self.smallest_gap == 0 {
                return;
            }
            self.steps -= 1;
            let before = self.totals[team];
            self.totals[team] =
                Strength { size: before.size + size, points: before.points + points };
            self.tried[next] = team;
            self.place(rest);
            self.totals[team] = before;
        }
    }
}

struct Search {
    /// By size, the parties that are not yet on a team.
    left: Counts,
    /// A size and a team each.
    taken: Vec<(usize, usize)>,
    team_size: usize,
    steps: u32,
}

impl Search {
    /// Fills `room` in `team` with parties of at most `largest`, and then the teams below it.
    fn fill(&mut self, team: usize, room: usize, largest: usize) -> bool {
        if room == 0 {
            return team == 0 || self.fill(team - 1, self.team_size, MAX_PARTY);
        }
        for size in (1..=largest.min(room)).rev() {
            if self.left[size] > 0 && self.steps > 0 {
                (self.left[size], self.steps) = (self.left[size] - 1, self.steps - 1);
                self.taken.push((size, team));
                if self.fill(team, room - size, size) {
                    return true;
                }
                self.taken.pop();
                self.left[size] += 1;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn totals(
        sizes: &[usize],
        teams: usize,
        placed: impl IntoIterator<Item = (usize, usize)>,
    ) -> Vec<usize> {
        let mut totals = vec![0; teams + 1];
        placed.into_iter().for_each(|(position, team)| totals[team] += sizes[position]);
        totals[..teams].into()
    }

    /// Tries every way to give each party a team, or none.
    fn can_be_filled(sizes: &[usize], teams: usize, team_size: usize) -> bool {
        let base = teams + 1;
        (0..base.pow(sizes.len() as u32)).any(|way| {
            let placed =
                (0..sizes.len()).map(|position| (position, way / base.pow(position as u32) % base));
            totals(sizes, teams, placed).iter().all(|&it| it == team_size)
        })
    }

    proptest! {
        #[test]
        fn teams_are_filled_whenever_they_can_be(
            sizes in prop::collection::vec(1..5usize, 0..7), teams in 1..4usize, team_size in 1..6usize,
        ) {
            let found = full_teams(&sizes, teams, team_size);
            prop_assert_eq!(found.is_some(), can_be_filled(&sizes, teams, team_size));
            if let Some(mut placed) = found {
                prop_assert_eq!(totals(&sizes, teams, placed.clone()), vec![team_size; teams]);
                placed.sort_unstable();
                prop_assert!(placed.windows(2).all(|pair| pair[0].0 < pair[1].0));
                let last = placed[placed.len() - 1].0;
                prop_assert!(!can_be_filled(&sizes[..last], teams, team_size), "a later party was waited for");
            }
        }
    }

    #[test]
    fn a_pair_changes_places_with_two_who_are_alone_if_that_evens_the_teams() {
        let parties = [(2, 3000), (2, 2800), (1, 900), (1, 800), (1, 1000), (1, 1100)]
            .map(|(size, points)| Strength { size, points });
        let teams = even_teams(&parties, vec![0, 0, 1, 1, 1, 1], 2, 4);
        let of_first = parties.iter().zip(&teams).filter(|(_, team)| **team == teams[0]);
        let (size, points) =
            of_first.fold((0, 0), |sum, (party, _)| (sum.0 + party.size, sum.1 + party.points));
        assert_eq!((size, points), (4, 4800));
    }

    #[test]
    fn with_bots_people_are_shared_out_first() {
        assert_eq!(partial_teams(&[2, 1, 3, 1], 2, 3), [(0, 0), (1, 1), (3, 1)]);
    }
}
