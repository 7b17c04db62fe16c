//! `furyd trace`

use std::io::{self, Write};

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};

use super::library::{Library, print_json, print_lines};
use super::options::SetupFlags;
use crate::base::text::{Escaped, list};
use crate::ue3::bytecode::Declarations;
use crate::ue3::schema::Direction;
use crate::ue3::trace::{Event, EventKind, Scenario, Trace, trace};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Args {
    /// Run this mode's InitGame, begin-play, Login, PostLogin and StartMatch
    #[arg(long, value_name = "MODE", group = "what")]
    login: Option<String>,
    /// What the player's address ends in at the login
    #[arg(long, value_name = "TEXT", default_value = "?Name=Player", requires = "login")]
    options: String,
    /// Spawn an actor, and run its begin-play events
    #[arg(long, value_name = "CLASS", group = "what")]
    spawn: Option<String>,
    /// Run one function, on the newest object of that class or else on a new one
    #[arg(long, value_name = "CLASS.FUNCTION", group = "what")]
    call: Option<String>,
    /// The arguments of --call, as in 3, true, text, Pawn or (X=1,Y=2)
    #[arg(value_name = "ARGUMENT", requires = "call", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// Turn the build's switches over, so that the server's code runs and the client's does not
    #[arg(long)]
    server: bool,
    /// Leave the switches of this function or class as they are
    #[arg(long, value_name = "NAME", requires = "server")]
    keep: Vec<String>,
    /// Give a variable this value, or a function this result
    #[arg(long, value_name = "NAME=VALUE")]
    assume: Vec<String>,
    #[command(flatten)]
    setup: SetupFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let Library { program, .. } = Library::open(&args.setup, false)?;
    if program.is_empty() {
        bail!(
            "script is only in packages: give --game and your Fury folder, or a folder of .u files"
        );
    }
    let scenario = Scenario {
        login: args.login,
        options: args.options,
        spawn: args.spawn,
        call: args.call,
        arguments: args.arguments,
        turns_switches: args.server,
        kept_switches: args.keep,
        assumptions: args.assume,
        keeps_all_values: false,
    };
    let declarations = Declarations::of(&program);
    if declarations.class("Core.Object").is_none() {
        writeln!(
            io::stderr(),
            "warning: Core.u is not among the packages, so every operator is unknown"
        )?;
    }
    let trace = trace(&declarations, &scenario).map_err(|cause| anyhow!("{}", Escaped(&cause)))?;
    if args.json { print_json(&to_json(&trace)) } else { print_lines(lines(&trace)) }?;
    match &trace.stopped {
        Some(limit) => bail!("the trace was stopped: {}", Escaped(limit)),
        None => Ok(()),
    }
}

fn to_json(trace: &Trace) -> Value {
    let of_kind = |is_wanted: fn(&EventKind) -> bool| -> Vec<_> {
        trace.events.iter().filter(|event| is_wanted(&event.kind)).collect()
    };
    let result = trace.events.iter().rev().find_map(|event| match &event.kind {
        EventKind::Return { result, .. } => Some(result),
        _ => None,
    });
    json!({
        "spawns": of_kind(|kind| matches!(kind, EventKind::Spawn { .. })),
        "calls": of_kind(|kind| matches!(kind, EventKind::Call { .. })),
        "values": of_kind(|kind| matches!(kind, EventKind::Set { .. })),
        "switches": of_kind(|kind| matches!(kind, EventKind::Switch { .. })),
        "unknowns": trace.unknowns,
        "result": result,
        "events": trace.events,
        "unused_assumptions": trace.unused_assumptions,
        "stopped": trace.stopped,
        "steps": trace.steps,
    })
}

fn lines(trace: &Trace) -> Vec<String> {
    let mut lines = Vec::new();
    for stage in trace.events.chunk_by(|one, next| one.stage == next.stage) {
        lines.push(format!("== {}", stage[0].stage.name()));
        lines.extend(stage.iter().map(line));
    }
    let (deciding, idle): (Vec<_>, Vec<_>) =
        trace.unknowns.iter().partition(|unknown| unknown.branches > 0);
    if !trace.unknowns.is_empty() {
        lines.push("== Unknown, and taken for zero. Set one with --assume NAME=VALUE".into());
    }
    for unknown in deciding {
        lines.push(format!(
            "{} decided {} test(s): {}",
            unknown.name, unknown.branches, unknown.why
        ));
    }
    let (unread, idle): (Vec<_>, Vec<_>) = idle.into_iter().partition(|unknown| unknown.is_unread);
    lines.extend(unread.iter().map(|unknown| format!("{}: {}", unknown.name, unknown.why)));
    if !idle.is_empty() {
        lines.push(format!(
            "These decided none: {}",
            list(idle.iter().map(|unknown| &unknown.name))
        ));
    }
    lines.extend(trace.unused_assumptions.iter().map(|remark| format!("note: {remark}")));
    lines
}

fn line(Event { kind, within, .. }: &Event) -> String {
    let (word, text) = match kind {
        EventKind::Spawn { actor, owner } => {
            let reach = if actor.is_replicated { "replicated" } else { "not replicated" };
            let owner =
                owner.as_ref().map(|owner| format!(", owned by {owner}")).unwrap_or_default();
            ("spawn", format!("{}: {}, {reach}{owner}", actor.name, actor.class))
        }
        EventKind::Destroy { actor } => ("destroy", actor.name.clone()),
        EventKind::Set { actor, property, value } => {
            ("set", format!("{}.{property} = {value}", actor.name))
        }
        EventKind::Call { actor, function, to, arguments } => {
            let word = match to {
                Direction::Client => "to client",
                Direction::Server => "to server",
                Direction::Either => "to either",
            };
            let arguments: Vec<_> = arguments.iter().map(|(_, value)| value.to_string()).collect();
            (word, format!("{}.{function}({})", actor.name, arguments.join(", ")))
        }
        EventKind::State { actor, state } => ("state", format!("{} enters {state}", actor.name)),
        EventKind::Timer { actor, function, seconds } => {
            ("timer", format!("{}.{function} in {seconds} s, which is not run", actor.name))
        }
        EventKind::GiveUp { test, outcome } => ("gave up", format!("{test} is {outcome}")),
        EventKind::Branch { test, outcome, unknown } => {
            ("unknown", format!("{test} is taken for {outcome}, by {unknown}"))
        }
        EventKind::Skip { what, unknown: Some(unknown) } => {
            ("unknown", format!("skipped {what}, by {unknown}"))
        }
        EventKind::Skip { what, unknown: None } => ("skipped", what.clone()),
        EventKind::Switch { test, is_turned: true } => {
            ("switch", format!("if ({test}) is turned over"))
        }
        EventKind::Switch { test, is_turned: false } => {
            ("switch", format!("if ({test}) is as it was built"))
        }
        EventKind::Log { text } => ("log", text.clone()),
        EventKind::Note { text } => ("note", text.clone()),
        EventKind::Return { function, result, out } => {
            let result = result.as_ref().map(|result| format!(" {result}")).unwrap_or_default();
            let out: String =
                out.iter().map(|(name, value)| format!("; {name} = {value}")).collect();
            ("return", format!("{function}{result}{out}"))
        }
    };
    let place = if within.is_empty() { String::new() } else { format!("  // {within}") };
    format!("{word:<9}  {text}{place}")
}
