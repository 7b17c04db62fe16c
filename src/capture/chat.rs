//! Finds out whether a client has chatted.

use super::flows::FlowDatagram;
use super::payloads::{DecodeContext, Item, PayloadDecoder};
use crate::settings::profile::{Profile, RpcHandler};
use crate::ue3::wire::Value;

/// The state of one connection.
#[derive(Debug, Default)]
pub struct ChatFinder(PayloadDecoder);

impl ChatFinder {
    /// Give it every datagram of the connection, as earlier ones say what later ones mean.
    pub fn has_chat(&mut self, context: &DecodeContext, captured: &FlowDatagram) -> bool {
        let mut has_chat = false;
        for bunch in captured.datagram.iter().flat_map(|datagram| datagram.bunches()) {
            self.0.read(context, bunch, |decoded| {
                has_chat |= is_chat(&decoded.item, &context.profile);
            });
        }
        has_chat
    }
}

/// A command, such as `!1`, is no chat.
fn is_chat(item: &Item, profile: &Profile) -> bool {
    let Item::Field { field, values, .. } = item else { return false };
    let is_line = |value: &Value| matches!(value, Value::Text(text) if !text.starts_with('!'));
    values.iter().any(is_line)
        && matches!(profile.handler_for(field.name()), Some(RpcHandler::Say { .. }))
}
