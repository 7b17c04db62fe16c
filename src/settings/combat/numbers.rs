//! All of a fight's numbers, and how an owner's file changes the embedded ones.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::entries::{Ability, Element, Item, Monster, PickupKind};
use super::loadout::LoadoutLimit;
use crate::base::ron_text::{Format, RonText};
use crate::base::text::did_you_mean;
use crate::base::{Merge, Seconds, mergeable};
use crate::ue3::schema::Literal;

pub const EMBEDDED: &str = include_str!("../../../data/combat.ron");
const EMBEDDED_FOR_PRACTICE: &str = include_str!("../../../data/practice-combat.ron");

pub const HOTBAR_SLOTS: usize = 24;
/// In [`Removed`], this stands for every name.
pub(super) const ALL: &str = "*";
const WAVES_SETTING: &str = "hunt.waves";

mergeable! {
    #[derive(Default)]
    pub struct Combat, changed by CombatChanges {
        pub format: Format<1>,
        pub health: u32,
        pub energy: u32,
        pub energy_a_second: f32,
        pub hotbar: Vec<String>,
        pub loadout_limits: BTreeMap<String, LoadoutLimit>,
        pub max_charges: u8,
        pub opposed: Vec<(Element, Element)>,
        pub lag_seconds: Seconds,
        pub combo_seconds: Seconds,
        pub reaction_seconds: Seconds,
        pub abilities: BTreeMap<String, Arc<Ability>>,
        pub monsters: BTreeMap<String, Arc<Monster>>,
        pub pickups: BTreeMap<String, Arc<PickupKind>>,
        pub bag_slots: u16,
        pub items: BTreeMap<String, Arc<Item>>,
        pub item_cooldown: Seconds,
        pub loot_seconds: Seconds,
        pub settings: BTreeMap<String, Literal>,
        pub removed: Removed,
    }
}

mergeable! {
    /// The embedded entries that an owner does without.
    #[derive(Default)]
    pub struct Removed, changed by RemovedChanges {
        pub abilities: Vec<String>,
        pub monsters: Vec<String>,
        pub pickups: Vec<String>,
        pub items: Vec<String>,
    }
}

impl Combat {
    pub fn embedded() -> &'static Self {
        static COMBAT: LazyLock<Combat> = LazyLock::new(|| {
            let text = RonText::new("data/combat.ron", EMBEDDED);
            Combat::default().changed_by(&text.parse().expect("the embedded numbers are valid"))
        });
        &COMBAT
    }

    /// With what only the practice game has.
    pub fn embedded_for_practice() -> &'static Self {
        static COMBAT: LazyLock<Combat> = LazyLock::new(|| {
            let text = RonText::new("data/practice-combat.ron", EMBEDDED_FOR_PRACTICE);
            Combat::embedded().changed_by(&text.parse().expect("the embedded numbers are valid"))
        });
        &COMBAT
    }

    /// What the changes remove is taken out before what they add is put in.
    pub fn changed_by(&self, changes: &CombatChanges) -> Self {
        let mut combat = self.clone();
        if let Some(removed) = &changes.removed {
            combat.removed.merge(removed);
            combat.take_out_removed();
        }
        combat.merge(changes);
        for (name, ability) in combat.abilities.iter_mut().filter(|(_, new)| new.name.is_empty()) {
            Arc::make_mut(ability).name.clone_from(name);
        }
        combat
    }

    pub fn ability(&self, name: &str) -> Result<&Arc<Ability>, String> {
        look_up(&self.abilities, "ability", name)
    }

    pub fn monster(&self, name: &str) -> Result<&Arc<Monster>, String> {
        look_up(&self.monsters, "monster", name)
    }

    pub fn pickup(&self, name: &str) -> Result<&Arc<PickupKind>, String> {
        look_up(&self.pickups, "pickup", name)
    }

    pub fn item(&self, name: &str) -> Result<&Arc<Item>, String> {
        look_up(&self.items, "item", name)
    }

    pub fn setting(&self, name: &str) -> Result<&Literal, String> {
        look_up(&self.settings, "setting", name)
    }

    /// Adds an ability, or replaces the one of its name.
    pub fn define(&mut self, ability: Ability) -> Result<(), String> {
        self.check_ability(&ability)?;
        self.abilities.insert(ability.name.clone(), Arc::new(ability));
        Ok(())
    }

    /// Adds an item, or replaces the one of its name.
    pub fn define_item(&mut self, name: String, item: Item) -> Result<(), String> {
        self.check_item(&name, &item)?;
        self.items.insert(name, Arc::new(item));
        Ok(())
    }

    pub fn check_hotbar(&self, slots: &[String]) -> Result<(), String> {
        if slots.len() > HOTBAR_SLOTS {
            return Err(format!("a hotbar has {HOTBAR_SLOTS} slots, not {}", slots.len()));
        }
        slots
            .iter()
            .filter(|name| !name.is_empty())
            .try_for_each(|name| self.ability(name).map(drop))
    }

    /// Fails with the first limit that a character's hotbar would pass.
    pub fn check_loadout(&self, slots: &[String]) -> Result<(), String> {
        self.check_hotbar(slots)?;
        match self.loadout_limits.iter().find(|(_, limit)| !limit.allows(slots)) {
            Some((name, limit)) => Err(format!(
                "that hotbar needs {} of \"{name}\", and the limit is {}",
                limit.spent_on(slots),
                limit.most
            )),
            None => Ok(()),
        }
    }

    /// Empties each slot that passes a limit, as one may that was chosen under other limits.
    pub fn trim_loadout(&self, slots: &[String]) -> Vec<String> {
        let mut kept = Vec::new();
        for name in slots {
            kept.push(name.clone());
            if !self.loadout_limits.values().all(|limit| limit.allows(&kept)) {
                kept.pop();
                kept.push(String::new());
            }
        }
        kept
    }

    /// The entries that stay lose their mentions of those that go.
    fn take_out_removed(&mut self) {
        let Self { abilities, monsters, pickups, items, hotbar, settings, removed, .. } = self;
        take_out(abilities, &removed.abilities);
        take_out(monsters, &removed.monsters);
        take_out(pickups, &removed.pickups);
        take_out(items, &removed.items);
        let left: Vec<_> = abilities.keys().cloned().collect();
        let prune = |names: &mut Vec<String>| names.retain(|name| left.contains(name));
        prune(hotbar);
        for ability in abilities.values_mut() {
            prune(&mut Arc::make_mut(ability).combo);
        }
        for item in items.values_mut() {
            prune(&mut Arc::make_mut(item).grants);
        }
        for monster in monsters.values_mut().map(Arc::make_mut) {
            prune(&mut monster.abilities);
            monster.drops.retain(|item, _| items.contains_key(item));
        }
        if let Some(Literal::List(waves)) = settings.get_mut(WAVES_SETTING) {
            let is_left =
                |name: &Literal| name.text().is_some_and(|name| monsters.contains_key(name));
            waves.retain_mut(|wave| {
                let Literal::List(names) = wave else { return true };
                names.retain(is_left);
                !names.is_empty()
            });
        }
    }
}

fn take_out<T>(entries: &mut BTreeMap<String, T>, removed: &[String]) {
    entries.retain(|name, _| !removed.iter().any(|gone| gone == name || gone == ALL));
}

fn look_up<'a, T>(all: &'a BTreeMap<String, T>, kind: &str, name: &str) -> Result<&'a T, String> {
    all.get(name).ok_or_else(|| {
        format!("there is no {kind} {name}{}", did_you_mean(name, all.keys().map(String::as_str)))
    })
}
