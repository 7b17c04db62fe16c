//! Records a simulated network as `serve --record` would, into memory.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::rc::Rc;
use std::time::Duration;

use super::network::{Direction, Network, Observation};
use crate::capture::{Part, PartSizes, Recorder, RecordingEncoder, RecordingInfo};
use crate::settings::config::DEFAULT_PORT;

/// The start of 2026.
const STARTED: Duration = Duration::from_secs(1_767_225_600);

pub struct MemoryRecorder {
    recorder: Rc<RefCell<Recorder>>,
    encoder: RecordingEncoder,
}

impl MemoryRecorder {
    /// `seed` is the one that the network's server was made with.
    pub fn start(network: &mut Network, seed: u64) -> Self {
        Self::in_parts(network, seed, u64::MAX)
    }

    pub fn in_parts(network: &mut Network, seed: u64, part_bytes: u64) -> Self {
        let recorder = Rc::new(RefCell::new(Recorder::new(
            network.server.persistent_state(),
            &network.server.settings().config,
        )));
        let (settings, tap) = (network.server.settings().clone(), recorder.clone());
        network.set_tap(move |server, observation| match observation {
            Observation::Event { event, .. } => tap.borrow_mut().note_event(event, server),
            Observation::Datagram { at, peer, direction, bytes } => {
                tap.borrow_mut().note_datagram(at, peer, direction == Direction::ToServer, bytes)
            }
        });
        let server = (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into();
        Self {
            recorder,
            encoder: RecordingEncoder::new(
                RecordingInfo { settings, server, started: STARTED, seed },
                PartSizes { of_match: part_bytes, unseated: part_bytes },
            ),
        }
    }

    /// What each file has grown by since the last call.
    pub fn take_files(&mut self) -> BTreeMap<Part, Vec<u8>> {
        let chunk = self.encoder.encode(self.recorder.borrow_mut().take_entries());
        chunk
            .expect("memory does not fill up as a disk does")
            .into_iter()
            .map(|it| (it.part, it.bytes))
            .collect()
    }
}
