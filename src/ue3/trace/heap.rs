//! The objects of a trace, and their values.

use std::collections::HashMap;

use super::budget::{Budget, Halt, MAX_OBJECTS, Run};
use super::value::{Data, ObjectId, Step, Value};
use crate::base::text::{leaf, same};
use crate::ue3::bytecode::{Declarations, State};
use crate::ue3::package::{TagValue, VariableKind};

const CLASS_OF_CLASSES: &str = "Core.Class";
const STEPS_PER_OBJECT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The script or the scenario has made it.
    Instance,
    /// It stands for a class, and holds that class's defaults.
    Class,
    /// It is stored in a package, and its values have not been read.
    Asset,
}

#[derive(Debug)]
pub(super) struct Object<'a> {
    /// An instance's is as in `Pawn_0`. Any other's is its path.
    pub name: String,
    /// The path of the class whose functions and defaults it has.
    pub class: String,
    pub origin: Origin,
    pub is_destroyed: bool,
    /// The last is the one that it is in. The others were left by `PushState`.
    pub states: Vec<State<'a>>,
    /// Where its state's code is to begin.
    pub pending_label: Option<String>,
    /// By name in lower case.
    values: HashMap<String, Value>,
    has_defaults: bool,
}

pub(super) struct Heap<'a> {
    declarations: &'a Declarations<'a>,
    objects: Vec<Object<'a>>,
    /// Classes and assets, by path in lower case.
    by_path: HashMap<String, ObjectId>,
    instance_counts: HashMap<String, usize>,
}

impl<'a> std::ops::Index<ObjectId> for Heap<'a> {
    type Output = Object<'a>;

    fn index(&self, id: ObjectId) -> &Object<'a> {
        &self.objects[id.0]
    }
}

impl std::ops::IndexMut<ObjectId> for Heap<'_> {
    fn index_mut(&mut self, id: ObjectId) -> &mut Self::Output {
        &mut self.objects[id.0]
    }
}

impl<'a> Heap<'a> {
    pub fn new(declarations: &'a Declarations<'a>) -> Self {
        Self {
            declarations,
            objects: Vec::new(),
            by_path: HashMap::new(),
            instance_counts: HashMap::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ObjectId> + use<> {
        (0..self.len()).map(ObjectId)
    }

    /// `is_of_class` is a cast such as `class<Pawn>(x)`.
    pub fn can_be_cast(&self, id: ObjectId, class: &str, is_of_class: bool) -> bool {
        match self[id].origin {
            Origin::Class if !is_of_class => {
                ["Class", "Object"].iter().any(|own| same(leaf(class), own))
            }
            Origin::Class => self.is_a(id, class),
            Origin::Instance | Origin::Asset => !is_of_class && self.is_a(id, class),
        }
    }

    pub fn is_a(&self, id: ObjectId, class: &str) -> bool {
        self.declarations.is_a(&self[id].class, class)
    }

    /// Those that have not been destroyed, the oldest first.
    pub fn instances_of<'s>(&'s self, class: &'s str) -> impl DoubleEndedIterator<Item = ObjectId> {
        self.ids().filter(move |&id| {
            self[id].origin == Origin::Instance && !self[id].is_destroyed && self.is_a(id, class)
        })
    }

    pub fn class_object(&mut self, path: &str) -> Run<ObjectId> {
        self.stored(path, path, Origin::Class)
    }

    /// `class` is what is known of the object's class. It is `Class` for one that is not at hand.
    pub fn object_at(&mut self, path: &str, class: &str) -> Run<Value> {
        if path.is_empty() {
            return Ok(Value::default());
        }
        let is_class = same(leaf(class), "Class") || self.declarations.class(path).is_some();
        let id = if is_class {
            self.class_object(path)
        } else {
            self.stored(path, class, Origin::Asset)
        };
        Ok(Some(id?).into())
    }

    fn stored(&mut self, path: &str, class: &str, origin: Origin) -> Run<ObjectId> {
        if let Some(&known) = self.by_path.get(&path.to_lowercase()) {
            return Ok(known);
        }
        let id = self.add(path.into(), class, origin)?;
        self.by_path.insert(path.to_lowercase(), id);
        Ok(id)
    }

    pub fn instantiate(&mut self, class: &str, budget: &mut Budget) -> Run<ObjectId> {
        budget.spend(STEPS_PER_OBJECT)?;
        let count = self.instance_counts.entry(leaf(class).to_lowercase()).or_default();
        let name = format!("{}_{count}", leaf(class));
        *count += 1;
        self.add(name, class, Origin::Instance)
    }

    fn add(&mut self, name: String, class: &str, origin: Origin) -> Run<ObjectId> {
        if self.len() >= MAX_OBJECTS {
            return Err(Halt::Objects);
        }
        self.objects.push(Object {
            name,
            class: class.into(),
            origin,
            is_destroyed: false,
            states: Vec::new(),
            pending_label: None,
            values: HashMap::new(),
            has_defaults: false,
        });
        Ok(ObjectId(self.len() - 1))
    }

    /// `None` for a member that neither the object nor its class has a value for.
    pub fn member(&mut self, id: ObjectId, name: &str, budget: &mut Budget) -> Run<Option<&Value>> {
        let key = name.to_lowercase();
        if self[id].values.contains_key(&key) {
            return Ok(self[id].values.get(&key));
        }
        if let Some(value) = self.intrinsic(id, &key)? {
            return Ok(Some(self[id].values.entry(key).or_insert(value)));
        }
        if self[id].origin == Origin::Asset {
            return Ok(None);
        }
        let class = self.class_object(&self[id].class.clone())?;
        self.load_defaults(class, budget)?;
        Ok(self[class].values.get(&key))
    }

    /// The object gets a copy of its default first.
    pub fn member_mut(&mut self, id: ObjectId, name: &str, budget: &mut Budget) -> Run<&mut Value> {
        let key = name.to_lowercase();
        if !self[id].values.contains_key(&key) {
            let default = self.member(id, name, budget)?.cloned().unwrap_or_default();
            budget.spend(default.weight())?;
            self[id].values.insert(key.clone(), default);
        }
        Ok(self[id].values.entry(key).or_default())
    }

    /// The members that the engine gives every object.
    fn intrinsic(&mut self, id: ObjectId, key: &str) -> Run<Option<Value>> {
        let class = match self[id].origin {
            Origin::Class => CLASS_OF_CLASSES.into(),
            Origin::Instance | Origin::Asset => self[id].class.clone(),
        };
        Ok(match key {
            "name" => Some(Data::name(leaf(&self[id].name)).into()),
            "class" => Some(Some(self.class_object(&class)?).into()),
            _ => None,
        })
    }

    fn load_defaults(&mut self, id: ObjectId, budget: &mut Budget) -> Run {
        if std::mem::replace(&mut self[id].has_defaults, true) {
            return Ok(());
        }
        let class = self[id].class.clone();
        for (name, stored, _) in self.declarations.program.defaults(&class) {
            let (name, steps) = split_element(&name);
            let kind =
                self.declarations.member_of(&class, name).map(|variable| variable.base_kind());
            let value = self.convert(&stored, kind, budget)?;
            let mut growth = value.weight();
            let whole = self[id].values.entry(name.to_lowercase()).or_default();
            *whole.part_mut(&steps, &mut growth)? = value;
            budget.spend(growth)?;
        }
        Ok(())
    }

    fn convert(
        &mut self,
        stored: &TagValue,
        kind: Option<&VariableKind>,
        budget: &mut Budget,
    ) -> Run<Value> {
        budget.spend(1)?;
        let data = match (stored, kind) {
            (TagValue::Bool(value), _) => Data::Bool(*value),
            (TagValue::Int(value), _) => Data::Int(*value),
            (TagValue::Float(value), _) => Data::Float(*value),
            (TagValue::Text(entry), Some(VariableKind::Enum(path))) => {
                let number = self.declarations.program.symbols.number_of_entry(path, entry);
                Data::Int(number.unwrap_or(0))
            }
            (TagValue::Text(name), Some(VariableKind::Name)) => Data::name(name),
            (TagValue::Text(text), _) => Data::Text(text.clone()),
            (TagValue::Object(path), Some(VariableKind::Object(class))) => {
                return self.object_at(path, class);
            }
            (TagValue::Object(path), Some(VariableKind::Class(_))) => {
                return self.object_at(path, "Class");
            }
            (TagValue::Object(path), _) => return self.object_at(path, ""),
            (TagValue::Vector(parts), _) => Data::vector(parts.map(f64::from)),
            (TagValue::Rotator(parts), _) => Data::rotator(*parts),
            (TagValue::List(items), _) => Data::Array(
                items.iter().map(|item| self.convert(item, kind, budget)).collect::<Run<_>>()?,
            ),
            (TagValue::Members(members), _) => return self.convert_struct(members, kind, budget),
        };
        Ok(data.into())
    }

    fn convert_struct(
        &mut self,
        members: &[(String, TagValue)],
        kind: Option<&VariableKind>,
        budget: &mut Budget,
    ) -> Run<Value> {
        let declared = match kind {
            Some(VariableKind::Struct(path)) => self.declarations.struct_members(path),
            _ => Vec::new(),
        };
        let mut whole = Value::default();
        for (name, stored) in members {
            let (name, mut steps) = split_element(name);
            steps.insert(0, Step::Member(name.into()));
            let member = declared.iter().find(|member| same(&member.name, name));
            let value = self.convert(stored, member.map(|member| member.base_kind()), budget)?;
            let mut growth = (declared.len() + members.len()) / 16;
            *whole.part_mut(&steps, &mut growth)? = value;
            budget.spend(growth)?;
        }
        Ok(whole)
    }
}

/// `Slots[2]` is `Slots` and the step to its element.
fn split_element(name: &str) -> (&str, Vec<Step>) {
    let element = name.strip_suffix(']').and_then(|name| name.split_once('['));
    match element.and_then(|(array, index)| Some((array, index.parse::<u16>().ok()?))) {
        Some((array, index)) => (array, vec![Step::Element(index.into())]),
        None => (name, Vec::new()),
    }
}
