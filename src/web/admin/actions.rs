//! The routes that turn into one order each.

use std::net::IpAddr;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::Shared;
use super::error::{ApiError, ApiResult};
use super::extract::{EmptyBody, JsonBody, PathParams};
use super::game_handle::GameHandle;
use crate::game::{MatchId, SeatId, Target};
use crate::server::{AdminCommand, ConnectionId};
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Literal;

async fn execute(game: &GameHandle, order: AdminCommand) -> ApiResult {
    game.order(order).await.map(|_| StatusCode::NO_CONTENT.into_response())
}

pub async fn add_bot(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    let seat = game.order(AdminCommand::AddBot { in_match }).await?.first().map(|place| place.seat);
    Ok((StatusCode::CREATED, Json(json!({ "match": in_match, "seat": seat }))).into_response())
}

pub async fn release(
    State(game): Shared,
    PathParams((in_match, seat)): PathParams<(MatchId, SeatId)>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    execute(&game, AdminCommand::Release { in_match, seat }).await
}

pub async fn start(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    execute(&game, AdminCommand::Start { in_match }).await
}

pub async fn end(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    execute(&game, AdminCommand::End { in_match }).await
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
    execute(&game, AdminCommand::Kick { peer: found.address }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ban {
    address: IpAddr,
}

pub async fn ban(State(game): Shared, JsonBody(Ban { address }): JsonBody<Ban>) -> ApiResult {
    execute(&game, AdminCommand::Ban { address }).await
}

pub async fn unban(
    State(game): Shared,
    PathParams(address): PathParams<IpAddr>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    execute(&game, AdminCommand::Unban { address }).await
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
    execute(&game, AdminCommand::Announce { in_match, text }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    actor: ActorKind,
    seat: Option<SeatId>,
    field: String,
    value: Literal,
}

pub async fn set(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    JsonBody(Set { actor, seat, field, value }): JsonBody<Set>,
) -> ApiResult {
    execute(&game, AdminCommand::Set { in_match, target: Target { actor, seat }, field, value })
        .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    actor: ActorKind,
    seat: Option<SeatId>,
    function: String,
    #[serde(default)]
    arguments: Vec<Literal>,
}

pub async fn call(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    JsonBody(Call { actor, seat, function, arguments }): JsonBody<Call>,
) -> ApiResult {
    execute(
        &game,
        AdminCommand::Call { in_match, target: Target { actor, seat }, function, arguments },
    )
    .await
}
