//! What each event's handlers are called with.

use mlua::{IntoLua, IntoLuaMulti, Lua, MultiValue};

use super::actor::class_of;
use super::call::CallRef;
use super::own_events;
use super::records::{
    carriable_record, death_record, effect_record, fighter_if_there, hit_record, outcome_record,
    pickup_record, use_record, zone_record,
};
use crate::rules::objects::{self, record};
use crate::rules::values::Location;
use crate::rules::{Event, scene};
use crate::sim::{EntityId, SimEvent};

/// `command` is what follows the prefix that this handler has asked for.
pub fn arguments(lua: &Lua, event: &Event, command: Option<&str>) -> mlua::Result<MultiValue> {
    use Event::*;
    let player = |id: &EntityId| objects::fighter(lua, Some(*id));
    match event {
        Seated(id) | Joined(id) | Loaded(id) | Left(id) | Unseated(id) | NewPawn(id) => {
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
        Own { arguments, .. } => {
            arguments.iter().map(|plain| own_events::to_lua(lua, plain)).collect()
        }
        Sim(event) => sim_arguments(lua, event),
    }
}

fn sim_arguments(lua: &Lua, event: &SimEvent) -> mlua::Result<MultiValue> {
    use SimEvent::*;
    let only = match event {
        Phase(phase) => phase.name().into_lua(lua)?,
        Used(made) | CastStarted(made) | CastFinished(made) | Landed(made) => {
            use_record(lua, made, None)?
        }
        Refused(made, reason) | Interrupted(made, reason) => use_record(lua, made, Some(reason))?,
        StatusStarted(on, status) => effect_record(lua, *on, status, None)?,
        StatusEnded(on, status, end) => effect_record(lua, *on, status, Some(*end))?,
        Scored(side, score) => return (side.0, *score).into_lua_multi(lua),
        Entered { fighter, zone } | Exited { fighter, zone } => {
            return (objects::fighter(lua, Some(*fighter))?, zone_record(lua, *zone)?)
                .into_lua_multi(lua);
        }
        Taken { fighter, carriable } | Dropped { fighter, carriable } => {
            return (objects::fighter(lua, Some(*fighter))?, carriable_record(lua, *carriable)?)
                .into_lua_multi(lua);
        }
        CarriableAppeared(id) | Returned(id) => carriable_record(lua, *id)?,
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
        Damaged(hit) | Healed(hit) => hit_record(lua, hit)?,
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
        Respawned(id) | Changed(id) | TeamChanged(id) | MonsterSpawned(id)
        | CharacterLoaded(id) => objects::fighter(lua, Some(*id))?,
        PickupAppeared { pickup, kind, location } => pickup_record(lua, *pickup, kind, *location)?,
        PickedUp { fighter, pickup, kind, location } => {
            return (
                objects::fighter(lua, Some(*fighter))?,
                pickup_record(lua, *pickup, kind, *location)?,
            )
                .into_lua_multi(lua);
        }
        Answered { player, action, key, result } => {
            let answer = [
                ("action", action.into_lua(lua)?),
                ("key", key.as_deref().into_lua(lua)?),
                (
                    "result",
                    result
                        .as_ref()
                        .map_or_else(|refusal| refusal.word(), |_| "ok")
                        .into_lua(lua)?,
                ),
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
