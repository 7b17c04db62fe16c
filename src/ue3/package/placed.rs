//! The actors placed in a map.

use std::collections::HashMap;

use super::tables::ObjectRef;
use super::{ExportId, Fault, Package, PackageError, TagValue};
use crate::base::Vec3;
use crate::base::text::same;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Placed {
    pub name: String,
    pub class: String,
    pub export: u32,
    pub location: Vec3,
    /// Pitch, yaw and roll.
    pub rotation: Option<[i32; 3]>,
    pub tag: Option<String>,
    /// The other values that it stores, without the references to its own components.
    #[serde(skip)]
    pub properties: Vec<(String, TagValue)>,
}

impl Package {
    /// The level's actors whose class, given by path, is `wanted`. One bad actor hides no other.
    pub fn each_placed(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Result<Placed, PackageError>> {
        let mut by_class = HashMap::new();
        self.exports().filter(|&id| self.is_in_level(id)).filter_map(move |id| {
            let class = self.path_of(self.export(id).class);
            let is_wanted = *by_class.entry(class.clone()).or_insert_with(|| wanted(&class));
            is_wanted.then(|| self.read_placed(id, class))
        })
    }

    /// With no class hierarchy at hand, an actor is told by its state frame.
    pub fn actors(&self) -> impl Iterator<Item = Result<Placed, PackageError>> {
        let actors =
            self.exports().filter(|&id| self.is_in_level(id) && self.export(id).has_state_frame());
        actors.map(|id| self.read_placed(id, self.path_of(self.export(id).class)))
    }

    /// The maps that this one streams in, without their extension.
    pub fn streamed_levels(&self) -> Vec<String> {
        let streams = self.exports().filter(|&id| self.class_name(id).contains("LevelStreaming"));
        let mut names: Vec<_> = streams
            .filter_map(|id| {
                if let TagValue::Text(name) = self.tags(id).0.get("PackageName")? {
                    Some(name.clone())
                } else {
                    None
                }
            })
            .collect();
        names.sort();
        names.dedup();
        names
    }

    fn is_in_level(&self, id: ExportId) -> bool {
        let outer = self.export(id).outer;
        matches!(outer, ObjectRef::Export(level) if same(&self.object_name(level), "PersistentLevel"))
    }

    pub(super) fn read_placed(&self, id: ExportId, class: String) -> Result<Placed, PackageError> {
        let (tags, outcome) = self.tags(id);
        outcome?;
        let location = match tags.get("Location") {
            Some(TagValue::Vector(parts)) => *parts,
            _ => [0.0; 3],
        };
        if let Some(&wild) = location.iter().find(|part| part.is_nan() || part.abs() > 1e9) {
            return Err(
                self.complain(id, Fault::OutOfRange { what: "a location", value: wild as i64 })
            );
        }
        let rotation = match tags.get("Rotation") {
            Some(TagValue::Rotator(angles)) => Some(*angles),
            _ => None,
        };
        let tag = match tags.get("Tag") {
            Some(TagValue::Text(tag)) => Some(tag.clone()),
            _ => None,
        };
        let name = self.object_name(id).into_owned();
        let own_part = format!("{}.", self.path(id));
        let mut properties = self.own_values(id);
        properties.retain(|(name, value)| {
            let is_component =
                matches!(value, TagValue::Object(path) if path.starts_with(&own_part));
            !is_component && !same(name, "Location") && !same(name, "Tag")
        });
        let location = location.into();
        Ok(Placed { name, class, export: id.0, location, rotation, tag, properties })
    }
}
