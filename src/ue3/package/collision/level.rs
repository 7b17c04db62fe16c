//! What a level lists: its actors and its model.

use glam::Affine3A;

use super::records::Records;
use crate::base::Vec3;
use crate::base::text::same;
use crate::ue3::package::cursor::Cursor;
use crate::ue3::package::error::{Fault, Located, PackageError};
use crate::ue3::package::object::data_of;
use crate::ue3::package::tables::ObjectRef;
use crate::ue3::package::{ExportId, Package};

#[derive(Debug)]
pub struct LevelContents {
    /// A prefab's archetypes look like actors, and are not among these.
    pub actors: Vec<ExportId>,
    pub model: Option<ExportId>,
    /// Where the editor has noted the centres of the meshes' bounds. Empty if that cannot be read.
    pub mesh_centres: Vec<Vec3>,
}

impl Package {
    /// `None` for a package that is no map, or whose level stores nothing.
    pub fn level(&self) -> Result<Option<LevelContents>, PackageError> {
        let is_level = |&id: &ExportId| same(&self.object_name(id), "PersistentLevel");
        let Some(id) = self.exports().find(is_level) else { return Ok(None) };
        let contents = self.body(id).and_then(|body| {
            (!body.rest().is_empty()).then(|| self.level_contents(body)).transpose()
        });
        contents.map_err(|error| self.blame(id, error))
    }

    fn level_contents(&self, mut cursor: Cursor) -> Result<LevelContents, Located> {
        cursor.skip(4)?; // the level itself
        let mut actors: Vec<_> =
            self.references(&mut cursor)?.into_iter().filter_map(ObjectRef::export).collect();
        actors.sort_unstable();
        actors.dedup();
        // The level's URL: four strings, its options, a port and a flag.
        for _ in 0..4 {
            cursor.string()?;
        }
        for _ in 0..cursor.count(4)? {
            cursor.string()?;
        }
        cursor.skip(4 + 4)?;
        let offset = cursor.offset();
        let model = cursor.reference(&self.summary)?.export();
        if model.is_some_and(|model| !same(&self.class_name(model), "Model")) {
            return Err(Fault::Unsolved("level").at(offset));
        }
        Ok(LevelContents { actors, model, mesh_centres: mesh_centres(cursor).unwrap_or_default() })
    }

    /// The paths of a `StaticMeshCollectionActor`'s components, each with its place in the world.
    pub fn mesh_collection(&self, id: ExportId) -> Result<Vec<(String, Affine3A)>, PackageError> {
        let read = || {
            let Some(mut list) = data_of(&self.raw_tags(id), "StaticMeshComponents") else {
                return Ok(Vec::new());
            };
            let mut matrices = self.body(id)?;
            let with_matrix = |component| {
                let mut row = || matrices.split(16)?.vector().map(Into::into);
                Ok((self.path_of(component), Affine3A::from_cols(row()?, row()?, row()?, row()?)))
            };
            self.references(&mut list)?.into_iter().map(with_matrix).collect()
        };
        read().map_err(|error| self.blame(id, error))
    }

    fn references(&self, cursor: &mut Cursor) -> Result<Vec<ObjectRef>, Located> {
        (0..cursor.count(4)?).map(|_| cursor.reference(&self.summary)).collect()
    }
}

/// After two arrays of references, each texture lists the bounds of the meshes that use it.
fn mesh_centres(mut cursor: Cursor) -> Result<Vec<Vec3>, Located> {
    cursor.skip_array(4)?;
    cursor.skip_array(4)?;
    let mut centres = Vec::new();
    for _ in 0..cursor.count(8)? {
        cursor.skip(4)?;
        centres.extend(Records::read(&mut cursor, 20)?.vectors());
    }
    Ok(centres)
}
