//! Carries a fight's questions about characters to the store, and the answers back.

use super::{Match, MatchEvent};
use crate::gameplay::character::Character;
use crate::gameplay::fight::{CharacterAnswer, CharacterQuery};
use crate::settings::config::SeatId;

impl Match {
    /// The pawn is there already, and gets its character when the store has answered.
    pub(super) fn load_character(&mut self, id: SeatId) {
        self.scripting.fight.load_character(self.seats[&id].fighter);
        self.send_character_queries();
    }

    /// Without an avatar id, a character lasts as long as its seat, and the store is not asked.
    pub(super) fn send_character_queries(&mut self) {
        for (fighter, query) in self.scripting.fight.take_queries() {
            let Some(seat) = self.seats().find(|it| it.fighter == fighter) else { continue };
            let (seat, avatar) = (seat.id, seat.reservation.avatar_id);
            let new = || {
                Character::new(&self.arena.settings.avatars, avatar, &self.scripting.fight.combat)
            };
            match (avatar, query) {
                (Some(avatar), CharacterQuery::Load) => {
                    self.output.events.push(MatchEvent::LoadCharacter {
                        seat,
                        avatar,
                        if_new: Box::new(new()),
                    });
                }
                (Some(avatar), CharacterQuery::Save { expected, character }) => {
                    self.output.events.push(MatchEvent::SaveCharacter {
                        seat,
                        avatar,
                        expected,
                        character: Box::new(character),
                    });
                }
                (None, CharacterQuery::Load) => {
                    self.handle_character(seat, CharacterAnswer::Stored(new()))
                }
                (None, CharacterQuery::Save { .. }) => {
                    self.handle_character(seat, CharacterAnswer::Saved)
                }
            }
        }
    }

    /// Does nothing if the seat has gone meanwhile.
    pub fn handle_character(&mut self, id: SeatId, answer: CharacterAnswer) {
        let (Some(seat), fight) = (self.seats.get_mut(&id), &mut self.scripting.fight) else {
            return;
        };
        fight.handle_answer(seat.fighter, answer);
        let look = fight.get(seat.fighter).and_then(|it| it.character()?.look.clone());
        if seat.look != look {
            seat.look = look;
            self.set_avatar_values(id);
        }
    }
}
