//! Passes on what a match's play has put out: to its players, to the server and to the store.

use super::play::Play;
use super::player::trigger_for;
use super::players::Players;
use super::roster::Roster;
use super::{FightResult, MatchEvent, MatchRecord, chat};
use crate::connection::Context;
use crate::mirror::{Receivers, seat_of};
use crate::rules::ScriptOutput;
use crate::settings::config::{AvatarId, SeatId};
use crate::sim::character::Character;
use crate::sim::{CharacterAnswer, CharacterQuery, EntityId, Milestone, Outcome};

#[inline]
pub(super) fn dispatch(
    roster: &mut Roster,
    players: &mut Players,
    play: &mut Play,
    context: &Context,
) {
    players.deliver_calls(play, context);
    for output in play.take_script_output() {
        match output {
            ScriptOutput::Chat { line, to: Receivers::All } => {
                chat::announce(&line, true, players, play)
            }
            ScriptOutput::Chat { line, to: Receivers::One(seat) } => {
                chat::tell(seat, &line, players)
            }
            ScriptOutput::Print(text) => play.report(MatchEvent::ScriptPrint(text)),
            ScriptOutput::Error(error) => play.report(MatchEvent::ScriptError(error)),
            ScriptOutput::UsedPart(part) => play.report(MatchEvent::GamePartUsed(part)),
        }
    }
    for milestone in play.sim_mut().take_milestones() {
        match milestone {
            Milestone::Phase(phase) => {
                play.report(MatchEvent::Phase(phase));
                if let Some(trigger) = trigger_for(phase) {
                    for player in players.iter_mut() {
                        player.trigger(trigger, play, context);
                    }
                }
            }
            Milestone::Result { outcome, mode } => report_result(&outcome, mode, roster, play),
        }
    }
    for (fighter, query) in play.sim_mut().take_queries() {
        ask_store(fighter, query, play);
    }
}

/// The log and the database get the same outcome that chat and the pages show.
fn report_result(outcome: &Outcome, mode: String, roster: &mut Roster, play: &mut Play) {
    play.report(MatchEvent::Result(FightResult::of(outcome)));
    let players = roster.take_participants(outcome, play.sim());
    let people = players.iter().filter(|player| !player.is_bot).count();
    let is_first_fight = play.sim().contest().rematches() == 0;
    if people > 0 {
        let record = MatchRecord {
            map: play.mirror().venue().map.clone(),
            mode,
            seconds: outcome.seconds,
            winner: outcome.side,
            reason: outcome.reason.clone(),
            is_rated: roster
                .private()
                .is_some_and(|terms| terms.is_queued && is_first_fight && people >= terms.fill_to),
            players,
        };
        play.report(MatchEvent::Finished(Box::new(record)));
    }
}

fn seat_and_avatar(fighter: EntityId, play: &Play) -> Option<(SeatId, Option<AvatarId>)> {
    let seat = seat_of(play.sim().fighters().get(fighter)?)?;
    Some((seat, play.mirror().links().seat(seat)?.identity.avatar))
}

/// Without an avatar id, a character lasts as long as its seat, and the store is not asked.
fn ask_store(fighter: EntityId, query: CharacterQuery, play: &mut Play) {
    let Some((seat, avatar)) = seat_and_avatar(fighter, play) else { return };
    let new = || {
        Character::new(
            &play.mirror().venue().settings.avatars,
            avatar,
            play.sim().rulebook.combat(),
        )
    };
    match (avatar, query) {
        (Some(avatar), CharacterQuery::Load) => {
            play.report(MatchEvent::LoadCharacter { seat, avatar, if_new: Box::new(new()) })
        }
        (Some(avatar), CharacterQuery::Save { expected, character }) => {
            play.report(MatchEvent::SaveCharacter {
                seat,
                avatar,
                expected,
                character: Box::new(character),
            });
        }
        (None, CharacterQuery::Load) => play.handle_character(seat, CharacterAnswer::Stored(new())),
        (None, CharacterQuery::Save { .. }) => play.handle_character(seat, CharacterAnswer::Saved),
    }
}
