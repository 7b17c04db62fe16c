//! Ratings, by the Weng-Lin model, and how a result changes them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use skillratings::Outcomes;
use skillratings::weng_lin::{WengLinConfig, WengLinRating, weng_lin_two_teams};

use crate::matches::PlayerRecord;
use crate::sim::Side;

const FIRST_POINTS: f64 = 1000.0;
const POINTS_PER_SKILL: f64 = 40.0;
/// A rating that became quite certain could not follow a player who improves.
const MIN_UNCERTAINTY: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub skill: f64,
    pub uncertainty: f64,
}

impl Default for Rating {
    fn default() -> Self {
        let WengLinRating { rating: skill, uncertainty } = WengLinRating::new();
        Self { skill, uncertainty }
    }
}

impl Rating {
    /// The number that people see.
    pub fn points(self) -> i64 {
        (FIRST_POINTS + (self.skill - Self::default().skill) * POINTS_PER_SKILL).round() as i64
    }
}

/// A person in a result, with the rating that they had before it.
#[derive(Clone, Copy, Debug)]
pub struct Entrant<'a> {
    pub player: &'a PlayerRecord,
    pub rating: Rating,
}

/// Returns each entrant's new rating, or `None` if the sides were uneven or there was only one.
pub fn rate(entrants: &[Entrant]) -> Option<Vec<Rating>> {
    let mut sides = BTreeMap::<Side, Vec<Entrant>>::new();
    for entrant in entrants {
        sides.entry(entrant.player.side).or_default().push(*entrant);
    }
    let size = sides.values().next()?.len();
    let is_contest = sides.len() > 1 && sides.values().all(|side| side.len() == size);
    is_contest.then(|| entrants.iter().map(|entrant| new_rating(entrant, &sides)).collect())
}

/// It is the average of one game against each other side that holds nobody of the entrant's party.
/// Their sum would let one large free-for-all outweigh many matches.
fn new_rating(entrant: &Entrant, sides: &BTreeMap<Side, Vec<Entrant>>) -> Rating {
    let Entrant { player, rating: before } = *entrant;
    let own = &sides[&player.side];
    let position = own.iter().position(|ally| std::ptr::eq(ally.player, player)).unwrap_or(0);
    let is_friend = |other: &Entrant| player.group.is_some() && other.player.group == player.group;
    let mut games = Vec::new();
    for (&side, others) in sides {
        if side == player.side || others.iter().any(is_friend) {
            continue;
        }
        let goes_by_score = sides.len() > 2;
        let outcome = match placing(own, goes_by_score).cmp(&placing(others, goes_by_score)) {
            _ if player.has_left => Outcomes::LOSS,
            Ordering::Greater => Outcomes::WIN,
            Ordering::Equal => Outcomes::DRAW,
            Ordering::Less => Outcomes::LOSS,
        };
        let (rated, _) = weng_lin_two_teams(
            &ratings_of(own),
            &ratings_of(others),
            &outcome,
            &WengLinConfig::new(),
        );
        games.push(rated[position]);
    }
    if games.is_empty() {
        return before;
    }
    let count = games.len() as f64;
    let skill = games.iter().map(|game| game.rating).sum::<f64>() / count;
    let uncertainty = games.iter().map(|game| game.uncertainty).sum::<f64>() / count;
    Rating { skill, uncertainty: uncertainty.max(MIN_UNCERTAINTY) }
}

/// The greater of two has done better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Placing {
    has_stayed: bool,
    has_won: bool,
    score: i64,
}

fn placing(side: &[Entrant], goes_by_score: bool) -> Placing {
    let players = || side.iter().map(|entrant| entrant.player);
    Placing {
        has_stayed: players().any(|player| !player.has_left),
        has_won: players().any(|player| player.has_won),
        score: players().filter(|_| goes_by_score).map(|player| i64::from(player.score)).sum(),
    }
}

fn ratings_of(side: &[Entrant]) -> Vec<WengLinRating> {
    let convert = |Rating { skill, uncertainty }| WengLinRating { rating: skill, uncertainty };
    side.iter().map(|entrant| convert(entrant.rating)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::config::GroupId;

    fn player(side: i32, score: i32) -> PlayerRecord {
        PlayerRecord {
            avatar: None,
            group: None,
            name: String::new(),
            side: Side(side),
            is_bot: false,
            has_won: false,
            has_left: false,
            score,
            kills: 0,
            deaths: 0,
        }
    }

    fn winner(side: i32) -> PlayerRecord {
        PlayerRecord { has_won: true, ..player(side, 9) }
    }

    fn leaver(side: i32) -> PlayerRecord {
        PlayerRecord { has_left: true, ..player(side, 99) }
    }

    fn changes(players: &[PlayerRecord]) -> Option<Vec<i64>> {
        let entrants: Vec<_> =
            players.iter().map(|player| Entrant { player, rating: Rating::default() }).collect();
        Some(rate(&entrants)?.iter().map(|rating| rating.points() - 1000).collect())
    }

    #[test]
    fn a_duel_moves_two_newcomers_alike_and_a_draw_moves_neither() {
        assert_eq!(changes(&[winner(0), player(1, 0)]), Some(vec![105, -105]));
        assert_eq!(changes(&[player(0, 3), player(1, 0)]), Some(vec![0, 0]));
    }

    #[test]
    fn a_leaver_loses_whatever_becomes_of_the_side() {
        let of_teams = changes(&[winner(0), leaver(0), player(1, 0), player(1, 0)]).unwrap();
        assert_eq!(of_teams, [79, -79, -79, -79]);
        assert_eq!(changes(&[leaver(0), leaver(1)]), Some(vec![-105, -105]));
        // A bot has taken the leaver's seat, and won.
        assert_eq!(changes(&[player(0, 0), leaver(1)]), Some(vec![105, -105]));
    }

    #[test]
    fn a_free_for_all_goes_by_score_but_not_within_a_party() {
        assert_eq!(changes(&[winner(1), player(2, 5), player(3, 1)]), Some(vec![105, 0, -105]));
        let group = Some(GroupId(1));
        let friends = [PlayerRecord { group, ..winner(1) }, PlayerRecord { group, ..player(2, 5) }];
        assert_eq!(changes(&[&friends[..], &[player(3, 7)]].concat()), Some(vec![105, -105, 0]));
    }

    #[test]
    fn one_side_or_uneven_sides_are_no_contest() {
        assert_eq!(changes(&[winner(0), winner(0)]), None);
        assert_eq!(changes(&[winner(0), winner(0), player(1, 0)]), None);
    }
}
