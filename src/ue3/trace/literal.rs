//! Reads a value that the user has typed, as an argument or an assumption.

use super::budget::{Halt, MAX_VALUE_DEPTH, Run};
use super::natives;
use super::value::{Data, ObjectId, Step, Value};
use super::world::World;
use crate::base::text::{did_you_mean, list, same};
use crate::ue3::package::{VariableKind, VariableOutline};

/// `declared` is `None` where no package at hand says what type is due. `name` is for errors.
pub(super) fn parse(
    world: &mut World,
    name: &str,
    text: &str,
    declared: Option<&VariableOutline>,
) -> Run<Value> {
    Parser { world, depth: 0 }.variable(text, declared).map_err(|halt| match halt {
        Halt::Input(cause) => Halt::Input(format!("{name}: {cause}")),
        other => other,
    })
}

struct Parser<'w, 'a> {
    world: &'w mut World<'a>,
    depth: usize,
}

impl Parser<'_, '_> {
    fn variable(&mut self, text: &str, declared: Option<&VariableOutline>) -> Run<Value> {
        let Some(variable) = declared else { return Ok(guess(text).into()) };
        if variable.element.is_none() && variable.count == 1 {
            return self.value(text, &variable.kind);
        }
        let items = split(text, "a list, as in (1,2)")?;
        let items = items.into_iter().map(|item| self.value(item, variable.base_kind()));
        Ok(Data::Array(items.collect::<Run<_>>()?).into())
    }

    fn value(&mut self, text: &str, kind: &VariableKind) -> Run<Value> {
        let word = text.trim();
        let wrong = |due: &str| Halt::Input(format!("expected {due}, and got {word:?}"));
        let data = match kind {
            VariableKind::Str => Data::Text(unquoted(text).into()),
            VariableKind::Name => Data::name(unquoted(word)),
            VariableKind::Bool => {
                Data::Bool(word.to_lowercase().parse().map_err(|_| wrong("true or false"))?)
            }
            VariableKind::Byte => Data::Int(
                word.parse::<u8>().map_err(|_| wrong("a whole number from 0 to 255"))?.into(),
            ),
            VariableKind::Int | VariableKind::Id => {
                Data::Int(word.parse().map_err(|_| wrong("a whole number"))?)
            }
            VariableKind::Float => {
                Data::Float(word.parse::<f32>().map_err(|_| wrong("a number"))?.into())
            }
            VariableKind::Double => Data::Float(word.parse().map_err(|_| wrong("a number"))?),
            VariableKind::Enum(path) => {
                let symbols = &self.world.declarations.program.symbols;
                let number =
                    symbols.number_of_entry(path, word).or(word.parse::<u8>().ok().map(i32::from));
                Data::Int(
                    number
                        .ok_or_else(|| wrong(&format!("one of {}", list(symbols.entries(path)))))?,
                )
            }
            VariableKind::Struct(path) => return self.members(word, path),
            _ if same(word, "none") => Data::Zero,
            VariableKind::Class(due) => {
                let class = self.world.declarations.class_named(word).map_err(Halt::Input)?;
                self.check_class(&class.path, due)?;
                Data::Object(self.world.heap.class_object(&class.path)?)
            }
            VariableKind::Object(due) => {
                let object = self.object(word)?;
                self.check_class(&self.world.heap[object].class, due)?;
                Data::Object(object)
            }
            VariableKind::Unsendable("Interface") => Data::Object(self.object(word)?),
            VariableKind::Array | VariableKind::Unsendable(_) | VariableKind::Unknown(_) => {
                guess(word)
            }
        };
        Ok(data.into())
    }

    /// An object is given by its name in the trace, or by its class: the newest of that class, or else a new one.
    fn object(&mut self, word: &str) -> Run<ObjectId> {
        let heap = &self.world.heap;
        if let Some(named) =
            heap.ids().find(|&id| same(&heap[id].name, word) && !word.contains('.'))
        {
            return Ok(named);
        }
        let class = self.world.declarations.class_named(word).map_err(Halt::Input)?;
        natives::newest_or_new(self.world, &class.path)
    }

    /// A class passes if it, or what is due, is in no package at hand.
    fn check_class(&self, class: &str, due: &str) -> Run {
        let declarations = self.world.declarations;
        let is_known = |path: &str| declarations.class(path).is_some();
        if is_known(due)
            && declarations.ancestry(class).all(is_known)
            && !declarations.is_a(class, due)
        {
            return Err(Halt::Input(format!("expected a {due}, and got a {class}")));
        }
        Ok(())
    }

    fn members(&mut self, text: &str, path: &str) -> Run<Value> {
        self.depth += 2;
        if self.depth > MAX_VALUE_DEPTH {
            return Err(Halt::Size);
        }
        let declared = self.world.declarations.struct_members(path);
        let mut whole = Value::default();
        for part in split(text, "a struct, as in (X=1,Y=2)")? {
            let no_name = || {
                Halt::Input(format!("expected a member and its value, as in X=1, and got {part:?}"))
            };
            let (name, text) = part.split_once('=').ok_or_else(no_name)?;
            let name = name.trim();
            let member = declared.iter().find(|member| same(&member.name, name)).copied();
            if member.is_none() && !declared.is_empty() {
                let hint = did_you_mean(name, declared.iter().map(|member| member.name.as_str()));
                return Err(Halt::Input(format!("{path} has no member {name}{hint}")));
            }
            let name = member.map_or(name, |member| &member.name);
            *whole.part_mut(&[Step::Member(name.into())], &mut 0)? =
                self.variable(text.trim(), member)?;
        }
        self.depth -= 2;
        Ok(whole)
    }
}

fn guess(text: &str) -> Data {
    let as_bool = text.to_lowercase().parse().map(Data::Bool).ok();
    let as_number = || text.parse().map(Data::Int).or_else(|_| text.parse().map(Data::Float)).ok();
    as_bool.or_else(as_number).unwrap_or_else(|| Data::name(unquoted(text)))
}

fn unquoted(text: &str) -> &str {
    let within = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or_else(|| within('\'')).unwrap_or(text)
}

/// The parts of `(a, (b, c), "d,e")`. `due` says what else was expected.
fn split<'t>(text: &'t str, due: &str) -> Run<Vec<&'t str>> {
    let inside = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let inside = inside.ok_or_else(|| Halt::Input(format!("expected {due}, and got {text:?}")))?;
    let mut depth = 0_i32;
    let mut is_quoted = false;
    let is_separator = |letter: char| {
        is_quoted ^= letter == '"';
        depth += i32::from(!is_quoted && letter == '(') - i32::from(!is_quoted && letter == ')');
        letter == ',' && depth == 0 && !is_quoted
    };
    Ok(inside.split(is_separator).map(str::trim).filter(|part| !part.is_empty()).collect())
}
