//! Finds what a program declares by path, by name and through inheritance.

use std::collections::HashMap;

use super::expression::Callee;
use super::program::{Program, Script, ScriptKind};
use crate::base::text::{did_you_mean, ends_path, leaf};
use crate::ue3::MAX_LINEAGE;
use crate::ue3::package::{ClassOutline, FunctionOutline, StateOutline, Types, VariableOutline};

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub outline: &'a FunctionOutline,
    pub script: Script<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct State<'a> {
    pub outline: &'a StateOutline,
    pub script: Script<'a>,
}

/// Keys are paths in lower case. A class may have ancestors in a package that is not at hand.
pub struct Declarations<'a> {
    pub program: &'a Program,
    classes: HashMap<String, &'a ClassOutline>,
    functions: HashMap<String, Function<'a>>,
    natives: HashMap<u16, Function<'a>>,
    states: HashMap<String, State<'a>>,
    variables: HashMap<String, &'a VariableOutline>,
}

impl<'a> Function<'a> {
    pub fn name(&self) -> &'a str {
        leaf(&self.outline.path)
    }
}

impl<'a> Declarations<'a> {
    pub fn of(program: &'a Program) -> Self {
        let mut declarations = Self {
            program,
            classes: HashMap::new(),
            functions: HashMap::new(),
            natives: HashMap::new(),
            states: HashMap::new(),
            variables: HashMap::new(),
        };
        for script in program.scripts() {
            declarations.add(script);
        }
        declarations
    }

    fn add(&mut self, script: Script<'a>) {
        let key = script.path().to_lowercase();
        match script.kind {
            ScriptKind::Class => {
                self.add_variables(&script.class.path, &script.class.variables);
                for outline in &script.class.structs {
                    self.add_variables(&outline.path, &outline.members);
                }
                self.classes.insert(key, script.class);
            }
            ScriptKind::State(outline) => drop(self.states.insert(key, State { outline, script })),
            ScriptKind::Function(outline) => {
                self.add_variables(&outline.path, &outline.variables);
                if outline.native_index != 0 {
                    self.natives.insert(outline.native_index, Function { outline, script });
                }
                self.functions.insert(key, Function { outline, script });
            }
        }
    }

    fn add_variables(&mut self, owner: &str, variables: &'a [VariableOutline]) {
        for variable in variables {
            self.variables.insert(key_of(owner, &variable.name), variable);
        }
    }

    pub fn class(&self, path: &str) -> Option<&'a ClassOutline> {
        self.classes.get(&path.to_lowercase()).copied()
    }

    /// `name` is bare or a path.
    pub fn class_named(&self, name: &str) -> Result<&'a ClassOutline, String> {
        let found = self.program.classes().find(|class| ends_path(&class.path, name));
        found.ok_or_else(|| {
            let known = self.program.classes().map(|class| leaf(&class.path));
            format!("there is no class {name}{}", did_you_mean(name, known))
        })
    }

    /// `name` is as in `Pawn.Died` or `Pawn.Dying.Timer`. Returns the class that it names too,
    /// which may have the function from an ancestor.
    pub fn function_named(&self, name: &str) -> Result<(&'a ClassOutline, Function<'a>), String> {
        let inherited = name.rsplit_once('.').and_then(|(class, function)| {
            let class = self.class_named(class).ok()?;
            Some((class, self.function_of(&class.path, function)?))
        });
        let declared = || {
            let script = self.program.scripts().find(|script| {
                matches!(script.kind, ScriptKind::Function(_)) && ends_path(script.path(), name)
            })?;
            Some((script.class, self.function(script.path())?))
        };
        inherited.or_else(declared).ok_or_else(|| {
            let known = self.functions().map(|function| function.script.name());
            format!("there is no function {name}{}", did_you_mean(name, known))
        })
    }

    /// In the order of their packages.
    pub fn functions(&self) -> impl Iterator<Item = Function<'a>> + use<'a> {
        self.program.scripts().filter_map(|script| match script.kind {
            ScriptKind::Function(outline) => Some(Function { outline, script }),
            ScriptKind::Class | ScriptKind::State(_) => None,
        })
    }

    /// The class's own path, and then its ancestors', the nearest first.
    pub fn ancestry<'s>(&'s self, class: &'s str) -> impl Iterator<Item = &'s str> {
        std::iter::successors(Some(class), |path| self.class(path)?.parent.as_deref())
            .take(MAX_LINEAGE)
    }

    /// `ancestor` is bare or a path.
    pub fn is_a(&self, class: &str, ancestor: &str) -> bool {
        self.ancestry(class).any(|path| ends_path(path, ancestor))
    }

    pub fn function(&self, path: &str) -> Option<Function<'a>> {
        self.functions.get(&path.to_lowercase()).copied()
    }

    /// The function of that name outside any state.
    pub fn function_of(&self, class: &str, name: &str) -> Option<Function<'a>> {
        self.ancestry(class).find_map(|path| self.functions.get(&key_of(path, name)).copied())
    }

    /// What a call reaches, if that does not depend on the object.
    pub fn final_callee(&self, callee: &Callee) -> Option<Function<'a>> {
        match callee {
            Callee::Final(path) => self.function(path),
            Callee::Native(index) => self.natives.get(index).copied(),
            Callee::Virtual(_) | Callee::Global(_) | Callee::Delegate { .. } => None,
        }
    }

    pub fn state_of(&self, class: &str, name: &str) -> Option<State<'a>> {
        self.ancestry(class).find_map(|path| self.states.get(&key_of(path, name)).copied())
    }

    pub fn auto_state(&self, class: &str) -> Option<State<'a>> {
        let mut states =
            self.ancestry(class).flat_map(|path| self.class(path)).flat_map(|class| &class.states);
        self.state_of(class, leaf(&states.find(|state| state.is_auto)?.path))
    }

    /// The state, and then those that it extends or overrides.
    pub fn state_ancestry(&self, state: State<'a>) -> impl Iterator<Item = State<'a>> {
        let parent = |state: &State<'a>| match &state.outline.parent {
            Some(path) => self.states.get(&path.to_lowercase()).copied(),
            None => self.state_of(state.script.class.parent.as_ref()?, leaf(&state.outline.path)),
        };
        std::iter::successors(Some(state), parent).take(MAX_LINEAGE)
    }

    pub fn function_in(&self, state: State<'a>, name: &str) -> Option<Function<'a>> {
        self.state_ancestry(state)
            .find_map(|state| self.functions.get(&key_of(&state.outline.path, name)).copied())
    }

    pub fn variable(&self, path: &str) -> Option<&'a VariableOutline> {
        self.variables.get(&path.to_lowercase()).copied()
    }

    pub fn member_of(&self, class: &str, name: &str) -> Option<&'a VariableOutline> {
        self.ancestry(class).find_map(|path| self.variables.get(&key_of(path, name)).copied())
    }

    pub fn struct_members(&self, path: &str) -> Vec<&'a VariableOutline> {
        self.program.struct_members(path).unwrap_or_default().0
    }

    /// Whether anything that can hold or return a value has this bare name.
    pub fn has_value_named(&self, name: &str) -> bool {
        self.variables.keys().chain(self.functions.keys()).any(|path| ends_path(path, name))
    }
}

fn key_of(owner: &str, name: &str) -> String {
    format!("{owner}.{name}").to_lowercase()
}
