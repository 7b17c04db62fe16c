//! Starts the game, or the headless client in its place.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::JoinHandle;

use anyhow::{Result, ensure};

use super::lobby::CheckedSeat;
use crate::base::text::Escaped;
use crate::client::{ClientAssets, ClientEvent, MoveMode, Options, State};
use crate::connection::login_option;
use crate::install::{find_program, is_description};
use crate::runtime::{ClientPool, GameProcess, Launcher, Setup};
use crate::settings::practice_game;

#[derive(Debug, clap::Args)]
pub struct GameFlags {
    /// Your Fury folder, or Fury.exe itself. Without one, the headless client plays
    #[arg(long, value_name = "DIR|FILE")]
    game: Option<PathBuf>,
    /// A program that starts the game, such as wine
    #[arg(long, value_name = "PROGRAM")]
    with: Option<OsString>,
    /// Let the headless client play, by the game's files
    #[arg(long, conflicts_with = "with")]
    headless: bool,
    /// The config file, for its `game` and its profile [default: furyd.ron, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub struct Game {
    setup: Setup,
    /// `None` if the headless client plays.
    launcher: Option<Launcher>,
    process: Option<GameProcess>,
    headless: Option<Headless>,
}

/// Dropping it makes the client quit.
struct Headless(Option<(Sender<()>, JoinHandle<()>)>);

impl Drop for Headless {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

impl Game {
    pub fn find(flags: &GameFlags) -> Result<Self> {
        let mut setup = Setup::load(flags.config.as_deref(), |config| {
            config.game = flags.game.clone().or(config.game.take())
        })?;
        let profile = setup.profile();
        let install = setup
            .config()
            .game
            .as_ref()
            .filter(|it| !flags.headless && !is_description(it, &profile.layout));
        let launcher =
            install.map(|folder| Launcher::new(find_program(folder)?, flags.with.as_deref()));
        let launcher = launcher.transpose()?;
        if launcher.is_none() {
            setup.load_game_for_client()?;
        }
        Ok(Self { setup, launcher, process: None, headless: None })
    }

    pub fn check_suits(&self, is_practice: bool) -> Result<()> {
        ensure!(
            is_practice || self.setup.config().game.is_some(),
            "this server hosts Fury itself; add --game with your Fury folder"
        );
        if is_practice {
            writeln!(
                io::stdout(),
                "This server hosts the practice game, so the headless client will play for you."
            )?;
        }
        Ok(())
    }

    /// Ends whatever it has started, with all that this has started in turn.
    pub fn close(&mut self) {
        self.headless = None;
        if let Some(process) = self.process.take() {
            process.close();
        }
    }

    /// Ends whatever it has started before.
    pub fn start(
        &mut self,
        CheckedSeat { server, key }: &CheckedSeat,
        is_practice: bool,
    ) -> Result<()> {
        self.close();
        let profile = self.setup.profile();
        let mut url_options = format!("?{}={}", profile.handshake.key_option, key.reveal());
        if let Some(launcher) = self.launcher.as_ref().filter(|_| !is_practice) {
            self.process = Some(launcher.start(&format!("{server}{url_options}"))?);
            return Ok(writeln!(
                io::stdout(),
                "Started {} for {server}.",
                launcher.program.display()
            )?);
        }
        if is_practice {
            url_options += &format!("?{}", login_option::PRACTICE);
        }
        let game =
            self.setup.sources.game.clone().filter(|_| !is_practice).unwrap_or_else(practice_game);
        let assets = ClientAssets::new(profile.clone(), profile.catalog(game));
        let mut pool = ClientPool::new(assets, (*server).into());
        pool.connect(Options { url_options, mode: MoveMode::Fighting, ..Options::default() })?;
        let (stop, stopped) = mpsc::channel();
        self.headless =
            Some(Headless(Some((stop, std::thread::spawn(move || play(pool, &stopped))))));
        Ok(writeln!(io::stdout(), "Started the headless client for {server}.")?)
    }
}

/// Prints the chat, until the client has ended or is told to.
fn play(mut pool: ClientPool, stopped: &Receiver<()>) {
    let print = |line: &str| drop(writeln!(io::stdout(), "  {}", Escaped(line)));
    while stopped.try_recv() == Err(TryRecvError::Empty) {
        pool.frame();
        for event in pool.clients[0].events() {
            if let ClientEvent::Chat { speaker, text } = event {
                print(&speaker.map_or_else(|| text.clone(), |name| format!("{name}: {text}")));
            }
        }
        if let State::Failed(failure) = pool.clients[0].state() {
            print(&failure.normal_end().map_or_else(|| failure.to_string(), String::from));
            break;
        }
    }
    pool.leave();
}
