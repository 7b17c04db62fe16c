//! `furyd.mirror` and `furyd.relay`, with which an adapter declares what Rust then does for it.

use std::collections::BTreeMap;

use mlua::{Lua, Table, Value};
use serde::Deserialize;

use super::game::{find_class, find_function};
use crate::mirror::{Argument, Declaration, PropertyPath, Relay, RelayedEvent, Selector};
use crate::rules::scene;
use crate::rules::values::{to_game, to_plain};
use crate::rules::{GamePart, Scene};
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::ue3::wire::Member;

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
    let settings = scene.mirror.venue().settings.clone();
    let mut note_enum = |name: &str| scene.note_use_of(GamePart::Enum(name.into()));
    let path =
        PropertyPath::parse(path, &class, settings.game(), &settings.profile.wire, &mut note_enum)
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
        Value::String(word) => return Argument::parse(&word.to_string_lossy(), event, parameter),
        Value::Table(wrapper) => {
            let value = wrapper.raw_get::<Option<Value>>("value").ok().flatten();
            &value.ok_or(r#"a constant that is a text or a table is written as { value = ... }"#)?
        }
        other => other,
    };
    to_game(constant, parameter, scene).map(Argument::Fixed)
}
