//! Reads and sets the fields of a fighter in Luau.

use std::collections::BTreeMap;

use mlua::{FromLua, IntoLua, Lua, Value};

use super::access::{change, read};
use super::character;
use super::records::{carriable_record, effect_record};
use crate::base::Body;
use crate::base::text::{did_you_mean, list};
use crate::rules::Scene;
use crate::rules::objects::{self, record};
use crate::rules::scene::{self, fail};
use crate::rules::values::{Location, Yaw, to_plain};
use crate::settings::combat::{Element, MAX_AMOUNT};
use crate::settings::config::TeamId;
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::sim::{EntityId, Fighter, Sim};

const STEPS_PER_EFFECT: u32 = 5;
const SETTABLE: [&str; 8] =
    ["score", "max_health", "energy", "max_energy", "charges", "hotbar", "team", "start"];
/// Its fields and its methods.
const NAMES: [&str; 62] = [
    "id",
    "name",
    "kind",
    "seat",
    "team",
    "side",
    "is_in_play",
    "is_present",
    "is_alive",
    "is_stunned",
    "is_casting",
    "health",
    "max_health",
    "shield",
    "pace",
    "speed",
    "charges",
    "hotbar",
    "score",
    "kills",
    "deaths",
    "location",
    "yaw",
    "start",
    "behaviour",
    "pawn",
    "info",
    "controller",
    "data",
    "use",
    "ability",
    "cooldown",
    "nearest_enemy",
    "apply",
    "respawn",
    "tell",
    "call",
    "character",
    "move_item",
    "use_item",
    "equip",
    "unequip",
    "discard",
    "give",
    "take",
    "save_hotbar",
    "save_look",
    "avatar_id",
    "is_rooted",
    "is_silenced",
    "energy",
    "max_energy",
    "power",
    "armour",
    "effects",
    "carrying",
    "set_cooldown",
    "dispel",
    "new_pawn",
    "drop",
    "set_goal",
    "store",
];

pub fn get(lua: &Lua, id: EntityId, name: &str) -> mlua::Result<Value> {
    let actor = |kind| objects::actor(lua, scene::with(lua, |scene| Ok(scene.actor_of(id, kind)))?);
    match name {
        "id" => id.0.into_lua(lua),
        "data" => objects::data(lua, Some(id)).map(Value::Table),
        "character" => read(lua, id, |sim, _| {
            let record = |own| character::character_record(lua, own, sim.rulebook.combat());
            sim.character(id).map_or(Ok(Value::Nil), record)
        })?,
        "avatar_id" => {
            read(lua, id, |_, _| ())?;
            let of = |scene: &mut Scene| {
                Some(scene.mirror.links().avatar_id(scene.sim.fighters().get(id)?).0)
            };
            scene::borrow(of)?.into_lua(lua)
        }
        "effects" => effects(lua, id),
        "carrying" => {
            let carried = read(lua, id, |sim, _| sim.entities.carriables.carried_by(id))?;
            carried.map_or(Ok(Value::Nil), |carried| carriable_record(lua, carried))
        }
        "pawn" => actor(ActorKind::Pawn),
        "info" => actor(ActorKind::PlayerInfo),
        "controller" => actor(ActorKind::Controller),
        _ => read(lua, id, |sim, fighter| plain_field(lua, sim, fighter, name))?,
    }
}

fn effects(lua: &Lua, id: EntityId) -> mlua::Result<Value> {
    let statuses = read(lua, id, |_, fighter| fighter.statuses().to_vec())?;
    scene::spend(lua, STEPS_PER_EFFECT * statuses.len() as u32)?;
    let records = statuses.iter().map(|active| effect_record(lua, id, active, None));
    records.collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)
}

fn plain_field(lua: &Lua, sim: &Sim, fighter: &Fighter, name: &str) -> mlua::Result<Value> {
    match name {
        "name" => fighter.name.as_str().into_lua(lua),
        "kind" if fighter.is_person() => "person".into_lua(lua),
        "kind" if fighter.is_bot() => "bot".into_lua(lua),
        "kind" => "monster".into_lua(lua),
        "seat" => fighter.number().into_lua(lua),
        "team" => fighter.team().map(|team| team.0).into_lua(lua),
        "side" => fighter.side.0.into_lua(lua),
        "is_in_play" => fighter.is_in_play.into_lua(lua),
        "is_present" => fighter.is_present.into_lua(lua),
        "is_alive" => fighter.is_alive().into_lua(lua),
        "is_stunned" => fighter.is_stunned().into_lua(lua),
        "is_rooted" => fighter.is_rooted().into_lua(lua),
        "is_silenced" => fighter.is_silenced().into_lua(lua),
        "is_casting" => fighter.is_casting().into_lua(lua),
        "health" => fighter.health().into_lua(lua),
        "max_health" => fighter.max_health().into_lua(lua),
        "shield" => fighter.shield().into_lua(lua),
        "energy" => fighter.energy().into_lua(lua),
        "max_energy" => fighter.max_energy().into_lua(lua),
        "power" => fighter.power().into_lua(lua),
        "armour" => fighter.armour().into_lua(lua),
        "pace" => fighter.pace().into_lua(lua),
        "speed" => fighter.speed().into_lua(lua),
        "charges" => record(
            lua,
            Element::ALL
                .map(|element| (element.word(), Value::Integer(fighter.charges(element).into()))),
        ),
        "hotbar" => {
            let name_of =
                |&slot: &Option<_>| slot.map_or("", |id| &sim.rulebook.ability(id).numbers.name);
            let names = lua.create_sequence_from(fighter.slots().iter().map(name_of))?;
            names.set_readonly(true);
            Ok(Value::Table(names))
        }
        "score" => fighter.score.into_lua(lua),
        "kills" => fighter.kills.into_lua(lua),
        "deaths" => fighter.deaths.into_lua(lua),
        "location" => Location(fighter.location()).into_lua(lua),
        "yaw" => fighter.body().facing.yaw.into_lua(lua),
        "start" => Location(fighter.start.location).into_lua(lua),
        "behaviour" => {
            sim.entities.brain(fighter.id).map(|brain| brain.behaviour.word()).into_lua(lua)
        }
        _ => Err(unknown(name)),
    }
}

pub fn set(lua: &Lua, id: EntityId, name: &str, value: Value) -> mlua::Result<()> {
    let whole = |low: i32, high: i32| {
        let number = value.as_i32().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| fail(format!("{name} must be a whole number from {low} to {high}")))
    };
    let set_stat = |stat, value: i32| change(lua, id, |sim| sim.set_stat(id, stat, value.into()));
    match name {
        "score" => set_stat(Stat::Score, whole(i32::MIN, i32::MAX)?),
        "max_energy" => set_stat(Stat::MaxEnergy, whole(0, MAX_AMOUNT as i32)?),
        // Adding to it or taking from it needs no look at its bounds.
        "energy" => {
            let most = read(lua, id, |_, fighter| fighter.max_energy())?;
            set_stat(Stat::Energy, whole(i32::MIN, i32::MAX)?.clamp(0, most as i32))
        }
        "charges" => set_charges(lua, id, to_plain(value)?),
        "team" => {
            let team = TeamId(whole(0, u8::MAX.into())? as u8);
            change(lua, id, |sim| sim.choose_team(id, team))
        }
        "start" => set_start(lua, id, value),
        "max_health" => {
            let health = whole(1, MAX_AMOUNT as i32)?;
            change(lua, id, |sim| {
                sim.set_base_health(id, health as u32);
                Ok(())
            })
        }
        "hotbar" => {
            let names: Vec<String> = to_plain(value)?;
            change(lua, id, |sim| sim.set_hotbar(id, &names))
        }
        "health" => {
            Err(fail("health is changed with fighter:apply({ damage = 10 }) or { heal = 10 }"))
        }
        _ if NAMES.contains(&name) => {
            Err(fail(format!("a fighter's {name} cannot be set; these can: {}", list(SETTABLE))))
        }
        _ => Err(unknown(name)),
    }
}

/// The elements that it leaves out stay as they are.
fn set_charges(lua: &Lua, id: EntityId, charges: BTreeMap<String, f64>) -> mlua::Result<()> {
    let stat_of = |(element, count)| Ok((Stat::from_word(&format!("charges.{element}"))?, count));
    change(lua, id, |sim| {
        let stats = charges.into_iter().map(stat_of).collect::<Result<Vec<_>, String>>()?;
        let fighter = sim.fighters().get(id).ok_or("the fighter is gone")?;
        stats
            .iter()
            .try_for_each(|&(stat, count)| fighter.check_stat(stat, count, &sim.rulebook))?;
        stats.into_iter().try_for_each(|(stat, count)| sim.set_stat(id, stat, count))
    })
}

/// A marker also gives the facing, and the fighter stands on it.
fn set_start(lua: &Lua, id: EntityId, value: Value) -> mlua::Result<()> {
    let start = match &value {
        Value::Table(marker) => {
            let Location(at) = marker.raw_get("location")?;
            let Yaw(yaw) = marker.raw_get("yaw")?;
            let above = scene::borrow(|scene| scene.settings().profile.play.stand_offset())?;
            Body::at_rest(at + above, yaw)
        }
        _ => {
            let Location(location) = Location::from_lua(value, lua)?;
            Body { location, ..read(lua, id, |_, fighter| fighter.start)? }
        }
    };
    change(lua, id, |sim| {
        sim.entities.fighters.choose_start(id, start);
        Ok(())
    })
}

fn unknown(name: &str) -> mlua::Error {
    fail(format!("a fighter has no {name}{}", did_you_mean(name, NAMES)))
}
