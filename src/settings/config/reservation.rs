//! What the matchmaker knows of a player before that player arrives.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::base::MAX_NAME_LETTERS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AvatarId(pub i32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TeamId(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct GroupId(pub i32);

/// Counted from 1 within a match, and never used twice there.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct SeatId(pub u32);

impl From<SeatId> for u32 {
    #[inline]
    fn from(id: SeatId) -> Self {
        id.0
    }
}

/// Never shown by `Debug`, and compared in constant time.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SessionKey(String);

impl SessionKey {
    const MAX_BYTES: usize = 64;

    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Whether it survives a command line and a URL.
    pub fn is_typable(&self) -> bool {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        (1..=Self::MAX_BYTES).contains(&self.0.len()) && self.0.bytes().all(plain)
    }

    /// Of one size for every key, so that a comparison does not give the length away.
    fn padded(&self) -> [u8; Self::MAX_BYTES + 1] {
        let mut padded = [0; Self::MAX_BYTES + 1];
        padded.iter_mut().zip(self.0.bytes()).for_each(|(slot, byte)| *slot = byte);
        padded[Self::MAX_BYTES] = self.0.len().min(u8::MAX.into()) as u8;
        padded
    }
}

impl PartialEq for SessionKey {
    fn eq(&self, other: &Self) -> bool {
        self.padded().ct_eq(&other.padded()).into()
    }
}

impl Eq for SessionKey {}

impl Hash for SessionKey {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.padded().hash(hasher);
    }
}

impl fmt::Debug for SessionKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("SessionKey(…)")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SpawnPoint {
    /// Counted from 0, in the order in which the spots are handed out.
    Position(usize),
    Named(String),
}

/// Fury calls it a dossier. Whatever is left out, the matchmaker chooses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reservation {
    pub avatar_id: Option<AvatarId>,
    pub name: Option<String>,
    pub team: Option<TeamId>,
    pub group: Option<GroupId>,
    pub spawn_point: Option<SpawnPoint>,
    pub session_key: Option<SessionKey>,
}

impl Reservation {
    /// The key at fault and the reason, if this cannot be a reservation.
    pub fn problem(&self) -> Option<(&'static str, String)> {
        let bad_name = |name: &String| {
            !(1..=MAX_NAME_LETTERS).contains(&name.chars().count())
                || name.chars().any(char::is_control)
        };
        if !self.session_key.as_ref().is_some_and(SessionKey::is_typable) {
            let most = SessionKey::MAX_BYTES;
            Some((
                "session_key",
                format!(
                    "a reservation needs a session_key of 1 to {most} letters, digits, - _ or ."
                ),
            ))
        } else if self.name.as_ref().is_some_and(bad_name) {
            Some((
                "name",
                format!("a name has 1 to {MAX_NAME_LETTERS} letters and no control characters"),
            ))
        } else {
            None
        }
    }
}

/// Two reservations that share what only one may have.
#[derive(Debug)]
pub struct Duplicate {
    pub key: &'static str,
    pub first: usize,
    pub second: usize,
}

pub fn find_duplicate(reservations: &[Reservation]) -> Option<Duplicate> {
    let (mut keys, mut avatars) = (HashMap::new(), HashMap::new());
    reservations.iter().enumerate().find_map(|(second, it)| {
        let by_key = it.session_key.as_ref().and_then(|key| keys.insert(key, second));
        let by_avatar = it.avatar_id.and_then(|id| avatars.insert(id, second));
        let (key, first) = Some("session_key").zip(by_key).or(Some("avatar_id").zip(by_avatar))?;
        Some(Duplicate { key, first, second })
    })
}
