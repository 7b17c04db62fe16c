//! Values and results that the user has set, in place of what the script would get.

use super::budget::{Halt, Run};
use super::literal;
use super::value::{ObjectId, Value};
use super::world::World;
use crate::base::text::{ends_path, leaf, same};
use crate::ue3::bytecode::Declarations;
use crate::ue3::package::VariableOutline;

#[derive(Debug)]
struct Assumption {
    /// As in `bDelayedStart`, `GameInfo.bDelayedStart` or `native_302`.
    name: String,
    text: String,
    /// It is read once, so that an object that it names stays the same one.
    value: Option<Value>,
}

#[derive(Debug, Default)]
pub(super) struct Assumptions(Vec<Assumption>);

impl Assumptions {
    /// Each of `given` is as in `Name=Value`.
    pub fn new(given: &[String]) -> Run<Self> {
        let mut all = Vec::<Assumption>::new();
        for given in given {
            let parts = given.split_once('=').map(|(name, text)| (name.trim(), text.trim()));
            let Some((name, text)) = parts.filter(|(name, _)| !name.is_empty()) else {
                let cause = format!("an assumption is written NAME=VALUE, and not {given:?}");
                return Err(Halt::Input(cause));
            };
            if all.iter().any(|earlier| same(&earlier.name, name)) {
                return Err(Halt::Input(format!("{name} is assumed twice")));
            }
            all.push(Assumption { name: name.into(), text: text.into(), value: None });
        }
        Ok(Self(all))
    }

    /// What is assumed for the variable or the function at `path`, which `object` may have from an ancestor.
    pub fn get(
        &mut self,
        world: &mut World,
        path: &str,
        object: Option<ObjectId>,
        declared: Option<&VariableOutline>,
    ) -> Run<Option<Value>> {
        let is_for_it = |assumption: &&mut Assumption| {
            let by_class = assumption.name.rsplit_once('.').zip(object);
            ends_path(path, &assumption.name)
                || by_class.is_some_and(|((class, name), id)| {
                    same(name, leaf(path)) && world.heap.is_a(id, class)
                })
        };
        let Some(assumption) = self.0.iter_mut().rfind(is_for_it) else { return Ok(None) };
        if assumption.value.is_none() {
            assumption.value =
                Some(literal::parse(world, &assumption.name, &assumption.text, declared)?);
        }
        world.budget.spend(assumption.value.as_ref().map_or(0, Value::weight))?;
        Ok(assumption.value.clone())
    }

    /// Says of each that has had no effect why that may be.
    pub fn unused(&self, declarations: &Declarations) -> Vec<String> {
        let explain = |Assumption { name, .. }: &Assumption| {
            if declarations.has_value_named(leaf(name)) {
                format!("{name} was assumed, but nothing read or called it")
            } else {
                format!("{name} was assumed, but no variable or function has that name")
            }
        };
        self.0.iter().filter(|assumption| assumption.value.is_none()).map(explain).collect()
    }
}
