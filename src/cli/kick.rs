//! `furyd kick`: disconnects a player from a running server.

use std::io::{self, Write};

use anyhow::{Result, bail};
use serde_json::json;

use super::remote::{Connection, ServerFlags};
use crate::base::text::{Escaped, list};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A player's name, or a connection's id from `furyd status`. A number is always an id
    #[arg(value_name = "NAME_OR_ID")]
    who: String,
    /// Also ban the IP address, which disconnects everyone else at it
    #[arg(long)]
    ban: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub fn run(args: Args) -> Result<()> {
    let server = args.server.find()?;
    let connections: Vec<Connection> = server.get("connections")?;
    let found = choose(&connections, &args.who)?;
    if args.ban {
        let address = found.address.ip().to_canonical();
        server.post::<()>("bans", &json!({ "address": address }))?;
        writeln!(io::stdout(), "Kicked {found} and banned {address}.")?;
    } else {
        server.post::<()>(&format!("connections/{}/kick", found.id), &json!({}))?;
        writeln!(io::stdout(), "Kicked {found}.")?;
    }
    Ok(())
}

/// A number is never a name, or a player could steer a kick by naming themselves one.
fn choose<'a>(connections: &'a [Connection], who: &str) -> Result<&'a Connection> {
    let (id, lower) = (who.parse::<u64>().ok(), who.to_lowercase());
    let is_meant = |it: &&Connection| match id {
        Some(id) => it.id == id,
        None => it.name.as_ref().is_some_and(|name| name.to_lowercase() == lower),
    };
    match connections.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => bail!("{} is not connected; `furyd status` lists who is", Escaped(who)),
        ref several => bail!("several players have that name; give an id: {}", list(several)),
    }
}
