//! Bans and mutes. A change is confirmed once it is on the disk.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::Deserialize;

use super::game_handle::{GameHandle, Shared};
use crate::base::{AddressRange, Seconds};
use crate::connection::{Restriction, RestrictionKind};
use crate::server::AdminCommand;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams, QueryParams};

const MAX_TEXT_LETTERS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestrictionBody {
    address: AddressRange,
    name: Option<String>,
    reason: Option<String>,
    seconds: Option<Seconds>,
}

impl RestrictionBody {
    fn into_command(self, kind: RestrictionKind) -> ApiResult<AdminCommand> {
        let text = |key: &str, text: Option<String>| match text.as_deref().map(str::trim) {
            Some(text) if text.chars().count() > MAX_TEXT_LETTERS => {
                Err(ApiError::invalid(format!("`{key}` may have {MAX_TEXT_LETTERS} letters")))
            }
            text => Ok(text.filter(|it| !it.is_empty()).map(String::from)),
        };
        if self.seconds.is_some_and(|it| it.0.is_zero()) {
            return Err(ApiError::invalid("`seconds` must be above 0; leave it out for no end"));
        }
        let end =
            |span: Seconds| jiff::Timestamp::now().as_second() + span.0.as_secs_f64().ceil() as i64;
        let restriction = Restriction {
            address: self.address,
            name: text("name", self.name)?,
            reason: text("reason", self.reason)?,
            until: self.seconds.map(end),
        };
        Ok(AdminCommand::Restrict(kind, restriction))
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

pub async fn ban(State(game): Shared, JsonBody(body): JsonBody<RestrictionBody>) -> ApiResult {
    execute_and_save(&game, body.into_command(RestrictionKind::Ban)?).await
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

pub async fn mute(State(game): Shared, JsonBody(body): JsonBody<RestrictionBody>) -> ApiResult {
    execute_and_save(&game, body.into_command(RestrictionKind::Mute)?).await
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
