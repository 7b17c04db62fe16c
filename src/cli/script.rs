//! `furyd script`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::gates::print_gates;
use super::library::{Library, print_json, print_lines};
use super::options::SetupFlags;
use crate::base::text::{Escaped, did_you_mean, ends_path, leaf};
use crate::install::open_package;
use crate::ue3::bytecode::{
    Listing, Program, Script, ScriptKind, Use, UseKind, assigned_names, called_names, conditions,
    uses,
};
use crate::ue3::schema::Description;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A class, a state or a function, as in Pawn or Pawn.Died; or one package file, and then such a name [default: everything]
    #[arg(value_name = "NAME|FILE", num_args = 0..=2)]
    targets: Vec<String>,
    #[command(flatten)]
    setup: SetupFlags,
    /// List who calls this function, reads or assigns this field, or spawns this class
    #[arg(long, value_name = "NAME")]
    uses: Option<String>,
    /// List the tests between this function and a call to the server, and who sets what they test
    #[arg(long, value_name = "FUNCTION", conflicts_with = "uses")]
    gates: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (Library { game, program, .. }, name) = open(&args)?;
    ensure!(
        !program.is_empty(),
        "script is only in an install or a package file: give --game and your Fury folder, or a .u file"
    );
    if let Some(function) = &args.gates {
        return print_gates(&program, function, args.json);
    }
    let scripts = choose(&program, name)?;
    match &args.uses {
        Some(used) => print_uses(used, &scripts, &program, &game, args.json),
        None if args.json => print_json(&summary(&scripts, &program, name.is_some())),
        None => print_listings(&scripts, &program),
    }
}

fn open(args: &Args) -> Result<(Library, Option<&str>)> {
    let profile = args.setup.load(|_| ())?.profile();
    let is_file = |text: &str| {
        Path::new(text).is_file()
            || text.contains(['/', '\\'])
            || leaf(text).eq_ignore_ascii_case(&profile.layout.script_extension)
    };
    match &args.targets[..] {
        [file, name @ ..] if is_file(file) => {
            let (package, mut game, mut program) = (
                open_package(Path::new(file), &profile)?,
                Description::default(),
                Program::default(),
            );
            game.add_package(&package, 0)
                .iter()
                .try_for_each(|problem| writeln!(io::stderr(), "warning: {problem}"))?;
            if args.setup.game.is_some() {
                program.symbols = Library::open(&args.setup, false)?.program.symbols;
            }
            program.add_package(package);
            Ok((Library { profile, game, program }, name.first().map(String::as_str)))
        }
        [_, _] => bail!("give one name, as in Pawn.Died, or a package file and then a name"),
        name => Ok((Library::open(&args.setup, false)?, name.first().map(String::as_str))),
    }
}

/// Those of that name, each followed by the scripts inside it.
fn choose<'a>(program: &'a Program, name: Option<&str>) -> Result<Vec<Script<'a>>> {
    let Some(name) = name.map(str::trim) else { return Ok(program.scripts().collect()) };
    let mut chosen: Vec<_> = program
        .scripts()
        .filter(|it| outers(it.path()).any(|path| ends_path(path, name)))
        .collect();
    // A class may have the function from an ancestor.
    if let (true, Some((class, function))) = (chosen.is_empty(), name.rsplit_once('.')) {
        let class = program.classes().find(|it| ends_path(&it.path, class));
        let paths: Vec<_> = class
            .iter()
            .flat_map(|it| program.lineage(&it.path))
            .map(|(_, it)| format!("{}.{function}", it.path))
            .collect();
        let nearest =
            paths.iter().rev().find(|path| program.scripts().any(|it| ends_path(it.path(), path)));
        chosen.extend(
            nearest.map(|path| choose(program, Some(path))).transpose()?.into_iter().flatten(),
        );
    }
    let hint = || did_you_mean(name, program.scripts().map(|it| it.name()));
    ensure!(
        !chosen.is_empty(),
        "there is no class, state or function {}{}",
        Escaped(name),
        Escaped(&hint())
    );
    Ok(chosen)
}

/// The path, and those of the state and the class that it is in.
fn outers(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |it| Some(it.rsplit_once('.')?.0))
        .filter(|it| it.contains('.'))
}

/// Those that the listing of no other among them holds.
fn outermost<'a>(scripts: &'a [Script<'a>]) -> impl Iterator<Item = &'a Script<'a>> {
    let paths: HashSet<_> = scripts.iter().map(Script::path).collect();
    scripts.iter().filter(move |it| !outers(it.path()).skip(1).any(|outer| paths.contains(outer)))
}

fn print_listings(scripts: &[Script], program: &Program) -> Result<()> {
    let listing = |script| {
        [
            vec![format!("// {}", Script::path(script))],
            Listing::of(script, &program.symbols).lines,
            vec![String::new()],
        ]
        .concat()
    };
    print_lines(outermost(scripts).flat_map(listing))?;
    warn_of_failures(scripts)
}

fn warn_of_failures(scripts: &[Script]) -> Result<()> {
    let mut failures = scripts.iter().filter_map(|it| Some((it.name(), it.read().err()?)));
    if let Some((name, error)) = failures.next() {
        writeln!(
            io::stderr(),
            "warning: {} script(s) cannot be read, as --json lists. The first is {}: {error}",
            1 + failures.count(),
            Escaped(name)
        )?;
    }
    Ok(())
}

fn summary(scripts: &[Script], program: &Program, with_listings: bool) -> Value {
    let (mut count, mut statements, mut failed, mut functions, mut replication) =
        (0, 0, Vec::new(), Vec::new(), Vec::new());
    for script in scripts {
        let outcome = script.read();
        count += usize::from(!outcome.as_ref().is_ok_and(Vec::is_empty));
        statements += outcome.as_ref().map_or(0, Vec::len);
        match (outcome, script.kind) {
            (Err(error), _) => failed.push(json!({ "name": script.name(), "opcode": error.opcode, "offset": error.offset, "error": error.to_string() })),
            (Ok(read), ScriptKind::Function(_)) => functions.push(json!({
                "name": script.name(),
                "calls": called_names(&read),
                "assigns": assigned_names(&read),
                "needs_goto": Listing::of(script, &program.symbols).gotos > 0,
            })),
            (Ok(read), ScriptKind::Class) => {
                let conditions = conditions(&read, script.class.replicated(), &program.symbols).into_iter();
                replication.extend(conditions.map(|it| json!({ "class": script.name(), "condition": it.text, "properties": it.properties })));
            }
            (Ok(_), ScriptKind::State(_)) => {}
        }
    }
    let mut summary = json!({ "scripts": count, "statements": statements, "failed": failed, "functions": functions, "replication": replication });
    if with_listings {
        summary["listings"] = outermost(scripts).map(|it| json!({ "name": it.name(), "text": Listing::of(it, &program.symbols).lines.join("\n") })).collect();
    }
    summary
}

fn print_uses(
    used: &str,
    scripts: &[Script],
    program: &Program,
    game: &Description,
    as_json: bool,
) -> Result<()> {
    let mut rows = Vec::new();
    for script in scripts {
        let in_code = script
            .read()
            .map(|read| uses(&read, used.trim(), script.path(), &program.symbols))
            .unwrap_or_default();
        rows.extend(in_code.into_iter().map(|it| (script.name(), it)));
        // A class is often spawned from a default that names it.
        let defaults =
            game.classes.get(script.path()).into_iter().flat_map(|class| &class.defaults);
        let naming = defaults.filter_map(|(key, value)| {
            Some((key, value.text().filter(|it| it.contains('.') && ends_path(it, used.trim()))?))
        });
        rows.extend(naming.map(|(key, path)| {
            (
                script.name(),
                Use {
                    kind: UseKind::Names,
                    text: format!("default.{key} = {path}"),
                    switched_off: false,
                },
            )
        }));
    }
    rows.sort_by_key(|(_, it)| it.kind);
    if as_json {
        let row = |(name, it): &(&str, Use)| json!({ "kind": it.kind, "name": name, "text": it.text, "switched_off": it.switched_off });
        print_json(&rows.iter().map(row).collect::<Vec<_>>())?;
    } else {
        let line = |(name, it): &(&str, Use)| {
            format!(
                "{:<7}  {name}: {}{}",
                format!("{:?}", it.kind).to_lowercase(),
                it.text,
                if it.switched_off { "  // switched off" } else { "" }
            )
        };
        print_lines(rows.iter().map(line).chain([match rows.len() {
            0 => format!("no use of {used}; to check the name, run: furyd find {used}"),
            count => format!("{count} use(s) of {used}"),
        }]))?;
    }
    warn_of_failures(scripts)
}
