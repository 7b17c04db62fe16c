//! The routes that only read.

use std::sync::atomic::Ordering;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::Serialize;
use serde_json::json;

use super::Shared;
use super::extract::Named;
use super::fault::{Answer, Fault};
use crate::base::Point;
use crate::base::text::same;
use crate::game::MatchId;
use crate::schema::Description;
use crate::server::Status;

#[derive(Serialize)]
struct Overview<'a> {
    #[serde(flatten)]
    status: &'a Status,
    join_address: &'a str,
    walk_ins: bool,
    recording: bool,
    late_ticks: u64,
}

pub async fn status(State(line): Shared) -> Answer {
    let overview = Overview {
        status: &*line.status().await?,
        join_address: &line.desk.join_address,
        walk_ins: line.desk.rules.config.walk_ins,
        recording: line.desk.recordings.is_some(),
        late_ticks: line.desk.late_ticks.load(Ordering::Relaxed),
    };
    Ok(Json(overview).into_response())
}

pub async fn matches(State(line): Shared) -> Answer {
    Ok(Json(&line.status().await?.matches).into_response())
}

pub async fn one_match(State(line): Shared, Named(id): Named<MatchId>) -> Answer {
    let status = line.status().await?;
    let game = status.matches.iter().find(|game| game.id == id);
    let game = game.ok_or_else(|| Fault::not_found(format!("there is no match {id}")))?;
    Ok(Json(game).into_response())
}

pub async fn connections(State(line): Shared) -> Answer {
    Ok(Json(&line.status().await?.connections).into_response())
}

pub async fn bans(State(line): Shared) -> Answer {
    Ok(Json(&line.status().await?.bans).into_response())
}

pub async fn maps(State(line): Shared) -> impl IntoResponse {
    let hosted = line.desk.rules.arenas.iter().map(|arena| {
        json!({
            "map": arena.map,
            "mode": arena.cast.mode,
            "capacity": arena.seats,
            "teams": arena.teams,
        })
    });
    Json(hosted.collect::<Vec<_>>())
}

#[derive(Serialize)]
struct Markers<'a> {
    map: &'a str,
    starts: Vec<Start<'a>>,
    path_nodes: Vec<Point>,
}

#[derive(Serialize)]
struct Start<'a> {
    name: &'a str,
    location: Point,
    yaw: u16,
}

pub async fn markers(State(line): Shared, Named(name): Named<String>) -> Answer {
    let mut arenas = line.desk.rules.arenas.iter();
    let arena = arenas.find(|arena| same(&arena.map, Description::map_name(&name)));
    let arena = arena.ok_or_else(|| Fault::not_found(format!("{name} is not hosted here")))?;
    let starts = arena.markers.starts.iter();
    let markers = Markers {
        map: &arena.map,
        starts: starts.map(|it| Start { name: &it.name, location: it.at, yaw: it.yaw }).collect(),
        path_nodes: arena.markers.path_nodes.iter().map(|node| node.at).collect(),
    };
    Ok(Json(markers).into_response())
}
