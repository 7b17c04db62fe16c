//! What the tests share: servers set up from RON, and ways to look at them and to misbehave.

pub use std::net::SocketAddr;
pub use std::time::Duration;

pub use furyd::harness::network::{Direction, LinkConditions, Network, Observation};
pub use furyd::harness::{
    AdminCommand, BitWriter, BunchHeader, ChannelId, ClientActor, ClientEvent, ConnectionEvent,
    Datagram, DisconnectReason, Event, Failure, IVec3, MatchId, Moment, MoveMode, Options, Sources,
    State, Value, Vec3, WireFormat, whole_units,
};
use furyd::harness::{Link, PacketBuffer, PacketWriter, Profile, RonText, read_lines, send_line};

pub use furyd::harness::{CommandError, MatchEvent, Reply};

pub const HELLO: &str = "HELLO P=1 REVISION=0 MINVER=2327 VER=2797";
pub const FIRST: MatchId = MatchId(1);

pub fn secs(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

pub fn fury() -> WireFormat {
    Profile::embedded().wire
}

pub fn ron<T: serde::de::DeserializeOwned>(text: &str) -> T {
    RonText::new("test", text).parse().unwrap_or_else(|error| panic!("{error}"))
}

/// A server with these keys of the config.
pub fn host(config: &str) -> Network {
    host_with(&format!("config: ({config})"))
}

/// A server with these keys of `Sources`.
pub fn host_with(sources: &str) -> Network {
    Network::new(ron(&format!("({sources})")), 1).unwrap()
}

pub fn setup_error(sources: &str) -> String {
    Network::new(ron(&format!("({sources})")), 1).err().expect("it must not start").to_string()
}

pub fn next_port(peer: SocketAddr) -> SocketAddr {
    (peer.ip(), peer.port() + 1).into()
}

pub fn options(url_options: &str, mode: MoveMode) -> Options {
    Options { url_options: url_options.into(), mode, ..Options::default() }
}

/// A place that a person may have, as the status shows it.
#[derive(Debug)]
pub struct SeatView {
    pub in_match: u32,
    pub id: u32,
    pub name: String,
    pub team: u8,
    pub control: &'static str,
    pub location: Vec3,
}

pub trait NetworkExt {
    fn net(&mut self) -> &mut Network;

    fn wait(&mut self, seconds: f64) {
        self.net().run(secs(seconds));
    }

    fn start(&mut self, options: Options) -> SocketAddr {
        let peer = self.net().fresh_address();
        self.net().join_from(peer, options);
        peer
    }

    #[track_caller]
    fn until_walking(&mut self, peer: SocketAddr) -> SocketAddr {
        let net = self.net();
        let walks = net.run_until(secs(30.0), |net| net[peer].is_walking());
        assert!(walks, "{peer} is stuck at {:?}", net[peer].state());
        peer
    }

    /// A client that has its pawn and circles.
    #[track_caller]
    fn walker(&mut self, url_options: &str) -> SocketAddr {
        let peer = self.start(options(url_options, MoveMode::Circling));
        self.until_walking(peer)
    }

    /// A client that has its pawn and stays put.
    #[track_caller]
    fn stander(&mut self, url_options: &str) -> SocketAddr {
        let peer = self.start(options(url_options, MoveMode::Standing));
        self.until_walking(peer)
    }

    /// A client that has had every call and makes none.
    fn mute(&mut self, url_options: &str) -> SocketAddr {
        let peer = self.start(options(url_options, MoveMode::NoCalls));
        self.wait(1.0);
        peer
    }

    /// What FAILURE tells a new client.
    #[track_caller]
    fn refusal(&mut self, url_options: &str) -> String {
        let peer = self.net().join(url_options);
        self.wait(1.0);
        self.told(peer)
    }

    #[track_caller]
    fn told(&mut self, peer: SocketAddr) -> String {
        match self.net()[peer].state() {
            State::Failed(Failure::Refused(reason)) => reason.clone(),
            other => panic!("{peer} was not refused: {other:?}"),
        }
    }

    /// Gives a command that is written as RON, and lets it take effect.
    fn tell(&mut self, command: &str) -> Result<Reply, CommandError> {
        let reply = self.net().command(ron(command));
        self.wait(0.3);
        reply
    }

    /// Spawns an actor in the first match, and returns its number.
    #[track_caller]
    fn spawn(&mut self, request: &str) -> u64 {
        self.tell(&format!("Spawn(in_match: 1, request: ({request}))")).unwrap().actor.unwrap().0
    }

    fn quit(&mut self, peer: SocketAddr) {
        self.net()[peer].leave();
        self.wait(0.1);
    }

    fn disconnects(&mut self, peer: SocketAddr) -> Vec<DisconnectReason> {
        let reason = |event: &Event| match event {
            Event::Connection(ConnectionEvent::Closed { who, reason }) if who.peer == peer => {
                Some(reason.clone())
            }
            _ => None,
        };
        self.net().events.iter().filter_map(reason).collect()
    }

    fn seats(&mut self) -> Vec<SeatView> {
        let matches = self.net().server.status().matches.into_iter();
        let seats = matches.flat_map(|game| {
            game.seats.into_iter().map(move |seat| SeatView {
                in_match: game.id.0,
                id: seat.id.0,
                name: seat.name,
                team: seat.team.0,
                control: seat.control.into_owned().leak(),
                location: seat.location,
            })
        });
        seats.collect()
    }

    #[track_caller]
    fn seat(&mut self, name: &str) -> SeatView {
        self.seats().into_iter().find(|seat| seat.name == name).expect("that name has a seat")
    }

    fn phase(&mut self) -> &'static str {
        self.net().server.matches().next().map_or("closed", |first| first.phase().name())
    }

    /// The functions that were called on a client since its events were last taken.
    fn calls(&mut self, peer: SocketAddr) -> Vec<String> {
        let name =
            |it| if let ClientEvent::Call { function, .. } = it { Some(function) } else { None };
        self.net()[peer].events().filter_map(name).collect()
    }

    fn lines(&mut self, peer: SocketAddr) -> Vec<String> {
        let text = |it| if let ClientEvent::Line(text) = it { Some(text) } else { None };
        self.net()[peer].events().filter_map(text).collect()
    }

    fn chat(&mut self, peer: SocketAddr) -> Vec<String> {
        let line = |event| match event {
            ClientEvent::Chat { speaker, text } => {
                Some(format!("{}: {text}", speaker.unwrap_or_default()))
            }
            _ => None,
        };
        self.net()[peer].events().filter_map(line).collect()
    }

    /// Makes a joined client send any bits reliably.
    fn forge(&mut self, peer: SocketAddr, channel: u16, payload: BitWriter) {
        self.net()[peer].link.send(BunchHeader::on(ChannelId(channel)), &payload);
        self.wait(0.2);
    }
}

impl NetworkExt for Network {
    fn net(&mut self) -> &mut Network {
        self
    }
}

pub const MATCH_STATE: u16 = 1;
pub const INFO: u16 = 2;
pub const CONTROLLER: u16 = 3;
pub const PAWN: u16 = 4;

pub fn actor(net: &Network, peer: SocketAddr, channel: u16) -> &ClientActor {
    &net[peer].world.actors[&ChannelId(channel)]
}

/// The first actor of that class that `peer` has.
pub fn of_class<'a>(
    net: &'a Network,
    peer: SocketAddr,
    class: &str,
) -> Option<(ChannelId, &'a ClientActor)> {
    let mut actors = net[peer].world.actors.iter();
    actors.find(|(_, actor)| actor.class.name() == class).map(|(channel, actor)| (*channel, actor))
}

/// The pawn of the player `name`, as `peer` has it.
pub fn pawn<'a>(net: &'a Network, peer: SocketAddr, name: &str) -> Option<&'a ClientActor> {
    net[peer].world.players(&net.assets.profile).find(|it| it.0 == name).map(|it| it.2)
}

pub fn info<'a>(net: &'a Network, peer: SocketAddr, name: &str) -> &'a ClientActor {
    net[peer].world.follow(pawn(net, peer, name).unwrap().get("playerInfo").unwrap()).unwrap()
}

pub fn number(actor: &ClientActor, field: &str) -> Option<f64> {
    actor.get(field).map(Value::number)
}

/// Just the handle of a field of one of the client's actors.
pub fn handle_of(net: &Network, peer: SocketAddr, channel: u16, field: &str) -> BitWriter {
    let (class, mut bits) = (&actor(net, peer, channel).class, BitWriter::default());
    class.write_handle(class.handles().find(|it| it.1.name() == field).unwrap().0, &mut bits);
    bits
}

/// One datagram with one bunch.
pub fn datagram(id: u16, header: BunchHeader, payload: &BitWriter) -> Vec<u8> {
    let mut bits = BitWriter::default();
    bits.bits(id.into(), 14);
    header.write(payload.len(), &fury(), &mut bits);
    bits.append(payload);
    bits.bit(true);
    bits.to_bytes()
}

pub fn line_datagram(id: u16, sequence: u16, line: &str) -> Vec<u8> {
    let mut payload = BitWriter::default();
    furyd::harness::write_text(line, &fury(), &mut payload);
    let header = BunchHeader::on(ChannelId::CONTROL);
    datagram(id, BunchHeader { open: sequence == 1, sequence: Some(sequence), ..header }, &payload)
}

/// A client that says just the control lines that it is given.
pub struct LineClient {
    pub peer: SocketAddr,
    pub received: Vec<String>,
    pub is_closed: bool,
    link: Link,
    has_spoken: bool,
}

impl LineClient {
    pub fn new(net: &mut Network) -> Self {
        let (peer, link) = (net.fresh_address(), Link::new(fury(), 256, net.now()));
        net.collect(peer);
        Self { peer, link, received: Vec::new(), is_closed: false, has_spoken: false }
    }

    /// One that has sent LOGIN.
    pub fn login(net: &mut Network, url_options: &str) -> Self {
        let mut client = Self::new(net);
        client.say(net, HELLO);
        client.say(net, &format!("LOGIN RESPONSE=1 URL=entry.fmap{url_options}"));
        client
    }

    /// One that has answered every USES.
    pub fn loading(net: &mut Network, url_options: &str) -> Self {
        let mut client = Self::login(net, url_options);
        for line in client.received.clone().iter().filter(|line| line.starts_with("USES")) {
            client.say(net, &format!("HAVE {} GEN=1", line.split(' ').nth(1).unwrap()));
        }
        client
    }

    pub fn say(&mut self, net: &mut Network, line: &str) {
        let is_first = !std::mem::replace(&mut self.has_spoken, true);
        send_line(&mut self.link, &fury(), line, is_first);
        self.listen(net, 0.15);
    }

    pub fn listen(&mut self, net: &mut Network, seconds: f64) {
        for _ in 0..(seconds / 0.05).round() as u32 {
            let (now, mut buffer) = (net.now(), PacketBuffer::default());
            PacketWriter::flush(&mut self.link, now, &mut buffer, &mut |bytes| {
                net.inject(self.peer, bytes)
            });
            net.wait(0.05);
            for bytes in net.collect(self.peer) {
                let datagram = Datagram::parse(&bytes, &fury()).unwrap();
                let outcome = self.link.receive(net.now(), &datagram, |_, bunch| {
                    if bunch.header.channel == ChannelId::CONTROL {
                        self.received.extend(read_lines(bunch.payload).map(Result::unwrap));
                        self.is_closed |= bunch.header.close;
                    }
                });
                outcome.unwrap();
            }
        }
    }

    pub fn last(&self) -> &str {
        self.received.last().map_or("", |line| line)
    }
}
