//! The HTTP API and the live page. They run on their own thread and reach the game only by
//! [`Request`], so a slow browser never slows a tick.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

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

pub async fn serve(listener: TcpListener, _desk: Desk) -> std::io::Result<()> {
    axum::serve(listener, axum::Router::new()).await
}
