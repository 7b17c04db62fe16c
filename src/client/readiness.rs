//! When a silent client goes on to its next step. It expects just what its own profile would send,
//! so a profile with one setting changed makes it a client for which that guess of ours is wrong.

use super::world::{ClientActor, ClientWorld};
use crate::settings::profile::{ActorKind, CallRule, ClassSource, Profile, Trigger, ValueSpec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Readiness {
    NoController,
    Spectating,
    LoadingScreen,
    Ready,
}

impl ClientWorld {
    pub(super) fn readiness(&self, profile: &Profile) -> Readiness {
        let Some((_, controller)) =
            self.controller().filter(|(_, it)| has_roles(it, ActorKind::Controller, profile))
        else {
            return Readiness::NoController;
        };
        let Some((_, pawn)) = self.pawn().filter(|(_, it)| has_roles(it, ActorKind::Pawn, profile))
        else {
            return Readiness::Spectating;
        };
        let info = pawn
            .carrying(ActorKind::Pawn, &ValueSpec::Actor(ActorKind::PlayerInfo), profile)
            .and_then(|it| self.follow(it));
        let has_match_state = match &profile.classes[&ActorKind::MatchState] {
            ClassSource::Named(class) => self
                .actors
                .values()
                .any(|it| it.class.is_a(class) && has_roles(it, ActorKind::MatchState, profile)),
            ClassSource::FromMode(_) => true,
        };
        let is_needed = |rule: &&CallRule| {
            rule.confirmed
                && rule.when == Trigger::Joined
                && [controller, pawn].iter().any(|it| it.class.function(&rule.name).is_some())
        };
        let has_calls =
            profile.all_calls().filter(is_needed).all(|rule| self.was_called(&rule.name));
        let was_sent = |name: &String| {
            self.was_called(name) || self.actors.values().any(|it| it.get(name).is_some())
        };
        let is_ready = info.is_some_and(|it| has_roles(it, ActorKind::PlayerInfo, profile))
            && has_match_state
            && has_calls
            && !profile.off.iter().any(was_sent);
        if is_ready { Readiness::Ready } else { Readiness::LoadingScreen }
    }
}

fn has_roles(actor: &ClientActor, kind: ActorKind, profile: &Profile) -> bool {
    let roles = profile.roles[&kind];
    let (role, remote_role) =
        if kind == ActorKind::MatchState { roles.others } else { roles.owner };
    [(ValueSpec::Role, role), (ValueSpec::RemoteRole, remote_role)].iter().all(|(source, due)| {
        actor.carrying(kind, source, profile).is_some_and(|it| it.number() == f64::from(*due))
    })
}
