//! Sends one client the properties that hold no actor.
//!
//! Changed actors wait their turn in one queue, which needs no sorting however short the bandwidth
//! is. Each is sent whatever has changed since its last turn. A lost packet moves that point back.

use std::collections::VecDeque;

use slotmap::SecondaryMap;

use super::Encoder;
use super::relevance::Viewpoint;
use crate::ue3::link::{Link, PacketId, PacketWriter, Receipt};
use crate::ue3::wire::{BunchHeader, ChannelId};
use crate::world::{ActorId, Revision, World};

/// While a turn comes round within this many ticks, all actors are treated alike. Beyond it, less
/// relevant ones skip turns.
const MAX_EVEN_WAIT: u32 = 4;
/// No actor skips more than four turns in five.
const MIN_RELEVANCE: f32 = 0.2;
/// Room for more records than this is given back after the lag that needed it.
const IN_FLIGHT_CAPACITY: usize = 1024;

#[derive(Debug)]
struct Stream {
    /// Changes up to this revision have been sent, and are not known to be lost.
    sent: Revision,
    /// The low bits of the revision in which it joined the queue.
    queued_at: u32,
    /// Each turn adds the actor's relevance, and sending takes 1.
    credit: f32,
    channel: ChannelId,
    is_owner: bool,
    is_queued: bool,
    is_paused: bool,
    /// A reliable bunch with values in it is unacked.
    awaits_ack: bool,
}

#[derive(Clone, Copy, Debug)]
struct InFlight {
    packet: PacketId,
    actor: ActorId,
    /// What the stream's `sent` goes back to if the packet is lost.
    since: Revision,
}

#[derive(Debug, Default)]
pub(super) struct ValueSender {
    streams: SecondaryMap<ActorId, Stream>,
    queue: VecDeque<ActorId>,
    in_flight: VecDeque<InFlight>,
    reliable: Vec<(ActorId, Receipt)>,
}

impl ValueSender {
    /// The actor's channel has just been opened, with all its values in bunches up to `receipt`.
    pub fn start(
        &mut self,
        world: &World,
        id: ActorId,
        channel: ChannelId,
        is_owner: bool,
        receipt: Receipt,
    ) {
        let (is_queued, is_paused, awaits_ack) = (false, false, true);
        let sent = world.revision();
        self.streams.insert(
            id,
            Stream {
                sent,
                queued_at: 0,
                credit: 0.0,
                channel,
                is_owner,
                is_queued,
                is_paused,
                awaits_ack,
            },
        );
        self.reliable.push((id, receipt));
    }

    pub fn stop(&mut self, id: ActorId) {
        self.streams.remove(id);
        self.reliable.retain(|(actor, _)| *actor != id);
    }

    pub fn set_paused(&mut self, world: &World, id: ActorId, is_paused: bool) {
        if let Some(stream) = self.streams.get_mut(id)
            && std::mem::replace(&mut stream.is_paused, is_paused)
        {
            self.enqueue(id, world.revision());
        }
    }

    pub fn awaits_ack(&self, id: ActorId) -> bool {
        self.streams.get(id).is_some_and(|stream| stream.awaits_ack)
    }

    pub fn has_backlog(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn note_changes(&mut self, world: &World) {
        world.changes().values.iter().for_each(|&id| self.enqueue(id, world.revision()));
    }

    #[inline]
    fn enqueue(&mut self, id: ActorId, now: Revision) {
        let Some(stream) = self.streams.get_mut(id).filter(|it| !it.is_queued) else { return };
        (stream.is_queued, stream.queued_at) = (true, now.0 as u32);
        if stream.is_owner { self.queue.push_front(id) } else { self.queue.push_back(id) }
    }

    /// Call it before each flush of the link, which forgets the lost packets.
    pub fn handle_acks(&mut self, world: &World, link: &Link) {
        let mut reliable = std::mem::take(&mut self.reliable);
        for (id, _) in reliable.extract_if(.., |(_, receipt)| link.is_acked(*receipt)) {
            self.streams.get_mut(id).into_iter().for_each(|stream| stream.awaits_ack = false);
            self.enqueue(id, world.revision());
        }
        self.reliable = reliable;

        let resolved = self.in_flight.partition_point(|sent| sent.packet < link.first_in_flight());
        for position in 0..if link.lost().is_empty() { 0 } else { resolved } {
            let InFlight { packet, actor, since } = self.in_flight[position];
            if let (Ok(_), Some(stream)) =
                (link.lost().binary_search(&packet), self.streams.get_mut(actor))
            {
                stream.sent = stream.sent.min(since);
                self.enqueue(actor, world.revision());
            }
        }
        self.in_flight.drain(..resolved);
        if self.in_flight.len() < IN_FLIGHT_CAPACITY / 4 {
            self.in_flight.shrink_to(IN_FLIGHT_CAPACITY);
        }
    }

    /// Gives actors their turns until the queue is empty or the budget is used up.
    pub fn send(
        &mut self,
        world: &World,
        viewpoint: &Viewpoint,
        encoder: &mut Encoder,
        writer: &mut PacketWriter,
    ) {
        let now = world.revision();
        while writer.has_budget()
            && let Some(id) = self.queue.pop_front()
        {
            let Some(stream) = self.streams.get_mut(id) else { continue };
            if stream.is_paused || stream.awaits_ack {
                stream.is_queued = false;
                continue;
            }
            if (now.0 as u32).wrapping_sub(stream.queued_at) > MAX_EVEN_WAIT {
                let relevance = world.get(id).map_or(1.0, |actor| viewpoint.relevance(actor));
                stream.credit += relevance.clamp(MIN_RELEVANCE, 1.0);
                if stream.credit < 1.0 {
                    self.queue.push_back(id);
                    continue;
                }
                stream.credit -= 1.0;
            }
            let bunches = encoder.values(world, id, stream.sent, stream.is_owner);
            if !bunches.fit_one_datagram(world.wire()) {
                // Sent unreliably, any one lost part would have all of it sent again.
                let receipt = bunches.send_reliably(BunchHeader::on(stream.channel), writer);
                self.reliable.extend(receipt.map(|receipt| (id, receipt)));
                stream.awaits_ack = true;
            } else if !bunches.payloads().is_empty() {
                let Some(packet) = writer.add_unreliable(stream.channel, bunches.payloads()) else {
                    // It keeps its turn.
                    stream.queued_at = now.0 as u32;
                    return self.queue.push_front(id);
                };
                self.in_flight.push_back(InFlight { packet, actor: id, since: stream.sent });
            }
            (stream.sent, stream.is_queued) = (now, false);
        }
    }

    /// Sends reliably whatever the client is not known to have, before the channel is closed.
    pub fn send_last(
        &mut self,
        world: &World,
        id: ActorId,
        encoder: &mut Encoder,
        writer: &mut PacketWriter,
    ) {
        let Some(stream) = self.streams.get(id).filter(|stream| !stream.is_paused) else { return };
        let unacked = self.in_flight.iter().filter(|sent| sent.actor == id);
        let since = unacked.fold(stream.sent, |since, sent| since.min(sent.since));
        let bunches = encoder.values(world, id, since, stream.is_owner);
        bunches.send_reliably(BunchHeader::on(stream.channel), writer);
    }
}
