//! Bans and mutes. A change is confirmed once it is on the disk.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};

use super::game_handle::{GameHandle, Shared};
use super::players;
use super::terms::{MAX_TEXT_LETTERS, Terms};
use crate::base::{AddressRange, Seconds, is_this_machine};
use crate::connection::{Restriction, RestrictionKind};
use crate::server::AdminCommand;
use crate::store::Suspension;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams, QueryParams, short_text};
use crate::web::lobby::accounts;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestrictionBody {
    pub address: AddressRange,
    pub name: Option<String>,
    pub reason: Option<String>,
    pub seconds: Option<Seconds>,
}

impl RestrictionBody {
    fn check(self) -> ApiResult<Restriction> {
        let terms = Terms { reason: self.reason, seconds: self.seconds };
        Ok(Restriction {
            address: self.address,
            name: short_text("name", self.name, MAX_TEXT_LETTERS)?,
            avatar_id: None,
            reason: terms.reason()?,
            until: terms.until()?,
        })
    }
}

async fn execute_and_save(game: &GameHandle, command: AdminCommand) -> ApiResult {
    let reply = game.execute(command).await?;
    game.admin.game.save_state().await.map(|()| reply)
}

#[derive(Deserialize)]
pub struct ListOptions {
    #[serde(default)]
    details: bool,
}

pub async fn bans(
    State(game): Shared,
    QueryParams(options): QueryParams<ListOptions>,
) -> ApiResult {
    let bans = &game.status().await?.bans;
    Ok(if options.details {
        Json(bans).into_response()
    } else {
        Json(bans.addresses().collect::<Vec<_>>()).into_response()
    })
}

/// Every browser player connects from this machine, so a ban on one of them falls on the member.
pub async fn ban(State(game): Shared, JsonBody(body): JsonBody<RestrictionBody>) -> ApiResult {
    let ban = body.check()?;
    let address = ban.address.first();
    if let Some(name) = ban.name.clone()
        && is_this_machine(address)
        && ban.address == address.into()
    {
        let mut found = players::find(&game, name).await?.into_iter();
        let player = found.find(|player| player.address.is_none_or(|own| own == address));
        if player.as_ref().is_some_and(|player| player.is_of_deleted_account) {
            return Err(ApiError::conflict(
                "that account is deleted already, and a ban on its address would shut out every browser player",
            ));
        }
        if let Some(member) = player.and_then(|player| player.member_id) {
            let suspension = Suspension { reason: ban.reason, until: ban.until };
            accounts::suspend(game.lobby()?, member, suspension).await?;
            game.forget_status().await;
            return Ok(StatusCode::NO_CONTENT.into_response());
        }
    }
    execute_and_save(&game, AdminCommand::Restrict(RestrictionKind::Ban, ban)).await
}

#[derive(Deserialize)]
pub struct LiftOptions {
    name: Option<String>,
}

pub async fn unban(
    State(game): Shared,
    PathParams(address): PathParams<String>,
    QueryParams(LiftOptions { name }): QueryParams<LiftOptions>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    let address = address.parse().map_err(ApiError::invalid)?;
    execute_and_save(&game, AdminCommand::Unban { address, name }).await
}

pub async fn mutes(State(game): Shared) -> ApiResult {
    Ok(Json(&game.status().await?.mutes).into_response())
}

/// The name of a member's character, muted at every address, stands for that character.
pub async fn mute(State(game): Shared, JsonBody(body): JsonBody<RestrictionBody>) -> ApiResult {
    let mut mute = body.check()?;
    if let Some(name) = mute.name.clone()
        && let Some(site) = &game.admin.lobby
        && mute.address == AddressRange::ALL_IPV4
    {
        mute.avatar_id = site.store.read(move |store| store.character_named(&name)).await?;
    }
    execute_and_save(&game, AdminCommand::Restrict(RestrictionKind::Mute, mute)).await
}

pub async fn unmute(
    State(game): Shared,
    PathParams(address): PathParams<String>,
    QueryParams(LiftOptions { name }): QueryParams<LiftOptions>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    let address = address.parse().map_err(ApiError::invalid)?;
    execute_and_save(&game, AdminCommand::Unmute { address, name }).await
}
