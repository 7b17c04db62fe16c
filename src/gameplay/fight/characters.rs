//! Loads the players' characters and changes them. A change takes effect, and is answered, only
//! once the store has saved it, so a kill of the server takes back nothing that a player has seen.

use super::character_state::{Bonuses, OpenQuery};
use super::{CharacterAnswer, CharacterQuery, CharacterRequest, EntityId, Fight, FightEvent};
use crate::gameplay::character::{Change, ChangeRefusal, ChangeResult, Character};

const MAX_WAITING: usize = 256;

impl Fight {
    pub fn load_character(&mut self, id: EntityId) {
        if let Some(fighter) = self.fighters.get_mut(&id) {
            fighter.character.get_or_insert_default().open = OpenQuery::Load;
            self.queries.push((id, CharacterQuery::Load));
        }
    }

    /// Every request is answered by one `Answered` event, in a later tick.
    pub fn request(&mut self, id: EntityId, request: CharacterRequest) {
        let state = self.fighters.get_mut(&id).and_then(|it| it.character.as_mut());
        match state.filter(|it| it.waiting.len() < MAX_WAITING) {
            Some(state) => state.waiting.push(request),
            None => self.answer(id, &request, Err(ChangeRefusal::Unavailable)),
        }
    }

    /// Each is to be answered through [`Fight::handle_answer`].
    pub fn take_queries(&mut self) -> Vec<(EntityId, CharacterQuery)> {
        std::mem::take(&mut self.queries)
    }

    /// Judges the requests that wait, and asks for their sum to be saved.
    pub(super) fn send_requests(&mut self, id: EntityId) {
        let Some(fighter) = self.fighters.get_mut(&id) else { return };
        let can_use = self.is_fighting && fighter.is_active();
        let Some(state) = fighter.character.as_mut().filter(|it| it.can_send()) else { return };
        let Some(mut character) = state.confirmed.clone() else { return self.load_character(id) };
        let expected = character.revision;
        let judge = |request: CharacterRequest| {
            let result = match request.change {
                Change::Use { .. } if !can_use => Err(ChangeRefusal::NotFighting),
                _ => character.apply(request.expected, &request.change, &self.combat),
            };
            (request, result)
        };
        let results: Vec<_> = state.waiting.drain(..).map(judge).collect();
        if character.revision == expected {
            return results
                .into_iter()
                .for_each(|(request, result)| self.answer(id, &request, result));
        }
        self.queries.push((id, CharacterQuery::Save { expected, character: character.clone() }));
        state.open = OpenQuery::Save { character, results };
    }

    pub fn handle_answer(&mut self, id: EntityId, answer: CharacterAnswer) {
        let Some(state) = self.fighters.get_mut(&id).and_then(|it| it.character.as_mut()) else {
            return;
        };
        match (std::mem::take(&mut state.open), answer) {
            (OpenQuery::None, _) => {}
            (OpenQuery::Load, CharacterAnswer::Stored(character)) => {
                self.confirm(id, character);
                self.events.push(FightEvent::CharacterLoaded(id));
            }
            (OpenQuery::Load, _) => {
                let waiting = std::mem::take(&mut state.waiting);
                waiting.iter().for_each(|it| self.answer(id, it, Err(ChangeRefusal::Unavailable)));
            }
            (OpenQuery::Save { character, results }, CharacterAnswer::Saved) => {
                self.confirm(id, character);
                results.into_iter().for_each(|(request, result)| self.answer(id, &request, result));
            }
            // It was changed elsewhere, so the requests are judged again.
            (OpenQuery::Save { results, .. }, CharacterAnswer::Stored(character)) => {
                state.waiting.splice(..0, results.into_iter().map(|(request, _)| request));
                self.confirm(id, character);
            }
            (OpenQuery::Save { results, .. }, CharacterAnswer::Failed) => {
                results
                    .iter()
                    .for_each(|(it, _)| self.answer(id, it, Err(ChangeRefusal::Unavailable)));
            }
        }
    }

    fn confirm(&mut self, id: EntityId, character: Character) {
        let state = self.fighters.get_mut(&id).and_then(|it| it.character.as_mut());
        state.into_iter().for_each(|state| state.confirmed = Some(character.clone()));
        self.follow_character(id);
    }

    /// Gives the fighter its character's hotbar and bonuses, by the present rules.
    pub(super) fn follow_character(&mut self, id: EntityId) {
        let (combat, Some(fighter)) = (&self.combat, self.fighters.get_mut(&id)) else { return };
        let Some(character) = fighter.character() else { return };
        let known =
            |name: &String| combat.abilities.get(name).map_or_else(String::new, |_| name.clone());
        let hotbar =
            character.hotbar.as_ref().unwrap_or(&combat.hotbar).iter().map(known).collect();
        fighter.bonuses = Bonuses::of(character, combat);
        if !fighter.has_hotbar_from_script {
            fighter.hotbar = hotbar;
        }
        self.change(id);
    }

    fn answer(&mut self, id: EntityId, request: &CharacterRequest, result: ChangeResult) {
        if result.is_err() {
            self.return_loot(request);
        }
        let effects = match (&request.change, &result) {
            (Change::Use { .. }, Ok(Some(item))) => {
                self.combat.items.get(item).and_then(|it| it.effects)
            }
            _ => None,
        };
        self.events.push(FightEvent::Answered {
            player: id,
            action: request.change.word(),
            result,
        });
        effects.into_iter().for_each(|effects| self.apply(id, &effects, None));
    }
}
