//! Finds out whether a client may have chatted.

use super::flows::FlowDatagram;
use super::payloads::{DecodeContext, Item, PayloadDecoder};
use crate::settings::profile::{Profile, RpcHandler};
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
                may_hold_chat |= is_call && may_be_chat(&decoded.item, &context.profile);
            });
        }
        may_hold_chat
    }
}

/// A call that cannot be read may be anything.
fn may_be_chat(item: &Item, profile: &Profile) -> bool {
    let is_line = |value: &Value| matches!(value, Value::Text(text) if !is_slot_command(text));
    match item {
        Item::Field { field, values, .. } => {
            values.iter().any(is_line)
                && matches!(profile.handler_for(field.name()), Some(RpcHandler::Say { .. }))
        }
        Item::Unread { .. } => true,
        Item::Line(_) | Item::Opened(_) => false,
    }
}

/// Such as `!1`. Any other line that begins with `!` is passed on as chat where no script takes it.
fn is_slot_command(line: &str) -> bool {
    line.strip_prefix('!').is_some_and(|slot| slot.parse::<u8>().is_ok())
}
