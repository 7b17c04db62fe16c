//! An entity's body. Everything that moves one, be it a client, a bot or a teleport, does so here.

use std::collections::VecDeque;

use crate::base::{Body, Moment, Vec3};

#[derive(Debug)]
pub(super) struct Mover {
    body: Body,
    has_moved: bool,
    /// Its recent locations, the newest last.
    trail: VecDeque<(Moment, Vec3)>,
}

impl Mover {
    pub fn new(body: Body) -> Self {
        Self { body, has_moved: false, trail: VecDeque::new() }
    }

    #[inline]
    pub fn body(&self) -> Body {
        self.body
    }

    #[inline]
    pub fn location(&self) -> Vec3 {
        self.body.location
    }

    #[inline]
    pub fn move_to(&mut self, body: Body) {
        self.has_moved |= self.body != body;
        self.body = body;
    }

    #[inline]
    pub fn stop(&mut self) {
        self.move_to(self.body.stopped());
    }

    /// No attacker's lag reaches back past a teleport.
    pub fn teleport(&mut self, body: Body) {
        self.move_to(body);
        self.trail.clear();
    }

    /// The body, if it has changed since the last call.
    #[inline]
    pub fn take_change(&mut self) -> Option<Body> {
        std::mem::take(&mut self.has_moved).then_some(self.body)
    }

    /// Adds the present location to the trail, and forgets those up to `earliest`.
    pub fn extend_trail(&mut self, now: Moment, earliest: Moment) {
        while self.trail.pop_front_if(|(at, _)| *at <= earliest).is_some() {}
        self.trail.push_back((now, self.body.location));
    }

    /// Where it is, and where it has been after `earliest`.
    pub fn locations_since(&self, earliest: Moment) -> impl Iterator<Item = Vec3> {
        let recent = self.trail.iter().filter(move |(at, _)| *at > earliest);
        [self.body.location].into_iter().chain(recent.map(|(_, location)| *location))
    }
}
