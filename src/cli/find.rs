//! `furyd find`

use anyhow::Result;

use super::library::{Library, print_json, print_lines};
use super::options::SetupFlags;
use crate::install::search::{Entry, EntryKind, Query};
use crate::ue3::schema::Direction;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Part of a name or of a table's cell, in any letter case. With a dot, part of a path. Leave it out to list all that the filters pass
    #[arg(default_value = "", hide_default_value = true)]
    word: String,
    #[command(flatten)]
    setup: SetupFlags,
    /// Only replicated properties, net functions and their parameters
    #[arg(long)]
    replicated: bool,
    /// Only the client's calls and their parameters
    #[arg(long, conflicts_with = "to_client")]
    to_server: bool,
    /// Only replicated properties, the server's calls and their parameters
    #[arg(long)]
    to_client: bool,
    /// Only what has this in its type, as in int, [24] or Pawn. A function has the types of its parameters
    #[arg(long = "type", value_name = "TYPE")]
    of_type: Option<String>,
    /// Only this kind; give it again for more
    #[arg(long)]
    kind: Vec<EntryKind>,
    /// Print one JSON list
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let library = Library::open(&args.setup, true)?;
    let to_server = args.to_server.then_some(Direction::Server);
    let query = Query {
        word: args.word,
        is_replicated: args.replicated,
        travels_to: to_server.or(args.to_client.then_some(Direction::Client)),
        of_type: args.of_type,
        kinds: args.kind,
    };
    let found = query.run(&library.game, &library.program);
    if args.json {
        return print_json(&found);
    }
    let line = |Entry { kind, path, declaration, travels, .. }: &Entry| {
        let is_replicated = *kind == EntryKind::Field && travels.is_some();
        format!(
            "{:<9}  {path}  {declaration}{}",
            format!("{kind:?}").to_lowercase(),
            if is_replicated { ", replicated" } else { "" }
        )
    };
    let scope = if library.program.is_empty() {
        ". Without an install, only the fields and functions that are replicated are known"
    } else {
        ""
    };
    print_lines(found.iter().map(line).chain([format!("{} found{scope}", found.len())]))
}
