//! `furyd restore`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::runtime::{Setup, database};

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
    let kept = database::restore(&file, &folder)
        .with_context(|| format!("cannot restore {}", file.display()))?;
    let mut out = io::stdout().lock();
    writeln!(out, "The database in {} is now a copy of {}.", folder.display(), file.display())?;
    if let Some(kept) = kept {
        writeln!(out, "The one that it replaces is kept as {}.", kept.display())?;
    }
    Ok(())
}
