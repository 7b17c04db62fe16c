//! Lets members play the practice game in the page.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Serialize;

use super::guard::Member;
use super::site::{Shared, Site};
use crate::lobby::Catalog;
use crate::server::MatchStatus;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams};
use crate::web::markers::markers;
use crate::web::page_player::{FRAME, Input, PagePlayer, PlayerView};

/// A real game's maps are its owner's, and no page can play them.
fn practice(site: &Site) -> ApiResult<Arc<Catalog>> {
    let catalog = Some(site.catalog()).filter(|it| it.settings.is_practice());
    catalog.ok_or_else(|| ApiError::conflict("the page plays only the practice game"))
}

pub async fn join(State(site): Shared, member: Member, _: JsonBody<EmptyBody>) -> ApiResult {
    let settings = practice(&site)?.settings.clone();
    let seat = site.view(member.id)?.seat.ok_or_else(|| ApiError::conflict("you have no seat"))?;
    let players = &mut site.state().players;
    if players.iter().filter(|(id, it)| **id != member.id && it.is_playing()).count()
        >= settings.config.lobby.browser_players
    {
        return Err(ApiError::conflict("too many play in their browsers; use `furyd play`"));
    }
    let mut player = PagePlayer::connect(&settings, site.game_address, &seat.key, seat.seat_ref)?;
    let view = player.view();
    if players.is_empty() {
        tokio::spawn(run(site.clone()));
    }
    players.insert(member.id, player);
    Ok((StatusCode::CREATED, Json(view)).into_response())
}

/// Until no player is left.
async fn run(site: Arc<Site>) {
    loop {
        tokio::time::sleep(FRAME).await;
        let players = &mut site.state().players;
        players.values_mut().for_each(PagePlayer::frame);
        players.extract_if(|_, it| it.is_abandoned()).for_each(|(_, mut player)| player.quit());
        if players.is_empty() {
            return;
        }
    }
}

#[derive(Serialize)]
pub struct Frame {
    #[serde(flatten)]
    view: PlayerView,
    status: Option<MatchStatus>,
}

pub async fn input(
    State(site): Shared,
    member: Member,
    JsonBody(input): JsonBody<Input>,
) -> ApiResult<Json<Frame>> {
    let not_playing = || ApiError::not_found("you do not play in the browser");
    let seat_ref = site.state().players.get(&member.id).ok_or_else(not_playing)?.seat_ref;
    let target = input.target(&site.game, seat_ref).await?;
    let (view, in_match) = {
        let mut state = site.state();
        let player = state.players.get_mut(&member.id).ok_or_else(not_playing)?;
        (
            player.handle_input(input, target)?,
            Some(player.seat_ref.in_match).filter(|_| player.is_playing()),
        )
    };
    Ok(Json(Frame {
        view,
        status: site.game.query(move |server| server.one_match(in_match?)).await?,
    }))
}

pub async fn map(
    State(site): Shared,
    _: Member,
    PathParams(name): PathParams<String>,
) -> ApiResult {
    let settings = practice(&site)?.settings.clone();
    markers(settings, name).await
}
