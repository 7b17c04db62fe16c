//! What a character keeps from match to match, and the changes that can be made to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::settings::combat::{Combat, Item};
use crate::settings::config::{AvatarId, Avatars};
use crate::ue3::schema::Literal;

/// Of all of a character's values together, as JSON.
pub const MAX_VALUES_BYTES: usize = 4096;

/// Goes up by one with each change, so a request that names an older one is stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Revision(pub i64);

/// In a bag, from 1. A client may name any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Slot(pub i64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    pub item: String,
    pub count: u32,
}

/// The store, recordings and the lobby's API all hold it with these keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character {
    pub revision: Revision,
    pub look: Option<String>,
    /// The choice for each part of the look that has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, String>,
    /// `None` for the usual one.
    pub hotbar: Option<Vec<String>>,
    /// It keeps items and slots that the host has since taken out of the rules.
    pub bag: BTreeMap<Slot, Stack>,
    /// The item in each place.
    pub equipment: BTreeMap<String, String>,
    /// What scripts have stored for it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, Literal>,
}

/// Those that can be deserialized are the ones that a member may ask for in the lobby.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum Change {
    /// Also splits, merges and swaps. Without a count, as much of the stack as fits.
    Move {
        from: Slot,
        to: Slot,
        count: Option<i64>,
    },
    Equip {
        slot: Slot,
    },
    Unequip {
        place: String,
    },
    Discard {
        slot: Slot,
        count: Option<i64>,
    },
    Hotbar {
        slots: Option<Vec<String>>,
    },
    Look {
        look: Option<String>,
    },
    /// Without a choice, the part is as the look has it.
    Part {
        part: String,
        choice: Option<String>,
    },
    #[serde(skip)]
    Use {
        slot: Slot,
    },
    #[serde(skip)]
    Give {
        item: String,
        count: i64,
    },
    #[serde(skip)]
    Take {
        item: String,
        count: i64,
    },
    /// Without a value, the key is removed.
    #[serde(skip)]
    Store {
        key: String,
        value: Option<Literal>,
    },
}

impl Change {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Move { .. } => "move",
            Self::Equip { .. } => "equip",
            Self::Unequip { .. } => "unequip",
            Self::Discard { .. } => "discard",
            Self::Hotbar { .. } => "hotbar",
            Self::Look { .. } => "look",
            Self::Part { .. } => "part",
            Self::Use { .. } => "use",
            Self::Give { .. } => "give",
            Self::Take { .. } => "take",
            Self::Store { .. } => "store",
        }
    }
}

/// Why a change was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChangeRefusal {
    #[error("the character has changed since that revision")]
    Stale,
    #[error("the bag has no such slot")]
    NoSlot,
    #[error("there is nothing there")]
    Empty,
    #[error("that count is not from 1 to what there is")]
    Count,
    #[error("there is no room for it")]
    NoRoom,
    #[error("that cannot be done with this item")]
    WrongItem,
    #[error("only a living fighter in a round can use an item")]
    NotFighting,
    #[error("the dead cannot change their equipment in a round")]
    Dead,
    #[error("a stunned fighter cannot do that")]
    Stunned,
    #[error("the last item was used too recently")]
    Cooldown,
    #[error("the item would change nothing")]
    NoEffect,
    #[error("the character cannot be loaded or saved just now")]
    Unavailable,
}

impl ChangeRefusal {
    pub fn word(self) -> &'static str {
        match self {
            Self::Stale => "stale",
            Self::NoSlot => "no_slot",
            Self::Empty => "empty",
            Self::Count => "count",
            Self::NoRoom => "no_room",
            Self::WrongItem => "wrong_item",
            Self::NotFighting => "not_fighting",
            Self::Dead => "dead",
            Self::Stunned => "stunned",
            Self::Cooldown => "cooldown",
            Self::NoEffect => "no_effect",
            Self::Unavailable => "unavailable",
        }
    }
}

/// The item that a change concerned, if any.
pub type ChangeResult = Result<Option<String>, ChangeRefusal>;

impl Character {
    /// From the avatar's own template, key by key, or else from `everyone`.
    pub fn new(avatars: &Avatars, id: Option<AvatarId>, combat: &Combat) -> Self {
        let templates =
            || id.and_then(|id| avatars.avatars.get(&id)).into_iter().chain([&avatars.everyone]);
        let items = templates().find_map(|it| it.bag.as_ref()).into_iter().flatten();
        let stacks = items.flat_map(|(item, count)| {
            let most = combat.items.get(item).map_or(*count, |it| it.stack).max(1);
            let counts =
                (0..*count).step_by(most as usize).map(move |given| most.min(count - given));
            counts.map(|count| Stack { item: item.clone(), count })
        });
        Self {
            revision: Revision(1),
            look: templates().find_map(|it| it.look.clone()),
            parts: BTreeMap::new(),
            hotbar: templates().find_map(|it| it.hotbar.clone()),
            bag: slots(combat).zip(stacks).collect(),
            equipment: templates().find_map(|it| it.equipment.clone()).unwrap_or_default(),
            values: BTreeMap::new(),
        }
    }

    /// Makes the whole change or none of it. The caller has checked the names in a hotbar or a look.
    pub fn apply(
        &mut self,
        expected: Option<Revision>,
        change: &Change,
        combat: &Combat,
    ) -> ChangeResult {
        if expected.is_some_and(|it| it != self.revision) {
            return Err(ChangeRefusal::Stale);
        }
        let mut changed =
            Self { revision: Revision(self.revision.0.saturating_add(1)), ..self.clone() };
        let item = changed.make(change, combat)?;
        *self = changed;
        Ok(item)
    }

    /// What it wears, as far as the rules know of it.
    pub fn worn<'a>(&'a self, combat: &'a Combat) -> impl Iterator<Item = &'a Arc<Item>> {
        self.equipment.iter().filter_map(|(place, item)| {
            combat.items.get(item).filter(|it| it.place.as_ref() == Some(place))
        })
    }

    pub fn has_room_for(&self, item: &str, count: u32, combat: &Combat) -> bool {
        slots(combat).map(|slot| self.room_in(slot, item, combat)).sum::<u32>() >= count
    }

    fn make(&mut self, change: &Change, combat: &Combat) -> ChangeResult {
        let item = match *change {
            Change::Move { from, to, count } => self.move_stack(from, to, count, combat)?,
            Change::Equip { slot } => self.equip(slot, combat)?,
            Change::Unequip { ref place } => {
                let item = self.equipment.remove(place).ok_or(ChangeRefusal::Empty)?;
                self.add(&item, 1, combat).map(|()| item)?
            }
            Change::Discard { slot, count } => self.remove(slot, count, combat)?.item,
            Change::Use { slot } => {
                let item = self.remove(slot, Some(1), combat)?.item;
                combat
                    .items
                    .get(&item)
                    .and_then(|it| it.effects)
                    .ok_or(ChangeRefusal::WrongItem)?;
                item
            }
            Change::Give { ref item, count } => {
                self.add(item, positive(count)?, combat).map(|()| item.clone())?
            }
            Change::Take { ref item, count } => {
                self.take(item, positive(count)?).map(|()| item.clone())?
            }
            Change::Hotbar { ref slots } => {
                self.hotbar.clone_from(slots);
                return Ok(None);
            }
            Change::Look { ref look } => {
                self.look.clone_from(look);
                return Ok(None);
            }
            Change::Part { ref part, ref choice } => {
                self.parts.remove(part);
                self.parts.extend(choice.clone().map(|choice| (part.clone(), choice)));
                return Ok(None);
            }
            Change::Store { ref key, ref value } => return self.store(key, value).map(|()| None),
        };
        Ok(Some(item))
    }

    fn store(&mut self, key: &str, value: &Option<Literal>) -> Result<(), ChangeRefusal> {
        match value {
            Some(value) => self.values.insert(key.into(), value.clone()),
            None => self.values.remove(key),
        };
        Literal::check_storable(&self.values, MAX_VALUES_BYTES).map_err(|_| ChangeRefusal::NoRoom)
    }

    fn move_stack(
        &mut self,
        from: Slot,
        to: Slot,
        count: Option<i64>,
        combat: &Combat,
    ) -> Result<String, ChangeRefusal> {
        if from == to || !has_slot(to, combat) {
            return Err(ChangeRefusal::NoSlot);
        }
        let mut moved = self.remove(from, count, combat)?;
        let (item, room) = (moved.item.clone(), self.room_in(to, &moved.item, combat));
        let is_whole = !self.bag.contains_key(&from);
        match self.bag.get_mut(&to) {
            None => drop(self.bag.insert(to, moved)),
            Some(there) if there.item != item && is_whole => {
                std::mem::swap(there, &mut moved);
                self.bag.insert(from, moved);
            }
            Some(there) if moved.count <= room => there.count += moved.count,
            Some(there) if count.is_none() && room > 0 => {
                there.count += room;
                self.bag.insert(from, Stack { count: moved.count - room, ..moved });
            }
            Some(_) => return Err(ChangeRefusal::NoRoom),
        }
        Ok(item)
    }

    /// What was worn there goes into the bag.
    fn equip(&mut self, slot: Slot, combat: &Combat) -> Result<String, ChangeRefusal> {
        let item = self.remove(slot, Some(1), combat)?.item;
        let place = combat.items.get(&item).and_then(|it| it.place.clone());
        let former = self.equipment.insert(place.ok_or(ChangeRefusal::WrongItem)?, item.clone());
        former.map_or(Ok(()), |former| self.add(&former, 1, combat)).map(|()| item)
    }

    /// Without a count, the whole stack.
    fn remove(
        &mut self,
        slot: Slot,
        count: Option<i64>,
        combat: &Combat,
    ) -> Result<Stack, ChangeRefusal> {
        let absent =
            if has_slot(slot, combat) { ChangeRefusal::Empty } else { ChangeRefusal::NoSlot };
        let stack = self.bag.remove(&slot).ok_or(absent)?;
        let count = count.map_or(Ok(stack.count), positive)?;
        let left = stack.count.checked_sub(count).ok_or(ChangeRefusal::Count)?;
        self.bag.extend((left > 0).then(|| (slot, Stack { count: left, ..stack.clone() })));
        Ok(Stack { count, ..stack })
    }

    /// Tops its stacks up first, and then fills empty slots.
    fn add(&mut self, item: &str, mut count: u32, combat: &Combat) -> Result<(), ChangeRefusal> {
        let (used, empty): (Vec<_>, Vec<_>) =
            slots(combat).partition(|it| self.bag.contains_key(it));
        for slot in used.into_iter().chain(empty) {
            let added = self.room_in(slot, item, combat).min(count);
            if added > 0 {
                self.bag
                    .entry(slot)
                    .or_insert_with(|| Stack { item: item.into(), count: 0 })
                    .count += added;
                count -= added;
            }
        }
        (count == 0).then_some(()).ok_or(ChangeRefusal::NoRoom)
    }

    fn take(&mut self, item: &str, mut count: u32) -> Result<(), ChangeRefusal> {
        self.bag.retain(|_, stack| {
            let taken = if stack.item == item { stack.count.min(count) } else { 0 };
            (stack.count, count) = (stack.count - taken, count - taken);
            stack.count > 0
        });
        (count == 0).then_some(()).ok_or(ChangeRefusal::Count)
    }

    fn room_in(&self, slot: Slot, item: &str, combat: &Combat) -> u32 {
        let most = combat.items.get(item).map_or(1, |it| it.stack);
        match self.bag.get(&slot) {
            None => most,
            Some(stack) if stack.item == item => most.saturating_sub(stack.count),
            Some(_) => 0,
        }
    }
}

fn slots(combat: &Combat) -> impl Iterator<Item = Slot> {
    (1..=combat.bag_slots.into()).map(Slot)
}

fn has_slot(slot: Slot, combat: &Combat) -> bool {
    (1..=combat.bag_slots.into()).contains(&slot.0)
}

fn positive(count: i64) -> Result<u32, ChangeRefusal> {
    u32::try_from(count).ok().filter(|&it| it > 0).ok_or(ChangeRefusal::Count)
}
