//! Copies `match.data` and each `fighter.data` into the state that a reload has opened.

use std::collections::HashMap;
use std::ffi::c_void;

use mlua::{Lua, Table, Value};

use super::objects::{self, FighterRef, Objects};

/// The copy is whole, whatever its size and depth, and a table that was held twice still is.
/// Functions, metatables and actors are left out, as those of the old scripts are gone.
pub fn carry_over(old: &Lua, new: &Lua) -> mlua::Result<()> {
    old.set_memory_limit(0)?;
    let mut copier = Copier {
        new,
        originals: old.create_table()?,
        copies: new.create_table()?,
        positions: HashMap::new(),
    };
    let roots = Objects::of(old).data.clone();
    for (owner, original) in roots {
        let copy = copier.copy_of_table(original)?;
        Objects::of(new).data.insert(owner, copy);
    }
    let mut filled = 0;
    while filled < copier.positions.len() {
        filled += 1;
        copier.fill(filled)?;
    }
    Ok(())
}

struct Copier<'a> {
    new: &'a Lua,
    /// The tables met so far, and their copies at the same positions. These are Luau's lists
    /// because Rust can refer to only so many of a state's values at once.
    originals: Table,
    copies: Table,
    positions: HashMap<*const c_void, usize>,
}

impl Copier<'_> {
    fn fill(&mut self, position: usize) -> mlua::Result<()> {
        let original: Table = self.originals.raw_get(position)?;
        let copy: Table = self.copies.raw_get(position)?;
        original.for_each(|key: Value, value: Value| match self.copy_of(key)? {
            Value::Nil => Ok(()),
            key => copy.raw_set(key, self.copy_of(value)?),
        })
    }

    fn copy_of(&mut self, value: Value) -> mlua::Result<Value> {
        match value {
            Value::Boolean(_) | Value::Integer(_) | Value::Number(_) | Value::Vector(_) => {
                Ok(value)
            }
            Value::String(text) => self.new.create_string(text.as_bytes()).map(Value::String),
            Value::Table(table) => self.copy_of_table(table).map(Value::Table),
            other => objects::fighter(self.new, FighterRef::of(&other).map(|fighter| fighter.0)),
        }
    }

    /// A new copy is empty until its turn comes to be filled.
    fn copy_of_table(&mut self, original: Table) -> mlua::Result<Table> {
        if let Some(&position) = self.positions.get(&original.to_pointer()) {
            return self.copies.raw_get(position);
        }
        let copy = self.new.create_table_with_capacity(original.raw_len(), 0)?;
        self.positions.insert(original.to_pointer(), self.positions.len() + 1);
        self.originals.raw_push(original)?;
        self.copies.raw_push(&copy)?;
        Ok(copy)
    }
}
