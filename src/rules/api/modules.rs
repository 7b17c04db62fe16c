//! `require`, which runs a script of the folder `lib` once in each state.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{AppDataRefMut, Lua, Value};

use crate::base::text::{did_you_mean, strip_suffix};
use crate::rules::sandbox::{self, Memory};
use crate::rules::scene::{self, fail};
use crate::rules::script::Script;
use crate::settings::rules::ScriptKind;

const STEPS_PER_LOAD: u32 = 200;
/// Each module that is being loaded takes a good part of a thread's stack.
const MAX_DEPTH: usize = 16;

struct Modules {
    scripts: Arc<[Script]>,
    /// What each has returned, by its position among the scripts. `None` while it is being loaded.
    loaded: BTreeMap<usize, Option<Value>>,
}

pub fn install(lua: &Lua, scripts: Arc<[Script]>) -> mlua::Result<()> {
    lua.set_app_data(Modules { scripts, loaded: BTreeMap::new() });
    lua.globals().set("require", lua.create_function(require)?)
}

fn modules(lua: &Lua) -> AppDataRefMut<'_, Modules> {
    lua.app_data_mut().expect("it is set before the first script is loaded")
}

fn require(lua: &Lua, name: String) -> mlua::Result<Value> {
    let scripts = modules(lua).scripts.clone();
    let position = find(&scripts, &name).map_err(fail)?;
    let script = &scripts[position];
    match modules(lua).loaded.get(&position) {
        Some(Some(value)) => return Ok(value.clone()),
        Some(None) => {
            return Err(fail(format!(
                "{} requires itself, maybe through other modules",
                script.path
            )));
        }
        None => {}
    }
    if modules(lua).loaded.values().filter(|value| value.is_none()).count() >= MAX_DEPTH {
        return Err(fail(format!("modules can require each other {MAX_DEPTH} deep")));
    }
    scene::spend(lua, STEPS_PER_LOAD)?;
    let memory = lua.app_data_ref::<Rc<Memory>>().expect("the sandbox has set it").clone();
    let top_level = sandbox::load_script(lua, &memory, &script.path, &script.bytecode)?;
    modules(lua).loaded.insert(position, None);
    let returned = top_level.call::<Value>(());
    match &returned {
        Ok(value) => modules(lua).loaded.insert(position, Some(value.clone())),
        Err(_) => modules(lua).loaded.remove(&position),
    };
    returned
}

/// Modules lie only in `lib`, so the way there may be written as an editor wants it, or left out.
fn find(scripts: &[Script], name: &str) -> Result<usize, String> {
    let lower = name.to_lowercase();
    let parts = lower.split('/').skip_while(|part| [".", ".."].contains(part));
    let path = parts.collect::<Vec<_>>().join("/");
    let wanted = path.strip_prefix("lib/").unwrap_or(&path);
    let wanted = strip_suffix(wanted, ".luau").unwrap_or(wanted);
    let modules = scripts.iter().enumerate().filter(|(_, script)| script.is(ScriptKind::Module));
    let names = modules.filter_map(|(position, script)| {
        Some((position, strip_suffix(script.path.strip_prefix("lib/")?, ".luau")?))
    });
    let found = names.clone().find(|(_, known)| *known == wanted);
    found.map(|(position, _)| position).ok_or_else(|| {
        let hint = did_you_mean(wanted, names.map(|(_, known)| known));
        format!("require takes a script of the rules' folder `lib`, and there is no lib/{wanted}.luau{hint}")
    })
}
