//! The values that stand for a match's things in Luau. `api` gives them their fields.
//!
//! Each thing has one value, so that `==` works and it can be a table's key.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use mlua::{AnyUserData, AppDataRefMut, FromLua, IntoLua, Lua, LuaSerdeExt, Table, Value};

use super::scene::{self, fail};
use crate::base::text::did_you_mean;
use crate::settings::combat::Ability;
use crate::sim::{AbilityId, EntityId};
use crate::world::ActorId;

/// The keys of events' records that may be nil. Reading any other that is absent is a slip.
const OPTIONAL_KEYS: [&str; 10] =
    ["carrier", "source", "target", "ability", "side", "reason", "item", "key", "look", "hotbar"];

#[derive(Clone, Copy, Debug)]
pub struct FighterRef(pub EntityId);

#[derive(Clone, Copy, Debug)]
pub struct ActorRef(pub ActorId);

#[derive(Debug)]
pub struct Objects {
    fighters: HashMap<EntityId, AnyUserData>,
    actors: HashMap<ActorId, AnyUserData>,
    abilities: HashMap<AbilityId, (Arc<Ability>, Table)>,
    /// Under `None`, the match's.
    pub data: BTreeMap<Option<EntityId>, Table>,
    record_metatable: Table,
}

impl Objects {
    pub fn install(lua: &Lua) -> mlua::Result<()> {
        let on_absent = lua.create_function(|_, (record, key): (Table, String)| {
            let keys: Vec<_> =
                record.pairs::<String, Value>().flatten().map(|(key, _)| key).collect();
            let absent = || {
                fail(format!(
                    "it has no {key}{}",
                    did_you_mean(&key, keys.iter().map(String::as_str))
                ))
            };
            OPTIONAL_KEYS.contains(&key.as_str()).then_some(Value::Nil).ok_or_else(absent)
        })?;
        let record_metatable = lua.create_table_from([("__index", on_absent)])?;
        record_metatable.raw_set("__metatable", false)?;
        let (fighters, actors, abilities, data) = Default::default();
        lua.set_app_data(Self { fighters, actors, abilities, data, record_metatable });
        Ok(())
    }

    /// Let go of it before any script runs.
    pub fn of(lua: &Lua) -> AppDataRefMut<'_, Self> {
        lua.app_data_mut().expect("it is set before the first script is loaded")
    }

    /// A script that still holds one of those that are gone keeps its own.
    pub fn retain(
        &mut self,
        has_fighter: impl Fn(EntityId) -> bool,
        has_actor: impl Fn(ActorId) -> bool,
    ) {
        self.fighters.retain(|id, _| has_fighter(*id));
        self.data.retain(|id, _| id.is_none_or(&has_fighter));
        self.actors.retain(|id, _| has_actor(*id));
    }
}

pub fn fighter(lua: &Lua, id: Option<EntityId>) -> mlua::Result<Value> {
    let Some(id) = id else { return Ok(Value::Nil) };
    if let Some(known) = Objects::of(lua).fighters.get(&id) {
        return Ok(Value::UserData(known.clone()));
    }
    let object = lua.create_userdata(FighterRef(id))?;
    Objects::of(lua).fighters.insert(id, object.clone());
    Ok(Value::UserData(object))
}

pub fn fighters(lua: &Lua, ids: impl IntoIterator<Item = EntityId>) -> mlua::Result<Vec<Value>> {
    ids.into_iter().map(|id| fighter(lua, Some(id))).collect()
}

pub fn actor(lua: &Lua, id: Option<ActorId>) -> mlua::Result<Value> {
    let Some(id) = id else { return Ok(Value::Nil) };
    if let Some(known) = Objects::of(lua).actors.get(&id) {
        return Ok(Value::UserData(known.clone()));
    }
    let object = lua.create_userdata(ActorRef(id))?;
    Objects::of(lua).actors.insert(id, object.clone());
    Ok(Value::UserData(object))
}

pub fn ability(lua: &Lua, id: Option<AbilityId>) -> mlua::Result<Value> {
    let Some(id) = id else { return Ok(Value::Nil) };
    let ability = &scene::borrow(|scene| scene.sim.rulebook.ability(id).numbers.clone())?;
    if let Some((numbers, table)) = Objects::of(lua).abilities.get(&id)
        && Arc::ptr_eq(numbers, ability)
    {
        return Ok(Value::Table(table.clone()));
    }
    let options = mlua::serde::SerializeOptions::new().set_array_metatable(false);
    let table = Table::from_lua(lua.to_value_with(&**ability, options)?, lua)?;
    table.raw_set("name", ability.name.as_str())?;
    table.raw_get::<Table>("data")?.set_readonly(true);
    seal(lua, &table.raw_get("effects")?)?;
    seal(lua, &table)?;
    Objects::of(lua).abilities.insert(id, (ability.clone(), table.clone()));
    Ok(Value::Table(table))
}

/// The scripts' own table for a fighter, or for the match.
pub fn data(lua: &Lua, of: Option<EntityId>) -> mlua::Result<Table> {
    if let Some(known) = Objects::of(lua).data.get(&of) {
        return Ok(known.clone());
    }
    let table = lua.create_table()?;
    Objects::of(lua).data.insert(of, table.clone());
    Ok(table)
}

/// A table that cannot be changed, and whose keys are checked as they are read.
pub fn record<K: IntoLua>(
    lua: &Lua,
    entries: impl IntoIterator<Item = (K, Value)>,
) -> mlua::Result<Value> {
    let table = lua.create_table_from(entries)?;
    seal(lua, &table)?;
    Ok(Value::Table(table))
}

fn seal(lua: &Lua, table: &Table) -> mlua::Result<()> {
    let metatable = Objects::of(lua).record_metatable.clone();
    table.set_metatable(Some(metatable))?;
    table.set_readonly(true);
    Ok(())
}

impl FighterRef {
    pub fn of(value: &Value) -> Option<Self> {
        value.as_userdata()?.borrow::<Self>().ok().map(|it| *it)
    }
}

impl ActorRef {
    pub fn of(value: &Value) -> Option<Self> {
        value.as_userdata()?.borrow::<Self>().ok().map(|it| *it)
    }
}

impl FromLua for FighterRef {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        Self::of(&value).ok_or_else(|| {
            fail(format!("expected a player or a monster, and got {}", kind_of(&value)))
        })
    }
}

impl FromLua for ActorRef {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        Self::of(&value)
            .ok_or_else(|| fail(format!("expected an actor, and got {}", kind_of(&value))))
    }
}

/// For a message.
pub fn kind_of(value: &Value) -> String {
    match value {
        Value::Nil => "nil".into(),
        Value::Integer(_) => "a number".into(),
        _ if FighterRef::of(value).is_some() => "a fighter (its actor is its `pawn`)".into(),
        _ if ActorRef::of(value).is_some() => "an actor".into(),
        Value::Number(number) if number.is_nan() => "NaN".into(),
        other => format!("a {}", other.type_name()),
    }
}
