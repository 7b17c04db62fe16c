//! `furyd checksums`

use std::path::PathBuf;

use anyhow::Result;

use super::library::print_lines;
use crate::doctor::checksums::{listing, trials};
use crate::install::{Install, is_description};
use crate::runtime::{Setup, state};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The config file, which says where the state folder is [default: furyd.ron, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Your Fury folder, to try the common CRC-32 variants on its files
    #[arg(long, value_name = "DIR")]
    game: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let setup = Setup::load(args.config.as_deref(), |config| {
        config.game = args.game.or(config.game.take());
    })?;
    let folder = &setup.config().state;
    let ledger = state::load(folder)?.checksums;
    let mut lines = listing(&ledger, &folder.join(state::CHECKSUMS));
    match &setup.config().game {
        Some(game) if is_description(game, &setup.profile().layout) => {
            lines.push("a description holds no files to try CRC-32 on; give --game DIR".into());
        }
        Some(game) => lines.extend(trials(&Install::find(game, &setup.profile())?, &ledger)?),
        None => {}
    }
    print_lines(lines)
}
