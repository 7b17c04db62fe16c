//! Judges a client's moves. The server has no geometry, so it accepts whatever is possible.

use super::seat::Body;
use crate::base::{Facing, Moment, Vec3};
use crate::settings::config::MovementLimits;

/// No session lasts this many seconds.
const LARGEST_STAMP: f32 = 1e8;
/// The longest outage whose moves can still be caught up on.
const MAX_LAG_SECONDS: f32 = 60.0;
/// Whole-unit positions make a velocity over a shorter time too noisy.
const VELOCITY_SECONDS: f32 = 0.1;
const STOPPED_AFTER_SECONDS: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// Seconds on the client's clock.
    pub stamp: f32,
    pub location: Vec3,
    pub facing: Facing,
}

impl Move {
    /// Vectors and the view travel as bounded integers, so only the stamp can be wild.
    pub fn is_sane(&self) -> bool {
        (0.0..=LARGEST_STAMP).contains(&self.stamp)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    Good(f32),
    Bad(f32),
    Fell(f32),
}

/// Seconds of travel at full speed that the server's clock has earned in one direction.
#[derive(Clone, Copy, Debug, Default)]
struct Leeway {
    at_hand: f32,
    /// Earned while no moves came. A move draws on it only as fast as the client's own clock
    /// runs, so a burst after lag passes but standing still saves nothing up.
    arrears: f32,
}

impl Leeway {
    /// Returns what this one move may spend of the arrears.
    fn earn(&mut self, server_seconds: f32, client_seconds: f32, burst: f32) -> f32 {
        let earned = self.at_hand + server_seconds;
        self.at_hand = earned.min(burst);
        self.arrears = (self.arrears + earned - self.at_hand).min(MAX_LAG_SECONDS);
        let drawn = self.arrears.min(client_seconds);
        self.arrears -= drawn;
        drawn
    }
}

#[derive(Debug)]
pub(super) struct MoveJudge {
    newest_stamp: Option<f32>,
    judged_at: Moment,
    /// Along the ground, upwards and downwards.
    leeways: [Leeway; 3],
    /// The stamp and place that velocity is measured from.
    mark: Option<(f32, Vec3)>,
    /// What the next tick tells the client.
    pub answer: Option<Answer>,
}

impl MoveJudge {
    pub fn new(rules: &MovementLimits, now: Moment) -> Self {
        let full = Leeway { at_hand: rules.burst_seconds.0.as_secs_f32(), arrears: 0.0 };
        Self { newest_stamp: None, judged_at: now, leeways: [full; 3], mark: None, answer: None }
    }

    /// Moves `body` if the move is fresh and possible. Returns whether it did.
    pub fn judge(
        &mut self,
        step: Move,
        body: &mut Body,
        ground_speed: f32,
        rules: &MovementLimits,
        now: Moment,
    ) -> bool {
        let client_seconds = self.newest_stamp.map_or(f32::MAX, |newest| step.stamp - newest);
        if client_seconds <= 0.0 {
            return false;
        }
        let (server_seconds, burst) =
            (now.seconds_since(self.judged_at), rules.burst_seconds.0.as_secs_f32());
        (self.newest_stamp, self.judged_at) = (Some(step.stamp), now);
        let way = step.location - body.location;
        let speeds =
            [ground_speed * rules.speed_multiple, rules.rise_speed as f32, rules.fall_speed as f32];
        let distances = [way.truncate().length(), way.z, -way.z];
        let costs: [f32; 3] = std::array::from_fn(|n| {
            let drawn = self.leeways[n].earn(server_seconds, client_seconds, burst);
            (distances[n] / speeds[n].max(1.0) - drawn).max(0.0)
        });
        if costs.iter().zip(&self.leeways).any(|(cost, leeway)| *cost > leeway.at_hand) {
            self.stop(body, Answer::Bad(step.stamp));
            return false;
        }
        self.leeways.iter_mut().zip(costs).for_each(|(leeway, cost)| leeway.at_hand -= cost);
        (body.location, body.facing) = (step.location, step.facing);
        let (marked_stamp, marked_place) = *self.mark.get_or_insert((step.stamp, step.location));
        if step.stamp - marked_stamp >= VELOCITY_SECONDS {
            body.velocity = (step.location - marked_place) * (step.stamp - marked_stamp).recip();
            self.mark = Some((step.stamp, step.location));
        }
        self.answer = Some(Answer::Good(step.stamp));
        true
    }

    pub fn stop(&mut self, body: &mut Body, answer: Answer) {
        (body.velocity, self.mark, self.answer) = (Vec3::ZERO, None, Some(answer));
    }

    pub fn has_gone_quiet(&self, now: Moment) -> bool {
        now.seconds_since(self.judged_at) > STOPPED_AFTER_SECONDS
    }
}
