//! Puts a script's jumps back into the shapes that they were compiled from.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::expression::{Callee, Constant, Expression, Kind, Offset, Statement};
use super::symbols::{AND, NOT, OR};

/// Deeper blocks stay jumps. Each `else if` counts as a level.
const MAX_DEPTH: usize = 200;
/// How far the last `break` of a `switch` is looked for.
const MAX_DEFAULT_CASE: usize = 256;

#[derive(Debug)]
pub(super) struct Node<'a> {
    pub offset: Offset,
    pub shape: Shape<'a>,
}

pub(super) type Block<'a> = Vec<Node<'a>>;

#[derive(Debug)]
pub(super) enum Shape<'a> {
    /// Any statement that is printed as it is, a jump that fits no shape included.
    Plain(&'a Expression),
    /// A statement that a shape has taken in. A label may still stand there.
    Hidden,
    Break,
    Continue,
    If {
        condition: &'a Expression,
        then: Block<'a>,
        otherwise: Block<'a>,
    },
    While {
        condition: &'a Expression,
        body: Block<'a>,
    },
    For {
        start: Option<&'a Expression>,
        condition: &'a Expression,
        step: &'a Expression,
        body: Block<'a>,
    },
    DoUntil {
        body: Block<'a>,
        condition: &'a Expression,
    },
    /// The cases are plain statements of the body.
    Switch {
        value: &'a Expression,
        body: Block<'a>,
    },
    ForEach {
        iterator: &'a [Expression],
        body: Block<'a>,
    },
}

#[derive(Debug)]
pub(super) struct Structure<'a> {
    pub block: Block<'a>,
    /// Where the jumps that fit no shape lead.
    pub labels: BTreeSet<Offset>,
}

/// The condition's value, if the build's constants decide it.
fn constant_value(condition: &Expression) -> Option<bool> {
    let decided_by = |decisive: bool| {
        let sides: Vec<_> = condition.operands.iter().map(constant_value).collect();
        if sides.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            (!sides.contains(&None)).then_some(!decisive)
        }
    };
    match condition.kind {
        Kind::Constant(Constant::Bool(value)) => Some(value),
        Kind::Call(Callee::Native(NOT)) => {
            constant_value(condition.operands.first()?).map(|it| !it)
        }
        Kind::Call(Callee::Native(AND)) => decided_by(false),
        Kind::Call(Callee::Native(OR)) => decided_by(true),
        _ => None,
    }
}

pub(super) fn is_never(condition: &Expression) -> bool {
    constant_value(condition) == Some(false)
}

pub(super) fn is_always(condition: &Expression) -> bool {
    constant_value(condition) == Some(true)
}

impl Shape<'_> {
    /// Whether it is `if (true) { …; return; }`, which switches the rest of its block off.
    pub fn always_returns(&self) -> bool {
        let Self::If { condition, then, .. } = self else { return false };
        let last = then.iter().rfind(|it| !matches!(it.shape, Shape::Hidden));
        is_always(condition)
            && last
                .is_some_and(|it| matches!(it.shape, Shape::Plain(it) if it.kind == Kind::Return))
    }
}

pub(super) fn structure(statements: &[Statement]) -> Structure<'_> {
    // A `for` has no place for a label on its condition or its step.
    Some(Builder::build(statements, true))
        .filter(|it| it.labels.is_empty())
        .unwrap_or_else(|| Builder::build(statements, false))
}

/// Where `break` and `continue` lead, as positions among the statements.
#[derive(Clone, Copy, Default)]
struct Exits {
    on_break: Option<usize>,
    on_continue: Option<usize>,
    /// The `EndIteration` of the `foreach` that `continue` belongs to.
    iteration_end: Option<usize>,
    depth: usize,
}

struct Builder<'a> {
    statements: &'a [Statement],
    /// From a statement to the conditional jumps that lead back to it, in order.
    backward_tests: HashMap<usize, Vec<usize>>,
    makes_for: bool,
    state_labels: BTreeSet<Offset>,
    labels: BTreeSet<Offset>,
}

impl<'a> Builder<'a> {
    fn build(statements: &'a [Statement], makes_for: bool) -> Structure<'a> {
        let tables = statements.iter().filter(|it| matches!(it.expression.kind, Kind::Labels(_)));
        let state_labels = tables.flat_map(|it| it.expression.jumps()).collect();
        let mut builder = Self {
            statements,
            state_labels,
            backward_tests: HashMap::new(),
            makes_for,
            labels: BTreeSet::new(),
        };
        for (position, statement) in statements.iter().enumerate() {
            if let Kind::JumpUnless(to) = statement.expression.kind
                && to <= statement.offset
            {
                let start = builder.position(to);
                builder.backward_tests.entry(start).or_default().push(position);
            }
        }
        Structure {
            block: builder.block(0..statements.len(), Exits::default()),
            labels: builder.labels,
        }
    }

    fn position(&self, offset: Offset) -> usize {
        self.statements.partition_point(|it| it.offset < offset)
    }

    fn at(&self, position: usize) -> &'a Expression {
        &self.statements[position].expression
    }

    /// Where the statement leads, if it is a plain jump.
    fn jump_at(&self, position: usize) -> Option<usize> {
        if let Kind::Jump(to) = self.at(position).kind { Some(self.position(to)) } else { None }
    }

    fn block(&mut self, range: Range<usize>, exits: Exits) -> Block<'a> {
        let (mut block, mut position, exits) =
            (Block::new(), range.start, Exits { depth: exits.depth + 1, ..exits });
        while position < range.end {
            let shaped = (exits.depth < MAX_DEPTH)
                .then(|| self.shape(position..range.end, exits, &mut block))
                .flatten();
            let (shape, next) = shaped.unwrap_or_else(|| self.plain(position..range.end, exits));
            block.push(Node { offset: self.statements[position].offset, shape });
            position = next;
        }
        block
    }

    /// As [`Builder::block`], for a range whose last statement closes the shape.
    fn closed_block(&mut self, range: Range<usize>, exits: Exits) -> Block<'a> {
        let mut block = self.block(range.start..range.end - 1, exits);
        block.push(Node { offset: self.statements[range.end - 1].offset, shape: Shape::Hidden });
        block
    }

    /// The shape that begins `rest`, and the position after it.
    fn shape(
        &mut self,
        rest: Range<usize>,
        exits: Exits,
        before: &mut Block<'a>,
    ) -> Option<(Shape<'a>, usize)> {
        let (start, expression) = (rest.start, self.at(rest.start));
        let backward_tests = self
            .backward_tests
            .get(&start)
            .map_or(&[][..], |it| &it[..it.partition_point(|&it| it < rest.end)]);
        if let Some(&until) = backward_tests.last() {
            let exits = Exits {
                on_break: Some(until + 1),
                on_continue: Some(until),
                iteration_end: None,
                ..exits
            };
            let body = self.closed_block(start..until + 1, exits);
            return Some((
                Shape::DoUntil { body, condition: self.at(until).operands.first()? },
                until + 1,
            ));
        }
        let inside = |to| Some(self.position(to)).filter(|it| (start + 1..=rest.end).contains(it));
        match (&expression.kind, &expression.operands[..]) {
            (Kind::JumpUnless(to), [condition]) => {
                let range = start + 1..inside(*to)?;
                Some(match self.jump_at(range.end - 1) {
                    Some(to) if to == start => {
                        (self.loop_shape(condition, range.clone(), exits, before), range.end)
                    }
                    _ => self.if_shape(condition, range, rest.end, exits),
                })
            }
            (Kind::ForEach(to), iterator) => {
                let end = inside(*to).filter(|&end| {
                    end < rest.end
                        && self.at(end).kind == Kind::EndIteration
                        && self.at(end - 1).kind == Kind::NextIteration
                })?;
                let exits = Exits {
                    on_break: Some(end),
                    on_continue: Some(end - 1),
                    iteration_end: Some(end),
                    ..exits
                };
                Some((
                    Shape::ForEach { iterator, body: self.closed_block(start + 1..end, exits) },
                    end,
                ))
            }
            (Kind::Switch, [value]) => {
                let end = self.end_of_switch(rest, exits)?;
                Some((
                    Shape::Switch {
                        value,
                        body: self.block(start + 1..end, Exits { on_break: Some(end), ..exits }),
                    },
                    end,
                ))
            }
            _ => None,
        }
    }

    fn if_shape(
        &mut self,
        condition: &'a Expression,
        then: Range<usize>,
        end: usize,
        exits: Exits,
    ) -> (Shape<'a>, usize) {
        let is_continue = then.len() >= 2 && self.at(then.end - 2).kind == Kind::NextIteration;
        // Then the last jump is inside an inner `if` that ends here too.
        let has_inner_if = || {
            then.clone().any(|it| matches!(self.at(it).kind, Kind::JumpUnless(to) if self.position(to) == then.end))
        };
        match self.jump_at(then.end - 1).filter(|&to| {
            (then.end..=end).contains(&to)
                && Some(to) != exits.on_break
                && !is_continue
                && !has_inner_if()
        }) {
            Some(after) => (
                Shape::If {
                    condition,
                    then: self.closed_block(then.clone(), exits),
                    otherwise: self.block(then.end..after, exits),
                },
                after,
            ),
            None => (
                Shape::If {
                    condition,
                    then: self.block(then.clone(), exits),
                    otherwise: Block::new(),
                },
                then.end,
            ),
        }
    }

    /// `body` ends with the jump back to the condition.
    fn loop_shape(
        &mut self,
        condition: &'a Expression,
        body: Range<usize>,
        exits: Exits,
        before: &mut Block<'a>,
    ) -> Shape<'a> {
        let exits = Exits {
            on_break: Some(body.end),
            on_continue: Some(body.start - 1),
            iteration_end: None,
            ..exits
        };
        let last = body.end.checked_sub(2).filter(|last| self.makes_for && body.contains(last));
        let changed = |it: &'a Expression| {
            matches!(it.kind, Kind::Assign | Kind::Call(_))
                .then(|| it.operands.first()?.root_variable())
                .flatten()
        };
        let Some((last, counter)) = last
            .and_then(|last| Some((last, changed(self.at(last))?)))
            .filter(|&(last, counter)| self.is_step(last, counter, condition, &body))
        else {
            return Shape::While { condition, body: self.closed_block(body, exits) };
        };
        let is_start = |node: &Node<'a>| matches!(node.shape, Shape::Plain(it) if it.kind == Kind::Assign && changed(it) == Some(counter));
        // Its node stays, as a state's label may stand on it.
        let start = before
            .last_mut()
            .filter(|node| is_start(node))
            .map(|node| std::mem::replace(&mut node.shape, Shape::Hidden));
        let start = if let Some(Shape::Plain(start)) = start { Some(start) } else { None };
        Shape::For {
            start,
            condition,
            step: self.at(last),
            body: self.block(body.start..last, Exits { on_continue: Some(last), ..exits }),
        }
    }

    /// Whether a loop's last statement changes what its condition tests, and no turn skips it.
    fn is_step(
        &self,
        last: usize,
        counter: &Expression,
        condition: &Expression,
        body: &Range<usize>,
    ) -> bool {
        let mut is_tested = false;
        condition.visit(&mut |it| is_tested |= it == counter);
        let skips = |to: Offset| [body.start - 1, last + 1].contains(&self.position(to));
        let has_label = [body.start - 1, last, last + 1]
            .iter()
            .any(|&it| self.state_labels.contains(&self.statements[it].offset));
        is_tested
            && !has_label
            && !(body.start..last).any(|it| self.at(it).jumps().into_iter().any(skips))
    }

    /// Nothing marks it but the `break`s that lead there. Without one, the default case is empty.
    fn end_of_switch(&self, rest: Range<usize>, exits: Exits) -> Option<usize> {
        let mut case = rest.start + 1;
        while let Kind::Case(next) =
            self.statements.get(case).filter(|_| case < rest.end)?.expression.kind
        {
            case = Some(self.position(next)).filter(|&next| next > case)?;
        }
        (self.at(case).kind == Kind::DefaultCase).then_some(())?;
        let jumps = (rest.start..case)
            .filter_map(|it| self.jump_at(it))
            .filter(|to| (case + 1..=rest.end).contains(to));
        let (continues, breaks): (Vec<_>, Vec<_>) =
            jumps.partition(|&to| Some(to) == exits.on_continue);
        let last_break = || {
            (case..rest.end)
                .take(MAX_DEFAULT_CASE)
                .find(|&it| self.jump_at(it) == Some(it + 1))
                .map(|it| it + 1)
        };
        Some(
            breaks
                .into_iter()
                .min()
                .or(continues.first().copied())
                .or_else(last_break)
                .unwrap_or(case + 1),
        )
    }

    fn plain(&mut self, rest: Range<usize>, exits: Exits) -> (Shape<'a>, usize) {
        let (position, expression) = (rest.start, self.at(rest.start));
        let next_jump = (position + 1 < rest.end).then(|| self.jump_at(position + 1)).flatten();
        let shape = match (&expression.kind, self.jump_at(position)) {
            (Kind::NextIteration, _) if next_jump.is_some() && next_jump == exits.iteration_end => {
                return (Shape::Continue, position + 2);
            }
            (
                Kind::EndIteration
                | Kind::Bookkeeping
                | Kind::Nothing
                | Kind::EndOfScript
                | Kind::Labels(_)
                | Kind::DefaultValue,
                _,
            ) => Shape::Hidden,
            (_, to @ Some(_)) if to == exits.on_break => Shape::Break,
            (_, to @ Some(_)) if to == exits.on_continue => Shape::Continue,
            (Kind::Case(_), _) => Shape::Plain(expression),
            _ => {
                self.labels.extend(expression.jumps());
                Shape::Plain(expression)
            }
        };
        (shape, position + 1)
    }
}
