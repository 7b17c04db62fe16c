//! A person's client's hold on a body.

use std::time::Duration;

use super::{Fighter, Move, MoveAnswer, Relocated, Terrain};
use crate::base::Moment;
use crate::settings::config::MovementLimits;

pub struct Steering<'a> {
    player: &'a mut Fighter,
    terrain: &'a Terrain,
    now: Moment,
}

impl<'a> Steering<'a> {
    /// `None` unless a client has joined as this fighter.
    #[inline]
    pub(super) fn of(player: &'a mut Fighter, terrain: &'a Terrain, now: Moment) -> Option<Self> {
        player.validator.is_some().then_some(Self { player, terrain, now })
    }

    /// Takes the move if it is possible. Whoever falls out of the world is put back at their start.
    /// `lag` is how old the client's view of the others is.
    #[inline]
    pub fn handle_move(
        self,
        client_move: Move,
        lag: Duration,
        limits: &MovementLimits,
        has_acked_answer: impl FnOnce() -> bool,
    ) {
        let player = self.player;
        let speed = player.speed();
        let mut body = player.body();
        let Some(validator) = &mut player.validator else { return };
        if validator.is_relocation_unacked() && has_acked_answer() {
            validator.note_relocation_acked();
        }
        validator.validate(client_move, &mut body, speed, limits, self.now);
        player.lag = lag;
        player.mover.move_to(body);
        if body.location.z < self.terrain.kill_z {
            player.teleport(player.start, Relocated::Placed);
        }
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
