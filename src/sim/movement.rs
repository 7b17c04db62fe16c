//! Validates a client's moves. The server does not run the game's physics, so it accepts whatever is
//! possible: here by speed, and in `footing` by the map.
//!
//! How far a pawn may go depends on the server's clock alone. A move's time stamp is the client's
//! to choose, so it only orders moves and is echoed in the answer.

use std::ops::Sub;
use std::time::Duration;

use super::footing::{Footing, Passage, Step};
use crate::base::{Body, Facing, Moment, Vec3};
use crate::geometry::Ground;
use crate::settings::config::MovementLimits;

/// No session lasts this many seconds.
const LARGEST_STAMP: f32 = 1e8;
/// With no move for this long, the pawn is shown at rest and the time counts as an outage.
const MIN_OUTAGE: Duration = Duration::from_millis(500);
/// The longest outage whose moves can still be caught up on.
const MAX_OUTAGE: Duration = Duration::from_secs(60);
/// If every stamp is old for this long, it is not the network: the client's clock has gone back.
const STALE_BEFORE_RESET: Duration = Duration::from_millis(250);
/// Whole-unit positions make a velocity over a shorter time too noisy.
const VELOCITY_SECONDS: f32 = 0.1;
/// Outside an outage, two moves' stamps count as at most this much further apart than their arrivals.
const MAX_STAMP_LEAD: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// Seconds on the client's clock.
    pub stamp: f32,
    pub location: Vec3,
    pub facing: Facing,
}

impl Move {
    /// Vectors and the view travel as bounded integers, so only the stamp can be out of range.
    pub fn is_in_range(&self) -> bool {
        (0.0..=LARGEST_STAMP).contains(&self.stamp)
    }
}

/// How fast a pawn may go.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace<'a> {
    /// With none it can only fall, and cannot turn.
    pub speed: f32,
    pub base_speed: f32,
    pub limits: &'a MovementLimits,
}

/// What the map has had to do with a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Moved {
    Usually,
    ByTeleporter,
    /// A solid or the markers' bounds have stopped it.
    Blocked,
    /// The pawn has stayed in the air, and is put on a floor.
    Dropped,
}

/// What the client is told of the move with this stamp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoveAnswer {
    Ack(f32),
    /// The move was impossible.
    Correction(f32),
    /// The server has moved the pawn. This answer must be sent reliably.
    Relocation(f32, Relocated),
}

/// How the server has moved a pawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relocated {
    /// It has stayed in the air. The player keeps looking where they like.
    Dropped,
    /// The player keeps looking where they like.
    Pushed,
    /// The player is also told which way to face.
    Placed,
}

/// After the server has moved a pawn, the client's moves say nothing until it knows.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Relocation {
    None,
    Unsent(Relocated),
    Unacked,
}

/// One amount for each way in which speed is limited.
#[derive(Clone, Copy, Debug, Default)]
struct Travel {
    ground: f32,
    up: f32,
    down: f32,
}

impl Travel {
    fn all(amount: f32) -> Self {
        Self { ground: amount, up: amount, down: amount }
    }

    #[inline]
    fn combine(self, other: Self, with: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            ground: with(self.ground, other.ground),
            up: with(self.up, other.up),
            down: with(self.down, other.down),
        }
    }
}

/// In seconds at the highest speed.
#[derive(Clone, Copy, Debug, Default)]
struct MoveBudget {
    /// Refills with time, up to `burst_seconds`.
    saved: Travel,
    /// For the moves that an outage has held up. They come in one burst, so it soon expires.
    outage: Travel,
    outage_expires: Moment,
}

impl MoveBudget {
    fn refill(&mut self, span: Duration, limits: &MovementLimits, now: Moment) {
        let burst = limits.burst_seconds.0.as_secs_f32();
        self.saved = self
            .saved
            .combine(Travel::all(span.as_secs_f32()), |saved, new| (saved + new).min(burst));
        if now > self.outage_expires {
            self.outage = Travel::default();
        }
        if span > MIN_OUTAGE {
            self.note_outage(span, limits, now);
        }
    }

    /// An outage is worth what plain walking would have covered, and outages do not add up.
    fn note_outage(&mut self, span: Duration, limits: &MovementLimits, now: Moment) {
        let seconds = span.min(MAX_OUTAGE).as_secs_f32() / limits.speed_multiple;
        if seconds > self.outage.ground {
            (self.outage, self.outage_expires) = (Travel::all(seconds), now + limits.burst_seconds);
        }
    }

    /// Returns false, and spends nothing, if there is not enough.
    fn spend(&mut self, cost: Travel) -> bool {
        let from_outage = cost.combine(self.outage, f32::min);
        let saved = self.saved.combine(cost.combine(from_outage, f32::sub), f32::sub);
        let is_enough = saved.ground >= 0.0 && saved.up >= 0.0 && saved.down >= 0.0;
        if is_enough {
            (self.outage, self.saved) = (self.outage.combine(from_outage, f32::sub), saved);
        }
        is_enough
    }
}

#[derive(Debug)]
pub struct MoveValidator {
    /// Whether the client can be told that its pawn is elsewhere.
    can_correct: bool,
    newest_stamp: f32,
    newest_at: Moment,
    /// When the present run of moves with old stamps began.
    stale_since: Option<Moment>,
    budget: MoveBudget,
    footing: Footing,
    /// The newest move was refused.
    is_refused: bool,
    /// Where the client has left its pawn, while an outage has that shown at rest.
    left_at: Option<Vec3>,
    relocation: Relocation,
    /// How long moves have been ignored for that. The client may have walked on from the new place.
    ignored_seconds: f32,
    /// The move that velocity is measured from.
    velocity_origin: Option<Move>,
    answer: Option<MoveAnswer>,
}

impl MoveValidator {
    pub fn new(limits: &MovementLimits, can_correct: bool, now: Moment) -> Self {
        let saved = Travel::all(limits.burst_seconds.0.as_secs_f32());
        Self {
            can_correct,
            newest_stamp: -1.0,
            newest_at: now,
            stale_since: None,
            budget: MoveBudget { saved, ..MoveBudget::default() },
            footing: Footing::default(),
            is_refused: false,
            left_at: None,
            relocation: Relocation::None,
            ignored_seconds: 0.0,
            velocity_origin: None,
            answer: None,
        }
    }

    /// Moves `body` if the move is fresh and possible.
    #[inline]
    pub(super) fn validate(
        &mut self,
        client_move: Move,
        body: &mut Body,
        pace: Pace,
        ground: &Ground,
        now: Moment,
    ) -> Moved {
        if !self.is_fresh(client_move.stamp, now) {
            return Moved::Usually;
        }
        let span = now.since(self.newest_at);
        let by_stamps = Some(client_move.stamp - self.newest_stamp)
            .filter(|&seconds| seconds > 0.0 && self.newest_stamp >= 0.0);
        self.budget.refill(span, pace.limits, now);
        self.newest_stamp = client_move.stamp;
        self.newest_at = now;
        if let Relocation::Unsent(how) = self.relocation {
            self.answer = Some(MoveAnswer::Relocation(client_move.stamp, how));
        }
        if self.relocation != Relocation::None {
            self.ignored_seconds += span.as_secs_f32();
            return Moved::Usually;
        }
        body.location = self.left_at.take().unwrap_or(body.location);
        let ignored = std::mem::take(&mut self.ignored_seconds);
        let held_up = MAX_STAMP_LEAD + self.budget.outage.ground * pace.limits.speed_multiple;
        let longest = span.as_secs_f32() + held_up;
        let client_seconds = by_stamps.unwrap_or(span.as_secs_f32()).min(longest) + ignored;
        let step = Step {
            from: body.location,
            to: client_move.location,
            client_seconds: client_seconds.min(MAX_OUTAGE.as_secs_f32()),
            server_seconds: span.as_secs_f32() + ignored,
            speed: pace.base_speed,
        };
        let passage = self.trace(step, pace, ground, now);
        let was_refused = std::mem::replace(&mut self.is_refused, true);
        let Some(Passage { has_teleported, .. }) =
            passage.filter(|&passage| self.pay_for(passage, pace))
        else {
            body.velocity = Vec3::ZERO;
            self.velocity_origin = None;
            self.answer = Some(MoveAnswer::Correction(client_move.stamp));
            // The moves that follow a refused one begin where the server does not have the pawn.
            return if passage.is_none() && !was_refused { Moved::Blocked } else { Moved::Usually };
        };
        self.is_refused = false;
        self.answer = Some(MoveAnswer::Ack(client_move.stamp));
        if has_teleported {
            self.footing.start_afresh(false);
            self.velocity_origin = None;
        } else if !self.footing.is_height_possible(step, ground) && self.can_correct {
            let location = self.footing.resting_place(step.to, ground);
            if location != step.to {
                self.note_relocated(Relocated::Dropped);
                *body = Body { location, ..body.stopped() };
                return Moved::Dropped;
            }
        }
        self.take(client_move, body, pace);
        if has_teleported { Moved::ByTeleporter } else { Moved::Usually }
    }

    #[inline]
    fn highest_speeds(&self, pace: Pace) -> Travel {
        let Pace { speed, limits, .. } = pace;
        let is_held = speed == 0.0 && self.footing.is_standing();
        let boost = if is_held { Vec3::ZERO } else { self.footing.boost() * 2.0 };
        Travel {
            ground: speed * limits.speed_multiple + boost.truncate().length(),
            up: if speed > 0.0 { limits.rise_speed as f32 } else { 0.0 }.max(boost.z),
            down: limits.fall_speed as f32,
        }
    }

    /// A client that cannot be put back is not held against the map, as it would stay behind a wall
    /// for good.
    #[inline]
    fn trace(&mut self, step: Step, pace: Pace, ground: &Ground, now: Moment) -> Option<Passage> {
        match self.footing.trace(step, ground, now) {
            Some(passage) if passage.has_teleported && pace.speed == 0.0 => None,
            None if !self.can_correct => Some(Passage::straight(step)),
            passage => passage,
        }
    }

    /// Returns false if the pawn is too slow for it.
    #[inline]
    fn pay_for(&mut self, passage: Passage, pace: Pace) -> bool {
        let distance = Travel { ground: passage.length, up: passage.rise, down: -passage.rise };
        let cost = distance.combine(self.highest_speeds(pace), |distance, speed| {
            distance.max(0.0) / speed.max(1.0)
        });
        self.budget.spend(cost)
    }

    #[inline]
    fn take(&mut self, client_move: Move, body: &mut Body, pace: Pace) {
        body.location = client_move.location;
        if pace.speed > 0.0 {
            body.facing = client_move.facing;
        }
        let origin = *self.velocity_origin.get_or_insert(client_move);
        if client_move.stamp - origin.stamp >= VELOCITY_SECONDS {
            let highest = self.highest_speeds(pace);
            let velocity = (client_move.location - origin.location)
                * (client_move.stamp - origin.stamp).recip();
            let along_ground = velocity.truncate().clamp_length_max(highest.ground);
            body.velocity = along_ground.extend(velocity.z.clamp(-highest.down, highest.up));
            self.velocity_origin = Some(client_move);
        }
    }

    /// The body as it is while its client is silent. Silence keeps nobody in the air.
    pub(super) fn at_rest(&mut self, body: Body, ground: &Ground) -> Body {
        let is_first = self.left_at.is_none();
        self.left_at.get_or_insert(body.location);
        let location = if is_first {
            self.footing.resting_place(body.location, ground)
        } else {
            body.location
        };
        Body { location, ..body.stopped() }
    }

    fn is_fresh(&mut self, stamp: f32, now: Moment) -> bool {
        if stamp <= self.newest_stamp {
            if now.since(*self.stale_since.get_or_insert(now)) < STALE_BEFORE_RESET {
                return false;
            }
            self.velocity_origin = None;
        }
        self.stale_since = None;
        true
    }

    /// The server moves the pawn. The next answer says so, and no move counts until
    /// [`MoveValidator::note_relocation_acked`]. Returns false if the client cannot be told.
    pub fn note_relocated(&mut self, mut how: Relocated) -> bool {
        if !self.can_correct {
            return false;
        }
        if let Relocation::Unsent(earlier) = self.relocation {
            how = how.max(earlier);
        }
        self.relocation = Relocation::Unsent(how);
        self.ignored_seconds = 0.0;
        self.velocity_origin = None;
        self.left_at = None;
        self.footing.start_afresh(how == Relocated::Pushed);
        self.budget = MoveBudget::default();
        self.answer = self.answer.map(|_| MoveAnswer::Relocation(self.newest_stamp, how));
        true
    }

    pub fn is_relocation_unacked(&self) -> bool {
        self.relocation == Relocation::Unacked
    }

    pub fn note_relocation_acked(&mut self) {
        self.relocation = Relocation::None;
    }

    /// The server stood still for `span`, and the client did not.
    pub fn note_server_pause(&mut self, span: Duration, limits: &MovementLimits, now: Moment) {
        self.budget.note_outage(span, limits, now);
    }

    /// The answer to the newest move, once.
    #[inline]
    pub fn take_answer(&mut self) -> Option<MoveAnswer> {
        if let Some(MoveAnswer::Relocation(..)) = self.answer {
            self.relocation = Relocation::Unacked;
        }
        self.answer.take()
    }

    pub fn is_in_outage(&self, now: Moment) -> bool {
        now.since(self.newest_at) > MIN_OUTAGE
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::test_support::{courtyard, ground_of, open_field};

    const GROUND_SPEED: f32 = 440.0;
    const FRAME: f32 = 1.0 / 60.0;

    struct Pawn {
        validator: MoveValidator,
        body: Body,
        now: Moment,
        ground: Ground,
    }

    impl Pawn {
        fn new() -> Self {
            let validator = MoveValidator::new(&MovementLimits::default(), true, Moment::START);
            Self { validator, body: Body::default(), now: Moment::START, ground: open_field() }
        }

        fn step(&mut self, after_seconds: f32, stamp: f32, x: f32) -> Option<MoveAnswer> {
            self.step_to(after_seconds, stamp, Vec3::X * x)
        }

        fn step_to(
            &mut self,
            after_seconds: f32,
            stamp: f32,
            location: Vec3,
        ) -> Option<MoveAnswer> {
            self.now = self.now + Duration::from_secs_f32(after_seconds);
            let step = Move { stamp, location, facing: Facing::default() };
            let pace = Pace {
                speed: GROUND_SPEED,
                base_speed: GROUND_SPEED,
                limits: &MovementLimits::default(),
            };
            self.validator.validate(step, &mut self.body, pace, &self.ground, self.now);
            self.validator.take_answer()
        }
    }

    #[test]
    fn standing_still_saves_up_one_burst_whatever_the_stamps_say() {
        for (pause, stamp_step) in [(FRAME, 1e-4), (FRAME, FRAME), (0.6, 1e-4)] {
            let mut pawn = Pawn::new();
            for count in 0..3000 {
                pawn.step(pause, count as f32 * stamp_step, 0.0);
            }
            assert_eq!(pawn.step(pause, 5000.0, 2400.0), Some(MoveAnswer::Correction(5000.0)));
            assert_eq!(pawn.step(pause, 5001.0, 1900.0), Some(MoveAnswer::Ack(5001.0)));
        }
    }

    #[test]
    fn a_client_whose_ack_of_a_relocation_is_late_may_have_gone_round_a_wall_or_taken_a_pad() {
        let ways = [
            (Vec3::new(400.0, 0.0, 80.0), Vec3::new(600.0, 0.0, 80.0)),
            (Vec3::new(900.0, 1500.0, 80.0), Vec3::new(1500.0, 1700.0, 560.0)),
        ];
        for (put_at, reached) in ways {
            let mut pawn = Pawn { ground: ground_of(&courtyard()), ..Pawn::new() };
            pawn.body.location = put_at;
            pawn.validator.note_relocated(Relocated::Placed);
            for count in 0..180 {
                pawn.step_to(FRAME, count as f32 * FRAME, put_at);
            }
            pawn.validator.note_relocation_acked();
            assert_eq!(pawn.step_to(FRAME, 3.0, reached), Some(MoveAnswer::Ack(3.0)));
            assert_eq!(pawn.body.location, reached);
        }
    }

    #[test]
    fn neither_a_forged_stamp_nor_sparse_moves_take_a_pawn_through_a_wall_or_high_up() {
        let start = Vec3::new(400.0, 0.0, 80.0);
        let standing = || {
            let mut pawn = Pawn { ground: ground_of(&courtyard()), ..Pawn::new() };
            pawn.body.location = start;
            pawn.step_to(FRAME, 0.0, start);
            pawn
        };
        let beyond = start + Vec3::X * 200.0;
        assert_eq!(standing().step_to(FRAME, 3.0, beyond), Some(MoveAnswer::Correction(3.0)));
        assert_eq!(standing().step_to(3.0, 3.0, beyond), Some(MoveAnswer::Ack(3.0)));

        let mut pawn = standing();
        for count in 1..20 {
            let seconds = count as f32 * 0.12;
            pawn.step_to(0.12, seconds, start + Vec3::Z * 400.0 * seconds);
            assert!(pawn.body.location.z <= 80.0 + 450.0, "{}", pawn.body.location);
        }
    }

    #[test]
    fn the_moves_that_an_outage_held_up_pass_but_buy_nothing_later() {
        let mut pawn = Pawn::new();
        for count in 1..=1200 {
            let stamp = count as f32 * FRAME;
            let answer =
                pawn.step(if count == 1 { 20.0 } else { 0.0 }, stamp, stamp * GROUND_SPEED);
            assert_eq!(answer, Some(MoveAnswer::Ack(stamp)));
        }

        let mut pawn = Pawn::new();
        pawn.step(20.0, 1.0, 0.0);
        for count in 0..120 {
            pawn.step(FRAME, 2.0 + count as f32, 0.0);
        }
        assert_eq!(pawn.step(FRAME, 500.0, 2400.0), Some(MoveAnswer::Correction(500.0)));
    }

    #[test]
    fn a_clock_that_jumps_either_way_costs_a_quarter_of_a_second() {
        for first_stamp in [100.0, 9e7] {
            let mut pawn = Pawn::new();
            pawn.step(FRAME, first_stamp, 0.0);
            let unanswered = (1..=60)
                .filter(|&it| pawn.step(FRAME, it as f32 * FRAME, it as f32 * 5.0).is_none());
            assert!((15..=16).contains(&unanswered.count()));
            assert_eq!((pawn.body.location.x, pawn.body.velocity.x.round()), (300.0, 300.0));
        }
    }

    #[test]
    fn a_late_move_is_ignored() {
        let mut pawn = Pawn::new();
        for count in (0..100).map(|it| it as f32) {
            pawn.step(FRAME, count + 1.0, 10.0);
            assert_eq!((pawn.step(FRAME, count, 0.0), pawn.body.location.x), (None, 10.0));
        }
    }

    #[test]
    fn moves_in_flight_do_not_undo_a_relocation() {
        let mut pawn = Pawn::new();
        pawn.body.location.x = 100.0;
        pawn.validator.note_relocated(Relocated::Placed);
        assert_eq!(
            pawn.step(FRAME, 1.0, 1.0),
            Some(MoveAnswer::Relocation(1.0, Relocated::Placed))
        );
        assert_eq!((pawn.step(0.3, 2.0, 2.0), pawn.body.location.x), (None, 100.0));
        pawn.validator.note_relocation_acked();
        assert_eq!(
            (pawn.step(FRAME, 3.0, 105.0), pawn.body.location.x),
            (Some(MoveAnswer::Ack(3.0)), 105.0)
        );
    }

    #[test]
    fn a_slow_clock_shows_others_no_impossible_velocity() {
        let mut pawn = Pawn::new();
        pawn.step(FRAME, 0.0, 0.0);
        pawn.step(0.4, 0.1, 1500.0);
        assert_eq!(pawn.body.velocity.x.round(), 3.0 * GROUND_SPEED);
    }
}
