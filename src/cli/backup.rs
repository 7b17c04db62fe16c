//! `furyd backup`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::runtime::{Setup, database};
use crate::store::FILE_NAME;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A new file, or a folder [default: furyd-DATE-TIME.sqlite, in UTC]
    to: Option<PathBuf>,
    /// The server's config, which names its state folder [default: furyd.ron, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let from = Setup::config_alone(args.config.as_deref())?.state.join(FILE_NAME);
    ensure!(
        from.exists(),
        "there is no {}; run this in the server's folder, or give --config",
        from.display()
    );
    if let Some(to) =
        args.to.as_ref().filter(|it| it.to_string_lossy().ends_with(std::path::is_separator))
    {
        std::fs::create_dir_all(to).with_context(|| format!("cannot make {}", to.display()))?;
    }
    let dated = format!("furyd-{}.sqlite", jiff::Timestamp::now().strftime("%F-%H%M%S"));
    let to =
        args.to.map_or(dated.clone().into(), |to| if to.is_dir() { to.join(dated) } else { to });
    ensure!(!to.exists(), "{} is there already, and is left as it is", to.display());
    database::back_up(&from, &to)
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))?;
    Ok(writeln!(
        io::stdout(),
        "Copied the database to {}. It holds session keys, so keep it to yourself.",
        to.display()
    )?)
}
