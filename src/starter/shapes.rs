//! The classes and calls that have the shape of what a client needs before it can fight.

use std::cmp::Reverse;

use super::need::{Candidate, Need};
use crate::base::text::{has_word, leaf, some_of};
use crate::mirror::BoundMode;
use crate::settings::profile::{ActorKind, Profile};
use crate::ue3::schema::{Description, Direction, FieldEntry, Type, Variable};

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
        .chain(search.uses())
        .collect()
}

struct Search<'a> {
    game: &'a Description,
    mode: &'a BoundMode,
    profile: &'a Profile,
}

impl<'a> Search<'a> {
    fn is_games_own(&self, class: &str) -> bool {
        self.profile.install.is_games_own(class)
    }

    /// The class and its heirs, as far as they are the game's own and can be spawned. The one that
    /// suits the mode is first: one that its defaults name, or else one that is named as it is.
    fn concrete(&self, class: &str) -> Vec<String> {
        let can_be_spawned = |path: &&str| {
            self.is_games_own(path)
                && self.game.class(path).is_some_and(|(_, entry)| entry.is_spawnable())
        };
        let family = [class].into_iter().chain(self.game.heirs(class));
        let all: Vec<_> = family.filter(can_be_spawned).map(String::from).collect();
        let mode = &self.mode.path;
        let named: Vec<_> =
            self.game.lineage(mode).flat_map(|(_, entry)| entry.defaults.values()).collect();
        let mut sorted = all.clone();
        sorted.sort_by_cached_key(|path| {
            let nearest_naming = named.iter().position(|default| default.text() == Some(path));
            let part = distinct_part(leaf(path), &all);
            let shared_with_mode = if leaf(mode).contains(part) { part.len() } else { 0 };
            (nearest_naming.unwrap_or(usize::MAX), Reverse(shared_with_mode))
        });
        sorted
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
            // A stock reference says nothing, nor does one that one of the four actors would do for.
            let is_new = self.game.is_a(target, "Actor")
                && self.is_games_own(class)
                && !has_word(leaf(target), &self.profile.shapes.inventory_words)
                && !ActorKind::ALL.iter().any(|&kind| self.mode.class(kind).is_a(target));
            let classes = Some(target)
                .filter(|_| is_new)
                .map(|it| self.concrete(it))
                .filter(|it| !it.is_empty())?;
            let own: Vec<_> = self
                .fields_of(target)
                .filter(|(class, _)| leaf(class) != "Actor")
                .map(|(_, field)| field.name())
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
            let can_count_phases = matches!(property.of, Type::Enum(_) | Type::Byte | Type::Int);
            let is_named = can_count_phases
                && (has_word(&property.name, &shapes.phase_words)
                    || has_word(&property.of.name(), &shapes.phase_words));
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

    /// A call that takes a target may as well ask about it, so those that speak of a use go before all others.
    fn uses(&self) -> Vec<Candidate> {
        let shapes = &self.profile.shapes;
        let mut named = Vec::new();
        let mut unnamed = Vec::new();
        let mut commands = Vec::new();
        for (class, field) in self.all_fields().filter(|(class, _)| self.is_games_own(class)) {
            let FieldEntry::Function {
                to: Direction::Server | Direction::Either, parameters, ..
            } = field
            else {
                continue;
            };
            let parts: Vec<_> =
                parameters.iter().flat_map(|parameter| self.parts(parameter)).collect();
            let candidate = |why| Candidate {
                classes: self.concrete(class),
                ..self.field_candidate(Need::AbilityUse, class, field, why)
            };
            let mut names = parts.iter().map(|part| part.name.as_str()).chain([field.name()]);
            let speaks_of_use = names.any(|name| has_word(name, &shapes.use_words));
            let has_number = parts.iter().any(|part| matches!(part.of, Type::Byte | Type::Int));
            let has_text = parameters.iter().any(|parameter| parameter.of == Type::Str);
            if has_text && has_word(field.name(), &shapes.command_words) {
                commands
                    .push(candidate("it takes a text, which could be a hotkey's command".into()));
            } else if let Some(Variable { name, of, .. }) =
                parts.iter().find(|part| self.can_be_a_player(part))
            {
                let why = format!(
                    "its parameter {name}, of type {}, could name another player",
                    of.name()
                );
                match (speaks_of_use, has_number) {
                    (true, _) => named.push(candidate(why)),
                    (false, true) => unnamed.push(candidate(why)),
                    (false, false) => {}
                }
            }
        }
        let is_nothing_named = named.is_empty() && commands.is_empty();
        [named, commands, if is_nothing_named { unnamed } else { Vec::new() }].concat()
    }

    fn can_be_a_player(&self, variable: &Variable) -> bool {
        match &variable.of {
            Type::Object(target) => [ActorKind::Pawn, ActorKind::PlayerInfo]
                .iter()
                .any(|&kind| self.mode.class(kind).is_a(target)),
            other => *other == Type::Id,
        }
    }
}

/// What is left of a name without the start that all its namesakes share: `EL` of `ScoreEL` and `ScoreBB`.
fn distinct_part<'n>(name: &'n str, all: &[String]) -> &'n str {
    let is_shared = |&(at, letter): &(usize, char)| {
        all.iter().all(|other| leaf(other).starts_with(&name[..at + letter.len_utf8()]))
    };
    name.char_indices().find(|letter| !is_shared(letter)).map_or("", |(at, _)| &name[at..])
}
