//! Fills in the arguments that the profile gives the call with which the client uses a slot.

use super::world::ClientActor;
use crate::settings::profile::Headless;
use crate::ue3::schema::{Literal, member_position};
use crate::ue3::wire::{ChannelId, Coding, Member, Name, Value};

/// One press of a hotkey.
#[derive(Clone, Copy)]
pub(super) struct Hotkey<'a> {
    pub names: &'a Headless,
    /// From 0.
    pub slot: u8,
    pub target: Option<(ChannelId, &'a ClientActor)>,
}

impl Hotkey<'_> {
    pub fn value(self, given: &Literal, parameter: &Member) -> Result<Value, String> {
        let misfit =
            || format!("{parameter} cannot carry {}", crate::base::ron_text::to_text(given, 0));
        let coding = &parameter.coding;
        Ok(match (coding, given) {
            (_, Literal::List(items)) if parameter.count > 1 => {
                let element = Member { count: 1, ..parameter.clone() };
                Value::List(
                    items
                        .iter()
                        .map(|item| self.value(item, &element))
                        .collect::<Result<_, _>>()?,
                )
            }
            _ if parameter.count > 1 => return Err(misfit()),
            (Coding::Struct(of), Literal::Members(given)) => {
                let mut members = vec![Value::Zero; of.members.len()];
                for (name, given) in given {
                    let position = member_position(of, name)?;
                    members[position] = self.value(given, &of.members[position])?;
                }
                Value::List(members)
            }
            (Coding::Object(_), Literal::Text(text)) if text == "{target}" => {
                self.target.map(|(channel, _)| Value::of_actor(channel)).unwrap_or_default()
            }
            (Coding::Text, Literal::Text(text)) => Value::Text(self.fill_in(text)?),
            (Coding::Name, Literal::Text(text)) => Value::Name(Name::parse(&self.fill_in(text)?)),
            (Coding::Enum(of), Literal::Text(text))
                if let Some(position) = of.entries.iter().position(|entry| entry == text) =>
            {
                Value::Int(position as i32)
            }
            (_, Literal::Text(text)) if coding.is_number() && text != "{target}" => {
                Value::Double(self.fill_in(text)?.parse().map_err(|_| misfit())?)
            }
            (_, Literal::Bool(set)) if coding.is_number() => Value::Bool(*set),
            _ => Value::Double(given.number().filter(|_| coding.is_number()).ok_or_else(misfit)?),
        })
    }

    /// Replaces each word in braces.
    pub fn fill_in(self, text: &str) -> Result<String, String> {
        let mut filled = String::new();
        let mut rest = text;
        while let Some((before, (word, after))) =
            rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
        {
            filled += before;
            filled += &self.meaning(word)?;
            rest = after;
        }
        Ok(filled + rest)
    }

    fn meaning(self, word: &str) -> Result<String, String> {
        Ok(match (word, word.strip_prefix("target.")) {
            ("slot", _) => (u16::from(self.slot) + 1).to_string(),
            ("slot_index", _) => self.slot.to_string(),
            ("ability", _) if self.names.abilities.is_empty() => {
                return Err(
                    "{ability} needs the ids of the hotbar's abilities in `headless.abilities`"
                        .into(),
                );
            }
            ("ability", _) => {
                self.names.abilities.get(usize::from(self.slot)).unwrap_or(&0).to_string()
            }
            (_, Some(property)) => match self.target {
                Some((_, pawn)) if pawn.class.property(property).is_none() => {
                    return Err(pawn.class.describe_missing(property));
                }
                target => match target.and_then(|(_, pawn)| pawn.get(property)) {
                    Some(Value::Text(text)) => text.clone(),
                    other => other.map_or(0.0, Value::number).to_string(),
                },
            },
            _ => {
                return Err(format!(
                    "{{{word}}} is none of {{slot}}, {{slot_index}}, {{ability}} and {{target.NAME}}"
                ));
            }
        })
    }
}
