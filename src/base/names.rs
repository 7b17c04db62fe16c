//! People's names: which may be registered, and which pass for one another.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_security::GeneralSecurityProfile;

const MIN_LETTERS: usize = 2;
const MAX_LETTERS: usize = 24;

/// Equal for names that differ only in case, spacing, punctuation, accents or look-alike letters.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NameKey(pub String);

impl NameKey {
    pub fn of(name: &str) -> Self {
        let plain = name.nfkc().collect::<String>().to_lowercase();
        let letters = unicode_security::skeleton(&plain).flat_map(char::to_lowercase);
        // A capital I passes for an l, and the case is gone by now.
        let letters = letters.map(|it| if it == 'i' { 'l' } else { it });
        Self(letters.filter(|it| it.is_alphanumeric() && it.identifier_allowed()).collect())
    }
}

/// The name of a member or of a member's character.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckedName(String);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NameError {
    #[error(
        "a name has up to {MAX_LETTERS} characters, and at least {MIN_LETTERS} letters or digits"
    )]
    Length,
    #[error("a name cannot hold {}", .0.escape_unicode())]
    Character(char),
}

impl CheckedName {
    /// Tidies the spaces, and takes full-width and decomposed letters in their usual form.
    pub fn new(typed: &str) -> Result<Self, NameError> {
        let typed: String = typed.nfkc().collect();
        let name = typed.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_visible = |it: char| it == ' ' || it.is_ascii_graphic() || it.identifier_allowed();
        if let Some(letter) = name.chars().find(|&it| !is_visible(it)) {
            return Err(NameError::Character(letter));
        }
        let letters = name.chars().filter(|it| it.is_alphanumeric()).count();
        if letters < MIN_LETTERS || name.chars().count() > MAX_LETTERS {
            return Err(NameError::Length);
        }
        Ok(Self(name))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn key(&self) -> NameKey {
        NameKey::of(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_alikes_share_a_key() {
        let alike = [
            "will",
            "W i l l_",
            "WiIl",
            "Ｗｉｌｌ",
            "Wíll",
            "W\u{456}ll",
            "Wi\u{200b}ll\u{3164}",
            "Wi11",
        ];
        for name in alike {
            assert_eq!(NameKey::of(name), NameKey::of("Will"), "{name}");
        }
        let distinct = [
            "Will",
            "Willa",
            "Wall",
            "ありがとう",
            "さくら",
            "Мария",
            "Борис",
            "민준",
            "서연",
            "Ærø",
            "محمد",
        ];
        let keys: std::collections::HashSet<_> = distinct.map(NameKey::of).into();
        assert_eq!(keys.len(), distinct.len());
    }

    #[test]
    fn names_are_tidied_or_refused() {
        let checked = |typed: &str| CheckedName::new(typed).map(|it| it.0);
        assert_eq!(checked(" Old\u{a0}\tPike\n"), Ok("Old Pike".into()));
        assert_eq!(checked("Rene\u{301}e"), Ok("Renée".into()));
        assert_eq!(checked("<b>さくら</b>"), Ok("<b>さくら</b>".into()));
        assert_eq!(checked("ab\u{202e}"), Err(NameError::Character('\u{202e}')));
        assert_eq!(checked("a\0b"), Err(NameError::Character('\0')));
        for typed in ["", "a", "a--", &"a".repeat(25)] {
            assert_eq!(checked(typed), Err(NameError::Length));
        }
    }
}
