//! Tries what a start needs of this machine, without changing it or getting in a running server's way.

use std::io::{ErrorKind, Write};
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result};

use super::address::resolve;
use super::certificate::Certificate;
use super::{database, files, socket, state};
use crate::settings::config::{AdminAddress, Config};

pub fn run(config: &Config) -> Result<()> {
    let admin = if let AdminAddress::At(address) = &config.admin { Some(address) } else { None };
    for endpoint in [Some(&config.bind), admin, config.lobby.bind.as_ref()].into_iter().flatten() {
        // The port itself may be a running server's.
        socket::bind(SocketAddr::new(resolve(endpoint)?.ip(), 0))?;
    }
    for folder in config.record.iter().chain([&config.state]) {
        check_writable(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    }
    if let Some(lobby) = &config.lobby.bind
        && config.lobby.needs_tls(resolve(lobby)?.ip())
    {
        Certificate::check(&config.lobby, &config.state)?;
    }
    state::load(&config.state)?;
    state::check_tokens(&config.state)?;
    database::check(&config.state)
}

fn check_writable(folder: &Path) -> std::io::Result<()> {
    match tempfile::tempfile_in(files::nearest_existing(folder))
        .and_then(|mut file| file.write_all(&[0]))
    {
        // A server that has run here before can start on a full disk.
        Err(error) if error.kind() == ErrorKind::StorageFull && folder.exists() => Ok(()),
        outcome => outcome,
    }
}
