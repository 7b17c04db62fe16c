//! The table of routes.

use std::sync::Arc;

use axum::routing::{delete, get, post, put};
use axum::{Router, middleware};
use tokio::net::TcpListener;

use super::game_handle::{AdminState, GameHandle};
use super::{
    actions, actors, events, guard, invitations, members, metrics, play, players, recordings,
    reload, reservations, restrictions, views,
};
use crate::web::assets::{self, Files, page_files};
use crate::web::error::with_refusals;
use crate::web::headers;
use crate::web::listener::{self, ConnectionLimits, WhenFull};

const MAX_CONNECTIONS: usize = 128;
const LIMITS: ConnectionLimits = ConnectionLimits {
    in_all: MAX_CONNECTIONS,
    per_address: MAX_CONNECTIONS,
    proxy: None,
    when_full: WhenFull::CloseOldestUntrusted,
};

const PAGE: Files = page_files![
    "admin.css",
    "api.js",
    "call.js",
    "chat.js",
    "commands.js",
    "connections.js",
    "health.js",
    "index.html",
    "inspector.css",
    "inspector.js",
    "invitations.js",
    "main.js",
    "matches.js",
    "members.js",
    "panels.js",
    "play.js",
    "prompts.js",
    "reload.js",
    "reserve.js",
    "restrictions.js",
    "seats.js",
    "share.js",
    "taps.js",
    "values.js",
    "watch.js"
];

pub async fn serve(listener: TcpListener, admin: AdminState) {
    let router = router(Arc::new(GameHandle::new(admin)));
    listener::serve(listener, router, LIMITS, None).await;
}

/// `docs/api.md` describes each route.
pub fn router(game: Arc<GameHandle>) -> Router {
    let api = Router::new()
        .route("/api/status", get(views::status))
        .route("/api/matches", get(views::matches))
        .route("/api/matches/{id}", get(views::one_match))
        .route("/api/matches/{id}/bots", post(actions::add_bot))
        .route("/api/matches/{id}/seats/{seat}", delete(actions::release))
        .route("/api/matches/{id}/seats/{seat}/line", get(reservations::line))
        .route("/api/matches/{id}/start", post(actions::start))
        .route("/api/matches/{id}/end", post(actions::end))
        .route("/api/matches/{id}/actors", get(actors::list).post(actors::spawn))
        .route("/api/matches/{id}/actors/{actor}", get(actors::read).delete(actors::destroy))
        .route("/api/matches/{id}/set", post(actors::set))
        .route("/api/matches/{id}/call", post(actors::call))
        .route("/api/matches/{id}/teleport", post(actors::teleport))
        .route("/api/matches/{id}/show", post(actors::show))
        .route("/api/play", get(play::view).post(play::join).delete(play::leave))
        .route("/api/play/input", post(play::input))
        .route("/api/events", get(events::stream))
        .route("/api/reservations", post(reservations::reserve))
        .route(
            "/api/invitations",
            get(invitations::list).post(invitations::invite).delete(invitations::revoke_all),
        )
        .route("/api/invitations/{id}", delete(invitations::revoke))
        .route("/api/players", get(players::list))
        .route("/api/results", get(views::results))
        .route("/api/members", get(members::list))
        .route("/api/members/{name}", delete(members::remove))
        .route("/api/members/{name}/name", put(members::rename))
        .route("/api/members/{name}/characters/{id}/name", put(members::rename_character))
        .route(
            "/api/members/{name}/suspension",
            put(members::suspend).delete(members::lift_suspension),
        )
        .route(
            "/api/members/{name}/sign-ins",
            post(members::add_sign_in).delete(members::revoke_sign_ins),
        )
        .route("/api/connections", get(views::connections))
        .route("/api/connections/{id}/kick", post(actions::kick))
        .route("/api/bans", get(restrictions::bans).post(restrictions::ban))
        .route("/api/bans/{*address}", delete(restrictions::unban))
        .route("/api/mutes", get(restrictions::mutes).post(restrictions::mute))
        .route("/api/mutes/{*address}", delete(restrictions::unmute))
        .route("/api/drain", post(actions::drain).delete(actions::cancel_drain))
        .route("/api/announcements", post(actions::announce))
        .route("/api/reload", post(reload::reload))
        .route("/api/maps", get(views::maps))
        .route("/api/maps/{name}", get(views::markers))
        .route("/api/recordings", get(recordings::list))
        .route("/api/recordings/{name}", get(recordings::download))
        .route("/metrics", get(metrics::scrape));
    let api = with_refusals(api)
        .layer(middleware::from_fn_with_state(game.clone(), guard::require_token));
    api.merge(assets::router(PAGE))
        .layer(middleware::from_fn_with_state(game.clone(), guard::check_host_and_origin))
        .route("/health", get(views::health))
        .layer(middleware::map_response(headers::add_security_headers))
        .with_state(game)
}
