//! `furyd init`

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::settings::config::{EMBEDDED_AVATARS, EMBEDDED_MAPS};
use crate::settings::profile;

const TEMPLATE: &str = include_str!("../../data/furyd.ron");
const GAME_LINE: &str = r#"// game: "C:/Games/Fury","#;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "furyd.ron")]
    config: PathBuf,
    /// Your Fury folder, to fill in
    #[arg(long, value_name = "DIR")]
    game: Option<PathBuf>,
    /// Write copies of the embedded profile, avatars and map files beside it instead, to edit
    #[arg(long)]
    data: bool,
}

pub fn run(args: Args) -> Result<()> {
    let home = args.config.parent().unwrap_or(Path::new(""));
    let mut files = vec![(args.config.clone(), TEMPLATE.to_owned())];
    if args.data {
        let data = [
            ("data/fury.ron".into(), profile::EMBEDDED),
            ("data/avatars.ron".into(), EMBEDDED_AVATARS),
        ];
        let maps = EMBEDDED_MAPS.map(|(name, text)| (format!("maps/{name}.ron"), text));
        files = data
            .into_iter()
            .chain(maps)
            .map(|(name, text)| (home.join(name), text.into()))
            .collect();
    } else if let Some(game) = &args.game {
        let path = std::path::absolute(game)?.display().to_string().replace('\\', "/");
        files[0].1 = TEMPLATE.replace(GAME_LINE, &format!("game: {path:?},"));
    }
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
