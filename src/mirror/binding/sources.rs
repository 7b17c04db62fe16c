//! Checks that a field or a parameter can carry what the profile gives it.

use super::ValueSource;
use super::binder::Binder;
use crate::settings::profile::{ActorKind, Fact, ValueSpec};
use crate::ue3::schema::{Class, Literal};
use crate::ue3::wire::{Coding, Member};

impl Binder<'_> {
    /// `member` is a property of `class`, or a parameter of one of its functions.
    pub fn source(
        &self,
        spec: &ValueSpec,
        class: &Class,
        member: &Member,
    ) -> Result<ValueSource, String> {
        let constant = |literal: &Literal| literal.to_constant(member, &self.settings.packages);
        let default = || self.settings.default_value(class, member);
        let holds =
            |kind| matches!(&member.coding, Coding::Object(base) if self.class(kind).is_a(base));
        let (source, fits) = match *spec {
            ValueSpec::Fixed(ref literal) => return constant(literal).map(ValueSource::Fixed),
            ValueSpec::ModeClass => {
                return constant(&Literal::Text(self.mode.into())).map(ValueSource::Fixed);
            }
            ValueSpec::Role | ValueSpec::RemoteRole => {
                return Err("roles are for fields, not for calls".into());
            }
            ValueSpec::WhileLive(ref literal) | ValueSpec::WhileArmed(ref literal) => {
                let needs_arms = matches!(spec, ValueSpec::WhileArmed(_));
                (
                    ValueSource::WhileLive {
                        live: constant(literal)?,
                        after: default(),
                        needs_arms,
                    },
                    true,
                )
            }
            ValueSpec::ClassDefault => (ValueSource::Fixed(default()), member.coding.can_be_sent()),
            ValueSpec::Stat(stat) => (ValueSource::Stat(stat), member.coding.is_number()),
            ValueSpec::Actor(kind) => (ValueSource::Actor(kind), holds(kind)),
            ValueSpec::Fact(fact) => {
                let fits = match fact {
                    Fact::ServerName | Fact::Name | Fact::Text => member.coding == Coding::Text,
                    Fact::Location | Fact::Velocity => member.coding == Coding::Vector,
                    Fact::Facing => member.coding == Coding::Rotator,
                    Fact::Speaker => holds(ActorKind::PlayerInfo),
                    _ => member.coding.is_number(),
                };
                (ValueSource::Fact(fact), fits)
            }
        };
        (fits && member.count == 1)
            .then_some(source)
            .ok_or_else(|| format!("{member} cannot carry {spec:?}"))
    }
}
