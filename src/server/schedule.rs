//! When each match ticks.
//!
//! The matches tick in shifts that are spread over the period, so that no match waits long for the
//! others. A small server has only the first shift, in which it also sees to its own chores.

use std::time::Duration;

use crate::base::Moment;
use crate::matches::MatchId;

const SHIFTS: u32 = 8;
/// A shift is filled with this many before the next is begun.
const USUAL_MATCHES_PER_SHIFT: usize = 32;

#[derive(Debug)]
struct Shift {
    /// How far into each period it ticks.
    offset: Duration,
    next_tick: Moment,
    /// Oldest first.
    matches: Vec<MatchId>,
}

/// All its moments are game time.
#[derive(Debug)]
pub(super) struct Schedule {
    period: Duration,
    /// The first has no offset, and ticks even if it is empty.
    shifts: Vec<Shift>,
    /// The position of the shift that ticks next.
    next: usize,
}

impl Schedule {
    pub fn new(period: Duration) -> Self {
        let first = Shift {
            offset: Duration::ZERO,
            next_tick: Moment::START + period,
            matches: Vec::new(),
        };
        Self { period, shifts: vec![first], next: 0 }
    }

    #[inline]
    pub fn next_tick(&self) -> Moment {
        self.shifts[self.next].next_tick
    }

    /// When the first shift ticks next.
    pub fn next_period(&self) -> Moment {
        self.shifts[0].next_tick
    }

    /// The matches of the next tick.
    pub fn due(&self) -> &[MatchId] {
        &self.shifts[self.next].matches
    }

    pub fn note_ticked(&mut self) {
        let shift = &mut self.shifts[self.next];
        shift.next_tick = shift.next_tick + self.period;
        self.find_next();
    }

    /// The offset of the shift that should take the next match.
    pub fn best_offset(&self) -> Duration {
        let step = Duration::from_micros((self.period / SHIFTS).as_micros() as u64);
        let load = |offset: &Duration| {
            let shift = self.shifts.iter().find(|shift| shift.offset == *offset);
            shift.map_or(0, |shift| shift.matches.len()).max(USUAL_MATCHES_PER_SHIFT - 1)
        };
        (0..SHIFTS).map(|number| step * number).min_by_key(load).unwrap_or_default()
    }

    pub fn offset_of(&self, id: MatchId) -> Option<Duration> {
        Some(self.shifts.iter().find(|shift| shift.matches.contains(&id))?.offset)
    }

    /// The match's first tick is the first of its shift after `now`.
    pub fn add(&mut self, id: MatchId, offset: Duration, now: Moment) {
        if let Some(shift) = self.shifts.iter_mut().find(|shift| shift.offset == offset) {
            shift.matches.push(id);
            return;
        }
        let next_period = now.next_multiple_of(self.period);
        let in_this_period = next_period.earlier_by(self.period) + offset;
        let next_tick = if in_this_period > now { in_this_period } else { next_period + offset };
        self.shifts.push(Shift { offset, next_tick, matches: vec![id] });
        self.find_next();
    }

    pub fn remove(&mut self, id: MatchId) {
        for shift in &mut self.shifts {
            shift.matches.retain(|other| *other != id);
        }
        self.shifts.retain(|shift| shift.offset.is_zero() || !shift.matches.is_empty());
        self.find_next();
    }

    fn find_next(&mut self) {
        let positions = 0..self.shifts.len();
        self.next = positions.min_by_key(|&at| self.shifts[at].next_tick).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: Duration = Duration::from_micros(33_333);

    fn with_matches(count: u32) -> Schedule {
        let mut schedule = Schedule::new(PERIOD);
        for id in 0..count {
            schedule.add(MatchId(id), schedule.best_offset(), Moment::START);
        }
        schedule
    }

    /// How many matches each tick of the next `PERIOD` has.
    fn run_period(schedule: &mut Schedule) -> Vec<usize> {
        let end = schedule.next_tick() + PERIOD;
        let mut sizes = Vec::new();
        while schedule.next_tick() < end {
            sizes.push(schedule.due().len());
            schedule.note_ticked();
        }
        sizes
    }

    #[test]
    fn a_small_server_ticks_once_a_period() {
        assert_eq!(run_period(&mut with_matches(0)), [0]);
        assert_eq!(run_period(&mut with_matches(32)), [32]);
    }

    #[test]
    fn many_matches_are_spread_evenly_and_each_ticks_once_a_period() {
        let mut schedule = with_matches(496);
        for _ in 0..3 {
            assert_eq!(run_period(&mut schedule), [62; 8]);
        }
    }

    #[test]
    fn a_shift_ends_with_its_last_match() {
        let mut schedule = with_matches(33);
        assert_eq!(run_period(&mut schedule), [1, 32]);
        schedule.remove(MatchId(32));
        assert_eq!(run_period(&mut schedule), [32]);
    }

    #[test]
    fn a_shift_that_begins_at_its_own_moment_waits_a_period() {
        let offset = PERIOD / 3;
        let mut schedule = Schedule::new(PERIOD);
        schedule.add(MatchId(1), offset, Moment::START + offset);
        schedule.note_ticked();
        assert_eq!(schedule.next_tick(), Moment::START + PERIOD + offset);
    }
}
