//! The global `game`: what the install contains.

use std::sync::Arc;

use mlua::{Lua, MetaMethod, UserData, UserDataMethods, Value};

use crate::base::text::{did_you_mean, same, strip_suffix};
use crate::rules::objects::record;
use crate::rules::scene::{self, fail};
use crate::rules::values::from_literal;
use crate::rules::{GamePart, Scene};
use crate::ue3::schema::{Class, Function, Handle};

const NAMES: [&str; 3] = ["table", "has_class", "is_a"];

pub struct Game;

impl UserData for Game {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("table", table);
        methods.add_function("has_class", |lua, name: String| {
            scene::with(lua, |scene| {
                Ok(scene.settings().game().class(&name).is_some()
                    && find_class(scene, &name).is_ok())
            })
        });
        methods.add_function("is_a", |lua, (class, ancestor): (String, String)| {
            scene::with(lua, |scene| Ok(find_class(scene, &class)?.is_a(&ancestor)))
        });
        methods.add_meta_function(MetaMethod::Index, |_, (_, name): (Value, String)| {
            Err::<(), _>(fail(format!("game has no {name}{}", did_you_mean(&name, NAMES))))
        });
    }
}

pub fn find_class(scene: &mut Scene, name: &str) -> Result<Arc<Class>, String> {
    let class = scene.settings().packages.catalog.class(name).map_err(|error| error.to_string())?;
    scene.note_use_of(GamePart::Class(class.path.clone()));
    Ok(class)
}

/// `path` is written as `Class.Function`.
pub fn find_function(
    scene: &mut Scene,
    path: &str,
) -> Result<(Arc<Class>, Handle, Function), String> {
    let lacks_class = || format!("{path} lacks its class; write it as \"Class.{path}\"");
    let (class, name) = path.rsplit_once('.').ok_or_else(lacks_class)?;
    let class = find_class(scene, class)?;
    let (handle, function) = class.function(name).ok_or_else(|| class.describe_missing(name))?;
    Ok((class.clone(), handle, function.clone()))
}

fn table(lua: &Lua, name: String) -> mlua::Result<Vec<Value>> {
    let wanted = strip_suffix(&name, ".bin").unwrap_or(&name);
    let (name, catalog) = scene::with(lua, |scene| {
        let catalog = scene.settings().packages.catalog.clone();
        let names = || catalog.description.tables.keys().map(String::as_str);
        let name = names().find(|it| same(it, wanted));
        let name = name
            .ok_or_else(|| {
                format!("the game has no table {wanted}{}", did_you_mean(wanted, names()))
            })?
            .to_owned();
        scene.note_use_of(GamePart::Table(name.clone()));
        Ok((name, catalog))
    })?;
    let table = &catalog.description.tables[&name];
    scene::spend(lua, u32::try_from(table.rows.len()).unwrap_or(u32::MAX))?;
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
