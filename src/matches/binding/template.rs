//! What it takes to spawn an actor of one class, and to keep its fields up to date.

use std::sync::Arc;

use crate::settings::Settings;
use crate::settings::config::SeatId;
use crate::settings::profile::{ActorKind, Fact};
use crate::ue3::schema::{Class, Handle, Literal};
use crate::ue3::wire::ObjectIndex;
use crate::world::{Actor, Body, NewActor, Origin, Properties, PropertyId, Visibility, WorldValue};

/// Where a field or an argument gets its value.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueSource {
    Fixed(WorldValue),
    Fact(Fact),
    Actor(ActorKind),
    WhileLive { live: WorldValue, after: WorldValue },
}

/// Fields, by what has to change for them to be set again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldGroup {
    Constant,
    Body,
    Seat,
    /// The phase, or the second of the round.
    Round,
}

impl FieldGroup {
    pub const ALL: [Self; 4] = [Self::Constant, Self::Body, Self::Seat, Self::Round];
}

impl ValueSource {
    /// `None` for a fact that exists only while a call is made.
    pub fn group(&self) -> Option<FieldGroup> {
        use Fact::*;
        Some(match self {
            Self::Fact(Clock | MoveStamp | Speaker | Text) => return None,
            Self::Fixed(_)
            | Self::Fact(ServerName | LimitMinutes | Name | PlayerId | AvatarId | Group | IsBot) => {
                FieldGroup::Constant
            }
            Self::Fact(Location | Velocity | Facing | ViewPitch | X | Y | Z) => FieldGroup::Body,
            Self::Actor(_) | Self::Fact(Team | Ping | IsReady) => FieldGroup::Seat,
            Self::WhileLive { .. } | Self::Fact(HasBegun | IsOver | Elapsed | Remaining) => {
                FieldGroup::Round
            }
        })
    }
}

#[derive(Debug)]
pub struct BoundField {
    pub handle: Handle,
    pub property: PropertyId,
    pub source: ValueSource,
}

#[derive(Debug)]
pub struct ActorTemplate {
    pub class: Arc<Class>,
    pub kind: Option<ActorKind>,
    /// What opens the channel of a spawned actor.
    opening: ObjectIndex,
    pub(super) properties: Properties,
    /// By [`FieldGroup`].
    pub(super) fields: [Vec<BoundField>; 4],
    speed_handle: Option<Handle>,
    default_speed: f32,
}

impl ActorTemplate {
    /// With no fields yet.
    pub(super) fn new(
        class: &str,
        kind: Option<ActorKind>,
        settings: &Settings,
    ) -> Result<Self, String> {
        let class = settings.packages.catalog.class(class).map_err(|error| error.to_string())?;
        if class.is_abstract {
            return Err(format!("{} is abstract, and the client would ignore it", class.path));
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
            class,
            kind,
        })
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

    /// What the profile says that the property holds.
    pub fn sources_of(&self, handle: Handle) -> impl Iterator<Item = &BoundField> {
        self.fields.iter().flatten().filter(move |field| field.handle == handle)
    }

    /// The actor's own if it was given one, or else its class's.
    #[inline]
    pub fn ground_speed(&self, actor: &Actor) -> f32 {
        // Asked for each move, so the search is left out where it cannot succeed.
        let may_have = |&handle: &Handle| {
            actor.properties.count() > self.properties.count()
                || self.properties.find(handle, 0).next().is_some()
        };
        let own = self.speed_handle.filter(may_have).and_then(|handle| actor.value(handle, 0));
        own.map_or(self.default_speed, |speed| (speed.number() as f32).max(1.0))
    }
}

/// How the profile applies to one actor of the world.
#[derive(Debug)]
pub struct ActorBinding {
    pub template: Arc<ActorTemplate>,
    /// Fields that the profile would keep up to date, but that were given a value by hand.
    pub overridden: Vec<Handle>,
}

impl From<&Arc<ActorTemplate>> for ActorBinding {
    fn from(template: &Arc<ActorTemplate>) -> Self {
        Self { template: template.clone(), overridden: Vec::new() }
    }
}
