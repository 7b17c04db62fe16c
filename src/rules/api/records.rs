//! The tables that tell scripts of a use, a hit, an effect and the like. None can be changed.

use mlua::{IntoLua, Lua, Value};

use crate::base::Vec3;
use crate::rules::objects::{self, record};
use crate::rules::scene;
use crate::rules::values::Location;
use crate::sim::{ActiveStatus, Death, EntityId, Hit, Outcome, Refusal, StatusEnd, Use};

/// An effect over time can outlast its source, and a result its winner.
pub fn fighter_if_there(lua: &Lua, id: Option<EntityId>) -> mlua::Result<Value> {
    objects::fighter(
        lua,
        scene::borrow(|scene| id.filter(|&id| scene.sim.entities.body_of(id).is_some()))?,
    )
}

pub fn use_record(lua: &Lua, made: &Use, reason: Option<&Refusal>) -> mlua::Result<Value> {
    record(
        lua,
        [
            ("fighter", objects::fighter(lua, Some(made.fighter))?),
            ("slot", made.slot.into_lua(lua)?),
            ("ability", objects::ability(lua, made.ability)?),
            ("target", fighter_if_there(lua, made.target)?),
            ("energy", made.energy.into_lua(lua)?),
            ("cooldown", made.cooldown.as_secs_f64().into_lua(lua)?),
            ("cast_seconds", made.cast_time.as_secs_f64().into_lua(lua)?),
            ("reason", reason.map(Refusal::word).into_lua(lua)?),
        ],
    )
}

pub fn hit_record(lua: &Lua, hit: &Hit) -> mlua::Result<Value> {
    record(lua, hit_entries(lua, hit)?)
}

fn hit_entries(lua: &Lua, hit: &Hit) -> mlua::Result<[(&'static str, Value); 5]> {
    Ok([
        ("source", fighter_if_there(lua, hit.source)?),
        ("victim", objects::fighter(lua, Some(hit.victim))?),
        ("ability", objects::ability(lua, hit.ability)?),
        ("amount", hit.amount.into_lua(lua)?),
        ("absorbed", hit.absorbed.into_lua(lua)?),
    ])
}

pub fn death_record(lua: &Lua, Death { blow, attackers }: &Death) -> mlua::Result<Value> {
    let mut shares = Vec::new();
    for &(id, damage) in attackers {
        let attacker = fighter_if_there(lua, Some(id))?;
        if !attacker.is_nil() {
            shares.push(record(lua, [("fighter", attacker), ("damage", damage.into_lua(lua)?)])?);
        }
    }
    record(lua, hit_entries(lua, blow)?.into_iter().chain([("attackers", shares.into_lua(lua)?)]))
}

pub fn pickup_record(lua: &Lua, id: EntityId, kind: &str, location: Vec3) -> mlua::Result<Value> {
    record(
        lua,
        [
            ("id", id.0.into_lua(lua)?),
            ("kind", kind.into_lua(lua)?),
            ("location", Location(location).into_lua(lua)?),
        ],
    )
}

pub fn outcome_record(lua: &Lua, outcome: &Outcome) -> mlua::Result<Value> {
    let winners = outcome.winners().map(|winner| fighter_if_there(lua, Some(winner.player)));
    let mut winners = winners.collect::<mlua::Result<Vec<_>>>()?;
    winners.retain(|winner| !winner.is_nil());
    record(
        lua,
        [
            ("side", outcome.side.map(|side| side.0).into_lua(lua)?),
            ("winners", winners.into_lua(lua)?),
            ("reason", outcome.reason.as_str().into_lua(lua)?),
        ],
    )
}

pub fn effect_record(
    lua: &Lua,
    on: EntityId,
    active: &ActiveStatus,
    end: Option<StatusEnd>,
) -> mlua::Result<Value> {
    let ends_at = scene::borrow(|scene| scene.sim.clock_at(active.ends_at))?;
    record(
        lua,
        [
            ("number", active.number.into_lua(lua)?),
            ("fighter", objects::fighter(lua, Some(on))?),
            ("kind", active.status.kind.word().into_lua(lua)?),
            ("source", fighter_if_there(lua, active.cause.source)?),
            ("ability", objects::ability(lua, active.cause.ability)?),
            ("strength", active.strength.into_lua(lua)?),
            ("stacks", active.stacks.into_lua(lua)?),
            ("is_harmful", active.status.is_harmful().into_lua(lua)?),
            ("ends_at", ends_at.into_lua(lua)?),
            ("reason", end.map(StatusEnd::word).into_lua(lua)?),
        ],
    )
}

/// Nil for a zone that is gone.
pub fn zone_record(lua: &Lua, id: EntityId) -> mlua::Result<Value> {
    scene::borrow(|scene| {
        let Some(zone) = scene.sim.entities.zones.get(id) else { return Ok(Value::Nil) };
        let entries = [
            ("id", id.0.into_lua(lua)?),
            ("name", zone.name.as_str().into_lua(lua)?),
            ("location", Location(zone.location()).into_lua(lua)?),
            ("radius", zone.radius.into_lua(lua)?),
            ("height", zone.height.into_lua(lua)?),
            ("side", zone.side.map(|side| side.0).into_lua(lua)?),
        ];
        record(lua, entries)
    })?
}

/// Nil for a carriable that is gone.
pub fn carriable_record(lua: &Lua, id: EntityId) -> mlua::Result<Value> {
    scene::borrow(|scene| {
        let Some(carriable) = scene.sim.entities.carriables.get(id) else { return Ok(Value::Nil) };
        let entries = [
            ("id", id.0.into_lua(lua)?),
            ("name", carriable.name.as_str().into_lua(lua)?),
            ("location", Location(carriable.location()).into_lua(lua)?),
            ("home", Location(carriable.home).into_lua(lua)?),
            ("is_home", carriable.is_home().into_lua(lua)?),
            ("side", carriable.terms.side.map(|side| side.0).into_lua(lua)?),
            ("carrier", objects::fighter(lua, carriable.carrier())?),
        ];
        record(lua, entries)
    })?
}
