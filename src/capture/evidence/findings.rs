//! The rules, and what was found of each.

/// `NOTES.md` is the one home of the rules' ids and words.
const NOTES: &str = include_str!("../../../NOTES.md");

/// Each rule's id and its first sentence, from the rows that begin with an id.
pub fn unconfirmed_rules() -> impl Iterator<Item = (&'static str, &'static str)> {
    NOTES.lines().filter_map(|row| {
        let (id, rest) = row.strip_prefix("| `")?.split_once("` | ")?;
        Some((id, rest.split(" |").next()?.split(". ").next()?))
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Confirmed,
    Refuted,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static str,
    pub verdict: Verdict,
    /// The id of the client's packet that shows it.
    pub packet: u16,
    pub reason: String,
}

/// Keeps the first finding for and the first against each rule.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub all: Vec<Finding>,
    /// The client's packet that is being read.
    pub packet: u16,
}

impl Findings {
    pub fn confirm(&mut self, rule: &'static str, reason: impl ToString) {
        self.add(rule, Verdict::Confirmed, reason);
    }

    pub fn refute(&mut self, rule: &'static str, reason: impl ToString) {
        self.add(rule, Verdict::Refuted, reason);
    }

    /// Something has worked that can work in only one way. `is_default` says whether the setting
    /// was the one that `NOTES.md` assumes.
    pub fn decide(&mut self, rule: &'static str, is_default: bool, reason: &str) {
        match is_default {
            true => self.confirm(rule, reason),
            false => self.refute(rule, format!("{reason}, with the setting changed")),
        }
    }

    fn add(&mut self, rule: &'static str, verdict: Verdict, reason: impl ToString) {
        debug_assert!(unconfirmed_rules().any(|(id, _)| id == rule), "NOTES.md lacks {rule}");
        if !self.all.iter().any(|it| (it.rule, it.verdict) == (rule, verdict)) {
            self.all.push(Finding {
                rule,
                verdict,
                packet: self.packet,
                reason: reason.to_string(),
            });
        }
    }
}
