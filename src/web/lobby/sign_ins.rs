//! A member's ways to sign in: links, and the devices that have come by them.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::guard::Member;
use super::site::{Shared, Site};
use crate::base::text::plain_line;
use crate::store::{NewSignIn, SignIn, SignInId, SignInKind};
use crate::web::error::ApiResult;
use crate::web::extract::{JsonBody, PathParams, short_text};

const MAX_LABEL_LETTERS: usize = 60;

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    sign_in: SignIn,
    is_current: bool,
}

pub async fn list(State(site): Shared, member: Member) -> ApiResult<Json<Vec<Listed>>> {
    let all = site.store.read(move |store| store.sign_ins_of(member.id)).await?;
    let listed = |sign_in: SignIn| Listed { is_current: sign_in.id == member.sign_in.id, sign_in };
    Ok(Json(all.into_iter().map(listed).collect()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignInBody {
    kind: SignInKind,
    label: Option<String>,
}

pub async fn add(
    State(site): Shared,
    Member { id, sign_in, .. }: Member,
    JsonBody(SignInBody { kind, label }): JsonBody<SignInBody>,
) -> ApiResult {
    let label = short_text("label", label.as_deref().map(plain_line), MAX_LABEL_LETTERS)?;
    let link = (kind == SignInKind::Device).then(|| sign_in.link.unwrap_or(sign_in.id));
    let new = NewSignIn { kind, label, link };
    let secret = site.store.write(move |store| store.add_sign_in(id, new)).await?;
    Ok(created(&site, kind, &secret))
}

pub(super) fn created(site: &Site, kind: SignInKind, secret: &str) -> Response {
    let link = match kind {
        SignInKind::Browser => Some(site.addresses.sign_in_link(secret)),
        SignInKind::Play => Some(site.addresses.play_link(secret)),
        SignInKind::Device => None,
    };
    (StatusCode::CREATED, Json(json!({ "secret": secret, "link": link }))).into_response()
}

pub async fn revoke(
    State(site): Shared,
    member: Member,
    PathParams(id): PathParams<SignInId>,
) -> ApiResult<StatusCode> {
    site.store.write(move |store| store.revoke_sign_in(member.id, id, member.sign_in.id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn sign_out(site: Shared, member: Member) -> ApiResult<StatusCode> {
    let own = member.sign_in.id;
    revoke(site, member, PathParams(own)).await
}
