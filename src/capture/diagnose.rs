//! Feeds one captured connection to the same [`Progress`] that the server uses.

use std::time::Duration;

use super::flows::FlowDatagram;
use super::payloads::{DecodeContext, Item};
use super::transcript::Reassembler;
use crate::base::Moment;
use crate::connection::{Diagnosis, Progress, Stage, read_client_call};
use crate::settings::profile::RpcHandler;
use crate::ue3::handshake::Line;
use crate::ue3::schema::{Class, Field};
use crate::ue3::wire::{Bunch, ChannelId};

#[derive(Debug)]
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
    is_over: bool,
}

impl Default for StallFinder {
    fn default() -> Self {
        let progress = Progress::new(Moment::START);
        let state = StallState {
            progress,
            diagnoses: Vec::new(),
            refusal: None,
            received_at: Moment::START,
            has_packages: false,
            is_over: false,
        };
        Self { reassembler: Reassembler::default(), state }
    }
}

impl StallFinder {
    pub fn stage(&self) -> Stage {
        self.state.progress.stage()
    }

    /// What the server's FAILURE line said, when it has just been seen.
    pub fn take_refusal(&mut self) -> Option<String> {
        self.state.refusal.take()
    }

    /// Returns the diagnoses that this datagram, or the time until it, has led to.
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
        if captured.to_server {
            state.received_at = now;
            captured.datagram.iter().for_each(|it| state.progress.note_datagram(it.has_ack, now));
        }
        self.reassembler.receive(context, captured, |decoder, bunch| {
            let (channel, mut is_call) = (bunch.header.channel, false);
            if captured.to_server && channel != ChannelId::CONTROL {
                return state.receive_from_client(
                    context,
                    decoder.class_on(channel).map(|class| &**class),
                    bunch,
                    now,
                );
            }
            decoder.read(context, bunch, |decoded| match decoded.item {
                Item::Line(text) => state.receive_line(Line::parse(text), now, timeout),
                Item::Field { field, .. } => is_call |= matches!(field, Field::Function(_)),
                _ => {}
            });
            if is_call {
                state.progress.reach(Stage::Possessed, now);
            }
            if captured.to_server && bunch.header.close {
                state.diagnoses.extend(state.progress.finish());
                state.is_over = true;
            }
        });
        if !state.is_over {
            state.diagnoses.extend(state.progress.check(
                now,
                now.since(state.received_at),
                timeout,
            ));
        }
        std::mem::take(&mut state.diagnoses)
    }
}

impl StallState {
    fn receive_line(&mut self, line: Line, now: Moment, timeout: Duration) {
        match line {
            Line::Uses { package, .. } => {
                self.has_packages = true;
                self.progress.note_uses(&package);
            }
            Line::Have { .. } => self.progress.note_have(),
            Line::Welcome { .. } => self.progress.reach(Stage::Loading, now),
            Line::Join if self.progress.stage() == Stage::Hello => {}
            Line::Join if self.has_packages => self.progress.note_spawned(now),
            Line::Join => self.progress.reach(Stage::Joined, now),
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
        class: Option<&Class>,
        mut bunch: Bunch,
        now: Moment,
    ) {
        let mut arguments = Vec::new();
        self.progress.note_call();
        while !bunch.payload.is_empty() {
            let outcome = class.map(|class| {
                (
                    class,
                    read_client_call(
                        class,
                        &mut bunch.payload,
                        &context.profile.wire,
                        &mut arguments,
                    ),
                )
            });
            if let Some((class, Ok(handle))) = outcome {
                match class.field(handle).and_then(|it| context.profile.handler_for(it.name())) {
                    Some(RpcHandler::Move { dual, .. }) => self.progress.note_move(*dual, now),
                    Some(RpcHandler::Spectating) => self.progress.note_spectating(now),
                    _ => {}
                }
                continue;
            }
            let diagnosis =
                outcome.and_then(|(class, outcome)| Diagnosis::of_error(outcome.err()?, class));
            self.diagnoses.extend(diagnosis.and_then(|diagnosis| self.progress.record(diagnosis)));
            break;
        }
        if bunch.header.close {
            let class = class
                .map_or(format!("the actor on channel {}", bunch.header.channel), |class| {
                    class.path.clone()
                });
            self.diagnoses.extend(self.progress.record(Diagnosis::ClosedChannel { class }));
        }
    }
}
