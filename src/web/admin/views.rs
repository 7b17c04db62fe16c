//! The routes that only read.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::game_handle::Shared;
use crate::matches::MatchId;
use crate::server::Status;
use crate::web::Output;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{PathParams, QueryParams};
use crate::web::results::{self, ResultQuery};

/// `docs/api.md` explains each key.
#[derive(Serialize, Deserialize)]
pub struct Overview {
    #[serde(flatten)]
    pub status: Arc<Status>,
    pub join_address: String,
    recording: bool,
    late_ticks: u64,
    pub lobby: Option<String>,
    lobby_fingerprint: Option<String>,
    pub faults: BTreeMap<Output, String>,
    run: String,
}

pub async fn status(State(game): Shared) -> ApiResult {
    let status = game.status().await?;
    let faults = game.faults();
    let lobby = game.admin.lobby.as_ref().map(|site| &site.addresses);
    let overview = Overview {
        status,
        join_address: game.admin.join_address.clone(),
        recording: game.admin.recordings.is_some() && !faults.contains_key(&Output::Recording),
        lobby: lobby.map(|addresses| addresses.lobby.to_string()),
        lobby_fingerprint: lobby.and_then(|addresses| addresses.fingerprint.clone()),
        faults,
        run: game.run.clone(),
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

/// Needs no token, so it tells no more than one word.
pub async fn health(State(game): Shared) -> ApiResult {
    let status = match (game.status().await?.is_draining, game.faults().is_empty()) {
        (true, _) => "draining",
        (false, false) => "degraded",
        (false, true) => "ok",
    };
    Ok(Json(json!({ "status": status })).into_response())
}

pub async fn results(
    State(game): Shared,
    QueryParams(query): QueryParams<ResultQuery>,
) -> ApiResult {
    let store = game.admin.store.as_ref();
    let store = store.ok_or_else(|| ApiError::conflict("this server keeps no results"))?;
    results::page(store, query, None).await
}

pub async fn maps(State(game): Shared) -> ApiResult {
    let settings = game.query(|server| server.settings().clone()).await?;
    let hosted = settings.arenas.iter().map(|arena| {
        json!({
            "map": arena.map,
            "mode": arena.mode.path,
            "capacity": arena.seats,
            "teams": arena.teams,
        })
    });
    Ok(Json(hosted.collect::<Vec<_>>()).into_response())
}

pub async fn markers(State(game): Shared, PathParams(name): PathParams<String>) -> ApiResult {
    let settings = game.query(|server| server.settings().clone()).await?;
    crate::web::markers::markers(settings, name).await
}
