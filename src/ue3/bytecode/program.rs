//! A game's script packages, with all that they declare.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::expression::{Expression, Offset, Statement};
use super::print::Printer;
use super::read::{Dialect, ScriptError, read_script, read_statement};
use super::symbols::Symbols;
use crate::base::text::same;
use crate::ue3::MAX_LINEAGE;
use crate::ue3::package::{
    ClassOutline, FunctionOutline, Package, StateOutline, StructOutline, TagValue, Types,
    VariableOutline,
};

/// The dialect is told from this many of a package's scripts.
const DIALECT_SAMPLE: usize = 200;
const STRUCT_MEMBER: u8 = 0x35;

#[derive(Debug)]
pub struct ScriptPackage {
    package: Package,
    classes: Vec<ClassOutline>,
    dialect: Dialect,
}

impl ScriptPackage {
    fn new(package: Package) -> Self {
        let classes = package.outlines();
        let scripts = classes.iter().flat_map(ClassOutline::all_functions).map(|it| &it.script);
        let sample = scripts
            .filter(|it| it.contains(&STRUCT_MEMBER))
            .take(DIALECT_SAMPLE)
            .collect::<Vec<_>>();
        let failures = |dialect| {
            sample.iter().filter(|it| read_script(it, &package, dialect).is_err()).count()
        };
        let dialect = match failures(Dialect::TwoStructFlags) {
            some @ 1.. if failures(Dialect::OneStructFlag) < some => Dialect::OneStructFlag,
            _ => Dialect::TwoStructFlags,
        };
        Self { package, classes, dialect }
    }

    pub fn read(&self, script: &[u8]) -> Result<Vec<Statement>, ScriptError> {
        read_script(script, &self.package, self.dialect)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ScriptKind<'a> {
    /// Its own script is its replication conditions.
    Class,
    State(&'a StateOutline),
    Function(&'a FunctionOutline),
}

#[derive(Clone, Copy, Debug)]
pub struct Script<'a> {
    pub package: &'a ScriptPackage,
    pub class: &'a ClassOutline,
    pub kind: ScriptKind<'a>,
}

impl<'a> Script<'a> {
    pub fn path(&self) -> &'a str {
        self.path_and_bytes().0
    }

    /// The path without its package.
    pub fn name(&self) -> &'a str {
        without_package(self.path())
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.path_and_bytes().1
    }

    /// Returns the statement, and where the next begins.
    pub fn statement_at(&self, offset: Offset) -> Result<(Statement, Offset), ScriptError> {
        read_statement(self.bytes(), offset, &self.package.package, self.package.dialect)
    }

    pub fn read(&self) -> Result<Vec<Statement>, ScriptError> {
        self.package.read(self.bytes())
    }

    fn path_and_bytes(&self) -> (&'a str, &'a [u8]) {
        match self.kind {
            ScriptKind::Class => (&self.class.path, &self.class.script),
            ScriptKind::State(state) => (&state.path, &state.script),
            ScriptKind::Function(function) => (&function.path, &function.script),
        }
    }
}

/// `Pawn.Died` of `Engine.Pawn.Died`.
pub fn without_package(path: &str) -> &str {
    path.split_once('.').map_or(path, |(_, rest)| rest)
}

#[derive(Debug, Default)]
pub struct Program {
    pub symbols: Symbols,
    packages: Vec<ScriptPackage>,
    /// From the path of a class or a struct, in lower case, to the positions of its package and class.
    positions: HashMap<String, (usize, usize)>,
}

impl Program {
    pub fn add_package(&mut self, package: Package) {
        let package = ScriptPackage::new(package);
        for (position, class) in package.classes.iter().enumerate() {
            self.symbols.add_class(class);
            let paths = class.structs.iter().map(|it| &it.path).chain([&class.path]);
            self.positions
                .extend(paths.map(|path| (path.to_lowercase(), (self.packages.len(), position))));
        }
        self.packages.push(package);
    }

    pub fn is_empty(&self) -> bool {
        self.packages.is_empty()
    }

    /// An expression of that script, as UnrealScript.
    pub fn print(&self, expression: &Expression, script: Script) -> String {
        Printer { symbols: &self.symbols, function: script.path() }.text(expression)
    }

    pub fn classes(&self) -> impl Iterator<Item = &ClassOutline> {
        self.packages.iter().flat_map(|package| &package.classes)
    }

    /// Each class, followed by its functions and states.
    pub fn scripts(&self) -> impl Iterator<Item = Script<'_>> {
        self.packages.iter().flat_map(|package| {
            package.classes.iter().flat_map(move |class| {
                let inner = class
                    .all_functions()
                    .map(ScriptKind::Function)
                    .chain(class.states.iter().map(ScriptKind::State));
                [ScriptKind::Class].into_iter().chain(inner).map(move |kind| Script {
                    package,
                    class,
                    kind,
                })
            })
        })
    }

    fn class_holding(&self, path: &str) -> Option<(&Package, &ClassOutline)> {
        let &(package, class) = self.positions.get(&path.to_lowercase())?;
        Some((&self.packages[package].package, &self.packages[package].classes[class]))
    }

    /// The class's ancestors from the root on, and then itself.
    pub fn lineage(&self, class: &str) -> Vec<(&Package, &ClassOutline)> {
        let upwards = std::iter::successors(self.class_holding(class), |(_, class)| {
            self.class_holding(class.parent.as_ref()?)
        });
        let mut lineage: Vec<_> = upwards.take(MAX_LINEAGE).collect();
        lineage.reverse();
        lineage
    }

    /// Every default that the class or an ancestor stores, with the nearest class that does.
    pub fn defaults(&self, class: &str) -> Vec<(String, TagValue, &str)> {
        let (mut declared, mut defaults) = (Vec::new(), IndexMap::new());
        for (package, class) in self.lineage(class) {
            declared.extend(&class.variables);
            for (name, value) in class
                .default_object
                .into_iter()
                .flat_map(|it| package.stored_values(it, &declared, self))
            {
                let key = name.to_lowercase();
                let inherited = defaults.get(&key).map(|(_, value, _)| value);
                defaults.insert(key, (name, overlay(inherited, value), class.path.as_str()));
            }
        }
        defaults.into_values().collect()
    }

    fn struct_at(&self, path: &str) -> Option<&StructOutline> {
        self.class_holding(path)?.1.structs.iter().find(|it| same(&it.path, path))
    }
}

impl Types for Program {
    fn struct_members(&self, path: &str) -> Option<(Vec<&VariableOutline>, bool)> {
        let upwards =
            std::iter::successors(self.struct_at(path), |it| self.struct_at(it.parent.as_ref()?));
        let lineage: Vec<_> = upwards.take(MAX_LINEAGE).collect();
        Some((lineage.iter().rev().flat_map(|it| &it.members).collect(), lineage.first()?.is_raw))
    }
}

/// A struct stores only the members that differ from the inherited value.
fn overlay(inherited: Option<&TagValue>, own: TagValue) -> TagValue {
    match (inherited, own) {
        (Some(TagValue::Members(inherited)), TagValue::Members(own)) => {
            let mut members: IndexMap<_, _> = inherited.iter().cloned().collect();
            for (name, value) in own {
                members.insert(name.clone(), overlay(members.get(&name), value));
            }
            TagValue::Members(members.into_iter().collect())
        }
        (_, own) => own,
    }
}
