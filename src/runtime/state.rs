//! The text files of the `state/` folder. Each is replaced atomically.

use std::collections::BTreeSet;
use std::fs;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;
use crate::base::ron_text::{Format, to_text};
use crate::connection::PersistentState;
use crate::install::read_file;
use crate::store::random_secret;

pub const CHECKSUMS: &str = "checksums.ron";
pub const BANS: &str = "bans.ron";
pub const PROBED: &str = "probed.ron";
pub const LOG: &str = "furyd.log";
pub const ADMIN_TOKEN: &str = "admin-token";
pub const ADMIN_ADDRESS: &str = "admin-address";
const SHORTEST_TOKEN: usize = 16;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bans {
    format: Format<1>,
    addresses: BTreeSet<IpAddr>,
}

/// Makes the folder, and clears away what a kill left half written.
pub fn prepare(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the state folder {}", folder.display()))?;
    for entry in folder.read_dir()?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(files::DRAFT_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// A file that is there but cannot be read is an error, so that it is never written over.
pub fn load(folder: &Path) -> Result<PersistentState> {
    fn read<T: DeserializeOwned + Default>(path: PathBuf) -> Result<T> {
        Ok(if path.exists() { files::read_ron(&path)?.parse()? } else { T::default() })
    }
    Ok(PersistentState {
        checksums: read(folder.join(CHECKSUMS))?,
        bans: read::<Bans>(folder.join(BANS))?.addresses,
    })
}

/// Made at the first start.
pub fn admin_token(folder: &Path) -> Result<String> {
    let path = folder.join(ADMIN_TOKEN);
    if !path.exists() {
        files::replace(&path, &random_secret())?;
    }
    let token = String::from_utf8_lossy(&read_file(&path)?).trim().to_owned();
    let is_sound =
        token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_alphanumeric());
    ensure!(
        is_sound,
        "{} holds no token of {SHORTEST_TOKEN} or more letters and digits; delete it to get a new one",
        path.display()
    );
    Ok(token)
}

/// Writes the persistent state on a thread of its own, so that a slow disk never holds a tick up.
#[derive(Debug)]
pub struct Saver {
    queue: SyncSender<PersistentState>,
    thread: JoinHandle<()>,
}

impl Saver {
    pub fn start(folder: PathBuf, mut saved: PersistentState) -> Self {
        let (queue, states) = mpsc::sync_channel::<PersistentState>(1);
        let thread = thread::spawn(move || {
            let mut has_warned = false;
            for state in states {
                match save(&folder, &state, &saved) {
                    Ok(()) => (saved, has_warned) = (state, false),
                    Err(error) if !std::mem::replace(&mut has_warned, true) => {
                        tracing::warn!("{error:#}")
                    }
                    Err(_) => {}
                }
            }
        });
        Self { queue, thread }
    }

    /// Returns false if the thread is still busy; offer it again later.
    pub fn offer(&self, state: &PersistentState) -> bool {
        self.queue.try_send(state.clone()).is_ok()
    }

    pub fn finish(self, state: &PersistentState) {
        let _ = self.queue.send(state.clone());
        drop(self.queue);
        let _ = self.thread.join();
    }
}

fn save(folder: &Path, state: &PersistentState, saved: &PersistentState) -> Result<()> {
    if state.bans != saved.bans {
        files::replace(
            &folder.join(BANS),
            &to_text(&Bans { format: Format, addresses: state.bans.clone() }, 2),
        )?;
    }
    if state.checksums != saved.checksums {
        files::replace(&folder.join(CHECKSUMS), &to_text(&state.checksums, 2))?;
    }
    Ok(())
}
