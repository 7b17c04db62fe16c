//! One map and mode, ready to play.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::text::{did_you_mean, list, same};
use crate::base::{Body, Vec3};
use crate::mirror::{BoundMode, Venue};
use crate::settings::Settings;
use crate::settings::config::{
    File, MAX_SEATS, Reservation, RotationEntry, SetupError, Spawn, SpawnPoint,
};
use crate::sim::Terrain;
use crate::ue3::schema::{Description, MapEntry, Marker, PlacedActor};

/// Markers nearer to each other than this are one spawn spot.
const MIN_SPOT_DISTANCE: f32 = 64.0;
/// Of player starts, and of path nodes.
const MAX_SPOTS: usize = 2 * MAX_SEATS;

/// A position in the rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ArenaId(pub usize);

/// A position in an arena's `spots`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpotId(pub(super) usize);

/// A marker on which a pawn can spawn.
#[derive(Debug)]
pub(super) struct SpawnSpot {
    pub marker: Marker,
    /// A pawn that stands on it.
    pub pawn_body: Body,
    /// A walker can go on from it. Player starts may be far from any path.
    pub suits_bot: bool,
}

#[derive(Debug)]
pub struct Arena {
    pub map: String,
    pub mode: Arc<BoundMode>,
    pub seats: usize,
    pub teams: u8,
    pub level: Arc<MapEntry>,
    /// In the order of use.
    pub(super) spots: Vec<SpawnSpot>,
    pub(super) terrain: Arc<Terrain>,
}

impl Arena {
    pub(super) fn bind(entry: &RotationEntry, settings: &Settings) -> Result<Self, SetupError> {
        let (config, game, wanted) =
            (&settings.config, settings.game(), Description::map_name(&entry.map));
        let (map, level) = game.map(wanted).ok_or_else(|| {
            let known = game.maps.keys().map(String::as_str);
            let hint = did_you_mean(wanted, known.clone());
            File::Config.error(
                &[wanted],
                format!("the game has no map {wanted}{hint} (it has: {})", list(known)),
            )
        })?;
        let mode = BoundMode::bind(entry.mode.as_deref().unwrap_or_default(), settings)?;
        let (file, stand_offset) =
            (settings.sources.map_file(map), settings.profile.play.stand_offset());
        let terrain = Terrain::new(level, stand_offset, config.movement);
        let spots = spawn_spots(
            level,
            config.spawn.or(file.spawn).unwrap_or(Spawn::Starts),
            &terrain,
            stand_offset,
        );
        let chosen = entry.seats.or(config.seats);
        let seats = chosen.or(file.seats).unwrap_or(level.starts.len().clamp(1, MAX_SEATS));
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
        Ok(Self {
            map: map.into(),
            mode: Arc::new(mode),
            seats,
            teams,
            level: Arc::new(level.clone()),
            spots,
            terrain: Arc::new(terrain),
        })
    }

    pub(super) fn venue(&self, settings: &Arc<Settings>) -> Venue {
        let Self { map, mode, level, .. } = self;
        Venue {
            settings: settings.clone(),
            mode: mode.clone(),
            map: map.clone(),
            level: level.clone(),
        }
    }

    pub(super) fn check_reservations(
        &self,
        reservations: &[Reservation],
    ) -> Result<(), SetupError> {
        if reservations.len() > self.seats {
            let reason = format!(
                "{} reservations, but {} has {} seats",
                reservations.len(),
                self.map,
                self.seats
            );
            return Err(File::Config.error(&["reservations"], reason));
        }
        let unusable = |point| {
            File::Config
                .error(&["spawn_point"], format!("{} has no free spawn point {point:?}", self.map))
        };
        self.named_spots(reservations).map(drop).map_err(unusable)
    }

    /// The spots that a party names, or the first point that is unknown or named twice.
    pub fn named_spots<'a>(
        &self,
        party: impl IntoIterator<Item = &'a Reservation>,
    ) -> Result<Vec<SpotId>, &'a SpawnPoint> {
        let mut spots = Vec::new();
        for point in party.into_iter().filter_map(|reservation| reservation.spawn_point.as_ref()) {
            spots.push(self.find_spot(point).filter(|spot| !spots.contains(spot)).ok_or(point)?);
        }
        Ok(spots)
    }

    pub(super) fn find_spot(&self, point: &SpawnPoint) -> Option<SpotId> {
        match point {
            SpawnPoint::Position(position) => Some(*position).filter(|&it| it < self.spots.len()),
            SpawnPoint::Named(name) => {
                self.spots.iter().position(|spot| same(&spot.marker.name, name))
            }
        }
        .map(SpotId)
    }

    pub(super) fn is_laid_out_like(&self, other: &Self) -> bool {
        let spots =
            |arena: &Self| arena.spots.iter().map(|it| it.marker.clone()).collect::<Vec<_>>();
        (&self.map, &self.mode.path, self.seats, self.teams)
            == (&other.map, &other.mode.path, other.seats, other.teams)
            && spots(self) == spots(other)
    }

    pub fn find_placed(&self, name: &str) -> Option<&PlacedActor> {
        self.level.placed.iter().find(|actor| same(&actor.name, name))
    }

    pub(super) fn spot(&self, id: SpotId) -> &SpawnSpot {
        &self.spots[id.0]
    }
}

fn spawn_spots(
    level: &MapEntry,
    spawn: Spawn,
    terrain: &Terrain,
    stand_offset: Vec3,
) -> Vec<SpawnSpot> {
    let mut lists = [(&level.starts, false), (&level.path_nodes, true)];
    if spawn == Spawn::PathNodes {
        lists.reverse();
    }
    let mut spots: Vec<SpawnSpot> = Vec::new();
    for (markers, is_node) in lists {
        let limit = spots.len() + MAX_SPOTS;
        for marker in markers {
            if spots.len() < limit
                && spots.iter().all(|it| it.marker.at.distance(marker.at) >= MIN_SPOT_DISTANCE)
            {
                let pawn_body = Body::at_rest(marker.at + stand_offset, marker.yaw);
                let suits_bot = terrain.suits_walker(pawn_body.location, is_node);
                spots.push(SpawnSpot { marker: marker.clone(), pawn_body, suits_bot });
            }
        }
    }
    spots
}
