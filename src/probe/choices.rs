//! What could mend a symptom: the listed guesses, and those that depend on the game.

use super::fits::{can_read, fits, unseen_shifts};
use super::guesses::{Choice, Group, listed_guesses};
use super::watch::Watch;
use crate::base::Merge;
use crate::base::text::same;
use crate::connection::{Diagnosis, Symptom};
use crate::matches::BoundSettings;
use crate::mirror::{BindOutcome, BoundMode};
use crate::settings::profile::{ActorKind, Profile, ProfileChanges};

/// The devlog's set is the only one with which the retail client has been seen to walk.
const DEVLOG_COST: u32 = 0;
const OFF_COST: u32 = 3;
/// Added to a shift that the client's bits do not show, if a client can walk without the first
/// field that it moves.
const OPTIONAL_FIELD_COST: u32 = 5;

/// `settings` are those under which `watch` was seen.
pub(super) fn choices(watch: &Watch, settings: &BoundSettings) -> Vec<Choice> {
    let (symptom, profile) = (watch.symptom, &settings.profile);
    let mut choices = listed_guesses(symptom, profile);
    let packages = match (&watch.hung_up, symptom) {
        (Some(Diagnosis::HungUpOnUses { others, .. }), Symptom::UsesUnanswered) => {
            Some(others.clone())
        }
        (Some(Diagnosis::HungUpOnUses { .. }), _) => Some(watch.answered.clone()),
        _ => None,
    };
    choices.extend(packages.map(|it| Choice {
        group: Group::Packages,
        cost: 0,
        changes: ProfileChanges::of_packages(it),
    }));

    let arena = settings.arenas.iter().find(|arena| Some(&arena.mode.path) == watch.mode.as_ref());
    let Some(mode) = arena.map(|it| &it.mode).filter(|_| symptom >= Symptom::NoCall) else {
        return choices;
    };
    let (game, payloads) = (settings.game(), watch.payloads());
    let [controller, pawn] =
        [ActorKind::Controller, ActorKind::Pawn].map(|kind| &mode.class(kind).path);
    if symptom == Symptom::Unreadable {
        // The client's bits have already ruled out all the rest.
        let fits = fits(profile, game, controller, payloads);
        if let Some(lowest) = fits.first().map(|fit| fit.cost) {
            return fits
                .into_iter()
                .map(|fit| Choice {
                    group: Group::Handles,
                    cost: fit.cost - lowest,
                    changes: fit.changes,
                })
                .collect();
        }
    } else if symptom > Symptom::Unreadable {
        choices.retain(|choice| {
            can_read(&profile.changed_by(&choice.changes), game, controller, payloads)
        });
        for fit in [
            unseen_shifts(profile, game, controller, payloads),
            unseen_shifts(profile, game, pawn, &[]),
        ]
        .concat()
        {
            let is_optional = !fit.first_moved.iter().any(|name| is_confirmed(mode, name));
            let cost = fit.cost + if is_optional { OPTIONAL_FIELD_COST } else { 0 };
            choices.push(Choice { group: Group::Handles, cost, changes: fit.changes });
        }
    }
    let off = Some([profile.off.clone(), unconfirmed_names(mode)].concat());
    choices.push(Choice {
        group: Group::Off,
        cost: if symptom >= Symptom::Spectating { DEVLOG_COST } else { OFF_COST + 1 },
        changes: ProfileChanges { off: off.clone(), ..with_devlog_roles(profile) },
    });
    choices.push(Choice {
        group: Group::Off,
        cost: OFF_COST,
        changes: ProfileChanges { off, ..ProfileChanges::default() },
    });
    choices
}

fn with_devlog_roles(profile: &Profile) -> ProfileChanges {
    let changed = Profile { roles: profile.minimal_roles.clone(), ..profile.clone() };
    changed.changes_from(profile).unwrap_or_default()
}

fn is_confirmed(mode: &BoundMode, name: &str) -> bool {
    mode.reports.iter().any(|it| it.confirmed && same(&it.name, name))
}

/// What `--minimal` leaves out, of the fields and calls that are sent.
pub(super) fn unconfirmed_names(mode: &BoundMode) -> Vec<String> {
    let sent = mode.reports.iter().filter(|it| matches!(it.outcome, BindOutcome::Found(_)));
    let mut names: Vec<_> =
        sent.map(|it| it.name.clone()).filter(|name| !is_confirmed(mode, name)).collect();
    names.sort();
    names.dedup();
    names
}
