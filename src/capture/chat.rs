//! Finds out whether a client may have chatted.

use super::flows::FlowDatagram;
use super::payloads::{DecodeContext, Item, PayloadDecoder};
use crate::ue3::wire::{ChannelId, Value};

/// The state of one connection.
#[derive(Debug, Default)]
pub struct ChatFinder(PayloadDecoder);

impl ChatFinder {
    /// Give it every datagram of the connection, as earlier ones say what later ones mean.
    pub fn may_hold_chat(&mut self, context: &DecodeContext, captured: &FlowDatagram) -> bool {
        let mut may_hold_chat = false;
        for bunch in captured.datagram.iter().flat_map(|datagram| datagram.bunches()) {
            let is_call = captured.to_server && bunch.header.channel != ChannelId::CONTROL;
            self.0.read(context, bunch, |decoded| {
                may_hold_chat |= is_call && may_be_chat(&decoded.item);
            });
        }
        may_hold_chat
    }
}

/// Nobody knows all the calls by which the game chats, and one that cannot be read may be anything.
fn may_be_chat(item: &Item) -> bool {
    match item {
        Item::Field { values, .. } => values.iter().any(has_free_text),
        Item::Unread { .. } => true,
        Item::Line(_) | Item::Opened(_) => false,
    }
}

fn has_free_text(value: &Value) -> bool {
    match value {
        Value::Text(text) => !text.is_empty() && !is_slot_command(text),
        Value::List(members) => members.iter().any(has_free_text),
        _ => false,
    }
}

/// Such as `!1`. Any other line that begins with `!` is passed on as chat where no script takes it.
fn is_slot_command(line: &str) -> bool {
    line.strip_prefix('!').is_some_and(|slot| slot.parse::<u8>().is_ok())
}
