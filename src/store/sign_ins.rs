//! The secrets with which members sign in. Only their hashes are stored.

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::database::{Store, StoreResult};
use super::error::{MAX_LINKS, Refusal};
use super::secret::{hash_of, random_secret};
use crate::lobby::MemberId;

/// One more signs out the device that was used least lately.
const MAX_DEVICES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SignInId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignInKind {
    /// A sign-in link, which a member keeps as the way back in.
    Browser,
    /// For `furyd play`. It shows the member's seat, and can change nothing.
    Play,
    /// What a browser holds once it has opened a sign-in link.
    Device,
}

impl SignInKind {
    const ALL: [Self; 3] = [Self::Browser, Self::Play, Self::Device];

    fn word(self) -> &'static str {
        ["browser", "play", "device"][self as usize]
    }
}

/// `docs/lobby-api.md` explains each key.
#[derive(Clone, Debug, Serialize)]
pub struct SignIn {
    pub id: SignInId,
    #[serde(skip)]
    pub member: MemberId,
    pub kind: SignInKind,
    pub label: Option<String>,
    pub created: i64,
    pub last_used: Option<i64>,
    /// For a device, the link that it came by.
    #[serde(skip)]
    pub link: Option<SignInId>,
}

#[derive(Clone, Debug)]
pub struct NewSignIn {
    pub kind: SignInKind,
    pub label: Option<String>,
    pub link: Option<SignInId>,
}

impl From<SignInKind> for NewSignIn {
    fn from(kind: SignInKind) -> Self {
        Self { kind, label: None, link: None }
    }
}

impl SignIn {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let word: String = row.get("kind")?;
        let kind = SignInKind::ALL.into_iter().find(|kind| kind.word() == word);
        Ok(Self {
            id: SignInId(row.get("id")?),
            member: MemberId(row.get("member")?),
            kind: kind.unwrap_or(SignInKind::Play),
            label: row.get("label")?,
            created: row.get("created")?,
            last_used: row.get("last_used")?,
            link: row.get::<_, Option<i64>>("link")?.map(SignInId),
        })
    }

    fn is_device(&self) -> bool {
        self.kind == SignInKind::Device
    }
}

impl Store {
    pub fn find_sign_in(&self, secret: &str) -> StoreResult<Option<SignIn>> {
        self.one("SELECT * FROM sign_ins WHERE hash = ?", [hash_of(secret)], SignIn::read)
    }

    pub fn sign_ins_of(&self, member: MemberId) -> StoreResult<Vec<SignIn>> {
        self.all("SELECT * FROM sign_ins WHERE member = ? ORDER BY id", [member.0], SignIn::read)
    }

    /// Returns its secret. One for `furyd play` replaces the last.
    pub fn add_sign_in(&self, member: MemberId, new: impl Into<NewSignIn>) -> StoreResult<String> {
        let NewSignIn { kind, label, link } = new.into();
        self.transaction(|| {
            self.profile(member)?;
            let (devices, links): (Vec<_>, Vec<_>) =
                self.sign_ins_of(member)?.into_iter().partition(SignIn::is_device);
            let replaced = match kind {
                SignInKind::Browser => None,
                SignInKind::Play => links.iter().find(|link| link.kind == kind),
                SignInKind::Device => (devices.iter())
                    .min_by_key(|device| device.last_used.unwrap_or(device.created))
                    .filter(|_| devices.len() >= MAX_DEVICES),
            };
            match replaced {
                Some(old) => self.delete_sign_in(old.id)?,
                None if kind != SignInKind::Device && links.len() >= MAX_LINKS => {
                    return Err(Refusal::TooManySignIns.into());
                }
                None => {}
            }
            let secret = random_secret();
            let sql =
                "INSERT INTO sign_ins (hash, member, kind, label, link) VALUES (?, ?, ?, ?, ?)";
            self.run(sql, (hash_of(&secret), member.0, kind.word(), label, link.map(|id| id.0)))?;
            Ok(secret)
        })
    }

    /// If the member has as many links as they can, the oldest for a browser goes. Its devices stay signed in.
    pub fn make_room_for_link(&self, member: MemberId) -> StoreResult {
        let mut links = self.sign_ins_of(member)?;
        links.retain(|sign_in| !sign_in.is_device());
        let oldest = links.iter().find(|link| link.kind == SignInKind::Browser);
        let oldest = oldest.filter(|_| links.len() >= MAX_LINKS);
        oldest.map_or(Ok(()), |oldest| self.delete_sign_in(oldest.id))
    }

    /// A link takes the devices that came by it along, but for the one that asks.
    pub fn revoke_sign_in(&self, member: MemberId, id: SignInId, asker: SignInId) -> StoreResult {
        self.transaction(|| {
            let all = self.sign_ins_of(member)?;
            let revoked = all.iter().find(|sign_in| sign_in.id == id);
            let revoked = revoked.ok_or(Refusal::NotFound("sign-in"))?;
            let links = all.iter().filter(|sign_in| sign_in.kind == SignInKind::Browser).count();
            if revoked.kind == SignInKind::Browser && links == 1 {
                return Err(Refusal::LastSignIn.into());
            }
            let sql =
                "DELETE FROM sign_ins WHERE member = ?1 AND (id = ?2 OR (link = ?2 AND id != ?3))";
            self.run(sql, (member.0, id.0, asker.0)).map(drop)
        })
    }

    pub fn revoke_sign_ins(&self, member: MemberId) -> StoreResult {
        self.run("DELETE FROM sign_ins WHERE member = ?", [member.0]).map(drop)
    }

    pub(super) fn note_use(&self, id: SignInId) -> StoreResult {
        self.run("UPDATE sign_ins SET last_used = unixepoch() WHERE id = ?", [id.0]).map(drop)
    }

    fn delete_sign_in(&self, id: SignInId) -> StoreResult {
        self.run("DELETE FROM sign_ins WHERE id = ?", [id.0]).map(drop)
    }
}
