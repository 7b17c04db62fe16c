//! The match as its scripts reach it.

use super::calls::as_declared;
use super::chat_queue::ChatLine;
use super::{Match, MatchEvent, SpawnRequest, Target};
use crate::base::Vec3;
use crate::base::text::plain_line;
use crate::connection::Context;
use crate::gameplay::Phase;
use crate::gameplay::fight::{EntityId, Fight, Outcome};
use crate::rules::{Event, GamePart, Host, MatchInfo, Receivers, ScriptError, Spawn};
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Handle;
use crate::ue3::wire::Value;
use crate::world::{ActorId, Call, Visibility, WorldValue};

const MAX_SPAWNED: usize = 2048;
/// A player who has this many calls waiting is sent no further unreliable one. Too many reliable
/// ones end the connection.
const MAX_CALLS_WAITING: usize = 256;

pub(super) struct ScriptHost<'a> {
    pub of: &'a mut Match,
    pub context: &'a Context,
}

impl Match {
    pub(super) fn take_rule_events(&mut self) -> Vec<Event> {
        let scripting = &mut *self.scripting;
        let mut events = std::mem::take(&mut scripting.events);
        events.extend(scripting.fight.take_events().map(Event::Fight));
        for event in &events {
            if let Event::Fight(event) = event {
                scripting.feed.note(event, &scripting.fight);
            }
        }
        events
    }

    /// What the actor follows, or else whose it is.
    pub(super) fn entity_of(&self, actor: ActorId) -> Option<EntityId> {
        let followed = self
            .scripting
            .followers
            .iter()
            .find(|(_, it)| **it == actor)
            .map(|(entity, _)| *entity);
        followed.or_else(|| Some(self.seat(self.world.get(actor)?.owner?)?.fighter))
    }
}

impl ScriptHost<'_> {
    fn target(&self, actor: ActorId) -> Target {
        Target { id: self.of.world.get(actor).map(|it| it.number), ..Target::default() }
    }

    fn spawn_requested(&mut self, request: &SpawnRequest) -> Result<ActorId, String> {
        let number = self.of.spawn(request, self.context).map_err(|error| error.to_string())?;
        self.of.find_actor(Target::by_id(number)).map_err(|error| error.to_string())
    }
}

impl Host for ScriptHost<'_> {
    fn info(&self) -> MatchInfo<'_> {
        let Match { id, arena, world, facts, scripting, .. } = &*self.of;
        MatchInfo {
            id: id.0,
            map: &arena.map,
            class: &arena.mode.path,
            level: &arena.level,
            terrain: &arena.terrain,
            phase: facts.phase,
            opened_at: scripting.opened_at,
            match_state: facts.match_state,
            settings: &arena.settings,
            world,
        }
    }

    fn fight(&mut self) -> &mut Fight {
        &mut self.of.scripting.fight
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.of.take_rule_events()
    }

    fn end_match(&mut self, outcome: Outcome) -> bool {
        matches!(self.of.phase(), Phase::Live { .. }) && self.of.end_with(outcome, self.context)
    }

    fn actor_of(&self, entity: EntityId, kind: ActorKind) -> Option<ActorId> {
        let scripting = &self.of.scripting;
        match scripting.fight.get(entity).and_then(|it| it.seat()) {
            Some(seat) => self.of.seat(seat)?.actor(kind),
            None => scripting
                .followers
                .get(&entity)
                .copied()
                .filter(|&it| kind == ActorKind::Pawn && self.of.world.get(it).is_some()),
        }
    }

    fn entity_of(&self, actor: ActorId) -> Option<EntityId> {
        self.of.entity_of(actor)
    }

    fn spawn(
        &mut self,
        Spawn { class, owner, visible_to, at, yaw, follows }: Spawn,
    ) -> Result<ActorId, String> {
        let (scripting, world) = (&mut *self.of.scripting, &self.of.world);
        if scripting.spawned.len() >= MAX_SPAWNED {
            scripting.spawned.retain(|&actor| world.get(actor).is_some());
        }
        if scripting.spawned.len() >= MAX_SPAWNED {
            return Err(format!("scripts can have {MAX_SPAWNED} actors in a match"));
        }
        let followed = follows
            .map(|id| scripting.fight.body_of(id).ok_or("what it is to follow is gone"))
            .transpose()?;
        if follows.is_some_and(|id| self.actor_of(id, ActorKind::Pawn).is_some()) {
            return Err("what it is to follow has an actor already".into());
        }
        let (location, yaw) =
            followed.map_or((at, yaw), |body| (Some(body.location), Some(body.facing.yaw)));
        let actor = self.spawn_requested(&SpawnRequest {
            class: Some(class),
            owner,
            visible_to,
            location,
            yaw,
            ..SpawnRequest::default()
        })?;
        self.of.scripting.spawned.insert(actor);
        self.of.scripting.followers.extend(follows.map(|entity| (entity, actor)));
        Ok(actor)
    }

    fn placed(&mut self, name: &str) -> Result<Option<ActorId>, String> {
        self.note_use_of(GamePart::Placed(name.into()));
        let (_, index) = self.of.look_up_placed(name).map_err(|error| error.to_string())?;
        match self.of.world.find_placed(index) {
            Some(known) => Ok(self.of.world.get(known).map(|_| known)),
            None => self
                .spawn_requested(&SpawnRequest {
                    placed: Some(name.into()),
                    ..SpawnRequest::default()
                })
                .map(Some),
        }
    }

    fn destroy(&mut self, actor: ActorId) -> Result<(), String> {
        self.of.destroy(self.target(actor)).map_err(|error| error.to_string())
    }

    fn show(&mut self, actor: ActorId, to: &Visibility) -> Result<(), String> {
        let earlier = self.of.world.get(actor).map(|it| it.visibility.clone()).unwrap_or_default();
        self.of.show(self.target(actor), to).map_err(|error| error.to_string())?;
        self.of.scripting.shown.entry(actor).or_insert(earlier);
        Ok(())
    }

    fn teleport(&mut self, actor: ActorId, to: Vec3, yaw: Option<u16>) -> Result<(), String> {
        self.of.teleport(self.target(actor), to, yaw).map_err(|error| error.to_string())
    }

    fn check_location(&self, location: Vec3) -> Result<(), String> {
        self.of.check_location(location).map_err(|error| error.to_string())
    }

    fn get(&self, id: ActorId, handle: Handle) -> WorldValue {
        let read = || {
            let actor = self.of.world.get(id)?;
            let member = actor.class.property_at(handle)?;
            member.convert(
                &self.of.read_property(id, actor, handle, member, self.context),
                self.of.world.wire(),
            )
        };
        read().unwrap_or_default()
    }

    fn set(
        &mut self,
        actor: ActorId,
        handle: Handle,
        element: Option<u16>,
        value: &WorldValue,
    ) -> Result<(), String> {
        let change =
            self.of.check_change(&self.of.bindings[actor].template, handle, element, value);
        let change = change.map_err(|error| error.to_string())?;
        let scripting = &self.of.scripting;
        if change.body_fact.is_none()
            && !scripting.spawned.contains(&actor)
            && !scripting.replaced.contains_key(&(actor, handle))
        {
            let is_driven = self.is_bound_by_profile(actor, handle)
                && !self.of.bindings[actor].overridden.contains(&handle);
            let earlier = (!is_driven).then(|| self.get(actor, handle));
            self.of.scripting.replaced.insert((actor, handle), earlier);
        }
        self.of.apply_change(actor, change).map_err(|error| error.to_string())
    }

    fn is_bound_by_profile(&self, actor: ActorId, handle: Handle) -> bool {
        self.of.bindings[actor].template.sources_of(handle).next().is_some()
    }

    fn avatar_value(&self, actor: ActorId, handle: Handle) -> Option<WorldValue> {
        let (kind, seat) = (
            self.of.bindings[actor].template.kind?,
            self.of.seat(self.of.world.get(actor)?.owner?)?,
        );
        let given = self
            .of
            .arena
            .mode
            .avatar_values(seat.reservation.avatar_id, seat.look.as_deref())
            .filter(|it| (it.on, it.handle) == (kind, handle));
        let elements = given.last()?.elements.clone();
        match self.of.bindings[actor].template.class.property_at(handle)?.count {
            1 => elements.into_iter().next(),
            _ => Some(Value::List(elements)),
        }
    }

    fn call(&mut self, mut call: Call, to: Receivers) -> Result<usize, String> {
        self.of.world.check_call(&mut call).map_err(|error| error.to_string())?;
        let Some(actor) = self.of.world.get(call.actor) else { return Ok(0) };
        let is_reliable = actor.class.function_at(call.handle).is_some_and(|it| it.reliable);
        let seats = self
            .of
            .seats
            .values_mut()
            .filter(|seat| to == Receivers::All || to == Receivers::One(seat.id));
        let views = seats.filter_map(|seat| Some(&mut seat.possession_mut()?.view));
        let views = views.filter(|view| {
            view.may_see(call.actor, actor)
                && (is_reliable || view.calls_waiting() < MAX_CALLS_WAITING)
        });
        Ok(views
            .map(|view| view.call(call.clone(), as_declared(is_reliable), self.context.now))
            .count())
    }

    fn say(&mut self, text: &str, to: Receivers) -> Result<(), String> {
        let text = plain_line(text);
        for line in self.of.chat_lines_of(&text).ok_or("the text is empty")? {
            match to {
                Receivers::All => self.of.announce(line, true),
                Receivers::One(id) => {
                    self.of.queue_line(ChatLine::from_server(line), |seat| seat.id == id)
                }
            }
        }
        Ok(())
    }

    fn note_use_of(&mut self, part: GamePart) {
        // Letter case would make endless spellings of one class.
        let part = match part {
            GamePart::Class(name) => GamePart::Class(name.to_lowercase()),
            other => other,
        };
        if self.of.scripting.used_parts.insert(part.clone()) {
            self.of.output.events.push(MatchEvent::GamePartUsed(part));
        }
    }

    fn note_print(&mut self, text: String) {
        self.of.output.events.push(MatchEvent::ScriptPrint(text));
    }

    fn note_error(&mut self, error: ScriptError) {
        self.of.output.events.push(MatchEvent::ScriptError(error));
    }
}
