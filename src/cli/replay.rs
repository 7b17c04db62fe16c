//! `furyd replay`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::decode::open;
use super::options::SetupFlags;
use crate::base::VERSION;
use crate::base::text::Escaped;
use crate::capture::{CaptureError, Replay};
use crate::matches::BoundSettings;
use crate::runtime::scripts::start_watchdog;
use crate::settings::config::{DEFAULT_PORT, RotationEntry};
use crate::settings::practice_game;
use crate::settings::profile::Profile;
use crate::ue3::handshake::Line;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Recordings, or captures that Wireshark made
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    setup: SetupFlags,
    /// Compare bytes; for a recording that this version of furyd made
    #[arg(long)]
    exact: bool,
}

pub fn run(args: Args) -> Result<()> {
    for path in &args.files {
        let capture = open(path)?;
        let agreed = replay(capture, path, &args).with_context(|| path.display().to_string())?;
        writeln!(io::stdout(), "ok  {}: {agreed}", path.display())?;
    }
    Ok(())
}

fn replay(capture: crate::capture::Capture, path: &Path, args: &Args) -> Result<String> {
    let sources =
        capture.header.as_ref().map(|header| args.setup.for_capture(Some(header))).transpose()?;
    let profile = match &sources {
        Some(sources) => Profile::with(&sources.profile),
        None => args.setup.load(|_| ())?.profile(),
    };
    profile.wire.validate()?;
    let port = capture.header.as_ref().map_or(DEFAULT_PORT, |header| header.server.port());
    let mut replay = Replay::load(capture, profile.wire, port);
    match replay.cut.take() {
        Some(cut @ CaptureError::Truncated(_)) if replay.connections > 0 => {
            writeln!(io::stderr(), "warning: {}: {cut}", path.display())?
        }
        Some(error) => bail!(error),
        None => ensure!(replay.connections > 0, "there is no Unreal traffic in it"),
    }
    let has_challenge = replay
        .server_lines(profile.wire)
        .any(|(_, line)| matches!(line, Line::Challenge | Line::Failure(_)));
    ensure!(
        has_challenge,
        "it holds no conversation from HELLO on, so there is nothing to replay; `furyd decode` shows what it has"
    );
    let settings = match sources {
        Some(sources) => Arc::new(
            BoundSettings::bind(sources)
                .map_err(|error| anyhow::anyhow!("{}", Escaped(&error.message)))?,
        ),
        None => settings_for_foreign(&replay, &profile, &args.setup)?,
    };
    let differs = "today's server differs from the capture";
    let agreed =
        |count, unit| format!("{} connection(s), {count} {unit} alike", replay.connections);
    start_watchdog();
    if !args.exact {
        // Without its losses a fight takes another course, so the very same bytes pass too.
        return match replay.run(&settings) {
            Ok(messages) => Ok(agreed(messages, "messages")),
            Err(_) if let Ok(datagrams) = replay.run_exactly(&settings) => {
                Ok(agreed(datagrams, "datagrams"))
            }
            Err(difference) => Err(difference).context(differs),
        };
    }
    let maker = replay.header.as_ref().map(|header| header.furyd.as_str());
    ensure!(
        maker == Some(VERSION),
        "--exact needs a recording that furyd {VERSION} made; leave it out for this one"
    );
    // Where the messages differ too, their names say more than the bytes do.
    let outcome = replay
        .run_exactly(&settings)
        .map_err(|in_bytes| replay.run(&settings).err().unwrap_or(in_bytes));
    Ok(agreed(outcome.context(differs)?, "datagrams"))
}

/// Another program's capture has no settings: they come from the config, and the maps from WELCOME.
fn settings_for_foreign(
    replay: &Replay,
    profile: &Profile,
    flags: &SetupFlags,
) -> Result<Arc<BoundSettings>> {
    let (practice, mut entries, mut needs_game) = (practice_game(), Vec::new(), false);
    for (_, line) in replay.server_lines(profile.wire) {
        match line {
            Line::Uses { id, package } => {
                needs_game |= practice.package_with_id(&package, &id).is_none()
            }
            Line::Welcome { map, mode } => {
                let entry = RotationEntry {
                    map: Escaped(&map).to_string(),
                    mode: Some(Escaped(&mode).to_string()),
                    seats: None,
                };
                entries.extend((!entries.contains(&entry)).then_some(entry));
            }
            _ => {}
        }
    }
    let mut setup = flags.load(|config| {
        config.game = config.game.take().filter(|_| needs_game);
        if config.map.is_none() && config.rotation.is_empty() {
            config.rotation = entries;
        }
    })?;
    ensure!(
        !needs_game || setup.config().game.is_some(),
        "furyd did not record it, so it needs --game"
    );
    setup.load_game()?;
    setup.bind()
}
