//! A Luau state with no files, network or clock, and with limits on time and memory.

use std::rc::Rc;
use std::sync::LazyLock;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::state::{GcIncParams, GcMode};
use mlua::{Function, Lua, LuaOptions, StdLib, Table, VmState};

use super::budget::{Budget, TOO_LONG};
use super::error::SANDBOX_SCRIPT;

pub const MEMORY_BYTES: usize = 8 << 20;
/// Luau's own are 200 each, with which a duel has a third more memory resident.
const GC_GOAL_PERCENT: i32 = 125;
const GC_SPEED_PERCENT: i32 = 400;

/// These load code, or show what differs between a match and its replay.
const REMOVED: [&str; 8] = [
    "require",
    "loadstring",
    "getfenv",
    "setfenv",
    "collectgarbage",
    "gcinfo",
    "newproxy",
    "coroutine",
];

/// `add_api` is given the function that suspends a script.
pub fn open(
    budget: &Rc<Budget>,
    seed: i32,
    add_api: impl FnOnce(&Lua, Function) -> mlua::Result<()>,
) -> mlua::Result<Lua> {
    static BOUNDS: LazyLock<Vec<u8>> = LazyLock::new(|| {
        Compiler::new()
            .compile(include_str!("sandbox.luau"))
            .expect("the sandbox's own script compiles")
    });
    let libraries = StdLib::TABLE
        | StdLib::STRING
        | StdLib::UTF8
        | StdLib::BIT
        | StdLib::MATH
        | StdLib::VECTOR
        | StdLib::COROUTINE;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let globals = lua.globals();
    load(&lua, SANDBOX_SCRIPT, &BOUNDS)?.call::<()>(())?;
    globals.get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(seed)?;
    add_api(&lua, globals.get::<Table>("coroutine")?.get("yield")?)?;
    REMOVED.into_iter().try_for_each(|name| globals.raw_remove(name))?;
    lua.sandbox(true)?;
    lua.globals().set_readonly(true);
    lua.set_memory_limit(MEMORY_BYTES)?;
    let collector = GcIncParams::default().goal(GC_GOAL_PERCENT).step_multiplier(GC_SPEED_PERCENT);
    lua.gc_set_mode(GcMode::Incremental(collector));
    lua.set_app_data(budget.clone());
    let budget = budget.clone();
    lua.set_interrupt(move |lua| {
        budget.spend(1).map(|()| VmState::Continue).map_err(|_| with_traceback(lua))
    });
    Ok(lua)
}

/// An error in an interrupt is given none by itself.
fn with_traceback(lua: &Lua) -> mlua::Error {
    let traceback = lua.traceback(Some(TOO_LONG), 0).map(|text| text.to_string_lossy());
    mlua::Error::runtime(traceback.unwrap_or_else(|_| TOO_LONG.into()))
}

/// Each script has globals of its own, so none can break another by reusing a name.
pub fn load(lua: &Lua, name: &str, bytecode: &[u8]) -> mlua::Result<Function> {
    let globals = lua.create_table()?;
    globals.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
    globals.set_safeenv(true);
    lua.load(bytecode)
        .set_name(format!("={name}"))
        .set_mode(ChunkMode::Binary)
        .set_environment(globals)
        .into_function()
}

/// After a script has run out of memory. What it has put in shared tables cannot be freed, so the
/// others get some more.
pub fn recover_memory(lua: &Lua) -> mlua::Result<()> {
    lua.set_memory_limit(2 * MEMORY_BYTES)?;
    lua.gc_collect()?;
    let wanted = lua.used_memory() + MEMORY_BYTES / 4;
    lua.set_memory_limit(wanted.clamp(MEMORY_BYTES, 2 * MEMORY_BYTES)).map(drop)
}
