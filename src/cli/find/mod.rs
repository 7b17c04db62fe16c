//! `furyd find`

mod entries;

use anyhow::Result;

use self::entries::{Entry, EntryKind, cells, entries};
use super::library::{Library, print_json, print_lines};
use super::options::SetupFlags;
use crate::base::text::leaf;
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

impl Args {
    fn passes(&self, entry: &Entry) -> bool {
        let has =
            |text: &str, part: &str| text.to_lowercase().contains(&part.trim().to_lowercase());
        let goes = |way| entry.travels.is_some_and(|it| it == way || it == Direction::Either);
        let name = if self.word.contains('.') { &entry.path } else { leaf(&entry.path) };
        (entry.kind == EntryKind::Cell || has(name, &self.word))
            && (!self.replicated || entry.travels.is_some())
            && (!self.to_server || goes(Direction::Server))
            && (!self.to_client || goes(Direction::Client))
            && self
                .of_type
                .as_ref()
                .is_none_or(|wanted| entry.types.iter().any(|it| has(it, wanted)))
            && (self.kind.is_empty() || self.kind.contains(&entry.kind))
    }
}

pub fn run(args: Args) -> Result<()> {
    let library = Library::open(&args.setup, true)?;
    let mut found = entries(&library);
    found.extend(cells(&library.game, &args.word));
    found.retain(|entry| args.passes(entry));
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
