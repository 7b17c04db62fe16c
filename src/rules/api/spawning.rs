//! The methods of `match` that spawn, find, show, move and destroy actors.

use mlua::{FromLua, Lua, Table, UserDataMethods, Value};

use super::actor::class_of;
use super::fighter::read;
use super::game::find_class;
use crate::base::text::{did_you_mean, same};
use crate::gameplay::fight::EntityId;
use crate::rules::Spawn;
use crate::rules::host::{self, fail};
use crate::rules::objects::{self, ActorRef, FighterRef, kind_of};
use crate::rules::values::{Location, Yaw};
use crate::settings::config::{SeatId, TeamId};
use crate::settings::profile::ActorKind;
use crate::world::{Body, Visibility};

const SPAWN_OPTIONS: [&str; 5] = ["owner", "visible_to", "at", "yaw", "follows"];
const STEPS_A_SPAWN: u32 = 200;

pub fn add_methods<T, M: UserDataMethods<T>>(methods: &mut M) {
    methods.add_method("spawn", |lua, _, (class, options): (String, Option<Table>)| {
        host::spend(lua, STEPS_A_SPAWN)?;
        let spawn =
            options.map_or_else(|| Ok(Spawn::default()), |options| spawn_options(lua, &options))?;
        let spawned = host::with(lua, |host| {
            find_class(host, &class)
                .and_then(|it| host.spawn(Spawn { class: it.path.clone(), ..spawn }))
        })?;
        objects::actor(lua, Some(spawned))
    });
    methods.add_method("placed", |lua, _, name: String| placed(lua, &name));
    methods.add_method("find", |lua, _, class: String| {
        host::spend(lua, STEPS_A_SPAWN)?;
        let found: Vec<_> = host::with(lua, |host| {
            let (class, world) = (find_class(host, &class)?, host.info().world);
            Ok(world
                .ids()
                .filter(|&id| world.get(id).is_some_and(|it| it.class.is_a(&class.path)))
                .collect())
        })?;
        found.into_iter().map(|id| objects::actor(lua, Some(id))).collect::<mlua::Result<Vec<_>>>()
    });
    methods.add_method("exists", |lua, _, thing: Value| match ActorRef::of(&thing) {
        _ if thing.is_nil() => Ok(false),
        Some(ActorRef(id)) => host::with(lua, |host| Ok(host.info().world.get(id).is_some())),
        None => entity_of(&thing)
            .and_then(|id| host::with(lua, |host| Ok(host.fight().body_of(id).is_some()))),
    });
    methods.add_method("destroy", |lua, _, thing: Value| destroy(lua, &thing));
    methods.add_method("show", |lua, _, (ActorRef(actor), to): (ActorRef, Value)| {
        let to = visibility(lua, to)?;
        host::with(lua, |host| class_of(host, actor).and_then(|_| host.show(actor, &to)))
    });
    methods.add_method("hide", |lua, _, ActorRef(actor): ActorRef| {
        host::with(lua, |host| {
            class_of(host, actor).and_then(|_| host.show(actor, &Visibility::Seats([].into())))
        })
    });
    methods.add_method("teleport", |lua, _, (thing, to, yaw): (Value, Location, Option<Yaw>)| {
        teleport(lua, thing, to, yaw.map(|it| it.0))
    });
}

/// A fighter, or the record of a pickup or a projectile.
fn entity_of(thing: &Value) -> mlua::Result<EntityId> {
    let id = FighterRef::of(thing)
        .map(|it| it.0)
        .or_else(|| thing.as_table()?.raw_get("id").ok().map(EntityId));
    id.ok_or_else(|| {
        fail(format!("expected a fighter, a pickup or a projectile, and got {}", kind_of(thing)))
    })
}

fn seat_of(lua: &Lua, player: Value) -> mlua::Result<SeatId> {
    let FighterRef(id) = FighterRef::from_lua(player, lua)?;
    read(lua, id, |_, it| it.seat())?.ok_or_else(|| fail("expected a player, and got a monster"))
}

fn spawn_options(lua: &Lua, options: &Table) -> mlua::Result<Spawn> {
    let mut spawn = Spawn::default();
    for entry in options.pairs::<String, Value>() {
        let (key, value) = entry?;
        match key.as_str() {
            "owner" => spawn.owner = Some(seat_of(lua, value)?),
            "visible_to" => spawn.visible_to = visibility(lua, value)?,
            "at" => spawn.at = Some(Location::from_lua(value, lua)?.0),
            "yaw" => spawn.yaw = Some(Yaw::from_lua(value, lua)?.0),
            "follows" => spawn.follows = Some(entity_of(&value)?),
            _ => {
                return Err(fail(format!(
                    "spawn has no option {key}{}",
                    did_you_mean(&key, SPAWN_OPTIONS)
                )));
            }
        }
    }
    Ok(spawn)
}

fn visibility(lua: &Lua, to: Value) -> mlua::Result<Visibility> {
    Ok(match &to {
        Value::Nil => Visibility::Everyone,
        Value::String(word) if word == "everyone" => Visibility::Everyone,
        Value::String(word) if word == "owner" => Visibility::Owner,
        Value::String(word) if word == "loaded" => Visibility::Loaded,
        Value::Table(given) if let Some(team) = given.raw_get("team")? => {
            Visibility::Team(TeamId(team))
        }
        Value::Table(players) if players.pairs::<Value, Value>().count() == players.raw_len() => {
            Visibility::Seats(
                players
                    .sequence_values()
                    .map(|it| seat_of(lua, it?))
                    .collect::<mlua::Result<_>>()?,
            )
        }
        _ => {
            return Err(fail(
                r#"who sees it is "everyone", "owner", "loaded", { team = 0 } or a list of players"#,
            ));
        }
    })
}

/// Empty, and no error, in a map that has no such actor: one adapter serves many maps.
fn placed(lua: &Lua, wanted: &str) -> mlua::Result<Vec<Value>> {
    host::spend(lua, STEPS_A_SPAWN)?;
    let found: Vec<_> = host::with(lua, |host| {
        let all = host.info().level.placed.iter();
        let named = all.filter(|it| {
            same(&it.name, wanted) || it.tag.as_ref().is_some_and(|tag| same(tag, wanted))
        });
        named
            .map(|it| it.name.clone())
            .collect::<Vec<_>>()
            .iter()
            .filter_map(|name| host.placed(name).transpose())
            .collect()
    })?;
    found.into_iter().map(|id| objects::actor(lua, Some(id))).collect()
}

/// What is gone already is left so.
fn destroy(lua: &Lua, thing: &Value) -> mlua::Result<()> {
    if let Some(ActorRef(actor)) = ActorRef::of(thing) {
        return host::with(lua, |host| {
            class_of(host, actor).map_or(Ok(()), |_| host.destroy(actor))
        });
    }
    let id = entity_of(thing)?;
    host::with(lua, |host| {
        if host.fight().get(id).is_some_and(|it| it.seat().is_some()) {
            return Err("a player lasts as long as the seat".into());
        }
        host.fight().remove(id);
        Ok(())
    })
}

fn teleport(lua: &Lua, thing: Value, Location(to): Location, yaw: Option<u16>) -> mlua::Result<()> {
    let Some(FighterRef(id)) = FighterRef::of(&thing) else {
        let ActorRef(actor) = ActorRef::from_lua(thing, lua)?;
        return host::with(lua, |host| {
            class_of(host, actor).and_then(|_| host.teleport(actor, to, yaw))
        });
    };
    let yaw_now = read(lua, id, |_, it| it.body.facing.yaw)?;
    host::with(lua, |host| {
        if let Some(pawn) = host.actor_of(id, ActorKind::Pawn) {
            return host.teleport(pawn, to, yaw);
        }
        let body = Body::at_rest(to, yaw.unwrap_or(yaw_now));
        host.fight().get_mut(id).into_iter().for_each(|it| it.place(body));
        Ok(())
    })
}
