//! Lets members play the practice game in the page.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;

use super::guard::Member;
use super::site::{Shared, Site};
use crate::lobby::Catalog;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams};
use crate::web::markers::markers;
use crate::web::page_player::{Frame, Input, PagePlayer};

/// A real game's maps are its owner's, and no page can play them.
fn practice(site: &Site) -> ApiResult<Arc<Catalog>> {
    let catalog = Some(site.catalog()).filter(|it| it.settings.is_practice());
    catalog.ok_or_else(|| ApiError::conflict("the page plays only the practice game"))
}

pub async fn join(State(site): Shared, member: Member, _: JsonBody<EmptyBody>) -> ApiResult {
    let settings = practice(&site)?.settings.clone();
    let seat = site.view(member.id)?.seat.ok_or_else(|| ApiError::conflict("you have no seat"))?;
    let players = &mut site.state().players;
    let others = players.iter().filter(|(id, player)| **id != member.id && player.is_playing());
    let most = settings.config.lobby.browser_players;
    if others.count() >= most {
        return Err(ApiError::conflict(format!(
            "{most} can play in their browsers at once, and do; use `furyd play`, or ask the host to raise `lobby.browser_players`"
        )));
    }
    let player = PagePlayer::connect(&settings, site.game_address, &seat.key, seat.seat_ref)?;
    tokio::spawn(player.clone().run());
    if let Some(earlier) = players.insert(member.id, player.clone()) {
        earlier.quit();
    }
    Ok((StatusCode::CREATED, Json(player.view())).into_response())
}

pub async fn input(
    State(site): Shared,
    member: Member,
    JsonBody(input): JsonBody<Input>,
) -> ApiResult<Json<Frame>> {
    let player = site.state().players.get(&member.id).cloned();
    let player = player.ok_or_else(|| ApiError::not_found("you do not play in the browser"))?;
    player.exchange(input, &site.game).await.map(Json)
}

pub async fn map(
    State(site): Shared,
    _: Member,
    PathParams(name): PathParams<String>,
) -> ApiResult {
    let settings = practice(&site)?.settings.clone();
    markers(settings, name).await
}
