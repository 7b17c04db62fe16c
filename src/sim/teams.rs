//! Puts players on teams, and evens the teams out.

use super::{Attendee, Presence};
use crate::settings::config::{GroupId, TeamId};

/// `None` if nobody of the group is seated, or if its team already has `most_people`.
pub fn team_of_group(seats: &[Attendee], group: GroupId, most_people: usize) -> Option<TeamId> {
    let team = seats.iter().find(|seat| seat.group == Some(group))?.team;
    let people = seats.iter().filter(|seat| seat.team == team && seat.presence != Presence::Bot);
    (people.count() < most_people).then_some(team)
}

/// People are balanced among themselves first.
pub fn smallest_team(seats: &[Attendee], is_bot: bool, teams: u8) -> TeamId {
    let sizes = |team: TeamId| {
        let count = |counts: &dyn Fn(Presence) -> bool| {
            seats.iter().filter(|it| it.team == team && counts(it.presence)).count()
        };
        let rivals = count(&|it| it != Presence::Away && (is_bot || it != Presence::Bot));
        (rivals, count(&|it| it != Presence::Away), count(&|_| true))
    };
    (0..teams).map(TeamId).min_by_key(|&team| sizes(team)).unwrap_or(TeamId(0))
}

/// Changes the teams of as few as it takes to even out those who are present.
///
/// A group moves as a whole, and is split only if it fills all `capacity` seats, as no opponent
/// could ever come. Nobody moves whose reservation names a team.
pub fn balance_teams(seats: &mut [Attendee], teams: u8, capacity: usize) {
    let in_first_group = |seat: &Attendee| seat.group.is_some() && seat.group == seats[0].group;
    let keeps_groups = seats.len() < capacity || !seats.iter().all(in_first_group);
    if keeps_groups {
        reunite_groups(seats);
    }
    for moves_bots in [false, true] {
        while let Some((movers, team)) = best_change(seats, teams, moves_bots, keeps_groups) {
            movers.into_iter().for_each(|position| seats[position].team = team);
        }
    }
}

/// A group that was split in the last fight gathers on the team of its first.
fn reunite_groups(seats: &mut [Attendee]) {
    for position in 0..seats.len() {
        let seat = seats[position];
        let team = seat.group.and_then(|group| team_of_group(seats, group, usize::MAX));
        if let Some(team) = team.filter(|_| !seat.is_team_fixed) {
            seats[position].team = team;
        }
    }
}

/// The seats whose change to the smallest team evens the teams out most. Of equals, the latest.
fn best_change(
    seats: &[Attendee],
    teams: u8,
    moves_bots: bool,
    keeps_groups: bool,
) -> Option<(Vec<usize>, TeamId)> {
    let counts = |seat: &Attendee| {
        seat.presence.is_present() && (moves_bots || seat.presence != Presence::Bot)
    };
    let size = |team| seats.iter().filter(|seat| seat.team == team && counts(seat)).count();
    let smallest = (0..teams).map(TeamId).min_by_key(|&team| size(team))?;
    let candidates = seats
        .iter()
        .enumerate()
        .filter(|(_, seat)| counts(seat) && (seat.presence == Presence::Bot) == moves_bots);
    let changes = candidates.filter_map(|(position, seat)| {
        let is_with = |other: &Attendee| {
            keeps_groups
                && seat.group.is_some()
                && (other.group, other.team) == (seat.group, seat.team)
        };
        let movers: Vec<_> =
            (0..seats.len()).filter(|&it| it == position || is_with(&seats[it])).collect();
        let present = movers.iter().filter(|&&it| counts(&seats[it])).count();
        let gain = present * size(seat.team).saturating_sub(size(smallest) + present);
        (gain > 0 && movers.iter().all(|&it| !seats[it].is_team_fixed)).then_some((gain, movers))
    });
    changes.max_by_key(|(gain, _)| *gain).map(|(_, movers)| (movers, smallest))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A seat is its team's digit, then `b` for a bot, `a` for away, `f` for fixed or `g` for the group.
    fn balanced(seats: &str, capacity: usize) -> String {
        let parse = |seat: &str| Attendee {
            presence: match &seat[1..] {
                "b" => Presence::Bot,
                "a" => Presence::Away,
                _ => Presence::Loaded,
            },
            team: TeamId(seat[..1].parse().unwrap()),
            is_team_fixed: seat.contains('f'),
            group: seat.contains('g').then_some(GroupId(7)),
        };
        let mut seats: Vec<_> = seats.split(' ').map(parse).collect();
        balance_teams(&mut seats, 2, capacity);
        seats.iter().map(|seat| seat.team.0.to_string()).collect()
    }

    #[test]
    fn the_latest_change_teams_until_those_present_are_even() {
        assert_eq!(balanced("0 1a 0 1a 0 0", 8), "010111");
        assert_eq!(balanced("0 1 0", 8), "010");
        assert_eq!(balanced("0 0 1b 1b", 8), "0110");
    }

    #[test]
    fn groups_and_named_teams_are_kept() {
        assert_eq!(balanced("0 0 0g 0g", 8), "0011");
        assert_eq!(balanced("0g 0g 0g 0b", 8), "0001");
        assert_eq!(balanced("0 0f 0f", 8), "100");
        assert_eq!(balanced("0gf 0g 0", 8), "001");
    }

    #[test]
    fn a_group_is_split_only_if_it_fills_the_match() {
        assert_eq!(balanced("0g 0g", 4), "00");
        assert_eq!(balanced("0g 0g 1g 1b", 4), "0001");
        assert_eq!(balanced("0g 0g 0g 0g", 4), "0011");
    }
}
