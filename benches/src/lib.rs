//! What the whole-process benchmarks share. They read `/proc`, so they need Linux.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use furyd::harness::{Client, ClientAssets, ClientPool, Options, Profile, practice_game};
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

    pub fn peak_kib(&self) -> u64 {
        peak_kib(&self.child).expect("it runs")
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

/// The most memory that the process has had resident.
pub fn peak_kib(child: &Child) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok())
}

/// Headless clients that are all walking, and the delay of each move's ack since.
pub struct Players {
    pub pool: ClientPool,
    unacked: Vec<Vec<f32>>,
    delays: Vec<f32>,
}

impl Players {
    pub fn join(server: SocketAddr, count: usize) -> Self {
        let profile = Profile::embedded().clone();
        let catalog = profile.catalog(practice_game());
        let mut pool = ClientPool::new(ClientAssets::new(profile, catalog), server);
        for number in 0..count {
            pool.connect(Options { url_options: "?Practice".into(), ..Options::default() })
                .expect("a socket");
            if number % 16 == 0 {
                pool.frame();
            }
        }
        (0..120).for_each(|_| pool.frame());
        assert!(pool.clients.iter().all(Client::is_walking), "not every client is walking");
        Self { pool, unacked: vec![Vec::new(); count], delays: Vec::new() }
    }

    pub fn frame(&mut self) {
        self.pool.frame();
        for (client, unacked) in self.pool.clients.iter().zip(&mut self.unacked) {
            let (now, acked) = (client.movement.newest, client.movement.acked.unwrap_or(0.0));
            self.delays
                .extend(unacked.extract_if(.., |stamp| *stamp <= acked).map(|stamp| now - stamp));
            unacked.push(now);
        }
    }

    /// The percentage of moves acked within two ticks. A client looks once a frame, which counts
    /// against the server.
    pub fn acked_in_time(&self) -> f64 {
        const TWO_TICKS: f32 = 2.0 / 30.0;
        let waiting = self.pool.clients.iter().zip(&self.unacked);
        let overdue = waiting.flat_map(|(it, stamps)| {
            stamps.iter().filter(|stamp| it.movement.newest - **stamp > TWO_TICKS)
        });
        let in_time = self.delays.iter().filter(|delay| **delay <= TWO_TICKS).count();
        100.0 * in_time as f64 / (self.delays.len() + overdue.count()) as f64
    }

    pub fn corrections(&self) -> u64 {
        self.pool.clients.iter().map(|client| client.movement.corrections).sum()
    }
}
