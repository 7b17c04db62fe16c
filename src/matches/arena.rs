//! One map and mode, ready to play.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::spawn_rules::{as_points, pick};
use super::spawns::{Spawns, Spot, SpotId};
use crate::base::text::{did_you_mean, list, same};
use crate::geometry::{Ground, MapModel, Walking};
use crate::mirror::{BoundMode, Venue};
use crate::settings::Settings;
use crate::settings::config::{
    File, MAX_SEATS, Reservation, RotationEntry, SetupError, Spawn, SpawnPoint,
};
use crate::ue3::schema::{Description, MapEntry, PlacedActor};

/// A position in the rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ArenaId(pub usize);

#[derive(Debug)]
pub struct Arena {
    pub map: String,
    pub mode: Arc<BoundMode>,
    pub seats: usize,
    pub teams: u8,
    pub model: Arc<MapModel>,
    /// With all that the config and the map's file have filled in, and its `spawns` as points.
    pub entry: Arc<RotationEntry>,
    pub(super) spawns: Spawns,
}

impl Arena {
    pub(super) fn bind(given: &RotationEntry, settings: &Settings) -> Result<Self, SetupError> {
        let Settings { config, profile, .. } = settings;
        let (map, level) = find_map(&given.map, settings.game())?;
        let mode = BoundMode::bind(given.mode.as_deref().unwrap_or_default(), settings)?;
        let file = settings.sources.map_file(map);
        let blamed = |by_config: bool| if by_config { File::Config } else { File::Map(map.into()) };
        let geometry = given.geometry.or(config.geometry).or(file.geometry).unwrap_or(true);
        let model = MapModel::shared(level, Walking::of(settings.game(), profile), geometry);
        let ground = Ground::new(model.clone(), config.movement, profile.physics);

        let chosen_teams = given.teams.or(config.teams);
        let teams = chosen_teams.or(file.teams).unwrap_or(2);
        if teams == 0 {
            return Err(
                blamed(chosen_teams.is_some()).error(&["teams"], "teams must be at least 1")
            );
        }
        let chosen_spawn = given.spawn.or(config.spawn);
        // The practice game's maps list their starts in the order of use.
        let usual_spawn = if settings.is_practice() { Spawn::Starts } else { Spawn::Arena };
        let spawn = chosen_spawn.or(file.spawn).unwrap_or(usual_spawn);
        let has_own_spawns = !given.spawns.is_empty() || chosen_spawn.is_some();
        let wrong_spawns =
            |reason| blamed(has_own_spawns).error(&["spawns"], format!("{map}: {reason}"));
        let picked = pick(
            if has_own_spawns { &given.spawns } else { &file.spawns },
            teams,
            &ground,
            settings,
        )
        .map_err(wrong_spawns)?;

        let chosen_seats = given.seats.or(config.seats);
        let seats = chosen_seats.or(file.seats).unwrap_or_else(|| match picked.len() {
            0 => usual_seats(level),
            count => count.min(MAX_SEATS),
        });
        let wrong_seats = |most: usize| {
            let reason = format!(
                "{map} takes 1 to {} seats, not {seats}: it has {most} spots to spawn on, and {MAX_SEATS} is the limit",
                most.min(MAX_SEATS)
            );
            blamed(chosen_seats.is_some()).error(&["seats"], reason)
        };
        let wanted = seats.clamp(1, MAX_SEATS);
        let spawns = match picked.is_empty() {
            true => Spawns::automatic(spawn, wanted, teams, &ground),
            false => Spawns::picked(&picked, wanted, teams, &ground).map_err(wrong_spawns)?,
        };
        if seats != wanted || seats > spawns.capacity() {
            return Err(wrong_seats(if seats > MAX_SEATS {
                spawns.spots.len()
            } else {
                spawns.capacity()
            }));
        }
        let entry = RotationEntry {
            map: map.into(),
            mode: Some(mode.path.clone()),
            seats: Some(seats),
            teams: Some(teams),
            spawn: Some(spawn),
            spawns: as_points(&picked),
            geometry: Some(geometry),
            ..given.clone()
        };
        Ok(Self {
            map: map.into(),
            mode: Arc::new(mode),
            seats,
            teams,
            model,
            entry: Arc::new(entry),
            spawns,
        })
    }

    pub fn level(&self) -> &Arc<MapEntry> {
        &self.model.map
    }

    /// Whether players spawn where no way leads to the arena.
    pub fn spawns_apart(&self) -> bool {
        self.spawns.is_apart
    }

    pub(super) fn ground(&self, settings: &Settings) -> Ground {
        Ground::new(self.model.clone(), settings.config.movement, settings.profile.physics)
    }

    pub(super) fn venue(&self, settings: &Arc<Settings>) -> Venue {
        Venue {
            settings: settings.clone(),
            mode: self.mode.clone(),
            map: self.map.clone(),
            level: self.level().clone(),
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
            SpawnPoint::Position(position) => {
                Some(*position).filter(|&spot| spot < self.spawns.spots.len())
            }
            SpawnPoint::Named(name) => {
                self.spawns.spots.iter().position(|spot| same(&spot.marker.name, name))
            }
        }
        .map(SpotId)
    }

    pub(super) fn is_laid_out_like(&self, other: &Self) -> bool {
        let markers = |arena: &Self| {
            arena.spawns.spots.iter().map(|spot| spot.marker.clone()).collect::<Vec<_>>()
        };
        (&self.map, &self.mode.path, self.seats, self.teams)
            == (&other.map, &other.mode.path, other.seats, other.teams)
            && markers(self) == markers(other)
            && self.model.has_geometry_of(&other.model)
    }

    pub fn find_placed(&self, name: &str) -> Option<&PlacedActor> {
        self.level().placed.iter().find(|actor| same(&actor.name, name))
    }

    pub(super) fn spot(&self, id: SpotId) -> &Spot {
        &self.spawns.spots[id.0]
    }
}

/// One for each start.
pub fn usual_seats(map: &MapEntry) -> usize {
    map.starts.len().clamp(1, MAX_SEATS)
}

fn find_map<'a>(name: &str, game: &'a Description) -> Result<(&'a str, &'a MapEntry), SetupError> {
    let wanted = Description::map_name(name);
    game.map(wanted).ok_or_else(|| {
        let known = game.maps.keys().map(String::as_str);
        let hint = did_you_mean(wanted, known.clone());
        File::Config.error(
            &[wanted],
            format!("the game has no map {wanted}{hint} (it has: {})", list(known)),
        )
    })
}
