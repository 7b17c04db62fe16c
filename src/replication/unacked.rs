//! The actors that wait for the ack of a reliable bunch.

use smallvec::SmallVec;

use crate::ue3::link::{Link, Receipt};
use crate::world::ActorId;

/// There are seldom more than two, and those are kept where the view is, and so in the cache.
#[derive(Debug, Default)]
pub(super) struct Unacked(SmallVec<[(ActorId, Receipt); 2]>);

impl Unacked {
    pub fn push(&mut self, id: ActorId, receipt: Receipt) {
        self.0.push((id, receipt));
    }

    pub fn remove(&mut self, id: ActorId) {
        self.0.retain(|(other, _)| *other != id);
    }

    #[inline]
    pub fn take_acked(&mut self, link: &Link) -> SmallVec<[ActorId; 4]> {
        if self.0.is_empty() { SmallVec::new() } else { self.take_any_acked(link) }
    }

    fn take_any_acked(&mut self, link: &Link) -> SmallVec<[ActorId; 4]> {
        let mut acked = SmallVec::new();
        self.0.retain(|&mut (id, receipt)| {
            let is_acked = link.is_acked(receipt);
            acked.extend(is_acked.then_some(id));
            !is_acked
        });
        if self.0.is_empty() {
            self.0.shrink_to_fit();
        }
        acked
    }
}
