//! An actor in Luau. It has the game's net fields and nothing else, so no name of ours can hide one.

use std::sync::Arc;

use foldhash::HashMap;
use mlua::{
    Function, Lua, LuaString, MetaMethod, UserData, UserDataFields, UserDataMethods, Value,
    Variadic,
};

use crate::rules::host::{self, fail};
use crate::rules::objects::ActorRef;
use crate::rules::values::{element_from_game, element_to_game, from_game, to_game};
use crate::rules::{Host, Receivers};
use crate::ue3::schema::{Class, Field, Handle};
use crate::world::{ActorId, Call};

/// A script can spell one name in many ways, as letter case does not count.
const MAX_CACHED_NAMES: usize = 1024;
const MAX_CACHED_NAME_BYTES: usize = 128;
const STEPS_A_RECEIVER: u32 = 5;

#[derive(Clone, Debug)]
enum Resolved {
    Property { handle: Handle, element: Option<u16> },
    Function(Function),
}

/// By class and by name as it was written.
#[derive(Debug, Default)]
pub struct FieldCache(HashMap<String, HashMap<String, Resolved>>);

impl UserData for ActorRef {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Actor");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, name: LuaString| {
            get(lua, this.0, &name.to_str()?)
        });
        methods.add_meta_method(
            MetaMethod::NewIndex,
            |lua, this, (name, value): (LuaString, Value)| {
                set(lua, this.0, &name.to_str()?, &value)
            },
        );
        methods.add_meta_method(MetaMethod::ToString, |lua, this, ()| {
            host::with(lua, |host| {
                let actor = host.info().world.get(this.0);
                Ok(actor.map_or("a destroyed actor".into(), |it| {
                    format!("{} {}", it.class.path, it.number)
                }))
            })
        });
    }
}

pub fn class_of(host: &dyn Host, actor: ActorId) -> Result<Arc<Class>, String> {
    let gone = || {
        "this actor has been destroyed; match:exists(actor) tells whether one is still there".into()
    };
    host.info().world.get(actor).map(|it| it.class.clone()).ok_or_else(gone)
}

fn get(lua: &Lua, actor: ActorId, name: &str) -> mlua::Result<Value> {
    let class = host::with(lua, |host| class_of(host, actor))?;
    let (handle, element) = match resolve(lua, &class, name)? {
        Resolved::Function(function) => return Ok(Value::Function(function)),
        Resolved::Property { handle, element } => (handle, element),
    };
    let (member, value) = (
        class.property_at(handle).ok_or_else(|| fail(name))?,
        host::borrow(|host| host.get(actor, handle))?,
    );
    match element {
        Some(element) if member.count > 1 => {
            element_from_game(lua, value.item(element.into()), &member.coding)
        }
        _ => from_game(lua, &value, member),
    }
}

fn set(lua: &Lua, actor: ActorId, name: &str, value: &Value) -> mlua::Result<()> {
    let class = host::with(lua, |host| class_of(host, actor))?;
    let Resolved::Property { handle, element } = resolve(lua, &class, name)? else {
        return Err(fail(class.describe_missing(name)));
    };
    host::with(lua, |host| {
        let member = class.property_at(handle).ok_or(name)?;
        let value = match element {
            Some(_) => element_to_game(value, &member.coding, host)
                .map_err(|problem| format!("{name}: {problem}"))?,
            None => to_game(value, member, host)?,
        };
        host.set(actor, handle, element, &value)
    })
}

fn resolve(lua: &Lua, class: &Class, name: &str) -> mlua::Result<Resolved> {
    let cache =
        || lua.app_data_mut::<FieldCache>().expect("it is set before the first script is loaded");
    if let Some(resolved) = cache().0.get(&class.path).and_then(|names| names.get(name)) {
        return Ok(resolved.clone());
    }
    let resolved = match class.function(name) {
        Some((handle, _)) => Resolved::Function(method(lua, class, handle)?),
        None => class
            .property_or_element(name)
            .map(|(handle, _, element)| Resolved::Property { handle, element })
            .map_err(fail)?,
    };
    let mut cache = cache();
    let names = cache.0.entry(class.path.clone()).or_default();
    if names.len() < MAX_CACHED_NAMES && name.len() <= MAX_CACHED_NAME_BYTES {
        names.insert(name.into(), resolved.clone());
    }
    Ok(resolved)
}

/// As in the engine, a call on an actor that has an owner goes to that owner alone.
fn method(lua: &Lua, class: &Class, handle: Handle) -> mlua::Result<Function> {
    let (path, name) = (class.path.clone(), class.field(handle).map_or("", Field::name).to_owned());
    lua.create_function(move |lua, (this, arguments): (Value, Variadic<Value>)| {
        let lacks_colon = || format!("a call is written with a colon, as in actor:{name}(...)");
        let ActorRef(actor) = ActorRef::of(&this).ok_or_else(|| fail(lacks_colon()))?;
        let owner = host::with(lua, |host| {
            let is_own = class_of(host, actor)?.path == path;
            host.info()
                .world
                .get(actor)
                .filter(|_| is_own)
                .map(|it| it.owner)
                .ok_or_else(lacks_colon)
        })?;
        send(lua, actor, handle, &arguments, owner.map_or(Receivers::All, Receivers::One))
    })
}

pub fn call_by_name(
    lua: &Lua,
    (ActorRef(actor), name, arguments): (ActorRef, String, Variadic<Value>),
    to: Receivers,
) -> mlua::Result<()> {
    let handle = host::with(lua, |host| {
        let class = class_of(host, actor)?;
        class.function(&name).map(|(handle, _)| handle).ok_or_else(|| class.describe_missing(&name))
    })?;
    send(lua, actor, handle, &arguments, to)
}

fn send(
    lua: &Lua,
    actor: ActorId,
    handle: Handle,
    arguments: &[Value],
    to: Receivers,
) -> mlua::Result<()> {
    let receivers = host::with(lua, |host| {
        let class = class_of(host, actor)?;
        let function = class.function_at(handle).ok_or("it is no function")?;
        function.check_call_to_client(arguments.len())?;
        let arguments =
            arguments.iter().zip(&function.parameters).map(|(value, it)| to_game(value, it, host));
        let arguments = arguments
            .collect::<Result<_, _>>()
            .map_err(|problem| format!("{}: {problem}", function.name))?;
        host.call(Call { actor, handle, arguments }, to)
    })?;
    host::spend(lua, STEPS_A_RECEIVER * receivers as u32)
}
