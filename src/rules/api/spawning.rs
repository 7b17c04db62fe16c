//! The methods of `match` that spawn, find, show, move and destroy actors.

use mlua::{FromLua, Lua, Table, UserDataMethods, Value};

use super::access::{change, entity_of, read};
use super::actor::class_of;
use super::game::find_class;
use crate::base::Facing;
use crate::base::text::{did_you_mean, same};
use crate::mirror::{self, SpawnRequest, spawning};
use crate::rules::objects::{self, ActorRef, FighterRef};
use crate::rules::scene::{self, fail};
use crate::rules::values::{Location, Yaw};
use crate::rules::{GamePart, Scene};
use crate::settings::config::{SeatId, TeamId};
use crate::settings::profile::ActorKind;
use crate::sim::EntityId;
use crate::world::{ActorId, Visibility};

const SPAWN_OPTIONS: [&str; 6] = ["owner", "visible_to", "at", "yaw", "pitch", "follows"];
const STEPS_A_SPAWN: u32 = 200;

pub fn add_methods<T, M: UserDataMethods<T>>(methods: &mut M) {
    methods.add_method("spawn", |lua, _, (class, options): (String, Option<Table>)| {
        scene::spend(lua, STEPS_A_SPAWN)?;
        let (mut request, follows) =
            options.map(|options| spawn_options(lua, &options)).transpose()?.unwrap_or_default();
        let spawned = scene::with(lua, |scene| {
            request.class = Some(find_class(scene, &class)?.path.clone());
            Ok(scene.footprint.spawn(&mut scene.mirror, &mut scene.sim, &request, follows)?)
        })?;
        objects::actor(lua, Some(spawned))
    });
    methods.add_method("placed", |lua, _, name: String| placed(lua, &name));
    methods.add_method("find", |lua, _, class: String| {
        scene::spend(lua, STEPS_A_SPAWN)?;
        let found: Vec<_> = scene::with(lua, |scene| {
            let class = find_class(scene, &class)?;
            let world = scene.mirror.world();
            let is_wanted = |&id: &ActorId| {
                world.get(id).is_some_and(|actor| actor.class.descends_from(&class))
            };
            Ok(world.ids().filter(is_wanted).collect())
        })?;
        found.into_iter().map(|id| objects::actor(lua, Some(id))).collect::<mlua::Result<Vec<_>>>()
    });
    methods.add_method("exists", |lua, _, thing: Value| match ActorRef::of(&thing) {
        _ if thing.is_nil() => Ok(false),
        Some(ActorRef(id)) => scene::with(lua, |scene| Ok(scene.mirror.world().get(id).is_some())),
        None => entity_of(&thing)
            .and_then(|id| scene::with(lua, |scene| Ok(scene.sim.entities.body_of(id).is_some()))),
    });
    methods.add_method("destroy", |lua, _, thing: Value| destroy(lua, &thing));
    methods.add_method("show", |lua, _, (ActorRef(actor), to): (ActorRef, Value)| {
        show(lua, actor, &visibility(lua, to)?)
    });
    methods.add_method("hide", |lua, _, ActorRef(actor): ActorRef| {
        show(lua, actor, &Visibility::Seats([].into()))
    });
    methods.add_method("teleport", |lua, _, (thing, to, yaw): (Value, Location, Option<Yaw>)| {
        teleport(lua, thing, to, yaw.map(|it| it.0))
    });
}

fn seat_of(lua: &Lua, player: Value) -> mlua::Result<SeatId> {
    let FighterRef(id) = FighterRef::from_lua(player, lua)?;
    read(lua, id, |_, fighter| mirror::seat_of(fighter))?
        .ok_or_else(|| fail("expected a player, and got a monster"))
}

/// Returns the request, and what the actor is to follow.
fn spawn_options(lua: &Lua, options: &Table) -> mlua::Result<(SpawnRequest, Option<EntityId>)> {
    let mut spawn = SpawnRequest::default();
    let mut follows = None;
    for entry in options.pairs::<String, Value>() {
        let (key, value) = entry?;
        match key.as_str() {
            "owner" => spawn.owner = Some(seat_of(lua, value)?),
            "visible_to" => spawn.visible_to = visibility(lua, value)?,
            "at" => spawn.location = Some(Location::from_lua(value, lua)?.0),
            "yaw" => spawn.yaw = Some(Yaw::from_lua(value, lua)?.0),
            "pitch" => spawn.pitch = Some(Yaw::from_lua(value, lua)?.0),
            "follows" => follows = Some(entity_of(&value)?),
            _ => {
                return Err(fail(format!(
                    "spawn has no option {key}{}",
                    did_you_mean(&key, SPAWN_OPTIONS)
                )));
            }
        }
    }
    Ok((spawn, follows))
}

fn show(lua: &Lua, actor: ActorId, to: &Visibility) -> mlua::Result<()> {
    scene::with(lua, |scene| {
        class_of(scene, actor)?;
        Ok(scene.footprint.show(&mut scene.mirror, &scene.sim, actor, to)?)
    })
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
    scene::spend(lua, STEPS_A_SPAWN)?;
    let found: Vec<_> = scene::with(lua, |scene| {
        let level = scene.mirror.venue().level.clone();
        let named = level.placed.iter().filter(|actor| {
            same(&actor.name, wanted) || actor.tag.as_ref().is_some_and(|tag| same(tag, wanted))
        });
        named.filter_map(|actor| replicate_placed(scene, &actor.name).transpose()).collect()
    })?;
    found.into_iter().map(|id| objects::actor(lua, Some(id))).collect()
}

/// The map's actor of this name, which is replicated from now on. `None` once it is destroyed.
fn replicate_placed(scene: &mut Scene, name: &str) -> Result<Option<ActorId>, String> {
    scene.note_use_of(GamePart::Placed(name.into()));
    let (_, index) = scene.mirror.venue().placed(name)?;
    if let Some(known) = scene.mirror.world().find_placed(index) {
        return Ok(scene.mirror.world().get(known).map(|_| known));
    }
    let request = SpawnRequest { placed: Some(name.into()), ..SpawnRequest::default() };
    Ok(Some(spawning::spawn(&mut scene.mirror, &mut scene.sim, &request, None)?))
}

/// What is gone already is left so.
fn destroy(lua: &Lua, thing: &Value) -> mlua::Result<()> {
    if let Some(ActorRef(actor)) = ActorRef::of(thing) {
        return scene::with(lua, |Scene { mirror, sim, .. }| {
            Ok(spawning::destroy(mirror, sim, actor)?)
        });
    }
    let id = entity_of(thing)?;
    scene::with(lua, |scene| {
        if scene.sim.fighters().get(id).is_some_and(|fighter| fighter.is_player()) {
            return Err("a player lasts as long as the seat".into());
        }
        scene.sim.entities.remove(id);
        Ok(())
    })
}

fn teleport(lua: &Lua, thing: Value, Location(to): Location, yaw: Option<u16>) -> mlua::Result<()> {
    let actor = match FighterRef::of(&thing) {
        None => ActorRef::from_lua(thing, lua)?.0,
        Some(FighterRef(id)) => match scene::borrow(|scene| scene.actor_of(id, ActorKind::Pawn))? {
            Some(pawn) => pawn,
            None => {
                return change(lua, id, |sim| {
                    sim.entities.teleport(id, to, yaw.map(Facing::level));
                    Ok(())
                });
            }
        },
    };
    scene::with(lua, |scene| {
        class_of(scene, actor)?;
        Ok(spawning::teleport(&scene.mirror, &mut scene.sim, actor, to, yaw)?)
    })
}
