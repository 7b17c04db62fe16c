//! What one connection knows of a world: channels, references and calls, all sent reliably.

use std::collections::VecDeque;

use super::actor::Actor;
use super::channels::Channels;
use super::slots::SlotSet;
use super::updates::Updates;
use super::{ActorId, Call, OwnerId, World};
use crate::base::Moment;
use crate::base::whole_units;
use crate::ue3::link::{Link, PacketBuffer, PacketWriter};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId, Coding, Reference, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    /// Not for this connection, or closed by the client.
    #[default]
    Hidden,
    Unopened,
    Opening,
    Open,
}

/// One for each of the world's actor indexes.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub serial: u64,
    pub state: State,
    pub channel: Option<ChannelId>,
    pub is_own: bool,
    pub unsent: SlotSet,
    /// Ticks for which it has had something to send; zero if it has nothing.
    pub waited: u32,
}

#[derive(Debug)]
pub struct View {
    owner: OwnerId,
    sees_others: bool,
    /// The actor that nearness is measured from.
    eye: ActorId,
    roster: u64,
    entries: Vec<Entry>,
    channels: Channels,
    unopened: VecDeque<usize>,
    opening: Vec<usize>,
    /// Actors with a reference that has yet to be sent.
    referring: Vec<usize>,
    calls: VecDeque<Call>,
    last_call_on: Option<ChannelId>,
    unreliable: Vec<Call>,
    updates: Updates,
}

impl View {
    /// The actors in `first` get the first channels; the last of them is the viewer's own place.
    pub fn new(
        world: &World,
        link: &mut Link,
        owner: OwnerId,
        first: [ActorId; 4],
        sees_others: bool,
    ) -> Self {
        let mut view = Self {
            owner,
            sees_others,
            eye: first[first.len() - 1],
            roster: 0,
            entries: Vec::new(),
            channels: Channels::default(),
            unopened: VecDeque::new(),
            opening: Vec::new(),
            referring: Vec::new(),
            calls: VecDeque::new(),
            last_call_on: None,
            unreliable: Vec::new(),
            updates: Updates::default(),
        };
        view.follow_roster(world, link);
        let rank =
            |index: &usize| first.iter().position(|id| id.index == *index).unwrap_or(first.len());
        view.unopened.make_contiguous().sort_by_key(rank);
        view
    }

    pub fn call(&mut self, call: Call) {
        if call.reliable {
            self.calls.push_back(call);
        } else {
            self.unreliable
                .retain(|older| (older.actor, older.handle) != (call.actor, call.handle));
            self.unreliable.push(call);
        }
    }

    pub fn calls_waiting(&self) -> usize {
        self.calls.len()
    }

    pub fn actor_on(&self, channel: ChannelId) -> Option<ActorId> {
        self.channels.actor_on(channel)
    }

    /// The client has closed the channel, so that actor is sent nothing more. Returns its class.
    pub fn hide<'a>(&mut self, channel: ChannelId, world: &'a World) -> Option<&'a str> {
        let id = self.actor_on(channel)?;
        self.entries[id.index].state = State::Hidden;
        self.updates.set_express(id.index, None);
        Some(&world.actor(id)?.shape.class.path)
    }

    /// Call it once every tick, or changes are missed.
    pub fn flush(
        &mut self,
        world: &World,
        link: &mut Link,
        now: Moment,
        (buffer, scratch): (&mut PacketBuffer, &mut BitWriter),
        transmit: impl FnMut(&[u8]),
    ) {
        if self.roster != world.roster {
            self.follow_roster(world, link);
        }
        self.updates.note_losses(link, &mut self.entries);
        self.channels.reclaim(link);
        self.confirm_openings(link);
        let is_listening = link.silence(now) < Updates::GIVE_UP_AFTER;
        self.note_changes(world, is_listening);
        self.send_references(world, link);
        self.send_calls(world, link);
        self.open_channels(world, link);

        let mut writer = PacketWriter::new(link, now, buffer, transmit);
        let entries = &self.entries;
        self.unreliable.retain(|call| {
            let Reference::Actor(channel) = refer(entries, call.actor) else { return false };
            scratch.clear();
            call.write(world, |actor| refer(entries, actor), scratch);
            writer.add_unreliable(channel, scratch).is_none()
        });
        writer.add_reliable();
        if is_listening {
            self.updates.send(world, &mut self.entries, self.eye, scratch, &mut writer);
        }
        writer.finish();
    }

    /// Closes the channels of actors that are gone, and queues those that are new.
    fn follow_roster(&mut self, world: &World, link: &mut Link) {
        self.roster = world.roster;
        self.entries.resize(world.actors.len(), Entry::default());
        let mut new = Vec::new();
        for (index, (entry, actor)) in self.entries.iter_mut().zip(&world.actors).enumerate() {
            let serial = actor.as_ref().map_or(0, |actor| actor.serial);
            if entry.serial == serial {
                continue;
            }
            if let Some(channel) = entry.channel {
                self.channels.close(channel, link);
                self.updates.set_express(index, None);
            }
            self.unopened.retain(|&waiting| waiting != index);
            self.opening.retain(|&waiting| waiting != index);
            *entry = Entry { serial, waited: entry.waited.min(1), ..Entry::default() };
            let Some(actor) = actor else { continue };
            entry.is_own = actor.owner == Some(self.owner);
            if entry.is_own
                || actor.owner.is_none()
                || (self.sees_others && !actor.shape.owner_only)
            {
                entry.state = State::Unopened;
                new.push((serial, index));
            }
        }
        new.sort_unstable();
        self.unopened.extend(new.into_iter().map(|(_, index)| index));
    }

    fn note_changes(&mut self, world: &World, is_listening: bool) {
        for &index in &world.changed {
            let (Some(actor), entry) = (&world.actors[index], &mut self.entries[index]) else {
                continue;
            };
            let goes_express = is_listening && self.updates.express_channel(index, actor).is_some();
            if !goes_express && matches!(entry.state, State::Opening | State::Open) {
                let news = actor.changed & actor.shown[usize::from(entry.is_own)];
                if !(news & actor.references).is_empty() && !self.referring.contains(&index) {
                    self.referring.push(index);
                }
                self.updates.mark(index, entry, news);
            }
        }
    }

    fn confirm_openings(&mut self, link: &Link) {
        self.opening.retain(|&index| {
            let entry = &mut self.entries[index];
            if entry.state == State::Opening && entry.channel.is_some_and(|it| link.is_settled(it))
            {
                entry.state = State::Open;
                self.updates.set_express(index, entry.channel.filter(|_| !entry.is_own));
            }
            entry.state == State::Opening
        });
    }

    /// Openings are made only as the link has room, so they carry fresh values and never hold
    /// the player's own calls up for long.
    fn open_channels(&mut self, world: &World, link: &mut Link) {
        while let Some(&index) = self.unopened.front()
            && !link.has_backlog()
            && let Some(actor) = &world.actors[index]
            && let Some(channel) =
                self.channels.allot(ActorId { index, serial: actor.serial }, &world.wire)
        {
            let entry = &mut self.entries[index];
            (entry.state, entry.channel) = (State::Opening, Some(channel));
            let (payload, left_out) = opening_payload(actor, entry.is_own, world);
            link.send(BunchHeader { open: true, ..BunchHeader::on(channel) }, payload);
            self.updates.mark(index, entry, left_out);
            self.unopened.pop_front();
            self.opening.push(index);
            if !self.referring.contains(&index) {
                self.referring.push(index);
            }
        }
    }

    /// A reference waits until the channel that it names has been acked.
    fn send_references(&mut self, world: &World, link: &mut Link) {
        let entries = &mut self.entries;
        self.referring.retain(|&index| {
            let entry = &entries[index];
            let (Some(actor), Some(channel), State::Opening | State::Open) =
                (&world.actors[index], entry.channel, entry.state)
            else {
                return false;
            };
            let (mut payload, mut waiting) = (BitWriter::default(), false);
            for position in (entry.unsent & actor.references).iter() {
                let slot = &actor.shape.slots[position];
                let Some(target) = slot.target else { continue };
                if is_on_its_way(entries, target)
                    || payload.len() > world.wire.max_payload_bits() / 2
                {
                    waiting = true;
                    continue;
                }
                payload.append(&slot.bits);
                refer(entries, target).write(&world.wire, &mut payload);
                entries[index].unsent.set(position, false);
            }
            if !payload.is_empty() {
                link.send(BunchHeader::on(channel), payload);
            }
            waiting
        });
    }

    /// Channels are not ordered among themselves, so a call waits for the ack of everything that
    /// it builds on and that went by another channel.
    fn send_calls(&mut self, world: &World, link: &mut Link) {
        while let Some(call) = self.calls.front() {
            let unready = |id: ActorId| {
                is_on_its_way(&self.entries, id) || self.referring.contains(&id.index)
            };
            if call.actors().any(unready) {
                return;
            }
            if let Reference::Actor(channel) = refer(&self.entries, call.actor) {
                let named = call.actors().filter_map(|id| self.entries.get(id.index)?.channel);
                if named
                    .chain(self.last_call_on)
                    .any(|other| other != channel && !link.is_settled(other))
                {
                    return;
                }
                let mut payload = BitWriter::default();
                call.write(world, |actor| refer(&self.entries, actor), &mut payload);
                link.send(BunchHeader::on(channel), payload);
                self.last_call_on = Some(channel);
            }
            self.calls.pop_front();
        }
    }
}

fn entry_of(entries: &[Entry], id: ActorId) -> Option<&Entry> {
    entries.get(id.index).filter(|entry| entry.serial == id.serial)
}

fn is_on_its_way(entries: &[Entry], id: ActorId) -> bool {
    entry_of(entries, id)
        .is_some_and(|entry| matches!(entry.state, State::Unopened | State::Opening))
}

/// None for an actor that this connection does not have.
fn refer(entries: &[Entry], id: ActorId) -> Reference {
    let open = entry_of(entries, id).filter(|entry| entry.state == State::Open);
    open.and_then(|entry| entry.channel).map_or(Reference::None, Reference::Actor)
}

/// The class, the place and as many values as fit, and the slots that are left for later.
fn opening_payload(actor: &Actor, is_own: bool, world: &World) -> (BitWriter, SlotSet) {
    let (wire, mut payload) = (&world.wire, BitWriter::default());
    let (at, facing) = actor.place.unwrap_or_default();
    let mut left_out = actor.shown[usize::from(is_own)];
    Reference::Static(actor.shape.opening).write(wire, &mut payload);
    Coding::Vector.write(&Value::Vector(whole_units(at)), wire, &mut payload);
    if actor.shape.class.opens_with_rotation {
        Coding::Rotator.write(&Value::Rotator([0, facing.yaw, 0]), wire, &mut payload);
        return (payload, left_out);
    }
    for position in (left_out & !actor.references).iter() {
        let slot = &actor.shape.slots[position];
        if payload.len() + slot.bits.len() > wire.max_payload_bits() {
            break;
        }
        payload.append(&slot.bits);
        left_out.set(position, false);
        if slot.ends_bunch {
            break;
        }
    }
    (payload, left_out)
}
