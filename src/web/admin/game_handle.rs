//! What the routes are given, and the snapshot that all readers share.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use tokio::sync::Mutex;

use super::CallStream;
use crate::matches::BoundSettings;
use crate::server::{AdminCommand, Reply, Server, Status};
use crate::store::{StoreHandle, random_secret};
use crate::web::error::{ApiError, ApiResult};
use crate::web::lobby::Site;
use crate::web::page_player::PagePlayer;
use crate::web::{Faults, GameLink, Output};

/// However many browsers ask, the game loop makes one snapshot in this time.
const SNAPSHOT_LIFETIME: Duration = Duration::from_millis(50);

/// What the settings' files hold now, checked against the game.
pub struct Loaded {
    /// The game's thread finds the maps built as long as these are held.
    pub settings: Arc<BoundSettings>,
    pub warnings: Vec<String>,
}

/// Reads the files again as the server's start did.
pub type Loader = Arc<dyn Fn() -> anyhow::Result<Loaded> + Send + Sync>;

#[derive(Clone)]
pub struct Tokens {
    pub admin: String,
    /// Opens `/metrics` and nothing else.
    pub metrics: String,
}

pub struct AdminState {
    pub tokens: Tokens,
    pub faults: Faults,
    pub game: GameLink,
    /// A server that keeps nothing has none.
    pub store: Option<StoreHandle>,
    pub lobby: Option<Arc<Site>>,
    pub loader: Option<Loader>,
    /// The folder that `--record` writes to.
    pub recordings: Option<PathBuf>,
    /// What players type after `Fury.exe`.
    pub join_address: String,
    /// Where this machine reaches the game's port.
    pub game_address: SocketAddr,
    /// Ticks that began more than half a period late.
    pub late_ticks: Arc<AtomicU64>,
    pub calls: CallStream,
}

pub type Shared = axum::extract::State<Arc<GameHandle>>;

pub struct GameHandle {
    pub admin: AdminState,
    /// Tells this run of the server from others, whose ids mean other things.
    pub run: String,
    pub player: Mutex<Option<PagePlayer>>,
    latest: Mutex<Option<(Instant, Arc<Status>)>>,
}

impl GameHandle {
    pub fn new(admin: AdminState) -> Self {
        Self { admin, run: random_secret(), player: Mutex::default(), latest: Mutex::default() }
    }

    pub async fn status(&self) -> ApiResult<Arc<Status>> {
        // Held while asking, so that readers who arrive meanwhile share the answer.
        let mut latest = self.latest.lock().await;
        if let Some((_, status)) =
            latest.as_ref().filter(|(taken, _)| taken.elapsed() < SNAPSHOT_LIFETIME)
        {
            return Ok(status.clone());
        }
        let status = Arc::new(self.query(Server::status).await?);
        *latest = Some((Instant::now(), status.clone()));
        Ok(status)
    }

    pub fn faults(&self) -> BTreeMap<Output, String> {
        let mut all = self.admin.faults.all();
        let of_store = self.admin.store.as_ref().and_then(StoreHandle::fault);
        all.extend(of_store.map(|error| (Output::Database, error.to_string())));
        all
    }

    pub async fn query<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Server) -> T + Send + 'static,
    ) -> ApiResult<T> {
        self.admin.game.query(read).await
    }

    /// For a route that replies with nothing.
    pub async fn execute(&self, command: AdminCommand) -> ApiResult {
        self.command(command).await.map(|_| StatusCode::NO_CONTENT.into_response())
    }

    /// Whoever gave a command sees its effect in the next snapshot.
    pub async fn command(&self, command: AdminCommand) -> ApiResult<Reply> {
        let reply = self.admin.game.command(command).await?;
        self.forget_status().await;
        Ok(reply)
    }

    pub async fn forget_status(&self) {
        *self.latest.lock().await = None;
    }

    pub fn lobby(&self) -> ApiResult<&Arc<Site>> {
        self.admin.lobby.as_ref().ok_or_else(|| {
            ApiError::conflict(
                "the lobby is off; start the server with --lobby 0.0.0.0:7778, or set `lobby` in its config",
            )
        })
    }
}
