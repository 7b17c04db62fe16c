//! The objects, the journal and the budget together: all that a native can touch.

use super::budget::{Budget, Halt, MAX_VALUE_DEPTH, Run};
use super::event::{Actor, EventKind};
use super::heap::{Heap, Origin};
use super::journal::Journal;
use super::shown::Shown;
use super::value::{Data, ObjectId, Step, Value};
use crate::base::text::{leaf, same};
use crate::ue3::bytecode::Declarations;
use crate::ue3::package::{VariableKind, VariableOutline};

const STEPS_PER_EVENT: usize = 50;

pub(super) struct World<'a> {
    pub declarations: &'a Declarations<'a>,
    pub heap: Heap<'a>,
    pub journal: Journal<'a>,
    pub budget: Budget,
    pub info: Option<ObjectId>,
    /// This class can be spawned even if it is abstract.
    pub stand_in: Option<&'a str>,
}

impl<'a> World<'a> {
    pub fn new(declarations: &'a Declarations<'a>) -> Self {
        Self {
            declarations,
            heap: Heap::new(declarations),
            journal: Journal::default(),
            budget: Budget::default(),
            info: None,
            stand_in: None,
        }
    }

    pub fn record(&mut self, kind: EventKind) -> Run {
        self.journal.add(kind);
        self.budget.spend(STEPS_PER_EVENT)
    }

    pub fn actor(&self, id: ObjectId) -> Actor {
        let object = &self.heap[id];
        Actor { name: object.name.clone(), class: object.class.clone(), is_replicated: false }
    }

    pub fn unknown(&mut self, name: &str, why: &str) -> Value {
        Value::of_unknown(self.journal.meet_unknown(name, why))
    }

    pub fn get(&mut self, id: ObjectId, name: &str) -> Run<Value> {
        let value = self.heap.member(id, name, &mut self.budget)?.cloned().unwrap_or_default();
        self.budget.spend(value.weight())?;
        Ok(value)
    }

    /// Sets a member as the engine does when it makes an object, which is no event.
    pub fn initialize(&mut self, id: ObjectId, name: &str, value: impl Into<Value>) -> Run {
        *self.heap.member_mut(id, name, &mut self.budget)? = value.into();
        Ok(())
    }

    /// Does nothing if the class lacks the variable, or its enum the entry.
    pub fn initialize_entry(&mut self, id: ObjectId, name: &str, entry: &str) -> Run {
        let variable = self.declarations.member_of(&self.heap[id].class, name);
        let Some(VariableKind::Enum(path)) = variable.map(VariableOutline::base_kind) else {
            return Ok(());
        };
        match self.declarations.program.symbols.number_of_entry(path, entry) {
            Some(number) => self.initialize(id, name, Data::Int(number)),
            None => Ok(()),
        }
    }

    /// Sets a member or a part of one. `declared` is the innermost variable on the way there.
    pub fn set(
        &mut self,
        id: ObjectId,
        name: &str,
        steps: &[Step],
        declared: Option<&VariableOutline>,
        value: Value,
    ) -> Run {
        let variable = self.declarations.member_of(&self.heap[id].class, name);
        let is_replicated = variable.is_some_and(|variable| variable.condition.is_some())
            && self.heap[id].origin == Origin::Instance;
        let shown = is_replicated.then(|| self.show(&value, declared.or(variable), steps.last()));
        let whole = self.heap.member_mut(id, name, &mut self.budget)?;
        let has_changed = store(whole, steps, value, &mut self.budget)?;
        let Some(value) = shown.filter(|_| has_changed) else { return Ok(()) };
        let property = steps.iter().fold(name.to_owned(), |path, step| match step {
            Step::Member(member) => format!("{path}.{member}"),
            Step::Element(index) => format!("{path}[{index}]"),
        });
        self.record(EventKind::Set { actor: self.actor(id), property, value })
    }

    /// `last_step` tells an array's element from the array.
    pub fn show(
        &self,
        value: &Value,
        declared: Option<&VariableOutline>,
        last_step: Option<&Step>,
    ) -> Shown {
        let is_array = declared
            .is_some_and(|variable| variable.element.is_some() || variable.count > 1)
            && !matches!(last_step, Some(Step::Element(_)));
        match value.data {
            Data::Zero if is_array && value.unknown.is_none() => Shown::List(Vec::new()),
            _ => self.show_as(value, declared.map(VariableOutline::base_kind)),
        }
    }

    fn show_as(&self, value: &Value, kind: Option<&VariableKind>) -> Shown {
        if let Some(unknown) = value.unknown {
            return Shown::Unknown { unknown: self.journal.name_of(unknown) };
        }
        match (&value.data, kind) {
            (Data::Array(items), _) => {
                Shown::List(items.iter().map(|item| self.show_as(item, kind)).collect())
            }
            (Data::Struct(_), _) | (_, Some(VariableKind::Struct(_))) => {
                self.show_struct(value, kind)
            }
            (Data::Object(id), _) if self.heap[*id].origin == Origin::Instance => {
                Shown::Instance(self.heap[*id].name.clone())
            }
            (Data::Object(id), _) => Shown::Stored(self.heap[*id].name.clone()),
            (Data::Delegate(id, function), _) => {
                Shown::Name(format!("{}.{function}", self.heap[*id].name))
            }
            (_, Some(VariableKind::Enum(path))) => {
                let entry = self.declarations.program.symbols.entry_at(path, value.int());
                entry.map_or(Shown::Int(value.int()), |entry| Shown::Entry(entry.into()))
            }
            (_, Some(VariableKind::Name)) => Shown::Name(value.name().into()),
            (Data::Text(_), _) | (_, Some(VariableKind::Str)) => Shown::Text(value.text().into()),
            (Data::Bool(_), _) | (_, Some(VariableKind::Bool)) => Shown::Bool(value.bool()),
            (_, Some(VariableKind::Double)) => Shown::Float(value.float()),
            // By way of its shortest text, so that 0.1 is not shown as 0.10000000149.
            (Data::Float(_), _) | (_, Some(VariableKind::Float)) => {
                Shown::Float((value.float() as f32).to_string().parse().unwrap_or_default())
            }
            (Data::Int(_), _)
            | (_, Some(VariableKind::Byte | VariableKind::Int | VariableKind::Id)) => {
                Shown::Int(value.int())
            }
            (Data::Zero, _) => Shown::None,
        }
    }

    /// Only the members that have been set are shown.
    fn show_struct(&self, value: &Value, kind: Option<&VariableKind>) -> Shown {
        let declared = match kind {
            Some(VariableKind::Struct(path)) => self.declarations.struct_members(path),
            _ => Vec::new(),
        };
        let show_member = |(name, member): &(String, Value)| {
            let variable = declared.iter().find(|variable| same(&variable.name, name));
            (name.clone(), self.show(member, variable.copied(), None))
        };
        Shown::Struct(value.members().iter().map(show_member).collect())
    }

    /// The path of the class that a value of type `class` holds.
    pub fn class_in(&self, value: &Value) -> Option<String> {
        let object = &self.heap[value.object()?];
        (object.origin == Origin::Class).then(|| object.class.clone())
    }

    pub fn name_of(&self, value: &Value) -> &str {
        value.object().map_or("None", |id| leaf(&self.heap[id].name))
    }
}

/// Puts `value` into a part of `whole`. Returns whether that was another before.
pub(super) fn store(
    whole: &mut Value,
    steps: &[Step],
    value: Value,
    budget: &mut Budget,
) -> Run<bool> {
    if steps.len() + value.depth() > MAX_VALUE_DEPTH {
        return Err(Halt::Size);
    }
    let mut growth = steps.len() + whole.members().len() / 16;
    let part = whole.part_mut(steps, &mut growth)?;
    let has_changed =
        !part.equals(&value) || part.text() != value.text() || part.unknown != value.unknown;
    *part = value;
    budget.spend(growth)?;
    Ok(has_changed)
}
