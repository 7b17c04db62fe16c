//! Calls functions: finds the one that is meant, and sends it, runs it or does its native work.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::assumptions::Assumptions;
use super::budget::{Run, check_length};
use super::event::EventKind;
use super::heap::Origin;
use super::library::{self, Arguments};
use super::states::{self, Followup};
use super::value::{Data, ObjectId, Value};
use super::world::World;
use super::{natives, operators};
use crate::base::text::{ends_path, same};
use crate::ue3::bytecode::{Function, Offset, Script, ScriptError, Statement};
use crate::ue3::schema::Direction;

const STEPS_PER_CALL: usize = 10;

/// A statement, and where the next one begins.
pub(super) type Parsed = Rc<Result<(Statement, Offset), ScriptError>>;

/// One run of a function, or of a state's code.
pub(super) struct Frame<'a> {
    pub script: Script<'a>,
    pub this: ObjectId,
    /// By name in lower case.
    pub locals: HashMap<String, Value>,
    /// A latent function has been called, and no time will pass for it to end.
    pub is_waiting: bool,
}

pub(super) struct Machine<'a> {
    pub world: World<'a>,
    pub assumptions: Assumptions,
    /// A server runs its own functions. Elsewhere a call of one is only shown.
    pub is_server: bool,
    pub turns_switches: bool,
    /// The functions and classes whose switches stay as they are.
    pub kept_switches: &'a [String],
    /// By the address of their script's path, and their offset.
    pub statements: HashMap<(usize, Offset), Parsed>,
    /// The names of the functions that have been run, in lower case.
    pub entered: HashSet<String>,
}

impl<'a> Frame<'a> {
    pub fn new(script: Script<'a>, this: ObjectId) -> Self {
        Self { script, this, locals: HashMap::new(), is_waiting: false }
    }
}

impl<'a> Machine<'a> {
    /// The function that a call by name reaches, in the object's state if it has it there.
    pub fn find_function(&self, object: ObjectId, name: &str) -> Option<Function<'a>> {
        let declarations = self.world.declarations;
        let object = &self.world.heap[object];
        let in_state =
            object.states.last().and_then(|&state| declarations.function_in(state, name));
        in_state.or_else(|| declarations.function_of(&object.class, name))
    }

    pub fn turns_switches_of(&self, script: Script) -> bool {
        self.turns_switches && !self.kept_switches.iter().any(|name| is_named(script, name))
    }

    /// Calls a function as script would. `caller` tells a call of `super` from one that leaves the machine.
    pub fn call(
        &mut self,
        function: Function<'a>,
        this: ObjectId,
        arguments: &mut Arguments,
        caller: &str,
    ) -> Run<Value> {
        let outline = function.outline;
        let assumed =
            self.assumptions.get(&mut self.world, &outline.path, Some(this), outline.result())?;
        let result = match assumed {
            Some(result) => result,
            None if self.is_sent(function, this)? && !same(caller, function.name()) => {
                self.send(function, this, arguments)?
            }
            None => self.run(function, this, arguments)?,
        };
        for (position, parameter) in
            outline.parameters().enumerate().filter(|(_, parameter)| parameter.is_out())
        {
            let path = format!("{}.{}", outline.path, parameter.name);
            if let Some(assumed) =
                self.assumptions.get(&mut self.world, &path, None, Some(parameter))?
            {
                arguments.set(position, assumed);
            }
        }
        Ok(result)
    }

    /// A server runs its own functions, and all those of an actor that no client has.
    fn is_sent(&mut self, function: Function, this: ObjectId) -> Run<bool> {
        let flags = function.outline.flags;
        if !flags.is_net() || self.world.heap[this].origin != Origin::Instance {
            return Ok(false);
        }
        if !self.is_server {
            return Ok(true);
        }
        Ok(!flags.runs_on_server() && self.world.get(this, "RemoteRole")?.bool())
    }

    fn send(&mut self, function: Function, this: ObjectId, arguments: &Arguments) -> Run<Value> {
        let flags = function.outline.flags;
        let to = Direction::of(flags.runs_on_server(), flags.runs_on_client());
        let parameters = function.outline.parameters().enumerate();
        let shown = parameters.map(|(position, parameter)| {
            (parameter.name.clone(), self.world.show(&arguments[position], Some(parameter), None))
        });
        let call = EventKind::Call {
            actor: self.world.actor(this),
            function: function.name().into(),
            to,
            arguments: shown.collect(),
        };
        self.world.record(call)?;
        Ok(Value::default())
    }

    /// Runs a function here, wherever its flags would send it.
    fn run(
        &mut self,
        function: Function<'a>,
        this: ObjectId,
        arguments: &mut Arguments,
    ) -> Run<Value> {
        let outline = function.outline;
        self.world.budget.spend(outline.variables.len())?;
        if outline.flags.is_native() || outline.native_index != 0 {
            return self.run_native(function, this, arguments);
        }
        self.world.budget.spend(STEPS_PER_CALL)?;
        self.world.budget.enter()?;
        self.entered.insert(function.name().to_lowercase());
        let mut frame = Frame::new(function.script, this);
        for (parameter, argument) in outline.parameters().zip(&mut arguments.0) {
            frame
                .locals
                .extend(argument.take().map(|value| (parameter.name.to_lowercase(), value)));
        }
        let caller = std::mem::replace(&mut self.world.journal.within, function.script.name());
        let result = self.run_function_body(outline, &mut frame)?;
        self.world.journal.within = caller;
        for (parameter, argument) in outline.parameters().zip(&mut arguments.0) {
            *argument = frame.locals.remove(&parameter.name.to_lowercase());
        }
        self.world.budget.leave();
        Ok(result)
    }

    fn run_native(
        &mut self,
        function: Function<'a>,
        this: ObjectId,
        arguments: &mut Arguments,
    ) -> Run<Value> {
        let outline = function.outline;
        let name = function.name().to_lowercase();
        let unknown = arguments.0.iter().flatten().find_map(Value::any_unknown);
        let mut result = None;
        if outline.flags.is_operator() {
            let mut operands: Vec<_> =
                arguments.0.drain(..).map(Option::unwrap_or_default).collect();
            result = operators::apply(outline, &mut operands);
            arguments.0.extend(operands.into_iter().map(Some));
        } else if let Some(outcome) =
            natives::call(&mut self.world, this, &name, outline, arguments)?
        {
            self.follow_up(outcome.followups)?;
            let result = Value::from(outcome.result);
            let has_gone = result.object().is_some_and(|actor| self.world.heap[actor].is_destroyed);
            // An actor is there whatever was unknown of its place.
            let unknown = unknown.filter(|_| result.object().is_none());
            return Ok(if has_gone { Value::default() } else { result.depending_on(unknown) });
        } else if function.script.class.parent.is_none() || outline.flags.is_static() {
            result = library::call(&name, arguments)?;
        }
        let Some(data) = result else { return Ok(self.unknown_native(function, arguments)) };
        let result = Value { data, unknown };
        check_length(result.text().len())?;
        self.world.budget.spend(result.weight())?;
        Ok(result)
    }

    fn unknown_native(&mut self, function: Function, arguments: &mut Arguments) -> Value {
        let result = self.world.unknown(function.script.name(), "it is native");
        for (position, parameter) in function.outline.parameters().enumerate() {
            if parameter.is_out() && !parameter.is_const() {
                arguments.set(position, result.clone());
            }
        }
        result
    }

    pub fn follow_up(&mut self, followups: Vec<Followup<'a>>) -> Run {
        for followup in followups {
            match followup {
                Followup::Event(object, name, argument) => self.raise(object, name, argument)?,
                Followup::Enter { object, states, label } => {
                    states::enter(&mut self.world, object, states, label)?
                }
                Followup::Destroy(actor) => self.destroy(actor)?,
            }
        }
        Ok(())
    }

    fn raise(&mut self, object: ObjectId, name: &str, argument: Value) -> Run {
        let function =
            self.find_function(object, name).filter(|_| !self.world.heap[object].is_destroyed);
        match function {
            Some(function) => {
                self.call(function, object, &mut Arguments(vec![Some(argument)]), "").map(drop)
            }
            None => Ok(()),
        }
    }

    fn destroy(&mut self, actor: ObjectId) -> Run {
        if self.world.get(actor, "bDeleteMe")?.bool() {
            return Ok(());
        }
        self.world.initialize(actor, "bDeleteMe", Data::Bool(true))?;
        self.world.record(EventKind::Destroy { actor: self.world.actor(actor) })?;
        self.raise(actor, "Destroyed", Value::default())?;
        self.world.heap[actor].is_destroyed = true;
        Ok(())
    }
}

/// Whether `name` is that of the script, or of its class.
pub(super) fn is_named(script: Script, name: &str) -> bool {
    ends_path(script.path(), name) || ends_path(&script.class.path, name)
}
