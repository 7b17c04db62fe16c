//! `furyd doctor`

use anyhow::{Result, ensure};

use super::library::{print_json, print_lines};
use super::options::SetupFlags;
use crate::base::Endpoint;
use crate::doctor::examine;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    setup: SetupFlags,
    /// The address whose port must be free [default: the config's, or 127.0.0.1:7777]
    #[arg(long, value_name = "ADDRESS")]
    bind: Option<Endpoint>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let report =
        examine(args.setup.load(|config| config.bind = args.bind.unwrap_or(config.bind.clone()))?)?;
    let shown = if args.json { print_json(&report) } else { print_lines(&report.lines) };
    ensure!(report.failures.is_empty(), "{}", report.failures.join("; "));
    shown
}
