//! Records a simulated network as `serve --record` would, into memory.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::rc::Rc;
use std::time::Duration;

use super::network::{Network, Sight, Way};
use crate::capture::{Recorder, Studio, Tape, Tapes};
use crate::config::DEFAULT_PORT;

/// The start of 2026.
const STARTED: Duration = Duration::from_secs(1_767_225_600);

pub struct Filming {
    recorder: Rc<RefCell<Recorder>>,
    tapes: Tapes,
}

impl Filming {
    /// `seed` is the one that the network's server was made with.
    pub fn start(network: &mut Network, seed: u64) -> Self {
        let recorder = Rc::new(RefCell::new(Recorder::new(network.server.memory())));
        let (rules, tap) = (network.server.rules().clone(), recorder.clone());
        network.set_tap(move |server, sight| match sight {
            Sight::Event { event, .. } => tap.borrow_mut().note_event(event, server.memory()),
            Sight::Datagram { at, peer, way, bytes } => {
                tap.borrow_mut().note_datagram(at, peer, way == Way::ToServer, bytes)
            }
        });
        let server = (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into();
        Self { recorder, tapes: Tapes::new(Studio { rules, server, started: STARTED, seed }) }
    }

    /// What each file has grown by since the last call.
    pub fn develop(&mut self) -> BTreeMap<Tape, Vec<u8>> {
        let footage = self.tapes.encode(self.recorder.borrow_mut().take_entries());
        footage
            .expect("memory does not fill up as a disk does")
            .into_iter()
            .map(|it| (it.tape, it.bytes))
            .collect()
    }
}
