//! Evidence from the client's calls, set against what it was sent.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::findings::Findings;
use super::moves::Moves;
use crate::base::text::same;
use crate::base::{Facing, Vec3};
use crate::capture::payloads::{DecodeContext, Item};
use crate::settings::profile::{
    ActorKind, Fact, Parameter, Profile, RpcHandler, Trigger, ValueSpec,
};
use crate::ue3::schema::{Class, Field, Function, Handle};
use crate::ue3::wire::{BunchHeader, ChannelId, Coding, Reference, Value, bounded_width};

/// A pawn settles on the floor before its first move.
const NEAR: f32 = 150.0;
const FAR: f32 = 2000.0;
/// About six degrees: a player may be turning.
const SAME_YAW: i16 = 1100;
/// After more moves than this, a turn is the player's own.
const MOVES_TO_TURN: u8 = 30;

#[derive(Debug)]
struct ClientCall {
    channel: ChannelId,
    class: Arc<Class>,
    handle: Handle,
    values: Vec<Value>,
}

/// What the client was sent since it was last told to possess a pawn.
#[derive(Debug, Default)]
struct Sent {
    pawn: Option<ChannelId>,
    yaw: Option<u16>,
    calls: Vec<Function>,
    correction: Option<(Vec3, BunchHeader)>,
    last_move: Option<Vec3>,
    last_yaw: u16,
    moves_since_yaw: u8,
}

#[derive(Debug, Default)]
pub(super) struct CallEvidence {
    pub moves: Moves,
    opened_at: BTreeMap<ChannelId, Vec3>,
    reused: BTreeSet<ChannelId>,
    sent: Sent,
    /// Those of the bunch at hand. They count only if it reads to its last bit.
    pending: Vec<ClientCall>,
    is_misread: bool,
    /// The requests whose handles have been looked at, by class.
    seen_requests: Vec<(Arc<Class>, Handle)>,
}

impl CallEvidence {
    pub fn note_server_item(&mut self, item: &Item, header: BunchHeader, context: &DecodeContext) {
        match item {
            Item::Opened(opening) => {
                let earlier = self
                    .opened_at
                    .insert(header.channel, opening.location.unwrap_or_default().as_vec3());
                self.reused.extend(earlier.map(|_| header.channel));
            }
            Item::Field { field: Field::Function(function), values, .. } => {
                self.note_server_call(function, values, header, &context.profile)
            }
            _ => {}
        }
    }

    fn note_server_call(
        &mut self,
        function: &Function,
        values: &[Value],
        header: BunchHeader,
        profile: &Profile,
    ) {
        let Some(rule) = profile.call_rule(&function.name) else { return };
        let argument =
            |source| rule.with.iter().position(|it| *it == source).and_then(|it| values.get(it));
        if let Some(Value::Object(Reference::Actor(pawn))) =
            argument(ValueSpec::Actor(ActorKind::Pawn))
        {
            self.sent = Sent { pawn: Some(*pawn), ..Sent::default() };
        }
        match rule.when {
            Trigger::Joined if !self.sent.calls.contains(function) => {
                self.sent.calls.push(function.clone())
            }
            Trigger::Placed
                if let Some(Value::Rotator([_, yaw, _])) =
                    argument(ValueSpec::Fact(Fact::Facing)) =>
            {
                (self.sent.yaw, self.sent.moves_since_yaw) = (Some(*yaw), 0)
            }
            Trigger::BadMove => {
                let place = Vec3::from(
                    [Fact::X, Fact::Y, Fact::Z]
                        .map(|it| argument(ValueSpec::Fact(it)).map_or(0.0, Value::number) as f32),
                );
                self.moves.note_placing(place);
                // A client that is about there anyway shows nothing.
                if self.sent.last_move.is_some_and(|it| it.distance(place) > 4.0 * NEAR) {
                    self.sent.correction = Some((place, header));
                }
            }
            _ => {}
        }
    }

    pub fn note_client_item(&mut self, item: &Item, header: BunchHeader) {
        match item {
            Item::Field { class, handle, values, .. } if !item.travels_the_wrong_way(true) => {
                self.pending.push(ClientCall {
                    channel: header.channel,
                    class: Arc::clone(class),
                    handle: *handle,
                    values: values.to_vec(),
                });
            }
            _ => self.is_misread = true,
        }
    }

    pub fn end_bunch(&mut self, context: &DecodeContext, findings: &mut Findings) {
        let (calls, is_misread) =
            (std::mem::take(&mut self.pending), std::mem::take(&mut self.is_misread));
        for call in calls.iter().filter(|_| !is_misread) {
            let Some(function) = call.class.function_at(call.handle) else { continue };
            let handler = context.profile.handler_for(&function.name);
            if handler.is_some() {
                self.note_request_handle(call, &function.name, context, findings);
            }
            let argument = |parameter: &Parameter| {
                parameter.position_in(&function.parameters).and_then(|it| call.values.get(it))
            };
            match handler {
                Some(RpcHandler::Move { stamp, location, view, .. })
                    if let (Some(location), Some(view)) = (argument(location), argument(view)) =>
                {
                    let stamp = argument(stamp).map_or(0.0, Value::number) as f32;
                    self.moves.note_move(
                        stamp,
                        location.vector().as_vec3(),
                        self.sent.last_move.is_none(),
                    );
                    self.note_move(
                        location.vector().as_vec3(),
                        Facing::from_view(view.number() as i32),
                        &context.profile,
                        findings,
                    );
                }
                Some(RpcHandler::Say { text, .. })
                    if let Some(text) =
                        argument(text).map(Value::text).filter(|it| !it.is_empty()) =>
                {
                    findings.confirm("chat-requests", format!("{} carries a text", function.name));
                    if text.chars().any(|letter| letter > '\u{ff}') {
                        findings.confirm("wide-strings", "a chat line reads as UTF-16");
                    }
                }
                _ => {}
            }
            // Before the client moves, a call that parses may be another one misread.
            if self.sent.last_move.is_some() {
                note_codings(function, &call.values, &context.profile, findings);
            }
        }
    }

    /// A request has come under the handle that we expected.
    fn note_request_handle(
        &mut self,
        call: &ClientCall,
        name: &str,
        context: &DecodeContext,
        findings: &mut Findings,
    ) {
        if self
            .seen_requests
            .iter()
            .any(|(class, handle)| Arc::ptr_eq(class, &call.class) && *handle == call.handle)
        {
            return;
        }
        self.seen_requests.push((call.class.clone(), call.handle));
        let (profile, default) = (&context.profile, Profile::embedded());
        let spawned = format!("it calls {name}, so it has spawned its controller");
        findings.decide(
            "opening-object",
            profile.numbering.open_with_default_object
                == default.numbering.open_with_default_object,
            &spawned,
        );
        if self.reused.contains(&call.channel) {
            findings.decide(
                "channel-reuse",
                profile.wire.sequence_carries_on == default.wire.sequence_carries_on,
                "it calls on a channel that was used before",
            );
        }

        let game = context.game().excerpt(&BTreeSet::from([call.class.path.clone()]), &[]);
        let mut other = profile.clone();
        other.numbering.indexes_by_net_objects ^= true;
        other.numbering.overrides_take_handles ^= true;
        let [index, other_index] = [profile, &other].map(|it| {
            it.package_map(it.catalog(game.clone()))
                .and_then(|map| map.opening_index(&call.class.path))
                .ok()
        });
        if index != other_index {
            findings.decide(
                "package-indexes",
                profile.numbering.indexes_by_net_objects
                    == default.numbering.indexes_by_net_objects,
                &spawned,
            );
        }
        let other_class = other.catalog(game).class(&call.class.path);
        if other_class
            .is_ok_and(|it| it.function(name).is_some_and(|(handle, _)| handle != call.handle))
        {
            let reason =
                format!("{name} has handle {}, which the other rule does not give", call.handle.0);
            findings.decide(
                "override-handles",
                profile.numbering.overrides_take_handles
                    == default.numbering.overrides_take_handles,
                &reason,
            );
        }
        let (number, count) = (u32::from(call.handle.0), call.class.fields.len());
        let [width, default_width] =
            [call.class.handle_bound, default.numbering.handle_bound(count)]
                .map(|bound| bounded_width(number, bound));
        if width != default_width || width < count.next_power_of_two().ilog2() {
            findings.decide(
                "handle-bound",
                width == default_width,
                &format!("handle {number} of {count} takes {width} bits"),
            );
        }
    }

    fn note_move(
        &mut self,
        location: Vec3,
        facing: Facing,
        profile: &Profile,
        findings: &mut Findings,
    ) {
        if let Some((_, header)) =
            self.sent.correction.take_if(|(place, _)| place.distance(location) < NEAR)
        {
            findings.confirm("correction-call", "a move comes from where it was put");
            if header.is_reliable() {
                findings.confirm("reliable-correction", "a move comes from where it was put");
            }
        }
        // A client that faces that way anyway shows nothing. Before its first move it faces zero.
        let is_near = |a: u16, b: u16| (-SAME_YAW..=SAME_YAW).contains(&(a.wrapping_sub(b) as i16));
        let before = std::mem::replace(&mut self.sent.last_yaw, facing.yaw);
        self.sent.moves_since_yaw = self.sent.moves_since_yaw.saturating_add(1);
        let yaw = self.sent.yaw.filter(|_| self.sent.moves_since_yaw <= MOVES_TO_TURN);
        if yaw.is_some_and(|yaw| is_near(yaw, facing.yaw) && !is_near(before, facing.yaw)) {
            let reason = "it has turned at once to the yaw that was sent";
            findings.confirm("facing-call", reason);
            findings.decide(
                "rotator",
                profile.wire.angle_bits == Profile::embedded().wire.angle_bits,
                reason,
            );
        }
        let spawn = self.sent.pawn.and_then(|pawn| self.opened_at.get(&pawn));
        let (None, Some(spawn)) = (self.sent.last_move.replace(location), spawn) else { return };
        let (distance, default) = (spawn.distance(location), Profile::embedded());
        let reason = format!("its first move is {distance:.0} units from the spawn");
        if distance > FAR {
            return findings.refute("vector-parts", reason);
        }
        if distance < NEAR && spawn.length() > NEAR {
            findings.confirm("vector-parts", &reason);
            findings.confirm("move-parameters", &reason);
            if profile.wire.vector_bound == default.wire.vector_bound {
                findings.confirm("vector-bound", &reason);
            }
        }
        self.note_loaded(profile, findings);
    }

    /// A client moves only once its loading screen is gone.
    fn note_loaded(&self, profile: &Profile, findings: &mut Findings) {
        let (default, reason) = (Profile::embedded(), "it has left its loading screen, and moves");
        if profile.roles == default.roles {
            findings.confirm("own-roles", reason);
        }
        let mut joined = default.calls.iter().filter(|rule| rule.when == Trigger::Joined);
        if joined.all(|rule| {
            profile.calls.contains(rule)
                && self.sent.calls.iter().any(|it| same(&it.name, &rule.name))
        }) {
            findings.confirm("hud-call", reason);
            findings.confirm("cache-parameters", reason);
        }
    }
}

/// A parameter of an unconfirmed coding was there, and the bunch still ended where it should.
fn note_codings(function: &Function, values: &[Value], profile: &Profile, findings: &mut Findings) {
    let (wire, default) = (&profile.wire, &Profile::embedded().wire);
    for (parameter, _) in
        function.parameters.iter().zip(values).filter(|(_, value)| !value.is_zero())
    {
        let reason =
            format!("{} reads to its last bit, with {} given", function.name, parameter.name);
        match parameter.coding {
            _ if parameter.count > 1 => findings.decide(
                "array-parameter",
                wire.array_presence == default.array_presence,
                &reason,
            ),
            Coding::Name if wire.built_in_names == default.built_in_names => {
                findings.decide("names", wire.names == default.names, &reason)
            }
            Coding::Id => findings.decide("id-bits", wire.id_bits == default.id_bits, &reason),
            Coding::Rotator => {
                findings.decide("rotator", wire.angle_bits == default.angle_bits, &reason)
            }
            _ => {}
        }
    }
}
