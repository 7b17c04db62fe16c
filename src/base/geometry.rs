//! Places and directions in the engine's units. Z is up.

use std::f32::consts::TAU;
use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 3]", into = "[f32; 3]")]
pub struct Point {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Point {
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y + self.z * self.z).sqrt()
    }

    pub fn ground_length(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    pub fn raised(self, height: f32) -> Self {
        Self { z: self.z + height, ..self }
    }

    pub fn rounded(self) -> [i32; 3] {
        [self.x, self.y, self.z].map(|part| (part + 0.5_f32.copysign(part)) as i32)
    }

    pub fn from_whole(parts: [i32; 3]) -> Self {
        parts.map(|part| part as f32).into()
    }
}

impl From<[f32; 3]> for Point {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Point> for [f32; 3] {
    fn from(point: Point) -> Self {
        [point.x, point.y, point.z]
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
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

    pub fn along(way: Point) -> Self {
        Self::level((way.y.atan2(way.x) * Self::STEPS_A_RADIAN) as i32 as u16)
    }

    /// One unit ahead, on the ground.
    pub fn ahead(self) -> Point {
        let (y, x) = (f32::from(self.yaw) / Self::STEPS_A_RADIAN).sin_cos();
        Point::new(x, y, 0.0)
    }

    /// A move's `View` has the yaw in its upper half and the pitch in its lower.
    pub fn from_view(view: i32) -> Self {
        Self { pitch: view as u16, yaw: (view >> 16) as u16 }
    }

    pub fn to_view(self) -> i32 {
        i32::from(self.yaw) << 16 | i32::from(self.pitch)
    }
}
