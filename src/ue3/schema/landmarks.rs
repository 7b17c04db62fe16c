//! A map's starts, path nodes and placed actors, seen alike.

use std::collections::BTreeMap;

use super::import::InstallLayout;
use super::{Description, Literal, MapEntry, Marker};
use crate::base::Vec3;
use crate::base::text::{names, same};

#[derive(Clone, Copy, Debug)]
pub struct Landmark<'a> {
    pub name: &'a str,
    pub class: &'a str,
    pub tag: Option<&'a str>,
    pub at: Vec3,
    pub yaw: u16,
    pub properties: &'a BTreeMap<String, Literal>,
}

impl MapEntry {
    /// The starts, the path nodes, and then the other actors.
    pub fn landmarks<'a>(
        &'a self,
        layout: &'a InstallLayout,
    ) -> impl Iterator<Item = Landmark<'a>> + Clone {
        let lists = [(&self.starts, &layout.player_start), (&self.path_nodes, &layout.path_node)];
        let markers = lists.into_iter().flat_map(|(markers, usual_class)| {
            markers.iter().map(move |Marker { name, at, yaw, class, tag, properties }| Landmark {
                name,
                class: if class.is_empty() { usual_class } else { class },
                tag: tag.as_deref(),
                at: *at,
                yaw: *yaw,
                properties,
            })
        });
        markers.chain(self.placed.iter().map(|actor| Landmark {
            name: &actor.name,
            class: &actor.class,
            tag: actor.tag.as_deref(),
            at: actor.at,
            yaw: actor.yaw,
            properties: &actor.properties,
        }))
    }

    /// Those that have this name or this tag, or that are of this class.
    pub fn landmarks_called<'a>(
        &'a self,
        wanted: &str,
        game: &Description,
        layout: &'a InstallLayout,
    ) -> Vec<Landmark<'a>> {
        let mut is_of_class = game.class_test(wanted);
        let is_wanted = |landmark: &Landmark<'a>| {
            same(landmark.name, wanted) || landmark.has_tag(wanted) || is_of_class(landmark.class)
        };
        self.landmarks(layout).filter(is_wanted).collect()
    }
}

impl Landmark<'_> {
    pub fn has_tag(&self, wanted: &str) -> bool {
        self.tag.is_some_and(|tag| same(tag, wanted))
    }

    pub fn property(&self, wanted: &str) -> Option<&Literal> {
        self.properties.iter().find(|(name, _)| same(name, wanted)).map(|(_, value)| value)
    }
}

impl Description {
    /// Tells whether a class is `ancestor` or derives from it, and remembers each answer.
    pub fn class_test<'a>(&self, ancestor: &str) -> impl FnMut(&'a str) -> bool {
        let mut known = BTreeMap::new();
        move |class| {
            *known
                .entry(class)
                .or_insert_with(|| names(class, ancestor) || self.counts_as(class, ancestor))
        }
    }
}
