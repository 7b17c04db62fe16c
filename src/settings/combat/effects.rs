//! What an ability, an item, a pickup or a script does to a fighter, as people write it.

use serde::{Deserialize, Serialize};

use super::limits::{MAX_AMOUNT, MAX_POWER, within};
use crate::base::Seconds;

const MAX_KNOCKBACK: f32 = 5000.0;
pub const MAX_HASTE: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Effects {
    pub damage: u32,
    pub heal: u32,
    /// The energy that is given, or taken if it is negative.
    pub energy: i32,
    /// How far the victim is pushed away.
    pub knockback: f32,
    /// How many helpful effects are ended.
    pub dispel: u8,
    /// How many harmful effects are ended.
    pub cleanse: u8,
    pub stun: Seconds,
    pub root: Seconds,
    pub silence: Seconds,
    /// How long the remaining effects last.
    pub seconds: Seconds,
    /// How often they add up when one source renews them.
    pub stacks: u8,
    pub shield: u32,
    /// The share of its speed that a fighter loses.
    pub slow: f32,
    pub damage_a_second: u32,
    pub heal_a_second: u32,
    /// The share of its speed that a fighter gains.
    pub haste: f32,
    /// These four are added to the fighter's own. A negative one is a debuff.
    pub power: f32,
    pub armour: f32,
    pub max_health: i32,
    pub energy_a_second: f32,
}

impl Effects {
    pub fn validate(&self) -> Result<(), String> {
        let most = MAX_AMOUNT as f32;
        within("damage", self.damage as f32, 0.0, most)?;
        within("heal", self.heal as f32, 0.0, most)?;
        within("energy", self.energy as f32, -most, most)?;
        within("knockback", self.knockback, 0.0, MAX_KNOCKBACK)?;
        let lasting = [
            ("shield", self.shield as f32, 0.0, most),
            ("slow", self.slow, 0.0, 1.0),
            ("damage_a_second", self.damage_a_second as f32, 0.0, most),
            ("heal_a_second", self.heal_a_second as f32, 0.0, most),
            ("haste", self.haste, 0.0, MAX_HASTE),
            ("power", self.power, -1.0, MAX_POWER),
            ("armour", self.armour, -MAX_POWER, 1.0),
            ("max_health", self.max_health as f32, -most, most),
            ("energy_a_second", self.energy_a_second, -most, most),
        ];
        for (key, value, low, high) in lasting {
            within(key, value, low, high)?;
            if value != 0.0 && self.seconds.0.is_zero() {
                return Err(format!("`{key}` is an effect that lasts, so it needs `seconds`"));
            }
        }
        Ok(())
    }
}
