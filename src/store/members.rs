//! Members, and the making and deleting of their characters.

use rusqlite::Row;

use super::characters::NamedCharacter;
use super::database::{Store, StoreResult};
use super::error::{MAX_CHARACTERS, Refusal};
use super::ratings::ratings_of;
use crate::base::{CheckedName, NameKey};
use crate::lobby::{MemberId, Profile};
use crate::settings::config::AvatarId;
use crate::sim::character::Character;

#[derive(Debug)]
pub struct SignUp {
    pub name: CheckedName,
    /// `None` where registration is open.
    pub invitation: Option<String>,
    pub character: Character,
    pub max_members: u32,
}

impl Store {
    /// The member gets a character of the same name, but no sign-in yet.
    pub fn sign_up(
        &self,
        SignUp { name, invitation, character, max_members }: &SignUp,
    ) -> StoreResult<MemberId> {
        self.transaction(|| {
            if let Some(code) = invitation {
                self.spend_invitation(code)?;
            }
            let members = self.count("SELECT count(*) FROM members WHERE is_deleted = 0", ())?;
            if members >= i64::from(*max_members) {
                return Err(Refusal::TooManyMembers(*max_members).into());
            }
            self.check_name(&name.key(), None)?;
            let insert = "INSERT INTO members (name, name_key, avatar) VALUES (?, ?, 0)";
            let member = MemberId(self.insert(insert, (name.text(), name.key().0))?);
            self.choose_character(member, self.add_character(member, name, character)?.id)?;
            Ok(member)
        })
    }

    pub fn add_character(
        &self,
        member: MemberId,
        name: &CheckedName,
        character: &Character,
    ) -> StoreResult<NamedCharacter> {
        self.transaction(|| {
            if self.characters_of(member)?.len() >= MAX_CHARACTERS {
                return Err(Refusal::TooManyCharacters.into());
            }
            self.check_name(&name.key(), Some(member))?;
            let id = self.new_avatar_id()?;
            let values =
                (id.0, member.0, name.text(), name.key().0, serde_json::to_string(character)?);
            self.run("INSERT INTO characters VALUES (?, ?, ?, ?, ?)", values)?;
            Ok(NamedCharacter { id, name: name.text().into(), character: character.clone() })
        })
    }

    pub fn choose_character(&self, member: MemberId, avatar: AvatarId) -> StoreResult {
        self.character_of(member, avatar)?;
        self.run("UPDATE members SET avatar = ? WHERE id = ?", (avatar.0, member.0)).map(drop)
    }

    /// Returns its name, unless that stays the member's own.
    pub fn delete_character(
        &self,
        member: MemberId,
        avatar: AvatarId,
    ) -> StoreResult<Option<NameKey>> {
        let (name, profile) =
            (NameKey::of(&self.character_of(member, avatar)?.name), self.profile(member)?);
        if profile.avatar == avatar {
            return Err(Refusal::ChosenCharacter.into());
        }
        self.transaction(|| self.retire_character(member, avatar))?;
        Ok(Some(name).filter(|it| *it != NameKey::of(&profile.name)))
    }

    /// A result that the character is still to get goes to the member all the same.
    pub(super) fn retire_character(&self, member: MemberId, avatar: AvatarId) -> StoreResult {
        self.run("REPLACE INTO former_characters VALUES (?, ?)", (avatar.0, member.0))?;
        self.run("DELETE FROM characters WHERE avatar = ?", [avatar.0]).map(drop)
    }

    pub fn profile(&self, member: MemberId) -> StoreResult<Profile> {
        let sql = "SELECT members.name, avatar, characters.name FROM members JOIN characters USING (avatar) WHERE id = ? AND is_deleted = 0";
        let read = |row: &Row| {
            Ok(Profile {
                id: member,
                name: row.get(0)?,
                avatar: AvatarId(row.get(1)?),
                character: row.get(2)?,
                ratings: ratings_of(self.connection(), member)?,
            })
        };
        Ok(self.one(sql, [member.0], read)?.ok_or(Refusal::NotFound("member"))?)
    }

    pub fn member_named(&self, name: &str) -> StoreResult<MemberId> {
        let id =
            self.one("SELECT id FROM members WHERE name_key = ?", [NameKey::of(name).0], |row| {
                row.get(0)
            })?;
        Ok(MemberId(id.ok_or(Refusal::NotFound("member"))?))
    }

    /// The member who has this name, or a character of this name.
    pub fn owner_of_name(&self, name: &str) -> StoreResult<Option<MemberId>> {
        let sql = "SELECT id FROM members WHERE name_key = ?1
            UNION ALL SELECT member FROM characters WHERE name_key = ?1";
        self.one(sql, [NameKey::of(name).0], |row| row.get(0).map(MemberId))
    }

    pub fn character_named(&self, name: &str) -> StoreResult<Option<AvatarId>> {
        let sql = "SELECT avatar FROM characters WHERE name_key = ?";
        self.one(sql, [NameKey::of(name).0], |row| row.get(0).map(AvatarId))
    }

    pub fn name_of_character(&self, avatar: AvatarId) -> StoreResult<Option<String>> {
        let sql = "SELECT name FROM characters WHERE avatar = ? AND name IS NOT NULL";
        self.one(sql, [avatar.0], |row| row.get(0))
    }

    /// The member whose character it is, or was. A deleted account has none.
    pub fn owner_of_avatar(&self, avatar: AvatarId) -> StoreResult<Option<MemberId>> {
        let sql = "SELECT id FROM members WHERE is_deleted = 0 AND id IN (
            SELECT member FROM characters WHERE avatar = ?1
            UNION ALL SELECT member FROM former_characters WHERE avatar = ?1)";
        self.one(sql, [avatar.0], |row| row.get(0).map(MemberId))
    }

    pub fn is_deleted_character(&self, avatar: AvatarId) -> StoreResult<bool> {
        Ok(self.count("SELECT count(*) FROM former_characters WHERE avatar = ?", [avatar.0])? > 0)
    }

    /// Of members and of their characters.
    pub(super) fn names(&self) -> StoreResult<Vec<NameKey>> {
        let sql = "SELECT name_key FROM members WHERE is_deleted = 0 UNION SELECT name_key FROM characters WHERE name_key IS NOT NULL";
        self.all(sql, (), |row| row.get(0).map(NameKey))
    }

    /// A character may have the name of its own member.
    pub(super) fn check_name(&self, key: &NameKey, owner: Option<MemberId>) -> StoreResult {
        let sql = "SELECT EXISTS (SELECT 1 FROM members WHERE name_key = ?1 AND id IS NOT ?2)
            OR EXISTS (SELECT 1 FROM characters WHERE name_key = ?1)";
        let is_free = self.count(sql, (&key.0, owner.map(|it| it.0)))? == 0;
        is_free.then_some(()).ok_or(Refusal::NameTaken.into())
    }

    /// The host's own reservations may have used some.
    fn new_avatar_id(&self) -> StoreResult<AvatarId> {
        loop {
            let id =
                self.one("UPDATE last_avatar SET id = id + 1 RETURNING id", (), |row| row.get(0))?;
            let id = AvatarId(id.ok_or(Refusal::TooManyCharacters)?);
            if self.character(id)?.is_none() {
                return Ok(id);
            }
        }
    }
}
