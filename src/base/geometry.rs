//! Locations and directions in the engine's units. Z is up.

use std::f32::consts::TAU;

use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};

/// Rounded to whole units, as a vector travels.
#[inline]
pub fn whole_units(vector: Vec3) -> IVec3 {
    // `Vec3::round` is a library call on processors without SSE 4.1, the default target.
    (vector + Vec3::splat(0.5).copysign(vector)).as_ivec3()
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn at(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// `None` if there are no points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(Self::at).reduce(Self::joined)
    }

    pub fn joined(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn widened(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Zero for a point inside.
    #[inline]
    pub fn distance_to(self, point: Vec3) -> f32 {
        point.distance(point.max(self.min).min(self.max))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    pub location: Vec3,
    pub velocity: Vec3,
    pub facing: Facing,
}

impl Body {
    pub fn at_rest(location: Vec3, yaw: u16) -> Self {
        Self { location, velocity: Vec3::ZERO, facing: Facing::level(yaw) }
    }

    /// A pawn stands upright, wherever its player looks.
    pub fn upright(self) -> Self {
        Self { facing: Facing::level(self.facing.yaw), ..self }
    }

    pub fn stopped(self) -> Self {
        Self { velocity: Vec3::ZERO, ..self }
    }
}

/// Angles in 65,536ths of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facing {
    pub pitch: u16,
    pub yaw: u16,
}

impl Facing {
    const STEPS_A_RADIAN: f32 = 65536.0 / TAU;

    pub fn level(yaw: u16) -> Self {
        Self { pitch: 0, yaw }
    }

    pub fn along(direction: Vec3) -> Self {
        Self::level((direction.y.atan2(direction.x) * Self::STEPS_A_RADIAN) as i32 as u16)
    }

    /// Pitch, yaw and roll.
    pub fn to_rotator(self) -> [u16; 3] {
        [self.pitch, self.yaw, 0]
    }

    /// One unit ahead, on the ground.
    pub fn ahead(self) -> Vec3 {
        let (y, x) = (f32::from(self.yaw) / Self::STEPS_A_RADIAN).sin_cos();
        Vec3::new(x, y, 0.0)
    }

    /// A move's `View` has the yaw in its upper half and the pitch in its lower.
    pub fn from_view(view: i32) -> Self {
        Self { pitch: view as u16, yaw: (view >> 16) as u16 }
    }

    pub fn to_view(self) -> i32 {
        i32::from(self.yaw) << 16 | i32::from(self.pitch)
    }
}
