//! How the API gets at a fighter or another entity that a script names.

use mlua::{Lua, Value};

use crate::rules::objects::{FighterRef, kind_of};
use crate::rules::scene::{self, fail};
use crate::sim::{EntityId, Fighter, Sim};

const GONE: &str =
    "this fighter has left the match; match:exists(fighter) tells whether one is still there";

pub fn read<R>(lua: &Lua, id: EntityId, look: impl FnOnce(&Sim, &Fighter) -> R) -> mlua::Result<R> {
    scene::with(lua, |scene| Ok(look(&scene.sim, scene.sim.fighters().get(id).ok_or(GONE)?)))
}

/// Fails if the fighter has left.
pub fn change<R>(
    lua: &Lua,
    id: EntityId,
    act: impl FnOnce(&mut Sim) -> Result<R, String>,
) -> mlua::Result<R> {
    scene::with(lua, |scene| {
        scene.sim.fighters().get(id).ok_or(GONE)?;
        act(&mut scene.sim)
    })
}

/// A fighter, or the record of something that has a location. An ability has an `id` too, and no location.
pub fn entity_of(thing: &Value) -> mlua::Result<EntityId> {
    let of_record = || {
        let record = thing
            .as_table()
            .filter(|record| record.raw_get::<Value>("location").is_ok_and(|at| !at.is_nil()))?;
        record.raw_get("id").ok().map(EntityId)
    };
    FighterRef::of(thing).map(|FighterRef(id)| id).or_else(of_record).ok_or_else(|| {
        let expected = "a fighter, a pickup, a projectile, a zone or a carriable";
        fail(format!("expected {expected}, and got {}", kind_of(thing)))
    })
}
