//! What the lobby's routes share.

use std::collections::{BTreeSet, HashMap};
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::catalog::CatalogJson;
use super::rate_limit::RateLimit;
use crate::base::{Moment, SecretHash};
use crate::connection::Restrictions;
use crate::lobby::{Addresses, Catalog, Lobby, MemberId, MemberView};
use crate::store::{SignInId, StoreHandle};
use crate::web::GameLink;
use crate::web::error::{ApiError, ApiResult};
use crate::web::page_player::PagePlayer;

pub type Shared = axum::extract::State<Arc<Site>>;

pub struct Site {
    pub(super) game: GameLink,
    pub store: StoreHandle,
    pub addresses: Addresses,
    /// Where this machine reaches the game's port.
    pub(super) game_address: SocketAddr,
    /// Held during a step, which must see what the last one has done.
    pub(super) stepping: tokio::sync::Mutex<()>,
    started: Instant,
    state: Mutex<SiteState>,
}

pub(super) struct SiteState {
    pub lobby: Lobby,
    pub catalog: CatalogJson,
    /// These are the game's, as of the last step.
    pub bans: Restrictions,
    /// Goes up with each expulsion, so that a request which was let in just before can tell.
    pub expulsions: u64,
    /// The sign-ins that have been used lately. Their requests do not count against an address.
    pub callers: HashMap<SecretHash, Caller>,
    /// Those whose use the store has yet to be told of.
    pub used_sign_ins: BTreeSet<SignInId>,
    pub players: HashMap<MemberId, PagePlayer>,
    pub by_network: RateLimit<IpAddr>,
    pub by_member: RateLimit<MemberId>,
    /// Under `None`, those from everywhere together.
    pub sign_ups: RateLimit<Option<IpAddr>>,
}

#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub member: MemberId,
    pub last_request: Moment,
}

impl Site {
    /// The lobby's time starts now.
    pub fn new(
        lobby: Lobby,
        game: GameLink,
        store: StoreHandle,
        addresses: Addresses,
        game_address: SocketAddr,
    ) -> Self {
        let state = Mutex::new(SiteState {
            catalog: CatalogJson::of(&lobby.catalog),
            lobby,
            bans: Restrictions::default(),
            expulsions: 0,
            callers: HashMap::new(),
            used_sign_ins: BTreeSet::new(),
            players: HashMap::new(),
            by_network: RateLimit::default(),
            by_member: RateLimit::default(),
            sign_ups: RateLimit::default(),
        });
        Self {
            game,
            store,
            addresses,
            game_address,
            stepping: Default::default(),
            started: Instant::now(),
            state,
        }
    }

    pub(super) fn now(&self) -> Moment {
        Moment::START + self.started.elapsed()
    }

    /// Let go of it before any `await`.
    pub(super) fn state(&self) -> MutexGuard<'_, SiteState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn catalog(&self) -> Arc<Catalog> {
        self.state().lobby.catalog.clone()
    }

    pub(super) fn view(&self, member: MemberId) -> ApiResult<MemberView> {
        let view = self.state().lobby.view(member, &self.addresses, self.now());
        view.ok_or_else(|| ApiError::not_found("you are not in the lobby"))
    }

    /// Hands the parties that have changed to the store. Returns false if there were none.
    pub(super) fn store_parties(&self) -> bool {
        let changes = self.state().lobby.take_changes();
        let has_changes = !changes.is_empty();
        if has_changes {
            self.store.add_to_backlog(|backlog| backlog.parties.extend(changes));
        }
        has_changes
    }
}
