//! A person's client's hold on a body.

use std::time::Duration;

use super::movement::{Moved, Pace};
use super::{Fighter, Move, MoveAnswer, Relocated};
use crate::base::{Body, Moment, Vec3};
use crate::geometry::Ground;
use crate::settings::config::MovementLimits;

pub struct Steering<'a> {
    player: &'a mut Fighter,
    ground: &'a Ground,
    now: Moment,
}

impl<'a> Steering<'a> {
    /// `None` unless a client has joined as this fighter.
    #[inline]
    pub(super) fn of(player: &'a mut Fighter, ground: &'a Ground, now: Moment) -> Option<Self> {
        player.validator.is_some().then_some(Self { player, ground, now })
    }

    /// Takes the move if it is possible. `lag` is how old the client's view of the others is.
    /// Returns true if the map is against it.
    #[inline]
    pub fn handle_move(
        self,
        client_move: Move,
        lag: Duration,
        limits: &MovementLimits,
        has_acked_answer: impl FnOnce() -> bool,
    ) -> bool {
        let Self { player, ground, now } = self;
        let speed = player.speed();
        let pace = Pace { speed, base_speed: player.base_speed.max(speed), limits };
        let mut body = player.body();
        let from = body.location;
        let Some(validator) = &mut player.validator else { return false };
        if validator.is_relocation_unacked() && has_acked_answer() {
            validator.note_relocation_acked();
        }
        let moved = validator.validate(client_move, &mut body, pace, ground, now);
        player.lag = lag;
        if matches!(moved, Moved::ByTeleporter | Moved::Dropped) {
            player.mover.teleport(body);
        } else {
            player.mover.move_to(body);
            if let Some(exit) = teleporter_entered(from, body.location, ground) {
                player.teleport(exit, Relocated::Placed);
            }
        }
        matches!(moved, Moved::Blocked | Moved::Dropped)
    }

    /// The answer to the newest move, once.
    #[inline]
    pub fn take_answer(self) -> Option<MoveAnswer> {
        self.player.validator.as_mut()?.take_answer()
    }

    /// The server stood still for `span`, and the client did not.
    pub fn note_server_pause(self, span: Duration, limits: &MovementLimits) {
        if let Some(validator) = &mut self.player.validator {
            validator.note_server_pause(span, limits, self.now);
        }
    }
}

/// Where the server puts a pawn that has just walked into a teleporter, if it does that.
#[inline]
fn teleporter_entered(from: Vec3, to: Vec3, ground: &Ground) -> Option<Body> {
    if !ground.physics.server_teleports {
        return None;
    }
    // A pawn must be well inside, as the touch distance is on the generous side.
    let radius = f32::from(ground.physics.touch_distance) / 2.0;
    let entered = ground
        .teleporters()
        .find(|entry| entry.at.distance(to) <= radius && entry.at.distance(from) > radius)?;
    Some(Body::at_rest(ground.model.standing_on(&entered.to), entered.to.yaw))
}
