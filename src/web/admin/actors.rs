//! The routes that read and change a match's actors.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::game_handle::Shared;
use crate::base::Vec3;
use crate::matches::MatchId;
use crate::mirror::{SpawnRequest, Target};
use crate::server::AdminCommand;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Literal;
use crate::web::error::ApiResult;
use crate::web::extract::{EmptyBody, JsonBody, PathParams};
use crate::world::{ActorNumber, Visibility};

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "an actor is its number, or one of match_state, player_info, controller and pawn"
)]
enum ActorName {
    Number(ActorNumber),
    Kind(ActorKind),
}

impl ActorName {
    fn with(self, seat: Option<SeatId>) -> Target {
        match self {
            Self::Number(id) => Target { seat, ..Target::by_id(id) },
            Self::Kind(kind) => Target::by_kind(kind, seat),
        }
    }
}

pub async fn list(State(game): Shared, PathParams(in_match): PathParams<MatchId>) -> ApiResult {
    Ok(Json(game.query(move |server| server.actors(in_match)).await??).into_response())
}

pub async fn read(
    State(game): Shared,
    PathParams((in_match, id)): PathParams<(MatchId, ActorNumber)>,
) -> ApiResult {
    Ok(Json(game.query(move |server| server.actor(in_match, id)).await??).into_response())
}

pub async fn spawn(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    JsonBody(request): JsonBody<SpawnRequest>,
) -> ApiResult {
    let reply = game.command(AdminCommand::Spawn { in_match, request }).await?;
    Ok((StatusCode::CREATED, Json(json!({ "match": in_match, "id": reply.actor }))).into_response())
}

pub async fn destroy(
    State(game): Shared,
    PathParams((in_match, id)): PathParams<(MatchId, ActorNumber)>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    game.execute(AdminCommand::Destroy { in_match, target: Target::by_id(id) }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    actor: ActorName,
    seat: Option<SeatId>,
    field: String,
    // A plain `Literal` would take a missing key for null.
    #[serde(deserialize_with = "Literal::deserialize")]
    value: Literal,
}

pub async fn set(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    JsonBody(body): JsonBody<Set>,
) -> ApiResult {
    let Set { actor, seat, field, value } = body;
    game.execute(AdminCommand::Set { in_match, target: actor.with(seat), field, value }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    actor: ActorName,
    seat: Option<SeatId>,
    function: String,
    #[serde(default)]
    arguments: Vec<Literal>,
}

pub async fn call(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    JsonBody(body): JsonBody<Call>,
) -> ApiResult {
    let Call { actor, seat, function, arguments } = body;
    game.execute(AdminCommand::Call { in_match, target: actor.with(seat), function, arguments })
        .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Teleport {
    actor: ActorName,
    seat: Option<SeatId>,
    location: Vec3,
    yaw: Option<u16>,
}

pub async fn teleport(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    JsonBody(body): JsonBody<Teleport>,
) -> ApiResult {
    let Teleport { actor, seat, location, yaw } = body;
    game.execute(AdminCommand::Teleport { in_match, target: actor.with(seat), location, yaw }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Show {
    actor: ActorName,
    seat: Option<SeatId>,
    visible_to: Visibility,
}

pub async fn show(
    State(game): Shared,
    PathParams(in_match): PathParams<MatchId>,
    JsonBody(body): JsonBody<Show>,
) -> ApiResult {
    let Show { actor, seat, visible_to } = body;
    game.execute(AdminCommand::Show { in_match, target: actor.with(seat), visible_to }).await
}
