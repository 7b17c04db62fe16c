//! Holds a map's solids against its own markers and paths, which its editor has laid on the real ones.
//!
//! The checks show a wrong scale, offset or mirror, and a missing floor. None shows a missing wall.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::solids::{Ray, Solids, Zones};
use crate::base::{Bounds, Vec3};
use crate::ue3::schema::{MapEntry, Marker, Tally};

/// The editor rests a marker on a box of this half width.
const FOOT: f32 = 22.0;
const MAX_MARKER_HEIGHT: f32 = 160.0;
const HEIGHT_TOLERANCE: f32 = 2.0;
/// A marker that is higher than usual by more than this stands on something that was not read.
const MAX_STEP: f32 = 35.0;
const MIN_HEIGHT_PERCENT: usize = 85;
const MIN_WALK_PERCENT: usize = 95;
const MIN_PLACING_PERCENT: usize = 85;
/// Fewer meshes than this say too little of how meshes are placed.
const MIN_PLACED_MESHES: usize = 20;
/// Around a marker that floats, and around a solid that a path leads through.
const DOUBT_MARGIN: Vec3 = Vec3::new(250.0, 250.0, 160.0);
/// Where most markers float, most floors were not read, and how far they reach is unknown.
const EVERYWHERE: Bounds = Bounds { min: Vec3::splat(-1e6), max: Vec3::splat(1e6) };

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Checks {
    /// The markers that are at their class's usual height above the floor.
    pub height: Tally,
    /// The walking paths whose straight line is clear.
    pub walk: Tally,
    pub placing: Tally,
    /// Markers that float where something was not read. They are not counted in `height`.
    pub excused_markers: usize,
    /// Why the map is played without geometry. Empty if it has passed.
    pub failures: Vec<String>,
}

/// What the checks have learnt besides their verdict.
#[derive(Debug, Default)]
pub(super) struct Findings {
    /// How far above the floor the commonest marker is.
    pub marker_height: Option<f32>,
    pub floating_markers: Vec<Bounds>,
    pub false_walls: Vec<Bounds>,
}

impl Checks {
    pub fn failed(reason: String) -> Self {
        Self { failures: vec![reason], ..Self::default() }
    }

    pub(super) fn run(map: &MapEntry, solids: &Solids, blind_spots: &Zones) -> (Self, Findings) {
        let mut checks = Self::default();
        let mut findings = Findings::default();
        for markers in [&map.starts, &map.path_nodes] {
            checks.check_heights(markers, solids, blind_spots, &mut findings);
        }
        for (from, to, _) in map.walks() {
            let hit = solids.cast(from.at, to.at, Ray::Movement);
            checks.walk.add(hit.is_none());
            findings.false_walls.extend(hit.map(|hit| Bounds::at(hit.point).widened(DOUBT_MARGIN)));
        }
        if let Some(geometry) = &map.geometry {
            checks.placing = geometry.census.placing;
            checks.failures.clone_from(&geometry.faults);
        }
        if solids.all().is_empty() {
            checks.failures.push("nothing solid was read".into());
        }
        if checks.excused_markers > checks.height.passed {
            findings.floating_markers.push(EVERYWHERE);
        }
        checks.judge();
        (checks, findings)
    }

    fn check_heights(
        &mut self,
        markers: &[Marker],
        solids: &Solids,
        blind_spots: &Zones,
        findings: &mut Findings,
    ) {
        let mut by_class = BTreeMap::<_, Vec<_>>::new();
        for marker in markers {
            by_class
                .entry(&marker.class)
                .or_default()
                .push((marker.at, height_of(marker.at, solids)));
        }
        let mut classes: Vec<_> = by_class.into_values().collect();
        classes.sort_by_key(Vec::len);
        for class in classes {
            let usual = commonest(class.iter().filter_map(|(_, height)| *height));
            findings.marker_height = usual.or(findings.marker_height);
            for (at, height) in class {
                let excess = height.zip(usual).map_or(f32::MAX, |(height, usual)| height - usual);
                let below = Bounds { min: at - Vec3::Z * MAX_MARKER_HEIGHT, max: at };
                if excess > HEIGHT_TOLERANCE && blind_spots.touch(below) {
                    self.excused_markers += 1;
                    continue;
                }
                self.height.add(excess.abs() <= HEIGHT_TOLERANCE);
                if excess > MAX_STEP {
                    findings.floating_markers.push(below.widened(DOUBT_MARGIN));
                }
            }
        }
    }

    fn judge(&mut self) {
        if self.height.of + self.excused_markers == 0 {
            self.failures.push("it has no start and no path node to check it by".into());
        }
        let placing =
            if self.placing.of >= MIN_PLACED_MESHES { self.placing } else { Tally::default() };
        let bars = [
            (self.height, MIN_HEIGHT_PERCENT, "markers rest on a floor"),
            (self.walk, MIN_WALK_PERCENT, "paths are clear"),
            (placing, MIN_PLACING_PERCENT, "meshes lie where the editor noted them"),
        ];
        for (Tally { passed, of }, percent, what) in bars {
            if passed.saturating_mul(100) < of.saturating_mul(percent) {
                self.failures.push(format!("only {passed} of {of} {what}, and {percent}% must"));
            }
        }
    }
}

impl fmt::Display for Checks {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { height, walk, placing, .. } = self;
        write!(out, "{} of {} markers rest on a floor", height.passed, height.of)?;
        if self.excused_markers > 0 {
            write!(out, " ({} more are near something that was not read)", self.excused_markers)?;
        }
        write!(out, ", {} of {} paths are clear", walk.passed, walk.of)?;
        if placing.of > 0 {
            write!(
                out,
                ", {} of {} meshes lie where the editor noted them",
                placing.passed, placing.of
            )?;
        }
        Ok(())
    }
}

/// The shortest of nine rays.
fn height_of(marker: Vec3, solids: &Solids) -> Option<f32> {
    let starts = (0..9)
        .map(|ray| marker + Vec3::new((ray % 3 - 1) as f32, (ray / 3 - 1) as f32, 0.0) * FOOT);
    let hits = starts
        .filter_map(|start| solids.cast(start, start - Vec3::Z * MAX_MARKER_HEIGHT, Ray::Movement));
    hits.map(|hit| marker.z - hit.point.z).reduce(f32::min)
}

/// In whole units.
fn commonest(heights: impl Iterator<Item = f32>) -> Option<f32> {
    let mut counts = BTreeMap::<i32, usize>::new();
    for height in heights {
        *counts.entry(height.round() as i32).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|&(height, count)| (count, -height))
        .map(|(height, _)| height as f32)
}
