//! A player, a bot or a monster in Luau.

use mlua::{Lua, LuaString, MetaMethod, UserData, UserDataFields, UserDataMethods, Value};

use super::access::read;
use super::actor::call_by_name;
use super::fighter_fields::{get, set};
use super::{character, combat, objectives};
use crate::base::Body;
use crate::mirror::{Receivers, seat_of, spawning};
use crate::rules::Event;
use crate::rules::objects::{self, FighterRef};
use crate::rules::scene::{self, fail};
use crate::rules::values::{ChatText, Location, Span};
use crate::settings::profile::ActorKind;
use crate::sim::EntityId;

const STEPS_PER_LINE: u32 = 10;
/// Every client is sent an actor for each.
const STEPS_PER_PAWN: u32 = 2000;

impl UserData for FighterRef {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Fighter");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        character::add_methods(methods);
        combat::add_methods(methods);
        objectives::add_fighter_methods(methods);
        methods.add_method("new_pawn", |lua, this, ()| new_pawn(lua, this.0));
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

fn new_pawn(lua: &Lua, id: EntityId) -> mlua::Result<Value> {
    scene::spend(lua, STEPS_PER_PAWN)?;
    let seat = read(lua, id, |_, fighter| seat_of(fighter))?;
    let seat = seat.ok_or_else(|| {
        fail("only a player gets a new pawn; a monster comes back as a new fighter")
    })?;
    let pawn = scene::borrow(|scene| {
        spawning::renew_pawn(&mut scene.mirror, &mut scene.sim, seat);
        scene.tell_scripts(Event::NewPawn(id));
        scene.actor_of(id, ActorKind::Pawn)
    })?;
    objects::actor(lua, pawn)
}
