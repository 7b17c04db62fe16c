//! Opens the TCP ports, and gives each a thread.

use std::io::ErrorKind;
use std::net::TcpListener;

use anyhow::{Context, Result, anyhow};
use socket2::Type;
use tokio::runtime::Builder;

use super::address::{resolve, socket_for};
use crate::base::Endpoint;
use crate::settings::config::{AdminAddress, Config};

const BACKLOG: i32 = 1024;

pub fn listen(endpoint: &Endpoint) -> Result<TcpListener> {
    let address = resolve(endpoint)?;
    let open = || -> std::io::Result<_> {
        let socket = socket_for(address, Type::STREAM)?;
        // A restart need not wait for the old connections. On Windows it would share the port.
        socket.set_reuse_address(cfg!(unix))?;
        socket.bind(&address.into())?;
        socket.listen(BACKLOG).map(|()| socket.into())
    };
    open().map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("TCP port {} is already in use", address.port()),
        _ => anyhow!("cannot listen on {address}: {error}"),
    })
}

/// A port that nobody has asked for may be taken without stopping the game.
pub fn listen_for_admin(config: &Config, game_port: u16) -> Result<Option<TcpListener>> {
    match &config.admin {
        AdminAddress::Off => Ok(None),
        AdminAddress::At(address) => {
            listen(address).map(Some).context("the admin page cannot start")
        }
        // The system has chosen the game's port, and has not looked at TCP for that.
        AdminAddress::Default if config.bind.port == Some(0) => {
            let same = listen(&Endpoint::loopback(game_port));
            same.or_else(|_| listen(&Endpoint::loopback(0))).map(Some)
        }
        AdminAddress::Default => {
            let warn = |reason: &anyhow::Error| {
                tracing::warn!(
                    "the game runs without its admin page: {reason}. Choose another with --admin 127.0.0.1:PORT"
                );
            };
            Ok(listen(&Endpoint::loopback(game_port)).inspect_err(warn).ok())
        }
    }
}

pub fn spawn(
    name: &str,
    listener: TcpListener,
    serve: impl AsyncFnOnce(tokio::net::TcpListener) + Send + 'static,
) -> Result<()> {
    let start = || -> std::io::Result<()> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        std::thread::Builder::new()
            .name(name.into())
            .spawn(move || runtime.block_on(serve(listener)))
            .map(drop)
    };
    start().with_context(|| format!("cannot start the {name} page"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_on_any_port_has_its_page_though_that_number_is_taken_for_tcp() {
        let taken = listen(&Endpoint::loopback(0)).unwrap();
        let game_port = taken.local_addr().unwrap().port();
        let on_port = |port| Config { bind: Endpoint::loopback(port), ..Config::default() };
        assert!(listen_for_admin(&on_port(0), game_port).unwrap().is_some());
        assert!(listen_for_admin(&on_port(game_port), game_port).unwrap().is_none());
    }
}
