//! `furyd status`: what a running server is doing.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::Value;

use super::remote::ServerFlags;
use crate::base::text::{Escaped, escaped_json, list};
use crate::server::SeatStatus;
use crate::web::admin::api::Overview;

const NOTABLE_SILENCE_SECONDS: u64 = 3;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the whole status as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub fn run(args: Args) -> Result<()> {
    let server = args.server.find()?;
    let mut out = io::stdout().lock();
    if args.json {
        let status: Value = server.get("status")?;
        writeln!(out, "{}", escaped_json(&format!("{status:#}")))?;
    } else {
        describe(&server.get("status")?, &mut out)?;
    }
    Ok(())
}

fn describe(
    Overview { status, join_address, faults, .. }: &Overview,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(
        out,
        "{} at {}: furyd {}{}, up {}",
        Escaped(&status.name),
        Escaped(join_address),
        Escaped(&status.version),
        if status.practice { ", practice game" } else { "" },
        clock(status.uptime_seconds),
    )?;
    if status.is_draining {
        writeln!(out, "It is draining, and stops once the fights under way are over.")?;
    }
    for (output, reason) in faults {
        writeln!(out, "warning, {}: {}", output.name(), Escaped(reason))?;
    }
    if status.matches.is_empty() {
        writeln!(out, "\nNo match is open.")?;
    }
    for game in &status.matches {
        let left = game.remaining_seconds.map(|left| format!(" ({} left)", clock(left)));
        writeln!(
            out,
            "\nMatch {} on {}: {}{}, {} of {} seats",
            game.id,
            Escaped(&game.map),
            Escaped(&game.phase),
            left.unwrap_or_default(),
            game.seats.len(),
            game.capacity,
        )?;
        for SeatStatus { id, name, team, control, .. } in &game.seats {
            let control = Escaped(control).to_string();
            writeln!(out, "  seat {:<3} team {}  {control:<12} {}", id.0, team.0, Escaped(name))?;
        }
    }
    if !status.connections.is_empty() {
        writeln!(
            out,
            "\nConnections\n  id    address                stage       ping   loss  name"
        )?;
    }
    for it in &status.connections {
        writeln!(
            out,
            "  {:<5} {:<22} {:<9} {:>3} ms {:>5.1}%  {}",
            it.id.0,
            it.address,
            it.stage.name(),
            it.ping_ms,
            it.loss * 100.0,
            Escaped(it.name.as_deref().unwrap_or("-")),
        )?;
        if it.silent_seconds >= NOTABLE_SILENCE_SECONDS {
            writeln!(out, "        Nothing has come from it for {} s.", it.silent_seconds)?;
        }
        if let Some(diagnosis) = &it.diagnosis {
            writeln!(out, "        This client {}.", Escaped(diagnosis))?;
        }
    }
    if status.bans.addresses().len() > 0 {
        writeln!(out, "\nBanned: {}", list(status.bans.addresses()))?;
    }
    Ok(())
}

fn clock(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
