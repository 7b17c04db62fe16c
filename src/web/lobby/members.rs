//! Signing up, and a member's own account.

use std::net::IpAddr;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::accounts::{self, check_name, protect_names};
use super::characters::require_free_to_change_names;
use super::guard::{Member, Network, too_many};
use super::sign_ins::created;
use super::site::{Shared, Site};
use crate::base::{VERSION, are_alike};
use crate::store::{NameChanges, SignInKind, SignUp, Store};
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::{JsonBody, NameBody};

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InvitationBody {
    invitation: String,
}

pub async fn check_invitation(
    State(site): Shared,
    JsonBody(InvitationBody { invitation }): JsonBody<InvitationBody>,
) -> ApiResult<StatusCode> {
    site.store.read(move |store| store.check_invitation(&invitation)).await?;
    Ok(StatusCode::NO_CONTENT)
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
        None if config.open_registration => {
            let limit = format!("{} an hour from one address", config.sign_ups_an_hour);
            return Err(too_many("sign-ups", &limit));
        }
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
    protect_names(&site, NameChanges { taken: vec![key], freed: Vec::new() }).await;
    Ok(created(&site, kind, &secret))
}

fn take_sign_up(site: &Site, network: IpAddr, an_hour: f32) -> bool {
    let (limit, now) = (&mut site.state().sign_ups, site.now());
    let mut take = |caller, most: f32| limit.take(caller, most / 3600.0, most, now);
    take(Some(network), an_hour) && take(None, an_hour * SIGN_UP_ADDRESSES)
}

pub async fn rename(
    State(site): Shared,
    member: Member,
    JsonBody(NameBody { name }): JsonBody<NameBody>,
) -> ApiResult<Json<Value>> {
    require_free_to_change_names(&site, &member).await?;
    Ok(Json(json!({ "name": accounts::rename(&site, member.id, None, &name).await? })))
}

/// The member must name themselves, so that no slip deletes an account.
pub async fn delete(
    State(site): Shared,
    member: Member,
    JsonBody(NameBody { name }): JsonBody<NameBody>,
) -> ApiResult<StatusCode> {
    if !are_alike(&name, &site.view(member.id)?.name) {
        return Err(ApiError::invalid("that is not your name, so nothing was deleted"));
    }
    accounts::delete(&site, member.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
