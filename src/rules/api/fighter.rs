//! A player, a bot or a monster in Luau.

use mlua::{
    FromLua, IntoLua, Lua, LuaString, MetaMethod, UserData, UserDataFields, UserDataMethods, Value,
};

use super::actor::call_by_name;
use super::character;
use crate::base::text::did_you_mean;
use crate::gameplay::fight::{EntityId, Fight, Fighter, Role};
use crate::rules::host::{self, fail};
use crate::rules::objects::{self, ActorRef, FighterRef, record};
use crate::rules::values::{ChatText, Location, Span, to_plain};
use crate::rules::{Host, Receivers};
use crate::settings::combat::{Effects, Element, MAX_AMOUNT};
use crate::settings::profile::ActorKind;
use crate::world::Body;

const STEPS_PER_LINE: u32 = 10;

const NAMES: [&str; 44] = [
    "id",
    "name",
    "kind",
    "seat",
    "team",
    "side",
    "is_in_play",
    "is_alive",
    "is_stunned",
    "is_casting",
    "health",
    "max_health",
    "shield",
    "pace",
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
            host::spend(lua, STEPS_A_SEARCH)?;
            let target = target_of(lua, target)?;
            let verdict = host::with(lua, |host| Ok(host.fight().use_slot(this.0, slot, target)))?;
            Ok((verdict.is_ok(), verdict.err().map(|it| it.word())))
        });
        methods.add_method("ability", |lua, this, slot: i64| {
            objects::ability(
                lua,
                read(lua, this.0, |fight, it| fight.ability_in(it, slot).cloned())?.as_ref(),
            )
        });
        methods.add_method("cooldown", |lua, this, slot: i64| {
            read(lua, this.0, |fight, it| fight.cooldown_left(it, slot).as_secs_f64())
        });
        methods.add_method("nearest_enemy", |lua, this, ()| {
            host::spend(lua, STEPS_A_SEARCH)?;
            objects::fighter(lua, read(lua, this.0, |fight, it| Some(fight.nearest_enemy(it)?.id))?)
        });
        methods.add_method("apply", |lua, this, (effects, source): (Value, Option<Self>)| {
            let effects: Effects = to_plain(effects)?;
            read(lua, this.0, |_, _| ())?;
            host::with(lua, |host| {
                effects
                    .validate()
                    .map(|()| host.fight().apply(this.0, &effects, source.map(|it| it.0)))
            })
        });
        methods.add_method(
            "respawn",
            |lua, this, (after, at): (Option<Span>, Option<Location>)| {
                let start = read(lua, this.0, |_, it| it.start)?;
                let body = Body { location: at.map_or(start.location, |it| it.0), ..start };
                host::borrow(|host| host.fight().respawn(this.0, after.unwrap_or_default().0, body))
            },
        );
        methods.add_method("tell", |lua, this, text: ChatText| {
            host::spend(lua, STEPS_PER_LINE * text.lines())?;
            let seat = read(lua, this.0, |_, it| it.seat())?;
            host::with(lua, |host| {
                seat.map_or(Ok(()), |seat| host.say(&text.0, Receivers::One(seat)))
            })
        });
        methods.add_method("call", |lua, this, call| {
            read(lua, this.0, |_, it| it.seat())?
                .map_or(Ok(()), |seat| call_by_name(lua, call, Receivers::One(seat)))
        });
        methods.add_meta_method(MetaMethod::Index, |lua, this, name: LuaString| {
            get(lua, this.0, &name.to_str()?)
        });
        methods
            .add_meta_method(MetaMethod::NewIndex, |lua, this, (name, value): (String, Value)| {
                set(lua, this.0, &name, value)
            });
        methods.add_meta_method(MetaMethod::ToString, |lua, this, ()| {
            host::with(lua, |host| {
                Ok(host
                    .fight()
                    .get(this.0)
                    .map_or("a fighter who has left".into(), |it| it.name.clone()))
            })
        });
    }
}

/// A client names its target by an actor.
fn target_of(lua: &Lua, target: Value) -> mlua::Result<Option<EntityId>> {
    match ActorRef::of(&target) {
        Some(ActorRef(actor)) => host::borrow(|host| host.entity_of(actor)),
        None => Ok(Option::<FighterRef>::from_lua(target, lua)?.map(|it| it.0)),
    }
}

pub fn read<R>(
    lua: &Lua,
    id: EntityId,
    look: impl FnOnce(&Fight, &Fighter) -> R,
) -> mlua::Result<R> {
    host::with(lua, |host| {
        let fight = &*host.fight();
        Ok(look(fight, fight.get(id).ok_or(GONE)?))
    })
}

fn get(lua: &Lua, id: EntityId, name: &str) -> mlua::Result<Value> {
    let actor = |kind| objects::actor(lua, host::with(lua, |host| Ok(host.actor_of(id, kind)))?);
    match name {
        "id" => id.0.into_lua(lua),
        "data" => objects::data(lua, Some(id)).map(Value::Table),
        "character" => read(lua, id, |fight, fighter| {
            fighter
                .character()
                .map_or(Ok(Value::Nil), |it| character::character_record(lua, it, &fight.combat))
        })?,
        "pawn" => actor(ActorKind::Pawn),
        "info" => actor(ActorKind::PlayerInfo),
        "controller" => actor(ActorKind::Controller),
        _ => read(lua, id, |_, fighter| plain_field(lua, fighter, name))?,
    }
}

fn plain_field(lua: &Lua, fighter: &Fighter, name: &str) -> mlua::Result<Value> {
    let team = if let Role::Player { team, .. } = fighter.role { Some(team.0) } else { None };
    match name {
        "name" => fighter.name.as_str().into_lua(lua),
        "kind" => fighter.kind().into_lua(lua),
        "seat" => fighter.seat().map(|seat| seat.0).into_lua(lua),
        "team" => team.into_lua(lua),
        "side" => fighter.side.0.into_lua(lua),
        "is_in_play" => fighter.is_in_play.into_lua(lua),
        "is_alive" => fighter.is_alive().into_lua(lua),
        "is_stunned" => fighter.is_stunned().into_lua(lua),
        "is_casting" => fighter.is_casting().into_lua(lua),
        "health" => fighter.health().into_lua(lua),
        "max_health" => fighter.max_health().into_lua(lua),
        "shield" => fighter.shield().into_lua(lua),
        "pace" => fighter.pace().into_lua(lua),
        "charges" => record(
            lua,
            Element::ALL.map(|it| (it.word(), Value::Integer(fighter.charges(it).into()))),
        ),
        "hotbar" => {
            let names = lua.create_sequence_from(fighter.slots().map(String::as_str))?;
            names.set_readonly(true);
            Ok(Value::Table(names))
        }
        "score" => fighter.score.into_lua(lua),
        "kills" => fighter.kills.into_lua(lua),
        "deaths" => fighter.deaths.into_lua(lua),
        "location" => Location(fighter.body.location).into_lua(lua),
        "start" => Location(fighter.start.location).into_lua(lua),
        "behaviour" => fighter.brain.as_ref().map(|it| it.behaviour.word()).into_lua(lua),
        _ => Err(unknown(name)),
    }
}

fn set(lua: &Lua, id: EntityId, name: &str, value: Value) -> mlua::Result<()> {
    fn change(host: &mut dyn Host, id: EntityId) -> Result<&mut Fighter, String> {
        host.fight().change(id).ok_or(GONE.into())
    }
    let whole = |low: i32, high: i32| {
        let number = value.as_i32().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| fail(format!("{name} must be a whole number from {low} to {high}")))
    };
    match name {
        "score" => {
            let score = whole(i32::MIN, i32::MAX)?;
            host::with(lua, |host| change(host, id).map(|it| it.score = score))
        }
        "max_health" => {
            let health = whole(1, MAX_AMOUNT as i32)?;
            host::with(lua, |host| change(host, id).map(|it| it.base_health = health as u32))
        }
        "hotbar" => {
            let names: Vec<String> = to_plain(value)?;
            host::with(lua, |host| {
                host.fight().combat.check_hotbar(&names)?;
                change(host, id).map(|it| (it.hotbar, it.has_hotbar_from_script) = (names, true))
            })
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
