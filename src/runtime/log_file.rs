//! `state/furyd.log` and its older parts. Any of them may be deleted or renamed at any time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::files;
use super::process::restrict_to_user;
use super::state::LOG;
use crate::base::VERSION;
use crate::base::text::{Escaped, without_quoted_lines};
use crate::web::{Faults, Output};

const FILE_BYTES: u64 = 4 << 20;
const OLD_FILES: usize = 4;

/// Takes one line a write.
pub struct LogFile {
    pub folder: PathBuf,
    pub faults: Faults,
}

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let cannot_write = || format!("cannot write {}", self.folder.join(LOG).display());
        self.faults.note(Output::Log, &append(&self.folder, line).with_context(cannot_write));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// For the error that ends the process, which may come before any logging has begun.
pub fn keep_error(folder: &Path, error: &anyhow::Error) {
    let text = without_quoted_lines(&format!("{error:#}"));
    let words = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let line = format!("{:.6} ERROR {}\n", jiff::Timestamp::now(), Escaped(&words));
    // The console has the error too, and that may be all about this folder.
    let _ = (fs::create_dir(folder), append(folder, line.as_bytes()));
}

/// Each line starts with the version, so that any excerpt says what wrote it.
fn append(folder: &Path, line: &[u8]) -> io::Result<()> {
    let path = folder.join(LOG);
    let is_full = fs::metadata(&path).is_ok_and(|it| it.len() >= FILE_BYTES);
    // A viewer on Windows can keep the file from being renamed. The line is kept all the same.
    let rotated = if is_full { rotate(folder) } else { Ok(()) };
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.create(true).append(true).open(&path)?;
    if file.metadata()?.len() == 0 {
        // A warning would only come back here.
        let _ = restrict_to_user(&path);
    }
    file.write_all(&[b"furyd ", VERSION.as_bytes(), b" ", line].concat()).and(rotated)
}

/// The log holds addresses and chat, so a part that every user can read is closed to them.
/// The other private files keep their mode on Unix, as a host may have opened a token to Prometheus.
pub fn keep_private(folder: &Path) {
    for part in (0..=OLD_FILES).map(|age| part_of(folder, age)) {
        files::keep_private(&part);
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            if part.metadata().is_ok_and(|file| file.permissions().mode() & 0o004 != 0) {
                // It fails only for a file of another user's.
                let _ = fs::set_permissions(&part, fs::Permissions::from_mode(0o600));
            }
        }
    }
}

fn part_of(folder: &Path, age: usize) -> PathBuf {
    folder.join(if age == 0 { LOG.into() } else { format!("{LOG}.{age}") })
}

fn rotate(folder: &Path) -> io::Result<()> {
    let part = |age| part_of(folder, age);
    let free = (1..OLD_FILES).find(|&age| !part(age).exists()).unwrap_or(OLD_FILES);
    (0..free).rev().try_for_each(|age| fs::rename(part(age), part(age + 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn no_part_can_be_read_by_every_user() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let [newest, older] = [0, 1].map(|age| part_of(folder.path(), age));
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        append(folder.path(), b"a line").unwrap();
        assert_eq!(mode(&newest), 0o600);
        fs::write(&older, "").unwrap();
        fs::set_permissions(&older, fs::Permissions::from_mode(0o644)).unwrap();
        keep_private(folder.path());
        assert_eq!(mode(&older), 0o600);
    }

    #[test]
    fn rotation_keeps_five_files_whichever_is_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str| folder.path().join(name);
        for round in 0..9 {
            append(folder.path(), &vec![b'0' + round; FILE_BYTES as usize]).unwrap();
            if round == 6 {
                fs::remove_file(file("furyd.log.1")).unwrap();
            }
        }
        let last_byte = |end| fs::read(file(&format!("furyd.log{end}"))).unwrap().pop().unwrap();
        assert_eq!(&["", ".1", ".2", ".3", ".4"].map(last_byte), b"87643");
        assert_eq!(folder.path().read_dir().unwrap().count(), 5);
    }
}
