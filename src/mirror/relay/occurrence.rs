//! The events that can be relayed, in one shape.

use crate::base::text::list;
use crate::sim::{Death, EntityId, Fighter, Hit, Refusal, Sim, SimEvent, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelayedEvent {
    Used,
    Refused,
    CastStarted,
    CastFinished,
    Interrupted,
    Landed,
    Damaged,
    Healed,
    Died,
    Respawned,
}

impl RelayedEvent {
    const ALL: [(Self, &str); 10] = [
        (Self::Used, "used"),
        (Self::Refused, "refused"),
        (Self::CastStarted, "cast_started"),
        (Self::CastFinished, "cast_finished"),
        (Self::Interrupted, "interrupted"),
        (Self::Landed, "landed"),
        (Self::Damaged, "damaged"),
        (Self::Healed, "healed"),
        (Self::Died, "died"),
        (Self::Respawned, "respawned"),
    ];

    pub fn from_word(wanted: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|(_, word)| *word == wanted);
        found.map(|(event, _)| event).ok_or_else(|| {
            format!(
                "{wanted} cannot be relayed; these can: {}",
                list(Self::ALL.map(|(_, word)| word))
            )
        })
    }

    pub(super) fn is_of_a_hit(self) -> bool {
        matches!(self, Self::Damaged | Self::Healed | Self::Died)
    }

    pub(super) fn is_of_a_use(self) -> bool {
        !self.is_of_a_hit() && self != Self::Respawned
    }

    /// What scripts call the fighters of the event, by [`Role`].
    pub(super) fn roles(self) -> &'static [&'static str] {
        match self {
            Self::Respawned => &["fighter"],
            _ if self.is_of_a_hit() => &["source", "victim"],
            _ => &["fighter", "target"],
        }
    }

    pub(super) fn role(self, word: &str) -> Result<Role, String> {
        let unknown =
            || format!("the event has no {word}; its fighters are: {}", list(self.roles()));
        self.roles().iter().position(|role| *role == word).map(Role).ok_or_else(unknown)
    }
}

/// A position among an event's fighters: the one who acts, and the one who is acted on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Role(usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Occurrence {
    /// By [`Role`].
    fighters: [Option<EntityId>; 2],
    /// Of a hit, this has only the ability.
    pub made: Use,
    pub reason: Option<Refusal>,
    pub amount: u32,
    pub absorbed: u32,
}

impl Occurrence {
    #[inline]
    pub fn of(event: &SimEvent) -> Option<(RelayedEvent, Self)> {
        let of_use = |&made: &Use, reason: Option<&Refusal>| Self {
            fighters: [Some(made.fighter), made.target],
            made,
            reason: reason.cloned(),
            ..Self::default()
        };
        let of_hit = |&Hit { source, victim, ability, amount, absorbed }: &Hit| Self {
            fighters: [source, Some(victim)],
            made: Use { ability, ..Use::default() },
            reason: None,
            amount,
            absorbed,
        };
        Some(match event {
            SimEvent::Used(made) => (RelayedEvent::Used, of_use(made, None)),
            SimEvent::Refused(made, reason) => (RelayedEvent::Refused, of_use(made, Some(reason))),
            SimEvent::CastStarted(made) => (RelayedEvent::CastStarted, of_use(made, None)),
            SimEvent::CastFinished(made) => (RelayedEvent::CastFinished, of_use(made, None)),
            SimEvent::Interrupted(made, reason) => {
                (RelayedEvent::Interrupted, of_use(made, Some(reason)))
            }
            SimEvent::Landed(made) => (RelayedEvent::Landed, of_use(made, None)),
            SimEvent::Damaged(hit) => (RelayedEvent::Damaged, of_hit(hit)),
            SimEvent::Healed(hit) => (RelayedEvent::Healed, of_hit(hit)),
            SimEvent::Died(Death { blow, .. }) => (RelayedEvent::Died, of_hit(blow)),
            SimEvent::Respawned(id) => {
                (RelayedEvent::Respawned, Self { fighters: [Some(*id), None], ..Self::default() })
            }
            _ => return None,
        })
    }

    pub fn fighter<'a>(&self, role: Role, sim: &'a Sim) -> Option<&'a Fighter> {
        sim.fighters().get(self.fighters[role.0]?)
    }
}
