//! The shape of a target that needs a running server.

/// Starting a server takes far longer than one input does, so one serves many. The same inputs in
/// the same order do the same again, apart from the lobby's secrets.
pub trait Session: Sized {
    type Outcome;
    /// How many inputs it takes before a fresh one is due.
    const INPUTS: usize;

    fn start() -> Self;
    fn feed(&mut self, input: &[u8]) -> Self::Outcome;

    /// Whether earlier inputs have left nothing for more of them to reach.
    fn is_spent(&self) -> bool {
        false
    }

    fn run(input: &[u8]) -> Self::Outcome {
        Self::start().feed(input)
    }
}
