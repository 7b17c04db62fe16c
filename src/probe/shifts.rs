//! Handles that a client has and we lack, or the other way round, at one place in a class.

use std::fmt;

use crate::base::text::{leaf, same};
use crate::settings::profile::{Profile, ValueSpec};
use crate::ue3::schema::{Catalog, Class, Field, HandleEdit};

/// Handles from `position` on are `by` higher on the client.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift<'a> {
    pub by: isize,
    pub position: usize,
    /// The class in which that is, with its own fields and the position among those.
    pub owner: &'a str,
    own: &'a [Field],
    own_position: usize,
}

impl Shift<'_> {
    /// Our handle for the client's number. `None` for an inserted one.
    pub fn to_ours(self, number: usize) -> Option<usize> {
        if number < self.position {
            return Some(number);
        }
        number.checked_add_signed(-self.by).filter(|&ours| ours >= self.position)
    }

    /// The first of our handles that has another number.
    pub fn first_moved(self) -> usize {
        self.position + self.removed().len()
    }

    fn removed(&self) -> &[Field] {
        &self.own[self.own_position..][..self.by.min(0).unsigned_abs()]
    }

    pub fn edits(self) -> Vec<HandleEdit> {
        let (class, before) =
            (self.owner.to_owned(), self.own.get(self.own_position).map(|it| it.name().into()));
        let inserted = vec![
            HandleEdit::Insert { class: class.clone(), name: None, before };
            self.by.max(0) as usize
        ];
        let removed = self
            .removed()
            .iter()
            .map(|it| HandleEdit::Remove { class: class.clone(), name: it.name().into() });
        removed.chain(inserted).collect()
    }
}

impl fmt::Display for Shift<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = match self.by.unsigned_abs() {
            1 => "one handle".into(),
            many => format!("{many} handles"),
        };
        let verb = if self.by > 0 { "inserted" } else { "removed" };
        match self.own.get(self.own_position + self.removed().len()) {
            Some(next) => write!(out, "{count} {verb} before {}", next.name()),
            None => write!(out, "{count} {verb} at the end of {}", leaf(self.owner)),
        }
    }
}

/// Every shift of at most `most` handles that removes no field of `profile`.
pub(super) fn shifts<'a>(
    profile: &Profile,
    catalog: &Catalog,
    class: &'a Class,
    most: isize,
) -> Vec<Shift<'a>> {
    // A client that makes any call has read its roles, so all up to those is right.
    let roles = profile
        .all_fields()
        .filter(|rule| matches!(rule.value, ValueSpec::Role | ValueSpec::RemoteRole));
    let last_role = roles
        .filter_map(|rule| class.property(rule.name.as_ref()?))
        .map(|(it, _)| usize::from(it.0))
        .max();
    let (mut all, mut start) = (Vec::new(), 0);
    for owner in &class.lineage {
        let count = catalog
            .entry(owner)
            .and_then(|(path, it)| catalog.own_fields(path, it))
            .map_or(0, |it| it.len());
        let own = &class.fields[start..start + count];
        for own_position in (0..=count).filter(|it| count > 0 && Some(start + it) > last_role) {
            let can_go =
                own[own_position..].iter().take_while(|it| !is_used(profile, it)).count() as isize;
            let sizes = (-most.min(can_go)..=most).filter(|&by| by != 0);
            all.extend(sizes.map(|by| Shift {
                by,
                position: start + own_position,
                owner,
                own,
                own_position,
            }));
        }
        start += count;
    }
    all
}

/// Whether furyd sends the field or acts on it.
pub(super) fn is_used(profile: &Profile, field: &Field) -> bool {
    let name = field.name();
    profile.all_fields().flat_map(|rule| &rule.name).any(|it| same(it, name))
        || profile.call_rule(name).is_some()
        || profile.handler_for(name).is_some()
}
