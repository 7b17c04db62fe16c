//! One actor's replicated properties.

use super::WorldValue;
use crate::base::prefetch;
use crate::ue3::bytecode::Audience;
use crate::ue3::schema::{Class, Handle, Recipients};
use crate::ue3::wire::Coding;

const LAST_BIT: u32 = u64::BITS - 1;

/// Counts a world's ticks from 1. A property holds the one in which it last changed, and a
/// connection the one up to which it has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(pub u64);

impl Revision {
    pub const NEVER: Self = Self(0);
}

/// A position in an actor's [`Properties`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PropertyId(u32);

/// One value that is replicated as a whole: a property, or one element of a fixed array.
#[derive(Clone, Debug)]
pub struct Property {
    pub handle: Handle,
    pub element: u16,
    pub recipients: Recipients,
    /// Whether its type can hold an actor, which makes its bits differ by connection.
    pub holds_actors: bool,
    pub holds_rotator: bool,
    pub value: WorldValue,
    pub changed: Revision,
}

impl Property {
    pub fn is_set(&self) -> bool {
        self.changed != Revision::NEVER
    }
}

/// A handle and an element.
type Key = (Handle, u16);

/// In the order of declaration, which is the order in which they are sent. A property is declared
/// twice if its owner is sent another value than the others are.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    list: Vec<Property>,
    /// Sorted. It repeats the keys, so that a search reads nothing else.
    index: Vec<(Key, PropertyId)>,
    /// A bit for each property that has changed after the tick of its actor's spawn. Most never do,
    /// and need not be read again. The last bit stands for all that have none of their own.
    volatile: u64,
}

impl Properties {
    /// Without an `audience`, the property goes where its class's replication condition says.
    pub fn declare(
        &mut self,
        class: &Class,
        handle: Handle,
        element: u16,
        audience: Option<Audience>,
    ) -> PropertyId {
        let holds = |test: fn(&Coding) -> bool| {
            class.property_at(handle).is_some_and(|it| it.coding.contains(&test))
        };
        let by_condition =
            || class.recipients.get(usize::from(handle.0)).copied().unwrap_or_default();
        let recipients = audience
            .map_or_else(by_condition, |audience| Recipients { audience, only_at_first: false });
        let id = PropertyId(self.list.len() as u32);
        let at = self.index.partition_point(|(other, _)| *other <= (handle, element));
        self.index.insert(at, ((handle, element), id));
        self.list.push(Property {
            handle,
            element,
            recipients,
            holds_actors: holds(|part| matches!(part, Coding::Object(_))),
            holds_rotator: holds(|part| *part == Coding::Rotator),
            value: WorldValue::Zero,
            changed: Revision::NEVER,
        });
        id
    }

    /// Every declaration of one element of a property.
    #[inline]
    pub fn find(&self, handle: Handle, element: u16) -> impl Iterator<Item = PropertyId> {
        let start = self.index.partition_point(|(key, _)| *key < (handle, element));
        self.index[start..].iter().take_while(move |it| it.0 == (handle, element)).map(|it| it.1)
    }

    #[inline]
    pub fn get(&self, id: PropertyId) -> &Property {
        &self.list[id.0 as usize]
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: PropertyId) -> &mut Property {
        &mut self.list[id.0 as usize]
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (PropertyId, &Property)> + Clone {
        (0..).map(PropertyId).zip(&self.list)
    }

    pub(super) fn note_volatile(&mut self, id: PropertyId) {
        self.volatile |= 1 << id.0.min(LAST_BIT);
    }

    /// All that have changed after the tick of the actor's spawn, and perhaps some more.
    #[inline]
    pub fn volatile(&self) -> impl Iterator<Item = &Property> {
        let mut bits = self.volatile & !(1 << LAST_BIT);
        let with_own_bit = std::iter::from_fn(move || {
            let position = (bits != 0).then(|| bits.trailing_zeros())?;
            bits &= bits - 1;
            Some(&self.list[position as usize])
        });
        let rest =
            if self.volatile >> LAST_BIT == 1 { &self.list[LAST_BIT as usize..] } else { &[] };
        with_own_bit.chain(rest)
    }

    #[inline]
    pub fn prefetch(&self) {
        for property in self.volatile() {
            prefetch(property);
        }
    }
}
