//! The target for the lobby's requests and the admin API's, through their real routers and a real
//! database, with no socket.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::Body;
use axum::http::{self, StatusCode};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;

use super::Session;
use super::loopback::{Loopback, Setup};
use crate::base::{CheckedName, Moment};
use crate::lobby::{Addresses, Catalog, Lobby, PartyRequest};
use crate::store::{
    FILE_NAME, SignInKind, SignUp, Store, StoreResult, StoreThreads, random_secret,
};
use crate::web::admin::{self, AdminState, GameHandle, Tokens};
use crate::web::lobby::{self, Site};
use crate::web::{GameLink, Peer, Request};

const CONFIG: &str = r#"(config: (mode: "PracticeElimination", seats: 4, tick_rate: 10,
    lobby: (requests_a_second: 100000)))"#;
const ADMIN_TOKEN: &str = "the admin's token";
const LOBBY_URL: &str = "http://localhost:7778";
/// Nothing is sent there: `POST /api/play`, which would start a client, is left out.
const GAME_ADDRESS: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

static SETUP: LazyLock<Setup> = LazyLock::new(|| Setup::new(CONFIG, |_| ()));

/// An input is one letter and then a request as HTTP has it, less its version. The letter says who
/// asks: `a` the admin, `m` or `n` a member, and any other a stranger. `$INVITATION`, `$PARTY` and
/// `$CHARACTER` stand for valid ones. The outcome is `None` if it was no request at all.
pub struct Requests {
    game: Loopback,
    asked_of_game: mpsc::Receiver<Request>,
    site: Arc<Site>,
    lobby: TowerToHyperService<Router>,
    admin: TowerToHyperService<Router>,
    secrets: Secrets,
    runtime: Runtime,
    _store: StoreThreads,
    _folder: TempDir,
}

struct Secrets {
    members: [String; 2],
    invitation: String,
    party: String,
    character: String,
}

fn add_members(store: &Store, lobby: &mut Lobby, addresses: &Addresses) -> StoreResult<Secrets> {
    let mut sign_up = |name| {
        let (name, character) =
            (CheckedName::new(name).expect("a plain name"), lobby.catalog.new_character());
        let id =
            store.sign_up(&SignUp { name, invitation: None, character, max_members: u32::MAX })?;
        lobby.visit(store.profile(id)?, Moment::START);
        StoreResult::Ok((id, store.add_sign_in(id, SignInKind::Browser)?))
    };
    let ((leader, first), (_, second)) = (sign_up("Wren")?, sign_up("Pike")?);
    lobby.handle_request(leader, PartyRequest::MakeLink, Moment::START).expect("a leader may");
    let link = lobby.view(leader, addresses, Moment::START).and_then(|it| it.party.link);
    let party = link.and_then(|it| Some(it.split_once('=')?.1.into())).expect("it has a link now");
    let (invitation, character) =
        (store.invite(100, 3600, None)?, store.profile(leader)?.avatar.0.to_string());
    Ok(Secrets { members: [first, second], invitation, party, character })
}

impl Session for Requests {
    type Outcome = Option<StatusCode>;
    /// Fewer than a member may make at once.
    const INPUTS: usize = 110;

    fn start() -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let path = folder.path().join(FILE_NAME);
        let store = Store::open(&path).expect("a new database");
        let addresses =
            Addresses { game: "localhost:7777".into(), lobby: LOBBY_URL.into(), fingerprint: None };
        let mut lobby =
            Lobby::new(Arc::new(Catalog::new(SETUP.settings.clone())), Box::new(random_secret));
        let secrets = add_members(&store, &mut lobby, &addresses).expect("room on the disk");
        let store = StoreThreads::start(store, &path).expect("two threads");
        let (sender, asked_of_game) = mpsc::channel(16);
        let game = GameLink(sender);
        let site = Site::new(lobby, game.clone(), store.handle.clone(), addresses, GAME_ADDRESS);
        let site = Arc::new(site);
        let admin = AdminState {
            tokens: Tokens { admin: ADMIN_TOKEN.into(), metrics: "the metrics token".into() },
            faults: Default::default(),
            game,
            store: Some(store.handle.clone()),
            lobby: Some(site.clone()),
            loader: None,
            recordings: Some(folder.path().join("recordings")),
            join_address: site.addresses.game.clone(),
            game_address: GAME_ADDRESS,
            late_ticks: Default::default(),
            calls: Default::default(),
        };
        Self {
            game: Loopback::with_two_players(&SETUP),
            asked_of_game,
            lobby: TowerToHyperService::new(lobby::router(site.clone())),
            admin: TowerToHyperService::new(admin::router(Arc::new(GameHandle::new(admin)))),
            site,
            secrets,
            runtime: Builder::new_current_thread().enable_time().build().expect("a runtime"),
            _store: store,
            _folder: folder,
        }
    }

    fn feed(&mut self, input: &[u8]) -> Option<StatusCode> {
        let (&who, text) = input.split_first()?;
        let request = self.secrets.parse_request(who, text)?;
        let (is_change, router) =
            (request.method() != "GET", if who == b'a' { &self.admin } else { &self.lobby });
        if is_change && request.uri().path() == "/api/play" {
            return None;
        }
        let exchange = async {
            let Ok(reply) = router.call(request).await;
            if is_change && reply.status().is_success() {
                assert!(lobby::step(&self.site).await.is_ok(), "the lobby's step has failed");
            }
            let status = reply.status();
            if reply.headers().get("content-type").is_none_or(|it| it != "text/event-stream") {
                let body = axum::body::to_bytes(reply.into_body(), usize::MAX).await;
                assert!(body.is_ok(), "the answer breaks off");
            }
            status
        };
        let game = async {
            while let Some(request) = self.asked_of_game.recv().await {
                answer(&mut self.game, request);
            }
        };
        let status = self.runtime.block_on(async {
            tokio::select! {
                biased;
                status = exchange => status,
                () = game => unreachable!("the site holds a sender"),
            }
        });
        assert!(!status.is_server_error(), "the answer is {status}");
        self.game.run((is_change && status.is_success()).into());
        Some(status)
    }
}

fn answer(game: &mut Loopback, request: Request) {
    match request {
        Request::Query(answer) => answer(&game.server),
        Request::Command(command, reply) => {
            drop(reply.send(game.server.handle_command(game.now, command)))
        }
        Request::SaveState(reply) => drop(reply.send(Ok(()))),
    }
}

impl Secrets {
    /// The input's own headers replace the usual ones.
    fn parse_request(&self, who: u8, bytes: &[u8]) -> Option<http::Request<Body>> {
        let blank = bytes.windows(2).position(|it| it == b"\n\n").unwrap_or(bytes.len());
        let (head, mut body) =
            (&bytes[..blank], bytes.get(blank + 2..).unwrap_or_default().to_vec());
        if let Ok(text) = str::from_utf8(&body) {
            body =
                text.replace("$INVITATION", &self.invitation).replace("$PARTY", &self.party).into();
        }
        let mut lines = head.split(|&byte| byte == b'\n');
        let (method, target) = str::from_utf8(lines.next()?).ok()?.split_once(' ')?;
        let secret = match who {
            b'a' => ADMIN_TOKEN,
            b'm' | b'n' => &self.members[usize::from(who - b'm')],
            _ => "",
        };
        let request = http::Request::builder()
            .method(method)
            .uri(target.replace("$CHARACTER", &self.character))
            .header("host", "localhost:7778")
            .header("content-type", "application/json")
            .header("authorization", format!("Bearer {secret}"))
            .extension(Peer::new(Ipv4Addr::LOCALHOST.into(), None));
        let mut request = request.body(body.into()).ok()?;
        for line in lines {
            let (name, value) = line.split_at(line.iter().position(|&byte| byte == b':')?);
            let name = http::HeaderName::from_bytes(name).ok()?;
            request.headers_mut().insert(name, value[1..].trim_ascii().try_into().ok()?);
        }
        Some(request)
    }
}
