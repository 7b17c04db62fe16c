//! What `doctor` has to say, as labelled rows.

use serde::Serialize;

use crate::base::text::some_of;
use crate::starter::{Candidate, Need};

#[derive(Default, Serialize)]
pub struct Report {
    pub lines: Vec<String>,
    /// What would stop or break a match, for the last word.
    pub failures: Vec<String>,
    pub candidates: Vec<Candidate>,
}

impl Report {
    pub fn section(&mut self, title: impl Into<String>) {
        self.lines.extend((!self.lines.is_empty()).then(String::new));
        self.lines.push(title.into());
    }

    pub fn row(&mut self, label: &str, text: impl ToString) {
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        let text = text.to_string();
        self.lines
            .extend(labels.zip(text.lines()).map(|(label, it)| format!("  {label:<10} {it}")));
    }

    pub fn propose(&mut self, candidates: Vec<Candidate>) {
        for need in Need::ALL {
            self.section(format!("Candidates for {}", need.title()));
            let before = self.lines.len();
            for Candidate { path, why, classes, read, .. } in
                candidates.iter().filter(|it| it.need == need)
            {
                self.row("candidate", format!("{path}: {why}"));
                if !classes.is_empty() {
                    self.row("", format!("classes: {}", some_of(classes)));
                }
                self.row("", format!("read: {}", read.join("; ")));
            }
            if self.lines.len() == before {
                self.row("none", "nothing has that shape; `furyd find WORD` searches by name");
            }
        }
        self.candidates = candidates;
    }

    pub fn fail(&mut self, label: &str, text: impl ToString, in_short: &str) {
        self.row(label, text);
        if !self.failures.iter().any(|known| known == in_short) {
            self.failures.push(in_short.into());
        }
    }
}
