//! Steers a client that fights.

use furyd::harness::{Client, Vec3};

/// Well within the reach of the first slot. The third throws a projectile.
const STRIKING_DISTANCE: f32 = 150.0;
const SLOT_NEAR: u8 = 0;
const SLOT_FAR: u8 = 2;

/// Walks up to the nearest enemy and then round it, so that it never stands still.
pub fn fight(client: &mut Client, is_use_due: bool) {
    let (Some((target, there)), Some(here)) = (client.nearest_enemy(), client.movement.location)
    else {
        return;
    };
    let way = (there - here).with_z(0.0);
    let is_near = way.length() <= STRIKING_DISTANCE;
    client.movement.heading = if is_near { way.cross(Vec3::Z) + Vec3::X } else { way };
    if is_use_due {
        client.use_slot(if is_near { SLOT_NEAR } else { SLOT_FAR }, Some(target));
    }
}
