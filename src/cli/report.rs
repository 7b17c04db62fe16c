//! `furyd report`: packs what a first run has shown into one file to send.

use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::decode::{Source, evidence};
use super::options::SetupFlags;
use crate::base::VERSION;
use crate::base::text::{Escaped, list, without_quoted_lines};
use crate::capture::{Capture, CaptureError, ChatFinder, ContextTracker, Redactor};
use crate::doctor;
use crate::runtime::{Setup, state};
use crate::settings::config::Config;
use crate::settings::profile::Profile;

/// Where the docs have people record to, which a flag of `serve` does not tell this command.
pub(super) const USUAL_RECORDINGS: &str = "recordings";
pub(super) const USUAL_FILE: &str = "furyd-report.zip";
const MAX_MATCHES: usize = 4;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A recording, or a folder of whose newest run those without chat are taken [default: the config's `record`, or recordings]
    pub(super) recording: Option<PathBuf>,
    #[command(flatten)]
    pub(super) setup: SetupFlags,
    /// The zip file to write. One that exists is not replaced
    #[arg(long, value_name = "FILE", default_value = USUAL_FILE)]
    pub(super) out: PathBuf,
    /// From this time on only the user has played, so the chat is theirs to send.
    #[arg(skip)]
    pub(super) alone_since: Option<SystemTime>,
}

pub fn run(args: Args) -> Result<()> {
    if args.out.exists() {
        bail!("{} exists already; delete it, or name another file with --out", args.out.display());
    }
    // A file that does not load is just what a report is wanted for. `doctor.txt` has its error.
    let config = Setup::config_alone(args.setup.config.as_deref()).unwrap_or_default();
    let (mut redactor, mut texts, mut files, mut left_out) =
        (Redactor::default(), Vec::new(), Vec::new(), Vec::new());
    config
        .reservations
        .iter()
        .flat_map(|it| &it.session_key)
        .for_each(|key| _ = redactor.key(key.reveal()));
    texts.push(("doctor.txt", doctor_text(&args.setup)));

    let place = args
        .recording
        .as_ref()
        .or(config.record.as_ref())
        .map_or(Path::new(USUAL_RECORDINGS), |it| it);
    let found = newest_recordings(place);
    let mut recordings = Vec::new();
    for path in &found {
        let recording = redact(path, &mut redactor).with_context(|| path.display().to_string())?;
        let written = path.metadata()?.modified()?;
        let is_own = args.alone_since.is_some_and(|since| written >= since);
        if path != place && !is_own && may_hold_chat(path, &recording)? {
            left_out.push(format!("{}, as it may hold chat. To send it, name it.", path.display()));
        } else {
            recordings.push((path, recording));
        }
    }
    let mut evidence = String::new();
    for (number, (path, recording)) in (1..).zip(recordings) {
        let name = if number == 1 {
            "recording.pcapng".into()
        } else {
            format!("recording-{number}.pcapng")
        };
        evidence += &format!(
            "== {name}\n{}\n",
            evidence_text(&name, &recording, &args.setup)
                .unwrap_or_else(|error| format!("error: {error:#}"))
        );
        writeln!(io::stdout(), "{name} is made from {}", path.display())?;
        files.push((name, recording));
    }
    if found.is_empty() {
        ensure!(args.recording.is_none(), "there is no recording at {}", place.display());
        left_out.push(format!(
            "a recording, as {} has none. Serve with --record {USUAL_RECORDINGS}",
            place.display()
        ));
    } else if !evidence.is_empty() {
        texts.push(("evidence.txt", evidence));
    }

    let profile = Setup::profile_file(
        args.setup.config.as_deref(),
        args.setup.profile.as_ref().or(config.profile.as_ref()),
    );
    let probed = Some(config.state.join(state::PROBED)).filter(|it| it.exists());
    for (name, path) in [
        (state::LOG, Some(config.state.join(state::LOG))),
        ("profile.ron", profile),
        (state::PROBED, probed),
    ] {
        match path.map(|path| (fs::read(&path), path)) {
            Some((Ok(bytes), _)) => {
                let text = encoding_rs::UTF_8.decode(&bytes).0;
                texts.push((
                    name,
                    if name == state::LOG { without_chat(&text) } else { text.into() },
                ))
            }
            Some((Err(error), path)) => left_out.push(format!("{}: {error}", path.display())),
            None => {}
        }
    }
    files.extend(texts.into_iter().map(|(name, text)| {
        (name.into(), redactor.text(&without_secrets(text, &config)).into_bytes())
    }));
    write_zip(&args.out, &files).with_context(|| format!("cannot write {}", args.out.display()))?;

    let mut out = io::stdout().lock();
    let names = list(files.iter().map(|(name, _)| name));
    writeln!(out, "Wrote {}, with {names}.", args.out.display())?;
    left_out.iter().try_for_each(|what| writeln!(out, "Left out: {what}"))?;
    Ok(writeln!(
        out,
        "Session keys, addresses and your home folder are replaced, and the log's chat is left out. Players' names stay, and so does the chat of a recording that is packed."
    )?)
}

fn doctor_text(flags: &SetupFlags) -> String {
    let lines = match flags.load(|_| ()).and_then(doctor::examine) {
        Ok(report) => {
            [report.lines, report.failures.iter().map(|it| format!("error: {it}")).collect()]
                .concat()
        }
        // The lines that it quotes of the config could hold a key, which is then not known as one.
        Err(error) => {
            let message = format!("error: {error:#}");
            let may_quote = Setup::config_alone(flags.config.as_deref()).is_ok();
            let message = if may_quote { message } else { without_quoted_lines(&message) };
            message.lines().map(String::from).collect()
        }
    };
    lines.iter().fold(format!("furyd {VERSION} on {}\n", std::env::consts::OS), |text, line| {
        format!("{text}{}\n", Escaped(line))
    })
}

/// Those of the run that wrote last: its matches', the newest first, then the latest part of a
/// long one, and then that of the connections that got no seat.
fn newest_recordings(place: &Path) -> Vec<PathBuf> {
    if place.is_file() {
        return vec![place.into()];
    }
    let entries = place
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it.path()));
    let mut recordings: Vec<_> =
        entries.filter(|(_, path)| path.extension().is_some_and(|it| it == "pcapng")).collect();
    recordings.sort();
    // A name begins with `furyd-DATE-TIME` of the server's start.
    let run = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .split('-')
            .take(3)
            .collect::<String>()
    };
    let newest = recordings.last().map(|(_, path)| run(path));
    let of_run =
        recordings.into_iter().rev().map(|(_, path)| path).filter(|path| Some(run(path)) == newest);
    let has_word =
        |path: &Path, word| path.file_name().unwrap_or_default().to_string_lossy().contains(word);
    let (later_parts, first_parts): (Vec<_>, Vec<_>) =
        of_run.partition(|path| has_word(path, "-part-"));
    let (unseated, matches): (Vec<_>, Vec<_>) =
        first_parts.into_iter().partition(|path| has_word(path, "-unseated"));
    let latest_part = later_parts.into_iter().find(|path| !has_word(path, "-unseated"));
    matches.into_iter().take(MAX_MATCHES).chain(latest_part).chain(unseated).collect()
}

fn may_hold_chat(path: &Path, recording: &[u8]) -> Result<bool> {
    let mut source = source_of(&path.display().to_string(), recording)?;
    let mut has_datagrams = false;
    let mut may_hold_chat = false;
    let outcome = source.walk(|context, captured, finder: &mut ChatFinder| {
        has_datagrams |= captured.datagram.is_ok();
        may_hold_chat |= finder.may_hold_chat(context, captured);
        Ok(())
    });
    // The walk also fails for a recording that has no datagram of the game's, and so no chat.
    Ok(may_hold_chat || (has_datagrams && outcome.is_err()))
}

/// What the rules have said stays, as it tells how a fight went.
fn without_chat(log: &str) -> String {
    let chat = Regex::new(r" INFO match \d+ (team )?chat, ").expect("the pattern is valid");
    let is_kept = |line: &&str| {
        chat.find(line).is_none_or(|found| line[found.end()..].starts_with("the rules: "))
    };
    log.split_inclusive('\n').filter(is_kept).collect()
}

fn redact(path: &Path, redactor: &mut Redactor) -> Result<Vec<u8>> {
    let mut capture = File::open(path).map_err(CaptureError::from).and_then(Capture::open)?;
    let header = capture
        .header
        .take()
        .context("furyd did not record this, so it cannot tell what in it is private")?;
    Ok(redactor.recording(header, &mut capture)?)
}

fn source_of<'a>(name: &str, recording: &'a [u8]) -> Result<Source<'a>> {
    let sources =
        Capture::open(recording)?.into_whole_header().map(|it| it.sources).unwrap_or_default();
    Ok(Source {
        name: name.into(),
        capture: Capture::open(recording)?,
        contexts: ContextTracker::following(Profile::with(&sources.profile), sources.game),
        port: None,
        connection: None,
        stall_timeout: sources.config.stall_seconds.0,
    })
}

fn evidence_text(name: &str, recording: &[u8], flags: &SetupFlags) -> Result<String> {
    let mut text = Vec::new();
    evidence(&mut source_of(name, recording)?, flags, &mut text)?;
    Ok(String::from_utf8(text)?)
}

/// The token is in no file that is packed, unless someone has put it there.
fn without_secrets(text: String, config: &Config) -> String {
    let token = fs::read_to_string(config.state.join(state::ADMIN_TOKEN)).ok();
    let public = config.public_address.as_ref().and_then(|it| Some(it.host.as_ref()?.to_string()));
    let lobby = config.lobby.url.clone().map(String::from);
    let lobby = lobby.as_deref().and_then(|url| url.split_once("://")).map(|(_, site)| site);
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    let home = home.map(|home| home.display().to_string());
    let home_with_slashes = home.as_ref().map(|home| home.replace('\\', "/"));
    let secrets = [
        (token.as_deref(), "TOKEN"),
        (lobby, "LOBBY_ADDRESS"),
        (public.as_deref(), "PUBLIC_ADDRESS"),
        (home.as_deref(), "~"),
        (home_with_slashes.as_deref(), "~"),
    ];
    secrets.into_iter().fold(text, |text, (secret, stand_in)| match secret.map(str::trim) {
        Some(secret) if !secret.is_empty() => text.replace(secret, stand_in),
        _ => text,
    })
}

fn write_zip(path: &Path, files: &[(String, Vec<u8>)]) -> Result<()> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(fs::write(path, zip.finish()?.into_inner())?)
}
