//! The state of one match.

use std::collections::HashMap;
use std::net::IpAddr;
use std::ops::Deref;
use std::sync::Arc;

use fastrand::Rng;

use serde::{Deserialize, Serialize};
use slotmap::SecondaryMap;

use super::binding::{ActorBinding, ActorTemplate};
use super::facts::{MatchFacts, RoundState};
use super::scripting::Scripting;
use super::seat::Seats;
use super::{Arena, ArenaId, BoundSettings, Guest, MatchEvent, MatchId, Seat};
use crate::base::TokenBucket;
use crate::connection::{Connection, Context};
use crate::gameplay::{Phase, Walker};
use crate::replication::Encoder;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::world::{ActorId, Body, Visibility, World};

/// One arena of the shared settings.
#[derive(Debug)]
pub(super) struct ArenaRef {
    pub settings: Arc<BoundSettings>,
    pub id: ArenaId,
}

/// How a match stands to the settings that were loaded last.
#[derive(Debug)]
pub(super) enum ReloadState {
    Current,
    /// It takes these once its actors can be sent afresh.
    Pending(ArenaRef),
    /// They lack its arena, so it takes no newcomers.
    Retired,
}

impl Deref for ArenaRef {
    type Target = Arena;

    #[inline]
    fn deref(&self) -> &Arena {
        self.settings.arena(self.id)
    }
}

/// Hand it its players' datagrams and the host's commands, and [`Match::tick`] it. Whenever it
/// then [`Match::has_output`], take that.
#[derive(Debug)]
pub struct Match {
    pub id: MatchId,
    pub(super) arena: ArenaRef,
    pub(super) reload: ReloadState,
    pub(super) world: World,
    pub(super) encoder: Encoder,
    pub(super) bindings: SecondaryMap<ActorId, ActorBinding>,
    pub(super) seats: Seats,
    pub(super) facts: MatchFacts,
    pub(super) round: u32,
    /// What the fields were last set from.
    pub(super) fields_set_from: Option<RoundState>,
    /// In the order of spawning, which is the order in which they draw from `rng`.
    pub(super) walkers: Vec<(ActorId, Walker)>,
    pub(super) rng: Rng,
    /// Whether any script runs. If none does, a tick leaves `scripting` alone.
    pub(super) has_rules: bool,
    pub(super) scripting: Box<Scripting>,
    /// By class, for the actors that are of no [`ActorKind`].
    pub(super) other_templates: HashMap<String, Arc<ActorTemplate>>,
    pub(super) uses_placed_actor: bool,
    pub(super) last_seat: SeatId,
    pub(super) bots_wanted: usize,
    pub(super) private: Option<Private>,
    /// What was left of the chat budget of those who have just left.
    pub(super) leavers_chat: HashMap<IpAddr, TokenBucket>,
    pub(super) moved: Vec<ActorId>,
    pub(super) output: MatchOutput,
}

#[derive(Debug, Default)]
pub struct MatchOutput {
    pub events: Vec<MatchEvent>,
    /// The server flushes these until they are finished.
    pub closed: Vec<Connection>,
    /// Seats or the phase have changed, so the matchmaker's view of them is out of date.
    pub has_vacancy_changed: bool,
    /// It has closed, and these are to go on in the rotation's next entry.
    pub moving: Option<Moving>,
}

/// The terms of a match that takes nobody but those whom it was opened for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Private {
    /// Bots are added until this many seats are taken.
    pub fill_to: usize,
    /// It closes after its first result.
    pub is_played_once: bool,
}

#[derive(Debug)]
pub struct Moving {
    pub from: Option<ArenaId>,
    pub teams: u8,
    pub guests: Vec<Guest>,
    pub private: Option<Private>,
}

impl Match {
    pub fn new(
        id: MatchId,
        settings: Arc<BoundSettings>,
        arena: ArenaId,
        seed: u64,
        context: &Context,
    ) -> Self {
        let mut world = World::new(settings.profile.wire);
        let template = settings.arena(arena).mode.template(ActorKind::MatchState);
        let match_state = world.spawn(template.new_actor(None, Visibility::Everyone, None));
        // Drawn from the id and not from a shared generator, so one match replays without the rest.
        let rng = Rng::with_seed(seed ^ u64::from(id.0) << 32);
        let rules = settings.rules.clone();
        let mut new = Self {
            id,
            world,
            reload: ReloadState::Current,
            encoder: Encoder::default(),
            bindings: SecondaryMap::from_iter([(match_state, template.into())]),
            seats: Seats::default(),
            facts: MatchFacts {
                match_state,
                phase: Phase::Waiting { since: None },
                has_been_live: false,
            },
            round: 1,
            fields_set_from: None,
            walkers: Vec::new(),
            has_rules: false,
            scripting: Box::new(Scripting::new(rules.clone(), rng.clone().fork(), context.now)),
            rng,
            other_templates: HashMap::new(),
            uses_placed_actor: false,
            last_seat: SeatId(0),
            bots_wanted: settings.config.bots,
            private: None,
            leavers_chat: HashMap::new(),
            moved: Vec::new(),
            output: MatchOutput {
                events: vec![MatchEvent::Opened(arena)],
                ..MatchOutput::default()
            },
            arena: ArenaRef { settings, id: arena },
        };
        new.set_all_fields(match_state, context);
        new.start_rules(rules, context);
        new
    }

    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// Its arena in the settings that were loaded last, if they have it.
    pub fn arena_id(&self) -> Option<ArenaId> {
        match &self.reload {
            ReloadState::Current => Some(self.arena.id),
            ReloadState::Pending(arena) => Some(arena.id),
            ReloadState::Retired => None,
        }
    }

    pub fn phase(&self) -> Phase {
        self.facts.phase
    }

    pub fn has_been_live(&self) -> bool {
        self.facts.has_been_live
    }

    pub fn private(&self) -> Option<Private> {
        self.private
    }

    pub fn make_private(&mut self, terms: Private) {
        (self.private, self.bots_wanted) = (Some(terms), 0);
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    #[cfg(feature = "harness")]
    pub fn rules_memory_bytes(&self) -> usize {
        self.scripting.rules.as_ref().map_or(0, crate::rules::Rules::memory_bytes)
    }

    pub fn seats(&self) -> impl Iterator<Item = &Seat> + Clone {
        self.seats.values()
    }

    pub fn seat(&self, id: SeatId) -> Option<&Seat> {
        self.seats.get(&id)
    }

    pub fn connection_mut(&mut self, id: SeatId) -> Option<&mut Connection> {
        Some(&mut self.seats.get_mut(&id)?.player_mut()?.connection)
    }

    pub fn pawn_body(&self, seat: &Seat) -> Body {
        self.body_of(seat.pawn)
    }

    #[inline]
    pub(super) fn body_of(&self, id: ActorId) -> Body {
        self.world.get(id).and_then(|actor| actor.body).unwrap_or_default()
    }

    #[inline]
    pub fn has_output(&self) -> bool {
        self.output.has_vacancy_changed || !self.output.events.is_empty()
    }

    pub fn take_output(&mut self) -> MatchOutput {
        std::mem::take(&mut self.output)
    }
}
