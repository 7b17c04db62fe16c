//! The things that an ability, an item, a pickup or a script can do to a fighter.

use std::time::Duration;

use crate::base::Seconds;
use crate::settings::combat::Effects;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Heal { amount: u32 },
    Damage { amount: u32 },
    Energy { amount: i32 },
    Knockback { distance: f32 },
    Dispel { count: u8 },
    Cleanse { count: u8 },
    Status(Status),
}

/// An effect that stays on a fighter for a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    pub kind: StatusKind,
    /// Of one stack.
    pub strength: f32,
    pub lasts: Duration,
    pub max_stacks: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusKind {
    Shield,
    Slow,
    Stun,
    Root,
    Silence,
    DamageOverTime,
    HealOverTime,
    Haste,
    Power,
    Armour,
    MaxHealth,
    EnergyRate,
}

impl StatusKind {
    pub const COUNT: usize = Self::EnergyRate as usize + 1;

    /// Its key among the effects of `combat.ron`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Shield => "shield",
            Self::Slow => "slow",
            Self::Stun => "stun",
            Self::Root => "root",
            Self::Silence => "silence",
            Self::DamageOverTime => "damage_a_second",
            Self::HealOverTime => "heal_a_second",
            Self::Haste => "haste",
            Self::Power => "power",
            Self::Armour => "armour",
            Self::MaxHealth => "max_health",
            Self::EnergyRate => "energy_a_second",
        }
    }

    pub fn is_over_time(self) -> bool {
        matches!(self, Self::DamageOverTime | Self::HealOverTime)
    }

    /// Whether only the strongest of several counts. Those of the other kinds add up.
    pub(super) fn is_exclusive(self) -> bool {
        matches!(self, Self::Shield | Self::Slow | Self::Stun | Self::Root | Self::Silence)
    }
}

impl Status {
    pub fn is_harmful(self) -> bool {
        use StatusKind::*;
        match self.kind {
            Shield | HealOverTime | Haste => false,
            Slow | Stun | Root | Silence | DamageOverTime => true,
            Power | Armour | MaxHealth | EnergyRate => self.strength < 0.0,
        }
    }
}

impl Effect {
    /// The effects whose number is not zero.
    pub fn list(numbers: &Effects) -> Vec<Self> {
        use StatusKind::*;
        let &Effects {
            damage,
            heal,
            energy,
            knockback,
            dispel,
            cleanse,
            stun,
            root,
            silence,
            seconds,
            stacks,
            shield,
            slow,
            damage_a_second,
            heal_a_second,
            haste,
            power,
            armour,
            max_health,
            energy_a_second,
        } = numbers;
        let status = |kind, strength: f32, Seconds(lasts), max_stacks| {
            let status = Status { kind, strength, lasts, max_stacks };
            (strength != 0.0 && !lasts.is_zero()).then_some(Self::Status(status))
        };
        let lasting = |kind, strength| status(kind, strength, seconds, stacks.max(1));
        let all = [
            (heal > 0).then_some(Self::Heal { amount: heal }),
            (damage > 0).then_some(Self::Damage { amount: damage }),
            (energy != 0).then_some(Self::Energy { amount: energy }),
            (knockback > 0.0).then_some(Self::Knockback { distance: knockback }),
            (dispel > 0).then_some(Self::Dispel { count: dispel }),
            (cleanse > 0).then_some(Self::Cleanse { count: cleanse }),
            status(Stun, 1.0, stun, 1),
            status(Root, 1.0, root, 1),
            status(Silence, 1.0, silence, 1),
            lasting(Shield, shield as f32),
            lasting(Slow, slow),
            lasting(DamageOverTime, damage_a_second as f32),
            lasting(HealOverTime, heal_a_second as f32),
            lasting(Haste, haste),
            lasting(Power, power),
            lasting(Armour, armour),
            lasting(MaxHealth, max_health as f32),
            lasting(EnergyRate, energy_a_second),
        ];
        all.into_iter().flatten().collect()
    }

    pub fn is_harmful(self) -> bool {
        match self {
            Self::Heal { .. } | Self::Cleanse { .. } => false,
            Self::Damage { .. } | Self::Knockback { .. } | Self::Dispel { .. } => true,
            Self::Energy { amount } => amount < 0,
            Self::Status(status) => status.is_harmful(),
        }
    }
}
