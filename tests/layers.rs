//! Imports point up the list of layers in `src/lib.rs`, and no two files import each other.

// A helper that panics fails its test.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, ItemUse, UseTree};
use walkdir::WalkDir;

/// The segments after `crate`.
type ModulePath = Vec<String>;

/// One source file.
#[derive(Default)]
struct Module {
    path: ModulePath,
    /// Every path into the crate that it names.
    imports: BTreeSet<ModulePath>,
    /// By name, what its `use` items stand for.
    names: BTreeMap<String, ModulePath>,
    children: Vec<String>,
    /// The modules inside the file, such as `tests`, that the visitor is in.
    inline: Vec<String>,
}

impl Module {
    fn read(path: ModulePath, text: &str) -> Self {
        let file = syn::parse_file(text).unwrap();
        let children = file.items.iter().filter_map(|item| match item {
            Item::Mod(child) => Some(child.ident.to_string()),
            _ => None,
        });
        let mut module = Self { path, children: children.collect(), ..Self::default() };
        module.visit_file(&file);
        module
    }

    /// Returns `None` for a path that leaves the crate or starts at an imported name.
    fn absolute(&self, segments: &[String]) -> Option<ModulePath> {
        let here = [&self.path[..], &self.inline].concat();
        let supers = segments.iter().take_while(|it| *it == "super").count();
        match segments[0].as_str() {
            "crate" => Some(segments[1..].to_vec()),
            "super" => Some([&here[..here.len() - supers], &segments[supers..]].concat()),
            _ => self.children.contains(&segments[0]).then(|| [&here, segments].concat()),
        }
    }

    fn add_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |ident: &syn::Ident| [prefix, &[ident.to_string()]].concat();
        let (segments, name) = match tree {
            UseTree::Path(path) => return self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.add_tree(prefix, it));
            }
            UseTree::Name(it) => (with(&it.ident), it.ident.to_string()),
            UseTree::Rename(it) => (with(&it.ident), it.rename.to_string()),
            UseTree::Glob(_) => (prefix.to_vec(), "*".into()),
        };
        if let Some(path) = self.absolute(&segments) {
            self.imports.insert(path.clone());
            self.names.insert(name, path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.inline.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.inline.pop();
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Vec<_> = path.segments.iter().map(|it| it.ident.to_string()).collect();
        if segments.len() > 1 {
            self.imports.extend(self.absolute(&segments));
        }
        visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<ModulePath, Module>);

impl Crate {
    /// Each file is given by its path below `src`, with its text.
    fn of<'a>(files: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Self {
        let modules = files.into_iter().map(|(file, text)| {
            let mut path: ModulePath =
                file.with_extension("").iter().map(|it| it.display().to_string()).collect();
            path.pop_if(|last| last == "mod" || last == "lib");
            (path.clone(), Module::read(path, text))
        });
        Self(modules.collect())
    }

    /// The file that declares `path`, past any re-exports.
    fn home(&self, path: &[String]) -> &Module {
        let module = (0..=path.len()).rev().find_map(|length| self.0.get(&path[..length])).unwrap();
        let imported = path.get(module.path.len()).and_then(|name| module.names.get(name));
        imported.filter(|it| *it != path).map_or(module, |it| self.home(it))
    }

    fn violations(&self) -> Vec<String> {
        let imports = self
            .0
            .values()
            .flat_map(|from| from.imports.iter().map(move |to| (&from.path, &self.home(to).path)));
        let imports: BTreeSet<_> = imports.filter(|(from, to)| from != to).collect();
        let layers = &self.0[&vec![]].children;
        let layer = |path: &ModulePath| {
            layers.iter().position(|it| path.first() == Some(it)).unwrap_or(usize::MAX)
        };
        let violations = imports.iter().filter_map(|&(from, to)| {
            let is_circle = from < to && imports.contains(&(to, from));
            let fault = (layer(to) > layer(from))
                .then_some("imports the later")
                .or(is_circle.then_some("is in a circle with"))?;
            Some(format!("{} {fault} {}", from.join("::"), to.join("::")))
        });
        violations.collect()
    }
}

#[test]
fn imports_point_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .map(|path| (std::fs::read_to_string(&path).unwrap(), path))
        .collect();
    let all =
        Crate::of(files.iter().map(|(text, path)| (path.strip_prefix(&root).unwrap(), &**text)));
    assert_eq!(all.violations(), [""; 0]);
}

#[test]
fn both_faults_are_found_behind_re_exports_and_in_expressions() {
    let files = [
        ("lib.rs", "mod low; mod high;"),
        ("low.rs", "fn f() { crate::high::A::new(); }"),
        ("high/mod.rs", "mod a; mod b; pub use a::A; pub use b::B;"),
        ("high/a.rs", "use super::B; pub struct A;"),
        ("high/b.rs", "use crate::{high::A}; pub struct B;"),
    ];
    assert_eq!(
        Crate::of(files.map(|(path, text)| (Path::new(path), text))).violations(),
        ["high::a is in a circle with high::b", "low imports the later high::a"]
    );
}
