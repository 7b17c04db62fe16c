//! What the game gives the store as it happens, and gets back at its next start.

use std::time::Duration;

use super::backlog::Backlog;
use super::database::{Store, StoreResult};
use crate::base::text::list;
use crate::base::{Moment, NameKey};
use crate::matches::{MatchEvent, MatchId};
use crate::server::{AdminCommand, Event, Input, SeatPlan, Server};
use crate::sim::CharacterAnswer;

/// What the last run has left.
#[derive(Debug, Default)]
pub struct StoredGame {
    plans: Vec<(MatchId, Option<SeatPlan>)>,
    names: Vec<NameKey>,
}

impl Store {
    /// Whether [`Store::handle_event`] does anything with it.
    pub fn wants(event: &Event) -> bool {
        use MatchEvent::*;
        matches!(
            event,
            Event::ReservationsChanged { .. }
                | Event::Match {
                    event: Finished(_) | LoadCharacter { .. } | SaveCharacter { .. },
                    ..
                }
        )
    }

    /// A question about a character is answered even if it fails.
    pub fn handle_event(
        &self,
        event: Event,
        backlog: &mut Backlog,
        answer: impl FnOnce(Input),
    ) -> StoreResult {
        let (in_match, seat, outcome) = match event {
            Event::Match { id, event: MatchEvent::LoadCharacter { seat, avatar, if_new } } => {
                (id, seat, self.load_character(avatar, &if_new).map(CharacterAnswer::Stored))
            }
            Event::Match {
                id,
                event: MatchEvent::SaveCharacter { seat, avatar, expected, character },
            } => (id, seat, self.save_character(avatar, expected, &character)),
            Event::Match { event: MatchEvent::Finished(record), .. } => {
                backlog.add_result(*record);
                return Ok(());
            }
            Event::ReservationsChanged { in_match, plan } => {
                backlog.plans.insert(in_match, plan.map(|it| *it));
                return Ok(());
            }
            _ => return Ok(()),
        };
        answer(Input::Character {
            in_match,
            seat,
            answer: outcome.clone().unwrap_or(CharacterAnswer::Failed),
        });
        outcome.map(drop)
    }

    /// `kept` is how long a reservation waits for its player.
    pub fn game(&self, kept: Duration) -> StoreResult<StoredGame> {
        Ok(StoredGame { plans: self.plans(kept)?, names: self.names()? })
    }
}

impl StoredGame {
    /// Into a server that has just started. Its matches have other numbers than the last one's, so
    /// the plans that it returns are to be written together.
    pub fn restore(
        self,
        server: &mut Server,
        mut warn: impl FnMut(String),
    ) -> Vec<(MatchId, Option<SeatPlan>)> {
        let _ = server.handle_command(
            Moment::START,
            AdminCommand::ProtectNames { names: self.names, is_on: true },
        );
        let mut changes: Vec<_> = self.plans.iter().map(|(id, _)| (*id, None)).collect();
        for plan in self.plans.into_iter().filter_map(|(_, plan)| plan) {
            let names = list(
                plan.guests.iter().map(|it| it.reservation.name.as_deref().unwrap_or("a player")),
            );
            if let Err(error) = server.restore(Moment::START, plan) {
                warn(format!("the seats of {names} cannot be reserved again: {error}"));
            }
        }
        changes.extend(server.plans().map(|(id, plan)| (id, Some(plan.clone()))));
        changes
    }
}
