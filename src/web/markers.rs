//! What a page needs to draw a map.

use std::sync::Arc;

use axum::Json;
use axum::response::IntoResponse;
use serde::Serialize;

use super::error::{ApiError, ApiResult};
use crate::base::Vec3;
use crate::base::text::same;
use crate::geometry::FloorPlan;
use crate::matches::BoundSettings;
use crate::ue3::schema::Description;

#[derive(Serialize)]
struct Markers<'a> {
    map: &'a str,
    starts: Vec<Start<'a>>,
    path_nodes: Vec<Vec3>,
    paths: Vec<[Vec3; 2]>,
    placed: Vec<Placed<'a>>,
    floor_plan: Option<&'a FloorPlan>,
    /// Why the map is played without geometry.
    lacks_geometry: Option<String>,
}

#[derive(Serialize)]
struct Start<'a> {
    name: &'a str,
    location: Vec3,
    yaw: u16,
}

#[derive(Serialize)]
struct Placed<'a> {
    name: &'a str,
    class: &'a str,
    tag: Option<&'a str>,
    location: Vec3,
    yaw: u16,
}

/// The first request for a map works its floor plan out, which must not hold the others up.
pub async fn markers(settings: Arc<BoundSettings>, name: String) -> ApiResult {
    tokio::task::spawn_blocking(move || describe(&settings, &name))
        .await
        .map_err(ApiError::internal)?
}

fn describe(settings: &BoundSettings, name: &str) -> ApiResult {
    let mut arenas = settings.arenas.iter();
    let arena = arenas.find(|arena| same(&arena.map, Description::map_name(name)));
    let arena = arena.ok_or_else(|| ApiError::not_found(format!("{name} is not hosted here")))?;
    let starts = arena.level().starts.iter();
    let placed = arena.level().placed.iter().map(|actor| Placed {
        name: &actor.name,
        class: &actor.class,
        tag: actor.tag.as_deref(),
        location: actor.at,
        yaw: actor.yaw,
    });
    let markers = Markers {
        placed: placed.collect(),
        map: &arena.map,
        floor_plan: arena.model.floor_plan(),
        lacks_geometry: arena.model.lack_of_geometry(),
        paths: arena.level().walks().map(|(from, to, _)| [from.at, to.at]).collect(),
        starts: starts.map(|it| Start { name: &it.name, location: it.at, yaw: it.yaw }).collect(),
        path_nodes: arena.level().path_nodes.iter().map(|node| node.at).collect(),
    };
    Ok(Json(markers).into_response())
}
