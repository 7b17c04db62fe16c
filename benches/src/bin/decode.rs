//! `furyd decode --summary` on a short and a long recording of a duel.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use furyd_benches::{Finished, furyd, run, write_recording};

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("duel.pcapng");
    for minutes in [18, 180] {
        write_recording(&path, minutes)?;
        let Finished { seconds, peak_kib, output } =
            run(Command::new(furyd()).args(["decode", "--summary"]).arg(&path));
        let datagrams =
            output.lines().find_map(|line| line.split_once(" datagrams,")?.0.parse::<f64>().ok());
        let datagrams = datagrams.context("no count of datagrams")?;
        ensure!(output.contains(" 0 unread bits"), "not all was read");
        println!("{datagrams} datagrams: {:.0} a second, peak {peak_kib} KiB", datagrams / seconds);
    }
    Ok(())
}
