//! `furyd kick`: disconnects a player from a running server.

use std::io::{self, Write};

use anyhow::Result;

use super::remote::{ServerFlags, describe_connection};
use super::restrict::{player_at, restrict_player};
use super::terms::Terms;
use crate::connection::RestrictionKind;
use crate::web::admin::api::EmptyBody;

#[derive(Debug, clap::Args)]
#[command(mut_group("Terms", |group| group.requires("ban")))]
pub struct Args {
    /// A player's name, or a connection's id from `furyd status`. A number is always an id
    #[arg(value_name = "NAME_OR_ID")]
    who: String,
    /// Also ban them, as `furyd ban` does
    #[arg(long)]
    ban: bool,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    server: ServerFlags,
}

pub fn run(args: Args) -> Result<()> {
    let server = args.server.find()?;
    let found = server.connection(&args.who)?;
    if args.ban {
        restrict_player(&server, RestrictionKind::Ban, player_at(&server, &found)?, &args.terms)?;
    } else {
        server.post::<()>(&format!("connections/{}/kick", found.id), &EmptyBody {})?;
    }
    Ok(writeln!(io::stdout(), "Kicked {}.", describe_connection(&found))?)
}
