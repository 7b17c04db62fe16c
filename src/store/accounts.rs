//! What is done to an account as a whole: listing, renaming, suspending and deleting.

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::database::{Store, StoreResult};
use super::error::Refusal;
use crate::base::{CheckedName, NameKey};
use crate::lobby::MemberId;
use crate::settings::config::AvatarId;

/// What results show in place of the names of a deleted account.
pub const FORMER_MEMBER: &str = "A former member";
const MAX_MEMBERS_FOUND: u32 = 50;
pub(super) const IS_IN_FORCE: &str = "(until IS NULL OR until > unixepoch())";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspension {
    /// For the host's eyes only.
    pub reason: Option<String>,
    /// In seconds since 1970.
    pub until: Option<i64>,
}

/// A member, as the host sees one. `docs/api.md` explains each key.
#[derive(Debug, Serialize, Deserialize)]
pub struct MemberSummary {
    pub name: String,
    pub joined: i64,
    pub played: i64,
    pub sign_ins: i64,
    pub last_seen: Option<i64>,
    pub avatar_id: i32,
    pub characters: Vec<CharacterName>,
    pub suspension: Option<Suspension>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CharacterName {
    pub id: AvatarId,
    pub name: String,
}

/// The names that walk-ins may have from now on, and those that they may not.
#[derive(Debug, Default)]
pub struct NameChanges {
    pub freed: Vec<NameKey>,
    pub taken: Vec<NameKey>,
}

impl Store {
    /// All of them, the oldest first.
    pub fn members(&self) -> StoreResult<Vec<MemberSummary>> {
        let ids =
            self.all("SELECT id FROM members WHERE is_deleted = 0 ORDER BY id", (), read_id)?;
        ids.into_iter().map(|id| self.summary(id)).collect()
    }

    /// A few whose name, or a character's, holds the text: the suspended first, and then the newest.
    pub fn find_members(&self, text: &str) -> StoreResult<Vec<MemberSummary>> {
        let sql = format!(
            "SELECT id FROM members WHERE is_deleted = 0 AND (instr(name_key, ?1)
                OR id IN (SELECT member FROM characters WHERE instr(name_key, ?1)))
            ORDER BY name_key = ?1 DESC, id IN (SELECT member FROM suspensions WHERE {IS_IN_FORCE}) DESC, id DESC
            LIMIT ?2"
        );
        let ids = self.all(&sql, (NameKey::of(text).0, MAX_MEMBERS_FOUND), read_id)?;
        ids.into_iter().map(|id| self.summary(id)).collect()
    }

    fn summary(&self, member: MemberId) -> StoreResult<MemberSummary> {
        let sql = "SELECT avatar, name FROM characters WHERE member = ? ORDER BY avatar";
        let characters = self.all(sql, [member.0], |row| {
            Ok(CharacterName { id: AvatarId(row.get(0)?), name: row.get(1)? })
        })?;
        let suspension = self.suspension(member)?;
        let sql = "SELECT name, joined, played, count(member), max(last_used), avatar
            FROM members LEFT JOIN sign_ins ON member = members.id WHERE members.id = ?";
        let summary = self.one(sql, [member.0], |row| {
            let (name, joined, played, sign_ins, last_seen, avatar_id) = row.try_into()?;
            Ok(MemberSummary {
                name,
                joined,
                played,
                sign_ins,
                last_seen,
                avatar_id,
                characters,
                suspension,
            })
        })?;
        Ok(summary.ok_or(Refusal::NotFound("member"))?)
    }

    /// The character that is named like the member is renamed too, unless another has the new name.
    pub fn rename_member(&self, member: MemberId, name: &CheckedName) -> StoreResult<NameChanges> {
        self.changing_names(member, || {
            if self.owner_of_name(name.text())?.is_some_and(|owner| owner != member) {
                return Err(Refusal::NameTaken.into());
            }
            let sql = "UPDATE OR IGNORE characters SET name = ?1, name_key = ?2
                WHERE name_key = (SELECT name_key FROM members WHERE id = ?3)";
            self.run(sql, (name.text(), name.key().0, member.0))?;
            let sql = "UPDATE members SET name = ?, name_key = ? WHERE id = ?";
            self.run(sql, (name.text(), name.key().0, member.0)).map(drop)
        })
    }

    pub fn rename_character(
        &self,
        member: MemberId,
        avatar: AvatarId,
        name: &CheckedName,
    ) -> StoreResult<NameChanges> {
        self.changing_names(member, || {
            if NameKey::of(&self.character_of(member, avatar)?.name) != name.key() {
                self.check_name(&name.key(), Some(member))?;
            }
            let sql = "UPDATE characters SET name = ?, name_key = ? WHERE avatar = ?";
            self.run(sql, (name.text(), name.key().0, avatar.0)).map(drop)
        })
    }

    /// The member's results stay for the others in them, without the member's names.
    pub fn delete_member(&self, member: MemberId) -> StoreResult<NameChanges> {
        self.changing_names(member, || {
            for character in self.characters_of(member)? {
                self.retire_character(member, character.id)?;
            }
            self.revoke_sign_ins(member)?;
            self.run("DELETE FROM suspensions WHERE member = ?", [member.0])?;
            self.run("UPDATE ratings SET is_listed = 0 WHERE member = ?", [member.0])?;
            self.run(
                "UPDATE result_players SET name = ? WHERE member = ?",
                (FORMER_MEMBER, member.0),
            )?;
            // No name has a key with a space in it.
            let sql =
                "UPDATE members SET is_deleted = 1, name = '', name_key = ' ' || id WHERE id = ?";
            self.run(sql, [member.0]).map(drop)
        })
    }

    /// Replaces any that the member has.
    pub fn suspend(
        &self,
        member: MemberId,
        Suspension { reason, until }: &Suspension,
    ) -> StoreResult {
        self.run("REPLACE INTO suspensions VALUES (?, ?, ?)", (member.0, reason, until)).map(drop)
    }

    pub fn lift_suspension(&self, member: MemberId) -> StoreResult {
        self.suspension(member)?.ok_or(Refusal::NotFound("suspension"))?;
        self.run("DELETE FROM suspensions WHERE member = ?", [member.0]).map(drop)
    }

    pub fn suspension(&self, member: MemberId) -> StoreResult<Option<Suspension>> {
        let sql =
            format!("SELECT reason, until FROM suspensions WHERE member = ? AND {IS_IN_FORCE}");
        self.one(&sql, [member.0], |row| Ok(Suspension { reason: row.get(0)?, until: row.get(1)? }))
    }

    fn changing_names(
        &self,
        member: MemberId,
        change: impl FnOnce() -> StoreResult,
    ) -> StoreResult<NameChanges> {
        let sql = "SELECT name_key FROM members WHERE id = ?1 AND is_deleted = 0
            UNION SELECT name_key FROM characters WHERE member = ?1";
        let names = || self.all(sql, [member.0], |row| row.get(0).map(NameKey));
        self.transaction(|| {
            self.profile(member)?;
            let mut freed = names()?;
            change()?;
            let taken = names()?;
            freed.retain(|name| !taken.contains(name));
            Ok(NameChanges { freed, taken })
        })
    }
}

fn read_id(row: &Row) -> rusqlite::Result<MemberId> {
    row.get(0).map(MemberId)
}
