//! Functions, states and classes as UnrealScript.

use std::collections::BTreeMap;

use super::conditions::conditions;
use super::expression::{Expression, Kind, Offset, Statement};
use super::print::Printer;
use super::program::{Script, ScriptKind, ScriptPackage};
use super::structure::{Node, Shape, is_always, is_never, structure};
use super::symbols::Symbols;
use crate::base::text::leaf;
use crate::ue3::package::{ClassOutline, FunctionOutline, StateOutline};

const SWITCHED_OFF: &str = " // switched off";

/// The lines hold the game's own text, so escape them for a terminal.
pub struct Listing<'a> {
    pub lines: Vec<String>,
    /// How many jumps' targets are shown as labels, because the jumps fit no shape.
    pub gotos: usize,
    package: &'a ScriptPackage,
    printer: Printer<'a>,
    /// Of the script that is being listed.
    labels: BTreeMap<Offset, Vec<String>>,
    depth: usize,
}

/// `defaults` are those of the optional parameters, in order.
pub fn signature(function: &FunctionOutline, defaults: &[Option<String>]) -> String {
    let mut defaults = defaults.iter();
    let parameters = function.parameters().map(|it| {
        let default = it
            .is_optional()
            .then(|| defaults.next()?.as_ref())
            .flatten()
            .map(|value| format!(" = {value}"));
        let [optional, out] = [(it.is_optional(), "optional "), (it.is_out(), "out ")]
            .map(|(is_set, word)| if is_set { word } else { "" });
        format!("{optional}{out}{it}{}", default.unwrap_or_default())
    });
    let parameters = parameters.collect::<Vec<_>>().join(", ");
    let result = function.result().map(|result| result.type_name() + " ").unwrap_or_default();
    let name = if function.flags.is_operator() { &function.symbol } else { leaf(&function.path) };
    format!("{} {result}{name}({parameters})", function.flags.keywords().join(" "))
}

impl<'a> Listing<'a> {
    pub fn of(script: &Script<'a>, symbols: &'a Symbols) -> Self {
        let printer = Printer { symbols, function: "" };
        let mut listing = Self {
            lines: Vec::new(),
            gotos: 0,
            package: script.package,
            printer,
            labels: BTreeMap::new(),
            depth: 0,
        };
        match script.kind {
            ScriptKind::Class => listing.class(script.class),
            ScriptKind::State(state) => listing.state(state),
            ScriptKind::Function(function) => listing.function(function),
        }
        listing
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push(if text.as_ref().is_empty() {
            String::new()
        } else {
            "    ".repeat(self.depth) + text.as_ref()
        });
    }

    /// `head`, and what `body` writes in braces.
    fn braced(&mut self, head: &str, note: &str, body: impl FnOnce(&mut Self)) {
        self.line(format!("{head} {{{note}"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    fn class(&mut self, class: &'a ClassOutline) {
        let parent = class.parent.as_ref().map(|it| format!(" extends {it}")).unwrap_or_default();
        self.line(format!(
            "class {}{parent}{};",
            leaf(&class.path),
            if class.is_abstract { " abstract" } else { "" }
        ));
        self.line("");
        class
            .constants
            .iter()
            .rev()
            .for_each(|(name, value)| self.line(format!("const {name} = {};", value.trim())));
        class.enums.iter().for_each(|(path, entries)| {
            self.line(format!("enum {} {{ {} }};", leaf(path), entries.join(", ")))
        });
        for outline in &class.structs {
            let parent = outline
                .parent
                .as_ref()
                .map(|it| format!(" extends {}", leaf(it)))
                .unwrap_or_default();
            self.braced(&format!("struct {}{parent}", leaf(&outline.path)), "", |inner| {
                outline.members.iter().for_each(|it| inner.line(format!("var {it};")))
            });
        }
        class.variables.iter().for_each(|it| self.line(format!("var {it};")));
        if class.replicated().next().is_some() {
            self.line("");
            self.braced("replication", "", |inner| inner.replication(class));
        }
        for function in &class.functions {
            self.line("");
            self.function(function);
        }
        for state in &class.states {
            self.line("");
            self.state(state);
        }
    }

    fn replication(&mut self, class: &ClassOutline) {
        for condition in
            conditions(&self.read(&class.script), class.replicated(), self.printer.symbols)
        {
            self.line(format!("if ({})", condition.text));
            self.line(format!("    {};", condition.properties.join(", ")));
        }
    }

    fn state(&mut self, state: &'a StateOutline) {
        self.braced(&format!("state {}", leaf(&state.path)), "", |inner| {
            for function in &state.functions {
                inner.function(function);
                inner.line("");
            }
            inner.printer.function = &state.path;
            let statements = inner.read(&state.script);
            inner.code(&statements);
            inner.lines.pop_if(|line| line.is_empty());
        });
    }

    fn function(&mut self, function: &'a FunctionOutline) {
        self.printer.function = &function.path;
        let statements = self.read(&function.script);
        let prologue =
            statements.iter().take(function.parameters().filter(|it| it.is_optional()).count());
        let default = |it: &Statement| {
            it.expression
                .operands
                .first()
                .filter(|_| it.expression.kind == Kind::DefaultValue)
                .map(|it| self.printer.text(it))
        };
        let head = signature(function, &prologue.map(default).collect::<Vec<_>>());
        let start = self.lines.len();
        self.braced(&head, "", |inner| {
            function
                .variables
                .iter()
                .filter(|it| !it.is_parameter() && !it.is_result())
                .for_each(|it| inner.line(format!("local {it};")));
            inner.code(&statements);
        });
        if self.lines.len() == start + 2 {
            self.lines.truncate(start);
            self.line(head + ";");
        }
    }

    /// Empty, after a comment that says why, if the script cannot be walked.
    fn read(&mut self, script: &[u8]) -> Vec<Statement> {
        self.package.read(script).unwrap_or_else(|error| {
            self.line(format!("// This script cannot be read: {error}"));
            Vec::new()
        })
    }

    fn code(&mut self, statements: &[Statement]) {
        let mut structure = structure(statements);
        self.gotos += structure.labels.len();
        self.labels.clear();
        for statement in statements {
            if let Kind::Labels(labels) = &statement.expression.kind {
                labels.iter().for_each(|(name, at)| {
                    self.labels.entry(*at).or_default().insert(0, name.clone())
                });
            }
        }
        structure
            .labels
            .iter()
            .for_each(|at| self.labels.entry(*at).or_default().push(format!("L{at}")));
        // The compiler ends every function with a return, and every state with a stop.
        if let Some(last) =
            structure.block.iter_mut().rfind(|it| !matches!(it.shape, Shape::Hidden))
            && matches!(last.shape, Shape::Plain(it) if it.kind == Kind::Stop || (it.kind == Kind::Return && it.operands[0].kind == Kind::Nothing))
        {
            last.shape = Shape::Hidden;
        }
        self.block(&structure.block, None);
    }

    /// `switched` is the value of the `switch` whose body this is.
    fn block(&mut self, block: &[Node], switched: Option<&Expression>) {
        let mut follows_return = false;
        for Node { offset, shape } in block {
            if !matches!(shape, Shape::Hidden)
                && std::mem::replace(&mut follows_return, shape.always_returns())
            {
                self.line(format!("{}, to the end of this block", SWITCHED_OFF.trim_start()));
            }
            self.labels
                .remove(offset)
                .into_iter()
                .flatten()
                .for_each(|label| self.outdented(format!("{label}:")));
            let text = |it| self.printer.text(it);
            let (head, body) = match shape {
                Shape::Hidden => continue,
                Shape::Break | Shape::Continue => {
                    self.line(if matches!(shape, Shape::Break) { "break;" } else { "continue;" });
                    continue;
                }
                Shape::Plain(statement) => {
                    self.statement(statement, switched);
                    continue;
                }
                Shape::If { .. } => {
                    self.if_chain(shape);
                    continue;
                }
                Shape::DoUntil { body, .. } => ("do".into(), body),
                Shape::While { condition, body } => (format!("while ({})", text(condition)), body),
                Shape::For { start, condition, step, body } => (
                    format!(
                        "for ({}; {}; {})",
                        start.map(text).unwrap_or_default(),
                        text(condition),
                        text(step)
                    ),
                    body,
                ),
                Shape::Switch { value, body } => (format!("switch ({})", text(value)), body),
                Shape::ForEach { iterator, body } => {
                    (format!("foreach {}", self.iterator(iterator)), body)
                }
            };
            let note = if matches!(shape, Shape::While { condition, .. } | Shape::For { condition, .. } if is_never(condition))
            {
                SWITCHED_OFF
            } else {
                ""
            };
            let switched =
                if let Shape::Switch { value, .. } = shape { Some(*value) } else { None };
            self.braced(&head, note, |inner| inner.block(body, switched));
            if let Shape::DoUntil { condition, .. } = shape {
                self.lines.pop();
                self.line(format!("}} until ({});", self.printer.text(condition)));
            }
        }
    }

    fn if_chain(&mut self, mut shape: &Shape) {
        let (mut before, mut is_dead) = ("", false);
        while let Shape::If { condition, then, otherwise } = shape {
            let note = if is_dead || is_never(condition) { SWITCHED_OFF } else { "" };
            self.braced(&format!("{before}if ({})", self.printer.text(condition)), note, |inner| {
                inner.block(then, None)
            });
            (before, is_dead) = ("} else ", is_dead || is_always(condition));
            self.lines.pop_if(|_| !otherwise.is_empty());
            match &otherwise[..] {
                [] => return,
                [only @ Node { shape: Shape::If { .. }, .. }]
                    if !self.labels.contains_key(&only.offset) =>
                {
                    shape = &only.shape
                }
                _ => {
                    return self.braced(
                        "} else",
                        if is_dead { SWITCHED_OFF } else { "" },
                        |inner| inner.block(otherwise, None),
                    );
                }
            }
        }
    }

    fn iterator(&self, iterator: &[Expression]) -> String {
        match iterator {
            [array, rest @ ..] if !rest.is_empty() => {
                format!("{}({})", self.printer.text(array), self.printer.list(rest))
            }
            call => self.printer.list(call),
        }
    }

    fn statement(&mut self, statement: &Expression, switched: Option<&Expression>) {
        let text = |it| self.printer.text(it);
        let line = match (&statement.kind, &statement.operands[..]) {
            (Kind::Case(_), [value]) => {
                return self.outdented(format!(
                    "case {}:",
                    self.printer.text_beside(value, switched.unwrap_or(value))
                ));
            }
            (Kind::DefaultCase, _) => return self.outdented("default:".into()),
            (Kind::Return, [value]) => format!("return {}", text(value)).trim_end().into(),
            (Kind::Jump(to), _) => format!("goto L{to}"),
            (Kind::JumpUnless(to), [condition]) if is_never(condition) => {
                return self.line(format!(
                    "if (!({})) goto L{to};{SWITCHED_OFF} up to there",
                    text(condition)
                ));
            }
            (Kind::JumpUnless(to), [condition]) => {
                format!("if (!({})) goto L{to}", text(condition))
            }
            (Kind::ForEach(end), iterator) => {
                format!("foreach {} up to L{end}", self.iterator(iterator))
            }
            (Kind::NextIteration, _) => "next iteration".into(),
            (Kind::Switch, [value]) => format!("switch ({})", text(value)),
            (Kind::Assert, [condition]) => format!("assert({})", text(condition)),
            (Kind::GotoLabel, [label]) => format!("goto {}", text(label)),
            (Kind::Stop, _) => "stop".into(),
            _ => text(statement),
        };
        self.line(line + ";");
    }

    fn outdented(&mut self, text: String) {
        self.lines.push("    ".repeat(self.depth.saturating_sub(1)) + &text);
    }
}
