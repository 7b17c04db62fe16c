//! The numbers of a fighter that a profile or an adapter can have copied to a property.

use serde::{Deserialize, Serialize};

use super::combat::Element;
use crate::base::text::did_you_mean;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stat {
    Health,
    MaxHealth,
    Shield,
    Pace,
    Speed,
    IsAlive,
    IsStunned,
    IsCasting,
    Side,
    Team,
    Score,
    Kills,
    Deaths,
    FireCharges,
    WaterCharges,
    AirCharges,
    NatureCharges,
    Energy,
    MaxEnergy,
    IsRooted,
    IsSilenced,
}

impl Stat {
    /// In the order of the variants, each with the word that scripts use.
    pub const ALL: [(Self, &str); 21] = [
        (Self::Health, "health"),
        (Self::MaxHealth, "max_health"),
        (Self::Shield, "shield"),
        (Self::Pace, "pace"),
        (Self::Speed, "speed"),
        (Self::IsAlive, "is_alive"),
        (Self::IsStunned, "is_stunned"),
        (Self::IsCasting, "is_casting"),
        (Self::Side, "side"),
        (Self::Team, "team"),
        (Self::Score, "score"),
        (Self::Kills, "kills"),
        (Self::Deaths, "deaths"),
        (Self::FireCharges, "charges.fire"),
        (Self::WaterCharges, "charges.water"),
        (Self::AirCharges, "charges.air"),
        (Self::NatureCharges, "charges.nature"),
        (Self::Energy, "energy"),
        (Self::MaxEnergy, "max_energy"),
        (Self::IsRooted, "is_rooted"),
        (Self::IsSilenced, "is_silenced"),
    ];

    pub fn word(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// The element whose charges it counts.
    pub fn element(self) -> Option<Element> {
        match self {
            Self::FireCharges => Some(Element::Fire),
            Self::WaterCharges => Some(Element::Water),
            Self::AirCharges => Some(Element::Air),
            Self::NatureCharges => Some(Element::Nature),
            _ => None,
        }
    }

    pub fn from_word(wanted: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|(_, word)| *word == wanted);
        found.map(|(stat, _)| stat).ok_or_else(|| {
            let hint = did_you_mean(wanted, Self::ALL.map(|(_, word)| word));
            format!("there is no stat {wanted}{hint}")
        })
    }
}

/// One bit for each stat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StatSet(u32);

impl StatSet {
    pub fn insert(&mut self, stat: Stat) {
        self.0 |= 1 << stat as u32;
    }

    #[inline]
    pub fn contains(self, stat: Stat) -> bool {
        self.0 & 1 << stat as u32 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}
