//! The line to the game loop, and the snapshot that all readers share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use tokio::sync::{Mutex, oneshot};

use super::error::{ApiError, ApiResult};
use super::{AdminState, Request};
use crate::server::{AdminCommand, Reply, Status};

/// However many browsers ask, the game loop makes one snapshot in this time.
const SNAPSHOT_LIFETIME: Duration = Duration::from_millis(50);
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct GameHandle {
    pub admin: AdminState,
    latest: Mutex<Option<(Instant, Arc<Status>)>>,
}

impl GameHandle {
    pub fn new(admin: AdminState) -> Self {
        Self { admin, latest: Mutex::default() }
    }

    pub async fn status(&self) -> ApiResult<Arc<Status>> {
        // Held while asking, so that readers who arrive meanwhile share the answer.
        let mut latest = self.latest.lock().await;
        if let Some((_, status)) =
            latest.as_ref().filter(|(taken, _)| taken.elapsed() < SNAPSHOT_LIFETIME)
        {
            return Ok(status.clone());
        }
        let status = Arc::new(self.ask(Request::Status).await?);
        *latest = Some((Instant::now(), status.clone()));
        Ok(status)
    }

    /// Whoever gave an order sees its effect in the next snapshot.
    pub async fn order(&self, order: AdminCommand) -> ApiResult<Reply> {
        let reply = self.ask(|answer| Request::AdminCommand(order, answer)).await??;
        *self.latest.lock().await = None;
        Ok(reply)
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> ApiResult<T> {
        let (sender, answer) = oneshot::channel();
        let exchange = async {
            self.admin.requests.send(request(sender)).await.ok()?;
            answer.await.ok()
        };
        let answer = tokio::time::timeout(TIMEOUT, exchange).await.ok().flatten();
        answer.ok_or_else(|| {
            ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "the game loop does not answer")
        })
    }
}
