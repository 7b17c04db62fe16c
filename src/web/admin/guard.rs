//! Who may ask: the token keeps out other users, and Host and Origin keep out other web sites.

use std::collections::HashMap;
use std::net::IpAddr;

use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, Query, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::serve::IncomingStream;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use super::error::{ApiError, ApiResult};
use super::game_handle::Shared;
use crate::base::text::same;

/// Trusted Types make the browser itself refuse to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

/// The local address that a connection came in on. A wildcard listener has several.
#[derive(Clone, Copy)]
pub struct LocalAddress(Option<IpAddr>);

impl Connected<IncomingStream<'_, TcpListener>> for LocalAddress {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        Self(stream.io().local_addr().ok().map(|address| address.ip().to_canonical()))
    }
}

pub async fn check_host_and_origin(
    State(game): Shared,
    ConnectInfo(local): ConnectInfo<LocalAddress>,
    request: Request,
    next: Next,
) -> ApiResult {
    let forbid = |reason| Err(ApiError::new(StatusCode::FORBIDDEN, reason));
    let headers = request.headers();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    if !is_own_host(host, local, &game.admin.join_address) {
        return forbid("the Host header does not name this server; use its IP address");
    }
    if !headers.get_all(header::ORIGIN).iter().all(|origin| is_same_origin(origin, host)) {
        return forbid("the Origin header names another site");
    }
    Ok(next.run(request).await)
}

/// Any other name may be a stranger's that was pointed here. Any port will do: tunnels change it.
fn is_own_host(host: &str, local: LocalAddress, join_address: &str) -> bool {
    let name_in = |text: &str| {
        let authority = text.parse::<Authority>().ok().filter(|_| !text.contains('@'))?;
        Some(authority.host().trim_matches(['[', ']']).to_owned())
    };
    let Some(name) = name_in(host) else { return false };
    let address = name.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    same(&name, "localhost")
        || address.is_some_and(|address| address.is_loopback() || Some(address) == local.0)
        || name_in(join_address).is_some_and(|own| same(&own, &name))
}

fn is_same_origin(origin: &HeaderValue, host: &str) -> bool {
    let parts = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
    matches!(parts, Some(("http" | "https", site)) if same(site, host))
}

pub async fn require_token(State(game): Shared, request: Request, next: Next) -> Response {
    let is_right = |token: &str| {
        !token.is_empty() && bool::from(token.as_bytes().ct_eq(game.admin.token.as_bytes()))
    };
    if token_of(&request).is_some_and(|token| is_right(&token)) {
        return next.run(request).await;
    }
    let reason = "the token is missing or wrong; it is in the file admin-token in the state folder";
    ([(header::WWW_AUTHENTICATE, "Bearer")], ApiError::new(StatusCode::UNAUTHORIZED, reason))
        .into_response()
}

fn token_of(request: &Request) -> Option<String> {
    let bearer = || {
        let header = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?;
        let (scheme, token) = header.split_once(' ')?;
        same(scheme, "Bearer").then(|| token.trim().to_owned())
    };
    bearer().or_else(|| {
        Query::<HashMap<String, String>>::try_from_uri(request.uri()).ok()?.0.remove("token")
    })
}

pub async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_names_are_hosts() {
        let local = LocalAddress(Some([192, 0, 2, 5].into()));
        let is_own = |host| is_own_host(host, local, "fury.example:7777");
        for host in ["LocalHost", "127.0.0.2:80", "[::1]:9", "192.0.2.5:7777", "Fury.example:1"] {
            assert!(is_own(host), "{host}");
        }
        for host in ["", "192.0.2.6", "localhost.example", "a@localhost", "127.0.0.1.example", "["]
        {
            assert!(!is_own(host), "{host}");
        }
    }
}
