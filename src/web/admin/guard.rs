//! Who may ask: the token keeps out other users, and Host and Origin keep out other web sites.

use std::collections::HashMap;
use std::net::IpAddr;

use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, Query, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::serve::IncomingStream;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use super::game_handle::Shared;
use crate::base::text::same;
use crate::web::error::{ApiError, ApiResult};
use crate::web::headers;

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
    let host = headers::host(request.headers());
    if !is_own_host(host, local, &game.admin.join_address) {
        return Err(ApiError::forbidden(
            "the Host header does not name this server; use its IP address",
        ));
    }
    if !headers::is_origin_among(request.headers(), &[host]) {
        return Err(ApiError::forbidden("the Origin header names another site"));
    }
    Ok(next.run(request).await)
}

/// Any other name may be a stranger's that was pointed here. Any port will do: tunnels change it.
fn is_own_host(host: &str, local: LocalAddress, join_address: &str) -> bool {
    let Some(name) = headers::host_name(host) else { return false };
    let address = name.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    same(&name, "localhost")
        || address.is_some_and(|address| address.is_loopback() || Some(address) == local.0)
        || headers::host_name(join_address).is_some_and(|own| same(&own, &name))
}

pub async fn require_token(State(game): Shared, request: Request, next: Next) -> Response {
    let is_right = |token: &str| {
        !token.is_empty() && bool::from(token.as_bytes().ct_eq(game.admin.token.as_bytes()))
    };
    if token_of(&request).is_some_and(|token| is_right(&token)) {
        return next.run(request).await;
    }
    let reason = "the token is missing or wrong; it is in the file admin-token in the state folder";
    ApiError::new(StatusCode::UNAUTHORIZED, reason).into_response()
}

fn token_of(request: &Request) -> Option<String> {
    headers::bearer(request.headers()).map(String::from).or_else(|| {
        Query::<HashMap<String, String>>::try_from_uri(request.uri()).ok()?.0.remove("token")
    })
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
