//! Adds and lifts bans and mutes.

use super::{Event, Server};
use crate::base::AddressRange;
use crate::connection::{DisconnectReason, Restriction, RestrictionKind, Restrictions};
use crate::matches::{CommandError, Match, SeatRef};

const MAX_BANS: usize = 10_000;
const MAX_MUTES: usize = 1000;

impl Server {
    pub(super) fn restrict(
        &mut self,
        kind: RestrictionKind,
        new: Restriction,
    ) -> Result<(), CommandError> {
        let (state, address) = (&mut self.context.state, new.address);
        let (list, most, name) = match kind {
            RestrictionKind::Ban => (&mut state.bans, MAX_BANS, "bans"),
            RestrictionKind::Mute => (&mut state.mutes, MAX_MUTES, "mutes"),
        };
        if list.iter().count() >= most {
            return Err(CommandError::Conflict(format!("the list of {name} is full, at {most}")));
        }
        list.insert(new);
        self.events.push(Event::RestrictionsChanged);
        if kind == RestrictionKind::Ban { self.expel_range(address) } else { Ok(()) }
    }

    /// The seats that are kept for its addresses go too.
    fn expel_range(&mut self, range: AddressRange) -> Result<(), CommandError> {
        let of_match = |the_match: &Match| {
            let seats = the_match.seats().filter_map(|seat| {
                let address = seat.address.filter(|&it| range.contains(it))?;
                Some((address, SeatRef { in_match: the_match.id, seat: seat.id }))
            });
            seats.collect::<Vec<_>>()
        };
        let mut seats: Vec<_> = self.matchmaker.matches().flat_map(of_match).collect();
        // The order of a replay, which bans one address at a time.
        seats.sort_by_key(|(address, _)| *address);
        for (address, seat_ref) in seats {
            self.events.push(Event::SeatBanned { in_match: seat_ref.in_match, address });
            self.expel(seat_ref, DisconnectReason::Banned)?;
        }
        for connection in self.routes.all_unseated_mut().filter(|it| range.contains(it.peer.ip())) {
            connection.close(DisconnectReason::Banned, &mut self.context);
        }
        Ok(())
    }

    pub(super) fn lift(
        &mut self,
        kind: RestrictionKind,
        address: AddressRange,
        name: Option<&str>,
    ) -> Result<(), CommandError> {
        let (list, state) = match kind {
            RestrictionKind::Ban => (&mut self.context.state.bans, "banned"),
            RestrictionKind::Mute => (&mut self.context.state.mutes, "muted"),
        };
        let is_removed = match name {
            Some(name) => list.remove_named(address, Some(name).filter(|it| !it.is_empty())),
            None => list.remove(address, |_| true),
        };
        if !is_removed {
            return Err(not_listed(list, address, state));
        }
        self.events.push(Event::RestrictionsChanged);
        Ok(())
    }

    pub(super) fn expire(&mut self, now: i64) {
        let is_over = |it: &Restriction| it.until.is_some_and(|until| until <= now);
        let state = &mut self.context.state;
        for (kind, list) in
            [(RestrictionKind::Ban, &mut state.bans), (RestrictionKind::Mute, &mut state.mutes)]
        {
            let ended: Vec<_> = list.iter().filter(|it| is_over(it)).map(|it| it.address).collect();
            for address in ended {
                list.remove(address, is_over);
                self.events.extend([Event::Expired { kind, address }, Event::RestrictionsChanged]);
            }
        }
    }
}

fn not_listed(list: &Restrictions, address: AddressRange, state: &str) -> CommandError {
    if list.addresses().any(|it| *it == address) {
        return CommandError::NotFound(format!("{address} is {state}, but not under that name"));
    }
    CommandError::NotFound(
        match list
            .on(address.first())
            .find(|it| address.and_wider().skip(1).any(|wider| wider == it.address))
        {
            Some(wider) => format!("{address} is {state} only as a part of {}", wider.address),
            None => format!("{address} is not {state}"),
        },
    )
}
