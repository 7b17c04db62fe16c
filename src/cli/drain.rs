//! `furyd drain`: stops a running server once its fights are over.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::remote::ServerFlags;
use crate::server::Status;
use crate::web::admin::api::EmptyBody;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Call a drain off
    #[arg(long)]
    cancel: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub fn run(args: Args) -> Result<()> {
    let (server, mut out) = (args.server.find()?, io::stdout().lock());
    if args.cancel {
        server.delete("drain")?;
        return Ok(writeln!(out, "The server stays up, and gives out seats.")?);
    }
    server.post::<()>("drain", &EmptyBody {})?;
    let mut last_count = 0;
    while server.is_listening() {
        // While the server shuts down, it listens but does not answer.
        if let Ok(status) = server.get::<Status>("status") {
            ensure!(status.is_draining, "the drain was called off");
            let count = status.matches.iter().filter(|it| it.phase != "waiting").count();
            if std::mem::replace(&mut last_count, count) != count && count > 0 {
                writeln!(
                    out,
                    "Waiting for {count} match(es) to end. `furyd drain --cancel` calls this off."
                )?;
            }
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(writeln!(out, "The server has stopped.")?)
}
