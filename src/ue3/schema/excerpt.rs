//! Parts of a description, which let a recording carry just what its match used.

use std::collections::BTreeSet;

use super::description::look_up;
use super::{Description, FieldEntry, MapEntry, Type};
use crate::base::text::same;

impl Description {
    /// Just `classes` with their ancestors and types. Of their defaults it keeps those of net
    /// fields and those under `keys`.
    pub fn excerpt(&self, classes: &BTreeSet<String>, keys: &[&str]) -> Self {
        let mut part =
            Self { order: self.order.clone(), packages: self.packages.clone(), ..Self::default() };
        let mut types = Vec::new();
        for (path, entry) in classes.iter().flat_map(|class| self.lineage(class)) {
            let mut kept = entry.clone();
            kept.defaults.retain(|key, _| {
                let fields = self.lineage(path).flat_map(|(_, ancestor)| &ancestor.fields);
                keys.iter().copied().chain(fields.map(FieldEntry::name)).any(|it| same(it, key))
            });
            types.extend(entry.fields.iter().flat_map(FieldEntry::variables).map(|v| v.of.clone()));
            part.classes.insert(path.into(), kept);
        }
        while let Some(of) = types.pop() {
            if let Type::Enum(path) = &of
                && let Some((path, entries)) = look_up(&self.enums, path)
            {
                part.enums.insert(path.into(), entries.clone());
            } else if let Type::Struct(path) = &of
                && let Some((path, entry)) = look_up(&self.structs, path)
                && part.structs.insert(path.into(), entry.clone()).is_none()
            {
                types.extend(entry.members.iter().map(|member| member.of.clone()));
                types.extend(entry.parent.clone().map(Type::Struct));
            }
        }
        part
    }

    /// Whether the two differ in their maps and tables at most.
    pub fn has_same_scripts(&self, other: &Self) -> bool {
        (&self.order, &self.packages, &self.classes, &self.enums, &self.structs)
            == (&other.order, &other.packages, &other.classes, &other.enums, &other.structs)
    }

    /// Takes from `whole` the classes, tables and placed actors that this excerpt lacks.
    pub fn fill_from(&mut self, whole: &Self) {
        let own = Self { maps: Default::default(), ..self.clone() };
        let mut more = whole.clone();
        more.maps.retain(|name, _| self.maps.contains_key(name));
        self.extend(more);
        self.extend(own);
    }

    /// Adds what another excerpt of the same game has.
    pub fn extend(&mut self, more: Self) {
        self.classes.extend(more.classes);
        self.enums.extend(more.enums);
        self.structs.extend(more.structs);
        self.tables.extend(more.tables);
        for (name, map) in more.maps {
            self.maps.entry(name).or_default().extend(map);
        }
    }
}

impl MapEntry {
    /// An excerpt's markers are bare until a script has looked at one of their list.
    fn extend(&mut self, more: Self) {
        if !more.placed.is_empty() {
            self.placed.extend(more.placed);
            self.placed.sort_by_key(|actor| actor.export);
            self.placed.dedup();
        }
        for (known, brought) in
            [(&mut self.starts, more.starts), (&mut self.path_nodes, more.path_nodes)]
        {
            if brought.iter().any(|marker| *marker != marker.bare()) {
                *known = brought;
            }
        }
        if let Some(geometry) = more.geometry {
            self.geometry.get_or_insert_default().touched.extend(geometry.touched);
        }
    }
}
