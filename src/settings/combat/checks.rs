//! Checks a fight's numbers against their limits, and the names in them against each other.

use super::effects::Effects;
use super::entries::{Ability, Item, Monster, TargetKind};
use super::limits::{MAX_AMOUNT, MAX_POWER, distance, within};
use super::numbers::{ALL, Combat, Removed};
use crate::settings::config::{File, SetupError};
use crate::ue3::schema::Literal;

const MAX_COMBO_STEPS: usize = 4;
const MAX_LAG_SECONDS: u64 = 1;
pub const MAX_ABILITIES: usize = 2048;
const MAX_ITEMS: usize = 8192;
const MAX_BAG_SLOTS: u16 = 256;
const MAX_NAME_BYTES: usize = 64;
const MAX_DESCRIPTION_BYTES: usize = 1000;
const MAX_LOADOUT_LIMITS: usize = 64;
const MAX_DATA_BYTES: usize = 2048;

impl Combat {
    pub fn validate(&self) -> Result<(), SetupError> {
        let blame = |key: &str, outcome: Result<(), String>| {
            outcome.map_err(|reason| File::Combat.error(&[key], reason))
        };
        let blame_entry = |name: &str, outcome: Result<(), String>| {
            blame(&format!("{name:?}:"), outcome.map_err(|reason| format!("{name}: {reason}")))
        };
        let lag = self.lag_seconds.0.as_secs_f32();
        blame("health", within("health", self.health as f32, 1.0, MAX_AMOUNT as f32))?;
        blame("energy", within("energy", self.energy as f32, 0.0, MAX_AMOUNT as f32))?;
        let regained = within("energy_a_second", self.energy_a_second, 0.0, MAX_AMOUNT as f32);
        blame("energy_a_second", regained)?;
        blame("removed", self.check_removed())?;
        blame("lag_seconds", within("lag_seconds", lag, 0.0, MAX_LAG_SECONDS as f32))?;
        blame("loadout_limits", self.check_loadout_limits())?;
        blame("hotbar", self.check_loadout(&self.hotbar))?;
        for (name, ability) in &self.abilities {
            blame_entry(name, self.check_ability(ability))?;
        }
        for (name, monster) in &self.monsters {
            blame_entry(name, self.check_monster(monster))?;
        }
        blame("bag_slots", within("bag_slots", self.bag_slots.into(), 0.0, MAX_BAG_SLOTS.into()))?;
        for (name, item) in &self.items {
            blame_entry(name, self.check_item(name, item))?;
        }
        for (name, pickup) in &self.pickups {
            blame_entry(name, distance("radius", pickup.radius).and(pickup.effects.validate()))?;
        }
        self.settings
            .iter()
            .try_for_each(|(name, value)| blame_entry(name, self.check_setting(name, value)))
    }

    pub(super) fn check_ability(&self, ability: &Ability) -> Result<(), String> {
        if self.abilities.len() > MAX_ABILITIES {
            return Err(format!("there can be {MAX_ABILITIES} abilities"));
        }
        if !(1..=MAX_NAME_BYTES).contains(&ability.name.len()) {
            return Err(format!("an ability's name has 1 to {MAX_NAME_BYTES} bytes"));
        }
        distance("range", ability.range)?;
        distance("radius", ability.radius)?;
        distance("projectile_speed", ability.projectile_speed)?;
        within("spends", ability.spends.into(), 0.0, self.max_charges.into())?;
        within("energy", ability.energy as f32, 0.0, MAX_AMOUNT as f32)?;
        if ability.description.len() > MAX_DESCRIPTION_BYTES {
            return Err(format!("a description has up to {MAX_DESCRIPTION_BYTES} bytes"));
        }
        Literal::check_storable(&ability.data, MAX_DATA_BYTES)
            .map_err(|problem| format!("data: {problem}"))?;
        if ability.combo.len() >= MAX_COMBO_STEPS {
            return Err(format!("a combo has up to {MAX_COMBO_STEPS} steps, this one included"));
        }
        let mut others = ability.combo.iter().filter(|step| **step != ability.name);
        others.try_for_each(|step| self.ability(step).map(drop))?;
        ability.effects.validate()?;
        let lacks_range = ability.target == TargetKind::Enemy && ability.range == 0.0;
        if lacks_range {
            Err("an ability that is aimed at an enemy needs a `range`".into())
        } else {
            Ok(())
        }
    }

    pub(super) fn check_item(&self, name: &str, item: &Item) -> Result<(), String> {
        if self.items.len() > MAX_ITEMS {
            return Err(format!("there can be {MAX_ITEMS} items"));
        }
        if [name]
            .into_iter()
            .chain(item.place.as_deref())
            .any(|name| !(1..=MAX_NAME_BYTES).contains(&name.len()))
        {
            return Err(format!("an item's name and its place have 1 to {MAX_NAME_BYTES} bytes"));
        }
        within("stack", item.stack as f32, 1.0, MAX_AMOUNT as f32)?;
        within("health", item.health as f32, 0.0, MAX_AMOUNT as f32)?;
        within("power", item.power, 0.0, MAX_POWER)?;
        within("armour", item.armour, 0.0, 1.0)?;
        item.effects.iter().try_for_each(Effects::validate)?;
        let helps_wearer =
            item.health > 0 || item.power + item.armour > 0.0 || !item.grants.is_empty();
        if helps_wearer && item.place.is_none() {
            return Err(
                "`health`, `power`, `armour` and `grants` need a `place` to wear it in".into()
            );
        }
        self.check_hotbar(&item.grants)
    }

    fn check_loadout_limits(&self) -> Result<(), String> {
        if self.loadout_limits.len() > MAX_LOADOUT_LIMITS {
            return Err(format!("there can be {MAX_LOADOUT_LIMITS} loadout limits"));
        }
        for (name, limit) in &self.loadout_limits {
            if !(1..=MAX_NAME_BYTES).contains(&name.len()) {
                return Err(format!("a loadout limit's name has 1 to {MAX_NAME_BYTES} bytes"));
            }
            for ability in limit.costs.keys() {
                self.ability(ability)
                    .map_err(|problem| format!("the loadout limit \"{name}\": {problem}"))?;
            }
        }
        Ok(())
    }

    fn check_monster(&self, monster: &Monster) -> Result<(), String> {
        for (item, &chance) in &monster.drops {
            self.item(item)?;
            within(&format!("the chance of {item}"), chance, 0.0, 1.0)?;
        }
        within("health", monster.health as f32, 1.0, MAX_AMOUNT as f32)?;
        distance("speed", monster.speed)?;
        distance("notice", monster.notice)?;
        distance("leash", monster.leash)?;
        within("patrol", monster.patrol, 0.0, monster.leash)?;
        self.check_hotbar(&monster.abilities)
    }

    fn check_removed(&self) -> Result<(), String> {
        let embedded = Self::embedded_for_practice();
        let Removed { abilities, monsters, pickups, items } = &self.removed;
        let check = |names: &[String], is_known: &dyn Fn(&str) -> Result<(), String>| {
            names.iter().filter(|name| *name != ALL).try_for_each(|name| is_known(name))
        };
        let outcome = check(abilities, &|name| embedded.ability(name).map(drop))
            .and(check(monsters, &|name| embedded.monster(name).map(drop)))
            .and(check(pickups, &|name| embedded.pickup(name).map(drop)))
            .and(check(items, &|name| embedded.item(name).map(drop)));
        outcome.map_err(|problem| format!("among the embedded entries {problem}"))
    }

    /// A setting of an embedded mode must be one that the mode reads, and keep its type.
    fn check_setting(&self, name: &str, value: &Literal) -> Result<(), String> {
        let (embedded, mode) = (Self::embedded(), name.split('.').next());
        if embedded.settings.keys().all(|known| known.split('.').next() != mode) {
            return Ok(());
        }
        if embedded.setting(name)?.number().is_some() {
            return within(
                "it",
                value.number().ok_or("it must be a number")? as f32,
                0.0,
                MAX_AMOUNT as f32,
            );
        }
        // The only other kind is the hunt's waves.
        let shape = r#"it must be lists of monsters, as in [["Prowler"], ["Prowler", "Brute"]]"#;
        let Literal::List(waves) = value else { return Err(shape.into()) };
        waves.iter().try_for_each(|wave| {
            let Literal::List(names) = wave else { return Err(shape.into()) };
            names.iter().try_for_each(|name| self.monster(name.text().ok_or(shape)?).map(drop))
        })
    }
}
