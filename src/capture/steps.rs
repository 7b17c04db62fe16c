//! A capture as the inputs and outputs of a server, in order of time.
//!
//! A file is not quite in that order: a handshake is written once its match is known, and a command
//! with the next packet. A first reading keeps just the steps that come late. Each later reading
//! streams the rest, and puts those in their places.

use std::time::Duration;

use super::contexts::fill_game;
use super::flows::{FlowDatagram, Flows};
use super::frame::CaptureError;
use super::header::{Header, RecordedInput};
use super::read::Capture;
use super::record::Recorded;
use crate::base::Moment;
use crate::server::{AdminCommand, Input};
use crate::ue3::schema::Description;
use crate::ue3::wire::WireFormat;

#[derive(Clone, Debug)]
pub enum Step {
    Datagram { connection: u64, recorded: Recorded },
    Input(Box<Input>),
    Rebound,
}

/// Opens the same capture each time.
pub type Opener<'a> = Box<dyn Fn() -> Result<Capture<'a>, CaptureError> + 'a>;

/// A step's time, and its position in the file.
type Place = (Moment, u64);

pub struct Steps<'a> {
    open: Opener<'a>,
    wire: WireFormat,
    port: u16,
    origin: Option<Duration>,
    whole_game: Option<Description>,
    late: Vec<(Place, Step)>,
    /// At the first reading. A running server's recording grows meanwhile.
    count: u64,
}

/// What a reading has found besides the steps.
pub struct Reading {
    pub flows: Flows<()>,
    pub unread_link: Option<String>,
    pub outcome: Result<(), CaptureError>,
}

impl<'a> Steps<'a> {
    /// The first reading, which shows `visit` the steps in the order of the file.
    pub fn survey(
        open: Opener<'a>,
        header: Option<&Header>,
        wire: WireFormat,
        port: u16,
        mut visit: impl FnMut(Moment, &Step),
    ) -> Result<(Self, Reading), CaptureError> {
        let (origin, whole_game) =
            (header.map(Header::origin), header.and_then(|it| it.sources.game.clone()));
        let steps = Self { open, wire, port, origin, whole_game, late: Vec::new(), count: 0 };
        let (mut late, mut count) = (Vec::new(), 0);
        let reading = steps.read(|place, is_late, step| {
            visit(place.0, &step);
            late.extend(is_late.then_some((place, step)));
            count += 1;
        })?;
        late.sort_by_key(|(place, _)| *place);
        Ok((Self { late, count, ..steps }, reading))
    }

    pub fn for_each(&self, mut visit: impl FnMut(Moment, &Step)) -> Result<(), CaptureError> {
        let (mut late, mut count) = (self.late.iter().peekable(), 0);
        let reading = self.read(|place, is_late, step| {
            count += 1;
            if !is_late && count <= self.count {
                while let Some(((at, _), step)) = late.next_if(|(it, _)| *it < place) {
                    visit(*at, step);
                }
                visit(place.0, &step);
            }
        })?;
        if count < self.count {
            return reading.outcome.and(Err(CaptureError::Truncated(count)));
        }
        Ok(())
    }

    /// `visit` is told whether a step lies before one that came earlier in the file.
    fn read(&self, mut visit: impl FnMut(Place, bool, Step)) -> Result<Reading, CaptureError> {
        let (mut capture, mut flows) =
            ((self.open)()?, Flows::new(self.wire, self.port, self.origin));
        let (mut latest, mut position) = (Moment::START, 0);
        let mut pass = |at: Moment, step| {
            visit((at, position), at < latest, step);
            (latest, position) = (latest.max(at), position + 1);
        };
        let outcome = capture.read(|mut frame| {
            for RecordedInput { at, input, .. } in frame.inputs.drain(..) {
                let Some(mut input) = input else { continue };
                if let Input::Command(AdminCommand::Reload { sources, .. }) = &mut input {
                    fill_game(sources, self.whole_game.as_ref());
                }
                pass(at, Step::Input(Box::new(input)));
            }
            if let Some((FlowDatagram { connection, client: peer, to_server, at, bytes, .. }, ())) =
                flows.sort(&frame)
            {
                if frame.is_rebound {
                    pass(at, Step::Rebound);
                }
                pass(
                    at,
                    Step::Datagram {
                        connection,
                        recorded: Recorded { at, peer, to_server, bytes: bytes.into() },
                    },
                );
            }
            Ok(())
        });
        Ok(Reading { flows, unread_link: capture.unread_link, outcome })
    }
}
