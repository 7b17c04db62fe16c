//! Finds a key that stands twice between one pair of brackets.

use std::collections::HashSet;
use std::ops::Range;

use regex_lite::Regex;

/// A comment, a text, a word or a number, or a sign that matters here.
const TOKEN: &str =
    r##"(?s)//[^\n]*|/\*.*?\*/|r#".*?"#|r"[^"]*"|"(?:[^"\\]|\\.)*"|[\w.+-]+|[\[\](){}:]"##;

/// The place of the second, in a text that parses. Letter case makes no difference.
pub fn repeated_key(text: &str) -> Option<Range<usize>> {
    let tokens = Regex::new(TOKEN).expect("the pattern is valid");
    let mut keys_by_depth: Vec<HashSet<String>> = Vec::new();
    let mut latest = 0..0;
    for token in tokens.find_iter(text) {
        match token.as_str() {
            "(" | "[" | "{" => keys_by_depth.push(HashSet::new()),
            ")" | "]" | "}" => drop(keys_by_depth.pop()),
            ":" if !keys_by_depth.last_mut()?.insert(plain_key(&text[latest.clone()])) => {
                return Some(latest);
            }
            other if other.starts_with('/') => {}
            _ => latest = token.range(),
        }
    }
    None
}

fn plain_key(written: &str) -> String {
    match written.replace('_', "").parse::<i64>() {
        Ok(number) => number.to_string(),
        Err(_) => written.trim_matches('"').to_ascii_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_key_between_the_same_brackets_is_a_repeat() {
        let repeated = |text: &'static str| repeated_key(text).map(|place| &text[place]);
        assert_eq!(repeated(r#"(a: {"Jab": (b: 1), "jab" /* c */ : (b: 1)})"#), Some(r#""jab""#));
        assert_eq!(repeated("{4291: (), 4_291: ()}"), Some("4_291"));
        assert_eq!(repeated("{Pawn: 1, Pawn: 2}"), Some("Pawn"));
        assert_eq!(
            repeated("(a: [(a: 1), (a: 2)], // a: 3\n b: \"a: \\\" a:\", c: r\"\\\")"),
            None
        );
    }
}
