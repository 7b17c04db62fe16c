//! Reads the arguments of the functions that scripts have both in a match and in `once/`.

use mlua::{Table, Value};

use crate::base::text::shortened;
use crate::rules::error::cause_of;
use crate::rules::scene::fail;
use crate::rules::values::to_plain;
use crate::settings::combat::{Ability, Item};

const MAX_PRINTED_BYTES: usize = 1000;

pub fn ability(name: String, numbers: Table) -> mlua::Result<Ability> {
    Ok(Ability { name, ..to_plain(Value::Table(numbers))? })
}

pub fn item(numbers: Table) -> mlua::Result<Item> {
    to_plain(Value::Table(numbers))
}

pub fn printed_line(values: &[Value]) -> mlua::Result<String> {
    let mut line = String::new();
    for (position, value) in values.iter().enumerate() {
        if line.len() >= MAX_PRINTED_BYTES {
            break;
        }
        let text = value.to_string().map_err(|error| fail(cause_of(&error)))?;
        line += if position == 0 { "" } else { " " };
        line += shortened(&text, MAX_PRINTED_BYTES);
    }
    Ok(line)
}
