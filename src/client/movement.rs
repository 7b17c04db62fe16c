//! Walks the possessed pawn about.

use crate::base::{Body, Facing, Moment, Vec3};
use crate::geometry::{Ground, Walker};

/// In 65,536ths of a turn for each unit walked. It makes a circle about 700 units across.
const TURN_PER_UNIT: f32 = 30.0;
/// Moves turn dual when none has been acked for this many seconds, as the retail client's do.
const DUAL_AFTER: f32 = 0.5;
const MAX_FRAME: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveMode {
    Circling,
    /// Sends moves, but stays where it is.
    Standing,
    /// Walks up to the nearest enemy, and tries one hotbar slot after another on it.
    Fighting,
    /// Walks along [`Movement::heading`].
    Steered,
    /// Makes no call at all.
    NoCalls,
}

#[derive(Debug)]
pub struct Movement {
    pub mode: MoveMode,
    pub location: Option<Vec3>,
    pub facing: Facing,
    /// Where it walks when steered or fighting. Zero: nowhere.
    pub heading: Vec3,
    /// Where it finds a way to when it fights among walls.
    pub(super) goal: Option<Vec3>,
    /// `None` for a map without geometry.
    pub(super) ground: Option<Box<Ground>>,
    walker: Walker,
    pub(super) speed: f32,
    pub moves: u64,
    pub corrections: u64,
    pub walked: f32,
    /// The time stamps of the newest move that was sent, and of the newest that was acked.
    pub newest: f32,
    pub acked: Option<f32>,
    /// For any pawn.
    pub has_had_ack: bool,
    first: Option<f32>,
    began: Moment,
    stepped_at: Moment,
}

impl Movement {
    pub(super) fn new(mode: MoveMode, now: Moment) -> Self {
        Self {
            mode,
            location: None,
            facing: Facing::default(),
            heading: Vec3::ZERO,
            goal: None,
            ground: None,
            walker: Walker::default(),
            speed: 0.0,
            moves: 0,
            corrections: 0,
            walked: 0.0,
            newest: 0.0,
            acked: None,
            has_had_ack: false,
            first: None,
            began: now,
            stepped_at: now,
        }
    }

    pub(super) fn forget_pawn(&mut self) {
        (self.location, self.acked, self.first) = (None, None, None);
    }

    pub(super) fn note_ack(&mut self, stamp: f32) {
        self.has_had_ack = true;
        self.acked = Some(self.acked.map_or(stamp, |acked| acked.max(stamp)));
    }

    pub(super) fn lacks_acks(&self) -> bool {
        self.acked.or(self.first).is_some_and(|acked| self.newest - acked > DUAL_AFTER)
    }

    /// A correction that a newer answer has overtaken is out of date.
    pub(super) fn correct(&mut self, stamp: f32, location: Vec3) {
        if self.acked.is_some_and(|acked| stamp < acked) {
            return;
        }
        self.note_ack(stamp);
        self.location = Some(location);
        self.corrections += 1;
    }

    pub(super) fn step(&mut self, start: Vec3, now: Moment) -> Vec3 {
        let seconds =
            now.seconds_since(std::mem::replace(&mut self.stepped_at, now)).min(MAX_FRAME);
        let from = self.location.unwrap_or(start);
        let to = if self.mode == MoveMode::Standing || seconds == 0.0 {
            from
        } else {
            self.walk(from, seconds)
        };
        self.location = Some(to);
        self.walked += (to - from).truncate().length();
        self.newest = now.seconds_since(self.began);
        self.first.get_or_insert(self.newest);
        self.moves += 1;
        to
    }

    fn walk(&mut self, from: Vec3, seconds: f32) -> Vec3 {
        let distance = self.speed * seconds;
        let direction = if self.mode == MoveMode::Circling {
            let ahead = self.facing.ahead();
            self.facing.yaw = self.facing.yaw.wrapping_add((TURN_PER_UNIT * distance) as u16);
            ahead
        } else {
            let direction = self.heading.try_normalize();
            self.facing = direction.map_or(self.facing, Facing::along);
            direction.unwrap_or_default()
        };
        let Some(ground) = &mut self.ground else { return from + direction * distance };
        // Only a server's recording has a use for these.
        ground.take_touched();
        let body = Body { location: from, velocity: Vec3::ZERO, facing: self.facing };
        match (
            self.walker.fly(body, seconds, ground),
            self.goal.filter(|_| self.mode == MoveMode::Fighting),
        ) {
            (Some(flown), _) => flown.location,
            (None, Some(goal)) if distance > 0.0 => {
                self.walker.approach(body, goal, self.speed, seconds, ground).body.location
            }
            (None, _) => self.walker.steer(from, direction.with_z(0.0) * distance, ground),
        }
    }
}
