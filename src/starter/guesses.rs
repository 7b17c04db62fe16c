//! The Luau that tries one candidate.

use std::sync::Arc;

use super::luau::{has_plain_names, is_plain, on};
use super::need::{Candidate, Need};
use crate::base::text::{has_word, leaf, list};
use crate::matches::BoundSettings;
use crate::mirror::BoundMode;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::{Class, Direction};
use crate::ue3::wire::{Coding, Member};

/// A player's actors, each with the field of a fighter that holds it.
pub(super) const HOLDERS: [(ActorKind, &str); 3] = [
    (ActorKind::Pawn, "pawn"),
    (ActorKind::Controller, "controller"),
    (ActorKind::PlayerInfo, "info"),
];

#[derive(Clone, Copy)]
pub(super) struct Guesser<'a> {
    pub settings: &'a BoundSettings,
    pub mode: &'a BoundMode,
}

impl Guesser<'_> {
    /// `None` for a class that cannot be sent, or whose names Luau could not spell.
    pub fn class(self, path: &str) -> Option<Arc<Class>> {
        self.settings.packages.catalog.class(path).ok().filter(|class| has_plain_names(class))
    }

    /// `None` where there is nothing to try.
    pub fn guess(self, candidate: &Candidate) -> Option<String> {
        let (declarer, field) = candidate.path.rsplit_once('.')?;
        let declarer = self.class(declarer)?;
        let spawned = || self.class(candidate.classes.first()?);
        let private = |class: Arc<Class>| {
            format!(r#"match:spawn("{}", {{ owner = player, visible_to = "owner" }})"#, class.path)
        };
        Some(match candidate.need {
            Need::Weapon | Need::Inventory => return None,
            Need::Hotbar => self.hotbar(&declarer, field)?,
            Need::CombatValues => {
                let class = spawned()?;
                let spawn = format!(
                    r#"player.info.{field} = match:spawn("{}", {{ owner = player }})"#,
                    class.path
                );
                [Some(on("seated", &spawn)), self.mirror_health(&class)]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            Need::Cooldowns => {
                on("seated", &format!("player.pawn.{field} = {}", private(spawned()?)))
            }
            Need::Commands => {
                let spawn = on("seated", &format!("player.data.{field} = {}", private(spawned()?)));
                let refer =
                    on("joined", &format!("player.controller.{field} = player.data.{field}"));
                format!("{spawn}\n{refer}")
            }
            Need::Score => {
                let class = spawned()?;
                let spawn = format!(
                    r#"local score = match:spawn("{}", {{ visible_to = "loaded" }})"#,
                    class.path
                );
                format!("{spawn}\n{}", follow_phase("score", field, &class)?)
            }
            Need::AbilityUse => self.ability_use(&declarer, field)?,
        })
    }

    fn hotbar(self, class: &Class, function: &str) -> Option<String> {
        let slots = self.settings.profile.shapes.hotbar_slots;
        let (_, holder) =
            HOLDERS.into_iter().find(|(kind, _)| self.mode.class(*kind).is_a(&class.path))?;
        let parameters = &class.function(function)?.1.parameters;
        let (arguments, entry) =
            match parameters.iter().position(|parameter| parameter.count == slots) {
                Some(position) => (
                    "nil, ".repeat(position) + "ids",
                    self.hotbar_entry(&parameters[position].coding)?,
                ),
                None if parameters.iter().all(|parameter| parameter.coding.is_number()) => {
                    ("table.unpack(ids)".into(), self.hotbar_entry(&Coding::Int)?)
                }
                None => return None,
            };
        let fill = format!(
            "local ids = {{}}\nfor slot = 1, {slots} do\n    local ability = player:ability(slot)\n    ids[slot] = {entry}\nend"
        );
        Some(on("loaded", &format!("{fill}\nplayer.{holder}:{function}({arguments})")))
    }

    /// A slot that is a struct gets the id in its first int, and says what it holds if it has an enum for that.
    fn hotbar_entry(self, slot: &Coding) -> Option<String> {
        let Coding::Struct(of) = slot else {
            return slot.is_number().then(|| "if ability then ability.id else 0".into());
        };
        let id =
            of.members.iter().find(|member| matches!(member.coding, Coding::Int | Coding::Id))?;
        let value_of = |member: &Member| match &member.coding {
            _ if member.name == id.name => Some("ability.id".into()),
            Coding::Enum(of) => {
                let entry = of
                    .entries
                    .iter()
                    .find(|entry| has_word(entry, &self.settings.profile.shapes.ability_words));
                entry.map(|entry| format!("\"{entry}\""))
            }
            Coding::Byte | Coding::Int if member.name.contains("Rank") => {
                Some("ability.rank".into())
            }
            _ => None,
        };
        let members = of
            .members
            .iter()
            .filter_map(|member| Some(format!("{} = {}", member.name, value_of(member)?)));
        Some(format!("if ability then {{ {} }} else {{}}", list(members)))
    }

    /// `None` if nothing in the class is named as health is.
    pub fn mirror_health(self, class: &Class) -> Option<String> {
        let word = &self.settings.profile.headless.health;
        let is_amount = |member: &Member| matches!(member.coding, Coding::Int | Coding::Float);
        let mut places = Vec::new();
        for property in class.handles().filter_map(|(handle, _)| class.property_at(handle)) {
            let whole = match property.count {
                1 => property.name.contains(word).then(|| property.name.clone()),
                count => {
                    self.entry_for(word, count).map(|entry| format!("{}[{entry}]", property.name))
                }
            };
            match (whole, &property.coding) {
                (Some(whole), Coding::Struct(of)) => {
                    let amounts = of.members.iter().filter(|member| is_amount(member));
                    places.extend(amounts.take(2).map(|member| format!("{whole}.{}", member.name)));
                }
                (whole, _) => places.extend(whole.filter(|_| is_amount(property))),
            }
        }
        let row = |place: &String| {
            let key =
                if place.contains(['[', '.']) { format!("[\"{place}\"]") } else { place.clone() };
            format!("{key} = \"{}\"", if place.contains("Max") { "max_health" } else { "health" })
        };
        (!places.is_empty()).then(|| {
            format!("furyd.mirror(\"{}\", {{ {} }})", class.path, list(places.iter().map(row)))
        })
    }

    /// The entry with that word, of an enum that could index an array of that size.
    fn entry_for(&self, word: &str, size: u16) -> Option<&String> {
        let fitting = self
            .settings
            .game()
            .enums
            .values()
            .filter(|entries| entries.len() == usize::from(size));
        fitting.flatten().find(|entry| entry.contains(word) && is_plain(entry))
    }

    fn ability_use(self, class: &Class, function: &str) -> Option<String> {
        let parameters = &class.function(function)?.1.parameters;
        let handler = |call: &str, body: String| {
            format!(
                "furyd.on_call(\"{call}\", function(player: Fighter, call: Call)\n    {body}\nend)"
            )
        };
        let call = format!("{}.{function}", leaf(&class.path));
        let target = target_in(parameters);
        if let Some((text, _)) =
            find_part(parameters, |part| part.coding == Coding::Text).filter(|_| target.is_none())
        {
            let body = format!(
                "local slot = tonumber({text}:match(\"^HotKey (%d+)$\") or 0) :: number\n    print(player, call, player:use(slot, player.data.target or player:nearest_enemy()))"
            );
            let selection = self
                .selection()
                .map(|(call, target)| handler(&call, format!("player.data.target = {target}")));
            return Some(
                [Some(handler(&call, body)), selection]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
        let is_ability =
            |part: &Member| has_word(&part.name, &self.settings.profile.shapes.ability_words);
        let is_number = |part: &Member| matches!(part.coding, Coding::Byte | Coding::Int);
        let by_id = find_part(parameters, |part| {
            is_number(part) && is_ability(part) && !part.name.contains("Slot")
        });
        let what = match (by_id, find_part(parameters, is_number)) {
            (Some((id, _)), _) => format!("furyd.find_ability({id})"),
            (None, Some((slot, _))) => format!("{slot} + 1"),
            (None, None) => "1".into(),
        };
        let target = target.unwrap_or("player:nearest_enemy()".into());
        Some(handler(&call, format!("print(player, call, player:use({what}, {target}))")))
    }

    /// The controller's call that takes only a target, and that target. A command names none.
    fn selection(self) -> Option<(String, String)> {
        let class = self.class(&self.mode.class(ActorKind::Controller).path)?;
        let mut functions = class.handles().filter_map(|(handle, _)| class.function_at(handle));
        functions.find_map(|function| {
            let is_selection = function.to == Direction::Server
                && function.parameters.len() == 1
                && function.name.ends_with("Target");
            let target = target_in(&function.parameters).filter(|_| is_selection)?;
            Some((format!("{}.{}", class.name(), function.name), target))
        })
    }
}

/// The first parameter, or member of one, that fits, with the way to it from `call`.
fn find_part(parameters: &[Member], fits: impl Fn(&Member) -> bool) -> Option<(String, &Member)> {
    parameters.iter().filter(|parameter| parameter.count == 1).find_map(
        |parameter| match &parameter.coding {
            Coding::Struct(of) => {
                let member = of.members.iter().find(|member| member.count == 1 && fits(member))?;
                Some((format!("call.{}.{}", parameter.name, member.name), member))
            }
            _ => fits(parameter).then(|| (format!("call.{}", parameter.name), parameter)),
        },
    )
}

fn target_in(parameters: &[Member]) -> Option<String> {
    let (way, part) =
        find_part(parameters, |part| matches!(part.coding, Coding::Object(_) | Coding::Id))?;
    Some(if part.coding == Coding::Id { format!("match:find_avatar({way})") } else { way })
}

/// Keeps a property of `actor` in step with the match's phase.
pub(super) fn follow_phase(actor: &str, property: &str, class: &Class) -> Option<String> {
    let (known, [before, during, after]) = match &class.property(property)?.1.coding {
        Coding::Enum(of) => {
            let last = of.entries.len().checked_sub(1)?;
            let entries = [0, last.min(1), last].map(|at| format!("\"{}\"", of.entries[at]));
            (format!("-- Its entries are {}.\n", list(&of.entries)), entries)
        }
        other => other
            .is_number()
            .then(|| (String::new(), [0, 1, 2].map(|number| number.to_string())))?,
    };
    Some(format!(
        "{known}furyd.on(\"phase\", function(phase: Phase)\n    {actor}.{property} = if phase == \"live\" then {during} elseif phase == \"over\" then {after} else {before}\nend)"
    ))
}
