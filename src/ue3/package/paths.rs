//! A map's path graph: the reach specs along which a pawn can plainly walk.

use std::collections::HashMap;

use super::cursor::Cursor;
use super::error::{Fault, Located, PackageError};
use super::file::Package;
use super::object::{Tag, TagValue, data_of};
use super::tables::{ExportId, ObjectRef};
use crate::base::Vec3;
use crate::base::text::same;

const MAX_EDGES: usize = 1 << 17;
const WALK_ONLY: i32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct PathPoint {
    pub name: String,
    pub location: Vec3,
    /// By which other levels refer to it.
    pub guid: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PathEnd {
    Here(PathPoint),
    /// The `guid` of a point in another level.
    Elsewhere(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct WalkingEdge {
    pub from: PathPoint,
    pub to: PathEnd,
    pub distance: u32,
}

impl Package {
    /// The edges that can be read, and why the others cannot.
    pub fn walking_edges(&self) -> (Vec<WalkingEdge>, Vec<PackageError>) {
        // Subclasses are ladders, teleports and the like, even where their flags say walking.
        let specs: Vec<_> =
            self.exports().filter(|&id| same(&self.class_name(id), "ReachSpec")).collect();
        let (mut edges, mut problems, mut points) = (Vec::new(), Vec::new(), HashMap::new());
        if let Some(&surplus) = specs.get(MAX_EDGES) {
            let fault =
                Fault::OutOfRange { what: "the number of reach specs", value: specs.len() as i64 };
            return (edges, vec![self.complain(surplus, fault)]);
        }
        for id in specs {
            match self.walking_edge(id, &mut points) {
                Ok(edge) => edges.extend(edge),
                Err(error) => problems.push(error),
            }
        }
        (edges, problems)
    }

    fn walking_edge(
        &self,
        id: ExportId,
        points: &mut HashMap<ExportId, Option<PathPoint>>,
    ) -> Result<Option<WalkingEdge>, PackageError> {
        let (values, outcome) = self.tags(id);
        outcome?;
        let (tags, blame) = (self.raw_tags(id), |error| self.blame(id, error));
        let (Some(TagValue::Int(WALK_ONLY)), Some(start), Some(end)) =
            (values.get("reachFlags"), data_of(&tags, "Start"), data_of(&tags, "End"))
        else {
            return Ok(None);
        };
        let (start, (end, guid)) = (
            start.clone().reference(&self.summary).map_err(blame)?,
            self.nav_reference(end).map_err(blame)?,
        );
        // An actor that cannot be read is reported with the placed actors.
        let mut point = |actor| {
            if let ObjectRef::Export(id) = actor {
                points.entry(id).or_insert_with(|| self.path_point(id)).clone()
            } else {
                None
            }
        };
        let to = if end == ObjectRef::None {
            Some(PathEnd::Elsewhere(guid))
        } else {
            point(end).map(PathEnd::Here)
        };
        let distance = if let Some(&TagValue::Int(distance)) = values.get("Distance") {
            distance.max(0) as u32
        } else {
            0
        };
        Ok(point(start).zip(to).map(|(from, to)| WalkingEdge { from, to, distance }))
    }

    /// An actor and a GUID: bare in a cooked map, and otherwise as tags.
    fn nav_reference<'a>(&'a self, mut data: Cursor<'a>) -> Result<(ObjectRef, Vec<u8>), Located> {
        if data.rest().len() == 4 + self.summary.guid_bytes {
            return Ok((data.reference(&self.summary)?, data.rest().into()));
        }
        let members = self.tag_list(&mut data)?;
        let actor =
            data_of(&members, "Nav").map(|mut it| it.reference(&self.summary)).transpose()?;
        Ok((actor.unwrap_or(ObjectRef::None), self.guid_in(&members, "Guid")))
    }

    fn path_point(&self, id: ExportId) -> Option<PathPoint> {
        let placed = self.read_placed(id, String::new()).ok()?;
        Some(PathPoint {
            name: placed.name,
            location: placed.location,
            guid: self.guid_in(&self.raw_tags(id), "NavGuid"),
        })
    }

    fn guid_in(&self, tags: &[Tag], name: &str) -> Vec<u8> {
        data_of(tags, name)
            .filter(|it| it.rest().len() == self.summary.guid_bytes)
            .map_or(Vec::new(), |it| it.rest().into())
    }
}
