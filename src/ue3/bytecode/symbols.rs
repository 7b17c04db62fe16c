//! What a script refers to by number or by path, and a listing shows by name.

use std::collections::HashMap;

use super::expression::Callee;
use crate::base::text::leaf;
use crate::ue3::package::{ClassOutline, FunctionOutline, VariableKind, VariableOutline};

pub(super) const NOT: u16 = 129;
pub(super) const AND: u16 = 130;
pub(super) const EQUALITY_PRECEDENCE: u8 = 24;

/// The operators of replication conditions, which were the same at versions 391 and 512. They
/// serve where Core is not at hand.
const KNOWN_OPERATORS: [(u16, &str, Notation); 9] = [
    (NOT, "!", Notation::Prefix),
    (AND, "&&", Notation::Infix(30)),
    (132, "||", Notation::Infix(32)),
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
    by_path: HashMap<String, Callable>,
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
            by_path: HashMap::new(),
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
        self.add_variables(&class.path, &class.variables);
        class.structs.iter().for_each(|it| self.add_variables(&it.path, &it.members));
        for function in class.all_functions() {
            self.add_variables(&function.path, &function.variables);
            if function.native_index != 0 {
                self.natives.insert(function.native_index, callable(function));
            } else if function.flags.is_operator()
                || function.parameters().any(VariableOutline::is_out)
            {
                self.by_path.insert(function.path.to_lowercase(), callable(function));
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
            Callee::Final(path) => self.by_path.get(&path.to_lowercase()),
            Callee::Virtual(_) | Callee::Global(_) => None,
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
