//! Writes what blocks: a level with its model, static meshes, simple shapes, volumes and terrain.

use super::*;

pub type Point = [f32; 3];

fn floats(values: impl IntoIterator<Item = f32>) -> Piece {
    Piece::Bytes(values.into_iter().flat_map(f32::to_le_bytes).collect())
}

pub fn vector_tag(title: &str, value: Point) -> Tag {
    struct_tag(title, "Vector", vec![floats(value)])
}

pub fn object_tag(title: &str, path: &str) -> Tag {
    tag(title, "ObjectProperty", vec![reference(path)])
}

fn float_tag(title: &str, value: f32) -> Tag {
    tag(title, "FloatProperty", vec![float(value)])
}

fn tag_list(tags: Vec<Tag>) -> Vec<Piece> {
    [tags.concat(), vec![name("None")]].concat()
}

/// One simple shape at the origin: `BoxElems` with X, Y and Z, or `SphereElems` with a Radius.
pub fn simple_shape(title: &str, kind: &str, sizes: &[(&str, f32)]) -> Tag {
    let matrix = [0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0].map(|cell| cell as f32);
    let mut members = vec![struct_tag("TM", "Matrix", vec![floats(matrix)])];
    members.extend(sizes.iter().map(|(size, value)| float_tag(size, *value)));
    let array = tag(kind, "ArrayProperty", [vec![int(1)], tag_list(members)].concat());
    struct_tag(title, "KAggregateGeom", tag_list(vec![array]))
}

/// A square that faces along X, around the origin.
pub fn panel(half: f32) -> (Vec<Point>, Vec<[u16; 3]>) {
    (
        vec![[0.0, -half, -half], [0.0, half, -half], [0.0, half, half], [0.0, -half, half]],
        vec![[0, 1, 2], [0, 2, 3]],
    )
}

impl Writer {
    fn is_fury(&self) -> bool {
        self.version == 407
    }

    /// Each record is filled up to `size` with zeros.
    fn bulk(&self, size: usize, records: impl IntoIterator<Item = Vec<u8>>) -> Vec<Piece> {
        let mut bytes = Vec::new();
        for record in records {
            let end = bytes.len() + size;
            bytes.extend(record);
            bytes.resize(end, 0);
        }
        let head = (!self.is_fury()).then(|| int(size as i32));
        head.into_iter().chain([int((bytes.len() / size) as i32), Piece::Bytes(bytes)]).collect()
    }

    fn bulk_points(&self, size: usize, points: &[Point]) -> Vec<Piece> {
        self.bulk(
            size,
            points.iter().map(|point| point.iter().flat_map(|part| part.to_le_bytes()).collect()),
        )
    }

    pub fn actor_path(&self, title: &str) -> String {
        format!("{}.TheWorld.PersistentLevel.{title}", self.name)
    }

    pub fn object(
        &mut self,
        path: &str,
        class: &str,
        tags: Vec<Tag>,
        body: Vec<Piece>,
    ) -> &mut Export {
        let template_owner = class.ends_with("Component").then(|| int(0));
        let head: Vec<_> = template_owner.into_iter().chain([int(-1)]).collect();
        self.add(path, class, [head, tag_list(tags), body].concat())
    }

    /// Returns its path.
    pub fn mesh(
        &mut self,
        title: &str,
        (vertices, triangles): (Vec<Point>, Vec<[u16; 3]>),
        mut tags: Vec<Tag>,
        shape: Option<Tag>,
    ) -> String {
        let path = format!("{}.{title}", self.name);
        let extreme = |pick: fn(f32, f32) -> f32| {
            [0, 1, 2].map(|axis| vertices.iter().map(|vertex| vertex[axis]).reduce(pick).unwrap())
        };
        let [min, max] = [extreme(f32::min), extreme(f32::max)];
        let centre = [0, 1, 2].map(|axis| (min[axis] + max[axis]) / 2.0);
        let half = [0, 1, 2].map(|axis| max[axis] - centre[axis]);
        let root = min.iter().chain(&max).flat_map(|part| part.to_le_bytes()).collect();
        let indices = triangles
            .iter()
            .map(|corners| corners.iter().flat_map(|corner| corner.to_le_bytes()).collect());
        let count = int(vertices.len() as i32);
        let bounds = vec![floats(centre), floats(half), float(1.0), int(0)];
        let body = match self.is_fury() {
            true => [
                vec![zeros(8)],
                bounds,
                self.bulk(36, [root]),
                vec![zeros(4)],
                self.bulk(8, indices),
                vec![int(18), zeros(61), int(1), int(40), count, int(0)],
                self.bulk_points(40, &vertices),
            ],
            false => [
                vec![],
                bounds,
                self.bulk(32, [root]),
                vec![],
                self.bulk(8, indices),
                vec![int(16), zeros(60), int(12), count],
                self.bulk_points(12, &vertices),
            ],
        };
        let body_setup = format!("{path}.RB_BodySetup_0");
        tags.extend(shape.iter().map(|_| object_tag("BodySetup", &body_setup)));
        self.object(&path, "Engine.StaticMesh", tags, body.concat());
        if let Some(shape) = shape {
            self.object(&body_setup, "Engine.RB_BodySetup", vec![shape], vec![]);
        }
        path
    }

    /// An actor with a component, whose class is also the name of the tag that refers to it.
    pub fn place_with(
        &mut self,
        title: &str,
        class: &str,
        mut tags: Vec<Tag>,
        component: (&str, Vec<Tag>),
    ) -> &mut Export {
        let path = format!("{}.Part", self.actor_path(title));
        tags.push(object_tag(component.0, &path));
        self.place(title, class, tags);
        self.object(&path, &format!("Engine.{}", component.0), component.1, vec![])
    }

    pub fn place_mesh(&mut self, title: &str, mesh: &str, tags: Vec<Tag>) -> &mut Export {
        self.place_with(
            title,
            "Engine.StaticMeshActor",
            tags,
            ("StaticMeshComponent", vec![object_tag("StaticMesh", mesh)]),
        )
    }

    /// `height` gives each vertex's, in steps of 1/128 of the scale.
    pub fn place_terrain(
        &mut self,
        title: &str,
        mut tags: Vec<Tag>,
        side: i32,
        height: impl Fn(i32, i32) -> i32,
    ) {
        tags.extend(
            ["NumVerticesX", "NumVerticesY"].map(|size| tag(size, "IntProperty", vec![int(side)])),
        );
        let heights = (0..side * side)
            .flat_map(|index| ((32768 + height(index % side, index / side)) as u16).to_le_bytes());
        let body = [
            int(side * side),
            Piece::Bytes(heights.collect()),
            int(side * side),
            zeros((side * side) as usize),
        ];
        self.place(title, "Engine.Terrain", tags).data.extend(body);
    }

    /// Lists the actors that have been placed, and gives the level a square floor at a height of 0.
    pub fn finish_level(&mut self, half: f32, mesh_centres: &[Point]) {
        let model = self.actor_path("Model_0");
        let level = model.rsplit_once('.').unwrap().0;
        let actors = self
            .exports
            .iter()
            .filter(|export| export.outer == level)
            .map(|actor| reference(&actor.path));
        let actors: Vec<_> = actors.collect();
        let centres =
            mesh_centres.iter().map(|centre| floats(centre.iter().copied().chain([1.0, 1.0])));
        let data = &mut self.export(level).data;
        data.extend([reference(level), int(actors.len() as i32)].into_iter().chain(actors));
        data.extend([
            zeros(4 * 4 + 4 + 8),
            reference(&model),
            zeros(8),
            int(1),
            int(0),
            int(mesh_centres.len() as i32),
        ]);
        data.extend(centres);

        let (node_size, first_vert, surface_size) =
            if self.is_fury() { (68, 24, 52) } else { (64, 16, 56) };
        let mut node = vec![0; node_size];
        node[8..12].copy_from_slice(&1f32.to_le_bytes());
        node[16..first_vert].fill(0xEE);
        node[node_size - 10] = 4;
        let corners =
            [[-half, -half, 0.0], [half, -half, 0.0], [half, half, 0.0], [-half, half, 0.0]];
        let body = [
            vec![zeros(28)],
            self.bulk_points(12, &[[0.0, 0.0, 1.0]]),
            self.bulk_points(12, &corners),
            self.bulk(node_size, [node]),
            vec![reference(&model), int(1), zeros(surface_size)],
            self.bulk(24, (0..4).map(|point| vec![point])),
            vec![zeros(12)],
            self.bulk(4, []),
            self.bulk(4, []),
            vec![int(1), int(1)],
        ];
        self.object(&model, "Engine.Model", vec![], body.concat());
    }

    /// Two starts on a floor. At X = 100, 200, 300 and 400 a line along the X axis at a height of 50
    /// meets a mesh's triangles, a box, a sphere and a blocking volume. A hill lies at Y = 1000.
    pub fn with_every_solid(mut self) -> Self {
        for (start, x) in [("Start_0", -500.0), ("Start_1", 700.0)] {
            self.place(start, "Engine.PlayerStart", vec![location([x, 0.0, 50.0])]);
        }
        let by_triangles =
            ["UseSimpleLineCollision", "UseSimpleBoxCollision"].map(|flag| bool_tag(flag, false));
        let cube = [("X", 20.0), ("Y", 20.0), ("Z", 20.0)];
        let meshes = [
            (self.mesh("Fence", panel(40.0), by_triangles.into(), None), 100.0),
            (
                self.mesh(
                    "Crate",
                    panel(5.0),
                    vec![],
                    Some(simple_shape("AggGeom", "BoxElems", &cube)),
                ),
                210.0,
            ),
            (
                self.mesh(
                    "Ball",
                    panel(5.0),
                    vec![],
                    Some(simple_shape("AggGeom", "SphereElems", &[("Radius", 10.0)])),
                ),
                320.0,
            ),
        ];
        for (number, (mesh, x)) in meshes.iter().enumerate() {
            let stretch =
                vector_tag("DrawScale3D", [if number == 2 { 2.0 } else { 1.0 }, 1.0, 1.0]);
            self.place_mesh(
                &format!("Mesh_{number}"),
                mesh,
                vec![location([*x, 0.0, 50.0]), stretch],
            );
        }
        let brush = ("BrushComponent", vec![simple_shape("BrushAggGeom", "BoxElems", &cube)]);
        self.place_with(
            "Volume_0",
            "Engine.BlockingVolume",
            vec![location([410.0, 0.0, 50.0])],
            brush,
        );
        self.place_terrain("Terrain_0", vec![location([-256.0, 744.0, 0.0])], 3, |x, y| {
            if (x, y) == (1, 1) { 64 } else { 0 }
        });
        self.finish_level(2000.0, &[]);
        self
    }
}
