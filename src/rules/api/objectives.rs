//! What a mode is made of: sides' scores, zones, things that can be carried, and goals for bots.

use mlua::{FromLua, Lua, UserDataMethods, Value};
use serde::Deserialize;

use super::access::{change, entity_of, read};
use super::records::{carriable_record, fighter_if_there, zone_record};
use crate::base::text::plain_line;
use crate::rules::Scene;
use crate::rules::objects::FighterRef;
use crate::rules::scene::{self, fail};
use crate::rules::values::{Location, to_plain};
use crate::settings::combat::distance;
use crate::settings::config::TeamId;
use crate::sim::{Carriable, Goal, Side, Sim, Zone};

const MAX_NAME_BYTES: usize = 64;
const STEPS_PER_OBJECTIVE: u32 = 200;
const STEPS_PER_RECORD: u32 = 5;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ZoneOptions {
    radius: f32,
    height: f32,
    side: Option<Side>,
}

impl Default for ZoneOptions {
    fn default() -> Self {
        Self { radius: 200.0, height: 200.0, side: None }
    }
}

pub fn add_match_methods<T, M: UserDataMethods<T>>(methods: &mut M) {
    methods.add_method("score", |lua, _, side: i32| {
        scene::with(lua, |scene| {
            Ok(scene.sim.contest().scores().get(&Side(side)).copied().unwrap_or(0))
        })
    });
    methods.add_method("set_score", |lua, _, (side, score): (i32, i32)| {
        scene::with(lua, |Scene { sim, .. }| {
            check_side(sim, Side(side)).map(|()| sim.set_score(Side(side), score))
        })
    });
    methods.add_method(
        "spawn_zone",
        |lua, _, (Name(name), Location(at), options): (Name, Location, Value)| {
            scene::spend(lua, STEPS_PER_OBJECTIVE)?;
            let ZoneOptions { radius, height, side } =
                to_plain::<Option<_>>(options)?.unwrap_or_default();
            let id = scene::with(lua, |scene| {
                distance("radius", radius).and(distance("height", height))?;
                scene.sim.entities.add_zone(Zone::new(name, at, radius, height, side))
            })?;
            zone_record(lua, id)
        },
    );
    methods.add_method("zones", |lua, _, ()| {
        let ids: Vec<_> = scene::with(lua, |scene| {
            Ok(scene.sim.entities.zones.iter().map(|(id, _)| id).collect())
        })?;
        records(lua, ids, zone_record)
    });
    methods.add_method("fighters_in", |lua, _, zone: Value| {
        let zone = entity_of(&zone)?;
        let mut inside = scene::with(lua, |Scene { sim, .. }| {
            Ok(sim
                .entities
                .zones
                .get(zone)
                .ok_or("this is no zone, or it is gone")?
                .inside()
                .to_vec())
        })?;
        scene::borrow(|scene| inside.retain(|&id| scene.sim.fighters().active(id).is_some()))?;
        records(lua, inside, |lua, id| fighter_if_there(lua, Some(id)))
    });
    methods.add_method(
        "spawn_carriable",
        |lua, _, (Name(name), Location(at), terms): (Name, Location, Value)| {
            scene::spend(lua, STEPS_PER_OBJECTIVE)?;
            let terms = to_plain::<Option<_>>(terms)?.unwrap_or_default();
            let id = scene::with(lua, |scene| {
                scene.sim.entities.add_carriable(Carriable::new(name, at, terms)?)
            })?;
            carriable_record(lua, id)
        },
    );
    methods.add_method("carriables", |lua, _, ()| {
        let ids: Vec<_> = scene::with(lua, |scene| {
            Ok(scene.sim.entities.carriables.iter().map(|(id, _)| id).collect())
        })?;
        records(lua, ids, carriable_record)
    });
    methods.add_method("send_home", |lua, _, carriable: Value| {
        let id = entity_of(&carriable)?;
        scene::with(lua, |Scene { sim, .. }| {
            sim.entities.carriables.get(id).ok_or("this is no carriable, or it is gone")?;
            sim.entities.carriables.send_home(id, &mut sim.entities.fighters);
            Ok(())
        })
    });
}

pub fn add_fighter_methods<M: UserDataMethods<FighterRef>>(methods: &mut M) {
    methods.add_method("drop", |lua, this, ()| {
        change(lua, this.0, |sim| Ok(sim.drop_carried(this.0)))
    });
    methods.add_method("set_goal", |lua, this, goal: Value| {
        if !read(lua, this.0, |_, fighter| fighter.is_bot())? {
            return Err(fail("only a bot takes a goal; fighter.kind tells which are"));
        }
        let goal = read_goal(lua, goal)?;
        scene::borrow(|scene| scene.sim.entities.set_goal(this.0, goal))
    });
}

/// A bot follows a fighter and a carriable. Of anything else it goes to where that is now.
fn read_goal(lua: &Lua, goal: Value) -> mlua::Result<Option<Goal>> {
    if goal.is_nil() || goal.is_vector() {
        return Ok(
            Option::<Location>::from_lua(goal, lua)?.map(|Location(place)| Goal::Place(place))
        );
    }
    let id = entity_of(&goal)?;
    scene::with(lua, |Scene { sim, .. }| {
        let is_followed =
            sim.fighters().get(id).is_some() || sim.entities.carriables.get(id).is_some();
        let place = || sim.entities.body_of(id).map(|body| Goal::Place(body.location));
        Ok(if is_followed { Some(Goal::Entity(id)) } else { place() })
    })
}

fn check_side(sim: &Sim, side: Side) -> Result<(), String> {
    let is_team = u8::try_from(side.0).is_ok_and(|team| sim.has_team(TeamId(team)));
    if is_team
        || side == Side::MONSTERS
        || sim.fighters().players().any(|player| player.side == side)
    {
        return Ok(());
    }
    Err(format!("there is no side {}; a fighter's is its `side`", side.0))
}

fn records<T>(
    lua: &Lua,
    ids: Vec<T>,
    record: impl Fn(&Lua, T) -> mlua::Result<Value>,
) -> mlua::Result<Vec<Value>> {
    scene::spend(lua, STEPS_PER_RECORD * ids.len() as u32)?;
    ids.into_iter().map(|id| record(lua, id)).collect()
}

/// The pages show it, and a follower may carry it.
struct Name(String);

impl FromLua for Name {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let name = String::from_lua(value, lua)?;
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) {
            return Err(fail(format!("a name has 1 to {MAX_NAME_BYTES} bytes")));
        }
        Ok(Self(plain_line(&name)))
    }
}
