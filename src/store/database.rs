//! Opens, checks, migrates and copies the database.

use std::fs::{File, OpenOptions};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, TransactionBehavior,
};

use super::error::StoreError;
use super::migrations::{LATEST_FORMAT, migrations};

pub const FILE_NAME: &str = "furyd.sqlite";
/// Of the database itself, its log, and the log's index.
pub const SUFFIXES: [&str; 3] = ["", "-wal", "-shm"];
/// `fury` in ASCII.
const APPLICATION_ID: i64 = 0x6675_7279;
/// An empty file with this suffix says that damage was found while a server ran.
const DAMAGED: &str = "-damaged";
/// Checking takes longer with each result, so those of a larger file are checked after the start.
const MAX_BYTES_CHECKED_WHOLE: u64 = 2 << 20;
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub type StoreResult<T = ()> = Result<T, StoreError>;

/// One connection. Each method that writes has reached the disk when it returns.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
    is_exclusive: bool,
    has_unchecked_results: bool,
}

/// The path of a file that belongs to a database, such as its `-wal`.
pub fn companion_of(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

impl Store {
    /// Makes the file if it is not there. One that is damaged or not ours is left as it is.
    /// Afterwards, see to [`Store::has_unchecked_results`].
    pub fn open(path: &Path) -> StoreResult<Self> {
        if path.exists() {
            let has_unchecked_results = Self::check_for_start(path)?;
            return Ok(Self { has_unchecked_results, ..Self::migrate(path)? });
        }
        create_private(path)?;
        // Or the next start would find it empty, and take that for a loss.
        Self::migrate(path).inspect_err(|_| {
            for suffix in SUFFIXES {
                let _ = std::fs::remove_file(companion_of(path, suffix));
            }
        })
    }

    /// Returns whether it has left the results out.
    fn check_for_start(path: &Path) -> StoreResult<bool> {
        let store = Self::open_if_ours(path)?;
        let mark = companion_of(path, DAMAGED);
        let skips_results = path.metadata()?.len() > MAX_BYTES_CHECKED_WHOLE
            && store.pragma("user_version")? == LATEST_FORMAT
            && !store.is_exclusive
            && !mark.exists();
        if skips_results {
            store.check_all_but_results()?;
        } else {
            store.check_whole()?;
            let _ = std::fs::remove_file(mark);
        }
        Ok(skips_results)
    }

    /// For reading, once every page has been read.
    pub fn open_checked(path: &Path) -> StoreResult<Self> {
        let store = Self::open_if_ours(path)?;
        store.check_whole().map(|()| store)
    }

    /// Whether the file is a database of furyd's in which nothing is damaged but perhaps results.
    pub fn has_sound_members(path: &Path) -> bool {
        Self::open_if_ours(path).is_ok_and(|store| {
            store.is_blank() == Ok(false) && store.check_all_but_results().is_ok()
        })
    }

    fn open_if_ours(path: &Path) -> StoreResult<Self> {
        if path.metadata()?.len() == 0 {
            return Err(StoreError::Emptied);
        }
        if is_beside_foreign_log(path)? {
            return Err(StoreError::ForeignLog);
        }
        let store = Self::open_to_read(path)?;
        if store.pragma("application_id")? != APPLICATION_ID
            && store.count("SELECT count(*) FROM sqlite_schema", ())? > 0
        {
            return Err(StoreError::Foreign);
        }
        match store.pragma("user_version")? {
            format if format > LATEST_FORMAT => Err(StoreError::Later(format)),
            _ => Ok(store),
        }
    }

    fn migrate(path: &Path) -> StoreResult<Self> {
        let mut store = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        store.connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
            PRAGMA secure_delete = ON",
        )?;
        if store.pragma("application_id")? != APPLICATION_ID {
            store.connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        }
        match migrations().to_latest(&mut store.connection) {
            Ok(()) => Ok(store),
            Err(rusqlite_migration::Error::RusqliteError { err, .. }) => Err(err.into()),
            Err(other) => Err(StoreError::Failed(other.to_string())),
        }
    }

    /// Opens a copy that nothing else uses, and leaves its format and its kind of journal as they are.
    pub fn open_copy(path: &Path) -> StoreResult<Self> {
        Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
    }

    /// It can read while another connection, or another process, writes.
    pub fn open_to_read(path: &Path) -> StoreResult<Self> {
        Self::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
    }

    /// Connections share a `-shm` file. Where the disk has no room for one, a connection does
    /// without, and has the database to itself.
    fn connect(path: &Path, flags: OpenFlags) -> StoreResult<Self> {
        use ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
        let lacks_room = |code| matches!(code, CannotOpen | DiskFull | ReadOnly | SystemIoFailure);
        match Self::connect_with(path, flags, "NORMAL") {
            Err(error) if error.sqlite_error_code().is_some_and(lacks_room) => {
                let exclusive =
                    Self::connect_with(path, OpenFlags::SQLITE_OPEN_READ_WRITE, "EXCLUSIVE");
                let connection = exclusive.map_err(|_| error)?;
                let only_reads = flags.contains(OpenFlags::SQLITE_OPEN_READ_ONLY);
                connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, only_reads)?;
                Ok(Self { connection, is_exclusive: true, has_unchecked_results: false })
            }
            shared => {
                Ok(Self { connection: shared?, is_exclusive: false, has_unchecked_results: false })
            }
        }
    }

    fn connect_with(path: &Path, flags: OpenFlags, locking: &str) -> rusqlite::Result<Connection> {
        let connection =
            Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        // Without this, a cached statement is compiled again for each new LIMIT that is bound.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.pragma_update(None, "locking_mode", locking)?;
        // The files are opened by the first read.
        connection.pragma_query_value(None, "schema_version", |_| Ok(()))?;
        Ok(connection)
    }

    /// Whether no other connection can be opened while this one is.
    pub fn is_exclusive(&self) -> bool {
        self.is_exclusive
    }

    /// Whether no furyd has ever written to it.
    pub fn is_blank(&self) -> StoreResult<bool> {
        Ok(self.pragma("user_version")? == 0)
    }

    /// If so, another connection should go on with [`Store::check_after_start`].
    pub(super) fn has_unchecked_results(&self) -> bool {
        self.has_unchecked_results
    }

    /// Damage that this finds stops the next start. `path` is this database's.
    pub(super) fn check_after_start(&self, path: &Path) -> Option<StoreError> {
        let damage = self.check_whole().err();
        let damage = damage.filter(|error| matches!(error, StoreError::Damaged(_)))?;
        // Without the mark, the next server finds the damage as this one has.
        let _ = File::create(companion_of(path, DAMAGED));
        Some(damage)
    }

    fn check_whole(&self) -> StoreResult {
        self.require_ok("PRAGMA integrity_check(1)", ())
    }

    fn check_all_but_results(&self) -> StoreResult {
        let sql = "SELECT name FROM sqlite_schema
            WHERE type = 'table' AND name NOT IN ('results', 'result_players')";
        for table in self.all(sql, (), |row| row.get::<_, String>(0))? {
            self.require_ok("SELECT * FROM pragma_integrity_check(?)", [table])?;
        }
        Ok(())
    }

    fn require_ok(&self, check: &str, values: impl Params) -> StoreResult {
        let verdict: String = self.connection.query_row(check, values, |row| row.get(0))?;
        let fault = || StoreError::Damaged(verdict.lines().last().unwrap_or_default().into());
        (verdict == "ok").then_some(()).ok_or_else(fault)
    }

    /// Writes all of it, as of one moment, to a file that is empty or not there.
    pub fn copy_to(&self, path: &Path) -> StoreResult {
        self.run("VACUUM INTO ?", [path.to_string_lossy()]).map(drop)
    }

    pub(super) fn connection(&self) -> &Connection {
        &self.connection
    }

    pub(super) fn rows_written(&self) -> u64 {
        self.connection.total_changes()
    }

    fn pragma(&self, name: &str) -> StoreResult<i64> {
        Ok(self.connection.pragma_query_value(None, name, |row| row.get(0))?)
    }

    /// All that `act` writes, or nothing if it fails.
    pub fn transaction<T>(&self, act: impl FnOnce() -> StoreResult<T>) -> StoreResult<T> {
        if !self.connection.is_autocommit() {
            return act();
        }
        let transaction =
            rusqlite::Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let made = act()?;
        transaction.commit()?;
        Ok(made)
    }

    pub(super) fn snapshot<T>(&self, read: impl FnOnce() -> StoreResult<T>) -> StoreResult<T> {
        let _snapshot = self.connection.unchecked_transaction()?;
        read()
    }

    /// Returns how many rows it has changed.
    pub(super) fn run(&self, sql: &str, values: impl Params) -> StoreResult<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(values)?)
    }

    /// Returns the new row's id.
    pub(super) fn insert(&self, sql: &str, values: impl Params) -> StoreResult<i64> {
        Ok(self.connection.prepare_cached(sql)?.insert(values)?)
    }

    pub(super) fn count(&self, sql: &str, values: impl Params) -> StoreResult<i64> {
        Ok(self.one(sql, values, |row| row.get(0))?.unwrap_or(0))
    }

    pub(super) fn one<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> StoreResult<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(values, read).optional()?)
    }

    pub(super) fn all<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> StoreResult<Vec<T>> {
        Ok(self
            .connection
            .prepare_cached(sql)?
            .query_map(values, read)?
            .collect::<Result<_, _>>()?)
    }

    /// As if its disk had room for this many more pages.
    #[cfg(feature = "harness")]
    pub fn limit_growth(&self, pages: i64) -> StoreResult {
        Ok(self.connection.pragma_update(
            None,
            "max_page_count",
            self.pragma("page_count")? + pages,
        )?)
    }
}

/// SQLite applies any log that it finds, even to a file whose header says that it keeps none, as a
/// backup's does.
fn is_beside_foreign_log(path: &Path) -> std::io::Result<bool> {
    const JOURNAL_KIND_AT: usize = 18;
    const NO_LOG: u8 = 1;
    let mut header = Vec::new();
    File::open(path)?.take(JOURNAL_KIND_AT as u64 + 1).read_to_end(&mut header)?;
    let has_log = companion_of(path, "-wal").metadata().is_ok_and(|log| log.len() > 0);
    Ok(has_log && header.get(JOURNAL_KIND_AT) == Some(&NO_LOG))
}

/// It holds session keys. SQLite gives the files beside it the same permissions.
fn create_private(path: &Path) -> std::io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path).map(drop)
}
