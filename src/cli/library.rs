//! A game as the commands that search it need it: all that is declared, as far as it can be read.

use std::io::{self, BufWriter, Write};

use anyhow::Result;

use super::options::SetupFlags;
use crate::base::text::{Escaped, escaped_json};
use crate::install::{Install, InstallReader, group_problems, is_description};
use crate::runtime::Setup;
use crate::settings::practice_game;
use crate::settings::profile::Profile;
use crate::ue3::bytecode::Program;
use crate::ue3::schema::Description;

pub struct Library {
    pub profile: Profile,
    pub game: Description,
    /// Empty for a description, which has no script and only the fields that are replicated.
    pub program: Program,
}

impl Library {
    /// What cannot be read is a warning on standard error.
    pub fn open(flags: &SetupFlags, with_tables: bool) -> Result<Self> {
        Self::of(flags.load(|_| ())?, with_tables)
    }

    pub fn of(mut setup: Setup, with_tables: bool) -> Result<Self> {
        let (profile, mut program) = (setup.profile(), Program::default());
        let game = match setup.config().game.clone() {
            None => {
                let _ =
                    writeln!(io::stderr(), "note: no game is set, so this is the practice game");
                practice_game()
            }
            Some(path) if is_description(&path, &profile.layout) => {
                setup.load_game()?;
                setup.sources.game.unwrap_or_default()
            }
            Some(path) => {
                let install = Install::find_scripts(&path, &profile)?;
                let mut reader = InstallReader::new(&install, &profile);
                reader.read_scripts(|package| program.add_package(package));
                if with_tables {
                    reader.read_tables();
                }
                group_problems(&reader.problems)
                    .iter()
                    .for_each(|line| drop(writeln!(io::stderr(), "warning: {line}")));
                reader.game
            }
        };
        Ok(Self { profile, game, program })
    }
}

/// The lines hold a game's own text, which must not drive the terminal.
pub fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    lines.into_iter().try_for_each(|line| writeln!(out, "{}", Escaped(line.as_ref())))?;
    Ok(out.flush()?)
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", escaped_json(&serde_json::to_string_pretty(value)?))?)
}
