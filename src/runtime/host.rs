//! Opens a server's ports and files, and runs it until it is told to stop.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use tokio::runtime::Builder;
use tokio::sync::{mpsc, oneshot};

use super::clock::Clock;
use super::game_loop::{GameLoop, LoopState};
use super::probing::Probing;
use super::recording::Recording;
use super::report::Reporter;
use super::socket::{self, Socket};
use super::{files, state};
use crate::capture::RecordingInfo;
use crate::connection::PersistentState;
use crate::matches::BoundSettings;
use crate::server::Server;
use crate::settings::config::AdminAddress;
use crate::web::admin::{self, AdminState, CallStream, Loader};

/// Admin requests that may wait for the game loop.
const REQUEST_QUEUE: usize = 16;

pub enum Stop {
    /// Ctrl-C, SIGTERM, or the console window closing.
    OnSignal,
    When(oneshot::Receiver<()>),
}

pub struct Host {
    pub settings: Arc<BoundSettings>,
    pub address: SocketAddr,
    pub token: String,
    /// Without one, the settings cannot be reloaded.
    pub loader: Option<Loader>,
    pub probing: Option<Probing>,
    socket: UdpSocket,
    listener: Option<TcpListener>,
    /// Without a folder, nothing is kept.
    state_folder: Option<PathBuf>,
    state: PersistentState,
}

impl Host {
    pub fn open(settings: Arc<BoundSettings>, state_folder: Option<PathBuf>) -> Result<Self> {
        let state = state_folder.as_deref().map(state::load).transpose()?.unwrap_or_default();
        let token = state_folder.as_deref().map_or_else(state::random_token, state::admin_token)?;
        let socket = socket::bind(settings.config.bind)?;
        let address = socket.local_addr()?;
        let listener = listen(settings.config.admin, address.port())?;
        let host = Self {
            settings,
            address,
            token,
            loader: None,
            probing: None,
            socket,
            listener,
            state_folder,
            state,
        };
        match (&host.state_folder, host.admin_address()) {
            (Some(folder), Some(admin)) => {
                files::replace(&folder.join(state::ADMIN_ADDRESS), &admin.to_string())?
            }
            // A stale address would send the token to whatever has that port now.
            (Some(folder), None) => drop(std::fs::remove_file(folder.join(state::ADMIN_ADDRESS))),
            (None, _) => {}
        }
        Ok(host)
    }

    /// Where this machine reaches the page.
    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.listener.as_ref()?.local_addr().ok().map(from_here)
    }

    /// What players type after the game's name.
    pub fn join_address(&self) -> String {
        let port = self.address.port();
        match &self.settings.config.public_address {
            Some(public) if let Ok(ip) = public.parse::<IpAddr>() => {
                SocketAddr::new(ip, port).to_string()
            }
            Some(public)
                if public.rsplit_once(':').is_some_and(|(_, it)| it.parse::<u16>().is_ok()) =>
            {
                public.clone()
            }
            Some(public) => format!("{public}:{port}"),
            None if self.address.ip().is_unspecified()
                && let Some(ip) = address_on_the_network() =>
            {
                format!("{ip}:{port}")
            }
            None => from_here(self.address).to_string(),
        }
    }

    /// Calls `on_ready` once a signal would be handled and the recording has begun.
    pub fn run(mut self, stop: Stop, on_ready: impl FnOnce(&Self)) -> Result<()> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let _context = runtime.enter();
        let signal = matches!(stop, Stop::OnSignal).then(signal).transpose()?;
        let (settings, clock) = (self.settings.clone(), Clock::start());
        let seed = settings.config.seed.unwrap_or_else(|| getrandom::u64().unwrap_or_default());
        let info = RecordingInfo {
            settings: settings.clone(),
            server: self.address,
            started: clock.started_on_the_wall,
            seed,
        };
        let max_bytes = u64::from(settings.config.record_megabytes) << 20;
        let record = |folder| Recording::start(folder, max_bytes, info, &self.state);
        let recording = settings.config.record.as_deref().map(record).transpose()?;
        on_ready(&self);
        let (requests, inbox) = mpsc::channel(REQUEST_QUEUE);
        let (late_ticks, calls) = (Arc::default(), CallStream::default());
        if let Some(listener) = self.listener.take() {
            let (token, join_address, recordings) =
                (self.token.clone(), self.join_address(), settings.config.record.clone());
            let late_ticks = Arc::clone(&late_ticks);
            serve_admin(
                listener,
                AdminState {
                    token,
                    requests,
                    loader: self.loader.take(),
                    recordings,
                    join_address,
                    game_address: from_here(self.address),
                    late_ticks,
                    calls: calls.clone(),
                },
            )?;
        }
        let game_loop = GameLoop {
            socket: Socket::new(self.socket, settings.profile.wire.max_datagram.into())?,
            saver: self.state_folder.map(|folder| state::Saver::start(folder, self.state.clone())),
            server: Server::new(settings.clone(), self.state, seed),
            reporter: Reporter::new(&settings),
            probing: self.probing,
            state: LoopState::default(),
            calls,
            clock,
            recording,
            late_ticks,
        };
        runtime.block_on(game_loop.run(inbox, async {
            match (stop, signal) {
                (Stop::When(told), _) => drop(told.await),
                (_, Some(signal)) => signal.await,
                (Stop::OnSignal, None) => {}
            }
        }))
    }
}

/// A home network's address before any other, as virtual adapters and VPNs add theirs.
fn address_on_the_network() -> Option<Ipv4Addr> {
    let own =
        if_addrs::get_if_addrs().ok()?.into_iter().filter_map(|interface| match interface.ip() {
            IpAddr::V4(ip) if !ip.is_loopback() && !ip.is_link_local() => Some(ip),
            _ => None,
        });
    own.min_by_key(|ip| ip.octets()[..2] != [192, 168])
}

fn from_here(address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(ip) if ip.is_unspecified() => (Ipv6Addr::LOCALHOST, address.port()).into(),
        _ => address,
    }
}

fn listen(wanted: AdminAddress, game_port: u16) -> Result<Option<TcpListener>> {
    let address = match wanted {
        AdminAddress::Off => return Ok(None),
        AdminAddress::Default => (Ipv4Addr::LOCALHOST, game_port).into(),
        AdminAddress::At(address) => address,
    };
    let reason = match TcpListener::bind(address) {
        Ok(listener) => return Ok(Some(listener)),
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            format!("TCP port {} is already in use", address.port())
        }
        Err(error) => format!("cannot listen on {address}: {error}"),
    };
    if wanted != AdminAddress::Default {
        bail!("the admin page cannot start: {reason}");
    }
    tracing::warn!(
        "the game runs without its admin page: {reason}. Choose another with --admin 127.0.0.1:PORT"
    );
    Ok(None)
}

fn serve_admin(listener: TcpListener, admin: AdminState) -> Result<()> {
    listener.set_nonblocking(true)?;
    let serve = async { admin::serve(tokio::net::TcpListener::from_std(listener)?, admin).await };
    let thread = std::thread::Builder::new().name("admin".into()).spawn(move || {
        if let Err(error) =
            Builder::new_current_thread().enable_all().build().and_then(|it| it.block_on(serve))
        {
            tracing::warn!("the admin page has stopped: {error}");
        }
    });
    thread.map(drop).context("cannot start the admin page")
}

#[cfg(unix)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {} _ = terminate.recv() => {} }
    })
}

#[cfg(windows)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut pause, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {} _ = pause.recv() => {} _ = close.recv() => {} }
    })
}
