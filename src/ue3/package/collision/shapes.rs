//! Simple shapes: the convex hulls, boxes, spheres and capsules of a body setup or a volume.

use glam::Affine3A;

use super::hull::{Hull, Round, check_triangle_count};
use super::records::Records;
use crate::base::Vec3;
use crate::ue3::package::cursor::Cursor;
use crate::ue3::package::error::{Fault, Located, PackageError};
use crate::ue3::package::object::{Tag, data_of};
use crate::ue3::package::{ExportId, Package};

/// An empty list of tags is its closing name.
const MIN_ELEMENT_BYTES: usize = 8;

impl Package {
    /// The shapes in the object's tag `name`. A shape that cannot be used fails them all.
    pub fn simple_shapes(&self, id: ExportId, name: &str) -> Result<Hull, PackageError> {
        let Some(data) = data_of(&self.raw_tags(id), name) else { return Ok(Hull::default()) };
        self.aggregate(data).map_err(|error| self.blame(id, error))
    }

    fn aggregate<'a>(&'a self, mut data: Cursor<'a>) -> Result<Hull, Located> {
        let mut hull = Hull::default();
        for mut array in self.tag_list(&mut data)? {
            let add: fn(&Element, &mut Hull) -> Result<(), Located> =
                match array.name.to_ascii_lowercase().as_str() {
                    "convexelems" => add_convex,
                    "boxelems" => add_box,
                    "sphereelems" | "sphylelems" => add_round,
                    _ => continue,
                };
            for _ in 0..array.data.count(MIN_ELEMENT_BYTES)? {
                let offset = array.data.offset();
                add(&Element { tags: self.tag_list(&mut array.data)?, offset }, &mut hull)?;
                check_triangle_count(hull.triangles.len() + hull.rounds.len(), offset)?;
            }
        }
        Ok(hull)
    }
}

struct Element<'a> {
    tags: Vec<Tag<'a>>,
    offset: usize,
}

impl<'a> Element<'a> {
    fn misfit(&self) -> Located {
        Fault::Unsolved("simple shape").at(self.offset)
    }

    fn member(&self, name: &str) -> Result<Cursor<'a>, Located> {
        data_of(&self.tags, name).ok_or_else(|| self.misfit())
    }

    /// An absent member is zero.
    fn number(&self, name: &str) -> Result<f32, Located> {
        data_of(&self.tags, name).map_or(Ok(0.0), |mut data| data.f32())
    }

    /// Three axes and the origin, each stored with W first.
    fn transform(&self) -> Result<Affine3A, Located> {
        let mut data = self.member("TM")?;
        let mut row = || data.skip(4).and_then(|()| data.vector()).map(Into::into);
        let transform = Affine3A::from_cols(row()?, row()?, row()?, row()?);
        let is_usable = transform.is_finite() && transform.matrix3.determinant().abs() > 1e-6;
        is_usable.then_some(transform).ok_or_else(|| self.misfit())
    }
}

fn add_convex(element: &Element, hull: &mut Hull) -> Result<(), Located> {
    let vertices = Records::read(&mut element.member("VertexData")?, 12)?.vectors();
    let indices = Records::read(&mut element.member("FaceTriData")?, 4)?;
    let indices: Vec<_> = indices.iter().map(|index| index.word(0)).collect();
    let (triangles, rest) = indices.as_chunks::<3>();
    if triangles.is_empty()
        || !rest.is_empty()
        || indices.iter().any(|&index| index as usize >= vertices.len())
    {
        return Err(element.misfit());
    }
    let first = hull.vertices.len() as u32;
    hull.vertices.extend(vertices);
    hull.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    Ok(())
}

fn add_box(element: &Element, hull: &mut Hull) -> Result<(), Located> {
    let transform = element.transform()?;
    let size = Vec3::new(element.number("X")?, element.number("Y")?, element.number("Z")?);
    hull.add_box(std::array::from_fn(|corner| {
        let sides = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
        transform.transform_point3(sides * size)
    }));
    Ok(())
}

fn add_round(element: &Element, hull: &mut Hull) -> Result<(), Located> {
    hull.rounds.push(Round {
        transform: element.transform()?,
        radius: element.number("Radius")?.abs(),
        length: element.number("Length")?.abs(),
    });
    Ok(())
}
