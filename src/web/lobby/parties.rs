//! A member's view of the lobby, and the requests that concern their party.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::driver;
use super::guard::{Member, Visitor};
use super::site::{Shared, Site};
use crate::lobby::{Choice, MemberView, PartyRequest};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, NameBody};

#[derive(Serialize)]
pub struct StateReply {
    #[serde(flatten)]
    view: MemberView,
    catalog_version: u32,
}

type ViewResult = ApiResult<Json<StateReply>>;

fn reply(site: &Site, member: &Member) -> ViewResult {
    let view = site.view(member.id)?;
    Ok(Json(StateReply { view, catalog_version: site.state().catalog.version }))
}

pub async fn state(State(site): Shared, member: Member) -> ViewResult {
    reply(&site, &member)
}

pub async fn seat(State(site): Shared, visitor: Visitor) -> ApiResult<Json<Value>> {
    let MemberView { seat, party, .. } = site.view(visitor.profile.id)?;
    Ok(Json(json!({
        "seat": seat,
        "state": party.state,
        "ready": party.ready,
        "members": party.members.len(),
        "notice": party.notice,
        "practice": site.catalog().settings.is_practice(),
    })))
}

/// Replies once a change to a party or to its seats is stored.
async fn ask(site: &Arc<Site>, member: Member, request: PartyRequest) -> ViewResult {
    let had_match = site.view(member.id)?.party.state != "no_server";
    site.state().lobby.handle_request(member.id, request, site.now())?;
    let has_changed = site.store_parties();
    if had_match {
        driver::step_now(site).await?;
    }
    if has_changed || had_match {
        site.store.flush().await.map_err(ApiError::unstored)?;
    }
    reply(site, &member)
}

pub async fn make_link(State(site): Shared, member: Member, _: JsonBody<EmptyBody>) -> ViewResult {
    ask(&site, member, PartyRequest::MakeLink).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Join {
    code: String,
}

pub async fn join(
    State(site): Shared,
    member: Member,
    JsonBody(Join { code }): JsonBody<Join>,
) -> ViewResult {
    ask(&site, member, PartyRequest::Join { code }).await
}

pub async fn leave(State(site): Shared, member: Member, _: JsonBody<EmptyBody>) -> ViewResult {
    ask(&site, member, PartyRequest::Leave).await
}

pub async fn remove(
    State(site): Shared,
    member: Member,
    JsonBody(NameBody { name }): JsonBody<NameBody>,
) -> ViewResult {
    ask(&site, member, PartyRequest::Remove { name }).await
}

pub async fn choose(
    State(site): Shared,
    member: Member,
    JsonBody(choice): JsonBody<Choice>,
) -> ViewResult {
    ask(&site, member, PartyRequest::Choose(choice)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ready {
    is_ready: bool,
}

pub async fn set_ready(
    State(site): Shared,
    member: Member,
    JsonBody(Ready { is_ready }): JsonBody<Ready>,
) -> ViewResult {
    ask(&site, member, PartyRequest::SetReady(is_ready)).await
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LeaveMatch {
    with_party: bool,
}

pub async fn leave_match(
    State(site): Shared,
    member: Member,
    JsonBody(LeaveMatch { with_party }): JsonBody<LeaveMatch>,
) -> ViewResult {
    ask(&site, member, PartyRequest::LeaveMatch { with_party }).await
}

pub async fn rejoin(State(site): Shared, member: Member, _: JsonBody<EmptyBody>) -> ViewResult {
    ask(&site, member, PartyRequest::Rejoin).await
}
