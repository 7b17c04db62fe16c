//! Opens a server's ports and files, and runs it until it is told to stop.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use anyhow::{Context, Result};
use tokio::runtime::Builder;
use tokio::sync::{mpsc, oneshot};

use super::clock::Clock;
use super::game_loop::{GameLoop, LoopState};
use super::probing::Probing;
use super::recording::Recording;
use super::report::Reporter;
use super::socket::{self, Socket};
use super::storage::Storage;
use super::{files, state, web_threads};
use crate::base::Moment;
use crate::capture::RecordingInfo;
use crate::connection::PersistentState;
use crate::lobby::{Addresses, Catalog, Lobby};
use crate::matches::BoundSettings;
use crate::server::Server;
use crate::store::random_secret;
use crate::web::admin::{self, AdminState, CallStream, Loader};
use crate::web::lobby::Site;
use crate::web::{self, GameLink};

/// Requests of the web threads that may wait for the game loop.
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
    lobby_listener: Option<TcpListener>,
    lobby_url: Option<String>,
    /// Without a folder, nothing is kept.
    state_folder: Option<PathBuf>,
    storage: Option<Storage>,
    state: PersistentState,
}

impl Host {
    pub fn open(settings: Arc<BoundSettings>, state_folder: Option<PathBuf>) -> Result<Self> {
        let state = state_folder.as_deref().map(state::load).transpose()?.unwrap_or_default();
        let token =
            state_folder.as_deref().map_or_else(|| Ok(random_secret()), state::admin_token)?;
        let storage =
            state_folder.as_deref().map(|it| Storage::open(it, &settings.config)).transpose()?;
        let socket = socket::bind(settings.config.bind)?;
        let address = socket.local_addr()?;
        let listener = web_threads::listen_for_admin(settings.config.admin, address.port())?;
        let lobby_listener = settings
            .config
            .lobby
            .bind
            .map(web_threads::listen)
            .transpose()
            .context("the lobby cannot start")?;
        let mut host = Self {
            lobby_listener,
            lobby_url: None,
            storage,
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
        host.lobby_url = host.find_lobby_url();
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

    /// Where members reach the lobby, with no slash at its end.
    pub fn lobby_url(&self) -> Option<&str> {
        self.lobby_url.as_deref()
    }

    /// By the game's own host name, unless the config has a `url` or only this machine can connect.
    fn find_lobby_url(&self) -> Option<String> {
        let address = self.lobby_listener.as_ref()?.local_addr().ok()?;
        let game = self.join_address();
        Some(match (&self.settings.config.lobby.url, game.rsplit_once(':')) {
            (Some(url), _) => url.text().into(),
            (None, Some((host, _))) if address.ip().is_unspecified() => {
                format!("http://{host}:{}", address.port())
            }
            (None, _) => format!("http://{address}"),
        })
    }

    fn start_admin(
        &mut self,
        game: GameLink,
        late_ticks: &Arc<AtomicU64>,
        calls: &CallStream,
    ) -> Result<()> {
        let Some(listener) = self.listener.take() else { return Ok(()) };
        let admin = AdminState {
            token: self.token.clone(),
            game,
            store: self.storage.as_ref().map(|it| it.handle().clone()),
            lobby_url: self.lobby_url.clone(),
            loader: self.loader.take(),
            recordings: self.settings.config.record.clone(),
            join_address: self.join_address(),
            game_address: from_here(self.address),
            late_ticks: late_ticks.clone(),
            calls: calls.clone(),
        };
        web_threads::spawn("admin", listener, async |listener| admin::serve(listener, admin).await)
    }

    fn start_lobby(&mut self, game: GameLink) -> Result<()> {
        let addresses = Addresses {
            game: self.join_address(),
            lobby: self.lobby_url.clone().unwrap_or_default(),
        };
        let (Some(listener), Some(storage)) = (self.lobby_listener.take(), &mut self.storage)
        else {
            return Ok(());
        };
        let mut lobby =
            Lobby::new(Arc::new(Catalog::new(self.settings.clone())), Box::new(random_secret));
        for (id, record, profiles) in storage.parties.drain(..) {
            lobby.restore(id, record, profiles, Moment::START);
        }
        let site =
            Site::new(lobby, game, storage.handle().clone(), addresses, from_here(self.address));
        web_threads::spawn("lobby", listener, async |listener| {
            web::lobby::serve(listener, site).await
        })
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
        self.start_admin(GameLink(requests.clone()), &late_ticks, &calls)?;
        self.start_lobby(GameLink(requests))?;
        let game_loop = GameLoop {
            socket: Socket::new(self.socket, settings.profile.wire.max_datagram.into())?,
            saver: self.state_folder.map(|folder| state::Saver::start(folder, self.state.clone())),
            server: Server::new(settings.clone(), self.state, seed),
            reporter: Reporter::new(&settings),
            probing: self.probing,
            storage: self.storage,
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
