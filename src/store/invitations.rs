//! The codes with which people sign up. Only their hashes are stored.

use serde::{Deserialize, Serialize};

use super::database::{Store, StoreResult};
use super::error::Refusal;
use super::secret::{hash_of, random_secret};

const IS_OPEN: &str = "uses_left > 0 AND expires > unixepoch()";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InvitationId(pub i64);

/// `docs/api.md` explains each key.
#[derive(Debug, Serialize)]
pub struct Invitation {
    id: InvitationId,
    uses_left: i64,
    expires: i64,
    note: Option<String>,
}

impl Store {
    /// Returns its code.
    pub fn invite(&self, uses: u32, seconds: u32, note: Option<&str>) -> StoreResult<String> {
        let code = random_secret();
        self.transaction(|| {
            self.run(&format!("DELETE FROM invitations WHERE NOT ({IS_OPEN})"), ())?;
            let sql = "INSERT INTO invitations (hash, uses_left, expires, note) VALUES (?, ?, unixepoch() + ?, ?)";
            self.run(sql, (hash_of(&code), uses, seconds, note))
        })?;
        Ok(code)
    }

    /// Those that still work, the oldest first.
    pub fn invitations(&self) -> StoreResult<Vec<Invitation>> {
        let sql = format!(
            "SELECT id, uses_left, expires, note FROM invitations WHERE {IS_OPEN} ORDER BY id"
        );
        self.all(&sql, (), |row| {
            let (id, uses_left, expires, note) = row.try_into()?;
            Ok(Invitation { id: InvitationId(id), uses_left, expires, note })
        })
    }

    pub fn check_invitation(&self, code: &str) -> StoreResult {
        let sql = format!("SELECT count(*) FROM invitations WHERE hash = ? AND {IS_OPEN}");
        let is_open = self.count(&sql, [hash_of(code)])? > 0;
        is_open.then_some(()).ok_or(Refusal::BadInvitation.into())
    }

    pub(super) fn spend_invitation(&self, code: &str) -> StoreResult {
        self.check_invitation(code)?;
        let sql = "UPDATE invitations SET uses_left = uses_left - 1 WHERE hash = ?";
        self.run(sql, [hash_of(code)]).map(drop)
    }

    pub fn revoke_invitation(&self, id: InvitationId) -> StoreResult {
        let is_revoked = self.run("DELETE FROM invitations WHERE id = ?", [id.0])? > 0;
        is_revoked.then_some(()).ok_or(Refusal::NotFound("invitation").into())
    }

    pub fn revoke_invitations(&self) -> StoreResult {
        self.run("DELETE FROM invitations", ()).map(drop)
    }
}
