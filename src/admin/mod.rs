//! The HTTP API and the live page. They run on their own thread and reach the game only by
//! [`Request`], so a slow browser never slows a tick.

mod actions;
mod assets;
mod extract;
mod fault;
mod guard;
mod line;
mod metrics;
mod recordings;
mod reservations;
mod views;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

use self::fault::Fault;
use self::line::Line;
use crate::game::Rulebook;
use crate::server::{Order, OrderError, Reply, Status};

/// Answered by the game loop, between ticks.
#[derive(Debug)]
pub enum Request {
    Status(oneshot::Sender<Status>),
    Order(Order, oneshot::Sender<Result<Reply, OrderError>>),
}

#[derive(Debug)]
pub struct Desk {
    pub token: String,
    pub requests: mpsc::Sender<Request>,
    pub rules: Arc<Rulebook>,
    /// The folder that `--record` writes to.
    pub recordings: Option<PathBuf>,
    /// What players type after `Fury.exe`.
    pub join_address: String,
    /// Ticks that began more than half a period late.
    pub late_ticks: Arc<AtomicU64>,
}

type Shared = axum::extract::State<Arc<Line>>;

pub async fn serve(listener: TcpListener, desk: Desk) -> std::io::Result<()> {
    let router = router(Arc::new(Line::new(desk)));
    axum::serve(listener, router.into_make_service_with_connect_info::<guard::Reached>()).await
}

/// `docs/api.md` describes each route.
fn router(line: Arc<Line>) -> Router {
    let api = Router::new()
        .route("/api/status", get(views::status))
        .route("/api/matches", get(views::matches))
        .route("/api/matches/{id}", get(views::one_match))
        .route("/api/matches/{id}/bots", post(actions::add_bot))
        .route("/api/matches/{id}/seats/{seat}", delete(actions::release))
        .route("/api/matches/{id}/start", post(actions::start))
        .route("/api/matches/{id}/end", post(actions::end))
        .route("/api/matches/{id}/set", post(actions::set))
        .route("/api/matches/{id}/call", post(actions::call))
        .route("/api/reservations", post(reservations::reserve))
        .route("/api/connections", get(views::connections))
        .route("/api/connections/{id}/kick", post(actions::kick))
        .route("/api/bans", get(views::bans).post(actions::ban))
        .route("/api/bans/{address}", delete(actions::unban))
        .route("/api/announcements", post(actions::announce))
        .route("/api/maps", get(views::maps))
        .route("/api/maps/{name}", get(views::markers))
        .route("/api/recordings", get(recordings::list))
        .route("/api/recordings/{name}", get(recordings::download))
        .route("/metrics", get(metrics::scrape))
        .fallback(async || Fault::not_found("there is no such route"))
        .method_not_allowed_fallback(async || {
            Fault::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
        .layer(DefaultBodyLimit::max(extract::MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(line.clone(), guard::require_token));
    api.merge(assets::router())
        .layer(middleware::from_fn_with_state(line.clone(), guard::refuse_foreigners))
        .layer(middleware::map_response(guard::harden))
        .with_state(line)
}
