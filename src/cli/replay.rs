//! `furyd replay`

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::decode::warn_if_merged;
use super::options::SetupFlags;
use crate::base::VERSION;
use crate::base::text::Escaped;
use crate::capture::{Capture, Replay, ReplayError};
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
        let agreed = replay(path, &args).with_context(|| path.display().to_string())?;
        writeln!(io::stdout(), "ok  {}: {agreed}", path.display())?;
    }
    Ok(())
}

/// A replay reads its capture several times, which a pipe does not allow.
fn copy_of_pipe(path: &Path) -> io::Result<NamedTempFile> {
    let (mut pipe, mut copy) = (File::open(path)?, NamedTempFile::new()?);
    io::copy(&mut pipe, &mut copy).map(|_| copy)
}

fn replay(path: &Path, args: &Args) -> Result<String> {
    let copy = (!path.is_file()).then(|| copy_of_pipe(path)).transpose()?;
    let file = copy.as_ref().map_or(path, NamedTempFile::path);
    let open = || Capture::open(File::open(file)?);
    let header = open()?.into_whole_header();
    warn_if_merged(header.as_ref(), path)?;
    let sources = header.as_ref().map(|header| args.setup.for_capture(Some(header))).transpose()?;
    let profile = match &sources {
        Some(sources) => Profile::with(&sources.profile),
        None => args.setup.load(|_| ())?.profile(),
    };
    profile.wire.validate()?;
    let port = header.as_ref().map_or(DEFAULT_PORT, |header| header.server.port());
    let replay = Replay::load(Box::new(open), header, profile.wire, port)?;
    if let Some(cut) = &replay.truncation {
        writeln!(io::stderr(), "warning: {}: {cut}", path.display())?;
    }
    let settings = match sources {
        Some(sources) => Arc::new(
            BoundSettings::bind(sources)
                .map_err(|error| anyhow::anyhow!("{}", Escaped(&error.message)))?,
        ),
        None => settings_for_foreign(&replay, &args.setup)?,
    };
    let agreed =
        |count, unit| format!("{} connection(s), {count} {unit} alike", replay.connections());
    start_watchdog();
    if !args.exact {
        // Without its losses a fight takes another course, so the very same bytes pass too.
        return match replay.run(&settings) {
            Ok(messages) => Ok(agreed(messages, "messages")),
            Err(ReplayError::Differs(_)) if let Ok(datagrams) = replay.run_exactly(&settings) => {
                Ok(agreed(datagrams, "datagrams"))
            }
            Err(error) => Err(error.into()),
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
    Ok(agreed(outcome?, "datagrams"))
}

/// Another program's capture has no settings: they come from the config, and the maps from WELCOME.
fn settings_for_foreign(replay: &Replay, flags: &SetupFlags) -> Result<Arc<BoundSettings>> {
    let (practice, mut entries, mut needs_game) = (practice_game(), Vec::new(), false);
    for line in &replay.game_lines {
        match Line::parse(line) {
            Line::Uses { id, package } => {
                needs_game |= practice.package_with_id(&package, &id).is_none()
            }
            Line::Welcome { map, mode } => {
                let entry = RotationEntry {
                    map: Escaped(&map).to_string(),
                    mode: Some(Escaped(&mode).to_string()),
                    ..RotationEntry::default()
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
