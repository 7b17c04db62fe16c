//! A server as a process of its own. It is watched through `/proc`, so this needs Linux.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// The release build of furyd, which `cargo build --release` in the project's root makes.
pub fn furyd() -> PathBuf {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../target/release/furyd");
    path.canonicalize().expect("run `cargo build --release` first")
}

pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

/// A child that says `listening on UDP ADDRESS`, in a folder of its own. Killed when dropped.
pub struct Process {
    pub address: SocketAddr,
    child: Child,
    home: TempDir,
}

impl Process {
    pub fn start(command: Command) -> Self {
        Self::start_in(TempDir::new().expect("a scratch folder"), command)
    }

    pub fn start_in(home: TempDir, mut command: Command) -> Self {
        let mut child =
            command.current_dir(&home).stdout(Stdio::piped()).spawn().expect("it starts");
        let mut lines =
            BufReader::new(child.stdout.take().expect("piped")).lines().map_while(Result::ok);
        let address = lines.find_map(|line| line.split_once("listening on UDP ")?.1.parse().ok());
        std::thread::spawn(move || lines.for_each(drop));
        Self { address: address.expect("it listens"), child, home }
    }

    /// `furyd serve` with duels on the practice game, unless `flags` name another.
    pub fn serve(furyd: Command, flags: &[&str]) -> Self {
        Self::serve_in(TempDir::new().expect("a scratch folder"), furyd, flags)
    }

    pub fn serve_in(home: TempDir, mut furyd: Command, flags: &[&str]) -> Self {
        furyd
            .args(["serve", "--bind", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--seats", "2"])
            .args(flags);
        Self::start_in(home, furyd)
    }

    /// Of all its threads, in the kernel too.
    pub fn cpu(&self) -> Duration {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id())).expect("it runs");
        let nanos = threads.flatten().filter_map(|thread| {
            fs::read_to_string(thread.path().join("schedstat"))
                .ok()?
                .split(' ')
                .next()?
                .parse::<u64>()
                .ok()
        });
        Duration::from_nanos(nanos.sum())
    }

    /// The share of a core that it uses while `frame` is called over and over.
    pub fn cpu_share(&self, span: Duration, mut frame: impl FnMut()) -> f64 {
        let (began, before) = (Instant::now(), self.cpu());
        while began.elapsed() < span {
            frame();
        }
        (self.cpu() - before).as_secs_f64() / began.elapsed().as_secs_f64()
    }

    pub fn peak_kib(&self) -> u64 {
        status_kib(self.child.id(), "VmHWM").expect("it runs")
    }

    /// The body of a GET from the admin API.
    pub fn get(&self, path: &str) -> String {
        let state = |file: &str| {
            fs::read_to_string(self.home.path().join("state").join(file)).expect("state")
        };
        let url = format!("http://{}{path}?token={}", state("admin-address"), state("admin-token"));
        agent()
            .get(url)
            .call()
            .and_then(|mut it| it.body_mut().read_to_string())
            .expect("it answers")
    }

    /// The sum of the samples in `/metrics` whose line starts with `name`.
    pub fn metric(&self, name: &str) -> f64 {
        let reply = self.get("/metrics");
        let samples = reply.lines().filter(|line| line.starts_with(name));
        let samples = samples.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok());
        samples.reduce(|sum, sample| sum + sample).unwrap_or_else(|| panic!("no {name} in {reply}"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// A figure of `/proc/PID/status`. `VmHWM` is the most memory that the process has had resident.
pub fn status_kib(process: u32, key: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    value.trim().strip_suffix(" kB")?.parse().ok()
}

/// What a command that has run to its end has taken.
pub struct Finished {
    pub seconds: f64,
    pub peak_kib: u64,
    pub output: String,
}

/// # Panics
/// If it fails.
pub fn run(command: &mut Command) -> Finished {
    let (began, output) = (Instant::now(), tempfile::NamedTempFile::new().expect("a scratch file"));
    let child = command.stdout(output.reopen().expect("it is there")).spawn();
    let (mut child, mut peak_kib) = (child.expect("it starts"), 0);
    while child.try_wait().expect("it runs").is_none() {
        peak_kib = status_kib(child.id(), "VmHWM").unwrap_or(peak_kib);
        std::thread::sleep(Duration::from_millis(1));
    }
    let (seconds, output) =
        (began.elapsed().as_secs_f64(), fs::read_to_string(output).expect("text"));
    assert!(child.wait().is_ok_and(|it| it.success()), "{command:?} has failed: {output}");
    Finished { seconds, peak_kib, output }
}
