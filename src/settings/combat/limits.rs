//! The bounds of a fight's numbers.

/// Of health, and of any one effect. Sums of many still fit a game's 32-bit field.
pub const MAX_AMOUNT: u32 = 1_000_000;
pub(super) const MAX_POWER: f32 = 100.0;
const MAX_DISTANCE: f32 = 1_000_000.0;

pub fn distance(key: &str, value: f32) -> Result<(), String> {
    within(key, value, 0.0, MAX_DISTANCE)
}

pub fn within(key: &str, value: f32, low: f32, high: f32) -> Result<(), String> {
    let complaint = || format!("{key} is {value}; it must be {low} to {high}");
    (low..=high).contains(&value).then_some(()).ok_or_else(complaint)
}
