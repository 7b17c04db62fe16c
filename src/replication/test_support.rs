//! A world, one view of it and a minimal client, joined by a link that the test controls.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::{Delivery, Encoder, SharedCall, View};
use crate::base::Moment;
use crate::settings::config::{SeatId, TeamId};
use crate::ue3::link::{Link, PacketBuffer, PacketId, PacketWriter};
use crate::ue3::schema::{Class, Field, Opening, read_body, read_handle};
use crate::ue3::wire::{Bunch, ChannelId, Datagram, Value, WireFormat};
use crate::world::test_support::{PACKAGES, new_actor};
use crate::world::{ActorId, MapState, Viewer, World, WorldValue};

pub const VIEWER: Viewer =
    Viewer { seat: SeatId(1), team: TeamId(0), has_loaded: false, map: MapState::Absent };

pub struct ClientActor {
    class: Arc<Class>,
    /// Each with the packet that set it. As in the engine, an older packet does not overwrite it.
    values: BTreeMap<(String, u16), (PacketId, Value)>,
}

#[derive(Default)]
pub struct Client {
    pub actors: BTreeMap<ChannelId, ClientActor>,
    /// `open`, `close`, a property's name, or a call's name with its last argument.
    pub log: Vec<String>,
}

impl Client {
    fn receive(
        &mut self,
        packet: PacketId,
        Bunch { header, mut payload }: Bunch,
        wire: &WireFormat,
    ) {
        if header.open {
            let class = Opening::read(&mut payload, Some(&PACKAGES), wire).unwrap().class.unwrap();
            self.actors.insert(header.channel, ClientActor { class, values: BTreeMap::new() });
            self.log.push("open".into());
        }
        let (actor, mut values) = (self.actors.get_mut(&header.channel).unwrap(), Vec::new());
        while !payload.is_empty() {
            let (_, field) = read_handle(&actor.class, &mut payload).unwrap();
            let element = read_body(field, &mut payload, wire, &mut values).unwrap().unwrap_or(0);
            let (name, last) = (field.name().to_owned(), values.pop().unwrap_or_default());
            if let Field::Function(_) = field {
                self.log.push(format!("{name}({})", last.number()));
            } else if actor
                .values
                .get(&(name.clone(), element))
                .is_none_or(|(set_in, _)| packet >= *set_in)
            {
                actor.values.insert((name.clone(), element), (packet, last));
                self.log.push(name);
            }
        }
        if header.close {
            self.actors.remove(&header.channel);
            self.log.push("close".into());
        }
    }
}

pub struct Pair {
    pub world: World,
    pub view: View,
    pub client: Client,
    /// The match state, the player info, the controller and the pawn.
    pub own: [ActorId; 4],
    pub server_link: Link,
    client_link: Link,
    encoder: Encoder,
    pub now: Moment,
}

impl Pair {
    /// The client has its own four actors, and its log is empty.
    pub fn new(wire: WireFormat) -> Self {
        let mut world = World::new(wire);
        let own = ["GameReplicationInfo", "PracticeInfo", "PracticeController", "PracticePawn"]
            .map(|it| world.spawn(new_actor(it, 0.0)));
        let [match_state, info, controller, pawn] = own;
        let link = || Link::new(wire, 4096, Moment::START);
        let (view, client, encoder) = (
            View::new(
                &world,
                super::Channels::new(world.wire()),
                VIEWER,
                super::JoinActors { match_state, info, controller, pawn },
            ),
            Client::default(),
            Encoder::default(),
        );
        let mut pair = Self {
            world,
            view,
            client,
            own,
            server_link: link(),
            client_link: link(),
            encoder,
            now: Moment::START,
        };
        assert_eq!(pair.run(3), ["open"; 4]);
        pair
    }

    /// One tick. Returns its datagrams, for the test to deliver or lose.
    pub fn tick(&mut self) -> Vec<Vec<u8>> {
        let (mut sent, buffer) = (Vec::new(), &mut PacketBuffer::default());
        self.now = self.now + Duration::from_micros(33_333);
        self.encoder.note_changes(&self.world);
        self.view.flush(
            &self.world,
            &mut self.encoder,
            &mut self.server_link,
            self.now,
            buffer,
            &mut |it| sent.push(it.to_vec()),
        );
        self.world.end_tick();
        self.world.forget_destroyed(|id| self.view.needs(id));
        sent
    }

    /// The client acks at once.
    pub fn deliver(&mut self, datagrams: Vec<Vec<u8>>) {
        let (wire, now) = (*self.world.wire(), self.now);
        for bytes in datagrams {
            let receive = |packet, bunch: Bunch| self.client.receive(packet, bunch, &wire);
            self.client_link
                .receive(now, &Datagram::parse(&bytes, &wire).unwrap(), receive)
                .unwrap();
        }
        PacketWriter::flush(
            &mut self.client_link,
            now,
            &mut PacketBuffer::default(),
            &mut |bytes| {
                self.server_link
                    .receive(now, &Datagram::parse(bytes, &wire).unwrap(), |_, _| ())
                    .unwrap();
            },
        );
    }

    /// Loses nothing. Returns what the client has logged since the last run.
    pub fn run(&mut self, ticks: usize) -> Vec<String> {
        for _ in 0..ticks {
            let sent = self.tick();
            self.deliver(sent);
        }
        std::mem::take(&mut self.client.log)
    }

    pub fn call(
        &mut self,
        actor: ActorId,
        name: &str,
        arguments: &[WorldValue],
        delivery: Delivery,
    ) {
        let call = self.world.call_by_name(actor, name, arguments);
        let class = &self.world.get(actor).unwrap().class;
        let shared = SharedCall::new(class, call.handle, &call.arguments, self.world.wire());
        self.view.call(actor, Rc::new(shared), delivery, self.now);
    }

    pub fn channel_of(&self, id: ActorId) -> Option<ChannelId> {
        self.client.actors.keys().copied().find(|&channel| self.view.actor_on(channel) == Some(id))
    }

    /// What the client holds.
    pub fn held(&self, id: ActorId, name: &str, element: u16) -> Option<&Value> {
        Some(&self.client.actors[&self.channel_of(id)?].values.get(&(name.into(), element))?.1)
    }
}
