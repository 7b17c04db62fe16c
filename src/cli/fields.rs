//! `furyd fields`

use std::io::{self, Write};

use anyhow::{Result, anyhow};

use super::options::SetupFlags;
use crate::base::text::Escaped;
use crate::settings::practice_game;

use crate::ue3::wire::bounded_width;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A class, with or without its package
    class: String,
    #[command(flatten)]
    setup: SetupFlags,
}

pub fn run(args: Args) -> Result<()> {
    let mut setup = args.setup.load(|_| ())?;
    setup.load_scripts()?;
    let game = setup.sources.game.take().unwrap_or_else(|| {
        let _ = writeln!(io::stderr(), "note: no game is set, so this is the practice game");
        practice_game()
    });
    let catalog = setup.profile().catalog(game);
    let class = catalog.class(&args.class).map_err(|it| anyhow!("{}", Escaped(&it.to_string())))?;
    let mut lines = vec![
        format!(
            "{}{}: {} handles",
            class.path,
            if class.is_abstract { " (abstract)" } else { "" },
            class.fields.len()
        ),
        "handle bits".into(),
    ];
    let mut handles = 0..;
    for (ancestor, entry) in catalog.checked_lineage(&class.path)? {
        let own = catalog.own_fields(ancestor, entry)?;
        lines.extend((!own.is_empty()).then(|| format!("{:12}from {ancestor}", "")));
        for (field, handle) in own.iter().zip(&mut handles) {
            let bits = bounded_width(handle, class.handle_bound);
            lines.push(format!("{handle:>6} {bits:>4}   {field}"));
        }
    }
    let mut out = io::stdout().lock();
    Ok(lines.iter().try_for_each(|line| writeln!(out, "{}", Escaped(line)))?)
}
