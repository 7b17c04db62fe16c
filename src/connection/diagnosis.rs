//! What a stall looks like, what it means and what to try.

use std::net::SocketAddr;

use super::RpcError;
use crate::ue3::schema::{Class, Field};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Diagnosis {
    #[error(
        "hung up after the USES line for {package}, the first without a HAVE. A client does that when a package's id is \
         not its own. Check that --game is the client's own install, look for `error USES` in the launcher's log, and \
         mend `packages` or `uses_line` in the profile"
    )]
    HungUpOnUses { package: String },
    #[error(
        "left after WELCOME without sending JOIN, so it did not finish loading the map. Look for `OnMapChangeStart` in \
         the client's log, and check the map and the mode"
    )]
    NeverJoined,
    #[error(
        "sent JOIN but no call on the controller's channel. Its class did not resolve, or its Role was misread. Run \
         `furyd doctor`, try --minimal, then check `packages`, `classes` and `roles` in the profile"
    )]
    NoControllerCall,
    #[error(
        "closed the actor channel of {class}, so it could not spawn that class. The index is probably off: check the \
         order of `packages` and `numbering` in the profile, or name another class under `classes`"
    )]
    ClosedChannel { class: String },
    #[error(
        "still sends spectator calls after ClientRestart, so it did not take the pawn. Either that call's handle is \
         wrong or the pawn did not spawn. Try --minimal, then check the pawn under `classes` and `roles` in the profile"
    )]
    StillSpectating,
    #[error(
        "has its controller but sends no moves, so the loading screen is probably still up. Look for \
         `!m_bHasPrecachedAbilities` or `pawn.playerInfo=None` in the client's log, and check `calls` in the profile"
    )]
    NoMoves,
    #[error(
        "sends only dual moves, so it does not understand the move acks. Compare the ack's handle and parameters in \
         `furyd fields` with `calls` in the profile"
    )]
    OnlyDualMoves,
    #[error(
        "used handle {handle} of {class}, which is {what}. The handle order is probably wrong: compare `furyd decode \
         --bits` with `furyd fields`, and mend `handles` or `numbering` in the profile"
    )]
    WrongHandle { class: String, handle: u32, what: String },
    #[error(
        "sent a bunch that ends mid-field, in {field} of {class}. A parameter's coding or the handle order is wrong: \
         look at it with `furyd decode --bits`, and mend `wire` or `handles` in the profile"
    )]
    EndsMidField { class: String, field: String },
    #[error(
        "keeps sending but acks nothing, so the server's datagrams do not reach it or it cannot read them. Check the \
         firewalls at both ends, that --bind is the address that the client was given, and `wire` in the profile"
    )]
    NeverAcks,
    #[error(
        "now sends from {to}, so a router or a VPN has changed its port. The connection cannot follow: join again \
         with the same name or key to get the seat back"
    )]
    PortChanged { to: SocketAddr },
}

impl Diagnosis {
    pub fn of_error(error: RpcError, class: &Class) -> Option<Self> {
        match error {
            RpcError::UnknownCoding => None,
            RpcError::WrongHandle(handle) => {
                let what = match class.fields.get(handle as usize) {
                    None => "out of range".into(),
                    Some(Field::Property(property)) => format!("the property {}", property.name),
                    Some(Field::Function(function)) => {
                        format!("the server-to-client function {}", function.name)
                    }
                };
                Some(Self::WrongHandle { class: class.path.clone(), handle, what })
            }
            RpcError::Garbled(handle) => {
                let field =
                    handle.and_then(|handle| class.field(handle)).map_or("a handle", Field::name);
                Some(Self::EndsMidField { class: class.path.clone(), field: field.into() })
            }
        }
    }
}
