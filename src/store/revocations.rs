//! Carries what was revoked or suspended after a backup over to its restored copy.

use std::path::Path;

use super::accounts::IS_IN_FORCE;
use super::database::{Store, StoreResult};

/// The members whom both databases have, and whom no newer one has settled. An id alone could be a
/// stranger's, on another server.
const SHARED_MEMBERS: &str = "SELECT id FROM main.members JOIN replaced.members USING (id, joined)
    WHERE id NOT IN temp.settled";

/// A copy of a backup, which is about to take a database's place. Either may have format 1.
pub struct RestoredCopy {
    store: Store,
    /// The last id that the backup had given out. What has a higher one was made after it.
    last_sign_in: i64,
    /// A database of the same server has been read.
    has_read_newest: bool,
    revived: Vec<String>,
}

impl RestoredCopy {
    pub fn open(path: &Path) -> StoreResult<Self> {
        let store = Store::open_copy(path)?;
        store.run("CREATE TEMP TABLE settled (id INTEGER PRIMARY KEY)", ())?;
        let last_sign_in = last_id(&store, "main", "sign_ins")?;
        Ok(Self { store, last_sign_in, has_read_newest: false, revived: Vec::new() })
    }

    /// Give it the newest database first: for each member, the first that has them decides.
    /// Returns false, and changes nothing, if this one is another server's or a new one.
    /// `is_present` is false for one that was set aside, whose seats and parties are out of date.
    pub fn keep_revocations_of(&mut self, replaced: &Path, is_present: bool) -> StoreResult<bool> {
        self.store.run("ATTACH ? AS replaced", [replaced.to_string_lossy()])?;
        let is_related = self.is_related()?;
        if is_related {
            self.revived.extend(self.deleted_since()?);
            self.store.transaction(|| {
                self.keep_sign_ins()?;
                self.keep_suspensions()?;
                if !self.has_read_newest {
                    self.keep_invitations()?;
                }
                if is_present {
                    self.keep_seats_and_parties()?;
                }
                self.keep_character_ids()?;
                self.store.run(&format!("INSERT INTO temp.settled {SHARED_MEMBERS}"), ())
            })?;
            self.has_read_newest = true;
        }
        self.store.run("DETACH replaced", ())?;
        Ok(is_related)
    }

    /// For when no present database can say which still hold. Both are quickly made again.
    pub fn revoke_seats_and_party_links(&self) -> StoreResult {
        self.store.run("DELETE FROM main.reservations", ())?;
        // Format 1 holds the code itself.
        let sql = "UPDATE main.parties SET record = json_remove(record, '$.code_hash', '$.code')";
        self.store.run(sql, ()).map(drop)
    }

    /// Whether each of its members was in one of the databases that it has been given.
    pub fn has_settled_all(&self) -> StoreResult<bool> {
        let sql = "SELECT count(*) FROM main.members WHERE id NOT IN temp.settled";
        Ok(self.store.count(sql, ())? == 0)
    }

    /// The names of its members whose accounts were deleted after the backup.
    pub fn into_revived(self) -> Vec<String> {
        self.revived
    }

    fn deleted_since(&self) -> StoreResult<Vec<String>> {
        // A deleted account has no name, and format 1 has no such accounts.
        let sql = format!(
            "SELECT name FROM main.members WHERE name != '' AND id IN ({SHARED_MEMBERS})
            AND id IN (SELECT id FROM replaced.members WHERE name = '')"
        );
        self.store.all(&sql, (), |row| row.get(0))
    }

    fn is_related(&self) -> StoreResult<bool> {
        let sql =
            "SELECT (SELECT count(*) FROM main.members JOIN replaced.members USING (id, joined))
            + (SELECT count(*) FROM main.invitations JOIN replaced.invitations USING (hash))";
        Ok(self.store.count(sql, ())? > 0)
    }

    fn has_format_1(&self, schema: &str) -> StoreResult<bool> {
        Ok(self.store.count(&format!("PRAGMA {schema}.user_version"), ())? == 1)
    }

    fn has_any_format_1(&self) -> StoreResult<bool> {
        Ok(self.has_format_1("main")? || self.has_format_1("replaced")?)
    }

    /// A member who has revoked a link has made another, so the later ones come along too.
    fn keep_sign_ins(&self) -> StoreResult {
        let revoke = format!(
            "DELETE FROM main.sign_ins WHERE member IN ({SHARED_MEMBERS})
            AND id <= ? AND hash NOT IN (SELECT hash FROM replaced.sign_ins)"
        );
        self.store.run(&revoke, [last_id(&self.store, "replaced", "sign_ins")?])?;
        let rows = if self.has_any_format_1()? {
            "(id, hash, member, kind, created) SELECT id, hash, member, kind, created
            FROM replaced.sign_ins WHERE kind != 'device' AND"
        } else {
            "SELECT * FROM replaced.sign_ins WHERE"
        };
        let add = format!(
            "INSERT OR IGNORE INTO main.sign_ins {rows} member IN ({SHARED_MEMBERS}) AND id > ?"
        );
        self.store.run(&add, [self.last_sign_in])?;
        self.keep_last_id("sign_ins")
    }

    /// Format 1 does not number its invitations, so there all that are missing count as revoked.
    fn keep_invitations(&self) -> StoreResult {
        let spend = "UPDATE main.invitations AS own SET uses_left = min(uses_left,
            coalesce((SELECT uses_left FROM replaced.invitations WHERE hash = own.hash), 0))";
        if self.has_any_format_1()? {
            return self.store.run(spend, ()).map(drop);
        }
        let last_of = |schema| last_id(&self.store, schema, "invitations");
        self.store.run(&format!("{spend} WHERE id <= ?"), [last_of("replaced")?])?;
        let add = "INSERT OR IGNORE INTO main.invitations
            SELECT * FROM replaced.invitations WHERE id > ?";
        self.store.run(add, [last_of("main")?])?;
        self.keep_last_id("invitations")
    }

    /// A seat's key and a party's link let people in too. The seats become those of the replaced
    /// database, but for matches of characters that the backup lacks. A party must be alike in both.
    fn keep_seats_and_parties(&self) -> StoreResult {
        self.store.run("DELETE FROM main.reservations", ())?;
        let sql = "INSERT INTO main.reservations SELECT * FROM replaced.reservations
            WHERE NOT EXISTS (SELECT 1 FROM json_tree(plan) WHERE key = 'avatar_id' AND value IN (
                SELECT avatar FROM replaced.characters WHERE member IS NOT NULL
                EXCEPT SELECT avatar FROM main.characters))";
        self.store.run(sql, ())?;
        let sql =
            "DELETE FROM main.parties WHERE record NOT IN (SELECT record FROM replaced.parties)";
        self.store.run(sql, ()).map(drop)
    }

    /// Format 1 cannot hold a suspension, so there the member loses their sign-ins instead.
    fn keep_suspensions(&self) -> StoreResult {
        if self.has_format_1("replaced")? {
            return Ok(());
        }
        let in_force = format!(
            "FROM replaced.suspensions WHERE member IN ({SHARED_MEMBERS}) AND {IS_IN_FORCE}"
        );
        let sql = if self.has_format_1("main")? {
            format!("DELETE FROM main.sign_ins WHERE member IN (SELECT member {in_force})")
        } else {
            format!("REPLACE INTO main.suspensions SELECT * {in_force}")
        };
        self.store.run(&sql, ()).map(drop)
    }

    /// A mute may still name a character that was made after the backup.
    fn keep_character_ids(&self) -> StoreResult {
        let sql = "UPDATE main.last_avatar SET id = max(id, (SELECT id FROM replaced.last_avatar))";
        self.store.run(sql, ()).map(drop)
    }

    /// No id is given out twice, so a later restore can still tell a revoked row from a new one.
    fn keep_last_id(&self, table: &str) -> StoreResult {
        let last_of = |schema| last_id(&self.store, schema, table);
        let last = last_of("main")?.max(last_of("replaced")?);
        self.store.run("DELETE FROM main.sqlite_sequence WHERE name = ?", [table])?;
        self.store.run("INSERT INTO main.sqlite_sequence VALUES (?, ?)", (table, last)).map(drop)
    }
}

fn last_id(store: &Store, schema: &str, table: &str) -> StoreResult<i64> {
    let sql = format!("SELECT coalesce(max(seq), 0) FROM {schema}.sqlite_sequence WHERE name = ?");
    store.count(&sql, [table])
}
