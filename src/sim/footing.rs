//! Holds a client's moves against the map: they go round solids, and they come back to a floor.
//!
//! The game's own physics is unknown, so every bound is generous, and a doubt goes to the client.

use crate::base::{Moment, TokenBucket, Vec3};
use crate::geometry::{Gap, Ground, Tracer};

/// A pawn may go this much faster than its speed, as when it runs downhill or dodges.
const REACH_MULTIPLE: f32 = 1.5;
const MIN_REACH: f32 = 48.0;
/// No jump rises faster.
const JUMP_SPEED: f32 = 800.0;
/// A longer wait for a move is an outage, which counts as just this much time in the air.
const MAX_SECONDS_PER_MOVE: f32 = 0.5;
/// After a longer wait, moves have been lost, in which the pawn may have climbed.
const MAX_USUAL_SECONDS: f32 = 0.1;
/// The floor is looked for again once the pawn has moved this far.
const CHECK_DISTANCE: f32 = 32.0;
const HEIGHT_TOLERANCE: f32 = 20.0;
/// A wide pawn on a steep slope has its centre this much higher above the floor below that.
const SLOPE_HEIGHT: f32 = 48.0;
/// A pawn may be off the floor for so many times `air_seconds`, as its landings can be lost.
const MAX_UNSEEN_JUMPS: f32 = 2.0;
/// A search for a way round takes a few hundred rays.
const SEARCHES_PER_SECOND: f32 = 30.0;

/// From one of a client's moves to the next that has arrived.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub from: Vec3,
    pub to: Vec3,
    /// By the client's stamps, which it can stretch a little. A long way round still costs its length.
    pub client_seconds: f32,
    pub server_seconds: f32,
    /// The pawn's when it is not slowed.
    pub speed: f32,
}

/// How a pawn has come to where its client says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passage {
    /// How far it has gone over the ground, and how far up.
    pub length: f32,
    pub rise: f32,
    pub has_teleported: bool,
}

impl Passage {
    #[inline]
    pub(super) fn straight(step: Step) -> Self {
        let offset = step.to - step.from;
        Self { length: offset.truncate().length(), rise: offset.z, has_teleported: false }
    }
}

/// A jump pad's throw.
#[derive(Clone, Copy, Debug)]
struct Launch {
    velocity: Vec3,
    /// The height that it cannot pass.
    top: f32,
    seconds_left: f32,
}

#[derive(Debug, Default)]
pub struct Footing {
    /// Where it has last stood by itself.
    support: Option<Vec3>,
    /// Where it was last found standing, if nothing has changed since.
    checked_at: Option<Vec3>,
    /// The height of the standing pawn that its jump may have begun at, and that fact's age.
    base: Option<(f32, f32)>,
    /// Since it was last within a jump's height of a floor.
    air_seconds: f32,
    /// Since it has last stood, up to when it was last within a jump's height of a floor.
    hover_seconds: f32,
    /// For how long it may have climbed unseen, since it was last near a floor.
    climb_seconds: f32,
    launch: Option<Launch>,
    /// Where the server or a teleporter has last put it.
    anchor: Option<Vec3>,
    is_pushed: bool,
    searches: Option<TokenBucket>,
}

impl Footing {
    pub(super) fn after_push() -> Self {
        Self { is_pushed: true, ..Self::default() }
    }

    /// The server or a teleporter has moved the pawn.
    pub(super) fn start_afresh(&mut self, is_pushed: bool) {
        *self = Self { is_pushed, searches: self.searches, ..Self::default() };
    }

    /// The velocity of a pad's throw that the pawn may be in.
    #[inline]
    pub(super) fn boost(&self) -> Vec3 {
        self.launch.map_or(Vec3::ZERO, |launch| launch.velocity)
    }

    #[inline]
    pub(super) fn is_standing(&self) -> bool {
        self.checked_at.is_some()
    }

    /// Returns `None` if no way leads there.
    #[inline]
    pub fn trace(&mut self, step: Step, ground: &Ground, now: Moment) -> Option<Passage> {
        let Step { from, to, client_seconds, .. } = step;
        let walked = step.speed * REACH_MULTIPLE * client_seconds + MIN_REACH;
        self.note_pads(step, walked, ground);
        let boost = self.boost();
        let jump = f32::from(ground.physics.jump_height).min(JUMP_SPEED * client_seconds);
        let gap = Gap {
            reach: walked + boost.truncate().length() * client_seconds,
            rise: jump + boost.z.max(0.0) * client_seconds,
        };
        let is_far = from.distance(to) > gap.reach;
        if is_far && let Some(passage) = self.through_teleporter(step, gap, ground, now) {
            return Some(passage);
        }
        if self.is_within_markers(step, ground) && ground.is_clear(from, to) {
            return Some(Passage::straight(step));
        }
        let by_length = |length| Passage { length, ..Passage::straight(step) };
        let by_teleporter =
            (!is_far).then(|| self.through_teleporter(step, gap, ground, now)).flatten();
        by_teleporter.or_else(|| self.search(from, to, gap, ground, now).map(by_length))
    }

    fn search(
        &mut self,
        from: Vec3,
        to: Vec3,
        gap: Gap,
        ground: &Ground,
        now: Moment,
    ) -> Option<f32> {
        let searches = self
            .searches
            .get_or_insert_with(|| TokenBucket::new(SEARCHES_PER_SECOND, SEARCHES_PER_SECOND, now));
        searches.take(now).then(|| ground.detour(from, to, gap))?
    }

    fn through_teleporter(
        &mut self,
        step: Step,
        gap: Gap,
        ground: &Ground,
        now: Moment,
    ) -> Option<Passage> {
        let touch = f32::from(ground.physics.touch_distance);
        ground.teleporters().find_map(|teleporter| {
            let legs = [(step.from, teleporter.at), (teleporter.to.at, step.to)];
            let length: f32 =
                legs.iter().map(|(from, to)| (from.distance(*to) - touch).max(0.0)).sum();
            let is_open = |&(from, to): &(Vec3, Vec3)| {
                ground.is_clear(from, to) || self.search(from, to, gap, ground, now).is_some()
            };
            (length <= gap.reach && legs.iter().all(is_open)).then_some(Passage {
                length,
                rise: 0.0,
                has_teleported: true,
            })
        })
    }

    /// Without geometry, a move may not lead further beyond the markers.
    #[inline]
    fn is_within_markers(&mut self, step: Step, ground: &Ground) -> bool {
        if ground.model.geometry.is_some() {
            return true;
        }
        let anchor = *self.anchor.get_or_insert(step.from);
        let is_thrown = |place: Vec3| self.launch.is_some_and(|launch| place.z <= launch.top);
        let beyond = |place: Vec3| {
            ground.distance_beyond_markers(
                if is_thrown(place) { place.with_z(f32::MIN) } else { place },
                anchor,
            )
        };
        let excess = beyond(step.to);
        excess == 0.0 || excess <= beyond(step.from)
    }

    #[inline]
    fn note_pads(&mut self, step: Step, walked: f32, ground: &Ground) {
        if let Some(launch) = &mut self.launch {
            launch.seconds_left -= step.server_seconds.min(MAX_SECONDS_PER_MOVE);
        }
        self.launch.take_if(|launch| launch.seconds_left < 0.0);
        let physics = ground.physics;
        // The client's own clock must not bring a far pad within reach.
        let reach = f32::from(physics.touch_distance)
            + walked.min(step.speed * REACH_MULTIPLE * step.server_seconds + 4.0 * MIN_REACH);
        for pad in ground
            .jump_pads()
            .filter(|pad| pad.at.distance(step.from) <= reach && pad.velocity.is_finite())
        {
            let seconds_up = pad.velocity.z.max(0.0) / f32::from(physics.gravity.get());
            let top = pad.at.z + pad.velocity.z * seconds_up / 2.0 + f32::from(physics.jump_height);
            if self
                .launch
                .is_none_or(|launch| top >= launch.top || launch.seconds_left < seconds_up)
            {
                self.launch = Some(Launch {
                    velocity: pad.velocity,
                    top,
                    seconds_left: 2.0 * seconds_up + MAX_SECONDS_PER_MOVE,
                });
            }
        }
    }

    /// Returns false if the pawn is higher than a jump or a pad could have taken it, or has not
    /// begun to fall when it should have.
    #[inline]
    pub fn is_height_possible(&mut self, step: Step, ground: &Ground) -> bool {
        let Some(tracer) = ground.tracer() else { return true };
        let seconds = step.server_seconds.min(MAX_SECONDS_PER_MOVE);
        self.anchor.get_or_insert(step.from);
        let (_, base_age) = self.base.get_or_insert((step.from.z, 0.0));
        *base_age += seconds;
        let is_near = |checked: Vec3| checked.distance_squared(step.to) < CHECK_DISTANCE.powi(2);
        if self.checked_at.is_some_and(is_near) {
            return true;
        }
        self.checked_at = None;
        let floor = tracer.support(step.to, ground.physics.jump_height.into());
        let is_standing =
            floor.is_some_and(|floor| step.to.z - floor.z <= tracer.pawn().step_height);
        if is_standing || self.may_stand_at(step.to, tracer, ground) {
            self.note_standing(step.to, floor, tracer, ground);
            return true;
        }
        match floor {
            Some(floor) => self.can_be_jumping(floor, seconds, ground),
            None => self.can_be_falling(step, ground),
        }
    }

    /// On an edge, on a slope, or on something that was not read.
    fn may_stand_at(&self, location: Vec3, tracer: Tracer, ground: &Ground) -> bool {
        let is_within_markers =
            || ground.distance_beyond_markers(location, self.anchor.unwrap_or(location)) == 0.0;
        tracer.support(location, tracer.pawn().step_height + SLOPE_HEIGHT).is_some()
            || (tracer.is_blind_at(location, ground.physics.jump_height.into())
                && is_within_markers())
    }

    fn note_standing(
        &mut self,
        location: Vec3,
        floor: Option<Vec3>,
        tracer: Tracer,
        ground: &Ground,
    ) {
        // A pawn that is only a little above its floor may be in a jump, which began on that floor.
        let rise = |floor: &Vec3| location.z - floor.z;
        let step_height = tracer.pawn().step_height;
        match floor.filter(|floor| (step_height..step_height + SLOPE_HEIGHT).contains(&rise(floor)))
        {
            Some(floor) => {
                self.note_floor(floor.z, ground);
                self.support = Some(floor);
            }
            None => {
                self.base = Some((location.z, 0.0));
                self.support = Some(location);
                self.is_pushed = false;
            }
        }
        self.checked_at = Some(location);
        self.air_seconds = 0.0;
        self.hover_seconds = 0.0;
        self.climb_seconds = 0.0;
    }

    /// A jump from a ledge goes on rising over the lower floor.
    fn note_floor(&mut self, height: f32, ground: &Ground) {
        let air_seconds = ground.physics.air_seconds.0.as_secs_f32();
        if self.base.is_none_or(|(base, age)| base <= height || age >= air_seconds) {
            self.base = Some((height, 0.0));
        }
    }

    /// `floor` is where it would stand.
    fn can_be_jumping(&mut self, floor: Vec3, seconds: f32, ground: &Ground) -> bool {
        self.note_floor(floor.z, ground);
        // A long fall counts as one jump.
        let higher_up = self.air_seconds.min(ground.physics.air_seconds.0.as_secs_f32());
        self.hover_seconds += seconds + higher_up;
        self.air_seconds = 0.0;
        self.climb_seconds = 0.0;
        !self.is_hovering(ground)
    }

    fn is_hovering(&self, ground: &Ground) -> bool {
        self.hover_seconds > MAX_UNSEEN_JUMPS * ground.physics.air_seconds.0.as_secs_f32()
    }

    fn can_be_falling(&mut self, step: Step, ground: &Ground) -> bool {
        let physics = ground.physics;
        let jump_height = f32::from(physics.jump_height);
        let seconds = step.server_seconds.min(MAX_SECONDS_PER_MOVE);
        let (base, _) = self.base.get_or_insert((step.from.z, 0.0));
        if step.server_seconds > MAX_USUAL_SECONDS {
            let unseen = seconds.min(MAX_SECONDS_PER_MOVE - self.climb_seconds);
            self.climb_seconds += unseen;
            *base += step.speed * unseen;
        }
        self.air_seconds += seconds;
        if let Some(launch) = self.launch {
            *base = base.max(launch.top - jump_height);
            self.air_seconds = 0.0;
            self.hover_seconds = 0.0;
        }
        let falling = (self.air_seconds - physics.air_seconds.0.as_secs_f32()).max(0.0);
        let fallen = f32::from(physics.gravity.get()) * falling * falling / 2.0;
        step.to.z <= *base + jump_height + HEIGHT_TOLERANCE - fallen
    }

    /// Where a pawn is put that does not fall by itself. It goes back to where it stood, as a floor
    /// that was not read may be holding it above a place that it could not leave. Only one that was
    /// pushed falls out of the world.
    pub fn resting_place(&self, location: Vec3, ground: &Ground) -> Vec3 {
        let Some(tracer) = ground.tracer() else { return location };
        if self.may_stand_at(location, tracer, ground) {
            return location;
        }
        let stood_at = self.support.filter(|_| !self.is_pushed);
        let near_floor = tracer
            .support(location, ground.physics.jump_height.into())
            .filter(|&floor| !self.is_hovering(ground) && tracer.is_clear(location, floor));
        let out_of_world = self.is_pushed.then_some(location.with_z(ground.kill_z - 1.0));
        let fallen = || ground.landing(location).or(out_of_world);
        near_floor.or(stood_at).or_else(fallen).unwrap_or(location)
    }
}
