//! The table of routes.

use std::sync::Arc;

use axum::routing::{delete, get, post, put};
use axum::{Router, middleware};
use tokio::net::TcpListener;

use super::site::Site;
use super::{browser, characters, driver, guard, members, parties, results};
use crate::web::assets::{self, Files, page_files};
use crate::web::error::with_refusals;
use crate::web::headers;
use crate::web::listener::{self, ConnectionLimits, WhenFull};

const PAGE: Files = page_files![
    "account.js",
    "api.js",
    "bag.js",
    "characters.js",
    "describe.js",
    "game-input.js",
    "game-view.js",
    "game.js",
    "hotbar-editor.js",
    "index.html",
    "links.js",
    "lobby.css",
    "lobby.js",
    "party.js",
    "results.js",
    "seat.js",
    "store.js",
    "tabs.js",
    "welcome.js",
    "widgets.js"
];

pub async fn serve(listener: TcpListener, site: Site) {
    let (config, site) = (site.catalog().settings.config.lobby.clone(), Arc::new(site));
    let limits = ConnectionLimits {
        in_all: config.connections,
        per_address: config.connections_per_address,
        proxy: config.proxy,
        when_full: WhenFull::CloseNewest,
    };
    tokio::spawn(driver::run(site.clone()));
    listener::serve(listener, router(site), limits).await;
}

/// `docs/lobby-api.md` describes each route.
pub fn router(site: Arc<Site>) -> Router {
    let api = Router::new()
        .route("/api/about", get(members::about))
        .route("/api/members", post(members::sign_up))
        .route("/api/sign-ins", get(members::sign_ins).post(members::add_sign_in))
        .route("/api/sign-ins/{id}", delete(members::revoke_sign_in))
        .route("/api/state", get(parties::state))
        .route("/api/seat", get(parties::seat))
        .route("/api/party/link", post(parties::make_link))
        .route("/api/party/join", post(parties::join))
        .route("/api/party/leave", post(parties::leave))
        .route("/api/party/remove", post(parties::remove))
        .route("/api/party/choice", put(parties::choose))
        .route("/api/party/ready", put(parties::set_ready))
        .route("/api/match/leave", post(parties::leave_match))
        .route("/api/match/rejoin", post(parties::rejoin))
        .route("/api/catalog", get(characters::catalog))
        .route("/api/characters", get(characters::list).post(characters::add))
        .route("/api/characters/{id}", delete(characters::delete))
        .route("/api/characters/{id}/choose", post(characters::choose))
        .route("/api/characters/{id}/changes", post(characters::change))
        .route("/api/results", get(results::list))
        .route("/api/leaderboard", get(results::leaderboard))
        .route("/api/play", post(browser::join))
        .route("/api/play/input", post(browser::input))
        .route("/api/maps/{name}", get(browser::map));
    with_refusals(api)
        .layer(middleware::from_fn_with_state(site.clone(), guard::refuse_other_sites))
        .merge(assets::router(PAGE))
        .layer(middleware::from_fn_with_state(site.clone(), guard::limit_requests))
        .layer(middleware::map_response(headers::add_security_headers))
        .with_state(site)
}
