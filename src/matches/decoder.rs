//! Turns a player's bunches into what they ask for, and counts the rest. Acts on nothing.

use super::play::Play;
use crate::base::Facing;
use crate::connection::{Counters, Diagnosis, ReportedCalls, RpcError, read_client_call};
use crate::replication::View;
use crate::settings::config::SeatId;
use crate::settings::profile::RpcHandler;
use crate::sim::Move;
use crate::ue3::schema::{Class, Field, Handle};
use crate::ue3::wire::{Bunch, ChannelId, Reference, Value};
use crate::world::{ActorId, Call};

#[derive(Debug)]
pub(super) enum ClientMessage {
    Move {
        client_move: Move,
        is_dual: bool,
    },
    /// A move without a location, which only shows that the player is in.
    OldMove,
    Spectating,
    Loaded,
    Say {
        text: String,
        team: bool,
    },
    /// Any call, with its references as actors. Made only if calls are reported or rules run.
    Report {
        call: Box<Call>,
        is_move: bool,
    },
    /// A call that nothing handles, or that cannot be read.
    Skipped(Option<Box<Diagnosis>>),
    ChannelClosed(ChannelId),
    LongString,
}

/// Kept between datagrams for their memory. All matches share one, so that it stays in the cache.
#[derive(Debug, Default)]
pub struct DecodeBuffers {
    pub(super) messages: Vec<ClientMessage>,
    arguments: Vec<Value>,
}

pub(super) struct RpcDecoder<'a> {
    pub seat: SeatId,
    /// `None` before JOIN.
    pub view: Option<&'a View>,
    pub play: &'a Play,
    pub max_letters: usize,
    pub reported: ReportedCalls,
    pub buffers: &'a mut DecodeBuffers,
}

/// No client may send that.
struct Refused;

impl RpcDecoder<'_> {
    #[inline]
    pub fn decode(&mut self, bunch: Bunch, counters: &mut Counters) {
        let header = bunch.header;
        if header.open || (!bunch.payload.is_empty() && self.decode_calls(bunch, counters).is_err())
        {
            counters.payloads_refused += 1;
        }
        if header.close && !header.open {
            self.buffers.messages.push(ClientMessage::ChannelClosed(header.channel));
        }
    }

    #[inline]
    fn decode_calls(
        &mut self,
        Bunch { header, mut payload }: Bunch,
        counters: &mut Counters,
    ) -> Result<(), Refused> {
        let id = self.view.and_then(|view| view.actor_on(header.channel)).ok_or(Refused)?;
        let mirror = self.play.mirror();
        let actor =
            mirror.world().get(id).filter(|actor| actor.owner == Some(self.seat)).ok_or(Refused)?;
        let class = &actor.class;
        let kind = mirror.binding(id).and_then(|binding| binding.template.kind);
        while !payload.is_empty() {
            let handle = match read_client_call(
                class,
                &mut payload,
                mirror.world().wire(),
                &mut self.buffers.arguments,
            ) {
                Ok(handle) => handle,
                Err(error) => return self.skip_rest(error, class, counters),
            };
            if self
                .buffers
                .arguments
                .iter()
                .any(|argument| has_long_text(argument, self.max_letters))
            {
                self.buffers.messages.push(ClientMessage::LongString);
            }
            let handler = kind.and_then(|kind| mirror.venue().mode.handler(kind, handle));
            let message = self.message_for(handler)?;
            match message {
                ClientMessage::Move { .. } => counters.moves += 1,
                _ if self.play.handles_call(class, handle) => {}
                ClientMessage::Spectating | ClientMessage::Skipped(_) => {
                    counters.count_unhandled(class.field(handle).map_or("", Field::name))
                }
                _ => {}
            }
            let is_move = matches!(message, ClientMessage::Move { .. } | ClientMessage::OldMove);
            if self.reported == ReportedCalls::All
                || (!is_move && (self.reported != ReportedCalls::None || self.play.has_rules()))
            {
                self.report(id, class, handle, is_move);
            }
            self.buffers.messages.push(message);
        }
        Ok(())
    }

    #[inline]
    fn message_for(&self, handler: Option<RpcHandler<usize>>) -> Result<ClientMessage, Refused> {
        let arguments = &self.buffers.arguments;
        Ok(match handler {
            Some(RpcHandler::Move { stamp, location, view: angles, dual }) => {
                let client_move = Move {
                    stamp: arguments[stamp].number() as f32,
                    location: arguments[location].vector().as_vec3(),
                    facing: Facing::from_view(arguments[angles].number() as i32),
                };
                ClientMessage::Move {
                    client_move: client_move.is_in_range().then_some(client_move).ok_or(Refused)?,
                    is_dual: dual,
                }
            }
            Some(RpcHandler::OldMove) => ClientMessage::OldMove,
            Some(RpcHandler::Spectating) => ClientMessage::Spectating,
            Some(RpcHandler::Loaded) => ClientMessage::Loaded,
            Some(RpcHandler::Say { text, team }) => {
                ClientMessage::Say { text: arguments[text].text().into(), team }
            }
            None => ClientMessage::Skipped(None),
        })
    }

    #[cold]
    fn skip_rest(
        &mut self,
        error: RpcError,
        class: &Class,
        counters: &mut Counters,
    ) -> Result<(), Refused> {
        self.buffers
            .messages
            .push(ClientMessage::Skipped(Diagnosis::of_error(error, class).map(Box::new)));
        if let RpcError::WrongHandle(_) = error {
            return Err(Refused);
        }
        counters.payloads_unreadable += 1;
        Ok(())
    }

    /// A reference to an actor that is gone, or of the wrong class, becomes none.
    #[cold]
    fn report(&mut self, actor: ActorId, class: &Class, handle: Handle, is_move: bool) {
        let Some(function) = class.function_at(handle) else {
            return;
        };
        let world = self.play.mirror().world();
        let to_actor = |reference| match reference {
            Reference::None => Reference::None,
            Reference::Static(index) => {
                world.find_placed(index).map_or(Reference::Static(index), Reference::Actor)
            }
            Reference::Actor(channel) => self
                .view
                .and_then(|view| view.actor_on(channel))
                .map_or(Reference::None, Reference::Actor),
        };
        let arguments =
            self.buffers.arguments.iter().zip(&function.parameters).map(|(argument, parameter)| {
                let mut argument = parameter
                    .convert(&argument.map_references(&to_actor), world.wire())
                    .unwrap_or_default();
                let _ = world.clear_invalid_references(parameter, &mut argument);
                argument
            });
        let call = Box::new(Call { actor, handle, arguments: arguments.collect() });
        self.buffers.messages.push(ClientMessage::Report { call, is_move });
    }
}

#[inline]
fn has_long_text(value: &Value, max_letters: usize) -> bool {
    match value {
        Value::Text(text) => text.len() > max_letters && text.chars().count() > max_letters,
        Value::List(items) => items.iter().any(|item| has_long_text(item, max_letters)),
        _ => false,
    }
}
