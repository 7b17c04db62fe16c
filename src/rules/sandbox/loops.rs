//! Makes each `for … in` loop of a script ask the sandbox for its iterator.
//!
//! Luau goes through a table by itself there, with no function that could be replaced. So
//! `for key in things do` is compiled as `for key in __in_order( things ) do`. No line is added.

/// The global that `library.luau` provides.
const IN_ORDER: &str = "__in_order";

/// A loop whose `in` has been read, and whose `do` has not.
struct OpenLoop {
    /// The position after its `in`.
    start: usize,
    brackets: usize,
}

/// `source` must be a script that compiles.
pub fn order_loops(source: &str) -> String {
    let mut tokens = Tokens { rest: source, brackets: Vec::new() };
    let mut open_loops: Vec<OpenLoop> = Vec::new();
    let mut insertions = Vec::new();
    while let Some(token) = tokens.next() {
        let end = source.len() - tokens.rest.len();
        let brackets = tokens.brackets.len();
        let is_in_header = |open: &mut OpenLoop| open.brackets == brackets;
        match token {
            "in" => open_loops.push(OpenLoop { start: end, brackets }),
            // The loop's iterator is written out in place, and may have a `do` of its own.
            "function" => drop(open_loops.pop_if(is_in_header)),
            "do" if let Some(open) = open_loops.pop_if(is_in_header) => {
                insertions.push((open.start, format!(" {IN_ORDER}(")));
                insertions.push((end - token.len(), ") ".into()));
            }
            _ => {}
        }
    }
    insertions.sort();
    let mut ordered = String::new();
    let mut copied = 0;
    for (position, text) in insertions {
        ordered += &source[copied..position];
        ordered += &text;
        copied = position;
    }
    ordered + &source[copied..]
}

/// Splits Luau just finely enough to tell its keywords from its texts and comments.
struct Tokens<'a> {
    rest: &'a str,
    /// Those that are open. A backtick stands for a brace within an interpolated text.
    brackets: Vec<char>,
}

impl<'a> Tokens<'a> {
    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest;
        let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let length = match rest.chars().next()? {
            '-' if let Some(comment) = rest.strip_prefix("--") => {
                2 + long_text(comment).or(comment.find(['\r', '\n'])).unwrap_or(comment.len())
            }
            '[' if let Some(length) = long_text(rest) => length,
            quote @ ('"' | '\'') => quoted_text(rest, &[quote]),
            '`' => self.interpolated_text(),
            opening @ ('(' | '[' | '{') => {
                self.brackets.push(opening);
                1
            }
            ')' | ']' | '}' if self.brackets.pop() == Some('`') => self.interpolated_text(),
            letter if is_in_word(letter) => {
                rest.find(|next| !is_in_word(next)).unwrap_or(rest.len())
            }
            other => other.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        self.rest = after;
        Some(token)
    }

    /// The length up to the text's end, or up to its next expression.
    fn interpolated_text(&mut self) -> usize {
        let length = quoted_text(self.rest, &['`', '{']);
        if self.rest[..length].ends_with('{') {
            self.brackets.push('`');
        }
        length
    }
}

/// The length from the opening letter up to and including the first of `ends` that is not escaped.
fn quoted_text(source: &str, ends: &[char]) -> usize {
    let mut letters = source.char_indices().skip(1);
    while let Some((position, letter)) = letters.next() {
        if ends.contains(&letter) {
            return position + 1;
        }
        if letter == '\\' {
            let escaped = if source[position..].starts_with("\\u{") { 2 } else { 1 };
            letters.nth(escaped - 1);
        }
    }
    source.len()
}

/// The length of a text such as `[[…]]` or `[==[…]==]`, if `source` begins with one.
fn long_text(source: &str) -> Option<usize> {
    let after_bracket = source.strip_prefix('[')?;
    let after_level = after_bracket.trim_start_matches('=');
    let level = &after_bracket[..after_bracket.len() - after_level.len()];
    let closing = format!("]{level}]");
    let body = after_level.strip_prefix('[')?.find(&closing)?;
    Some(body + 2 * closing.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_loop_is_changed_and_no_text_or_comment() {
        for marked in [
            "for a, b in< pairs(c) >do for d in<{1}>do end end",
            "for a = 1, 2 do while b do end end inner = doing",
            "for a in< b -- do\n >do end --[=[ in ]] do ]=] for c in< d[ [[do]] ] >do end",
            r#"a = "in \" do" .. 'in do\\' for b in< é("do") >do end"#,
            r"a = `in \{ \u{41} do {b({}, `in {c} do`)} in do` for d in< `{e}` >do end",
            "for a in< b(function() do end for c in< d >do end end) >do end",
            "for a in function() do end end do end for b in< c >do end",
        ] {
            let due = marked.replace('<', " __in_order(").replace('>', ") ");
            assert_eq!(order_loops(&marked.replace(['<', '>'], "")), due);
        }
    }
}
