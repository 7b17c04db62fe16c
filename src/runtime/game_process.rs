//! Starts the retail client, and ends it with all that it has started.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::process::{end_tree, is_tree_alive, lead_own_tree};

/// The retail client writes its log only on a clean exit, so it is given this long for one.
const TIME_TO_CLOSE: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone, Debug)]
pub struct Launcher {
    pub program: PathBuf,
    /// A program that starts the game, such as wine.
    with: Option<PathBuf>,
}

pub struct GameProcess(Child);

impl Launcher {
    /// The game runs in its own folder, so a path to `with` is made absolute. A bare name is looked up as ever.
    pub fn new(program: PathBuf, with: Option<&OsStr>) -> Result<Self> {
        let resolve = |with: &Path| {
            let is_path = with.components().count() > 1 || with.is_file();
            if is_path { std::path::absolute(with) } else { Ok(with.into()) }
        };
        Ok(Self { program, with: with.map(Path::new).map(resolve).transpose()? })
    }

    /// `address` is as in `127.0.0.1:7777?SessionKey=a3f9c1`. No shell is involved.
    pub fn start(&self, address: &str) -> Result<GameProcess> {
        let program = &self.program;
        let mut command = Command::new(self.with.as_ref().unwrap_or(program));
        command.args(self.with.as_ref().map(|_| program)).arg(address);
        command.current_dir(program.parent().unwrap_or(program)).stdin(Stdio::null());
        lead_own_tree(&mut command);
        let lacks_wine = cfg!(not(windows)) && self.with.is_none();
        let hint = if lacks_wine { " (outside Windows, add --with wine)" } else { "" };
        let failure = format!("cannot start {}{hint}", command.get_program().display());
        command.spawn().map(GameProcess).context(failure)
    }
}

impl GameProcess {
    pub fn is_running(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None)) || is_tree_alive(&self.0)
    }

    /// Asks the game to close, and kills it if it does not.
    pub fn close(mut self) {
        let deadline = Instant::now() + TIME_TO_CLOSE;
        if self.is_running() {
            end_tree(&self.0, false);
        }
        while self.is_running() && Instant::now() < deadline {
            std::thread::sleep(POLL_INTERVAL);
        }
        if self.is_running() {
            end_tree(&self.0, true);
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}
