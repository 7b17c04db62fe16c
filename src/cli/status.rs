//! `furyd status`: what a running server is doing.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::remote::{Connection, ServerFlags};
use crate::base::text::{Escaped, escaped_json};

const NOTABLE_SILENCE_SECONDS: u64 = 3;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the whole status as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Deserialize)]
struct Status {
    name: String,
    version: String,
    practice: bool,
    uptime_seconds: u64,
    join_address: String,
    matches: Vec<Match>,
    connections: Vec<Connection>,
    bans: Vec<String>,
    #[serde(default)]
    faults: BTreeMap<String, String>,
    #[serde(default)]
    is_draining: bool,
}

#[derive(Deserialize)]
struct Match {
    id: u32,
    map: String,
    phase: String,
    remaining_seconds: Option<u64>,
    capacity: usize,
    seats: Vec<Seat>,
}

#[derive(Deserialize)]
struct Seat {
    id: u32,
    name: String,
    team: u8,
    control: String,
}

pub fn run(args: Args) -> Result<()> {
    let status: Value = args.server.find()?.get("status")?;
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", escaped_json(&format!("{status:#}")))?;
    } else {
        describe(&serde_json::from_value(status)?, &mut out)?;
    }
    Ok(())
}

fn describe(status: &Status, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "{} at {}: furyd {}{}, up {}",
        Escaped(&status.name),
        Escaped(&status.join_address),
        Escaped(&status.version),
        if status.practice { ", practice game" } else { "" },
        clock(status.uptime_seconds),
    )?;
    if status.is_draining {
        writeln!(out, "It is draining, and stops once the fights under way are over.")?;
    }
    for (output, reason) in &status.faults {
        writeln!(out, "warning, {}: {}", Escaped(output), Escaped(reason))?;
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
        for Seat { id, name, team, control } in &game.seats {
            let control = Escaped(control).to_string();
            writeln!(out, "  seat {id:<3} team {team}  {control:<12} {}", Escaped(name))?;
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
            it.id,
            it.address,
            Escaped(&it.stage).to_string(),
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
    if !status.bans.is_empty() {
        writeln!(out, "\nBanned: {}", Escaped(&status.bans.join(", ")))?;
    }
    Ok(())
}

fn clock(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
