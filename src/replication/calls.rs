//! Sends one client its calls, in order on each channel.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use foldhash::fast::FixedState;
use smallvec::SmallVec;

use super::replicas::{Replicas, State};
use super::values::ValueSender;
use super::{Encoder, SharedCall};
use crate::base::Moment;
use crate::ue3::link::{Link, PacketWriter, Receipt};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId};
use crate::world::{ActorId, Call, MapState, World};

/// An unreliable call that could not be sent within this time is dropped.
const UNRELIABLE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a call waits for an actor while no channel is free. The one that would become free
/// may be waiting for this very call before it closes.
const CHANNEL_TIMEOUT: Duration = Duration::from_secs(5);

/// As many as one tick of a busy fight brings wait in the sender itself, and so in the cache.
const USUAL_CALLS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Unreliable,
    Reliable,
    /// Reliable, and in order with the rest of the join sequence even across channels.
    JoinSequence,
}

impl Delivery {
    pub fn as_declared(is_reliable: bool) -> Self {
        if is_reliable { Self::Reliable } else { Self::Unreliable }
    }
}

#[derive(Debug)]
struct Queued {
    actor: ActorId,
    call: Rc<SharedCall>,
    delivery: Delivery,
    since: Moment,
}

/// Each client's is its own, so it is encoded as it is sent.
#[derive(Debug)]
struct MoveAnswer {
    call: Call,
    delivery: Delivery,
    since: Moment,
}

#[derive(Clone, Copy, Debug)]
struct ReliableCall {
    channel: ChannelId,
    receipt: Receipt,
}

enum Attempt {
    Waits,
    Dropped,
    Sent(Option<ReliableCall>),
}

/// Finds the channels that a call can name.
#[derive(Clone, Copy)]
pub(super) struct OpenChannels<'a> {
    pub world: &'a World,
    pub values: &'a ValueSender,
    pub replicas: &'a Replicas,
}

impl OpenChannels<'_> {
    /// The value sender is asked first, as its table is in the cache and that of the replicas is not.
    /// It goes by slot, and a slot is an actor's for as long as the world has that actor.
    #[inline]
    fn of(self, id: ActorId) -> Option<ChannelId> {
        let known =
            self.values.acked_channel(id).filter(|_| self.world.get_even_destroyed(id).is_some());
        known.or_else(|| self.replicas.open_channel(id))
    }
}

/// What sending a call needs.
pub(super) struct CallWriter<'a, 'w> {
    pub world: &'a World,
    pub channels: OpenChannels<'a>,
    pub replicas: &'a Replicas,
    pub map: MapState,
    pub encoder: &'a mut Encoder,
    pub writer: &'a mut PacketWriter<'w>,
    pub now: Moment,
}

#[derive(Debug, Default)]
pub(super) struct CallSender {
    queue: SmallVec<[Queued; USUAL_CALLS]>,
    /// The answer to the newest move. It goes before everything else.
    move_answer: SmallVec<[MoveAnswer; 1]>,
    last_reliable_answer: Option<Receipt>,
    last_of_join: Option<ReliableCall>,
}

impl CallSender {
    #[inline]
    pub fn push(&mut self, actor: ActorId, call: Rc<SharedCall>, delivery: Delivery, now: Moment) {
        self.queue.push(Queued { actor, call, delivery, since: now });
    }

    pub fn clear_move_answer(&mut self) {
        self.move_answer.clear();
    }

    pub fn push_move_answer(&mut self, call: Call, delivery: Delivery, now: Moment) {
        self.move_answer.push(MoveAnswer { call, delivery, since: now });
    }

    pub fn is_move_answer_acked(&self, link: &Link) -> bool {
        self.move_answer.is_empty() && self.last_reliable_answer.is_none_or(|it| link.is_acked(it))
    }

    pub fn waiting(&self) -> usize {
        self.queue.len()
    }

    pub fn reliable_waiting(&self) -> usize {
        self.queue.iter().filter(|queued| queued.delivery != Delivery::Unreliable).count()
    }

    pub fn has_begun_join_sequence(&self) -> bool {
        self.last_of_join.is_some()
    }

    /// The actors that the waiting calls are on, or have as arguments.
    pub fn actors_in_use(&self) -> HashSet<ActorId, FixedState> {
        let mut actors = HashSet::default();
        for Queued { actor, call, .. } in &self.queue {
            actors.insert(*actor);
            actors.extend(call.actors());
        }
        actors
    }

    #[inline]
    pub fn send_move_answer(&mut self, out: &mut CallWriter) {
        // The join sequence holds an older facing, which must not arrive after a relocation.
        let is_joining = || self.queue.iter().any(|it| it.delivery == Delivery::JoinSequence);
        if self.move_answer.iter().any(|it| it.delivery == Delivery::Reliable) && is_joining() {
            return;
        }
        self.move_answer.retain(|answer| match out.send_move_answer(answer) {
            Attempt::Waits => true,
            Attempt::Sent(Some(ReliableCall { receipt, .. })) => {
                self.last_reliable_answer = Some(receipt);
                false
            }
            Attempt::Sent(None) | Attempt::Dropped => false,
        });
    }

    /// The join sequence does not begin before `can_begin_join` says so.
    pub fn send(&mut self, out: &mut CallWriter, can_begin_join: impl Fn() -> bool) {
        if self.queue.is_empty() {
            return;
        }
        let mut blocked = HashSet::with_hasher(FixedState::default());
        let mut is_join_blocked = false;
        self.queue.retain(|queued| {
            let is_join = queued.delivery == Delivery::JoinSequence;
            // Channels are not ordered among themselves, so a change of channel waits for an ack.
            let is_next_of_join = || match self.last_of_join {
                _ if is_join_blocked => false,
                None => can_begin_join(),
                Some(ReliableCall { channel, receipt }) => {
                    out.replicas.open_channel(queued.actor) == Some(channel)
                        || out.writer.link().is_acked(receipt)
                }
            };
            let is_next = !blocked.contains(&queued.actor) && (!is_join || is_next_of_join());
            match if is_next { out.send(queued) } else { Attempt::Waits } {
                Attempt::Waits if queued.has_expired(out.now) => false,
                Attempt::Waits => {
                    blocked.insert(queued.actor);
                    is_join_blocked |= is_join;
                    true
                }
                Attempt::Sent(receipt) if is_join => {
                    self.last_of_join = receipt;
                    false
                }
                Attempt::Sent(_) | Attempt::Dropped => false,
            }
        });
        if self.queue.is_empty() {
            self.queue.shrink_to_fit();
        }
    }
}

impl Queued {
    fn has_expired(&self, now: Moment) -> bool {
        self.delivery == Delivery::Unreliable && now.since(self.since) >= UNRELIABLE_TIMEOUT
    }
}

impl CallWriter<'_, '_> {
    fn send(&mut self, Queued { actor, call, delivery, since }: &Queued) -> Attempt {
        let channel = match self.channel_for(*actor, *delivery, *since) {
            Ok(channel) => channel,
            Err(attempt) => return attempt,
        };
        if call.actors().iter().any(|&id| self.is_worth_waiting_for(id, *since)) {
            return Attempt::Waits;
        }
        let payload = self.encoder.shared_call(self.world, *actor, call, |id| self.channels.of(id));
        write(self.writer, channel, payload, *delivery)
    }

    #[inline]
    fn send_move_answer(&mut self, MoveAnswer { call, delivery, since }: &MoveAnswer) -> Attempt {
        let channel = match self.channel_for(call.actor, *delivery, *since) {
            Ok(channel) => channel,
            Err(attempt) => return attempt,
        };
        if call.any_argument(|id| self.is_worth_waiting_for(id, *since)) {
            return Attempt::Waits;
        }
        let payload = self.encoder.call(self.world, call, |id| self.channels.of(id));
        write(self.writer, channel, payload, *delivery)
    }

    /// Fails with what becomes of a call on the actor, if it cannot go out now.
    #[inline]
    fn channel_for(
        &self,
        actor: ActorId,
        delivery: Delivery,
        since: Moment,
    ) -> Result<ChannelId, Attempt> {
        let opening = || match self.replicas.state(actor) {
            Some(State::Opening(channel)) if delivery == Delivery::Reliable => Some(channel),
            _ => None,
        };
        match self.channels.of(actor).or_else(opening) {
            Some(channel) => self.writer.has_budget().then_some(channel).ok_or(Attempt::Waits),
            None if self.is_worth_waiting_for(actor, since) => Err(Attempt::Waits),
            None => Err(Attempt::Dropped),
        }
    }

    /// Whether the actor's channel is about to open.
    #[inline]
    fn is_worth_waiting_for(&self, id: ActorId, since: Moment) -> bool {
        if self.channels.of(id).is_some() {
            return false;
        }
        let is_recent = || self.now.since(since) < CHANNEL_TIMEOUT;
        match self.replicas.state(id) {
            Some(State::Opening(_)) => true,
            Some(State::Queued) => is_recent() || self.replicas.has_free_channel(self.now),
            None if self.map == MapState::Announced && is_recent() => {
                self.world.get(id).is_some_and(|actor| actor.is_placed())
            }
            _ => false,
        }
    }
}

#[inline]
fn write(
    writer: &mut PacketWriter,
    channel: ChannelId,
    payload: &BitWriter,
    delivery: Delivery,
) -> Attempt {
    if delivery == Delivery::Unreliable {
        let packet = writer.add_unreliable(channel, std::slice::from_ref(payload));
        return packet.map_or(Attempt::Waits, |_| Attempt::Sent(None));
    }
    let receipt = writer.send_reliable(BunchHeader::on(channel), payload);
    Attempt::Sent(Some(ReliableCall { channel, receipt }))
}
