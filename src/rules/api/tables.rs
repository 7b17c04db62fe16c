//! The install's data tables in Luau. A row is only a position, so no cell is copied until it is read.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{
    IntoLua, IntoLuaMulti, Lua, LuaString, MetaMethod, UserData, UserDataFields, UserDataMethods,
    UserDataRef, Value, Variadic,
};

use crate::base::text::{did_you_mean, same, strip_suffix};
use crate::rules::GamePart;
use crate::rules::scene::{self, fail};
use crate::rules::values::{from_literal, to_plain};
use crate::ue3::schema::{Catalog, Literal, TableEntry};

const STEPS_PER_LOOK_UP: u32 = 10;

#[derive(Clone)]
pub struct GameTable {
    catalog: Arc<Catalog>,
    name: Rc<str>,
}

impl GameTable {
    pub fn open(catalog: Arc<Catalog>, name: &str) -> mlua::Result<Self> {
        let wanted = strip_suffix(name, ".bin").unwrap_or(name);
        let names = || catalog.description.tables.keys().map(String::as_str);
        let missing =
            || fail(format!("the game has no table {wanted}{}", did_you_mean(wanted, names())));
        let name: Rc<str> = names().find(|known| same(known, wanted)).ok_or_else(missing)?.into();
        // Outside a match there is no recording that would need it.
        let _ = scene::borrow(|scene| scene.note_use_of(GamePart::Table(name.to_string())));
        Ok(Self { catalog, name })
    }

    fn entry(&self) -> &TableEntry {
        &self.catalog.description.tables[&*self.name]
    }

    pub fn row_count(&self) -> usize {
        self.entry().rows.len()
    }

    pub fn rows(&self, lua: &Lua) -> mlua::Result<Value> {
        scene::spend(lua, u32::try_from(self.row_count()).unwrap_or(u32::MAX))?;
        let rows = (0..self.row_count()).map(|position| Row { table: self.clone(), position });
        lua.create_sequence_from(rows).map(Value::Table)
    }

    /// Rows count from 1.
    pub fn row_at(self, lua: &Lua, number: i64) -> mlua::Result<Value> {
        let position = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
        let position = position.filter(|&position| position < self.row_count());
        position.map(|position| Row { table: self, position }).into_lua(lua)
    }

    pub fn row_by_key(self, lua: &Lua, key: Variadic<Value>) -> mlua::Result<Value> {
        scene::spend(lua, STEPS_PER_LOOK_UP)?;
        let is_cell = |part: &Value| {
            part.is_string() || part.is_boolean() || part.is_number() || part.is_integer()
        };
        if key.is_empty() || key.len() > self.entry().columns.len() || !key.iter().all(is_cell) {
            return Err(fail("a row is found by the numbers or texts in its first columns"));
        }
        let key = key.into_iter().map(to_plain).collect::<mlua::Result<Vec<Literal>>>()?;
        let position = self.catalog.find_row(&self.name, &key);
        position.map(|position| Row { table: self, position }).into_lua(lua)
    }
}

struct Row {
    table: GameTable,
    position: usize,
}

impl Row {
    fn cells(&self) -> impl Iterator<Item = (&str, &Literal)> + Clone {
        let TableEntry { columns, rows, .. } = self.table.entry();
        columns.iter().map(|column| column.name.as_str()).zip(&rows[self.position])
    }
}

impl UserData for Row {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Row");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, wanted: LuaString| {
            let wanted = wanted.to_str()?;
            let exact = this.cells().find(|(column, _)| *column == &*wanted);
            let found = exact.or_else(|| this.cells().find(|(column, _)| same(column, &wanted)));
            let (_, cell) = found.ok_or_else(|| {
                let hint = did_you_mean(&wanted, this.cells().map(|(column, _)| column));
                fail(format!("{} has no column {wanted}{hint}", this.table.name))
            })?;
            from_literal(lua, cell)
        });
        methods.add_meta_function(MetaMethod::Iter, |lua, row: UserDataRef<Self>| {
            let row = Self { table: row.table.clone(), position: row.position };
            let mut next_column = 0..;
            lua.create_function_mut(move |lua, ()| {
                let Some((column, cell)) = next_column.next().and_then(|at| row.cells().nth(at))
                else {
                    return ().into_lua_multi(lua);
                };
                (column, from_literal(lua, cell)?).into_lua_multi(lua)
            })
        });
    }
}
