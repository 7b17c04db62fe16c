//! Opens the lobby's port, and works out by which address members reach it.

use std::net::{SocketAddr, TcpListener};
use std::path::Path;

use anyhow::Result;
use tokio_rustls::TlsAcceptor;

use super::address::for_others;
use super::certificate::Certificate;
use super::web_threads;
use crate::base::Endpoint;
use crate::lobby::Addresses;
use crate::settings::config::{Config, SiteUrl};

pub(super) struct LobbyPort {
    pub listener: TcpListener,
    pub tls: Option<TlsAcceptor>,
    pub addresses: Addresses,
}

impl LobbyPort {
    /// `game` is the address of the game's socket.
    pub fn open(bind: &Endpoint, config: &Config, game: SocketAddr, state: &Path) -> Result<Self> {
        let listener = web_threads::listen(bind)?;
        let address = listener.local_addr()?;
        let game = for_others(game, config.public_address.as_ref());
        // The game's own host name will do, unless the lobby listens on one address alone.
        let authority = if address.ip().is_unspecified() {
            Endpoint { port: Some(address.port()), ..game.clone() }.to_string()
        } else {
            address.to_string()
        };
        let mut url = match &config.lobby.url {
            Some(url) => url.clone(),
            None => SiteUrl::try_from(format!("http://{authority}")).map_err(anyhow::Error::msg)?,
        };
        let mut certificate = None;
        if config.lobby.needs_tls(address.ip()) {
            if config.lobby.url.is_some() && url != url.secured() {
                tracing::warn!(
                    "the lobby serves HTTPS, so its links begin with {}; write that in `lobby.url`",
                    url.secured().text()
                );
            }
            url = url.secured();
            certificate = Some(Certificate::open(&config.lobby, state, url.host_name())?);
        }
        let fingerprint = certificate.as_ref().and_then(|own| own.fingerprint.clone());
        Ok(Self {
            listener,
            tls: certificate.map(|certificate| certificate.acceptor),
            addresses: Addresses { game: game.to_string(), lobby: url.into(), fingerprint },
        })
    }
}
