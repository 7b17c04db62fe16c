//! The shape of one object, in its own space.

use glam::Affine3A;
use serde::{Deserialize, Serialize};

use crate::base::{Bounds, Vec3};
use crate::ue3::package::error::{Fault, Located};

/// Of one object, and of a whole map once its objects are placed.
pub const MAX_TRIANGLES: usize = 8_000_000;

/// A capsule along its Z axis. With no length it is a sphere.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub transform: Affine3A,
    pub radius: f32,
    /// Without the caps.
    pub length: f32,
}

impl Round {
    pub fn bounds(&self) -> Bounds {
        let half = Vec3::splat(self.radius) + Vec3::Z * self.length / 2.0;
        Bounds::at(self.transform.translation.into()).widened(self.transform.matrix3.abs() * half)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hull {
    pub vertices: Vec<Vec3>,
    /// Positions in `vertices`. A triangle blocks from both sides.
    pub triangles: Vec<[u32; 3]>,
    pub rounds: Vec<Round>,
}

impl Hull {
    /// A box, or any shape with eight corners. Bits 0, 1 and 2 of a corner's number are its sides.
    pub fn add_box(&mut self, corners: [Vec3; 8]) {
        let faces =
            [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        for face in faces {
            self.add_polygon(&face.map(|corner| first + corner));
        }
    }

    /// The polygon must be convex.
    pub(super) fn add_polygon(&mut self, corners: &[u32]) {
        let Some((&first, others)) = corners.split_first() else { return };
        self.triangles.extend(others.windows(2).map(|edge| [first, edge[0], edge[1]]));
    }

    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty() && self.rounds.is_empty()
    }

    /// The box around the vertices that its triangles use.
    pub fn bounds(&self) -> Option<Bounds> {
        let corners = self.triangles.iter().flatten().map(|&corner| self.vertices[corner as usize]);
        let of_rounds = self.rounds.iter().map(Round::bounds);
        Bounds::around(corners).into_iter().chain(of_rounds).reduce(Bounds::joined)
    }
}

pub(super) fn check_triangle_count(count: usize, offset: usize) -> Result<(), Located> {
    let fault = Fault::OutOfRange { what: "the number of triangles", value: count as i64 };
    if count > MAX_TRIANGLES { Err(fault.at(offset)) } else { Ok(()) }
}
