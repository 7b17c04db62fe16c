//! What a member can ask of the lobby.

use super::member::{Member, MemberId, MemberSeat};
use super::party::{Choice, MAX_PARTY, Opponents, Party, PartyId, PartyState, Unplayable};
use super::state::Lobby;
use crate::base::{Moment, NameKey, SecretHash};

/// `docs/lobby-api.md` has a route for each.
#[derive(Clone, Debug, PartialEq)]
pub enum PartyRequest {
    MakeLink,
    Join { code: String },
    Leave,
    Remove { name: String },
    Choose(Choice),
    SetReady(bool),
    LeaveMatch { with_party: bool },
    Rejoin,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LobbyError {
    #[error("only the party's leader can do that")]
    NotLeader,
    #[error("{0}")]
    NotFound(&'static str),
    #[error("{0}")]
    Conflict(&'static str),
    #[error("that party is full, with {MAX_PARTY} members")]
    PartyFull,
    #[error(transparent)]
    Unplayable(#[from] Unplayable),
    #[error("you left a match at its start, so you can queue for other players again in {0} s")]
    HeldBack(u64),
}

use LobbyError::{Conflict, NotFound, NotLeader};

const HAS_SEAT: LobbyError = Conflict("you have a seat; leave the match first");
const NO_SEAT: LobbyError = Conflict("you have no seat");

fn require(holds: bool, otherwise: LobbyError) -> Result<(), LobbyError> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Lobby {
    /// A request that fails has changed nothing.
    pub fn handle_request(
        &mut self,
        member: MemberId,
        request: PartyRequest,
        now: Moment,
    ) -> Result<(), LobbyError> {
        let id = *self.party_of.get(&member).ok_or(NotFound("you are not in the lobby"))?;
        let party = &self.parties[&id];
        let (is_leader, has_seat) = (party.is_led_by(member), self.has_seat(member));
        match request {
            PartyRequest::MakeLink => {
                let code = party.code.clone().unwrap_or_else(&mut self.new_secret);
                self.set_code(id, Some(code));
            }
            PartyRequest::Join { code } => self.join(member, id, &code)?,
            PartyRequest::Leave => {
                require(!has_seat, HAS_SEAT)?;
                self.enter_new_party(member);
            }
            PartyRequest::Remove { name } => {
                require(is_leader, NotLeader)?;
                self.remove(id, &name)?;
            }
            PartyRequest::Choose(choice) => {
                require(is_leader, NotLeader)?;
                require(
                    self.catalog.offers.iter().any(|offer| choice.takes(offer)),
                    NotFound("that map and mode is not hosted here"),
                )?;
                self.change_record(id, |record| record.choice = choice);
                self.for_members(id, |member| member.is_ready = false);
                self.parties.entry(id).and_modify(Party::forbid_requeue);
            }
            PartyRequest::SetReady(is_ready) => self.set_ready(member, id, is_ready, now)?,
            PartyRequest::LeaveMatch { with_party } => {
                require(is_leader || !with_party, NotLeader)?;
                require(has_seat || with_party, NO_SEAT)?;
                self.leave_match(member, id, with_party)?;
            }
            PartyRequest::Rejoin => match self.members.get_mut(&member).map(|it| &mut it.seat) {
                Some(MemberSeat::Held { launch, .. }) => *launch += 1,
                _ => return Err(NO_SEAT),
            },
        }
        self.leave_queue_unless_ready(id);
        Ok(())
    }

    fn join(&mut self, member: MemberId, from: PartyId, code: &str) -> Result<(), LobbyError> {
        let hash = Some(SecretHash::of(code));
        let found = self.parties.iter().find(|(_, party)| party.record.code_hash == hash);
        let (&id, party) =
            found.ok_or(NotFound("that party's link does not work any more; ask for a new one"))?;
        if id != from {
            require(!self.has_seat(member), HAS_SEAT)?;
            require(party.size() < MAX_PARTY, LobbyError::PartyFull)?;
            self.parties.entry(id).and_modify(Party::forbid_requeue);
            self.enter(member, id);
            self.leave_queue_unless_ready(id);
        }
        Ok(())
    }

    fn remove(&mut self, id: PartyId, name: &str) -> Result<(), LobbyError> {
        let (members, key) = (self.members_of(&self.parties[&id]), NameKey::of(name));
        let found = members.iter().skip(1).find(|it| NameKey::of(&it.profile.name) == key);
        let other = found.ok_or(NotFound("nobody else in the party has that name"))?;
        require(!other.has_seat(), Conflict("that member is in the match"))?;
        let removed = other.profile.id;
        let notice = format!("{} has removed you from the party.", members[0].profile.name);
        self.enter_new_party(removed);
        self.call_off(self.party_of[&removed], notice);
        self.set_code(id, None);
        Ok(())
    }

    /// In a fight, the leader takes out only their own side, as the others have a win coming. In a
    /// queued one the leader goes alone, as the loss would cost the others their ratings.
    fn leave_match(
        &mut self,
        leaver: MemberId,
        id: PartyId,
        with_party: bool,
    ) -> Result<(), LobbyError> {
        let own_side = self.members.get(&leaver).and_then(Member::held).map(|seat| seat.side);
        let goes_along = |member: &Member| {
            with_party
                && member.held().is_none_or(|seat| {
                    !seat.is_undecided || (Some(seat.side) == own_side && !seat.is_queued)
                })
        };
        let members = self.members_of(&self.parties[&id]);
        let is_anyone_going = self.has_seat(leaver)
            || members.iter().all(|member| !member.has_seat())
            || members.iter().any(|member| member.has_seat() && goes_along(member));
        require(is_anyone_going, Conflict("the others are in a fight that you have left"))?;
        self.for_members(id, |member| {
            let is_leaver = member.profile.id == leaver;
            if is_leaver || goes_along(member) {
                member.leave_seat(is_leaver);
            }
        });
        self.parties.entry(id).and_modify(Party::forbid_requeue);
        Ok(())
    }

    fn set_ready(
        &mut self,
        member: MemberId,
        id: PartyId,
        is_ready: bool,
        now: Moment,
    ) -> Result<(), LobbyError> {
        if is_ready {
            let party = &self.parties[&id];
            require(
                matches!(party.state, PartyState::NoServer { .. }),
                Conflict("the party is in a match"),
            )?;
            self.check_playable(party)?;
            if party.record.choice.opponents == Opponents::Queue
                && let Some(seconds) = self.members[&member].held_back_seconds(now)
            {
                return Err(LobbyError::HeldBack(seconds));
            }
            self.parties.entry(id).and_modify(|it| it.notice = None);
        }
        self.members.entry(member).and_modify(|it| it.is_ready = is_ready);
        Ok(())
    }

    /// Fails with the reason why it can play nowhere.
    pub(super) fn check_playable(&self, party: &Party) -> Result<(), Unplayable> {
        let has_bots = self.catalog.settings.config.lobby.bots;
        let wanted = self.catalog.offers.iter().filter(|offer| party.record.choice.takes(offer));
        if wanted.clone().any(|offer| party.check(offer, has_bots).is_ok()) {
            return Ok(());
        }
        let roomiest = wanted.max_by_key(|offer| offer.team_size);
        party.check(roomiest.ok_or(Unplayable::NotHosted)?, has_bots)
    }

    /// At once, so that the reply to a request does not show a wait that is over.
    pub(super) fn leave_queue_unless_ready(&mut self, id: PartyId) {
        let is_out =
            |it: &Party| it.place().is_some() && self.members_of(it).iter().any(|it| !it.is_ready);
        if self.parties.get(&id).is_some_and(is_out) {
            self.parties.entry(id).and_modify(|it| it.state = PartyState::IDLE);
        }
    }
}
