//! Signing up, and a member's ways to sign in.

use std::net::IpAddr;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::guard::{Member, Network, too_many};
use super::site::{Shared, Site};
use crate::base::{CheckedName, NameKey, VERSION, are_alike, passes_for_server};
use crate::lobby::Catalog;
use crate::server::AdminCommand;
use crate::store::{SignInId, SignInKind, SignUp, Store};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{JsonBody, PathParams};

/// The server gives this to those who name none, and a retail client may send it by itself.
const DEFAULT_NAME: &str = "Player";
/// Open registration takes this many addresses' worth of sign-ups in all.
const SIGN_UP_ADDRESSES: f32 = 10.0;

pub async fn about(State(site): Shared) -> Json<Value> {
    let settings = site.catalog().settings.clone();
    Json(json!({
        "name": settings.config.server_name,
        "version": VERSION,
        "is_open": settings.config.lobby.open_registration,
        "practice": settings.is_practice(),
    }))
}

/// Of a member or a character.
pub fn check_name(typed: &str, catalog: &Catalog) -> ApiResult<CheckedName> {
    let name = CheckedName::new(typed).map_err(ApiError::invalid)?;
    let is_default = NameKey::with_stem(name.text()).contains(&NameKey::of(DEFAULT_NAME));
    if is_default || passes_for_server(name.text()) {
        return Err(ApiError::conflict("that name is kept for the server's own use"));
    }
    let mut kept = catalog.settings.avatars.bot_names.iter().chain(catalog.combat.monsters.keys());
    if kept.any(|kept| are_alike(name.text(), kept)) {
        return Err(ApiError::conflict("that name is taken by a bot or a monster"));
    }
    Ok(name)
}

/// It fails only if the game has stopped, and the next start reads all names from the store.
pub async fn protect_name(site: &Site, name: NameKey, is_on: bool) {
    let _ = site.game.command(AdminCommand::ProtectNames { names: vec![name], is_on }).await;
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignUpBody {
    name: String,
    invitation: Option<String>,
}

pub async fn sign_up(
    State(site): Shared,
    Extension(Network(network)): Extension<Network>,
    JsonBody(body): JsonBody<SignUpBody>,
) -> ApiResult {
    let catalog = site.catalog();
    let name = check_name(&body.name, &catalog)?;
    let config = &catalog.settings.config.lobby;
    let is_open =
        config.open_registration && take_sign_up(&site, network, config.sign_ups_an_hour as f32);
    let invitation = match body.invitation {
        _ if is_open => None,
        Some(code) => Some(code),
        None if config.open_registration => return Err(too_many("sign-ups")),
        None => return Err(ApiError::forbidden("you need an invitation from the host")),
    };
    let (key, kind) = (name.key(), SignInKind::Browser);
    let sign_up = SignUp {
        name,
        invitation,
        character: catalog.new_character(),
        max_members: config.max_members,
    };
    let write = move |store: &Store| {
        store.transaction(|| store.add_sign_in(store.sign_up(&sign_up)?, kind))
    };
    let secret = site.store.write(write).await.inspect_err(|_| {
        for caller in [Some(network), None].into_iter().filter(|_| is_open) {
            site.state().sign_ups.give_back(caller, site.now());
        }
    })?;
    protect_name(&site, key, true).await;
    Ok(created(&site, kind, &secret))
}

fn take_sign_up(site: &Site, network: IpAddr, an_hour: f32) -> bool {
    let (limit, now) = (&mut site.state().sign_ups, site.now());
    let mut take = |caller, most: f32| limit.take(caller, most / 3600.0, most, now);
    take(Some(network), an_hour) && take(None, an_hour * SIGN_UP_ADDRESSES)
}

fn created(site: &Site, kind: SignInKind, secret: &str) -> axum::response::Response {
    let reply = json!({ "secret": secret, "link": kind.link(&site.addresses.lobby, secret) });
    (StatusCode::CREATED, Json(reply)).into_response()
}

pub async fn sign_ins(State(site): Shared, member: Member) -> ApiResult<Json<Vec<Value>>> {
    let all = site.store.read(move |it| it.sign_ins_of(member.id)).await?.into_iter();
    let shown = all.map(|it| json!({ "id": it.id, "kind": it.kind, "created": it.created, "is_current": it.id == member.sign_in }));
    Ok(Json(shown.collect()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignInBody {
    kind: SignInKind,
}

pub async fn add_sign_in(
    State(site): Shared,
    member: Member,
    JsonBody(SignInBody { kind }): JsonBody<SignInBody>,
) -> ApiResult {
    Ok(created(&site, kind, &site.store.write(move |it| it.add_sign_in(member.id, kind)).await?))
}

pub async fn revoke_sign_in(
    State(site): Shared,
    member: Member,
    PathParams(id): PathParams<SignInId>,
) -> ApiResult<StatusCode> {
    site.store.write(move |it| it.revoke_sign_in(member.id, id)).await?;
    Ok(StatusCode::NO_CONTENT)
}
