//! A terrain's grid of heights.

use super::hull::{Hull, check_triangle_count};
use super::records::Records;
use crate::base::Vec3;
use crate::ue3::package::error::{Fault, Located, PackageError};
use crate::ue3::package::object::data_of;
use crate::ue3::package::{ExportId, Package};

const IS_HOLE: u8 = 1;
const IS_FLIPPED: u8 = 2;

impl Package {
    /// In the terrain's space, where a quad is one unit wide.
    pub fn terrain(&self, id: ExportId) -> Result<Hull, PackageError> {
        self.read_terrain(id).map_err(|error| self.blame(id, error))
    }

    fn read_terrain(&self, id: ExportId) -> Result<Hull, Located> {
        let mut cursor = self.body(id)?;
        let misfit = Fault::Unsolved("terrain").at(cursor.offset());
        let tags = self.raw_tags(id);
        let number = |name| data_of(&tags, name).ok_or(misfit.clone())?.size("a terrain's size");
        let width = number("NumVerticesX")?;
        let depth = number("NumVerticesY")?;
        let heights = Records::read(&mut cursor, 2)?;
        let infos = Records::read(&mut cursor, 1)?;
        if width.checked_mul(depth) != Some(heights.count()) || infos.count() != heights.count() {
            return Err(misfit);
        }
        check_triangle_count(2 * heights.count(), cursor.offset())?;
        let mut hull = Hull::default();
        for (index, (height, info)) in heights.iter().zip(infos.iter()).enumerate() {
            let x = index % width;
            let y = index / width;
            let z = (f32::from(height.short(0)) - 32768.0) / 128.0;
            hull.vertices.push(Vec3::new(x as f32, y as f32, z));
            if x + 1 < width && y + 1 < depth && info.byte(0) & IS_HOLE == 0 {
                let mut quad = [0, 1, width + 1, width].map(|step| (index + step) as u32);
                quad.rotate_left(usize::from(info.byte(0) & IS_FLIPPED != 0));
                hull.add_polygon(&quad);
            }
        }
        Ok(hull)
    }
}
