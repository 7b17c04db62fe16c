//! How a web thread reaches the game loop, so that a slow browser never slows a tick.

use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{mpsc, oneshot};

use super::error::{ApiError, ApiResult};
use crate::matches::CommandError;
use crate::server::{AdminCommand, Reply, Server};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Answered by the game loop, between ticks.
pub enum Request {
    Query(Box<dyn FnOnce(&Server) + Send>),
    Command(AdminCommand, oneshot::Sender<Result<Reply, CommandError>>),
}

#[derive(Clone, Debug)]
pub struct GameLink(pub mpsc::Sender<Request>);

impl GameLink {
    pub async fn query<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Server) -> T + Send + 'static,
    ) -> ApiResult<T> {
        // A caller that has gone away needs no answer.
        self.ask(|answer| Request::Query(Box::new(|server| drop(answer.send(read(server)))))).await
    }

    /// What the command gives the store to write is in its backlog by the time of the reply.
    pub async fn command(&self, command: AdminCommand) -> ApiResult<Reply> {
        Ok(self.ask(|answer| Request::Command(command, answer)).await??)
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> ApiResult<T> {
        let (sender, answer) = oneshot::channel();
        let exchange = async {
            self.0.send(request(sender)).await.ok()?;
            answer.await.ok()
        };
        let answer = tokio::time::timeout(TIMEOUT, exchange).await.ok().flatten();
        answer.ok_or_else(|| {
            ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "the game loop does not answer")
        })
    }
}
