//! `furyd init`

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::import::LINE_DEPTH;
use super::library::Library;
use super::maps;
use crate::base::ron_text::to_text;
use crate::runtime::Setup;
use crate::settings::config::{EMBEDDED_AVATARS, EMBEDDED_MAPS};
use crate::settings::rules::{EMBEDDED_SCRIPTS, TYPE_DEFINITIONS};
use crate::settings::{combat, example, profile};
use crate::starter;

const TEMPLATE: &str = include_str!("../../data/furyd.ron");
const GAME_LINE: &str = r#"// game: "C:/Games/Fury","#;
const MAP_LINES: &str = r#"    // map: "EL1_Mortem",
    // mode: "GOGame.GOCombatGameEL1",
"#;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "furyd.ron")]
    config: PathBuf,
    /// Your Fury folder, to fill in or to write an adapter for
    #[arg(long, value_name = "DIR")]
    game: Option<PathBuf>,
    /// Write copies of the embedded profile, avatars, map files, numbers and rules beside it instead, to edit
    #[arg(long)]
    data: bool,
    /// Write a starter adapter for the game, and types for editors, to data/rules instead
    #[arg(long, conflicts_with = "data")]
    rules: bool,
    /// Write a small invented game with a whole adapter instead, which runs without game files
    #[arg(long, conflicts_with_all = ["data", "rules", "game"])]
    example: bool,
}

pub fn run(args: Args) -> Result<()> {
    let home = args.config.parent().unwrap_or(Path::new(""));
    let beside = |(name, text): (String, String)| (home.join(name), text);
    let files: Vec<_> = match &args.game {
        _ if args.data => embedded_files().map(beside).collect(),
        _ if args.rules => starter_files(&args)?.map(beside).into(),
        _ if args.example => {
            let config = (args.config.clone(), example::CONFIG.to_owned());
            [config].into_iter().chain(example_files().map(beside)).collect()
        }
        Some(game) => vec![(args.config.clone(), config_for(game)?)],
        None => vec![(args.config.clone(), TEMPLATE.to_owned())],
    };
    for (path, _) in &files {
        ensure!(
            !path.exists(),
            "{} is there already; move it away to get a fresh one",
            path.display()
        );
    }
    for (path, text) in files {
        let folder = fs::create_dir_all(path.parent().unwrap_or(home));
        let outcome = folder.and_then(|()| File::create_new(&path)?.write_all(text.as_bytes()));
        outcome.with_context(|| format!("cannot write {}", path.display()))?;
        writeln!(io::stdout(), "wrote {}", path.display())?;
    }
    Ok(writeln!(io::stdout(), "after editing, run `furyd check`, then `furyd serve`")?)
}

/// An install that cannot be read still gets a config, in which to mend that.
fn config_for(game: &Path) -> Result<String> {
    let path = std::path::absolute(game)?.display().to_string().replace('\\', "/");
    let text = TEMPLATE.replace(GAME_LINE, &format!("game: {path:?},"));
    let mut setup = Setup::default();
    setup.sources.config.game = Some(game.into());
    let entries = maps::rotation_lines(&mut setup).or_else(|error| {
        writeln!(io::stderr(), "warning: the config gets no rotation: {error:#}")
            .map(|()| Vec::new())
    })?;
    if entries.is_empty() {
        return Ok(text);
    }
    let entries: String = entries.iter().map(|entry| format!("        {entry}\n")).collect();
    let note = "Each new match takes the next map. One whose mode is unknown is commented out.";
    Ok(text.replace(MAP_LINES, &format!("    // {note}\n    rotation: [\n{entries}    ],\n")))
}

fn embedded_files() -> impl Iterator<Item = (String, String)> {
    let data = [
        ("fury.ron", profile::EMBEDDED),
        ("avatars.ron", EMBEDDED_AVATARS),
        ("combat.ron", combat::EMBEDDED),
    ];
    let data = data.into_iter().map(|(name, text)| (format!("data/{name}"), text));
    let maps = EMBEDDED_MAPS.map(|(name, text)| (format!("maps/{name}.ron"), text));
    let rules = EMBEDDED_SCRIPTS.map(|(name, text)| (format!("data/rules/{name}"), text));
    data.chain(maps).chain(rules).map(|(name, text)| (name, text.into()))
}

fn example_files() -> impl Iterator<Item = (String, String)> {
    let (definitions, types) = TYPE_DEFINITIONS;
    let game = (example::GAME_FILE.into(), to_text(&example::game(), LINE_DEPTH) + "\n");
    let files = example::FILES.map(|(path, text)| (path.into(), text.into()));
    files.into_iter().chain([game, (format!("data/rules/{definitions}"), types.into())])
}

fn starter_files(args: &Args) -> Result<[(String, String); 2]> {
    let config = Some(args.config.as_path()).filter(|path| path.exists());
    let load =
        || Setup::load(config, |config| config.game = args.game.clone().or(config.game.take()));
    let mut setup = load()?;
    ensure!(
        setup.config().game.is_some(),
        "--rules needs --game with your Fury folder, or `game` in the config"
    );
    let program = Library::of(load()?, false)?.program;
    setup.load_game()?;
    let (definitions, types) = TYPE_DEFINITIONS;
    Ok([
        ("data/rules/adapter.luau".into(), starter::adapter(&*setup.bind()?, &program)),
        (format!("data/rules/{definitions}"), types.into()),
    ])
}
