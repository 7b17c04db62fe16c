//! A player's character in Luau: what it holds, and the methods that ask to change it.

use mlua::{IntoLua, Lua, UserDataMethods, Value};

use crate::rules::objects::{FighterRef, record};
use crate::rules::scene::{self, fail};
use crate::rules::values::{from_literal, to_plain};
use crate::settings::combat::Combat;
use crate::sim::character::{Change, Character, MAX_VALUES_BYTES, Revision, Slot};
use crate::ue3::schema::Literal;

const STEPS_A_REQUEST: u32 = 100;
const MAX_PLACE_BYTES: usize = 64;
const MAX_KEY_BYTES: usize = 64;

pub fn add_methods<M: UserDataMethods<FighterRef>>(methods: &mut M) {
    methods.add_method("move_item", |lua, this, (revision, from, to, count)| {
        request(lua, this, revision, Change::Move { from: Slot(from), to: Slot(to), count })
    });
    methods.add_method("use_item", |lua, this, (revision, slot)| {
        request(lua, this, revision, Change::Use { slot: Slot(slot) })
    });
    methods.add_method("equip", |lua, this, (revision, slot)| {
        request(lua, this, revision, Change::Equip { slot: Slot(slot) })
    });
    methods.add_method("unequip", |lua, this, (revision, place): (_, String)| {
        let place = if place.len() > MAX_PLACE_BYTES { String::new() } else { place };
        request(lua, this, revision, Change::Unequip { place })
    });
    methods.add_method("discard", |lua, this, (revision, slot, count)| {
        request(lua, this, revision, Change::Discard { slot: Slot(slot), count })
    });
    methods.add_method("give", |lua, this, (item, count): (_, Option<i64>)| {
        request(lua, this, None, Change::Give { item, count: count.unwrap_or(1) })
    });
    methods.add_method("take", |lua, this, (item, count): (_, Option<i64>)| {
        request(lua, this, None, Change::Take { item, count: count.unwrap_or(1) })
    });
    methods.add_method("save_hotbar", |lua, this, (revision, slots): (_, Value)| {
        request(lua, this, revision, Change::Hotbar { slots: to_plain(slots)? })
    });
    methods.add_method("store", |lua, this, (revision, key, value): (_, String, Value)| {
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(fail(format!("a key has 1 to {MAX_KEY_BYTES} bytes")));
        }
        let value: Option<Literal> = to_plain(value)?;
        let alone = value.iter().map(|value| (key.clone(), value.clone())).collect();
        Literal::check_storable(&alone, MAX_VALUES_BYTES).map_err(fail)?;
        request(lua, this, revision, Change::Store { key, value })
    });
    methods.add_method("save_look", |lua, this, (revision, look)| {
        request(lua, this, revision, Change::Look { look })
    });
}

/// A name that the rules lack is the script's slip, and so an error. All else gets an answer.
fn request(
    lua: &Lua,
    player: &FighterRef,
    revision: Option<i64>,
    change: Change,
) -> mlua::Result<()> {
    scene::spend(lua, STEPS_A_REQUEST)?;
    scene::with(lua, |scene| {
        match &change {
            Change::Give { item, .. } | Change::Take { item, .. } => {
                _ = scene.sim.rulebook.combat().item(item)?
            }
            Change::Hotbar { slots: Some(slots) } => {
                scene.sim.rulebook.combat().check_hotbar(slots)?
            }
            Change::Look { look: Some(look) } => scene.settings().avatars.check_look(look)?,
            _ => {}
        }
        scene.sim.request(player.0, revision.map(Revision), change);
        Ok(())
    })
}

pub fn character_record(lua: &Lua, character: &Character, combat: &Combat) -> mlua::Result<Value> {
    scene::spend(lua, (character.bag.len() + character.values.len()) as u32)?;
    let stacks = character.bag.iter().map(|(slot, stack)| {
        let entries = [
            ("item", stack.item.as_str().into_lua(lua)?),
            ("id", combat.items.get(&stack.item).map_or(0, |it| it.id).into_lua(lua)?),
            ("count", stack.count.into_lua(lua)?),
        ];
        Ok((slot.0, record(lua, entries)?))
    });
    let bag = lua.create_table_from(stacks.collect::<mlua::Result<Vec<_>>>()?)?;
    let equipment = lua.create_table_from(character.equipment.clone())?;
    let hotbar = character.hotbar.clone().map(|it| lua.create_sequence_from(it)).transpose()?;
    let values = lua.create_table()?;
    for (key, value) in &character.values {
        values.raw_set(key.as_str(), from_literal(lua, value)?)?;
    }
    for table in [&bag, &equipment, &values].into_iter().chain(&hotbar) {
        table.set_readonly(true);
    }
    record(
        lua,
        [
            ("revision", character.revision.0.into_lua(lua)?),
            ("look", character.look.as_deref().into_lua(lua)?),
            ("hotbar", hotbar.into_lua(lua)?),
            ("bag", Value::Table(bag)),
            ("bag_slots", combat.bag_slots.into_lua(lua)?),
            ("equipment", Value::Table(equipment)),
            ("values", Value::Table(values)),
        ],
    )
}
