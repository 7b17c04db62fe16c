//! How each of the profile's names fared.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum BindOutcome {
    Found(String),
    Off,
    Missing(String),
    Ambiguous(String),
    /// It is there, but cannot carry what the profile gives it.
    Misfit(String),
    /// A call that would not fit a bunch.
    TooLarge(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct BindingReport {
    pub name: String,
    pub outcome: BindOutcome,
    pub confirmed: bool,
    pub required: bool,
}

impl BindingReport {
    pub fn failed(&self) -> bool {
        !matches!(self.outcome, BindOutcome::Found(_) | BindOutcome::Off)
    }

    /// Why the server cannot start with it, if so.
    pub fn fatal_problem(&self) -> Option<String> {
        match self.outcome {
            BindOutcome::TooLarge(_) => Some(format!("the profile cannot call {self}")),
            _ => (self.required && self.failed()).then(|| format!("the profile requires {self}")),
        }
    }
}

impl fmt::Display for BindingReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        use BindOutcome::*;
        match &self.outcome {
            Found(detail) | Missing(detail) | Ambiguous(detail) | Misfit(detail)
            | TooLarge(detail) => {
                write!(out, "{}: {detail}", self.name)
            }
            Off => write!(out, "{}: switched off", self.name),
        }
    }
}
