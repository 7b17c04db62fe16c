//! The profile, bound to the classes of one mode.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::BindOutcome;
use super::avatars::{AvatarValue, BoundAvatars};
use super::binder::Binder;
use super::calls::BoundRequest;
use super::parts::PartValue;
use super::{ActorTemplate, BindingReport, BoundCall};
use crate::base::text::{did_you_mean, list};
use crate::mirror::arms::ArmsFields;
use crate::settings::Settings;
use crate::settings::config::{AvatarId, File, SetupError};
use crate::settings::profile::{ActorKind, ClassSource, RpcHandler, Trigger};
use crate::ue3::schema::{Class, Handle, Literal};

#[derive(Debug)]
pub struct BoundMode {
    /// The mode's class.
    pub path: String,
    pub reports: Vec<BindingReport>,
    /// By [`ActorKind`].
    templates: Vec<Arc<ActorTemplate>>,
    corpse_template: Arc<ActorTemplate>,
    calls: Vec<BoundCall>,
    requests: Vec<BoundRequest>,
    avatars: BoundAvatars,
    pub arms: ArmsFields,
}

impl BoundMode {
    pub fn bind(mode: &str, settings: &Settings) -> Result<Self, SetupError> {
        let mut bound = Self::scan(mode, settings)?;
        if let Some((name, problem)) =
            bound.reports.iter().find_map(|it| Some((&it.name, it.fatal_problem()?)))
        {
            return Err(File::Profile.error(&[name], problem));
        }
        bound.avatars = bound.binder(settings).bind_avatars()?;
        Ok(bound)
    }

    /// Binds what can be bound, and says in `reports` how each name fared.
    pub fn scan(mode: &str, settings: &Settings) -> Result<Self, SetupError> {
        let path = find_mode(mode, settings)?;
        let templates = ActorKind::ALL.iter().map(|&kind| empty_template(kind, &path, settings));
        let mut templates = templates.collect::<Result<Vec<_>, _>>()?;
        let classes = ActorKind::ALL.map(|kind| templates[kind as usize].class.clone());
        let (binder, profile) = (Binder { settings, mode: &path, classes }, &settings.profile);
        let (mut calls, mut requests) = (Vec::new(), Vec::new());
        let mut reports = binder.bind_fields(&mut templates);
        reports.extend(profile.all_calls().map(|rule| binder.bind_call(rule, &mut calls)));
        reports.extend(profile.all_requests().map(|rule| binder.bind_request(rule, &mut requests)));
        let corpse_template = Arc::new(templates[ActorKind::Pawn as usize].without_fields());
        let arms = ArmsFields::find(profile, |kind| &templates[kind as usize].class);
        let templates = templates.into_iter().map(Arc::new).collect();
        Ok(Self {
            path,
            reports,
            templates,
            corpse_template,
            calls,
            requests,
            avatars: BoundAvatars::default(),
            arms,
        })
    }

    /// The template for an actor that is of no [`ActorKind`], and the fields that do not suit it.
    pub fn bind_other(
        &self,
        class: &str,
        settings: &Settings,
    ) -> Result<(ActorTemplate, Vec<BindingReport>), String> {
        let mut template = ActorTemplate::new(class, None, settings)?;
        if !template.class.is_a("Actor") {
            return Err(format!("{} is no Actor", template.class.path));
        }
        let mut reports = self.binder(settings).bind_other_fields(&mut template);
        reports.iter().find_map(BindingReport::fatal_problem).map_or(Ok(()), Err)?;
        reports.retain(|it| it.failed() && !matches!(it.outcome, BindOutcome::Missing(_)));
        Ok((template, reports))
    }

    #[inline]
    pub fn template(&self, kind: ActorKind) -> &Arc<ActorTemplate> {
        &self.templates[kind as usize]
    }

    /// For a pawn that its seat has left behind.
    pub fn corpse_template(&self) -> &Arc<ActorTemplate> {
        &self.corpse_template
    }

    #[inline]
    pub fn class(&self, kind: ActorKind) -> &Class {
        &self.template(kind).class
    }

    #[inline]
    pub fn calls(&self, trigger: Trigger) -> impl Iterator<Item = &BoundCall> {
        self.calls.iter().filter(move |call| call.trigger == trigger)
    }

    pub fn has_call(&self, trigger: Trigger) -> bool {
        self.calls(trigger).next().is_some()
    }

    #[inline]
    pub fn handler(&self, on: ActorKind, handle: Handle) -> Option<RpcHandler<usize>> {
        self.requests.iter().find(|it| (it.on, it.handle) == (on, handle)).map(|it| it.handler)
    }

    /// Without one, a player's first move is the sign of having loaded.
    pub fn has_loaded_request(&self) -> bool {
        self.requests.iter().any(|request| request.handler == RpcHandler::Loaded)
    }

    /// What everyone gets, and then what this avatar has of its own.
    pub fn avatar_values<'a>(
        &'a self,
        id: Option<AvatarId>,
        look: Option<&str>,
    ) -> impl Iterator<Item = &'a AvatarValue> + use<'a> {
        let by_id =
            [None].into_iter().chain(id.map(Some)).filter_map(|id| self.avatars.by_id.get(&id));
        by_id.chain(look.and_then(|look| self.avatars.looks.get(look))).flatten()
    }

    /// Those that set any field in this game.
    pub fn looks(&self) -> impl Iterator<Item = &String> {
        self.avatars.looks.iter().filter(|(_, values)| !values.is_empty()).map(|(name, _)| name)
    }

    /// Each part that can be chosen in this game, with its choices.
    pub fn parts(&self) -> BTreeMap<String, Vec<String>> {
        let parts = self.avatars.parts.iter();
        parts.map(|(part, choices)| (part.clone(), choices.keys().cloned().collect())).collect()
    }

    pub fn part_values(&self, chosen: &BTreeMap<String, String>) -> Vec<&PartValue> {
        let values =
            chosen.iter().filter_map(|(part, choice)| self.avatars.parts.get(part)?.get(choice));
        values.flatten().collect()
    }

    fn binder<'a>(&'a self, settings: &'a Settings) -> Binder<'a> {
        Binder {
            settings,
            mode: &self.path,
            classes: ActorKind::ALL.map(|kind| self.template(kind).class.clone()),
        }
    }
}

/// A mode is a concrete class that has the defaults which the profile takes classes from.
fn find_mode(wanted: &str, settings: &Settings) -> Result<String, SetupError> {
    let game = settings.game();
    let is_mode = |path: &str| {
        settings.profile.classes.values().all(|source| match source {
            ClassSource::FromMode(key) => {
                game.default_of(path, key).is_some_and(|it| it.text() != Some(""))
            }
            ClassSource::Named(_) => true,
        })
    };
    if let Some((path, entry)) = game.class(wanted) {
        settings
            .packages
            .catalog
            .checked_lineage(path)
            .map_err(|error| File::Game.error(&[], error))?;
        if entry.is_spawnable() && is_mode(path) {
            return Ok(path.into());
        }
    }
    let concrete = game.classes.iter().filter(|(_, entry)| entry.is_spawnable());
    let modes: Vec<_> =
        concrete.map(|(path, _)| path.as_str()).filter(|path| is_mode(path)).collect();
    let hint = did_you_mean(wanted, modes.iter().copied());
    Err(File::Config
        .error(&[wanted], format!("the game has no mode {wanted}{hint} (it has: {})", list(modes))))
}

fn empty_template(
    kind: ActorKind,
    mode: &str,
    settings: &Settings,
) -> Result<ActorTemplate, SetupError> {
    let class = match &settings.profile.classes[&kind] {
        ClassSource::Named(class) => class,
        ClassSource::FromMode(key) => {
            settings.game().default_of(mode, key).and_then(Literal::text).unwrap_or(key)
        }
    };
    ActorTemplate::new(class, Some(kind), settings).map_err(|reason| {
        File::Profile.error(&[class], format!("no {kind:?} can be spawned: {reason}"))
    })
}
