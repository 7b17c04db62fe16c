//! The points that a walker goes by, and routes through them.

use parry3d::partitioning::Bvh;
use pathfinding::prelude::{astar, bfs_reach};
use serde::{Deserialize, Serialize};

use super::solids::{aabb, tree_of};
use crate::base::{Bounds, Vec3};
use crate::ue3::schema::MapEntry;

/// A map in more separate parts than this is walked in those that have the best-connected points.
const MAX_REGIONS: usize = 64;
/// Points are looked for within these distances, one after the other.
const SEARCH_RADII: [f32; 4] = [300.0, 900.0, 3000.0, f32::INFINITY];

/// How a walker gets along a link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Gait {
    Walk,
    Teleport,
    /// A pad throws it along an arc.
    Jump {
        rise_speed: f32,
        seconds: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub cost: u32,
    pub gait: Gait,
}

/// One part of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    pub to: Vec3,
    pub gait: Gait,
}

impl Leg {
    pub fn walk(to: Vec3) -> Self {
        Self { to, gait: Gait::Walk }
    }
}

#[derive(Debug)]
pub struct PathGraph {
    /// At the height at which a body stands on them.
    points: Vec<Vec3>,
    tree: Bvh,
    /// By the point that they start at.
    links: Vec<Vec<Link>>,
    /// Each has two or more points that can all be reached from each other. A point outside them
    /// all is a dead end, where no walker is sent.
    regions: Vec<Vec<usize>>,
    region_of: Vec<Option<usize>>,
    /// By region, a bit for each region that a route leads to.
    reachable: Vec<u64>,
    /// The points from which a link is cheaper than its length.
    shortcuts: Vec<Vec3>,
}

impl PathGraph {
    /// The map's own paths, as they are.
    pub fn of_paths(map: &MapEntry, stand_offset: Vec3) -> Self {
        let points = map.path_points.iter().map(|point| point.at + stand_offset).collect();
        let links = map.walks().map(|(_, _, edge)| Link {
            from: edge.from,
            to: edge.to,
            cost: edge.distance,
            gait: Gait::Walk,
        });
        Self::new(points, links)
    }

    /// A link is left out if one of its ends is not there or not finite.
    pub fn new(mut points: Vec<Vec3>, all_links: impl IntoIterator<Item = Link>) -> Self {
        let is_usable = |point: usize| {
            points.get(point).is_some_and(|at| at.abs().cmplt(Vec3::splat(1e9)).all())
        };
        let mut links = vec![Vec::new(); points.len()];
        let mut shortcuts = Vec::new();
        for link in all_links.into_iter().filter(|link| is_usable(link.from) && is_usable(link.to))
        {
            links[link.from].push(link);
            shortcuts.extend((link.gait == Gait::Teleport).then_some(points[link.from]));
        }
        for point in points.iter_mut().filter(|point| !point.abs().cmplt(Vec3::splat(1e9)).all()) {
            *point = Vec3::ZERO;
        }
        let regions = find_regions(&links);
        let mut region_of = vec![None; points.len()];
        for (region, members) in regions.iter().enumerate() {
            for &point in members {
                region_of[point] = Some(region);
            }
        }
        let reachable_from = |members: &Vec<usize>| {
            let reached = bfs_reach(members[0], |&point| links[point].iter().map(|link| link.to));
            reached.filter_map(|point| region_of[point]).fold(0, |bits, region| bits | 1 << region)
        };
        let reachable = regions.iter().map(reachable_from).collect();
        let tree = tree_of(points.iter().copied().map(Bounds::at));
        Self { points, tree, links, regions, region_of, reachable, shortcuts }
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().flatten()
    }

    pub fn regions(&self) -> &[Vec<usize>] {
        &self.regions
    }

    pub fn region_of(&self, point: usize) -> Option<usize> {
        self.region_of[point]
    }

    pub fn leads(&self, from: usize, to: usize) -> bool {
        let regions = self.region_of[from].zip(self.region_of[to]);
        regions.is_some_and(|(from, to)| self.reachable[from] >> to & 1 != 0)
    }

    /// Up to `count` points that lie in a region and are wanted, the nearest first.
    pub fn nearest(
        &self,
        place: Vec3,
        count: usize,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        for radius in SEARCH_RADII {
            let near = aabb(Bounds::at(place).widened(Vec3::splat(radius)));
            let points = self.tree.intersect_aabb(&near).map(|point| point as usize);
            let points =
                points.filter(|&point| self.region_of[point].is_some() && is_wanted(point));
            let by_distance = points.map(|point| (self.points[point].distance(place), point));
            found = by_distance.filter(|(distance, _)| *distance <= radius).collect();
            if found.len() >= count {
                break;
            }
        }
        found.sort_unstable_by_key(|&(distance, point)| (distance.to_bits(), point));
        found.into_iter().take(count).map(|(_, point)| point).collect()
    }

    /// The point that is at `place`, give or take a pawn's size. It may be a dead end.
    pub fn point_at(&self, place: Vec3) -> Option<usize> {
        let near = aabb(Bounds::at(place).widened(Vec3::new(1.0, 1.0, 160.0)));
        self.tree.intersect_aabb(&near).map(|point| point as usize).min()
    }

    /// The legs of the cheapest route, the last one first, and its cost. None costs over `max_cost`.
    pub fn route(&self, start: usize, goal: usize, max_cost: u64) -> Option<(Vec<Leg>, u64)> {
        let least_cost = |&point: &usize| {
            let ends = self.shortcuts.iter().chain([&self.points[goal]]);
            ends.map(|end| end.distance(self.points[point])).fold(f32::MAX, f32::min) as u64
        };
        let is_near = |point: usize| {
            !self.shortcuts.is_empty()
                || self.points[point].distance(self.points[start]) as u64 <= max_cost
        };
        let steps = |&point: &usize| {
            self.links[point]
                .iter()
                .filter(|link| is_near(link.to))
                .map(|link| (link.to, u64::from(link.cost)))
        };
        if !self.leads(start, goal) {
            return None;
        }
        let (points, cost) = astar(&start, steps, least_cost, |&point| point == goal)?;
        let leg = |ends: &[usize]| {
            let links = self.links[ends[0]].iter().filter(|link| link.to == ends[1]);
            Some(Leg { to: self.points[ends[1]], gait: links.min_by_key(|link| link.cost)?.gait })
        };
        (cost <= max_cost).then(|| (points.windows(2).rev().filter_map(leg).collect(), cost))
    }
}

fn find_regions(links: &[Vec<Link>]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); links.len()];
    for link in links.iter().flatten() {
        predecessors[link.to].push(link.from);
    }
    let mut hubs: Vec<_> = (0..links.len()).collect();
    hubs.sort_by_key(|&point| links[point].len().min(predecessors[point].len()));
    let mut regions = Vec::new();
    for _ in 0..MAX_REGIONS {
        let Some(hub) = hubs.pop() else { break };
        let mut is_reached = vec![false; links.len()];
        for point in bfs_reach(hub, |&point| links[point].iter().map(|link| link.to)) {
            is_reached[point] = true;
        }
        let leading_here =
            |&point: &usize| predecessors[point].iter().copied().filter(|&from| is_reached[from]);
        let mut region: Vec<_> = bfs_reach(hub, leading_here).collect();
        region.sort_unstable();
        hubs.retain(|point| region.binary_search(point).is_err());
        regions.extend((region.len() > 1).then_some(region));
    }
    regions
}
