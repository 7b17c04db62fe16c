//! Tries other settings on a client's own bits.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::guesses::listed_guesses;
use super::shifts::{Shift, is_used, shifts};
use crate::connection::Symptom;
use crate::settings::profile::{Profile, ProfileChanges};
use crate::ue3::schema::{Class, Description, Direction, Field, read_body};
use crate::ue3::wire::{BitReader, BitWriter, WireError};

const MAX_SHIFT: isize = 4;
/// The order of handles is confirmed, so a shift is less likely than most listed guesses.
const SHIFT_COST: u32 = 6;
/// The search reads this many bunches, of as many different calls as can be had.
const SEARCHED_BUNCHES: usize = 32;
/// A rare call can have a fault of its own.
const MAX_UNREADABLE_PERCENT: usize = 10;

/// Settings under which a client's calls can be read.
#[derive(Clone, Debug)]
pub struct Fit {
    /// As in "one handle inserted before Pawn".
    pub description: String,
    pub changes: ProfileChanges,
    pub tally: Tally,
    /// Lower is likelier.
    pub cost: u32,
    /// The first field that furyd uses and that gets another handle.
    pub first_moved: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub calls: usize,
    /// Those of `calls` that are among the profile's requests.
    pub requests: usize,
    pub unreadable_bunches: usize,
}

/// The changes to `profile` that read `payloads` best, the likeliest first. They are bunches on the
/// channel of an actor of `class`.
pub fn fits(
    profile: &Profile,
    game: &Description,
    class: &str,
    payloads: &[BitWriter],
) -> Vec<Fit> {
    let codings =
        listed_guesses(Symptom::Unreadable, profile).into_iter().map(|it| (it.cost, it.changes));
    let (game, searched) =
        (game.excerpt(&BTreeSet::from([class.into()]), &[]), varied_sample(payloads));
    let search =
        Search { profile, game: &game, class, searched: &searched, payloads, max_shift: MAX_SHIFT };
    let mut fits: Vec<_> = [Default::default()]
        .into_iter()
        .chain(codings)
        .flat_map(|(cost, coding)| search.under(&coding, cost))
        .collect();
    let quality = |fit: &Fit| {
        (Reverse(fit.tally.unreadable_bunches), fit.tally.requests * 100 / fit.tally.calls.max(1))
    };
    let best = fits.iter().filter(|it| it.tally.requests > 0).map(quality).max();
    fits.retain(|fit| Some(quality(fit)) == best);
    fits.sort_by_key(|fit| fit.cost);
    fits
}

/// The shifts by one handle that the client's bits do not rule out.
pub(super) fn unseen_shifts(
    profile: &Profile,
    game: &Description,
    class: &str,
    payloads: &[BitWriter],
) -> Vec<Fit> {
    let (game, searched) =
        (game.excerpt(&BTreeSet::from([class.into()]), &[]), varied_sample(payloads));
    let mut fits =
        Search { profile, game: &game, class, searched: &searched, payloads, max_shift: 1 }
            .under(&ProfileChanges::default(), 0);
    let most_requests = fits.iter().map(|it| it.tally.requests).max();
    fits.retain(|fit| Some(fit.tally.requests) == most_requests && fit.first_moved.is_some());
    fits
}

pub(super) fn can_read(
    profile: &Profile,
    game: &Description,
    class: &str,
    payloads: &[BitWriter],
) -> bool {
    let class = profile.catalog(game.excerpt(&BTreeSet::from([class.into()]), &[])).class(class);
    class.is_ok_and(|class| {
        CallReader { profile, class: &class, shift: None }.tally(payloads).is_some()
    })
}

/// Bunches of different sizes first, as those are different calls.
fn varied_sample(payloads: &[BitWriter]) -> Vec<BitWriter> {
    let mut sizes = BTreeSet::new();
    let (first_of_size, rest): (Vec<_>, Vec<_>) =
        payloads.iter().partition(|it| sizes.insert(it.len()));
    first_of_size
        .into_iter()
        .chain(rest.into_iter().rev())
        .take(SEARCHED_BUNCHES)
        .cloned()
        .collect()
}

struct Search<'a> {
    profile: &'a Profile,
    game: &'a Description,
    class: &'a str,
    searched: &'a [BitWriter],
    payloads: &'a [BitWriter],
    max_shift: isize,
}

impl Search<'_> {
    /// The fits with `coding` changed, and with at most one shift.
    fn under(&self, coding: &ProfileChanges, cost: u32) -> Vec<Fit> {
        let profile = &self.profile.changed_by(coding);
        let catalog = profile.catalog(self.game.clone());
        let Ok(class) = &catalog.class(self.class) else { return Vec::new() };
        let is_used: Vec<_> = class.fields.iter().map(|field| is_used(profile, field)).collect();
        let reader = |shift| CallReader { profile, class, shift };
        let is_same_coding = *coding == ProfileChanges::default();

        let mut fits = Vec::new();
        if !is_same_coding && reader(None).tally(self.searched).is_some() {
            let fit = |tally| Fit {
                description: coding.to_string(),
                changes: coding.clone(),
                tally,
                cost,
                first_moved: None,
            };
            fits.extend(reader(None).tally(self.payloads).map(fit));
        }
        // Shifts that differ only in fields that nobody uses count as one. The root class is every
        // actor's, so a shift in it differs from one just after it.
        let root = class
            .lineage
            .iter()
            .find(|it| self.game.classes.get(*it).is_some_and(|it| !it.fields.is_empty()));
        let (mut seen, mut shifted) = (BTreeSet::new(), Vec::new());
        for shift in shifts(profile, &catalog, class, self.max_shift).into_iter().rev() {
            let moved = (shift.first_moved()..is_used.len()).find(|&handle| is_used[handle]);
            let kind = (shift.by, root.is_some_and(|it| it == shift.owner), moved);
            if seen.contains(&kind) || reader(Some(shift)).tally(self.searched).is_none() {
                continue;
            }
            let Some(tally) = reader(Some(shift)).tally(self.payloads) else { continue };
            seen.insert(kind);
            shifted.push(Fit {
                description: if is_same_coding {
                    shift.to_string()
                } else {
                    format!("{shift} and {coding}")
                },
                changes: ProfileChanges {
                    handle_edits: Some([profile.handle_edits.clone(), shift.edits()].concat()),
                    ..coding.clone()
                },
                tally,
                // The root's handles are the ones that were published.
                cost: cost + SHIFT_COST + shift.by.unsigned_abs() as u32 + u32::from(kind.1),
                first_moved: moved.map(|handle| class.fields[handle].name().into()),
            });
        }
        fits.extend(shifted.into_iter().rev());
        fits
    }
}

struct CallReader<'a> {
    profile: &'a Profile,
    class: &'a Class,
    shift: Option<Shift<'a>>,
}

impl CallReader<'_> {
    /// `None` if too many are unreadable.
    fn tally(&self, payloads: &[BitWriter]) -> Option<Tally> {
        let mut tally = Tally::default();
        for payload in payloads {
            if self.read(payload, &mut tally).is_none() {
                tally.unreadable_bunches += 1;
                if tally.unreadable_bunches > payloads.len() * MAX_UNREADABLE_PERCENT / 100 {
                    return None;
                }
            }
        }
        Some(tally)
    }

    fn read(&self, payload: &BitWriter, tally: &mut Tally) -> Option<()> {
        let count = self.class.fields.len().saturating_add_signed(self.shift.map_or(0, |it| it.by));
        let (bound, bytes) = (self.profile.numbering.handle_bound(count), payload.to_bytes());
        let (mut rest, mut values) = (BitReader::new(&bytes, payload.len()), Vec::new());
        while !rest.is_empty() {
            let number = rest.bounded(bound).ok()? as usize;
            let field =
                self.class.fields.get(self.shift.map_or(Some(number), |it| it.to_ours(number))?)?;
            matches!(field, Field::Function(it) if it.to != Direction::Client).then_some(())?;
            match read_body(field, &mut rest, &self.profile.wire, &mut values) {
                Err(WireError::UnknownCoding) => break,
                outcome => _ = outcome.ok()?,
            }
            tally.calls += 1;
            tally.requests += usize::from(self.profile.handler_for(field.name()).is_some());
        }
        Some(())
    }
}
