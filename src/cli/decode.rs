//! `furyd decode`

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::options::SetupFlags;
use crate::base::text::Escaped;
use crate::capture::{
    Capture, CaptureError, DecodeContext, Dissector, Filter, FlowDatagram, Flows, Header, Printer,
    StallFinder, Style, Summary,
};
use crate::settings::Sources;
use crate::settings::config::DEFAULT_PORT;
use crate::settings::profile::Profile;

/// `--diagnose` closes with how far this many connections got. Stalls are shown for all.
const MAX_LISTED: usize = 100;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A pcapng file, a pcap file or hex text
    file: PathBuf,
    #[command(flatten)]
    setup: SetupFlags,
    /// Show only this connection, by its number in the output
    #[arg(long, value_name = "N")]
    connection: Option<u64>,
    /// Show only this channel
    #[arg(long, value_name = "N")]
    channel: Option<u16>,
    /// Show only this property, call or control verb
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// Show which bits made each field
    #[arg(long)]
    bits: bool,
    /// Count by call and property
    #[arg(long, conflicts_with = "diagnose")]
    summary: bool,
    /// Say where each client got stuck
    #[arg(long, conflicts_with = "json")]
    diagnose: bool,
    /// Print one JSON object a datagram
    #[arg(long)]
    json: bool,
    /// The bound of channel numbers, for other games [default: 1023]
    #[arg(long, value_name = "N")]
    channels: Option<u16>,
    /// The largest datagram in bytes, for other games [default: 512]
    #[arg(long, value_name = "N")]
    max_packet: Option<u16>,
    /// The server's port, for a capture that begins after HELLO [default: 7777]
    #[arg(long)]
    port: Option<u16>,
}

pub fn open(path: &Path) -> Result<Capture<'static>> {
    let open = || {
        let capture = File::open(path).map_err(CaptureError::from).and_then(Capture::open);
        capture.with_context(|| path.display().to_string())
    };
    let mut capture = open()?;
    // A pipe can be read only once.
    if capture.header.is_some() && path.is_file() {
        capture.header = open()?.into_whole_header();
    }
    Ok(capture)
}

pub fn run(args: Args) -> Result<()> {
    let mut capture = open(&args.file)?;
    let Sources { config, profile, game, .. } = args.setup.for_capture(capture.header.as_ref())?;
    let mut profile = Profile::with(&profile);
    profile.wire.channels = args.channels.unwrap_or(profile.wire.channels);
    profile.wire.max_datagram = args.max_packet.unwrap_or(profile.wire.max_datagram);
    profile.wire.validate()?;
    let context = DecodeContext::new(profile, game);
    let filter =
        Filter { connection: args.connection, channel: args.channel, field: args.field.clone() };
    let mut out = BufWriter::new(io::stdout().lock());
    if let (Some(header), false) = (&capture.header, args.json) {
        writeln!(out, "recorded by furyd {} on {}", Escaped(&header.furyd), header.server)?;
    }
    let outcome = if args.diagnose {
        diagnose(&mut capture, &args, &context, config.stall_seconds.0, &mut out)
    } else if args.summary {
        let mut summary = Summary::default();
        walk(&mut capture, &args, &context, |captured, state: &mut Dissector| {
            state.dissect(&context, captured, &filter, &mut summary)
        })?;
        let report = summary.report();
        Ok(if args.json {
            writeln!(out, "{}", serde_json::to_string(&report)?)
        } else {
            write!(out, "{report}")
        }?)
    } else {
        let mut printer =
            Printer::new(&mut out, Style { json: args.json, bits: args.bits }, &filter);
        walk(&mut capture, &args, &context, |captured, state: &mut Dissector| {
            state.dissect(&context, captured, &filter, &mut printer)
        })
    };
    outcome.and(out.flush().map_err(Into::into))
}

/// Visits the game's datagrams. A file that is cut short is read up to the cut, with a warning.
fn walk<T: Default>(
    capture: &mut Capture,
    args: &Args,
    context: &DecodeContext,
    mut visit: impl FnMut(&FlowDatagram, &mut T) -> io::Result<()>,
) -> Result<()> {
    let (name, header) = (args.file.display(), capture.header.as_ref());
    let port = args
        .port
        .or(header.map(|it| it.server.port()))
        .filter(|_| !capture.is_text())
        .unwrap_or(DEFAULT_PORT);
    let (mut flows, mut any_frames) =
        (Flows::new(context.profile.wire, port, header.map(Header::origin)), false);
    let outcome = capture.read(|frame| {
        let Some((captured, state)) = flows.sort(&frame) else { return Ok(()) };
        any_frames |= captured.datagram.is_ok();
        visit(&captured, state)
    });
    match outcome {
        Err(CaptureError::Io(error)) => Err(anyhow::Error::from(error).context(name.to_string())),
        Err(cut @ CaptureError::Truncated(_)) if any_frames => {
            Ok(writeln!(io::stderr(), "warning: {name}: {cut}")?)
        }
        Err(error) => bail!("{name}: {error}"),
        Ok(()) if any_frames => Ok(()),
        Ok(()) => bail!(
            "{name}: no Unreal traffic in its {} packet(s). For a capture that begins after HELLO give --port; for another game, --channels and --max-packet",
            capture.packets
        ),
    }
}

fn diagnose(
    capture: &mut Capture,
    args: &Args,
    context: &DecodeContext,
    timeout: std::time::Duration,
    out: &mut impl Write,
) -> Result<()> {
    let mut stages = BTreeMap::new();
    walk(capture, args, context, |captured, finder: &mut StallFinder| {
        if args.connection.is_some_and(|wanted| wanted != captured.connection) {
            return Ok(());
        }
        let diagnoses = finder.receive(context, captured, timeout);
        let refusal = finder.take_refusal().map(|reason| format!("was sent FAILURE {reason}"));
        for text in diagnoses.iter().map(ToString::to_string).chain(refusal) {
            let seconds = captured.at.elapsed().as_secs_f64();
            writeln!(
                out,
                "connection {} ({}), at {seconds:.1} s, {}",
                captured.connection,
                captured.client,
                Escaped(&text)
            )?;
        }
        if stages.len() < MAX_LISTED || stages.contains_key(&captured.connection) {
            let (stage, stalls) = stages.entry(captured.connection).or_insert((finder.stage(), 0));
            (*stage, *stalls) = (finder.stage(), *stalls + diagnoses.len());
        }
        Ok(())
    })?;
    for (connection, (stage, stalls)) in stages {
        let outcome =
            if stalls == 0 { "no stall".into() } else { format!("{stalls} stall(s), see above") };
        writeln!(
            out,
            "connection {connection} got as far as: {}; {outcome}",
            format!("{stage:?}").to_lowercase()
        )?;
    }
    Ok(())
}
