//! Accepts HTTP connections, within limits on their number, their headers and their time.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::tls;
use crate::base::{AddressRange, network_of};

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
    pub proxy: Option<AddressRange>,
    pub when_full: WhenFull,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhenFull {
    CloseNewest,
    /// So that idle connections cannot shut out someone who has the token.
    CloseOldestUntrusted,
}

/// The connection that a request came on. Each request has it as an extension.
#[derive(Clone, Debug)]
pub struct Peer {
    pub address: IpAddr,
    /// The address that it called. A wildcard listener has several.
    pub called: Option<IpAddr>,
    is_trusted: Arc<AtomicBool>,
}

impl Peer {
    pub fn new(address: IpAddr, called: Option<IpAddr>) -> Self {
        Self { address, called, is_trusted: Arc::default() }
    }

    /// From now on the connection may last, as a stream of events or a download must.
    pub fn trust(&self) {
        self.is_trusted.store(true, Ordering::Relaxed);
    }

    fn is_trusted(&self) -> bool {
        self.is_trusted.load(Ordering::Relaxed)
    }
}

pub async fn serve(
    listener: TcpListener,
    router: Router,
    limits: ConnectionLimits,
    tls: Option<TlsAcceptor>,
) {
    // Oldest first.
    let mut open: Vec<(Peer, JoinHandle<()>)> = Vec::new();
    loop {
        let Ok((stream, from)) = listener.accept().await else {
            // The process may be out of descriptors for a moment.
            sleep(ACCEPT_RETRY).await;
            continue;
        };
        open.retain(|(_, task)| !task.is_finished());
        if limits.when_full == WhenFull::CloseOldestUntrusted
            && open.len() >= limits.in_all
            && let Some(oldest) = open.iter().position(|(peer, _)| !peer.is_trusted())
        {
            let (_, task) = open.remove(oldest);
            task.abort();
            let _ = task.await;
        }
        let address = from.ip().to_canonical();
        let neighbours =
            open.iter().filter(|(it, _)| network_of(it.address) == network_of(address));
        let is_proxy = limits.proxy.is_some_and(|it| it.contains(address));
        if open.len() < limits.in_all && (is_proxy || neighbours.count() < limits.per_address) {
            let called = stream.local_addr().ok().map(|it| it.ip().to_canonical());
            let peer = Peer::new(address, called);
            let task = tokio::spawn(greet(stream, router.clone(), peer.clone(), tls.clone()));
            open.push((peer, task));
        }
    }
}

async fn greet(stream: TcpStream, router: Router, peer: Peer, tls: Option<TlsAcceptor>) {
    let _ = stream.set_nodelay(true);
    let Some(acceptor) = tls else { return converse(stream, router, peer).await };
    match timeout(HEADER_TIMEOUT, tls::begins_handshake(&stream)).await {
        Ok(Ok(true)) => {
            if let Ok(Ok(secured)) = timeout(HEADER_TIMEOUT, acceptor.accept(stream)).await {
                converse(secured, router, peer).await;
            }
        }
        Ok(Ok(false)) => converse(stream, tls::plain_http_router(), peer).await,
        _ => {}
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, router: Router, peer: Peer) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer.clone());
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_HEADER_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    while timeout(MAX_LIFETIME, &mut connection).await.is_err() {
        if !peer.is_trusted() {
            connection.as_mut().graceful_shutdown();
            return drop(timeout(CLOSE_TIMEOUT, connection).await);
        }
    }
}
