//! RON as people write and save it, with errors that point at the place.

use std::borrow::Cow;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use regex_lite::{Captures, Regex};
use ron::error::{Position, SpannedError};
use ron::extensions::Extensions;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ron_hints::hint;
use super::ron_keys::repeated_key;
use super::text::{did_you_mean, list};

/// The parser's own limit is 128.
const MAX_NESTED_DEPTH: usize = 192;

/// A complaint about a file, ready to print.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct RonError(String);

/// The `format` key of a stored file, which refuses numbers from a later furyd.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format<const NEWEST: u32>;

impl<const NEWEST: u32> Serialize for Format<NEWEST> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(NEWEST)
    }
}

impl<'de, const NEWEST: u32> Deserialize<'de> for Format<NEWEST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            format if (1..=NEWEST).contains(&format) => Ok(Self),
            format => Err(D::Error::custom(format!(
                "format {format} is not one that this furyd reads (the newest is {NEWEST})"
            ))),
        }
    }
}

/// The text of one file, with the name that errors call it by.
#[derive(Clone, Debug)]
pub struct RonText {
    name: String,
    text: String,
}

impl RonText {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Result<Self, RonError> {
        let file = Self::decode(name, bytes)?;
        if file.text.trim().is_empty() {
            return Err(RonError(format!(
                "{} is empty; a file that sets nothing holds `()`",
                file.name
            )));
        }
        Ok(file)
    }

    /// Any file that a person edits, as its text with plain line ends.
    pub fn text_of(name: impl Into<String>, bytes: &[u8]) -> Result<String, RonError> {
        Self::decode(name, bytes).map(|file| file.text)
    }

    fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, RonError> {
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        let file = Self::new(name, text.replace("\r\n", "\n").replace('\r', "\n"));
        if malformed {
            let at = file.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let title = format!("this is not {} text; save the file as UTF-8", encoding.name());
            return Err(file.error_at(at..at, &title));
        }
        Ok(file)
    }

    /// Takes the values of `keys` as Windows shows paths: a lone backslash is no escape there.
    pub fn with_plain_paths(mut self, keys: &[&str]) -> Self {
        let pattern = format!(r#"(\b(?:{})\s*:\s*(?:Some\s*\(\s*)?")([^"\n]*)"#, keys.join("|"));
        let pattern = Regex::new(&pattern).expect("keys are plain words");
        let mended = pattern.replace_all(&self.text, |found: &Captures| {
            let has_lone_backslash = found[2].replace(r"\\", "").contains('\\');
            let path =
                if has_lone_backslash { found[2].replace('\\', "/") } else { found[2].into() };
            format!("{}{path}", &found[1])
        });
        if let Cow::Owned(text) = mended {
            self.text = text;
        }
        self
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, RonError> {
        options().from_str(&self.text).map_err(|error| self.explain(&error))
    }

    /// Parses a text that holds the contents of other files, which so lie deeper than they could.
    pub fn parse_nested<T: DeserializeOwned>(&self) -> Result<T, RonError> {
        let options = options().with_recursion_limit(MAX_NESTED_DEPTH);
        options.from_str(&self.text).map_err(|error| self.explain(&error))
    }

    /// The parser would take the last of two entries with one key, and say nothing.
    pub fn check_keys_are_distinct(&self) -> Result<(), RonError> {
        let Some(place) = repeated_key(&self.text) else { return Ok(()) };
        let title = format!("{} is given twice; keep one of the two", &self.text[place.clone()]);
        Err(self.error_at(place, &title))
    }

    /// Points at the last of `needles` as they follow each other, outside comments, in any case.
    pub fn error_near(&self, needles: &[&str], title: &str) -> RonError {
        let blank = |found: &Captures| " ".repeat(found[0].len());
        let comments = Regex::new(r"(?m)(^|\s)//.*").expect("the pattern is valid");
        let text = comments.replace_all(&self.text, blank).to_ascii_lowercase();
        let place = needles.iter().try_fold(0..0, |before: Range<usize>, needle| {
            let start = before.end + text[before.end..].find(&needle.to_ascii_lowercase())?;
            Some(start..start + needle.len())
        });
        match place {
            Some(place) if !needles.is_empty() => self.error_at(place, title),
            _ => RonError(title.into()),
        }
    }

    fn explain(&self, error: &SpannedError) -> RonError {
        let unknown = |kind: &str, found: &str, known: &[&str]| {
            let hint = did_you_mean(found, known.iter().copied());
            let all = if known.len() <= 12 {
                format!(" (known here: {})", list(known))
            } else {
                String::new()
            };
            format!("unknown {kind} `{found}`{hint}{all}")
        };
        let (start, end) = (self.offset(error.span.start), self.offset(error.span.end));
        let place = start.min(end)..end;
        let title = match &error.code {
            code if let Some(hint) = hint(code, &self.text, end) => hint.into(),
            ron::Error::NoSuchStructField { expected, found, .. } => {
                unknown("key", found, expected)
            }
            ron::Error::NoSuchEnumVariant { expected, found, .. } => {
                unknown("word", found, expected)
            }
            other => other.to_string(),
        };
        self.error_at(place, &title)
    }

    fn offset(&self, place: Position) -> usize {
        let lines_before = self.text.split_inclusive('\n').take(place.line.saturating_sub(1));
        let line_start: usize = lines_before.map(str::len).sum();
        let letter = self.text[line_start..].char_indices().nth(place.col.saturating_sub(1));
        letter.map_or(self.text.len(), |(offset, _)| line_start + offset)
    }

    fn error_at(&self, place: Range<usize>, title: &str) -> RonError {
        let mark = AnnotationKind::Primary.span(place);
        let snippet = Snippet::source(&self.text).path(&self.name).annotation(mark);
        let report = Level::ERROR.no_name().primary_title(title).element(snippet);
        RonError(Renderer::plain().render(&[report]))
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

/// For `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One item a line down to `depth`, and everything deeper on that line.
pub fn to_text<T: Serialize>(value: &T, depth: usize) -> String {
    let style = ron::ser::PrettyConfig::new().depth_limit(depth).new_line("\n").indentor("  ");
    let options = options().without_recursion_limit();
    options.to_string_pretty(value, style).expect("furyd's own types all have a RON form")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Sample {
        #[serde(default)]
        format: Format<1>,
        game: String,
    }

    fn game(bytes: &[u8]) -> Result<String, String> {
        let text = RonText::from_bytes("a.ron", bytes).map_err(|error| error.0)?;
        Ok(text.with_plain_paths(&["game"]).parse::<Sample>().map_err(|error| error.0)?.game)
    }

    #[test]
    fn files_load_however_windows_saved_them() {
        let text = "\u{feff}(\r\n game: \"Spiele/Füry\", // note\r\n)\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big, text.replace('\n', "").as_bytes()] {
            assert_eq!(game(bytes).unwrap(), "Spiele/Füry");
        }
        assert!(game("(game:\u{a0}\"x\")".as_bytes()).unwrap_err().contains("no-break space"));
        assert!(game(b"\r\n").unwrap_err().contains("a.ron is empty"));
        assert!(game(b"(game: \"F\xfcry\")").unwrap_err().contains("save the file as UTF-8"));
    }

    #[test]
    fn windows_paths_mean_what_they_say() {
        for (written, meant) in [
            (r#""C:\Games\Fury""#, "C:/Games/Fury"),
            (r#""C:\temp\new\""#, "C:/temp/new/"),
            (r#""\\nas\fury""#, "//nas/fury"),
            (r#""C:\\temp\\new""#, r"C:\temp\new"),
            (r#"r"C:\temp\new""#, r"C:\temp\new"),
        ] {
            assert_eq!(game(format!("(game: {written})").as_bytes()).unwrap(), meant);
        }
    }

    #[test]
    fn a_wrong_key_gets_a_caret_and_a_hint() {
        let error = game("// é\n(gmae: \"x\")".as_bytes()).unwrap_err();
        for part in ["a.ron:2:2", "did you mean game?", "| (gmae: \"x\")", "|  ^^^^"] {
            assert!(error.contains(part), "{part} is not in {error}");
        }
    }

    #[test]
    fn a_later_format_is_refused_by_number() {
        assert!(game(b"(format: 2, game: \"\")").unwrap_err().contains("format 2"));
    }
}
