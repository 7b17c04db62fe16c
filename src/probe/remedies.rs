//! What could get a client past a step of the fight.

use super::bout::FightStep;
use super::choices::unconfirmed_names;
use crate::mirror::BoundMode;
use crate::settings::profile::{ActorKind, Fact, FieldRule, Profile, Trigger, ValueSpec};
use crate::ue3::bytecode::Audience;

/// The likeliest first. `mode` is bound by `profile`.
pub(super) fn remedies(stop: FightStep, profile: &Profile, mode: &BoundMode) -> Vec<Profile> {
    let mut sent = unconfirmed_names(mode);
    sent.extend(
        (!profile.is_off(&profile.play.ground_speed)).then(|| profile.play.ground_speed.clone()),
    );
    let mut likely = first_sent_at(stop, profile);
    likely.retain(|name| sent.contains(name));
    let without =
        |names: &[String]| Profile { off: [&profile.off[..], names].concat(), ..profile.clone() };
    let mut remedies = Vec::new();
    let mut with_least_health = profile.clone();
    with_least_health.play.zero_health = false;
    remedies.extend((stop >= FightStep::Death).then_some(with_least_health));
    remedies.push(without(&likely));
    let mut with_devlog_roles = profile.clone();
    for kind in [ActorKind::PlayerInfo, ActorKind::Pawn] {
        let others = profile.minimal_roles[&kind].others;
        with_devlog_roles.roles.entry(kind).and_modify(|roles| roles.others = others);
    }
    remedies.extend((stop == FightStep::SecondPawn).then_some(with_devlog_roles));
    remedies.push(without(&sent));
    remedies.retain(|remedy| remedy != profile);
    remedies
}

/// The fields and calls that a step is the first to send, or to change.
fn first_sent_at(step: FightStep, profile: &Profile) -> Vec<String> {
    let is_field_of_step = |rule: &&FieldRule| match (step, &rule.value) {
        (FightStep::SecondPawn, value) => {
            rule.to == Some(Audience::Others) || *value == ValueSpec::Fact(Fact::IsBot)
        }
        (FightStep::Round, ValueSpec::WhileLive(_) | ValueSpec::WhileArmed(_)) => true,
        (FightStep::Round, ValueSpec::Fact(fact)) => {
            matches!(fact, Fact::HasBegun | Fact::Elapsed | Fact::Remaining)
        }
        (FightStep::Death | FightStep::NewRound, ValueSpec::ClassDefault | ValueSpec::Fixed(_)) => {
            rule.on != Some(ActorKind::Controller)
        }
        _ => false,
    };
    let trigger = match step {
        FightStep::Chat => Some(Trigger::Chat),
        FightStep::Correction => Some(Trigger::BadMove),
        FightStep::Round => Some(Trigger::Live),
        _ => None,
    };
    let fields = profile.all_fields().filter(is_field_of_step);
    let fields = fields.filter_map(|rule| rule.name.clone().or(rule.holding.clone()));
    let calls =
        profile.all_calls().filter(|rule| Some(rule.when) == trigger).map(|rule| rule.name.clone());
    let speed = (step >= FightStep::Death).then(|| profile.play.ground_speed.clone());
    fields.chain(calls).chain(speed).collect()
}
