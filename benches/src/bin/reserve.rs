//! How the time that reservations take on the game's thread grows with their number.

use std::time::Instant;

use anyhow::Result;
use furyd::harness::network::Network;
use furyd::harness::{AdminCommand, RonText, Sources};

fn reservation(number: usize) -> Result<AdminCommand> {
    let seat = format!("(session_key: \"{number}\", avatar_id: {number}, group: {})", number / 2);
    let text = format!("Reserve(party: [{seat}], placement: (), standing: false)");
    Ok(RonText::new("reservation", text).parse()?)
}

fn main() -> Result<()> {
    for seats in [2, 64] {
        for count in [1024, 8192, 32_768] {
            let mut sources = Sources::default();
            (sources.config.seats, sources.config.max_matches) = (Some(seats), count / seats);
            let mut network = Network::new(sources, 1)?;
            let commands = (0..count).map(reservation).collect::<Result<Vec<_>>>()?;
            let began = Instant::now();
            for command in commands {
                network.command(command)?;
            }
            let time = began.elapsed();
            println!(
                "{count:5} in matches of {seats:2}: {time:7.1?}, {:.1?} each",
                time / count as u32
            );
        }
    }
    Ok(())
}
