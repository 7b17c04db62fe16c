//! The routes by which the host plays the practice game from the page. They steer a headless
//! client, which reaches the server over UDP like any other.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;

use super::error::{ApiError, ApiResult};
use super::extract::{EmptyBody, JsonBody};
use super::game_handle::{GameHandle, Shared};
use super::host_player::HostPlayer;
use super::reservations::random_key;
use crate::base::{Moment, Vec3};
use crate::client::{Client, ClientAssets, MoveMode, Options};
use crate::connection::login_option;
use crate::matches::{MatchId, SeatRef};
use crate::server::{AdminCommand, Placement};
use crate::settings::combat::HOTBAR_SLOTS;
use crate::settings::config::Reservation;

const FRAME: Duration = Duration::from_micros(1_000_000 / 60);
/// The seat of a page that has been closed is given up after this long.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);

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
    let conflict = |reason| ApiError::new(StatusCode::CONFLICT, reason);
    let settings = game.query(|server| server.settings().clone()).await?;
    if !settings.is_practice() {
        return Err(conflict("the page plays only the practice game"));
    }
    let mut slot = game.player.lock().await;
    if slot.as_ref().is_some_and(|player| player.is_playing()) {
        return Err(conflict("the host has a seat already; leave it first"));
    }
    let (key, socket) =
        (random_key()?, connect(game.admin.game_address).map_err(ApiError::internal)?);
    let url_options = format!(
        "?{}?{}={}",
        login_option::PRACTICE,
        settings.profile.handshake.key_option,
        key.reveal()
    );
    let party = vec![Reservation {
        name: name.or(Some("Host".into())),
        session_key: Some(key),
        ..Reservation::default()
    }];
    let reserve = AdminCommand::Reserve {
        party,
        placement: Placement { in_match, map, mode },
        is_permanent: false,
    };
    let seat_ref = game
        .command(reserve)
        .await?
        .seats
        .first()
        .ok_or_else(|| conflict("no seat was free"))?
        .seat_ref;
    let assets = ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone());
    let client = Client::new(
        assets,
        Options { url_options, mode: MoveMode::Steered, ..Options::default() },
        Moment::START,
    );
    let player = slot.insert(HostPlayer::new(client, socket, seat_ref));
    tokio::spawn(run(game.clone(), seat_ref));
    Ok((StatusCode::CREATED, Json(player.view())).into_response())
}

fn connect(server: SocketAddr) -> std::io::Result<UdpSocket> {
    let socket = UdpSocket::bind((server.ip(), 0))?;
    socket.connect(server)?;
    socket.set_nonblocking(true).map(|()| socket)
}

/// Until the client has ended, or the page has fallen silent.
async fn run(game: Arc<GameHandle>, seat_ref: SeatRef) {
    loop {
        tokio::time::sleep(FRAME).await;
        let mut slot = game.player.lock().await;
        let Some(player) = slot.as_mut().filter(|it| it.seat_ref == seat_ref) else { return };
        player.frame();
        if !player.is_playing() || player.last_request.elapsed() > IDLE_TIMEOUT {
            return release(&game, player).await;
        }
    }
}

async fn release(game: &GameHandle, player: &mut HostPlayer) {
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    heading: Option<[f32; 2]>,
    #[serde(rename = "use")]
    slot: Option<u8>,
    target: Option<Vec3>,
    say: Option<String>,
}

pub async fn input(
    State(game): Shared,
    JsonBody(Input { heading, slot, target, say }): JsonBody<Input>,
) -> ApiResult {
    if slot.is_some_and(|slot| !(1..=HOTBAR_SLOTS).contains(&slot.into())) {
        return Err(ApiError::invalid(format!("`use` is a slot from 1 to {HOTBAR_SLOTS}")));
    }
    let mut player = game.player.lock().await;
    let player = player.as_mut().ok_or_else(no_seat)?;
    heading.into_iter().for_each(|[x, y]| player.steer(Vec3::new(x, y, 0.0)));
    let client = &mut player.client;
    if let Some(slot) = slot {
        let target = target
            .map_or_else(|| Some(client.nearest_enemy()?.0), |place| client.pawn_nearest_to(place));
        client.use_slot(slot - 1, target);
    }
    if say.is_some_and(|line| !client.say(&line, false)) {
        return Err(ApiError::invalid("the line is too long, or the client has not joined yet"));
    }
    Ok(Json(player.view()).into_response())
}
