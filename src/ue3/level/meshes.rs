//! Reads each static mesh that a map uses once, and places it wherever it is used.

use std::collections::{BTreeMap, HashSet};

use glam::{Affine3A, IVec3};

use super::objects::{IndexedPackage, Object, Objects};
use super::placing::{guessed_bounds, placed_bounds};
use crate::base::text::same;
use crate::base::{Bounds, Vec3};
use crate::ue3::package::{Hull, StaticMesh, TagValue, Tags};
use crate::ue3::schema::{Blocks, Census, HullRange, Placement, Shapes, Source};

/// A mesh is placed right if the centre of its bounds is about this near to one that the level notes.
const CENTRE_TOLERANCE: f32 = 2.0;
/// How far a lift is taken to go, up or down.
const MOVER_TRAVEL: Vec3 = Vec3::new(0.0, 0.0, 2000.0);

#[derive(Clone, Copy, Debug)]
pub(super) struct MeshUse {
    pub transform: Affine3A,
    pub blocks: Blocks,
    pub is_moving: bool,
}

/// Whether simple shapes stand in for a mesh's triangles. `None` where the mesh does not say.
#[derive(Clone, Copy, Debug, Default)]
struct UsesShapes {
    for_sight: Option<bool>,
    for_movement: Option<bool>,
}

impl UsesShapes {
    fn of(tags: &Tags) -> Self {
        let flag =
            |name| if let &TagValue::Bool(is_set) = tags.get(name)? { Some(is_set) } else { None };
        Self {
            for_sight: flag("UseSimpleLineCollision"),
            for_movement: flag("UseSimpleBoxCollision"),
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            for_sight: self.for_sight.or(other.for_sight),
            for_movement: self.for_movement.or(other.for_movement),
        }
    }
}

struct Mesh {
    stored: StaticMesh,
    /// `None` if they cannot be used.
    simple_shapes: Option<Hull>,
    uses_shapes: UsesShapes,
}

/// The uses of each mesh, by its path.
#[derive(Default)]
pub(super) struct Meshes(BTreeMap<String, Vec<MeshUse>>);

impl Meshes {
    pub fn add(&mut self, path: String, used: MeshUse) {
        self.0.entry(path).or_default().push(used);
    }

    /// `centres` are those that the levels note.
    pub fn place(
        self,
        objects: &mut Objects,
        centres: &[Vec3],
        shapes: &mut Shapes,
        census: &mut Census,
    ) {
        let mut reader = MeshReader::default();
        let read: Vec<_> = self.0.keys().map(|path| reader.read(path, objects)).collect();
        let centres = Centres::of(centres);
        for ((path, uses), mesh) in self.0.into_iter().zip(read) {
            let (moving, fixed): (Vec<_>, Vec<_>) =
                uses.into_iter().partition(|used| used.is_moving);
            let bounds_of = |used: &MeshUse| match &mesh {
                Ok(mesh) => placed_bounds(mesh.stored.bounds, used.transform),
                Err(_) => guessed_bounds(used.transform),
            };
            shapes
                .blind_spots
                .extend(moving.iter().map(|used| bounds_of(used).widened(MOVER_TRAVEL)));
            match &mesh {
                Ok(mesh) => {
                    mesh.place(&fixed, reader.stored_flags, shapes, census);
                    for Bounds { min, max } in
                        fixed.iter().map(bounds_of).filter(|_| !centres.0.is_empty())
                    {
                        census.placing.add(centres.has(min.midpoint(max)));
                    }
                }
                Err(reason) => {
                    census.actors_without_mesh += fixed.len();
                    census.missing_meshes.insert(path, reason.clone());
                    shapes.blind_spots.extend(fixed.iter().map(bounds_of));
                }
            }
        }
    }
}

#[derive(Default)]
struct MeshReader {
    /// What any mesh of these packages stores. That is the opposite of the game's default.
    stored_flags: UsesShapes,
    scanned_packages: HashSet<String>,
}

impl MeshReader {
    fn read(&mut self, path: &str, objects: &mut Objects) -> Result<Mesh, String> {
        objects.close_packages_but(path.split('.').next().unwrap_or(path));
        let Object { home, id } = objects.find(path)?;
        self.scan(&home);
        let package = home.package();
        let tags = package.tags(id).0;
        let body_setup = match tags.get("BodySetup") {
            Some(TagValue::Object(path)) => home.find(path),
            _ => None,
        };
        Ok(Mesh {
            stored: package.static_mesh(id).map_err(|error| error.to_string())?,
            simple_shapes: body_setup
                .map_or(Some(Hull::default()), |id| package.simple_shapes(id, "AggGeom").ok()),
            uses_shapes: UsesShapes::of(&tags),
        })
    }

    fn scan(&mut self, home: &IndexedPackage) {
        let package = home.package();
        if self.scanned_packages.insert(package.name().into()) {
            let meshes =
                package.exports().filter(|&id| same(&package.class_name(id), "StaticMesh"));
            let flags = meshes.map(|id| UsesShapes::of(&package.tags(id).0));
            self.stored_flags = flags.fold(self.stored_flags, UsesShapes::or);
        }
    }
}

impl Mesh {
    fn place(
        &self,
        uses: &[MeshUse],
        stored_flags: UsesShapes,
        shapes: &mut Shapes,
        census: &mut Census,
    ) {
        let uses_shapes = |own: Option<bool>, stored: Option<bool>| {
            self.simple_shapes.is_some() && own.unwrap_or(stored != Some(true))
        };
        let by_shapes = Blocks {
            sight: uses_shapes(self.uses_shapes.for_sight, stored_flags.for_sight),
            movement: uses_shapes(self.uses_shapes.for_movement, stored_flags.for_movement),
        };
        let by_triangles = Blocks { sight: !by_shapes.sight, movement: !by_shapes.movement };
        let hulls = [
            (self.simple_shapes.as_ref(), by_shapes, Source::MeshShapes),
            (Some(&self.stored.hull), by_triangles, Source::MeshTriangles),
        ];
        for (hull, serves, source) in hulls {
            let Some(hull) = hull else { continue };
            let mut range: Option<HullRange> = None;
            for &MeshUse { transform, blocks, .. } in uses {
                let blocks = Blocks {
                    sight: blocks.sight && serves.sight,
                    movement: blocks.movement && serves.movement,
                };
                if hull.is_empty() && blocks.movement {
                    // That such a mesh collides with nothing is a guess.
                    census.actors_without_shape += 1;
                    shapes.blind_spots.push(placed_bounds(self.stored.bounds, transform));
                } else if !hull.is_empty() && (blocks.sight || blocks.movement) {
                    let hull = range.get_or_insert_with(|| shapes.add_hull(hull)).clone();
                    shapes.placements.push(Placement { hull, transform, blocks, source });
                }
            }
        }
        census.mesh_actors += uses.len();
        census.meshes_with_bad_shapes += usize::from(self.simple_shapes.is_none());
    }
}

/// The cells of a grid that hold a centre.
struct Centres(HashSet<IVec3>);

impl Centres {
    fn of(centres: &[Vec3]) -> Self {
        Self(centres.iter().map(|&centre| Self::cell(centre)).collect())
    }

    fn cell(point: Vec3) -> IVec3 {
        (point / CENTRE_TOLERANCE).floor().as_ivec3()
    }

    fn has(&self, centre: Vec3) -> bool {
        let mut steps = (0..27).map(|step| IVec3::new(step % 3, step / 3 % 3, step / 9) - 1);
        steps.any(|step| self.0.contains(&Self::cell(centre).wrapping_add(step)))
    }
}
