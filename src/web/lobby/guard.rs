//! Who may ask the lobby, and how often.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;

use super::site::{Caller, Shared, Site};
use crate::base::text::same;
use crate::base::{SecretHash, network_of};
use crate::lobby::{MemberId, Profile};
use crate::settings::config::AvatarId;
use crate::store::{SignIn, SignInKind, Store, Suspension};
use crate::web::error::{ApiError, ApiResult};
use crate::web::headers;
use crate::web::listener::Peer;

/// From its headers to its reply, so it also bounds a body that comes slowly.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const MEMBER_REQUESTS_A_SECOND: f32 = 30.0;
/// So many seconds' worth of requests may come at once.
const BURST_SECONDS: f32 = 4.0;
/// A sign-in's last use is written down no more often than this.
const USE_NOTED_EVERY_SECONDS: i64 = 300;

/// Where a request is from, as far as limits care. Each request has it as an extension.
#[derive(Clone, Copy, Debug)]
pub struct Network(pub IpAddr);

pub fn too_many(what: &str, limit: &str) -> ApiError {
    let reason = format!("too many {what}: the limit is {limit}. Try again later");
    ApiError::new(StatusCode::TOO_MANY_REQUESTS, reason)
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
    charge(&site, request.headers(), network, config.requests_a_second as f32)?;
    request.extensions_mut().insert(Network(network));
    let reply = tokio::time::timeout(REQUEST_TIMEOUT, next.run(request)).await;
    reply.map_err(|_| ApiError::too_slow())
}

/// A member who is signed in has a limit of their own, so that nobody at their address can use it up.
fn charge(site: &Site, given: &HeaderMap, network: IpAddr, network_rate: f32) -> ApiResult<()> {
    let state = &mut *site.state();
    let caller =
        headers::bearer(given).and_then(|secret| state.callers.get(&SecretHash::of(secret)));
    let now = site.now();
    let (is_allowed, whose, rate) = match caller {
        Some(caller) => {
            let rate = MEMBER_REQUESTS_A_SECOND;
            (state.by_member.take(caller.member, rate, rate * BURST_SECONDS, now), "you", rate)
        }
        None => {
            let rate = network_rate;
            (state.by_network.take(network, rate, rate * BURST_SECONDS, now), "your address", rate)
        }
    };
    let refusal = || too_many(&format!("requests from {whose}"), &format!("{rate} a second"));
    is_allowed.then_some(()).ok_or_else(refusal)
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
    pub sign_in: SignIn,
}

impl FromRequestParts<Arc<Site>> for Visitor {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> ApiResult<Self> {
        let secret = headers::bearer(&parts.headers).ok_or_else(unknown_sign_in)?;
        let hash = SecretHash::of(secret);
        loop {
            let expulsions = site.state().expulsions;
            let found = Self::find(site, secret.to_owned()).await;
            let mut state = site.state();
            let visitor = found.inspect_err(|_| _ = state.callers.remove(&hash))?;
            if state.expulsions != expulsions {
                continue;
            }
            let SignIn { id, member, last_used, .. } = visitor.sign_in;
            let due = jiff::Timestamp::now().as_second() - USE_NOTED_EVERY_SECONDS;
            state.used_sign_ins.extend((last_used < Some(due)).then_some(id));
            state.callers.insert(hash, Caller { member, last_request: site.now() });
            state.lobby.visit(visitor.profile.clone(), site.now());
            return Ok(visitor);
        }
    }
}

impl Visitor {
    async fn find(site: &Site, secret: String) -> ApiResult<Self> {
        let read = move |store: &Store| {
            let Some(sign_in) = store.find_sign_in(&secret)? else { return Ok(None) };
            let suspension = store.suspension(sign_in.member)?;
            Ok(Some((Self { profile: store.profile(sign_in.member)?, sign_in }, suspension)))
        };
        match site.store.read(read).await?.ok_or_else(unknown_sign_in)? {
            (visitor, None) => Ok(visitor),
            (_, Some(suspension)) => Err(suspended(&suspension)),
        }
    }
}

fn unknown_sign_in() -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, "this sign-in is unknown, or has been revoked")
}

fn suspended(suspension: &Suspension) -> ApiError {
    let end = suspension.until.and_then(|end| jiff::Timestamp::from_second(end).ok());
    let end = end.map(|end| format!(" until {}", end.strftime("%F %R UTC")));
    ApiError::forbidden(format!("the host has suspended your account{}", end.unwrap_or_default()))
}

impl FromRequestParts<Arc<Site>> for Member {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> ApiResult<Self> {
        let visitor = Visitor::from_request_parts(parts, site).await?;
        match visitor.sign_in.kind {
            SignInKind::Browser | SignInKind::Device => Ok(Self {
                id: visitor.profile.id,
                avatar: visitor.profile.avatar,
                sign_in: visitor.sign_in,
            }),
            SignInKind::Play => {
                Err(ApiError::forbidden("a link for `furyd play` shows only your seat"))
            }
        }
    }
}
