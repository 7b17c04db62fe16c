//! What a script refers to by number or by path, and a listing shows by name.

use std::collections::{HashMap, HashSet};

use super::expression::Callee;
use crate::base::text::{leaf, same};
use crate::ue3::MAX_LINEAGE;
use crate::ue3::package::{ClassOutline, FunctionOutline, VariableKind, VariableOutline};

pub(super) const NOT: u16 = 129;
pub(super) const AND: u16 = 130;
pub(super) const OR: u16 = 132;
pub(super) const EQUALITY_PRECEDENCE: u8 = 24;

/// The operators of replication conditions, which were the same at versions 391 and 512. They
/// serve where Core is not at hand.
const KNOWN_OPERATORS: [(u16, &str, Notation); 9] = [
    (NOT, "!", Notation::Prefix),
    (AND, "&&", Notation::Infix(30)),
    (OR, "||", Notation::Infix(32)),
    (114, "==", Notation::Infix(EQUALITY_PRECEDENCE)),
    (154, "==", Notation::Infix(EQUALITY_PRECEDENCE)),
    (242, "==", Notation::Infix(EQUALITY_PRECEDENCE)),
    (119, "!=", Notation::Infix(EQUALITY_PRECEDENCE)),
    (155, "!=", Notation::Infix(EQUALITY_PRECEDENCE)),
    (243, "!=", Notation::Infix(EQUALITY_PRECEDENCE)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    Function,
    Prefix,
    Postfix,
    /// With its precedence. Lower binds tighter.
    Infix(u8),
}

#[derive(Clone, Debug)]
pub(super) struct Callable {
    /// A function's name, or an operator's symbol.
    pub symbol: String,
    pub notation: Notation,
    /// The positions of the arguments that it changes.
    pub out_parameters: Vec<usize>,
}

/// Paths are in lower case.
#[derive(Debug)]
pub struct Symbols {
    natives: HashMap<u16, Callable>,
    /// Operators, and functions that change an argument. A call by name finds the latter by that.
    by_path_or_name: HashMap<String, Callable>,
    functions: HashSet<String>,
    parents: HashMap<String, String>,
    /// From a variable's path to its enum's.
    enum_variables: HashMap<String, String>,
    enums: HashMap<String, Vec<String>>,
}

impl Default for Symbols {
    fn default() -> Self {
        let known = KNOWN_OPERATORS.map(|(index, symbol, notation)| {
            (index, Callable { symbol: symbol.into(), notation, out_parameters: Vec::new() })
        });
        Self {
            natives: known.into(),
            by_path_or_name: HashMap::new(),
            functions: HashSet::new(),
            parents: HashMap::new(),
            enum_variables: HashMap::new(),
            enums: HashMap::new(),
        }
    }
}

impl Symbols {
    pub fn add_class(&mut self, class: &ClassOutline) {
        self.enums.extend(
            class.enums.iter().map(|(path, entries)| (path.to_lowercase(), entries.clone())),
        );
        self.functions.extend(class.functions.iter().map(|it| it.path.to_lowercase()));
        self.parents
            .extend(class.parent.as_ref().map(|it| (class.path.to_lowercase(), it.to_lowercase())));
        self.add_variables(&class.path, &class.variables);
        class.structs.iter().for_each(|it| self.add_variables(&it.path, &it.members));
        for function in class.all_functions() {
            self.add_variables(&function.path, &function.variables);
            if function.native_index != 0 {
                self.natives.insert(function.native_index, callable(function));
            } else if function.flags.is_operator()
                || function.parameters().any(VariableOutline::is_out)
            {
                for key in [&function.path, leaf(&function.path)] {
                    self.by_path_or_name.insert(key.to_lowercase(), callable(function));
                }
            }
        }
    }

    fn add_variables(&mut self, owner: &str, variables: &[VariableOutline]) {
        for variable in variables {
            if let VariableKind::Enum(path) = variable.element.as_ref().unwrap_or(&variable.kind) {
                self.enum_variables.insert(
                    format!("{owner}.{}", variable.name).to_lowercase(),
                    path.to_lowercase(),
                );
            }
        }
    }

    /// `None` for a native index that is not known, and for an ordinary function.
    pub(super) fn callable(&self, callee: &Callee) -> Option<&Callable> {
        match callee {
            Callee::Native(index) => self.natives.get(index),
            Callee::Final(key) | Callee::Virtual(key) | Callee::Global(key) => {
                self.by_path_or_name.get(&key.to_lowercase())
            }
        }
    }

    pub(super) fn name_of(&self, callee: &Callee) -> String {
        match callee {
            Callee::Native(index) => self
                .natives
                .get(index)
                .map_or_else(|| format!("native_{index}"), |it| it.symbol.clone()),
            Callee::Final(name) | Callee::Virtual(name) | Callee::Global(name) => leaf(name).into(),
        }
    }

    /// What must stand before a call of `callee` in the script at `caller`, for the name alone not
    /// to mean another function.
    pub(super) fn scope_of(&self, callee: &str, caller: &str) -> String {
        let class_of = |path: &str| path.splitn(3, '.').take(2).collect::<Vec<_>>().join(".");
        let (name, class, callee_class) =
            (leaf(callee).to_lowercase(), class_of(caller).to_lowercase(), class_of(callee));
        let lineage =
            std::iter::successors(Some(&class), |it| self.parents.get(*it)).take(MAX_LINEAGE);
        let overriding: Vec<_> = lineage
            .take_while(|it| !same(it, &callee_class))
            .filter(|it| self.functions.contains(&format!("{it}.{name}")))
            .collect();
        if overriding.iter().any(|it| **it != class) {
            format!("super({}).", leaf(&callee_class))
        } else if !overriding.is_empty() || (same(&name, leaf(caller)) && !same(callee, caller)) {
            "super.".into()
        } else {
            String::new()
        }
    }

    /// The entries of the variable's enum, if it has one.
    pub(super) fn entries_of(&self, variable: &str) -> Option<&[String]> {
        Some(self.enums.get(self.enum_variables.get(&variable.to_lowercase())?)?)
    }
}

fn callable(function: &FunctionOutline) -> Callable {
    let notation = match function.precedence {
        _ if !function.flags.is_operator() => Notation::Function,
        _ if function.flags.is_prefix_operator() => Notation::Prefix,
        0 => Notation::Postfix,
        precedence => Notation::Infix(precedence),
    };
    let out_parameters = function
        .parameters()
        .enumerate()
        .filter(|(_, it)| it.is_out())
        .map(|(position, _)| position)
        .collect();
    Callable { symbol: function.symbol.clone(), notation, out_parameters }
}
