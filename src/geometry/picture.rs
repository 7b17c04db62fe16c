//! Draws a map from above as a PNG, with X to the right and Y down, as the pages do.

use glam::Vec2;
use tiny_skia::{Color, FillRule, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

use super::floor_plan::{FloorPlan, Run};
use crate::base::{Bounds, Vec3};
use crate::ue3::schema::MapEntry;

const LONGER_SIDE_PIXELS: f32 = 1600.0;
const MARGIN: f32 = 150.0;

type Rgb = [u8; 3];
const VOID: Rgb = [9, 11, 16];
const LOWEST_FLOOR: Rgb = [38, 48, 66];
const HIGHEST_FLOOR: Rgb = [104, 128, 166];
const WALL: Rgb = [214, 204, 184];
const PATH: Rgb = [88, 160, 150];
const START: Rgb = [95, 220, 155];
const TELEPORTER: Rgb = [193, 147, 255];
const JUMP_PAD: Rgb = [247, 206, 91];

struct Canvas {
    pixmap: Pixmap,
    corner: Vec2,
    scale: f32,
}

/// `None` for a map with nothing in it.
pub fn draw(map: &MapEntry, plan: Option<&FloorPlan>) -> Option<Vec<u8>> {
    let corners = plan.iter().flat_map(|plan| {
        [plan.corner, plan.corner + Vec2::new(plan.columns as f32, plan.rows as f32) * plan.cell]
    });
    let markers = map.markers().chain(&map.path_points).map(|marker| marker.at);
    let bounds = Bounds::around(corners.map(|corner| corner.extend(0.0)).chain(markers))?
        .widened(Vec3::splat(MARGIN));
    let span = bounds.size().truncate();
    let scale = LONGER_SIDE_PIXELS / span.max_element();
    let pixels = (span * scale).ceil().as_uvec2();
    let mut canvas =
        Canvas { pixmap: Pixmap::new(pixels.x, pixels.y)?, corner: bounds.min.truncate(), scale };
    canvas.pixmap.fill(colour(VOID));
    if let Some(plan) = plan {
        for (shade, runs) in plan.floors.iter().enumerate() {
            let share = shade as f32 / (plan.floors.len() - 1) as f32;
            let [low, high] =
                [LOWEST_FLOOR, HIGHEST_FLOOR].map(|rgb| Vec3::from(rgb.map(f32::from)));
            canvas.cells(plan, runs, low.lerp(high, share).to_array().map(|part| part as u8));
        }
        canvas.cells(plan, &plan.walls, WALL);
    }
    for (from, to, _) in map.walks() {
        canvas.line(from.at, to.at, PATH, 0.6);
    }
    for node in &map.path_nodes {
        canvas.dot(node.at, PATH, 3.0);
    }
    for teleporter in &map.teleporters {
        canvas.line(teleporter.at, teleporter.to.at, TELEPORTER, 2.0);
        canvas.dot(teleporter.at, TELEPORTER, 7.0);
    }
    for pad in &map.jump_pads {
        canvas.line(pad.at, pad.to.as_ref().map_or(pad.at, |target| target.at), JUMP_PAD, 2.0);
        canvas.dot(pad.at, JUMP_PAD, 7.0);
    }
    for start in &map.starts {
        canvas.dot(start.at, START, 8.0);
    }
    canvas.pixmap.encode_png().ok()
}

impl Canvas {
    fn pixel(&self, place: Vec2) -> Vec2 {
        (place - self.corner) * self.scale
    }

    fn cells(&mut self, plan: &FloorPlan, runs: &[Run], rgb: Rgb) {
        for &[column, row, length] in runs {
            let corner = |column: i32, row: i32| {
                self.pixel(plan.corner + Vec2::new(column as f32, row as f32) * plan.cell).round()
            };
            let [first, last] = [corner(column, row), corner(column + length, row + 1)];
            if let Some(rect) = Rect::from_ltrb(first.x, first.y, last.x, last.y) {
                self.pixmap.fill_rect(
                    rect,
                    &Paint { anti_alias: false, ..paint(rgb) },
                    Transform::identity(),
                    None,
                );
            }
        }
    }

    fn line(&mut self, from: Vec3, to: Vec3, rgb: Rgb, width: f32) {
        let [from, to] = [from, to].map(|end| self.pixel(end.truncate()));
        let mut path = PathBuilder::new();
        path.move_to(from.x, from.y);
        path.line_to(to.x, to.y);
        if let Some(path) = path.finish() {
            self.pixmap.stroke_path(
                &path,
                &paint(rgb),
                &Stroke { width, ..Stroke::default() },
                Transform::identity(),
                None,
            );
        }
    }

    fn dot(&mut self, place: Vec3, rgb: Rgb, radius: f32) {
        let centre = self.pixel(place.truncate());
        if let Some(circle) = PathBuilder::from_circle(centre.x, centre.y, radius) {
            self.pixmap.fill_path(
                &circle,
                &paint(rgb),
                FillRule::Winding,
                Transform::identity(),
                None,
            );
        }
    }
}

fn colour([red, green, blue]: Rgb) -> Color {
    Color::from_rgba8(red, green, blue, u8::MAX)
}

fn paint(rgb: Rgb) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(colour(rgb));
    paint
}
