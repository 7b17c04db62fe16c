//! Binds the profile's fields.

use super::binder::Binder;
use super::template::BoundField;
use super::{ActorTemplate, BindOutcome, BindingReport, PropertyPath, ValueSource};
use crate::base::text::{list, same};
use crate::settings::profile::{ActorKind, Fact, FieldRule, Roles, ValueSpec};
use crate::ue3::bytecode::Audience;
use crate::ue3::schema::{Class, Field, Handle, Literal};
use crate::ue3::wire::{Coding, Member};
use crate::world::{check_elements, check_property};

impl Binder<'_> {
    /// `templates` is by [`ActorKind`].
    pub fn bind_fields(&self, templates: &mut [ActorTemplate]) -> Vec<BindingReport> {
        let profile = &self.settings.profile;
        let bind = |rule: &FieldRule| {
            let kinds =
                ActorKind::ALL.into_iter().filter(|&kind| rule.on.is_none_or(|on| on == kind));
            self.attempt(label(rule), rule.confirmed, rule.required, || {
                let mut found = Vec::new();
                for kind in kinds {
                    found.extend(self.bind_field(rule, &mut templates[kind as usize])?);
                }
                let missing = || missing(rule, self.class(rule.on.unwrap_or(ActorKind::Pawn)));
                (!found.is_empty()).then(|| list(found)).ok_or_else(missing)
            })
        };
        in_sending_order(profile.all_fields()).map(bind).collect()
    }

    /// For an actor that is of no [`ActorKind`].
    pub fn bind_other_fields(&self, template: &mut ActorTemplate) -> Vec<BindingReport> {
        let bind = |rule: &FieldRule| {
            self.attempt(label(rule), rule.confirmed, rule.required, || {
                self.bind_field(rule, template)?.ok_or_else(|| missing(rule, &template.class))
            })
        };
        in_sending_order(self.settings.profile.other_actors.fields.iter()).map(bind).collect()
    }

    /// Says where the field was found. `None` if the class lacks it.
    fn bind_field(
        &self,
        rule: &FieldRule,
        template: &mut ActorTemplate,
    ) -> Result<Option<String>, BindOutcome> {
        let (profile, class, kind) =
            (&self.settings.profile, template.class.clone(), template.kind);
        let Some((handle, member)) = find_property(rule, &class)? else { return Ok(None) };
        if profile.is_off(&member.name) {
            return Err(BindOutcome::Off);
        }
        let Roles { owner, others } = match kind {
            Some(kind) if self.settings.config.minimal => profile.minimal_roles_of(kind),
            Some(kind) => profile.roles[&kind],
            None => profile.other_actors.roles,
        };
        let role = |role: u8| ValueSpec::Fixed(Literal::Int(role.into()));
        let specs = match &rule.value {
            ValueSpec::Role => {
                vec![
                    (Some(Audience::Owner), role(owner.0)),
                    (Some(Audience::Others), role(others.0)),
                ]
            }
            ValueSpec::RemoteRole => {
                vec![
                    (Some(Audience::Owner), role(owner.1)),
                    (Some(Audience::Others), role(others.1)),
                ]
            }
            spec => vec![(rule.to, spec.clone())],
        };
        for (audience, spec) in specs {
            let source = self.source(&spec, &class, member).map_err(BindOutcome::Misfit)?;
            let group = source.group().ok_or_else(|| {
                BindOutcome::Misfit(format!("{spec:?} is for calls, not for fields"))
            })?;
            if kind == Some(ActorKind::MatchState) && is_of_a_seat(&source) {
                let misfit = format!("{spec:?} is a player's, and the MatchState is nobody's");
                return rule.on.map_or(Ok(None), |_| Err(BindOutcome::Misfit(misfit)));
            }
            for (element, source) in
                self.elements(source, &class, handle).map_err(BindOutcome::Misfit)?
            {
                let property = Some(template.properties.declare(&class, handle, element, audience));
                let path = PropertyPath { handle, element, steps: Vec::new() };
                template.fields[group as usize].push(BoundField { path, property, source });
            }
        }
        Ok(Some(format!("{}.{} (handle {})", class.name(), member.name, handle.0)))
    }

    /// A fixed array travels one element at a time.
    fn elements(
        &self,
        source: ValueSource,
        class: &Class,
        handle: Handle,
    ) -> Result<Vec<(u16, ValueSource)>, String> {
        let wire = &self.settings.profile.wire;
        let checked = match &source {
            ValueSource::Fixed(value) => check_elements(class, handle, value, wire)
                .map(|elements| (0..).zip(elements.into_iter().map(ValueSource::Fixed)).collect()),
            ValueSource::WhileLive { live, .. } => {
                check_property(class, handle, 0, live, wire).map(|_| vec![(0, source.clone())])
            }
            _ => Ok(vec![(0, source)]),
        };
        checked.map_err(|error| error.to_string())
    }
}

/// One wrong value garbles the rest of its bunch, and a rotator ends one.
fn in_sending_order<'a>(
    rules: impl Iterator<Item = &'a FieldRule>,
) -> impl Iterator<Item = &'a FieldRule> {
    let mut rules: Vec<_> = rules.collect();
    rules.sort_by_key(|rule| (!rule.confirmed, rule.value == ValueSpec::Fact(Fact::Facing)));
    rules.into_iter()
}

fn label(rule: &FieldRule) -> &str {
    rule.name
        .as_deref()
        .or(rule.holding.as_deref())
        .unwrap_or("a field without `name` or `holding`")
}

fn missing(rule: &FieldRule, class: &Class) -> BindOutcome {
    BindOutcome::Missing(match &rule.name {
        Some(name) => class.describe_missing(name),
        None => "no replicated enum has that entry".into(),
    })
}

fn find_property<'a>(
    rule: &FieldRule,
    class: &'a Class,
) -> Result<Option<(Handle, &'a Member)>, BindOutcome> {
    if let Some(name) = &rule.name {
        return Ok(class.property(name));
    }
    let holders = class.handles().filter_map(|(handle, field)| match field {
        Field::Property(member @ Member { coding: Coding::Enum(of), .. }) => {
            of.entries.iter().any(|entry| same(entry, label(rule))).then_some((handle, member))
        }
        _ => None,
    });
    let holders: Vec<_> = holders.collect();
    if holders.len() > 1 {
        let names = list(holders.iter().map(|(_, member)| &member.name));
        return Err(BindOutcome::Ambiguous(format!(
            "{} has several fields that hold it: {names}",
            class.path
        )));
    }
    Ok(holders.first().copied())
}

fn is_of_a_seat(source: &ValueSource) -> bool {
    use Fact::*;
    match source {
        ValueSource::Fact(fact) => {
            !matches!(fact, ServerName | HasBegun | IsOver | Elapsed | Remaining | LimitMinutes)
        }
        ValueSource::Stat(_) => true,
        ValueSource::Actor(kind) => *kind != ActorKind::MatchState,
        ValueSource::Fixed(_) | ValueSource::WhileLive { .. } => false,
    }
}
