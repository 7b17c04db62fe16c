//! The table of routes.

use std::sync::Arc;
use std::time::Duration;

use axum::routing::{delete, get, post, put};
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use super::site::Site;
use super::{browser, characters, driver, guard, members, parties, results, sign_ins};
use crate::web::assets::{self, Files, page_files};
use crate::web::error::with_refusals;
use crate::web::headers;
use crate::web::listener::{self, ConnectionLimits, WhenFull};

const FIRST_STEP_RETRY: Duration = Duration::from_millis(200);
const PAGE: Files = page_files![
    "ability-picker.js",
    "account.js",
    "api.js",
    "bag.js",
    "career.js",
    "characters.js",
    "describe.js",
    "device.js",
    "game-view.js",
    "game.js",
    "hotbar-editor.js",
    "index.html",
    "leaderboard.js",
    "links.js",
    "lobby.css",
    "lobby.js",
    "look.js",
    "map-choice.js",
    "party.js",
    "results.js",
    "seat.js",
    "store.js",
    "tabs.js",
    "welcome.js",
    "widgets.js"
];

pub async fn serve(listener: TcpListener, site: Arc<Site>, tls: Option<TlsAcceptor>) {
    let config = site.catalog().settings.config.lobby.clone();
    let limits = ConnectionLimits {
        in_all: config.connections,
        per_address: config.connections_per_address,
        proxy: config.proxy,
        when_full: WhenFull::CloseNewest,
    };
    // Nobody is answered before the lobby knows who has a seat from the last run.
    while driver::step(&site).await.is_err() {
        tokio::time::sleep(FIRST_STEP_RETRY).await;
    }
    tokio::spawn(driver::run(site.clone()));
    listener::serve(listener, router(site), limits, tls).await;
}

/// `docs/lobby-api.md` describes each route.
pub fn router(site: Arc<Site>) -> Router {
    let api = Router::new()
        .route("/api/about", get(members::about))
        .route("/api/members", post(members::sign_up))
        .route("/api/members/{name}", get(results::career))
        .route("/api/invitations/check", post(members::check_invitation))
        .route("/api/account/name", put(members::rename))
        .route("/api/account/delete", post(members::delete))
        .route("/api/sign-ins", get(sign_ins::list).post(sign_ins::add))
        .route("/api/sign-ins/current", delete(sign_ins::sign_out))
        .route("/api/sign-ins/{id}", delete(sign_ins::revoke))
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
