//! `furyd demo`: a server and headless clients on loopback, from the handshake to the end of a duel.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use tokio::sync::oneshot;

use crate::base::{Endpoint, Seconds, whole_units};
use crate::client::{Client, ClientAssets, ClientEvent, MoveMode, Options, State};
use crate::connection::login_option;
use crate::matches::BoundSettings;
use crate::runtime::{ClientPool, Host, Stop, logging};
use crate::settings::Sources;
use crate::settings::combat::CombatChanges;
use crate::settings::config::{
    AdminAddress, Config, LobbyConfig, LogFormat, Reservation, RotationEntry, SessionKey,
};
use crate::settings::rules::RuleSources;
use crate::ue3::schema::Literal;
use crate::ue3::wire::Value;

const PLAYERS: [(&str, &str); 2] = [("Kestrel", "a3f9c1"), ("Wren", "77b0de")];
const STEP_TIMEOUT: Duration = Duration::from_secs(10);
const WALK_TIME: Duration = Duration::from_millis(400);
const ARENA: &str = "Practice_Arena";
const DUEL_MODE: &str = "PracticeElimination";
/// So low that a round takes a few blows.
const DUEL_HEALTH: u32 = 15;
const DUEL_TIMEOUT: Duration = Duration::from_secs(40);
const GREETING: &str = "well met, ありがとう";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Keep a fight with bots going, and print the addresses of its live page and its lobby
    #[arg(long)]
    watch: bool,
    /// Record the match to this folder
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let reserve = |(name, key): (&str, &str)| Reservation {
        name: Some(name.into()),
        session_key: Some(SessionKey::new(key)),
        ..Reservation::default()
    };
    let config = Config {
        bind: Endpoint::loopback(0),
        admin: if args.watch { AdminAddress::At(Endpoint::loopback(0)) } else { AdminAddress::Off },
        countdown_seconds: Seconds::new(1),
        reservations: PLAYERS.map(reserve).into(),
        record: args.record,
        ..Config::default()
    };
    let sources = if args.watch { long_fights(config) } else { walk_and_short_duel(config) };
    let settings = Arc::new(BoundSettings::bind(sources)?);
    // The lobby needs a store, which goes when the demo does.
    let state = args.watch.then(tempfile::tempdir).transpose()?;
    let host = Host::open(settings.clone(), state.as_ref().map(|it| it.path().into()))?;
    let pool = ClientPool::new(
        ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone()),
        host.address,
    );
    writeln!(
        io::stdout(),
        "A server hosts the practice game on {}, with two reserved seats.",
        host.address
    )?;
    let mut demo = Demo {
        pool,
        settings,
        names: Vec::new(),
        chat: Vec::new(),
        narrator: None,
        step_timeout: STEP_TIMEOUT,
    };
    if args.watch {
        return demo.watch(host);
    }
    let (stop, stopped) = oneshot::channel();
    let server = std::thread::spawn(|| host.run(Stop::When(stopped), |_| ()));
    let outcome = demo.play();
    drop(stop);
    server.join().map_err(|_| anyhow!("the server has a bug"))??;
    outcome
}

fn entry(map: &str, mode: &str, seats: Option<usize>) -> RotationEntry {
    RotationEntry { map: map.into(), mode: Some(mode.into()), seats, ..RotationEntry::default() }
}

/// The reservations go to the first. The host can take a seat in any.
fn long_fights(config: Config) -> Sources {
    let rotation =
        ["PracticeBloodbath", "PracticeHunt", DUEL_MODE].map(|mode| entry(ARENA, mode, None));
    let (time_limit_seconds, intermission_seconds) = (Seconds::new(180), Seconds::new(6));
    let lobby = LobbyConfig {
        bind: Some(Endpoint::loopback(0)),
        open_registration: true,
        bot_seconds: Seconds::new(3),
        ..LobbyConfig::default()
    };
    let config = Config {
        lobby,
        rotation: rotation.into(),
        bots: 3,
        time_limit_seconds,
        intermission_seconds,
        ..config
    };
    Sources { config, ..Sources::default() }
}

fn walk_and_short_duel(config: Config) -> Sources {
    let rotation =
        vec![entry("Practice_Yard", "PracticeGame", None), entry(ARENA, DUEL_MODE, Some(2))];
    let combat = CombatChanges {
        health: Some(DUEL_HEALTH),
        settings: Some([("elimination.pause_seconds".into(), Literal::Float(0.5))].into()),
        ..CombatChanges::default()
    };
    let rules = RuleSources { combat, ..RuleSources::default() };
    Sources { config: Config { rotation, bots: 1, ..config }, rules, ..Sources::default() }
}

struct Demo {
    pool: ClientPool,
    settings: Arc<BoundSettings>,
    /// Of each client.
    names: Vec<&'static str>,
    /// Each line that arrived, with the client that got it.
    chat: Vec<(usize, String)>,
    /// Both duellists are told the same, so only this one's view is shown.
    narrator: Option<usize>,
    step_timeout: Duration,
}

impl Demo {
    fn play(&mut self) -> Result<()> {
        heading("Kestrel joins with a session key")?;
        let kestrel = self.join(0, true)?;
        heading("Wren joins, and takes over the pawn that was waiting")?;
        let wren = self.join(1, false)?;
        heading("They walk, and see each other and a bot")?;
        let profile = self.settings.profile.clone();
        self.until("all three to be seen", false, |demo| {
            demo.clients().all(|it| it.world.players(&profile).count() == 3)
        })?;
        for viewer in [kestrel, wren, kestrel, wren] {
            self.walk()?;
            self.show_view(viewer)?;
        }
        heading("Wren says something")?;
        ensure!(self.pool.clients[wren].say(GREETING, false), "the line could not be sent");
        self.until("the chat line", false, |demo| demo.chat.contains(&(kestrel, GREETING.into())))?;
        heading("Wren's client dies, and rejoins with the same key")?;
        let left_at = self.pool.clients[wren].movement.location.unwrap_or_default();
        self.pool.vanish(wren);
        self.walk()?;
        let again = self.join(1, false)?;
        let found_at = self.pool.clients[again]
            .world
            .pawn()
            .map(|(_, pawn)| pawn.opened_at)
            .unwrap_or_default();
        self.tell(
            again,
            &format!(
                "left the pawn at {} and finds it at {}",
                whole_units(left_at),
                whole_units(found_at)
            ),
        )?;
        ensure!((found_at - left_at).length() < 100.0, "the pawn did not stay where it was left");
        self.walk()?;
        self.show_view(kestrel)?;
        heading(&format!(
            "Two more fight a duel in a second match: best of three, with {DUEL_HEALTH} health"
        ))?;
        self.duel()?;
        self.pool.leave();
        Ok(writeln!(
            io::stdout(),
            "\nDone. These were headless clients; docs/first-run.md is for those who own Fury."
        )?)
    }

    /// Two equals who strike at once would draw every round, so Heron only strikes back.
    fn duel(&mut self) -> Result<()> {
        let pike = self.join_duel("Pike", MoveMode::Fighting)?;
        let heron = self.join_duel("Heron", MoveMode::Standing)?;
        self.narrator = Some(pike);
        self.step_timeout = DUEL_TIMEOUT;
        while !self.has_result() {
            let was_hurt = self.is_hurt(heron);
            let mode = if was_hurt { MoveMode::Fighting } else { MoveMode::Standing };
            self.pool.clients[heron].movement.mode = mode;
            self.until("the duel to go on", false, |demo| {
                demo.is_hurt(heron) != was_hurt || demo.has_result()
            })?;
        }
        Ok(())
    }

    fn join_duel(&mut self, name: &'static str, mode: MoveMode) -> Result<usize> {
        let name_option = &self.settings.profile.handshake.name_option;
        let options = format!("?{}={DUEL_MODE}?{name_option}={name}", login_option::MODE);
        let client = self.connect(name, options, mode)?;
        self.until("a possessed pawn", false, |demo| demo.pool.clients[client].is_walking())?;
        Ok(client)
    }

    fn is_hurt(&self, client: usize) -> bool {
        let health = self.pool.clients[client].health();
        health.is_some_and(|health| health < DUEL_HEALTH.cast_signed())
    }

    fn has_result(&self) -> bool {
        self.chat.iter().any(|(_, line)| line.contains("wins the match"))
    }

    fn watch(mut self, host: Host) -> Result<()> {
        let _logs = logging::start(LogFormat::Text, None);
        let is_over = AtomicBool::new(false);
        for player in 0..PLAYERS.len() {
            self.claim_seat(player, MoveMode::Fighting)?;
        }
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    self.pool.frame();
                }
            });
            let outcome = host.run(Stop::OnSignal, |host| {
                if let Some((address, lobby)) = host.admin_address().zip(host.lobby_addresses()) {
                    let _ = writeln!(
                        io::stdout(),
                        "Watch it at http://{address}/?token={}\nTo fight bots yourself, open the lobby at {}/\nCtrl-C ends it.",
                        host.tokens.admin, lobby.lobby
                    );
                }
            });
            is_over.store(true, Ordering::Relaxed);
            outcome
        })
    }

    fn clients(&self) -> impl Iterator<Item = &Client> {
        self.pool.clients.iter()
    }

    fn claim_seat(&mut self, player: usize, mode: MoveMode) -> Result<usize> {
        let (name, key) = PLAYERS[player];
        self.connect(name, format!("?{}={key}", self.settings.profile.handshake.key_option), mode)
    }

    fn connect(&mut self, name: &'static str, options: String, mode: MoveMode) -> Result<usize> {
        self.names.push(name);
        let url_options = format!("?{}{options}", login_option::PRACTICE);
        self.pool.connect(Options { url_options, mode, ..Options::default() })
    }

    fn join(&mut self, player: usize, in_detail: bool) -> Result<usize> {
        let client = self.claim_seat(player, MoveMode::Circling)?;
        self.tell(client, "sends HELLO")?;
        self.until("a possessed pawn", in_detail, |demo| demo.pool.clients[client].is_walking())?;
        self.tell(client, "possesses its pawn, and its moves are acked")?;
        Ok(client)
    }

    fn walk(&mut self) -> Result<()> {
        let end = self.pool.now() + WALK_TIME;
        self.until("time to pass", false, |demo| demo.pool.now() >= end)
    }

    fn until(
        &mut self,
        awaited: &str,
        in_detail: bool,
        is_done: impl Fn(&Self) -> bool,
    ) -> Result<()> {
        let deadline = self.pool.now() + self.step_timeout;
        while !is_done(self) {
            ensure!(self.pool.now() < deadline, "the demo waited in vain for {awaited}");
            self.pool.frame();
            for client in 0..self.names.len() {
                if let State::Failed(failure) = self.pool.clients[client].state() {
                    bail!("{}: {failure}", self.names[client]);
                }
                let events: Vec<_> = self.pool.clients[client].events().collect();
                events.into_iter().try_for_each(|event| self.show(client, event, in_detail))?;
            }
        }
        Ok(())
    }

    fn show(&mut self, client: usize, event: ClientEvent, in_detail: bool) -> Result<()> {
        let text = match event {
            _ if self.narrator.is_some_and(|it| it != client) => return Ok(()),
            ClientEvent::Call { channel, function, arguments }
                if self.narrator.is_some() && function == "ClientHit" =>
            {
                let pawns = || self.pool.clients[client].world.players(&self.settings.profile);
                let victim = pawns().find(|it| it.1 == channel).map_or("someone", |it| it.0);
                format!("sees {victim} take {} damage", arguments.last().map_or(0.0, Value::number))
            }
            ClientEvent::Chat { speaker, text } => {
                self.chat.push((client, text.clone()));
                format!("hears {}: {text}", speaker.as_deref().unwrap_or("the server"))
            }
            ClientEvent::Line(line) if in_detail => format!("gets {line}"),
            ClientEvent::Opened { channel, class } if in_detail => {
                format!("gets a {class} on channel {channel}")
            }
            ClientEvent::Call { function, .. } if in_detail => format!("gets the call {function}"),
            _ => return Ok(()),
        };
        self.tell(client, &text)
    }

    fn show_view(&self, viewer: usize) -> Result<()> {
        let (client, profile) = (&self.pool.clients[viewer], &self.settings.profile);
        let others = client.world.players(profile).filter(|(name, ..)| *name != self.names[viewer]);
        let others = others.map(|(name, _, pawn)| {
            let kind = if self.names.contains(&name) { "" } else { "the bot " };
            format!("{kind}{name} at {}", whole_units(pawn.location(profile)))
        });
        let here = whole_units(client.movement.location.unwrap_or_default());
        self.tell(
            viewer,
            &format!("walks to {here} and sees {}", others.collect::<Vec<_>>().join(" and ")),
        )
    }

    fn tell(&self, client: usize, text: &str) -> Result<()> {
        Ok(writeln!(
            io::stdout(),
            "{:6.2} s  {} {text}",
            self.pool.now().elapsed().as_secs_f32(),
            self.names[client]
        )?)
    }
}

fn heading(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "\n== {text}")?)
}
