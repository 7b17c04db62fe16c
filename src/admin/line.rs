//! The line to the game loop, and the snapshot that all readers share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use tokio::sync::{Mutex, oneshot};

use super::fault::{Answer, Fault};
use super::{Desk, Request};
use crate::server::{Order, Reply, Status};

/// However many browsers ask, the game loop makes one snapshot in this time.
const FRESH: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Line {
    pub desk: Desk,
    latest: Mutex<Option<(Instant, Arc<Status>)>>,
}

impl Line {
    pub fn new(desk: Desk) -> Self {
        Self { desk, latest: Mutex::default() }
    }

    pub async fn status(&self) -> Answer<Arc<Status>> {
        // Held while asking, so that readers who arrive meanwhile share the answer.
        let mut latest = self.latest.lock().await;
        if let Some((_, status)) = latest.as_ref().filter(|(taken, _)| taken.elapsed() < FRESH) {
            return Ok(status.clone());
        }
        let status = Arc::new(self.ask(Request::Status).await?);
        *latest = Some((Instant::now(), status.clone()));
        Ok(status)
    }

    /// Whoever gave an order sees its effect in the next snapshot.
    pub async fn order(&self, order: Order) -> Answer<Reply> {
        let reply = self.ask(|answer| Request::Order(order, answer)).await??;
        *self.latest.lock().await = None;
        Ok(reply)
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> Answer<T> {
        let (sender, answer) = oneshot::channel();
        let exchange = async {
            self.desk.requests.send(request(sender)).await.ok()?;
            answer.await.ok()
        };
        let answer = tokio::time::timeout(PATIENCE, exchange).await.ok().flatten();
        answer.ok_or_else(|| {
            Fault::new(StatusCode::SERVICE_UNAVAILABLE, "the game loop does not answer")
        })
    }
}
