//! Runs the scripts in `once/`, which define the abilities and items that all matches share.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, MetaMethod, Table, UserData, UserDataMethods, Value, Variadic};

use super::api::{self, definitions};
use super::budget::Budget;
use super::error::Place;
use super::scene::{self, fail};
use super::script::Script;
use super::values::{from_literal, to_plain_within};
use super::{ScriptError, sandbox};
use crate::settings::combat::{Combat, MAX_ABILITIES};
use crate::settings::rules::ScriptKind;
use crate::ue3::schema::Catalog;

const MAX_PRINTED_LINES: usize = 100;
/// A limit may name every ability, with a cost for each.
const MAX_VALUES_PER_LIMIT: usize = 2 * MAX_ABILITIES + 8;
const STEPS_PER_DEFINITION: u32 = 20;

pub(super) struct Loaded {
    pub combat: Combat,
    pub printed: Vec<String>,
}

/// Any error refuses the rules as a whole, as half of a game's abilities are of no use.
pub(super) fn run(
    scripts: &Arc<[Script]>,
    combat: Combat,
    catalog: &Arc<Catalog>,
) -> Result<Loaded, String> {
    let loaded = Loaded { combat, printed: Vec::new() };
    let mut to_run = scripts.iter().filter(|script| script.is(ScriptKind::Once)).peekable();
    if to_run.peek().is_none() {
        return Ok(loaded);
    }
    let budget = Rc::new(Budget::for_loading());
    let opened = sandbox::open(&budget, 0, |lua, _| {
        api::install_common(lua, scripts.clone())?;
        lua.set_app_data(catalog.clone());
        lua.set_app_data(loaded);
        lua.globals().set("furyd", Furyd)?;
        lua.globals().set("match", NoMatch)?;
        lua.globals().set("print", lua.create_function(print)?)
    });
    let (lua, memory) = opened.map_err(|error| error.to_string())?;
    memory.begin(&lua).map_err(|error| error.to_string())?;
    for script in to_run {
        budget.begin_tick();
        budget.begin_run();
        let top_level = sandbox::load_script(&lua, &memory, &script.path, &script.bytecode);
        let outcome = top_level.and_then(|top_level| top_level.call::<()>(()));
        // A script that has caught its stop has not run to its end either.
        let outcome =
            outcome.and_then(|()| budget.overrun().map_or(Ok(()), |overrun| Err(fail(overrun))));
        let place = Place { file: script.path.clone(), line: 1 };
        let paths = scripts.iter().map(|script| script.path.as_str());
        outcome.map_err(|error| ScriptError::of(&error, paths, &place).to_string())?;
    }
    Ok(lua.remove_app_data().expect("it was set as the state was opened"))
}

fn with_loaded<R>(
    lua: &Lua,
    act: impl FnOnce(&mut Loaded) -> Result<R, String>,
) -> mlua::Result<R> {
    scene::spend(lua, STEPS_PER_DEFINITION)?;
    act(&mut lua.app_data_mut().expect("it was set as the state was opened")).map_err(fail)
}

fn print(lua: &Lua, values: Variadic<Value>) -> mlua::Result<()> {
    let line = definitions::printed_line(&values)?;
    with_loaded(lua, |Loaded { printed, .. }| {
        printed.extend((printed.len() < MAX_PRINTED_LINES).then_some(line));
        Ok(())
    })
}

struct Furyd;

impl UserData for Furyd {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("ability", |lua, (name, numbers): (String, Table)| {
            let ability = definitions::ability(name, numbers)?;
            with_loaded(lua, |loaded| loaded.combat.define(ability))
        });
        methods.add_function("item", |lua, (name, numbers): (String, Table)| {
            let item = definitions::item(numbers)?;
            with_loaded(lua, |loaded| loaded.combat.define_item(name, item))
        });
        methods.add_function("limit_loadout", |lua, (name, limit): (String, Table)| {
            let limit = to_plain_within(Value::Table(limit), MAX_VALUES_PER_LIMIT)?;
            with_loaded(lua, |loaded| {
                loaded.combat.loadout_limits.insert(name, limit);
                Ok(())
            })
        });
        methods.add_function("setting", |lua, name: String| {
            from_literal(lua, &with_loaded(lua, |loaded| loaded.combat.setting(&name).cloned())?)
        });
        methods.add_meta_function(MetaMethod::Index, |_, (_, name): (Value, String)| {
            let has = "furyd.ability, furyd.item, furyd.limit_loadout and furyd.setting";
            Err::<(), _>(fail(format!("a script in once/ has no furyd.{name}; it has {has}")))
        });
    }
}

struct NoMatch;

impl UserData for NoMatch {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        for access in [MetaMethod::Index, MetaMethod::NewIndex] {
            methods.add_meta_function(access, |_, ()| {
                Err::<(), _>(fail(
                    "a script in once/ runs before there is any match; move this to an adapter",
                ))
            });
        }
    }
}
