//! What members can choose from, by one set of settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::base::text::leaf;
use crate::matches::{ArenaId, BoundSettings};
use crate::server::Placement;
use crate::settings::combat::{Ability, Combat};
use crate::sim::Sides;
use crate::sim::character::{Change, Character};

/// One entry of the rotation. `docs/lobby-api.md` explains each key.
#[derive(Clone, Debug, Serialize)]
pub struct Offer {
    pub id: String,
    pub map: String,
    pub mode: String,
    pub plays: Option<String>,
    pub teams: usize,
    pub team_size: usize,
    #[serde(skip)]
    pub needs_opponents: bool,
    #[serde(skip)]
    pub placement: Placement,
}

impl Offer {
    /// What the offers of one mode share: the name of its script, or else its class.
    pub fn mode_name(&self) -> &str {
        self.plays.as_ref().unwrap_or(&self.mode)
    }

    /// Seats that cannot be shared out evenly stay empty.
    pub fn players(&self) -> usize {
        self.teams * self.team_size
    }
}

#[derive(Debug)]
pub struct Catalog {
    pub settings: Arc<BoundSettings>,
    pub offers: Vec<Offer>,
    /// With the abilities and items that scripts define on any map.
    pub combat: Combat,
    pub looks: Vec<String>,
    /// Each part of a look, with its choices.
    pub parts: BTreeMap<String, Vec<String>>,
}

impl Catalog {
    pub fn new(settings: Arc<BoundSettings>) -> Self {
        let mut offers = Vec::<Offer>::new();
        let mut combat = (**settings.rules.rulebook.combat()).clone();
        for (position, arena) in settings.arenas.iter().enumerate() {
            let declared = settings.rulesheet(ArenaId(position));
            if !Arc::ptr_eq(&declared.combat, settings.rules.rulebook.combat()) {
                combat.abilities.extend(declared.combat.abilities.clone());
                combat.items.extend(declared.combat.items.clone());
            }
            let teams = usize::from(declared.teams).min(arena.seats);
            let offer = Offer {
                id: format!("{}/{}/{}", arena.map, leaf(&arena.mode.path), arena.seats),
                map: arena.map.clone(),
                mode: arena.mode.path.clone(),
                needs_opponents: declared.terms.sides != Sides::Together,
                plays: declared.terms.mode.clone(),
                teams,
                team_size: arena.seats / teams,
                placement: Placement::on(arena),
            };
            offers.extend(offers.iter().all(|it| it.id != offer.id).then_some(offer));
        }
        let looks = settings.arenas[0].mode.looks().cloned().collect();
        let parts = settings.arenas[0].mode.parts();
        Self { settings, offers, combat, looks, parts }
    }

    pub fn new_character(&self) -> Character {
        Character::new(&self.settings.avatars, None, &self.combat)
    }

    /// What a new character would be given though the rules lack it, or would not get.
    pub fn template_problems(&self) -> Vec<String> {
        let (avatars, combat, mut problems) = (&self.settings.avatars, &self.combat, Vec::new());
        for (id, template) in avatars.templates() {
            let (bag, worn) =
                (|| template.bag.iter().flatten(), template.equipment.iter().flatten());
            problems.extend(bag().filter_map(|(item, _)| combat.item(item).err()));
            problems.extend(template.hotbar.as_ref().and_then(|it| combat.check_loadout(it).err()));
            problems.extend(worn.filter_map(|(place, item)| {
                match combat.item(item) {
                    Ok(it) => (it.place.as_ref() != Some(place))
                        .then(|| format!("{item} is not worn as {place:?}")),
                    Err(problem) => Some(problem),
                }
            }));
            let given =
                Character::new(avatars, id, combat).bag.into_values().map(|it| u64::from(it.count));
            if given.sum::<u64>() < bag().map(|(_, count)| u64::from(*count)).sum() {
                problems.push(format!("the bag does not fit into {} slots", combat.bag_slots));
            }
        }
        problems
    }

    /// Those that a member may put on a hotbar: the usual ones, a new character's, and any that says so.
    pub fn choosable(&self) -> impl Iterator<Item = &Arc<Ability>> {
        let of_avatars = self.settings.avatars.everyone.hotbar.as_ref();
        // On another game's server, a hotbar of the owner's puts the embedded one out of use.
        let is_usual_in_use = self.settings.is_practice()
            || of_avatars.is_none()
            || self.combat.hotbar != Combat::embedded().hotbar;
        let usual = is_usual_in_use.then_some(&self.combat.hotbar);
        let given = move || usual.into_iter().chain(of_avatars).flatten();
        self.combat
            .abilities
            .values()
            .filter(move |it| it.is_choosable || given().any(|name| *name == it.name))
    }

    /// Fails if it names what a member cannot choose.
    pub fn check(&self, change: &Change) -> Result<(), String> {
        match change {
            Change::Hotbar { slots: Some(slots) } => {
                self.combat.check_loadout(slots)?;
                let barred = slots
                    .iter()
                    .find(|name| !name.is_empty() && self.choosable().all(|it| it.name != **name));
                barred.map_or(Ok(()), |name| Err(format!("{name} cannot be chosen for a hotbar")))
            }
            Change::Look { look: Some(look) } => self.settings.avatars.check_look(look),
            Change::Part { part, choice: Some(choice) } => {
                self.settings.avatars.check_part(part, choice)
            }
            _ => Ok(()),
        }
    }
}
