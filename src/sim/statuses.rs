//! The lasting effects that are on one fighter, and what they come to together.

use std::time::Duration;

use super::effect::{Effect, Status, StatusKind};
use super::{AbilityId, EntityId};
use crate::base::Moment;

const SECOND: Duration = Duration::from_secs(1);
/// Beyond this, the effect that would end first makes room.
const MAX_STATUSES: usize = 256;

/// Who has brought an effect about. It outlasts that fighter's death and departure.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cause {
    pub source: Option<EntityId>,
    pub ability: Option<AbilityId>,
    /// The share of damage that the source deals on top.
    pub power: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct ActiveStatus {
    /// It tells this one from all others of its match, and stays when it is renewed.
    pub number: u32,
    pub cause: Cause,
    pub status: Status,
    pub stacks: u8,
    /// Of all its stacks. A shield's is what is left of it.
    pub strength: f32,
    pub ends_at: Moment,
    /// When an effect over time lands next.
    next_beat: Option<Moment>,
}

impl ActiveStatus {
    /// Of a source's effects over time that name no ability, a new one takes the old one's place.
    fn is_renewed_by(&self, cause: Cause, status: Status) -> bool {
        self.cause.source == cause.source
            && self.cause.ability == cause.ability
            && self.status.kind == status.kind
            && (status.kind.is_over_time() || self.status == status)
    }
}

#[derive(Debug, Default)]
pub(super) struct Statuses {
    /// The one that was added or renewed last is last.
    active: Vec<ActiveStatus>,
    /// By [`StatusKind`].
    totals: [f32; StatusKind::COUNT],
    next_due: Option<Moment>,
}

impl Statuses {
    pub fn all(&self) -> &[ActiveStatus] {
        &self.active
    }

    #[inline]
    pub fn total(&self, kind: StatusKind) -> f32 {
        self.totals[kind as usize]
    }

    /// Whether one of them lands or runs out by `now`.
    #[inline]
    pub fn is_due(&self, now: Moment) -> bool {
        self.next_due.is_some_and(|due| now >= due)
    }

    /// The number of the one that should end before another is added, if one should.
    pub fn surplus(&self) -> Option<u32> {
        let is_full = self.active.len() >= MAX_STATUSES;
        let first_to_end = || self.active.iter().min_by_key(|active| active.ends_at);
        Some(is_full.then(first_to_end)??.number)
    }

    /// The same effect from the same source lasts afresh and gains a stack. It keeps its beat,
    /// and its number.
    pub fn add(&mut self, number: u32, cause: Cause, status: Status, now: Moment) -> ActiveStatus {
        let renewed = self.active.extract_if(.., |old| old.is_renewed_by(cause, status)).next();
        let stacks = renewed.map_or(1, |old| old.stacks.saturating_add(1)).min(status.max_stacks);
        let beat = || renewed.and_then(|old| old.next_beat).unwrap_or(now + SECOND);
        let next_beat = status.kind.is_over_time().then(beat);
        let further_beats = (status.lasts.as_secs_f32().ceil() as u32).saturating_sub(1);
        let ends_at = next_beat.map_or(now + status.lasts, |next| next + SECOND * further_beats);
        let number = renewed.map_or(number, |old| old.number);
        let strength = status.strength * f32::from(stacks);
        let added = ActiveStatus { number, cause, status, stacks, strength, ends_at, next_beat };
        self.active.push(added);
        self.sum_up();
        added
    }

    /// Returns what the shield has taken of `amount`. Every shield loses as much, so they do not add up.
    pub fn absorb(&mut self, amount: u32) -> u32 {
        let absorbed = amount.min(self.total(StatusKind::Shield) as u32);
        if absorbed > 0 {
            for active in &mut self.active {
                if active.status.kind == StatusKind::Shield {
                    active.strength = (active.strength - absorbed as f32).max(0.0);
                }
            }
            self.sum_up();
        }
        absorbed
    }

    /// Gives `land` each effect over time whose second has come.
    pub fn take_beats(&mut self, now: Moment, mut land: impl FnMut(Cause, Effect)) {
        for active in &mut self.active {
            let Some(beat) = active.next_beat.filter(|&beat| now >= beat) else { continue };
            let amount = active.strength as u32;
            let is_harmful = active.status.is_harmful();
            land(
                active.cause,
                if is_harmful { Effect::Damage { amount } } else { Effect::Heal { amount } },
            );
            active.next_beat = Some(beat + SECOND);
        }
        self.sum_up();
    }

    /// Returns those that it has removed. `ends` is asked of the newest first.
    pub fn remove(&mut self, mut ends: impl FnMut(&ActiveStatus) -> bool) -> Vec<ActiveStatus> {
        self.active.reverse();
        let removed: Vec<_> = self.active.extract_if(.., |active| ends(active)).collect();
        self.active.reverse();
        if !removed.is_empty() {
            self.sum_up();
        }
        removed
    }

    fn sum_up(&mut self) {
        self.totals = Default::default();
        for ActiveStatus { status, strength, .. } in &self.active {
            let total = &mut self.totals[status.kind as usize];
            *total =
                if status.kind.is_exclusive() { total.max(*strength) } else { *total + strength };
        }
        let dues = self.active.iter().map(|active| active.next_beat.unwrap_or(active.ends_at));
        self.next_due = dues.min();
    }
}
