//! `furyd serve`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use tracing::{info, warn};

use super::check::hosted;
use super::notices::{Notice, notices};
use super::options::SetupFlags;
use crate::base::{Endpoint, VERSION};
use crate::install::group_problems;
use crate::lobby::Addresses;
use crate::probe::Probe;
use crate::runtime::log_file::{self, LogFile};
use crate::runtime::{Host, Probing, Setup, Stop, logging, state, trial};
use crate::settings::config::{AdminAddress, Config, LogFormat};
use crate::settings::rules::RuleSources;
use crate::web::Faults;
use crate::web::admin::{Loaded, Loader};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    setup: SetupFlags,
    /// Where to listen; 0.0.0.0:7777 lets other machines in [default: 127.0.0.1:7777]
    #[arg(long, value_name = "ADDRESS")]
    bind: Option<Endpoint>,
    /// Where the admin page listens, or `off` [default: 127.0.0.1 and the game port's number]
    #[arg(long, value_name = "ADDRESS|off")]
    admin: Option<AdminAddress>,
    /// Where the players' lobby listens, as in 0.0.0.0:7778 [default: nowhere]
    #[arg(long, value_name = "ADDRESS")]
    lobby: Option<Endpoint>,
    /// Write one pcapng file a match to this folder
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Bots in each match; they give way to people
    #[arg(long, value_name = "N")]
    bots: Option<usize>,
    /// Seats in each match
    #[arg(long, value_name = "N")]
    seats: Option<usize>,
    /// Send only what the retail client is known to take, and run no rules
    #[arg(long)]
    minimal: bool,
    /// Search for the settings under which a client walks and fights, and write them to state/probed.ron
    #[arg(long)]
    probe: bool,
    /// Makes the bots and the scripts' random numbers repeatable
    #[arg(long)]
    seed: Option<u64>,
    /// How the console shows log lines
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
}

impl Args {
    fn apply(&self, config: &mut Config) {
        config.bind = self.bind.as_ref().unwrap_or(&config.bind).clone();
        config.admin = self.admin.as_ref().unwrap_or(&config.admin).clone();
        config.lobby.bind = self.lobby.clone().or(config.lobby.bind.take());
        config.record = self.record.clone().or(config.record.take());
        config.bots = self.bots.unwrap_or(config.bots);
        config.minimal |= self.minimal;
        config.seed = self.seed.or(config.seed);
        config.log_format = self.log_format.unwrap_or(config.log_format);
        if self.seats.is_some() {
            config.seats = self.seats;
            config.rotation.iter_mut().for_each(|entry| entry.seats = None);
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let config_file = args.setup.config.clone();
    serve(args).inspect_err(|error| {
        log_file::keep_error(&Setup::state_folder(config_file.as_deref()), error)
    })
}

fn serve(args: Args) -> Result<()> {
    let setup = args.setup.load(|config| args.apply(config))?;
    with_host(setup, args.probe, |mut host| {
        host.loader = (!args.probe).then(|| Arc::new(move || load_again(&args)) as Loader);
        host.run(Stop::OnSignal, banner)
    })
}

/// Locks the state folder and keeps a log there, for as long as `run` takes.
pub(super) fn with_host(
    mut setup: Setup,
    has_probe: bool,
    run: impl FnOnce(Host) -> Result<()>,
) -> Result<()> {
    let folder = setup.config().state.clone();
    let _lock = state::prepare(&folder)?;
    let faults = Faults::default();
    let file = LogFile { folder: folder.clone(), faults: faults.clone() };
    let _logs = logging::start(setup.config().log_format, Some(file));
    log_file::keep_private(&folder);
    setup.load_game()?;
    for line in group_problems(&setup.problems) {
        warn!("{line}");
    }
    if has_probe {
        setup.sources.rules = RuleSources::none();
    }
    let settings = setup.bind()?;
    for notice in notices(&settings) {
        match notice {
            Notice::Warning(text) => warn!("{text}"),
            Notice::Note(text) => info!("{text}"),
        }
    }
    let mut host = Host::open(settings, Some(folder.clone()))?;
    if has_probe {
        host.probing = Some(Probing::new(Probe::new(&host.settings), folder.join(state::PROBED)));
    }
    host.faults = faults;
    run(host)
}

fn load_again(args: &Args) -> Result<Loaded> {
    let mut setup = args.setup.load(|config| args.apply(config))?;
    setup.load_game()?;
    let settings = setup.bind()?;
    let trial = trial::run(&settings)?;
    let warning = |notice| if let Notice::Warning(text) = notice { Some(text) } else { None };
    Ok(Loaded {
        warnings: notices(&settings)
            .into_iter()
            .filter_map(warning)
            .chain(trial.errors.iter().map(ToString::to_string))
            .chain(trial.warnings)
            .collect(),
        settings,
    })
}

fn banner(host: &Host) {
    let (settings, config, port) = (&host.settings, &host.settings.config, host.address.port());
    info!("furyd {VERSION} is listening on UDP {}", host.address);
    hosted(settings).for_each(|line| info!("hosting {line}"));
    let key = if config.walk_ins {
        String::new()
    } else {
        format!("?{}=THEIR_KEY", settings.profile.handshake.key_option)
    };
    if settings.is_practice() {
        info!(
            "this is the practice game, for headless clients: furyd client {}",
            host.join_address()
        );
        info!(
            "`Fury.exe {}` gets only as far as JOIN; to play, start furyd with --game and your Fury folder",
            host.join_address()
        );
    } else {
        info!("players run: Fury.exe {}{key}", host.join_address());
    }
    if host.address.ip().is_loopback() {
        info!(
            "only this machine can connect. For others, start with --bind 0.0.0.0:{port} and forward UDP port {port} to this machine"
        );
    } else {
        info!(
            "other machines can connect; from the internet, once UDP port {port} is forwarded to this one"
        );
        if config.public_address.as_ref().is_none_or(|it| it.host.is_none()) {
            info!(
                "the line above is for your own network; set public_address for friends outside it"
            );
        }
    }
    if let Some(folder) = &config.record {
        info!("recording to {}; the files hold session keys, addresses and chat", folder.display());
    }
    if host.probing.is_some() {
        info!(
            "probe: start one client, and leave it running until a line here says done. If it crashes or closes, start it again"
        );
    }
    if let Some(Addresses { lobby: url, fingerprint, .. }) = host.lobby_addresses() {
        let way_in = if config.lobby.open_registration {
            "anyone can sign up"
        } else {
            "`furyd invite` makes a link to sign up with"
        };
        info!("lobby: {url}/ ({way_in})");
        if let Some(fingerprint) = fingerprint {
            info!(
                "browsers warn once about the lobby's own certificate; its SHA-256 fingerprint is {fingerprint}"
            );
        }
    }
    if let Some(admin) = host.admin_address() {
        if std::io::stdout().is_terminal() {
            info!(target: logging::CONSOLE_ONLY, "admin page: http://{admin}/?token={}", host.tokens.admin);
        } else {
            info!(
                "admin page: http://{admin}/ (its token is in {})",
                config.state.join(state::ADMIN_TOKEN).display()
            );
        }
    }
}
