//! What a match keeps for its fight and its scripts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;

use super::PlayerRecord;
use super::feed::Feed;
use crate::base::Moment;
use crate::gameplay::fight::{EntityId, Fight};
use crate::rules::{Event, GamePart, RuleSet, Rules};
use crate::ue3::schema::Handle;
use crate::world::{ActorId, Visibility, WorldValue};

#[derive(Debug)]
pub(super) struct Scripting {
    pub set: Arc<RuleSet>,
    /// Taken out while they run.
    pub rules: Option<Rules>,
    /// The name of the mode's script. Without one, players only walk.
    pub mode: Option<String>,
    /// It has a fighter for each seat even where no rules run, as a reload may bring some.
    pub fight: Fight,
    /// For the scripts, besides the fight's own.
    pub events: Vec<Event>,
    /// The actors that show monsters, projectiles and pickups, and go where those go.
    pub followers: BTreeMap<EntityId, ActorId>,
    /// What scripts have spawned, and a reload of them destroys.
    pub spawned: BTreeSet<ActorId>,
    /// What other actors held before a script set it, and get back at a reload. `None` where the
    /// profile drove it.
    pub replaced: BTreeMap<(ActorId, Handle), Option<WorldValue>>,
    /// Likewise, who saw them.
    pub shown: BTreeMap<ActorId, Visibility>,
    pub used_parts: BTreeSet<GamePart>,
    pub feed: Feed,
    /// The characters that have left the fight which is on.
    pub leavers: Vec<PlayerRecord>,
    pub opened_at: Moment,
}

impl Scripting {
    pub fn new(set: Arc<RuleSet>, rng: Rng, now: Moment) -> Self {
        Self {
            fight: Fight::new(set.combat.clone(), rng, now),
            set,
            rules: None,
            mode: None,
            events: Vec::new(),
            followers: BTreeMap::new(),
            spawned: BTreeSet::new(),
            replaced: BTreeMap::new(),
            shown: BTreeMap::new(),
            used_parts: BTreeSet::new(),
            feed: Feed::default(),
            leavers: Vec::new(),
            opened_at: now,
        }
    }
}
