//! The spots of an arena on which pawns spawn, and which team takes which.

use crate::base::{Body, Facing, Vec3};
use crate::geometry::Ground;
use crate::settings::config::{MAX_SEATS, Spawn, TeamId};
use crate::ue3::schema::Marker;

/// Markers nearer to each other than this are one spawn spot.
pub(super) const MIN_SPOT_DISTANCE: f32 = 64.0;
/// Of player starts, and of path nodes, that a reservation can name.
const MAX_LISTED: usize = 2 * MAX_SEATS;

/// A position in an arena's spots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpotId(pub(super) usize);

/// A marker on which a pawn can spawn.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Spot {
    pub marker: Marker,
    /// A pawn that stands on it.
    pub pawn_body: Body,
    /// A walker can go on from it. Player starts may be far from any path.
    suits_bot: bool,
}

impl Spot {
    fn on(marker: &Marker, is_node: bool, ground: &Ground) -> Self {
        let pawn_body = Body::at_rest(ground.model.standing_on(marker), marker.yaw);
        let suits_bot = ground.suits_walker(pawn_body.location, is_node);
        Self { marker: marker.bare(), pawn_body, suits_bot }
    }
}

/// A marker that a rule has picked, for one team or for all.
#[derive(Clone, Debug)]
pub(super) struct Picked {
    pub team: Option<TeamId>,
    pub marker: Marker,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Spawns {
    /// The starts and the path nodes in the map's order, and then any others that are handed out.
    pub spots: Vec<Spot>,
    /// By team, in the order in which they are handed out. Empty where all go by the map's order.
    by_team: Vec<Vec<SpotId>>,
    /// For players who each fight alone.
    spread: Vec<SpotId>,
    /// Players are put where no way leads to the arena.
    pub is_apart: bool,
}

impl Spawns {
    pub fn automatic(spawn: Spawn, seats: usize, teams: u8, ground: &Ground) -> Self {
        let model = &ground.model;
        let mut spawns = Self::listed(spawn, ground);
        let starts = distinct(model.map.starts.iter(), usize::MAX);
        let in_arena: Vec<_> =
            starts.iter().copied().filter(|start| model.is_in_arena(start)).collect();
        // With too few starts the others would spawn on path nodes, which must not split the match.
        if spawn == Spawn::Starts && (seats <= starts.len() || in_arena.len() == starts.len()) {
            spawns.is_apart = starts.iter().take(seats).any(|start| !model.is_in_arena(start));
            return spawns;
        }
        let nodes = model.connected_nodes();
        let candidates = match spawn {
            Spawn::PathNodes if nodes.len() >= seats => nodes,
            _ if in_arena.len() >= seats => in_arena,
            _ => [in_arena, nodes].concat(),
        };
        spawns.share_out(&candidates, seats, teams, ground);
        spawns
    }

    /// The error says which team has too few.
    pub fn picked(
        picked: &[Picked],
        seats: usize,
        teams: u8,
        ground: &Ground,
    ) -> Result<Self, String> {
        let mut spawns = Self::listed(Spawn::Starts, ground);
        let for_all: Vec<_> =
            picked.iter().filter(|pick| pick.team.is_none()).map(|pick| &pick.marker).collect();
        spawns.share_out(&for_all, seats, teams, ground);
        spawns.by_team.resize(teams.into(), Vec::new());
        let mut own = vec![Vec::new(); teams.into()];
        for Picked { team, marker } in picked {
            if let Some(spots) = team
                .and_then(|team| own.get_mut(usize::from(team.0)))
                .filter(|spots| spots.len() < MAX_SEATS)
            {
                let spot = spawns.spot_for(marker, ground);
                spots.extend((!spots.contains(&spot)).then_some(spot));
            }
        }
        let in_turns =
            (0..MAX_SEATS).flat_map(|turn| own.iter().filter_map(move |spots| spots.get(turn)));
        spawns.spread.splice(..0, in_turns.copied());
        let needed = seats.div_ceil(teams.into());
        for (team, (spots, own)) in spawns.by_team.iter_mut().zip(own).enumerate() {
            spots.splice(..0, own);
            if spots.len() < needed {
                return Err(format!(
                    "`spawns` gives team {team} {} spot(s), and {seats} seats need {needed}",
                    spots.len()
                ));
            }
        }
        Ok(spawns)
    }

    fn listed(spawn: Spawn, ground: &Ground) -> Self {
        let map = &ground.model.map;
        let mut lists = [(&map.starts, false), (&map.path_nodes, true)];
        if spawn == Spawn::PathNodes {
            lists.reverse();
        }
        let mut spawns = Self::default();
        for (markers, is_node) in lists {
            let limit = spawns.spots.len() + MAX_LISTED;
            for marker in markers {
                if spawns.spots.len() < limit && spawns.spot_near(marker.at).is_none() {
                    spawns.add(marker, is_node, ground);
                }
            }
        }
        spawns
    }

    fn spot_near(&self, place: Vec3) -> Option<SpotId> {
        self.spots
            .iter()
            .position(|spot| spot.marker.at.distance(place) < MIN_SPOT_DISTANCE)
            .map(SpotId)
    }

    fn add(&mut self, marker: &Marker, is_node: bool, ground: &Ground) -> SpotId {
        self.spots.push(Spot::on(marker, is_node, ground));
        SpotId(self.spots.len() - 1)
    }

    /// The marker takes the place of a listed one that is too near to it.
    fn spot_for(&mut self, marker: &Marker, ground: &Ground) -> SpotId {
        let Some(known) = self.spot_near(marker.at) else { return self.add(marker, true, ground) };
        self.spots[known.0] = Spot::on(marker, true, ground);
        known
    }

    /// Each team gathers round one of the markers that lie furthest from each other.
    fn share_out(&mut self, candidates: &[&Marker], seats: usize, teams: u8, ground: &Ground) {
        let far_apart = furthest_apart(candidates, seats.max(teams.into()));
        let Some(&first) = far_apart.first() else { return };
        let middle =
            far_apart.iter().map(|marker| marker.at).sum::<Vec3>() / far_apart.len() as f32;
        let mut spot_for = |marker: &Marker| {
            // A path node faces nowhere in particular.
            let is_node = marker.yaw == 0
                && ground.model.map.starts.iter().all(|start| start.at != marker.at);
            let yaw = if is_node { Facing::along(middle - marker.at).yaw } else { marker.yaw };
            self.spot_for(&Marker { yaw, ..marker.bare() }, ground)
        };
        let spread = far_apart.iter().map(|marker| spot_for(marker)).collect();
        let mut nearest_first: Vec<_> = (0..usize::from(teams))
            .map(|team| {
                let centre = far_apart.get(team).unwrap_or(&first).at;
                let mut near = candidates.to_vec();
                near.sort_by_key(|marker| marker.at.distance_squared(centre).to_bits());
                distinct(near.into_iter(), 2 * MAX_SEATS).into_iter()
            })
            .collect();
        let mut by_team = vec![Vec::new(); teams.into()];
        let mut taken = Vec::<Vec3>::new();
        for team in (0..by_team.len()).cycle().take(seats.next_multiple_of(by_team.len())) {
            let is_free = |marker: &&Marker| {
                taken.iter().all(|at| at.distance(marker.at) >= MIN_SPOT_DISTANCE)
            };
            if let Some(marker) = nearest_first[team].find(is_free) {
                taken.push(marker.at);
                by_team[team].push(spot_for(marker));
            }
        }
        self.spread = spread;
        self.by_team = by_team;
    }

    /// How many players it can place without splitting them.
    pub fn capacity(&self) -> usize {
        if self.by_team.is_empty() {
            self.spots.len()
        } else {
            self.by_team.iter().map(Vec::len).sum()
        }
    }

    pub fn goes_by_team(&self) -> bool {
        !self.by_team.is_empty()
    }

    /// `team` is `None` where each fights alone. A team that has used its own spots up takes the
    /// nearest of the others'.
    pub fn choose(
        &self,
        team: Option<TeamId>,
        is_bot: bool,
        is_free: impl Fn(SpotId) -> bool,
    ) -> SpotId {
        let own =
            team.and_then(|team| self.by_team.get(usize::from(team.0))).unwrap_or(&self.spread);
        let centre = own.first().map(|spot| self.spots[spot.0].marker.at).unwrap_or_default();
        let others = self.by_team.iter().flatten().copied().filter(|&spot| is_free(spot));
        let nearest = || {
            others
                .min_by_key(|spot| self.spots[spot.0].marker.at.distance_squared(centre).to_bits())
        };
        let in_order = || {
            let mut free = (0..self.spots.len()).map(SpotId).filter(|&spot| is_free(spot));
            free.clone()
                .find(|spot| !is_bot || self.spots[spot.0].suits_bot)
                .or_else(|| free.next())
        };
        own.iter()
            .copied()
            .find(|&spot| is_free(spot))
            .or_else(nearest)
            .or_else(in_order)
            .unwrap_or(SpotId(0))
    }
}

/// Up to `count` markers, without those that are too near to an earlier one.
fn distinct<'a>(markers: impl Iterator<Item = &'a Marker>, count: usize) -> Vec<&'a Marker> {
    let mut kept: Vec<&Marker> = Vec::new();
    for marker in markers {
        if kept.len() >= count.min(8 * MAX_LISTED) {
            break;
        }
        if kept.iter().all(|other| other.at.distance(marker.at) >= MIN_SPOT_DISTANCE) {
            kept.push(marker);
        }
    }
    kept
}

/// Up to `count` markers, each as far from the earlier ones as can be.
fn furthest_apart<'a>(markers: &[&'a Marker], count: usize) -> Vec<&'a Marker> {
    // Of several that are equally far, `max_by` gives the last.
    let furthest = |gaps: &[f32]| {
        (0..gaps.len()).rev().max_by(|&one, &other| gaps[one].total_cmp(&gaps[other]))
    };
    let middle = markers.iter().map(|marker| marker.at).sum::<Vec3>() / markers.len() as f32;
    let from_middle: Vec<_> = markers.iter().map(|marker| marker.at.distance(middle)).collect();
    let mut gaps = vec![f32::MAX; markers.len()];
    let mut next = furthest(&from_middle);
    let mut chosen = Vec::new();
    while let Some(position) =
        next.filter(|&position| chosen.len() < count && gaps[position] >= MIN_SPOT_DISTANCE)
    {
        chosen.push(markers[position]);
        for (gap, marker) in gaps.iter_mut().zip(markers) {
            *gap = gap.min(marker.at.distance(markers[position].at));
        }
        next = furthest(&gaps);
    }
    chosen
}
