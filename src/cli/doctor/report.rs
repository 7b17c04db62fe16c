//! What `doctor` has to say, as labelled rows.

#[derive(Default)]
pub struct Report {
    pub lines: Vec<String>,
    /// What would stop or break a match, for the last word.
    pub failures: Vec<String>,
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

    pub fn fail(&mut self, label: &str, text: impl ToString, in_short: &str) {
        self.row(label, text);
        if !self.failures.iter().any(|known| known == in_short) {
            self.failures.push(in_short.into());
        }
    }
}
