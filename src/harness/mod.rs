//! Simulations for this repository's tests, benchmarks and fuzz targets, and just the types that
//! those name. Not a stable interface.

mod accounts;
pub mod audit;
pub mod churn;
pub mod community;
pub mod fights;
pub mod fuzz;
pub mod hosting;
pub mod large_rules;
pub mod network;
mod random_game;
pub mod random_world;
pub mod recording;
mod wall_audit;

pub use crate::base::ron_text::{RonText, to_text};
pub use crate::base::text::leaf;
pub use crate::base::{CheckedName, IVec3, Moment, Seconds, Vec3, whole_units};
pub use crate::client::{
    Client, ClientActor, ClientAssets, ClientEvent, Failure, MoveMode, Options, State,
};
pub use crate::connection::{
    ConnectionEvent, Diagnosis, DisconnectReason, PersistentState, ReportedCalls, Stage, Symptom,
};
pub use crate::lobby::{Choice, LobbyError, MemberId, MemberView, Opponents, PartyRequest};
pub use crate::matches::{
    BoundSettings, FightResult, FightStatus, MatchEvent, MatchId, MatchRecord, PlayerRecord,
};
pub use crate::mirror::{CommandError, Notice};
pub use crate::probe::{FightStep, Probe, ProbeEvent};
pub use crate::runtime::certificate::crypto;
pub use crate::runtime::{ClientPool, socket};
pub use crate::server::{AdminCommand, Event, Reply, Server};
pub use crate::settings::combat::Combat;
pub use crate::settings::config::{AvatarId, Avatars, Config};
pub use crate::settings::profile::{Profile, ProfileChanges};
pub use crate::settings::{Sources, example, practice_game};
pub use crate::sim::Side;
pub use crate::sim::character::{Change, ChangeRefusal, Character, Revision, Slot, Stack};
pub use crate::store::{Refusal, ResultFilter, SignInKind, SignUp, Store, StoreError};
pub use crate::ue3::handshake::{read_lines, send_line};
pub use crate::ue3::link::{HEADER_BYTES, Link, PacketBuffer, PacketWriter};
pub use crate::ue3::package::{Fault, Package, PackageError};
pub use crate::ue3::schema::{
    Block, Description, Direction, Field, FieldEntry, Literal, MapEntry, MapGeometry, Marker,
    Opening, SchemaError, Type, Variable, read_body, read_handle, write_call,
};
pub use crate::ue3::wire::{
    ArrayPresence, BitWriter, Bunch, BunchHeader, ChannelId, Coding, Datagram, Member, Name,
    NoneReference, ObjectIndex, PACKET_ID_BITS, Record, Reference, Value, WireFormat, write_ack,
    write_text,
};
pub use fuzz::parse_package;
