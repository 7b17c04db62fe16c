//! Bans and mutes.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::{AddressRange, Moment, NameKey};
use crate::settings::config::AvatarId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RestrictionKind {
    Ban,
    Mute,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Restriction {
    pub address: AddressRange,
    /// A mute with a name holds only for that player. A ban holds for everyone at the address.
    pub name: Option<String>,
    /// A mute on a member's character holds for that character, under whatever name it plays.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub avatar_id: Option<AvatarId>,
    /// For the host's eyes only.
    pub reason: Option<String>,
    /// Seconds since 1970. The core has no such clock, so it is told when to lift one.
    pub until: Option<i64>,
}

impl Restriction {
    pub fn of(address: AddressRange) -> Self {
        Self { address, name: None, avatar_id: None, reason: None, until: None }
    }

    pub fn is_on_same_player(&self, other: &Self) -> bool {
        let is_same = match (self.avatar_id, other.avatar_id) {
            (Some(own), Some(others)) => own == others,
            _ => self.has_name(other.name.as_deref()),
        };
        self.address == other.address && is_same
    }

    pub fn has_name(&self, name: Option<&str>) -> bool {
        self.name.as_deref().map(NameKey::of) == name.map(NameKey::of)
    }

    /// Whether it is meant for this player, and not for all at an address.
    pub fn singles_out(&self, name: &str, avatar: Option<AvatarId>) -> bool {
        if self.avatar_id.is_some() { self.avatar_id == avatar } else { self.has_name(Some(name)) }
    }
}

/// One whose end the clock has jumped past. It is not in force, unless the clock is put back.
#[derive(Clone, Debug, PartialEq)]
pub struct LapsedRestriction {
    pub kind: RestrictionKind,
    pub restriction: Restriction,
    pub since: Moment,
}

/// Cheap to clone, as each status does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Restrictions(Arc<BTreeMap<AddressRange, Vec<Restriction>>>);

impl Restrictions {
    pub fn iter(&self) -> impl Iterator<Item = &Restriction> {
        self.0.values().flatten()
    }

    /// Each once.
    pub fn addresses(&self) -> impl ExactSizeIterator<Item = &AddressRange> {
        self.0.keys()
    }

    /// Those on the address itself, and on each range that holds it.
    pub fn on(&self, address: IpAddr) -> impl Iterator<Item = &Restriction> {
        let ranges = (!self.0.is_empty()).then(|| AddressRange::from(address).and_wider());
        ranges.into_iter().flatten().filter_map(|range| self.0.get(&range)).flatten()
    }

    pub fn has_address(&self, address: IpAddr) -> bool {
        self.on(address).next().is_some()
    }

    /// A name on all of IPv4 is meant for that player anywhere, and so holds over IPv6 too.
    pub fn has_player(&self, address: IpAddr, name: &str, avatar: Option<AvatarId>) -> bool {
        let mut anywhere = self.0.get(&AddressRange::ALL_IPV4).into_iter().flatten();
        self.on(address).any(|listed| listed.name.is_none() || listed.singles_out(name, avatar))
            || anywhere.any(|listed| listed.singles_out(name, avatar))
    }

    /// Replaces one that is on the same player.
    pub fn insert(&mut self, new: Restriction) {
        let same_address = Arc::make_mut(&mut self.0).entry(new.address).or_default();
        same_address.retain(|old| !old.is_on_same_player(&new));
        same_address.push(new);
    }

    /// Returns false if there was none to remove.
    pub fn remove(&mut self, address: AddressRange, which: impl Fn(&Restriction) -> bool) -> bool {
        let all = Arc::make_mut(&mut self.0);
        let Some(same_address) = all.get_mut(&address) else { return false };
        let removed = same_address.extract_if(.., |it| which(it)).count();
        if same_address.is_empty() {
            all.remove(&address);
        }
        removed > 0
    }

    pub fn remove_named(&mut self, address: AddressRange, name: Option<&str>) -> bool {
        self.remove(address, |it| it.has_name(name))
    }
}

impl FromIterator<Restriction> for Restrictions {
    fn from_iter<T: IntoIterator<Item = Restriction>>(items: T) -> Self {
        let mut all = Self::default();
        items.into_iter().for_each(|it| all.insert(it));
        all
    }
}

impl Serialize for Restrictions {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_on_all_of_ipv4_holds_over_ipv6() {
        let everyone = Restriction::of(AddressRange::ALL_IPV4);
        let wren = Restriction { name: Some("Wren".into()), ..everyone.clone() };
        let mutes = Restrictions::from_iter([everyone, wren]);
        let address = "2001:db8::7".parse().unwrap();
        assert_eq!(
            ["Wren", "Pike"].map(|name| mutes.has_player(address, name, None)),
            [true, false]
        );
    }

    #[test]
    fn a_mute_on_a_character_goes_by_its_id_and_not_by_its_name() {
        let mutes = Restrictions::from_iter([Restriction {
            name: Some("Wren".into()),
            avatar_id: Some(AvatarId(7)),
            ..Restriction::of(AddressRange::ALL_IPV4)
        }]);
        let is_muted = |name, id| mutes.has_player([10, 0, 0, 1].into(), name, Some(AvatarId(id)));
        assert_eq!([is_muted("Pike", 7), is_muted("Wren", 8)], [true, false]);
    }
}
