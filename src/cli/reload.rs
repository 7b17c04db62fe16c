//! `furyd reload`: has a running server reread its files.

use std::io::{self, Write};

use anyhow::Result;

use super::remote::ServerFlags;
use crate::base::text::{Escaped, list};
use crate::server::Reloaded;
use crate::web::admin::api::{ReloadBody, ReloadReply};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Also apply the profile and avatars to matches in which someone walks, by sending all actors afresh
    #[arg(long)]
    at_once: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub fn run(args: Args) -> Result<()> {
    let reply: ReloadReply =
        args.server.find()?.post("reload", &ReloadBody { at_once: args.at_once })?;
    let (Reloaded { changes, matches_changed, matches_waiting, matches_retired }, mut out) =
        (reply.reloaded, io::stdout().lock());
    let for_matches = if matches_changed.is_empty() {
        "From the next match"
    } else {
        "From the next match, and now in those below"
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
    let remedy = match args.at_once {
        true => "They use a placed actor, or have players who were told of other packages.",
        false => "To send their actors afresh, run: furyd reload --at-once",
    };
    let matches = [
        ("have taken the new profile and avatars", matches_changed, ""),
        ("keep their old profile and avatars for now", matches_waiting, remedy),
        (
            "play on as they are, and take no newcomers",
            matches_retired,
            "Their map, mode, seats, teams or spawn spots are not in the new settings.",
        ),
    ];
    for (what, ids, remark) in matches.iter().filter(|(_, ids, _)| !ids.is_empty()) {
        writeln!(out, "{}", format!("Matches that {what}: {}. {remark}", list(ids)).trim_end())?;
    }
    reply.warnings.iter().try_for_each(|text| Ok(writeln!(out, "warning: {}", Escaped(text))?))
}
