//! The host's invitations to the lobby.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};

use super::game_handle::Shared;
use crate::lobby::Addresses;
use crate::store::{InvitationId, Store};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams, short_text};

const MAX_DAYS: u32 = 3650;
const SECONDS_PER_DAY: u32 = 24 * 60 * 60;
const MAX_NOTE_LETTERS: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invite {
    pub uses: Option<u32>,
    pub days: Option<u32>,
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Invitation {
    pub link: String,
    code: String,
    uses: u32,
    days: u32,
    /// The lobby's certificate has this fingerprint, if the lobby has made it itself.
    pub fingerprint: Option<String>,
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
    let link = format!("{lobby}/#invitation={code}");
    let reply = Invitation { link, code, uses, days, fingerprint: fingerprint.clone() };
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
