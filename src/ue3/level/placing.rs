//! From an object's own space to the world's.

use std::f32::consts::TAU;

use glam::{Affine3A, Mat3};

use super::objects::Values;
use crate::base::{Bounds, Vec3};

/// `usual_scale` is the `DrawScale3D` of a class that the install lacks.
pub(super) fn actor_transform(actor: &Values, usual_scale: f32) -> Affine3A {
    let stretch = actor.vector("DrawScale3D").unwrap_or(Vec3::splat(usual_scale));
    let scale = stretch * actor.number("DrawScale").unwrap_or(1.0);
    let pivot = actor.vector("PrePivot").unwrap_or_default();
    transform(scale, actor.vector("Rotation"), actor.vector("Location"))
        * Affine3A::from_translation(-pivot)
}

/// From a component's space to its actor's.
pub(super) fn component_transform(component: &Values) -> Affine3A {
    let stretch = component.vector("Scale3D").unwrap_or(Vec3::ONE);
    let scale = stretch * component.number("Scale").unwrap_or(1.0);
    transform(scale, component.vector("Rotation"), component.vector("Translation"))
}

/// It scales, then rolls, pitches and yaws, and then moves.
fn transform(scale: Vec3, rotator: Option<Vec3>, translation: Option<Vec3>) -> Affine3A {
    let [pitch, yaw, roll] = (rotator.unwrap_or_default() % 65536.0 * (TAU / 65536.0)).into();
    let rotation =
        Mat3::from_rotation_z(yaw) * Mat3::from_rotation_y(-pitch) * Mat3::from_rotation_x(-roll);
    Affine3A::from_mat3_translation(
        rotation * Mat3::from_diagonal(scale),
        translation.unwrap_or_default(),
    )
}

pub(super) fn placed_bounds(bounds: Bounds, transform: Affine3A) -> Bounds {
    let centre = transform.transform_point3(bounds.min.midpoint(bounds.max));
    Bounds::at(centre).widened(transform.matrix3.abs() * (bounds.size() / 2.0))
}

/// Where a shape of unknown size may be.
pub(super) fn guessed_bounds(transform: Affine3A) -> Bounds {
    const HALF_SIZE: f32 = 1000.0;
    const MAX_SCALE: f32 = 4.0;
    let scale = (transform.matrix3.abs() * Vec3::ONE).clamp(Vec3::ONE, Vec3::splat(MAX_SCALE));
    Bounds::at(transform.translation.into()).widened(scale * HALF_SIZE)
}
