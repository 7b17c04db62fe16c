//! Writes down in Luau what the game's own login spawns, sets and calls, as a trace has seen it.

use std::sync::Arc;

use indexmap::IndexMap;

use super::guesses::{Guesser, HOLDERS, follow_phase};
use super::luau::{is_plain, on};
use super::need::{Candidate, Need};
use crate::base::text::{Escaped, leaf, list, same};
use crate::settings::profile::ActorKind;
use crate::ue3::schema::{Class, Direction};
use crate::ue3::trace::{Actor, Event, EventKind, Shown, Trace};

/// When an actor exists, and so in which handler it can be touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Time {
    Opened,
    Seated,
    Joined,
    Loaded,
}

#[derive(Debug)]
struct Known {
    /// The Luau expression for it.
    expression: String,
    class: Arc<Class>,
    from: Time,
    /// The adapter spawns it. The others are furyd's own four.
    is_helper: bool,
}

pub(super) struct Login<'a> {
    guesser: Guesser<'a>,
    events: &'a [Event],
    candidates: &'a [Candidate],
    /// By their names in the trace.
    actors: IndexMap<&'a str, Known>,
}

impl<'a> Login<'a> {
    /// `None` if the login spawns nothing of the game's own that furyd does not.
    pub fn of(trace: &'a Trace, guesser: Guesser<'a>, candidates: &'a [Candidate]) -> Option<Self> {
        let mut login =
            Self { guesser, events: &trace.events, candidates, actors: IndexMap::new() };
        for (actor, _) in login.spawns() {
            let known = login.as_one_of_four(actor);
            login.actors.extend(known.map(|known| (actor.name.as_str(), known)));
        }
        // A helper may be known only through another, and a player's only through their own.
        for from in [Time::Seated, Time::Opened] {
            while let Some((name, known)) = login.next_helper(from) {
                login.actors.insert(name, known);
            }
        }
        let install = &guesser.settings.profile.install;
        let has_own_helper = login.helpers().any(|helper| install.is_games_own(&helper.class.path));
        has_own_helper.then_some(login)
    }

    /// The actors that are still there at the end, each with its owner.
    fn spawns(&self) -> Vec<(&'a Actor, Option<&'a str>)> {
        let mut spawns = IndexMap::new();
        for event in self.events {
            match &event.kind {
                EventKind::Spawn { actor, owner } => {
                    spawns.insert(&actor.name, (actor, owner.as_deref()));
                }
                EventKind::Destroy { actor } => drop(spawns.shift_remove(&actor.name)),
                _ => {}
            }
        }
        spawns.into_values().collect()
    }

    /// The last value of each property, by actor and property.
    fn values(&self) -> IndexMap<(&'a str, &'a str), &'a Shown> {
        let value_of = |event: &'a Event| match &event.kind {
            EventKind::Set { actor, property, value } => {
                Some(((actor.name.as_str(), property.as_str()), value))
            }
            _ => None,
        };
        self.events.iter().filter_map(value_of).collect()
    }

    fn helpers(&self) -> impl Iterator<Item = &Known> {
        self.actors.values().filter(|known| known.is_helper)
    }

    fn as_one_of_four(&self, actor: &Actor) -> Option<Known> {
        let Guesser { settings, mode } = self.guesser;
        let kind = ActorKind::ALL
            .into_iter()
            .find(|&kind| settings.game().is_a(&actor.class, &mode.class(kind).path))?;
        let holder = HOLDERS.into_iter().find(|(held, _)| *held == kind);
        let from = match kind {
            ActorKind::MatchState => Time::Opened,
            ActorKind::PlayerInfo | ActorKind::Pawn => Time::Seated,
            ActorKind::Controller => Time::Joined,
        };
        let expression =
            holder.map_or("match.state".into(), |(_, field)| format!("player.{field}"));
        Some(Known {
            expression,
            class: self.guesser.class(&mode.class(kind).path)?,
            from,
            is_helper: false,
        })
    }

    /// A player's helper is one that an actor of theirs owns or refers to. Any other that is replicated is the match's.
    fn next_helper(&self, from: Time) -> Option<(&'a str, Known)> {
        let values = self.values();
        let is_referred_to = |actor: &Actor, by: &dyn Fn(&str) -> bool| {
            values.iter().any(|((holder, _), value)| {
                by(holder) && matches!(value, Shown::Instance(name) if *name == actor.name)
            })
        };
        let is_players =
            |name: &str| self.actors.get(name).is_some_and(|known| known.from > Time::Opened);
        self.spawns().into_iter().find_map(|(actor, owner)| {
            let is_sent = actor.is_replicated
                || is_referred_to(actor, &|holder| self.actors.contains_key(holder));
            let is_of_login =
                self.events.iter().any(|event| event.is_spawn_for_a_player(&actor.name));
            let is_for_player = is_of_login
                && (owner.is_some_and(is_players) || is_referred_to(actor, &is_players));
            let fits = is_sent
                && is_for_player == (from == Time::Seated)
                && !self.actors.contains_key(actor.name.as_str());
            let class = self
                .guesser
                .class(&actor.class)
                .filter(|class| fits && class.bar_to_spawning.is_none())?;
            let table = if is_for_player { "player.data" } else { "actors" };
            let known = Known {
                expression: format!("{table}.{}", actor.name),
                class,
                from,
                is_helper: true,
            };
            Some((actor.name.as_str(), known))
        })
    }

    /// Whether the login has already done what the candidate would try.
    pub fn covers(&self, candidate: &Candidate) -> bool {
        let is_spawned =
            |class: &String| self.helpers().any(|helper| same(&helper.class.path, class));
        !matches!(candidate.need, Need::AbilityUse) && candidate.classes.iter().any(is_spawned)
    }

    pub fn to_luau(&self) -> String {
        let mut statements = self.spawn_statements();
        statements.extend(
            self.values()
                .into_iter()
                .filter_map(|((actor, property), value)| self.assignment(actor, property, value)),
        );
        statements.extend(self.events.iter().filter_map(|event| self.call(&event.kind)));
        let at = |time: Time| -> Vec<_> {
            statements
                .iter()
                .filter(|(own, _)| *own == time)
                .map(|(_, statement)| statement.as_str())
                .collect()
        };
        let mut parts = vec!["local actors: { [string]: Actor } = {}".to_owned()];
        parts.extend(at(Time::Opened).into_iter().map(String::from));
        for (time, event) in
            [(Time::Seated, "seated"), (Time::Joined, "joined"), (Time::Loaded, "loaded")]
        {
            parts.extend(
                Some(at(time))
                    .filter(|body| !body.is_empty())
                    .map(|body| on(event, &body.join("\n"))),
            );
        }
        for helper in self.helpers() {
            parts.extend(
                self.phase_of(helper)
                    .and_then(|phase| follow_phase(&helper.expression, phase, &helper.class)),
            );
            let is_players_own = helper.from == Time::Seated && !helper.class.is_a("Pawn");
            parts.extend(self.guesser.mirror_health(&helper.class).filter(|_| is_players_own));
        }
        parts.join("\n") + "\n"
    }

    /// The property that is a match's phase, which a login sees only at its start.
    fn phase_of(&self, helper: &Known) -> Option<&'a str> {
        let mut scores = self.candidates.iter().filter(|candidate| candidate.need == Need::Score);
        let score = scores.find(|score| {
            helper.from == Time::Opened && score.classes.contains(&helper.class.path)
        })?;
        Some(leaf(&score.path))
    }

    /// A match's actor may register itself as it spawns, with something that a loading client lacks.
    fn spawn_statements(&self) -> Vec<(Time, String)> {
        let statement = |Known { expression, class, from, .. }: &Known| {
            let options =
                if *from == Time::Opened { r#"visible_to = "loaded""# } else { "owner = player" };
            (*from, format!(r#"{expression} = match:spawn("{}", {{ {options} }})"#, class.path))
        };
        self.helpers().map(statement).collect()
    }

    /// What furyd sets by itself is left out: the engine's properties, unless they refer to a helper.
    fn assignment(&self, actor: &str, property: &str, value: &Shown) -> Option<(Time, String)> {
        let holder = self.actors.get(actor)?;
        let root = property.split(['.', '[']).next()?;
        holder.class.property(root).filter(|(_, member)| member.coding.can_be_sent())?;
        let referred =
            if let Shown::Instance(name) = value { self.actors.get(name.as_str()) } else { None };
        let is_furyds =
            self.is_stock(&holder.class, root) && (!holder.is_helper || self.is_actors(root));
        let is_left_out = (is_furyds && !referred.is_some_and(|known| known.is_helper))
            || (!holder.is_helper
                && self.guesser.mode.reports.iter().any(|report| same(&report.name, root)))
            || self.phase_of(holder) == Some(root);
        let target = match &holder.expression {
            actor if property == root => format!("{actor}.{property}"),
            actor => format!("{actor}[\"{property}\"]"),
        };
        let mut time = holder.from;
        let statement = match self.literal(value, &mut time) {
            Some(literal) => format!("{target} = {literal}"),
            None => format!("-- {target} = {}", Escaped(&value.to_string())),
        };
        (!is_left_out).then_some((time, statement))
    }

    fn is_stock(&self, class: &Class, field: &str) -> bool {
        let settings = self.guesser.settings;
        let mut lineage = settings.game().lineage(&class.path);
        lineage.any(|(path, entry)| {
            !settings.profile.install.is_games_own(path)
                && entry.fields.iter().any(|own| same(own.name(), field))
        })
    }

    fn is_actors(&self, field: &str) -> bool {
        self.guesser.class("Engine.Actor").is_some_and(|actor| actor.property(field).is_some())
    }

    /// The engine's own calls are only shown, as the client is known to walk without them.
    fn call(&self, event: &EventKind) -> Option<(Time, String)> {
        let EventKind::Call {
            actor,
            function,
            to: Direction::Client | Direction::Either,
            arguments,
        } = event
        else {
            return None;
        };
        let holder = self.actors.get(actor.name.as_str())?;
        let is_hotbar = |candidate: &Candidate| {
            candidate.need == Need::Hotbar && leaf(&candidate.path) == function
        };
        let is_made_elsewhere = self.guesser.settings.profile.call_rule(function).is_some()
            || self.candidates.iter().any(is_hotbar);
        holder.class.function(function).filter(|_| !is_made_elsewhere)?;
        let mut time = Time::Loaded;
        let literals: Option<Vec<_>> =
            arguments.iter().map(|(_, value)| self.literal(value, &mut time)).collect();
        let callee = format!("{}:{function}", holder.expression);
        let statement = match literals.filter(|_| !self.is_stock(&holder.class, function)) {
            Some(literals) => format!("{callee}({})", literals.join(", ")),
            None => {
                let shown: Vec<_> = arguments.iter().map(|(_, value)| value.to_string()).collect();
                format!("-- {callee}({})", Escaped(&shown.join(", ")))
            }
        };
        Some((time, statement))
    }

    /// `None` for a value that an adapter cannot give. `time` is raised to when all that it refers to exists.
    fn literal(&self, value: &Shown, time: &mut Time) -> Option<String> {
        Some(match value {
            Shown::None => "nil".into(),
            Shown::Bool(_) | Shown::Int(_) => value.to_string(),
            Shown::Float(number) => number.is_finite().then(|| value.to_string())?,
            Shown::Text(text) | Shown::Name(text) | Shown::Entry(text) => format!("{text:?}"),
            Shown::Stored(path) => format!("\"{}\"", self.guesser.class(path)?.path),
            Shown::Instance(name) => {
                let known = self.actors.get(name.as_str())?;
                *time = known.from.max(*time);
                known.expression.clone()
            }
            Shown::List(items) if items.is_empty() => "nil".into(),
            Shown::Struct(members) if members.is_empty() => "nil".into(),
            Shown::List(items) => {
                let items: Option<Vec<_>> =
                    items.iter().map(|item| self.literal(item, time)).collect();
                format!("{{ {} }}", list(items?))
            }
            // A vector and a rotator are no tables, and a login's are of a map that is not there.
            Shown::Struct(members)
                if members
                    .iter()
                    .any(|(name, _)| ["X", "Yaw"].contains(&name.as_str()) || !is_plain(name)) =>
            {
                return None;
            }
            Shown::Struct(members) => {
                let entry = |(name, member): &(String, Shown)| {
                    Some(format!("{name} = {}", self.literal(member, time)?))
                };
                format!("{{ {} }}", list(members.iter().map(entry).collect::<Option<Vec<_>>>()?))
            }
            Shown::Unknown { .. } => return None,
        })
    }
}
