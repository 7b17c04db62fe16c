//! What scripts need of their match.

use std::rc::Rc;

use mlua::Lua;
use scoped_tls_hkt::scoped_thread_local;

use super::budget::Budget;
use super::error::MAX_MESSAGE_BYTES;
use super::{Event, ScriptError};
use crate::base::text::shortened;
use crate::base::{Moment, Vec3};
use crate::gameplay::fight::{EntityId, Fight, Outcome};
use crate::gameplay::{Phase, Terrain};
use crate::settings::Settings;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::{Handle, MapEntry};
use crate::world::{ActorId, Call, Visibility, World, WorldValue};

/// What any use of the match counts as.
const STEPS_A_USE: u32 = 5;

pub struct MatchInfo<'a> {
    pub id: u32,
    pub map: &'a str,
    /// Of the mode.
    pub class: &'a str,
    pub level: &'a MapEntry,
    pub terrain: &'a Terrain,
    pub phase: Phase,
    pub opened_at: Moment,
    pub match_state: ActorId,
    pub settings: &'a Settings,
    pub world: &'a World,
}

#[derive(Debug, Default)]
pub struct Spawn {
    pub class: String,
    pub owner: Option<SeatId>,
    pub visible_to: Visibility,
    pub at: Option<Vec3>,
    pub yaw: Option<u16>,
    pub follows: Option<EntityId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Receivers {
    One(SeatId),
    All,
}

/// A part of the install that a script has looked at, and that a recording must therefore hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GamePart {
    Class(String),
    Table(String),
    Placed(String),
}

/// Each error is a message for the script's author. What fails has changed nothing.
pub trait Host {
    fn info(&self) -> MatchInfo<'_>;
    fn fight(&mut self) -> &mut Fight;
    /// What has happened since the last call.
    fn take_events(&mut self) -> Vec<Event>;
    /// Returns false if it is not live.
    fn end_match(&mut self, outcome: Outcome) -> bool;

    /// A seat's actor, or as the pawn the actor that follows any other entity.
    fn actor_of(&self, entity: EntityId, kind: ActorKind) -> Option<ActorId>;
    fn entity_of(&self, actor: ActorId) -> Option<EntityId>;
    fn spawn(&mut self, spawn: Spawn) -> Result<ActorId, String>;
    /// The map's actor of this name, which is replicated from now on. `None` once it is destroyed.
    fn placed(&mut self, name: &str) -> Result<Option<ActorId>, String>;
    fn destroy(&mut self, actor: ActorId) -> Result<(), String>;
    fn show(&mut self, actor: ActorId, to: &Visibility) -> Result<(), String>;
    fn teleport(&mut self, actor: ActorId, to: Vec3, yaw: Option<u16>) -> Result<(), String>;
    fn check_location(&self, location: Vec3) -> Result<(), String>;

    fn get(&self, actor: ActorId, handle: Handle) -> WorldValue;
    fn set(
        &mut self,
        actor: ActorId,
        handle: Handle,
        element: Option<u16>,
        value: &WorldValue,
    ) -> Result<(), String>;
    fn is_bound_by_profile(&self, actor: ActorId, handle: Handle) -> bool;
    /// What the avatar store gives this property of a seat's actor.
    fn avatar_value(&self, actor: ActorId, handle: Handle) -> Option<WorldValue>;
    /// Returns how many players it goes to.
    fn call(&mut self, call: Call, to: Receivers) -> Result<usize, String>;
    fn say(&mut self, text: &str, to: Receivers) -> Result<(), String>;

    fn note_use_of(&mut self, part: GamePart);
    fn note_print(&mut self, text: String);
    fn note_error(&mut self, error: ScriptError);
}

scoped_thread_local!(static mut HOST: for<'a> &'a mut (dyn Host + 'a));

pub(super) fn lend<R>(host: &mut dyn Host, to: impl FnOnce() -> R) -> R {
    HOST.set(host, to)
}

/// `act` must run no script, as the host cannot be borrowed twice.
pub(super) fn borrow<R>(act: impl FnOnce(&mut dyn Host) -> R) -> mlua::Result<R> {
    if HOST.is_set() {
        Ok(HOST.with(|host| act(host)))
    } else {
        Err(fail("the match cannot be used here"))
    }
}

/// As [`borrow`], at a script's cost.
pub(super) fn with<R>(
    lua: &Lua,
    act: impl FnOnce(&mut dyn Host) -> Result<R, String>,
) -> mlua::Result<R> {
    spend(lua, STEPS_A_USE)?;
    borrow(act)?.map_err(fail)
}

pub(super) fn spend(lua: &Lua, steps: u32) -> mlua::Result<()> {
    lua.app_data_ref::<Rc<Budget>>().map_or(Ok(()), |budget| budget.spend(steps)).map_err(fail)
}

/// A script can keep errors, and their text lies outside its memory limit.
pub(super) fn fail(message: impl ToString) -> mlua::Error {
    mlua::Error::runtime(shortened(&message.to_string(), MAX_MESSAGE_BYTES))
}
