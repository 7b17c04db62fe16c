//! The routes that turn into one command each.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::game_handle::Shared;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams};

use crate::connection::ConnectionId;
use crate::matches::MatchId;
use crate::server::AdminCommand;
use crate::settings::config::SeatId;

pub async fn add_bot(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    let seat = game
        .command(AdminCommand::AddBot { in_match })
        .await?
        .seats
        .first()
        .map(|new| new.seat_ref.seat);
    Ok((StatusCode::CREATED, Json(json!({ "match": in_match, "seat": seat }))).into_response())
}

pub async fn release(
    State(game): Shared,
    PathParams((in_match, seat)): PathParams<(MatchId, SeatId)>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    game.execute(AdminCommand::Release { in_match, seat }).await
}

pub async fn start(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    game.execute(AdminCommand::Start { in_match }).await
}

pub async fn end(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    game.execute(AdminCommand::End { in_match }).await
}

pub async fn kick(
    State(game): Shared,
    PathParams(id): PathParams<ConnectionId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    let status = game.status().await?;
    let found = status.connections.iter().find(|connection| connection.id == id);
    let found =
        found.ok_or_else(|| ApiError::not_found(format!("there is no connection {}", id.0)))?;
    game.execute(AdminCommand::Kick { peer: found.address }).await
}

pub async fn drain(State(game): Shared, _: JsonBody<EmptyBody>) -> ApiResult {
    game.execute(AdminCommand::Drain { is_on: true }).await
}

pub async fn cancel_drain(State(game): Shared, _: JsonBody<EmptyBody>) -> ApiResult {
    game.execute(AdminCommand::Drain { is_on: false }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Announcement {
    #[serde(rename = "match")]
    in_match: Option<MatchId>,
    text: String,
}

pub async fn announce(
    State(game): Shared,
    JsonBody(Announcement { in_match, text }): JsonBody<Announcement>,
) -> ApiResult {
    let listeners = game.command(AdminCommand::Announce { in_match, text }).await?.listeners;
    Ok((StatusCode::NO_CONTENT, [("furyd-listeners", listeners)]).into_response())
}
