//! All that scripts can reach of a match, and how it is lent to them.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use mlua::Lua;
use scoped_tls_hkt::scoped_thread_local;

use super::budget::Budget;
use super::error::MAX_MESSAGE_BYTES;
use super::footprint::Footprint;
use super::reactions::Reactions;
use super::{Event, ScriptError};
use crate::base::Moment;
use crate::base::text::{plain_line, shortened};
use crate::mirror::{Mirror, Receivers, split_for_chat};
use crate::settings::Settings;
use crate::settings::config::RotationEntry;
use crate::settings::profile::ActorKind;
use crate::sim::{EntityId, Intent, Sim};
use crate::world::ActorId;

/// What any use of the match counts as.
const STEPS_PER_USE: u32 = 5;

/// A part of the install that a script has looked at, and that a recording must therefore hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GamePart {
    Class(String),
    Enum(String),
    Table(String),
    Placed(String),
    /// The map's actors that have this name, tag or class.
    Markers(String),
}

/// What scripts leave for the match to pass on.
#[derive(Debug)]
pub enum ScriptOutput {
    Chat {
        line: String,
        to: Receivers,
    },
    Print(String),
    Error(ScriptError),
    /// The part is used for the first time in this match.
    UsedPart(GamePart),
}

#[derive(Debug)]
pub struct Scene {
    pub sim: Sim,
    pub mirror: Mirror,
    pub footprint: Footprint,
    pub reactions: Reactions,
    /// The entry of the rotation that is played.
    pub entry: Arc<RotationEntry>,
    pub(super) match_number: u32,
    pub(super) opened_at: Moment,
    /// The events that do not come from the simulation.
    events: Vec<Event>,
    output: Vec<ScriptOutput>,
    used_parts: BTreeSet<GamePart>,
    /// How many of the scripts' uses of it have begun and not returned.
    open_uses: u32,
}

impl Scene {
    pub fn new(match_number: u32, sim: Sim, mirror: Mirror, entry: Arc<RotationEntry>) -> Self {
        Self {
            opened_at: sim.now,
            sim,
            mirror,
            footprint: Footprint::default(),
            reactions: Reactions::default(),
            entry,
            match_number,
            events: Vec::new(),
            output: Vec::new(),
            used_parts: BTreeSet::new(),
            open_uses: 0,
        }
    }

    pub fn tell_scripts(&mut self, event: Event) {
        self.events.push(event);
    }

    /// What has happened since the last call. The mirror hears of it too.
    #[inline]
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> {
        let of_sim = self.sim.drain_events().inspect(|event| self.mirror.note_event(event));
        self.events.drain(..).chain(of_sim.map(Event::Sim))
    }

    /// Does for the event what adapters have declared. A use is left to the caller, who has the hooks.
    #[inline]
    pub(super) fn react(&mut self, event: &Event) -> Option<Intent> {
        let Self { sim, mirror, footprint, reactions, .. } = self;
        match event {
            Event::Call { player, call } => return reactions.intent_of(*player, call, mirror, sim),
            Event::Sim(event) => reactions.spawn_follower(event, footprint, mirror, sim),
            _ => {}
        }
        None
    }

    #[inline]
    pub fn take_output(&mut self) -> Vec<ScriptOutput> {
        std::mem::take(&mut self.output)
    }

    pub(super) fn put_out(&mut self, output: ScriptOutput) {
        self.output.push(output);
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.mirror.venue().settings
    }

    pub(super) fn actor_of(&self, fighter: EntityId, kind: ActorKind) -> Option<ActorId> {
        self.mirror.links().actor_of(self.sim.fighters().get(fighter)?, kind)
    }

    /// The fighter that the actor follows, or else whose it is.
    pub(super) fn fighter_of(&self, actor: ActorId) -> Option<EntityId> {
        self.mirror.binding(actor)?.subject.filter(|&id| self.sim.fighters().get(id).is_some())
    }

    pub(super) fn say(&mut self, text: &str, to: Receivers) -> Result<(), String> {
        let text = plain_line(text);
        for line in split_for_chat(self.mirror.venue(), &text).ok_or("the text is empty")? {
            self.put_out(ScriptOutput::Chat { line: line.into(), to });
        }
        Ok(())
    }

    pub(super) fn note_use_of(&mut self, part: GamePart) {
        // Letter case would make endless spellings of one class.
        let part = match part {
            GamePart::Class(name) => GamePart::Class(name.to_lowercase()),
            GamePart::Markers(name) => GamePart::Markers(name.to_lowercase()),
            other => other,
        };
        if self.used_parts.insert(part.clone()) {
            self.put_out(ScriptOutput::UsedPart(part));
        }
    }
}

scoped_thread_local!(static mut SCENE: Scene);

/// A script's `pcall` also catches a panic of furyd's own, so that is raised again here.
pub(super) fn lend<R>(scene: &mut Scene, run: impl FnOnce() -> R) -> R {
    let result = SCENE.set(scene, run);
    assert!(scene.open_uses == 0, "a script has caught a panic");
    result
}

/// `act` must run no script, as the scene cannot be borrowed twice.
pub(super) fn borrow<R>(act: impl FnOnce(&mut Scene) -> R) -> mlua::Result<R> {
    if !SCENE.is_set() {
        return Err(fail("the match cannot be used here"));
    }
    Ok(borrow_lent(act))
}

/// As [`borrow`], for a caller who knows that the scene is lent.
pub(super) fn borrow_lent<R>(act: impl FnOnce(&mut Scene) -> R) -> R {
    SCENE.with(|scene| {
        scene.open_uses += 1;
        let result = act(scene);
        scene.open_uses -= 1;
        result
    })
}

/// As [`borrow`], at a script's cost. An error is a message for the script's author.
pub(super) fn with<R>(
    lua: &Lua,
    act: impl FnOnce(&mut Scene) -> Result<R, String>,
) -> mlua::Result<R> {
    spend(lua, STEPS_PER_USE)?;
    borrow(act)?.map_err(fail)
}

pub(super) fn spend(lua: &Lua, steps: u32) -> mlua::Result<()> {
    lua.app_data_ref::<Rc<Budget>>().map_or(Ok(()), |budget| budget.spend(steps)).map_err(fail)
}

/// A script can keep errors, and their text lies outside its memory limit.
pub(super) fn fail(message: impl ToString) -> mlua::Error {
    mlua::Error::runtime(shortened(&message.to_string(), MAX_MESSAGE_BYTES))
}
