//! The calls in one function, each with the tests that must go its way before it is made.

use super::expression::{Callee, Expression, Kind, Statement};
use super::print::Printer;
use super::structure::{Node, Shape, is_always, is_never, structure};
use super::symbols::{AND, OR};

/// Beyond this, further tests are left out.
const MAX_GUARDS: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Guard<'s> {
    pub text: String,
    pub must_be: bool,
    pub tested: Vec<&'s Expression>,
}

impl PartialEq for Guard<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.must_be == other.must_be && self.text == other.text
    }
}

impl Guard<'_> {
    fn rules_out_none(&self, object: &str) -> bool {
        let (joint, other_joint, relation) =
            if self.must_be { (" && ", " || ", "!=") } else { (" || ", " && ", "==") };
        let test = format!("{object} {relation} none");
        !self.text.contains(other_joint) && self.text.split(joint).any(|part| part == test)
    }
}

#[derive(Debug)]
pub(super) struct CallSite<'s> {
    pub callee: &'s Callee,
    pub receiver: Receiver,
    pub guards: Vec<Guard<'s>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Receiver {
    Itself,
    /// Another object, with its declared class if that is known.
    Other(Option<String>),
}

/// A way out of a block, and the tests inside that block which lead to it.
struct Exit<'s> {
    guards: Vec<Guard<'s>>,
    is_return: bool,
}

/// Code that the build has switched off is left out.
pub(super) fn call_sites<'s>(script: &'s [Statement], printer: Printer) -> Vec<CallSite<'s>> {
    let mut walk = Walk { printer, guards: Vec::new(), sites: Vec::new() };
    walk.block(&structure(script).block, None);
    walk.sites
}

struct Walk<'s, 'p> {
    printer: Printer<'p>,
    guards: Vec<Guard<'s>>,
    sites: Vec<CallSite<'s>>,
}

impl<'s> Walk<'s, '_> {
    fn guard(&self, test: &'s Expression, must_be: bool) -> Guard<'s> {
        Guard { text: self.printer.text(test), must_be, tested: vec![test] }
    }

    /// `switched` is the value of the `switch` whose body this is.
    fn block(&mut self, block: &[Node<'s>], switched: Option<&'s Expression>) -> Vec<Exit<'s>> {
        let outer = self.guards.len();
        let mut exits = Vec::new();
        let mut case: Option<Guard> = None;
        let mut is_reachable = true;
        for Node { shape, .. } in block {
            if let (Shape::Plain(label), Some(switched)) = (shape, switched)
                && matches!(label.kind, Kind::Case(_) | Kind::DefaultCase)
            {
                case = self.case_guard(switched, label, case.filter(|_| is_reachable));
                self.guards.truncate(outer);
                self.guards.extend(case.clone());
                is_reachable = true;
            } else if is_reachable {
                for mut exit in self.shape(shape).into_iter().take(MAX_GUARDS) {
                    is_reachable &= !exit.guards.is_empty();
                    self.guards.extend(avoiding(&exit.guards));
                    exit.guards.splice(..0, case.clone());
                    exits.push(exit);
                }
            }
        }
        self.guards.truncate(outer);
        exits
    }

    /// `fallen_from` is the case before, if it has no `break`.
    fn case_guard(
        &self,
        switched: &'s Expression,
        label: &'s Expression,
        fallen_from: Option<Guard>,
    ) -> Option<Guard<'s>> {
        let own = match label.operands.first() {
            Some(value) => format!(
                "{} == {}",
                self.printer.text(switched),
                self.printer.text_beside(value, switched)
            ),
            None => format!("{} fits no case", self.printer.text(switched)),
        };
        let text = fallen_from.map_or(own.clone(), |before| format!("{} || {own}", before.text));
        Some(Guard { text, must_be: true, tested: vec![switched] })
    }

    fn shape(&mut self, shape: &Shape<'s>) -> Vec<Exit<'s>> {
        let mut exits = match shape {
            Shape::Hidden => return Vec::new(),
            Shape::Break | Shape::Continue => {
                return vec![Exit { guards: Vec::new(), is_return: false }];
            }
            Shape::Plain(statement) => {
                self.expression(statement, &Receiver::Itself);
                let exit = Exit { guards: Vec::new(), is_return: true };
                return Vec::from_iter((statement.kind == Kind::Return).then_some(exit));
            }
            Shape::If { condition, then, otherwise } => {
                self.expression(condition, &Receiver::Itself);
                let mut exits = self.branch(condition, true, then);
                exits.extend(self.branch(condition, false, otherwise));
                return exits;
            }
            Shape::While { condition, body } | Shape::For { condition, body, .. } => {
                self.expression(condition, &Receiver::Itself);
                self.branch(condition, true, body)
            }
            Shape::DoUntil { body, .. } => self.block(body, None),
            Shape::Switch { value, body } => self.block(body, Some(value)),
            Shape::ForEach { iterator, body } => {
                let tested = Vec::from_iter(iterator.first());
                let text = format!("{} has an item", self.printer.list(&iterator[..tested.len()]));
                self.guarded(Guard { text, must_be: true, tested }, body)
            }
        };
        exits.retain(|exit| exit.is_return);
        exits
    }

    fn branch(&mut self, test: &'s Expression, outcome: bool, block: &[Node<'s>]) -> Vec<Exit<'s>> {
        match (is_always(test), is_never(test)) {
            (false, false) => self.guarded(self.guard(test, outcome), block),
            (is_always, _) if is_always == outcome => self.block(block, None),
            _ => Vec::new(),
        }
    }

    fn guarded(&mut self, guard: Guard<'s>, block: &[Node<'s>]) -> Vec<Exit<'s>> {
        self.guards.push(guard.clone());
        let mut exits = self.block(block, None);
        self.guards.pop();
        exits.truncate(MAX_GUARDS);
        for exit in &mut exits {
            exit.guards.insert(0, guard.clone());
        }
        exits
    }

    fn expression(&mut self, expression: &'s Expression, receiver: &Receiver) {
        let outer = self.guards.len();
        match (&expression.kind, &expression.operands[..]) {
            (Kind::Context | Kind::ClassContext, [owner, member]) => {
                self.expression(owner, receiver);
                let name = self.printer.text(owner);
                let is_tested = self.guards.iter().any(|guard| guard.rules_out_none(&name));
                if !is_tested && !matches!(owner.kind, Kind::Constant(_)) {
                    let text = format!("{name} != none");
                    self.guards.push(Guard { text, must_be: true, tested: vec![owner] });
                }
                let class = self.printer.symbols.class_of(owner, self.printer.function);
                self.expression(member, &Receiver::Other(class.map(String::from)));
            }
            (Kind::Call(Callee::Native(index @ (AND | OR))), [left, right]) => {
                self.expression(left, &Receiver::Itself);
                self.guards.push(self.guard(left, *index == AND));
                self.expression(right, &Receiver::Itself);
            }
            (kind, operands) => {
                for operand in operands {
                    self.expression(operand, &Receiver::Itself);
                }
                if let Kind::Call(callee) = kind
                    && !self.printer.symbols.is_operator(callee)
                {
                    let guards = self.guards.iter().take(MAX_GUARDS).cloned().collect();
                    self.sites.push(CallSite { callee, receiver: receiver.clone(), guards });
                }
            }
        }
        self.guards.truncate(outer);
    }
}

/// The tests that hold if any of the ways is taken: those that all share, and a choice among the rest.
pub(super) fn either<'s>(ways: &[&[Guard<'s>]]) -> Vec<Guard<'s>> {
    let is_shared = |guard: &&Guard| ways.iter().all(|way| way.contains(guard));
    let mut guards: Vec<_> =
        ways.iter().take(1).copied().flatten().filter(is_shared).cloned().collect();
    let rest_of =
        |way: &&[Guard<'s>]| way.iter().filter(|guard| !is_shared(guard)).cloned().collect();
    let rests: Vec<Vec<_>> = ways.iter().take(MAX_GUARDS).map(rest_of).collect();
    let has_opposite =
        |rest: &Vec<Guard>| avoiding(rest).is_some_and(|opposite| rests.contains(&vec![opposite]));
    if !rests.iter().any(|rest| rest.is_empty() || has_opposite(rest)) {
        guards.push(Guard {
            text: rests.iter().map(|rest| conjunction(rest)).collect::<Vec<_>>().join(" || "),
            must_be: true,
            tested: rests.iter().flatten().flat_map(|guard| guard.tested.clone()).collect(),
        });
    }
    guards
}

/// The one test that says that the way to an exit is not taken.
fn avoiding<'s>(way: &[Guard<'s>]) -> Option<Guard<'s>> {
    match way {
        [] => None,
        [only] => Some(Guard { must_be: !only.must_be, ..only.clone() }),
        _ => Some(Guard {
            text: conjunction(way),
            must_be: false,
            tested: way.iter().flat_map(|guard| guard.tested.clone()).collect(),
        }),
    }
}

fn conjunction(way: &[Guard]) -> String {
    let as_true =
        |guard: &Guard| format!("{}({})", if guard.must_be { "" } else { "!" }, guard.text);
    way.iter().map(as_true).collect::<Vec<_>>().join(" && ")
}
