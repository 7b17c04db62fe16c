//! `furyd fields`

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::library::{Library, print_json, print_lines};
use super::options::SetupFlags;
use crate::base::text::{Escaped, list};
use crate::ue3::bytecode::{Audience, Program, signature};
use crate::ue3::schema::{Catalog, Class, Description, Literal, Recipients, SchemaError};
use crate::ue3::wire::bounded_width;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A class, with or without its package
    class: String,
    #[command(flatten)]
    setup: SetupFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ClassReport<'a> {
    class: &'a str,
    #[serde(rename = "abstract")]
    is_abstract: bool,
    /// The parent first.
    ancestors: Vec<&'a str>,
    heirs: Vec<&'a str>,
    handles: Vec<HandleRow<'a>>,
    not_replicated: Vec<LocalRow<'a>>,
    defaults: Vec<DefaultRow<'a>>,
}

#[derive(Serialize)]
struct HandleRow<'a> {
    handle: u32,
    bits: u32,
    from: &'a str,
    name: String,
    declaration: String,
    condition: Option<&'a str>,
    to: Audience,
    only_at_first: bool,
}

#[derive(Serialize)]
struct LocalRow<'a> {
    from: &'a str,
    declaration: String,
}

#[derive(Serialize)]
struct DefaultRow<'a> {
    from: &'a str,
    name: String,
    value: Literal,
}

pub fn run(args: Args) -> Result<()> {
    let Library { profile, game, program } = Library::open(&args.setup, false)?;
    let catalog = profile.catalog(game);
    let refusal = |error: SchemaError| anyhow!("{}", Escaped(&error.to_string()));
    let (path, entry) = catalog.entry(&args.class).map_err(refusal)?;
    // All but the handles can be shown of a class that is damaged, or whose ancestor is.
    let class = catalog.class(path);
    let report = ClassReport {
        class: path,
        is_abstract: entry.is_abstract,
        ancestors: catalog.description.lineage(path).skip(1).map(|(it, _)| it).collect(),
        heirs: catalog.description.heirs(path),
        handles: class.as_ref().map_or(Ok(Vec::new()), |class| handles(class, &catalog))?,
        not_replicated: not_replicated(path, &program),
        defaults: defaults(path, &program, &catalog.description),
    };
    if args.json { print_json(&report) } else { print_lines(report.lines()) }?;
    class.map(drop).map_err(refusal)
}

fn handles<'a>(class: &Class, catalog: &'a Catalog) -> Result<Vec<HandleRow<'a>>> {
    let mut rows = Vec::new();
    for (from, entry) in catalog.checked_lineage(&class.path)? {
        for field in catalog.own_fields(from, entry)? {
            let (handle, Recipients { audience, only_at_first }) =
                (rows.len() as u32, class.recipients[rows.len()]);
            let (bits, condition) = (
                bounded_width(handle, class.handle_bound),
                entry.condition_of(field.name()).map(|it| it.text.as_str()),
            );
            rows.push(HandleRow {
                handle,
                bits,
                from,
                name: field.name().into(),
                declaration: field.to_string(),
                condition,
                to: audience,
                only_at_first,
            });
        }
    }
    Ok(rows)
}

/// Every variable, and the class's own functions: its ancestors have thousands.
fn not_replicated<'a>(class: &str, program: &'a Program) -> Vec<LocalRow<'a>> {
    let mut rows = Vec::new();
    for (_, outline) in program.lineage(class) {
        let variables = outline
            .variables
            .iter()
            .filter(|it| it.condition.is_none())
            .map(|it| format!("var {it}"));
        let functions = outline
            .functions
            .iter()
            .filter(|it| outline.path == class && !it.flags.is_net())
            .map(|it| signature(it, &[]));
        rows.extend(
            variables
                .chain(functions)
                .map(|declaration| LocalRow { from: &outline.path, declaration }),
        );
    }
    rows
}

fn defaults<'a>(class: &str, program: &'a Program, game: &'a Description) -> Vec<DefaultRow<'a>> {
    let mut rows: Vec<_> = program
        .defaults(class)
        .into_iter()
        .map(|(name, value, from)| DefaultRow { from, name, value: (&value).into() })
        .collect();
    if program.is_empty() {
        let stored = game.lineage(class).flat_map(|(from, entry)| {
            entry.defaults.iter().map(move |(name, value)| (from, name, value))
        });
        rows.extend(stored.map(|(from, name, value)| DefaultRow {
            from,
            name: name.clone(),
            value: value.clone(),
        }));
    }
    rows.sort_by_key(|row| row.name.to_lowercase());
    rows.dedup_by_key(|row| row.name.to_lowercase());
    rows
}

impl ClassReport<'_> {
    fn lines(&self) -> Vec<String> {
        let title = format!(
            "{}{}: {} handles",
            self.class,
            if self.is_abstract { " (abstract)" } else { "" },
            self.handles.len()
        );
        let mut lines = vec![title, "handle bits".into()];
        let heading = |from: &str| format!("{:12}from {from}", "");
        for of_class in self.handles.chunk_by(|a, b| a.from == b.from) {
            lines.push(heading(of_class[0].from));
            for row in of_class {
                lines.push(format!("{:>6} {:>4}   {}", row.handle, row.bits, row.declaration));
                lines.extend(
                    row.condition.map(|text| format!("{:16}if ({text}): {}", "", row.recipients())),
                );
            }
        }
        lines.extend([
            String::new(),
            format!("ancestors: {}", list(&self.ancestors)),
            format!("heirs: {}", list(&self.heirs)),
        ]);
        lines.extend(
            (!self.not_replicated.is_empty())
                .then(|| [String::new(), "not replicated".into()])
                .into_iter()
                .flatten(),
        );
        for of_class in self.not_replicated.chunk_by(|a, b| a.from == b.from) {
            lines.push(heading(of_class[0].from));
            lines.extend(of_class.iter().map(|row| format!("{:14}{}", "", row.declaration)));
        }
        lines.extend([String::new(), "defaults; all else is zero".into()]);
        lines.extend(self.defaults.iter().map(|row| {
            format!("  {} = {}  (from {})", row.name, serde_json::json!(row.value), row.from)
        }));
        lines
    }
}

impl HandleRow<'_> {
    fn recipients(&self) -> String {
        let to = match self.to {
            Audience::Everyone => "to everyone",
            Audience::Owner => "to the owner",
            Audience::Others => "to all but the owner",
        };
        format!("{to}{}", if self.only_at_first { ", only at first" } else { "" })
    }
}
