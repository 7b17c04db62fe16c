//! Watches every body of a fight, tick by tick, for one that gets into a wall.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::network::Network;
use crate::base::Vec3;
use crate::geometry::{MapModel, Ray};
use crate::sim::EntityId;

/// A body that has gone further in one tick was teleported.
const MAX_STEP: f32 = 60.0;
const NEAREST_POINTS: usize = 64;

pub struct WallAudit {
    model: Arc<MapModel>,
    locations: HashMap<EntityId, Vec3>,
}

impl WallAudit {
    pub fn of(network: &Network) -> Result<Self> {
        let model = network.server.settings().arenas[0].model.clone();
        ensure!(model.geometry.is_some(), "the map has no geometry");
        Ok(Self { model, locations: HashMap::new() })
    }

    pub fn run(&mut self, network: &mut Network, span: Duration) -> Result<()> {
        let end = network.now() + span;
        while network.now() < end {
            network.run(network.server.next_tick().min(end).since(network.now()));
            let matches = network.server.status().matches;
            for fighter in
                matches.iter().flat_map(|open| &open.fight).flat_map(|fight| &fight.fighters)
            {
                let is_person = fighter.hotbar.is_some();
                self.check(fighter.id, fighter.location, is_person)
                    .with_context(|| fighter.name.clone())?;
            }
            let refused = network.server.counters().moves_against_map;
            ensure!(
                refused == 0,
                "the map was against an honest move, with bodies at {:?}",
                self.locations
            );
        }
        Ok(())
    }

    /// A person's moves get lost, so the line between two of them may cut a corner.
    fn check(&mut self, id: EntityId, location: Vec3, is_person: bool) -> Result<()> {
        let before = self.locations.insert(id, location);
        let Some(geometry) = self.model.geometry.as_ref().filter(|_| before != Some(location))
        else {
            return Ok(());
        };
        let is_clear = |to: Vec3| geometry.solids.cast(location, to, Ray::Movement).is_none();
        let step = before.filter(|before| before.distance(location) <= MAX_STEP);
        if step.is_some_and(is_clear) {
            return Ok(());
        }
        ensure!(is_person || step.is_none(), "went through a solid, from {step:?} to {location}");
        let graph = &self.model.graph;
        let is_outside = graph
            .nearest(location, NEAREST_POINTS, |_| true)
            .into_iter()
            .any(|point| is_clear(graph.points()[point]));
        let is_falling = geometry.tracer().floor(location, f32::from(u16::MAX)).is_none();
        ensure!(is_outside || is_falling, "is shut in at {location}");
        Ok(())
    }
}
