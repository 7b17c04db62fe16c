//! Sends one client its calls, in order on each channel.

use std::collections::VecDeque;
use std::time::Duration;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::Encoder;
use super::replicas::{Replicas, State};
use crate::base::Moment;
use crate::ue3::link::{Link, PacketWriter, Receipt};
use crate::ue3::wire::{BunchHeader, ChannelId};
use crate::world::{ActorId, Call, MapState, World};

/// An unreliable call that could not be sent within this time is dropped.
const UNRELIABLE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a call waits for an actor while no channel is free. The one that would become free
/// may be waiting for this very call before it closes.
const CHANNEL_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Unreliable,
    Reliable,
    /// Reliable, and in order with the rest of the join sequence even across channels.
    JoinSequence,
}

#[derive(Debug)]
struct Queued {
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

/// What sending a call needs.
pub(super) struct CallWriter<'a, 'w> {
    pub world: &'a World,
    pub replicas: &'a Replicas,
    pub map: MapState,
    pub encoder: &'a mut Encoder,
    pub writer: &'a mut PacketWriter<'w>,
    pub now: Moment,
}

#[derive(Debug, Default)]
pub(super) struct CallSender {
    queue: VecDeque<Queued>,
    /// The answer to the newest move. It goes before everything else.
    move_answer: SmallVec<[Queued; 1]>,
    last_reliable_answer: Option<Receipt>,
    last_of_join: Option<ReliableCall>,
}

impl CallSender {
    pub fn push(&mut self, call: Call, delivery: Delivery, now: Moment) {
        self.queue.push_back(Queued { call, delivery, since: now });
    }

    pub fn clear_move_answer(&mut self) {
        self.move_answer.clear();
    }

    pub fn push_move_answer(&mut self, call: Call, delivery: Delivery, now: Moment) {
        self.move_answer.push(Queued { call, delivery, since: now });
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
    pub fn actors_in_use(&self) -> HashSet<ActorId> {
        let mut actors = HashSet::default();
        for Queued { call, .. } in &self.queue {
            actors.insert(call.actor);
            call.arguments.iter().for_each(|it| it.for_each_actor(|id| _ = actors.insert(id)));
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
        self.move_answer.retain(|queued| match out.send(queued) {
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
        let (mut blocked, mut is_join_blocked) = (HashSet::default(), false);
        self.queue.retain(|queued| {
            let is_join = queued.delivery == Delivery::JoinSequence;
            // Channels are not ordered among themselves, so a change of channel waits for an ack.
            let is_next_of_join = || match self.last_of_join {
                _ if is_join_blocked => false,
                None => can_begin_join(),
                Some(ReliableCall { channel, receipt }) => {
                    out.replicas.open_channel(queued.call.actor) == Some(channel)
                        || out.writer.link().is_acked(receipt)
                }
            };
            let is_next = !blocked.contains(&queued.call.actor) && (!is_join || is_next_of_join());
            match if is_next { out.send(queued) } else { Attempt::Waits } {
                Attempt::Waits if queued.has_expired(out.now) => false,
                Attempt::Waits => {
                    blocked.insert(queued.call.actor);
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
    }
}

impl Queued {
    fn has_expired(&self, now: Moment) -> bool {
        self.delivery == Delivery::Unreliable && now.since(self.since) >= UNRELIABLE_TIMEOUT
    }
}

impl CallWriter<'_, '_> {
    fn send(&mut self, Queued { call, delivery, since }: &Queued) -> Attempt {
        let (replicas, now) = (self.replicas, self.now);
        let is_worth_waiting_for = |id| match replicas.state(id) {
            Some(State::Opening(_)) => true,
            Some(State::Queued) => {
                now.since(*since) < CHANNEL_TIMEOUT || replicas.has_free_channel(now)
            }
            None if self.map == MapState::Announced && now.since(*since) < CHANNEL_TIMEOUT => {
                self.world.get(id).is_some_and(|actor| actor.is_placed())
            }
            _ => false,
        };
        let channel = match (replicas.state(call.actor), delivery) {
            (Some(State::Open(channel)), _)
            | (Some(State::Opening(channel)), Delivery::Reliable) => channel,
            _ if is_worth_waiting_for(call.actor) => return Attempt::Waits,
            _ => return Attempt::Dropped,
        };
        if !self.writer.has_budget() || call.any_argument(is_worth_waiting_for) {
            return Attempt::Waits;
        }
        let payload = self.encoder.call(self.world, call, |id| replicas.open_channel(id));
        if *delivery == Delivery::Unreliable {
            let packet = self.writer.add_unreliable(channel, std::slice::from_ref(payload));
            return packet.map_or(Attempt::Waits, |_| Attempt::Sent(None));
        }
        let receipt = self.writer.send_reliable(BunchHeader::on(channel), payload.clone());
        Attempt::Sent(Some(ReliableCall { channel, receipt }))
    }
}
