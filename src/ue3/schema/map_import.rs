//! Builds a map's entry from its package, and from those of the levels that it streams in.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;

use super::import::InstallLayout;
use super::{
    Description, JumpPad, Literal, MapEntry, Marker, PackageEntry, PathEdge, PlacedActor,
    Teleporter,
};
use crate::base::text::{leaf, same};
use crate::ue3::package::{
    Package, PackageError, PathEnd, PathPoint, Placed, TagValue, WalkingEdge,
};

/// A map may have this many teleporters, and as many jump pads.
pub const MAX_TRANSPORTS: usize = 256;

/// What could not be read of a map.
#[derive(Debug, Default)]
pub struct MapProblems {
    /// A match would lack a place to spawn on.
    pub of_markers: Vec<PackageError>,
    pub others: Vec<PackageError>,
    /// The teleporters or jump pads beyond [`MAX_TRANSPORTS`] are left out.
    pub lacks_transports: bool,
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
            readable(placed, &mut problems.of_markers).map(|actor| marker_of(&actor)).collect()
        };
        let (starts, path_nodes) = (markers(&layout.player_start), markers(&layout.path_node));

        let is_marker = |class: &str| {
            [&layout.player_start, &layout.path_node].iter().any(|base| self.counts_as(class, base))
        };
        let others = package.each_placed(|class| self.is_a(class, "Actor") && !is_marker(class));
        let describe = |actor: Placed| {
            let Marker { name, at, yaw, class, tag, properties } = marker_of(&actor);
            PlacedActor { name, class, export: actor.export, at, yaw, tag, properties }
        };
        let placed = readable(others, &mut problems.others).map(describe).collect();

        let (edges, unreadable): (Vec<_>, Vec<_>) = levels().map(Package::walking_edges).unzip();
        problems.others.extend(unreadable.into_iter().flatten());
        let (path_points, paths) = join_levels(&edges);
        let actors: Vec<Vec<_>> =
            levels().map(|level| level.actors().flatten().collect()).collect();
        let teleporters = self.teleporters(&actors, &mut problems);
        let pads = actors.iter().flat_map(|level| jump_pads(level));
        let jump_pads = take_transports(pads, MAX_TRANSPORTS, &mut problems);
        let map = MapEntry {
            starts,
            path_nodes,
            package: Some(PackageEntry::of(package, 0)),
            placed,
            streamed: package.streamed_levels(),
            path_points,
            paths,
            kill_z: self.kill_z(&actors[0]),
            teleporters,
            jump_pads,
            geometry: None,
        };
        (map, problems)
    }

    fn kill_z(&self, actors: &[Placed]) -> Option<f32> {
        let world = actors.iter().find(|actor| self.counts_as(&actor.class, "Engine.WorldInfo"))?;
        let own = property(world, "KillZ").map(Literal::from);
        let height = own.as_ref().or_else(|| self.default_of(&world.class, "KillZ"))?.number()?;
        height.is_finite().then_some(height as f32)
    }

    /// A teleporter leads to each one whose tag its `URL` names.
    fn teleporters(&self, levels: &[Vec<Placed>], problems: &mut MapProblems) -> Vec<Teleporter> {
        let is_teleporter = |actor: &&Placed| self.counts_as(&actor.class, "Engine.Teleporter");
        let ends = levels.iter().flatten().filter(is_teleporter);
        let all = take_transports(ends, 2 * MAX_TRANSPORTS, problems);
        let pairs = all.iter().flat_map(|entry| all.iter().map(move |exit| (entry, exit)));
        let joined = pairs.filter(|(entry, exit)| match (property(entry, "URL"), &exit.tag) {
            (Some(TagValue::Text(url)), Some(tag)) => same(url, tag) && entry != exit,
            _ => false,
        });
        let describe = |(entry, exit): (&&Placed, &&Placed)| Teleporter {
            name: entry.name.clone(),
            at: entry.location,
            to: marker_of(exit).bare(),
        };
        take_transports(joined.map(describe), MAX_TRANSPORTS, problems)
    }
}

fn take_transports<T>(
    mut found: impl Iterator<Item = T>,
    limit: usize,
    problems: &mut MapProblems,
) -> Vec<T> {
    let taken = found.by_ref().take(limit).collect();
    problems.lacks_transports |= found.next().is_some();
    taken
}

/// The class of Fury's pads is unknown, so a pad is any actor with a `JumpVelocity`.
fn jump_pads(level: &[Placed]) -> impl Iterator<Item = JumpPad> {
    level.iter().filter_map(|pad| {
        let &TagValue::Vector(velocity) = property(pad, "JumpVelocity")? else { return None };
        let target = match property(pad, "JumpTarget") {
            Some(TagValue::Object(path)) => level.iter().find(|actor| actor.name == leaf(path)),
            _ => None,
        };
        Some(JumpPad {
            name: pad.name.clone(),
            at: pad.location,
            velocity: velocity.into(),
            to: target.map(|target| marker_of(target).bare()),
        })
    })
}

fn property<'a>(actor: &'a Placed, wanted: &str) -> Option<&'a TagValue> {
    actor.properties.iter().find(|(name, _)| same(name, wanted)).map(|(_, value)| value)
}

pub fn properties_of(actor: &Placed) -> BTreeMap<String, Literal> {
    actor.properties.iter().map(|(name, value)| (name.clone(), value.into())).collect()
}

fn marker_of(actor: &Placed) -> Marker {
    Marker {
        name: actor.name.clone(),
        at: actor.location,
        yaw: actor.rotation.map_or(0, |[_, yaw, _]| yaw as u16),
        class: actor.class.clone(),
        tag: actor.tag.clone(),
        properties: properties_of(actor),
    }
}

fn readable(
    actors: impl Iterator<Item = Result<Placed, PackageError>>,
    problems: &mut Vec<PackageError>,
) -> impl Iterator<Item = Placed> {
    actors.filter_map(|actor| actor.map_err(|error| problems.push(error)).ok())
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
        let marker = Marker { name: point.name.clone(), at: point.location, ..Marker::default() };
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
