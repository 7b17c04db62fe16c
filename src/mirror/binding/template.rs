//! What it takes to spawn an actor of one class, and to keep its fields up to date.

use std::sync::Arc;

use super::PropertyPath;
use crate::base::Body;
use crate::settings::Settings;
use crate::settings::config::SeatId;
use crate::settings::profile::{ActorKind, Fact};
use crate::settings::stat::Stat;
use crate::ue3::schema::{Class, Handle, Literal};
use crate::ue3::wire::ObjectIndex;
use crate::world::{NewActor, Origin, Properties, PropertyId, Visibility, WorldValue};

/// Where a field or an argument gets its value.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueSource {
    Fixed(WorldValue),
    Fact(Fact),
    Stat(Stat),
    Actor(ActorKind),
    WhileLive { live: WorldValue, after: WorldValue, needs_arms: bool },
}

/// Fields, by what has to change for them to be set again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldGroup {
    Constant,
    Body,
    Seat,
    /// The phase, or the second of the round.
    Round,
    Stat,
}

impl FieldGroup {
    pub const ALL: [Self; 5] = [Self::Constant, Self::Body, Self::Seat, Self::Round, Self::Stat];
}

impl ValueSource {
    /// `None` for a fact that exists only while a call is made.
    pub fn group(&self) -> Option<FieldGroup> {
        use Fact::*;
        Some(match self {
            Self::Fact(Clock | MoveStamp | Speaker | Text) => return None,
            Self::Fixed(_)
            | Self::Fact(
                ServerName | LimitMinutes | Name | PlayerId | AvatarId | AnyAvatarId | Group
                | IsBot,
            ) => FieldGroup::Constant,
            Self::Fact(Location | Velocity | Facing | ViewPitch | X | Y | Z) => FieldGroup::Body,
            Self::Stat(_) => FieldGroup::Stat,
            Self::Actor(_) | Self::Fact(Team | Ping | IsReady) => FieldGroup::Seat,
            Self::WhileLive { .. } | Self::Fact(HasBegun | IsOver | Elapsed | Remaining) => {
                FieldGroup::Round
            }
        })
    }
}

/// One row of the table of bindings: this value goes in that place.
#[derive(Clone, Debug)]
pub struct BoundField {
    pub path: PropertyPath,
    /// The profile declares its properties ahead, each with its audience. An adapter's are `None`.
    pub property: Option<PropertyId>,
    pub source: ValueSource,
}

#[derive(Clone, Debug)]
pub struct ActorTemplate {
    pub class: Arc<Class>,
    pub kind: Option<ActorKind>,
    /// What opens the channel of a spawned actor.
    opening: ObjectIndex,
    pub(super) properties: Properties,
    /// By [`FieldGroup`].
    pub(super) fields: [Vec<BoundField>; FieldGroup::ALL.len()],
    /// The property that the profile names as the ground speed.
    pub speed_handle: Option<Handle>,
    pub default_speed: f32,
    is_speed_off: bool,
    /// The property that shows a player's health only because the profile binds it.
    pub stock_health: Option<Handle>,
}

impl ActorTemplate {
    /// With no fields yet.
    pub(super) fn new(
        class: &str,
        kind: Option<ActorKind>,
        settings: &Settings,
    ) -> Result<Self, String> {
        let class = settings.packages.catalog.class(class).map_err(|error| error.to_string())?;
        if let Some(bar) = class.bar_to_spawning {
            return Err(format!("{} is {bar}, and the client would ignore it", class.path));
        }

        let play = &settings.profile.play;
        let speed =
            settings.game().default_of(&class.path, &play.ground_speed).and_then(Literal::number);
        Ok(Self {
            opening: settings
                .packages
                .opening_index(&class.path)
                .map_err(|error| error.to_string())?,
            properties: Properties::default(),
            fields: Default::default(),
            speed_handle: class.property(&play.ground_speed).map(|(handle, _)| handle),
            default_speed: speed.filter(|&speed| speed > 0.0).unwrap_or(play.fallback_speed.into())
                as f32,
            is_speed_off: settings.profile.is_off(&play.ground_speed),
            stock_health: None,
            class,
            kind,
        })
    }

    /// For an actor that was made by this template, and to which nothing is copied any more.
    pub(super) fn without_fields(&self) -> Self {
        Self { kind: None, fields: Default::default(), speed_handle: None, ..self.clone() }
    }

    pub fn new_actor(
        &self,
        owner: Option<SeatId>,
        visibility: Visibility,
        body: Option<Body>,
    ) -> NewActor {
        let (class, properties) = (self.class.clone(), self.properties.clone());
        NewActor {
            class,
            origin: Origin::Spawned(self.opening),
            owner,
            visibility,
            body,
            properties,
        }
    }

    #[inline]
    pub fn fields(&self, group: FieldGroup) -> &[BoundField] {
        &self.fields[group as usize]
    }

    /// What the table says that the property holds.
    pub fn sources_of(&self, handle: Handle) -> impl Iterator<Item = &BoundField> {
        self.fields.iter().flatten().filter(move |field| field.path.handle == handle)
    }

    /// Whether the table has the property, or the profile names it as the ground speed.
    pub fn binds(&self, handle: Handle) -> bool {
        self.sources_of(handle).next().is_some()
            || (self.speed_handle == Some(handle) && !self.is_speed_off)
    }

    /// Adds an adapter's row, in place of any that has the same place.
    pub fn add_stat(&mut self, path: PropertyPath, stat: Stat) {
        for group in &mut self.fields {
            group.retain(|field| field.path != path);
        }
        let field = BoundField { path, property: None, source: ValueSource::Stat(stat) };
        self.fields[FieldGroup::Stat as usize].push(field);
    }
}
