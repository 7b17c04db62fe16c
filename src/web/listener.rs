//! Accepts HTTP connections, within limits on their number, their headers and their time.

use std::collections::HashMap;
use std::net::IpAddr;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{Id, JoinSet};
use tokio::time::{sleep, timeout};

use crate::base::network_of;

const MAX_HEADER_BYTES: usize = 16 * 1024;
/// For the next request's headers, so it also ends a connection that is idle.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// Ends a connection that reads its replies too slowly. Any other is closed between two requests.
const MAX_LIFETIME: Duration = Duration::from_secs(120);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(20);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
pub struct ConnectionLimits {
    pub in_all: usize,
    pub per_address: usize,
    /// It speaks for many, and may have any share.
    pub proxy: Option<IpAddr>,
}

/// Whom a connection is from. Each request has it as an extension.
#[derive(Clone, Copy, Debug)]
pub struct Peer(pub IpAddr);

/// A connection beyond a limit is closed at once.
pub async fn serve(listener: TcpListener, router: Router, limits: ConnectionLimits) {
    let (mut tasks, mut networks) = (JoinSet::new(), HashMap::<Id, IpAddr>::new());
    loop {
        let accepted = listener.accept().await;
        while let Some(ended) = tasks.try_join_next_with_id() {
            networks.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
        }
        let Ok((stream, peer)) = accepted else {
            // The process may be out of descriptors for a moment.
            sleep(ACCEPT_RETRY).await;
            continue;
        };
        let (address, network) = (peer.ip().to_canonical(), network_of(peer.ip()));
        let has_room = networks.len() < limits.in_all
            && (Some(address) == limits.proxy
                || networks.values().filter(|it| **it == network).count() < limits.per_address);
        if has_room {
            let task = tasks.spawn(converse(stream, router.clone(), Peer(address)));
            networks.insert(task.id(), network);
        }
    }
}

async fn converse(stream: TcpStream, router: Router, peer: Peer) {
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_HEADER_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    if timeout(MAX_LIFETIME, &mut connection).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(CLOSE_TIMEOUT, connection).await;
    }
}
