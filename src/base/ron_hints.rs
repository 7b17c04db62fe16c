//! Says how RON spells what someone has written in the manner of another format.

use regex_lite::Regex;
use ron::Error;

const BRACKETS: &str =
    "keys stand between `(` and `)`, those of the whole file too: `(seats: 4, bots: 1)`";
const UNCLOSED: &str = "a closing `)` is missing";
const QUOTES: &str = r#"text stands between straight double quotes: `map: "EL1_Mortem"`"#;

/// How many bytes from the error a slip may lie. A recording's settings are one long line.
const REACH: usize = 80;
/// Each is looked for at the error. The first that is there explains it.
const SLIPS: [(&str, &str); 7] = [
    (r"\u{a0}", "this is a no-break space; type a plain one in its place"),
    (r"(?m)#[^!]|^[ \t]*(;|--)", "a comment begins with two slashes: `// like this`"),
    (
        r":[ \t]*-?\d+,[ \t]*\d",
        "a fraction has a point, and a large number no separator: `2.5`, `10000`",
    ),
    (r"\w[ \t]*=", "a key is followed by a colon: `seats: 4`"),
    (r"[“”„‘’'`«]", QUOTES),
    (r";", "a value is followed by a comma: `seats: 4,`"),
    (r":[ \t]*[\d.]+[ \t]?[a-zA-Z%]+[ \t]*[,)\n]", "a number has no unit: `countdown_seconds: 3`"),
];

/// `at` is where the parser stopped.
pub fn hint(error: &Error, text: &str, at: usize) -> Option<&'static str> {
    let by_kind = match error {
        // These are about what was meant, and not how it was spelled.
        Error::Message(_)
        | Error::MissingStructField { .. }
        | Error::DuplicateStructField { .. } => {
            return None;
        }
        Error::InvalidEscape(_) => return Some(r"a backslash must be doubled: `\\`"),
        Error::ExpectedStringEnd => return Some("this text lacks its closing `\"`"),
        Error::ExpectedDifferentStructName { .. } => return Some(BRACKETS),
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) => Some(BRACKETS),
        Error::ExpectedString => Some(QUOTES),
        Error::ExpectedBoolean => {
            Some("write `true` or `false`, in small letters and without quotes")
        }
        Error::ExpectedInteger => Some("a whole number belongs here, without quotes: `4`"),
        Error::ExpectedFloat => Some("a number belongs here, without quotes: `2.5`"),
        Error::ExpectedArray => Some("a list stands between `[` and `]`, even with one entry"),
        Error::ExpectedMap => Some(r#"these entries stand between `{` and `}`: `{"name": value}`"#),
        Error::ExpectedIdentifier if text[at..].trim().is_empty() => Some(UNCLOSED),
        Error::ExpectedIdentifier => {
            let unquoted = "a key or a word belongs here, without quotes: `checksums: Warn`";
            return slip_at(text, at).filter(|&it| it != QUOTES).or(Some(unquoted));
        }
        Error::IntegerOutOfBounds => {
            Some("this number is too large, or below 0 where it cannot be")
        }
        Error::ExpectedMapColon => Some("a key is followed by a colon: `seats: 4`"),
        Error::Eof | Error::ExpectedStructLikeEnd => Some(UNCLOSED),
        Error::ExpectedComma if text[at..].trim().is_empty() => Some(UNCLOSED),
        Error::ExpectedComma if text[at..].starts_with('.') => {
            Some("a whole number belongs here, without a fraction: `4`")
        }
        Error::ExpectedComma => Some("a comma is missing here: `seats: 4, bots: 1`"),
        Error::TrailingCharacters => Some("this stands after the file's last `)`; move it inside"),
        _ => None,
    };
    slip_at(text, at).or(by_kind)
}

fn slip_at(text: &str, at: usize) -> Option<&'static str> {
    let near =
        text.floor_char_boundary(at.saturating_sub(REACH))..text.ceil_char_boundary(at + REACH);
    let start = near.start + text[near.start..at].rfind('\n').map_or(0, |it| it + 1);
    let line = text[start..near.end].split_inclusive('\n').next()?;
    let at = at - start;
    let is_there = |pattern: &str| {
        let pattern = Regex::new(pattern).expect("the patterns are valid");
        pattern.find_iter(line).any(|found| (found.start()..=found.end()).contains(&at))
    };
    SLIPS.iter().find(|(pattern, _)| is_there(pattern)).map(|(_, hint)| *hint)
}
