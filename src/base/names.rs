//! People's names: how they are shown, which may be registered, and which pass for one another.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_security::GeneralSecurityProfile;

use super::text::plain_line;

/// Of a seat's name.
pub const MAX_NAME_LETTERS: usize = 64;
/// Of a name that is registered.
const MIN_LETTERS: usize = 2;
const MAX_LETTERS: usize = 24;

/// The pages, the console and the rules use these for whoever is not a player. A word stands before
/// any that it begins with.
const KEPT_WORDS: &str =
    "administrator admin bot furyd host moderator monsters nobody rules server system the you";

/// A name as others get to see it. It is empty if nothing of it would show.
pub fn shown_name(typed: &str) -> String {
    let visible: String = plain_line(typed).chars().filter(|&letter| !is_blank(letter)).collect();
    // A mark at the start would sit on whatever stands before the name.
    let from_first_letter = visible
        .trim_start_matches(|letter: char| letter.is_whitespace() || is_combining_mark(letter));
    let words: Vec<_> = from_first_letter.split_whitespace().collect();
    let shortened: String = words.join(" ").chars().take(MAX_NAME_LETTERS).collect();
    shortened.trim_end().into()
}

/// Unicode's default ignorable code points, and the empty Braille pattern.
fn is_blank(letter: char) -> bool {
    matches!(
        u32::from(letter),
        0xAD | 0x34F
            | 0x61C
            | 0x115F..=0x1160
            | 0x17B4..=0x17B5
            | 0x180B..=0x180F
            | 0x200B..=0x200F
            | 0x2060..=0x206F
            | 0x2800
            | 0x3164
            | 0xFE00..=0xFE0F
            | 0xFEFF
            | 0xFFA0
            | 0xFFF0..=0xFFF8
            | 0x1BCA0..=0x1BCA3
            | 0x1D173..=0x1D17A
            | 0xE0000..=0xE0FFF
    )
}

/// Whether a name passes for the server's own voice, as `Host 2`, `The Admin` or `Server: hi` do.
pub fn passes_for_server(name: &str) -> bool {
    let speaker = name.split(is_colon).next().unwrap_or(name);
    NameKey::with_stem(speaker).iter().any(NameKey::is_all_kept_words)
}

/// In the chat a colon ends the speaker's name, so `Wren: bye` would speak as Wren.
pub fn is_colon(letter: char) -> bool {
    let plain: String = std::iter::once(letter).nfkc().collect();
    unicode_security::skeleton(&plain).eq([':'])
}

pub fn are_alike(name: &str, other: &str) -> bool {
    let key = NameKey::of(name);
    name == other || (!key.0.is_empty() && key == NameKey::of(other))
}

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

    /// The key of a name, and that of the name without a number at either end.
    pub fn with_stem(name: &str) -> [Self; 2] {
        [name, name.trim_matches(|letter: char| !letter.is_alphabetic())].map(Self::of)
    }

    fn is_all_kept_words(&self) -> bool {
        let kept: Vec<_> = KEPT_WORDS.split(' ').map(Self::of).collect();
        let mut rest = self.0.as_str();
        while let Some(after) = kept.iter().find_map(|word| rest.strip_prefix(&word.0)) {
            rest = after;
        }
        rest.is_empty() && !self.0.is_empty()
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
        if let Some(letter) = name.chars().find(|&letter| !is_visible(letter) || is_colon(letter)) {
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
    fn a_name_that_only_begins_like_the_servers_is_a_players() {
        for name in ["Theo", "Young", "Hostile", "The Owl", "Ghost", "Wren: host", "🦉", "42"] {
            assert!(!passes_for_server(name), "{name}");
        }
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
