//! Network addresses.

use std::net::{IpAddr, Ipv6Addr};

/// What limits are counted by. One IPv6 subscriber has a whole /64 to choose addresses from.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
