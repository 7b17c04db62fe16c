//! `furyd members`

use std::io::{self, Write};

use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::json;

use super::remote::ServerFlags;
use crate::base::text::Escaped;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print a new sign-in link for a member who has lost theirs
    Link { name: String },
    /// Sign a member out everywhere. They keep their characters, and come back only by a new link
    Revoke { name: String },
}

#[derive(Deserialize)]
struct Member {
    name: String,
    joined: i64,
    played: u64,
    sign_ins: u64,
}

#[derive(Deserialize)]
struct SignIn {
    name: String,
    link: String,
}

pub fn run(args: Args) -> Result<()> {
    let (server, mut out) = (args.server.find()?, io::stdout().lock());
    let sign_ins_of =
        |name| format!("members/{}/sign-ins", utf8_percent_encode(name, NON_ALPHANUMERIC));
    match &args.action {
        Some(Action::Link { name }) => {
            let SignIn { name, link } = server.post(&sign_ins_of(name), &json!({}))?;
            writeln!(
                out,
                "Whoever opens this is signed in as {}:\n  {}",
                Escaped(&name),
                Escaped(&link)
            )?;
        }
        Some(Action::Revoke { name }) => {
            server.delete(&sign_ins_of(name))?;
            writeln!(out, "{} is signed out everywhere.", Escaped(name))?;
        }
        None => {
            let members: Vec<Member> = server.get("members")?;
            for Member { name, joined, played, sign_ins } in &members {
                let day = jiff::Timestamp::from_second(*joined)?.strftime("%F");
                writeln!(
                    out,
                    "{}: joined {day}, {played} match(es), {sign_ins} sign-in(s)",
                    Escaped(name)
                )?;
            }
            writeln!(out, "{} member(s)", members.len())?;
        }
    }
    Ok(())
}
