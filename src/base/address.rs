//! IP addresses, and ranges of them.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use serde::{Deserialize, Serialize};

use super::endpoint::{Endpoint, HostName};

/// The bits of an IPv6 address in front of the IPv4 address that it holds.
const MAPPED_BITS: u8 = 96;

/// What limits are counted by. One IPv6 subscriber has a whole /64 to choose addresses from.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// Whether it is 127.0.0.1 or ::1. The rest of 127.0.0.0/8 counts as other machines, so that
/// those can be tried on one.
pub fn is_this_machine(address: IpAddr) -> bool {
    address.to_canonical() == Ipv4Addr::LOCALHOST || address == Ipv6Addr::LOCALHOST
}

/// One address or a CIDR range. However it was written, the same addresses compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AddressRange(IpNet);

impl AddressRange {
    pub const ALL_IPV4: Self = Self(IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::UNSPECIFIED, 0)));

    /// All the addresses that one subscriber can choose from.
    pub fn of_subscriber(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V6(wide) if !wide.is_loopback() => {
                Self(Ipv6Net::new_assert(wide, 64).trunc().into())
            }
            address => address.into(),
        }
    }

    pub fn contains(self, address: IpAddr) -> bool {
        self.0.contains(&address.to_canonical())
    }

    pub fn first(self) -> IpAddr {
        self.0.network()
    }

    /// Itself, and each range that holds it.
    pub fn and_wider(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.0), IpNet::supernet).map(Self)
    }
}

impl From<IpAddr> for AddressRange {
    fn from(address: IpAddr) -> Self {
        Self(address.to_canonical().into())
    }
}

impl FromStr for AddressRange {
    type Err = String;

    /// A port is ignored, so that an address can be copied from the log.
    fn from_str(typed: &str) -> Result<Self, String> {
        let (address, bits) = typed.split_once('/').map_or((typed, None), |(a, b)| (a, Some(b)));
        let read = || {
            let HostName::Ip(ip) = address.parse::<Endpoint>().ok()?.host? else { return None };
            let Some(bits) = bits else { return Some(ip.into()) };
            let is_mapped = ip.is_ipv4() && address.matches(':').count() > 1;
            let in_front = if is_mapped { MAPPED_BITS } else { 0 };
            let bits = bits.trim().parse::<u8>().ok()?.checked_sub(in_front)?;
            Some(Self(IpNet::new(ip, bits).ok()?.trunc()))
        };
        read().ok_or_else(|| {
            format!(
                "{typed:?} is no IP address such as 192.0.2.7, and no range such as 192.0.2.0/24"
            )
        })
    }
}

impl fmt::Display for AddressRange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.prefix_len() == self.0.max_prefix_len() {
            self.first().fmt(out)
        } else {
            self.0.fmt(out)
        }
    }
}

impl TryFrom<String> for AddressRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<AddressRange> for String {
    fn from(range: AddressRange) -> Self {
        range.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_ipv6_subscriber_has_a_range() {
        for (address, range) in
            [("2001:db8::9", "2001:db8::/64"), ("::ffff:192.0.2.7", "192.0.2.7"), ("::1", "::1")]
        {
            assert_eq!(AddressRange::of_subscriber(address.parse().unwrap()).to_string(), range);
        }
    }

    #[test]
    fn a_range_has_one_spelling() {
        for (typed, meant) in [
            (" 192.0.2.7:50123", "192.0.2.7"),
            ("[::ffff:192.0.2.7]:5", "192.0.2.7"),
            ("192.0.2.7/32", "192.0.2.7"),
            ("192.0.2.7/24", "192.0.2.0/24"),
            ("::ffff:192.0.2.7/120", "192.0.2.0/24"),
            ("2001:DB8:0:0::9/64", "2001:db8::/64"),
        ] {
            assert_eq!(typed.parse::<AddressRange>().unwrap().to_string(), meant);
        }
        for typed in ["", "7777", "Wren", "192.0.2.*", "192.0.2.0/33", "192.0.2.0/", "010.0.0.1"] {
            assert!(typed.parse::<AddressRange>().is_err(), "{typed}");
        }
    }
}
