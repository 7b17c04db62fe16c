//! A player, a bot or a monster in Luau.

use mlua::{
    FromLua, IntoLua, Lua, LuaString, MetaMethod, UserData, UserDataFields, UserDataMethods, Value,
};

use super::actor::call_by_name;
use super::character;
use crate::base::Body;
use crate::base::text::did_you_mean;
use crate::mirror::{Receivers, seat_of};
use crate::rules::objects::{self, ActorRef, FighterRef, record};
use crate::rules::scene::{self, fail};
use crate::rules::values::{ChatText, Location, Span, to_plain};
use crate::settings::combat::{Effects, Element, MAX_AMOUNT};
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::sim::{EntityId, Fighter, Refusal, Sim};

const STEPS_PER_LINE: u32 = 10;

const NAMES: [&str; 46] = [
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
];
const GONE: &str =
    "this fighter has left the match; match:exists(fighter) tells whether one is still there";
/// What a look at all fighters counts as, beyond any use of the match.
const STEPS_A_SEARCH: u32 = 20;

impl UserData for FighterRef {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Fighter");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        character::add_methods(methods);
        methods.add_method("use", |lua, this, (slot, target): (i64, Value)| {
            scene::spend(lua, STEPS_A_SEARCH)?;
            let target = target_of(lua, target)?;
            let verdict = scene::with(lua, |scene| Ok(scene.sim.use_slot(this.0, slot, target)))?;
            Ok((verdict.is_ok(), verdict.err().map(Refusal::word)))
        });
        methods.add_method("ability", |lua, this, slot: i64| {
            objects::ability(lua, read(lua, this.0, |_, fighter| fighter.ability_in(slot))?)
        });
        methods.add_method("cooldown", |lua, this, slot: i64| {
            read(lua, this.0, |sim, fighter| sim.cooldown_left(fighter, slot).as_secs_f64())
        });
        methods.add_method("nearest_enemy", |lua, this, ()| {
            scene::spend(lua, STEPS_A_SEARCH)?;
            objects::fighter(lua, change(lua, this.0, |sim| Ok(sim.nearest_enemy(this.0)))?)
        });
        methods.add_method("apply", |lua, this, (effects, source): (Value, Option<Self>)| {
            let effects: Effects = to_plain(effects)?;
            let source = source.map(|Self(id)| id);
            change(lua, this.0, |sim| {
                effects.validate().map(|()| sim.apply(this.0, &effects, source))
            })
        });
        methods.add_method(
            "respawn",
            |lua, this, (after, at): (Option<Span>, Option<Location>)| {
                let start = read(lua, this.0, |_, fighter| fighter.start)?;
                let body = Body { location: at.map_or(start.location, |Location(at)| at), ..start };
                scene::borrow(|scene| scene.sim.respawn(this.0, after.unwrap_or_default().0, body))
            },
        );
        methods.add_method("tell", |lua, this, text: ChatText| {
            scene::spend(lua, STEPS_PER_LINE * text.lines())?;
            let seat = read(lua, this.0, |_, fighter| seat_of(fighter))?;
            scene::with(lua, |scene| {
                seat.map_or(Ok(()), |seat| scene.say(&text.0, Receivers::One(seat)))
            })
        });
        methods.add_method("call", |lua, this, call| {
            let seat = read(lua, this.0, |_, fighter| seat_of(fighter))?;
            seat.map_or(Ok(()), |seat| call_by_name(lua, call, Receivers::One(seat)))
        });
        methods.add_meta_method(MetaMethod::Index, |lua, this, name: LuaString| {
            get(lua, this.0, &name.to_str()?)
        });
        methods
            .add_meta_method(MetaMethod::NewIndex, |lua, this, (name, value): (String, Value)| {
                set(lua, this.0, &name, value)
            });
        methods.add_meta_method(MetaMethod::ToString, |lua, this, ()| {
            let name = scene::with(lua, |scene| {
                Ok(scene.sim.fighters().get(this.0).map(|own| own.name.clone()))
            })?;
            Ok(name.unwrap_or_else(|| "a fighter who has left".into()))
        });
    }
}

/// A client names its target by an actor.
fn target_of(lua: &Lua, target: Value) -> mlua::Result<Option<EntityId>> {
    match ActorRef::of(&target) {
        Some(ActorRef(actor)) => scene::borrow(|scene| scene.fighter_of(actor)),
        None => Ok(Option::<FighterRef>::from_lua(target, lua)?.map(|it| it.0)),
    }
}

pub fn read<R>(lua: &Lua, id: EntityId, look: impl FnOnce(&Sim, &Fighter) -> R) -> mlua::Result<R> {
    scene::with(lua, |scene| Ok(look(&scene.sim, scene.sim.fighters().get(id).ok_or(GONE)?)))
}

/// Fails if the fighter has left.
pub fn change<R>(
    lua: &Lua,
    id: EntityId,
    act: impl FnOnce(&mut Sim) -> Result<R, String>,
) -> mlua::Result<R> {
    scene::with(lua, |scene| {
        scene.sim.fighters().get(id).ok_or(GONE)?;
        act(&mut scene.sim)
    })
}

fn get(lua: &Lua, id: EntityId, name: &str) -> mlua::Result<Value> {
    let actor = |kind| objects::actor(lua, scene::with(lua, |scene| Ok(scene.actor_of(id, kind)))?);
    match name {
        "id" => id.0.into_lua(lua),
        "data" => objects::data(lua, Some(id)).map(Value::Table),
        "character" => read(lua, id, |sim, _| {
            let record = |own| character::character_record(lua, own, sim.rulebook.combat());
            sim.character(id).map_or(Ok(Value::Nil), record)
        })?,
        "pawn" => actor(ActorKind::Pawn),
        "info" => actor(ActorKind::PlayerInfo),
        "controller" => actor(ActorKind::Controller),
        _ => read(lua, id, |sim, fighter| plain_field(lua, sim, fighter, name))?,
    }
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
        "is_casting" => fighter.is_casting().into_lua(lua),
        "health" => fighter.health().into_lua(lua),
        "max_health" => fighter.max_health().into_lua(lua),
        "shield" => fighter.shield().into_lua(lua),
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
        "start" => Location(fighter.start.location).into_lua(lua),
        "behaviour" => {
            sim.entities.brain(fighter.id).map(|brain| brain.behaviour.word()).into_lua(lua)
        }
        _ => Err(unknown(name)),
    }
}

fn set(lua: &Lua, id: EntityId, name: &str, value: Value) -> mlua::Result<()> {
    let whole = |low: i32, high: i32| {
        let number = value.as_i32().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| fail(format!("{name} must be a whole number from {low} to {high}")))
    };
    match name {
        "score" => {
            let score = whole(i32::MIN, i32::MAX)?;
            change(lua, id, |sim| sim.set_stat(id, Stat::Score, score.into()))
        }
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
            Err(fail(format!("a fighter's {name} cannot be set; score, max_health and hotbar can")))
        }
        _ => Err(unknown(name)),
    }
}

fn unknown(name: &str) -> mlua::Error {
    fail(format!("a fighter has no {name}{}", did_you_mean(name, NAMES)))
}
