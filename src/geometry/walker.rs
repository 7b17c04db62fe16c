//! Walks a bot, a monster, a prop or a headless client: about the map with no aim, or towards a goal.

use fastrand::Rng;

use super::graph::{Gait, Leg};
use super::graph_builder::on_arc;
use super::ground::Ground;
use super::routes::can_go_straight;
use super::tracer::{Footfall, Tracer};
use crate::base::{Body, Facing, Vec3};

/// The share of its speed at which a body wanders.
const WANDERING_PACE: f32 = 0.7;
/// A velocity that is this near to the right one is kept, so that clients need not be sent it.
const VELOCITY_TOLERANCE: f32 = 0.5;
/// How often a way among solids is looked at anew.
const PLAN_SECONDS: f32 = 0.4;
/// A route stands until its goal has moved by this share of its distance.
const GOAL_DRIFT: f32 = 0.3;
const GRAVITY: f32 = 1000.0;
/// It walks off no ledge that is higher.
const MAX_DROP: f32 = 1500.0;

/// What has become of a body in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub body: Body,
    pub has_teleported: bool,
    /// It is at its goal, or among solids it can get no nearer.
    pub is_over: bool,
    /// No way leads on to the goal.
    pub is_lost: bool,
}

impl Stride {
    fn to(body: Body) -> Self {
        Self { body, has_teleported: false, is_over: false, is_lost: false }
    }
}

#[derive(Clone, Copy, Debug)]
enum Flight {
    Falling { speed: f32 },
    Thrown { from: Vec3, to: Vec3, lift: f32, seconds: f32, flown: f32 },
}

#[derive(Debug, Default)]
pub struct Walker {
    /// Where it has last put the body. If that is elsewhere now, the plans below are void.
    left_at: Option<Vec3>,
    flight: Option<Flight>,
    /// The last one first.
    legs: Vec<Leg>,
    /// The goal that the legs were planned for.
    planned_for: Option<Vec3>,
    reaches_goal: bool,
    seconds_to_plan: f32,
    /// Where it wanders to among solids.
    destination: Option<Vec3>,
    came_from: Option<Vec3>,
    has_no_hop: bool,
}

impl Walker {
    /// Forgets where it was going.
    pub fn halt(&mut self) {
        *self = Self { left_at: self.left_at, flight: self.flight, ..Self::default() };
    }

    /// Returns the body after one tick if it is in the air, where nobody steers. Call it before the
    /// two below.
    #[inline]
    pub fn fly(&mut self, body: Body, seconds: f32, ground: &Ground) -> Option<Body> {
        if self.left_at != Some(body.location) {
            let flight = ground.tracer().map(|_| Flight::Falling { speed: 0.0 });
            *self = Self { left_at: Some(body.location), flight, ..Self::default() };
        }
        let flight = self.flight?;
        let location = self.fly_on(flight, body.location, seconds, ground.tracer()?);
        self.left_at = Some(location);
        let velocity =
            if self.flight.is_some() { (location - body.location) / seconds } else { Vec3::ZERO };
        (location != body.location || self.flight.is_some()).then_some(Body {
            location,
            velocity,
            ..body
        })
    }

    fn fly_on(&mut self, flight: Flight, here: Vec3, tick: f32, tracer: Tracer) -> Vec3 {
        match flight {
            Flight::Falling { speed } => {
                let speed = speed + GRAVITY * tick;
                let landing = tracer
                    .landing(here, speed * tick)
                    .filter(|&landing| tracer.is_clear(here, landing));
                let is_held = || {
                    tracer.floor(here, speed * tick + 1.0).is_some()
                        || (tracer.is_blind_at(here, 0.0)
                            && tracer.landing(here, 2.0 * tracer.pawn().stand_height).is_none())
                };
                let rest = landing.or_else(|| is_held().then_some(here));
                self.flight = rest.is_none().then_some(Flight::Falling { speed });
                rest.unwrap_or(here - Vec3::Z * speed * tick)
            }
            Flight::Thrown { from, to, lift, seconds, flown } => {
                let flown = flown + tick;
                let next =
                    if flown < seconds { on_arc(from, to, lift, flown / seconds) } else { to };
                if !tracer.is_clear(here, next) {
                    self.legs.clear();
                    self.flight = Some(Flight::Falling { speed: 0.0 });
                    return here;
                }
                self.flight =
                    (flown < seconds).then_some(Flight::Thrown { from, to, lift, seconds, flown });
                next
            }
        }
    }

    pub fn wander(
        &mut self,
        body: Body,
        speed: f32,
        seconds: f32,
        ground: &Ground,
        rng: &mut Rng,
    ) -> Stride {
        let speed = speed * WANDERING_PACE;
        if ground.tracer().is_some() {
            let goal = *self.destination.get_or_insert_with(|| ground.choose_place(None, &[], rng));
            let stride = self.approach(body, goal, speed, seconds, ground);
            self.destination.take_if(|_| stride.is_over);
            return stride;
        }
        self.planned_for = None;
        if self.legs.is_empty() {
            self.legs = self.legs_to_anywhere(body.location, ground, rng);
        }
        match self.legs.is_empty() {
            true => Stride::to(body.stopped()),
            false => self.follow(body, body.location, speed, seconds, ground),
        }
    }

    /// If no way leads there, it goes straight as far as it can.
    pub fn approach(
        &mut self,
        body: Body,
        goal: Vec3,
        speed: f32,
        seconds: f32,
        ground: &Ground,
    ) -> Stride {
        self.seconds_to_plan -= seconds;
        match ground.tracer() {
            Some(tracer) => self.plan_among_solids(body.location, goal, tracer, ground),
            None if self.legs.is_empty() || self.planned_for.is_none() => {
                self.plan(body.location, goal, ground);
                // The search is not made again before the goal's present place is reached.
                self.legs.extend((!self.reaches_goal).then_some(Leg::walk(goal)));
                let is_lost = !self.reaches_goal;
                return Stride { is_lost, ..self.follow(body, goal, speed, seconds, ground) };
            }
            None => {}
        }
        self.follow(body, goal, speed, seconds, ground)
    }

    fn plan(&mut self, here: Vec3, goal: Vec3, ground: &Ground) {
        let route = ground.route(here, goal);
        self.legs = route.legs;
        self.reaches_goal = route.reaches_goal;
        self.planned_for = Some(goal);
    }

    fn plan_among_solids(&mut self, here: Vec3, goal: Vec3, tracer: Tracer, ground: &Ground) {
        let drift = self.planned_for.map(|planned| planned.distance(goal));
        if self.seconds_to_plan > 0.0 && drift.is_some() {
            return;
        }
        self.seconds_to_plan = PLAN_SECONDS;
        let is_on_course = !self.legs.is_empty() || !self.reaches_goal;
        if drift.is_none_or(|drift| {
            drift > if is_on_course { GOAL_DRIFT * here.distance(goal) } else { 0.0 }
        }) {
            self.plan(here, goal, ground);
        }
        // It cuts the next corner if it can.
        if let [.., after, next] = self.legs[..]
            && [after.gait, next.gait] == [Gait::Walk; 2]
            && can_go_straight(tracer, here, after.to)
        {
            self.legs.pop();
        }
    }

    /// Goes along the next leg, or else straight for the goal.
    fn follow(
        &mut self,
        body: Body,
        goal: Vec3,
        speed: f32,
        seconds: f32,
        ground: &Ground,
    ) -> Stride {
        let leg = self.legs.last().copied();
        let Leg { to, gait } = leg.unwrap_or(Leg::walk(goal));
        let mut stride = match (gait, ground.tracer()) {
            (Gait::Teleport, _) => Stride {
                has_teleported: true,
                ..Stride::to(Body { location: to, ..body.stopped() })
            },
            (Gait::Jump { rise_speed, seconds }, _) => {
                self.flight = Some(Flight::Thrown {
                    from: body.location,
                    to,
                    lift: rise_speed * seconds,
                    seconds,
                    flown: 0.0,
                });
                Stride::to(body)
            }
            (Gait::Walk, None) => Stride::to(step(body, to, speed, seconds)),
            (Gait::Walk, Some(tracer)) => {
                let location = self.stride(body.location, to, speed * seconds, tracer, ground);
                let is_stuck = location.is_none() && speed > 0.0;
                let is_lost = leg.is_none() && !self.reaches_goal && is_stuck;
                self.planned_for.take_if(|_| {
                    is_stuck && self.reaches_goal && self.seconds_to_plan < PLAN_SECONDS / 2.0
                });
                Stride {
                    is_lost,
                    is_over: is_stuck,
                    ..Stride::to(moved(body, location.unwrap_or(body.location), seconds))
                }
            }
        };
        let location = stride.body.location;
        let has_arrived = gait != Gait::Walk
            || location == to
            || (ground.tracer().is_some() && location.truncate() == to.truncate());
        if has_arrived {
            self.legs.pop();
        }
        stride.is_over |= has_arrived && to == goal;
        self.left_at = Some(location);
        stride
    }

    /// Returns `None` if it cannot move.
    fn stride(
        &mut self,
        here: Vec3,
        to: Vec3,
        length: f32,
        tracer: Tracer,
        ground: &Ground,
    ) -> Option<Vec3> {
        let is_on_route = !self.legs.is_empty();
        let level = to.with_z(here.z);
        let ahead =
            if here.distance(level) <= length { level } else { here.move_towards(level, length) };
        // The graph's links are known to be open, also where a stride is too timid or no floor was read.
        let glide = || {
            let next = if ahead == level { to } else { here.move_towards(to, length) };
            tracer.is_clear(here, next).then_some(next)
        };
        match tracer.stride(here, ahead) {
            Footfall::Floor(next) => (next != here || is_on_route).then_some(next),
            Footfall::Ledge(_)
                if tracer.is_blind_at(ahead, 0.0) && (is_on_route || self.reaches_goal) =>
            {
                glide()
            }
            Footfall::Ledge(beyond) => {
                let landing =
                    ground.landing(beyond).filter(|landing| beyond.z - landing.z <= MAX_DROP)?;
                let is_nearer = (landing.z - to.z).abs() < (here.z - to.z).abs();
                let has_just_planned = self.seconds_to_plan == PLAN_SECONDS;
                let opens_way = || has_just_planned && ground.route(landing, to).reaches_goal;
                if !(is_nearer || is_on_route || opens_way()) {
                    return None;
                }
                self.flight = Some(Flight::Falling { speed: 0.0 });
                Some(beyond)
            }
            Footfall::Wall { .. } if is_on_route && let Some(next) = glide() => Some(next),
            Footfall::Wall { normal } => {
                match tracer.stride(here, here + along_wall(ahead - here, normal)) {
                    Footfall::Floor(next) if next.distance(here) > length / 4.0 => Some(next),
                    _ => None,
                }
            }
        }
    }

    /// For someone who steers: one step by `offset`, which slides along a wall and falls off a ledge.
    pub fn steer(&mut self, here: Vec3, offset: Vec3, ground: &Ground) -> Vec3 {
        let Some(tracer) = ground.tracer() else { return here + offset };
        let footfall = match tracer.stride(here, here + offset) {
            Footfall::Wall { normal } => tracer.stride(here, here + along_wall(offset, normal)),
            other => other,
        };
        let next = match footfall {
            Footfall::Floor(next) | Footfall::Ledge(next) => next,
            Footfall::Wall { .. } => here,
        };
        self.flight =
            matches!(footfall, Footfall::Ledge(_)).then_some(Flight::Falling { speed: 0.0 });
        self.left_at = Some(next);
        next
    }

    /// Without geometry: a route along the paths. Off them it is any hop but the way back, unless
    /// that is the only one.
    fn legs_to_anywhere(&mut self, here: Vec3, ground: &Ground, rng: &mut Rng) -> Vec<Leg> {
        if self.has_no_hop {
            return Vec::new();
        }
        let graph = &ground.model.graph;
        let start = graph.point_at(here).filter(|&point| graph.points()[point] == here);
        if let Some((start, region)) =
            start.and_then(|start| Some((start, &graph.regions()[graph.region_of(start)?])))
            && let Some(&goal) =
                region.iter().filter(|&&point| point != start).nth(rng.usize(..region.len() - 1))
            && let Some((legs, _)) = graph.route(start, goal, u64::MAX)
        {
            return legs;
        }
        let onward = ground.hops_from(here).filter(|&node| Some(node) != self.came_from);
        let waypoint = onward.min_by_key(|_| rng.u32(..)).or(self.came_from);
        self.came_from = Some(here);
        self.has_no_hop = waypoint.is_none();
        waypoint.into_iter().map(Leg::walk).collect()
    }
}

fn along_wall(offset: Vec3, normal: Vec3) -> Vec3 {
    offset.reject_from_normalized(normal.with_z(0.0).normalize_or_zero())
}

/// The body with the velocity and the facing that have taken it to `location`.
fn moved(body: Body, location: Vec3, seconds: f32) -> Body {
    let velocity = (location - body.location) / seconds;
    if velocity.abs_diff_eq(body.velocity, VELOCITY_TOLERANCE) {
        return Body { location, ..body };
    }
    let facing = if velocity == Vec3::ZERO { body.facing } else { Facing::along(velocity) };
    Body { location, velocity, facing }
}

/// Returns the body after one tick on a straight line. It ends exactly at `goal` once that is near.
pub fn step(body: Body, goal: Vec3, speed: f32, seconds: f32) -> Body {
    let way = goal - body.location;
    let distance = way.length();
    if distance <= speed * seconds {
        return Body { location: goal, ..body };
    }
    let location = body.location + way * (speed * seconds / distance);
    let velocity = way * (speed / distance);
    if velocity.abs_diff_eq(body.velocity, VELOCITY_TOLERANCE) {
        return Body { location, ..body };
    }
    Body { location, velocity, facing: Facing::along(way) }
}
