//! The global `game`: what the install contains.

use std::sync::Arc;

use mlua::{Lua, MetaMethod, UserData, UserDataMethods, Value};

use crate::base::text::{did_you_mean, same, strip_suffix};
use crate::rules::host::{self, fail};
use crate::rules::objects::record;
use crate::rules::values::from_literal;
use crate::rules::{GamePart, Host};
use crate::ue3::schema::Class;

const NAMES: [&str; 3] = ["table", "has_class", "is_a"];

pub struct Game;

impl UserData for Game {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("table", table);
        methods.add_function("has_class", |lua, name: String| {
            host::with(lua, |host| {
                Ok(host.info().settings.game().class(&name).is_some()
                    && find_class(host, &name).is_ok())
            })
        });
        methods.add_function("is_a", |lua, (class, ancestor): (String, String)| {
            host::with(lua, |host| Ok(find_class(host, &class)?.is_a(&ancestor)))
        });
        methods.add_meta_function(MetaMethod::Index, |_, (_, name): (Value, String)| {
            Err::<(), _>(fail(format!("game has no {name}{}", did_you_mean(&name, NAMES))))
        });
    }
}

pub fn find_class(host: &mut dyn Host, name: &str) -> Result<Arc<Class>, String> {
    let class =
        host.info().settings.packages.catalog.class(name).map_err(|error| error.to_string())?;
    host.note_use_of(GamePart::Class(class.path.clone()));
    Ok(class)
}

fn table(lua: &Lua, name: String) -> mlua::Result<Vec<Value>> {
    let wanted = strip_suffix(&name, ".bin").unwrap_or(&name);
    let (name, catalog) = host::with(lua, |host| {
        let catalog = host.info().settings.packages.catalog.clone();
        let names = || catalog.description.tables.keys().map(String::as_str);
        let name = names().find(|it| same(it, wanted));
        let name = name
            .ok_or_else(|| {
                format!("the game has no table {wanted}{}", did_you_mean(wanted, names()))
            })?
            .to_owned();
        host.note_use_of(GamePart::Table(name.clone()));
        Ok((name, catalog))
    })?;
    let table = &catalog.description.tables[&name];
    host::spend(lua, u32::try_from(table.rows.len()).unwrap_or(u32::MAX))?;
    let row = |cells: &Vec<_>| {
        let cells = table
            .columns
            .iter()
            .zip(cells)
            .map(|(column, cell)| Ok((column.name.as_str(), from_literal(lua, cell)?)));
        record(lua, cells.collect::<mlua::Result<Vec<_>>>()?)
    };
    table.rows.iter().map(row).collect()
}
