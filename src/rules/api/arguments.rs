//! What each event's handlers are called with.

use mlua::{IntoLua, IntoLuaMulti, Lua, MultiValue, Value};

use super::actor::class_of;
use super::call::CallRef;
use crate::base::Vec3;
use crate::gameplay::fight::{Death, EntityId, FightEvent, Hit, Outcome, Refusal, Use};
use crate::rules::objects::{self, record};
use crate::rules::values::Location;
use crate::rules::{Event, host};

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
                class: host::with(lua, |host| class_of(host, call.actor))?,
                call: (**call).clone(),
            };
            let name = made.function()?.name.clone();
            (player(id)?, made, objects::actor(lua, Some(call.actor))?, name).into_lua_multi(lua)
        }
        Phase(phase) => phase.name().into_lua_multi(lua),
        Opened | CaughtUp | TimeUp => Ok(MultiValue::new()),
        Fight(event) => fight_arguments(lua, event),
    }
}

fn fight_arguments(lua: &Lua, event: &FightEvent) -> mlua::Result<MultiValue> {
    use FightEvent::*;
    let only = match event {
        Used(made) => use_record(lua, made, None)?,
        Refused(made, reason) | Interrupted(made, reason) => use_record(lua, made, Some(*reason))?,
        Launched { projectile, location, by } => record(
            lua,
            [
                ("id", projectile.0.into_lua(lua)?),
                ("location", Location(*location).into_lua(lua)?),
                ("source", fighter_if_there(lua, Some(by.fighter))?),
                ("target", fighter_if_there(lua, by.target)?),
                ("ability", objects::ability(lua, by.ability.as_ref())?),
            ],
        )?,
        Damaged(hit) | Healed(hit) => record(lua, hit_entries(lua, hit)?)?,
        Died(death) => death_record(lua, death)?,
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

/// An effect over time can outlast its source.
fn fighter_if_there(lua: &Lua, id: Option<EntityId>) -> mlua::Result<Value> {
    objects::fighter(
        lua,
        host::borrow(|host| {
            id.filter(|&id| host.fight().get(id).is_some_and(|it| !it.is_removed))
        })?,
    )
}

fn use_record(lua: &Lua, made: &Use, reason: Option<Refusal>) -> mlua::Result<Value> {
    record(
        lua,
        [
            ("fighter", objects::fighter(lua, Some(made.fighter))?),
            ("slot", made.slot.into_lua(lua)?),
            ("ability", objects::ability(lua, made.ability.as_ref())?),
            ("target", fighter_if_there(lua, made.target)?),
            ("reason", reason.map(Refusal::word).into_lua(lua)?),
        ],
    )
}

fn hit_entries(lua: &Lua, hit: &Hit) -> mlua::Result<[(&'static str, Value); 5]> {
    Ok([
        ("source", fighter_if_there(lua, hit.source)?),
        ("victim", objects::fighter(lua, Some(hit.victim))?),
        ("ability", objects::ability(lua, hit.ability.as_ref())?),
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
    let winners: Vec<_> =
        host::borrow(|host| host.fight().winners(outcome).map(|it| it.id).collect())?;
    record(
        lua,
        [
            ("side", outcome.winner.map(|side| side.0).into_lua(lua)?),
            ("winners", objects::fighters(lua, winners)?.into_lua(lua)?),
            ("reason", outcome.reason.as_str().into_lua(lua)?),
        ],
    )
}
