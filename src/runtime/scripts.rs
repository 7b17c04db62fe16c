//! Reads an owner's rule scripts, and keeps the watchdog that bounds them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Once;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::process::processor_time;
use crate::base::ron_text::RonText;
use crate::install::read_file;
use crate::rules::{MAX_SCRIPT_BYTES, WATCHDOG_PERIOD, note_watchdog_period};
use crate::settings::rules::ScriptKind;

/// What editors and habit make of a script's name.
const MISTAKEN_ENDINGS: [&str; 3] = [".lua", ".lua.txt", ".luau.txt"];

/// By their paths below `folder`, in lower case, as Windows would compare them.
pub fn read_scripts(folder: &Path) -> Result<BTreeMap<String, String>> {
    ensure!(folder.is_dir(), "the folder of rules, {}, is not there", folder.display());
    let mut scripts = BTreeMap::new();
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_name().to_string_lossy().starts_with('.')
    };
    for entry in
        WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|it| !is_hidden(it))
    {
        let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
        let (path, shown) = (entry.path(), entry.path().display());
        let name = path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/").to_lowercase();
        if MISTAKEN_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            bail!("{shown} would not be run; a script's name ends in .luau");
        }
        if !name.ends_with(".luau") || name.ends_with(".d.luau") || entry.file_type().is_dir() {
            continue;
        }
        ensure!(
            ScriptKind::of(&name).is_some(),
            "{shown} would not be run; adapters lie in the folder of rules, and other scripts in its folders `modes`, `once` and `lib`"
        );
        // Twice the limit, as UTF-16 takes two bytes a letter.
        ensure!(
            entry.metadata()?.len() <= 2 * MAX_SCRIPT_BYTES as u64,
            "{shown} is too large; a script has up to {MAX_SCRIPT_BYTES} bytes"
        );
        let text = RonText::text_of(shown.to_string(), &read_file(path)?)?;
        ensure!(
            scripts.insert(name, text).is_none(),
            "{shown} differs from another script's name only in letter case"
        );
    }
    start_watchdog();
    Ok(scripts)
}

/// Call it before any script but the embedded ones is run.
pub fn start_watchdog() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        if let Err(error) = std::thread::Builder::new().name("watchdog".into()).spawn(watch) {
            tracing::warn!("scripts are limited by their steps alone: {error}");
        }
    });
}

/// Time that the system gives to other programs does not count. Nor can furyd's other threads make
/// the periods pass faster than the clock does.
fn watch() {
    let mut noted_at = processor_time();
    loop {
        std::thread::sleep(WATCHDOG_PERIOD);
        let now = processor_time();
        if now >= noted_at + WATCHDOG_PERIOD {
            noted_at = (noted_at + WATCHDOG_PERIOD).max(now.saturating_sub(WATCHDOG_PERIOD));
            note_watchdog_period();
        }
    }
}
