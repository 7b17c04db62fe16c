//! The host's side of the lobby: invitations, and members' ways to sign in.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::game_handle::{GameHandle, Shared};
use crate::matches::SeatRef;
use crate::server::{AdminCommand, Server};
use crate::store::{SignInKind, Store, StoreHandle};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams};

const MAX_DAYS: u32 = 3650;
const SECONDS_A_DAY: u32 = 24 * 60 * 60;

/// The store, and the lobby's address for links.
fn lobby(game: &GameHandle) -> ApiResult<(&StoreHandle, &str)> {
    let is_off = || {
        ApiError::conflict(
            "the lobby is off; start the server with --lobby 0.0.0.0:7778, or set `lobby` in its config",
        )
    };
    game.admin.store.as_ref().zip(game.admin.lobby_url.as_deref()).ok_or_else(is_off)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invite {
    uses: Option<u32>,
    days: Option<u32>,
}

pub async fn invite(
    State(game): Shared,
    JsonBody(Invite { uses, days }): JsonBody<Invite>,
) -> ApiResult {
    let ((store, url), uses, days) = (lobby(&game)?, uses.unwrap_or(1), days.unwrap_or(7));
    if uses == 0 || !(1..=MAX_DAYS).contains(&days) {
        return Err(ApiError::invalid(format!("`uses` is at least 1, and `days` 1 to {MAX_DAYS}")));
    }
    let code = store.write(move |it| it.invite(uses, days * SECONDS_A_DAY)).await?;
    let reply = json!({ "link": format!("{url}/#invitation={code}"), "code": code, "uses": uses, "days": days });
    Ok((StatusCode::CREATED, Json(reply)).into_response())
}

pub async fn revoke_invitations(State(game): Shared, _: JsonBody<EmptyBody>) -> ApiResult {
    lobby(&game)?.0.write(Store::revoke_invitations).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn list(State(game): Shared) -> ApiResult {
    Ok(Json(lobby(&game)?.0.read(Store::members).await?).into_response())
}

pub async fn add_sign_in(
    State(game): Shared,
    PathParams(name): PathParams<String>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    let ((store, url), kind) = (lobby(&game)?, SignInKind::Browser);
    let add = move |store: &Store| {
        let member = store.member_named(&name)?;
        store.make_room_for_sign_in(member)?;
        Ok((store.profile(member)?.name, store.add_sign_in(member, kind)?))
    };
    let (name, secret) = store.write(add).await?;
    let reply = json!({ "name": name, "link": kind.link(url, &secret), "secret": secret });
    Ok((StatusCode::CREATED, Json(reply)).into_response())
}

pub async fn revoke_sign_ins(
    State(game): Shared,
    PathParams(name): PathParams<String>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    let revoke = move |store: &Store| {
        let member = store.member_named(&name)?;
        store.revoke_sign_ins(member).and_then(|()| store.profile(member))
    };
    let avatar = lobby(&game)?.0.write(revoke).await?.avatar;
    for seat in game.query(Server::private_seats).await?.iter().filter(|it| it.avatar == avatar) {
        let SeatRef { in_match, seat } = seat.seat_ref;
        game.command(AdminCommand::Release { in_match, seat }).await?;
    }
    Ok(StatusCode::NO_CONTENT.into_response())
}
