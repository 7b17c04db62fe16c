//! Upright cylinders that tell the rules who enters them and who leaves.

use std::collections::BTreeMap;

use super::fighters::Fighters;
use super::mover::Mover;
use super::{EntityId, Side, SimEvent};
use crate::base::{Body, Vec3};

const MAX_ZONES: usize = 64;

#[derive(Debug)]
pub struct Zone {
    pub name: String,
    /// Whose it is, for the rules and the pages. It keeps nobody out.
    pub side: Option<Side>,
    pub radius: f32,
    /// How far it reaches above its centre, and below.
    pub height: f32,
    pub(super) mover: Mover,
    /// The living fighters who were in it at the end of the last tick, in the order of their ids.
    inside: Vec<EntityId>,
}

impl Zone {
    pub fn new(name: String, centre: Vec3, radius: f32, height: f32, side: Option<Side>) -> Self {
        let mover = Mover::new(Body::at_rest(centre, 0));
        Self { name, side, radius, height, mover, inside: Vec::new() }
    }

    pub fn location(&self) -> Vec3 {
        self.mover.location()
    }

    pub fn inside(&self) -> &[EntityId] {
        &self.inside
    }

    fn contains(&self, place: Vec3) -> bool {
        let offset = place - self.location();
        offset.z.abs() <= self.height && offset.truncate().length() <= self.radius
    }
}

#[derive(Debug, Default)]
pub struct Zones(pub(super) BTreeMap<EntityId, Zone>);

impl Zones {
    pub fn get(&self, id: EntityId) -> Option<&Zone> {
        self.0.get(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Zone)> {
        self.0.iter().map(|(&id, zone)| (id, zone))
    }

    pub(super) fn insert(&mut self, id: EntityId, zone: Zone) -> Result<(), String> {
        if self.0.len() >= MAX_ZONES {
            return Err(format!("a match can have {MAX_ZONES} zones"));
        }
        self.0.insert(id, zone);
        Ok(())
    }

    /// A death is an exit too.
    #[inline]
    pub(super) fn update(&mut self, fighters: &mut Fighters) {
        for (&id, zone) in &mut self.0 {
            let within =
                fighters.iter().filter(|own| own.is_active() && zone.contains(own.location()));
            let inside: Vec<_> = within.map(|fighter| fighter.id).collect();
            for &fighter in
                zone.inside.iter().filter(|before| inside.binary_search(before).is_err())
            {
                fighters.emit(SimEvent::Exited { fighter, zone: id });
            }
            for &fighter in inside.iter().filter(|now| zone.inside.binary_search(now).is_err()) {
                fighters.emit(SimEvent::Entered { fighter, zone: id });
            }
            zone.inside = inside;
        }
    }
}
