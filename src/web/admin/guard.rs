//! Who may ask: the token keeps out other users, and Host and Origin keep out other web sites.

use std::collections::HashMap;
use std::net::IpAddr;

use axum::Extension;
use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use subtle::ConstantTimeEq;

use super::game_handle::Shared;
use crate::base::text::same;
use crate::web::error::{ApiError, ApiResult};
use crate::web::headers;
use crate::web::listener::Peer;

/// With it, a page says which run of the server it is showing.
const RUN_HEADER: &str = "furyd-run";

pub async fn check_host_and_origin(
    State(game): Shared,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> ApiResult {
    let host = headers::host(request.headers());
    if !is_own_host(host, peer.called, &game.admin.join_address) {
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
fn is_own_host(host: &str, called: Option<IpAddr>, join_address: &str) -> bool {
    let Some(name) = headers::host_name(host) else { return false };
    let address = name.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    same(&name, "localhost")
        || address.is_some_and(|address| address.is_loopback() || Some(address) == called)
        || headers::host_name(join_address).is_some_and(|own| same(&own, &name))
}

pub async fn require_token(
    State(game): Shared,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> ApiResult {
    let (given, tokens) = (token_of(&request).unwrap_or_default(), &game.admin.tokens);
    let is =
        |token: &str| !given.is_empty() && bool::from(given.as_bytes().ct_eq(token.as_bytes()));
    if is(&tokens.admin) {
        peer.trust();
    } else if !is(&tokens.metrics) {
        let reason =
            "the token is missing or wrong; it is in the file admin-token in the state folder";
        return Err(ApiError::new(StatusCode::UNAUTHORIZED, reason));
    } else if request.uri().path() != "/metrics" {
        return Err(ApiError::forbidden("the metrics token opens only /metrics"));
    }
    if request.headers().get(RUN_HEADER).is_some_and(|run| *run != game.run) {
        return Err(ApiError::conflict("the server has been restarted since; look again"));
    }
    Ok(next.run(request).await)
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
        let called = Some([192, 0, 2, 5].into());
        let is_own = |host| is_own_host(host, called, "fury.example:7777");
        for host in ["LocalHost", "127.0.0.2:80", "[::1]:9", "192.0.2.5:7777", "Fury.example:1"] {
            assert!(is_own(host), "{host}");
        }
        for host in ["", "192.0.2.6", "localhost.example", "a@localhost", "127.0.0.1.example", "["]
        {
            assert!(!is_own(host), "{host}");
        }
    }
}
