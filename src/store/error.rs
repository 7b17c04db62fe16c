//! Why the store did not do something. What fails has changed nothing.

use rusqlite::ErrorCode;

pub const MAX_CHARACTERS: usize = 8;
/// Of one member, for browsers and for `furyd play` together.
pub(super) const MAX_LINKS: usize = 10;

/// Worded for the host and for members alike, so none names a path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    #[error("the disk that holds the database is full")]
    DiskFull,
    #[error("the database is damaged ({0}). Nothing in it was changed")]
    Damaged(String),
    #[error("another program has locked the database, as a furyd does that starts on a full disk")]
    Locked,
    #[error("the file is empty")]
    Emptied,
    #[error(
        "it is a backup, and the -wal file beside it is another database's, which would undo or damage it. Put the backup in place with `furyd restore`"
    )]
    ForeignLog,
    #[error("the database has format {0}, which needs a later furyd")]
    Later(i64),
    #[error("that is the database of another program")]
    Foreign,
    #[error("the database cannot be used: {0}")]
    Failed(String),
    #[error("the server is shutting down")]
    Closed,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("that name is taken, or is too like one that is")]
    NameTaken,
    #[error("that invitation is used up, has expired or is mistyped; ask the host for another")]
    BadInvitation,
    #[error("this server takes {0} members, and has them; its host can raise `lobby.max_members`")]
    TooManyMembers(u32),
    #[error("a member can have {MAX_CHARACTERS} characters; delete one first")]
    TooManyCharacters,
    #[error("a member can have {MAX_LINKS} sign-in links; revoke one first")]
    TooManySignIns,
    #[error("that is your last sign-in link, without which you could not come back")]
    LastSignIn,
    #[error("that is your chosen character; choose another first")]
    ChosenCharacter,
    #[error("there is no such {0}")]
    NotFound(&'static str),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            Some(ErrorCode::DatabaseBusy) => Self::Locked,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            Some(ErrorCode::SystemIoFailure) => {
                Self::Failed(format!("{error}; its disk may be full"))
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(format!("a row does not read: {error}"))
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::StorageFull => Self::DiskFull,
            _ => Self::Failed(error.to_string()),
        }
    }
}
