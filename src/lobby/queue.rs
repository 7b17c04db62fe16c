//! Makes matches from the parties that are ready.

use std::time::Duration;

use super::catalog::Offer;
use super::member::MemberSeat;
use super::party::{Opponents, PartyId, PartyState, even_count};
use super::rating::Rating;
use super::state::Lobby;
use super::teams::{Strength, even_teams, full_teams, partial_teams};
use crate::base::Moment;
use crate::matches::{Claim, Guest, Private};
use crate::server::SeatPlan;
use crate::settings::config::{GroupId, Reservation, SessionKey, TeamId};

/// Between two members' lines, so that their games do not all arrive in the same moment.
const LINE_GAP: Duration = Duration::from_millis(500);
/// Each takes the game's thread a moment to open.
const MAX_MATCHES_PER_STEP: usize = 8;
/// How far, in points, a party looks above and below its own rating at first.
const FIRST_REACH: f64 = 150.0;
const REACH_PER_SECOND: f64 = 30.0;
/// Only so many from the front of the queue are each looked for opponents for.
const MAX_SEARCHES_PER_OFFER: usize = 16;

/// Parties that are to share a match.
struct Lineup {
    offer: usize,
    /// With each one's team. Without one, its members are dealt over the teams.
    parties: Vec<(PartyId, Option<usize>)>,
    players: usize,
}

impl Lobby {
    /// `room` is how many more matches the server can open.
    pub(super) fn make_matches(&mut self, room: usize, now: Moment) -> Vec<SeatPlan> {
        let mut queue: Vec<_> =
            self.parties.iter().filter_map(|(id, party)| Some((party.place()?, *id))).collect();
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
        while plans.len() < room.min(MAX_MATCHES_PER_STEP)
            && let Some(lineup) = self.next_lineup(&queue, now)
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

    /// The earlier party goes first, or a full server would never get round to those who want bots.
    fn next_lineup(&self, queue: &[PartyId], now: Moment) -> Option<Lineup> {
        let first_place = |lineup: &Lineup| {
            lineup.parties.iter().filter_map(|(id, _)| self.parties[id].place()).min()
        };
        let lineups = [self.full_lineup(queue, now), self.due_lineup(queue, now)];
        lineups.into_iter().flatten().min_by_key(first_place)
    }

    fn strength(&self, party: PartyId, offer: &Offer) -> Strength {
        let members = self.members_of(&self.parties[&party]);
        let ratings = members.iter().map(|member| member.profile.ratings.get(offer.mode_name()));
        let points = ratings.map(|rating| rating.copied().unwrap_or_default()).map(Rating::points);
        Strength { size: members.len(), points: points.sum() }
    }

    /// Full teams of people, from those whose ratings are within the reach of one who waits.
    fn full_lineup(&self, queue: &[PartyId], now: Moment) -> Option<Lineup> {
        self.offers_in_turn().find_map(|(position, offer)| {
            let waiting = self.waiting_for(offer, queue);
            full_teams(&self.sizes(&waiting), offer.teams, offer.team_size)?;
            let averages: Vec<_> =
                waiting.iter().map(|&id| self.strength(id, offer).average()).collect();
            let mut seekers = waiting.iter().zip(&averages).take(MAX_SEARCHES_PER_OFFER);
            seekers.find_map(|(seeker, own)| {
                let waited = self.parties[seeker].time_queued(now).unwrap_or_default();
                let reach = FIRST_REACH + REACH_PER_SECOND * waited.as_secs_f64();
                let near = waiting.iter().zip(&averages);
                let near = near.filter(|(_, other)| (*other - own).abs() <= reach);
                let near: Vec<_> = near.map(|(id, _)| *id).collect();
                self.fill_teams(position, &near)
            })
        })
    }

    fn fill_teams(&self, position: usize, waiting: &[PartyId]) -> Option<Lineup> {
        let offer = &self.catalog.offers[position];
        let placed = full_teams(&self.sizes(waiting), offer.teams, offer.team_size)?;
        let strengths: Vec<_> =
            placed.iter().map(|&(party, _)| self.strength(waiting[party], offer)).collect();
        let first_try = placed.iter().map(|&(_, team)| team).collect();
        let teams = even_teams(&strengths, first_try, offer.teams, offer.team_size);
        let placed = placed.iter().map(|&(party, _)| party).zip(teams).collect();
        Some(Lineup::of(position, offer, waiting, placed))
    }

    /// For the first party that wants no others, or has waited for them long enough.
    fn due_lineup(&self, queue: &[PartyId], now: Moment) -> Option<Lineup> {
        let config = &self.catalog.settings.config.lobby;
        let (id, party) = queue.iter().map(|id| (*id, &self.parties[id])).find(|(_, party)| {
            let has_waited = party.time_queued(now) >= Some(config.bot_seconds.0);
            party.record.choice.opponents != Opponents::Queue || (config.bots && has_waited)
        })?;
        let (position, offer) =
            self.offers_in_turn().find(|(_, offer)| party.check(offer, config.bots).is_ok())?;
        Some(match party.record.choice.opponents {
            Opponents::Party => Lineup {
                offer: position,
                parties: vec![(id, None)],
                players: even_count(party.size(), offer),
            },
            Opponents::Bots => Lineup::of(position, offer, &[id], vec![(0, 0)]),
            // People of any rating are better opponents than bots.
            Opponents::Queue => {
                self.fill_teams(position, &self.waiting_for(offer, queue)).unwrap_or_else(|| {
                    let waiting = self.waiting_for(offer, queue);
                    let placed = partial_teams(&self.sizes(&waiting), offer.teams, offer.team_size);
                    Lineup::of(position, offer, &waiting, placed)
                })
            }
        })
    }

    fn start(&mut self, Lineup { offer, parties, players }: Lineup, now: Moment) -> SeatPlan {
        let (catalog, mut guests) = (self.catalog.clone(), Vec::new());
        let (config, position, offer) = (&catalog.settings.config, offer, &catalog.offers[offer]);
        let is_queued = parties.len() > 1;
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
            let state =
                PartyState::Starting { since: now, taken: players, is_queued, can_requeue: true };
            self.set_state(id, state);
            self.parties.entry(id).and_modify(|party| party.notice = None);
        }
        self.next_offer = position + 1;
        let private = Private {
            fill_to: if config.lobby.bots { players } else { 0 },
            is_played_once: !config.lobby.rematches && config.rounds_per_map == 0,
            is_queued,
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
