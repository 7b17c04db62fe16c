//! The name under which others see a seat.

use super::Claim;
use crate::base::{MAX_NAME_LETTERS, are_alike, is_colon, passes_for_server, shown_name};
use crate::settings::config::SeatId;

/// The names that a new seat must not pass for.
pub(super) struct NamesInUse<'a> {
    pub of_seats: Vec<&'a str>,
    /// Bots and monsters may come later, so theirs are kept free.
    pub of_bots_and_monsters: Vec<&'a str>,
}

impl NamesInUse<'_> {
    /// The host and the lobby vouch for the name in a reservation. A walk-in chooses its own, and
    /// gets a number after it, as in `Wren (3)`, if it could be taken for another's.
    pub fn name_for(&self, seat: SeatId, asked: Option<&str>, claim: &Claim) -> String {
        let name = asked.map(shown_name).unwrap_or_default();
        let is_walk_in = matches!(claim, Claim::WalkIn { .. });
        if name.is_empty() || (is_walk_in && passes_for_server(&name)) {
            let stem = if *claim == Claim::Bot { "Bot" } else { "Player" };
            return self.first_free(seat, |number| format!("{stem} {number}"));
        }
        if !is_walk_in {
            return name;
        }
        let name = name.replace(is_colon, "-");
        let is_kept = || self.of_bots_and_monsters.iter().any(|kept| are_alike(&name, kept));
        if !self.is_seated(&name) && !is_kept() {
            return name;
        }
        self.first_free(seat, |number| {
            let suffix = format!(" ({number})");
            name.chars().take(MAX_NAME_LETTERS - suffix.len()).chain(suffix.chars()).collect()
        })
    }

    pub fn is_seated(&self, name: &str) -> bool {
        self.of_seats.iter().any(|seated| are_alike(name, seated))
    }

    fn first_free(&self, seat: SeatId, numbered: impl Fn(u32) -> String) -> String {
        (seat.0..).map(numbered).find(|name| !self.is_seated(name)).unwrap_or_default()
    }
}
