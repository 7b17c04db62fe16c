//! The state of the lobby.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::catalog::Catalog;
use super::member::{Member, MemberId, Profile};
use super::party::{Choice, Party, PartyId, PartyRecord, PartyState};
use crate::base::{Moment, SecretHash};
use crate::server::PrivateSeat;
use crate::settings::config::AvatarId;

/// Makes a session key or a party's code.
pub type NewSecret = Box<dyn FnMut() -> String + Send>;

/// [`Lobby::step`] it first of all and then a few times a second, and carry its commands out before
/// the next step. [`Lobby::visit`] it before each request of a member's. After either,
/// [`Lobby::take_changes`].
pub struct Lobby {
    pub catalog: Arc<Catalog>,
    pub(super) members: BTreeMap<MemberId, Member>,
    /// Each member is in exactly one.
    pub(super) parties: BTreeMap<PartyId, Party>,
    pub(super) party_of: HashMap<MemberId, PartyId>,
    /// The seats of members who have not been here since a restart, as of the last step.
    pub(super) unclaimed_seats: HashMap<AvatarId, PrivateSeat>,
    /// The characters of expelled members, until their seats are gone.
    pub(super) expelled: Vec<AvatarId>,
    /// Whether the server had no room for another match at the last step.
    pub(super) is_full: bool,
    /// The first of those who are online, by name, as of the last step.
    pub(super) listed: Vec<MemberId>,
    pub(super) online: usize,
    /// Where the search begins for parties that take any map.
    pub(super) next_offer: usize,
    pub(super) new_secret: NewSecret,
    /// Tells this run of the server from others, as each counts its matches from 1.
    pub(super) run: u32,
    changed: BTreeSet<PartyId>,
    last_party: PartyId,
}

impl Lobby {
    pub fn new(catalog: Arc<Catalog>, mut new_secret: NewSecret) -> Self {
        Self {
            catalog,
            members: BTreeMap::new(),
            parties: BTreeMap::new(),
            party_of: HashMap::new(),
            unclaimed_seats: HashMap::new(),
            expelled: Vec::new(),
            is_full: false,
            listed: Vec::new(),
            online: 0,
            next_offer: 0,
            run: crc32fast::hash(new_secret().as_bytes()),
            new_secret,
            changed: BTreeSet::new(),
            last_party: PartyId(0),
        }
    }

    /// Takes a stored party back, with its members' profiles. Nobody in it is ready.
    pub fn restore(
        &mut self,
        id: PartyId,
        record: PartyRecord,
        profiles: Vec<Profile>,
        now: Moment,
    ) {
        self.last_party = self.last_party.max(id);
        if profiles.is_empty() {
            self.changed.insert(id);
            return;
        }
        self.parties.insert(id, Party::new(PartyRecord { members: Vec::new(), ..record }));
        for profile in profiles {
            self.enter(profile.id, id);
            self.members.insert(profile.id, Member::new(profile, now));
        }
    }

    /// The member is online.
    pub fn visit(&mut self, profile: Profile, now: Moment) {
        if let Some(member) = self.members.get_mut(&profile.id) {
            member.last_seen = now;
            return self.update_profile(profile);
        }
        self.enter_new_party(profile.id);
        let seat = self.unclaimed_seats.remove(&profile.avatar);
        let mut member = Member::new(profile, now);
        member.follow(seat, self.catalog.settings.config.lobby.leaver_seconds, now);
        self.members.insert(member.profile.id, member);
    }

    /// A seat stays with the character that it was reserved for.
    pub fn update_profile(&mut self, profile: Profile) {
        match self.members.get_mut(&profile.id) {
            Some(member) if member.has_seat() => member.profile.name = profile.name,
            Some(member) => member.profile = profile,
            None => {}
        }
    }

    /// Takes the member out of their party and the queue now, and out of their seat at the next step.
    pub fn expel(&mut self, profile: &Profile) {
        let party = self.party_of.get(&profile.id).copied();
        if let Some(party) = party.and_then(|id| self.parties.get_mut(&id)) {
            party.forbid_requeue();
        }
        self.leave_party(profile.id);
        let member = self.members.remove(&profile.id);
        self.expelled.push(member.map_or(profile.avatar, |member| member.profile.avatar));
    }

    pub fn has_seat(&self, id: MemberId) -> bool {
        self.members.get(&id).is_some_and(Member::has_seat)
    }

    /// The parties that the store is to write, or with `None` to delete.
    pub fn take_changes(&mut self) -> Vec<(PartyId, Option<PartyRecord>)> {
        let record = |id| (id, self.parties.get(&id).map(|it| it.record.clone()));
        std::mem::take(&mut self.changed).into_iter().map(record).collect()
    }

    pub(super) fn members_of(&self, party: &Party) -> Vec<&Member> {
        party.record.members.iter().filter_map(|id| self.members.get(id)).collect()
    }

    pub(super) fn for_members(&mut self, party: PartyId, mut change: impl FnMut(&mut Member)) {
        for id in self.parties.get(&party).into_iter().flat_map(|it| &it.record.members) {
            self.members.get_mut(id).into_iter().for_each(&mut change);
        }
    }

    pub(super) fn change_record(&mut self, id: PartyId, change: impl FnOnce(&mut PartyRecord)) {
        if let Some(party) = self.parties.get_mut(&id) {
            change(&mut party.record);
            self.changed.insert(id);
        }
    }

    pub(super) fn set_state(&mut self, id: PartyId, state: PartyState) {
        self.parties.entry(id).and_modify(|party| party.state = state);
    }

    /// Without a code, no link to the party works.
    pub(super) fn set_code(&mut self, id: PartyId, code: Option<String>) {
        self.change_record(id, |record| record.code_hash = code.as_deref().map(SecretHash::of));
        self.parties.entry(id).and_modify(|party| party.code = code);
    }

    /// One that has nothing to keep is not stored.
    pub(super) fn enter_new_party(&mut self, member: MemberId) {
        self.leave_party(member);
        self.last_party.0 += 1;
        let record =
            PartyRecord { members: vec![member], code_hash: None, choice: Choice::default() };
        self.parties.insert(self.last_party, Party::new(record));
        self.party_of.insert(member, self.last_party);
    }

    pub(super) fn enter(&mut self, member: MemberId, party: PartyId) {
        self.leave_party(member);
        self.change_record(party, |record| record.members.push(member));
        self.party_of.insert(member, party);
    }

    /// If the leader goes, whoever has been there longest leads.
    pub(super) fn leave_party(&mut self, member: MemberId) {
        let Some(id) = self.party_of.remove(&member) else { return };
        self.members.entry(member).and_modify(|it| it.is_ready = false);
        self.change_record(id, |record| record.members.retain(|it| *it != member));
        if self.parties.get(&id).is_some_and(|it| it.size() == 0) {
            self.parties.remove(&id);
        }
    }

    /// Takes the party out of the queue or out of its match, and says why.
    pub(super) fn call_off(&mut self, party: PartyId, notice: String) {
        self.parties.entry(party).and_modify(|party| {
            party.notice = Some(notice);
            party.forbid_requeue();
        });
        self.for_members(party, |member| {
            member.is_ready = false;
            member.leave_seat(false);
        });
    }
}
