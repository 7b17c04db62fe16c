//! What a bot or a monster has in mind.

use serde::Serialize;

use super::EntityId;
use crate::base::{Moment, Vec3};
use crate::gameplay::Walker;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    #[default]
    Patrol,
    Chase,
    Attack,
    /// It has given up, and heals once it is home.
    Return,
}

impl Behaviour {
    pub fn word(self) -> &'static str {
        ["patrol", "chase", "attack", "return"][self as usize]
    }
}

#[derive(Debug, Default)]
pub struct Brain {
    pub behaviour: Behaviour,
    pub target: Option<EntityId>,
    /// The end of the straight line that it walks now.
    pub(super) waypoint: Option<Vec3>,
    /// Where a monster patrols to.
    pub(super) destination: Option<Vec3>,
    /// A bot with nobody to fight walks as bots do in any match.
    pub(super) walker: Walker,
    pub(super) rests_until: Moment,
    pub(super) next_look: Moment,
    pub(super) next_use: Moment,
}
