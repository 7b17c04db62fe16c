//! The package map: the USES packages end to end, which gives every object its index.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::{Catalog, Class, PackageEntry, PlacedActor, SchemaError};
use crate::base::text::{did_you_mean, leaf, same};
use crate::ue3::wire::ObjectIndex;

/// The connections to one server use a few lists of packages between them: one, and one a map.
const MAX_CACHED: usize = 8;

#[derive(Debug)]
enum Object {
    Class(String),
    DefaultsOf(String),
    Placed(PlacedActor),
}

#[derive(Debug)]
pub struct PackageMap {
    pub catalog: Arc<Catalog>,
    /// In USES order, each with its first index.
    packages: Vec<(PackageEntry, u32)>,
    objects: HashMap<ObjectIndex, Object>,
    /// Where one more package would start.
    end: u32,
}

impl PackageMap {
    /// `order` names script packages and maps.
    pub fn new(catalog: Arc<Catalog>, order: &[String]) -> Result<Self, SchemaError> {
        let game = &catalog.description;
        let mut map = Self {
            catalog: catalog.clone(),
            packages: Vec::new(),
            objects: HashMap::new(),
            end: 0,
        };
        for name in order {
            let package = game.package(name).ok_or_else(|| {
                let known = game.packages.iter().map(|package| package.name.as_str());
                SchemaError::NoPackage { name: name.clone(), hint: did_you_mean(name, known) }
            })?;
            for actor in game.map(name).iter().flat_map(|(_, entry)| &entry.placed) {
                map.objects
                    .insert(map.next_package_index(actor.export), Object::Placed(actor.clone()));
            }
            map.packages.push((package.clone(), map.end));
            map.end = map.end.saturating_add(map.indexes_taken(package));
        }
        for (class, entry) in &game.classes {
            if let Ok(index) = map.index(class, entry.export) {
                map.objects.insert(index, Object::Class(class.clone()));
            }
            if let Some(Ok(index)) = entry.default_object.map(|export| map.index(class, export)) {
                map.objects.insert(index, Object::DefaultsOf(class.clone()));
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

    /// The index that opens a channel for a spawned actor of this class.
    pub fn opening_index(&self, class: &str) -> Result<ObjectIndex, SchemaError> {
        if !self.catalog.numbering.open_with_default_object {
            return self.class_index(class);
        }
        let (path, entry) = self.catalog.entry(class)?;
        let missing = || SchemaError::NoDefaultObject { class: path.into() };
        self.index(path, entry.default_object.ok_or_else(missing)?)
    }

    /// The index of an export of `package`, which is either among these or named right after them.
    pub fn export_index(&self, package: &str, export: u32) -> ObjectIndex {
        self.index(package, export).unwrap_or(self.next_package_index(export))
    }

    /// The class of the actor that an opening bunch with this index stands for, if any.
    pub fn class_opened_by(&self, index: ObjectIndex) -> Option<Arc<Class>> {
        let by_default_object = self.catalog.numbering.open_with_default_object;
        let class = match self.objects.get(&index)? {
            Object::Class(class) if !by_default_object => class,
            Object::DefaultsOf(class) if by_default_object => class,
            Object::Placed(actor) => &actor.class,
            _ => return None,
        };
        self.catalog.class(class).ok()
    }

    pub fn placed_actor(&self, index: ObjectIndex) -> Option<&PlacedActor> {
        if let Object::Placed(actor) = self.objects.get(&index)? { Some(actor) } else { None }
    }

    /// `Engine.HUD`, `Engine.Default__HUD` or `Door_3`.
    pub fn name_of(&self, index: ObjectIndex) -> Option<String> {
        Some(match self.objects.get(&index)? {
            Object::Class(class) => class.clone(),
            Object::DefaultsOf(class) => {
                format!("{}.Default__{}", package_of(class), leaf(class))
            }
            Object::Placed(actor) => actor.name.clone(),
        })
    }

    fn next_package_index(&self, export: u32) -> ObjectIndex {
        ObjectIndex(self.end.saturating_add(export))
    }

    fn index(&self, path: &str, export: u32) -> Result<ObjectIndex, SchemaError> {
        let home = self.packages.iter().find(|(package, _)| same(&package.name, package_of(path)));
        let (_, base) = home.ok_or_else(|| SchemaError::Unmapped { class: path.into() })?;
        Ok(ObjectIndex(base.saturating_add(export)))
    }
}

fn package_of(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

/// Lets the connections to one server share their package maps.
#[derive(Debug, Default)]
pub struct MapCache(Mutex<Vec<Arc<PackageMap>>>);

impl MapCache {
    pub fn get(&self, catalog: &Arc<Catalog>, order: &[String]) -> Option<Arc<PackageMap>> {
        let mut cached = self.0.lock().ok()?;
        let is_it = |map: &&Arc<PackageMap>| {
            Arc::ptr_eq(&map.catalog, catalog) && map.packages().map(|it| &it.name).eq(order)
        };
        if let Some(map) = cached.iter().find(is_it) {
            return Some(map.clone());
        }
        let map = Arc::new(PackageMap::new(catalog.clone(), order).ok()?);
        cached.truncate(MAX_CACHED - 1);
        cached.insert(0, map.clone());
        Some(map)
    }
}
