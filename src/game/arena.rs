//! One map-and-mode pair, ready to play.

use serde::{Deserialize, Serialize};

use super::{BoundMode, BoundSettings};
use crate::base::Vec3;
use crate::base::text::{did_you_mean, list, same};
use crate::settings::config::{
    File, MAX_SEATS, Reservation, RotationEntry, SetupError, Spawn, SpawnPoint,
};
use crate::ue3::schema::{Description, MapEntry, Marker};

/// Markers nearer to each other than this are one spot.
const ELBOW_ROOM: f32 = 64.0;
const MAX_SPOTS: usize = 4 * MAX_SEATS;

/// A position in the rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ArenaId(pub usize);

#[derive(Debug)]
pub struct Arena {
    pub map: String,
    pub cast: BoundMode,
    pub seats: usize,
    pub teams: u8,
    pub markers: MapEntry,
    /// Where pawns spawn, in the order of use, each with whether it is a path node.
    pub(super) spots: Vec<(Marker, bool)>,
    /// A pawn below this height has fallen out of the world.
    pub(super) floor: f32,
}

impl Arena {
    pub(super) fn bind(entry: &RotationEntry, rules: &BoundSettings) -> Result<Self, SetupError> {
        let (config, game) = (&rules.config, &rules.packages.catalog.description);
        let wanted = Description::map_name(&entry.map);
        let (map, markers) = game.map(wanted).ok_or_else(|| {
            let known = game.maps.keys().map(String::as_str);
            let hint = did_you_mean(wanted, known.clone());
            File::Config.error(
                &[wanted],
                format!("the game has no map {wanted}{hint} (it has: {})", list(known)),
            )
        })?;
        let cast = BoundMode::bind(entry.mode.as_deref().unwrap_or_default(), rules)?;
        let file = rules.map_file(map);
        let spots = spots(markers, config.spawn.or(file.spawn).unwrap_or(Spawn::Starts));
        let chosen = entry.seats.or(config.seats);
        let seats = chosen.or(file.seats).unwrap_or(markers.starts.len().clamp(1, MAX_SEATS));
        let blamed = |by_config: bool| if by_config { File::Config } else { File::Map(map.into()) };
        let most = spots.len().min(MAX_SEATS);
        if !(1..=most).contains(&seats) {
            let reason = format!(
                "{map} takes 1 to {most} seats, not {seats}: it has {} spots to spawn on, and {MAX_SEATS} is the limit",
                spots.len()
            );
            return Err(blamed(chosen.is_some()).error(&["seats"], reason));
        }
        let teams = config.teams.or(file.teams).unwrap_or(2);
        if teams == 0 {
            return Err(
                blamed(config.teams.is_some()).error(&["teams"], "teams must be at least 1")
            );
        }
        let heights = markers.starts.iter().chain(&markers.path_nodes).map(|spot| spot.at.z);
        let floor = heights.fold(f32::MAX, f32::min) - config.movement.fall_depth as f32;
        Ok(Self { map: map.into(), cast, seats, teams, markers: markers.clone(), spots, floor })
    }

    pub(super) fn check_reservations(
        &self,
        reservations: &[Reservation],
    ) -> Result<(), SetupError> {
        let fail = |key: &str, reason: String| Err(File::Config.error(&[key], reason));
        if reservations.len() > self.seats {
            let count = reservations.len();
            return fail(
                "reservations",
                format!("{count} reservations, but {} has {} seats", self.map, self.seats),
            );
        }
        let mut taken = Vec::new();
        for point in reservations.iter().filter_map(|reservation| reservation.spawn_point.as_ref())
        {
            match self.spot(point) {
                Some(spot) if !taken.contains(&spot) => taken.push(spot),
                _ => {
                    return fail(
                        "spawn_point",
                        format!("{} has no free spawn point {point:?}", self.map),
                    );
                }
            }
        }
        Ok(())
    }

    pub(super) fn spot(&self, point: &SpawnPoint) -> Option<usize> {
        match point {
            SpawnPoint::Position(position) => Some(*position).filter(|&it| it < self.spots.len()),
            SpawnPoint::Named(name) => {
                self.spots.iter().position(|(spot, _)| same(&spot.name, name))
            }
        }
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Vec3> {
        self.markers.path_nodes.iter().map(|node| node.at)
    }
}

fn spots(markers: &MapEntry, spawn: Spawn) -> Vec<(Marker, bool)> {
    let mut lists = [(&markers.starts, false), (&markers.path_nodes, true)];
    if spawn == Spawn::PathNodes {
        lists.reverse();
    }
    let mut spots: Vec<(Marker, bool)> = Vec::new();
    for (list, is_node) in lists {
        let room = spots.len() + MAX_SPOTS / 2;
        for marker in list {
            if spots.len() < room
                && spots.iter().all(|(spot, _)| (spot.at - marker.at).length() >= ELBOW_ROOM)
            {
                spots.push((marker.clone(), is_node));
            }
        }
    }
    spots
}
