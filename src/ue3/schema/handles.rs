//! A user's corrections to the order of a class's own handles.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{ClassEntry, FieldEntry, SchemaError};
use crate::base::text::{did_you_mean, names, same};

/// Stands for a field whose name and type are unknown.
pub(super) const UNNAMED: &str = "?";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum HandleEdit {
    /// Without `name` it is an unknown field; a field that has a handle already is moved.
    /// Without `before` it becomes the class's last.
    Insert {
        class: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        before: Option<String>,
    },
    Remove {
        class: String,
        name: String,
    },
}

impl HandleEdit {
    pub fn class(&self) -> &str {
        let (Self::Insert { class, .. } | Self::Remove { class, .. }) = self;
        class
    }
}

#[derive(Clone, Debug, Default)]
pub struct HandleChanges {
    /// By class, all of its own handles.
    pub lists: BTreeMap<String, Vec<String>>,
    /// Applied in order, after the lists.
    pub edits: Vec<HandleEdit>,
}

impl HandleChanges {
    /// The classes that are changed, as the user wrote them.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.lists.keys().map(String::as_str).chain(self.edits.iter().map(HandleEdit::class))
    }

    pub fn list_for(&self, class: &str) -> Option<&[String]> {
        self.lists.iter().find(|(name, _)| names(class, name)).map(|(_, list)| &list[..])
    }

    /// The class's own fields in handle order, with `None` for an unknown one.
    pub(super) fn apply<'a>(
        &self,
        class: &str,
        entry: &'a ClassEntry,
        overrides_take_handles: bool,
    ) -> Result<Vec<Option<&'a FieldEntry>>, SchemaError> {
        let no_such = |name: &str| {
            let hint = did_you_mean(
                name,
                entry.fields.iter().map(FieldEntry::name).filter(|it| !same(it, name)),
            );
            SchemaError::NoSuchHandle { class: class.into(), name: name.into(), hint }
        };
        let field = |name: &str| match entry.fields.iter().find(|it| same(it.name(), name)) {
            None if name != UNNAMED => Err(no_such(name)),
            found => Ok(found),
        };
        let position = |order: &[Option<&FieldEntry>], name: &str| {
            order.iter().position(|it| same(it.map_or(UNNAMED, FieldEntry::name), name))
        };
        let mut order: Vec<_> = match self.list_for(class) {
            Some(list) => list.iter().map(|name| field(name)).collect::<Result<_, _>>()?,
            None => {
                let has_handle = |it: &&FieldEntry| overrides_take_handles || !it.is_override();
                entry.fields.iter().filter(has_handle).map(Some).collect()
            }
        };
        for edit in self.edits.iter().filter(|edit| names(class, edit.class())) {
            match edit {
                HandleEdit::Remove { name, .. } => {
                    order.remove(position(&order, name).ok_or_else(|| no_such(name))?);
                }
                HandleEdit::Insert { name, before, .. } => {
                    let inserted = field(name.as_deref().unwrap_or(UNNAMED))?;
                    order.retain(|it| it.is_none() || *it != inserted);
                    let at = match before {
                        Some(next) => position(&order, next).ok_or_else(|| no_such(next))?,
                        None => order.len(),
                    };
                    order.insert(at, inserted);
                }
            }
        }
        Ok(order)
    }
}
