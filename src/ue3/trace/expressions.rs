//! Works out expressions: where a variable is, what it holds, and what a call returns.

use super::arrays;
use super::budget::Run;
use super::casts::cast;
use super::heap::Origin;
use super::library::Arguments;
use super::machine::{Frame, Machine};
use super::operators::apply_untyped;
use super::value::{Data, ObjectId, Step, UnknownId, Value};
use super::world::store;
use crate::base::text::leaf;
use crate::ue3::bytecode::{
    AND, Callee, CastTarget, Constant, Expression, Function, Kind, OR, without_package,
};
use crate::ue3::package::VariableOutline;

const NOT_AT_HAND: &str = "no package at hand declares it";
const STEPS_PER_LOOKUP: usize = 4;

#[derive(Clone, Debug)]
enum Root {
    /// By name in lower case.
    Local(String),
    /// By the variable's path.
    Member(ObjectId, String),
}

/// A variable, or a part of one.
#[derive(Clone, Debug)]
pub(super) struct Place<'a> {
    root: Root,
    steps: Vec<Step>,
    /// The innermost variable or struct member on the way.
    declared: Option<&'a VariableOutline>,
    /// The way there has depended on this.
    unknown: Option<UnknownId>,
}

/// A variable is not copied before it is clear which part of it is wanted.
enum Operand<'a> {
    Place(Place<'a>),
    Value(Value),
}

impl<'a> Operand<'a> {
    fn descend(self, step: Step, declared: Option<&'a VariableOutline>) -> Self {
        match self {
            Self::Place(mut place) => {
                place.steps.push(step);
                Self::Place(Place { declared: declared.or(place.declared), ..place })
            }
            Self::Value(whole) => Self::Value(copy_of(whole.part(&[step]))),
        }
    }

    fn depending_on(self, unknown: Option<UnknownId>) -> Self {
        match self {
            Self::Place(place) => {
                Self::Place(Place { unknown: place.unknown.or(unknown), ..place })
            }
            Self::Value(value) => Self::Value(value.depending_on(unknown)),
        }
    }
}

fn copy_of(part: Result<&Value, Option<UnknownId>>) -> Value {
    part.map_or_else(|unknown| Value::default().depending_on(unknown), Value::clone)
}

/// Variables.
impl<'a> Machine<'a> {
    pub fn evaluate(&mut self, expression: &Expression, frame: &mut Frame<'a>) -> Run<Value> {
        let operand = self.locate(expression, frame.this, frame)?;
        self.read(operand, frame, copy_of)
    }

    /// `None` for an expression that cannot be assigned to.
    pub fn place_of(
        &mut self,
        expression: &Expression,
        frame: &mut Frame<'a>,
    ) -> Run<Option<Place<'a>>> {
        Ok(match self.locate(expression, frame.this, frame)? {
            Operand::Place(place) => Some(place),
            Operand::Value(_) => None,
        })
    }

    pub fn print(&mut self, expression: &Expression, frame: &Frame) -> Run<String> {
        let text = self.world.declarations.program.print(expression, frame.script);
        self.world.budget.spend(text.len() / 4)?;
        Ok(text)
    }

    /// `context` is the object before the dot. It has the members, while arguments are the frame's own.
    fn locate(
        &mut self,
        expression: &Expression,
        context: ObjectId,
        frame: &mut Frame<'a>,
    ) -> Run<Operand<'a>> {
        self.world.budget.enter()?;
        let operand = match (&expression.kind, &expression.operands[..]) {
            (Kind::Local(path), _) => self.variable(path, None)?,
            (Kind::Member(path), _) => self.variable(path, Some(context))?,
            (Kind::Default(path), _) => {
                let class = self.world.heap[context].class.clone();
                let defaults = self.world.heap.class_object(&class)?;
                self.variable(path, Some(defaults))?
            }
            (Kind::StructMember(path), [whole]) => {
                let declared = self.world.declarations.variable(path);
                let whole = self.locate(whole, context, frame)?;
                match self.assumptions.get(&mut self.world, path, None, declared)? {
                    Some(assumed) => Operand::Value(assumed),
                    None => whole.descend(Step::Member(leaf(path).into()), declared),
                }
            }
            (Kind::Element, [index, array]) => {
                let index = self.evaluate(index, frame)?;
                let array = self.locate(array, context, frame)?;
                let element = usize::try_from(index.int())
                    .map(|index| array.descend(Step::Element(index), None));
                element.unwrap_or(Operand::Value(Value::default())).depending_on(index.unknown)
            }
            (Kind::Context | Kind::ClassContext, [owner, member]) => {
                self.member_of(expression, owner, member, context, frame)?
            }
            _ => Operand::Value(self.compute(expression, context, frame)?),
        };
        self.world.budget.leave();
        Ok(operand)
    }

    fn variable(&mut self, path: &str, owner: Option<ObjectId>) -> Run<Operand<'a>> {
        self.world.budget.spend(path.len() / 64)?;
        let declared = self.world.declarations.variable(path);
        if let Some(assumed) = self.assumptions.get(&mut self.world, path, owner, declared)? {
            return Ok(Operand::Value(assumed));
        }
        let root = match owner {
            Some(owner) => Root::Member(owner, path.into()),
            None => Root::Local(leaf(path).to_lowercase()),
        };
        Ok(Operand::Place(Place { root, steps: Vec::new(), declared, unknown: None }))
    }

    fn member_of(
        &mut self,
        whole: &Expression,
        owner: &Expression,
        member: &Expression,
        context: ObjectId,
        frame: &mut Frame<'a>,
    ) -> Run<Operand<'a>> {
        let owner_value = self.value_in(owner, context, frame)?;
        if let Some(object) = owner_value.object() {
            return Ok(self.locate(member, object, frame)?.depending_on(owner_value.unknown));
        }
        let what =
            format!("{}, as {} is none", self.print(whole, frame)?, self.print(owner, frame)?);
        self.world.journal.skip(what, owner_value.unknown);
        Ok(Operand::Value(Value::default().depending_on(owner_value.unknown)))
    }

    fn value_in(
        &mut self,
        expression: &Expression,
        context: ObjectId,
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        let operand = self.locate(expression, context, frame)?;
        self.read(operand, frame, copy_of)
    }

    /// `take` is given the operand's value, or what it depends on if it has never been set.
    fn read(
        &mut self,
        operand: Operand<'a>,
        frame: &Frame,
        take: fn(Result<&Value, Option<UnknownId>>) -> Value,
    ) -> Run<Value> {
        let place = match operand {
            Operand::Place(place) => place,
            Operand::Value(value) => return Ok(take(Ok(&value))),
        };
        let world = &mut self.world;
        let whole = match &place.root {
            Root::Local(name) => frame.locals.get(name),
            Root::Member(object, path) => {
                world.heap.member(*object, leaf(path), &mut world.budget)?
            }
        };
        let value = match (whole.map(|whole| take(whole.part(&place.steps))), &place.root) {
            (Some(value), _) => value,
            (None, Root::Member(_, path)) if world.declarations.variable(path).is_none() => {
                world.unknown(without_package(path), NOT_AT_HAND)
            }
            (None, Root::Member(object, path)) if world.heap[*object].origin == Origin::Asset => {
                world.unknown(
                    without_package(path),
                    "it is of an object that is stored in a package",
                )
            }
            (None, _) => Value::default(),
        };
        world.budget.spend(value.weight())?;
        Ok(value.depending_on(place.unknown))
    }

    pub fn write(&mut self, place: &Place<'a>, value: Value, frame: &mut Frame<'a>) -> Run {
        match &place.root {
            Root::Local(name) => {
                let whole = frame.locals.entry(name.clone()).or_default();
                store(whole, &place.steps, value, &mut self.world.budget).map(drop)
            }
            Root::Member(object, path) => {
                self.world.set(*object, leaf(path), &place.steps, place.declared, value)
            }
        }
    }
}

/// Expressions that are no variable.
impl<'a> Machine<'a> {
    #[inline(never)]
    fn compute(
        &mut self,
        expression: &Expression,
        context: ObjectId,
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        match (&expression.kind, &expression.operands[..]) {
            (Kind::Constant(constant), _) => self.constant(constant, context),
            (Kind::Assign, [target, value]) => self.assign(target, value, frame),
            (Kind::Call(Callee::Native(AND)), [left, right]) => {
                self.short_circuit(left, false, right, frame)
            }
            (Kind::Call(Callee::Native(OR)), [left, right]) => {
                self.short_circuit(left, true, right, frame)
            }
            (Kind::Call(callee), arguments) => self.call_by(callee, arguments, context, frame),
            (Kind::Cast(target), [value]) => self.cast(target, value, frame),
            (Kind::Compare(symbol), [left, right]) => {
                let operands = [self.evaluate(left, frame)?, self.evaluate(right, frame)?];
                Ok(untyped(symbol, &operands).unwrap_or_default())
            }
            (Kind::Conditional, [test, yes, no]) => {
                let chosen = if self.test(test, true, frame)? { yes } else { no };
                self.evaluate(chosen, frame)
            }
            (Kind::Length, [array]) => {
                let array = self.locate(array, context, frame)?;
                self.read(array, frame, |array| match array {
                    Ok(array) => Value {
                        data: Data::Int(array.items().len() as i32),
                        unknown: array.unknown,
                    },
                    Err(unknown) => Value::default().depending_on(unknown),
                })
            }
            (Kind::ArrayMethod(name), [array, arguments @ ..]) => {
                let array = self.locate(array, context, frame)?;
                let arguments = arguments.iter().map(|argument| self.evaluate(argument, frame));
                let arguments = arguments.collect::<Run<Vec<_>>>()?;
                self.change_array(array, name, &arguments, frame)
            }
            (Kind::New, [outer, _, _, class, _]) => self.new_object(outer, class, frame),
            _ => Ok(Value::default()),
        }
    }

    fn constant(&mut self, constant: &Constant, context: ObjectId) -> Run<Value> {
        let data = match constant {
            Constant::Bool(value) => Data::Bool(*value),
            Constant::Byte(value) => Data::Int((*value).into()),
            Constant::Int(value) => Data::Int(*value),
            Constant::Float(value) => Data::Float((*value).into()),
            Constant::Text(text) => Data::Text(text.clone()),
            Constant::Name(name) => Data::name(name),
            Constant::Function(name) if matches!(Data::name(name), Data::Zero) => Data::Zero,
            Constant::Function(name) => Data::Delegate(context, name.clone()),
            Constant::None => Data::Zero,
            Constant::Object { class, path } => return self.world.heap.object_at(path, class),
            Constant::Itself => Data::Object(context),
            Constant::Vector(parts) => Data::vector(parts.map(f64::from)),
            Constant::Rotator(parts) => Data::rotator(*parts),
        };
        let value = Value::from(data);
        self.world.budget.spend(value.weight())?;
        Ok(value)
    }

    fn assign(
        &mut self,
        target: &Expression,
        value: &Expression,
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        if let (Kind::Length, [array]) = (&target.kind, &target.operands[..]) {
            let array = self.locate(array, frame.this, frame)?;
            let length = self.evaluate(value, frame)?;
            return self.change_array(array, "Length", &[length], frame);
        }
        let place = self.place_of(target, frame)?;
        let value = self.evaluate(value, frame)?;
        if let Some(place) = place {
            self.write(&place, value, frame)?;
        }
        Ok(Value::default())
    }

    fn change_array(
        &mut self,
        array: Operand<'a>,
        method: &str,
        arguments: &[Value],
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        let place = if let Operand::Place(place) = &array { Some(place.clone()) } else { None };
        let mut array = self.read(array, frame, copy_of)?;
        let result = arrays::call(method, &mut array, arguments)?;
        self.world.budget.spend(array.weight())?;
        if let Some(place) = place.filter(|_| method != "Find") {
            self.write(&place, array, frame)?;
        }
        Ok(result)
    }

    /// `decisive` is the outcome of a side that decides the whole. A side that is known to have it outweighs an unknown.
    fn short_circuit(
        &mut self,
        left: &Expression,
        decisive: bool,
        right: &Expression,
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        let left = self.evaluate(left, frame)?;
        if left.bool() == decisive {
            return Ok(left);
        }
        let right = self.evaluate(right, frame)?;
        let unknown = left.unknown.filter(|_| right.bool() != decisive);
        Ok(right.depending_on(unknown))
    }

    fn cast(
        &mut self,
        target: &CastTarget,
        value: &Expression,
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        let value = self.evaluate(value, frame)?;
        let world = &mut self.world;
        let data = match target {
            CastTarget::Primitive(code) => match cast(*code, &value, world.name_of(&value)) {
                Some(data) => data,
                None => {
                    let name = format!("cast_{code:02X}");
                    let assumed = self.assumptions.get(world, &name, None, None)?;
                    return Ok(
                        assumed.unwrap_or_else(|| world.unknown(&name, "the cast is not known"))
                    );
                }
            },
            CastTarget::Object(class) | CastTarget::Class(class) => {
                world.budget.spend(STEPS_PER_LOOKUP)?;
                let is_class = matches!(target, CastTarget::Class(_));
                let fits = |&id: &ObjectId| world.heap.can_be_cast(id, class, is_class);
                value.object().filter(fits).map_or(Data::Zero, Data::Object)
            }
        };
        Ok(Value { data, unknown: value.any_unknown() })
    }

    fn new_object(
        &mut self,
        outer: &Expression,
        class: &Expression,
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        let outer = self.evaluate(outer, frame)?;
        let class = self.evaluate(class, frame)?;
        let Some(path) = self.world.class_in(&class) else {
            return Ok(Value::default().depending_on(class.unknown));
        };
        let object = self.world.heap.instantiate(&path, &mut self.world.budget)?;
        self.world.initialize(object, "Outer", outer)?;
        Ok(Some(object).into())
    }

    fn call_by(
        &mut self,
        callee: &Callee,
        given: &[Expression],
        context: ObjectId,
        frame: &mut Frame<'a>,
    ) -> Run<Value> {
        let (this, function) = self.resolve(callee, context, frame)?;
        let mut parameters =
            function.into_iter().flat_map(|function| function.outline.parameters());
        let mut arguments = Arguments(Vec::new());
        let mut out_places = Vec::new();
        for (position, argument) in given.iter().enumerate() {
            let operand = self.locate(argument, frame.this, frame)?;
            let is_out = parameters
                .next()
                .is_some_and(|parameter| parameter.is_out() && !parameter.is_const());
            if let (Operand::Place(place), true) = (&operand, is_out) {
                out_places.push((position, place.clone()));
            }
            let value = self.read(operand, frame, copy_of)?;
            arguments.0.push((argument.kind != Kind::Nothing).then_some(value));
        }
        let Some(function) = function else { return self.call_undeclared(callee, this, arguments) };
        let is_super = matches!(callee, Callee::Final(_)) && this == frame.this;
        let caller = if is_super { leaf(frame.script.path()) } else { "" };
        let result = self.call(function, this, &mut arguments, caller)?;
        frame.is_waiting |= function.outline.flags.is_latent();
        for (position, place) in out_places {
            self.write(&place, arguments.0[position].take().unwrap_or_default(), frame)?;
        }
        Ok(result)
    }

    /// Returns the object whose function a call reaches, and that function if it is at hand.
    fn resolve(
        &mut self,
        callee: &Callee,
        context: ObjectId,
        frame: &Frame<'a>,
    ) -> Run<(ObjectId, Option<Function<'a>>)> {
        let declarations = self.world.declarations;
        let (this, name) = match callee {
            Callee::Final(_) | Callee::Native(_) => {
                return Ok((context, declarations.final_callee(callee)));
            }
            Callee::Global(name) => {
                return Ok((
                    context,
                    declarations.function_of(&self.world.heap[context].class, name),
                ));
            }
            Callee::Virtual(name) => (context, name.clone()),
            Callee::Delegate { variable, is_local, function } => {
                let variable = self.variable(variable, (!is_local).then_some(context))?;
                match self.read(variable, frame, copy_of)?.data {
                    Data::Delegate(object, name) => (object, name),
                    _ => (context, function.clone()),
                }
            }
        };
        self.world.budget.spend(STEPS_PER_LOOKUP)?;
        Ok((this, self.find_function(this, &name)))
    }

    fn call_undeclared(
        &mut self,
        callee: &Callee,
        this: ObjectId,
        arguments: Arguments,
    ) -> Run<Value> {
        let name = self.world.declarations.program.symbols.name_of(callee);
        let operands: Vec<_> = arguments.0.into_iter().flatten().collect();
        let known = untyped(&name, &operands).map_or_else(
            || self.assumptions.get(&mut self.world, &name, Some(this), None),
            |result| Ok(Some(result)),
        )?;
        Ok(known.unwrap_or_else(|| self.world.unknown(&name, NOT_AT_HAND)))
    }
}

fn untyped(symbol: &str, operands: &[Value]) -> Option<Value> {
    let unknown = operands.iter().find_map(Value::any_unknown);
    Some(Value { data: apply_untyped(symbol, operands)?, unknown })
}
