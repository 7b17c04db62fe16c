//! What each event's handlers are called with.

use mlua::{IntoLua, IntoLuaMulti, Lua, MultiValue, Value};

use super::actor::class_of;
use super::call::CallRef;
use crate::base::Vec3;
use crate::rules::objects::{self, record};
use crate::rules::values::Location;
use crate::rules::{Event, scene};
use crate::sim::{Death, EntityId, Hit, Outcome, Refusal, SimEvent, Use};

/// `command` is what follows the prefix that this handler has asked for.
pub fn arguments(lua: &Lua, event: &Event, command: Option<&str>) -> mlua::Result<MultiValue> {
    use Event::*;
    let player = |id: &EntityId| objects::fighter(lua, Some(*id));
    match event {
        Seated(id) | Joined(id) | Loaded(id) | Left(id) | Unseated(id) => {
            player(id)?.into_lua_multi(lua)
        }
        Chat { player: id, text, to_team } => {
            (player(id)?, text.as_str(), *to_team).into_lua_multi(lua)
        }
        Command { player: id, .. } => (player(id)?, command).into_lua_multi(lua),
        Call { player: id, call } => {
            let made = CallRef {
                class: scene::with(lua, |scene| class_of(scene, call.actor))?,
                call: (**call).clone(),
            };
            let name = made.function()?.name.clone();
            (player(id)?, made, objects::actor(lua, Some(call.actor))?, name).into_lua_multi(lua)
        }
        Opened | CaughtUp | TimeUp => Ok(MultiValue::new()),
        Sim(event) => sim_arguments(lua, event),
    }
}

fn sim_arguments(lua: &Lua, event: &SimEvent) -> mlua::Result<MultiValue> {
    use SimEvent::*;
    let only = match event {
        Phase(phase) => phase.name().into_lua(lua)?,
        Used(made) => use_record(lua, made, None)?,
        Refused(made, reason) | Interrupted(made, reason) => use_record(lua, made, Some(*reason))?,
        Launched { projectile, location, by } => record(
            lua,
            [
                ("id", projectile.0.into_lua(lua)?),
                ("location", Location(*location).into_lua(lua)?),
                ("source", fighter_if_there(lua, Some(by.fighter))?),
                ("target", fighter_if_there(lua, by.target)?),
                ("ability", objects::ability(lua, by.ability)?),
            ],
        )?,
        Damaged(hit) | Healed(hit) => record(lua, hit_entries(lua, hit)?)?,
        Died(death) => death_record(lua, death)?,
        Deaths(deaths) => {
            let mut records = Vec::new();
            for death in deaths {
                if !fighter_if_there(lua, Some(death.blow.victim))?.is_nil() {
                    records.push(death_record(lua, death)?);
                }
            }
            records.into_lua(lua)?
        }
        Respawned(id) | Changed(id) | MonsterSpawned(id) | CharacterLoaded(id) => {
            objects::fighter(lua, Some(*id))?
        }
        PickupAppeared { pickup, kind, location } => pickup_record(lua, *pickup, kind, *location)?,
        PickedUp { fighter, pickup, kind, location } => {
            return (
                objects::fighter(lua, Some(*fighter))?,
                pickup_record(lua, *pickup, kind, *location)?,
            )
                .into_lua_multi(lua);
        }
        Answered { player, action, result } => {
            let answer = [
                ("action", action.into_lua(lua)?),
                ("result", result.as_ref().map_or_else(|it| it.word(), |_| "ok").into_lua(lua)?),
                ("item", result.clone().ok().flatten().into_lua(lua)?),
            ];
            return (objects::fighter(lua, Some(*player))?, record(lua, answer)?)
                .into_lua_multi(lua);
        }
        RoundStarted(round) => round.into_lua(lua)?,
        RoundEnded(outcome) | Ended(outcome) => outcome_record(lua, outcome)?,
    };
    only.into_lua_multi(lua)
}

/// An effect over time can outlast its source, and a result its winner.
fn fighter_if_there(lua: &Lua, id: Option<EntityId>) -> mlua::Result<Value> {
    objects::fighter(
        lua,
        scene::borrow(|scene| id.filter(|&id| scene.sim.entities.body_of(id).is_some()))?,
    )
}

fn use_record(lua: &Lua, made: &Use, reason: Option<Refusal>) -> mlua::Result<Value> {
    record(
        lua,
        [
            ("fighter", objects::fighter(lua, Some(made.fighter))?),
            ("slot", made.slot.into_lua(lua)?),
            ("ability", objects::ability(lua, made.ability)?),
            ("target", fighter_if_there(lua, made.target)?),
            ("reason", reason.map(Refusal::word).into_lua(lua)?),
        ],
    )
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

fn death_record(lua: &Lua, Death { blow, attackers }: &Death) -> mlua::Result<Value> {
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
