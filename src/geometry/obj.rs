//! Writes a map's solids as a Wavefront model.

use std::io::{self, Write};

use super::solids::{Ray, Solids};

/// Z is up, and Y is mirrored, as the engine's space is left-handed and a model's is not.
pub fn write_obj(solids: &Solids, mut out: impl Write) -> io::Result<()> {
    writeln!(out, "# Z is up. Y is the game's -Y.")?;
    let mut corners = 0;
    for (name, sight, movement) in
        [("solid", true, true), ("stops_sight", true, false), ("stops_movement", false, true)]
    {
        let mut triangles = Vec::new();
        let mut group = solids
            .all()
            .iter()
            .filter(|solid| {
                solid.stops(Ray::Sight) == sight && solid.stops(Ray::Movement) == movement
            })
            .peekable();
        if group.peek().is_some() {
            writeln!(out, "o {name}")?;
        }
        for solid in group {
            solid.for_each_triangle(|triangle| triangles.push(triangle));
            for triangle in triangles.drain(..) {
                for corner in triangle {
                    writeln!(out, "v {} {} {}", corner.x, 0.0 - corner.y, corner.z)?;
                }
                corners += 3;
                writeln!(out, "f {} {} {corners}", corners - 2, corners - 1)?;
            }
        }
    }
    out.flush()
}
