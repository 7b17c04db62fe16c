//! The routes by which the host plays the practice game from the page.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;

use super::game_handle::{GameHandle, Shared};
use crate::matches::{Claim, Guest, MatchId, SeatRef};
use crate::server::{AdminCommand, Placement, SeatPlan};
use crate::settings::config::{Reservation, SessionKey};
use crate::store::random_secret;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody};
use crate::web::page_player::{FRAME, Input, PagePlayer};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Join {
    #[serde(rename = "match")]
    in_match: Option<MatchId>,
    map: Option<String>,
    mode: Option<String>,
    name: Option<String>,
}

pub async fn join(
    State(game): Shared,
    JsonBody(Join { in_match, map, mode, name }): JsonBody<Join>,
) -> ApiResult {
    let settings = game.query(|server| server.settings().clone()).await?;
    if !settings.is_practice() {
        return Err(ApiError::conflict("the page plays only the practice game"));
    }
    let mut slot = game.player.lock().await;
    if slot.as_ref().is_some_and(|player| player.is_playing()) {
        return Err(ApiError::conflict("the host has a seat already; leave it first"));
    }
    let key = SessionKey::new(random_secret());
    let reservation = Reservation {
        name: name.or(Some("Host".into())),
        session_key: Some(key.clone()),
        ..Reservation::default()
    };
    let reserve = AdminCommand::Place(SeatPlan {
        guests: vec![Guest { reservation, claim: Claim::Transient }],
        placement: Placement { in_match, map, mode, seats: None },
        private: None,
    });
    let seat_ref = game
        .command(reserve)
        .await?
        .seats
        .first()
        .ok_or_else(|| ApiError::conflict("no seat was free"))?
        .seat_ref;
    let player =
        slot.insert(PagePlayer::connect(&settings, game.admin.game_address, &key, seat_ref)?);
    tokio::spawn(run(game.clone(), seat_ref));
    Ok((StatusCode::CREATED, Json(player.view())).into_response())
}

/// Until the client has ended, or the page has fallen silent.
async fn run(game: Arc<GameHandle>, seat_ref: SeatRef) {
    loop {
        tokio::time::sleep(FRAME).await;
        let mut slot = game.player.lock().await;
        let Some(player) = slot.as_mut().filter(|it| it.seat_ref == seat_ref) else { return };
        player.frame();
        if !player.is_playing() || player.is_abandoned() {
            return release(&game, player).await;
        }
    }
}

async fn release(game: &GameHandle, player: &mut PagePlayer) {
    player.quit();
    let SeatRef { in_match, seat } = player.seat_ref;
    // It is refused if the seat has been taken away already.
    let _ = game.command(AdminCommand::Release { in_match, seat }).await;
}

fn no_seat() -> ApiError {
    ApiError::not_found("the host has no seat")
}

pub async fn view(State(game): Shared) -> ApiResult {
    Ok(Json(game.player.lock().await.as_mut().ok_or_else(no_seat)?.view()).into_response())
}

pub async fn leave(State(game): Shared, _: JsonBody<EmptyBody>) -> ApiResult {
    let mut player = game.player.lock().await.take().ok_or_else(no_seat)?;
    release(&game, &mut player).await;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn input(State(game): Shared, JsonBody(input): JsonBody<Input>) -> ApiResult {
    let seat_ref = game.player.lock().await.as_ref().ok_or_else(no_seat)?.seat_ref;
    let target = input.target(&game.admin.game, seat_ref).await?;
    let mut player = game.player.lock().await;
    Ok(Json(player.as_mut().ok_or_else(no_seat)?.handle_input(input, target)?).into_response())
}
