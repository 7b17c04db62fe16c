//! Spawns, changes, hides and destroys actors of many classes at random, under 40% loss.
//!
//! It keeps its own account of what it has asked for, and holds the clients to that: each ends with
//! every actor and value that it may see and no other, is never sent a value that it may not see,
//! and gets its reliable calls once and in order.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

use super::network::{LinkConditions, Network};
use super::random_game::{
    self, CLASSES, PLACED, class_name, draw_game, draw_location, draw_value, placed_name,
};
use crate::base::ron_text::RonText;
use crate::base::{Vec3, whole_units};
use crate::client::{ClientActor, ClientEvent, MoveMode, Options, State};
use crate::matches::MatchId;
use crate::mirror::{SpawnRequest, Target};
use crate::server::AdminCommand;
use crate::settings::Sources;
use crate::settings::config::{SeatId, TeamId};
use crate::ue3::schema::{Class, Literal};
use crate::ue3::wire::{ChannelId, Member, Value};
use crate::world::{ActorNumber, Visibility};

const MATCH: MatchId = MatchId(1);
const STEP: Duration = Duration::from_millis(100);
const STEPS: usize = 150;
const PLAYERS: u32 = 4;
/// One seed in four has only this many channels, which is fewer than it has actors.
const FEW_CHANNELS: usize = 32;

struct ExpectedActor {
    number: ActorNumber,
    class: Arc<Class>,
    is_placed: bool,
    is_destroyed: bool,
    owner: Option<SeatId>,
    visibility: Visibility,
    location: Vec3,
    values: BTreeMap<(String, u16), Value<ActorNumber>>,
    secret: i32,
}

struct Player {
    peer: SocketAddr,
    seat: SeatId,
    team: TeamId,
    /// The values of `Secret` that it has been allowed to see.
    secrets: BTreeSet<i32>,
    /// The reliable calls that it has yet to get, by count, each with its actor's serial.
    calls_due: BTreeMap<i32, usize>,
    /// By serial, the newest call that it has got.
    last_call: BTreeMap<usize, i32>,
}

impl Player {
    fn sees(&self, actor: &ExpectedActor) -> bool {
        !actor.is_destroyed && self.may_see(actor)
    }

    fn may_see(&self, actor: &ExpectedActor) -> bool {
        let is_owner = actor.owner == Some(self.seat);
        let is_included = match &actor.visibility {
            Visibility::Everyone | Visibility::Loaded => true,
            Visibility::Owner => is_owner,
            Visibility::Team(team) => *team == self.team,
            Visibility::Seats(seats) => seats.contains(&self.seat),
        };
        is_included && (is_owner || !actor.class.is_only_relevant_to_owner)
    }
}

pub struct RandomWorld {
    pub network: Network,
    has_few_channels: bool,
    /// By serial.
    actors: Vec<ExpectedActor>,
    players: Vec<Player>,
    /// By count, the serial of the actor that each call was made on.
    calls: BTreeMap<i32, usize>,
    placed_used: usize,
    last_count: i32,
    rng: Rng,
}

/// Runs one seed. An error names it.
pub fn run_seed(seed: u64) -> Result<()> {
    RandomWorld::new(seed).and_then(|mut world| world.run()).with_context(|| format!("seed {seed}"))
}

impl RandomWorld {
    pub fn new(seed: u64) -> Result<Self> {
        let (mut rng, has_few_channels) = (Rng::with_seed(seed), seed % 4 == 3);
        let channels = if has_few_channels { FEW_CHANNELS } else { 1023 };
        let profile = format!(
            "(profile: (wire: (channels: {channels}, sequence_carries_on: {})))",
            rng.bool()
        );
        let mut sources: Sources = RonText::new("random", profile).parse()?;
        (sources.config.map, sources.config.mode) =
            (Some(random_game::MAP.into()), Some(random_game::MODE.into()));
        sources.game = Some(draw_game(&mut rng));
        let mut network = Network::new(sources, seed)?;
        network.conditions = LinkConditions::lossy(0.4);
        Ok(Self {
            network,
            has_few_channels,
            actors: Vec::new(),
            players: Vec::new(),
            calls: BTreeMap::new(),
            placed_used: 0,
            last_count: 0,
            rng,
        })
    }

    pub fn run(&mut self) -> Result<()> {
        for step in 0..STEPS {
            // The last player joins a world that is in full swing.
            while self.players.len() < PLAYERS as usize - usize::from(step < STEPS / 2) {
                self.add_player()?;
            }
            for _ in 0..self.rng.usize(..8) {
                self.act()?;
            }
            self.step()?;
        }
        let end = self.network.now() + Duration::from_secs(180);
        while let Some(difference) =
            self.players.iter().find_map(|player| self.check_converged(player).err())
        {
            ensure!(self.network.now() < end, "no convergence: {difference:#}");
            (0..10).try_for_each(|_| self.step())?;
        }
        Ok(())
    }

    /// Its reservation names its team, so that it never changes.
    fn add_player(&mut self) -> Result<()> {
        let (seat, team) = (SeatId(self.players.len() as u32 + 1), TeamId(self.rng.u8(..2)));
        let reserve = format!(
            "Reserve(party: [(session_key: \"{}\", team: {})], placement: (), standing: true)",
            seat.0, team.0
        );
        self.network.command(RonText::new("random", reserve).parse()?)?;
        let (peer, netspeed) =
            (self.network.fresh_address(), [5000, 15_000, 100_000][self.rng.usize(..3)]);
        let options = Options {
            url_options: format!("?SessionKey={}", seat.0),
            netspeed,
            mode: MoveMode::Standing,
            ..Options::default()
        };
        self.network.join_from(peer, options);
        self.players.push(Player {
            peer,
            seat,
            team,
            secrets: BTreeSet::new(),
            calls_due: BTreeMap::new(),
            last_call: BTreeMap::new(),
        });
        self.allow_secrets();
        let end = self.network.now() + Duration::from_secs(120);
        while !self.network[peer].is_walking() {
            ensure!(self.network.now() < end, "{peer} never got in");
            self.step()?;
        }
        Ok(())
    }

    fn live_serials(&self) -> Vec<usize> {
        (0..self.actors.len()).filter(|&serial| !self.actors[serial].is_destroyed).collect()
    }

    fn act(&mut self) -> Result<()> {
        let (live, in_match) = (self.live_serials(), MATCH);
        let (action, Some(serial)) = (self.rng.u8(..20), self.rng.choice(live)) else {
            return self.spawn();
        };
        let target = Target::by_id(self.actors[serial].number);
        match action {
            0..4 => self.spawn()?,
            4 | 5 => {
                self.network.command(AdminCommand::Destroy { in_match, target })?;
                self.actors[serial].is_destroyed = true;
            }
            6..9 => {
                let visible_to = self.draw_visibility(self.actors[serial].owner.is_some());
                self.actors[serial].visibility = visible_to.clone();
                self.network.command(AdminCommand::Show { in_match, target, visible_to })?;
                // A call is dropped if its actor is hidden before it has a channel.
                let hidden_from =
                    self.players.iter_mut().filter(|it| !it.sees(&self.actors[serial]));
                hidden_from.for_each(|player| player.calls_due.retain(|_, on| *on != serial));
            }
            9 => {
                let location = draw_location(&mut self.rng);
                self.network.command(AdminCommand::Teleport {
                    in_match,
                    target,
                    location,
                    yaw: None,
                })?;
                self.actors[serial].location = location;
            }
            10 | 11 => self.call(serial)?,
            _ => self.set(serial)?,
        }
        self.allow_secrets();
        Ok(())
    }

    fn draw_visibility(&mut self, has_owner: bool) -> Visibility {
        match self.rng.u8(..7) {
            0 if has_owner => Visibility::Owner,
            1 => Visibility::Loaded,
            2 => Visibility::Team(TeamId(self.rng.u8(..2))),
            3 | 4 => Visibility::Seats(
                self.players.iter().map(|it| it.seat).filter(|_| self.rng.bool()).collect(),
            ),
            _ => Visibility::Everyone,
        }
    }

    fn spawn(&mut self) -> Result<()> {
        let settings = self.network.server.settings().clone();
        let is_placed = self.placed_used < PLACED && self.rng.u8(..12) == 0;
        let placed =
            settings.arenas[0].find_placed(&placed_name(self.placed_used)).filter(|_| is_placed);
        self.placed_used += usize::from(is_placed);
        let class = placed.map_or(class_name(self.rng.usize(..CLASSES)), |it| it.class.clone());
        let location = placed.map_or(draw_location(&mut self.rng), |it| it.at);
        let linked = settings.packages.catalog.class(&class)?;
        let candidates = if linked.is_only_relevant_to_owner { self.players.len() } else { 6 };
        let owner = self.players.get(self.rng.usize(..candidates)).map(|player| player.seat);
        self.last_count += 1;
        let properties = [("Serial", self.actors.len() as i64), ("Secret", self.last_count.into())];
        let request = SpawnRequest {
            class: (!is_placed).then(|| class.clone()),
            placed: placed.map(|it| it.name.clone()),
            owner,
            visible_to: self.draw_visibility(owner.is_some()),
            location: Some(location),
            properties: properties.map(|(name, value)| (name.into(), Literal::Int(value))).into(),
            ..SpawnRequest::default()
        };
        let visibility = request.visible_to.clone();
        let number = self
            .network
            .command(AdminCommand::Spawn { in_match: MATCH, request })?
            .actor
            .context("no number")?;
        let (class, secret) = (linked, self.last_count);
        self.actors.push(ExpectedActor {
            number,
            class,
            is_placed,
            is_destroyed: false,
            owner,
            visibility,
            location,
            values: BTreeMap::new(),
            secret,
        });
        self.allow_secrets();
        Ok(())
    }

    fn actor_drawer(&self) -> impl Fn(&mut Rng) -> Literal + use<> {
        let numbers: Vec<_> =
            self.live_serials().into_iter().map(|it| self.actors[it].number.0 as i64).collect();
        move |rng| {
            rng.choice(&numbers)
                .filter(|_| rng.u8(..5) > 0)
                .map_or(Literal::Text(String::new()), |it| Literal::Int(*it))
        }
    }

    /// Sets one drawn field, whole or one element of it, and a new secret.
    fn set(&mut self, serial: usize) -> Result<()> {
        let (settings, class) =
            (self.network.server.settings().clone(), self.actors[serial].class.clone());
        let members: Vec<_> = drawn_members(&class).collect();
        let member = members[self.rng.usize(..members.len())];
        let element = (member.count > 1 && self.rng.bool()).then(|| self.rng.u16(..member.count));
        let field =
            element.map_or(member.name.clone(), |element| format!("{}[{element}]", member.name));
        let member =
            Member { count: if element.is_some() { 1 } else { member.count }, ..member.clone() };
        let draw_actor = self.actor_drawer();
        let literal = draw_value(&member, &mut self.rng, &draw_actor);
        let find_actor = |number: &Literal| {
            Ok((ActorNumber(number.number().unwrap_or(0.0) as u64), class.clone()))
        };
        let value = literal
            .to_value(&member, &settings.packages, &find_actor)
            .map_err(anyhow::Error::msg)?;
        let value = member
            .convert(&value, &settings.profile.wire)
            .context("a drawn value suits its type")?;
        self.last_count += 1;
        let actor = &mut self.actors[serial];
        for at in 0..member.count {
            let held =
                if member.count == 1 { value.clone() } else { value.item(at.into()).clone() };
            actor.values.insert((member.name.clone(), element.unwrap_or(at)), held);
        }
        actor.secret = self.last_count;
        for (field, value) in
            [(field, literal), ("Secret".into(), Literal::Int(actor.secret.into()))]
        {
            self.network.command(AdminCommand::Set {
                in_match: MATCH,
                target: Target::by_id(actor.number),
                field,
                value,
            })?;
        }
        Ok(())
    }

    fn call(&mut self, serial: usize) -> Result<()> {
        self.last_count += 1;
        let arguments =
            vec![self.actor_drawer()(&mut self.rng), Literal::Int(self.last_count.into())];
        let (actor, function) = (&self.actors[serial], "ClientCount".into());
        let outcome = self.network.command(AdminCommand::Call {
            in_match: MATCH,
            target: Target::by_id(actor.number),
            function,
            arguments,
        });
        self.calls.insert(self.last_count, serial);
        // A player may not have answered USES for the map yet, or have no channel to spare.
        let is_sure = !(self.has_few_channels || actor.is_placed);
        for player in self.players.iter_mut().filter(|player| is_sure && player.sees(actor)) {
            ensure!(outcome.is_ok(), "a call was refused: {outcome:?}");
            player.calls_due.insert(self.last_count, serial);
        }
        Ok(())
    }

    fn allow_secrets(&mut self) {
        for player in &mut self.players {
            // A late joiner is sent a destroyed placed actor too, to take it out of the map.
            let is_sent =
                |it: &&ExpectedActor| player.sees(it) || (it.is_placed && player.may_see(it));
            let visible: Vec<_> = self.actors.iter().filter(is_sent).map(|it| it.secret).collect();
            player.secrets.extend(visible);
        }
    }

    fn step(&mut self) -> Result<()> {
        self.network.run(STEP);
        self.network.events.clear();
        for player in &mut self.players {
            let (peer, client) = (player.peer, &mut self.network[player.peer]);
            if let State::Failed(failure) = client.state() {
                bail!("{peer} failed: {failure}");
            }
            for secret in client.world.actors.values().filter_map(|actor| actor.get("Secret")) {
                ensure!(
                    player.secrets.contains(&(secret.number() as i32)),
                    "{peer} was sent secret {secret:?}"
                );
            }
            for event in client.events() {
                let ClientEvent::Call { function, arguments, .. } = event else { continue };
                let (count, true) = (
                    arguments.last().map_or(0, |it| it.number() as i32),
                    function == "ClientCount",
                ) else {
                    continue;
                };
                let before = player.last_call.insert(self.calls[&count], count);
                ensure!(before < Some(count), "{peer} got call {count} after {before:?}");
                player.calls_due.remove(&count);
            }
        }
        Ok(())
    }

    fn check_converged(&self, player: &Player) -> Result<()> {
        let (peer, world) = (player.peer, &self.network[player.peer].world);
        ensure!(player.calls_due.is_empty(), "{peer} lacks the calls {:?}", player.calls_due);
        let drawn = world.actors.iter().filter(|(_, actor)| actor.class.is_a("GOGame.Drawn"));
        let held = drawn.map(|(channel, it)| {
            Ok((it.get("Serial").context("no serial yet")?.number() as usize, (*channel, it)))
        });
        let held: BTreeMap<_, _> = held.collect::<Result<_>>()?;
        let channels: BTreeMap<_, _> = held
            .iter()
            .map(|(&serial, (channel, _))| (self.actors[serial].number, *channel))
            .collect();
        let is_full = self.has_few_channels && world.actors.len() == FEW_CHANNELS - 1;
        for (serial, actor) in self.actors.iter().enumerate() {
            match (held.get(&serial), player.sees(actor)) {
                (Some((_, copy)), true) => check_copy(copy, actor, player.seat, &channels)
                    .with_context(|| format!("actor {} at {peer}", actor.number))?,
                // A placed actor that is hidden stays in the map, as it was last seen.
                (Some(_), false) => ensure!(
                    actor.is_placed && !actor.is_destroyed,
                    "{peer} still has actor {}",
                    actor.number
                ),
                (None, true) => ensure!(is_full, "{peer} lacks actor {}", actor.number),
                (None, false) => {}
            }
        }
        Ok(())
    }
}

fn drawn_members(class: &Class) -> impl Iterator<Item = &Member> {
    class
        .handles()
        .filter_map(|(handle, _)| class.property_at(handle))
        .filter(|it| it.name.starts_with("Field"))
}

fn check_copy(
    copy: &ClientActor,
    actor: &ExpectedActor,
    seat: SeatId,
    channels: &BTreeMap<ActorNumber, ChannelId>,
) -> Result<()> {
    ensure!(copy.class.path == actor.class.path, "it is a {}", copy.class.path);
    ensure!(copy.get("Secret") == Some(&Value::Int(actor.secret)), "its secret is old");
    ensure!(copy.get("bNetOwner").is_some() == (actor.owner == Some(seat)), "bNetOwner is wrong");
    let location = copy.get("Location").map_or(whole_units(copy.opened_at), Value::vector);
    ensure!(location == whole_units(actor.location), "it is at {location}");
    for member in drawn_members(&actor.class) {
        for element in 0..member.count {
            let due = actor
                .values
                .get(&(member.name.clone(), element))
                .map(|it| it.map_actors(|to| channels.get(&to).copied()));
            let held = copy.element(&member.name, element);
            ensure!(held == due.as_ref(), "{}[{element}] is {held:?}, not {due:?}", member.name);
        }
    }
    Ok(())
}
