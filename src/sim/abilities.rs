//! The numbers that a match is played by, with its abilities in a table.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::effect::Effect;
use crate::settings::combat::{Ability, Combat, Item, TargetKind};

/// A position in a match's table of abilities. A name keeps its position through reloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AbilityId(u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AbilityEntry {
    pub numbers: Arc<Ability>,
    pub(super) effects: Vec<Effect>,
    pub(super) combo: Vec<AbilityId>,
    /// An ability that a reload has taken away keeps its numbers for the uses that are under way.
    pub(super) is_defined: bool,
    /// How near an enemy must be for this ability to harm it. `None` if it does no harm.
    pub(super) reach: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct AbilityTable {
    entries: Vec<AbilityEntry>,
    ids: BTreeMap<String, AbilityId>,
    /// By what the game knows them by.
    by_number: BTreeMap<i64, AbilityId>,
}

impl AbilityTable {
    fn define(&mut self, numbers: &Arc<Ability>) {
        let id = self.id_for(&numbers.name);
        let combo = numbers.combo.iter().map(|step| self.id_for(step)).collect();
        let effects = Effect::list(&numbers.effects);
        let Ability { target, range, radius, .. } = **numbers;
        let is_harmful = effects.iter().any(|effect| effect.is_harmful());
        let reach = is_harmful.then_some(if target == TargetKind::Enemy { range } else { radius });
        self.note_number(id, numbers);
        self.entries[id.0 as usize] =
            AbilityEntry { numbers: numbers.clone(), effects, combo, is_defined: true, reach };
    }

    /// The embedded numbers are our own, so they give way to those of a game.
    fn note_number(&mut self, id: AbilityId, ability: &Ability) {
        let former = self.entries[id.0 as usize].numbers.id;
        if self.by_number.get(&former) == Some(&id) {
            self.by_number.remove(&former);
        }
        let embedded = Combat::embedded().abilities.get(&ability.name);
        let gives_way = embedded.is_some_and(|embedded| embedded.id == ability.id);
        if ability.id != 0 && !(gives_way && self.by_number.contains_key(&ability.id)) {
            self.by_number.insert(ability.id, id);
        }
    }

    fn id_for(&mut self, name: &str) -> AbilityId {
        *self.ids.entry(name.into()).or_insert_with(|| {
            self.entries.push(AbilityEntry::default());
            AbilityId(self.entries.len() as u32 - 1)
        })
    }
}

/// Matches share one until a script defines something.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rulebook {
    combat: Arc<Combat>,
    abilities: Arc<AbilityTable>,
}

impl Rulebook {
    pub fn new(combat: Combat) -> Self {
        let mut rulebook = Self::default();
        rulebook.adopt(&Arc::new(combat));
        rulebook
    }

    pub fn combat(&self) -> &Arc<Combat> {
        &self.combat
    }

    #[inline]
    pub fn ability(&self, id: AbilityId) -> &AbilityEntry {
        &self.abilities.entries[id.0 as usize]
    }

    /// Replaces all numbers, and keeps the abilities' ids.
    pub(super) fn adopt(&mut self, combat: &Arc<Combat>) {
        if Arc::ptr_eq(&self.combat, combat) {
            return;
        }
        let table = Arc::make_mut(&mut self.abilities);
        table.by_number.clear();
        for entry in &mut table.entries {
            entry.is_defined = false;
        }
        for ability in combat.abilities.values() {
            table.define(ability);
        }
        self.combat = combat.clone();
    }

    pub fn define_ability(&mut self, ability: Ability) -> Result<(), String> {
        let name = ability.name.clone();
        Arc::make_mut(&mut self.combat).define(ability)?;
        Arc::make_mut(&mut self.abilities).define(self.combat.ability(&name)?);
        Ok(())
    }

    pub fn define_item(&mut self, name: String, item: Item) -> Result<(), String> {
        Arc::make_mut(&mut self.combat).define_item(name, item)
    }

    pub(super) fn is_defined(&self, id: AbilityId) -> bool {
        self.ability(id).is_defined
    }

    pub fn find(&self, name: &str) -> Option<AbilityId> {
        self.abilities.ids.get(name).copied().filter(|&id| self.is_defined(id))
    }

    /// By the `id` that the game knows it by.
    pub fn find_by_number(&self, number: i64) -> Option<AbilityId> {
        self.abilities.by_number.get(&number).copied()
    }

    /// A name that is empty or unknown leaves its slot empty.
    pub(super) fn slots(&self, names: &[String]) -> Vec<Option<AbilityId>> {
        names.iter().map(|name| self.find(name)).collect()
    }
}
