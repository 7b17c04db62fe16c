//! Sends one client the properties that hold no actor.
//!
//! Changed actors take turns in rounds, which needs no sorting however short the bandwidth is.
//! Each is sent whatever has changed since its last turn. A lost packet moves that point back.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use slotmap::SecondaryMap;

use super::Encoder;
use super::relevance::Viewpoint;
use crate::ue3::link::{Link, PacketId, PacketWriter, Receipt};
use crate::ue3::wire::{BunchHeader, ChannelId};
use crate::world::{ActorId, Revision, World};

/// While a turn comes round within this many ticks, all actors are treated alike. Beyond it, less
/// relevant ones skip turns.
const MAX_EVEN_WAIT: u64 = 4;
/// No actor skips more than four turns in five.
const MIN_RELEVANCE: f32 = 0.2;
const FULL_CREDIT: u8 = 100;
/// Room for more records than this is given back after the lag that needed it.
const IN_FLIGHT_CAPACITY: usize = 1024;

/// The low bits of a recent revision. A busy tick spends much of its time waiting for the memory
/// of the next two structs, so they are kept small.
#[derive(Clone, Copy, Debug)]
struct ShortRevision(u32);

impl ShortRevision {
    fn of(revision: Revision) -> Self {
        Self(revision.0 as u32)
    }

    fn widen(self, now: Revision) -> Revision {
        Revision(now.0 - u64::from((now.0 as u32).wrapping_sub(self.0)))
    }
}

/// How far one actor has been sent.
#[derive(Debug)]
struct SendState {
    /// Changes up to this revision have been sent, and are not known to be lost.
    sent: ShortRevision,
    channel: ChannelId,
    /// Each turn adds the actor's relevance, and sending takes [`FULL_CREDIT`].
    credit: u8,
    is_owner: bool,
    is_paused: bool,
    /// A reliable bunch with values in it is unacked.
    awaits_ack: bool,
}

impl SendState {
    fn skips_turn(&mut self, relevance: f32) -> bool {
        self.credit += (relevance.clamp(MIN_RELEVANCE, 1.0) * f32::from(FULL_CREDIT)) as u8;
        let skips = self.credit < FULL_CREDIT;
        self.credit %= FULL_CREDIT;
        skips
    }
}

#[derive(Clone, Copy, Debug)]
struct UpdateInFlight {
    actor: ActorId,
    /// What the actor's `sent` goes back to if the packet is lost.
    since: ShortRevision,
}

#[derive(Clone, Copy, Debug)]
struct PacketInFlight {
    packet: PacketId,
    /// How many of the updates in flight it carries.
    updates: usize,
}

/// What sending values needs.
pub(super) struct ValueWriter<'a, 'w> {
    pub world: &'a World,
    pub viewpoint: &'a Viewpoint,
    pub encoder: &'a mut Encoder,
    pub writer: &'a mut PacketWriter<'w>,
}

#[derive(Debug, Default)]
pub(super) struct ValueSender {
    actors: SecondaryMap<ActorId, SendState>,
    /// By [`ActorId::slot`], the actors that have yet to take their turn.
    this_round: FixedBitSet,
    next_round: FixedBitSet,
    /// Both oldest first.
    updates: Vec<UpdateInFlight>,
    packets: VecDeque<PacketInFlight>,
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
        let sent = ShortRevision::of(world.revision());
        self.actors.insert(
            id,
            SendState { sent, channel, credit: 0, is_owner, is_paused: false, awaits_ack: true },
        );
        self.reliable.push((id, receipt));
    }

    pub fn stop(&mut self, id: ActorId) {
        self.actors.remove(id);
        self.reliable.retain(|(actor, _)| *actor != id);
    }

    pub fn set_paused(&mut self, id: ActorId, is_paused: bool) {
        if self.actors.get_mut(id).is_some_and(|it| std::mem::replace(&mut it.is_paused, is_paused))
        {
            self.next_round.grow_and_insert(id.slot());
        }
    }

    pub fn awaits_ack(&self, id: ActorId) -> bool {
        self.actors.get(id).is_some_and(|state| state.awaits_ack)
    }

    pub fn has_backlog(&self) -> bool {
        !(self.this_round.is_clear() && self.next_round.is_clear())
    }

    pub fn note_changes(&mut self, encoder: &Encoder) {
        self.next_round.union_with(encoder.changed());
        self.this_round.grow(self.next_round.len());
    }

    /// Call it before each flush of the link, which forgets the lost packets.
    pub fn handle_acks(&mut self, now: Revision, link: &Link) {
        for (id, _) in self.reliable.extract_if(.., |(_, receipt)| link.is_acked(*receipt)) {
            self.actors.get_mut(id).into_iter().for_each(|state| state.awaits_ack = false);
            self.next_round.grow_and_insert(id.slot());
        }
        let mut resolved = 0;
        while let Some(sent) = self.packets.pop_front_if(|it| it.packet < link.first_in_flight()) {
            let lost =
                if link.lost().binary_search(&sent.packet).is_ok() { sent.updates } else { 0 };
            for &UpdateInFlight { actor, since } in &self.updates[resolved..][..lost] {
                if let Some(state) = self.actors.get_mut(actor) {
                    state.sent = ShortRevision::of(state.sent.widen(now).min(since.widen(now)));
                    self.next_round.grow_and_insert(actor.slot());
                }
            }
            resolved += sent.updates;
        }
        self.updates.drain(..resolved);
        if self.updates.len() < IN_FLIGHT_CAPACITY / 4 {
            self.updates.shrink_to(IN_FLIGHT_CAPACITY);
        }
    }

    /// Gives actors their turns until none is left or the budget is used up. Those in `first` do
    /// not wait for theirs.
    pub fn send(&mut self, first: &[ActorId], out: &mut ValueWriter) {
        for &id in first {
            if self.next_round.contains(id.slot()) && !self.take_turn(id, out) {
                return;
            }
        }
        loop {
            let mut round = std::mem::take(&mut self.this_round);
            let blocked =
                round.ones().find(|&slot| !self.take_turn(out.encoder.actor_in(slot), out));
            round.remove_range(..blocked.unwrap_or(round.len()));
            self.this_round = round;
            if blocked.is_some() || self.next_round.is_clear() {
                return;
            }
            std::mem::swap(&mut self.this_round, &mut self.next_round);
        }
    }

    /// Returns false if the link has no room for the actor.
    #[inline(always)]
    fn take_turn(&mut self, id: ActorId, out: &mut ValueWriter) -> bool {
        let (world, writer, now) = (out.world, &mut *out.writer, out.world.revision());
        let Some(state) = self.actors.get_mut(id).filter(|it| !(it.is_paused || it.awaits_ack))
        else {
            self.next_round.remove(id.slot());
            return true;
        };
        if !writer.has_budget() {
            return false;
        }
        let sent = state.sent.widen(now);
        if now.0 - sent.0 > MAX_EVEN_WAIT
            && state.skips_turn(world.get(id).map_or(1.0, |it| out.viewpoint.relevance(it)))
        {
            self.next_round.insert(id.slot());
            return true;
        }
        let bunches = out.encoder.values(world, id, sent, state.is_owner);
        let payloads = bunches.payloads();
        if payloads.len() > 1 && !bunches.fit_one_datagram(world.wire()) {
            // Sent unreliably, any one lost part would have all of it sent again.
            if !writer.can_send_reliable() {
                return false;
            }
            let receipt = bunches.send_reliably(BunchHeader::on(state.channel), writer);
            self.reliable.extend(receipt.map(|receipt| (id, receipt)));
            state.awaits_ack = true;
        } else if !payloads.is_empty() {
            let Some(packet) = writer.add_unreliable(state.channel, payloads) else { return false };
            self.updates.push(UpdateInFlight { actor: id, since: state.sent });
            match self.packets.back_mut() {
                Some(last) if last.packet == packet => last.updates += 1,
                _ => self.packets.push_back(PacketInFlight { packet, updates: 1 }),
            }
        }
        state.sent = ShortRevision::of(now);
        self.next_round.remove(id.slot());
        true
    }

    /// Sends reliably whatever the client is not known to have, before the channel is closed.
    pub fn send_last(
        &mut self,
        world: &World,
        id: ActorId,
        encoder: &mut Encoder,
        writer: &mut PacketWriter,
    ) {
        let Some(state) = self.actors.get(id).filter(|state| !state.is_paused) else { return };
        let (now, unacked) = (world.revision(), self.updates.iter().filter(|it| it.actor == id));
        let since = unacked.fold(state.sent.widen(now), |since, it| since.min(it.since.widen(now)));
        let bunches = encoder.values(world, id, since, state.is_owner);
        bunches.send_reliably(BunchHeader::on(state.channel), writer);
    }
}
