//! Builds the graph of a map that has geometry: its own paths, its teleporters and pads, and a
//! navigation mesh where the paths are too thin.

use std::collections::{BTreeSet, HashMap};

use pathfinding::prelude::bfs_reach;

use super::graph::{Gait, Link, PathGraph};
use super::navmesh::Navmesh;
use super::tracer::{Footfall, Geometry, Tracer};
use crate::base::{Bounds, IVec3, Vec3, whole_units};
use crate::ue3::schema::{JumpPad, MAX_TRANSPORTS, MapEntry};

/// Paths are thin if their largest region has fewer points than this, or than one for each square
/// of `MAX_POINT_SPACING` that the markers span.
const MIN_POINTS: usize = 8;
const MAX_POINT_SPACING: f32 = 1200.0;
/// How far beyond the outermost markers floors are looked for.
pub(super) const FLOOR_MARGIN: Vec3 = Vec3::new(2000.0, 2000.0, 1000.0);
/// How far below a point its floor may be.
const MAX_DROP: f32 = 200.0;
/// A marker is linked to so many of its nearest points, if it can walk to them.
const NEIGHBOURS: usize = 6;
const MAX_LINK_LENGTH: f32 = 3000.0;
const MAX_JOINED_MARKERS: usize = 4096;
/// What taking a teleporter counts as, in units walked.
const TELEPORT_COST: u32 = 100;
const ARC_SEGMENTS: u32 = 16;
/// For a pad that throws straight up.
const USUAL_JUMP_SECONDS: f32 = 2.0;

struct GraphBuilder<'a> {
    tracer: Tracer<'a>,
    stand_offset: Vec3,
    points: Vec<Vec3>,
    by_place: HashMap<IVec3, usize>,
    links: Vec<Link>,
}

pub(super) fn build_graph(map: &MapEntry, geometry: &Geometry, stand_offset: Vec3) -> PathGraph {
    let mut builder = GraphBuilder {
        tracer: geometry.tracer(),
        stand_offset,
        points: Vec::new(),
        by_place: HashMap::new(),
        links: Vec::new(),
    };
    let markers: Vec<_> = map.markers().map(|marker| builder.marker_point(marker.at)).collect();
    builder.add_paths(map);
    builder.add_transports(map);
    let own_points = builder.points.len();
    let graph = builder.graph();
    let bounds =
        Bounds::around(builder.points.iter().copied()).filter(|bounds| bounds.size().is_finite());
    let navmesh = bounds
        .filter(|&bounds| is_thin(&graph, &markers, bounds))
        .and_then(|bounds| Navmesh::build(geometry, bounds.widened(FLOOR_MARGIN)));
    let Some(navmesh) = navmesh else { return graph };
    builder.add_navmesh(&navmesh);
    builder.join_to_navmesh(own_points);
    builder.without_islands(own_points)
}

fn is_thin(graph: &PathGraph, markers: &[usize], bounds: Bounds) -> bool {
    let largest = graph.regions().iter().map(Vec::len).max().unwrap_or(0);
    let squares = bounds.size().truncate().element_product() / MAX_POINT_SPACING.powi(2);
    let in_largest = |point: &&usize| {
        graph.region_of(**point).is_some_and(|region| graph.regions()[region].len() == largest)
    };
    largest < MIN_POINTS.max(squares as usize)
        || markers.iter().filter(in_largest).count() * 10 < markers.len() * 9
}

impl GraphBuilder<'_> {
    fn graph(&self) -> PathGraph {
        PathGraph::new(self.points.clone(), self.links.iter().copied())
    }

    fn point(&mut self, at: Vec3) -> usize {
        *self.by_place.entry(whole_units(at)).or_insert_with(|| {
            self.points.push(at);
            self.points.len() - 1
        })
    }

    fn marker_point(&mut self, marker: Vec3) -> usize {
        self.point(self.tracer.landing(marker, MAX_DROP).unwrap_or(marker + self.stand_offset))
    }

    fn link(&mut self, from: usize, to: usize, gait: Gait) {
        let length = self.points[from].distance(self.points[to]).ceil() as u32;
        self.links.push(Link {
            from,
            to,
            gait,
            cost: if gait == Gait::Teleport { TELEPORT_COST } else { length },
        });
    }

    fn link_both_ways(&mut self, one: usize, other: usize) {
        self.link(one, other, Gait::Walk);
        self.link(other, one, Gait::Walk);
    }

    /// A straight line may cut through a hill that can be walked over.
    fn is_open(&self, from: usize, to: usize) -> bool {
        let [from, to] = [from, to].map(|point| self.points[point]);
        let walks_there = || matches!(self.tracer.walk(from, to).1, Footfall::Floor(end) if end.distance(to) < MAX_DROP / 4.0);
        self.tracer.is_clear(from, to) || (from.distance(to) <= MAX_LINK_LENGTH && walks_there())
    }

    fn add_paths(&mut self, map: &MapEntry) {
        let points: Vec<_> =
            map.path_points.iter().map(|point| self.marker_point(point.at)).collect();
        for (_, _, edge) in map.walks() {
            if self.is_open(points[edge.from], points[edge.to]) {
                self.link(points[edge.from], points[edge.to], Gait::Walk);
            }
        }
    }

    fn add_transports(&mut self, map: &MapEntry) {
        for teleporter in map.teleporters.iter().take(MAX_TRANSPORTS) {
            let [from, to] = [teleporter.at, teleporter.to.at].map(|end| self.marker_point(end));
            self.link(from, to, Gait::Teleport);
        }
        for pad in map.jump_pads.iter().take(MAX_TRANSPORTS) {
            self.add_pad(pad);
        }
    }

    /// The game's gravity is unknown, so the arc is the one that ends on the pad's target.
    fn add_pad(&mut self, pad: &JumpPad) {
        let Some(target) = &pad.to else { return };
        let ends = [pad.at, target.at].map(|end| self.marker_point(end));
        let [from, to] = ends.map(|end| self.points[end]);
        let seconds = (to - from).truncate().length() / pad.velocity.truncate().length();
        let seconds = if (0.1..=10.0).contains(&seconds) { seconds } else { USUAL_JUMP_SECONDS };
        let rise_speed = pad.velocity.z;
        let place = |segment: u32| {
            on_arc(from, to, rise_speed * seconds, segment as f32 / ARC_SEGMENTS as f32)
        };
        if rise_speed.is_finite()
            && (0..ARC_SEGMENTS)
                .all(|segment| self.tracer.is_clear(place(segment), place(segment + 1)))
        {
            self.link(ends[0], ends[1], Gait::Jump { rise_speed, seconds });
        }
    }

    /// Each polygon's corners are linked to each other and to its middle.
    fn add_navmesh(&mut self, navmesh: &Navmesh) {
        let height = Vec3::Z * self.tracer.pawn().stand_height;
        let standing = |builder: &mut Self, at: Vec3| {
            Some(builder.point(builder.tracer.landing(at, height.z)?))
        };
        let corners: Vec<_> =
            navmesh.vertices.iter().map(|&vertex| standing(self, vertex + height)).collect();
        let mut pairs = BTreeSet::new();
        for polygon in &navmesh.polygons {
            let mut points: Vec<_> =
                polygon.iter().filter_map(|&corner| *corners.get(corner)?).collect();
            let sum: Vec3 = points.iter().map(|&point| self.points[point]).sum();
            points.extend(
                (points.len() > 2).then(|| standing(self, sum / points.len() as f32)).flatten(),
            );
            for &one in &points {
                pairs
                    .extend(points.iter().filter(|&&other| one < other).map(|&other| (one, other)));
            }
        }
        for (one, other) in pairs {
            if self.is_open(one, other) {
                self.link_both_ways(one, other);
            }
        }
    }

    /// The first `own_points` are the map's own.
    fn join_to_navmesh(&mut self, own_points: usize) {
        // Every point of the mesh is to be found, whatever its links.
        let pairs =
            (own_points..self.points.len()).map(|point| [(own_points, point), (point, own_points)]);
        let star = pairs.flatten().map(|(from, to)| Link { from, to, cost: 0, gait: Gait::Walk });
        let mesh = PathGraph::new(self.points.clone(), star);
        for own in 0..own_points.min(MAX_JOINED_MARKERS) {
            let from = self.points[own];
            let near = mesh.nearest(from, 4 * NEIGHBOURS, |_| true).into_iter();
            let is_joinable = |&point: &usize| {
                from.distance(self.points[point]) <= MAX_LINK_LENGTH
                    && self.tracer.can_walk(from, self.points[point])
            };
            for point in near.filter(is_joinable).take(NEIGHBOURS).collect::<Vec<_>>() {
                self.link_both_ways(own, point);
            }
        }
    }

    /// Roofs and the insides of boxes have floors too, but nothing leads there from the map's own points.
    fn without_islands(self, own_points: usize) -> PathGraph {
        let mut successors = vec![Vec::new(); self.points.len()];
        for link in &self.links {
            successors[link.from].push(link.to);
        }
        let everywhere = self.points.len();
        successors.push((0..own_points).collect());
        let kept: BTreeSet<_> =
            bfs_reach(everywhere, |&point| successors[point].iter().copied()).skip(1).collect();
        let renumbered: HashMap<_, _> = kept.iter().copied().zip(0..).collect();
        let links = self.links.iter().filter_map(|link| {
            Some(Link {
                from: *renumbered.get(&link.from)?,
                to: *renumbered.get(&link.to)?,
                ..*link
            })
        });
        PathGraph::new(kept.iter().map(|&point| self.points[point]).collect(), links)
    }
}

/// The place at `share` of a throw. `lift` is how far it would rise in that time with no gravity.
pub(super) fn on_arc(from: Vec3, to: Vec3, lift: f32, share: f32) -> Vec3 {
    let fall = from.z + lift - to.z;
    from.lerp(to, share).with_z(from.z + lift * share - fall * share * share)
}
