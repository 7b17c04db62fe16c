//! The global `game`: what the install contains.

use std::sync::Arc;

use mlua::{Lua, MetaMethod, UserData, UserDataMethods, Value};

use super::tables::GameTable;
use crate::base::text::did_you_mean;
use crate::rules::scene::{self, fail};
use crate::rules::{GamePart, Scene};
use crate::ue3::schema::{Catalog, Class, Function, Handle};

const NAMES: [&str; 6] = ["table", "row", "row_at", "row_count", "has_class", "is_a"];

pub struct Game;

impl UserData for Game {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        let open = |lua: &Lua, name: String| GameTable::open(catalog(lua)?, &name);
        methods.add_function("table", move |lua, name| open(lua, name)?.rows(lua));
        methods.add_function("row", move |lua, (name, key)| open(lua, name)?.row_by_key(lua, key));
        methods.add_function("row_at", move |lua, (name, number)| {
            open(lua, name)?.row_at(lua, number)
        });
        methods.add_function("row_count", move |lua, name| Ok(open(lua, name)?.row_count()));
        methods.add_function("has_class", |lua, name: String| {
            let catalog = catalog(lua)?;
            Ok(catalog.description.class(&name).is_some() && class(&catalog, &name).is_ok())
        });
        methods.add_function("is_a", |lua, (name, ancestor): (String, String)| {
            Ok(class(&*catalog(lua)?, &name)?.is_a(&ancestor))
        });
        methods.add_meta_function(MetaMethod::Index, |_, (_, name): (Value, String)| {
            Err::<(), _>(fail(format!("game has no {name}{}", did_you_mean(&name, NAMES))))
        });
    }
}

/// The state of the scripts in `once/` has the catalog itself, as it has no match.
fn catalog(lua: &Lua) -> mlua::Result<Arc<Catalog>> {
    let own = lua.app_data_ref::<Arc<Catalog>>().map(|catalog| catalog.clone());
    own.map_or_else(|| scene::with(lua, |scene| Ok(scene.settings().packages.catalog.clone())), Ok)
}

fn class(catalog: &Catalog, name: &str) -> mlua::Result<Arc<Class>> {
    let class = catalog.class(name).map_err(fail)?;
    // Outside a match there is no recording that would need it.
    let _ = scene::borrow(|scene| scene.note_use_of(GamePart::Class(class.path.clone())));
    Ok(class)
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
