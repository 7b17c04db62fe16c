//! What the host does about the lobby's members.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};

use super::game_handle::{GameHandle, Shared};
use super::terms::Terms;
use crate::lobby::MemberId;
use crate::settings::config::AvatarId;
use crate::store::{SignInKind, Store, Suspension};
use crate::web::error::ApiResult;
use crate::web::extract::{EmptyBody, JsonBody, NameBody, PathParams, QueryParams};
use crate::web::lobby::accounts;

async fn named(game: &GameHandle, name: String) -> ApiResult<MemberId> {
    Ok(game.lobby()?.store.read(move |store| store.member_named(&name)).await?)
}

#[derive(Deserialize)]
pub struct Search {
    find: Option<String>,
}

pub async fn list(
    State(game): Shared,
    QueryParams(Search { find }): QueryParams<Search>,
) -> ApiResult {
    let read = move |store: &Store| match find {
        Some(text) => store.find_members(&text),
        None => store.members(),
    };
    Ok(Json(game.lobby()?.store.read(read).await?).into_response())
}

pub async fn rename(
    State(game): Shared,
    PathParams(name): PathParams<String>,
    JsonBody(new): JsonBody<NameBody>,
) -> ApiResult<Json<NameBody>> {
    let member = named(&game, name).await?;
    let stored = accounts::rename(game.lobby()?, member, None, &new.name).await?;
    game.forget_status().await;
    Ok(Json(NameBody { name: stored }))
}

pub async fn rename_character(
    State(game): Shared,
    PathParams((name, avatar)): PathParams<(String, AvatarId)>,
    JsonBody(new): JsonBody<NameBody>,
) -> ApiResult<Json<NameBody>> {
    let member = named(&game, name).await?;
    let stored = accounts::rename(game.lobby()?, member, Some(avatar), &new.name).await?;
    game.forget_status().await;
    Ok(Json(NameBody { name: stored }))
}

pub async fn remove(
    State(game): Shared,
    PathParams(name): PathParams<String>,
    _: JsonBody<EmptyBody>,
) -> ApiResult<StatusCode> {
    accounts::delete(game.lobby()?, named(&game, name).await?).await?;
    game.forget_status().await;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn suspend(
    State(game): Shared,
    PathParams(name): PathParams<String>,
    JsonBody(terms): JsonBody<Terms>,
) -> ApiResult<StatusCode> {
    let suspension = Suspension { reason: terms.reason()?, until: terms.until()? };
    accounts::suspend(game.lobby()?, named(&game, name).await?, suspension).await?;
    game.forget_status().await;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn lift_suspension(
    State(game): Shared,
    PathParams(name): PathParams<String>,
    _: JsonBody<EmptyBody>,
) -> ApiResult<StatusCode> {
    let member = named(&game, name).await?;
    game.lobby()?.store.write(move |store| store.lift_suspension(member)).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, Deserialize)]
pub struct SignInLink {
    pub name: String,
    pub link: String,
    secret: String,
}

pub async fn add_sign_in(
    State(game): Shared,
    PathParams(name): PathParams<String>,
    _: JsonBody<EmptyBody>,
) -> ApiResult {
    let site = game.lobby()?;
    let add = move |store: &Store| {
        let member = store.member_named(&name)?;
        store.make_room_for_link(member)?;
        Ok((store.profile(member)?.name, store.add_sign_in(member, SignInKind::Browser)?))
    };
    let (name, secret) = site.store.write(add).await?;
    let link = site.addresses.sign_in_link(&secret);
    let reply = SignInLink { name, link, secret };
    Ok((StatusCode::CREATED, Json(reply)).into_response())
}

pub async fn revoke_sign_ins(
    State(game): Shared,
    PathParams(name): PathParams<String>,
    _: JsonBody<EmptyBody>,
) -> ApiResult<StatusCode> {
    accounts::revoke_sign_ins(game.lobby()?, named(&game, name).await?).await?;
    game.forget_status().await;
    Ok(StatusCode::NO_CONTENT)
}
