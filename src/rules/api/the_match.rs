//! The global `match`. Its methods for actors are in `spawning`, and others in `map` and `objectives`.

use mlua::{FromLua, IntoLua, Lua, LuaString, MetaMethod, UserData, UserDataMethods, Value};

use super::access::read;
use super::actor::{call_by_name, class_of};
use super::records::{outcome_record, pickup_record};
use super::{map, objectives, spawning};
use crate::base::text::{did_you_mean, list, plain_line, shortened};
use crate::mirror::Receivers;
use crate::rules::Scene;
use crate::rules::handlers::Handlers;
use crate::rules::objects::{self, ActorRef, FighterRef, kind_of};
use crate::rules::scene::{self, fail};
use crate::rules::values::{ChatText, Location, Span, from_game};
use crate::sim::{Arrivals, Fighter, Side, Sides, Verdict};
use crate::ue3::schema::Handle;
use crate::ue3::wire::Member;
use crate::world::{ActorId, WorldValue};

const NAMES: [&str; 57] = [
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
    "arrivals",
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
    "set_caption",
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
    "has_geometry",
    "markers",
    "has_sight",
    "floor",
    "path",
    "clock",
    "teams",
    "find_avatar",
    "score",
    "set_score",
    "spawn_zone",
    "zones",
    "fighters_in",
    "spawn_carriable",
    "carriables",
    "send_home",
];
const MAX_REASON_BYTES: usize = 200;
/// What something counts as that goes to every player, or looks at the whole map.
const STEPS_FOR_ALL: u32 = 200;

pub struct TheMatch;

impl UserData for TheMatch {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        spawning::add_methods(methods);
        map::add_methods(methods);
        objectives::add_match_methods(methods);
        add_lookups(methods);
        add_fight_methods(methods);
        methods.add_method("call", |lua, _, call| call_by_name(lua, call, Receivers::All));
        methods.add_method("say", |lua, _, text: ChatText| {
            scene::spend(lua, STEPS_FOR_ALL * text.lines())?;
            scene::with(lua, |scene| scene.say(&text.0, Receivers::All))
        });
        methods.add_meta_method(MetaMethod::Index, |lua, _, name: LuaString| {
            get(lua, &name.to_str()?)
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, _, (name, value): (String, Value)| {
            scene::spend(lua, STEPS_FOR_ALL)?;
            scene::with(lua, |Scene { sim, .. }| match name.as_str() {
                "sides" => choice(&name, &value, &Sides::ALL, Sides::word)
                    .map(|sides| sim.set_sides(sides)),
                "arrivals" => choice(&name, &value, &Arrivals::ALL, Arrivals::word)
                    .map(|when| sim.set_arrivals(when)),
                _ => Err(format!("match.{name} cannot be set; keep your own values in match.data")),
            })
        });
    }
}

fn choice<T: Copy>(
    name: &str,
    value: &Value,
    all: &[T],
    word: fn(T) -> &'static str,
) -> Result<T, String> {
    let chosen = all
        .iter()
        .copied()
        .find(|&option| value.as_string().is_some_and(|given| given == word(option)));
    chosen.ok_or_else(|| format!("match.{name} is one of: {}", list(all.iter().copied().map(word))))
}

fn add_lookups<M: UserDataMethods<TheMatch>>(methods: &mut M) {
    methods.add_method("players", |lua, _, ()| fighters(lua, Fighter::is_player));
    methods.add_method("monsters", |lua, _, ()| fighters(lua, |fighter| !fighter.is_player()));
    methods.add_method("clients", |lua, _, ()| {
        let ids: Vec<_> = scene::with(lua, |scene| {
            let joined = scene.mirror.links().seats().filter(|seat| seat.controller.is_some());
            Ok(joined.map(|seat| seat.identity.fighter).collect())
        })?;
        objects::fighters(lua, ids)
    });
    methods.add_method("fighter_of", |lua, _, actor: Option<ActorRef>| {
        objects::fighter(
            lua,
            scene::with(lua, |scene| Ok(actor.and_then(|ActorRef(id)| scene.fighter_of(id))))?,
        )
    });
    methods.add_method("find_avatar", |lua, _, id: i64| {
        let found = scene::with(lua, |Scene { sim, mirror, .. }| {
            let has_it = |fighter: &&Fighter| i64::from(mirror.links().avatar_id(fighter).0) == id;
            Ok(sim.fighters().iter().find(has_it).map(|fighter| fighter.id))
        })?;
        objects::fighter(lua, found)
    });
    methods.add_method("class_of", |lua, _, ActorRef(actor): ActorRef| {
        scene::with(lua, |scene| Ok(class_of(scene, actor)?.path.clone()))
    });
    methods.add_method("is_bound", |lua, _, (ActorRef(actor), name): (ActorRef, String)| {
        scene::with(lua, |scene| {
            let class = class_of(scene, actor)?;
            Ok(class
                .property(&name)
                .is_some_and(|(handle, _)| scene.mirror.is_bound_by_profile(actor, handle)))
        })
    });
    methods.add_method("default", |lua, _, property| {
        look_up(lua, property, |scene, actor, _, member| {
            Some(scene.settings().default_value(&scene.mirror.world().get(actor)?.class, member))
        })
    });
    methods.add_method("avatar_value", |lua, _, property| {
        look_up(lua, property, |scene, actor, handle, member| {
            let elements = scene.mirror.avatar_value(actor, handle)?;
            if member.count == 1 {
                elements.first().cloned()
            } else {
                Some(WorldValue::List(elements.into()))
            }
        })
    });
}

fn look_up(
    lua: &Lua,
    (ActorRef(actor), name): (ActorRef, String),
    find: impl FnOnce(&Scene, ActorId, Handle, &Member) -> Option<WorldValue>,
) -> mlua::Result<Value> {
    let class = scene::with(lua, |scene| class_of(scene, actor))?;
    let (handle, member) =
        class.property(&name).ok_or_else(|| fail(class.describe_missing(&name)))?;
    let value = scene::borrow(|scene| {
        member.convert(&find(scene, actor, handle, member)?, scene.mirror.world().wire())
    })?;
    value.map_or(Ok(Value::Nil), |value| from_game(lua, &value, member))
}

fn add_fight_methods<M: UserDataMethods<TheMatch>>(methods: &mut M) {
    methods.add_method("rounds_won", |lua, _, side: i32| {
        scene::with(lua, |scene| {
            Ok(scene.sim.contest().rounds_won().get(&Side(side)).copied().unwrap_or(0))
        })
    });
    methods.add_method("set_caption", |lua, _, (text, span): (Option<ChatText>, Option<Span>)| {
        let text = text.map(|text| plain_line(shortened(&text.0, MAX_REASON_BYTES)));
        scene::with(lua, |scene| {
            scene.sim.set_caption(text, span.map(|span| span.0));
            Ok(())
        })
    });
    methods.add_method("end_round", |lua, _, (side, pause, reason): (_, Option<Span>, _)| {
        scene::with(lua, |scene| {
            Ok(scene.sim.end_round(verdict(side, reason), pause.unwrap_or_default().0))
        })
    });
    methods.add_method("end_match", |lua, _, (side, reason)| {
        scene::with(lua, |scene| {
            Ok(scene.sim.phase().is_live() && scene.sim.end(verdict(side, reason)))
        })
    });
    methods.add_method("find_location", |lua, _, distance: Option<f32>| {
        scene::spend(lua, STEPS_FOR_ALL)?;
        scene::with(lua, |scene| Ok(Location(scene.sim.find_location(distance))))
    });
    methods.add_method("spawn_monster", |lua, _, (name, Location(at)): (String, Location)| {
        objects::fighter(lua, Some(scene::with(lua, |scene| scene.sim.spawn_monster(&name, at))?))
    });
    methods.add_method(
        "drop_item",
        |lua, _, (item, Location(at), count): (String, Location, Option<u32>)| {
            let count = count.unwrap_or(1).max(1);
            let id = scene::with(lua, |scene| scene.sim.drop_item(&item, count, at))?;
            pickup_record(lua, id, &item, at)
        },
    );
    methods.add_method("spawn_pickup", |lua, _, (kind, Location(at)): (String, Location)| {
        pickup_record(lua, scene::with(lua, |scene| scene.sim.spawn_pickup(&kind, at))?, &kind, at)
    });
}

fn fighters(lua: &Lua, is_wanted: impl Fn(&Fighter) -> bool) -> mlua::Result<Vec<Value>> {
    let ids: Vec<_> = scene::with(lua, |scene| {
        Ok(scene
            .sim
            .fighters()
            .iter()
            .filter(|fighter| is_wanted(fighter))
            .map(|fighter| fighter.id)
            .collect())
    })?;
    scene::spend(lua, ids.len() as u32)?;
    objects::fighters(lua, ids)
}

/// A side that someone is on, given as its number or as one of its fighters.
struct Winner(Side);

impl FromLua for Winner {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        if let Some(FighterRef(id)) = FighterRef::of(&value) {
            return read(lua, id, |_, fighter| Self(fighter.side));
        }
        let wrong_kind =
            || fail(format!("expected a side or a fighter, and got {}", kind_of(&value)));
        let side = Side(value.as_i32().ok_or_else(wrong_kind)?);
        scene::with(lua, |scene| {
            let is_taken = side == Side::MONSTERS
                || scene.sim.fighters().players().any(|player| player.side == side);
            let empty = || format!("nobody is on side {}; a fighter's is its `side`", side.0);
            is_taken.then_some(Self(side)).ok_or_else(empty)
        })
    }
}

fn verdict(winner: Option<Winner>, reason: Option<String>) -> Verdict {
    let reason = plain_line(shortened(&reason.unwrap_or_default(), MAX_REASON_BYTES));
    Verdict { side: winner.map(|Winner(side)| side), reason }
}

fn get(lua: &Lua, name: &str) -> mlua::Result<Value> {
    match name {
        "mode" => return Handlers::of(lua).mode.clone().into_lua(lua),
        "is_reloading" => return Handlers::of(lua).is_reloading.into_lua(lua),
        "data" => return objects::data(lua, None).map(Value::Table),
        "result" => {
            let result = scene::with(lua, |scene| Ok(scene.sim.contest().result().cloned()))?;
            return result.map_or(Ok(Value::Nil), |outcome| outcome_record(lua, &outcome));
        }
        _ => {}
    }
    scene::with(lua, |Scene { sim, mirror, match_number, opened_at, .. }| {
        Ok(match name {
            "id" => match_number.into_lua(lua),
            "map" => mirror.venue().map.as_str().into_lua(lua),
            "class" => mirror.venue().mode.path.as_str().into_lua(lua),
            "has_geometry" => sim.ground.model.geometry.is_some().into_lua(lua),
            "phase" => sim.phase().name().into_lua(lua),
            "seconds_open" => sim.now.since(*opened_at).as_secs_f64().into_lua(lua),
            "clock" => sim.clock_at(sim.now).into_lua(lua),
            "teams" => sim.teams().into_lua(lua),
            "seconds_live" => sim.phase().elapsed(sim.now).into_lua(lua),
            "round" => sim.contest().round().into_lua(lua),
            "is_fighting" => sim.contest().is_fighting().into_lua(lua),
            "sides" => sim.terms().sides.word().into_lua(lua),
            "arrivals" => sim.terms().arrivals.word().into_lua(lua),
            "state" => objects::actor(lua, Some(mirror.links().match_state)),
            _ => return Err(format!("match has no {name}{}", did_you_mean(name, NAMES))),
        })
    })?
}
