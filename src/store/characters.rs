//! Characters, by avatar id.

use serde::Serialize;

use super::database::{Store, StoreResult};
use super::error::Refusal;
use crate::lobby::MemberId;
use crate::settings::config::AvatarId;
use crate::sim::CharacterAnswer;
use crate::sim::character::{Character, Revision};

/// A member's. `docs/lobby-api.md` shows one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NamedCharacter {
    pub id: AvatarId,
    pub name: String,
    #[serde(flatten)]
    pub character: Character,
}

impl Store {
    /// If the avatar has none yet, it gets `if_new`.
    pub fn load_character(&self, avatar: AvatarId, if_new: &Character) -> StoreResult<Character> {
        if let Some(stored) = self.character(avatar)? {
            return Ok(stored);
        }
        self.insert(
            "INSERT INTO characters (avatar, state) VALUES (?, ?)",
            (avatar.0, serde_json::to_string(if_new)?),
        )?;
        Ok(if_new.clone())
    }

    /// If the stored one has another revision than `expected`, it stays, and is the answer.
    pub fn save_character(
        &self,
        avatar: AvatarId,
        expected: Revision,
        new: &Character,
    ) -> StoreResult<CharacterAnswer> {
        self.transaction(|| {
            let stored = self.character(avatar)?.ok_or(Refusal::NotFound("character"))?;
            if stored.revision != expected {
                return Ok(CharacterAnswer::Stored(stored));
            }
            self.run(
                "UPDATE characters SET state = ? WHERE avatar = ?",
                (serde_json::to_string(new)?, avatar.0),
            )?;
            Ok(CharacterAnswer::Saved)
        })
    }

    pub fn characters_of(&self, member: MemberId) -> StoreResult<Vec<NamedCharacter>> {
        let sql = "SELECT avatar, name, state FROM characters WHERE member = ? ORDER BY avatar";
        let rows: Vec<(_, _, String)> = self.all(sql, [member.0], |row| row.try_into())?;
        let read = |(id, name, state): (_, _, String)| {
            Ok(NamedCharacter { id: AvatarId(id), name, character: serde_json::from_str(&state)? })
        };
        rows.into_iter().map(read).collect()
    }

    /// Another member's is not found.
    pub fn character_of(&self, member: MemberId, avatar: AvatarId) -> StoreResult<NamedCharacter> {
        let found = self.characters_of(member)?.into_iter().find(|it| it.id == avatar);
        Ok(found.ok_or(Refusal::NotFound("character"))?)
    }

    pub(super) fn character(&self, avatar: AvatarId) -> StoreResult<Option<Character>> {
        let state: Option<String> =
            self.one("SELECT state FROM characters WHERE avatar = ?", [avatar.0], |row| {
                row.get(0)
            })?;
        Ok(state.map(|it| serde_json::from_str(&it)).transpose()?)
    }
}
