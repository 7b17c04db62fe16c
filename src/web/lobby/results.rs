//! Results, the leaderboards, and members' own pages.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::Deserialize;

use super::guard::Member;
use super::site::Shared;
use crate::store::Store;
use crate::web::error::ApiResult;
use crate::web::extract::{PathParams, QueryParams};
use crate::web::results::{ResultQuery, page};

pub async fn list(
    State(site): Shared,
    member: Member,
    QueryParams(query): QueryParams<ResultQuery>,
) -> ApiResult {
    page(&site.store, query, Some(member.id)).await
}

#[derive(Deserialize)]
pub struct Board {
    mode: Option<String>,
}

pub async fn leaderboard(
    State(site): Shared,
    member: Member,
    QueryParams(Board { mode }): QueryParams<Board>,
) -> ApiResult {
    let read = move |store: &Store| match mode {
        Some(mode) => store.mode_leaderboard(&mode, member.id),
        None => store.leaderboard(member.id),
    };
    Ok(Json(site.store.read(read).await?).into_response())
}

pub async fn career(
    State(site): Shared,
    _: Member,
    PathParams(name): PathParams<String>,
) -> ApiResult {
    let read = move |store: &Store| store.career(store.member_named(&name)?);
    Ok(Json(site.store.read(read).await?).into_response())
}
