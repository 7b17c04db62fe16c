//! Turns Luau's values into the game's and back.

use std::time::Duration;

use mlua::{FromLua, IntoLua, Lua, LuaString, Table, Value};
use serde::de::DeserializeOwned;

use super::error::cause_of;
use super::objects::{self, ActorRef, kind_of};
use super::scene::{self, fail};
use super::{GamePart, Scene};
use crate::base::{Seconds, Vec3};
use crate::ue3::schema::{Literal, member_position};
use crate::ue3::wire::{Coding, Member, Reference};
use crate::world::WorldValue;

/// A table can hold one string many times over, and each copy would lie outside the scripts' memory
/// limit. No bunch holds a longer text, and no ability more values.
const MAX_TEXT_BYTES: usize = 8192;
const MAX_PLAIN_VALUES: usize = 500;
const MAX_PLAIN_DEPTH: usize = 8;
const BYTES_PER_CHAT_LINE: usize = 200;

/// A vector whose parts are all numbers.
#[derive(Clone, Copy, Debug)]
pub struct Location(pub Vec3);

impl FromLua for Location {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let Value::Vector(it) = value else {
            return Err(fail(format!(
                "expected a vector, as vector.create(x, y, z) makes, and got {}",
                kind_of(&value)
            )));
        };
        let location = Vec3::new(it.x(), it.y(), it.z());
        scene::with(lua, |scene| Ok(scene.mirror.venue().check_location(location)?))
            .map(|()| Self(location))
    }
}

impl IntoLua for Location {
    fn into_lua(self, _: &Lua) -> mlua::Result<Value> {
        Ok(Value::Vector(mlua::Vector::new(self.0.x, self.0.y, self.0.z)))
    }
}

/// What a script says in the chat.
#[derive(Clone, Debug)]
pub struct ChatText(pub String);

impl ChatText {
    /// No more lines than this are needed for it, unless its words are very long.
    pub fn lines(&self) -> u32 {
        1 + (self.0.len() / BYTES_PER_CHAT_LINE) as u32
    }
}

impl FromLua for ChatText {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let text = LuaString::from_lua(value, lua)?;
        if text.as_bytes().len() > MAX_TEXT_BYTES {
            return Err(fail(format!("a text of over {MAX_TEXT_BYTES} bytes is too long")));
        }
        // A script may well have cut a player's name in the middle of a letter.
        Ok(Self(text.to_string_lossy()))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Span(pub Duration);

impl FromLua for Span {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let seconds = f64::from_lua(value.clone(), lua).map_err(|_| {
            fail(format!("expected a number of seconds, and got {}", kind_of(&value)))
        })?;
        Seconds::try_from(seconds).map(|it| Self(it.0)).map_err(fail)
    }
}

/// Any whole number, as angles wrap.
#[derive(Clone, Copy, Debug)]
pub struct Yaw(pub u16);

impl FromLua for Yaw {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        f64::from_lua(value, lua).map(|yaw| Self(yaw as i64 as u16))
    }
}

/// For what is written in Luau as it is in `combat.ron`.
pub fn to_plain<T: DeserializeOwned>(value: Value) -> mlua::Result<T> {
    to_plain_within(value, MAX_PLAIN_VALUES)
}

/// Each key and each value counts against `values_left`.
pub fn to_plain_within<T: DeserializeOwned>(
    value: Value,
    mut values_left: usize,
) -> mlua::Result<T> {
    check_plain(&value, &mut values_left, 0).map_err(fail)?;
    serde_path_to_error::deserialize(mlua::serde::Deserializer::new(value)).map_err(|error| {
        let mut cause = cause_of(error.inner());
        for (name, words) in [
            ("u32", "a whole number from 0"),
            ("u8", "a whole number from 0 to 255"),
            ("i64", "a whole number"),
            ("i32", "a whole number"),
            ("f32", "a number"),
            ("f64", "a number"),
        ] {
            cause = cause.replace(&format!("expected {name}"), &format!("expected {words}"));
        }
        if cause.contains("untagged enum") || cause.starts_with("unsupported value type") {
            cause =
                "expected numbers, texts, booleans, and lists or tables by name of those".into();
        }
        fail(if error.path().iter().len() == 0 {
            cause
        } else {
            format!("{}: {cause}", error.path())
        })
    })
}

/// Refuses what is too large, and what would not come through whole.
fn check_plain(value: &Value, left: &mut usize, depth: usize) -> Result<(), String> {
    *left = left
        .checked_sub(1)
        .filter(|_| depth <= MAX_PLAIN_DEPTH)
        .ok_or("the table is too large, or holds itself")?;
    match value {
        Value::String(text) => to_text(text).map(drop),
        Value::Vector(_) => Err("a vector cannot go here; give a list of its three numbers".into()),
        Value::Table(table) => {
            let mut entries = 0;
            let mut listed = 0;
            for (key, value) in table.pairs::<Value, Value>().flatten() {
                check_plain(&key, left, depth + 1)?;
                check_plain(&value, left, depth + 1)?;
                entries += 1;
                listed += usize::from(
                    key.as_usize().is_some_and(|at| (1..=table.raw_len()).contains(&at)),
                );
            }
            if table.raw_len() > 0 && (listed != entries || listed != table.raw_len()) {
                return Err(
                    "a table must be a list with no gaps, or have only texts as keys".into()
                );
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn to_text(text: &LuaString) -> Result<String, String> {
    let too_long = || format!("a text of {} bytes is too long", text.as_bytes().len());
    (text.as_bytes().len() <= MAX_TEXT_BYTES).then(|| text.to_string_lossy()).ok_or_else(too_long)
}

/// All of `member`. Nil is zero, and so are the elements that a list leaves off.
pub fn to_game(value: &Value, member: &Member, scene: &mut Scene) -> Result<WorldValue, String> {
    let count = usize::from(member.count);
    let converted = match value {
        _ if count == 1 || value.is_nil() => element_to_game(value, &member.coding, scene),
        Value::Table(list) if list.raw_len() <= count => list_to_game(list, member, scene),
        _ => Err(format!("wants a list of at most {count} elements")),
    };
    converted.map_err(|problem| format!("{}: {problem}", member.name))
}

fn list_to_game(list: &Table, member: &Member, scene: &mut Scene) -> Result<WorldValue, String> {
    let mut elements = vec![WorldValue::Zero; member.count.into()];
    for (key, value) in list.pairs::<Value, Value>().flatten() {
        let element = key.as_usize().and_then(|key| elements.get_mut(key.checked_sub(1)?));
        *element.ok_or_else(|| format!("wants a list, with keys from 1 to {}", member.count))? =
            element_to_game(&value, &member.coding, scene)?;
    }
    Ok(WorldValue::List(elements))
}

/// An actor that has been destroyed is none, as it is in the engine.
fn element_to_game(
    value: &Value,
    coding: &Coding,
    scene: &mut Scene,
) -> Result<WorldValue, String> {
    let mismatch = || format!("{} does not fit its type, {coding}", kind_of(value));
    let literal = match (coding, value) {
        (_, Value::Nil) => return Ok(WorldValue::Zero),
        (Coding::Object(base), _) => {
            let ActorRef(id) = ActorRef::of(value).ok_or_else(mismatch)?;
            return match scene.mirror.world().get(id) {
                Some(actor) if actor.class.is_a(base) => Ok(WorldValue::of_actor(id)),
                Some(actor) => Err(format!("{coding} cannot hold a {}", actor.class.path)),
                None => Ok(WorldValue::Zero),
            };
        }
        (Coding::Struct(of), Value::Table(given)) => {
            let mut members = vec![WorldValue::Zero; of.members.len()];
            for (key, value) in given.pairs::<Value, Value>().flatten() {
                let name = key.as_string().ok_or("wants its members by name")?.to_string_lossy();
                let position = member_position(of, &name)?;
                members[position] = to_game(&value, &of.members[position], scene)?;
            }
            return Ok(WorldValue::List(members));
        }
        (_, Value::Boolean(set)) => Literal::Bool(*set),
        (_, Value::Integer(number)) => Literal::Int(*number),
        (_, Value::Number(number)) => Literal::Float(*number),
        (_, Value::String(text)) => Literal::Text(to_text(text)?),
        (_, Value::Vector(it)) => {
            let parts = [it.x(), it.y(), it.z()];
            scene.mirror.venue().check_location(parts.into())?;
            Literal::List(parts.map(Literal::of_f32).into())
        }
        _ => return Err(mismatch()),
    };
    let converted = literal.to_element(coding, &scene.settings().packages, &|_| Err(mismatch()))?;
    if let (Coding::Class(_), Literal::Text(class)) = (coding, literal) {
        scene.note_use_of(GamePart::Class(class));
    }
    Ok(converted)
}

/// `value` must be in the form that [`Member::convert`] gives. Tables cannot be changed, as a
/// change to one would be lost.
pub fn from_game(lua: &Lua, value: &WorldValue, member: &Member) -> mlua::Result<Value> {
    if member.count == 1 {
        return element_from_game(lua, value, &member.coding);
    }
    let elements =
        (0..member.count.into()).map(|at| element_from_game(lua, value.item(at), &member.coding));
    let list = lua.create_sequence_from(elements.collect::<mlua::Result<Vec<_>>>()?)?;
    list.set_readonly(true);
    Ok(Value::Table(list))
}

fn element_from_game(lua: &Lua, value: &WorldValue, coding: &Coding) -> mlua::Result<Value> {
    match (coding, value) {
        (_, WorldValue::Object(Reference::Actor(id))) => {
            objects::actor(lua, scene::borrow(|scene| scene.mirror.world().get(*id).map(|_| *id))?)
        }
        (Coding::Object(_), _) | (_, WorldValue::Object(Reference::None)) => Ok(Value::Nil),
        (_, WorldValue::Vector(parts)) => Location(parts.as_vec3()).into_lua(lua),
        (_, WorldValue::Rotator(angles)) => Location(angles.map(f32::from).into()).into_lua(lua),
        (Coding::Struct(of), _) => {
            let members = of.members.iter().enumerate();
            let members =
                members.map(|(at, it)| Ok((it.name.as_str(), from_game(lua, value.item(at), it)?)));
            let table = lua.create_table_from(members.collect::<mlua::Result<Vec<_>>>()?)?;
            table.set_readonly(true);
            Ok(Value::Table(table))
        }
        _ => {
            let to_literal = |scene: &mut Scene| {
                Literal::of_element(value, coding, &scene.settings().packages, &|_| {
                    Literal::Blank(())
                })
            };
            from_literal(lua, &scene::borrow(to_literal)?)
        }
    }
}

pub fn from_literal(lua: &Lua, literal: &Literal) -> mlua::Result<Value> {
    match literal {
        Literal::Bool(set) => set.into_lua(lua),
        Literal::Int(number) => number.into_lua(lua),
        Literal::Float(number) => number.into_lua(lua),
        Literal::Text(text) => text.as_str().into_lua(lua),
        Literal::List(items) => items
            .iter()
            .map(|it| from_literal(lua, it))
            .collect::<mlua::Result<Vec<_>>>()?
            .into_lua(lua),
        Literal::Members(members) => {
            let members =
                members.iter().map(|(name, it)| Ok((name.as_str(), from_literal(lua, it)?)));
            lua.create_table_from(members.collect::<mlua::Result<Vec<_>>>()?).map(Value::Table)
        }
        Literal::Blank(()) => Ok(Value::Nil),
    }
}
