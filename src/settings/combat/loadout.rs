//! Limits on what a character's own hotbar may hold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A budget: the costs of a hotbar's abilities may add up to `most`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoadoutLimit {
    pub most: u32,
    /// By ability. One that is not named costs nothing.
    pub costs: BTreeMap<String, u32>,
}

impl LoadoutLimit {
    pub fn spent_on(&self, slots: &[String]) -> u64 {
        slots.iter().filter_map(|name| self.costs.get(name)).map(|&cost| u64::from(cost)).sum()
    }

    pub fn allows(&self, slots: &[String]) -> bool {
        self.spent_on(slots) <= self.most.into()
    }
}
