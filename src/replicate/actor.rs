//! One actor: its replicated values, each kept in the form in which it is sent.

use std::sync::Arc;

use super::MAX_SLOTS;
use super::slots::SlotSet;
use crate::base::{Facing, Vec3};
use crate::settings::profile::Audience;
use crate::ue3::schema::{Class, Field, Handle};
use crate::ue3::wire::{BitWriter, Coding, ObjectIndex, Value, WireFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActorId {
    pub(super) index: usize,
    /// Counts the world's spawns, so it tells successive users of one index apart.
    pub(super) serial: u64,
}

/// Whose actor it is. A view sees its own owner's actors differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnerId(pub u32);

/// A value's place in its actor. Values are sent in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotId(pub(super) usize);

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Value(Value),
    Actor(ActorId),
}

impl From<Value> for Content {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetError {
    #[error("the actor is gone")]
    Gone,
    #[error("it is too large for one bunch")]
    TooLarge,
    #[error("an actor can replicate at most {MAX_SLOTS} values")]
    TooManySlots,
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub handle: Handle,
    pub element: u16,
    audience: Audience,
    /// The width of a rotator is in doubt, so nothing may follow one.
    pub ends_bunch: bool,
    /// The handle, the element index and, unless it is a `target`, the value.
    pub bits: BitWriter,
    pub target: Option<ActorId>,
}

/// What all actors of one kind start from.
#[derive(Clone, Debug)]
pub struct Blueprint {
    pub class: Arc<Class>,
    pub(super) opening: ObjectIndex,
    pub(super) owner_only: bool,
    pub(super) slots: Vec<Slot>,
}

impl Blueprint {
    pub fn new(class: Arc<Class>, opening: ObjectIndex, owner_only: bool) -> Self {
        Self { class, opening, owner_only, slots: Vec::new() }
    }

    pub fn add_slot(
        &mut self,
        handle: Handle,
        element: u16,
        audience: Audience,
    ) -> Result<SlotId, SetError> {
        if self.slots.len() == MAX_SLOTS {
            return Err(SetError::TooManySlots);
        }
        let ends_bunch = matches!(self.class.field(handle), Some(Field::Property(property))
            if property.coding.contains(&|part| *part == Coding::Rotator));
        self.slots.push(Slot {
            handle,
            element,
            audience,
            ends_bunch,
            bits: BitWriter::default(),
            target: None,
        });
        Ok(SlotId(self.slots.len() - 1))
    }

    /// The slots of one element of a property, after making one for everyone if it has none.
    pub fn slots_for(&mut self, handle: Handle, element: u16) -> Result<Vec<SlotId>, SetError> {
        let holds = |slot: &Slot| (slot.handle, slot.element) == (handle, element);
        let found: Vec<_> =
            (0..self.slots.len()).filter(|&n| holds(&self.slots[n])).map(SlotId).collect();
        if found.is_empty() {
            Ok(vec![self.add_slot(handle, element, Audience::Everyone)?])
        } else {
            Ok(found)
        }
    }
}

fn encode(
    class: &Class,
    handle: Handle,
    element: u16,
    value: Option<&Value>,
    wire: &WireFormat,
    out: &mut BitWriter,
) {
    let Some(Field::Property(property)) = class.field(handle) else { return };
    class.write_handle(handle, out);
    if property.count > 1 {
        out.bits(element.into(), wire.element_bits.into());
    }
    if let Some(value) = value {
        property.coding.write(value, wire, out);
    }
}

/// The bits that one element of a property takes in a bunch, if it fits one.
pub fn encoded_size(
    class: &Class,
    handle: Handle,
    value: &Value,
    wire: &WireFormat,
) -> Result<usize, SetError> {
    let mut bits = BitWriter::default();
    encode(class, handle, 0, Some(value), wire, &mut bits);
    Some(bits.len()).filter(|&size| size <= wire.max_payload_bits()).ok_or(SetError::TooLarge)
}

#[derive(Debug)]
pub(super) struct Actor {
    pub serial: u64,
    pub shape: Blueprint,
    pub owner: Option<OwnerId>,
    /// Nothing for an actor that is nowhere in particular.
    pub place: Option<(Vec3, Facing)>,
    /// Since the last tick.
    pub changed: SlotSet,
    /// The slots that have a value, as seen by others and by the owner.
    pub shown: [SlotSet; 2],
    pub references: SlotSet,
    /// This tick's changes to the first 32 slots, as the bunch that nearly every viewer is due.
    pub digest: Digest,
}

#[derive(Debug, Default)]
pub(super) struct Digest {
    /// Zero while there is none.
    pub slots: u32,
    pub payload: BitWriter,
    /// Whether others than the owner have nothing else to hear of this tick.
    pub is_whole: bool,
}

impl Blueprint {
    /// Fills one bunch from the slots that are `due` in one word of a set. Returns those it took.
    #[inline]
    pub(super) fn pack(&self, word: usize, due: u32, max_bits: usize, out: &mut BitWriter) -> u32 {
        let mut left = due;
        out.clear();
        while left != 0 {
            let slot = &self.slots[word * 32 + left.trailing_zeros() as usize];
            if out.len() + slot.bits.len() > max_bits {
                break;
            }
            out.append(&slot.bits);
            left &= left - 1;
            if slot.ends_bunch {
                break;
            }
        }
        due ^ left
    }
}

impl Actor {
    /// Returns whether anything changed.
    pub fn set(
        &mut self,
        id: SlotId,
        content: &Content,
        wire: &WireFormat,
        scratch: &mut BitWriter,
    ) -> Result<bool, SetError> {
        let slot = &mut self.shape.slots[id.0];
        let (value, target) = match content {
            Content::Value(value) => (Some(value), None),
            Content::Actor(actor) => (None, Some(*actor)),
        };
        scratch.clear();
        encode(&self.shape.class, slot.handle, slot.element, value, wire, scratch);
        if *scratch == slot.bits && target == slot.target {
            return Ok(false);
        }
        if scratch.len() > wire.max_payload_bits() {
            return Err(SetError::TooLarge);
        }
        if slot.bits.is_empty() || target != slot.target {
            self.shown[0].set(id.0, slot.audience != Audience::Owner);
            self.shown[1].set(id.0, slot.audience != Audience::Others);
            self.references.set(id.0, target.is_some());
        }
        slot.bits.clear();
        slot.bits.append(scratch);
        slot.target = target;
        self.changed.set(id.0, true);
        (self.digest.slots, self.digest.is_whole) = (0, false);
        Ok(true)
    }
}
