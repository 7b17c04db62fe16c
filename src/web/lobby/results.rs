//! Results and the leaderboard.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::Deserialize;

use super::guard::Member;
use super::site::Shared;
use crate::store::ResultId;
use crate::web::error::ApiResult;
use crate::web::extract::QueryParams;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Page {
    mine: bool,
    before: Option<ResultId>,
}

pub async fn list(
    State(site): Shared,
    member: Member,
    QueryParams(Page { mine, before }): QueryParams<Page>,
) -> ApiResult {
    Ok(Json(site.store.read(move |it| it.results(mine.then_some(member.id), before)).await?)
        .into_response())
}

pub async fn leaderboard(State(site): Shared, member: Member) -> ApiResult {
    Ok(Json(site.store.read(move |it| it.leaderboard(member.id)).await?).into_response())
}
