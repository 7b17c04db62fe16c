-- Times are seconds since 1970. A name_key is equal for names that pass for one another.

CREATE TABLE members (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    joined INTEGER NOT NULL DEFAULT (unixepoch()),
    -- The chosen character.
    avatar INTEGER NOT NULL,
    played INTEGER NOT NULL DEFAULT 0,
    won INTEGER NOT NULL DEFAULT 0,
    kills INTEGER NOT NULL DEFAULT 0,
    deaths INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX members_by_rank ON members (won DESC, kills DESC, id) WHERE played > 0;

CREATE TABLE sign_ins (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    member INTEGER NOT NULL REFERENCES members,
    kind TEXT NOT NULL,
    created INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;
CREATE INDEX sign_ins_by_member ON sign_ins (member);

CREATE TABLE invitations (
    hash BLOB PRIMARY KEY,
    uses_left INTEGER NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

-- One that a reservation of the host's has made has no member and no name.
CREATE TABLE characters (
    avatar INTEGER PRIMARY KEY,
    member INTEGER REFERENCES members,
    name TEXT,
    name_key TEXT UNIQUE,
    -- JSON: revision, look, hotbar, bag and equipment.
    state TEXT NOT NULL
) STRICT;
CREATE INDEX characters_by_member ON characters (member);

-- So that a deleted character's id is never given out again.
CREATE TABLE last_avatar (id INTEGER NOT NULL) STRICT;
INSERT INTO last_avatar VALUES (999999);

CREATE TABLE parties (
    id INTEGER PRIMARY KEY,
    -- JSON: members, code and choice.
    record TEXT NOT NULL
) STRICT;

CREATE TABLE reservations (
    in_match INTEGER PRIMARY KEY,
    -- JSON: guests, placement and private.
    plan TEXT NOT NULL,
    -- When a running server last had them.
    seen INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    ended INTEGER NOT NULL DEFAULT (unixepoch()),
    map TEXT NOT NULL,
    mode TEXT NOT NULL,
    seconds INTEGER NOT NULL,
    winner INTEGER,
    reason TEXT NOT NULL
) STRICT;

CREATE TABLE result_players (
    result INTEGER NOT NULL REFERENCES results,
    position INTEGER NOT NULL,
    member INTEGER REFERENCES members,
    name TEXT NOT NULL,
    side INTEGER NOT NULL,
    is_bot INTEGER NOT NULL,
    has_won INTEGER NOT NULL,
    has_left INTEGER NOT NULL,
    score INTEGER NOT NULL,
    kills INTEGER NOT NULL,
    deaths INTEGER NOT NULL,
    PRIMARY KEY (result, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX results_by_member ON result_players (member, result) WHERE member IS NOT NULL;
