//! How a web thread reaches the game loop, so that a slow browser never slows a tick.

use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{mpsc, oneshot};

use super::error::{ApiError, ApiResult};
use crate::mirror::CommandError;
use crate::server::{AdminCommand, Reply, Server};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Answered by the game loop, between ticks.
pub enum Request {
    Query(Box<dyn FnOnce(&Server) + Send>),
    Command(AdminCommand, oneshot::Sender<Result<Reply, CommandError>>),
    /// Answered once the bans and mutes are on the disk, or with why they are not.
    SaveState(oneshot::Sender<Result<(), String>>),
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

    pub async fn save_state(&self) -> ApiResult<()> {
        let outcome = self.ask(Request::SaveState).await;
        outcome
            .unwrap_or_else(|_| Err("the disk does not keep up".into()))
            .map_err(ApiError::unstored)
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
