//! Settles from the game's files whether a package takes as many indexes as it has exports, or as
//! it has net objects.
//!
//! One published index is of a class in the last package, under an unknown USES order. So it is
//! that class's position, plus the counts of the first packages and of some of the others.

use super::profile::{Profile, RetailNumber};
use crate::base::text::{list, same};
use crate::ue3::schema::{Description, PackageEntry};

/// Every subset of this many packages is tried. The retail game has eleven.
const MAX_OTHERS: usize = 16;

#[derive(Debug)]
pub struct IndexWorking {
    pub class: String,
    pub index: u32,
    /// A sum that gives the index, in words, under each rule.
    pub by_exports: Option<String>,
    pub by_net_objects: Option<String>,
}

impl IndexWorking {
    /// Returns `None` unless the game is the build that the index was published for.
    pub fn of(profile: &Profile, game: &Description) -> Option<Self> {
        let is_retail = profile.retail.iter().any(|number| {
            matches!(number, RetailNumber::PackageId { package, is } if game.package_with_id(package, is).is_some())
        });
        let (class, index) =
            profile.retail.iter().filter(|_| is_retail).find_map(|number| match number {
                RetailNumber::Aside(inner)
                    if let RetailNumber::OpeningIndex { class, is } = &**inner =>
                {
                    Some((class, *is))
                }
                _ => None,
            })?;
        let (path, entry) = game.class(class)?;
        let position = if profile.numbering.open_with_default_object {
            entry.default_object?
        } else {
            entry.export
        };
        let others = game
            .packages
            .iter()
            .filter(|it| !path.split('.').next().is_some_and(|home| same(home, &it.name)));
        let (first, others): (Vec<_>, Vec<_>) = others
            .partition(|it| profile.install.first_packages.iter().any(|name| same(name, &it.name)));
        let sum_by = |count: fn(&PackageEntry) -> u32| {
            let subset = |bits: u32| {
                first.iter().chain(
                    others
                        .iter()
                        .zip(0..)
                        .filter(move |(_, at)| bits >> at & 1 == 1)
                        .map(|it| it.0),
                )
            };
            let total = |bits| {
                subset(bits).map(|it| u64::from(count(it))).sum::<u64>() + u64::from(position)
            };
            let bits = (0..1 << others.len()).find(|&bits| total(bits) == u64::from(index))?;
            let terms = subset(bits).map(|it| format!("{} {}", it.name, count(it)));
            Some(format!("{index} = position {position} + {}", list(terms).replace(", ", " + ")))
        };
        (others.len() <= MAX_OTHERS).then(|| Self {
            class: class.clone(),
            index,
            by_exports: sum_by(|it| it.exports),
            by_net_objects: sum_by(|it| it.net_objects),
        })
    }

    /// The value for `indexes_by_net_objects`, if exactly one rule gives the index.
    pub fn settled(&self) -> Option<bool> {
        (self.by_exports.is_some() != self.by_net_objects.is_some())
            .then_some(self.by_net_objects.is_some())
    }
}
