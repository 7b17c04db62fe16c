//! Holds the import against the numbers that the retail game is reported to have.

use std::fmt::Debug;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::report::Report;
use crate::base::Vec3;
use crate::base::text::{leaf, list, same, some_of};
use crate::mirror::BoundMode;
use crate::settings::IndexWorking;
use crate::settings::profile::{ActorKind, Profile, RetailNumber};
use crate::ue3::schema::{
    Catalog, Class, ClassEntry, Description, Literal, PackageEntry, PackageMap, SchemaError,
};
use crate::ue3::wire::{BitWriter, Coding, ObjectIndex, Reference, Value, bounded_width};

/// The reported place has three decimals.
const NEAR_ENOUGH: f32 = 0.01;

pub fn map_of(number: &RetailNumber) -> Option<&str> {
    match number {
        RetailNumber::Starts { map, .. } => Some(Description::map_name(map)),
        RetailNumber::Aside(inner) => map_of(inner),
        _ => None,
    }
}

pub fn show_index_rule(profile: &Profile, game: &Description, report: &mut Report) {
    let Some(working) = IndexWorking::of(profile, game) else { return };
    report.section(format!(
        "What a package counts, by the published index {} of {}",
        working.index, working.class
    ));
    for (label, sum) in [("exports", &working.by_exports), ("net objects", &working.by_net_objects)]
    {
        report.row(label, sum.as_deref().unwrap_or("no choice of packages gives that index"));
    }
    let in_use = profile.numbering.indexes_by_net_objects;
    match working.settled() {
        None => report.row("open", format!("this settles nothing, so indexes_by_net_objects stays {in_use}; `serve --probe` tries both")),
        Some(rule) if rule == in_use => report.row("settled", format!("furyd uses indexes_by_net_objects: {rule}")),
        Some(rule) => report.row("DIFFERS", format!("your profile overrules this. Write (numbering: (indexes_by_net_objects: {rule})), or leave the key out")),
    }
}

pub fn check(profile: &Profile, game: Description, mode: Option<&BoundMode>, report: &mut Report) {
    let catalog = profile.catalog(game);
    let import = Import { profile, map: profile.package_map(catalog.clone()), catalog, mode };
    report.section("The retail game's numbers");
    let (mut differences, mut ids) = (0, Vec::new());
    for number in &profile.retail {
        let Comparison { what, expected, found } = import.compare(number);
        let is_same = found.as_ref().is_ok_and(|found| *found == expected);
        let is_aside = matches!(number, RetailNumber::Aside(_));
        differences += usize::from(!is_same && !is_aside);
        if let (RetailNumber::PackageId { package, .. }, Ok(_)) = (number, &found) {
            ids.push((package, is_same));
        }
        let label = if is_aside { "aside" } else { "DIFFERS" };
        match found {
            _ if is_same => report.row("same", format!("{what}: {expected}")),
            Ok(found) => report.row(label, format!("{what}: {found}; retail has {expected}")),
            Err(error) => {
                report.row(label, format!("{what}: unknown; retail has {expected}\n{error}"))
            }
        }
    }
    let others: Vec<_> = ids.iter().filter(|(_, is_same)| !is_same).map(|it| it.0).collect();
    if differences == 0 {
        report.row(
            "verdict",
            "the import reproduces every number that it must. Those marked aside prove nothing",
        );
    } else if ids.is_empty() {
        report.row("verdict", "no package id could be compared, so the cause is unknown");
    } else if !others.is_empty() {
        let diagnosis = format!(
            "another build: the id of {} is not the reported one, so other numbers may differ \
             too, and they can neither confirm nor fault the reader",
            list(others)
        );
        report.row("verdict", diagnosis);
    } else {
        let diagnosis = format!(
            "the reader is wrong, most likely: the id of {} is the reported one, yet {differences} \
             number(s) differ.\nA build that changed only other packages, or your own profile, \
             would look the same. docs/game-files.md says what to mend.",
            list(ids.iter().map(|it| it.0))
        );
        report.fail("verdict", diagnosis, "the import does not reproduce the retail numbers");
    }
}

struct Comparison {
    what: String,
    expected: String,
    found: Result<String>,
}

fn compared<T: Debug>(what: String, expected: T, find: impl FnOnce() -> Result<T>) -> Comparison {
    let shown = |value: T| format!("{value:?}").replace('"', "");
    Comparison { what, expected: shown(expected), found: find().map(shown) }
}

struct Import<'a> {
    profile: &'a Profile,
    catalog: Arc<Catalog>,
    map: Result<PackageMap, SchemaError>,
    mode: Option<&'a BoundMode>,
}

impl Import<'_> {
    fn compare(&self, number: &RetailNumber) -> Comparison {
        use RetailNumber::*;
        match number {
            PackageId { package, is } => {
                compared(format!("id of {package}"), is.to_uppercase(), || {
                    Ok(self.package(package)?.id.to_uppercase())
                })
            }
            Version { package, is } => compared(format!("version of {package}"), *is, || {
                self.package(package).map(|it| (it.version, it.licensee))
            }),
            PackagesUsed { is } => {
                compared("packages in use".into(), *is, || Ok(self.map()?.packages().len()))
            }
            Indexes { package, is } => compared(format!("indexes of {package}"), *is, || {
                Ok(self.map()?.indexes_taken(self.package(package)?))
            }),
            DefaultObject { class, is } => self.default_object(class, *is),
            OpeningIndex { class, is } => {
                compared(format!("index that opens {class}"), *is, || {
                    Ok(self.map()?.opening_index(class)?.0)
                })
            }
            Handle { class, field, is, bits } => {
                let shown = |handle: u16, width: Option<u32>| {
                    width.map_or(handle.to_string(), |width| format!("{handle} in {width} bits"))
                };
                compared(format!("handle of {class}.{field}"), shown(*is, *bits), || {
                    let class = self.catalog.class(class)?;
                    let property = class.property(field).map(|it| it.0);
                    let handle = property.or(class.function(field).map(|it| it.0));
                    let handle = handle.with_context(|| class.describe_missing(field))?.0;
                    Ok(shown(
                        handle,
                        bits.map(|_| bounded_width(handle.into(), class.handle_bound)),
                    ))
                })
            }
            Abstract { class } => compared(format!("{class} is abstract"), true, || {
                Ok(self.catalog.entry(class)?.1.is_abstract)
            }),
            OpeningBits { class, fields, is } => {
                compared(format!("bits that open {class} with {}", list(fields)), *is, || {
                    self.opening_bits(&*self.catalog.class(class)?, fields)
                })
            }
            Starts { map, is, one_at } => self.starts(map, *is, *one_at),
            AllHandles { is } => compared("handles of the four actors".into(), *is, || {
                let mode = self.mode.context("they could not be bound")?;
                Ok(ActorKind::ALL.iter().map(|&kind| mode.class(kind).fields.len()).sum())
            }),
            InitialRotations { is } => self.initial_rotations(*is),
            Aside(inner) => self.compare(inner),
        }
    }

    fn initial_rotations(&self, count: usize) -> Comparison {
        let flag = &self.profile.numbering.initial_rotation;
        let sets_it = |entry: &ClassEntry| {
            entry
                .defaults
                .iter()
                .any(|(name, value)| same(name, flag) && *value == Literal::Bool(true))
        };
        let classes = self.catalog.description.classes.iter().filter(|(_, entry)| sets_it(entry));
        let names: Vec<_> = classes.map(|(path, _)| leaf(path)).collect();
        compared(
            format!("classes that set {flag} ({})", some_of(&names)),
            count,
            || Ok(names.len()),
        )
    }

    fn map(&self) -> Result<&PackageMap> {
        Ok(self.map.as_ref().map_err(Clone::clone)?)
    }

    fn package(&self, name: &str) -> Result<&PackageEntry> {
        self.catalog.description.package(name).context("the package is missing or unreadable")
    }

    /// The reported position may be the class's own, which the profile has a switch for.
    fn default_object(&self, class: &str, expected: u32) -> Comparison {
        let by_object = self.profile.numbering.open_with_default_object;
        let what = format!("export of {}{class}", if by_object { "the default " } else { "" });
        compared(what, expected.to_string(), || {
            let entry = self.catalog.entry(class)?.1;
            let object = entry.default_object.context("it has no default object")?;
            Ok(match by_object {
                true if entry.export == expected => {
                    format!("{object}, but the class fits: try open_with_default_object: false")
                }
                true => object.to_string(),
                false => entry.export.to_string(),
            })
        })
    }

    fn starts(&self, map: &str, count: usize, Vec3 { x, y, z }: Vec3) -> Comparison {
        let shown = |count: usize, there: &str| format!("{count}, {there} at ({x}, {y}, {z})");
        compared(format!("starts of {map}"), shown(count, "one"), || {
            let found = self.catalog.description.map(map);
            let starts = &found.context("the map is missing or unreadable")?.1.starts;
            let is_there =
                starts.iter().any(|it| (it.at - Vec3::new(x, y, z)).length() < NEAR_ENOUGH);
            Ok(shown(starts.len(), if is_there { "one" } else { "none" }))
        })
    }

    fn opening_bits(&self, class: &Class, fields: &[String]) -> Result<usize> {
        let (wire, mut out) = (&self.profile.wire, BitWriter::default());
        Reference::Static(ObjectIndex(1)).write(wire, &mut out);
        Coding::Vector.write(&Value::Zero, wire, &mut out);
        if class.opens_with_rotation {
            Coding::Rotator.write(&Value::Zero, wire, &mut out);
        }
        for name in fields {
            let (handle, property) =
                class.property(name).with_context(|| class.describe_missing(name))?;
            class.write_handle(handle, &mut out);
            property.coding.write(&Value::Zero, wire, &mut out);
        }
        Ok(out.len())
    }
}
