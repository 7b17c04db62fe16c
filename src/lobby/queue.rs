//! Makes matches from the parties that are ready.

use std::time::Duration;

use super::catalog::Offer;
use super::member::MemberSeat;
use super::party::{Opponents, PartyId, PartyState, even_count};
use super::state::Lobby;
use super::teams::{full_teams, partial_teams};
use crate::base::Moment;
use crate::matches::{Claim, Guest, Private};
use crate::server::SeatPlan;
use crate::settings::config::{GroupId, Reservation, SessionKey, TeamId};

/// Between two members' lines, so that their games do not all arrive in the same moment.
const LINE_GAP: Duration = Duration::from_millis(500);
/// Each takes the game's thread a moment to open.
const MAX_MATCHES_A_STEP: usize = 8;

/// Parties that are to share a match.
struct Lineup {
    offer: usize,
    /// With each one's team. Without one, its members are dealt over the teams.
    parties: Vec<(PartyId, Option<usize>)>,
    players: usize,
}

impl Lobby {
    pub(super) fn make_matches(&mut self, now: Moment) -> Vec<SeatPlan> {
        let mut queue: Vec<_> =
            self.parties.iter().filter_map(|(id, it)| Some((it.queued_since()?, *id))).collect();
        queue.sort_unstable();
        let mut queue: Vec<_> = queue.into_iter().map(|(_, id)| id).collect();
        // A reload or a leaver can take away what a party was ready for.
        queue.retain(|&id| {
            let Err(reason) = self.check_playable(&self.parties[&id]) else { return true };
            self.call_off(id, format!("The party cannot play: {reason}."));
            self.leave_queue_unless_ready(id);
            false
        });
        let mut plans = Vec::new();
        while plans.len() < MAX_MATCHES_A_STEP
            && let Some(lineup) = self.full_lineup(&queue).or_else(|| self.due_lineup(&queue, now))
        {
            queue.retain(|id| lineup.parties.iter().all(|(other, _)| other != id));
            plans.push(self.start(lineup, now));
        }
        plans
    }

    fn offers_in_turn(&self) -> impl Iterator<Item = (usize, &Offer)> {
        let offers = &self.catalog.offers;
        offers.iter().enumerate().cycle().skip(self.next_offer % offers.len()).take(offers.len())
    }

    /// Those that would play others there.
    fn waiting_for(&self, offer: &Offer, queue: &[PartyId]) -> Vec<PartyId> {
        let waits = |id: &&PartyId| {
            let party = &self.parties[id];
            party.record.choice.opponents == Opponents::Queue && party.check(offer, false).is_ok()
        };
        queue.iter().filter(waits).copied().collect()
    }

    fn sizes(&self, parties: &[PartyId]) -> Vec<usize> {
        parties.iter().map(|id| self.parties[id].size()).collect()
    }

    fn full_lineup(&self, queue: &[PartyId]) -> Option<Lineup> {
        self.offers_in_turn().find_map(|(position, offer)| {
            let waiting = self.waiting_for(offer, queue);
            let teams = full_teams(&self.sizes(&waiting), offer.teams, offer.team_size)?;
            Some(Lineup::of(position, offer, &waiting, teams))
        })
    }

    /// For the first party that wants no others, or has waited for them long enough.
    fn due_lineup(&self, queue: &[PartyId], now: Moment) -> Option<Lineup> {
        let config = &self.catalog.settings.config.lobby;
        let (id, party) = queue.iter().map(|id| (*id, &self.parties[id])).find(|(_, party)| {
            let has_waited =
                party.queued_since().is_some_and(|since| now >= since + config.bot_seconds);
            party.record.choice.opponents != Opponents::Queue || (config.bots && has_waited)
        })?;
        let (position, offer) =
            self.offers_in_turn().find(|(_, it)| party.check(it, config.bots).is_ok())?;
        Some(match party.record.choice.opponents {
            Opponents::Party => Lineup {
                offer: position,
                parties: vec![(id, None)],
                players: even_count(party.size(), offer),
            },
            Opponents::Bots => Lineup::of(position, offer, &[id], vec![(0, 0)]),
            Opponents::Queue => {
                let waiting = self.waiting_for(offer, queue);
                Lineup::of(
                    position,
                    offer,
                    &waiting,
                    partial_teams(&self.sizes(&waiting), offer.teams, offer.team_size),
                )
            }
        })
    }

    fn start(&mut self, Lineup { offer, parties, players }: Lineup, now: Moment) -> SeatPlan {
        let (catalog, mut guests) = (self.catalog.clone(), Vec::new());
        let (config, position, offer) = (&catalog.settings.config, offer, &catalog.offers[offer]);
        for (id, team) in parties {
            for (turn, member) in self.parties[&id].record.members.iter().enumerate() {
                let Some(member) = self.members.get_mut(member) else { continue };
                (member.is_ready, member.seat) =
                    (false, MemberSeat::Requested { line_at: now + LINE_GAP * turn as u32 });
                let reservation = Reservation {
                    avatar_id: Some(member.profile.avatar),
                    name: Some(member.profile.character.clone()),
                    team: (offer.teams > 1)
                        .then(|| TeamId(team.unwrap_or(turn % offer.teams) as u8)),
                    group: team.map(|_| GroupId(id.0 as i32)),
                    spawn_point: None,
                    session_key: Some(SessionKey::new((self.new_secret)())),
                };
                guests.push(Guest { reservation, claim: Claim::Reserved });
            }
            self.parties
                .entry(id)
                .and_modify(|it| it.state = PartyState::Starting { since: now, taken: players });
        }
        self.next_offer = position + 1;
        let private = Private {
            fill_to: if config.lobby.bots { players } else { 0 },
            is_played_once: !config.lobby.rematches && config.rounds_per_map == 0,
        };
        SeatPlan { guests, placement: offer.placement.clone(), private: Some(private) }
    }
}

impl Lineup {
    fn of(position: usize, offer: &Offer, waiting: &[PartyId], teams: Vec<(usize, usize)>) -> Self {
        let parties = teams.into_iter().map(|(party, team)| (waiting[party], Some(team)));
        Self { offer: position, parties: parties.collect(), players: offer.players() }
    }
}
