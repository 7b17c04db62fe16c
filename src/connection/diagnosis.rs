//! What a stall looks like, what it means and what to try.

use std::net::SocketAddr;

use super::RpcError;
use super::symptom::Symptom;
use crate::base::text::list;
use crate::settings::profile::ProfileChanges;
use crate::ue3::schema::{Class, Field};

const PROBE: &str = "To search for the setting, run: furyd serve --probe";
const DECODE: &str =
    "For the lines to paste, serve with --record and run: furyd decode --diagnose FILE";

/// Each ends in a command to run or a profile to paste.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Diagnosis {
    #[error(
        "acks the server's datagrams but sends no LOGIN, so it did not take CHALLENGE. {PROBE}"
    )]
    NoLogin,
    #[error(
        "answered no USES line. Either --game is not the client's own install, or the client does not take \
             the form of the line; the launcher's log may have `error USES`. {PROBE}"
    )]
    NoHave,
    #[error("hung up after the USES line for {package}, the first without a HAVE. A client does that when a package's id \
             is not its own, so check that --game is the client's own install. To leave the package out, use this \
             profile: {}", ProfileChanges::of_packages(.others.clone()))]
    HungUpOnUses { package: String, others: Vec<String> },
    #[error("sent JOIN with no HAVE for {}. It is let in, but may number its objects differently. To name only \
             what it answered, use this profile: {}", list(.missing), ProfileChanges::of_packages(.answered.clone()))]
    MissingHave { missing: Vec<String>, answered: Vec<String> },
    #[error(
        "left after WELCOME without sending JOIN, so it did not finish loading the map. Its log has \
             `OnMapChangeStart` if it understood WELCOME. To check the map and the mode, run: furyd doctor"
    )]
    NeverJoined,
    #[error(
        "sent JOIN but no call on the controller's channel. Either the controller's index did not resolve, \
             or its Role was misread. {PROBE}"
    )]
    NoControllerCall,
    #[error(
        "closed the actor channel of {class}, so it could not spawn that class. The index is probably off. {PROBE}"
    )]
    ClosedChannel { class: String },
    #[error(
        "still sends spectator calls after ClientRestart, so it did not take the pawn. Either that call's handle is \
             wrong or the pawn did not spawn. {PROBE}"
    )]
    StillSpectating,
    #[error(
        "has its controller but sends no moves, so the loading screen is probably still up. Its log may have \
             `!m_bHasPrecachedAbilities` or `pawn.playerInfo=None`. {PROBE}"
    )]
    NoMoves,
    #[error(
        "has stopped sending moves, though it is still there. A field or a call may have broken it. {PROBE}"
    )]
    StoppedMoving,
    #[error(
        "left after JOIN before its first move, too soon to tell why. If it crashed, run: furyd serve --probe"
    )]
    LeftBeforeMoving,
    #[error("sends only dual moves, so it does not understand the move acks. {PROBE}")]
    OnlyDualMoves,
    #[error(
        "used handle {handle} of {class}, which is {what}. The handle order is probably wrong. {DECODE}"
    )]
    WrongHandle { class: String, handle: u32, what: String },
    #[error(
        "sent a bunch that ends mid-field, in {field} of {class}. A parameter's coding or the handle order is \
             wrong. {DECODE}"
    )]
    EndsMidField { class: String, field: String },
    #[error(
        "keeps sending but acks nothing, so the server's datagrams do not reach it or it cannot read them. Check the \
             firewalls at both ends, and that --bind is the address that the client was given. To test the path, run \
             this on the client's machine: furyd client ADDRESS. If that works, and the game joins only from the server's \
             own machine, try this profile: (handshake: (skip_packet_ids: false))"
    )]
    NeverAcks,
    #[error(
        "now sends from {to}, so a router or a VPN has changed its port. The connection cannot follow: join again \
             with the same name or key to get the seat back"
    )]
    PortChanged { to: SocketAddr },
}

impl Diagnosis {
    /// `None` if no setting can be the cause.
    pub fn symptom(&self) -> Option<Symptom> {
        Some(match self {
            Self::NoLogin => Symptom::NoLogin,
            Self::NoHave => Symptom::UsesUnanswered,
            Self::NoControllerCall | Self::ClosedChannel { .. } => Symptom::NoCall,
            Self::WrongHandle { .. } | Self::EndsMidField { .. } => Symptom::Unreadable,
            Self::StillSpectating => Symptom::Spectating,
            Self::NoMoves | Self::StoppedMoving => Symptom::NoMoves,
            Self::OnlyDualMoves => Symptom::DualMoves,
            _ => return None,
        })
    }

    /// The text for one who is already running `decode --diagnose`.
    pub fn finding(&self) -> String {
        self.to_string().trim_end_matches(DECODE).trim_end().into()
    }

    /// Whether it is out of date once the client reaches a further stage.
    pub(super) fn ends_with_progress(&self) -> bool {
        matches!(
            self,
            Self::NoLogin | Self::NoControllerCall | Self::StillSpectating | Self::NoMoves
        )
    }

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
