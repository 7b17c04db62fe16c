//! `furyd decode`

mod diagnose;
mod evidence;
mod source;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
pub use evidence::evidence;
pub use source::{Source, warn_if_merged};

use super::options::SetupFlags;
use crate::base::text::{Escaped, escaped_json};
use crate::capture::{ContextTracker, DecodeContext, Dissector, Filter, Printer, Style, Summary};
use crate::settings::Sources;
use crate::settings::profile::Profile;
use crate::ue3::wire::ChannelId;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A pcapng file, a pcap file or hex text, gzipped or not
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
    /// Say where each client got stuck, and what to try
    #[arg(long, conflicts_with = "json")]
    diagnose: bool,
    /// Say which unconfirmed rules the recording confirms or refutes
    #[arg(long, conflicts_with_all = ["json", "summary", "diagnose"])]
    evidence: bool,
    /// The class on a channel whose opening is not in the capture, as in 3=GOCombatPlayerController
    #[arg(long, value_name = "CHANNEL=CLASS", value_parser = channel_and_class)]
    class: Vec<(ChannelId, String)>,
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

fn channel_and_class(text: &str) -> Result<(ChannelId, String), &'static str> {
    let pair = text
        .split_once('=')
        .and_then(|(channel, class)| Some((channel.trim().parse().ok()?, class.trim())));
    let pair = pair
        .filter(|(channel, _)| *channel > 0)
        .map(|(channel, class)| (ChannelId(channel), class.into()));
    pair.ok_or("give an actor's channel and its class, as in 3=GOCombatPlayerController")
}

pub fn run(args: Args) -> Result<()> {
    let mut source = open_source(&args)?;
    let filter = Filter { channel: args.channel, field: args.field.clone() };
    let mut out = BufWriter::new(io::stdout().lock());
    if let (Some(header), false) = (&source.capture.header, args.json) {
        writeln!(out, "recorded by furyd {} on {}", Escaped(&header.furyd), header.server)?;
        if let Some(part) = header.part {
            writeln!(
                out,
                "part {part}, which begins with the earlier datagrams that opened its channels"
            )?;
        }
    }
    let outcome = if args.diagnose {
        diagnose::diagnose(&mut source, &mut out)
    } else if args.evidence {
        evidence(&mut source, &args.setup, &mut out)
    } else if args.summary {
        let mut summary = Summary::default();
        source.walk(|context, captured, state: &mut Dissector| {
            state.dissect(context, captured, &filter, &mut summary)
        })?;
        let report = summary.report();
        Ok(if args.json {
            writeln!(out, "{}", escaped_json(&serde_json::to_string(&report)?))
        } else {
            write!(out, "{report}")
        }?)
    } else {
        let mut printer =
            Printer::new(&mut out, Style { json: args.json, bits: args.bits }, &filter);
        source.walk(|context, captured, state: &mut Dissector| {
            state.dissect(context, captured, &filter, &mut printer)
        })
    };
    outcome.and(out.flush().map_err(Into::into))
}

fn open_source(args: &Args) -> Result<Source<'static>> {
    let capture = source::open(&args.file)?;
    let Sources { config, profile, game, .. } = args.setup.for_capture(capture.header.as_ref())?;
    let mut profile = Profile::with(&profile);
    profile.wire.channels = args.channels.unwrap_or(profile.wire.channels);
    profile.wire.max_datagram = args.max_packet.unwrap_or(profile.wire.max_datagram);
    profile.wire.validate()?;
    let contexts = if args.setup.profile.is_none() && args.class.is_empty() {
        ContextTracker::following(profile, game)
    } else {
        let mut context = DecodeContext::new(profile, game);
        for (channel, class) in &args.class {
            context
                .name_class(*channel, class)
                .context("--class names a class of --game, or of the recording's own game")?;
        }
        ContextTracker::fixed(context)
    };
    let name = args.file.display().to_string();
    Ok(Source {
        name,
        capture,
        contexts,
        port: args.port,
        connection: args.connection,
        stall_timeout: config.stall_seconds.0,
    })
}
