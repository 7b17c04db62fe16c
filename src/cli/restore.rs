//! `furyd restore`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::runtime::{CONFIG_FILE, Setup, database};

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
    let kept = database::restore(&file, &folder)
        .with_context(|| format!("cannot restore {}", file.display()))?;
    let mut out = io::stdout().lock();
    writeln!(out, "The database in {} is now a copy of {}.", folder.display(), file.display())?;
    if let Some(kept) = kept {
        writeln!(out, "The one that it replaces is kept as {}.", kept.display())?;
    }
    Ok(())
}
