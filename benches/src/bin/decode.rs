//! `furyd decode --summary` on a short and a long recording of a duel.

use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use furyd::harness::Sources;
use furyd::harness::network::Network;
use furyd::harness::recording::MemoryRecorder;
use furyd_benches::{furyd, peak_kib};

fn main() {
    let mut network = Network::new(Sources::default(), 1).expect("the practice game");
    let mut recorder = MemoryRecorder::start(&mut network, 1);
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = folder.path().join("duel.pcapng");
    let mut file = File::create(&path).expect("a scratch file");
    network.join("");
    network.join("");
    for minutes in [30, 150] {
        for _ in 0..minutes {
            network.run(Duration::from_secs(60));
            recorder
                .take_files()
                .values()
                .for_each(|bytes| file.write_all(bytes).expect("room on the disk"));
        }
        let began = Instant::now();
        let command = Command::new(furyd())
            .args(["decode", "--summary"])
            .arg(&path)
            .stdout(Stdio::piped())
            .spawn();
        let (mut child, mut peak) = (command.expect("it starts"), 0);
        while child.try_wait().expect("it runs").is_none() {
            peak = peak_kib(&child).unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(2));
        }
        let seconds = began.elapsed().as_secs_f64();
        let summary = String::from_utf8(child.wait_with_output().expect("it has ended").stdout)
            .expect("text");
        let datagrams =
            summary.lines().find_map(|line| line.split_once(" datagrams,")?.0.parse::<f64>().ok());
        let datagrams = datagrams.expect("a count of datagrams");
        assert!(summary.contains(" 0 unread bits"));
        println!("{datagrams} datagrams: {:.0} a second, peak {peak} KiB", datagrams / seconds);
    }
}
