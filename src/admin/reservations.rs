//! The matchmaker's door: dossiers in, seats and the lines that claim them out.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Shared;
use super::extract::Given;
use super::fault::{Answer, Fault};
use crate::config::{Dossier, MAX_SEATS, SessionKey};
use crate::game::{MatchId, Placement};
use crate::server::Order;

const KEY_BYTES: usize = 16;

#[derive(Deserialize)]
pub struct Wish {
    #[serde(rename = "match")]
    in_match: Option<MatchId>,
    map: Option<String>,
    mode: Option<String>,
    party: Option<Vec<Dossier>>,
    /// One dossier's keys. Flattening a `Dossier` itself would let unknown keys through.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// `{"name": "Wren", "team": 1}` or `{"party": [{"name": "Wren"}, {}], "map": "EL1_Mortem"}`
pub async fn reserve(State(line): Shared, Given(wish): Given<Wish>) -> Answer {
    let Wish { in_match, map, mode, party, rest } = wish;
    if in_match.is_some() && (map.is_some() || mode.is_some()) {
        return Err(Fault::invalid("give either a match, or a map and mode"));
    }
    let mut party = dossiers(party, rest)?;
    let mut keys = Vec::new();
    for dossier in &mut party {
        let key = dossier.session_key.take().map_or_else(random_key, Ok)?;
        keys.push(dossier.session_key.insert(key).clone());
    }
    let placement = Placement { in_match, map, mode };
    let places = line.order(Order::Reserve { party, placement, standing: false }).await?;
    let in_match = places.first().map(|place| place.in_match);

    // The seats exist now, so the keys must get out even if no snapshot can be had.
    let status = line.status().await.ok();
    let game = status.iter().flat_map(|it| &it.matches).find(|game| Some(game.id) == in_match);
    let (address, option) =
        (&line.desk.join_address, &line.desk.rules.profile.handshake.key_option);
    let seats = places.iter().zip(&keys).map(|(place, key)| {
        let seat = game.and_then(|game| game.seats.iter().find(|seat| seat.id == place.seat));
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

fn dossiers(party: Option<Vec<Dossier>>, rest: Map<String, Value>) -> Answer<Vec<Dossier>> {
    match (party, rest.keys().next()) {
        (None, _) => Ok(vec![serde_json::from_value(rest.into()).map_err(Fault::invalid)?]),
        (Some(_), Some(key)) => Err(Fault::invalid(format!(
            "unknown field `{key}`; beside `party` go only `match`, `map` and `mode`"
        ))),
        // The game loop compares every dossier with every other.
        (Some(party), None) if party.len() > MAX_SEATS => {
            Err(Fault::invalid(format!("a party has at most {MAX_SEATS} members")))
        }
        (Some(party), None) => Ok(party),
    }
}

fn random_key() -> Answer<SessionKey> {
    let mut bytes = [0; KEY_BYTES];
    getrandom::fill(&mut bytes).map_err(Fault::internal)?;
    Ok(SessionKey::new(hex::encode(bytes)))
}
