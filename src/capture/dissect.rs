//! Walks a connection's datagrams in the order of capture, noting resends and gaps.

use std::io;

use super::flows::FlowDatagram;
use super::payloads::{DecodeContext, DecodedItem, Item, PayloadDecoder};
use super::server_ids::ServerIds;
use crate::base::text::same;
use crate::ue3::link::{Arrival, ReceiveWindow};
use crate::ue3::wire::{Bunch, PACKET_ID_BITS, SEQUENCE_BITS};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub channel: Option<u16>,
    pub field: Option<String>,
}

impl Filter {
    /// Whether datagrams with nothing that passes are left out.
    pub fn is_narrow(&self) -> bool {
        self.channel.is_some() || self.field.is_some()
    }

    /// A control line's verb counts as its field name.
    fn passes(&self, item: &Item) -> bool {
        self.field.as_ref().is_none_or(|wanted| match item {
            Item::Field { field, .. } => same(field.name(), wanted),
            Item::Line(text) => text.split(' ').next().is_some_and(|verb| same(verb, wanted)),
            _ => false,
        })
    }
}

/// Is shown a datagram, then each of its bunches with its pieces, then the end.
pub trait Visitor {
    fn datagram(&mut self, captured: &FlowDatagram, arrival: Arrival);
    fn bunch(&mut self, bunch: &Bunch, arrival: Arrival);
    fn decoded(&mut self, decoded: DecodedItem);
    fn end(&mut self) -> io::Result<()>;
}

/// The state of one connection.
#[derive(Debug, Default)]
pub struct Dissector {
    decoder: PayloadDecoder,
    client_ids: ReceiveWindow,
    server_ids: ServerIds,
    /// For each direction.
    sequences: [Vec<ReceiveWindow>; 2],
}

impl Dissector {
    pub fn dissect(
        &mut self,
        context: &DecodeContext,
        captured: &FlowDatagram,
        filter: &Filter,
        visitor: &mut impl Visitor,
    ) -> io::Result<()> {
        let side = usize::from(captured.to_server);
        let arrival = match &captured.datagram {
            Ok(datagram) if captured.to_server => {
                self.client_ids.note(datagram.packet_id, PACKET_ID_BITS).1
            }
            Ok(datagram) => self.server_ids.note(datagram),
            Err(_) => Arrival::InOrder,
        };
        visitor.datagram(captured, arrival);
        for bunch in captured.datagram.iter().flat_map(|datagram| datagram.bunches()) {
            let (channel, windows) = (bunch.header.channel, &mut self.sequences[side]);
            let arrival = bunch.header.sequence.map_or(Arrival::InOrder, |sequence| {
                windows.resize(windows.len().max(channel.index() + 1), ReceiveWindow::default());
                windows[channel.index()].note(sequence, SEQUENCE_BITS).1
            });
            let is_shown = filter.channel.is_none_or(|wanted| wanted == channel.0);
            if is_shown {
                visitor.bunch(&bunch, arrival);
            }
            // Hidden bunches are read too: they say what the shown ones mean.
            self.decoder.read(context, bunch, |decoded| {
                if is_shown && filter.passes(&decoded.item) {
                    visitor.decoded(decoded);
                }
            });
        }
        visitor.end()
    }
}
