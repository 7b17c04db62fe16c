//! Reserves seats, and replies with the command lines that claim them.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::error::{ApiError, ApiResult};
use super::extract::JsonBody;
use super::game_handle::Shared;
use crate::matches::MatchId;
use crate::server::AdminCommand;
use crate::server::Placement;
use crate::settings::config::{MAX_SEATS, Reservation, SessionKey};

const KEY_BYTES: usize = 16;

#[derive(Deserialize)]
pub struct ReserveBody {
    #[serde(rename = "match")]
    in_match: Option<MatchId>,
    map: Option<String>,
    mode: Option<String>,
    party: Option<Vec<Reservation>>,
    /// One reservation's keys. Flattening a `Reservation` itself would let unknown keys through.
    #[serde(flatten)]
    rest: Map<String, Value>,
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
        let key = reservation.session_key.take().map_or_else(random_key, Ok)?;
        keys.push(reservation.session_key.insert(key).clone());
    }
    let placement = Placement { in_match, map, mode };
    let seats =
        game.command(AdminCommand::Reserve { party, placement, is_permanent: false }).await?.seats;
    let in_match = seats.first().map(|seat| seat.seat_ref.in_match);
    let settings = game.query(|server| server.settings().clone()).await?;
    let (address, option) = (&game.admin.join_address, &settings.profile.handshake.key_option);
    let seats = seats.iter().zip(&keys).map(|(seat, key)| {
        json!({
            "seat": seat.seat_ref.seat,
            "name": seat.name,
            "team": seat.team,
            "session_key": key,
            "command": format!("Fury.exe {address}?{option}={}", key.reveal()),
        })
    });
    let reply = json!({ "match": in_match, "seats": seats.collect::<Vec<_>>() });
    Ok((StatusCode::CREATED, Json(reply)).into_response())
}

fn reservations(
    party: Option<Vec<Reservation>>,
    rest: Map<String, Value>,
) -> ApiResult<Vec<Reservation>> {
    match (party, rest.keys().next()) {
        (None, _) => Ok(vec![serde_json::from_value(rest.into()).map_err(ApiError::invalid)?]),
        (Some(_), Some(key)) => Err(ApiError::invalid(format!(
            "unknown field `{key}`; beside `party` go only `match`, `map` and `mode`"
        ))),

        (Some(party), None) if party.len() > MAX_SEATS => {
            Err(ApiError::invalid(format!("a party has at most {MAX_SEATS} members")))
        }
        (Some(party), None) => Ok(party),
    }
}

pub fn random_key() -> ApiResult<SessionKey> {
    let mut bytes = [0; KEY_BYTES];
    getrandom::fill(&mut bytes).map_err(ApiError::internal)?;
    Ok(SessionKey::new(hex::encode(bytes)))
}
