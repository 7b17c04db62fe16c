//! `furyd tables`

use std::io::{self, Write};

use anyhow::{Result, anyhow};
use indexmap::IndexMap;
use serde_json::json;

use super::library::{Library, print_json, print_lines};
use super::options::SetupFlags;
use crate::base::text::{Escaped, did_you_mean, same, strip_suffix};
use crate::ue3::schema::{Description, Literal, TableEntry};

/// A longer cell pushes the rest of its row out of line, and not every row.
const MAX_PADDING: usize = 40;
const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The table to print [default: list them all]
    name: Option<String>,
    #[command(flatten)]
    setup: SetupFlags,
    /// Print JSON: for a table, a list of rows by column name
    #[arg(long)]
    json: bool,
    /// Print the table as CSV, in UTF-8
    #[arg(long, requires = "name", conflicts_with = "json")]
    csv: bool,
}

pub fn run(args: Args) -> Result<()> {
    let Library { game, .. } = Library::open(&args.setup, true)?;
    let Some(wanted) = args.name.as_deref().map(|it| strip_suffix(it, ".bin").unwrap_or(it)) else {
        return list(&game, args.json);
    };
    let (_, table) = game.tables.iter().find(|(name, _)| same(name, wanted)).ok_or_else(|| {
        let hint = did_you_mean(wanted, game.tables.keys().map(String::as_str));
        anyhow!("{}", Escaped(&format!("no table {wanted} could be read{hint}")))
    })?;
    table
        .doubts
        .iter()
        .try_for_each(|doubt| writeln!(io::stderr(), "warning: {}", Escaped(doubt)))?;
    if args.json {
        let row =
            |cells| table.columns.iter().map(|it| &it.name).zip(cells).collect::<IndexMap<_, _>>();
        print_json(&table.rows.iter().map(row).collect::<Vec<_>>())
    } else if args.csv {
        let mut csv = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        texts(table, as_text_in_a_spreadsheet).iter().try_for_each(|row| csv.write_record(row))?;
        Ok(io::stdout().write_all(&csv.into_inner()?)?)
    } else {
        print_lines(aligned(&texts(table, |text| Escaped(text).to_string())))
    }
}

fn list(game: &Description, as_json: bool) -> Result<()> {
    if as_json {
        let entry = |(name, table): (&String, &TableEntry)| {
            let columns: Vec<_> = table
                .columns
                .iter()
                .map(|it| json!({ "name": it.name, "type": it.of.name() }))
                .collect();
            json!({ "name": name, "rows": table.rows.len(), "columns": columns, "struct": table.described_by, "doubts": table.doubts })
        };
        return print_json(&game.tables.iter().map(entry).collect::<Vec<_>>());
    }
    let row = |(name, table): (&String, &TableEntry)| {
        let notes: Vec<_> =
            table.described_by.iter().chain(&table.doubts).map(String::as_str).collect();
        vec![
            name.clone(),
            format!("{} rows", table.rows.len()),
            format!("{} columns", table.columns.len()),
            notes.join("; "),
        ]
    };
    print_lines(
        aligned(&game.tables.iter().map(row).collect::<Vec<_>>())
            .chain([format!("{} table(s)", game.tables.len())]),
    )
}

/// The names of the columns, and then the rows. `protect` is given the game's own texts.
fn texts(table: &TableEntry, protect: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    let cell = |value: &Literal| value.text().map_or_else(|| json!(value).to_string(), &protect);
    let names = table.columns.iter().map(|it| protect(&it.name)).collect();
    [names].into_iter().chain(table.rows.iter().map(|row| row.iter().map(cell).collect())).collect()
}

/// A spreadsheet runs what begins like a formula, and makes a number of `007` or a date of `1-2`.
fn as_text_in_a_spreadsheet(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    let is_number = text
        .trim_start()
        .trim_start_matches(['$', '€', '£', '(', '.'])
        .starts_with(|it: char| it.is_ascii_digit());
    let is_date = text.ends_with(|it: char| it.is_ascii_digit())
        && MONTHS.split(' ').any(|month| text.to_lowercase().starts_with(month));
    let is_bool = same(text, "true") || same(text, "false");
    let quote = if is_formula || is_number || is_date || is_bool { "'" } else { "" };
    // The output may go to a terminal. A cell keeps its tabs and its line breaks.
    let escaped = |piece: &str| {
        let (words, end) = piece.split_at(piece.trim_end_matches(['\t', '\r', '\n']).len());
        format!("{}{end}", Escaped(words))
    };
    format!("{quote}{}", text.split_inclusive(['\t', '\n']).map(escaped).collect::<String>())
}

fn aligned(rows: &[Vec<String>]) -> impl Iterator<Item = String> + use<> {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|it| it.chars().count())
            .max()
            .unwrap_or(0)
            .min(MAX_PADDING)
    };
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().into_iter()
}
