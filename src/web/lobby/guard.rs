//! Who may ask the lobby, and how often.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;

use super::site::{Shared, Site};
use crate::base::network_of;
use crate::base::text::same;
use crate::lobby::{MemberId, Profile};
use crate::settings::config::AvatarId;
use crate::store::{SignIn, SignInId, SignInKind, Store};
use crate::web::error::{ApiError, ApiResult};
use crate::web::headers;
use crate::web::listener::Peer;

/// From its headers to its reply, so it also bounds a body that comes slowly.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const MEMBER_REQUESTS_A_SECOND: f32 = 30.0;
/// So many seconds' worth of requests may come at once.
const BURST_SECONDS: f32 = 4.0;

/// Where a request is from, as far as limits care. Each request has it as an extension.
#[derive(Clone, Copy, Debug)]
pub struct Network(pub IpAddr);

pub fn too_many(what: &str) -> ApiError {
    ApiError::new(StatusCode::TOO_MANY_REQUESTS, format!("too many {what}; try again later"))
}

pub async fn limit_requests(
    State(site): Shared,
    Extension(peer): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> ApiResult {
    let catalog = site.catalog();
    let config = &catalog.settings.config.lobby;
    let is_proxy = config.proxy.is_some_and(|it| it.contains(peer.address));
    let forwarded = if is_proxy { forwarded_for(request.headers())? } else { None };
    let address = forwarded.unwrap_or(peer.address);
    if site.state().bans.has_address(address) {
        return Err(ApiError::forbidden("the host has banned your address"));
    }
    let network = network_of(address);
    let rate = config.requests_a_second as f32;
    if !site.state().by_network.take(network, rate, rate * BURST_SECONDS, site.now()) {
        return Err(too_many("requests from your address"));
    }
    request.extensions_mut().insert(Network(network));
    let reply = tokio::time::timeout(REQUEST_TIMEOUT, next.run(request)).await;
    reply.map_err(|_| ApiError::too_slow())
}

/// The last entry is the proxy's own. A client can write those before it, in any bytes.
fn forwarded_for(headers: &HeaderMap) -> ApiResult<Option<IpAddr>> {
    let Some(last) = headers.get_all("x-forwarded-for").iter().next_back() else { return Ok(None) };
    let entries = String::from_utf8_lossy(last.as_bytes());
    let entry = entries.rsplit(',').next().unwrap_or_default().trim();
    // Some proxies give the port too.
    let address =
        entry.parse().or_else(|_| entry.parse().map(|with_port: SocketAddr| with_port.ip()));
    let unreadable =
        |_| ApiError::invalid("the proxy's X-Forwarded-For does not end in an address");
    address.map(|address| Some(address.to_canonical())).map_err(unreadable)
}

/// Another site's page gets no answer, even under a name of its own that it has pointed here.
pub async fn refuse_other_sites(State(site): Shared, request: Request, next: Next) -> ApiResult {
    let (given, own) =
        (request.headers(), site.addresses.lobby.rsplit('/').next().unwrap_or_default());
    let host = headers::host(given);
    let is_own = |name: String| {
        name.parse::<IpAddr>().is_ok()
            || same(&name, "localhost")
            || headers::host_name(own).is_some_and(|it| same(&it, &name))
    };
    if !headers::host_name(host).is_some_and(is_own) {
        return Err(ApiError::forbidden(
            "the lobby does not know itself by this name; its host must set `lobby.url`",
        ));
    }
    let is_cross_site =
        given.get("sec-fetch-site").is_some_and(|it| it != "same-origin" && it != "none");
    if is_cross_site || !headers::is_origin_among(given, &[host, own]) {
        return Err(ApiError::forbidden(
            "the request comes from another site than the lobby's `url`",
        ));
    }
    Ok(next.run(request).await)
}

/// A member with any kind of sign-in. Asking keeps them online.
pub struct Visitor {
    pub profile: Profile,
    pub sign_in: SignIn,
}

/// A member with a browser's sign-in.
pub struct Member {
    pub id: MemberId,
    /// The chosen character.
    pub avatar: AvatarId,
    pub sign_in: SignInId,
}

impl FromRequestParts<Arc<Site>> for Visitor {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> ApiResult<Self> {
        let unknown = || {
            ApiError::new(StatusCode::UNAUTHORIZED, "this sign-in is unknown, or has been revoked")
        };
        let secret = headers::bearer(&parts.headers).ok_or_else(unknown)?.to_owned();
        let find = move |store: &Store| {
            let with_profile =
                |sign_in: SignIn| Ok(Self { profile: store.profile(sign_in.member)?, sign_in });
            store.find_sign_in(&secret)?.map(with_profile).transpose()
        };
        let visitor = site.store.read(find).await?.ok_or_else(unknown)?;
        let (mut state, rate) = (site.state(), MEMBER_REQUESTS_A_SECOND);
        if !state.by_member.take(visitor.profile.id, rate, rate * BURST_SECONDS, site.now()) {
            return Err(too_many("requests"));
        }
        state.lobby.visit(visitor.profile.clone(), site.now());
        Ok(visitor)
    }
}

impl FromRequestParts<Arc<Site>> for Member {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> ApiResult<Self> {
        let visitor = Visitor::from_request_parts(parts, site).await?;
        match visitor.sign_in.kind {
            SignInKind::Browser => Ok(Self {
                id: visitor.profile.id,
                avatar: visitor.profile.avatar,
                sign_in: visitor.sign_in.id,
            }),
            SignInKind::Play => {
                Err(ApiError::forbidden("a link for `furyd play` shows only your seat"))
            }
        }
    }
}
