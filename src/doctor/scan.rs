//! Reads as much of a game as can be read, for the commands that report on it.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::base::text::same;
use crate::install::{Install, InstallReader, Problem, group_problems, is_description};
use crate::matches::BoundSettings;
use crate::runtime::Setup;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Description;

pub struct GameScan {
    pub game: Description,
    pub problems: Vec<Problem>,
}

/// The problems, by whether the configured match can bear them.
pub struct Findings {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

impl GameScan {
    /// Reads the maps in use and the `wanted` ones. The bar shows only on a terminal.
    pub fn read(setup: &mut Setup, wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let path = setup.config().game.clone();
        let path = path.context("no game is set: give --game and your Fury folder")?;
        if is_description(&path, &setup.profile().layout) {
            setup.load_game()?;
            return Ok(Self {
                game: setup.sources.game.take().unwrap_or_default(),
                problems: vec![],
            });
        }
        let profile = setup.profile();
        let install = Install::find(&path, &profile)?;
        let in_use = maps_in_use(setup);
        let wanted = |map: &str| wanted(map) || in_use.iter().any(|used| same(used, map));
        let files = install.scripts.len() + install.maps.keys().filter(|map| wanted(map)).count();
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?;
        let bar = ProgressBar::new(files as u64).with_style(style);
        let mut reader = InstallReader::new(&install, &profile);
        reader.progress = Box::new(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            bar.set_message(name.escape_debug().to_string());
            bar.inc(1);
        });
        reader.read_scripts(drop);
        reader.read_maps(wanted);
        reader.read_tables();
        bar.finish_and_clear();
        Ok(Self { game: reader.game, problems: reader.problems })
    }

    /// Binds the game as `serve` would, and holds each problem against what that uses.
    pub fn sort_problems(&self, setup: &mut Setup) -> Findings {
        let own_order = setup.profile().packages;
        let mut files = if own_order.is_empty() { self.game.order.clone() } else { own_order };
        files.extend(maps_in_use(setup));
        setup.set_game(self.game.clone());
        let settings = setup.bind();
        let classes = settings.as_deref().map(classes_in_use).unwrap_or_default();
        let (errors, warnings): (Vec<_>, Vec<_>) =
            self.problems.iter().partition(|Problem { lost, damaged, .. }| {
                lost.as_ref().is_some_and(|it| files.iter().any(|file| same(file, it)))
                    || damaged
                        .as_ref()
                        .is_some_and(|it| classes.iter().any(|class| holds(class, it)))
            });
        let mut findings =
            Findings { errors: group_problems(errors), warnings: group_problems(warnings) };
        // After a lost file, a failure to bind is only its echo.
        if let (Err(error), true) = (settings, findings.errors.is_empty()) {
            let error = format!("{error:#}");
            findings.warnings.retain(|warning| !error.contains(warning));
            findings.errors.push(error);
        }
        findings
    }
}

fn maps_in_use(setup: &Setup) -> Vec<String> {
    let entries = setup.config().rotation_or(&setup.profile().play.map);
    entries.iter().map(|entry| Description::map_name(&entry.map).into()).collect()
}

/// The modes and the classes that are spawned, with their ancestors.
fn classes_in_use(settings: &BoundSettings) -> Vec<String> {
    let game = &settings.packages.catalog.description;
    let classes = settings.arenas.iter().flat_map(|arena| {
        ActorKind::ALL
            .map(|kind| &arena.mode.class(kind).path)
            .into_iter()
            .chain([&arena.mode.path])
    });
    classes.flat_map(|class| game.lineage(class)).map(|(path, _)| path.into()).collect()
}

/// Whether `object` is the class, its default object or something declared in it.
fn holds(class: &str, object: &str) -> bool {
    let mut parts = object.split('.');
    let (package, top) = (parts.next().unwrap_or(""), parts.next().unwrap_or(""));
    let top = top.strip_prefix("Default__").unwrap_or(top);
    same(class, &format!("{package}.{top}"))
}
