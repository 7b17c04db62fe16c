//! Applies a user's changes to a value, key by key at every depth.

use std::collections::BTreeMap;

pub trait Merge {
    /// The same keys, each of them optional.
    type Changes;

    fn merge(&mut self, changes: &Self::Changes);

    /// The least that turns `base` into this. `None` if the two are equal.
    fn changes_from(&self, base: &Self) -> Option<Self::Changes>;
}

/// Declares a struct and, from the same keys, the struct of changes to it.
macro_rules! mergeable {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident, changed by $changes:ident {
            $($(#[$key_attribute:meta])* pub $key:ident: $of:ty,)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($(#[$key_attribute])* pub $key: $of,)*
        }

        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $changes {
            $(
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $key: Option<<$of as $crate::base::Merge>::Changes>,
            )*
        }

        impl $crate::base::Merge for $name {
            type Changes = $changes;

            fn merge(&mut self, changes: &$changes) {
                $(if let Some(changed) = &changes.$key {
                    $crate::base::Merge::merge(&mut self.$key, changed);
                })*
            }

            fn changes_from(&self, base: &Self) -> Option<$changes> {
                (self != base).then(|| $changes {
                    $($key: $crate::base::Merge::changes_from(&self.$key, &base.$key),)*
                })
            }
        }
    };
}
pub(crate) use mergeable;

/// For types that have no keys: a change replaces the value.
macro_rules! replaced_whole {
    ($($of:ty),*) => {$(
        impl $crate::base::Merge for $of {
            type Changes = Self;

            fn merge(&mut self, changes: &Self) {
                self.clone_from(changes);
            }

            fn changes_from(&self, base: &Self) -> Option<Self> {
                (self != base).then(|| self.clone())
            }
        }
    )*};
}
pub(crate) use replaced_whole;

replaced_whole!(bool, u8, u16, i16, u32, f32, (u8, u8), String, std::num::NonZeroU16);
replaced_whole!(super::Seconds, super::ron_text::Format<1>);

impl<T: Clone + PartialEq> Merge for Vec<T> {
    type Changes = Self;

    fn merge(&mut self, changes: &Self) {
        self.clone_from(changes);
    }

    fn changes_from(&self, base: &Self) -> Option<Self> {
        (self != base).then(|| self.clone())
    }
}

impl<T: Clone + PartialEq> Merge for BTreeMap<String, T> {
    type Changes = Self;

    /// A key that is known in another letter case stands for the known one.
    fn merge(&mut self, changes: &Self) {
        let known: BTreeMap<_, _> =
            self.keys().map(|key| (key.to_ascii_lowercase(), key.clone())).collect();
        for (key, value) in changes {
            let meant = known.get(&key.to_ascii_lowercase()).filter(|_| !self.contains_key(key));
            self.insert(meant.unwrap_or(key).clone(), value.clone());
        }
    }

    fn changes_from(&self, base: &Self) -> Option<Self> {
        let mut changed = self.clone();
        changed.retain(|key, value| base.get(key) != Some(value));
        (self != base).then_some(changed)
    }
}
