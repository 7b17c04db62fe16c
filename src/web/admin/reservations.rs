//! Reserves seats, and replies with the command lines that claim them.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::game_handle::{GameHandle, Shared};
use crate::matches::{MatchId, SeatRef};
use crate::server::{AdminCommand, Placement, Reply};
use crate::settings::config::{MAX_SEATS, Reservation, SeatId, SessionKey, TeamId};
use crate::store::random_secret;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{JsonBody, PathParams};
use crate::web::json;

#[derive(Serialize, Deserialize)]
pub struct ReserveBody {
    #[serde(rename = "match")]
    pub in_match: Option<MatchId>,
    pub map: Option<String>,
    pub mode: Option<String>,
    pub party: Option<Vec<Reservation>>,
    /// One reservation's keys. Flattening a `Reservation` itself would let unknown keys through.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
pub struct Reserved {
    #[serde(rename = "match")]
    pub in_match: MatchId,
    pub seats: Vec<ReservedSeat>,
}

#[derive(Serialize, Deserialize)]
pub struct ReservedSeat {
    pub seat: SeatId,
    pub name: String,
    team: TeamId,
    session_key: SessionKey,
    /// The line that starts the game for this seat.
    pub command: String,
}

/// `{"name": "Wren", "team": 1}` or `{"party": [{"name": "Wren"}, {}], "map": "EL1_Mortem"}`
pub async fn reserve(State(game): Shared, JsonBody(body): JsonBody<ReserveBody>) -> ApiResult {
    let ReserveBody { in_match, map, mode, party, rest } = body;
    if in_match.is_some() && (map.is_some() || mode.is_some()) {
        return Err(ApiError::invalid("give either a match, or a map and mode"));
    }
    let mut party = reservations(party, rest)?;
    let mut keys = Vec::new();
    for reservation in &mut party {
        keys.push(
            reservation.session_key.get_or_insert_with(|| SessionKey::new(random_secret())).clone(),
        );
    }
    let placement = Placement { in_match, map, mode, seats: None };
    let seats = reserve_and_store(&game, party, placement).await?.seats;
    let first = seats.first().ok_or_else(|| ApiError::invalid("the party is empty"))?;
    let in_match = first.seat_ref.in_match;
    let before_key = line_before_key(&game).await?;
    let seats = seats.into_iter().zip(keys).map(|(seat, key)| ReservedSeat {
        seat: seat.seat_ref.seat,
        name: seat.name,
        team: seat.team,
        command: format!("{before_key}{}", key.reveal()),
        session_key: key,
    });
    let reply = Reserved { in_match, seats: seats.collect() };
    Ok((StatusCode::CREATED, Json(reply)).into_response())
}

/// The line that claims a seat, again.
pub async fn line(
    State(game): Shared,
    PathParams((in_match, seat)): PathParams<(MatchId, SeatId)>,
) -> ApiResult {
    let key = game.query(move |server| server.key_of(SeatRef { in_match, seat })).await?;
    let key = key.ok_or_else(|| ApiError::not_found("there is no such seat, or it has no key"))?;
    let command = line_before_key(&game).await? + key.reveal();
    Ok(Json(json!({ "session_key": key, "command": command })).into_response())
}

async fn line_before_key(game: &GameHandle) -> ApiResult<String> {
    let option =
        game.query(|server| server.settings().profile.handshake.key_option.clone()).await?;
    Ok(format!("Fury.exe {}?{option}=", game.admin.join_address))
}

fn reservations(
    party: Option<Vec<Reservation>>,
    rest: Map<String, Value>,
) -> ApiResult<Vec<Reservation>> {
    match (party, rest.keys().next()) {
        (None, _) => Ok(vec![json::read(Value::from(rest))?]),
        (Some(_), Some(key)) => Err(ApiError::invalid(format!(
            "unknown field `{key}`; beside `party` go only `match`, `map` and `mode`"
        ))),

        (Some(party), None) if party.len() > MAX_SEATS => {
            Err(ApiError::invalid(format!("a party has at most {MAX_SEATS} members")))
        }
        (Some(party), None) => Ok(party),
    }
}

/// Replies once the seats are stored. If they cannot be, they are given up again.
async fn reserve_and_store(
    game: &GameHandle,
    party: Vec<Reservation>,
    placement: Placement,
) -> ApiResult<Reply> {
    let release = async |SeatRef { in_match, seat }| {
        drop(game.command(AdminCommand::Release { in_match, seat }).await)
    };
    let wanted = party.clone();
    for seat_ref in game.query(move |server| server.restored_rivals(&wanted)).await? {
        release(seat_ref).await;
    }
    let reply =
        game.command(AdminCommand::Reserve { party, placement, is_permanent: false }).await?;
    if let Some(store) = &game.admin.store
        && let Err(error) = store.flush().await
    {
        for seat in reply.seats {
            release(seat.seat_ref).await;
        }
        return Err(error.into());
    }
    Ok(reply)
}
