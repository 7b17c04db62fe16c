//! The players' characters, and the requests that wait for the store. A change takes effect, and is
//! answered, only once it is saved, so a kill of the server takes back nothing that a player has seen.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::character::{Change, ChangeRefusal, ChangeResult, Character, Revision};
use super::effect::Effect;
use super::fighters::Fighters;
use super::uses::Conditions;
use super::{EntityId, Fighter, SimEvent};
use crate::base::{Moment, Vec3};

const MAX_WAITING: usize = 256;
const REFUND_RETRY_PAUSE: Duration = Duration::from_secs(2);

/// What the store is asked. Each player has at most one question open.
#[derive(Clone, Debug, PartialEq)]
pub enum CharacterQuery {
    Load,
    /// Saves the character only if the stored one still has that revision.
    Save {
        expected: Revision,
        character: Character,
    },
}

/// Recordings hold these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CharacterAnswer {
    /// The answer to a load, and to a save that expected another revision.
    Stored(Character),
    Saved,
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Origin {
    Script,
    /// The loot goes back to this place if the request fails.
    Loot(Vec3),
    /// It gives back an item whose use was saved, and could then do no good for this reason.
    Refund(ChangeRefusal),
}

#[derive(Clone, Debug)]
pub(super) struct Request {
    /// `None` takes any revision.
    pub expected: Option<Revision>,
    pub change: Change,
    pub origin: Origin,
}

#[derive(Debug)]
pub(super) struct Answer {
    pub player: EntityId,
    pub request: Request,
    pub result: ChangeResult,
}

impl Answer {
    /// A refund answers the use that it takes back.
    pub fn event(&self) -> SimEvent {
        let (action, result) = match self.request.origin {
            Origin::Refund(reason) => ("use", Err(reason)),
            Origin::Script | Origin::Loot(_) => (self.request.change.word(), self.result.clone()),
        };
        let key = match &self.request.change {
            Change::Store { key, .. } => Some(key.clone()),
            _ => None,
        };
        SimEvent::Answered { player: self.player, action, key, result }
    }

    /// The item that has been used up, if the request was for that.
    pub fn used_item(&self) -> Option<&str> {
        let is_use = matches!(self.request.change, Change::Use { .. });
        self.result.as_ref().ok().filter(|_| is_use)?.as_deref()
    }
}

#[derive(Debug)]
enum OpenQuery {
    Load,
    Save { character: Character, answers: Vec<Answer>, life_number: u32 },
}

#[derive(Debug, Default)]
struct Account {
    /// The character as the store has last confirmed it. Nobody is shown more than that.
    confirmed: Option<Character>,
    waiting: VecDeque<Request>,
    open: Option<OpenQuery>,
    paused_until: Moment,
}

#[derive(Debug, Default)]
pub(super) struct Characters {
    accounts: BTreeMap<EntityId, Account>,
    /// The players who may have requests waiting.
    asking: BTreeSet<EntityId>,
    queries: Vec<(EntityId, CharacterQuery)>,
    answers: Vec<Answer>,
}

impl Characters {
    pub fn get(&self, player: EntityId) -> Option<&Character> {
        self.accounts.get(&player)?.confirmed.as_ref()
    }

    pub fn is_idle(&self, player: EntityId) -> bool {
        self.accounts.get(&player).is_some_and(|own| own.waiting.is_empty() && own.open.is_none())
    }

    pub fn load(&mut self, player: EntityId) {
        self.accounts.entry(player).or_default().open = Some(OpenQuery::Load);
        self.queries.push((player, CharacterQuery::Load));
    }

    /// The requests that wait are refused.
    pub fn remove(&mut self, player: EntityId) {
        for request in self.accounts.remove(&player).into_iter().flat_map(|own| own.waiting) {
            self.answers.push(unavailable(player, request));
        }
    }

    /// Every request gets one answer.
    pub fn request(&mut self, player: EntityId, request: Request) {
        match self.accounts.get_mut(&player).filter(|own| own.waiting.len() < MAX_WAITING) {
            Some(account) => {
                account.waiting.push_back(request);
                self.asking.insert(player);
            }
            None => self.answers.push(unavailable(player, request)),
        }
    }

    #[inline]
    pub fn take_queries(&mut self) -> Vec<(EntityId, CharacterQuery)> {
        std::mem::take(&mut self.queries)
    }

    #[inline]
    pub fn take_answers(&mut self) -> Vec<Answer> {
        std::mem::take(&mut self.answers)
    }

    #[inline]
    pub fn send_requests(&mut self, fighters: &Fighters, conditions: Conditions) {
        for id in std::mem::take(&mut self.asking) {
            if let Some(player) = fighters.get(id) {
                self.send(player, conditions);
            }
            if self.accounts.get(&id).is_some_and(|own| !own.waiting.is_empty()) {
                self.asking.insert(id);
            }
        }
    }

    /// Judges the requests that wait, and asks for their sum to be saved.
    fn send(&mut self, player: &Fighter, conditions: Conditions) {
        let Some(account) = self.accounts.get_mut(&player.id) else { return };
        if account.open.is_some()
            || account.waiting.is_empty()
            || conditions.now < account.paused_until
        {
            return;
        }
        let Some(mut character) = account.confirmed.clone() else { return self.load(player.id) };
        let expected = character.revision;
        let mut answers: Vec<Answer> = Vec::new();
        // A use ends the batch, so that the next use meets its cooldown and a refund finds room.
        while answers.last().and_then(Answer::used_item).is_none()
            && let Some(request) = account.waiting.pop_front()
        {
            let result = judge(&mut character, &request, player, conditions);
            answers.push(Answer { player: player.id, request, result });
        }
        if character.revision == expected {
            self.answers.extend(answers);
            return;
        }
        self.queries
            .push((player.id, CharacterQuery::Save { expected, character: character.clone() }));
        account.open =
            Some(OpenQuery::Save { character, answers, life_number: player.life_number });
    }

    /// Returns whether the answer is to a load, and has brought the character.
    pub fn handle_answer(
        &mut self,
        player: &Fighter,
        answer: CharacterAnswer,
        conditions: Conditions,
    ) -> bool {
        let Some(account) = self.accounts.get_mut(&player.id) else { return false };
        self.asking.insert(player.id);
        match (account.open.take(), answer) {
            (None, _) => {}
            (Some(OpenQuery::Load), CharacterAnswer::Stored(character)) => {
                account.confirmed = Some(character);
                return true;
            }
            (Some(OpenQuery::Load), CharacterAnswer::Saved | CharacterAnswer::Failed) => {
                self.answers.extend(
                    account.waiting.drain(..).map(|request| unavailable(player.id, request)),
                );
            }
            (
                Some(OpenQuery::Save { character, mut answers, life_number }),
                CharacterAnswer::Saved,
            ) => {
                account.confirmed = Some(character);
                if let Some(refund) =
                    answers.last().and_then(|last| refund(last, player, life_number, conditions))
                {
                    answers.pop();
                    account.waiting.push_front(refund);
                }
                self.answers.extend(answers);
            }
            // The character was changed elsewhere, so the requests are judged again.
            (Some(OpenQuery::Save { answers, .. }), CharacterAnswer::Stored(character)) => {
                account.confirmed = Some(character);
                for Answer { request, .. } in answers.into_iter().rev() {
                    account.waiting.push_front(request);
                }
            }
            (Some(OpenQuery::Save { answers, .. }), CharacterAnswer::Failed) => {
                for Answer { request, .. } in answers {
                    if matches!(request.origin, Origin::Refund(_)) {
                        account.waiting.push_front(request);
                        account.paused_until = conditions.now + REFUND_RETRY_PAUSE;
                    } else {
                        self.answers.push(unavailable(player.id, request));
                    }
                }
            }
        }
        false
    }
}

fn unavailable(player: EntityId, request: Request) -> Answer {
    Answer { player, request, result: Err(ChangeRefusal::Unavailable) }
}

/// Makes the change, unless the character or the state of its fighter forbids it.
fn judge(
    character: &mut Character,
    request: &Request,
    player: &Fighter,
    conditions: Conditions,
) -> ChangeResult {
    let is_use = matches!(request.change, Change::Use { .. });
    if is_use && !(conditions.is_fighting && player.is_active()) {
        return Err(ChangeRefusal::NotFighting);
    }
    let mut changed = character.clone();
    let item = changed.apply(request.expected, &request.change, conditions.rulebook.combat())?;
    let needs_hands =
        is_use || matches!(request.change, Change::Equip { .. } | Change::Unequip { .. });
    if needs_hands && conditions.is_fighting && !player.is_alive() {
        return Err(ChangeRefusal::Dead);
    }
    if needs_hands && conditions.is_fighting && player.is_stunned() {
        return Err(ChangeRefusal::Stunned);
    }
    if is_use && conditions.now < player.life.item_ready_at {
        return Err(ChangeRefusal::Cooldown);
    }
    if is_use && item.as_ref().is_some_and(|item| would_waste(item, player, conditions)) {
        return Err(ChangeRefusal::NoEffect);
    }
    *character = changed;
    Ok(item)
}

/// An item with an empty list of effects is for a script to give a meaning, and is never wasted.
fn would_waste(item: &str, player: &Fighter, conditions: Conditions) -> bool {
    let numbers = conditions.rulebook.combat().items.get(item).and_then(|item| item.effects);
    let effects = Effect::list(&numbers.unwrap_or_default());
    !effects.is_empty() && effects.into_iter().all(|effect| player.life.would_waste(effect))
}

/// The request that gives an item back, if its user has died or been healed during the save.
fn refund(
    answer: &Answer,
    player: &Fighter,
    life_number: u32,
    conditions: Conditions,
) -> Option<Request> {
    let item = answer.used_item()?;
    let is_same_life = player.is_active() && player.life_number == life_number;
    let reason = if !is_same_life || !conditions.is_fighting {
        ChangeRefusal::NotFighting
    } else if would_waste(item, player, conditions) {
        ChangeRefusal::NoEffect
    } else {
        return None;
    };
    let change = Change::Give { item: item.into(), count: 1 };
    Some(Request { expected: None, change, origin: Origin::Refund(reason) })
}
