//! Looks for the way that a client may have gone between two of its moves. Where moves were lost,
//! the straight line between those that arrived can cut a corner, a hill or a crate.

use super::ground::Ground;
use super::tracer::Tracer;
use crate::base::Vec3;

/// How far aside or up a corner of the way is tried.
const OFFSETS: [f32; 9] = [0.0, 12.0, 24.0, 48.0, 96.0, 160.0, 256.0, 448.0, 768.0];
/// A shorter way round has at most two corners.
const MIN_REACH_FOR_GRAPH: f32 = 250.0;
/// A route through the graph's points is up to this much longer than a pawn's own way.
const GRAPH_SLACK: f32 = 1.5;
const ENTRANCES: usize = 4;

/// What a pawn can have done between two moves.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// How far it can have walked.
    pub reach: f32,
    /// How far it can have been above both ends.
    pub rise: f32,
}

impl Ground {
    /// The length over the ground of a clear way that fits the gap, if one is found.
    pub fn detour(&self, from: Vec3, to: Vec3, gap: Gap) -> Option<f32> {
        let tracer = self.tracer()?;
        let straight = (to - from).truncate().length();
        // A client that goes faster than it should is for the speed limit to judge.
        let reach = gap.reach.max(straight + OFFSETS[2]);
        let mut ways =
            corners_to_try(from, to, gap.rise).map(|[first, second]| [from, first, second, to]);
        let by_corners = ways.find_map(|way| {
            let length = way.windows(2).map(|leg| (leg[1] - leg[0]).truncate().length()).sum();
            (length <= reach && way.windows(2).all(|leg| tracer.is_clear(leg[0], leg[1])))
                .then_some(length)
        });
        by_corners.or_else(|| self.detour_on_graph(tracer, from, to, gap.reach))
    }

    fn detour_on_graph(&self, tracer: Tracer, from: Vec3, to: Vec3, reach: f32) -> Option<f32> {
        if reach < MIN_REACH_FOR_GRAPH {
            return None;
        }
        let graph = &self.model.graph;
        let entrance = |place: Vec3| {
            let near = graph.nearest(place, ENTRANCES, |_| true);
            near.into_iter().find(|&point| tracer.is_clear(place, graph.points()[point]))
        };
        let (_, cost) =
            graph.route(entrance(from)?, entrance(to)?, (reach * GRAPH_SLACK) as u64)?;
        Some(cost as f32 / GRAPH_SLACK)
    }
}

/// Pairs of corners: over the top, off a ledge, and round either side.
fn corners_to_try(from: Vec3, to: Vec3, rise: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let top = from.z.max(to.z);
    let aside = (to - from).cross(Vec3::Z).normalize_or(Vec3::X);
    OFFSETS.into_iter().flat_map(move |offset| {
        let height = top + offset.min(rise);
        let middle = from.midpoint(to).with_z(height);
        let over = [[middle; 2], [from.with_z(height), to.with_z(height)]];
        let round = [aside * offset, -aside * offset].into_iter().flat_map(move |shift| {
            let [first, middle, last] = [from, from.midpoint(to), to].map(|point| point + shift);
            [
                [middle; 2],
                [first; 2],
                [last; 2],
                [first, last],
                [first.with_z(top), last.with_z(top)],
            ]
        });
        over.into_iter().chain(round.filter(move |_| offset > 0.0))
    })
}
