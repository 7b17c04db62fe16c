//! One client's view of a world: what it may see, and in which order that is sent.

use std::rc::Rc;
use std::time::Duration;

use smallvec::SmallVec;

use super::calls::{CallSender, CallWriter, OpenChannels};
use super::channels::Channels;
use super::references::ReferenceSender;
use super::relevance::Viewpoint;
use super::replicas::{Replica, Replicas, State};
use super::values::{ValueSender, ValueWriter};
use super::{Delivery, Encoder, SharedCall};
use crate::base::Moment;
use crate::ue3::link::{Link, PacketBuffer, PacketWriter};
use crate::ue3::wire::{BitWriter, BunchHeader, ChannelId};
use crate::world::{Actor, ActorId, Call, MapState, Viewer, World};

/// A client that has been silent this long is sent no values until it is heard again.
const SILENCE_BEFORE_PAUSE: Duration = Duration::from_secs(2);
/// An actor that was destroyed this many ticks ago and still has no channel is never opened,
/// unless a call needs it. Short-lived actors would otherwise pile up on a slow link.
const MAX_TICKS_DESTROYED: u64 = 60;

/// The actors that a client needs before it can walk. It always sees them.
#[derive(Clone, Copy, Debug)]
pub struct JoinActors {
    pub match_state: ActorId,
    pub info: ActorId,
    pub controller: ActorId,
    pub pawn: ActorId,
}

impl JoinActors {
    /// In the order in which they get the first channels.
    fn all(self) -> [ActorId; 4] {
        [self.match_state, self.info, self.controller, self.pawn]
    }
}

#[derive(Debug)]
pub struct View {
    viewer: Viewer,
    join_actors: JoinActors,
    /// Nearly all of a client's calls come on it. It stays open for as long as the view lasts.
    controller_channel: Option<ChannelId>,
    /// The viewer that the replicas were last chosen for.
    scanned_for: Option<Viewer>,
    replicas: Replicas,
    values: ValueSender,
    references: ReferenceSender,
    calls: CallSender,
    /// Bits by which reliable bunches are ahead of values, while the two compete for bandwidth.
    reliable_lead: usize,
}

impl View {
    pub fn new(world: &World, channels: Channels, viewer: Viewer, join_actors: JoinActors) -> Self {
        Self {
            viewer,
            join_actors,
            controller_channel: None,
            scanned_for: None,
            replicas: Replicas::new(world.wire(), channels),
            values: ValueSender::default(),
            references: ReferenceSender::new(viewer.seat),
            calls: CallSender::default(),
            reliable_lead: 0,
        }
    }

    /// Closes every actor's channel. The next view on this link goes on from the numbers returned.
    pub fn close_all(self, link: &mut Link) -> Channels {
        self.replicas.close_all(link)
    }

    pub fn set_viewer(&mut self, viewer: Viewer) {
        self.viewer = viewer;
    }

    pub fn set_pawn(&mut self, pawn: ActorId) {
        self.join_actors.pawn = pawn;
    }

    fn sees(&self, id: ActorId, actor: &Actor) -> bool {
        let may_see = actor.is_visible_to(&self.viewer) || self.join_actors.all().contains(&id);
        may_see && (self.viewer.map == MapState::Resolved || !actor.is_placed())
    }

    /// Whether something of the actor may still have to be sent.
    pub fn needs(&self, id: ActorId) -> bool {
        self.replicas.get(id).is_some()
    }

    #[inline]
    pub fn actor_on(&self, channel: ChannelId) -> Option<ActorId> {
        if self.controller_channel == Some(channel) {
            return Some(self.join_actors.controller);
        }
        self.replicas.actor_on(channel)
    }

    pub fn channel_of(&self, id: ActorId) -> Option<ChannelId> {
        self.replicas.open_channel(id)
    }

    /// The client has closed the channel, so it is sent nothing more of that actor.
    pub fn handle_close(&mut self, channel: ChannelId) -> Option<ActorId> {
        let id = self.replicas.reject(channel)?;
        self.values.stop(id);
        self.references.stop(id);
        Some(id)
    }

    /// Queues a call on an actor that this view may see.
    #[inline]
    pub fn call(&mut self, actor: ActorId, call: Rc<SharedCall>, delivery: Delivery, now: Moment) {
        self.calls.push(actor, call, delivery, now);
    }

    /// Drops any answer to an earlier move that has not been sent.
    #[inline]
    pub fn begin_move_answer(&mut self) {
        self.calls.clear_move_answer();
    }

    #[inline]
    pub fn add_to_move_answer(&mut self, call: Call, delivery: Delivery, now: Moment) {
        self.calls.push_move_answer(call, delivery, now);
    }

    /// Whether the last reliable answer to a move has reached the client.
    pub fn is_move_answer_acked(&self, link: &Link) -> bool {
        self.calls.is_move_answer_acked(link)
    }

    pub fn calls_waiting(&self) -> usize {
        self.calls.waiting()
    }

    pub fn reliable_calls_waiting(&self) -> usize {
        self.calls.reliable_waiting()
    }

    pub fn has_begun_join_sequence(&self) -> bool {
        self.calls.has_begun_join_sequence()
    }

    #[inline]
    pub fn prefetch_for_flush(&self) {
        self.values.prefetch();
    }

    /// Call it once every tick, or changes are missed.
    pub fn flush(
        &mut self,
        world: &World,
        encoder: &mut Encoder,
        link: &mut Link,
        now: Moment,
        buffer: &mut PacketBuffer,
        transmit: &mut dyn FnMut(&[u8]),
    ) {
        self.replicas.handle_acks(link, now, |id| self.references.note_target(world, id));
        self.references.handle_acks(link);
        self.values.handle_acks(world.revision(), link);
        self.follow_visibility(world);
        self.references.note_changes(world);
        self.values.note_changes(encoder);
        let pawn = world.get(self.join_actors.pawn);
        let location = pawn.and_then(|pawn| pawn.body).unwrap_or_default().location;
        let viewpoint = Viewpoint { seat: self.viewer.seat, location };
        self.rank_replicas(world, &viewpoint, now);

        let is_listening = link.silence(now) < SILENCE_BEFORE_PAUSE;
        let writer = &mut PacketWriter::new(link, now, buffer, transmit);
        self.calls.send_move_answer(&mut CallWriter {
            world,
            channels: OpenChannels { world, values: &self.values, replicas: &self.replicas },
            replicas: &self.replicas,
            map: self.viewer.map,
            encoder,
            writer,
            now,
        });
        // When both have more to send than fits, reliable bunches and values get half each.
        let reliable_goes_first = self.reliable_lead == 0;
        for is_reliable in [reliable_goes_first, !reliable_goes_first] {
            let before = writer.bits_written();
            if is_reliable {
                self.send_reliable(world, encoder, writer, now);
                self.reliable_lead += writer.bits_written() - before;
            } else if is_listening {
                self.values.send(
                    &self.join_actors.all(),
                    &mut ValueWriter { world, viewpoint: &viewpoint, encoder, writer },
                );
                self.reliable_lead =
                    self.reliable_lead.saturating_sub(writer.bits_written() - before);
            }
        }
        if !(is_listening && self.values.has_backlog()) {
            self.reliable_lead = 0;
        }
        writer.finish();
    }

    fn follow_visibility(&mut self, world: &World) {
        let scanned_for = self.scanned_for.replace(self.viewer);
        if scanned_for.is_some() {
            world.changes().visibility.iter().for_each(|&id| self.update_visibility(world, id));
        }
        if scanned_for != Some(self.viewer) {
            let all = self.join_actors.all().into_iter().chain(world.ids());
            all.for_each(|id| self.update_visibility(world, id));
        }
    }

    fn update_visibility(&mut self, world: &World, id: ActorId) {
        let Some(actor) = world.get_even_destroyed(id) else { return };
        let is_visible = self.sees(id, actor);
        self.replicas.set_visible(id, actor, is_visible);
        self.values.set_paused(id, !is_visible);
    }

    fn rank_replicas(&mut self, world: &World, viewpoint: &Viewpoint, now: Moment) {
        self.replicas.rank(now, |id, state| {
            let actor = world.get_even_destroyed(id)?;
            let must_stay = self.join_actors.all().contains(&id)
                || (actor.is_placed() && state.channel().is_some());
            (!must_stay).then(|| viewpoint.relevance(actor))
        });
    }

    fn send_reliable(
        &mut self,
        world: &World,
        encoder: &mut Encoder,
        writer: &mut PacketWriter,
        now: Moment,
    ) {
        writer.add_reliable();
        self.references.send(world, &self.replicas, encoder, writer, now);
        let (replicas, references) = (&self.replicas, &self.references);
        let has_join_actors = || {
            self.join_actors
                .all()
                .iter()
                .all(|&id| !replicas.is_pending(id) && references.is_acked(id))
        };
        let channels = OpenChannels { world, values: &self.values, replicas };
        self.calls.send(
            &mut CallWriter {
                world,
                channels,
                replicas,
                map: self.viewer.map,
                encoder,
                writer,
                now,
            },
            has_join_actors,
        );
        if !self.replicas.leaving.as_slice().is_empty() {
            self.close_channels(world, encoder, writer);
        }
        self.open_channels(world, encoder, writer, now);
    }

    /// Openings are made only as there is budget, so they carry fresh values and never hold the
    /// player's own calls up for long.
    fn open_channels(
        &mut self,
        world: &World,
        encoder: &mut Encoder,
        writer: &mut PacketWriter,
        now: Moment,
    ) {
        while writer.can_send_reliable()
            && let Some((id, channel)) = self.replicas.allocate_next(now)
        {
            let actor = world.get_even_destroyed(id).expect("the world keeps what a view needs");
            let is_owner = actor.owner == Some(self.viewer.seat);
            let header = BunchHeader { open: true, ..BunchHeader::on(channel) };
            let references = self.references.start(id, actor, &self.replicas);
            let channel_of = |target| self.replicas.open_channel(target);
            let opening = encoder.opening(world, id, is_owner, &references, channel_of);
            let receipt = opening.send_reliably(header, writer);
            let receipt = receipt.expect("an opening has at least one bunch");
            if id == self.join_actors.controller {
                self.controller_channel = Some(channel);
            }
            self.replicas.note_opening(id, receipt);
            self.values.start(world, id, channel, is_owner, receipt);
        }
    }

    /// A channel closes only after its calls and, if the actor was destroyed, its last values.
    fn close_channels(&mut self, world: &World, encoder: &mut Encoder, writer: &mut PacketWriter) {
        let in_use = self.calls.actors_in_use();
        let leaving: SmallVec<[_; 8]> = self
            .replicas
            .leaving
            .as_slice()
            .iter()
            .copied()
            .filter(|id| !in_use.contains(id))
            .collect();
        for id in leaving {
            let (Some(actor), Some(Replica { state, is_hidden })) =
                (world.get_even_destroyed(id), self.replicas.get(id))
            else {
                continue;
            };
            let sends_last = actor.destroyed.is_some() && !is_hidden;
            let Some(channel) = state.channel() else {
                let ticks = actor.destroyed.map_or(0, |at| world.revision().0 - at.0);
                if ticks > MAX_TICKS_DESTROYED && !actor.is_placed() {
                    self.replicas.finish(id, actor, None);
                }
                continue;
            };
            let is_busy = matches!(state, State::Opening(_))
                || self.values.awaits_ack(id)
                || (sends_last && self.references.has_unsent(id));
            if is_busy || !writer.can_send_reliable() {
                continue;
            }
            if sends_last {
                self.values.send_last(world, id, encoder, writer);
            }
            let header = BunchHeader { close: true, ..BunchHeader::on(channel) };
            let receipt = writer.send_reliable(header, &BitWriter::default());
            self.replicas.finish(id, actor, Some((channel, receipt)));
            self.values.stop(id);
            self.references.stop(id);
            self.references.note_target(world, id);
        }
    }
}
