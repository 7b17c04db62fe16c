//! The things that `data/combat.ron` has by name: abilities, monsters, pickups and items.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::effects::Effects;
use crate::base::Seconds;
use crate::ue3::schema::Literal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Element {
    #[default]
    Fire,
    Water,
    Air,
    Nature,
}

impl Element {
    pub const ALL: [Self; 4] = [Self::Fire, Self::Water, Self::Air, Self::Nature];

    pub fn word(self) -> &'static str {
        ["fire", "water", "air", "nature"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    #[default]
    Enemy,
    Ally,
    Caster,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ability {
    /// Its key among the abilities.
    #[serde(skip)]
    pub name: String,
    /// What the game knows it by. Only adapters read it.
    pub id: i64,
    pub rank: u32,
    pub description: String,
    pub target: TargetKind,
    pub range: f32,
    pub radius: f32,
    pub cooldown: Seconds,
    pub cast_seconds: Seconds,
    /// Zero: it lands at once.
    pub projectile_speed: f32,
    pub element: Element,
    pub builds: u8,
    pub spends: u8,
    /// The energy that a use costs.
    pub energy: u32,
    pub effects: Effects,
    /// The abilities that the same slot uses next.
    pub combo: Vec<String>,
    /// A member may put it on a hotbar, as they may those of the usual hotbar.
    pub is_choosable: bool,
    /// The owner's own values, which only scripts read.
    pub data: BTreeMap<String, Literal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Monster {
    pub health: u32,
    pub speed: f32,
    /// How near an enemy comes before it is chased.
    pub notice: f32,
    /// How far from its home a monster chases, and how far it patrols.
    pub leash: f32,
    pub patrol: f32,
    pub abilities: Vec<String>,
    /// By item, the chance that one is left where it dies.
    pub drops: BTreeMap<String, f32>,
    pub corpse_seconds: Seconds,
    pub respawn_seconds: Option<Seconds>,
}

impl Default for Monster {
    fn default() -> Self {
        Self {
            health: 50,
            speed: 300.0,
            notice: 800.0,
            leash: 2000.0,
            patrol: 500.0,
            abilities: Vec::new(),
            drops: BTreeMap::new(),
            corpse_seconds: Seconds::new(2),
            respawn_seconds: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PickupKind {
    pub radius: f32,
    pub effects: Effects,
    pub respawn_seconds: Option<Seconds>,
}

impl Default for PickupKind {
    fn default() -> Self {
        Self { radius: 80.0, effects: Effects::default(), respawn_seconds: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Item {
    /// What the game knows it by. Only adapters read it.
    pub id: i64,
    /// The most that one slot holds.
    pub stack: u32,
    /// What using one up does to its user.
    pub effects: Option<Effects>,
    /// Where it is worn. The rest counts only while it is.
    pub place: Option<String>,
    pub health: u32,
    /// The share of damage that its wearer deals on top.
    pub power: f32,
    /// The share of damage that its wearer is spared.
    pub armour: f32,
    pub grants: Vec<String>,
}

impl Default for Item {
    fn default() -> Self {
        Self {
            id: 0,
            stack: 1,
            effects: None,
            place: None,
            health: 0,
            power: 0.0,
            armour: 0.0,
            grants: Vec::new(),
        }
    }
}
