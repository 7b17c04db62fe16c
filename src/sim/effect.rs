//! The things that an ability, an item, a pickup or a script can do to a fighter.

use std::time::Duration;

use crate::settings::combat::Effects;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Heal { amount: u32 },
    HealOverTime { amount: u32, lasts: Duration },
    Shield { amount: u32, lasts: Duration },
    Damage { amount: u32 },
    DamageOverTime { amount: u32, lasts: Duration },
    Slow { share: f32, lasts: Duration },
    Stun { lasts: Duration },
    Knockback { distance: f32 },
}

impl Effect {
    /// The effects whose number is not zero.
    pub fn list(numbers: &Effects) -> Vec<Self> {
        let Effects {
            damage,
            heal,
            stun,
            knockback,
            seconds,
            shield,
            slow,
            damage_a_second,
            heal_a_second,
        } = *numbers;
        let lasts = seconds.0;
        let all = [
            (heal > 0).then_some(Self::Heal { amount: heal }),
            (heal_a_second > 0).then_some(Self::HealOverTime { amount: heal_a_second, lasts }),
            (shield > 0).then_some(Self::Shield { amount: shield, lasts }),
            (damage > 0).then_some(Self::Damage { amount: damage }),
            (damage_a_second > 0)
                .then_some(Self::DamageOverTime { amount: damage_a_second, lasts }),
            (slow > 0.0).then_some(Self::Slow { share: slow, lasts }),
            (!stun.0.is_zero()).then_some(Self::Stun { lasts: stun.0 }),
            (knockback > 0.0).then_some(Self::Knockback { distance: knockback }),
        ];
        all.into_iter().flatten().collect()
    }

    pub fn is_harmful(self) -> bool {
        match self {
            Self::Heal { .. } | Self::HealOverTime { .. } | Self::Shield { .. } => false,
            Self::Damage { .. }
            | Self::DamageOverTime { .. }
            | Self::Slow { .. }
            | Self::Stun { .. }
            | Self::Knockback { .. } => true,
        }
    }
}
