//! A static mesh's collision triangles.

use super::hull::{Hull, check_triangle_count};
use super::records::Records;
use crate::base::{Bounds, Vec3};
use crate::ue3::package::cursor::Cursor;
use crate::ue3::package::error::{Fault, Located, PackageError};
use crate::ue3::package::{ExportId, Package};

/// How far the triangles' box may be from that of the tree's first node.
const BOX_TOLERANCE: f32 = 0.2;
/// So many places that look like the vertices are tried, which bounds the work.
const MAX_VERTEX_CANDIDATES: usize = 16;

#[derive(Clone, Debug)]
pub struct StaticMesh {
    /// Of all that is drawn, whether or not it collides.
    pub bounds: Bounds,
    /// A mesh may have no triangles that collide.
    pub hull: Hull,
}

/// The sizes in which games are known to differ.
#[derive(Clone, Copy)]
struct Sizes {
    lead: usize,
    node: usize,
    gap: usize,
    triangle: usize,
}

impl Package {
    pub fn static_mesh(&self, id: ExportId) -> Result<StaticMesh, PackageError> {
        let body = self.body(id).map_err(|error| self.blame(id, error))?;
        let sizes = (0..16).map(|choice: usize| Sizes {
            lead: [0, 8][choice & 1],
            node: [32, 36][choice >> 1 & 1],
            gap: [0, 4][choice >> 2 & 1],
            triangle: [8, 16][choice >> 3],
        });
        let mut without_triangles = None;
        for mesh in sizes.filter_map(|sizes| self.mesh_with(body.clone(), sizes).ok()) {
            if !mesh.hull.is_empty() {
                return Ok(mesh);
            }
            without_triangles.get_or_insert(mesh);
        }
        without_triangles.ok_or_else(|| self.complain(id, Fault::Unsolved("static mesh")))
    }

    fn mesh_with(&self, mut cursor: Cursor, sizes: Sizes) -> Result<StaticMesh, Located> {
        let misfit = Fault::Unsolved("static mesh").at(cursor.offset());
        cursor.skip(sizes.lead)?;
        let bounds = Bounds::at(cursor.vector()?).widened(cursor.vector()?);
        cursor.skip(4 + 4)?; // radius, body setup
        let nodes = self.bulk(&mut cursor, sizes.node)?;
        cursor.skip(sizes.gap)?;
        let records = self.bulk(&mut cursor, sizes.triangle)?;
        check_triangle_count(records.count(), cursor.offset())?;
        if !(10..=30).contains(&cursor.i32()?) {
            return Err(misfit);
        }
        let triangles: Vec<_> = match sizes.triangle {
            8 => records.iter().map(|record| [0, 2, 4].map(|at| record.short(at).into())).collect(),
            _ => records.iter().map(|record| [0, 4, 8].map(|at| record.word(at))).collect(),
        };
        let Some(&last_vertex) = triangles.iter().flatten().max() else {
            return Ok(StaticMesh { bounds, hull: Hull::default() });
        };
        let root = nodes.get(0).ok_or(misfit.clone())?;
        let is_near = |one: Vec3, other| one.abs_diff_eq(other, BOX_TOLERANCE);
        let mut hull = Hull { triangles, ..Hull::default() };
        for vertices in vertex_arrays(cursor, last_vertex as usize + 1).take(MAX_VERTEX_CANDIDATES)
        {
            hull.vertices = vertices.vectors();
            if let Some(Bounds { min, max }) = hull.bounds()
                && is_near(min, root.vector(0))
                && is_near(max, root.vector(12))
            {
                return Ok(StaticMesh { bounds, hull });
            }
        }
        Err(misfit)
    }
}

/// Each array of at least `needed` records that follows a header of its stride and its count. Up to
/// two more words may lie between the header and the array.
fn vertex_arrays<'a>(mut cursor: Cursor<'a>, needed: usize) -> impl Iterator<Item = Records<'a>> {
    let array_at = move |mut header: Cursor<'a>| {
        let stride = header.u32().ok()? as usize;
        let count = header.u32().ok()?;
        if !(12..=256).contains(&stride) || !stride.is_multiple_of(4) || (count as usize) < needed {
            return None;
        }
        for _ in 0..3 {
            if header.clone().u32().ok()? == count && !is_stride_then_count(header.clone(), stride)
            {
                return Records::read(&mut header, stride).ok();
            }
            header.skip(4).ok()?;
        }
        None
    };
    let headers = std::iter::from_fn(move || {
        let header = cursor.clone();
        cursor.skip(1).ok().map(|()| header)
    });
    headers.filter_map(array_at)
}

/// Where the stride equals the count, a stored record size would pass for the array's count.
fn is_stride_then_count(mut cursor: Cursor, stride: usize) -> bool {
    [cursor.u32(), cursor.u32()]
        .into_iter()
        .all(|word| word.is_ok_and(|word| word as usize == stride))
}
