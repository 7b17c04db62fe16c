//! Where the arguments of a relayed call come from.

use super::occurrence::{Occurrence, RelayedEvent, Role};
use crate::base::text::{did_you_mean, list};
use crate::base::whole_units;
use crate::mirror::links::Links;
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::sim::Sim;
use crate::ue3::schema::Literal;
use crate::ue3::wire::{Coding, Member, Name, Value};
use crate::world::WorldValue;

const DATA_PREFIX: &str = "ability.data.";

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Fixed(WorldValue),
    /// One for each member of a struct.
    Members(Vec<Argument>),
    Actor(Role, ActorKind),
    Stat(Role, Stat),
    Id(Role),
    AvatarId(Role),
    Name(Role),
    Location(Role),
    Clock,
    Slot,
    SlotIndex,
    ReadyAt,
    CastEndsAt,
    Reason,
    Amount,
    Absorbed,
    AbilityNumber,
    AbilityName,
    Rank,
    Cooldown,
    CastSeconds,
    /// One of the owner's own values of the ability.
    Data(String),
}

impl Argument {
    /// Reads a word such as `victim.pawn`, and checks that the parameter can carry it.
    pub fn parse(word: &str, event: RelayedEvent, parameter: &Member) -> Result<Self, String> {
        let argument = Self::from_word(word, event)?;
        let coding = &parameter.coding;
        let is_text = matches!(coding, Coding::Text | Coding::Name);
        let fits = match argument {
            Self::Actor(..) => matches!(coding, Coding::Object(_)),
            Self::Location(_) => *coding == Coding::Vector,
            Self::Name(_) | Self::Reason | Self::AbilityName => is_text,
            Self::Data(_) => is_text || coding.is_number(),
            _ => coding.is_number(),
        };
        (fits && parameter.count == 1)
            .then_some(argument)
            .ok_or_else(|| format!("{parameter} cannot carry {word}"))
    }

    fn from_word(word: &str, event: RelayedEvent) -> Result<Self, String> {
        let details = Self::details_of(event);
        if let Some((_, detail)) = details.iter().find(|(known, _)| *known == word) {
            return Ok(detail.clone());
        }
        if let Some(key) =
            word.strip_prefix(DATA_PREFIX).filter(|_| event != RelayedEvent::Respawned)
        {
            return Ok(Self::Data(key.into()));
        }
        let of_fighter =
            word.split_once('.').and_then(|(role, rest)| Some((event.role(role).ok()?, rest)));
        Ok(match of_fighter {
            Some((role, "pawn")) => Self::Actor(role, ActorKind::Pawn),
            Some((role, "info")) => Self::Actor(role, ActorKind::PlayerInfo),
            Some((role, "id")) => Self::Id(role),
            Some((role, "avatar_id")) => Self::AvatarId(role),
            Some((role, "name")) => Self::Name(role),
            Some((role, "location")) => Self::Location(role),
            Some((role, stat)) => Self::Stat(role, Stat::from_word(stat)?),
            None => {
                let pawns: Vec<_> =
                    event.roles().iter().map(|role| format!("{role}.pawn")).collect();
                let known =
                    details.iter().map(|(known, _)| *known).chain(pawns.iter().map(String::as_str));
                let hint = did_you_mean(word, known.clone());
                return Err(format!("the event has no {word}{hint} (it has: {})", list(known)));
            }
        })
    }

    /// The event's values that are not of a fighter.
    fn details_of(event: RelayedEvent) -> Vec<(&'static str, Self)> {
        use Argument::*;
        let mut all = vec![("clock", Clock)];
        if event.is_of_a_use() {
            all.extend([("slot", Slot), ("slot_index", SlotIndex)]);
        }
        if matches!(event, RelayedEvent::Used | RelayedEvent::CastStarted) {
            all.extend([("ready_at", ReadyAt), ("cast_ends_at", CastEndsAt)]);
        }
        if matches!(event, RelayedEvent::Refused | RelayedEvent::Interrupted) {
            all.push(("reason", Reason));
        }
        if event.is_of_a_hit() {
            all.extend([("amount", Amount), ("absorbed", Absorbed)]);
        }
        if event != RelayedEvent::Respawned {
            all.extend([
                ("ability.id", AbilityNumber),
                ("ability.name", AbilityName),
                ("ability.rank", Rank),
                ("ability.cooldown", Cooldown),
                ("ability.cast_seconds", CastSeconds),
            ]);
        }
        all
    }

    /// What the event lacks, as a hit may lack a source, is zero.
    pub(super) fn values<L: FromIterator<WorldValue>>(
        arguments: &[Self],
        parameters: &[Member],
        event: &Occurrence,
        links: &Links,
        sim: &Sim,
    ) -> L {
        let value = |(argument, parameter): (&Self, &Member)| {
            argument.value(event, &parameter.coding, links, sim).unwrap_or_default()
        };
        arguments.iter().zip(parameters).map(value).collect()
    }

    fn value(
        &self,
        event: &Occurrence,
        coding: &Coding,
        links: &Links,
        sim: &Sim,
    ) -> Option<WorldValue> {
        let fighter = |role: &Role| event.fighter(*role, sim);
        let ability = || Some(&sim.rulebook.ability(event.made.ability?).numbers);
        let text = |text: &str| match coding {
            Coding::Name if text.is_empty() => Value::Zero,
            Coding::Name => Value::Name(Name::parse(text)),
            _ => Value::Text(text.into()),
        };
        Some(match self {
            Self::Fixed(value) => value.clone(),
            Self::Members(members) => {
                let Coding::Struct(of) = coding else { return None };
                Value::List(Self::values(members, &of.members, event, links, sim))
            }
            Self::Actor(role, kind) => Value::of_actor(links.actor_of(fighter(role)?, *kind)?),
            Self::Stat(role, stat) => Value::Double(fighter(role)?.stat(*stat)),
            Self::Id(role) => Value::Double(fighter(role)?.id.0.into()),
            Self::AvatarId(role) => Value::Int(links.avatar_id(fighter(role)?).0),
            Self::Name(role) => text(&fighter(role)?.name),
            Self::Location(role) => Value::Vector(whole_units(fighter(role)?.location())),
            Self::Clock => Value::Double(sim.clock_at(sim.now)),
            Self::Slot => Value::Double(event.made.slot as f64),
            Self::SlotIndex => Value::Double(event.made.slot as f64 - 1.0),
            Self::ReadyAt => Value::Double(sim.clock_at(sim.now + event.made.cooldown)),
            Self::CastEndsAt => Value::Double(sim.clock_at(sim.now + event.made.cast_time)),
            Self::Reason => text(event.reason.as_ref()?.word()),
            Self::Amount => Value::Double(event.amount.into()),
            Self::Absorbed => Value::Double(event.absorbed.into()),
            Self::AbilityNumber => Value::Int(ability()?.id as i32),
            Self::AbilityName => text(&ability()?.name),
            Self::Rank => Value::Double(ability()?.rank.into()),
            Self::Cooldown => Value::Double(ability()?.cooldown.into()),
            Self::CastSeconds => Value::Double(ability()?.cast_seconds.into()),
            // A value of another type than the parameter's drops the call, of which the host is told.
            Self::Data(key) => match ability()?.data.get(key)? {
                Literal::Text(given) => text(given),
                Literal::Bool(set) => Value::Bool(*set),
                other => Value::Double(other.number()?),
            },
        })
    }
}
