//! `furyd reserve`: seats on a running server, and the lines that claim them.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use super::remote::ServerFlags;
use crate::base::text::Escaped;
use crate::matches::MatchId;
use crate::settings::config::{AvatarId, GroupId, Reservation, SessionKey, SpawnPoint, TeamId};
use crate::web::admin::api::{ReserveBody, Reserved, ReservedSeat};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Several names are a party: all get into one match, or none
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The team, counted from 0
    #[arg(long)]
    team: Option<u8>,
    /// Players of one group are kept in one match and team
    #[arg(long)]
    group: Option<i32>,
    /// The avatar's id
    #[arg(long, value_name = "ID")]
    avatar: Option<i32>,
    /// A spawn point, by number or name
    #[arg(long, value_name = "POINT")]
    spawn: Option<String>,
    /// The session key [default: a random one]
    #[arg(long)]
    key: Option<String>,
    /// An open match
    #[arg(long = "match", value_name = "ID", conflicts_with_all = ["map", "mode"])]
    in_match: Option<u32>,
    /// One of the hosted maps
    #[arg(long)]
    map: Option<String>,
    /// One of the hosted modes
    #[arg(long)]
    mode: Option<String>,
    #[command(flatten)]
    server: ServerFlags,
}

pub fn run(args: Args) -> Result<()> {
    ensure!(
        args.names.len() < 2
            || (args.key.is_none() && args.avatar.is_none() && args.spawn.is_none()),
        "players cannot share --key, --avatar or --spawn; reserve them one at a time"
    );
    let shared = Reservation {
        name: None,
        avatar_id: args.avatar.map(AvatarId),
        team: args.team.map(TeamId),
        group: args.group.map(GroupId),
        spawn_point: args
            .spawn
            .map(|point| point.parse().map_or(SpawnPoint::Named(point), SpawnPoint::Position)),
        session_key: args.key.map(SessionKey::new),
    };
    let party: Vec<_> = (0..args.names.len().max(1))
        .map(|index| Reservation { name: args.names.get(index).cloned(), ..shared.clone() })
        .collect();
    let request = ReserveBody {
        in_match: args.in_match.map(MatchId),
        map: args.map,
        mode: args.mode,
        party: Some(party),
        rest: Default::default(),
    };
    let Reserved { in_match, seats } = args.server.find()?.post("reservations", &request)?;
    let mut out = io::stdout().lock();
    for ReservedSeat { seat, name, command, .. } in seats {
        let name = Escaped(&name);
        writeln!(out, "{name} has seat {} in match {in_match}:\n  {}", seat.0, Escaped(&command))?;
    }
    Ok(())
}
