//! The target for captures.

use std::sync::Arc;
use std::time::Duration;

use crate::capture::{
    Capture, CaptureError, ContextTracker, Dissector, Evidence, Filter, Flows, Header, Printer,
    Redactor, Replay, StallFinder, Style, Summary,
};
use crate::matches::BoundSettings;
use crate::settings::Sources;
use crate::settings::config::DEFAULT_PORT;
use crate::settings::profile::Profile;
use crate::ue3::wire::WireFormat;

/// A replay runs every tick of a pause, so a longer capture is not replayed.
const MAX_REPLAY: Duration = Duration::from_secs(30);

/// What is done with a capture. All of it for every input would be too slow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaptureJob {
    Print,
    PrintJson,
    SumUp,
    Diagnose,
    Redact,
    Replay,
    ReplayExactly,
}

impl CaptureJob {
    const ALL: [Self; 7] = {
        use CaptureJob::*;
        [Print, PrintJson, SumUp, Diagnose, Redact, Replay, ReplayExactly]
    };
}

/// The number of a [`CaptureJob`] in one byte, and then a file, which is read with the settings that
/// it carries. Returns what was printed, which for a replay that agrees is nothing.
pub fn captures(input: &[u8]) -> Result<String, CaptureError> {
    let Some((&number, file)) = input.split_first() else { return Ok(String::new()) };
    let job = CaptureJob::ALL[usize::from(number) % CaptureJob::ALL.len()];
    let mut capture = Capture::open(file)?;
    let header = capture.header.clone();
    let sources = header.as_ref().map(|it| it.sources.clone()).unwrap_or_default();
    let profile = Profile::with(&sources.profile);
    if let Err(error) = profile.wire.validate() {
        return Ok(error.to_string());
    }
    match (job, header) {
        (CaptureJob::Redact, Some(header)) => {
            let copy = Redactor::default().recording(header, &mut capture)?;
            let mut copy = Capture::open(&copy[..])?;
            copy.read(|_| Ok(()))?;
            Ok(format!("{} packets", copy.packets))
        }
        (CaptureJob::Replay | CaptureJob::ReplayExactly, header) => {
            if !is_short(capture, profile.wire)? {
                return Ok("it is too long".into());
            }
            let outcome = replay(file, header, sources, profile.wire, job);
            Ok(outcome.err().unwrap_or_default())
        }
        _ => decode(capture, sources, profile, job),
    }
}

fn port_of(header: Option<&Header>) -> u16 {
    header.map_or(DEFAULT_PORT, |it| it.server.port())
}

fn flows_of<T: Default>(capture: &Capture, wire: WireFormat) -> Flows<T> {
    let header = capture.header.as_ref();
    Flows::new(wire, port_of(header), header.map(Header::origin))
}

fn decode(
    mut capture: Capture,
    sources: Sources,
    profile: Profile,
    job: CaptureJob,
) -> Result<String, CaptureError> {
    let mut flows = flows_of::<(Dissector, StallFinder, Evidence)>(&capture, profile.wire);
    let (timeout, json) = (sources.config.stall_seconds.0, job == CaptureJob::PrintJson);
    let mut contexts = ContextTracker::following(profile, sources.game);
    let (mut text, mut summary, filter) = (Vec::new(), Summary::default(), Filter::default());
    let mut printer = Printer::new(&mut text, Style { json, bits: !json }, &filter);
    let outcome = capture.read(|frame| {
        contexts.note_frame(&frame);
        let Some((captured, (dissector, finder, evidence))) = flows.sort(&frame) else {
            return Ok(());
        };
        let context = &contexts.current;
        match job {
            CaptureJob::SumUp => dissector.dissect(context, &captured, &filter, &mut summary),
            CaptureJob::Diagnose => {
                finder.receive(context, &captured, timeout);
                evidence.receive(context, &captured);
                Ok(())
            }
            _ => dissector.dissect(context, &captured, &filter, &mut printer),
        }
    });
    let text = String::from_utf8_lossy(&text).into_owned() + &summary.report().to_string();
    let steers = |letter: char| letter.is_control() && letter != '\n';
    assert!(json || !text.contains(steers), "a capture can drive the terminal: {text:?}");
    outcome.map(|()| text)
}

fn replay(
    file: &[u8],
    header: Option<Header>,
    sources: Sources,
    wire: WireFormat,
    job: CaptureJob,
) -> Result<(), String> {
    let port = port_of(header.as_ref());
    let replay = Replay::load(Box::new(|| Capture::open(file)), header, wire, port)
        .map_err(|error| error.to_string())?;
    let settings = Arc::new(BoundSettings::bind(sources).map_err(|error| error.to_string())?);
    let outcome = if job == CaptureJob::Replay {
        replay.run(&settings)
    } else {
        replay.run_exactly(&settings)
    };
    outcome.map(drop).map_err(|difference| difference.to_string())
}

fn is_short(mut capture: Capture, wire: WireFormat) -> Result<bool, CaptureError> {
    let (mut flows, mut times) = (flows_of::<()>(&capture, wire), Vec::new());
    capture.read(|frame| {
        times.extend(frame.inputs.iter().map(|recorded| recorded.at));
        times.extend(flows.sort(&frame).map(|(captured, _)| captured.at));
        Ok(())
    })?;
    let span = times.iter().max().zip(times.iter().min()).map(|(last, first)| last.since(*first));
    Ok(span.is_some_and(|span| span <= MAX_REPLAY))
}
