//! A member's characters, and what there is to choose for them.

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::accounts::{check_name, protect_names};
use super::guard::Member;
use super::site::{Shared, Site};
use crate::lobby::PartyRequest;
use crate::settings::config::AvatarId;
use crate::sim::character::{Change, Revision};
use crate::store::{NameChanges, NamedCharacter, Store};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{EmptyBody, JsonBody, NameBody, PathParams};

pub async fn catalog(State(site): Shared, _: Member) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], site.state().catalog.text.clone())
}

pub async fn list(State(site): Shared, member: Member) -> ApiResult<Json<Vec<NamedCharacter>>> {
    Ok(Json(site.store.read(move |it| it.characters_of(member.id)).await?))
}

pub async fn add(
    State(site): Shared,
    member: Member,
    JsonBody(body): JsonBody<NameBody>,
) -> ApiResult {
    let catalog = site.catalog();
    let name = check_name(&body.name, &catalog)?;
    let character = catalog.new_character();
    let key = name.key();
    let added = site.store.write(move |it| it.add_character(member.id, &name, &character)).await?;
    protect_names(&site, NameChanges { taken: vec![key], freed: Vec::new() }).await;
    Ok((StatusCode::CREATED, Json(added)).into_response())
}

/// The lobby knows of a seat that is about to be reserved, and the game of one from before a restart.
async fn require_no_seat(site: &Site, &Member { id, avatar, .. }: &Member) -> ApiResult<()> {
    let has_seat = site.game.query(move |server| server.has_seat(avatar)).await?
        || site.state().lobby.has_seat(id);
    if has_seat { Err(ApiError::conflict("your character is in a match")) } else { Ok(()) }
}

/// Another character would end a mute, and another name would hide who has it.
pub(super) async fn require_free_to_change_names(site: &Site, member: &Member) -> ApiResult<()> {
    require_no_seat(site, member).await?;
    let id = member.id;
    let profile = site.store.read(move |store| store.profile(id)).await?;
    let mutes = site.game.query(|server| server.persistent_state().mutes.clone()).await?;
    if mutes.iter().any(|mute| mute.singles_out(&profile.character, Some(profile.avatar))) {
        return Err(ApiError::forbidden(
            "the host has muted your character, so you keep it and its name until that ends",
        ));
    }
    Ok(())
}

pub async fn choose(
    State(site): Shared,
    member: Member,
    PathParams(avatar): PathParams<AvatarId>,
    _: JsonBody<EmptyBody>,
) -> ApiResult<StatusCode> {
    require_free_to_change_names(&site, &member).await?;
    site.state().lobby.handle_request(member.id, PartyRequest::SetReady(false), site.now())?;
    let profile = site
        .store
        .write(move |it| {
            it.choose_character(member.id, avatar).and_then(|()| it.profile(member.id))
        })
        .await?;
    site.state().lobby.update_profile(profile);
    Ok(StatusCode::NO_CONTENT)
}

pub async fn delete(
    State(site): Shared,
    member: Member,
    PathParams(avatar): PathParams<AvatarId>,
) -> ApiResult<StatusCode> {
    if let Some(name) = site.store.write(move |it| it.delete_character(member.id, avatar)).await? {
        protect_names(&site, NameChanges { freed: vec![name], taken: Vec::new() }).await;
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
