//! A page of results, as the lobby and the admin API both give it.

use axum::Json;
use axum::response::IntoResponse;
use serde::Deserialize;

use super::error::{ApiError, ApiResult};
use crate::lobby::MemberId;
use crate::store::{ResultFilter, ResultId, Store, StoreHandle};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResultQuery {
    mine: bool,
    member: Option<String>,
    before: Option<ResultId>,
    after: Option<ResultId>,
    /// The admin's guard has read it already.
    #[serde(rename = "token")]
    _token: Option<String>,
}

/// `asker` is the member whom `mine` stands for.
pub async fn page(store: &StoreHandle, query: ResultQuery, asker: Option<MemberId>) -> ApiResult {
    let ResultQuery { mine, member, before, after, .. } = query;
    if mine && asker.is_none() {
        return Err(ApiError::invalid("`mine` is for members; give `member` with a name"));
    }
    let read = move |store: &Store| {
        let named = member.map(|name| store.member_named(&name)).transpose()?;
        store.results(ResultFilter { member: asker.filter(|_| mine).or(named), before, after })
    };
    Ok(Json(store.read(read).await?).into_response())
}
