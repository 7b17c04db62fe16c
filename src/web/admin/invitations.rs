//! The host's invitations to the lobby.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::game_handle::Shared;
use crate::lobby::Addresses;
use crate::store::{InvitationId, Store};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams, short_text};

const MAX_DAYS: u32 = 3650;
const SECONDS_PER_DAY: u32 = 24 * 60 * 60;
const MAX_NOTE_LETTERS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invite {
    uses: Option<u32>,
    days: Option<u32>,
    note: Option<String>,
}

pub async fn invite(State(game): Shared, JsonBody(body): JsonBody<Invite>) -> ApiResult {
    let site = game.lobby()?;
    let uses = body.uses.unwrap_or(1);
    let days = body.days.unwrap_or(7);
    if uses == 0 || !(1..=MAX_DAYS).contains(&days) {
        return Err(ApiError::invalid(format!("`uses` is at least 1, and `days` 1 to {MAX_DAYS}")));
    }
    let note = short_text("note", body.note, MAX_NOTE_LETTERS)?;
    let write = move |store: &Store| store.invite(uses, days * SECONDS_PER_DAY, note.as_deref());
    let code = site.store.write(write).await?;
    let Addresses { lobby, fingerprint, .. } = &site.addresses;
    let reply = json!({
        "link": format!("{lobby}/#invitation={code}"),
        "code": code,
        "uses": uses,
        "days": days,
        "fingerprint": fingerprint,
    });
    Ok((StatusCode::CREATED, Json(reply)).into_response())
}

pub async fn list(State(game): Shared) -> ApiResult {
    Ok(Json(game.lobby()?.store.read(Store::invitations).await?).into_response())
}

pub async fn revoke(
    State(game): Shared,
    PathParams(id): PathParams<InvitationId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult<StatusCode> {
    game.lobby()?.store.write(move |store| store.revoke_invitation(id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn revoke_all(State(game): Shared, _: JsonBody<EmptyBody>) -> ApiResult<StatusCode> {
    game.lobby()?.store.write(Store::revoke_invitations).await?;
    Ok(StatusCode::NO_CONTENT)
}
