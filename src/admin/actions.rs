//! The routes that turn into one order each.

use std::net::IpAddr;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::Shared;
use super::extract::{Given, Named, Nothing};
use super::fault::{Answer, Fault};
use super::line::Line;
use crate::game::{MatchId, SeatId, Target};
use crate::profile::Part;
use crate::schema::Literal;
use crate::server::{ConnectionId, Order};

async fn obey(line: &Line, order: Order) -> Answer {
    line.order(order).await.map(|_| StatusCode::NO_CONTENT.into_response())
}

pub async fn add_bot(
    State(line): Shared,
    Named(in_match): Named<MatchId>,
    _: Given<Nothing>,
) -> Answer {
    let seat = line.order(Order::AddBot { in_match }).await?.first().map(|place| place.seat);
    Ok((StatusCode::CREATED, Json(json!({ "match": in_match, "seat": seat }))).into_response())
}

pub async fn release(
    State(line): Shared,
    Named((in_match, seat)): Named<(MatchId, SeatId)>,
    _: Given<Nothing>,
) -> Answer {
    obey(&line, Order::Release { in_match, seat }).await
}

pub async fn start(
    State(line): Shared,
    Named(in_match): Named<MatchId>,
    _: Given<Nothing>,
) -> Answer {
    obey(&line, Order::Start { in_match }).await
}

pub async fn end(
    State(line): Shared,
    Named(in_match): Named<MatchId>,
    _: Given<Nothing>,
) -> Answer {
    obey(&line, Order::End { in_match }).await
}

pub async fn kick(
    State(line): Shared,
    Named(id): Named<ConnectionId>,
    _: Given<Nothing>,
) -> Answer {
    let status = line.status().await?;
    let found = status.connections.iter().find(|connection| connection.id == id);
    let found =
        found.ok_or_else(|| Fault::not_found(format!("there is no connection {}", id.0)))?;
    obey(&line, Order::Kick { peer: found.address }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ban {
    address: IpAddr,
}

pub async fn ban(State(line): Shared, Given(Ban { address }): Given<Ban>) -> Answer {
    obey(&line, Order::Ban { address }).await
}

pub async fn unban(
    State(line): Shared,
    Named(address): Named<IpAddr>,
    _: Given<Nothing>,
) -> Answer {
    obey(&line, Order::Unban { address }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Announcement {
    #[serde(rename = "match")]
    in_match: Option<MatchId>,
    text: String,
}

pub async fn announce(
    State(line): Shared,
    Given(Announcement { in_match, text }): Given<Announcement>,
) -> Answer {
    obey(&line, Order::Announce { in_match, text }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    actor: Part,
    seat: Option<SeatId>,
    field: String,
    value: Literal,
}

pub async fn set(
    State(line): Shared,
    Named(in_match): Named<MatchId>,
    Given(Set { actor, seat, field, value }): Given<Set>,
) -> Answer {
    obey(&line, Order::Set { in_match, target: Target { actor, seat }, field, value }).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    actor: Part,
    seat: Option<SeatId>,
    function: String,
    #[serde(default)]
    arguments: Vec<Literal>,
}

pub async fn call(
    State(line): Shared,
    Named(in_match): Named<MatchId>,
    Given(Call { actor, seat, function, arguments }): Given<Call>,
) -> Answer {
    obey(&line, Order::Call { in_match, target: Target { actor, seat }, function, arguments }).await
}
