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
use crate::web::page_player::{Input, PagePlayer};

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
    tokio::spawn(run(game.clone(), player.clone()));
    Ok((StatusCode::CREATED, Json(player.view())).into_response())
}

async fn run(game: Arc<GameHandle>, player: PagePlayer) {
    player.clone().run().await;
    release(&game, &player).await;
}

async fn release(game: &GameHandle, player: &PagePlayer) {
    player.quit();
    let SeatRef { in_match, seat } = player.seat_ref;
    // It is refused if the seat has been taken away already.
    let _ = game.command(AdminCommand::Release { in_match, seat }).await;
}

fn no_seat() -> ApiError {
    ApiError::not_found("the host has no seat")
}

pub async fn view(State(game): Shared) -> ApiResult {
    Ok(Json(game.player.lock().await.as_ref().ok_or_else(no_seat)?.view()).into_response())
}

pub async fn leave(State(game): Shared, _: JsonBody<EmptyBody>) -> ApiResult {
    let player = game.player.lock().await.take().ok_or_else(no_seat)?;
    release(&game, &player).await;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn input(State(game): Shared, JsonBody(input): JsonBody<Input>) -> ApiResult {
    let player = game.player.lock().await.clone().ok_or_else(no_seat)?;
    Ok(Json(player.exchange(input, &game.admin.game).await?).into_response())
}
