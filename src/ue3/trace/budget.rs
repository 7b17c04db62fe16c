//! The limits of a trace. Whatever takes time or memory is paid for in steps.

const MAX_STEPS: usize = 2_000_000;
/// Of calls and expressions together. It fits a stack of one megabyte.
const MAX_DEPTH: usize = 300;
pub(super) const MAX_OBJECTS: usize = 10_000;
/// Of an array in elements, and of a text in bytes.
pub(super) const MAX_LENGTH: usize = 1 << 16;
/// Of arrays and structs within each other.
pub(super) const MAX_VALUE_DEPTH: usize = 32;

/// Why a trace has ended early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Halt {
    #[error("it took more than {MAX_STEPS} steps")]
    Steps,
    #[error("calls and expressions are nested deeper than {MAX_DEPTH}")]
    Depth,
    #[error("it made more than {MAX_OBJECTS} objects")]
    Objects,
    #[error("a text or an array grew past {MAX_LENGTH}, or a value deeper than {MAX_VALUE_DEPTH}")]
    Size,
    /// The cause is in what the user has typed.
    #[error("{0}")]
    Input(String),
}

pub(super) type Run<T = ()> = Result<T, Halt>;

#[derive(Debug, Default)]
pub(super) struct Budget {
    steps: usize,
    depth: usize,
}

impl Budget {
    pub fn steps(&self) -> usize {
        self.steps
    }

    pub fn spend(&mut self, steps: usize) -> Run {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS { Err(Halt::Steps) } else { Ok(()) }
    }

    /// Follow it with [`Budget::leave`], unless the trace halts.
    pub fn enter(&mut self) -> Run {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(Halt::Depth) } else { self.spend(1) }
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}

pub(super) fn check_length(length: usize) -> Run {
    if length > MAX_LENGTH { Err(Halt::Size) } else { Ok(()) }
}
