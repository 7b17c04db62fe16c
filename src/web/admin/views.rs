//! The routes that only read.

use std::sync::atomic::Ordering;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::Serialize;
use serde_json::json;

use super::error::{ApiError, ApiResult};
use super::extract::PathParams;
use super::game_handle::Shared;
use crate::base::Vec3;
use crate::base::text::same;
use crate::matches::MatchId;
use crate::server::Status;
use crate::ue3::schema::Description;

#[derive(Serialize)]
struct Overview<'a> {
    #[serde(flatten)]
    status: &'a Status,
    join_address: &'a str,
    walk_ins: bool,
    recording: bool,
    late_ticks: u64,
}

pub async fn status(State(game): Shared) -> ApiResult {
    let status = game.status().await?;
    let overview = Overview {
        status: &status,
        join_address: &game.admin.join_address,
        walk_ins: status.settings.config.walk_ins,
        recording: game.admin.recordings.is_some(),
        late_ticks: game.admin.late_ticks.load(Ordering::Relaxed),
    };
    Ok(Json(overview).into_response())
}

pub async fn matches(State(game): Shared) -> ApiResult {
    Ok(Json(&game.status().await?.matches).into_response())
}

pub async fn one_match(State(game): Shared, PathParams(id): PathParams<MatchId>) -> ApiResult {
    let status = game.status().await?;
    let game = status.matches.iter().find(|game| game.id == id);
    let game = game.ok_or_else(|| ApiError::not_found(format!("there is no match {id}")))?;
    Ok(Json(game).into_response())
}

pub async fn connections(State(game): Shared) -> ApiResult {
    Ok(Json(&game.status().await?.connections).into_response())
}

pub async fn bans(State(game): Shared) -> ApiResult {
    Ok(Json(&game.status().await?.bans).into_response())
}

pub async fn maps(State(game): Shared) -> ApiResult {
    let status = game.status().await?;
    let hosted = status.settings.arenas.iter().map(|arena| {
        json!({
            "map": arena.map,
            "mode": arena.mode.path,
            "capacity": arena.seats,
            "teams": arena.teams,
        })
    });
    Ok(Json(hosted.collect::<Vec<_>>()).into_response())
}

#[derive(Serialize)]
struct Markers<'a> {
    map: &'a str,
    starts: Vec<Start<'a>>,
    path_nodes: Vec<Vec3>,
    paths: Vec<[Vec3; 2]>,
    placed: Vec<Placed<'a>>,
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

pub async fn markers(State(game): Shared, PathParams(name): PathParams<String>) -> ApiResult {
    let status = game.status().await?;
    let mut arenas = status.settings.arenas.iter();
    let arena = arenas.find(|arena| same(&arena.map, Description::map_name(&name)));
    let arena = arena.ok_or_else(|| ApiError::not_found(format!("{name} is not hosted here")))?;
    let starts = arena.level.starts.iter();
    let placed = arena.level.placed.iter().map(|it| Placed {
        name: &it.name,
        class: &it.class,
        tag: it.tag.as_deref(),
        location: it.at,
        yaw: it.yaw,
    });
    let markers = Markers {
        placed: placed.collect(),
        map: &arena.map,
        paths: arena.level.walks().map(|(from, to, _)| [from.at, to.at]).collect(),
        starts: starts.map(|it| Start { name: &it.name, location: it.at, yaw: it.yaw }).collect(),
        path_nodes: arena.level.path_nodes.iter().map(|node| node.at).collect(),
    };
    Ok(Json(markers).into_response())
}
