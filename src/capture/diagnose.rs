//! Feeds one captured connection to the same [`Progress`] that the server uses.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::flows::FlowDatagram;
use super::payloads::{DecodeContext, Item};
use super::transcript::Reassembler;
use crate::base::Moment;
use crate::connection::{Diagnosis, Progress, Stage, Symptom, read_client_call};
use crate::settings::profile::RpcHandler;
use crate::ue3::handshake::Line;
use crate::ue3::schema::{Class, Field};
use crate::ue3::wire::{BitReader, BitWriter, Bunch, ChannelId};

/// Of a client's bunches on one channel, this many are kept for trying other settings on.
const MAX_SAMPLES: usize = 4096;

#[derive(Debug, Default)]
pub struct StallFinder {
    reassembler: Reassembler,
    state: StallState,
}

#[derive(Debug)]
struct StallState {
    progress: Progress,
    diagnoses: Vec<Diagnosis>,
    refusal: Option<String>,
    received_at: Moment,
    has_packages: bool,
    /// False for a capture that begins late.
    has_hello: bool,
    is_over: bool,
    rebinds: u32,
    /// Channels that the server has closed. What the client still sends on them means nothing.
    closed: BTreeSet<ChannelId>,
    /// The class of the first actor on which the client has made a call, and those calls' bits.
    samples: Option<(Arc<Class>, Vec<BitWriter>)>,
}

impl Default for StallState {
    fn default() -> Self {
        Self {
            progress: Progress::new(Moment::START),
            diagnoses: Vec::new(),
            refusal: None,
            received_at: Moment::START,
            has_packages: false,
            has_hello: false,
            is_over: false,
            rebinds: 0,
            closed: BTreeSet::new(),
            samples: None,
        }
    }
}

impl StallFinder {
    pub fn progress(&self) -> &Progress {
        &self.state.progress
    }

    /// The class of the client's controller, and the payloads that it has sent on that channel.
    pub fn samples(&self) -> Option<(&Class, &[BitWriter])> {
        self.state.samples.as_ref().map(|(class, payloads)| (&**class, &payloads[..]))
    }

    /// What the server's FAILURE line said, when it has just been seen.
    pub fn take_refusal(&mut self) -> Option<String> {
        self.state.refusal.take()
    }

    /// Returns the diagnoses that this datagram has led to.
    pub fn receive(
        &mut self,
        context: &DecodeContext,
        captured: &FlowDatagram,
        timeout: Duration,
    ) -> Vec<Diagnosis> {
        let (state, now) = (&mut self.state, captured.at.earlier_by(captured.paused));
        if state.is_over {
            return Vec::new();
        }
        if std::mem::replace(&mut state.rebinds, captured.rebinds) != captured.rebinds
            && state.progress.stage() >= Stage::Joined
        {
            state.progress.note_spawned();
            state.samples = None;
        }
        if captured.to_server {
            state.received_at = now;
            captured.datagram.iter().for_each(|it| state.progress.note_datagram(it.has_ack, now));
        }
        self.reassembler.receive(context, captured, |decoder, bunch| {
            let header = bunch.header;
            if captured.to_server && header.channel != ChannelId::CONTROL {
                return state.receive_from_client(
                    context,
                    decoder.class_or_named(context, header.channel),
                    bunch,
                );
            }
            decoder.read(context, bunch, |decoded| match decoded.item {
                Item::Line(text) => state.receive_line(Line::parse(text), now, timeout),
                Item::Field { field: Field::Function(_), .. } => {
                    state.progress.note_join_sequence_sent()
                }
                _ => {}
            });
            if captured.to_server && header.close {
                state.diagnoses.extend(state.progress.finish().filter(|_| state.has_hello));
                state.is_over = true;
            } else if header.close {
                state.closed.insert(header.channel);
            } else if header.open {
                state.closed.remove(&header.channel);
            }
        });
        if !state.is_over && state.has_hello {
            state.diagnoses.extend(state.progress.check(timeout));
        }
        std::mem::take(&mut state.diagnoses)
    }
}

impl StallState {
    fn receive_line(&mut self, line: Line, now: Moment, timeout: Duration) {
        match line {
            Line::Hello { .. } => self.has_hello = true,
            Line::Uses { package, id } => {
                self.has_packages = true;
                self.progress.note_uses(&package, &id);
            }
            Line::Have { id, .. } => self.progress.note_have(&id),
            Line::Welcome { .. } => self.progress.note_welcome(),
            _ if self.progress.symptom() == Symptom::NoLogin
                && !matches!(line, Line::Failure(_)) => {}
            Line::Crc { .. } => self.progress.note_loading(),
            Line::Join if self.progress.stage() < Stage::Joined => {
                self.diagnoses.extend(self.progress.note_join());
                if self.has_packages {
                    self.progress.note_spawned();
                }
            }
            Line::Failure(reason) => {
                if now.since(self.received_at) >= timeout {
                    self.diagnoses.extend(self.progress.finish());
                }
                (self.refusal, self.is_over) = (Some(reason), true);
            }
            _ => {}
        }
    }

    fn receive_from_client(
        &mut self,
        context: &DecodeContext,
        class: Option<&Arc<Class>>,
        Bunch { header, payload }: Bunch,
    ) {
        if self.closed.contains(&header.channel) {
            return;
        }
        if !self.has_hello && self.progress.stage() < Stage::Joined {
            self.progress.note_spawned();
        }
        match class {
            _ if payload.is_empty() => {}
            Some(class) => self.receive_calls(context, class, payload),
            None => self.progress.note_call(true),
        }
        if header.close {
            let class = class.map_or(format!("the actor on channel {}", header.channel), |class| {
                class.path.clone()
            });
            self.diagnoses.extend(self.progress.record(Diagnosis::ClosedChannel { class }));
        }
    }

    fn receive_calls(
        &mut self,
        context: &DecodeContext,
        class: &Arc<Class>,
        mut payload: BitReader,
    ) {
        let (sampled, samples) = self.samples.get_or_insert_with(|| (class.clone(), Vec::new()));
        if Arc::ptr_eq(sampled, class) && samples.len() < MAX_SAMPLES {
            samples.push(payload.into());
        }
        let mut arguments = Vec::new();
        while !payload.is_empty() {
            let handle = match read_client_call(
                class,
                &mut payload,
                &context.profile.wire,
                &mut arguments,
            ) {
                Ok(handle) => handle,
                Err(error) => {
                    let diagnosis = Diagnosis::of_error(error, class);
                    self.progress.note_call(diagnosis.is_none());
                    return self
                        .diagnoses
                        .extend(diagnosis.and_then(|it| self.progress.record(it)));
                }
            };
            self.progress.note_call(true);
            match class.field(handle).and_then(|it| context.profile.handler_for(it.name())) {
                Some(RpcHandler::Move { dual, .. }) => self.progress.note_move(*dual),
                Some(RpcHandler::Spectating) => self.progress.note_spectating(),
                _ => {}
            }
        }
    }
}
