//! Whether a recording's client had company, and so may have chatted.

use std::collections::HashSet;

use super::read::Capture;

/// Whether one client has sent both before and after another. One that comes back from a new port,
/// as a restarted game does, counts as alone. `capture` is one of furyd's, so a client sends first.
pub fn has_clients_at_once(capture: &mut Capture) -> bool {
    let mut flows = HashSet::new();
    let mut latest = None;
    let mut has_returned = false;
    // Of a file that is cut short, the part that reads is all that anyone can get.
    let _ = capture.read(|frame| {
        let is_reply = flows.contains(&(frame.to, frame.from));
        if !is_reply && latest.replace(frame.from) != Some(frame.from) {
            has_returned |= !flows.insert((frame.from, frame.to));
        }
        Ok(())
    });
    has_returned
}
