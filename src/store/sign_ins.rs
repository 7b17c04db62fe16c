//! The secrets with which members sign in. Only their hashes are stored.

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::database::{Store, StoreResult};
use super::error::Refusal;
use super::secret::{hash_of, random_secret};
use crate::lobby::MemberId;

const MAX_SIGN_INS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SignInId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignInKind {
    Browser,
    /// For `furyd play`. It shows the member's seat, and can change nothing.
    Play,
}

impl SignInKind {
    fn word(self) -> &'static str {
        ["browser", "play"][self as usize]
    }

    pub fn link(self, lobby: &str, secret: &str) -> String {
        format!("{lobby}/#{}={secret}", ["sign-in", "play"][self as usize])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SignIn {
    pub id: SignInId,
    pub member: MemberId,
    pub kind: SignInKind,
    pub created: i64,
}

impl SignIn {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let (id, member, kind, created): (_, _, String, _) = row.try_into()?;
        let kind =
            if kind == SignInKind::Browser.word() { SignInKind::Browser } else { SignInKind::Play };
        Ok(Self { id: SignInId(id), member: MemberId(member), kind, created })
    }
}

impl Store {
    pub fn find_sign_in(&self, secret: &str) -> StoreResult<Option<SignIn>> {
        self.one(
            "SELECT id, member, kind, created FROM sign_ins WHERE hash = ?",
            [hash_of(secret)],
            SignIn::read,
        )
    }

    pub fn sign_ins_of(&self, member: MemberId) -> StoreResult<Vec<SignIn>> {
        self.all(
            "SELECT id, member, kind, created FROM sign_ins WHERE member = ? ORDER BY id",
            [member.0],
            SignIn::read,
        )
    }

    /// Returns its secret. One for `furyd play` replaces the last.
    pub fn add_sign_in(&self, member: MemberId, kind: SignInKind) -> StoreResult<String> {
        self.transaction(|| {
            if kind == SignInKind::Play {
                self.run(
                    "DELETE FROM sign_ins WHERE member = ? AND kind = ?",
                    (member.0, kind.word()),
                )?;
            }
            if self.sign_ins_of(member)?.len() >= MAX_SIGN_INS {
                return Err(Refusal::TooManySignIns.into());
            }
            let secret = random_secret();
            self.run(
                "INSERT INTO sign_ins (hash, member, kind) VALUES (?, ?, ?)",
                (hash_of(&secret), member.0, kind.word()),
            )?;
            Ok(secret)
        })
    }

    /// If the member has as many as they can, the oldest goes.
    pub fn make_room_for_sign_in(&self, member: MemberId) -> StoreResult {
        let all = self.sign_ins_of(member)?;
        all.first()
            .filter(|_| all.len() >= MAX_SIGN_INS)
            .map_or(Ok(()), |it| self.revoke_sign_in(member, it.id))
    }

    pub fn revoke_sign_in(&self, member: MemberId, id: SignInId) -> StoreResult {
        let (revoked, kept): (Vec<_>, Vec<_>) =
            self.sign_ins_of(member)?.into_iter().partition(|it| it.id == id);
        if revoked.is_empty() {
            return Err(Refusal::NotFound("sign-in").into());
        }
        if kept.iter().all(|it| it.kind != SignInKind::Browser) {
            return Err(Refusal::LastSignIn.into());
        }
        self.run("DELETE FROM sign_ins WHERE id = ?", [id.0]).map(drop)
    }

    pub fn revoke_sign_ins(&self, member: MemberId) -> StoreResult {
        self.run("DELETE FROM sign_ins WHERE member = ?", [member.0]).map(drop)
    }
}
