//! The global `match`. `spawning` has its methods for actors.

use mlua::{FromLua, IntoLua, Lua, LuaString, MetaMethod, UserData, UserDataMethods, Value};

use super::actor::{call_by_name, class_of};
use super::arguments::{outcome_record, pickup_record};
use super::fighter::read;
use super::spawning;
use crate::base::Vec3;
use crate::base::text::{did_you_mean, list, plain_line, shortened};
use crate::gameplay::fight::{Fighter, Outcome, Side, Sides};
use crate::rules::handlers::Handlers;
use crate::rules::host::{self, fail};
use crate::rules::objects::{self, ActorRef, FighterRef, kind_of};
use crate::rules::values::{ChatText, Location, Span, from_game};
use crate::rules::{Host, Receivers};
use crate::settings::profile::ActorKind;
use crate::ue3::schema::{Class, Handle};
use crate::world::{ActorId, WorldValue};

const NAMES: [&str; 39] = [
    "id",
    "map",
    "class",
    "mode",
    "phase",
    "seconds_open",
    "seconds_live",
    "round",
    "is_fighting",
    "result",
    "is_reloading",
    "sides",
    "state",
    "data",
    "players",
    "clients",
    "monsters",
    "fighter_of",
    "class_of",
    "default",
    "avatar_value",
    "is_bound",
    "call",
    "say",
    "rounds_won",
    "end_round",
    "end_match",
    "find_location",
    "spawn_monster",
    "spawn_pickup",
    "drop_item",
    "spawn",
    "placed",
    "find",
    "exists",
    "destroy",
    "show",
    "hide",
    "teleport",
];
const MAX_REASON_BYTES: usize = 200;
/// What something counts as that goes to every player, or looks at the whole map.
const STEPS_FOR_ALL: u32 = 200;

pub struct TheMatch;

impl UserData for TheMatch {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        spawning::add_methods(methods);
        add_lookups(methods);
        add_fight_methods(methods);
        methods.add_method("call", |lua, _, call| call_by_name(lua, call, Receivers::All));
        methods.add_method("say", |lua, _, text: ChatText| {
            host::spend(lua, STEPS_FOR_ALL * text.lines())?;
            host::with(lua, |host| host.say(&text.0, Receivers::All))
        });
        methods.add_meta_method(MetaMethod::Index, |lua, _, name: LuaString| {
            get(lua, &name.to_str()?)
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, _, (name, value): (String, Value)| {
            if name != "sides" {
                return Err(fail(format!(
                    "match.{name} cannot be set; keep your own values in match.data"
                )));
            }
            let sides = Sides::ALL
                .into_iter()
                .find(|it| value.as_string().is_some_and(|word| word == it.word()));
            let sides = sides.ok_or_else(|| {
                fail(format!("match.sides is one of: {}", list(Sides::ALL.map(Sides::word))))
            })?;
            host::spend(lua, STEPS_FOR_ALL)?;
            host::borrow(|host| host.fight().set_sides(sides))
        });
    }
}

fn add_lookups<M: UserDataMethods<TheMatch>>(methods: &mut M) {
    methods.add_method("players", |lua, _, ()| fighters(lua, |it| it.seat().is_some()));
    methods.add_method("monsters", |lua, _, ()| fighters(lua, |it| it.seat().is_none()));
    methods.add_method("clients", |lua, _, ()| {
        let ids = host::with(lua, |host| {
            let mut ids: Vec<_> = host.fight().players().map(|it| it.id).collect();
            ids.retain(|&id| host.actor_of(id, ActorKind::Controller).is_some());
            Ok(ids)
        })?;
        objects::fighters(lua, ids)
    });
    methods.add_method("fighter_of", |lua, _, actor: Option<ActorRef>| {
        let find = |host: &mut dyn Host| {
            host.entity_of(actor?.0).filter(|&id| host.fight().get(id).is_some())
        };
        objects::fighter(lua, host::with(lua, |host| Ok(find(host)))?)
    });
    methods.add_method("class_of", |lua, _, ActorRef(actor): ActorRef| {
        host::with(lua, |host| Ok(class_of(host, actor)?.path.clone()))
    });
    methods.add_method("is_bound", |lua, _, (ActorRef(actor), name): (ActorRef, String)| {
        host::with(lua, |host| {
            Ok(class_of(host, actor)?
                .property(&name)
                .is_some_and(|(handle, _)| host.is_bound_by_profile(actor, handle)))
        })
    });
    methods.add_method("default", |lua, _, property| {
        look_up(lua, property, |host, _, class, handle| {
            Some(host.info().settings.default_value(class, class.property_at(handle)?))
        })
    });
    methods.add_method("avatar_value", |lua, _, property| {
        look_up(lua, property, |host, actor, _, handle| host.avatar_value(actor, handle))
    });
}

fn look_up(
    lua: &Lua,
    (ActorRef(actor), name): (ActorRef, String),
    find: impl FnOnce(&dyn Host, ActorId, &Class, Handle) -> Option<WorldValue>,
) -> mlua::Result<Value> {
    let class = host::with(lua, |host| class_of(host, actor))?;
    let (handle, member) =
        class.property(&name).ok_or_else(|| fail(class.describe_missing(&name)))?;
    let value = host::borrow(|host| {
        member.convert(&find(host, actor, &class, handle)?, host.info().world.wire())
    })?;
    value.map_or(Ok(Value::Nil), |value| from_game(lua, &value, member))
}

fn add_fight_methods<M: UserDataMethods<TheMatch>>(methods: &mut M) {
    methods.add_method("rounds_won", |lua, _, side: i32| {
        host::with(lua, |host| Ok(host.fight().rounds_won.get(&Side(side)).copied().unwrap_or(0)))
    });
    methods.add_method(
        "end_round",
        |lua, _, (side, pause, reason): (Option<Winner>, Option<Span>, Option<String>)| {
            host::with(lua, |host| {
                Ok(host.fight().end_round(outcome(side, reason), pause.unwrap_or_default().0))
            })
        },
    );
    methods.add_method("end_match", |lua, _, (side, reason): (Option<Winner>, Option<String>)| {
        host::with(lua, |host| Ok(host.end_match(outcome(side, reason))))
    });
    methods.add_method("find_location", |lua, _, distance: Option<f32>| {
        host::spend(lua, STEPS_FOR_ALL)?;
        host::with(lua, |host| Ok(Location(find_location(host, distance))))
    });
    methods.add_method("spawn_monster", |lua, _, (name, Location(at)): (String, Location)| {
        objects::fighter(lua, Some(host::with(lua, |host| host.fight().spawn_monster(&name, at))?))
    });
    methods.add_method(
        "drop_item",
        |lua, _, (item, Location(at), count): (String, Location, Option<u32>)| {
            let count = count.unwrap_or(1).max(1);
            pickup_record(
                lua,
                host::with(lua, |host| host.fight().drop_item(&item, count, at))?,
                &item,
                at,
            )
        },
    );
    methods.add_method("spawn_pickup", |lua, _, (kind, Location(at)): (String, Location)| {
        pickup_record(lua, host::with(lua, |host| host.fight().spawn_pickup(&kind, at))?, &kind, at)
    });
}

fn fighters(lua: &Lua, is_wanted: impl Fn(&Fighter) -> bool) -> mlua::Result<Vec<Value>> {
    let ids: Vec<_> = host::with(lua, |host| {
        Ok(host.fight().fighters().filter(|it| is_wanted(it)).map(|it| it.id).collect())
    })?;
    host::spend(lua, ids.len() as u32)?;
    objects::fighters(lua, ids)
}

/// A side that someone is on, given as its number or as one of its fighters.
struct Winner(Side);

impl FromLua for Winner {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        if let Some(FighterRef(id)) = FighterRef::of(&value) {
            return read(lua, id, |_, it| Self(it.side));
        }
        let wrong_kind =
            || fail(format!("expected a side or a fighter, and got {}", kind_of(&value)));
        let side = Side(value.as_i32().ok_or_else(wrong_kind)?);
        host::with(lua, |host| {
            let is_taken =
                side == Side::MONSTERS || host.fight().players().any(|it| it.side == side);
            is_taken
                .then_some(Self(side))
                .ok_or_else(|| format!("nobody is on side {}; a fighter's is its `side`", side.0))
        })
    }
}

fn outcome(winner: Option<Winner>, reason: Option<String>) -> Outcome {
    Outcome {
        winner: winner.map(|it| it.0),
        reason: plain_line(shortened(&reason.unwrap_or_default(), MAX_REASON_BYTES)),
    }
}

/// A map with no paths and no path nodes has only its starts.
fn find_location(host: &mut dyn Host, distance: Option<f32>) -> Vec3 {
    let info = host.info();
    let mut places = info.terrain.places().to_vec();
    if places.is_empty() {
        places.extend(
            info.level.starts.iter().map(|it| it.at + info.settings.profile.play.stand_offset()),
        );
    }
    host.fight().choose_place(places, distance)
}

fn get(lua: &Lua, name: &str) -> mlua::Result<Value> {
    match name {
        "mode" => return Handlers::of(lua).mode.clone().into_lua(lua),
        "is_reloading" => return Handlers::of(lua).is_reloading.into_lua(lua),
        "data" => return objects::data(lua, None).map(Value::Table),
        "result" => {
            let outcome = host::with(lua, |host| Ok(host.fight().outcome.clone()))?;
            return outcome.map_or(Ok(Value::Nil), |it| outcome_record(lua, &it));
        }
        _ => {}
    }
    host::with(lua, |host| {
        let fight = host.fight();
        let (now, round, is_fighting, sides) =
            (fight.now, fight.round, fight.is_fighting, fight.sides());
        let info = host.info();
        Ok(match name {
            "id" => info.id.into_lua(lua),
            "map" => info.map.into_lua(lua),
            "class" => info.class.into_lua(lua),
            "phase" => info.phase.name().into_lua(lua),
            "seconds_open" => now.since(info.opened_at).as_secs_f64().into_lua(lua),
            "seconds_live" => info.phase.elapsed(now).into_lua(lua),
            "round" => round.into_lua(lua),
            "is_fighting" => is_fighting.into_lua(lua),
            "sides" => sides.word().into_lua(lua),
            "state" => objects::actor(lua, Some(info.match_state)),
            _ => return Err(format!("match has no {name}{}", did_you_mean(name, NAMES))),
        })
    })?
}
