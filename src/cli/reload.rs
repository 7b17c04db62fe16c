//! `furyd reload`: has a running server reread its files.

use std::io::{self, Write};

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::remote::ServerFlags;
use crate::base::text::{Escaped, list};
use crate::server::Reloaded;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Also apply the profile and avatars to matches in which someone walks, by sending all actors afresh
    #[arg(long)]
    at_once: bool,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Deserialize)]
struct Reply {
    #[serde(flatten)]
    reloaded: Reloaded,
    warnings: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let reply: Reply = args.server.find()?.post("reload", &json!({ "at_once": args.at_once }))?;
    let (Reloaded { changes, matches_waiting }, mut out) = (reply.reloaded, io::stdout().lock());
    let for_matches = if matches_waiting.is_empty() {
        "In effect for every match"
    } else {
        "From the next match"
    };
    let groups = [
        ("In effect now", changes.now),
        ("From the next connection", changes.next_connection),
        (for_matches, changes.next_match),
        ("After a restart", changes.restart),
    ];
    let has_changes = groups.iter().any(|(_, keys)| !keys.is_empty());
    writeln!(out, "{}", if has_changes { "Reloaded." } else { "Reloaded. No file has changed." })?;
    for (when, keys) in groups.iter().filter(|(_, keys)| !keys.is_empty()) {
        writeln!(out, "{when}: {}", Escaped(&list(keys)))?;
    }
    if !matches_waiting.is_empty() {
        let remedy = match args.at_once {
            true => "Their map, mode, seats or packages differ, or they use a placed actor.",
            false => "To send their actors afresh, run: furyd reload --at-once",
        };
        writeln!(
            out,
            "Matches that keep their old settings for now: {}. {remedy}",
            list(matches_waiting)
        )?;
    }
    reply.warnings.iter().try_for_each(|text| Ok(writeln!(out, "warning: {}", Escaped(text))?))
}
