//! `furyd demo`: a server and two headless clients on loopback, step by step.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use tokio::sync::oneshot;

use crate::base::Seconds;
use crate::base::whole_units;
use crate::client::{Client, ClientAssets, ClientEvent, Options, State};
use crate::connection::login_option;
use crate::matches::BoundSettings;
use crate::runtime::{ClientPool, Host, Stop, logging};
use crate::settings::Sources;
use crate::settings::config::{AdminAddress, Config, LogFormat, Reservation, SessionKey};

const PLAYERS: [(&str, &str); 2] = [("Kestrel", "a3f9c1"), ("Wren", "77b0de")];
const STEP_TIMEOUT: Duration = Duration::from_secs(10);
const WALK_TIME: Duration = Duration::from_millis(400);
const GREETING: &str = "well met, ありがとう";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Keep a match with bots running, and print the address of its live page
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
        bind: (Ipv4Addr::LOCALHOST, 0).into(),
        admin: if args.watch {
            AdminAddress::At((Ipv4Addr::LOCALHOST, 0).into())
        } else {
            AdminAddress::Off
        },
        bots: if args.watch { 4 } else { 1 },
        countdown_seconds: Seconds::new(1),
        reservations: PLAYERS.map(reserve).into(),
        record: args.record,
        ..Config::default()
    };
    let settings = Arc::new(BoundSettings::bind(Sources { config, ..Sources::default() })?);
    let host = Host::open(settings.clone(), None)?;
    let pool = ClientPool::new(
        ClientAssets::new(settings.profile.clone(), settings.packages.catalog.clone()),
        host.address,
    );
    writeln!(
        io::stdout(),
        "A server hosts the practice game on {}, with two reserved seats.",
        host.address
    )?;
    let mut demo = Demo { pool, settings, names: Vec::new(), chat: Vec::new() };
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

struct Demo {
    pool: ClientPool,
    settings: Arc<BoundSettings>,
    /// Of each client.
    names: Vec<&'static str>,
    /// Each line that arrived, with the client that got it.
    chat: Vec<(usize, String)>,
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
        self.pool.leave();
        Ok(writeln!(
            io::stdout(),
            "\nDone. These were headless clients; docs/first-run.md is for those who own Fury."
        )?)
    }

    fn watch(mut self, host: Host) -> Result<()> {
        let _logs = logging::start(LogFormat::Text, None);
        let is_over = AtomicBool::new(false);
        for player in 0..PLAYERS.len() {
            self.connect(player)?;
        }
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    self.pool.frame();
                }
            });
            let outcome = host.run(Stop::OnSignal, |host| {
                if let Some(address) = host.admin_address() {
                    let _ = writeln!(
                        io::stdout(),
                        "Watch it at http://{address}/?token={}\nCtrl-C ends it.",
                        host.token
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

    fn connect(&mut self, player: usize) -> Result<usize> {
        let (name, key) = PLAYERS[player];
        let url_options = format!(
            "?{}?{}={key}",
            login_option::PRACTICE,
            self.settings.profile.handshake.key_option
        );
        self.names.push(name);
        self.pool.connect(Options { url_options, ..Options::default() })
    }

    fn join(&mut self, player: usize, in_detail: bool) -> Result<usize> {
        let client = self.connect(player)?;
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
        let deadline = self.pool.now() + STEP_TIMEOUT;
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
            ClientEvent::Chat { speaker, text } => {
                self.chat.push((client, text.clone()));
                format!("hears {}: {text}", speaker.unwrap_or_default())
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
