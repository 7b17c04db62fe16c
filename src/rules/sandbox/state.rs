//! Opens a state, and loads scripts into it.

use std::rc::Rc;
use std::sync::LazyLock;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, LuaOptions, StdLib, Table, Value, VmState};

use super::key_order;
use super::memory::Memory;
use crate::rules::budget::{Budget, Overrun};
use crate::rules::error::SANDBOX_SCRIPT;
use crate::rules::scene;

/// These load code, or show what differs between a match and its replay.
const REMOVED: [&str; 7] =
    ["loadstring", "getfenv", "setfenv", "collectgarbage", "gcinfo", "newproxy", "coroutine"];

pub fn compiler() -> Compiler {
    // Luau would otherwise read `match.phase` once, as it loads the script, and would set a
    // metatable without asking the function that `library.luau` provides.
    Compiler::new().add_mutable_global("match").add_disabled_builtin("setmetatable")
}

/// `add_api` is given the function that suspends a script. Call [`Memory::begin`] before one runs.
pub fn open(
    budget: &Rc<Budget>,
    seed: i32,
    add_api: impl FnOnce(&Lua, Function) -> mlua::Result<()>,
) -> mlua::Result<(Lua, Rc<Memory>)> {
    let libraries = StdLib::TABLE
        | StdLib::STRING
        | StdLib::UTF8
        | StdLib::BIT
        | StdLib::MATH
        | StdLib::VECTOR
        | StdLib::COROUTINE;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let globals = lua.globals();
    globals.get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(seed)?;
    add_api(&lua, globals.get::<Table>("coroutine")?.get("yield")?)?;
    let memory = Rc::new(Memory::new(replace_library(&lua)?));
    for name in REMOVED {
        globals.raw_remove(name)?;
    }
    lua.sandbox(true)?;
    lua.globals().set_readonly(true);
    lua.set_app_data(budget.clone());
    lua.set_app_data(memory.clone());
    let budget = budget.clone();
    let counted = memory.clone();
    lua.set_interrupt(move |lua| match counted.step(lua, &budget) {
        Ok(()) => Ok(VmState::Continue),
        Err(overrun) => Err(mlua::Error::runtime(budget.traceback_or(|| traceback(lua, overrun)))),
    });
    Ok((lua, memory))
}

/// Runs `library.luau`. Returns the table in which it notes the scripts' metatables.
fn replace_library(lua: &Lua) -> mlua::Result<Table> {
    static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let compiled = Compiler::new().compile(include_str!("library.luau"));
        compiled.expect("the sandbox's own script compiles")
    });
    let globals = lua.globals();
    let metatables = lua.create_table()?;
    metatables.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
    let helpers = lua.create_table()?;
    helpers
        .set("spend", lua.create_function(|lua, steps: f64| scene::spend(lua, steps as u32))?)?;
    helpers.set("sorted_keys", lua.create_function(key_order::sorted_keys)?)?;
    helpers.set("first_key", lua.create_function(key_order::first_key)?)?;
    helpers.set("has_own_iterator", lua.create_function(key_order::has_own_iterator)?)?;
    helpers.set("metatables", &metatables)?;
    helpers.set("print", globals.get::<Function>("print")?)?;
    let replacements: Table = load(lua, SANDBOX_SCRIPT, &LIBRARY)?.call(helpers)?;
    replacements.for_each(|name: Value, function: Function| globals.raw_set(name, function))?;
    Ok(metatables)
}

/// An error in an interrupt is given none by itself.
#[cold]
fn traceback(lua: &Lua, overrun: Overrun) -> String {
    let cause = overrun.to_string();
    let traceback = lua.traceback(Some(&cause), 0).map(|text| text.to_string_lossy());
    traceback.unwrap_or(cause)
}

/// Luau looks globals up as it loads a script, and so takes steps while its functions are half built.
pub fn load_script(
    lua: &Lua,
    memory: &Memory,
    name: &str,
    bytecode: &[u8],
) -> mlua::Result<Function> {
    memory.without_collecting(|| load(lua, name, bytecode))
}

/// Each script has globals of its own, so none can break another by reusing a name.
fn load(lua: &Lua, name: &str, bytecode: &[u8]) -> mlua::Result<Function> {
    let globals = lua.create_table()?;
    globals.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
    globals.set_safeenv(true);
    lua.load(bytecode)
        .set_name(format!("={name}"))
        .set_mode(ChunkMode::Binary)
        .set_environment(globals)
        .into_function()
}
