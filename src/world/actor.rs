//! One actor.

use std::sync::Arc;

use super::{ActorNumber, Properties, Property, Revision, Viewer, Visibility, WorldValue};
use crate::base::Body;
use crate::settings::config::SeatId;
use crate::ue3::schema::{Class, Handle};
use crate::ue3::wire::ObjectIndex;

/// How an actor comes to be on a client, with the object that opens its channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Spawned(ObjectIndex),
    /// It stands in the map, so every client has it already.
    Placed(ObjectIndex),
}

#[derive(Clone, Debug)]
pub struct NewActor {
    pub class: Arc<Class>,
    pub origin: Origin,
    pub owner: Option<SeatId>,
    pub visibility: Visibility,
    /// `None` for an actor that is nowhere in particular, such as a score.
    pub body: Option<Body>,
    /// Declared ahead, to fix their order and audience. None of them is set yet.
    pub properties: Properties,
}

/// Changed only through its [`super::World`], which keeps track of the changes.
#[derive(Debug)]
pub struct Actor {
    pub number: ActorNumber,
    pub class: Arc<Class>,
    pub origin: Origin,
    pub owner: Option<SeatId>,
    pub visibility: Visibility,
    pub body: Option<Body>,
    pub properties: Properties,
    pub destroyed: Option<Revision>,
    /// The last change of a property that its owner is sent.
    pub changed_for_owner: Revision,
    /// When it was last listed among the world's changed actors.
    pub(super) changed: Revision,
    pub(super) spawned: Revision,
}

impl Actor {
    pub(super) fn new(number: ActorNumber, new: NewActor, spawned: Revision) -> Self {
        let NewActor { class, origin, owner, visibility, body, properties } = new;
        Self {
            number,
            class,
            origin,
            owner,
            visibility,
            body,
            properties,
            destroyed: None,
            changed_for_owner: Revision::NEVER,
            changed: Revision::NEVER,
            spawned,
        }
    }

    pub fn is_placed(&self) -> bool {
        matches!(self.origin, Origin::Placed(_))
    }

    pub fn is_visible_to(&self, viewer: &Viewer) -> bool {
        let is_owner = self.owner == Some(viewer.seat);
        self.visibility.includes(viewer, is_owner)
            && (is_owner || !self.class.is_only_relevant_to_owner)
    }

    /// Whether it is set, and has anyone to go to.
    pub fn is_sent(&self, property: &Property) -> bool {
        property.is_set() && (self.owner.is_some() || property.recipients.audience.includes(false))
    }

    /// `None` until it is set. Where the owner is sent a value of its own, this is the others'.
    pub fn value(&self, handle: Handle, element: u16) -> Option<&WorldValue> {
        let declared = self.properties.find(handle, element).map(|id| self.properties.get(id));
        let set = declared.filter(|property| self.is_sent(property));
        set.max_by_key(|property| property.recipients.audience.includes(false)).map(|it| &it.value)
    }
}
