//! All that the matches on one map share of its shape.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use serde::{Deserialize, Serialize};

use super::checks::Checks;
use super::floor_plan::FloorPlan;
use super::graph::{Link, PathGraph};
use super::graph_builder::build_graph;
use super::reading::{Reading, Walking};
use super::solids::{Solids, Zones};
use super::tracer::{Geometry, PawnSize};
use crate::base::{Bounds, Packed, Vec3};
use crate::ue3::schema::{MapEntry, MapGeometry, Marker};

/// A region is a part of the arena unless the largest has over this many times its path nodes, or
/// without those its points.
const MAX_SIZE_RATIO: usize = 8;
/// Where no graph says, a start is in the arena if a path node is this near.
const ARENA_REACH: Vec3 = Vec3::new(2000.0, 2000.0, 250.0);
/// Of the points in one cell of this size, only the first is a place.
const PLACE_CELL: f32 = 250.0;

/// The models that are in use. Whoever reads the settings anew builds theirs first, so that the
/// game's thread finds them here.
static IN_USE: Mutex<Vec<Weak<MapModel>>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub struct MapModel {
    pub map: Arc<MapEntry>,
    pub walking: Walking,
    /// `None` if the host has switched the geometry off.
    pub checks: Option<Checks>,
    /// `None` unless it has passed its checks.
    pub geometry: Option<Geometry>,
    pub graph: PathGraph,
    /// Where in the arena a body can be put or sent, at the height at which it stands there.
    pub places: Vec<Vec3>,
    /// By region.
    is_arena: Vec<bool>,
    /// The region with the most path nodes.
    main_region: Option<usize>,
    floor_plan: OnceLock<Option<FloorPlan>>,
    survey: OnceLock<Option<Packed>>,
}

type Built = (Geometry, PathGraph);

/// All that is worked out from the whole geometry. Its encoding is part of a recording's format.
#[derive(Serialize, Deserialize)]
struct Survey {
    pawn: PawnSize,
    blind_spots: Vec<Bounds>,
    false_walls: Vec<Bounds>,
    points: Vec<Vec3>,
    links: Vec<Link>,
}

impl MapModel {
    /// Builds it, unless an equal one is in use.
    pub fn shared(map: &MapEntry, walking: Walking, uses_geometry: bool) -> Arc<Self> {
        let in_use = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        let models: Vec<_> = in_use().iter().filter_map(Weak::upgrade).collect();
        let is_it = |model: &Arc<Self>| {
            model.walking == walking
                && model.checks.is_some() == uses_geometry
                && *model.map == *map
        };
        models.into_iter().find(is_it).unwrap_or_else(|| {
            let model = Arc::new(Self::build(
                map,
                walking,
                uses_geometry.then(|| build_geometry(map, walking, true)),
            ));
            in_use().retain(|other| other.strong_count() > 0);
            in_use().push(Arc::downgrade(&model));
            model
        })
    }

    /// It has the geometry even if that fails its checks.
    pub fn unchecked(map: &MapEntry, walking: Walking) -> Self {
        Self::build(map, walking, Some(build_geometry(map, walking, false)))
    }

    fn build(map: &MapEntry, walking: Walking, read: Option<(Checks, Option<Built>)>) -> Self {
        let map = Arc::new(map.clone());
        let (checks, built) = read.unzip();
        let (geometry, graph) = built.flatten().unzip();
        let graph = graph.unwrap_or_else(|| PathGraph::of_paths(&map, walking.stand_offset));
        let mut node_counts = vec![0; graph.regions().len()];
        for region in
            map.path_nodes.iter().filter_map(|node| graph.region_of(graph.point_at(node.at)?))
        {
            node_counts[region] += 1;
        }
        if node_counts.iter().all(|&count| count == 0) {
            node_counts = graph.regions().iter().map(Vec::len).collect();
        }
        let most = node_counts.iter().copied().max().unwrap_or(0);
        let by_size = |&region: &usize| (node_counts[region], graph.regions()[region].len());
        let mut model = Self {
            main_region: (0..node_counts.len()).max_by_key(by_size),
            is_arena: node_counts.iter().map(|count| count * MAX_SIZE_RATIO >= most).collect(),
            map,
            walking,
            checks,
            geometry,
            graph,
            places: Vec::new(),
            floor_plan: OnceLock::new(),
            survey: OnceLock::new(),
        };
        model.places = model.find_places();
        model
    }

    fn find_places(&self) -> Vec<Vec3> {
        if self.graph.is_empty() {
            return self.map.path_nodes.iter().map(|node| self.standing_on(node)).collect();
        }
        let regions =
            self.graph.regions().iter().zip(&self.is_arena).filter(|(_, is_arena)| **is_arena);
        let mut places: Vec<_> = regions
            .flat_map(|(points, _)| points)
            .map(|&point| self.graph.points()[point])
            .collect();
        if self.geometry.is_some() {
            let mut cells = HashSet::new();
            places.retain(|place| cells.insert((place / PLACE_CELL).floor().as_ivec3()));
        }
        places
    }

    pub fn standing_on(&self, marker: &Marker) -> Vec3 {
        marker.at + self.walking.stand_offset
    }

    /// False for a start on a holding platform, from which no way leads to the path nodes and back.
    pub fn is_in_arena(&self, marker: &Marker) -> bool {
        let near = Bounds::at(self.standing_on(marker)).widened(ARENA_REACH);
        let region = self.graph.point_at(marker.at).map(|point| self.graph.region_of(point));
        match region {
            _ if self.map.path_nodes.is_empty() => true,
            Some(Some(region)) => self.is_arena[region],
            Some(None) if self.geometry.is_some() && !self.graph.is_empty() => false,
            _ => self.places.iter().any(|&place| near.distance_to(place) == 0.0),
        }
    }

    /// The path nodes between all of which a way leads, as far as that is known.
    pub fn connected_nodes(&self) -> Vec<&Marker> {
        let region_of = |node: &Marker| self.graph.region_of(self.graph.point_at(node.at)?);
        let nodes = self.map.path_nodes.iter();
        let connected: Vec<_> =
            nodes.clone().filter(|node| region_of(node) == self.main_region).collect();
        if connected.len() > 1 { connected } else { nodes.collect() }
    }

    /// Why the map is played without geometry, if it is.
    pub fn lack_of_geometry(&self) -> Option<String> {
        self.geometry.is_none().then(|| {
            self.checks
                .as_ref()
                .map_or("`geometry: false` is set".into(), |checks| checks.failures.join("; "))
        })
    }

    /// It takes up to a second the first time. `None` without geometry.
    pub fn floor_plan(&self) -> Option<&FloorPlan> {
        self.floor_plan.get_or_init(|| FloorPlan::of(&self.map, self.geometry.as_ref()?)).as_ref()
    }

    /// The map as a recording begins with it: with no solid, no placed actor and bare markers.
    pub fn excerpt(&self) -> MapEntry {
        let map = &*self.map;
        let survey = self.survey.get_or_init(|| {
            let geometry = self.geometry.as_ref()?;
            Some(Packed::of(&Survey {
                pawn: geometry.pawn,
                blind_spots: geometry.blind_spots.boxes.clone(),
                false_walls: geometry.false_walls.boxes.clone(),
                points: self.graph.points().into(),
                links: self.graph.links().copied().collect(),
            }))
        });
        let has_own_paths = survey.is_none();
        MapEntry {
            starts: map.starts.iter().map(Marker::bare).collect(),
            path_nodes: map.path_nodes.iter().map(Marker::bare).collect(),
            package: map.package.clone(),
            placed: Vec::new(),
            streamed: map.streamed.clone(),
            path_points: if has_own_paths { map.path_points.clone() } else { Vec::new() },
            paths: if has_own_paths { map.paths.clone() } else { Vec::new() },
            kill_z: map.kill_z,
            teleporters: map.teleporters.clone(),
            jump_pads: map.jump_pads.clone(),
            geometry: survey
                .clone()
                .map(|survey| MapGeometry { survey: Some(survey), ..MapGeometry::default() }),
        }
    }

    pub fn is_excerpt(&self) -> bool {
        self.map.geometry.as_ref().is_some_and(|stored| stored.survey.is_some())
    }

    /// Whether a match could go from the one to the other, as far as what blocks is concerned.
    pub fn has_geometry_of(&self, other: &Self) -> bool {
        let shapes = |model: &Self| {
            let stored = model.map.geometry.as_ref().filter(|_| model.geometry.is_some())?;
            Some((stored.shapes.clone(), stored.blocks.clone(), stored.survey.clone()))
        };
        shapes(self).zip(shapes(other)).is_none_or(|(own, others)| own == others)
    }
}

fn build_geometry(map: &MapEntry, walking: Walking, must_pass: bool) -> (Checks, Option<Built>) {
    if let Some(MapGeometry { survey: Some(survey), touched, .. }) = &map.geometry {
        return match restore(survey, touched) {
            Ok(restored) => (Checks::default(), Some(restored)),
            Err(reason) => (Checks::failed(reason), None),
        };
    }
    let Reading { geometry, checks, .. } = Reading::of(map, walking);
    let with_graph = |geometry| {
        let graph = build_graph(map, &geometry, walking.stand_offset);
        (geometry, graph)
    };
    let built = geometry.filter(|_| !must_pass || checks.failures.is_empty()).map(with_graph);
    (checks, built)
}

/// From what a recording holds.
fn restore(survey: &Packed, touched: &[Packed]) -> Result<Built, String> {
    let Survey { pawn, blind_spots, false_walls, points, links } = survey.unpack()?;
    let solids = Solids::of_pieces(touched)?;
    let geometry = Geometry {
        solids,
        pawn,
        blind_spots: Zones::new(blind_spots),
        false_walls: Zones::new(false_walls),
    };
    Ok((geometry, PathGraph::new(points, links)))
}
