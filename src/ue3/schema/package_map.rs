//! The package map: the USES packages end to end, which gives every object its index.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::{Catalog, Class, PackageEntry, SchemaError};
use crate::base::text::{did_you_mean, leaf, same};
use crate::ue3::wire::ObjectIndex;

#[derive(Debug)]
struct Located {
    class: String,
    is_default_object: bool,
}

#[derive(Debug)]
pub struct PackageMap {
    pub catalog: Arc<Catalog>,
    /// In USES order, each with its first index.
    packages: Vec<(PackageEntry, u32)>,
    objects: HashMap<ObjectIndex, Located>,
}

impl PackageMap {
    pub fn new(catalog: Arc<Catalog>, order: &[String]) -> Result<Self, SchemaError> {
        let mut map =
            Self { catalog: catalog.clone(), packages: Vec::new(), objects: HashMap::new() };
        let mut base = 0_u32;
        for name in order {
            let package = catalog.description.package(name).ok_or_else(|| {
                let known =
                    catalog.description.packages.iter().map(|package| package.name.as_str());
                SchemaError::NoPackage { name: name.clone(), hint: did_you_mean(name, known) }
            })?;
            map.packages.push((package.clone(), base));
            base = base.saturating_add(map.indexes_taken(package));
        }
        for (class, entry) in &catalog.description.classes {
            for (export, is_default_object) in
                [(Some(entry.export), false), (entry.default_object, true)]
            {
                if let Some(index) = export.and_then(|export| map.index(class, export).ok()) {
                    map.objects.insert(index, Located { class: class.clone(), is_default_object });
                }
            }
        }
        Ok(map)
    }

    pub fn indexes_taken(&self, package: &PackageEntry) -> u32 {
        if self.catalog.numbering.indexes_by_net_objects {
            package.net_objects
        } else {
            package.exports
        }
    }

    pub fn packages(&self) -> impl ExactSizeIterator<Item = &PackageEntry> {
        self.packages.iter().map(|(package, _)| package)
    }

    /// The index of the class itself.
    pub fn class_index(&self, class: &str) -> Result<ObjectIndex, SchemaError> {
        let (path, entry) = self.catalog.entry(class)?;
        self.index(path, entry.export)
    }

    /// The index that opens a channel for an actor of this class.
    pub fn opening_index(&self, class: &str) -> Result<ObjectIndex, SchemaError> {
        if !self.catalog.numbering.open_with_default_object {
            return self.class_index(class);
        }
        let (path, entry) = self.catalog.entry(class)?;
        let missing = || SchemaError::NoDefaultObject { class: path.into() };
        self.index(path, entry.default_object.ok_or_else(missing)?)
    }

    /// The class that an opening bunch with this index spawns, if any.
    pub fn class_opened_by(&self, index: ObjectIndex) -> Option<Arc<Class>> {
        let object = self.objects.get(&index)?;
        let spawns = object.is_default_object == self.catalog.numbering.open_with_default_object;
        self.catalog.class(&object.class).ok().filter(|_| spawns)
    }

    /// `Engine.HUD` or `Engine.Default__HUD`.
    pub fn name_of(&self, index: ObjectIndex) -> Option<String> {
        let Located { class, is_default_object } = self.objects.get(&index)?;
        let prefix = if *is_default_object { "Default__" } else { "" };
        Some(format!("{}.{prefix}{}", package_of(class), leaf(class)))
    }

    fn index(&self, class: &str, export: u32) -> Result<ObjectIndex, SchemaError> {
        let home = self.packages.iter().find(|(package, _)| same(&package.name, package_of(class)));
        let (_, base) = home.ok_or_else(|| SchemaError::Unmapped { class: class.into() })?;
        Ok(ObjectIndex(base.saturating_add(export)))
    }
}

fn package_of(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

/// Keeps the last package map, which all the connections to one server have in common.
#[derive(Debug, Default)]
pub struct MapCache(Mutex<Option<Arc<PackageMap>>>);

impl MapCache {
    pub fn get(&self, catalog: &Arc<Catalog>, order: &[String]) -> Option<Arc<PackageMap>> {
        let mut last = self.0.lock().ok()?;
        let is_it = |map: &Arc<PackageMap>| {
            Arc::ptr_eq(&map.catalog, catalog) && map.packages().map(|it| &it.name).eq(order)
        };
        if !last.as_ref().is_some_and(is_it) {
            *last = Some(Arc::new(PackageMap::new(catalog.clone(), order).ok()?));
        }
        last.clone()
    }
}
