//! A person in a seat: arriving, possessing the pawn, moving it and leaving it.

use std::net::SocketAddr;
use std::time::Duration;

use super::cast::ValueSource;
use super::facts::CallContext;
use super::movement::{Answer, MoveJudge};
use super::seat::{Claim, Player};
use super::{Control, Mail, Match, Move, SeatId};
use crate::base::{Moment, TokenBucket, Vec3};
use crate::replicate::ActorId;
use crate::settings::profile::{ActorKind, Fact, Trigger};

impl Match {
    /// Returns the connection that had the seat until now.
    pub(super) fn arrive(
        &mut self,
        id: SeatId,
        peer: SocketAddr,
        now: Moment,
    ) -> Option<SocketAddr> {
        self.hand_over(id, Control::Arriving { peer, since: now }, now)
    }

    /// Replaces the placeholder with the player's own controller. Returns the four actors.
    pub fn possess(&mut self, id: SeatId, now: Moment, mail: &mut Mail) -> Option<[ActorId; 4]> {
        let position = self.position(id)?;
        let (seat, facts) = (&mut self.seats[position], self.scene.facts(now));
        let Control::Arriving { peer, since } = seat.control else { return None };
        let (config, play) = (&facts.rules.config, &facts.rules.profile.play);
        let controller = self
            .world
            .spawn(&facts.cast.blueprints[ActorKind::Controller as usize], Some(id.owner()));
        self.world.place(controller, seat.body.location, seat.body.facing);
        seat.has_played = true;
        seat.control = Control::Player(Player {
            peer,
            since,
            controller,
            has_loaded: false,
            judge: MoveJudge::new(&config.movement, now),
            next_clock: now + play.clock_seconds,
            chat: TokenBucket::new(
                config.limits.chat_lines_a_minute as f32 / 60.0,
                config.limits.chat_burst as f32,
                now,
            ),
        });
        facts.publish(&mut self.world, Some(seat), ActorKind::Controller, |_| true);
        facts.publish_seat(&mut self.world, seat, ValueSource::follows_control);
        for cue in [Trigger::Joined, Trigger::Clock, Trigger::Placed] {
            facts.cue(cue, seat, CallContext::default(), mail);
        }
        Some([facts.match_state, seat.info, controller, seat.pawn])
    }

    /// The connection has ended. The placeholder keeps the pawn where it stands, for a while.
    pub fn leave(&mut self, id: SeatId, now: Moment) {
        let (Some(seat), config) = (self.seat(id), &self.scene.rules.config) else { return };
        let until = match (&seat.claim, seat.has_played) {
            (Claim::Standing, _) => None,
            (_, true) => Some(now + config.grace_seconds),
            (Claim::Reserved, false) => Some(now + config.claim_seconds),
            (_, false) => return drop(self.remove_seat(id)),
        };
        self.hand_over(id, Control::Placeholder { until }, now);
    }

    fn hand_over(&mut self, id: SeatId, control: Control, now: Moment) -> Option<SocketAddr> {
        let position = self.position(id)?;
        let seat = &mut self.seats[position];
        let before = seat.peer();
        if let Some(controller) = seat.actor(ActorKind::Controller) {
            self.world.despawn(controller);
        }
        (seat.control, seat.body.velocity, seat.ping) = (control, Vec3::ZERO, 0);
        self.scene.facts(now).publish_seat(&mut self.world, seat, ValueSource::follows_control);
        before
    }

    /// `step` is nothing for a move without a location, which only shows that the player is in.
    #[inline]
    pub fn handle_move(&mut self, id: SeatId, step: Option<Move>, now: Moment, mail: &mut Mail) {
        let Some(position) = self.position(id) else { return };
        let (seat, arena) = (&mut self.seats[position], self.scene.arena());
        let Control::Player(player) = &mut seat.control else { return };
        if let Some(step) = step
            && player.judge.judge(
                step,
                &mut seat.body,
                seat.ground_speed,
                &self.scene.rules.config.movement,
                now,
            )
            && seat.body.location.z < arena.floor
        {
            seat.body = seat.home;
            player.judge.stop(&mut seat.body, Answer::Fell(step.stamp));
        }
        if !player.has_loaded && !arena.cast.has_loaded_call() {
            self.note_loaded(id, now, mail);
        }
    }

    pub fn note_loaded(&mut self, id: SeatId, now: Moment, mail: &mut Mail) {
        let Some(position) = self.position(id) else { return };
        let (seat, facts) = (&mut self.seats[position], self.scene.facts(now));
        if seat.player_mut().is_some_and(|player| !std::mem::replace(&mut player.has_loaded, true))
        {
            facts.publish_seat(&mut self.world, seat, ValueSource::follows_control);
            facts.cue(Trigger::Loaded, seat, CallContext::default(), mail);
        }
    }

    pub fn note_ping(&mut self, id: SeatId, round_trip: Duration, now: Moment) {
        let Some(position) = self.position(id) else { return };
        let (seat, facts) = (&mut self.seats[position], self.scene.facts(now));
        seat.ping = round_trip.as_millis().min(u16::MAX.into()) as u16
            / facts.rules.profile.play.ping_milliseconds;
        facts.publish_seat(&mut self.world, seat, |supply| {
            matches!(supply, ValueSource::Fact(Fact::Ping))
        });
    }
}
