//! What a member can ask of the lobby.

use super::member::{MemberId, MemberSeat};
use super::party::{Choice, MAX_PARTY, Party, PartyId, PartyState};
use super::state::Lobby;
use crate::base::NameKey;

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
    ) -> Result<(), LobbyError> {
        let id = *self.party_of.get(&member).ok_or(NotFound("you are not in the lobby"))?;
        let party = &self.parties[&id];
        let (is_leader, has_seat) = (party.is_led_by(member), self.has_seat(member));
        match request {
            PartyRequest::MakeLink => {
                let code = party.record.code.clone().unwrap_or_else(&mut self.new_secret);
                self.change_record(id, |record| record.code = Some(code));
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
                let is_hosted = |id: &String| self.catalog.offers.iter().any(|it| it.id == *id);
                require(
                    choice.arena.as_ref().is_none_or(is_hosted),
                    NotFound("that map and mode is not hosted here"),
                )?;
                self.change_record(id, |record| record.choice = choice);
                self.for_members(id, |it| it.is_ready = false);
            }
            PartyRequest::SetReady(is_ready) => self.set_ready(member, id, is_ready)?,
            PartyRequest::LeaveMatch { with_party } => {
                require(is_leader || !with_party, NotLeader)?;
                require(has_seat || with_party, NO_SEAT)?;
                self.for_members(id, |it| {
                    if with_party || it.profile.id == member {
                        it.leave_seat();
                    }
                });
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
        let found = self.parties.iter().find(|(_, it)| it.record.code.as_deref() == Some(code));
        let (&id, party) =
            found.ok_or(NotFound("that party's link does not work any more; ask for a new one"))?;
        if id != from {
            require(!self.has_seat(member), HAS_SEAT)?;
            require(party.size() < MAX_PARTY, Conflict("that party is full"))?;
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
        self.enter_new_party(other.profile.id);
        self.change_record(id, |record| record.code = None);
        Ok(())
    }

    fn set_ready(
        &mut self,
        member: MemberId,
        id: PartyId,
        is_ready: bool,
    ) -> Result<(), LobbyError> {
        if is_ready {
            let party = &self.parties[&id];
            require(
                matches!(party.state, PartyState::NoServer { .. }),
                Conflict("the party is in a match"),
            )?;
            self.check_playable(party).map_err(Conflict)?;
            self.parties.entry(id).and_modify(|it| it.notice = None);
        }
        self.members.entry(member).and_modify(|it| it.is_ready = is_ready);
        Ok(())
    }

    /// Fails with the reason why it can play nowhere.
    pub(super) fn check_playable(&self, party: &Party) -> Result<(), &'static str> {
        let (offers, has_bots) = (&self.catalog.offers, self.catalog.settings.config.lobby.bots);
        let wanted = offers.iter().find(|it| Some(&it.id) == party.record.choice.arena.as_ref());
        match wanted.or(offers.first()) {
            Some(offer) if offers.iter().all(|it| party.check(it, has_bots).is_err()) => {
                party.check(offer, has_bots)
            }
            _ => Ok(()),
        }
    }

    /// At once, so that the reply to a request does not show a wait that is over.
    pub(super) fn leave_queue_unless_ready(&mut self, id: PartyId) {
        let is_out = |it: &Party| {
            it.queued_since().is_some() && self.members_of(it).iter().any(|it| !it.is_ready)
        };
        if self.parties.get(&id).is_some_and(is_out) {
            self.parties.entry(id).and_modify(|it| it.state = PartyState::IDLE);
        }
    }
}
