//! What one connection shows of the unconfirmed rules in `NOTES.md`.
//!
//! A client acks what it does not understand, so only what it sends counts.

mod calls;
mod findings;
mod lines;
mod moves;

pub use findings::{Finding, Verdict, unconfirmed_rules};

use self::calls::CallEvidence;
use self::findings::Findings;
pub use self::lines::ClientKind;
use self::lines::LineEvidence;
pub use self::moves::Agreement;
use self::moves::Moves;
use super::flows::FlowDatagram;
use super::payloads::{DecodeContext, Item};
use super::transcript::Reassembler;
use crate::settings::profile::Profile;

#[derive(Debug, Default)]
pub struct Evidence {
    reassembler: Reassembler,
    lines: LineEvidence,
    calls: CallEvidence,
    findings: Findings,
}

impl Evidence {
    pub fn client(&self) -> ClientKind {
        self.lines.client
    }

    /// The map that WELCOME has named.
    pub fn map(&self) -> Option<&str> {
        self.lines.map.as_deref()
    }

    pub fn moves(&self) -> &Moves {
        &self.calls.moves
    }

    /// None, unless the client is known not to be our own.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.all.iter().filter(|_| self.client() == ClientKind::Other)
    }

    pub fn receive(&mut self, context: &DecodeContext, captured: &FlowDatagram) {
        let Self { reassembler, lines, calls, findings } = self;
        if let (true, Ok(datagram)) = (captured.to_server, &captured.datagram) {
            findings.packet = datagram.packet_id;
            lines.note_datagram(captured.at, findings);
            if datagram.size > Profile::embedded().wire.max_datagram.into() {
                findings.refute("datagram-size", format!("it has {} bytes", datagram.size));
            }
        }
        if let (false, Ok(datagram)) = (captured.to_server, &captured.datagram) {
            lines.server_ids.note(datagram);
        }
        reassembler.receive(context, captured, |decoder, bunch| {
            let header = bunch.header;
            decoder.read(context, bunch, |decoded| match decoded.item {
                Item::Line(text) if captured.to_server => {
                    lines.note_client_line(text, context, findings)
                }
                Item::Line(text) => lines.note_server_line(text, header),
                ref item if captured.to_server => calls.note_client_item(item, header),
                ref item => calls.note_server_item(item, header, context),
            });
            calls.end_bunch(context, findings);
        });
    }
}
