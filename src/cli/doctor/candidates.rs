//! The classes and calls that have the shape of what a client needs before it can fight.

use serde::Serialize;

use crate::base::text::{leaf, list, same};
use crate::mirror::BoundMode;
use crate::settings::profile::{ActorKind, Profile};
use crate::ue3::schema::{Description, Direction, FieldEntry, Type, Variable};

/// How many names a reason gives, before it says how many more there are.
const MAX_NAMED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Weapon,
    Hotbar,
    CombatValues,
    Cooldowns,
    Commands,
    Score,
    Inventory,
    AbilityUse,
}

impl Need {
    pub const ALL: [Self; 8] = [
        Self::Weapon,
        Self::Hotbar,
        Self::CombatValues,
        Self::Cooldowns,
        Self::Commands,
        Self::Score,
        Self::Inventory,
        Self::AbilityUse,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Weapon => "the weapon: the tables and the pawn's fields that name one",
            Self::Hotbar => "the hotbar: a call with all its slots",
            Self::CombatValues => "combat values: an actor that the player info refers to",
            Self::Cooldowns => "cooldowns: an actor that the pawn refers to",
            Self::Commands => "commands: an actor that the controller refers to",
            Self::Score => "the score: an actor with a phase",
            Self::Inventory => "the inventory, and the object that holds the rules",
            Self::AbilityUse => "the use of an ability: a call to the server that takes a target",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    #[serde(rename = "for")]
    pub need: Need,
    pub path: String,
    pub why: String,
    /// Those that can be spawned for it.
    pub classes: Vec<String>,
    /// Commands that show how the game uses it.
    pub read: Vec<String>,
}

pub fn candidates(game: &Description, mode: &BoundMode, profile: &Profile) -> Vec<Candidate> {
    let search = Search { game, mode, profile };
    let references = [
        (Need::CombatValues, ActorKind::PlayerInfo),
        (Need::Cooldowns, ActorKind::Pawn),
        (Need::Commands, ActorKind::Controller),
    ];
    let references = references.into_iter().flat_map(|(need, kind)| search.references(need, kind));
    search
        .weapons()
        .chain(search.hotbars())
        .chain(references)
        .chain(search.scores())
        .chain(search.inventories())
        .chain(search.targeted_calls())
        .collect()
}

struct Search<'a> {
    game: &'a Description,
    mode: &'a BoundMode,
    profile: &'a Profile,
}

impl<'a> Search<'a> {
    /// The engine's own packages are the first in USES.
    fn is_games_own(&self, class: &str) -> bool {
        !self
            .profile
            .install
            .first_packages
            .iter()
            .any(|it| class.split('.').next().is_some_and(|package| same(it, package)))
    }

    /// The class and its heirs, as far as they are the game's own and can be spawned.
    fn concrete(&self, class: &str) -> Vec<String> {
        let family = [class].into_iter().chain(self.game.heirs(class));
        family
            .filter(|it| {
                self.is_games_own(it)
                    && self.game.class(it).is_some_and(|(_, entry)| entry.is_spawnable())
            })
            .map(String::from)
            .collect()
    }

    /// With the class that declares each.
    fn fields_of(&self, class: &str) -> impl Iterator<Item = (&'a str, &'a FieldEntry)> + use<'a> {
        self.game
            .lineage(class)
            .flat_map(|(path, entry)| entry.fields.iter().map(move |field| (path, field)))
            .filter(|(_, it)| !it.is_override())
    }

    fn all_fields(&self) -> impl Iterator<Item = (&'a str, &'a FieldEntry)> + use<'a> {
        self.game
            .classes
            .iter()
            .flat_map(|(path, entry)| entry.fields.iter().map(move |field| (path.as_str(), field)))
            .filter(|(_, it)| !it.is_override())
    }

    fn field_candidate(
        &self,
        need: Need,
        class: &str,
        field: &FieldEntry,
        why: String,
    ) -> Candidate {
        let name = format!("{}.{}", leaf(class), field.name());
        let own_script =
            matches!(field, FieldEntry::Function { .. }).then(|| format!("furyd script {name}"));
        let read = own_script.into_iter().chain([format!("furyd script --uses {name}")]).collect();
        Candidate {
            need,
            path: format!("{class}.{}", field.name()),
            why,
            classes: Vec::new(),
            read,
        }
    }

    /// The variable, and the members of its struct if it is one.
    fn parts(&self, variable: &'a Variable) -> impl Iterator<Item = &'a Variable> + use<'a> {
        let members =
            if let Type::Struct(path) = &variable.of { self.game.structs.get(path) } else { None };
        [variable].into_iter().chain(members.into_iter().flat_map(|it| &it.members))
    }

    fn weapons(&self) -> impl Iterator<Item = Candidate> {
        let words = self.profile.clues.get("weapon").map_or(&[][..], |it| it);
        let fields =
            self.fields_of(&self.mode.class(ActorKind::Pawn).path).filter_map(|(class, field)| {
                let part = field
                    .variables()
                    .iter()
                    .flat_map(|it| self.parts(it))
                    .find(|it| has_word(&it.name, words) || has_word(&it.of.name(), words))?;
                self.is_games_own(class).then(|| {
                    self.field_candidate(
                        Need::Weapon,
                        class,
                        field,
                        format!(
                            "this field of the pawn has a part {}, of type {}",
                            part.name,
                            part.of.name()
                        ),
                    )
                })
            });
        let tables = self.game.tables.iter().filter(|(name, table)| {
            has_word(name, words) || table.columns.iter().any(|it| has_word(&it.name, words))
        });
        fields.chain(tables.map(|(name, _)| Candidate {
            need: Need::Weapon,
            path: name.clone(),
            why: "the table or a column of it is named so".into(),
            classes: Vec::new(),
            read: vec![format!("furyd tables {name}")],
        }))
    }

    fn hotbars(&self) -> impl Iterator<Item = Candidate> {
        let slots = self.profile.shapes.hotbar_slots;
        let unused =
            self.all_fields().filter(|(_, field)| self.profile.call_rule(field.name()).is_none());
        unused.filter_map(move |(class, field)| {
            let FieldEntry::Function {
                to: Direction::Client | Direction::Either, parameters, ..
            } = field
            else {
                return None;
            };
            let array =
                parameters.iter().flat_map(|it| self.parts(it)).find(|it| it.count == Some(slots));
            let alike = |first: &Variable| {
                parameters.iter().filter(|it| it.of == first.of).count() >= slots.into()
            };
            let shape = match array {
                Some(array) => format!("{} has {slots} elements", array.name),
                None => parameters
                    .iter()
                    .any(alike)
                    .then(|| format!("it has {slots} parameters of one type"))?,
            };
            let place = if self.mode.class(ActorKind::Pawn).is_a(class) {
                ", and it is the pawn's"
            } else {
                ""
            };
            Some(self.field_candidate(Need::Hotbar, class, field, format!("{shape}{place}")))
        })
    }

    fn references(&self, need: Need, from: ActorKind) -> impl Iterator<Item = Candidate> {
        self.fields_of(&self.mode.class(from).path).filter_map(move |(class, field)| {
            let FieldEntry::Property(Variable { of: Type::Object(target), .. }) = field else {
                return None;
            };
            // A reference that one of the four actors would do for says nothing.
            let is_new = self.game.is_a(target, "Actor")
                && !ActorKind::ALL.iter().any(|&kind| self.mode.class(kind).is_a(target));
            let classes = Some(target)
                .filter(|_| is_new)
                .map(|it| self.concrete(it))
                .filter(|it| !it.is_empty())?;
            let own: Vec<_> = self
                .fields_of(target)
                .filter(|(class, _)| self.is_games_own(class))
                .map(|(_, it)| it.name())
                .collect();
            let why = format!(
                "it is a replicated reference to a {}, whose own net fields are: {}",
                leaf(target),
                some_of(&own)
            );
            let mut candidate = self.field_candidate(need, class, field, why);
            candidate.read.push(format!("furyd script {}", leaf(target)));
            Some(Candidate { classes, ..candidate })
        })
    }

    fn scores(&self) -> impl Iterator<Item = Candidate> {
        let shapes = &self.profile.shapes;
        let phases = self.all_fields().filter_map(|(class, field)| {
            let FieldEntry::Property(property) = field else { return None };
            let is_named = has_word(&property.name, &shapes.phase_words)
                || has_word(&property.of.name(), &shapes.phase_words);
            let entries =
                if let Type::Enum(path) = &property.of { self.game.enums.get(path) } else { None };
            let is_phase =
                is_named || (entries.is_some() && has_word(leaf(class), &shapes.score_words));
            let classes = (is_phase && self.is_games_own(class))
                .then(|| self.concrete(class))
                .filter(|it| !it.is_empty())?;
            let is_score = classes.iter().any(|it| {
                self.game.lineage(it).any(|(path, _)| has_word(leaf(path), &shapes.score_words))
            });
            let entries = entries.map(|it| format!(", one of {}", some_of(it))).unwrap_or_default();
            let why = format!(
                "it is a replicated phase{entries}{}",
                if is_score { "; its class is named as a score" } else { "" }
            );
            let mut candidate = self.field_candidate(Need::Score, class, field, why);
            candidate.read.push(format!("furyd script {}", leaf(class)));
            Some((!is_score, Candidate { classes, ..candidate }))
        });
        let mut phases: Vec<_> = phases.collect();
        phases.sort_by_key(|(is_doubtful, _)| *is_doubtful);
        phases.into_iter().map(|(_, candidate)| candidate)
    }

    fn inventories(&self) -> impl Iterator<Item = Candidate> {
        let is_named = |class: &str| {
            self.is_games_own(class) && has_word(leaf(class), &self.profile.shapes.inventory_words)
        };
        let roots = self.game.classes.iter().filter(move |(path, entry)| {
            is_named(path) && !entry.parent.as_deref().is_some_and(is_named)
        });
        roots.map(|(path, entry)| Candidate {
            need: Need::Inventory,
            path: path.clone(),
            why: format!("it is named so, and has {} net fields of its own", entry.fields.len()),
            classes: self.concrete(path),
            read: vec![format!("furyd script --uses {}", leaf(path))],
        })
    }

    fn targeted_calls(&self) -> impl Iterator<Item = Candidate> {
        let pawn = self.mode.class(ActorKind::Pawn);
        self.all_fields().filter(|(class, _)| self.is_games_own(class)).filter_map(
            move |(class, field)| {
                let FieldEntry::Function {
                    to: Direction::Server | Direction::Either,
                    parameters,
                    ..
                } = field
                else {
                    return None;
                };
                let can_be_a_player = |it: &&Variable| match &it.of {
                    Type::Object(target) => {
                        pawn.is_a(target) || self.mode.class(ActorKind::PlayerInfo).is_a(target)
                    }
                    other => *other == Type::Id,
                };
                let target =
                    parameters.iter().flat_map(|it| self.parts(it)).find(can_be_a_player)?;
                let why = format!(
                    "its parameter {}, of type {}, could name another player",
                    target.name,
                    target.of.name()
                );
                Some(Candidate {
                    classes: self.concrete(class),
                    ..self.field_candidate(Need::AbilityUse, class, field, why)
                })
            },
        )
    }
}

fn has_word(name: &str, words: &[String]) -> bool {
    words.iter().any(|word| name.contains(word) || name.starts_with(&word.to_lowercase()))
}

pub fn some_of(names: &[impl std::fmt::Display]) -> String {
    let more = names
        .len()
        .checked_sub(MAX_NAMED)
        .filter(|&it| it > 0)
        .map(|count| format!(" and {count} more"));
    list(names.iter().take(MAX_NAMED)) + &more.unwrap_or_default()
}
