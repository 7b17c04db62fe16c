//! The order in which scripts go through a table. Luau's own depends on addresses in memory as soon
//! as one key is a fighter, an actor or a table, so a replay would take another course.

use std::cmp::Ordering;

use mlua::{Lua, LuaString, Table, Value};

use crate::rules::objects::{ActorRef, FighterRef};
use crate::rules::scene::{self, fail};
use crate::sim::EntityId;
use crate::world::ActorId;

const KEYS_SORTED_PER_STEP: usize = 2;
const KEYS_SCANNED_PER_STEP: usize = 16;
const TEXT_BYTES_PER_STEP: usize = 2048;
/// One long name could be copied as often as there are tables that have it.
const MAX_NAME_BYTES: usize = 64;
const NO_ORDER: &str = "this table cannot be gone through in the same order each time, as its keys \
    are functions, or tables without an `id` or a `name` of their own; keep those in a list";

/// A key's place in the order. No part is NaN, which cannot be a key. Texts are copies, as each
/// reference from Rust would take up the scripts' memory for good.
#[derive(Debug, PartialEq, PartialOrd)]
enum Rank {
    Number(f64),
    Text(Vec<u8>),
    Boolean(bool),
    Vector([f32; 3]),
    Fighter(EntityId),
    Actor(ActorId),
    Table { number: Option<f64>, texts: [Vec<u8>; 2] },
    Other,
}

impl Rank {
    fn of(key: &Value) -> Self {
        match key {
            Value::Integer(number) => Self::Number(*number as f64),
            Value::Number(number) => Self::Number(*number),
            Value::String(text) => Self::Text(text.as_bytes().to_vec()),
            Value::Boolean(is_set) => Self::Boolean(*is_set),
            Value::Vector(vector) => Self::Vector([vector.x(), vector.y(), vector.z()]),
            Value::Table(table) => Self::of_table(table),
            _ if let Some(FighterRef(id)) = FighterRef::of(key) => Self::Fighter(id),
            _ if let Some(ActorRef(id)) = ActorRef::of(key) => Self::Actor(id),
            _ => Self::Other,
        }
    }

    fn of_table(table: &Table) -> Self {
        let start_of = |key: &str| {
            let text = table.raw_get::<LuaString>(key).ok()?;
            Some(text.as_bytes().iter().take(MAX_NAME_BYTES).copied().collect())
        };
        Self::Table {
            number: table.raw_get::<f64>("id").ok().filter(|id| !id.is_nan()),
            texts: ["id", "name"].map(|key| start_of(key).unwrap_or_default()),
        }
    }

    fn text_bytes(&self) -> usize {
        if let Self::Text(text) = self { text.len() } else { 0 }
    }

    fn compare(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }
}

struct RankedKey {
    rank: Rank,
    /// In the list of the keys as Luau has given them.
    position: usize,
}

/// `former_key`, if it is not nil, is among them though the table has lost it.
pub fn sorted_keys(lua: &Lua, (table, former_key): (Table, Value)) -> mlua::Result<Table> {
    let unsorted = lua.create_table()?;
    let mut keys = Vec::new();
    let mut add = |key: Value| {
        keys.push(RankedKey { rank: Rank::of(&key), position: keys.len() + 1 });
        unsorted.raw_push(key)
    };
    if !former_key.is_nil() && table.raw_get::<Value>(&former_key)?.is_nil() {
        add(former_key)?;
    }
    table.for_each(|key: Value, _: bool| add(key))?;
    let text_bytes: usize = keys.iter().map(|key| key.rank.text_bytes()).sum();
    scene::spend(
        lua,
        (keys.len() / KEYS_SORTED_PER_STEP + text_bytes / TEXT_BYTES_PER_STEP) as u32,
    )?;
    keys.sort_unstable_by(|a, b| a.rank.compare(&b.rank));
    if keys.windows(2).any(|pair| pair[0].rank == pair[1].rank) {
        return Err(fail(NO_ORDER));
    }
    let sorted = lua.create_table_with_capacity(keys.len(), 0)?;
    for key in keys {
        sorted.raw_push(unsorted.raw_get::<Value>(key.position)?)?;
    }
    Ok(sorted)
}

pub fn first_key(lua: &Lua, table: Table) -> mlua::Result<Value> {
    let mut first: Option<(Rank, Value)> = None;
    let mut is_tied = false;
    let mut scanned = 0;
    table.for_each(|key: Value, _: bool| {
        let rank = Rank::of(&key);
        scanned += 1 + rank.text_bytes() * KEYS_SCANNED_PER_STEP / TEXT_BYTES_PER_STEP;
        let order = first.as_ref().map_or(Ordering::Less, |(least, _)| rank.compare(least));
        is_tied = order.is_eq() || (is_tied && order.is_gt());
        if order.is_lt() {
            first = Some((rank, key));
        }
        Ok(())
    })?;
    scene::spend(lua, (scanned / KEYS_SCANNED_PER_STEP) as u32)?;
    if is_tied { Err(fail(NO_ORDER)) } else { Ok(first.map_or(Value::Nil, |(_, key)| key)) }
}

/// Whether a loop leaves it to the table's metatable how the table is gone through.
pub fn has_own_iterator(_: &Lua, table: Table) -> mlua::Result<bool> {
    let Some(metatable) = table.metatable() else { return Ok(false) };
    let has = |name: &str| metatable.raw_get::<Value>(name).map(|value| !value.is_nil());
    Ok(has("__iter")? || has("__call")?)
}
