//! What `check` and `serve` say about settings that they can start with.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::discriminant;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::base::text::{Escaped, did_you_mean, list, same};
use crate::lobby::Catalog;
use crate::matches::{Arena, BoundSettings};
use crate::mirror::{BindOutcome, BindingReport};
use crate::settings::LikelyMode;
use crate::settings::combat::Combat;
use crate::settings::profile::{ActorKind, Profile, RequestRule, RpcHandler};
use crate::ue3::schema::FieldEntry;

pub enum Notice {
    /// A client is likely to miss something.
    Warning(String),
    Note(String),
}

pub fn notices(settings: &Arc<BoundSettings>) -> Vec<Notice> {
    let matters =
        |it: &&BindingReport| it.confirmed || !matches!(it.outcome, BindOutcome::Missing(_));
    let (serious, optional): (Vec<_>, Vec<_>) =
        settings.reports().into_iter().filter(|it| it.failed()).partition(matters);
    let warnings = serious.iter().map(|report| format!("left out: {report}"));
    let warnings = warnings.chain(unknown_names(settings)).chain(dropped_rules(&settings.profile));
    let mut notices: Vec<_> = warnings
        .chain(dropped_handles(settings))
        .chain(dropped_packages(settings))
        .chain(needed_but_off(&settings.profile))
        .chain(unknown_other_fields(settings))
        .chain(too_few_channels(&settings.profile))
        .chain(faulty_templates(settings))
        .chain(shared_ids(settings))
        .chain(unread_settings(settings))
        .chain(map_warnings(settings))
        .map(Notice::Warning)
        .collect();
    if !optional.is_empty() {
        let names = list(optional.iter().map(|report| &report.name));
        notices.push(Notice::Note(format!("left out, because the game lacks them: {names}")));
    }
    notices.extend(map_notes(settings).into_iter().map(Notice::Note));
    let printed = settings.rules.printed.iter();
    notices.extend(
        printed.map(|line| Notice::Note(format!("a script in once/ prints: {}", Escaped(line)))),
    );
    notices
}

/// Names the first few, and counts the rest.
pub fn some_maps<'a>(maps: impl Iterator<Item = &'a str>) -> String {
    const MAX_NAMED: usize = 3;
    let maps: IndexSet<_> = maps.collect();
    match maps.len().saturating_sub(MAX_NAMED) {
        0 | 1 => list(maps),
        more => format!("{} and {more} more", list(maps.iter().take(MAX_NAMED))),
    }
}

/// One line for each reason.
fn describe_lacks<'a>(arenas: impl Iterator<Item = &'a Arena>) -> BTreeSet<String> {
    let mut by_reason = BTreeMap::<_, IndexSet<_>>::new();
    for arena in arenas {
        if let Some(reason) = arena.model.lack_of_geometry() {
            by_reason.entry(reason).or_default().insert(arena.map.as_str());
        }
    }
    let describe = |(reason, maps): (_, IndexSet<_>)| {
        let verb = if maps.len() == 1 { "is" } else { "are" };
        let maps = some_maps(maps.into_iter());
        format!(
            "{maps} {verb} played without geometry, so no wall stops a move or a blow: {reason}"
        )
    };
    by_reason.into_iter().map(describe).collect()
}

/// Its geometry was read and is wanted, so a lack of it means that it has failed its checks.
fn is_checked(arena: &Arena) -> bool {
    arena.model.checks.is_some() && arena.level().geometry.is_some()
}

fn map_notes(settings: &BoundSettings) -> BTreeSet<String> {
    // The practice game has a map that is meant to be open.
    let is_meant = |arena: &Arena| settings.is_practice() && arena.level().geometry.is_none();
    let unchecked = settings.arenas.iter().filter(|arena| !is_checked(arena) && !is_meant(arena));
    describe_lacks(unchecked)
}

fn map_warnings(settings: &BoundSettings) -> BTreeSet<String> {
    let mut warnings = describe_lacks(settings.arenas.iter().filter(|arena| is_checked(arena)));
    for arena @ Arena { map, .. } in &settings.arenas {
        let script = settings.rules.mode_for(&arena.entry, None).unwrap_or("none");
        if let Some(kind) = LikelyMode::of(map, settings.game(), &settings.profile).kind
            && arena.entry.plays.is_none()
            && script != kind.plays
        {
            warnings.insert(format!(
                "{map} is a map for {}, and its mode {} plays {script}; say `plays` in its entry of the rotation",
                kind.word, arena.mode.path
            ));
        }
        if arena.spawns_apart() {
            warnings.insert(format!("`spawn: Starts` puts players where no way leads to the arena of {map}; `spawn: Arena` puts them in it"));
        }
    }
    warnings
}

fn faulty_templates(settings: &Arc<BoundSettings>) -> impl Iterator<Item = String> {
    let problems = Catalog::new(settings.clone()).template_problems();
    problems.into_iter().map(|it| format!("in the avatars, for a new character: {it}"))
}

/// An adapter finds an ability or an item by its id, and would find only one of two.
fn shared_ids(settings: &BoundSettings) -> Vec<String> {
    let combat = settings.rules.rulebook.combat();
    let embedded = Combat::embedded_for_practice();
    let abilities = combat.abilities.iter().map(|(name, ability)| {
        ("abilities", name, ability.id, embedded.abilities.get(name).map(|known| known.id))
    });
    let items = combat.items.iter().map(|(name, item)| {
        ("items", name, item.id, embedded.items.get(name).map(|known| known.id))
    });
    let mut first_names = HashMap::new();
    let mut warnings = Vec::new();
    for (kind, name, id, embedded_id) in abilities.chain(items) {
        // The embedded ids are the practice game's, and mean nothing in another.
        let counts = id != 0 && (settings.is_practice() || embedded_id != Some(id));
        if counts && let Some(first) = first_names.insert((kind, id), name) {
            warnings.push(format!("the id {id} is given twice, to the {kind} {first} and {name}"));
        }
    }
    warnings
}

fn unread_settings(settings: &BoundSettings) -> impl Iterator<Item = String> {
    let scripts = settings.sources.rules.all_scripts();
    let known = &Combat::embedded().settings;
    let is_unread = move |name: &&String| {
        !known.contains_key(*name) && !scripts.values().any(|script| script.contains(*name))
    };
    let of_entries = settings.rotation.iter().flat_map(|entry| entry.settings.keys());
    settings.rules.rulebook.combat().settings.keys().chain(of_entries).filter(is_unread).map(
        |name| {
            let hint = did_you_mean(name, known.keys().map(String::as_str));
            format!("no script names the setting {name}{hint}")
        },
    )
}

fn unknown_names(settings: &BoundSettings) -> impl Iterator<Item = String> {
    let classes = || {
        settings.arenas.iter().flat_map(|arena| ActorKind::ALL.map(|kind| arena.mode.class(kind)))
    };
    let is_known = move |name: &str| {
        settings.reports().iter().any(|report| same(&report.name, name))
            || classes().any(|class| class.property(name).is_some())
            || settings
                .profile
                .other_actors
                .fields
                .iter()
                .flat_map(|rule| &rule.name)
                .any(|it| same(it, name))
    };
    let unknown = settings.profile.off.iter().filter(move |name| !is_known(name));
    unknown.map(|name| format!("the profile switches {name} off, but nothing has that name"))
}

/// A list replaces the embedded one as a whole, which is easily mistaken for adding to it.
fn dropped_rules(profile: &Profile) -> Vec<String> {
    let embedded = Profile::embedded();
    let is_single_move =
        |rule: &RequestRule| matches!(rule.means, RpcHandler::Move { dual: false, .. });
    let has_request = |due: &RequestRule| {
        let is_alike = |it: &RequestRule| {
            discriminant(&it.means) == discriminant(&due.means)
                && is_single_move(it) == is_single_move(due)
        };
        profile.all_requests().any(is_alike)
    };
    let requests = embedded.requests.iter().filter(|due| due.required && !has_request(due));
    let calls = embedded.calls.iter().filter(|due| {
        due.required && !profile.all_calls().any(|it| it.when == due.when && it.with == due.with)
    });
    let fields = embedded.fields.iter().filter(|due| {
        due.required
            && !profile
                .all_fields()
                .any(|it| it.name == due.name || (it.on, &it.value) == (due.on, &due.value))
    });
    let dropped: [(_, Vec<_>); 3] = [
        ("requests", requests.map(|rule| &rule.name).collect()),
        ("calls", calls.map(|rule| &rule.name).collect()),
        ("fields", fields.flat_map(|rule| &rule.name).collect()),
    ];
    let describe = |(key, names): (&str, Vec<_>)| {
        format!(
            "the profile's `{key}` leaves out {}, without which nobody can walk. It replaces the whole list; `more_{key}` adds to it",
            list(names)
        )
    };
    dropped.into_iter().filter(|(_, names)| !names.is_empty()).map(describe).collect()
}

fn needed_but_off(profile: &Profile) -> impl Iterator<Item = String> {
    let fields = profile.all_fields().filter(|it| it.required).flat_map(|rule| &rule.name);
    let calls = profile.all_calls().filter(|it| it.required).map(|rule| &rule.name);
    let requests = profile.all_requests().filter(|it| it.required).map(|rule| &rule.name);
    let off = fields.chain(calls).chain(requests).filter(|name| profile.is_off(name));
    off.map(|name| format!("the profile switches {name} off, without which nobody can walk"))
}

/// Whether such a field suits its class shows only when one is spawned.
fn unknown_other_fields(settings: &BoundSettings) -> impl Iterator<Item = String> {
    let (ours, theirs) =
        (&Profile::embedded().other_actors.fields, &settings.profile.other_actors.fields);
    let known =
        || settings.game().classes.values().flat_map(|class| &class.fields).map(FieldEntry::name);
    let added = theirs.iter().filter(|rule| !ours.contains(rule)).flat_map(|rule| &rule.name);
    let unknown = added.filter(move |name| !known().any(|it| same(it, name)));
    let dropped =
        ours.iter().filter(|due| due.confirmed && theirs.iter().all(|it| it.value != due.value));
    let unknown = unknown.map(move |name| {
        format!("`other_actors` sets {name}, which no class has{}", did_you_mean(name, known()))
    });
    unknown.chain(dropped.flat_map(|rule| &rule.name).map(|name| {
        format!("the `fields` of `other_actors` leave out {name}. They replace the whole list")
    }))
}

fn too_few_channels(profile: &Profile) -> Option<String> {
    let (room, needed) = (profile.wire.actor_channels(), ActorKind::ALL.len());
    (room < needed).then(|| {
        format!("`wire.channels` leaves room for {room} actor(s), and a player needs {needed}")
    })
}

fn dropped_handles(settings: &BoundSettings) -> impl Iterator<Item = String> {
    settings.profile.handles.iter().filter_map(|(class, listed)| {
        let (path, entry) = settings.game().class(class)?;
        let had_handle = |field: &&FieldEntry| settings.profile.numbering.overrides_take_handles || !field.is_override();
        let names = entry.fields.iter().filter(had_handle).map(FieldEntry::name);
        let dropped: Vec<_> = names.filter(|name| !listed.iter().any(|it| same(it, name))).collect();
        (!dropped.is_empty()).then(|| {
            format!("the profile's `handles` for {path} leaves out {}. It replaces the class's whole list; `handle_edits` changes one handle", list(dropped))
        })
    })
}

/// An earlier furyd did not put `more_packages` in the `order` of the descriptions that it wrote.
fn dropped_packages(settings: &BoundSettings) -> Option<String> {
    let (game, profile) = (settings.game(), &settings.profile);
    let is_dropped = |name: &&String| {
        game.package(name).is_some() && !game.order.iter().any(|it| same(it, name))
    };
    let dropped: Vec<_> = profile.install.more_packages.iter().filter(is_dropped).collect();
    (profile.packages.is_empty() && !dropped.is_empty()).then(|| {
        format!("the game description's `order` leaves out {}, so USES does too. Run `furyd import` again", list(dropped))
    })
}
