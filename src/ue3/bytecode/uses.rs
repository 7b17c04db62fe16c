//! Where a script calls a function, touches a field or spawns a class.

use std::collections::BTreeSet;

use serde::Serialize;

use super::expression::{Callee, CastTarget, Constant, Expression, Kind, Statement};
use super::print::Printer;
use super::structure::{Node, Shape, is_always, is_never, structure};
use super::symbols::Symbols;
use crate::base::text::{ends_path, leaf, same};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum UseKind {
    Calls,
    Assigns,
    Reads,
    Spawns,
    /// Any other mention of a class or a function.
    Names,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Use {
    pub kind: UseKind,
    /// The statement or the condition that has it.
    pub text: String,
    pub switched_off: bool,
}

/// The functions that are called by name, which leaves out those with a native index.
pub fn called_names(script: &[Statement]) -> BTreeSet<String> {
    collect(script, |it| match &it.kind {
        Kind::Call(
            Callee::Virtual(name)
            | Callee::Global(name)
            | Callee::Final(name)
            | Callee::Delegate { function: name, .. },
        ) => Some(name),
        _ => None,
    })
}

/// The fields that `=` assigns to.
pub fn assigned_names(script: &[Statement]) -> BTreeSet<String> {
    collect(script, |it| {
        match &it.operands.first().filter(|_| it.kind == Kind::Assign)?.root_variable()?.kind {
            Kind::Member(path) | Kind::Default(path) => Some(path),
            _ => None,
        }
    })
}

fn collect(
    script: &[Statement],
    path_in: impl Fn(&Expression) -> Option<&String>,
) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    script.iter().for_each(|it| {
        it.expression.visit(&mut |part| names.extend(path_in(part).map(|path| leaf(path).into())))
    });
    names
}

/// `name` is bare, or the end of a path. `function` is the path of the script's own function.
pub fn uses(script: &[Statement], name: &str, function: &str, symbols: &Symbols) -> Vec<Use> {
    let mut finder = Finder { name, printer: Printer { symbols, function }, found: Vec::new() };
    finder.block(&structure(script).block, false);
    finder.found
}

struct Finder<'a> {
    name: &'a str,
    printer: Printer<'a>,
    found: Vec<Use>,
}

impl Finder<'_> {
    fn block(&mut self, block: &[Node], mut is_off: bool) {
        for Node { shape, .. } in block {
            let (heads, body, is_dead): (Vec<_>, &[_], _) = match shape {
                Shape::Plain(statement) => (vec![*statement], &[], false),
                Shape::If { condition, then: body, .. } | Shape::While { condition, body } => {
                    (vec![*condition], body, is_never(condition))
                }
                Shape::For { start, condition, step, body } => (
                    start.iter().copied().chain([*condition, *step]).collect(),
                    body,
                    is_never(condition),
                ),
                Shape::DoUntil { body, condition: head } | Shape::Switch { value: head, body } => {
                    (vec![*head], body, false)
                }
                Shape::ForEach { iterator, body } => (iterator.iter().collect(), body, false),
                Shape::Hidden | Shape::Break | Shape::Continue => continue,
            };
            heads.into_iter().for_each(|head| self.statement(head, is_off || is_dead));
            self.block(body, is_off || is_dead);
            if let Shape::If { condition, otherwise, .. } = shape {
                self.block(otherwise, is_off || is_always(condition));
            }
            is_off |= shape.always_returns();
        }
    }

    fn statement(&mut self, statement: &Expression, switched_off: bool) {
        let mut kinds = BTreeSet::new();
        self.expression(statement, UseKind::Reads, &mut kinds);
        let shown = match statement.kind {
            Kind::Return
            | Kind::Case(_)
            | Kind::JumpUnless(_)
            | Kind::Switch
            | Kind::Assert
            | Kind::GotoLabel
            | Kind::ForEach(_) => &statement.operands[..],
            _ => std::slice::from_ref(statement),
        };
        self.found.extend(kinds.into_iter().map(|kind| Use {
            kind,
            text: self.printer.list(shown),
            switched_off,
        }));
    }

    /// `role` is what the enclosing expression does with this one.
    fn expression(&self, expression: &Expression, role: UseKind, kinds: &mut BTreeSet<UseKind>) {
        let symbols = self.printer.symbols;
        let is_it = |path: &str| ends_path(path, self.name);
        kinds.extend(match &expression.kind {
            Kind::Member(path) | Kind::Default(path) | Kind::StructMember(path) if is_it(path) => {
                Some(if role == UseKind::Assigns { role } else { UseKind::Reads })
            }
            Kind::Constant(Constant::Object { path, .. }) if is_it(path) => {
                Some(if role == UseKind::Spawns { role } else { UseKind::Names })
            }
            Kind::Cast(CastTarget::Object(path) | CastTarget::Class(path)) if is_it(path) => {
                Some(UseKind::Names)
            }
            Kind::Constant(Constant::Name(name) | Constant::Function(name))
                if same(name, leaf(self.name)) =>
            {
                Some(UseKind::Names)
            }
            Kind::Call(Callee::Delegate { function, .. }) if same(function, leaf(self.name)) => {
                Some(UseKind::Calls)
            }
            // Which class's function a call by name reaches is known only when it runs.
            Kind::Call(callee) if same(&symbols.name_of(callee), leaf(self.name)) => {
                Some(UseKind::Calls)
            }
            _ => None,
        });
        for (position, operand) in expression.operands.iter().enumerate() {
            let is_last = position + 1 == expression.operands.len();
            let role = match &expression.kind {
                Kind::Assign if position == 0 => UseKind::Assigns,
                Kind::ArrayMethod(name) if position == 0 && *name != "Find" => UseKind::Assigns,
                Kind::Call(callee)
                    if symbols
                        .callable(callee)
                        .is_some_and(|it| it.out_parameters.contains(&position)) =>
                {
                    UseKind::Assigns
                }
                Kind::Call(callee) if position == 0 && same(&symbols.name_of(callee), "Spawn") => {
                    UseKind::Spawns
                }
                Kind::New if position == 3 => UseKind::Spawns,
                Kind::Length
                | Kind::StructMember(_)
                | Kind::Context
                | Kind::ClassContext
                | Kind::Element
                    if is_last =>
                {
                    role
                }
                _ => UseKind::Reads,
            };
            self.expression(operand, role, kinds);
        }
    }
}
