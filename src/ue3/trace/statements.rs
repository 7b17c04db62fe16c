//! Runs a script statement by statement, and notes which test has decided what.

use std::rc::Rc;

use super::budget::Run;
use super::event::EventKind;
use super::expressions::Place;
use super::machine::{Frame, Machine, Parsed};
use super::switches::{has_switch, turned};
use super::value::{Data, ObjectId, Value};
use crate::base::text::same;
use crate::ue3::bytecode::{Constant, Expression, Kind, Offset, Script, ScriptKind};
use crate::ue3::package::FunctionOutline;

/// The bytes of an unconditional jump.
const JUMP_BYTES: Offset = 3;

enum Flow {
    Next,
    Jump(Offset),
    Return(Value),
}

/// A block that a test has led into.
struct Branch {
    test: Parsed,
    outcome: bool,
    start: Offset,
    end: Offset,
}

/// A `foreach` that is under way.
struct Iteration<'a> {
    items: std::iter::Enumerate<std::vec::IntoIter<Value>>,
    item: Option<Place<'a>>,
    index: Option<Place<'a>>,
    body: Offset,
}

/// The blocks that the running statement is in, the innermost last.
#[derive(Default)]
struct Blocks<'a> {
    branches: Vec<Branch>,
    iterations: Vec<Iteration<'a>>,
}

impl<'a> Machine<'a> {
    /// Statements are read as they are reached. So a script runs up to an opcode that is not known, or past it.
    fn statement_at(&mut self, script: Script<'a>, offset: Offset) -> Run<Parsed> {
        let key = (script.path().as_ptr() as usize, offset);
        if let Some(known) = self.statements.get(&key) {
            return Ok(known.clone());
        }
        let parsed = script.statement_at(offset);
        let end = parsed.as_ref().map_or_else(|error| error.offset, |(_, next)| usize::from(*next));
        self.world.budget.spend(1 + end.saturating_sub(offset.into()))?;
        Ok(self.statements.entry(key).or_insert(Rc::new(parsed)).clone())
    }

    fn kind_at<T>(
        &mut self,
        script: Script<'a>,
        offset: Offset,
        read: fn(&Kind) -> Option<T>,
    ) -> Run<Option<T>> {
        let parsed = self.statement_at(script, offset)?;
        Ok(parsed
            .as_ref()
            .as_ref()
            .ok()
            .and_then(|(statement, _)| read(&statement.expression.kind)))
    }

    /// A function begins with one statement for each optional parameter.
    pub fn run_function_body(
        &mut self,
        function: &FunctionOutline,
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        let mut offset = 0;
        for parameter in function.parameters().filter(|parameter| parameter.is_optional()) {
            let parsed = self.statement_at(frame.script, offset)?;
            let Ok((statement, next)) = &*parsed else { break };
            let key = parameter.name.to_lowercase();
            match (&statement.expression.kind, &statement.expression.operands[..]) {
                (Kind::DefaultValue, [default, ..]) if !frame.locals.contains_key(&key) => {
                    let value = self.evaluate(default, frame)?;
                    frame.locals.insert(key, value);
                }
                (Kind::DefaultValue | Kind::Nothing, _) => {}
                _ => break,
            }
            offset = *next;
        }
        self.run_from(offset, frame)
    }

    /// Runs the code of the object's state from its pending label, up to a latent function.
    pub fn run_state_code(&mut self, object: ObjectId) -> Run {
        let Some(label) = self.world.heap[object].pending_label.take() else { return Ok(()) };
        let declarations = self.world.declarations;
        let state = self.world.heap[object].states.last().copied();
        for state in state.into_iter().flat_map(|state| declarations.state_ancestry(state)) {
            self.world.budget.spend(state.outline.script.len())?;
            if let Some(offset) = label_in(state.script, &label) {
                self.world.journal.within = state.script.name();
                self.run_from(offset, &mut Frame::new(state.script, object))?;
                self.world.journal.within = "";
                break;
            }
        }
        Ok(())
    }

    fn run_from(&mut self, mut offset: Offset, frame: &mut Frame<'a>) -> Run<Value> {
        let mut blocks = Blocks::default();
        let is_state = matches!(frame.script.kind, ScriptKind::State(_));
        loop {
            self.world.budget.spend(1)?;
            let parsed = self.statement_at(frame.script, offset)?;
            let next = match &*parsed {
                Ok((_, next)) => *next,
                Err(error) => {
                    let unknown = self.world.journal.meet_unread_script(frame.script.name(), error);
                    return Ok(Value::of_unknown(unknown));
                }
            };
            let is_open = |branch: &Branch| (branch.start..branch.end).contains(&offset);
            let innermost = blocks.branches.iter().rposition(is_open);
            blocks.branches.truncate(innermost.map_or(0, |position| position + 1));
            offset = match self.execute(&parsed, frame, &mut blocks)? {
                Flow::Next => next,
                Flow::Jump(to) => to,
                Flow::Return(value) => return Ok(value),
            };
            let object = &self.world.heap[frame.this];
            let has_left =
                object.is_destroyed || object.states.is_empty() || object.pending_label.is_some();
            if is_state && (frame.is_waiting || has_left) {
                return Ok(Value::default());
            }
        }
    }

    fn execute(
        &mut self,
        parsed: &Parsed,
        frame: &mut Frame<'a>,
        blocks: &mut Blocks<'a>,
    ) -> Run<Flow> {
        let Ok((statement, next)) = &**parsed else { return Ok(Flow::Next) };
        let expression = &statement.expression;
        Ok(match (&expression.kind, &expression.operands[..]) {
            (Kind::Jump(to), _) => Flow::Jump(*to),
            (Kind::JumpUnless(_), _) => self.branch(parsed, frame, &mut blocks.branches)?,
            (Kind::Switch, [value]) => Flow::Jump(self.switch(value, *next, frame)?),
            (Kind::Return, [value]) => {
                if let Some(branch) = blocks.branches.last().filter(|_| is_refusal(value)) {
                    self.give_up(branch, frame)?;
                }
                Flow::Return(self.evaluate(value, frame)?)
            }
            (Kind::ForEach(end), operands) => {
                let mut iteration = self.begin_iteration(operands, *next, frame)?;
                let has_item = self.advance(&mut iteration, frame)?;
                blocks.iterations.push(iteration);
                if has_item { Flow::Next } else { Flow::Jump(*end) }
            }
            (Kind::NextIteration, _) => match blocks.iterations.last_mut() {
                Some(iteration) => {
                    if self.advance(iteration, frame)? {
                        Flow::Jump(iteration.body)
                    } else {
                        Flow::Next
                    }
                }
                None => Flow::Next,
            },
            (Kind::EndIteration, _) => {
                blocks.iterations.pop();
                Flow::Next
            }
            (Kind::GotoLabel, [label]) => {
                self.world.heap[frame.this].pending_label =
                    Some(self.evaluate(label, frame)?.name().into());
                Flow::Next
            }
            (Kind::Stop | Kind::EndOfScript, _) => Flow::Return(Value::default()),
            (Kind::Case(_) | Kind::DefaultCase | Kind::DefaultValue | Kind::Assert, _) => {
                Flow::Next
            }
            _ => self.evaluate(expression, frame).map(|_| Flow::Next)?,
        })
    }

    fn branch(
        &mut self,
        parsed: &Parsed,
        frame: &mut Frame<'a>,
        branches: &mut Vec<Branch>,
    ) -> Run<Flow> {
        let Ok((statement, next)) = &**parsed else { return Ok(Flow::Next) };
        let (Kind::JumpUnless(to), [test]) =
            (&statement.expression.kind, &statement.expression.operands[..])
        else {
            return Ok(Flow::Next);
        };
        // The jump that closes the block leads back in a loop, and past the `else` otherwise.
        let closing_jump =
            self.kind_at(frame.script, to.saturating_sub(JUMP_BYTES), |kind| match kind {
                Kind::Jump(to) => Some(*to),
                _ => None,
            })?;
        let is_loop = *to <= statement.offset || closing_jump == Some(statement.offset);
        let outcome = self.test(test, !is_loop, frame)?;
        let (start, end) = if outcome { (*next, *to) } else { (*to, closing_jump.unwrap_or(0)) };
        let branch = Branch { test: parsed.clone(), outcome, start, end };
        if !outcome && !is_loop && self.skips_most(frame.script, statement.offset, *next, *to)? {
            self.give_up(&branch, frame)?;
        }
        branches.extend((!is_loop).then_some(branch));
        Ok(if outcome { Flow::Next } else { Flow::Jump(*to) })
    }

    /// The constant of `while (true)` is no switch.
    pub fn test(
        &mut self,
        test: &Expression,
        can_be_switch: bool,
        frame: &mut Frame<'a>,
    ) -> Run<bool> {
        let is_switch = can_be_switch && has_switch(test);
        let is_turned = is_switch && self.turns_switches_of(frame.script);
        if is_switch {
            let test = self.print(test, frame)?;
            self.world.journal.remark(EventKind::Switch { test, is_turned });
        }
        let value = if is_turned {
            self.evaluate(&turned(test), frame)?
        } else {
            self.evaluate(test, frame)?
        };
        if let Some(unknown) = value.unknown {
            let test = self.print(test, frame)?;
            self.world.journal.branch(test, value.bool(), unknown);
        }
        Ok(value.bool())
    }

    /// Whether a jump leads to the end of a function, and leaves out more than half of what is not its test.
    fn skips_most(
        &mut self,
        script: Script<'a>,
        test: Offset,
        from: Offset,
        to: Offset,
    ) -> Run<bool> {
        let rest = script.bytes().len().saturating_sub(from.saturating_sub(test).into());
        let is_most = usize::from(to.saturating_sub(from)) * 2 > rest;
        let parsed = self.statement_at(script, to)?;
        let Ok((statement, _)) = &*parsed else { return Ok(false) };
        let expression = &statement.expression;
        Ok(is_most && expression.kind == Kind::Return && expression.operands.iter().all(is_refusal))
    }

    /// A static function is a helper, whose early return is an answer.
    fn give_up(&mut self, branch: &Branch, frame: &Frame<'a>) -> Run {
        let is_helper = matches!(frame.script.kind, ScriptKind::Function(function) if function.flags.is_static());
        let Ok((statement, _)) = &*branch.test else { return Ok(()) };
        if let Some(test) = statement.expression.operands.first().filter(|_| !is_helper) {
            let test = self.print(test, frame)?;
            self.world.journal.remark(EventKind::GiveUp { test, outcome: branch.outcome });
        }
        Ok(())
    }

    /// Returns where the body of the case that fits begins.
    fn switch(
        &mut self,
        switched: &Expression,
        mut case: Offset,
        frame: &mut Frame<'a>,
    ) -> Run<Offset> {
        let value = self.evaluate(switched, frame)?;
        loop {
            let parsed = self.statement_at(frame.script, case)?;
            let Ok((statement, body)) = &*parsed else { return Ok(case) };
            let (Kind::Case(next), [wanted]) =
                (&statement.expression.kind, &statement.expression.operands[..])
            else {
                return Ok(case);
            };
            let fits = self.evaluate(wanted, frame)?.equals(&value);
            if let Some(unknown) = value.unknown {
                let test =
                    format!("{} == {}", self.print(switched, frame)?, self.print(wanted, frame)?);
                self.world.journal.branch(test, fits, unknown);
            }
            if fits {
                return Ok(*body);
            }
            case = *next;
        }
    }

    /// `operands` are an iterator's call, or an array with the variables for its item and its index.
    fn begin_iteration(
        &mut self,
        operands: &[Expression],
        body: Offset,
        frame: &mut Frame<'a>,
    ) -> Run<Iteration<'a>> {
        let [source, variables @ ..] = operands else {
            return Ok(Iteration {
                items: Vec::new().into_iter().enumerate(),
                item: None,
                index: None,
                body,
            });
        };
        let mut items = self.evaluate(source, frame)?;
        if let Some(unknown) = items.unknown {
            let what = format!("foreach {}", self.print(source, frame)?);
            self.world.journal.skip(what, Some(unknown));
        }
        let mut call = source;
        while let (Kind::Context, [_, member]) = (&call.kind, &call.operands[..]) {
            call = member;
        }
        // Each iterator that is known takes a class, and then the variable for its item.
        let variables = if variables.is_empty() {
            call.operands.get(1..2).unwrap_or_default()
        } else {
            variables
        };
        let mut places = Vec::new();
        for variable in variables {
            places.push(self.place_of(variable, frame)?);
        }
        let mut places = places.into_iter();
        let items = std::mem::take(items.items_mut()).into_iter().enumerate();
        Ok(Iteration { items, item: places.next().flatten(), index: places.next().flatten(), body })
    }

    /// Returns false if there is no further item. The item's variable is zero then.
    fn advance(&mut self, iteration: &mut Iteration<'a>, frame: &mut Frame<'a>) -> Run<bool> {
        let next = iteration.items.next();
        let has_item = next.is_some();
        let (index, item) = next.unwrap_or_default();
        if let Some(place) = &iteration.item {
            self.write(place, item, frame)?;
        }
        if let Some(place) = iteration.index.as_ref().filter(|_| has_item) {
            self.write(place, Data::Int(index as i32).into(), frame)?;
        }
        Ok(has_item)
    }
}

/// Whether a function that returns this says that it has done nothing.
fn is_refusal(value: &Expression) -> bool {
    matches!(value.kind, Kind::Nothing | Kind::Constant(Constant::None | Constant::Bool(false)))
}

fn label_in(script: Script, label: &str) -> Option<Offset> {
    script.read().ok()?.iter().find_map(|statement| match &statement.expression.kind {
        Kind::Labels(labels) => {
            labels.iter().find(|(name, _)| same(name, label)).map(|(_, offset)| *offset)
        }
        _ => None,
    })
}
