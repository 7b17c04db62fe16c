//! Reads what blocks: a level's BSP, static meshes, simple shapes and terrain.
//!
//! Below version 453 an array of records does not store their size, and Fury's are unknown. So
//! the readers try each likely size, and take the one that makes the rest of the object fit.

mod hull;
mod level;
mod mesh;
mod model;
mod records;
mod shapes;
mod terrain;

pub use hull::{Hull, MAX_TRIANGLES, Round};
pub use mesh::StaticMesh;
