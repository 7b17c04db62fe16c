//! Spawns, finds, hides and destroys a match's actors.

use std::sync::Arc;

use super::binding::{ActorTemplate, FieldGroup};
use super::{BindingReport, MatchEvent};
use super::{CommandError, Match, SpawnRequest, Target};
use crate::base::text::did_you_mean;
use crate::connection::Context;
use crate::gameplay::Walker;
use crate::settings::config::SeatId;
use crate::settings::profile::ActorKind;
use crate::ue3::schema::Class;
use crate::ue3::schema::PlacedActor;
use crate::ue3::wire::ObjectIndex;
use crate::world::{ActorId, ActorNumber, Body, Origin, Visibility};

impl Match {
    pub(super) fn spawn_of_kind(
        &mut self,
        kind: ActorKind,
        owner: Option<SeatId>,
        visibility: Visibility,
        body: Option<Body>,
    ) -> ActorId {
        let template = self.arena.mode.template(kind);
        let id = self.world.spawn(template.new_actor(owner, visibility, body));
        self.bindings.insert(id, template.into());
        id
    }

    /// Spawns an actor, or begins to replicate one that is placed in the map. On an error nothing
    /// has changed.
    pub fn spawn(
        &mut self,
        request: &SpawnRequest,
        context: &Context,
    ) -> Result<ActorNumber, CommandError> {
        let (class, placed) = match (&request.class, &request.placed) {
            (Some(class), None) => (class.clone(), None),
            (None, Some(name)) => {
                self.find_placed(name).map(|(it, index)| (it.class.clone(), Some((it, index))))?
            }
            _ => return Err(CommandError::invalid("give either `class` or `placed`")),
        };
        let home = placed.map(|(actor, _)| Body::at_rest(actor.at, actor.yaw)).unwrap_or_default();
        let origin = placed.map(|(_, index)| Origin::Placed(index));
        let template = self.other_template(&class)?;
        request.owner.into_iter().try_for_each(|owner| self.check_seat(owner))?;
        self.check_visibility(&request.visible_to, &template.class, request.owner)?;
        let body = Body::at_rest(
            request.location.unwrap_or(home.location),
            request.yaw.unwrap_or(home.facing.yaw),
        );
        self.check_location(body.location)?;
        let properties = request
            .properties
            .iter()
            .map(|(field, literal)| self.parse_property(&template, field, literal, request.owner));
        let properties = properties.collect::<Result<Vec<_>, _>>()?;
        if properties.iter().any(|change| change.body_fact.is_some()) {
            return Err(CommandError::invalid(
                "give `location` and `yaw` beside `properties`, and not among them",
            ));
        }
        let mut new = template.new_actor(request.owner, request.visible_to.clone(), Some(body));
        new.origin = origin.unwrap_or(new.origin);
        let id = self.world.spawn(new);
        self.bindings.insert(id, (&template).into());
        self.uses_placed_actor |= origin.is_some();
        self.walkers.extend(request.walks.then(|| (id, Walker::default())));
        request.owner.into_iter().for_each(|owner| _ = self.seats[&owner].owned.insert(id));
        let opens_as_it_is = match origin {
            Some(_) => body == home,
            None => body.facing.yaw == 0 || template.class.opens_with_rotation,
        };
        for group in
            FieldGroup::ALL.into_iter().filter(|&it| it != FieldGroup::Body || !opens_as_it_is)
        {
            self.set_fields(id, group, context);
        }
        properties
            .into_iter()
            .for_each(|change| self.override_property(id, change.handle, change.elements));
        Ok(self.world.last_number())
    }

    pub(super) fn check_seat(&self, id: SeatId) -> Result<(), CommandError> {
        let missing = || CommandError::Invalid(format!("there is no seat {}", id.0));
        self.seat(id).map(drop).ok_or_else(missing)
    }

    /// Refuses what would hide an actor from everyone by mistake.
    fn check_visibility(
        &self,
        visibility: &Visibility,
        class: &Class,
        owner: Option<SeatId>,
    ) -> Result<(), CommandError> {
        match visibility {
            _ if owner.is_none()
                && (class.is_only_relevant_to_owner || *visibility == Visibility::Owner) =>
            {
                Err(CommandError::Invalid(format!(
                    "this {} goes to its owner alone, so it needs an `owner`",
                    class.name()
                )))
            }
            Visibility::Team(team)
                if team.0 >= self.arena.teams && self.seats().all(|it| it.team != *team) =>
            {
                Err(CommandError::Invalid(format!(
                    "there is no team {}; they count from 0",
                    team.0
                )))
            }
            Visibility::Seats(seats) => seats.iter().try_for_each(|&seat| self.check_seat(seat)),
            _ => Ok(()),
        }
    }

    pub(super) fn look_up_placed(
        &self,
        name: &str,
    ) -> Result<(&PlacedActor, ObjectIndex), CommandError> {
        let (map, level) = (&self.arena.map, &self.arena.level);
        let (Some(package), Some(actor)) = (&level.package, self.arena.find_placed(name)) else {
            let hint = did_you_mean(name, level.placed.iter().map(|it| it.name.as_str()));
            return Err(CommandError::Invalid(format!("{map} has no placed actor {name}{hint}")));
        };
        Ok((actor, self.arena.settings.packages.export_index(&package.name, actor.export)))
    }

    /// One that is not replicated yet.
    fn find_placed(&self, name: &str) -> Result<(&PlacedActor, ObjectIndex), CommandError> {
        let (actor, index) = self.look_up_placed(name)?;
        match self.world.find_placed(index).map(|id| self.world.get(id)) {
            None => Ok((actor, index)),
            Some(Some(known)) => {
                Err(CommandError::Conflict(format!("{name} is actor {} already", known.number)))
            }
            Some(None) => {
                Err(CommandError::Conflict(format!("{name} has been destroyed in this match")))
            }
        }
    }

    fn other_template(&mut self, class: &str) -> Result<Arc<ActorTemplate>, CommandError> {
        let (path, _) =
            self.arena.settings.packages.catalog.entry(class).map_err(CommandError::invalid)?;
        if !self.other_templates.contains_key(path) {
            let bound = self.arena.mode.bind_other(path, &self.arena.settings);
            let (template, misfits) = bound.map_err(CommandError::Invalid)?;
            let left_out = |misfit: BindingReport| MatchEvent::FieldLeftOut {
                class: path.into(),
                reason: misfit.to_string(),
            };
            self.output.events.extend(misfits.into_iter().map(left_out));
            self.other_templates.insert(path.into(), Arc::new(template));
        }
        Ok(self.other_templates[path].clone())
    }

    pub(super) fn find_actor(&self, target: Target) -> Result<ActorId, CommandError> {
        let Target { actor, seat, id } = target;
        seat.into_iter().try_for_each(|seat| self.check_seat(seat))?;
        match (id, actor, seat) {
            (Some(id), ..) => self
                .world
                .find(id)
                .ok_or_else(|| CommandError::NotFound(format!("there is no actor {id}"))),
            (_, Some(ActorKind::MatchState), _) => Ok(self.facts.match_state),
            (_, Some(kind), Some(seat)) => {
                let actor = self.seat(seat).and_then(|seat| seat.actor(kind));
                actor.ok_or_else(|| {
                    CommandError::Invalid(format!("that seat has no {} now", kind.word()))
                })
            }
            (_, Some(kind), None) => {
                Err(CommandError::Invalid(format!("say with `seat` whose {} it is", kind.word())))
            }
            (None, None, _) => Err(CommandError::invalid("say which actor")),
        }
    }

    pub fn show(&mut self, target: Target, visible_to: &Visibility) -> Result<(), CommandError> {
        let id = self.find_actor(target)?;
        if let Some(kind @ (ActorKind::MatchState | ActorKind::Controller)) =
            self.bindings[id].template.kind
        {
            return Err(CommandError::Conflict(format!(
                "who sees a {} cannot be changed",
                kind.word()
            )));
        }
        if let Some(actor) = self.world.get(id) {
            self.check_visibility(visible_to, &actor.class, actor.owner)?;
        }
        self.world.set_visibility(id, visible_to.clone());
        Ok(())
    }

    pub fn destroy(&mut self, target: Target) -> Result<(), CommandError> {
        let id = self.find_actor(target)?;
        if let Some(kind) = self.bindings[id].template.kind {
            return Err(CommandError::Conflict(format!(
                "a {} lasts as long as its seat or its match",
                kind.word()
            )));
        }
        self.remove_other_actor(id);
        Ok(())
    }

    /// For an actor that is of no [`ActorKind`].
    pub(super) fn remove_other_actor(&mut self, id: ActorId) {
        if let Some(owner) = self.world.get(id).and_then(|actor| self.seats.get_mut(&actor.owner?))
        {
            owner.owned.remove(&id);
        }
        self.remove_actor(id);
    }

    pub(super) fn remove_actor(&mut self, id: ActorId) {
        self.world.destroy(id);
        self.bindings.remove(id);
    }
}
