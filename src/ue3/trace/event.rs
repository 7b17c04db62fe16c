//! What a trace has seen. `docs/tracing.md` explains each kind of event.

use serde::Serialize;

use super::shown::{Shown, as_map};
use crate::ue3::schema::Direction;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub unknowns: Vec<Unknown>,
    /// The assumptions that nothing has read or called.
    pub unused_assumptions: Vec<String>,
    /// The limit at which it has ended early, and where.
    pub stopped: Option<String>,
    pub steps: usize,
}

/// The function that the scenario has called, as the engine would.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Stage {
    #[default]
    InitGame,
    BeginPlay,
    Login,
    PostLogin,
    StartMatch,
    Spawn,
    Call,
}

impl Stage {
    /// For a stage of the login, this is also the name of the mode's function.
    pub fn name(self) -> &'static str {
        match self {
            Self::InitGame => "InitGame",
            Self::BeginPlay => "BeginPlay",
            Self::Login => "Login",
            Self::PostLogin => "PostLogin",
            Self::StartMatch => "StartMatch",
            Self::Spawn => "Spawn",
            Self::Call => "Call",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
    pub stage: Stage,
    /// The function or the state whose code has brought it about. It is empty for the scenario itself.
    #[serde(rename = "in")]
    pub within: String,
}

impl Event {
    /// Whether it is the spawning of that actor, and a player had come by then.
    pub fn is_spawn_for_a_player(&self, name: &str) -> bool {
        self.stage >= Stage::Login
            && matches!(&self.kind, EventKind::Spawn { actor, .. } if actor.name == name)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Actor {
    #[serde(rename = "actor")]
    pub name: String,
    pub class: String,
    /// Whether it has a `RemoteRole` when the trace ends.
    pub is_replicated: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    Spawn {
        #[serde(flatten)]
        actor: Actor,
        owner: Option<String>,
    },
    Destroy {
        #[serde(flatten)]
        actor: Actor,
    },
    /// A replicated property, or a part of one, has got another value.
    Set {
        #[serde(flatten)]
        actor: Actor,
        property: String,
        value: Shown,
    },
    Call {
        #[serde(flatten)]
        actor: Actor,
        function: String,
        to: Direction,
        #[serde(serialize_with = "as_map")]
        arguments: Vec<(String, Shown)>,
    },
    State {
        #[serde(flatten)]
        actor: Actor,
        state: String,
    },
    /// It is never run.
    Timer {
        #[serde(flatten)]
        actor: Actor,
        function: String,
        seconds: f64,
    },
    GiveUp {
        test: String,
        outcome: bool,
    },
    /// An unknown has decided a test.
    Branch {
        test: String,
        outcome: bool,
        unknown: String,
    },
    /// Something was not done, as the object that it needs is none or cannot be spawned.
    Skip {
        what: String,
        unknown: Option<String>,
    },
    /// A test that the build's constants take part in.
    Switch {
        test: String,
        is_turned: bool,
    },
    Log {
        text: String,
    },
    /// The scenario has done something that the engine would not.
    Note {
        text: String,
    },
    /// The function of the scenario has come to its end.
    Return {
        function: String,
        result: Option<Shown>,
        #[serde(serialize_with = "as_map")]
        out: Vec<(String, Shown)>,
    },
}

impl EventKind {
    pub(super) fn actor_mut(&mut self) -> Option<&mut Actor> {
        match self {
            Self::Spawn { actor, .. }
            | Self::Destroy { actor }
            | Self::Set { actor, .. }
            | Self::Call { actor, .. }
            | Self::State { actor, .. }
            | Self::Timer { actor, .. } => Some(actor),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Unknown {
    /// What `--assume` knows it by.
    pub name: String,
    pub why: String,
    /// It is a script that cannot be read, and so may hide anything.
    pub is_unread: bool,
    pub times: usize,
    /// How many different tests it has decided.
    pub branches: usize,
}
