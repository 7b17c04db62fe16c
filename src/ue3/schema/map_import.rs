//! Builds a map's entry from its package, and from those of the levels that it streams in.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::description::{Description, MapEntry, Marker, PackageEntry, PathEdge, PlacedActor};
use super::import::InstallLayout;
use crate::ue3::package::{Package, PackageError, PathEnd, PathPoint, Placed, WalkingEdge};

/// What could not be read of a map.
#[derive(Debug, Default)]
pub struct MapProblems {
    /// A match would lack a place to spawn on.
    pub of_markers: Vec<PackageError>,
    pub others: Vec<PackageError>,
}

impl Description {
    /// Call it after the script packages have been added, which say what counts as a start or a
    /// path node. A streamed level's other actors are left out: USES does not name its package.
    pub fn describe_map(
        &self,
        package: &Package,
        streamed: &[Package],
        layout: &InstallLayout,
    ) -> (MapEntry, MapProblems) {
        let (levels, mut problems) =
            (|| [package].into_iter().chain(streamed), MapProblems::default());
        let mut markers = |base: &str| -> Vec<_> {
            let placed =
                levels().flat_map(|level| level.each_placed(|class| self.counts_as(class, base)));
            readable(placed, &mut problems.of_markers)
                .map(|it| Marker { yaw: yaw_of(&it), name: it.name, at: it.location })
                .collect()
        };
        let (starts, path_nodes) = (markers(&layout.player_start), markers(&layout.path_node));

        let is_marker = |class: &str| {
            [&layout.player_start, &layout.path_node].iter().any(|base| self.counts_as(class, base))
        };
        let others = package.each_placed(|class| self.is_a(class, "Actor") && !is_marker(class));
        let describe = |it: Placed| PlacedActor {
            yaw: yaw_of(&it),
            name: it.name,
            class: it.class,
            export: it.export,
            at: it.location,
            tag: it.tag,
        };
        let placed = readable(others, &mut problems.others).map(describe).collect();

        let (edges, unreadable): (Vec<_>, Vec<_>) = levels().map(Package::walking_edges).unzip();
        problems.others.extend(unreadable.into_iter().flatten());
        let (path_points, paths) = join_levels(&edges);
        let (streamed, package) = (package.streamed_levels(), Some(PackageEntry::of(package, 0)));
        (MapEntry { starts, path_nodes, package, placed, streamed, path_points, paths }, problems)
    }
}

fn readable(
    actors: impl Iterator<Item = Result<Placed, PackageError>>,
    problems: &mut Vec<PackageError>,
) -> impl Iterator<Item = Placed> {
    actors.filter_map(|actor| actor.map_err(|error| problems.push(error)).ok())
}

fn yaw_of(actor: &Placed) -> u16 {
    actor.rotation.map_or(0, |[_, yaw, _]| yaw as u16)
}

/// One graph from each level's edges. An edge into a level that is not there is left out.
fn join_levels(levels: &[Vec<WalkingEdge>]) -> (Vec<Marker>, Vec<PathEdge>) {
    let edges = || {
        levels
            .iter()
            .enumerate()
            .flat_map(|(level, edges)| edges.iter().map(move |edge| (level, edge)))
    };
    let with_guid = edges().filter(|(_, edge)| edge.from.guid.iter().any(|&byte| byte != 0));
    let by_guid: HashMap<_, _> =
        with_guid.map(|(level, edge)| (&edge.from.guid, (level, &edge.from))).collect();
    let (mut points, mut paths) = (IndexMap::new(), Vec::new());
    let mut position = |(level, point): (usize, &PathPoint)| {
        let marker = Marker { name: point.name.clone(), at: point.location, yaw: 0 };
        points.insert_full((level, point.name.clone()), marker).0
    };
    for (level, edge) in edges() {
        let end = match &edge.to {
            PathEnd::Here(point) => Some((level, point)),
            PathEnd::Elsewhere(guid) => by_guid.get(guid).copied(),
        };
        paths.extend(end.map(|end| PathEdge {
            from: position((level, &edge.from)),
            to: position(end),
            distance: edge.distance,
        }));
    }
    (points.into_values().collect(), paths)
}
