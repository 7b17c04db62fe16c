//! Keeps a restore from opening the doors that were closed after the backup was made.

use std::path::Path;

use super::accounts::IS_IN_FORCE;
use super::database::{Store, StoreResult};

/// The members whom both databases have. An id alone could be a stranger's, on another server.
const SHARED_MEMBERS: &str = "SELECT id FROM main.members JOIN replaced.members USING (id, joined)";

impl Store {
    /// Takes over what the database at `replaced` knows of who may sign in. Either may have format 1.
    pub fn keep_revocations_of(&self, replaced: &Path) -> StoreResult {
        self.run("ATTACH ? AS replaced", [replaced.to_string_lossy()])?;
        self.transaction(|| {
            self.keep_sign_ins()?;
            self.keep_invitations()?;
            self.keep_suspensions()
        })
    }

    /// A member who has revoked a link has made another, so the later links come along too.
    fn keep_sign_ins(&self) -> StoreResult {
        let revoke = format!(
            "DELETE FROM main.sign_ins WHERE member IN ({SHARED_MEMBERS})
            AND id <= (SELECT seq FROM replaced.sqlite_sequence WHERE name = 'sign_ins')
            AND hash NOT IN (SELECT hash FROM replaced.sign_ins)"
        );
        self.run(&revoke, ())?;
        let add = format!(
            "INSERT OR IGNORE INTO main.sign_ins (hash, member, kind, created)
            SELECT hash, member, kind, created FROM replaced.sign_ins
            WHERE member IN ({SHARED_MEMBERS}) AND kind != 'device' ORDER BY id"
        );
        self.run(&add, ()).map(drop)
    }

    fn keep_invitations(&self) -> StoreResult {
        let sql = "UPDATE main.invitations AS own SET uses_left = min(uses_left,
            coalesce((SELECT uses_left FROM replaced.invitations WHERE hash = own.hash), 0))";
        self.run(sql, ()).map(drop)
    }

    /// Format 1 cannot hold a suspension, so there the member loses their sign-ins instead.
    fn keep_suspensions(&self) -> StoreResult {
        let has_suspensions = |schema: &str| {
            let sql = "SELECT count(*) FROM pragma_table_list('suspensions') WHERE schema = ?";
            self.count(sql, [schema]).map(|tables| tables > 0)
        };
        if !has_suspensions("replaced")? {
            return Ok(());
        }
        let in_force = format!(
            "FROM replaced.suspensions WHERE member IN ({SHARED_MEMBERS}) AND {IS_IN_FORCE}"
        );
        let sql = if has_suspensions("main")? {
            format!("REPLACE INTO main.suspensions SELECT * {in_force}")
        } else {
            format!("DELETE FROM main.sign_ins WHERE member IN (SELECT member {in_force})")
        };
        self.run(&sql, ()).map(drop)
    }
}
