//! The order in which scripts go through a table. Luau's own depends on addresses in memory as soon
//! as one key is a fighter, an actor or a table, so a replay would take another course.

use std::cmp::Ordering;

use mlua::{Lua, LuaString, Table, Value};

use crate::gameplay::fight::EntityId;
use crate::rules::host::{self, fail};
use crate::rules::objects::{ActorRef, FighterRef};
use crate::world::ActorId;

const KEYS_SCANNED_PER_STEP: usize = 4;
/// One long name could be compared as often as there are tables that have it.
const MAX_NAME_BYTES: usize = 64;
const NO_ORDER: &str = "this table cannot be gone through in the same order each time, as its keys \
    are functions, or tables without an `id` or a `name` of their own; keep those in a list";

/// A key's place in the order. No part is NaN, which cannot be a key.
#[derive(Debug, PartialEq, PartialOrd)]
enum Rank {
    Number(f64),
    Text(LuaString),
    Boolean(bool),
    Vector([f32; 3]),
    Fighter(EntityId),
    Actor(ActorId),
    Table { id: Option<f64>, name: Vec<u8> },
    Other,
}

impl Rank {
    fn of(key: &Value) -> Self {
        match key {
            Value::Integer(number) => Self::Number(*number as f64),
            Value::Number(number) => Self::Number(*number),
            Value::String(text) => Self::Text(text.clone()),
            Value::Boolean(is_set) => Self::Boolean(*is_set),
            Value::Vector(vector) => Self::Vector([vector.x(), vector.y(), vector.z()]),
            Value::Table(table) => Self::of_table(table),
            _ if let Some(FighterRef(id)) = FighterRef::of(key) => Self::Fighter(id),
            _ if let Some(ActorRef(id)) = ActorRef::of(key) => Self::Actor(id),
            _ => Self::Other,
        }
    }

    fn of_table(table: &Table) -> Self {
        let id = table.raw_get::<f64>("id").ok().filter(|id| !id.is_nan());
        let name = table.raw_get::<LuaString>("name").ok();
        let start =
            |name: LuaString| name.as_bytes().iter().take(MAX_NAME_BYTES).copied().collect();
        Self::Table { id, name: name.map(start).unwrap_or_default() }
    }

    fn compare(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }
}

struct RankedKey {
    rank: Rank,
    key: Value,
}

pub fn sorted_keys(lua: &Lua, table: Table) -> mlua::Result<Table> {
    let mut keys = ranked_keys(&table)?;
    host::spend(lua, keys.len() as u32)?;
    keys.sort_unstable_by(|a, b| a.rank.compare(&b.rank));
    if keys.windows(2).any(|pair| pair[0].rank == pair[1].rank) {
        return Err(fail(NO_ORDER));
    }
    lua.create_sequence_from(keys.into_iter().map(|ranked| ranked.key))
}

/// The first key if `after` is nil, and nil after the last.
pub fn next_key(lua: &Lua, (table, after): (Table, Value)) -> mlua::Result<Value> {
    let mut keys = ranked_keys(&table)?;
    host::spend(lua, (keys.len() / KEYS_SCANNED_PER_STEP) as u32)?;
    if !after.is_nil() {
        let passed = Rank::of(&after);
        keys.retain(|ranked| ranked.rank > passed);
    }
    let Some(first) = keys.iter().min_by(|a, b| a.rank.compare(&b.rank)) else {
        return Ok(Value::Nil);
    };
    let is_alone = keys.iter().filter(|ranked| ranked.rank == first.rank).count() == 1;
    if is_alone { Ok(first.key.clone()) } else { Err(fail(NO_ORDER)) }
}

/// Whether a loop leaves it to the table's metatable how the table is gone through.
pub fn has_own_iterator(_: &Lua, table: Table) -> mlua::Result<bool> {
    let Some(metatable) = table.metatable() else { return Ok(false) };
    let has = |name: &str| metatable.raw_get::<Value>(name).map(|value| !value.is_nil());
    Ok(has("__iter")? || has("__call")?)
}

fn ranked_keys(table: &Table) -> mlua::Result<Vec<RankedKey>> {
    let mut keys = Vec::new();
    table.for_each(|key: Value, _: bool| {
        keys.push(RankedKey { rank: Rank::of(&key), key });
        Ok(())
    })?;
    Ok(keys)
}
