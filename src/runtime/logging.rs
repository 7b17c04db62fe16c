//! The console and the log file. Each is written by a thread of its own, and lines are dropped
//! rather than waited for: a click in a Windows terminal blocks every write to it.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::{EnvFilter, LevelFilter, filter_fn};
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, fmt};

use super::log_file::LogFile;
use crate::base::VERSION;
use crate::settings::config::LogFormat;

/// Lines with this target hold a secret, and never reach the file.
pub const CONSOLE_ONLY: &str = "furyd::console";
const LINES_BUFFERED: usize = 4096;

/// Dropping it flushes the last lines, but does not wait for a blocked console for long.
#[derive(Debug)]
pub struct Logs(Vec<WorkerGuard>);

impl Drop for Logs {
    fn drop(&mut self) {
        let (guards, (done, is_done)) = (std::mem::take(&mut self.0), mpsc::channel::<()>());
        std::thread::spawn(move || drop((guards, done)));
        let _ = is_done.recv_timeout(Duration::from_secs(1));
    }
}

/// `RUST_LOG` chooses the lines.
pub fn start(format: LogFormat, file: Option<LogFile>) -> Logs {
    let mut guards = Vec::new();
    let file = file.map(|file| {
        let layer = fmt::layer()
            .with_ansi(false)
            .with_target(false)
            .with_writer(unblocked(file, &mut guards));
        layer.with_filter(filter_fn(|line| line.target() != CONSOLE_ONLY))
    });
    let console = fmt::layer().with_target(false).with_writer(unblocked(io::stdout(), &mut guards));
    // The old Windows console prints colour codes as they are.
    let has_colour =
        io::stdout().is_terminal() && cfg!(unix) && std::env::var_os("NO_COLOR").is_none();
    let console = match format {
        LogFormat::Text => console.with_ansi(has_colour).boxed(),
        LogFormat::Json => console.json().flatten_event(true).boxed(),
    };
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let _ = tracing_subscriber::registry().with(console).with(file).with(filter).try_init();
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("furyd {VERSION} has a bug: {panic}");
        usual(panic);
    }));
    Logs(guards)
}

fn unblocked(writer: impl Write + Send + 'static, guards: &mut Vec<WorkerGuard>) -> NonBlocking {
    let (writer, guard) = NonBlockingBuilder::default()
        .lossy(true)
        .buffered_lines_limit(LINES_BUFFERED)
        .finish(writer);
    guards.push(guard);
    writer
}
