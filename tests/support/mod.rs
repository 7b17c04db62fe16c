//! Runs the real binary in a scratch folder, on loopback, and stops it again.

// Each test binary uses its own part of this, and a helper that panics fails its test.
#![allow(dead_code, clippy::unwrap_used)]

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

const TIMEOUT: Duration = Duration::from_secs(60);

/// Polls until `found` has something, or fails the test.
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(began.elapsed() < TIMEOUT, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// An empty working folder.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Empty if the file is not there.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_default()).into()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_furyd"));
        command.args(args).current_dir(self.0.path()).env_remove("RUST_LOG").stdin(Stdio::null());
        command
    }

    /// As [`Home::command`], after a shell has run `prelude`.
    #[cfg(unix)]
    pub fn command_after(&self, prelude: &str, args: &[&str]) -> Command {
        let mut command = Command::new("sh");
        command.args([
            "-c",
            &format!("{prelude}; exec \"$0\" \"$@\""),
            env!("CARGO_BIN_EXE_furyd"),
        ]);
        command.args(args).current_dir(self.0.path()).env_remove("RUST_LOG").stdin(Stdio::null());
        command
    }

    /// The standard output of a run that must succeed.
    pub fn ok(&self, args: &[&str]) -> String {
        let run =
            assert_cmd::Command::from_std(self.command(args)).timeout(TIMEOUT).assert().success();
        String::from_utf8_lossy(&run.get_output().stdout).into()
    }

    /// All the output of a run that must end with an error, and not with a panic.
    pub fn fails(&self, args: &[&str]) -> String {
        let run =
            assert_cmd::Command::from_std(self.command(args)).timeout(TIMEOUT).assert().code(1);
        String::from_utf8_lossy(&[&run.get_output().stdout[..], &run.get_output().stderr].concat())
            .into()
    }

    /// Starts a command in the background, with all its output in the file `log`.
    pub fn spawn(&self, args: &[&str], log: &str) -> Running {
        self.start(self.command(args), log)
    }

    pub fn start(&self, mut command: Command, log: &str) -> Running {
        let file = File::create(self.path(log)).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Running { child, log: self.path(log) }
    }

    /// `furyd serve` on a free port, unless `args` has its own `--bind`.
    pub fn serve(&self, args: &[&str]) -> (Running, SocketAddr) {
        let bind: &[&str] = if args.contains(&"--bind") { &[] } else { &["--bind", "127.0.0.1:0"] };
        let server = self.spawn(&[&["serve"], bind, args].concat(), "server.log");
        let address = server.game_address();
        (server, address)
    }
}

/// Killed when it is dropped.
pub struct Running {
    pub child: Child,
    pub log: PathBuf,
}

impl Running {
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into()
    }

    /// The first whole line of output that holds `text`.
    pub fn wait_for(&self, text: &str) -> String {
        eventually(&format!("{text:?} in {}", self.log.display()), || {
            let output = self.output();
            assert!(
                output.contains(text) || !output.lines().any(|line| line.starts_with("error: ")),
                "{output}"
            );
            output
                .split_inclusive('\n')
                .find(|line| line.contains(text) && line.ends_with('\n'))
                .map(|line| line.trim().into())
        })
    }

    pub fn game_address(&self) -> SocketAddr {
        let line = self.wait_for("listening on UDP ");
        line.split("UDP ").nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process to end", || self.child.try_wait().unwrap())
    }

    /// Sends a signal such as `TERM`, and waits for the end.
    #[cfg(unix)]
    pub fn signal(&mut self, name: &str) -> ExitStatus {
        self.send_signal(name);
        self.wait()
    }

    #[cfg(unix)]
    pub fn send_signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
