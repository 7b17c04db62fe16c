//! What scripts have done to a match's actors, so that a reload can take it back. A guess that is
//! taken out of a script then leaves the client too.

use std::collections::{BTreeMap, BTreeSet};

use crate::mirror::properties::{self, Author};
use crate::mirror::{CommandError, Mirror, PropertyPart, SpawnRequest, spawning};
use crate::sim::{EntityId, Sim};
use crate::ue3::schema::Handle;
use crate::world::{ActorId, Visibility, World, WorldValue};

const MAX_SPAWNED: usize = 2048;

#[derive(Debug, Default)]
pub struct Footprint {
    spawned: BTreeSet<ActorId>,
    /// What other actors held before a script set it. `None` where the table kept it up to date.
    replaced: BTreeMap<(ActorId, Handle), Option<WorldValue>>,
    /// Who saw an actor before a script changed that.
    shown: BTreeMap<ActorId, Visibility>,
}

impl Footprint {
    pub fn has_spawned(&self, id: ActorId) -> bool {
        self.spawned.contains(&id)
    }

    pub(super) fn spawn(
        &mut self,
        mirror: &mut Mirror,
        sim: &mut Sim,
        request: &SpawnRequest,
        follows: Option<EntityId>,
    ) -> Result<ActorId, CommandError> {
        if self.spawned.len() >= MAX_SPAWNED {
            self.forget_destroyed(mirror.world());
        }
        if self.spawned.len() >= MAX_SPAWNED {
            return Err(CommandError::Invalid(format!(
                "scripts can have {MAX_SPAWNED} actors in a match"
            )));
        }
        spawning::spawn(mirror, sim, request, follows).inspect(|&id| _ = self.spawned.insert(id))
    }

    pub(super) fn show(
        &mut self,
        mirror: &mut Mirror,
        sim: &Sim,
        id: ActorId,
        to: &Visibility,
    ) -> Result<(), CommandError> {
        let earlier =
            mirror.world().get(id).map(|actor| actor.visibility.clone()).unwrap_or_default();
        spawning::show(mirror, sim, id, to)?;
        self.shown.entry(id).or_insert(earlier);
        Ok(())
    }

    pub(super) fn write(
        &mut self,
        mirror: &mut Mirror,
        sim: &mut Sim,
        id: ActorId,
        change: properties::PropertyChange,
    ) -> Result<(), CommandError> {
        if change.body_fact.is_none() && !self.has_spawned(id) {
            let earlier = || properties::value_to_restore(mirror, sim, id, change.handle);
            self.replaced.entry((id, change.handle)).or_insert_with(earlier);
        }
        properties::write(mirror, sim, id, change, Author::Script)
    }

    /// Reverts every actor, property and declaration. Monsters and pickups stay, and corpses as they are.
    pub fn undo(&mut self, mirror: &mut Mirror, sim: &mut Sim) {
        let Self { spawned, replaced, shown } = std::mem::take(self);
        for id in spawned {
            mirror.remove(sim, id);
        }
        for (id, visibility) in shown {
            mirror.set_visibility(id, visibility);
        }
        for ((id, handle), earlier) in replaced {
            if mirror.binding(id).is_some_and(|binding| binding.is_corpse()) {
                continue;
            }
            let whole =
                mirror.world().get(id).and_then(|actor| PropertyPart::whole(&actor.class, handle));
            let check = |(whole, value)| properties::check(mirror, id, &whole, value).ok();
            match whole.zip(earlier).and_then(check) {
                // It fails only for an actor that is gone.
                Some(change) => _ = properties::write(mirror, sim, id, change, Author::Script),
                None => mirror.restore(sim, id, handle),
            }
        }
        mirror.clear_declarations(sim);
    }

    pub fn forget_destroyed(&mut self, world: &World) {
        self.spawned.retain(|&id| world.get(id).is_some());
        self.shown.retain(|&id, _| world.get(id).is_some());
        self.replaced.retain(|&(id, _), _| world.get(id).is_some());
    }
}
