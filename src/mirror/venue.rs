//! The game, the mode and the map that a world's actors belong to.

use std::sync::Arc;

use super::{BoundMode, CommandError};
use crate::base::text::{did_you_mean, same};
use crate::base::{Vec3, whole_units};
use crate::settings::Settings;
use crate::ue3::schema::{MapEntry, PlacedActor};
use crate::ue3::wire::{Coding, ObjectIndex};
use crate::world::WorldValue;

#[derive(Clone, Debug)]
pub struct Venue {
    pub settings: Arc<Settings>,
    pub mode: Arc<BoundMode>,
    pub map: String,
    pub level: Arc<MapEntry>,
}

impl Venue {
    /// One of the map's own actors, with the index that opens its channel.
    pub fn placed(&self, name: &str) -> Result<(&PlacedActor, ObjectIndex), CommandError> {
        let Self { map, level, .. } = self;
        let found = level.placed.iter().find(|actor| same(&actor.name, name));
        let (Some(package), Some(actor)) = (&level.package, found) else {
            let hint = did_you_mean(name, level.placed.iter().map(|actor| actor.name.as_str()));
            return Err(CommandError::Invalid(format!("{map} has no placed actor {name}{hint}")));
        };
        Ok((actor, self.settings.packages.export_index(&package.name, actor.export)))
    }

    pub fn check_location(&self, location: Vec3) -> Result<(), CommandError> {
        let wanted = WorldValue::Vector(whole_units(location));
        let sent = Coding::Vector.convert(&wanted, &self.settings.profile.wire);
        let too_far =
            || CommandError::Invalid(format!("{location} is further out than a vector can say"));
        (location.is_finite() && sent == Some(wanted)).then_some(()).ok_or_else(too_far)
    }
}
