//! What blocks in a map, and the way from here to there.
//!
//! A [`Reading`] builds a map's solids and checks them against its markers. A [`MapModel`] is what
//! all matches on the map share: the solids if they have passed, and a graph to walk on. Each match
//! asks through a [`Ground`] of its own, which notes the solids that its rays have met. No other
//! solid has had a say in the match, so a recording needs no other.

mod checks;
mod detour;
mod floor_plan;
mod graph;
mod graph_builder;
mod ground;
mod model;
mod navmesh;
mod obj;
mod picture;
mod reading;
mod routes;
mod solids;
#[cfg(test)]
pub mod test_support;
#[cfg(test)]
mod tests;
mod tracer;
mod walker;

pub use checks::Checks;
pub use detour::Gap;
pub use floor_plan::FloorPlan;
pub use ground::Ground;
pub use model::MapModel;
pub use obj::write_obj;
pub use picture::draw;
pub use reading::{Counts, Reading, Walking, describe_census};
pub use solids::{Ray, TouchedSolids};
pub use tracer::{Geometry, Tracer};
pub use walker::{Stride, Walker, step};
