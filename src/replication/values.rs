//! Sends one client the properties that hold no actor.
//!
//! Changed actors take turns in rounds, which needs no sorting however short the bandwidth is.
//! Each is sent whatever has changed since its last turn. A lost packet moves that point back.

use bitflags::bitflags;
use fixedbitset::FixedBitSet;

use super::Encoder;
use super::encoder::Update;
use super::in_flight::{InFlight, ShortRevision};
use super::relevance::Viewpoint;
use super::unacked::Unacked;
use crate::base::prefetch;
use crate::ue3::link::{Link, PacketWriter, Receipt};
use crate::ue3::wire::{BunchHeader, ChannelId};
use crate::world::{ActorId, Revision, World};

/// While a turn comes round within this many ticks, all actors are treated alike. Beyond it, less
/// relevant ones skip turns.
const MAX_EVEN_WAIT: u64 = 4;
/// No actor skips more than four turns in five.
const MIN_RELEVANCE: f32 = 0.2;
const FULL_CREDIT: u8 = 100;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Flags: u8 {
        /// The client has a channel for it.
        const OPEN = 1;
        const OWNED = 2;
        const PAUSED = 4;
        /// A reliable bunch with values in it is unacked.
        const AWAITS_ACK = 8;
    }
}

/// How far one actor has been sent. A busy tick reads one for each actor and each player, so it is
/// kept to eight bytes.
#[derive(Clone, Copy, Debug, Default)]
struct SendState {
    /// Changes up to this revision have been sent, and are not known to be lost.
    sent: ShortRevision,
    channel: ChannelId,
    /// A late turn is skipped unless it can spend [`FULL_CREDIT`], which an actor begins with.
    credit: u8,
    flags: Flags,
}

impl SendState {
    /// A turn spends what earlier turns have earned, and then earns by `relevance`. In this order
    /// the processor need not wait for the distance before it knows whether to send.
    #[inline]
    fn skips_turn(&mut self, relevance: f32) -> bool {
        let skips = self.credit < FULL_CREDIT;
        self.credit %= FULL_CREDIT;
        self.credit += (relevance.clamp(MIN_RELEVANCE, 1.0) * f32::from(FULL_CREDIT)) as u8;
        skips
    }
}

/// What sending values needs.
pub(super) struct ValueWriter<'a, 'w> {
    pub world: &'a World,
    pub viewpoint: &'a Viewpoint,
    pub encoder: &'a mut Encoder,
    pub writer: &'a mut PacketWriter<'w>,
}

impl ValueWriter<'_, '_> {
    #[inline]
    fn relevance(&self, slot: usize) -> f32 {
        let actor = self.world.get(self.encoder.actor_in(slot));
        actor.map_or(1.0, |actor| self.viewpoint.relevance(actor))
    }
}

#[derive(Debug, Default)]
pub(super) struct ValueSender {
    /// These three are by [`ActorId::slot`]. The rounds have the actors that await their turn.
    states: Vec<SendState>,
    this_round: FixedBitSet,
    next_round: FixedBitSet,
    in_flight: InFlight,
    reliable: Unacked,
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
        let (sent, mut flags) =
            (ShortRevision::of(world.revision()), Flags::OPEN | Flags::AWAITS_ACK);
        flags.set(Flags::OWNED, is_owner);
        self.states.resize(self.states.len().max(id.slot() + 1), SendState::default());
        self.states[id.slot()] = SendState { sent, channel, credit: FULL_CREDIT, flags };
        self.reliable.push(id, receipt);
    }

    /// Call it before the world forgets the actor, as the next one may get its slot.
    pub fn stop(&mut self, id: ActorId) {
        self.states.get_mut(id.slot()).into_iter().for_each(|it| it.flags = Flags::empty());
        self.reliable.remove(id);
        self.in_flight.forget(id.slot());
    }

    pub fn set_paused(&mut self, id: ActorId, is_paused: bool) {
        let Some(SendState { flags, .. }) = self.states.get_mut(id.slot()) else { return };
        if flags.contains(Flags::OPEN | Flags::PAUSED) {
            self.next_round.grow_and_insert(id.slot());
        }
        flags.set(Flags::PAUSED, is_paused);
    }

    pub fn awaits_ack(&self, id: ActorId) -> bool {
        self.states.get(id.slot()).is_some_and(|state| state.flags.contains(Flags::AWAITS_ACK))
    }

    /// The channel of the actor that has this one's slot, if no reliable values on it are unacked.
    #[inline]
    pub fn acked_channel(&self, id: ActorId) -> Option<ChannelId> {
        let state = self.states.get(id.slot())?;
        (state.flags & (Flags::OPEN | Flags::AWAITS_ACK) == Flags::OPEN).then_some(state.channel)
    }

    pub fn has_backlog(&self) -> bool {
        !(self.this_round.is_clear() && self.next_round.is_clear())
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.states[..]);
        prefetch(self.this_round.as_slice());
        prefetch(self.next_round.as_slice());
        self.in_flight.prefetch();
    }

    pub fn note_changes(&mut self, encoder: &Encoder) {
        self.next_round.union_with(encoder.changed());
        self.this_round.grow(self.next_round.len());
        self.states.resize(self.states.len().max(self.next_round.len()), SendState::default());
    }

    /// Call it before each flush of the link, which forgets the lost packets.
    pub fn handle_acks(&mut self, now: Revision, link: &Link) {
        for id in self.reliable.take_acked(link) {
            self.states[id.slot()].flags.remove(Flags::AWAITS_ACK);
            self.next_round.grow_and_insert(id.slot());
        }
        self.in_flight.handle_acks(link, |slot, since| {
            let sent = &mut self.states[slot].sent;
            *sent = ShortRevision::of(sent.widen(now).min(since.widen(now)));
            self.next_round.grow_and_insert(slot);
        });
    }

    /// Gives actors their turns until none is left or the budget is used up. Those in `first` do
    /// not wait for theirs.
    pub fn send(&mut self, first: &[ActorId], out: &mut ValueWriter) {
        for id in first {
            if self.next_round.contains(id.slot()) && !self.take_turn(id.slot(), out) {
                return;
            }
        }
        loop {
            let (mut round, mut blocked) = (std::mem::take(&mut self.this_round), None);
            for slot in round.ones() {
                if !self.take_turn(slot, out) {
                    blocked = Some(slot);
                    break;
                }
            }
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
    fn take_turn(&mut self, slot: usize, out: &mut ValueWriter) -> bool {
        let state = &mut self.states[slot];
        if state.flags - Flags::OWNED != Flags::OPEN {
            self.next_round.remove(slot);
            return true;
        }
        if !out.writer.has_budget() {
            return false;
        }
        let now = out.world.revision();
        let sent = state.sent.widen(now);
        if now.0 - sent.0 > MAX_EVEN_WAIT && state.skips_turn(out.relevance(slot)) {
            self.next_round.insert(slot);
            return true;
        }
        // Nearly every update is another's, is short, and has been encoded for an earlier view.
        if state.flags == Flags::OPEN
            && let Some(bunch) = out.encoder.short_update(slot, sent)
        {
            let Some(packet) = out.writer.add_short(state.channel, bunch) else { return false };
            self.in_flight.note(packet, slot, state.sent);
        } else if !self.send_update(slot, sent, out) {
            return false;
        }
        self.states[slot].sent = ShortRevision::of(now);
        self.next_round.remove(slot);
        true
    }

    /// Sends what has changed after `sent`. Returns false if the link has no room for that.
    #[inline(never)]
    fn send_update(&mut self, slot: usize, sent: Revision, out: &mut ValueWriter) -> bool {
        let ValueWriter { world, encoder, writer, .. } = out;
        let id = encoder.actor_in(slot);
        let state = &mut self.states[slot];
        match encoder.update(world, slot, sent, state.flags.contains(Flags::OWNED)) {
            Update::Long(bunches) if bunches.payloads().is_empty() => {}
            // Sent unreliably, any one lost part would have all of it sent again.
            Update::Long(bunches)
                if bunches.payloads().len() > 1 && !bunches.fit_one_datagram(world.wire()) =>
            {
                if !writer.can_send_reliable() {
                    return false;
                }
                if let Some(receipt) = bunches.send_reliably(BunchHeader::on(state.channel), writer)
                {
                    self.reliable.push(id, receipt);
                }
                state.flags.insert(Flags::AWAITS_ACK);
            }
            update => {
                let packet = match update {
                    Update::Short(bunch) => writer.add_short(state.channel, &bunch),
                    Update::Long(bunches) => {
                        writer.add_unreliable(state.channel, bunches.payloads())
                    }
                };
                let Some(packet) = packet else { return false };
                self.in_flight.note(packet, slot, state.sent);
            }
        }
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
        let is_sent =
            |state: &&SendState| state.flags & (Flags::OPEN | Flags::PAUSED) == Flags::OPEN;
        let Some(state) = self.states.get(id.slot()).filter(is_sent) else { return };
        let (now, unacked) = (world.revision(), self.in_flight.of_slot(id.slot()));
        let since = unacked.fold(state.sent.widen(now), |since, it| since.min(it.widen(now)));
        let bunches = encoder.values(world, id, since, state.flags.contains(Flags::OWNED));
        bunches.send_reliably(BunchHeader::on(state.channel), writer);
    }
}
