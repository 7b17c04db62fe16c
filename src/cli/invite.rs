//! `furyd invite`

use std::io::{self, Write};

use anyhow::Result;

use super::remote::ServerFlags;
use crate::base::text::Escaped;
use crate::web::admin::api::{Invitation, Invite};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How many people can sign up with it
    #[arg(long, value_name = "N", default_value_t = 1)]
    uses: u32,
    /// How long it works
    #[arg(long, value_name = "N", default_value_t = 7)]
    days: u32,
    /// Make none, and end all that are open
    #[arg(long, conflicts_with_all = ["uses", "days"])]
    revoke_all: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub fn run(Args { uses, days, revoke_all, server }: Args) -> Result<()> {
    let server = server.find()?;
    if revoke_all {
        server.delete("invitations")?;
        return Ok(writeln!(io::stdout(), "No invitation works any more.")?);
    }
    let Invitation { link, fingerprint, .. } =
        server.post("invitations", &Invite { uses: Some(uses), days: Some(days), note: None })?;
    let mut out = io::stdout().lock();
    writeln!(out, "For {uses} sign-up(s), within {days} day(s):\n  {}", Escaped(&link))?;
    if let Some(fingerprint) = fingerprint {
        writeln!(
            out,
            "Browsers warn once about the lobby's own certificate. Send its SHA-256 fingerprint along:\n  {}",
            Escaped(&fingerprint)
        )?;
    }
    Ok(())
}
