//! What a script refers to by number or by path, and a listing shows by name.

use std::collections::{HashMap, HashSet};

use super::expression::{Callee, CastTarget, Constant, Expression, Kind};
use crate::base::text::{leaf, same, strip_suffix};
use crate::ue3::MAX_LINEAGE;
use crate::ue3::package::{ClassOutline, FunctionOutline, VariableKind, VariableOutline};

pub const NOT: u16 = 129;
pub const AND: u16 = 130;
pub const OR: u16 = 132;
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
    /// From the path of a variable that holds an object, or of a function that returns one, to that object's class.
    object_classes: HashMap<String, String>,
    /// By class: each constant's name, and its value as the source wrote it.
    constants: HashMap<String, Vec<(String, String)>>,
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
            object_classes: HashMap::new(),
            constants: HashMap::new(),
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
        self.constants.insert(class.path.to_lowercase(), class.constants.clone());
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
            let own_path = || format!("{owner}.{}", variable.name).to_lowercase();
            match variable.base_kind() {
                VariableKind::Enum(path) => {
                    drop(self.enum_variables.insert(own_path(), path.to_lowercase()))
                }
                VariableKind::Object(class) | VariableKind::Class(class) => {
                    let key = if variable.is_result() { owner.to_lowercase() } else { own_path() };
                    self.object_classes.insert(key, class.clone());
                }
                _ => {}
            }
        }
    }

    pub(super) fn is_operator(&self, callee: &Callee) -> bool {
        self.callable(callee).is_some_and(|callable| callable.notation != Notation::Function)
    }

    /// `None` for a native index that is not known, and for an ordinary function.
    pub(super) fn callable(&self, callee: &Callee) -> Option<&Callable> {
        match callee {
            Callee::Native(index) => self.natives.get(index),
            Callee::Final(key)
            | Callee::Virtual(key)
            | Callee::Global(key)
            | Callee::Delegate { function: key, .. } => {
                self.by_path_or_name.get(&key.to_lowercase())
            }
        }
    }

    pub fn name_of(&self, callee: &Callee) -> String {
        match callee {
            Callee::Native(index) => self
                .natives
                .get(index)
                .map_or_else(|| format!("native_{index}"), |it| it.symbol.clone()),
            Callee::Final(name) | Callee::Virtual(name) | Callee::Global(name) => leaf(name).into(),
            // The variable that a delegate's declaration brings with it is named `__OnClick__Delegate`.
            Callee::Delegate { variable, function, .. } => {
                let is_implied =
                    variable.is_empty() || strip_suffix(variable, "__Delegate").is_some();
                if is_implied { function.clone() } else { leaf(variable).into() }
            }
        }
    }

    /// What must stand before a call of `callee` in the script at `caller`, for the name alone not
    /// to mean another function.
    pub(super) fn scope_of(&self, callee: &str, caller: &str) -> String {
        let name = leaf(callee).to_lowercase();
        let class = class_around(caller);
        let callee_class = class_around(callee);
        let overriding: Vec<_> = self
            .lineage(class)
            .take_while(|ancestor| !same(ancestor, callee_class))
            .filter(|ancestor| self.functions.contains(&format!("{ancestor}.{name}")))
            .collect();
        if overriding.iter().any(|ancestor| !same(ancestor, class)) {
            format!("super({}).", leaf(callee_class))
        } else if !overriding.is_empty() || (same(&name, leaf(caller)) && !same(callee, caller)) {
            "super.".into()
        } else {
            String::new()
        }
    }

    /// In lower case, the class itself first.
    fn lineage(&self, class: &str) -> impl Iterator<Item = String> {
        let parent = |class: &String| self.parents.get(class).cloned();
        std::iter::successors(Some(class.to_lowercase()), parent).take(MAX_LINEAGE)
    }

    /// The declared class of the object that an expression yields. `scope` is the path of its script or class.
    pub(super) fn class_of<'a>(
        &'a self,
        expression: &'a Expression,
        scope: &'a str,
    ) -> Option<&'a str> {
        let declared =
            |path: &str| self.object_classes.get(&path.to_lowercase()).map(String::as_str);
        match (&expression.kind, &expression.operands[..]) {
            (
                Kind::Local(path)
                | Kind::Member(path)
                | Kind::Default(path)
                | Kind::StructMember(path),
                _,
            ) => declared(path),
            (Kind::Cast(CastTarget::Object(class) | CastTarget::Class(class)), _) => Some(class),
            (Kind::Constant(Constant::Object { class, path }), _) if same(class, "Class") => {
                Some(path)
            }
            (Kind::Constant(Constant::Itself), _) => Some(class_around(scope)),
            (Kind::Element, [_, array]) => self.class_of(array, scope),
            (Kind::Context | Kind::ClassContext, [owner, member]) => {
                self.class_of(member, self.class_of(owner, scope).unwrap_or(""))
            }
            (Kind::Call(Callee::Final(path)), _) => declared(path),
            (Kind::Call(Callee::Virtual(name) | Callee::Global(name)), _) => self
                .lineage(class_around(scope))
                .find_map(|class| declared(&format!("{class}.{name}"))),
            _ => None,
        }
    }

    /// The name of the class's constant that has this value, if just one has.
    pub(super) fn constant_named(&self, class: &str, value: &Constant) -> Option<&str> {
        let has_value = |source: &str| match value {
            Constant::Text(text) => source.trim_matches('"') == text,
            Constant::Name(name) => same(source.trim_matches('\''), name),
            Constant::Bool(value) => same(source, &value.to_string()),
            Constant::Byte(number) => source.parse() == Ok(*number),
            Constant::Int(number) => source.parse() == Ok(*number),
            Constant::Float(number) => source.trim_end_matches('f').parse() == Ok(*number),
            _ => false,
        };
        let constants =
            self.lineage(class).filter_map(|class| self.constants.get(&class)).flatten();
        let mut fitting = constants.filter(|(_, source)| has_value(source.trim()));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(name, _)| name.as_str())
    }

    /// Empty for an enum that is not at hand.
    pub fn entries(&self, enum_path: &str) -> &[String] {
        self.enums.get(&enum_path.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub fn entry_at(&self, enum_path: &str, number: i32) -> Option<&str> {
        Some(self.entries(enum_path).get(usize::try_from(number).ok()?)?)
    }

    pub fn number_of_entry(&self, enum_path: &str, entry: &str) -> Option<i32> {
        Some(self.entries(enum_path).iter().position(|known| same(known, entry))? as i32)
    }

    /// The entries of the variable's enum, if it has one.
    pub(super) fn entries_of(&self, variable: &str) -> Option<&[String]> {
        Some(self.enums.get(self.enum_variables.get(&variable.to_lowercase())?)?)
    }
}

/// `Engine.Pawn` of `Engine.Pawn.Dying.Timer`.
fn class_around(path: &str) -> &str {
    path.match_indices('.').nth(1).map_or(path, |(end, _)| &path[..end])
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
