//! Why a connection ended.

/// Worded for the log and for the client's FAILURE line alike.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DisconnectReason {
    #[error("the client quit")]
    Quit,
    #[error("the client fell silent")]
    Silent,
    #[error("the client started afresh")]
    Restarted,
    #[error("newer handshakes crowded it out")]
    Evicted,
    #[error("no {line} came in time")]
    Late { line: &'static str },
    #[error("VERSION: the server is {ours}, the client takes {oldest} to {version}")]
    Version { ours: u32, oldest: u32, version: u32 },
    #[error(transparent)]
    Refused(Refusal),
    #[error("WRONGSID: too many wrong keys from this address; wait a minute")]
    Throttled,
    #[error("this server hosts real game files, not the practice game; give the client --game")]
    NotPractice,
    #[error("this server has no game files")]
    NoGameFiles,
    #[error("CHECKSUM: {file} {problem}")]
    Checksum { file: String, problem: &'static str },
    #[error("the seat was taken over by a new connection")]
    TakenOver,
    #[error("KICKED by the host")]
    Kicked,
    #[error("LEFT: the seat was given up in the lobby")]
    Withdrawn,
    #[error("OFF: a player has left, so the start is called off")]
    CalledOff,
    #[error("BANNED by the host")]
    Banned,
    #[error("the server is shutting down")]
    Shutdown,
    #[error("OVER: the match is over")]
    MatchOver,
    #[error("MOVED: the map changes; join again with the same line")]
    MapChanges,
    #[error("LATE: the fight began, and the game had not loaded within wait_seconds")]
    NeverLoaded,
    #[error("FAULT: a bug in the server has ended this match; join again")]
    MatchFailed,
    #[error("LIMIT: too many {0}")]
    Limit(&'static str),
    #[error("LIMIT: too many reliable bunches came early")]
    TooManyEarly,
    #[error("LIMIT: too many bunches stayed unacked")]
    TooManyUnacked,
}

impl DisconnectReason {
    pub const LONG_STRING: Self = Self::Limit("letters in a string");

    /// Whether anyone is left to send a FAILURE to.
    pub(super) fn is_sent_to_client(&self) -> bool {
        !matches!(self, Self::Quit | Self::Silent | Self::Restarted | Self::Evicted)
    }
}

/// Why a client got no seat.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("WRONGSID")]
    WrongKey,
    #[error("FULL: the server is full")]
    Full,
    #[error("FULL: this address has as many seats as limits.seats_per_address allows")]
    AddressFull,
    #[error("DRAINING: the server is about to restart; try again soon")]
    Draining,
    #[error("NAME: that name belongs to a member; choose another")]
    MembersName,
    #[error("FAULT: a bug in the server has ended the match that had room; join again")]
    MatchFailed,
    #[error("NOMAP: that map or mode is not hosted here; there is {0}")]
    NotHosted(String),
}
