//! The numbers of a fight: the plain data of `data/combat.ron`. `docs/combat.md` explains each key.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::config::{File, SetupError};
use crate::base::ron_text::{Format, RonText};
use crate::base::text::did_you_mean;
use crate::base::{Merge, Seconds, mergeable};
use crate::ue3::schema::Literal;

pub const EMBEDDED: &str = include_str!("../../data/combat.ron");

pub const HOTBAR_SLOTS: usize = 24;
const MAX_COMBO_STEPS: usize = 4;
const MAX_LAG_SECONDS: u64 = 1;
/// Of health, and of any one effect. Sums of many still fit a game's 32-bit field.
pub const MAX_AMOUNT: u32 = 1_000_000;
const MAX_DISTANCE: f32 = 1_000_000.0;
const MAX_KNOCKBACK: f32 = 5000.0;
const MAX_ABILITIES: usize = 2048;
const MAX_ITEMS: usize = 8192;
const MAX_BAG_SLOTS: u16 = 256;
const MAX_POWER: f32 = 100.0;
const MAX_NAME_BYTES: usize = 64;

mergeable! {
    #[derive(Default)]
    pub struct Combat, changed by CombatChanges {
        pub format: Format<1>,
        pub health: u32,
        pub hotbar: Vec<String>,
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
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Element {
    #[default]
    Fire,
    Water,
    Air,
    Nature,
}

impl Element {
    pub const ALL: [Self; 4] = [Self::Fire, Self::Water, Self::Air, Self::Nature];

    pub fn word(self) -> &'static str {
        ["fire", "water", "air", "nature"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    #[default]
    Enemy,
    Ally,
    Caster,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ability {
    /// Its key in [`Combat::abilities`].
    #[serde(skip)]
    pub name: String,
    /// What the game knows it by. Only adapters read it.
    pub id: i64,
    pub target: TargetKind,
    pub range: f32,
    pub radius: f32,
    pub cooldown: Seconds,
    pub cast_seconds: Seconds,
    /// Zero: it lands at once.
    pub projectile_speed: f32,
    pub element: Element,
    pub builds: u8,
    pub spends: u8,
    pub effects: Effects,
    /// The abilities that the same slot uses next.
    pub combo: Vec<String>,
    /// A member may put it on a hotbar, as they may those of [`Combat::hotbar`].
    pub is_choosable: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Effects {
    pub damage: u32,
    pub heal: u32,
    pub stun: Seconds,
    /// How far the victim is pushed away.
    pub knockback: f32,
    /// How long the next four last.
    pub seconds: Seconds,
    pub shield: u32,
    /// The share of its speed that a fighter loses.
    pub slow: f32,
    pub damage_a_second: u32,
    pub heal_a_second: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Monster {
    pub health: u32,
    pub speed: f32,
    /// How near an enemy comes before it is chased.
    pub notice: f32,
    /// How far from its home a monster chases, and how far it patrols.
    pub leash: f32,
    pub patrol: f32,
    pub abilities: Vec<String>,
    /// By item, the chance that one is left where it dies.
    pub drops: BTreeMap<String, f32>,
    pub corpse_seconds: Seconds,
    pub respawn_seconds: Option<Seconds>,
}

impl Default for Monster {
    fn default() -> Self {
        Self {
            health: 50,
            speed: 300.0,
            notice: 800.0,
            leash: 2000.0,
            patrol: 500.0,
            abilities: Vec::new(),
            drops: BTreeMap::new(),
            corpse_seconds: Seconds::new(2),
            respawn_seconds: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PickupKind {
    pub radius: f32,
    pub effects: Effects,
    pub respawn_seconds: Option<Seconds>,
}

impl Default for PickupKind {
    fn default() -> Self {
        Self { radius: 80.0, effects: Effects::default(), respawn_seconds: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Item {
    /// What the game knows it by. Only adapters read it.
    pub id: i64,
    /// The most that one slot holds.
    pub stack: u32,
    /// What using one up does to its user.
    pub effects: Option<Effects>,
    /// Where it is worn. The rest counts only while it is.
    pub place: Option<String>,
    pub health: u32,
    /// The share of damage that its wearer deals on top.
    pub power: f32,
    /// The share of damage that its wearer is spared.
    pub armour: f32,
    pub grants: Vec<String>,
}

impl Default for Item {
    fn default() -> Self {
        Self {
            id: 0,
            stack: 1,
            effects: None,
            place: None,
            health: 0,
            power: 0.0,
            armour: 0.0,
            grants: Vec::new(),
        }
    }
}

impl Effects {
    pub fn validate(&self) -> Result<(), String> {
        let amounts = [
            ("damage", self.damage),
            ("heal", self.heal),
            ("shield", self.shield),
            ("damage_a_second", self.damage_a_second),
            ("heal_a_second", self.heal_a_second),
        ];
        amounts
            .into_iter()
            .try_for_each(|(key, it)| within(key, it as f32, 0.0, MAX_AMOUNT as f32))?;
        within("slow", self.slow, 0.0, 1.0)?;
        within("knockback", self.knockback, 0.0, MAX_KNOCKBACK)?;
        let lasts = self.slow > 0.0 || self.shield + self.damage_a_second + self.heal_a_second > 0;
        if lasts && self.seconds.0.is_zero() {
            return Err("a shield, a slow or an effect over time needs `seconds`".into());
        }
        Ok(())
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

    pub fn changed_by(&self, changes: &CombatChanges) -> Self {
        let mut combat = self.clone();
        combat.merge(changes);
        for (name, ability) in combat.abilities.iter_mut().filter(|(_, it)| it.name.is_empty()) {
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
        slots.iter().filter(|it| !it.is_empty()).try_for_each(|it| self.ability(it).map(drop))
    }

    pub fn validate(&self) -> Result<(), SetupError> {
        let blame = |key: &str, outcome: Result<(), String>| {
            outcome.map_err(|reason| File::Combat.error(&[key], reason))
        };
        let blame_entry = |name: &str, outcome: Result<(), String>| {
            blame(&format!("{name:?}:"), outcome.map_err(|reason| format!("{name}: {reason}")))
        };
        let lag = self.lag_seconds.0.as_secs_f32();
        blame("health", within("health", self.health as f32, 1.0, MAX_AMOUNT as f32))?;
        blame("lag_seconds", within("lag_seconds", lag, 0.0, MAX_LAG_SECONDS as f32))?;
        blame("hotbar", self.check_hotbar(&self.hotbar))?;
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

    fn check_ability(&self, ability: &Ability) -> Result<(), String> {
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

    fn check_item(&self, name: &str, item: &Item) -> Result<(), String> {
        if self.items.len() > MAX_ITEMS {
            return Err(format!("there can be {MAX_ITEMS} items"));
        }
        if [name]
            .into_iter()
            .chain(item.place.as_deref())
            .any(|it| !(1..=MAX_NAME_BYTES).contains(&it.len()))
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

fn look_up<'a, T>(all: &'a BTreeMap<String, T>, kind: &str, name: &str) -> Result<&'a T, String> {
    all.get(name).ok_or_else(|| {
        format!("there is no {kind} {name}{}", did_you_mean(name, all.keys().map(String::as_str)))
    })
}

fn distance(key: &str, value: f32) -> Result<(), String> {
    within(key, value, 0.0, MAX_DISTANCE)
}

fn within(key: &str, value: f32, low: f32, high: f32) -> Result<(), String> {
    let complaint = || format!("{key} is {value}; it must be {low} to {high}");
    (low..=high).contains(&value).then_some(()).ok_or_else(complaint)
}
