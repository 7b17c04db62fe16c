//! The functions of `furyd` with which an adapter declares what Rust then does for it.

use std::collections::BTreeMap;

use mlua::{Lua, Table, Value};
use serde::Deserialize;

use super::actor::find_part;
use super::game::{find_class, find_function};
use crate::base::text::{list, same};
use crate::mirror::{Argument, Declaration, Relay, RelayedEvent, Selector};
use crate::rules::Scene;
use crate::rules::reactions::{Followed, Follower, Label, UseCall};
use crate::rules::scene;
use crate::rules::values::{to_game, to_plain};
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::ue3::schema::{Direction, Function, member_position};
use crate::ue3::wire::{Coding, Member, StructType};
use crate::world::WorldValue;

const STEPS_PER_DECLARATION: u32 = 200;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MirrorOptions {
    where_bound: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RelayOptions {
    on: Option<String>,
    to: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UseParameters {
    slot: Option<String>,
    slot_index: Option<String>,
    target: Option<String>,
}

/// As in `furyd.mirror("pawn", { Health = "health" })`.
pub fn mirror(lua: &Lua, (actors, rows, options): (String, Value, Value)) -> mlua::Result<()> {
    let rows: BTreeMap<String, String> = to_plain(rows)?;
    let MirrorOptions { where_bound } = to_plain::<Option<_>>(options)?.unwrap_or_default();
    for (path, stat) in &rows {
        scene::spend(lua, STEPS_PER_DECLARATION)?;
        let changed = scene::with(lua, |scene| declare(scene, &actors, path, stat, where_bound))?;
        scene::spend(lua, changed as u32)?;
    }
    Ok(())
}

/// Returns how many actors the declaration applies to now.
fn declare(
    scene: &mut Scene,
    actors: &str,
    path: &str,
    stat: &str,
    is_where_bound: bool,
) -> Result<usize, String> {
    let stat = Stat::from_word(stat)?;
    let kind = match actors {
        "pawn" => Some(ActorKind::Pawn),
        "info" => Some(ActorKind::PlayerInfo),
        "controller" => Some(ActorKind::Controller),
        _ => None,
    };
    let class = match kind {
        Some(kind) => scene.mirror.venue().mode.template(kind).class.clone(),
        None => find_class(scene, actors)?,
    };
    let property = path.split(['.', '[']).next().unwrap_or_default();
    if is_where_bound && class.property(property).is_none() {
        return Ok(0);
    }
    let part = find_part(scene, &class, path);
    let path = part
        .and_then(|part| part.into_number(&class, scene.mirror.world().wire()))
        .map_err(|problem| format!("{path}: {problem}"))?;
    let selector = kind.map_or(Selector::Class(class), Selector::Kind);
    scene.mirror.declare(&scene.sim, Declaration { selector, path, stat, is_where_bound })
}

/// As in `furyd.relay("damaged", "SomePawn.ClientHit", { "source.pawn", "amount" }, { on = "victim" })`.
pub fn relay(
    lua: &Lua,
    (event, function, arguments, options): (String, String, Option<Table>, Value),
) -> mlua::Result<()> {
    scene::spend(lua, STEPS_PER_DECLARATION)?;
    let RelayOptions { on, to } = to_plain::<Option<_>>(options)?.unwrap_or_default();
    let count = arguments.as_ref().map_or(0, Table::raw_len);
    scene::with(lua, |scene| {
        let event = RelayedEvent::from_word(&event)?;
        let (class, handle, function) = find_function(scene, &function)?;
        function.check_call_to_client(count)?;
        let mut relay = Relay::new(event, class, handle, on.as_deref(), to.as_deref())?;
        for (position, parameter) in (1..=count).zip(&function.parameters) {
            let given = arguments
                .as_ref()
                .and_then(|list| list.raw_get(position).ok())
                .unwrap_or(Value::Nil);
            let argument = argument(&given, event, parameter, scene);
            relay
                .arguments
                .push(argument.map_err(|problem| format!("{}: {problem}", function.name))?);
        }
        scene.mirror.relay(relay)
    })
}

/// A text names a value of the event, so a constant text is written as `{ value = "text" }`.
fn argument(
    given: &Value,
    event: RelayedEvent,
    parameter: &Member,
    scene: &mut Scene,
) -> Result<Argument, String> {
    let constant = match given {
        Value::String(word) => {
            let word = word.to_string_lossy();
            let argument = Argument::parse(&word, event, parameter)?;
            let is_fit = can_hold_actor(parameter, &argument, scene);
            return is_fit
                .then_some(argument)
                .ok_or_else(|| format!("{parameter} cannot carry {word}"));
        }
        Value::Table(table) => {
            match (table.raw_get::<Option<Value>>("value").ok().flatten(), &parameter.coding) {
                (Some(constant), _) => {
                    return to_game(&constant, parameter, scene).map(Argument::Fixed);
                }
                (None, Coding::Struct(of)) if parameter.count == 1 => {
                    return members(table, event, of, scene);
                }
                (None, _) => {
                    return Err(
                        "a constant that is a text or a list is written as { value = ... }".into(),
                    );
                }
            }
        }
        other => other,
    };
    to_game(constant, parameter, scene).map(Argument::Fixed)
}

/// A struct is a table with an argument for each member. Those that it leaves out are zero.
fn members(
    given: &Table,
    event: RelayedEvent,
    of: &StructType,
    scene: &mut Scene,
) -> Result<Argument, String> {
    let mut members = vec![Argument::Fixed(WorldValue::Zero); of.members.len()];
    for (key, value) in given.pairs::<Value, Value>().flatten() {
        let name = key.as_string().ok_or("a struct wants its members by name")?.to_string_lossy();
        let position = member_position(of, &name)?;
        members[position] = argument(&value, event, &of.members[position], scene)?;
    }
    Ok(Argument::Members(members))
}

/// A monster's pawn may be of any class, so a pawn is refused only where a player info is wanted.
fn can_hold_actor(parameter: &Member, argument: &Argument, scene: &Scene) -> bool {
    let (Argument::Actor(_, kind), Coding::Object(wanted)) = (argument, &parameter.coding) else {
        return true;
    };
    let holds = |kind| scene.mirror.venue().mode.class(kind).is_a(wanted);
    holds(*kind) || (*kind == ActorKind::Pawn && !holds(ActorKind::PlayerInfo))
}

/// As in `furyd.use_on_call("SomeShell.ServerUse", { slot_index = "Slot", target = "Target" })`.
pub fn use_on_call(lua: &Lua, (function, parameters): (String, Value)) -> mlua::Result<()> {
    scene::spend(lua, STEPS_PER_DECLARATION)?;
    let UseParameters { slot, slot_index, target } = to_plain(parameters)?;
    scene::with(lua, |scene| {
        let (class, handle, function) = find_function(scene, &function)?;
        if function.to != Direction::Server {
            return Err(format!("{} goes to the client, so no client calls it", function.name));
        }
        let (slot, first_slot) = match (slot, slot_index) {
            (Some(name), None) => (name, 1),
            (None, Some(name)) => (name, 0),
            _ => return Err("give either `slot` or `slot_index`".into()),
        };
        let slot = find_parameter(&function, &slot, "a slot", Coding::is_number)?;
        let is_object = |coding: &Coding| matches!(coding, Coding::Object(_));
        let target = target.map(|name| find_parameter(&function, &name, "a target", is_object));
        let target = target.transpose()?;
        scene.reactions.add_use_call(UseCall { class, handle, slot, target, first_slot })
    })
}

fn find_parameter(
    function: &Function,
    name: &str,
    purpose: &str,
    fits: fn(&Coding) -> bool,
) -> Result<usize, String> {
    let Function { name: function, parameters, .. } = function;
    let Some(position) = parameters.iter().position(|parameter| same(&parameter.name, name)) else {
        return Err(format!("{function} has no parameter {name}; it has: {}", list(parameters)));
    };
    check_fit(&parameters[position], purpose, fits).map(|()| position)
}

fn check_fit(member: &Member, purpose: &str, fits: fn(&Coding) -> bool) -> Result<(), String> {
    let is_fit = member.count == 1 && fits(&member.coding);
    is_fit.then_some(()).ok_or_else(|| format!("{member} cannot carry {purpose}"))
}

/// As in `furyd.follow("projectile", "SomeBolt", { Ability = "ability.id" })`.
pub fn follow(lua: &Lua, (kind, class, properties): (String, String, Value)) -> mlua::Result<()> {
    scene::spend(lua, STEPS_PER_DECLARATION)?;
    let given: BTreeMap<String, String> = to_plain::<Option<_>>(properties)?.unwrap_or_default();
    scene::with(lua, |scene| {
        let (followed, labels): (_, &[_]) = match kind.as_str() {
            "monster" => (Followed::Monster, &[("name", Label::Name)]),
            "pickup" => (Followed::Pickup, &[("kind", Label::Name)]),
            "carriable" => (Followed::Carriable, &[("name", Label::Name)]),
            "projectile" => (
                Followed::Projectile,
                &[("ability.name", Label::Name), ("ability.id", Label::AbilityId)],
            ),
            _ => {
                return Err(format!("{kind} is none of monster, projectile, pickup and carriable"));
            }
        };
        let class = find_class(scene, &class)?;
        scene.mirror.check_spawnable(&class.path)?;
        let mut properties = Vec::new();
        for (property, word) in given {
            let (_, member) =
                class.property(&property).ok_or_else(|| class.describe_missing(&property))?;
            let Some(&(_, label)) = labels.iter().find(|(known, _)| *known == word) else {
                let known = list(labels.iter().map(|(known, _)| known));
                return Err(format!("a {kind} has no {word} to show; it has: {known}"));
            };
            let fits = match label {
                Label::Name => |coding: &Coding| matches!(coding, Coding::Text | Coding::Name),
                Label::AbilityId => Coding::is_number,
            };
            check_fit(member, &word, fits)?;
            properties.push((property, label));
        }
        scene.reactions.set_follower(followed, Follower { class: class.path.clone(), properties });
        Ok(())
    })
}
