//! Sends changed values unreliably, by priority, and marks them unsent again when they are lost.

use std::collections::VecDeque;
use std::time::Duration;

use super::actor::Actor;
use super::slots::SlotSet;
use super::view::{Entry, State};
use super::{ActorId, World};
use crate::ue3::link::{Link, PacketId, PacketWriter};
use crate::ue3::wire::{BitWriter, ChannelId};

/// A pawn this far away is sent half as often as one at arm's length, when bandwidth is short.
const HALF_INTEREST_DISTANCE: f32 = 2000.0;
/// No actor's interest falls below this, so nothing starves.
const LEAST_INTEREST: f32 = 0.2;
const OWN_INTEREST: f32 = 4.0;
/// Room for more records than this is given back after the lag that needed it.
const ROOM_IN_FLIGHT: usize = 1024;

/// The values of one bunch: some of the 32 slots in one word of an actor's set.
#[derive(Clone, Copy, Debug)]
struct Sent {
    packet: PacketId,
    index: u16,
    word: u8,
    slots: u32,
}

#[derive(Debug, Default)]
pub(super) struct Updates {
    /// The actors with something to send, each with its priority when that is needed.
    waiting: Vec<(u32, f32)>,
    in_flight: VecDeque<Sent>,
    was_short: bool,
    /// By actor index, the open channels of actors that are not the viewer's own. While bandwidth
    /// lasts, their digests go straight out, and the far larger entries stay out of the cache.
    express: Vec<Option<ChannelId>>,
}

impl Updates {
    /// A client that has been silent this long is sent no values until it speaks again.
    pub const GIVE_UP_AFTER: Duration = Duration::from_secs(2);

    #[inline]
    pub fn mark(&mut self, index: usize, entry: &mut Entry, slots: SlotSet) {
        entry.unsent = entry.unsent | slots;
        if entry.waited == 0 {
            entry.waited = 1;
            self.waiting.push((index as u32, 0.0));
        }
    }

    pub fn set_express(&mut self, index: usize, channel: Option<ChannelId>) {
        if self.express.len() <= index {
            self.express.resize(index + 1, None);
        }
        self.express[index] = channel;
    }

    /// The channel on which the next `send` passes the actor's changes on without a `mark`.
    #[inline]
    pub fn express_channel(&self, index: usize, actor: &Actor) -> Option<ChannelId> {
        self.express.get(index)?.filter(|_| actor.digest.is_whole && !self.was_short)
    }

    fn send_digests<F: FnMut(&[u8])>(
        &mut self,
        world: &World,
        entries: &mut [Entry],
        writer: &mut PacketWriter<F>,
    ) {
        for &index in &world.changed {
            let Some(actor) = &world.actors[index] else { continue };
            let Some(channel) = self.express_channel(index, actor) else { continue };
            let slots = actor.digest.slots;
            match writer.add_unreliable(channel, &actor.digest.payload) {
                Some(packet) => {
                    self.in_flight.push_back(Sent { packet, index: index as u16, word: 0, slots });
                }
                None => self.mark(index, &mut entries[index], SlotSet::of_word(0, slots)),
            }
        }
    }

    pub fn note_losses(&mut self, link: &Link, entries: &mut [Entry]) {
        let is_resolved = |sent: &Sent| sent.packet < link.first_in_flight();
        let resolved = if self.in_flight.back().is_none_or(is_resolved) {
            self.in_flight.len()
        } else {
            self.in_flight.partition_point(is_resolved)
        };
        if !link.lost().is_empty() {
            for position in 0..resolved {
                let sent = self.in_flight[position];
                if link.lost().binary_search(&sent.packet).is_ok() {
                    let slots = SlotSet::of_word(sent.word.into(), sent.slots);
                    self.mark(sent.index.into(), &mut entries[usize::from(sent.index)], slots);
                }
            }
        }
        self.in_flight.drain(..resolved);
        if self.in_flight.len() < ROOM_IN_FLIGHT / 4 {
            self.in_flight.shrink_to(ROOM_IN_FLIGHT);
        }
    }

    pub fn send<F: FnMut(&[u8])>(
        &mut self,
        world: &World,
        entries: &mut [Entry],
        eye: ActorId,
        scratch: &mut BitWriter,
        writer: &mut PacketWriter<F>,
    ) {
        if self.was_short {
            self.sort_by_priority(world, entries, eye);
        } else {
            self.send_digests(world, entries, writer);
        }
        let max_bits = world.wire.max_payload_bits();
        let mut bunches = Bunches { writer, scratch, in_flight: &mut self.in_flight, max_bits };
        let mut has_room = true;
        self.waiting.retain(|&(index, _)| {
            let entry = &mut entries[index as usize];
            let is_done = match (&world.actors[index as usize], entry.state) {
                (Some(_), State::Opening) => false,
                (Some(actor), State::Open) => {
                    has_room = has_room && bunches.send_actor(index as u16, actor, entry).is_some();
                    has_room
                }
                _ => true,
            };
            entry.waited = if is_done { 0 } else { entry.waited.saturating_add(1) };
            !is_done
        });
        self.was_short = !has_room;
    }

    fn sort_by_priority(&mut self, world: &World, entries: &[Entry], eye: ActorId) {
        let eye = world.actor(eye).and_then(|actor| actor.place);
        for (index, priority) in &mut self.waiting {
            let entry = &entries[*index as usize];
            let place = world.actors[*index as usize].as_ref().and_then(|actor| actor.place);
            let interest = match eye.zip(place) {
                _ if entry.is_own => OWN_INTEREST,
                Some(((eye, _), (at, _))) => {
                    1.0 / (1.0 + (at - eye).length() / HALF_INTEREST_DISTANCE)
                }
                None => 0.5,
            };
            *priority = interest.max(LEAST_INTEREST) * entry.waited as f32;
        }
        self.waiting.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    }
}

struct Bunches<'a, 'p, F> {
    writer: &'a mut PacketWriter<'p, F>,
    scratch: &'a mut BitWriter,
    in_flight: &'a mut VecDeque<Sent>,
    max_bits: usize,
}

impl<F: FnMut(&[u8])> Bunches<'_, '_, F> {
    /// Nothing if the budget ran out first.
    #[inline]
    fn send_actor(&mut self, index: u16, actor: &Actor, entry: &mut Entry) -> Option<()> {
        let (channel, shown) = (entry.channel?, &actor.shown[usize::from(entry.is_own)]);
        for word in 0..actor.shape.slots.len().div_ceil(32) {
            let mut due = entry.unsent.word(word) & shown.word(word) & !actor.references.word(word);
            while due != 0 {
                let (slots, payload) = if word == 0 && due == actor.digest.slots {
                    (due, &actor.digest.payload)
                } else {
                    (actor.shape.pack(word, due, self.max_bits, self.scratch), &*self.scratch)
                };
                let packet = self.writer.add_unreliable(channel, payload)?;
                self.in_flight.push_back(Sent { packet, index, word: word as u8, slots });
                entry.unsent.remove_from_word(word, slots);
                due ^= slots;
            }
        }
        Some(())
    }
}
