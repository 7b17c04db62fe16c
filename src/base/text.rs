//! Names compared as the engine compares them, and text made fit for people.

use std::fmt::{self, Display, Write};

use indexmap::IndexSet;

/// The engine ignores letter case in names.
pub fn same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
}

/// `Pawn` of `Engine.Pawn`.
pub fn leaf(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Whether `wanted` is this whole path or just its last part.
pub fn names(path: &str, wanted: &str) -> bool {
    same(path, wanted) || same(leaf(path), wanted)
}

/// Whether `wanted` is this path, or its last one or more parts.
pub fn ends_path(path: &str, wanted: &str) -> bool {
    strip_suffix(path, wanted).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

/// `text` without `suffix`, if it ends so in any letter case.
pub fn strip_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    same(end, suffix).then_some(stem)
}

/// At most its first `bytes`.
pub fn shortened(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// `; did you mean A or B?`, or nothing if there are no candidates.
pub fn did_you_mean<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    /// Below this, the nearest name has no more than a few letters in common, and would mislead.
    const MIN_LIKENESS: f64 = 0.6;
    // Comparing takes the product of two lengths, and a name may come from a stranger.
    let comparable = |name: &str| shortened(leaf(name), 100).to_lowercase();
    let wanted = comparable(wanted);
    let likeness = |name: &str| strsim::jaro_winkler(&wanted, &comparable(name));
    let distinct: IndexSet<_> = candidates.into_iter().collect();
    let mut ranked: Vec<_> = distinct.into_iter().map(|name| (likeness(name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(best, _)) = ranked.first().filter(|(best, _)| *best >= MIN_LIKENESS) else {
        return String::new();
    };
    let near = ranked.iter().take(3).take_while(|(likeness, _)| best - likeness < 0.03);
    format!("; did you mean {}?", near.map(|(_, name)| *name).collect::<Vec<_>>().join(" or "))
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

/// As [`list`], for the first few.
pub fn some_of(names: &[impl Display]) -> String {
    const MAX_NAMED: usize = 8;
    match names.len().saturating_sub(MAX_NAMED) {
        0 => list(names),
        more => format!("{} and {more} more", list(&names[..MAX_NAMED])),
    }
}

/// Whether a name such as `m_HairColor` holds one of the words. Capitals count, or `Face` would be
/// found in every interface.
pub fn has_word(name: &str, words: &[String]) -> bool {
    words.iter().any(|word| {
        name.contains(word)
            || name.contains(&word.to_uppercase())
            || name.starts_with(&word.to_lowercase())
    })
}

/// As [`Escaped`], for a message of several lines.
pub fn escaped_lines(text: &str) -> String {
    text.lines().map(|line| Escaped(line).to_string()).collect::<Vec<_>>().join("\n")
}

/// An error without the lines that it quotes of a file, as those could hold a key.
pub fn without_quoted_lines(error: &str) -> String {
    error.lines().filter(|line| !line.contains('|')).collect::<Vec<_>>().join("\n")
}

/// Whether a letter breaks its line, drives a terminal, or turns the direction of the text after it.
fn steers_layout(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A line as others get to see it, which cannot pass for two lines or for another's. A break or a
/// tab becomes a space, and whatever else steers the layout is left out.
pub fn plain_line(text: &str) -> String {
    let plain = |letter: char| match steers_layout(letter) {
        true => letter.is_whitespace().then_some(' '),
        false => Some(letter),
    };
    text.chars().filter_map(plain).collect()
}

/// The same JSON, with the letters escaped that JSON allows but that could drive a terminal.
pub fn escaped_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        if letter > '~' && steers_layout(letter) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(letter));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// ` (Wren)`, to follow an address, or nothing where there is no name.
pub fn in_brackets(name: Option<&str>) -> String {
    name.map(|name| format!(" ({})", Escaped(name))).unwrap_or_default()
}

/// Shows a stranger's text without letting it drive a terminal or forge a log line.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| {
            if steers_layout(letter) {
                write!(out, "{}", letter.escape_default())
            } else {
                out.write_char(letter)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_disarms_controls_and_keeps_other_scripts() {
        let shown = Escaped("\x1b[2J\nあ\u{9b}\u{202e}\\").to_string();
        assert_eq!(shown, "\\u{1b}[2J\\nあ\\u{9b}\\u{202e}\\");
    }

    #[test]
    fn the_nearest_name_is_offered() {
        assert_eq!(did_you_mean("seets", ["map", "seats", "mode"]), "; did you mean seats?");
    }

    #[test]
    fn a_suffix_is_never_cut_inside_a_letter() {
        assert_eq!(strip_suffix("Yard.FMAP", ".fmap"), Some("Yard"));
        assert_eq!(strip_suffix("ああ", ".fmap"), None);
    }
}
