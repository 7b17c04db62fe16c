//! Chooses the next profile to try: the best so far, with the likeliest changes not yet tried.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::guesses::Choice;
use crate::base::Merge;
use crate::connection::Symptom;
use crate::settings::profile::Profile;

/// Two wrong guesses can have one symptom, so that mending either alone shows no progress.
const MAX_COMBINED: usize = 3;
const MAX_CHOICES: usize = 64;
/// For each choice after the first. One wrong guess is far likelier than two with one symptom.
const COST_OF_COMBINING: u32 = 7;
const COST_OF_GOING_BACK: u32 = 2;

/// How far a client got. Higher is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    pub symptom: Symptom,
    pub unanswered_packages: Reverse<usize>,
}

/// A profile that got further than the one it came from, and the changes to try on top of it.
#[derive(Debug)]
struct Branch {
    profile: Profile,
    score: Score,
    choices: Vec<Choice>,
    /// Positions in `choices` with their cost together, the likeliest last.
    untried: Vec<(u32, Vec<usize>)>,
    /// Added to every cost.
    handicap: u32,
}

/// Where the present try comes from.
#[derive(Debug)]
struct Origin {
    branch: usize,
    combination: Vec<usize>,
    cost: u32,
}

#[derive(Debug)]
pub(super) struct Search {
    pub best: Profile,
    /// `None` before the first try has ended.
    pub score: Option<Score>,
    /// Two wrong settings can cancel out for a step, so the search keeps earlier branches to go back to.
    branches: Vec<Branch>,
    /// `None` in the first try.
    origin: Option<Origin>,
    /// Each as its changes from the embedded profile.
    tried: HashSet<String>,
}

impl Search {
    pub fn new(start: Profile) -> Self {
        let tried = HashSet::from([key_of(&start)]);
        Self { best: start, score: None, branches: Vec::new(), origin: None, tried }
    }

    /// `choices` gives those for the symptom, and is asked only if the try has got further.
    pub fn note_outcome(
        &mut self,
        profile: &Profile,
        score: Score,
        choices: impl FnOnce() -> Vec<Choice>,
    ) {
        let handicap = match self.origin.take() {
            _ if Some(score) > self.score => {
                // A client that has sent JOIN has shown that all before it was right.
                self.branches.retain(|it| it.score.symptom >= Symptom::NoCall);
                self.branches.iter_mut().for_each(|it| it.handicap += COST_OF_GOING_BACK);
                (self.best, self.score) = (profile.clone(), Some(score));
                0
            }
            Some(Origin { branch, cost, .. }) if score > self.branches[branch].score => {
                cost.min(COST_OF_GOING_BACK)
                    + if Some(score) < self.score { COST_OF_GOING_BACK } else { 0 }
            }
            Some(Origin { branch, combination, .. }) => {
                let branch = &mut self.branches[branch];
                // What does harm by itself is not tried with others.
                if let ([choice], true) = (&combination[..], score < branch.score) {
                    branch.untried.retain(|(_, others)| !others.contains(choice));
                }
                return;
            }
            None => return,
        };
        match score.symptom {
            Symptom::Walking => self.branches.clear(),
            _ => self.branches.push(Branch::new(profile.clone(), score, choices(), handicap)),
        }
    }

    pub fn next_profile(&mut self) -> Option<Profile> {
        loop {
            let open =
                self.branches.iter().enumerate().rev().filter_map(|(position, it)| {
                    Some((it.untried.last()?.0 + it.handicap, position))
                });
            let (cost, position) = open.min_by_key(|(cost, _)| *cost)?;
            let branch = &mut self.branches[position];
            let (mut profile, (_, combination)) = (branch.profile.clone(), branch.untried.pop()?);
            combination.iter().for_each(|&it| profile.merge(&branch.choices[it].changes));
            if self.tried.insert(key_of(&profile)) {
                self.origin = Some(Origin { branch: position, combination, cost });
                return Some(profile);
            }
        }
    }
}

impl Branch {
    fn new(profile: Profile, score: Score, mut choices: Vec<Choice>, handicap: u32) -> Self {
        choices.sort_by_key(|choice| choice.cost);
        choices.truncate(MAX_CHOICES);
        let (mut of_size, mut untried) = (vec![Vec::new()], Vec::new());
        for _ in 0..MAX_COMBINED {
            of_size = of_size.iter().flat_map(|it| extensions(it, &choices)).collect();
            untried.extend(of_size.iter().map(|it| {
                (
                    it.iter().map(|&it| choices[it].cost + COST_OF_COMBINING).sum::<u32>()
                        - COST_OF_COMBINING,
                    it.clone(),
                )
            }));
        }
        untried.sort_by_key(|(cost, _)| *cost);
        untried.reverse();
        Self { profile, score, choices, untried, handicap }
    }
}

/// `combination` with one later choice of another group.
fn extensions(combination: &[usize], choices: &[Choice]) -> Vec<Vec<usize>> {
    let later = combination.last().map_or(0, |last| last + 1)..choices.len();
    let suits =
        |next: &usize| combination.iter().all(|&it| choices[it].group != choices[*next].group);
    later.filter(suits).map(|next| [combination, &[next]].concat()).collect()
}

fn key_of(profile: &Profile) -> String {
    profile.changes_from(Profile::embedded()).unwrap_or_default().to_string()
}
