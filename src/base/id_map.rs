//! A map for ids that are counted up, such as those of seats and fighters.
//!
//! A tick looks each player up about ten times, for which hashing is too slow.

use smallvec::SmallVec;

/// Most matches are duels, so a map of up to this many takes as little memory as it can.
const SMALL_MAP: usize = 4;

/// Its values lie side by side, in the order of their ids.
#[derive(Debug)]
pub struct IdMap<Id, V> {
    ids: SmallVec<[Id; SMALL_MAP]>,
    values: Vec<V>,
}

impl<Id, V> Default for IdMap<Id, V> {
    fn default() -> Self {
        Self { ids: SmallVec::new(), values: Vec::new() }
    }
}

impl<Id: Copy + Ord + Into<u32>, V> IdMap<Id, V> {
    #[inline]
    pub fn get(&self, id: Id) -> Option<&V> {
        self.values.get(self.position(id)?)
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Option<&mut V> {
        let position = self.position(id)?;
        self.values.get_mut(position)
    }

    #[inline]
    pub fn values(&self) -> &[V] {
        &self.values
    }

    #[inline]
    pub fn values_mut(&mut self) -> &mut [V] {
        &mut self.values
    }

    pub fn insert(&mut self, id: Id, value: V) {
        match self.ids.binary_search(&id) {
            Ok(position) => self.values[position] = value,
            Err(position) => {
                if self.values.len() < SMALL_MAP {
                    self.values.reserve_exact(1);
                }
                self.ids.insert(position, id);
                self.values.insert(position, value);
            }
        }
    }

    pub fn remove(&mut self, id: Id) -> Option<V> {
        let position = self.position(id)?;
        self.ids.remove(position);
        Some(self.values.remove(position))
    }

    pub fn retain(&mut self, is_kept: impl Fn(&V) -> bool) {
        let mut values = self.values.iter();
        self.ids.retain(|_| values.next().is_some_and(&is_kept));
        self.values.retain(is_kept);
    }

    pub fn into_values(self) -> Vec<V> {
        self.values
    }

    /// Up to the first gap in the ids, an id says where it is. Those after it are searched for.
    #[inline]
    fn position(&self, id: Id) -> Option<usize> {
        let first = *self.ids.first()?;
        let without_gaps = id.into().wrapping_sub(first.into()) as usize;
        if self.ids.get(without_gaps) == Some(&id) {
            return Some(without_gaps);
        }
        self.ids.binary_search(&id).ok()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_acts_as_a_sorted_map_does(steps in prop::collection::vec((0..8, 0..12u32), 0..80)) {
            let mut map = IdMap::<u32, usize>::default();
            let mut model = BTreeMap::new();
            for (value, (kind, id)) in steps.into_iter().enumerate() {
                match kind {
                    0 => {
                        map.retain(|value| value % 3 != 0);
                        model.retain(|_, value| *value % 3 != 0);
                    }
                    1 | 2 => prop_assert_eq!(map.remove(id), model.remove(&id)),
                    _ => {
                        map.insert(id, value);
                        model.insert(id, value);
                    }
                }
                prop_assert!(map.values().iter().eq(model.values()));
                prop_assert!((0..13).all(|id| map.get(id) == model.get(&id)));
            }
        }
    }
}
