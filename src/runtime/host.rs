//! Opens a server's ports and files, and runs it until it is told to stop.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use anyhow::{Context, Result};
use tokio::sync::mpsc;

use super::address::{for_others, from_here, resolve};
use super::clock::Clock;
use super::game_loop::{GameLoop, LoopState};
use super::lobby_port::LobbyPort;
use super::probing::Probing;
use super::recording::Recording;
use super::report::Reporter;
use super::saver::Saver;
use super::signals::Stop;
use super::socket::{self, Socket};
use super::storage::Storage;
use super::{state, web_threads};
use crate::base::Moment;
use crate::capture::RecordingInfo;
use crate::connection::PersistentState;
use crate::lobby::{Addresses, Catalog, Lobby};
use crate::matches::BoundSettings;
use crate::server::Server;
use crate::store::random_secret;
use crate::web::admin::{self, AdminState, CallStream, Loader, Tokens};
use crate::web::lobby::Site;
use crate::web::{self, Faults, GameLink};

/// Requests of the web threads that may wait for the game loop.
const REQUEST_QUEUE: usize = 16;

pub struct Host {
    pub settings: Arc<BoundSettings>,
    pub address: SocketAddr,
    pub tokens: Tokens,
    pub faults: Faults,
    /// Without one, the settings cannot be reloaded.
    pub loader: Option<Loader>,
    pub probing: Option<Probing>,
    socket: UdpSocket,
    listener: Option<TcpListener>,
    lobby_port: Option<LobbyPort>,
    /// Without a folder, nothing is kept.
    state_folder: Option<PathBuf>,
    storage: Option<Storage>,
    state: PersistentState,
}

impl Host {
    pub fn open(settings: Arc<BoundSettings>, state_folder: Option<PathBuf>) -> Result<Self> {
        let mut state = state_folder.as_deref().map(state::load).transpose()?.unwrap_or_default();
        let open_storage = |folder| Storage::open(folder, &settings.config, &mut state.mutes);
        let storage = state_folder.as_deref().map(open_storage).transpose()?;
        let tokens = state::tokens(state_folder.as_deref())?;
        let socket = socket::bind(resolve(&settings.config.bind)?)?;
        let address = socket.local_addr()?;
        let listener = web_threads::listen_for_admin(&settings.config, address.port())?;
        let config = &settings.config;
        let lobby_port = (config.lobby.bind.as_ref().zip(state_folder.as_deref()))
            .map(|(bind, folder)| LobbyPort::open(bind, config, address, folder))
            .transpose()
            .context("the lobby cannot start")?;
        let host = Self {
            lobby_port,
            storage,
            settings,
            address,
            tokens,
            faults: Faults::default(),
            loader: None,
            probing: None,
            socket,
            listener,
            state_folder,
            state,
        };
        if let Some(folder) = &host.state_folder {
            state::note_admin_address(folder, host.admin_address());
        }
        Ok(host)
    }

    /// Where this machine reaches the page.
    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.listener.as_ref()?.local_addr().ok().map(from_here)
    }

    /// What players type after the game's name.
    pub fn join_address(&self) -> String {
        for_others(self.address, self.settings.config.public_address.as_ref()).to_string()
    }

    /// Where a client on this machine finds the server.
    pub fn local_address(&self) -> SocketAddr {
        let ip = Some(self.address.ip()).filter(|ip| !ip.is_unspecified());
        SocketAddr::new(ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), self.address.port())
    }

    pub fn lobby_addresses(&self) -> Option<&Addresses> {
        Some(&self.lobby_port.as_ref()?.addresses)
    }

    fn start_admin(
        &mut self,
        game: GameLink,
        lobby: Option<Arc<Site>>,
        late_ticks: &Arc<AtomicU64>,
        calls: &CallStream,
    ) -> Result<()> {
        let Some(listener) = self.listener.take() else { return Ok(()) };
        let admin = AdminState {
            tokens: self.tokens.clone(),
            faults: self.faults.clone(),
            game,
            store: self.storage.as_ref().map(|it| it.handle().clone()),
            lobby,
            loader: self.loader.take(),
            recordings: self.settings.config.record.clone(),
            join_address: self.join_address(),
            game_address: from_here(self.address),
            late_ticks: late_ticks.clone(),
            calls: calls.clone(),
        };
        web_threads::spawn("admin", listener, async |listener| admin::serve(listener, admin).await)
    }

    fn start_lobby(&mut self, game: GameLink) -> Result<Option<Arc<Site>>> {
        let (Some(port), Some(storage)) = (self.lobby_port.take(), &mut self.storage) else {
            return Ok(None);
        };
        let LobbyPort { listener, tls, addresses } = port;
        let mut lobby =
            Lobby::new(Arc::new(Catalog::new(self.settings.clone())), Box::new(random_secret));
        for (id, record, profiles) in storage.parties.drain(..) {
            lobby.restore(id, record, profiles, Moment::START);
        }
        let store = storage.handle().clone();
        let site = Arc::new(Site::new(lobby, game, store, addresses, from_here(self.address)));
        let served = site.clone();
        web_threads::spawn("lobby", listener, async |listener| {
            web::lobby::serve(listener, served, tls).await
        })?;
        Ok(Some(site))
    }

    /// Calls `on_ready` once a signal would be handled and the recording has begun.
    pub fn run(mut self, stop: Stop, on_ready: impl FnOnce(&Self)) -> Result<()> {
        let stop = stop.watch().context("cannot listen for signals")?;
        let (settings, clock) = (self.settings.clone(), Clock::start());
        let seed = settings.config.seed.unwrap_or_else(|| getrandom::u64().unwrap_or_default());
        let info = RecordingInfo {
            settings: settings.clone(),
            server: self.address,
            started: clock.started_on_the_wall,
            seed,
        };
        let max_bytes = u64::from(settings.config.record_megabytes) << 20;
        let record =
            |folder| Recording::start(folder, max_bytes, info, &self.state, self.faults.clone());
        let recording = settings.config.record.as_deref().map(record).transpose()?;
        on_ready(&self);
        let (requests, inbox) = mpsc::channel(REQUEST_QUEUE);
        let (late_ticks, calls) = (Arc::default(), CallStream::default());
        let lobby = self.start_lobby(GameLink(requests.clone()))?;
        self.start_admin(GameLink(requests), lobby, &late_ticks, &calls)?;
        let socket = Socket::new(self.socket, settings.profile.wire.max_datagram.into());
        let game_loop = GameLoop {
            socket: socket.context("cannot set the game's socket up")?,
            saver: self
                .state_folder
                .map(|folder| Saver::start(folder, self.state.clone(), self.faults)),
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
        game_loop.run(inbox, stop)
    }
}
