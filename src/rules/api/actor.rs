//! An actor in Luau. It has the game's net fields and nothing else, so no name of ours can hide one.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use mlua::{
    Function, Lua, LuaString, MetaMethod, UserData, UserDataFields, UserDataMethods, Value,
    Variadic,
};

use crate::mirror::{PropertyPart, Receivers, properties};
use crate::rules::objects::ActorRef;
use crate::rules::scene::{self, fail};
use crate::rules::values::{from_game, to_game};
use crate::rules::{GamePart, Scene};
use crate::ue3::schema::{Class, Field, Handle};
use crate::world::{ActorId, Call};

/// A script can spell one name in many ways, as letter case does not count.
const MAX_CACHED_NAMES: usize = 1024;
const MAX_CACHED_NAME_BYTES: usize = 128;
const STEPS_A_RECEIVER: u32 = 5;

#[derive(Clone, Debug)]
enum Resolved {
    Property(Rc<PropertyPart>),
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
            scene::with(lua, |scene| {
                let actor = scene.mirror.world().get(this.0);
                Ok(actor.map_or("a destroyed actor".into(), |it| {
                    format!("{} {}", it.class.path, it.number)
                }))
            })
        });
    }
}

pub fn class_of(scene: &Scene, actor: ActorId) -> Result<Arc<Class>, String> {
    let gone = || {
        "this actor has been destroyed; match:exists(actor) tells whether one is still there".into()
    };
    scene.mirror.world().get(actor).map(|it| it.class.clone()).ok_or_else(gone)
}

fn get(lua: &Lua, actor: ActorId, name: &str) -> mlua::Result<Value> {
    let class = scene::with(lua, |scene| class_of(scene, actor))?;
    let part = match resolve(lua, &class, name)? {
        Resolved::Function(function) => return Ok(Value::Function(function)),
        Resolved::Property(part) => part,
    };
    let value = scene::borrow(|Scene { mirror, sim, .. }| {
        mirror.catch_up(sim, actor);
        properties::read_part(mirror, sim, actor, &part).unwrap_or_default()
    })?;
    from_game(lua, &value, &part.member)
}

fn set(lua: &Lua, actor: ActorId, name: &str, value: &Value) -> mlua::Result<()> {
    let class = scene::with(lua, |scene| class_of(scene, actor))?;
    let Resolved::Property(part) = resolve(lua, &class, name)? else {
        return Err(fail(class.describe_missing(name)));
    };
    scene::with(lua, |scene| {
        let value = to_game(value, &part.member, scene)?;
        let change = properties::check(&scene.mirror, actor, &part, value)?;
        Ok(scene.footprint.write(&mut scene.mirror, &mut scene.sim, actor, change)?)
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
        None => {
            Resolved::Property(Rc::new(scene::with(lua, |scene| find_part(scene, class, name))?))
        }
    };
    let mut cache = cache();
    let names = cache.0.entry(class.path.clone()).or_default();
    if names.len() < MAX_CACHED_NAMES && name.len() <= MAX_CACHED_NAME_BYTES {
        names.insert(name.into(), resolved.clone());
    }
    Ok(resolved)
}

/// `text` is written as in `Pools[POOL_Health].Now`.
pub fn find_part(scene: &mut Scene, class: &Class, text: &str) -> Result<PropertyPart, String> {
    let settings = scene.mirror.venue().settings.clone();
    let mut note_enum = |name: &str| scene.note_use_of(GamePart::Enum(name.into()));
    PropertyPart::parse(text, class, settings.game(), &mut note_enum)
}

/// As in the engine, a call on an actor that has an owner goes to that owner alone.
fn method(lua: &Lua, class: &Class, handle: Handle) -> mlua::Result<Function> {
    let (path, name) = (class.path.clone(), class.field(handle).map_or("", Field::name).to_owned());
    lua.create_function(move |lua, (this, arguments): (Value, Variadic<Value>)| {
        let lacks_colon = || format!("a call is written with a colon, as in actor:{name}(...)");
        let ActorRef(actor) = ActorRef::of(&this).ok_or_else(|| fail(lacks_colon()))?;
        let owner = scene::with(lua, |scene| {
            let is_own = class_of(scene, actor)?.path == path;
            let own = scene.mirror.world().get(actor).filter(|_| is_own);
            own.map(|actor| actor.owner).ok_or_else(lacks_colon)
        })?;
        send(lua, actor, handle, &arguments, owner.map_or(Receivers::All, Receivers::One))
    })
}

pub fn call_by_name(
    lua: &Lua,
    (ActorRef(actor), name, arguments): (ActorRef, String, Variadic<Value>),
    to: Receivers,
) -> mlua::Result<()> {
    let handle = scene::with(lua, |scene| {
        let class = class_of(scene, actor)?;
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
    let receivers = scene::with(lua, |scene| {
        let class = class_of(scene, actor)?;
        let function = class.function_at(handle).ok_or("it is no function")?;
        function.check_call_to_client(arguments.len())?;
        let arguments =
            arguments.iter().zip(&function.parameters).map(|(value, it)| to_game(value, it, scene));
        let arguments = arguments
            .collect::<Result<_, _>>()
            .map_err(|problem| format!("{}: {problem}", function.name))?;
        scene.mirror.call(Call { actor, handle, arguments }, to).map_err(|error| error.to_string())
    })?;
    scene::spend(lua, STEPS_A_RECEIVER * receivers as u32)
}
