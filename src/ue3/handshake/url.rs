//! The URL in a LOGIN line: a map, then `?Key=Value` options.

use std::fmt;

use crate::base::text::same;

/// May hold a session key, so `Debug` does not show it.
#[derive(Clone, PartialEq)]
pub struct Url(String);

impl Url {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    pub fn has(&self, key: &str) -> bool {
        self.options().any(|(name, _)| same(name, key))
    }

    /// The last value given for `key`, unless it is empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        let found = self.options().filter(|(name, _)| same(name, key)).last();
        found.map(|(_, value)| value).filter(|value| !value.is_empty())
    }

    fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split('?').skip(1).map(|option| option.split_once('=').unwrap_or((option, "")))
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Url(…)")
    }
}
