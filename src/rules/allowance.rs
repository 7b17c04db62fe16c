//! Limits how much of the scripts' time each player can ask for.

use std::collections::BTreeMap;

use super::Event;
use super::budget::MAX_STEPS_PER_RUN;
use crate::base::{Moment, TokenBucket};
use crate::sim::EntityId;
use crate::ue3::schema::Handle;
use crate::world::ActorId;

const MAX_REQUESTS_PER_SECOND: f32 = 40.0;
const MAX_STEPS_PER_SECOND: f32 = 4.0 * MAX_STEPS_PER_RUN as f32;
const MAX_STEPS_AT_ONCE: f32 = 12.0 * MAX_STEPS_PER_RUN as f32;

/// Each is limited by itself, so that a call which a client makes every frame crowds out no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Request {
    Command(EntityId),
    Call(ActorId, Handle),
}

#[derive(Debug, Default)]
pub struct Allowances {
    requests: BTreeMap<Request, TokenBucket>,
    steps: BTreeMap<EntityId, TokenBucket>,
}

impl Allowances {
    /// Whether the event is within the rate of its kind. Only calls and commands have one.
    pub fn take(&mut self, event: &Event, now: Moment) -> bool {
        let request = match event {
            Event::Command { player, .. } => Request::Command(*player),
            Event::Call { call, .. } => Request::Call(call.actor, call.handle),
            _ => return true,
        };
        let full = TokenBucket::new(MAX_REQUESTS_PER_SECOND, MAX_REQUESTS_PER_SECOND, now);
        self.requests.entry(request).or_insert(full).take(now)
    }

    pub fn has_steps(&self, player: EntityId, now: Moment) -> bool {
        self.steps.get(&player).is_none_or(|steps| steps.left(now) > 0.0)
    }

    pub fn spend_steps(&mut self, player: EntityId, steps: u32, now: Moment) {
        let full = TokenBucket::new(MAX_STEPS_PER_SECOND, MAX_STEPS_AT_ONCE, now);
        self.steps.entry(player).or_insert(full).spend(steps as f32, now);
    }

    pub fn sweep(&mut self, now: Moment) {
        self.requests.retain(|_, bucket| !bucket.is_full(now));
        self.steps.retain(|_, bucket| !bucket.is_full(now));
    }
}
