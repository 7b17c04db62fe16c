//! What the jobs share, and what the tests' writer of installs needs.

use std::fs;
use std::process::Command;

use furyd_benches::{furyd, median, run};
use tempfile::TempDir;

pub struct Cost {
    pub work: &'static str,
    pub seconds: f64,
    pub kib: u64,
}

pub type Costs = Vec<Cost>;

pub struct Home(pub TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().expect("a scratch folder"))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        let folder = path.parent().expect("it is in the home");
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, contents))
            .expect("room on the disk");
    }

    /// The median time of three runs, and the peak of resident memory.
    pub fn measure(&self, work: &'static str, args: &[&str]) -> Cost {
        let runs = [(); 3].map(|()| run(Command::new(furyd()).args(args).current_dir(&self.0)));
        let kib = runs.iter().map(|it| it.peak_kib).max().unwrap_or(0);
        Cost { work, seconds: median(runs.map(|it| it.seconds)), kib }
    }
}
