//! What a client tells whoever runs it.

use crate::ue3::wire::{ChannelId, Value};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("no answer to HELLO; is a server listening there?")]
    NoAnswer,
    #[error("the server fell silent")]
    Silent,
    #[error("the server said: FAILURE {}", crate::base::text::Escaped(.0))]
    Refused(String),
    #[error("the server's package {} is not this client's; give both the same --game, and the same --map if it is a map", crate::base::text::Escaped(.0))]
    WrongPackage(String),
    #[error("it has hung up after a USES line")]
    HungUp,
    #[error("the server sent no USES lines: it has no game files, so leave --game out")]
    NoPackages,
    #[error("the server broke the protocol: {0}")]
    Protocol(String),
}

impl Failure {
    /// A FAILURE line is also how a server says goodbye. Returns words for it if nothing went wrong.
    pub fn normal_end(&self) -> Option<&'static str> {
        let Self::Refused(line) = self else { return None };
        match line.split_once(':')?.0 {
            "OVER" => Some("The match is over."),
            "MOVED" => Some("The match is over, and the map changes."),
            "LEFT" => Some("The seat was given up in the lobby."),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClientEvent {
    /// A control line from the server.
    Line(String),
    Opened {
        channel: ChannelId,
        class: String,
    },
    Closed {
        channel: ChannelId,
    },
    /// Any call but a move's ack.
    Call {
        channel: ChannelId,
        function: String,
        arguments: Vec<Value>,
    },
    Chat {
        speaker: Option<String>,
        text: String,
    },
}
