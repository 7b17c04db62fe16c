//! `furyd first-run`: the doctor, the probe with the game, and the report, one after the other.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::oneshot;
use tracing::info;

use super::library::print_lines;
use super::options::SetupFlags;
use super::{report, serve};
use crate::base::HostName;
use crate::doctor;
use crate::install::find_program;
use crate::probe::{FightStep, ProbeEvent};
use crate::runtime::{GameProcess, Launcher, Setup, Stop, files, state};
use crate::settings::config::{AdminAddress, Config};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A game that ends so often, with no word from the probe in between, does not reach the server.
const MAX_IDLE_LAUNCHES: usize = 3;
const PROFILE_FILE: &str = "data/fury.ron";

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    setup: SetupFlags,
    /// A program that starts the game, such as wine
    #[arg(long, value_name = "PROGRAM")]
    with: Option<OsString>,
    /// The port to listen on, for this machine alone [default: the config's, or 7777]
    #[arg(long)]
    port: Option<u16>,
}

impl Args {
    /// The one client is the user's own, so it needs no key, and nothing else is served.
    fn load(&self) -> Result<Setup> {
        self.setup.load(|config: &mut Config| {
            config.bind.host = Some(HostName::Ip(Ipv4Addr::LOCALHOST.into()));
            config.bind.port = self.port.or(config.bind.port);
            config.record.get_or_insert_with(|| report::USUAL_RECORDINGS.into());
            config.walk_ins = true;
            config.reservations.clear();
            config.bots = 0;
            config.admin = AdminAddress::Off;
            config.lobby.bind = None;
        })
    }
}

pub fn run(args: Args) -> Result<()> {
    let setup = args.load()?;
    let game = setup.config().game.as_ref().context("give --game your Fury folder")?;
    let launcher = Launcher::new(find_program(game)?, args.with.as_deref())?;
    let mut alone_since = None;
    let outcome = check_and_probe(&args, setup, &launcher, &mut alone_since);
    let out = files::unused_name(Path::new(report::USUAL_FILE));
    let report = report::Args { recording: None, setup: args.setup, out, alone_since };
    let reported = report::run(report);
    outcome.and(reported)
}

/// Sets `serving_since` if it gets as far as to serve.
fn check_and_probe(
    args: &Args,
    setup: Setup,
    launcher: &Launcher,
    serving_since: &mut Option<SystemTime>,
) -> Result<()> {
    let examination = doctor::examine(args.load()?)?;
    if examination.failures.is_empty() {
        writeln!(io::stdout(), "The install is sound. `furyd doctor` shows what was checked.")?;
    } else {
        print_lines(&examination.lines)?;
        writeln!(
            io::stdout(),
            "The probe is tried all the same, as it may find a way round that."
        )?;
    }
    let probed = setup.config().state.join(state::PROBED);
    let mut last_event = Ok(None);
    serve::with_host(setup, true, |mut host| {
        *serving_since = Some(SystemTime::now());
        let (sender, events) = mpsc::channel();
        let (stop, stopped) = oneshot::channel::<()>();
        host.probing.as_mut().context("the probe has not started")?.launcher = Some(sender);
        let address = host.local_address().to_string();
        std::thread::scope(|scope| {
            let supervisor = scope.spawn(move || {
                let _stops_the_host = stop;
                supervise(launcher, &address, &events)
            });
            let served = host.run(Stop::OnSignalOrWhen(stopped), |_| ());
            last_event = supervisor.join().unwrap_or(Ok(None));
            served
        })
    })?;
    match last_event? {
        Some(ProbeEvent::Found { stop, .. }) => {
            keep(&probed, &args.setup)?;
            ensure!(stop == FightStep::End, "the client does not get past {}", stop.words());
            Ok(())
        }
        Some(_) => bail!("the client does not walk. The best profile is in {}", probed.display()),
        None => bail!("the probe was stopped before it was done"),
    }
}

/// Keeps the game running until the probe is done. Returns the probe's last word, if it got that far.
fn supervise(
    launcher: &Launcher,
    address: &str,
    events: &Receiver<ProbeEvent>,
) -> Result<Option<ProbeEvent>> {
    let mut game: Option<GameProcess> = None;
    let mut idle_launches = 0;
    let last_event = loop {
        match events.recv_timeout(POLL_INTERVAL) {
            Ok(event) if event.is_last() => break Some(event),
            Ok(event) => {
                idle_launches = 0;
                if let Some(stale) = game.take_if(|_| event == ProbeEvent::NeedsLaunch) {
                    stale.close();
                }
            }
            Err(RecvTimeoutError::Disconnected) => break None,
            Err(RecvTimeoutError::Timeout)
                if game.as_mut().is_some_and(GameProcess::is_running) => {}
            Err(RecvTimeoutError::Timeout) => {
                let program = launcher.program.display();
                ensure!(
                    idle_launches < MAX_IDLE_LAUNCHES,
                    "{program} keeps ending before it reaches {address}"
                );
                idle_launches += 1;
                info!("probe: starting {program}. Leave it running, and press Ctrl-C here to stop");
                game = Some(launcher.start(address)?);
            }
        }
    };
    if let Some(game) = game {
        game.close();
    }
    Ok(last_event)
}

/// Makes what was found the profile, unless there is one already.
fn keep(probed: &Path, flags: &SetupFlags) -> Result<()> {
    let home = flags.config.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let usual: PathBuf = home.join(PROFILE_FILE);
    let file = files::unused_name(&usual);
    let copied = fs::create_dir_all(home.join("data")).and_then(|()| fs::copy(probed, &file));
    copied.with_context(|| format!("cannot write {}", file.display()))?;
    let has_other_profile =
        flags.load(|_| ())?.config().profile.as_ref().is_some_and(|own| *own != file);
    let advice = if file != usual || has_other_profile {
        format!(
            "Your own profile is unchanged. To use this one, serve with --profile {}",
            file.display()
        )
    } else {
        "`furyd serve` uses it from now on".into()
    };
    Ok(writeln!(io::stdout(), "What was found is in {}. {advice}.", file.display())?)
}
