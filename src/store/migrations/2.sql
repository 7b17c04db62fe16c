-- A deleted account keeps its row, without its name, so that its id is never given out again and
-- a match that it was still in can be rated for the others.
ALTER TABLE members ADD COLUMN is_deleted INTEGER NOT NULL DEFAULT 0;
-- Of rated results alone.
ALTER TABLE members ADD COLUMN rated_won INTEGER NOT NULL DEFAULT 0;
ALTER TABLE members ADD COLUMN points_gained INTEGER NOT NULL DEFAULT 0;
DROP INDEX members_by_rank;
CREATE INDEX members_by_rank ON members (rated_won DESC, points_gained DESC, id, played, is_deleted)
    WHERE played > 0 AND is_deleted = 0;

CREATE TABLE suspensions (
    member INTEGER PRIMARY KEY REFERENCES members,
    reason TEXT,
    -- NULL for no end.
    until INTEGER
) STRICT;

-- Whose each deleted character was. A match can end after its character has gone.
CREATE TABLE former_characters (
    avatar INTEGER PRIMARY KEY,
    member INTEGER NOT NULL REFERENCES members
) STRICT;

ALTER TABLE sign_ins ADD COLUMN label TEXT;
ALTER TABLE sign_ins ADD COLUMN last_used INTEGER;
-- For a device, the id of the link that it came by.
ALTER TABLE sign_ins ADD COLUMN link INTEGER;

CREATE TABLE numbered_invitations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    uses_left INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    note TEXT
) STRICT;
INSERT INTO numbered_invitations (hash, uses_left, expires)
    SELECT hash, uses_left, expires FROM invitations ORDER BY expires;
DROP TABLE invitations;
ALTER TABLE numbered_invitations RENAME TO invitations;

CREATE TABLE ratings (
    member INTEGER NOT NULL REFERENCES members,
    mode TEXT NOT NULL,
    skill REAL NOT NULL,
    uncertainty REAL NOT NULL,
    -- Of the rated results in this mode.
    played INTEGER NOT NULL,
    won INTEGER NOT NULL,
    kills INTEGER NOT NULL,
    deaths INTEGER NOT NULL,
    is_listed INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (member, mode)
) STRICT, WITHOUT ROWID;
CREATE INDEX ratings_by_rank ON ratings (mode, skill DESC, member, is_listed) WHERE is_listed = 1;

ALTER TABLE results ADD COLUMN is_rated INTEGER NOT NULL DEFAULT 0;
-- In points. NULL unless the result is rated.
ALTER TABLE result_players ADD COLUMN rating_change INTEGER;
