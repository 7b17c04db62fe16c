//! Adds and lifts bans and mutes.

use std::net::IpAddr;
use std::time::Duration;

use super::{Event, Server};
use crate::base::AddressRange;
use crate::connection::{
    DisconnectReason, LapsedRestriction, Restriction, RestrictionKind, Restrictions,
};
use crate::matches::{Match, SeatRef};
use crate::mirror::CommandError;

const MAX_BANS: usize = 10_000;
const MAX_MUTES: usize = 1000;
/// The server looks at the clock each second, so an end that it notices later than this may be a
/// wrong clock's doing.
const MAX_SECONDS_OVERDUE: i64 = 5;
/// How long the host has to put such a clock right.
const LAPSED_KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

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
        state.lapsed.retain(|old| old.kind != kind || !old.restriction.is_on_same_player(&new));
        list.insert(new);
        self.events.push(Event::RestrictionsChanged);
        if kind == RestrictionKind::Ban { self.expel_range(address) } else { Ok(()) }
    }

    pub(super) fn replay_ban(&mut self, address: IpAddr) -> Result<(), CommandError> {
        self.replayed_bans.push(address.into());
        self.restrict(RestrictionKind::Ban, Restriction::of(address.into()))
    }

    pub(super) fn replay_mute(&mut self, address: IpAddr, name: &str) -> Result<(), CommandError> {
        self.replayed_mutes.push(address.into());
        let mute = Restriction { name: Some(name.into()), ..Restriction::of(address.into()) };
        self.restrict(RestrictionKind::Mute, mute)
    }

    pub(super) fn lift_replayed_bans(&mut self) {
        for address in std::mem::take(&mut self.replayed_bans) {
            // It fails only if the same one was met twice.
            let _ = self.lift(RestrictionKind::Ban, address, None);
        }
    }

    pub(super) fn lift_replayed_mutes(&mut self) {
        for address in std::mem::take(&mut self.replayed_mutes) {
            let _ = self.lift(RestrictionKind::Mute, address, None);
        }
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

    /// `now` is in seconds since 1970.
    pub(super) fn expire(&mut self, now: i64) {
        let is_over = |restriction: &Restriction| restriction.until.is_some_and(|end| end <= now);
        self.review_lapsed(is_over);
        let state = &mut self.context.state;
        for (kind, list) in
            [(RestrictionKind::Ban, &mut state.bans), (RestrictionKind::Mute, &mut state.mutes)]
        {
            let ended: Vec<_> = list.iter().filter(|listed| is_over(listed)).cloned().collect();
            for restriction in ended {
                let address = restriction.address;
                list.remove(address, is_over);
                self.events.extend([Event::Expired { kind, address }, Event::RestrictionsChanged]);
                let is_overdue = restriction.until < Some(now.saturating_sub(MAX_SECONDS_OVERDUE));
                if is_overdue && state.lapsed.len() < MAX_BANS + MAX_MUTES {
                    state.lapsed.push(LapsedRestriction {
                        kind,
                        restriction,
                        since: self.context.now,
                    });
                }
            }
        }
    }

    /// Puts those in force again that are not over after all, and forgets the oldest.
    fn review_lapsed(&mut self, is_over: impl Fn(&Restriction) -> bool) {
        let now = self.context.now;
        let is_settled = |lapsed: &mut LapsedRestriction| {
            !is_over(&lapsed.restriction) || now.since(lapsed.since) > LAPSED_KEPT_FOR
        };
        let settled: Vec<_> = self.context.state.lapsed.extract_if(.., is_settled).collect();
        for LapsedRestriction { kind, restriction, .. } in settled {
            self.events.push(Event::RestrictionsChanged);
            if !is_over(&restriction) {
                // It is refused only if the list has filled up meanwhile.
                let _ = self.restrict(kind, restriction);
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
