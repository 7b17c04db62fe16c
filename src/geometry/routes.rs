//! Plans the way from one place to another.

use super::graph::Leg;
use super::ground::Ground;
use super::tracer::Tracer;
use crate::base::Vec3;

/// Without geometry, no wall is taken to stand between two places that are this near.
const OPEN_DISTANCE: f32 = 300.0;
/// A longer way is not tried in a straight line, which bounds the rays.
const MAX_STRAIGHT_WAY: f32 = 1500.0;
/// How many of the nearest points are tried as the way onto the graph, or off it.
const ENTRANCES: usize = 6;
/// How many are tried for a line of fire, where none leads to the goal.
const VANTAGE_POINTS: usize = 32;
/// A goal in the air is taken to be on the floor below it, down to this far.
const MAX_GOAL_HEIGHT: f32 = 400.0;

#[derive(Debug, Default)]
pub struct Route {
    /// The last one first. From their end the way is straight.
    pub legs: Vec<Leg>,
    /// If not, the legs lead as near as a walker can get.
    pub reaches_goal: bool,
}

impl Ground {
    /// Without geometry it is just the first leg: ask again at its end.
    pub(super) fn route(&self, from: Vec3, to: Vec3) -> Route {
        match self.tracer() {
            Some(tracer) => self.route_on_floors(tracer, from, to),
            None if self.model.graph.is_empty() => self.next_hop(from, to),
            None => self.next_path(from, to),
        }
    }

    /// The corners of the whole way, with its end. `None` if there is no way.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let legs = match self.tracer() {
            Some(tracer) => {
                let from = tracer.landing(from, MAX_GOAL_HEIGHT).unwrap_or(from);
                Some(self.route_on_floors(tracer, from, to))
                    .filter(|route| route.reaches_goal)?
                    .legs
            }
            None if self.model.graph.is_empty() || from.distance(to) <= OPEN_DISTANCE => Vec::new(),
            None => self.legs_on_paths(from, to)?,
        };
        Some(legs.iter().rev().map(|leg| leg.to).chain([to]).collect())
    }

    fn route_on_floors(&self, tracer: Tracer, from: Vec3, to: Vec3) -> Route {
        let goal = tracer.landing(to, MAX_GOAL_HEIGHT).unwrap_or(to);
        if can_go_straight(tracer, from, goal) {
            return Route { legs: Vec::new(), reaches_goal: true };
        }
        let graph = &self.model.graph;
        let place = |point: usize| graph.points()[point];
        let can_walk = |from: Vec3, to: Vec3| {
            from.distance(to) <= MAX_STRAIGHT_WAY && tracer.can_walk(from, to)
        };
        let near = graph.nearest(from, VANTAGE_POINTS, |_| true).into_iter();
        let entrance = (near.clone().take(ENTRANCES).find(|&point| can_walk(from, place(point))))
            .or_else(|| near.clone().find(|&point| tracer.is_clear(from, place(point))));
        let Some(entrance) = entrance else { return Route::default() };

        let near =
            graph.nearest(goal, VANTAGE_POINTS, |point| graph.leads(entrance, point)).into_iter();
        let exit = near.clone().take(ENTRANCES).find(|&point| can_walk(place(point), goal));
        let vantage = || {
            near.clone().find(|&point| tracer.has_sight(place(point), to)).or(near.clone().next())
        };
        let Some((mut legs, _)) =
            exit.or_else(vantage).and_then(|end| graph.route(entrance, end, u64::MAX))
        else {
            return Route::default();
        };
        legs.push(Leg::walk(place(entrance)));
        Route { legs, reaches_goal: exit.is_some() || can_walk(from, goal) }
    }

    fn legs_on_paths(&self, from: Vec3, to: Vec3) -> Option<Vec<Leg>> {
        let graph = &self.model.graph;
        let nearest = |place| graph.nearest(place, 1, |_| true).pop();
        let entrance = nearest(from)?;
        let (mut legs, _) = graph.route(entrance, nearest(to)?, u64::MAX)?;
        let first = graph.points()[entrance];
        legs.extend((first != from && !legs.is_empty()).then_some(Leg::walk(first)));
        Some(legs)
    }

    fn next_path(&self, from: Vec3, to: Vec3) -> Route {
        if from.distance(to) <= OPEN_DISTANCE {
            return Route { legs: Vec::new(), reaches_goal: true };
        }
        match self.legs_on_paths(from, to) {
            Some(mut legs) => Route { legs: legs.pop().into_iter().collect(), reaches_goal: true },
            None => Route::default(),
        }
    }

    fn next_hop(&self, from: Vec3, to: Vec3) -> Route {
        // A goal that has jumped is still within a hop.
        if (to - from).truncate().length() <= self.limits.bot_hop as f32 {
            return Route { legs: Vec::new(), reaches_goal: true };
        }
        let nearer = self.hops_from(from).filter(|node| node.distance(to) < from.distance(to));
        let best = nearer.min_by(|one, other| one.distance(to).total_cmp(&other.distance(to)));
        Route { legs: best.into_iter().map(Leg::walk).collect(), reaches_goal: best.is_some() }
    }
}

pub(super) fn can_go_straight(tracer: Tracer, from: Vec3, to: Vec3) -> bool {
    from.distance(to) <= MAX_STRAIGHT_WAY && tracer.can_walk(from, to) && tracer.has_room(from, to)
}
