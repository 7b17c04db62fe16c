//! The route that rereads the settings' files.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};

use super::game_handle::{Loaded, Shared};
use crate::server::{AdminCommand, Reloaded};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::JsonBody;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReloadBody {
    pub at_once: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ReloadReply {
    #[serde(flatten)]
    pub reloaded: Reloaded,
    pub warnings: Vec<String>,
}

pub async fn reload(
    State(game): Shared,
    JsonBody(ReloadBody { at_once }): JsonBody<ReloadBody>,
) -> ApiResult {
    let refusal =
        "`furyd demo` and `furyd serve --probe` choose their own settings, so they do not reload";
    let loader = game.admin.loader.clone().ok_or_else(|| ApiError::conflict(refusal))?;
    // An install takes seconds to read, and the page goes on meanwhile.
    let loaded = tokio::task::spawn_blocking(move || loader()).await.map_err(ApiError::internal)?;
    let Loaded { settings, warnings } =
        loaded.map_err(|error| ApiError::invalid(format!("{error:#}")))?;
    let sources = Box::new(settings.whole_sources());
    let reply = game.command(AdminCommand::Reload { sources, at_once }).await?;
    Ok(Json(ReloadReply { reloaded: reply.reloaded.unwrap_or_default(), warnings }).into_response())
}
