//! Turns the simulation's events into the calls that adapters have declared for them.

use std::rc::Rc;
use std::sync::Arc;

use super::Notice;
use super::links::{Links, SeatActors, seat_of};
use super::outbox::{Outbox, OutgoingCall, encode};
use crate::base::text::{did_you_mean, list};
use crate::base::whole_units;
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::sim::{AbilityId, Death, EntityId, Fighter, Hit, Refusal, Sim, SimEvent, Use};
use crate::ue3::schema::{Class, Field, Handle};
use crate::ue3::wire::{Coding, Member, Name, Value};
use crate::world::{ActorId, Call, ValueError, World, WorldValue};

const MAX_RELAYS: usize = 64;
/// Of relayed calls in one tick, with a call to many counted once for each client.
const MAX_CALLS_PER_TICK: usize = 65_536;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelayedEvent {
    Used,
    Refused,
    Interrupted,
    Damaged,
    Healed,
    Died,
    Respawned,
}

impl RelayedEvent {
    const ALL: [(Self, &str); 7] = [
        (Self::Used, "used"),
        (Self::Refused, "refused"),
        (Self::Interrupted, "interrupted"),
        (Self::Damaged, "damaged"),
        (Self::Healed, "healed"),
        (Self::Died, "died"),
        (Self::Respawned, "respawned"),
    ];

    pub fn from_word(wanted: &str) -> Result<Self, String> {
        let known = || {
            format!(
                "{wanted} cannot be relayed; these can: {}",
                list(Self::ALL.map(|(_, word)| word))
            )
        };
        Self::ALL
            .into_iter()
            .find(|(_, word)| *word == wanted)
            .map(|(event, _)| event)
            .ok_or_else(known)
    }

    /// What scripts call the fighters of the event, by [`Role`].
    fn roles(self) -> &'static [&'static str] {
        match self {
            Self::Used | Self::Refused | Self::Interrupted => &["fighter", "target"],
            Self::Damaged | Self::Healed | Self::Died => &["source", "victim"],
            Self::Respawned => &["fighter"],
        }
    }

    fn role(self, word: &str) -> Result<Role, String> {
        let unknown =
            || format!("the event has no {word}; its fighters are: {}", list(self.roles()));
        self.roles().iter().position(|role| *role == word).map(Role).ok_or_else(unknown)
    }

    /// Its values that are not of a fighter.
    fn details(self) -> Vec<(&'static str, Argument)> {
        use Argument::*;
        let mut all = match self {
            Self::Used => vec![("slot", Slot), ("slot_index", SlotIndex)],
            Self::Refused | Self::Interrupted => {
                vec![("slot", Slot), ("slot_index", SlotIndex), ("reason", Reason)]
            }
            Self::Damaged | Self::Healed | Self::Died => {
                vec![("amount", Amount), ("absorbed", Absorbed)]
            }
            Self::Respawned => return Vec::new(),
        };
        all.extend([
            ("ability.id", AbilityNumber),
            ("ability.name", AbilityName),
            ("ability.cooldown", Cooldown),
            ("ability.cast_seconds", CastSeconds),
        ]);
        all
    }
}

/// A position among an event's fighters: the one who acts, and the one who is acted on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Role(usize);

/// Where an argument of a relayed call comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Fixed(WorldValue),
    Actor(Role, ActorKind),
    Stat(Role, Stat),
    Id(Role),
    Name(Role),
    Location(Role),
    Slot,
    SlotIndex,
    Reason,
    Amount,
    Absorbed,
    AbilityNumber,
    AbilityName,
    Cooldown,
    CastSeconds,
}

impl Argument {
    /// Reads a word such as `victim.pawn`, and checks that the parameter can carry it.
    pub fn parse(word: &str, event: RelayedEvent, parameter: &Member) -> Result<Self, String> {
        let details = event.details();
        let of_fighter =
            word.split_once('.').and_then(|(role, rest)| Some((event.role(role).ok()?, rest)));
        let argument = match (details.iter().find(|(known, _)| *known == word), of_fighter) {
            (Some((_, detail)), _) => detail.clone(),
            (None, Some((role, "pawn"))) => Self::Actor(role, ActorKind::Pawn),
            (None, Some((role, "info"))) => Self::Actor(role, ActorKind::PlayerInfo),
            (None, Some((role, "id"))) => Self::Id(role),
            (None, Some((role, "name"))) => Self::Name(role),
            (None, Some((role, "location"))) => Self::Location(role),
            (None, Some((role, stat))) => Self::Stat(role, Stat::from_word(stat)?),
            (None, None) => {
                let pawns: Vec<_> =
                    event.roles().iter().map(|role| format!("{role}.pawn")).collect();
                let known =
                    details.iter().map(|(known, _)| *known).chain(pawns.iter().map(String::as_str));
                return Err(format!(
                    "the event has no {word}{} (it has: {})",
                    did_you_mean(word, known.clone()),
                    list(known)
                ));
            }
        };
        let fits = match argument {
            Self::Actor(..) => matches!(parameter.coding, Coding::Object(_)),
            Self::Location(_) => parameter.coding == Coding::Vector,
            Self::Name(_) | Self::Reason | Self::AbilityName => {
                matches!(parameter.coding, Coding::Text | Coding::Name)
            }
            _ => parameter.coding.is_number(),
        };
        (fits && parameter.count == 1)
            .then_some(argument)
            .ok_or_else(|| format!("{parameter} cannot carry {word}"))
    }

    /// `None` where the event lacks it, as a hit may lack a source.
    fn value(
        &self,
        event: &Occurrence,
        coding: &Coding,
        links: &Links,
        sim: &Sim,
    ) -> Option<WorldValue> {
        let fighter = |role: &Role| event.fighter(*role, sim);
        let ability = || Some(&sim.rulebook.ability(event.ability?).numbers);
        let text = |text: &str| match coding {
            Coding::Name => Value::Name(Name::parse(text)),
            _ => Value::Text(text.into()),
        };
        Some(match self {
            Self::Fixed(value) => value.clone(),
            Self::Actor(role, kind) => Value::of_actor(links.actor_of(fighter(role)?, *kind)?),
            Self::Stat(role, stat) => Value::Double(fighter(role)?.stat(*stat)),
            Self::Id(role) => Value::Double(fighter(role)?.id.0.into()),
            Self::Name(role) => text(&fighter(role)?.name),
            Self::Location(role) => Value::Vector(whole_units(fighter(role)?.location())),
            Self::Slot => Value::Double(event.slot as f64),
            Self::SlotIndex => Value::Double(event.slot as f64 - 1.0),
            Self::Reason => text(event.reason?.word()),
            Self::Amount => Value::Double(event.amount.into()),
            Self::Absorbed => Value::Double(event.absorbed.into()),
            Self::AbilityNumber => Value::Int(ability()?.id as i32),
            Self::AbilityName => text(&ability()?.name),
            Self::Cooldown => Value::Double(ability()?.cooldown.into()),
            Self::CastSeconds => Value::Double(ability()?.cast_seconds.into()),
        })
    }
}

/// An adapter's word that an event makes a call.
#[derive(Debug)]
pub struct Relay {
    pub event: RelayedEvent,
    pub class: Arc<Class>,
    pub handle: Handle,
    pub arguments: Vec<Argument>,
    /// Whose actor of the class the call is made on. `None`: each receiver's own, or else one that nobody owns.
    on: Option<Role>,
    /// `None`: every client that sees the actor.
    to: Option<Role>,
}

impl Relay {
    /// It has no arguments yet.
    pub fn new(
        event: RelayedEvent,
        class: Arc<Class>,
        handle: Handle,
        on: Option<&str>,
        to: Option<&str>,
    ) -> Result<Self, String> {
        let on = on.map(|word| event.role(word)).transpose()?;
        let to = to.filter(|word| *word != "everyone").map(|word| event.role(word)).transpose()?;
        Ok(Self { event, class, handle, arguments: Vec::new(), on, to })
    }

    fn send(
        &self,
        event: &Occurrence,
        world: &World,
        links: &Links,
        sim: &Sim,
        outbox: &mut Outbox,
    ) -> Result<(), ValueError> {
        let seat_in = |role| links.seat(seat_of(event.fighter(role, sim)?)?);
        let everyone = self.to.is_none().then(|| links.seats()).into_iter().flatten();
        let mut receivers = everyone
            .chain(self.to.and_then(seat_in))
            .filter(|seat| seat.controller.is_some())
            .peekable();
        if receivers.peek().is_none() {
            return Ok(());
        }
        let is_of_class = |id: &ActorId| {
            world.get(*id).is_some_and(|actor| actor.class.descends_from(&self.class))
        };
        let own_actor = |seat: &SeatActors| seat.actors().find(is_of_class);
        let call_on = |actor| self.call(actor, event, links, sim);
        if let Some(role) = self.on {
            let follower = || links.follower(event.fighter(role, sim)?.id).filter(is_of_class);
            let Some(actor) = seat_in(role).map_or_else(follower, own_actor) else { return Ok(()) };
            return outbox.send(world, call_on(actor), receivers).map(drop);
        }
        // A class decides how wide a handle is, so actors of one class can share a call's bits.
        let mut encoded = None;
        let mut without_own = Vec::new();
        for seat in receivers {
            let Some((id, actor)) = own_actor(seat).and_then(|id| Some((id, world.get(id)?)))
            else {
                without_own.push(seat);
                continue;
            };
            let (call, delivery) =
                match encoded.take().filter(|(class, _)| Arc::ptr_eq(class, &actor.class)) {
                    Some((_, known)) => known,
                    None => encode(world, call_on(id))?,
                };
            if seat.sees(id, actor) {
                outbox.calls.push(OutgoingCall {
                    to: seat.viewer.seat,
                    actor: id,
                    call: Rc::clone(&call),
                    delivery,
                });
            }
            encoded = Some((actor.class.clone(), (call, delivery)));
        }
        let is_common = |id: &ActorId| {
            world.get(*id).is_some_and(|actor| actor.owner.is_none()) && is_of_class(id)
        };
        if !without_own.is_empty()
            && let Some(actor) = world.ids().find(is_common)
        {
            outbox.send(world, call_on(actor), without_own.into_iter())?;
        }
        Ok(())
    }

    fn call(&self, actor: ActorId, event: &Occurrence, links: &Links, sim: &Sim) -> Call {
        let parameters = self
            .class
            .function_at(self.handle)
            .into_iter()
            .flat_map(|function| &function.parameters);
        let values = self.arguments.iter().zip(parameters).map(|(argument, parameter)| {
            argument.value(event, &parameter.coding, links, sim).unwrap_or_default()
        });
        Call { actor, handle: self.handle, arguments: values.collect() }
    }
}

/// Any event that can be relayed, in one shape.
#[derive(Clone, Copy, Debug, Default)]
struct Occurrence {
    /// By [`Role`].
    fighters: [Option<EntityId>; 2],
    ability: Option<AbilityId>,
    slot: i64,
    reason: Option<Refusal>,
    amount: u32,
    absorbed: u32,
}

impl Occurrence {
    fn of(event: &SimEvent) -> Option<(RelayedEvent, Self)> {
        let of_use = |&Use { fighter, slot, ability, target }: &Use, reason| Self {
            fighters: [Some(fighter), target],
            ability,
            slot,
            reason,
            ..Self::default()
        };
        let of_hit = |&Hit { source, victim, ability, amount, absorbed }: &Hit| Self {
            fighters: [source, Some(victim)],
            ability,
            amount,
            absorbed,
            ..Self::default()
        };
        Some(match event {
            SimEvent::Used(made) => (RelayedEvent::Used, of_use(made, None)),
            SimEvent::Refused(made, reason) => (RelayedEvent::Refused, of_use(made, Some(*reason))),
            SimEvent::Interrupted(made, reason) => {
                (RelayedEvent::Interrupted, of_use(made, Some(*reason)))
            }
            SimEvent::Damaged(hit) => (RelayedEvent::Damaged, of_hit(hit)),
            SimEvent::Healed(hit) => (RelayedEvent::Healed, of_hit(hit)),
            SimEvent::Died(Death { blow, .. }) => (RelayedEvent::Died, of_hit(blow)),
            SimEvent::Respawned(id) => {
                (RelayedEvent::Respawned, Self { fighters: [Some(*id), None], ..Self::default() })
            }
            _ => return None,
        })
    }

    fn fighter<'a>(&self, role: Role, sim: &'a Sim) -> Option<&'a Fighter> {
        sim.fighters().get(self.fighters[role.0]?)
    }
}

#[derive(Debug, Default)]
pub(super) struct Relays {
    declared: Vec<Relay>,
    /// They wait for the end of the tick, by when scripts have spawned the actors that they name.
    waiting: Vec<(RelayedEvent, Occurrence)>,
}

impl Relays {
    pub fn add(&mut self, relay: Relay) -> Result<(), String> {
        if self.declared.len() >= MAX_RELAYS {
            return Err(format!("a match can have {MAX_RELAYS} relays"));
        }
        self.declared.push(relay);
        Ok(())
    }

    pub fn clear(&mut self) {
        self.declared.clear();
    }

    #[inline]
    pub fn note(&mut self, event: &SimEvent) {
        self.waiting.extend(Occurrence::of(event));
    }

    #[inline]
    pub fn send(&mut self, world: &World, links: &Links, sim: &Sim, outbox: &mut Outbox) {
        for (event, occurrence) in self.waiting.drain(..) {
            for relay in self.declared.iter().filter(|relay| relay.event == event) {
                if outbox.calls.len() < MAX_CALLS_PER_TICK
                    && let Err(error) = relay.send(&occurrence, world, links, sim, outbox)
                {
                    let function = relay.class.field(relay.handle).map_or("", Field::name).into();
                    outbox.notices.push(Notice::CallDropped { function, error });
                }
            }
        }
    }
}
