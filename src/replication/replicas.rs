//! Which actors one client has or is to get, and on which channels.

use std::collections::VecDeque;
use std::time::Duration;

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::channels::Channels;
use super::unacked::Unacked;
use crate::base::Moment;
use crate::ue3::link::{Link, Receipt};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, WireFormat};
use crate::world::{Actor, ActorId};

/// While there are more actors than channels, how often it is decided which of them get one.
const RANKING_INTERVAL: Duration = Duration::from_millis(500);
/// An actor must be this much more relevant to take a channel from another, or two of about the
/// same relevance would keep replacing each other.
const EVICTION_MARGIN: f32 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    /// To be opened as soon as there is bandwidth and a channel.
    Queued,
    /// More relevant actors have all the channels.
    Starved,
    /// Nothing may name the channel, and no unreliable bunch use it, until the opening is acked.
    Opening(ChannelId),
    Open(ChannelId),
    /// The client has closed the channel, as it does if it cannot resolve the class.
    Rejected(ChannelId),
    /// A placed actor that was destroyed. It must not be opened again.
    Removed,
}

impl State {
    pub fn channel(self) -> Option<ChannelId> {
        match self {
            Self::Opening(channel) | Self::Open(channel) | Self::Rejected(channel) => Some(channel),
            Self::Queued | Self::Starved | Self::Removed => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Replica {
    pub state: State,
    /// It has a channel, but the player may not see it now.
    pub is_hidden: bool,
}

/// A sorted set. The few actors that it usually has are kept where the view is, and so in the cache.
#[derive(Debug, Default)]
pub(super) struct ActorSet(SmallVec<[ActorId; 4]>);

impl ActorSet {
    pub fn as_slice(&self) -> &[ActorId] {
        &self.0
    }

    fn contains(&self, id: ActorId) -> bool {
        self.0.binary_search(&id).is_ok()
    }

    fn set(&mut self, id: ActorId, is_member: bool) {
        match (self.0.binary_search(&id), is_member) {
            (Err(position), true) => self.0.insert(position, id),
            (Ok(position), false) => _ = self.0.remove(position),
            _ => {}
        }
        if self.0.is_empty() {
            self.0.shrink_to_fit();
        }
    }
}

#[derive(Debug)]
pub(super) struct Replicas {
    all: SecondaryMap<ActorId, Replica>,
    channels: Channels,
    /// A client must never have two controllers, so nothing opens until an earlier view is gone.
    awaits_old_closings: bool,
    capacity: usize,
    /// In the order of opening. It may also hold actors that are no longer queued.
    queue: VecDeque<ActorId>,
    opening: Unacked,
    /// To be closed: destroyed, hidden or evicted.
    pub leaving: ActorSet,
    has_starved: bool,
    next_ranking: Moment,
}

impl Replicas {
    pub fn new(wire: &WireFormat, channels: Channels) -> Self {
        Self {
            all: SecondaryMap::new(),
            awaits_old_closings: channels.is_closing_any(),
            channels,
            capacity: wire.actor_channels(),
            queue: VecDeque::new(),
            opening: Unacked::default(),
            leaving: ActorSet::default(),
            has_starved: false,
            next_ranking: Moment::START,
        }
    }

    pub fn get(&self, id: ActorId) -> Option<Replica> {
        self.all.get(id).copied()
    }

    pub fn state(&self, id: ActorId) -> Option<State> {
        Some(self.get(id)?.state)
    }

    /// The channel by which a reference can name the actor now.
    pub fn open_channel(&self, id: ActorId) -> Option<ChannelId> {
        if let State::Open(channel) = self.state(id)? { Some(channel) } else { None }
    }

    /// Whether the client is about to have the actor.
    pub fn is_pending(&self, id: ActorId) -> bool {
        matches!(self.state(id), Some(State::Queued | State::Opening(_)))
    }

    #[inline]
    pub fn actor_on(&self, channel: ChannelId) -> Option<ActorId> {
        self.channels.actor_on(channel)
    }

    pub fn has_free_channel(&self, now: Moment) -> bool {
        self.channels.has_free(now)
    }

    pub fn set_visible(&mut self, id: ActorId, actor: &Actor, is_visible: bool) {
        let is_destroyed = actor.destroyed.is_some();
        let is_leaving = match self.all.get_mut(id) {
            Some(Replica { state: State::Removed, .. }) => false,
            Some(replica) if replica.state.channel().is_some() => {
                replica.is_hidden = !is_visible;
                // Closing its channel would take a placed actor out of the client's map for good.
                is_destroyed || !(is_visible || actor.is_placed())
            }
            _ if !is_visible => {
                self.all.remove(id);
                false
            }
            Some(_) => is_destroyed,
            None => {
                self.all.insert(id, Replica { state: State::Queued, is_hidden: false });
                self.queue.push_back(id);
                is_destroyed
            }
        };
        self.leaving.set(id, is_leaving);
    }

    /// The next queued actor, with a channel for it. Follow it with [`Replicas::note_opening`].
    pub fn allocate_next(&mut self, now: Moment) -> Option<(ActorId, ChannelId)> {
        while self
            .queue
            .pop_front_if(|id| self.all.get(*id).is_none_or(|it| it.state != State::Queued))
            .is_some()
        {}
        let id = *self.queue.front().filter(|_| !self.awaits_old_closings)?;
        let channel = self.channels.allocate(id, now)?;
        self.all[id].state = State::Opening(channel);
        Some((id, channel))
    }

    pub fn note_opening(&mut self, id: ActorId, opening_bunch: Receipt) {
        self.opening.push(id, opening_bunch);
    }

    /// Calls `on_open` for each actor whose opening has now been acked.
    pub fn handle_acks(&mut self, link: &mut Link, now: Moment, mut on_open: impl FnMut(ActorId)) {
        self.channels.handle_acks(link, now);
        self.awaits_old_closings &= self.channels.is_closing_any();
        for id in self.opening.take_acked(link) {
            if let Some(Replica { state, .. }) = self.all.get_mut(id)
                && let State::Opening(channel) = *state
            {
                *state = State::Open(channel);
                on_open(id);
            }
        }
    }

    pub fn close_all(mut self, link: &mut Link) -> Channels {
        for channel in self.all.values().filter_map(|replica| replica.state.channel()) {
            let header = BunchHeader { close: true, ..BunchHeader::on(channel) };
            self.channels.release(channel, link.send(header, &BitWriter::default()));
        }
        self.channels
    }

    pub fn reject(&mut self, channel: ChannelId) -> Option<ActorId> {
        let id = self.actor_on(channel)?;
        self.all[id].state = State::Rejected(channel);
        self.opening.remove(id);
        Some(id)
    }

    /// The client is done with a leaving actor. `closed` is its channel, with the closing bunch.
    pub fn finish(&mut self, id: ActorId, actor: &Actor, closed: Option<(ChannelId, Receipt)>) {
        if let Some((channel, closing_bunch)) = closed {
            self.channels.release(channel, closing_bunch);
        }
        self.leaving.set(id, false);
        let was_hidden = self.all.remove(id).is_some_and(|replica| replica.is_hidden);
        let state = match actor.destroyed {
            Some(_) if actor.is_placed() => State::Removed,
            None if !was_hidden => State::Starved,
            _ => return,
        };
        self.has_starved |= state == State::Starved;
        self.all.insert(id, Replica { state, is_hidden: false });
    }

    /// Where there are more actors than channels, gives the channels to the most relevant.
    /// `relevance` is `None` for an actor that must keep or get one.
    pub fn rank(&mut self, now: Moment, relevance: impl Fn(ActorId, State) -> Option<f32>) {
        let capacity = self.capacity;
        if now < self.next_ranking || !(self.has_starved || self.all.len() > capacity) {
            return;
        }
        self.next_ranking = now + RANKING_INTERVAL;
        let competes = |id: &ActorId, state: State| {
            state != State::Removed && !(self.leaving.contains(*id) && state.channel().is_some())
        };
        let score = |(id, Replica { state, .. }): (ActorId, &Replica)| {
            let margin = if state.channel().is_some() { EVICTION_MARGIN } else { 1.0 };
            (relevance(id, *state).map_or(f32::INFINITY, |it| it * margin), id)
        };
        let mut ranked: Vec<_> =
            self.all.iter().filter(|(id, it)| competes(id, it.state)).map(score).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.has_starved = ranked.len() > capacity;
        for (position, (score, id)) in ranked.into_iter().enumerate() {
            let state = &mut self.all[id].state;
            match (*state, position < capacity || score.is_infinite()) {
                (State::Starved, true) => {
                    *state = State::Queued;
                    self.queue.push_back(id);
                }
                (State::Queued, false) => *state = State::Starved,
                (State::Starved, false) | (_, true) => {}
                (_, false) => self.leaving.set(id, true),
            }
        }
    }
}
