//! The events that scripts emit themselves.

use mlua::{Function, Lua, Value, Variadic, Vector};

use crate::base::Vec3;
use crate::rules::event::{Event, Plain};
use crate::rules::handlers::{Handlers, Trigger};
use crate::rules::objects::{self, FighterRef, kind_of};
use crate::rules::scene::{self, fail};

const MAX_NAME_BYTES: usize = 64;
/// A waiting event lies outside the scripts' memory limit, so it is kept small.
const MAX_VALUES: usize = 64;
const MAX_TEXT_BYTES: usize = 1024;
const STEPS_PER_EVENT: u32 = 100;

fn check_name(name: &str) -> mlua::Result<()> {
    let is_valid = (1..=MAX_NAME_BYTES).contains(&name.len());
    is_valid
        .then_some(())
        .ok_or_else(|| fail(format!("an event's name has 1 to {MAX_NAME_BYTES} bytes")))
}

pub fn on_emit(lua: &Lua, (name, function): (String, Function)) -> mlua::Result<()> {
    check_name(&name)?;
    Handlers::of(lua).add(name.clone(), Trigger::Own(name), function).map_err(fail)
}

pub fn emit(lua: &Lua, (name, arguments): (String, Variadic<Value>)) -> mlua::Result<()> {
    scene::spend(lua, STEPS_PER_EVENT)?;
    check_name(&name)?;
    let mut room = Room { values: MAX_VALUES, text_bytes: MAX_TEXT_BYTES };
    let arguments =
        arguments.iter().map(|argument| room.copy(argument)).collect::<mlua::Result<_>>()?;
    scene::borrow(|scene| scene.tell_scripts(Event::Own { name, arguments }))
}

/// What is left of an event's limits.
struct Room {
    values: usize,
    text_bytes: usize,
}

impl Room {
    fn copy(&mut self, value: &Value) -> mlua::Result<Plain> {
        let too_large = || {
            fail(format!(
                "an event can have {MAX_VALUES} keys and values, and {MAX_TEXT_BYTES} bytes of text"
            ))
        };
        self.values = self.values.checked_sub(1).ok_or_else(too_large)?;
        Ok(match value {
            Value::Nil => Plain::Nil,
            Value::Boolean(set) => Plain::Boolean(*set),
            Value::Integer(number) => Plain::Number(*number as f64),
            Value::Number(number) => Plain::Number(*number),
            Value::Vector(vector) => Plain::Vector(Vec3::new(vector.x(), vector.y(), vector.z())),
            Value::String(text) => {
                self.text_bytes =
                    self.text_bytes.checked_sub(text.as_bytes().len()).ok_or_else(too_large)?;
                Plain::Text(text.as_bytes().to_vec())
            }
            Value::Table(table) => {
                let mut entries = Vec::new();
                table.for_each(|key: Value, value: Value| {
                    entries.push((self.copy(&key)?, self.copy(&value)?));
                    Ok(())
                })?;
                Plain::Table(entries)
            }
            _ if let Some(FighterRef(id)) = FighterRef::of(value) => Plain::Fighter(id),
            _ => return Err(fail(format!("an event cannot carry {}", kind_of(value)))),
        })
    }
}

/// Each handler gets a copy of its own.
pub fn to_lua(lua: &Lua, plain: &Plain) -> mlua::Result<Value> {
    Ok(match plain {
        Plain::Nil => Value::Nil,
        Plain::Boolean(set) => Value::Boolean(*set),
        Plain::Number(number) => Value::Number(*number),
        Plain::Text(bytes) => Value::String(lua.create_string(bytes)?),
        Plain::Vector(vector) => Value::Vector(Vector::new(vector.x, vector.y, vector.z)),
        Plain::Fighter(id) => objects::fighter(lua, Some(*id))?,
        Plain::Table(entries) => {
            let table = lua.create_table()?;
            for (key, value) in entries {
                table.raw_set(to_lua(lua, key)?, to_lua(lua, value)?)?;
            }
            Value::Table(table)
        }
    })
}
