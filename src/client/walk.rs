//! Walks the possessed pawn about, and reports each step to the server.

use super::Client;
use crate::base::{Facing, Moment, Point};
use crate::profile::Meaning;
use crate::wire::Value;

const SPEED: f32 = 300.0;
/// In 65,536ths of a turn a second.
const TURN_RATE: f32 = 9000.0;
/// Moves turn dual when none has been acked for this many seconds, as the retail client's do.
const DUAL_AFTER: f32 = 0.5;
const LONGEST_FRAME: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gait {
    Circling,
    /// Sends moves, but stays where it is.
    Standing,
    /// Makes no call at all.
    Mute,
}

#[derive(Debug)]
pub struct Legs {
    pub gait: Gait,
    pub location: Option<Point>,
    pub facing: Facing,
    pub moves: u64,
    pub corrections: u64,
    pub walked: f32,
    /// The time stamps of the newest move that was sent, and of the newest that was acked.
    pub newest: f32,
    pub acked: Option<f32>,
    first: Option<f32>,
    began: Moment,
    stepped_at: Moment,
}

impl Legs {
    pub(super) fn new(gait: Gait, now: Moment) -> Self {
        Self {
            gait,
            location: None,
            facing: Facing::default(),
            moves: 0,
            corrections: 0,
            walked: 0.0,
            newest: 0.0,
            acked: None,
            first: None,
            began: now,
            stepped_at: now,
        }
    }

    pub(super) fn note_ack(&mut self, stamp: f32) {
        self.acked = Some(self.acked.map_or(stamp, |acked| acked.max(stamp)));
    }

    pub(super) fn correct(&mut self, stamp: f32, location: Point) {
        self.note_ack(stamp);
        self.location = Some(location);
        self.corrections += 1;
    }

    fn step(&mut self, start: Point, now: Moment) -> Point {
        let seconds =
            now.seconds_since(std::mem::replace(&mut self.stepped_at, now)).min(LONGEST_FRAME);
        let location = self.location.get_or_insert(start);
        if self.gait == Gait::Circling {
            *location = *location + self.facing.ahead() * (SPEED * seconds);
            self.facing.yaw = self.facing.yaw.wrapping_add((TURN_RATE * seconds) as u16);
            self.walked += SPEED * seconds;
        }
        self.newest = now.seconds_since(self.began);
        self.first.get_or_insert(self.newest);
        self.moves += 1;
        *location
    }
}

impl Client {
    /// Whether the pawn is possessed and the server has answered a move.
    pub fn is_walking(&self) -> bool {
        self.legs.acked.is_some()
    }

    pub(super) fn walk(&mut self, now: Moment) {
        if self.legs.gait == Gait::Mute {
            return;
        }
        let Some((_, pawn)) = self.world.pawn() else {
            self.request(|meaning| (*meaning == Meaning::Spectating).then(Vec::new));
            return;
        };
        let place =
            self.legs.step(pawn.opened_at.raised(self.kit.profile.play.stand_height.into()), now);
        let (newest, facing) = (self.legs.newest, self.legs.facing);
        let is_behind =
            self.legs.acked.or(self.legs.first).is_some_and(|acked| newest - acked > DUAL_AFTER);
        let mut send = |as_dual: bool| {
            self.request(|meaning| match meaning {
                Meaning::Move { stamp, location, view, dual } if *dual == as_dual => Some(vec![
                    (stamp, Value::Float(newest)),
                    (location, Value::Vector(place.rounded())),
                    (view, Value::Int(facing.to_view())),
                ]),
                _ => None,
            })
        };
        if !(is_behind && send(true)) {
            send(false);
        }
    }
}
