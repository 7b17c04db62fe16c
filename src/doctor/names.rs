//! How the profile's names fared, and which fields may be those whose names nobody knows.

use super::report::Report;
use crate::base::text::has_word;
use crate::mirror::{BindOutcome, BoundMode};
use crate::settings::profile::{ActorKind, Profile};

pub fn check_bindings(mode: &BoundMode, profile: &Profile, report: &mut Report) {
    report.section(format!("The profile's names, in mode {}", mode.path));
    for kind in ActorKind::ALL {
        let class = mode.class(kind);
        report.row("found", format!("{kind:?}: {} ({} handles)", class.path, class.fields.len()));
    }
    for binding in &mode.reports {
        let label = match binding.outcome {
            BindOutcome::Found(_) => "found",
            BindOutcome::Off => "off",
            BindOutcome::Missing(_) => "missing",
            BindOutcome::Ambiguous(_) => "ambiguous",
            BindOutcome::Misfit(_) | BindOutcome::TooLarge(_) => "misfit",
        };
        // The server starts without a confirmed call, but the client is known to wait for each.
        let is_awaited = profile.call_rule(&binding.name).is_some_and(|rule| rule.confirmed);
        if binding.fatal_problem().is_some() || (binding.failed() && is_awaited) {
            let in_short = format!("a match needs {}", binding.name);
            report.fail(label, format!("{binding} (NEEDED)"), &in_short);
        } else {
            report.row(label, binding);
        }
    }
}

pub fn list_clues(mode: &BoundMode, profile: &Profile, report: &mut Report) {
    for (what, words) in &profile.clues {
        report.section(format!("Likely {what} fields"));
        let before = report.lines.len();
        for class in ActorKind::ALL.map(|kind| mode.class(kind)) {
            for (handle, field) in class.handles() {
                let shown = field.to_string();
                if has_word(&shown, words) {
                    report
                        .row(&format!("handle {}", handle.0), format!("{}.{shown}", class.name()));
                }
            }
        }
        if report.lines.len() == before {
            report.row("none", format!("no net field holds {}", words.join(" or ")));
        }
    }
}
