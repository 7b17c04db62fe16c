//! Goes through a level's actors, and decides what each blocks and with which shape.

use std::collections::HashMap;

use glam::Affine3A;

use super::meshes::{MeshUse, Meshes};
use super::objects::{Object, Objects, Values};
use super::placing::{actor_transform, component_transform, guessed_bounds, placed_bounds};
use crate::base::{Packed, Vec3};
use crate::ue3::package::{Hull, MAX_TRIANGLES, PackageError};
use crate::ue3::schema::{Blocks, MapGeometry, Shapes, Source};

const MAX_ACTORS: usize = 1 << 20;
const TERRAIN_SCALE: f32 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Mover,
    Mesh,
    MeshCollection,
    Terrain,
    BlockingVolume,
    /// A pawn can swim, climb or float in it.
    CarryingVolume,
    Other,
}

/// The first that an actor's class counts as is its kind.
const KINDS: [(&str, Kind); 12] = [
    ("Engine.InterpActor", Kind::Mover),
    ("Engine.KActor", Kind::Mover),
    ("Engine.DynamicSMActor", Kind::Mover),
    ("Engine.DynamicBlockingVolume", Kind::Mover),
    ("Engine.StaticMeshActor", Kind::Mesh),
    ("Engine.StaticMeshCollectionActor", Kind::MeshCollection),
    ("Engine.Terrain", Kind::Terrain),
    ("Engine.PathBlockingVolume", Kind::Other),
    ("Engine.BlockingVolume", Kind::BlockingVolume),
    ("Engine.PhysicsVolume", Kind::CarryingVolume),
    ("Engine.WaterVolume", Kind::CarryingVolume),
    ("Engine.LadderVolume", Kind::CarryingVolume),
];

pub(super) struct LevelReader<'a, 'o> {
    objects: Objects<'a, 'o>,
    shapes: Shapes,
    meshes: Meshes,
    mesh_centres: Vec<Vec3>,
    geometry: MapGeometry,
    /// By class.
    kinds: HashMap<String, Kind>,
}

impl<'a, 'o> LevelReader<'a, 'o> {
    pub fn new(objects: Objects<'a, 'o>) -> Self {
        Self {
            objects,
            shapes: Shapes::default(),
            meshes: Meshes::default(),
            mesh_centres: Vec::new(),
            geometry: MapGeometry::default(),
            kinds: HashMap::new(),
        }
    }

    /// Returns false if the level stores nothing.
    pub fn read_level(&mut self, level: usize) -> bool {
        let home = self.objects.levels[level].clone();
        let package = home.package();
        let Some(contents) = package.level().transpose() else { return false };
        let Some(contents) = self.or_fault(contents) else { return true };
        if contents.actors.len() > MAX_ACTORS {
            self.geometry.faults.push(format!("{} has over {MAX_ACTORS} actors", package.name()));
            return true;
        }
        if let Some(bsp) = contents.model.and_then(|model| self.or_fault(package.bsp(model))) {
            self.shapes.place(&bsp, Affine3A::IDENTITY, Blocks::ALL, Source::Bsp);
        }
        for id in contents.actors {
            self.read_actor(Object { home: home.clone(), id });
        }
        self.mesh_centres.extend(contents.mesh_centres);
        true
    }

    pub fn finish(mut self) -> MapGeometry {
        self.meshes.place(
            &mut self.objects,
            &self.mesh_centres,
            &mut self.shapes,
            &mut self.geometry.census,
        );
        if self.shapes.triangles.len() > MAX_TRIANGLES {
            self.geometry.faults.push(format!("it has over {MAX_TRIANGLES} triangles"));
        } else {
            self.geometry.shapes = Some(Packed::of(&self.shapes));
        }
        self.geometry
    }

    fn or_fault<T>(&mut self, read: Result<T, PackageError>) -> Option<T> {
        read.map_err(|error| self.geometry.faults.push(error.to_string())).ok()
    }

    fn kind_of(&mut self, class: String) -> Kind {
        let game = self.objects.game;
        *self.kinds.entry(class).or_insert_with_key(|class| {
            let known = KINDS.iter().find(|(base, _)| game.counts_as(class, base));
            known.map_or(Kind::Other, |(_, kind)| *kind)
        })
    }

    fn read_actor(&mut self, object: Object<'a>) {
        let kind = self.kind_of(object.home.package().class_path(object.id));
        let actor = self.objects.values(object.clone());
        let usually_blocks = !matches!(kind, Kind::CarryingVolume | Kind::Other);
        let is_set = |name| actor.flag(name).unwrap_or(usually_blocks);
        let transform =
            actor_transform(&actor, if kind == Kind::Terrain { TERRAIN_SCALE } else { 1.0 });
        if !(is_set("bCollideActors") && is_set("bBlockActors")) {
            if kind == Kind::CarryingVolume {
                self.read_volume(&actor, transform, true);
            }
            return;
        }
        let is_moving =
            kind == Kind::Mover || (kind == Kind::Other && actor.flag("bStatic") != Some(true));
        self.geometry.census.moving_actors += usize::from(is_moving);
        let package = object.home.package();
        match kind {
            Kind::Terrain => {
                if let Some(terrain) = self.or_fault(package.terrain(object.id)) {
                    self.shapes.place(&terrain, transform, Blocks::ALL, Source::Terrain);
                }
            }
            Kind::MeshCollection => {
                for (component, matrix) in
                    self.or_fault(package.mesh_collection(object.id)).into_iter().flatten()
                {
                    self.read_mesh_component(&component, matrix, false);
                }
            }
            _ if let Some(component) = actor.path("StaticMeshComponent") => {
                self.read_mesh_component(&component, transform, is_moving);
            }
            // Its mesh is named by an archetype that was not found.
            Kind::Mesh => self.note_unknown_mesh(&package.path(object.id), transform),
            _ => self.read_volume(&actor, transform, is_moving),
        }
    }

    fn read_mesh_component(&mut self, path: &str, of_actor: Affine3A, is_moving: bool) {
        let Ok(object) = self.objects.find(path) else { return };
        let archetype = object.home.package().archetype_path(object.id);
        let component = self.objects.values(object);
        let Some(blocks) = blocks_of(&component, true) else { return };
        let transform = of_actor * component_transform(&component);
        match component.path("StaticMesh") {
            Some(mesh) => self.meshes.add(mesh, MeshUse { transform, blocks, is_moving }),
            // A class's own template names no mesh, so its absence hides none.
            None if component.chain.len() == 1
                && !archetype.is_empty()
                && !archetype.contains(".Default__") =>
            {
                self.note_unknown_mesh(&archetype, transform);
            }
            None => {}
        }
    }

    fn note_unknown_mesh(&mut self, path: &str, transform: Affine3A) {
        let census = &mut self.geometry.census;
        census.actors_without_mesh += 1;
        census
            .missing_meshes
            .insert(path.into(), "the archetype that names its mesh was not found".into());
        self.shapes.blind_spots.push(guessed_bounds(transform));
    }

    /// With `is_unsure`, the volume blocks nothing, and may hold a pawn up.
    fn read_volume(&mut self, actor: &Values<'a>, transform: Affine3A, is_unsure: bool) {
        let Some(Ok(object)) = actor.path("BrushComponent").map(|path| self.objects.find(&path))
        else {
            return;
        };
        let component = self.objects.values(object);
        let mut shapes = component.chain.iter().filter_map(|(object, _)| {
            object.home.package().simple_shapes(object.id, "BrushAggGeom").ok()
        });
        let hull = shapes.find(|hull| !hull.is_empty()).or_else(|| self.brush_polygons(actor));
        match (hull, blocks_of(&component, false)) {
            (Some(hull), _) if is_unsure => {
                self.shapes
                    .blind_spots
                    .extend(hull.bounds().map(|bounds| placed_bounds(bounds, transform)));
            }
            (Some(hull), Some(blocks)) => {
                self.shapes.place(&hull, transform, blocks, Source::Volume)
            }
            (None, Some(_)) if actor.path("Brush").is_some() => {
                self.shapes.blind_spots.push(guessed_bounds(transform))
            }
            _ => {}
        }
    }

    fn brush_polygons(&mut self, actor: &Values) -> Option<Hull> {
        let model = self.objects.find(&actor.path("Brush")?).ok()?;
        model.home.package().brush_polygons(model.id).ok()
    }
}

/// `None` for a component that blocks nothing.
fn blocks_of(component: &Values, usually_blocks_sight: bool) -> Option<Blocks> {
    let is_set = |name| component.flag(name).unwrap_or(true);
    let sight = component.flag("BlockZeroExtent").unwrap_or(usually_blocks_sight);
    let movement = is_set("BlockNonZeroExtent");
    (is_set("CollideActors") && is_set("BlockActors") && (sight || movement))
        .then_some(Blocks { sight, movement })
}
