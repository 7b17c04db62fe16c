//! A map's path graph, and routes through it.

use pathfinding::prelude::{bfs_reach, dijkstra};

use crate::base::Vec3;
use crate::ue3::schema::MapEntry;

/// A map in more separate parts than this is walked in those that have the best-connected points.
const MAX_REGIONS: usize = 64;

/// The first part of the way to a goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Straight,
    Through(Vec3),
    None,
}

/// Only the points that a walker can also come back from, so that none walks into a dead end.
#[derive(Debug, Default)]
pub struct PathGraph {
    /// At the height at which a body stands on them.
    points: Vec<Vec3>,
    /// By point: where its edges lead, and how far.
    successors: Vec<Vec<(usize, u32)>>,
    /// Each has two or more points that can all be reached from each other.
    regions: Vec<Vec<usize>>,
}

impl PathGraph {
    pub fn of(level: &MapEntry, stand_offset: Vec3) -> Self {
        let points: Vec<_> = level.path_points.iter().map(|it| it.at + stand_offset).collect();
        let (mut successors, mut predecessors) =
            (vec![Vec::new(); points.len()], vec![Vec::new(); points.len()]);
        for (_, _, edge) in level.walks() {
            successors[edge.from].push((edge.to, edge.distance));
            predecessors[edge.to].push(edge.from);
        }
        let mut hubs: Vec<_> = (0..points.len()).collect();
        hubs.sort_by_key(|&it| successors[it].len().min(predecessors[it].len()));
        let mut regions = Vec::new();
        for _ in 0..MAX_REGIONS {
            let Some(hub) = hubs.pop() else { break };
            let mut is_reached = vec![false; points.len()];
            bfs_reach(hub, |&it| successors[it].iter().map(|(to, _)| *to))
                .for_each(|it| is_reached[it] = true);
            let mut region: Vec<_> =
                bfs_reach(hub, |&it| predecessors[it].iter().copied().filter(|&it| is_reached[it]))
                    .collect();
            region.sort_unstable();
            hubs.retain(|it| region.binary_search(it).is_err());
            regions.extend((region.len() > 1).then_some(region));
        }
        Self { points, successors, regions }
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.regions.iter().flatten().map(|&it| self.points[it])
    }

    /// The shortest way from the point at `start` to the one of its region that `choose` picks by
    /// their count. The last step comes first. `None` if there is no point at `start`.
    pub fn route(&self, start: Vec3, choose: impl FnOnce(usize) -> usize) -> Option<Vec<Vec3>> {
        let (region, start) = self.regions.iter().find_map(|region| {
            Some((region, *region.iter().find(|&&it| self.points[it] == start)?))
        })?;
        let goal = region.iter().filter(|&&it| it != start).nth(choose(region.len() - 1))?;
        Some(self.shortest(start, *goal)?[1..].iter().rev().map(|&it| self.points[it]).collect())
    }

    /// To the point nearest to `from`, along edges to the one nearest to `to`, and straight on.
    pub fn way(&self, from: Vec3, to: Vec3) -> Way {
        let nearest = |place: Vec3| {
            let distance = |&&it: &&usize| self.points[it].distance_squared(place);
            self.regions
                .iter()
                .flatten()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .copied()
        };
        match nearest(from)
            .zip(nearest(to))
            .and_then(|(start, goal)| self.shortest(start, goal))
            .as_deref()
        {
            Some(&[first, second, ..]) => {
                Way::Through(self.points[if self.points[first] == from { second } else { first }])
            }
            Some(_) => Way::Straight,
            None => Way::None,
        }
    }

    fn shortest(&self, start: usize, goal: usize) -> Option<Vec<usize>> {
        let steps = |&it: &usize| {
            self.successors[it].iter().map(|&(to, distance)| (to, u64::from(distance)))
        };
        dijkstra(&start, steps, |&it| it == goal).map(|(route, _)| route)
    }
}
