//! `/api/events`: server-sent events.

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::stream::{self, StreamExt};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::broadcast::error::RecvError;

use super::game_handle::Shared;
use crate::web::error::ApiResult;
use crate::web::extract::QueryParams;

#[derive(Deserialize)]
pub struct Options {
    #[serde(default)]
    moves: bool,
}

pub async fn stream(
    State(game): Shared,
    QueryParams(Options { moves }): QueryParams<Options>,
) -> ApiResult {
    let calls = stream::unfold(game.admin.calls.subscribe(moves), async |mut calls| {
        let event = match calls.recv().await {
            Ok(call) => Event::default().event("call").json_data(call),
            Err(RecvError::Lagged(missed)) => {
                Event::default().event("lagged").json_data(json!({ "missed": missed }))
            }
            Err(RecvError::Closed) => return None,
        };
        Some((event, calls))
    });
    let greeting = stream::iter([Ok(Event::default().comment("listening"))]);
    let events = Sse::new(greeting.chain(calls)).keep_alive(KeepAlive::default());
    // nginx would hold the events back until its buffer is full.
    Ok(([("x-accel-buffering", "no")], events).into_response())
}
