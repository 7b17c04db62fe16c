//! A capture file, with the settings that it is read by.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::capture::{
    Capture, CaptureError, ContextTracker, DecodeContext, FlowDatagram, Flows, Header,
};
use crate::settings::config::DEFAULT_PORT;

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
    warn_if_merged(capture.header.as_ref(), path)?;
    Ok(capture)
}

pub fn warn_if_merged(header: Option<&Header>, path: &Path) -> io::Result<()> {
    if header.is_some_and(|it| it.is_merged) {
        writeln!(
            io::stderr(),
            "warning: {}: mergecap has made this of several files, and all of it is read with the settings of the first. That suits only the parts of one recording, joined in order with `mergecap -a`",
            path.display()
        )?;
    }
    Ok(())
}

pub struct Source<'a> {
    pub name: String,
    pub capture: Capture<'a>,
    pub contexts: ContextTracker,
    pub port: Option<u16>,
    /// The only connection that is of interest.
    pub connection: Option<u64>,
    pub stall_timeout: Duration,
}

impl Source<'_> {
    /// Visits the game's datagrams. A file that is cut short is read up to the cut, with a warning.
    pub fn walk<T: Default>(
        &mut self,
        mut visit: impl FnMut(&DecodeContext, &FlowDatagram, &mut T) -> io::Result<()>,
    ) -> Result<()> {
        let Self { name, capture, contexts, port, connection, .. } = self;
        let header = capture.header.as_ref();
        let port = port
            .or(header.map(|it| it.server.port()))
            .filter(|_| !capture.is_text())
            .unwrap_or(DEFAULT_PORT);
        let (mut flows, mut any_frames) =
            (Flows::new(contexts.current.profile.wire, port, header.map(Header::origin)), false);
        let outcome = capture.read(|frame| {
            contexts.note_frame(&frame);
            let Some((captured, state)) = flows.sort(&frame) else { return Ok(()) };
            any_frames |= captured.datagram.is_ok();
            if connection.is_some_and(|wanted| wanted != captured.connection) {
                return Ok(());
            }
            visit(&contexts.current, &captured, state)
        });
        if let Some(cut) = flows.cut {
            ensure!(any_frames, "{name}: {cut}");
            writeln!(
                io::stderr(),
                "warning: {name}: {cut}. They are left out, so what seems lost or stuck may not be"
            )?;
        }
        match outcome {
            Err(CaptureError::Io(error)) => Err(anyhow::Error::from(error).context(name.clone())),
            Err(cut @ CaptureError::Truncated(_)) if any_frames => {
                Ok(writeln!(io::stderr(), "warning: {name}: {cut}")?)
            }
            Err(error) => bail!("{name}: {error}"),
            Ok(()) if any_frames => Ok(()),
            Ok(()) if let Some(link) = capture.unread_link.take() => {
                bail!("{name}: {}", CaptureError::LinkType(link))
            }
            Ok(()) => bail!(
                "{name}: no Unreal traffic in its {} packet(s). For a capture that begins after HELLO give --port, and see that no snap length has cut the packets; for another game, --channels and --max-packet",
                capture.packets
            ),
        }
    }
}
