//! One match: its world, its seats and its tick.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::bot::Terrain;
use super::cast::ValueSource;
use super::facts::{CallContext, Facts};
use super::movement::Answer;
use super::{Arena, ArenaId, BoundSettings, Control, Phase, Seat, SeatId};
use crate::base::{Moment, Vec3};
use crate::replicate::{ActorId, Call, World};
use crate::settings::profile::{ActorKind, Trigger};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MatchId(pub u32);

impl fmt::Display for MatchId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum MatchEvent {
    Opened(ArenaId),
    Phase(Phase),
    Released {
        name: String,
    },
    /// An announcement has no speaker.
    Chat {
        speaker: Option<String>,
        text: String,
        team: bool,
    },
}

/// What the game has for the layers above it.
#[derive(Debug, Default)]
pub struct Mail {
    pub calls: Vec<(SocketAddr, Call)>,
    pub news: Vec<(MatchId, MatchEvent)>,
}

/// The part of a match that its facts come from, apart so that the world can change meanwhile.
#[derive(Debug)]
pub(super) struct Scene {
    pub rules: Arc<BoundSettings>,
    pub arena: ArenaId,
    pub match_state: ActorId,
    pub phase: Phase,
    pub round: u32,
    has_been_live: bool,
}

impl Scene {
    pub fn arena(&self) -> &Arena {
        self.rules.arena(self.arena)
    }

    pub fn facts(&self, now: Moment) -> Facts<'_> {
        let Self { match_state, phase, has_been_live, .. } = *self;
        Facts {
            rules: &self.rules,
            cast: &self.arena().cast,
            match_state,
            phase,
            has_been_live,
            now,
        }
    }

    pub fn terrain(&self) -> Terrain<'_> {
        let stand_height = self.rules.profile.play.stand_height.into();
        Terrain { arena: self.arena(), rules: &self.rules.config.movement, stand_height }
    }
}

#[derive(Debug)]
pub struct Match {
    pub id: MatchId,
    pub world: World,
    /// In the order of their ids.
    pub(super) seats: Vec<Seat>,
    pub(super) scene: Scene,
    pub(super) seats_made: u32,
    pub(super) bots_wanted: usize,
    clock_shown: u32,
    rng: Rng,
}

impl Match {
    pub(super) fn new(
        id: MatchId,
        arena: ArenaId,
        rules: Arc<BoundSettings>,
        seed: u64,
        now: Moment,
    ) -> Self {
        let mut world = World::new(rules.profile.wire);
        let match_state =
            world.spawn(&rules.arena(arena).cast.blueprints[ActorKind::MatchState as usize], None);
        let bots_wanted = rules.config.bots;
        let phase = Phase::Waiting { since: None };
        let scene = Scene { rules, arena, match_state, phase, round: 1, has_been_live: false };
        scene.facts(now).publish(&mut world, None, ActorKind::MatchState, |_| true);
        // Drawn from the id and not from a shared generator, so one match replays without the rest.
        let rng = Rng::with_seed(seed ^ u64::from(id.0) << 32);
        Self {
            id,
            world,
            seats: Vec::new(),
            scene,
            seats_made: 0,
            bots_wanted,
            clock_shown: 0,
            rng,
        }
    }

    pub fn arena(&self) -> &Arena {
        self.scene.arena()
    }

    pub fn arena_id(&self) -> ArenaId {
        self.scene.arena
    }

    pub fn phase(&self) -> Phase {
        self.scene.phase
    }

    pub fn round(&self) -> u32 {
        self.scene.round
    }

    pub fn seats(&self) -> &[Seat] {
        &self.seats
    }

    pub fn seat(&self, id: SeatId) -> Option<&Seat> {
        self.seats.get(self.position(id)?)
    }

    pub(super) fn position(&self, id: SeatId) -> Option<usize> {
        self.seats.binary_search_by_key(&id.0, |seat| seat.id.0).ok()
    }

    pub(super) fn tick(&mut self, now: Moment, mail: &mut Mail) {
        self.release_overdue(now, mail);
        self.tend_bots(now);
        let next = self.phase().next(&self.seats, &self.scene.rules.config, now);
        self.enter(next, now, mail);
        let (facts, terrain) = (self.scene.facts(now), self.scene.terrain());
        if std::mem::replace(&mut self.clock_shown, next.elapsed(now)) != self.clock_shown {
            facts.publish(&mut self.world, None, ActorKind::MatchState, ValueSource::follows_clock);
        }
        for seat in &mut self.seats {
            if let Control::Bot(walker) = &mut seat.control {
                let seconds = facts.rules.config.tick().as_secs_f32();
                walker.walk(&mut seat.body, seat.ground_speed, seconds, &terrain, &mut self.rng);
            }
            attend_player(seat, &facts, mail);
            if seat.body != seat.shown {
                seat.shown = seat.body;
                self.world.place(seat.pawn, seat.body.location, seat.body.facing);
                facts.publish(
                    &mut self.world,
                    Some(seat),
                    ActorKind::Pawn,
                    ValueSource::follows_body,
                );
            }
        }
    }

    /// Returns false if the match is live already.
    pub fn start(&mut self, now: Moment, mail: &mut Mail) -> bool {
        let can_start = !matches!(self.phase(), Phase::Live { .. });
        if can_start {
            self.enter(Phase::Live { since: now }, now, mail);
        }
        can_start
    }

    /// Returns false if the match is over already.
    pub fn end(&mut self, now: Moment, mail: &mut Mail) -> bool {
        let can_end = !matches!(self.phase(), Phase::Over { .. });
        if can_end {
            self.enter(self.phase().ended(now), now, mail);
        }
        can_end
    }

    fn enter(&mut self, phase: Phase, now: Moment, mail: &mut Mail) {
        let before = std::mem::replace(&mut self.scene.phase, phase);
        if std::mem::discriminant(&before) == std::mem::discriminant(&phase) {
            return;
        }
        self.scene.round += u32::from(matches!(before, Phase::Over { .. }));
        self.scene.has_been_live |= matches!(phase, Phase::Live { .. });
        mail.news.push((self.id, MatchEvent::Phase(phase)));
        let facts = self.scene.facts(now);
        facts.publish(&mut self.world, None, ActorKind::MatchState, ValueSource::follows_phase);
        for seat in &self.seats {
            facts.publish_seat(&mut self.world, seat, ValueSource::follows_phase);
            match phase {
                Phase::Live { .. } => facts.cue(Trigger::Live, seat, CallContext::default(), mail),
                Phase::Over { .. } => facts.cue(Trigger::Over, seat, CallContext::default(), mail),
                _ => {}
            }
        }
    }
}

/// Answers the newest move, and keeps the client's clock set.
fn attend_player(seat: &mut Seat, facts: &Facts, mail: &mut Mail) {
    let Control::Player(player) = &mut seat.control else { return };
    if player.judge.has_gone_quiet(facts.now) {
        seat.body.velocity = Vec3::ZERO;
    }
    let clock_is_due = facts.now >= player.next_clock;
    if clock_is_due {
        player.next_clock = facts.now + facts.rules.profile.play.clock_seconds;
    }
    let (cues, stamp): (&[Trigger], f32) = match player.judge.answer.take() {
        None => (&[], 0.0),
        Some(Answer::Good(stamp)) => (&[Trigger::GoodMove], stamp),
        // With no correction to send, an ack at least keeps the client from doubling its moves.
        Some(Answer::Bad(stamp) | Answer::Fell(stamp))
            if facts.cast.calls.iter().all(|it| it.cue != Trigger::BadMove) =>
        {
            (&[Trigger::GoodMove], stamp)
        }
        Some(Answer::Bad(stamp)) => (&[Trigger::BadMove], stamp),
        Some(Answer::Fell(stamp)) => (&[Trigger::BadMove, Trigger::Placed], stamp),
    };
    for &cue in cues.iter().chain(clock_is_due.then_some(&Trigger::Clock)) {
        facts.cue(cue, seat, CallContext { stamp, ..CallContext::default() }, mail);
    }
}
