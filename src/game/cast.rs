//! The profile bound to one mode's classes: typed handles, so that no tick looks up a string.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::binding::Binder;
use super::{Binding, BoundSettings};
use crate::base::text::{did_you_mean, list};
use crate::replicate::{Blueprint, SlotId};
use crate::settings::config::{AvatarId, File, SetupError};
use crate::settings::profile::{ActorKind, ClassSource, Fact, RpcHandler, Trigger};
use crate::ue3::schema::{Class, Handle, Literal};
use crate::ue3::wire::Value;

/// Where a slot or an argument gets its value.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ValueSource {
    Fixed(Value),
    Fact(Fact),
    Actor(ActorKind),
    WhileLive { live: Value, after: Value },
}

#[derive(Debug)]
pub(super) struct BoundCall {
    pub cue: Trigger,
    pub part: ActorKind,
    pub handle: Handle,
    pub arguments: Vec<ValueSource>,
    pub reliable: bool,
}

/// One value that an avatar or the host gives a property.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub part: ActorKind,
    pub handle: Handle,
    pub element: u16,
    pub value: Value,
}

#[derive(Debug)]
pub struct BoundMode {
    pub mode: String,
    pub bindings: Vec<Binding>,
    /// Every class that the match spawns or names.
    pub classes_named: BTreeSet<String>,
    /// By `ActorKind`, as are the supplies.
    pub(super) blueprints: Vec<Blueprint>,
    pub(super) supplies: [Vec<(SlotId, ValueSource)>; 4],
    pub(super) calls: Vec<BoundCall>,
    pub(super) requests: Vec<(ActorKind, Handle, RpcHandler<usize>)>,
    /// Under `None`, what everyone gets.
    pub(super) outfits: BTreeMap<Option<AvatarId>, Vec<Setting>>,
    pub(super) ground_speed: f32,
    pub(super) speed_handle: Option<Handle>,
}

impl BoundMode {
    pub(super) fn bind(mode: &str, rules: &BoundSettings) -> Result<Self, SetupError> {
        let mut cast = Self::scan(mode, rules)?;
        if let Some(binding) = cast.bindings.iter().find(|binding| binding.stops_the_start()) {
            return Err(
                File::Profile.error(&[&binding.name], format!("the profile requires {binding}"))
            );
        }
        Binder { cast: &mut cast, rules }.bind_avatars()?;
        Ok(cast)
    }

    /// Binds what can be bound, and says in `bindings` how each name fared.
    pub fn scan(mode: &str, rules: &BoundSettings) -> Result<Self, SetupError> {
        let game = &rules.packages.catalog.description;
        let mode = find_mode(mode, rules)?;
        let blueprints = ActorKind::ALL.iter().map(|&part| blueprint(part, &mode, rules));
        let blueprints = blueprints.collect::<Result<Vec<_>, _>>()?;
        let (pawn, play) = (&blueprints[ActorKind::Pawn as usize].class, &rules.profile.play);
        let ground_speed =
            game.default_of(&pawn.path, &play.ground_speed).and_then(Literal::number);
        let mut cast = Self {
            classes_named: blueprints
                .iter()
                .map(|it| it.class.path.clone())
                .chain([mode.clone()])
                .collect(),
            ground_speed: ground_speed
                .filter(|&speed| speed > 0.0)
                .unwrap_or(play.fallback_speed.into()) as f32,
            speed_handle: pawn.property(&play.ground_speed).map(|(handle, _)| handle),
            mode,
            blueprints,
            bindings: Vec::new(),
            supplies: Default::default(),
            calls: Vec::new(),
            requests: Vec::new(),
            outfits: BTreeMap::new(),
        };
        Binder { cast: &mut cast, rules }.bind_profile();
        Ok(cast)
    }

    pub fn class(&self, part: ActorKind) -> &Arc<Class> {
        &self.blueprints[part as usize].class
    }

    pub fn meaning(&self, part: ActorKind, handle: Handle) -> Option<RpcHandler<usize>> {
        self.requests
            .iter()
            .find(|request| (request.0, request.1) == (part, handle))
            .map(|request| request.2)
    }

    pub(super) fn has_loaded_call(&self) -> bool {
        self.requests.iter().any(|(_, _, meaning)| *meaning == RpcHandler::Loaded)
    }
}

/// A mode is a concrete class that has the defaults which the profile takes classes from.
fn find_mode(wanted: &str, rules: &BoundSettings) -> Result<String, SetupError> {
    let catalog = &rules.packages.catalog;
    let game = &catalog.description;
    let is_mode = |path: &str| {
        rules.profile.classes.values().all(|source| match source {
            ClassSource::FromMode(key) => {
                game.default_of(path, key).is_some_and(|it| it.text() != Some(""))
            }
            ClassSource::Named(_) => true,
        })
    };
    if let Some((path, entry)) = game.class(wanted) {
        catalog.sound_lineage(path).map_err(|error| File::Game.error(&[], error))?;
        if !entry.is_abstract && is_mode(path) {
            return Ok(path.into());
        }
    }
    let concrete = game.classes.iter().filter(|(_, entry)| !entry.is_abstract);
    let modes: Vec<_> =
        concrete.map(|(path, _)| path.as_str()).filter(|path| is_mode(path)).collect();
    let hint = did_you_mean(wanted, modes.iter().copied());
    Err(File::Config
        .error(&[wanted], format!("the game has no mode {wanted}{hint} (it has: {})", list(modes))))
}

fn blueprint(part: ActorKind, mode: &str, rules: &BoundSettings) -> Result<Blueprint, SetupError> {
    let catalog = &rules.packages.catalog;
    let name = match &rules.profile.classes[&part] {
        ClassSource::Named(name) => name,
        ClassSource::FromMode(key) => {
            catalog.description.default_of(mode, key).and_then(Literal::text).unwrap_or(key)
        }
    };
    let fail = |reason: String| {
        File::Profile.error(&[name], format!("no {part:?} can be spawned: {reason}"))
    };
    let class = catalog.class(name).map_err(|error| fail(error.to_string()))?;
    if class.is_abstract {
        return Err(fail(format!("{} is abstract, and the client would ignore it", class.path)));
    }
    let opening = rules.packages.opening_index(name).map_err(|error| fail(error.to_string()))?;
    Ok(Blueprint::new(class, opening, part == ActorKind::Controller))
}
