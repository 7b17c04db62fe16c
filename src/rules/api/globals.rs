//! The global `furyd`, with which scripts ask to be called, and `print`.

use std::sync::Arc;

use mlua::{
    Function, Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value, Variadic,
};

use super::actor::FieldCache;
use super::game::{Game, find_class, find_function};
use super::the_match::TheMatch;
use super::{declarations, definitions, modules, own_events};
use crate::base::text::{did_you_mean, list, names};
use crate::rules::event::EVENT_NAMES;
use crate::rules::handlers::{Handlers, Hook, Task, Trigger};
use crate::rules::objects::{self, Objects, kind_of};
use crate::rules::scene::{self, fail};
use crate::rules::script::Script;
use crate::rules::values::{Span, from_literal};
use crate::rules::{RuleSet, Scene, ScriptOutput};
use crate::settings::profile::RpcHandler;
use crate::ue3::schema::Direction;

const NAMES: [&str; 20] = [
    "on_emit",
    "on",
    "before",
    "emit",
    "find_ability",
    "on_call",
    "on_command",
    "after",
    "every",
    "wait",
    "play",
    "ability",
    "item",
    "limit_loadout",
    "setting",
    "lower",
    "mirror",
    "relay",
    "follow",
    "use_on_call",
];
const MAX_PREFIX_BYTES: usize = 64;
const STEPS_A_PRINT: u32 = 200;
const STEPS_A_TIMER: u32 = 50;

struct Furyd {
    wait: Function,
}

/// What scripts have in `once/` as in a match: `game` and `require`.
pub(in crate::rules) fn install_common(lua: &Lua, scripts: Arc<[Script]>) -> mlua::Result<()> {
    Objects::install(lua)?;
    modules::install(lua, scripts)?;
    lua.globals().set("game", Game)
}

pub fn install(lua: &Lua, wait: Function, set: Arc<RuleSet>) -> mlua::Result<()> {
    install_common(lua, set.scripts.clone())?;
    lua.set_app_data(Handlers::default());
    lua.set_app_data(FieldCache::default());
    lua.set_app_data(set);
    let globals = lua.globals();
    globals.set("furyd", Furyd { wait })?;
    globals.set("match", TheMatch)?;
    globals.set("print", lua.create_function(print)?)
}

impl UserData for Furyd {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("wait", |_, this| Ok(this.wait.clone()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("on", on);
        methods.add_function("on_call", on_call);
        methods.add_function("before", before);
        methods.add_function("on_emit", own_events::on_emit);
        methods.add_function("emit", own_events::emit);
        methods.add_function("find_ability", find_ability);
        methods.add_function("on_command", |lua, (prefix, function): (String, Function)| {
            if !(1..=MAX_PREFIX_BYTES).contains(&prefix.len()) {
                return Err(fail(format!(
                    "a command needs a prefix of 1 to {MAX_PREFIX_BYTES} bytes, such as \"!\""
                )));
            }
            Handlers::of(lua)
                .add(format!("the command {prefix:?}"), Trigger::Command { prefix }, function)
                .map_err(fail)
        });
        methods.add_function("after", |lua, (span, function): (Span, Function)| {
            start_timer(lua, span, Task::Once(function))
        });
        methods.add_function("every", |lua, (span, function): (Span, Function)| {
            start_timer(lua, span, Task::Every(function, span.0))
        });
        methods.add_function("play", play);
        methods.add_function("mirror", declarations::mirror);
        methods.add_function("relay", declarations::relay);
        methods.add_function("follow", declarations::follow);
        methods.add_function("use_on_call", declarations::use_on_call);
        methods.add_function("ability", |lua, (name, numbers): (String, Table)| {
            let ability = definitions::ability(name, numbers)?;
            scene::with(lua, |scene| scene.sim.rulebook.define_ability(ability))
        });
        methods.add_function("item", |lua, (name, numbers): (String, Table)| {
            let item = definitions::item(numbers)?;
            scene::with(lua, |scene| scene.sim.rulebook.define_item(name, item))
        });
        methods.add_function("limit_loadout", |_, ()| {
            Err::<(), _>(fail(
                "the lobby must know a loadout's limits, so set them in a script in once/",
            ))
        });
        methods.add_function("lower", |_, text: String| Ok(text.to_lowercase()));
        methods.add_function("setting", |lua, name: String| {
            from_literal(
                lua,
                &scene::with(lua, |scene| match scene.entry.settings.get(&name) {
                    Some(own) => Ok(own.clone()),
                    None => scene.sim.rulebook.combat().setting(&name).cloned(),
                })?,
            )
        });
        methods.add_meta_function(MetaMethod::Index, |_, (_, name): (Value, String)| {
            Err::<(), _>(fail(format!("furyd has no {name}{}", did_you_mean(&name, NAMES))))
        });
    }
}

fn on(lua: &Lua, (name, function): (String, Function)) -> mlua::Result<()> {
    let known = EVENT_NAMES.into_iter().find(|known| *known == name).ok_or_else(|| {
        let hint = if name.contains('.') {
            "; for a script's own event, use furyd.on_emit".into()
        } else {
            did_you_mean(&name, EVENT_NAMES)
        };
        fail(format!("there is no event {name}{hint}"))
    })?;
    Handlers::of(lua).add(name, Trigger::Event(known), function).map_err(fail)
}

fn before(lua: &Lua, (name, function): (String, Function)) -> mlua::Result<()> {
    let hook = Hook::ALL.into_iter().find(|hook| hook.word() == name).ok_or_else(|| {
        fail(format!(
            "there is no hook before {name}; there are: {}",
            list(Hook::ALL.map(Hook::word))
        ))
    })?;
    Handlers::of(lua).add(format!("before {name}"), Trigger::Hook(hook), function).map_err(fail)
}

/// Nil, and no error, if there is none: a client may name any.
fn find_ability(lua: &Lua, wanted: Value) -> mlua::Result<Value> {
    let found = scene::with(lua, |Scene { sim, .. }| match &wanted {
        Value::String(name) => Ok(sim.rulebook.find(&name.to_string_lossy())),
        Value::Integer(number) => Ok(sim.rulebook.find_by_number(*number)),
        Value::Number(_) => Ok(None),
        other => Err(format!("expected an ability's name or its id, and got {}", kind_of(other))),
    })?;
    objects::ability(lua, found)
}

fn on_call(lua: &Lua, (path, function): (String, Function)) -> mlua::Result<()> {
    let trigger = scene::with(lua, |scene| {
        let (class, handle, called) = find_function(scene, &path)?;
        let name = &called.name;
        if matches!(
            scene.settings().profile.handler_for(name),
            Some(RpcHandler::Move { .. } | RpcHandler::OldMove)
        ) {
            return Err(format!(
                "{name} is a move, and scripts hear of none; read fighter.location"
            ));
        }
        if called.to == Direction::Client {
            return Err(format!("{name} goes to the client, so no client calls it"));
        }
        Ok(Trigger::Call { class: class.path.clone(), handle })
    })?;
    Handlers::of(lua).add(path, trigger, function).map_err(fail)
}

/// Returns the function that cancels it.
fn start_timer(lua: &Lua, Span(after): Span, task: Task) -> mlua::Result<Function> {
    scene::spend(lua, STEPS_A_TIMER)?;
    let now = scene::borrow(|scene| scene.sim.now)?;
    let id = Handlers::of(lua).start_timer(now, after, task).map_err(fail)?;
    lua.create_function(move |lua, ()| {
        Handlers::of(lua).cancel(id);
        scene::spend(lua, STEPS_A_TIMER)
    })
}

fn play(lua: &Lua, (class, mode): (String, String)) -> mlua::Result<()> {
    lua.app_data_ref::<Arc<RuleSet>>().map_or(Ok(()), |set| set.check_mode(&mode)).map_err(fail)?;
    let is_this_match = scene::with(lua, |scene| {
        find_class(scene, &class).map(|_| names(&scene.mirror.venue().mode.path, &class))
    })?;
    let mut handlers = Handlers::of(lua);
    if !handlers.is_starting || handlers.mode.is_some() {
        return Err(fail("furyd.play belongs at the top level of a script outside modes/"));
    }
    if is_this_match {
        handlers.mode_by_script = Some(mode);
    }
    Ok(())
}

fn print(lua: &Lua, values: Variadic<Value>) -> mlua::Result<()> {
    scene::spend(lua, STEPS_A_PRINT)?;
    let line = definitions::printed_line(&values)?;
    scene::borrow(|scene| scene.put_out(ScriptOutput::Print(line)))
}
