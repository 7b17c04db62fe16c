//! The matchmaker's door: dossiers in, seats and the lines that claim them out.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Shared;
use super::error::{ApiError, ApiResult};
use super::extract::JsonBody;
use crate::game::{MatchId, Placement};
use crate::server::AdminCommand;
use crate::settings::config::{MAX_SEATS, Reservation, SessionKey};

const KEY_BYTES: usize = 16;

#[derive(Deserialize)]
pub struct ReserveBody {
    #[serde(rename = "match")]
    in_match: Option<MatchId>,
    map: Option<String>,
    mode: Option<String>,
    party: Option<Vec<Reservation>>,
    /// One dossier's keys. Flattening a `Reservation` itself would let unknown keys through.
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
    let places = game.order(AdminCommand::Reserve { party, placement, standing: false }).await?;
    let in_match = places.first().map(|place| place.in_match);

    // The seats exist now, so the keys must get out even if no snapshot can be had.
    let status = game.status().await.ok();
    let found = status.iter().flat_map(|it| &it.matches).find(|game| Some(game.id) == in_match);
    let (address, option) =
        (&game.admin.join_address, &game.admin.rules.profile.handshake.key_option);
    let seats = places.iter().zip(&keys).map(|(place, key)| {
        let seat = found.and_then(|game| game.seats.iter().find(|seat| seat.id == place.seat));
        json!({
            "seat": place.seat,
            "name": seat.map(|seat| &seat.name),
            "team": seat.map(|seat| seat.team),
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
        // The game loop compares every dossier with every other.
        (Some(party), None) if party.len() > MAX_SEATS => {
            Err(ApiError::invalid(format!("a party has at most {MAX_SEATS} members")))
        }
        (Some(party), None) => Ok(party),
    }
}

fn random_key() -> ApiResult<SessionKey> {
    let mut bytes = [0; KEY_BYTES];
    getrandom::fill(&mut bytes).map_err(ApiError::internal)?;
    Ok(SessionKey::new(hex::encode(bytes)))
}
