//! A member's characters, and what there is to choose for them.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use super::guard::Member;
use super::members::{check_name, protect_name};
use super::site::{Shared, Site};
use crate::lobby::{MAX_PARTY, PartyRequest};
use crate::settings::combat::HOTBAR_SLOTS;
use crate::settings::config::AvatarId;
use crate::sim::character::{Change, Revision};
use crate::store::{MAX_CHARACTERS, NamedCharacter, Store};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, PathParams};

pub async fn catalog(State(site): Shared, _: Member) -> Json<Value> {
    let catalog = site.catalog();
    let (combat, config) = (&catalog.combat, &catalog.settings.config.lobby);
    Json(json!({
        "arenas": catalog.offers,
        "abilities": catalog.choosable().map(|it| (&it.name, it)).collect::<BTreeMap<_, _>>(),
        "usual_hotbar": combat.hotbar,
        "hotbar_slots": HOTBAR_SLOTS,
        "items": combat.items,
        "bag_slots": combat.bag_slots,
        "looks": catalog.looks,
        "bots": config.bots,
        "bot_seconds": config.bot_seconds,
        "browser_play": catalog.settings.is_practice() && config.browser_players > 0,
        "max_characters": MAX_CHARACTERS,
        "max_party": MAX_PARTY,
    }))
}

pub async fn list(State(site): Shared, member: Member) -> ApiResult<Json<Vec<NamedCharacter>>> {
    Ok(Json(site.store.read(move |it| it.characters_of(member.id)).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewCharacter {
    name: String,
}

pub async fn add(
    State(site): Shared,
    member: Member,
    JsonBody(body): JsonBody<NewCharacter>,
) -> ApiResult {
    let catalog = site.catalog();
    let name = check_name(&body.name, &catalog)?;
    let character = catalog.new_character();
    let key = name.key();
    let added = site.store.write(move |it| it.add_character(member.id, &name, &character)).await?;
    protect_name(&site, key, true).await;
    Ok((StatusCode::CREATED, Json(added)).into_response())
}

/// The lobby knows of a seat that is about to be reserved, and the game of one from before a restart.
async fn require_no_seat(site: &Site, &Member { id, avatar, .. }: &Member) -> ApiResult<()> {
    let has_seat = site.game.query(move |server| server.has_seat(avatar)).await?
        || site.state().lobby.has_seat(id);
    if has_seat { Err(ApiError::conflict("your character is in a match")) } else { Ok(()) }
}

pub async fn choose(
    State(site): Shared,
    member: Member,
    PathParams(avatar): PathParams<AvatarId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult<StatusCode> {
    require_no_seat(&site, &member).await?;
    site.state().lobby.handle_request(member.id, PartyRequest::SetReady(false))?;
    let profile = site
        .store
        .write(move |it| {
            it.choose_character(member.id, avatar).and_then(|()| it.profile(member.id))
        })
        .await?;
    site.state().lobby.visit(profile, site.now());
    Ok(StatusCode::NO_CONTENT)
}

pub async fn delete(
    State(site): Shared,
    member: Member,
    PathParams(avatar): PathParams<AvatarId>,
) -> ApiResult<StatusCode> {
    if let Some(name) = site.store.write(move |it| it.delete_character(member.id, avatar)).await? {
        protect_name(&site, name, false).await;
    }
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChangeBody {
    revision: Revision,
    change: Change,
}

pub async fn change(
    State(site): Shared,
    member: Member,
    PathParams(avatar): PathParams<AvatarId>,
    JsonBody(ChangeBody { revision, change }): JsonBody<ChangeBody>,
) -> ApiResult {
    if avatar == member.avatar {
        require_no_seat(&site, &member).await?;
    }
    let catalog = site.catalog();
    catalog.check(&change).map_err(ApiError::invalid)?;
    let write = move |store: &Store| {
        store.transaction(|| {
            let mut named = store.character_of(member.id, avatar)?;
            let result = named.character.apply(Some(revision), &change, &catalog.combat);
            if result.is_ok() {
                store.save_character(avatar, revision, &named.character)?;
            }
            Ok((result, named))
        })
    };
    Ok(match site.store.write(write).await? {
        (Ok(_), character) => {
            Json(json!({ "result": "ok", "character": character })).into_response()
        }
        (Err(refusal), character) => {
            let reply = json!({ "result": refusal.word(), "error": refusal.to_string(), "character": character });
            (StatusCode::CONFLICT, Json(reply)).into_response()
        }
    })
}
