//! The error that any part of a set-up can give.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum File {
    Config,
    Profile,
    Avatars,
    Combat,
    /// The message names the script and the line.
    Script,
    Map(String),
    Game,
}

/// Why the server cannot start, with enough to point at the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SetupError {
    pub file: File,
    /// Words that follow each other in the file; the last is the one at fault.
    pub near: Vec<String>,
    pub message: String,
}

impl File {
    pub fn error(self, near: &[&str], message: impl ToString) -> SetupError {
        let near = near.iter().map(ToString::to_string).collect();
        SetupError { file: self, near, message: message.to_string() }
    }
}
