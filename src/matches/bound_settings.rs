//! Everything that is settled at start-up: the settings, bound to a game.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::play::{Play, Rulesheet};
use super::{Arena, ArenaId};
use crate::mirror::BindingReport;
use crate::rules::RuleSet;
use crate::settings::config::SetupError;
use crate::settings::profile::{ActorKind, ValueSpec};
use crate::settings::rules::RuleSources;
use crate::settings::{Settings, Sources};
use crate::ue3::schema::{Description, Literal};

#[derive(Debug)]
pub struct BoundSettings {
    pub unbound: Arc<Settings>,
    /// One for each entry of the rotation.
    pub arenas: Vec<Arena>,
    pub rules: Arc<RuleSet>,
    /// By arena.
    rulesheets: Vec<OnceLock<Rulesheet>>,
}

impl Deref for BoundSettings {
    type Target = Settings;

    #[inline]
    fn deref(&self) -> &Settings {
        &self.unbound
    }
}

impl BoundSettings {
    pub fn bind(sources: Sources) -> Result<Self, SetupError> {
        let settings = Settings::new(sources)?;
        let arenas = settings.rotation.iter().map(|entry| Arena::bind(entry, &settings));
        let arenas: Vec<_> = arenas.collect::<Result<_, _>>()?;
        arenas[0].check_reservations(&settings.config.reservations)?;
        let rules = Arc::new(RuleSet::compile(&settings)?);
        let rulesheets = arenas.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { unbound: Arc::new(settings), arenas, rules, rulesheets })
    }

    /// What the scripts declare for an arena. They are asked once.
    pub fn rulesheet(&self, id: ArenaId) -> &Rulesheet {
        self.rulesheets[id.0]
            .get_or_init(|| Play::declarations(self.arena(id), &self.unbound, &self.rules))
    }

    #[inline]
    pub fn arena(&self, id: ArenaId) -> &Arena {
        &self.arenas[id.0]
    }

    /// The arena of these settings in which a match on `arena` of other settings could go on.
    pub fn counterpart(&self, arena: &Arena) -> Option<ArenaId> {
        let alike = self.arenas.iter().zip(0..).filter(|(own, _)| own.is_laid_out_like(arena));
        // A rotation may have one map several times, with other scripts or limits.
        let differences =
            |own: &Arena| (own.entry.plays != arena.entry.plays, own.entry != arena.entry);
        alike.min_by_key(|(own, _)| differences(own)).map(|(_, position)| ArenaId(position))
    }

    /// How each of the profile's names fared, once each.
    pub fn reports(&self) -> Vec<&BindingReport> {
        let mut all = Vec::new();
        for report in self.arenas.iter().flat_map(|arena| &arena.mode.reports) {
            if !all.contains(&report) {
                all.push(report);
            }
        }
        all
    }

    /// The least that makes this server again for one arena, with no paths and no reservations.
    pub fn excerpt(&self, id: ArenaId) -> Sources {
        let (arena, mut sources) = (self.arena(id), self.sources.clone());
        let has_rules = self.arenas.iter().any(|arena| self.rules.runs_in(&arena.entry));
        let combat = self.rules.rulebook.combat();
        sources.rules =
            if has_rules { sources.rules.completed(combat) } else { RuleSources::none() };
        let config = &mut sources.config;
        config.paths_mut().for_each(|path| path.clear());
        (config.reservations, config.public_address, config.lobby) = Default::default();
        if self.is_practice() {
            return sources;
        }
        config.map = None;
        config.rotation = vec![(*arena.entry).clone()];
        let spawned = ActorKind::ALL.map(|kind| arena.mode.class(kind).path.as_str());
        let mut names = [&spawned[..], &[&arena.mode.path]].concat();
        names.extend(self.packages.catalog.handles.classes());
        self.literals().for_each(|literal| literal.for_each_text(&mut |text| names.push(text)));
        let mut game = self.excerpt_classes(names);
        game.maps.insert(arena.map.clone(), arena.model.excerpt());
        Sources { game: Some(game), ..sources }
    }

    /// Those of `names` that are classes, with the classes that their replicated defaults name.
    pub fn excerpt_classes<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Description {
        let (game, keys) = (self.game(), self.profile.default_keys());
        let path_of = |name: &str| game.class(name).map(|(path, _)| path.to_owned());
        let mut classes: BTreeSet<_> = names.into_iter().filter_map(path_of).collect();
        let first = game.excerpt(&classes, &[]);
        for default in first.classes.values().flat_map(|class| class.defaults.values()) {
            default.for_each_text(&mut |text| classes.extend(path_of(text)));
        }
        game.excerpt(&classes, &keys)
    }

    /// Every constant in the profile and the avatar store. Some of them name classes.
    fn literals(&self) -> impl Iterator<Item = &Literal> {
        let (profile, store) = (&self.profile, &self.avatars);
        let fields =
            profile.all_fields().chain(&profile.other_actors.fields).map(|rule| &rule.value);
        let constants =
            fields.chain(profile.all_calls().flat_map(|rule| &rule.with)).filter_map(|spec| {
                match spec {
                    ValueSpec::Fixed(literal)
                    | ValueSpec::WhileLive(literal)
                    | ValueSpec::WhileArmed(literal) => Some(literal),
                    _ => None,
                }
            });
        let avatars = store.templates().flat_map(|(_, it)| [&it.pawn, &it.player_info]);
        let parts = store.parts.values().flat_map(|choices| choices.values());
        let looks = store.looks.values().chain(parts).flat_map(|it| [&it.pawn, &it.player_info]);
        constants.chain(avatars.chain(looks).flat_map(|fields| fields.values()))
    }
}
