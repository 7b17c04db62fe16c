//! Finds seats by session key, by avatar and by address.

use std::collections::HashMap;
use std::net::IpAddr;

use crate::base::network_of;
use crate::matches::SeatRef;
use crate::settings::config::{AvatarId, Reservation, SessionKey};

/// An entry outlives its seat until the next sweep, so look the seat up before believing it.
///
/// The tables' hashes are keyed at random, so the time that a lookup takes gives no key away.
#[derive(Debug, Default)]
pub(super) struct SeatLookup {
    pub by_key: HashMap<SessionKey, SeatRef>,
    pub by_avatar: HashMap<AvatarId, SeatRef>,
    by_network: HashMap<IpAddr, Vec<SeatRef>>,
}

impl SeatLookup {
    pub fn add_reservation(&mut self, reservation: &Reservation, seat_ref: SeatRef) {
        self.by_key.extend(reservation.session_key.clone().map(|key| (key, seat_ref)));
        self.by_avatar.extend(reservation.avatar_id.map(|id| (id, seat_ref)));
    }

    pub fn add_address(&mut self, address: IpAddr, seat_ref: SeatRef) {
        let seat_refs = self.by_network.entry(network_of(address)).or_default();
        if !seat_refs.contains(&seat_ref) {
            seat_refs.push(seat_ref);
        }
    }

    /// The seats that someone on the same network has had, oldest first.
    pub fn on_network(&self, address: IpAddr) -> &[SeatRef] {
        self.by_network.get(&network_of(address)).map_or(&[], |seat_refs| seat_refs)
    }

    pub fn sweep(&mut self, exists: impl Fn(SeatRef) -> bool) {
        self.by_key.retain(|_, seat_ref| exists(*seat_ref));
        self.by_avatar.retain(|_, seat_ref| exists(*seat_ref));
        self.by_network.retain(|_, seat_refs| {
            seat_refs.retain(|seat_ref| exists(*seat_ref));
            !seat_refs.is_empty()
        });
    }
}
