//! Finds objects by path in any package, and gives their values as their archetypes fill them in.

use std::collections::HashMap;
use std::rc::Rc;

use crate::base::Vec3;
use crate::base::text::same;
use crate::ue3::package::{ExportId, Package, Tags};
use crate::ue3::schema::{Description, Literal};

const MAX_ARCHETYPES: usize = 16;
/// Of the packages that are kept open for their archetypes.
const MAX_OPEN_PACKAGES: usize = 64;

/// Opens a package of the install by its name, or says why it cannot.
pub type OpenPackage<'a> = &'a mut dyn FnMut(&str) -> Result<Package, String>;

enum Held<'a> {
    Level(&'a Package),
    Opened(Box<Package>),
}

/// A package whose exports can be found by path.
pub(super) struct IndexedPackage<'a> {
    held: Held<'a>,
    by_path: HashMap<String, ExportId>,
}

impl<'a> IndexedPackage<'a> {
    fn new(held: Held<'a>) -> Rc<Self> {
        let mut indexed = Self { held, by_path: HashMap::new() };
        let package = indexed.package();
        indexed.by_path =
            package.exports().map(|id| (package.path(id).to_lowercase(), id)).collect();
        Rc::new(indexed)
    }

    pub fn package(&self) -> &Package {
        match &self.held {
            Held::Level(package) => package,
            Held::Opened(package) => package,
        }
    }

    pub fn find(&self, path: &str) -> Option<ExportId> {
        self.by_path.get(&path.to_lowercase()).copied()
    }
}

#[derive(Clone)]
pub(super) struct Object<'a> {
    pub home: Rc<IndexedPackage<'a>>,
    pub id: ExportId,
}

/// An object with its archetypes, the nearest first.
pub(super) struct Values<'a> {
    pub class: String,
    pub chain: Vec<(Object<'a>, Rc<Tags>)>,
    game: &'a Description,
}

impl Values<'_> {
    /// The nearest stored value, or else the class's default in the install.
    fn get(&self, name: &str) -> Option<Literal> {
        let stored = self.chain.iter().find_map(|(_, tags)| tags.get(name));
        stored.map(Into::into).or_else(|| self.game.default_of(&self.class, name).cloned())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        if let Literal::Bool(is_set) = self.get(name)? { Some(is_set) } else { None }
    }

    pub fn number(&self, name: &str) -> Option<f32> {
        self.get(name)?.number().map(|number| number as f32)
    }

    /// A rotator is given as its pitch, yaw and roll.
    pub fn vector(&self, name: &str) -> Option<Vec3> {
        let Literal::List(parts) = self.get(name)? else { return None };
        let part = |index: usize| parts.get(index)?.number().map(|number| number as f32);
        Some(Vec3::new(part(0)?, part(1)?, part(2)?))
    }

    /// `None` where it refers to nothing.
    pub fn path(&self, name: &str) -> Option<String> {
        self.get(name)?.text().filter(|path| !path.is_empty()).map(Into::into)
    }
}

pub(super) struct Objects<'a, 'o> {
    pub game: &'a Description,
    pub levels: Vec<Rc<IndexedPackage<'a>>>,
    open: OpenPackage<'o>,
    /// By name, in lower case.
    opened: HashMap<String, Result<Rc<IndexedPackage<'a>>, String>>,
    /// By path. Many actors share one archetype.
    archetypes: HashMap<String, Option<(Object<'a>, Rc<Tags>)>>,
}

impl<'a, 'o> Objects<'a, 'o> {
    pub fn new(levels: &[&'a Package], game: &'a Description, open: OpenPackage<'o>) -> Self {
        let levels = levels.iter().map(|level| IndexedPackage::new(Held::Level(level))).collect();
        Self { game, levels, open, opened: HashMap::new(), archetypes: HashMap::new() }
    }

    /// A cooked level has its own copy of what it uses, so the levels are searched first.
    pub fn find(&mut self, path: &str) -> Result<Object<'a>, String> {
        let within = |home: &Rc<IndexedPackage<'a>>| {
            Some(Object { id: home.find(path)?, home: home.clone() })
        };
        if let Some(object) = self.levels.iter().find_map(within) {
            return Ok(object);
        }
        let name = path.split('.').next().unwrap_or(path);
        let lacks_it = || format!("{name} has no such object");
        if self.levels.iter().any(|level| same(level.package().name(), name)) {
            return Err(lacks_it());
        }
        if self.opened.len() >= MAX_OPEN_PACKAGES && !self.opened.contains_key(&name.to_lowercase())
        {
            return Err(format!(
                "{name} is past the limit of {MAX_OPEN_PACKAGES} packages with archetypes"
            ));
        }
        let opened = self.opened.entry(name.to_lowercase()).or_insert_with(|| {
            (self.open)(name).map(|package| IndexedPackage::new(Held::Opened(Box::new(package))))
        });
        within(opened.as_ref().map_err(String::clone)?).ok_or_else(lacks_it)
    }

    /// A package of content is mostly textures, so it is let go as soon as it has been read.
    pub fn close_packages_but(&mut self, name: &str) {
        self.archetypes = HashMap::new();
        self.opened.retain(|opened, _| same(opened, name));
    }

    /// An archetype that cannot be found ends the chain.
    pub fn values(&mut self, object: Object<'a>) -> Values<'a> {
        let package = object.home.package();
        let class = package.class_path(object.id);
        let mut next = package.archetype_path(object.id);
        let tags = Rc::new(package.tags(object.id).0);
        let mut chain = vec![(object, tags)];
        while chain.len() <= MAX_ARCHETYPES
            && !next.is_empty()
            && let Some((archetype, tags)) = self.archetype(&next)
        {
            next = archetype.home.package().archetype_path(archetype.id);
            chain.push((archetype, tags));
        }
        Values { class, chain, game: self.game }
    }

    fn archetype(&mut self, path: &str) -> Option<(Object<'a>, Rc<Tags>)> {
        if !self.archetypes.contains_key(path) {
            let with_tags = |object: Object<'a>| {
                let tags = object.home.package().tags(object.id).0;
                (object, Rc::new(tags))
            };
            let found = self.find(path).ok().map(with_tags);
            self.archetypes.insert(path.into(), found);
        }
        self.archetypes[path].clone()
    }
}
