//! What Fury's client is sent, by name: the plain data of `data/fury.ron`.

mod retail;
mod rules;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

pub use retail::RetailNumber;
pub use rules::{
    ActorKind, CallRule, ClassSource, Fact, FieldRule, Parameter, RequestRule, Roles, RpcHandler,
    Trigger, ValueSpec,
};

use crate::base::ron_text::{Format, RonText};
use crate::base::text::same;
use crate::base::{Merge, Seconds, Vec3, mergeable};
use crate::settings::config::{File, SetupError};
use crate::ue3::package::{Layout, LayoutHints};
use crate::ue3::schema::{
    Catalog, Description, HandleChanges, HandleEdit, InstallLayout, Literal, Numbering, PackageMap,
    SchemaError,
};
use crate::ue3::wire::{NameForm, WireFormat};

pub const EMBEDDED: &str = include_str!("../../../data/fury.ron");

mergeable! {
    /// A user's profile is a [`ProfileChanges`]: just the keys that differ from the embedded one.
    pub struct Profile, changed by ProfileChanges {
        pub format: Format<1>,
        pub off: Vec<String>,
        pub packages: Vec<String>,
        pub uses_line: String,
        pub handles: BTreeMap<String, Vec<String>>,
        pub handle_edits: Vec<HandleEdit>,
        pub classes: BTreeMap<ActorKind, ClassSource>,
        pub roles: BTreeMap<ActorKind, Roles>,
        pub minimal_roles: BTreeMap<ActorKind, Roles>,
        pub fields: Vec<FieldRule>,
        pub more_fields: Vec<FieldRule>,
        pub calls: Vec<CallRule>,
        pub more_calls: Vec<CallRule>,
        pub requests: Vec<RequestRule>,
        pub more_requests: Vec<RequestRule>,
        pub other_actors: OtherActors,
        pub play: Play,
        pub physics: Physics,
        pub plays: BTreeMap<String, String>,
        pub map_kinds: BTreeMap<String, MapKind>,
        pub headless: Headless,
        pub handshake: HandshakeSettings,
        pub wire: WireFormat,
        pub numbering: Numbering,
        pub install: InstallLayout,
        pub layout: Layout,
        pub retail: Vec<RetailNumber>,
        pub shapes: Shapes,
        pub clues: BTreeMap<String, Vec<String>>,
    }
}

mergeable! {
    /// What is sent of an actor that is of no [`ActorKind`].
    pub struct OtherActors, changed by OtherActorsChanges {
        pub roles: Roles,
        pub fields: Vec<FieldRule>,
    }
}

mergeable! {
    /// What `doctor` knows the actors and calls of a fight by.
    pub struct Shapes, changed by ShapesChanges {
        pub hotbar_slots: u16,
        pub score_words: Vec<String>,
        pub phase_words: Vec<String>,
        pub inventory_words: Vec<String>,
        pub use_words: Vec<String>,
        pub ability_words: Vec<String>,
        pub command_words: Vec<String>,
    }
}

mergeable! {
    /// The names by which the headless client fights.
    pub struct Headless, changed by HeadlessChanges {
        pub use_call: String,
        pub use_with: Vec<Literal>,
        pub abilities: Vec<i64>,
        pub use_line: String,
        pub health: String,
        pub side: String,
    }
}

mergeable! {
    pub struct Play, changed by PlayChanges {
        pub map: String,
        pub mode: String,
        pub ground_speed: String,
        pub fallback_speed: u16,
        pub stand_height: i16,
        pub clock_seconds: Seconds,
        pub ping_milliseconds: std::num::NonZeroU16,
        pub zero_health: bool,
    }
}

mergeable! {
    /// What a client's pawn is taken to be able to do. `data/fury.ron` explains each key.
    #[derive(Copy)]
    pub struct Physics, changed by PhysicsChanges {
        pub jump_height: u16,
        pub air_seconds: Seconds,
        pub gravity: std::num::NonZeroU16,
        pub touch_distance: u16,
        pub server_teleports: bool,
    }
}

/// What the prefix of a map's name says of how it is played.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MapKind {
    /// The script of its mode.
    pub plays: String,
    /// Its mode class ends in the prefix, or else has this word in its name.
    pub word: String,
}
crate::base::replaced_whole!(MapKind);

mergeable! {
    pub struct HandshakeSettings, changed by HandshakeChanges {
        pub version: u32,
        pub challenge_line: String,
        pub welcome_line: String,
        pub failure_line: String,
        pub key_option: String,
        pub name_option: String,
        pub uses_after_join: bool,
        pub skip_packet_ids: bool,
    }
}

impl Play {
    /// From a marker to a pawn that stands on it.
    pub fn stand_offset(&self) -> Vec3 {
        Vec3::Z * f32::from(self.stand_height)
    }
}

/// On one line, as a person would paste it.
impl std::fmt::Display for ProfileChanges {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&crate::base::ron_text::to_text(self, 0))
    }
}

impl ProfileChanges {
    pub fn of_packages(packages: Vec<String>) -> Self {
        Self { packages: Some(packages), ..Self::default() }
    }
}

impl Profile {
    pub fn embedded() -> &'static Self {
        static PROFILE: LazyLock<Profile> = LazyLock::new(|| {
            RonText::new("data/fury.ron", EMBEDDED).parse().expect("the embedded profile is valid")
        });
        &PROFILE
    }

    pub fn with(changes: &ProfileChanges) -> Self {
        Self::embedded().changed_by(changes)
    }

    pub fn changed_by(&self, changes: &ProfileChanges) -> Self {
        let mut profile = self.clone();
        profile.merge(changes);
        profile
    }

    /// The roles that `--minimal` sends.
    pub fn minimal_roles_of(&self, kind: ActorKind) -> Roles {
        let is_changed = self.roles[&kind] != Self::embedded().roles[&kind];
        if is_changed { self.roles[&kind] } else { self.minimal_roles[&kind] }
    }

    pub fn is_off(&self, name: &str) -> bool {
        self.off.iter().any(|off| same(off, name))
    }

    pub fn all_fields(&self) -> impl Iterator<Item = &FieldRule> {
        self.fields.iter().chain(&self.more_fields)
    }

    pub fn all_calls(&self) -> impl Iterator<Item = &CallRule> {
        self.calls.iter().chain(&self.more_calls)
    }

    /// Of two rules for one function, that of `more_requests` is the one that counts.
    pub fn all_requests(&self) -> impl Iterator<Item = &RequestRule> {
        let is_replaced =
            |rule: &RequestRule| self.more_requests.iter().any(|it| same(&it.name, &rule.name));
        self.requests.iter().filter(move |rule| !is_replaced(rule)).chain(&self.more_requests)
    }

    /// How the client's call of this name is handled, if furyd acts on it.
    pub fn handler_for(&self, function: &str) -> Option<&RpcHandler> {
        self.all_requests().find(|rule| same(&rule.name, function)).map(|rule| &rule.means)
    }

    pub fn call_rule(&self, function: &str) -> Option<&CallRule> {
        self.all_calls().find(|rule| same(&rule.name, function))
    }

    pub fn catalog(&self, description: Description) -> Arc<Catalog> {
        let handles =
            HandleChanges { lists: self.handles.clone(), edits: self.handle_edits.clone() };
        let codes_names = self.wire.names != NameForm::Unknown;
        Arc::new(Catalog::new(description, self.numbering.clone(), handles, codes_names))
    }

    /// The packages that this profile's USES lines name.
    pub fn package_order<'a>(&'a self, game: &'a Description) -> &'a [String] {
        if self.packages.is_empty() { &game.order } else { &self.packages }
    }

    pub fn package_map(&self, catalog: Arc<Catalog>) -> Result<PackageMap, SchemaError> {
        PackageMap::new(catalog.clone(), self.package_order(&catalog.description))
    }

    pub fn layout_hints(&self) -> LayoutHints {
        let id = |number: &RetailNumber| {
            if let RetailNumber::PackageId { is, .. } = number { Some(is.clone()) } else { None }
        };
        let published_ids = self.retail.iter().filter_map(id).collect();
        LayoutHints { published_ids, ..LayoutHints::default() }
    }

    /// What can be checked without a game.
    pub fn validate(&self) -> Result<(), SetupError> {
        self.wire.validate().map_err(|error| File::Profile.error(&["wire", error.key], error))?;
        self.layout.misplaced().map_or(Ok(()), |(wrong, positions)| {
            let (kind, at) = (format!("{:?}", wrong.of), format!("{:?}", wrong.at));
            Err(File::Profile.error(
                &["extra_bytes", &at],
                format!("a {kind} has no position {at}; it has {positions:?}"),
            ))
        })
    }

    /// The class defaults that are read, besides those of net fields.
    pub fn default_keys(&self) -> Vec<&str> {
        let mode_keys = self.classes.values().filter_map(|source| match source {
            ClassSource::FromMode(key) => Some(key),
            ClassSource::Named(_) => None,
        });
        let Numbering { initial_rotation, only_relevant_to_owner, .. } = &self.numbering;
        let keys = [&self.play.ground_speed, initial_rotation, only_relevant_to_owner];
        mode_keys.chain(keys).map(String::as_str).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(changes: &str) -> Profile {
        Profile::with(&RonText::new("test", changes).parse().unwrap())
    }

    #[test]
    fn one_key_at_any_depth_changes_just_that_key() {
        let mut due = Profile::embedded().clone();
        due.wire.vector_bound = 24;
        assert_eq!(with("(wire: (vector_bound: 24))"), due);

        due.roles.get_mut(&ActorKind::Pawn).unwrap().others = (2, 3);
        due.other_actors.roles.owner = (3, 1);
        due.clues.insert("score".into(), vec!["Score".into()]);
        let changes = r#"(wire: (vector_bound: 24), roles: {Pawn: (others: (2, 3))},
            other_actors: (roles: (owner: (3, 1))), clues: {"score": ["Score"]}, play: ())"#;
        assert_eq!(with(changes), due);
    }

    #[test]
    fn a_whole_copy_changes_nothing() {
        assert_eq!(&with(EMBEDDED), Profile::embedded());
    }

    #[test]
    fn more_requests_adds_to_the_requests_and_wins_over_them() {
        let profile = with(r#"(more_requests: [(name: "serversay", means: Loaded)])"#);
        assert_eq!(profile.handler_for("ServerSay"), Some(&RpcHandler::Loaded));
        assert_eq!(profile.all_requests().count(), Profile::embedded().requests.len());
    }
}
