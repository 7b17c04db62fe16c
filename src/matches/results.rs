//! Sums a fight up as it ends, and closes a match that has been played for long enough.

use super::state::Moving;
use super::{Claim, Guest, Match, MatchEvent, MatchRecord, PlayerRecord, Seat};
use crate::connection::{Context, DisconnectReason};
use crate::gameplay::Phase;
use crate::gameplay::fight::Outcome;
use crate::settings::config::MAX_SEATS;

impl Match {
    /// So that leaving a fight does not spare a character the loss.
    pub(super) fn note_leaver(&mut self, seat: &Seat) {
        let counts = self.scripting.fight.is_on() && seat.reservation.avatar_id.is_some();
        if let Some(record) = self
            .player_record(seat, None)
            .filter(|_| counts && self.scripting.leavers.len() < MAX_SEATS)
        {
            self.scripting.leavers.retain(|it| it.avatar != record.avatar);
            self.scripting.leavers.push(PlayerRecord { has_left: true, ..record });
        }
    }

    pub(super) fn record_result(&mut self, outcome: &Outcome, context: &Context) {
        let mut players: Vec<_> =
            self.seats().filter_map(|seat| self.player_record(seat, Some(outcome))).collect();
        let mut leavers = std::mem::take(&mut self.scripting.leavers);
        leavers.retain(|leaver| players.iter().all(|it| it.avatar != leaver.avatar));
        players.extend(leavers);
        if players.iter().any(|it| !it.is_bot) {
            self.output.events.push(MatchEvent::Finished(Box::new(MatchRecord {
                map: self.arena.map.clone(),
                mode: self.scripting.mode.clone().unwrap_or_else(|| self.arena.mode.path.clone()),
                seconds: self.phase().elapsed(context.now),
                winner: outcome.winner,
                reason: outcome.reason.clone(),
                players,
            })));
        }
    }

    /// `None` for a seat that nobody has played in.
    fn player_record(&self, seat: &Seat, outcome: Option<&Outcome>) -> Option<PlayerRecord> {
        let fighter = self.scripting.fight.get(seat.fighter).filter(|it| it.is_in_play)?;
        Some(PlayerRecord {
            avatar: seat.reservation.avatar_id,
            name: seat.name.clone(),
            side: fighter.side,
            is_bot: seat.is_bot(),
            has_won: !seat.is_in_grace()
                && outcome.is_some_and(|it| it.winner == Some(fighter.side)),
            has_left: seat.is_in_grace(),
            score: fighter.score,
            kills: fighter.kills,
            deaths: fighter.deaths,
        })
    }

    /// Whether it is over, and nobody will play on, here or on another map.
    pub fn is_ending(&self) -> bool {
        matches!(self.phase(), Phase::Over { .. })
            && self.private.is_some_and(|it| it.is_played_once)
    }

    /// As the intermission ends, takes every person's seat away if there is to be no rematch here.
    pub(super) fn close_if_played_out(&mut self, context: &mut Context) {
        let (config, phase) = (&context.settings.config, self.phase());
        if !matches!(phase, Phase::Over { .. })
            || phase.deadline(config).is_none_or(|it| context.now < it)
        {
            return;
        }
        let reason = if self.is_ending() {
            DisconnectReason::MatchOver
        } else if (1..=self.round).contains(&config.rounds_per_map)
            && context.draining_since.is_none()
        {
            let guests = self.people().filter_map(|seat| {
                let claim = match seat.claim {
                    Claim::Transient | Claim::Dropped => return None,
                    Claim::Permanent => Claim::Permanent,
                    _ if seat.is_in_grace() => self.private.map(|_| Claim::Dropped)?,
                    _ => seat.claim.clone(),
                };
                Some(Guest { reservation: seat.reservation.clone(), claim })
            });
            self.output.moving = Some(Moving {
                from: self.arena_id(),
                teams: self.teams(),
                guests: guests.collect(),
                private: self.private,
            });
            DisconnectReason::MapChanges
        } else {
            return;
        };
        for id in self.people().map(|seat| seat.id).collect::<Vec<_>>() {
            self.disconnect(id, reason.clone(), context);
            self.remove_seat(id);
        }
    }
}
