//! The lobby as one member sees it. `docs/lobby-api.md` explains each key.

use serde::Serialize;

use super::member::{Member, MemberId, MemberSeat};
use super::party::Choice;
use super::state::Lobby;
use crate::base::Moment;
use crate::matches::SeatRef;
use crate::settings::config::{AvatarId, SessionKey};
use crate::sim::Presence;

/// Where players reach the server.
#[derive(Clone, Debug)]
pub struct Addresses {
    /// What they type after `Fury.exe`.
    pub game: String,
    /// With no slash at its end.
    pub lobby: String,
    /// Of the certificate that the lobby has made for itself, if it uses one.
    pub fingerprint: Option<String>,
}

impl Addresses {
    pub fn sign_in_link(&self, secret: &str) -> String {
        format!("{}/#sign-in={secret}", self.lobby)
    }

    pub fn play_link(&self, secret: &str) -> String {
        // A shell that is given the link without quotes would stop at an `&`.
        let pin = self.fingerprint.as_ref().map(|fingerprint| format!(".{fingerprint}"));
        format!("{}/#play={secret}{}", self.lobby, pin.unwrap_or_default())
    }
}

#[derive(Debug, Serialize)]
pub struct MemberView {
    pub name: String,
    pub character: AvatarId,
    pub party: PartyView,
    pub seat: Option<SeatView>,
    pub online: OnlineView,
}

#[derive(Debug, Serialize)]
pub struct PartyView {
    pub state: &'static str,
    pub queued_seconds: Option<u64>,
    pub is_server_full: bool,
    pub ready: usize,
    pub link: Option<String>,
    pub notice: Option<String>,
    pub choice: Choice,
    pub members: Vec<PartyMemberView>,
}

#[derive(Debug, Serialize)]
pub struct PartyMemberView {
    pub name: String,
    pub character: String,
    pub is_leader: bool,
    pub is_ready: bool,
    pub is_online: bool,
    pub held_back_seconds: Option<u64>,
    pub presence: Option<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct SeatView {
    #[serde(skip)]
    pub seat_ref: SeatRef,
    pub map: String,
    pub mode: String,
    pub phase: &'static str,
    pub presence: &'static str,
    pub is_queued: bool,
    pub is_undecided: bool,
    pub address: String,
    pub key: SessionKey,
    pub command: String,
    pub launch: String,
}

#[derive(Debug, Serialize)]
pub struct OnlineView {
    pub count: usize,
    pub members: Vec<OnlineMember>,
}

#[derive(Debug, Serialize)]
pub struct OnlineMember {
    pub name: String,
    pub activity: &'static str,
}

impl Lobby {
    /// `None` for a member who has not visited.
    pub fn view(&self, id: MemberId, addresses: &Addresses, now: Moment) -> Option<MemberView> {
        let (member, party) = (self.members.get(&id)?, self.parties.get(self.party_of.get(&id)?)?);
        let describe = |it: &Member| PartyMemberView {
            name: it.profile.name.clone(),
            character: it.profile.character.clone(),
            is_leader: party.is_led_by(it.profile.id),
            is_ready: it.is_ready,
            is_online: it.is_online(now),
            held_back_seconds: it.held_back_seconds(now),
            presence: it.held().map(|seat| presence_word(seat.presence)),
        };
        let members: Vec<_> = self.members_of(party).into_iter().map(describe).collect();
        Some(MemberView {
            name: member.profile.name.clone(),
            character: member.profile.avatar,
            party: PartyView {
                state: party.state.word(),
                queued_seconds: party.time_queued(now).map(|span| span.as_secs()),
                is_server_full: self.is_full,
                ready: members.iter().filter(|it| it.is_ready).count(),
                link: party.code.as_ref().map(|code| format!("{}/#party={code}", addresses.lobby)),
                notice: party.notice.clone(),
                choice: party.record.choice.clone(),
                members,
            },
            seat: self.seat_view(member, addresses, now),
            online: OnlineView {
                count: self.online,
                members: self.listed.iter().filter_map(|id| self.online_member(*id)).collect(),
            },
        })
    }

    fn seat_view(&self, member: &Member, addresses: &Addresses, now: Moment) -> Option<SeatView> {
        let MemberSeat::Held { seat, line_at, launch } = &member.seat else { return None };
        let option = &self.catalog.settings.profile.handshake.key_option;
        (now >= *line_at).then(|| SeatView {
            seat_ref: seat.seat_ref,
            map: seat.map.clone(),
            mode: seat.mode.clone(),
            phase: seat.phase.name(),
            presence: presence_word(seat.presence),
            is_queued: seat.is_queued,
            is_undecided: seat.is_undecided,
            address: addresses.game.clone(),
            key: seat.key.clone(),
            command: format!("Fury.exe {}?{option}={}", addresses.game, seat.key.reveal()),
            launch: format!("{:x}-{}-{launch}", self.run, seat.seat_ref.in_match),
        })
    }

    fn online_member(&self, id: MemberId) -> Option<OnlineMember> {
        let (member, party) = (self.members.get(&id)?, self.parties.get(self.party_of.get(&id)?)?);
        let activity = match party.place() {
            _ if member.has_seat() => "match",
            Some(_) => "queue",
            None => "lobby",
        };
        Some(OnlineMember { name: member.profile.name.clone(), activity })
    }
}

fn presence_word(presence: Presence) -> &'static str {
    match presence {
        Presence::Expected { .. } => "expected",
        Presence::Loading { .. } => "loading",
        Presence::Loaded | Presence::Bot => "playing",
        Presence::Away => "dropped",
    }
}
