//! A chat line, and whether it fits the game's call for one.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{OutgoingCall, Venue};
use crate::base::text::shortened;
use crate::settings::profile::{ActorKind, Trigger};
use crate::world::ActorId;

const MAX_BYTES: usize = 512;

#[derive(Debug)]
pub struct ChatLine {
    /// The speaker's player info. `None` for the host and for the server.
    pub speaker: Option<ActorId>,
    pub text: String,
    /// The calls that its first listener was sent, each with the kind of actor that it was made on.
    pub(super) calls: OnceCell<Vec<(ActorKind, OutgoingCall)>>,
}

impl ChatLine {
    pub fn new(speaker: Option<ActorId>, text: &str) -> Rc<Self> {
        Rc::new(Self { speaker, text: text.into(), calls: OnceCell::new() })
    }
}

pub fn can_announce(venue: &Venue, text: &str) -> bool {
    let Venue { mode, settings, .. } = venue;
    (1..=MAX_BYTES).contains(&text.len())
        && mode
            .calls(Trigger::Chat)
            .all(|call| call.check_size(mode.class(call.on), text, "", settings).is_ok())
}

/// Splits a text into lines that each fit, between words where it can. `None` if it is empty.
pub fn split_for_chat<'a>(venue: &Venue, mut text: &'a str) -> Option<Vec<&'a str>> {
    let mut lines = Vec::new();
    while !can_announce(venue, text) {
        let mut line = shortened(text, MAX_BYTES);
        while !can_announce(venue, line) {
            line = Some(shortened(line, line.len() * 3 / 4)).filter(|line| !line.is_empty())?;
        }
        let end = line.rfind(' ').map_or(line.len(), |space| space + 1);
        lines.push(&text[..end]);
        text = &text[end..];
    }
    lines.push(text);
    Some(lines)
}
