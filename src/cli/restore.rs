//! `furyd restore`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::text::{Escaped, list};
use crate::runtime::database::{self, Restored};
use crate::runtime::{CONFIG_FILE, Setup};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file that `furyd backup` wrote
    file: PathBuf,
    /// The server's config, which names its state folder [default: furyd.ron, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(Args { file, config }: Args) -> Result<()> {
    ensure!(file.is_file(), "there is no file {}", file.display());
    let folder = Setup::config_alone(config.as_deref())?.state;
    ensure!(
        folder.exists() || config.is_some() || Path::new(CONFIG_FILE).exists(),
        "there is no {CONFIG_FILE} and no state folder here; run this in the server's folder, or give --config"
    );
    let Restored { replaced, revocations } = database::restore(&file, &folder)
        .with_context(|| format!("cannot restore {}", file.display()))?;
    let mut out = io::stdout().lock();
    writeln!(out, "The database in {} is now a copy of {}.", folder.display(), file.display())?;
    let access = if revocations.are_all_kept {
        "Sign-ins, invitations, seats and party links that were revoked since the backup stay revoked, and suspensions stay."
    } else {
        "No database here could tell all that has been revoked or suspended since the backup. Do that again."
    };
    writeln!(out, "{access}")?;
    if !revocations.revived.is_empty() {
        writeln!(
            out,
            "These accounts were deleted since, and are back without a sign-in: {}. `furyd members remove NAME` deletes one again.",
            list(revocations.revived.iter().map(|name| Escaped(name)))
        )?;
    }
    if let Some(kept) = replaced {
        writeln!(out, "The one that it replaces is kept as {}.", kept.display())?;
    }
    Ok(())
}
