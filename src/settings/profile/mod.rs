//! What Fury wants to hear, by name: the plain data of `data/fury.ron`.

mod retail;
mod rules;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

pub use retail::RetailNumber;
pub use rules::{
    ActorKind, Audience, CallRule, ClassSource, Fact, FieldRule, Parameter, RequestRule, Roles,
    RpcHandler, Trigger, ValueSpec,
};
use serde::{Deserialize, Serialize};

use crate::base::Seconds;
use crate::base::ron_text::{Format, RonText};
use crate::base::text::same;
use crate::ue3::schema::{Catalog, Description, InstallLayout, Numbering, PackageMap, SchemaError};
use crate::ue3::wire::WireFormat;

pub const EMBEDDED: &str = include_str!("../../../data/fury.ron");

/// Declares the profile and, from the same list, the form in which every key is optional.
macro_rules! profile {
    (replaced { $($key:ident: $of:ty,)* } merged { $($table:ident: $entry:ty,)* }) => {
        #[derive(Clone, Debug, Deserialize)]
        pub struct Profile {
            $(pub $key: $of,)*
            $(pub $table: BTreeMap<ActorKind, $entry>,)*
        }

        /// A user's profile: just the keys that differ from the embedded one.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct ProfileChanges {
            format: Format<1>,
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<$of>,)*
            $(#[serde(skip_serializing_if = "BTreeMap::is_empty")] pub $table: BTreeMap<ActorKind, $entry>,)*
        }

        impl Profile {
            pub fn with(changes: &ProfileChanges) -> Self {
                let mut profile = Self::embedded().clone();
                $(if let Some(value) = &changes.$key { profile.$key = value.clone(); })*
                $(profile.$table.extend(changes.$table.clone());)*
                profile
            }
        }
    };
}

profile! {
    replaced {
        off: Vec<String>,
        packages: Vec<String>,
        uses_line: String,
        handles: BTreeMap<String, Vec<String>>,
        fields: Vec<FieldRule>,
        more_fields: Vec<FieldRule>,
        calls: Vec<CallRule>,
        more_calls: Vec<CallRule>,
        requests: Vec<RequestRule>,
        play: Play,
        handshake: HandshakeSettings,
        wire: WireFormat,
        numbering: Numbering,
        install: InstallLayout,
        retail: Vec<RetailNumber>,
        clues: BTreeMap<String, Vec<String>>,
    }
    merged {
        classes: ClassSource,
        roles: Roles,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Play {
    pub map: String,
    pub mode: String,
    pub ground_speed: String,
    pub fallback_speed: u16,
    pub stand_height: i16,
    pub clock_seconds: Seconds,
    pub ping_milliseconds: std::num::NonZeroU16,
}

/// The handshake's fixed words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HandshakeSettings {
    pub version: u32,
    pub challenge_line: String,
    pub welcome_line: String,
    pub failure_line: String,
    pub key_option: String,
    pub name_option: String,
}

impl Profile {
    pub fn embedded() -> &'static Self {
        static PROFILE: LazyLock<Profile> = LazyLock::new(|| {
            RonText::new("data/fury.ron", EMBEDDED).parse().expect("the embedded profile is valid")
        });
        &PROFILE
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

    /// What the client's call of this name means, if furyd acts on it.
    pub fn handler_for(&self, function: &str) -> Option<&RpcHandler> {
        self.requests.iter().find(|rule| same(&rule.name, function)).map(|rule| &rule.means)
    }

    pub fn call_rule(&self, function: &str) -> Option<&CallRule> {
        self.all_calls().find(|rule| same(&rule.name, function))
    }

    pub fn catalog(&self, description: Description) -> Arc<Catalog> {
        Arc::new(Catalog::new(description, self.numbering.clone(), self.handles.clone()))
    }

    /// The packages that this profile's USES lines name.
    pub fn package_order<'a>(&'a self, game: &'a Description) -> &'a [String] {
        if self.packages.is_empty() { &game.order } else { &self.packages }
    }

    pub fn package_map(&self, catalog: Arc<Catalog>) -> Result<PackageMap, SchemaError> {
        PackageMap::new(catalog.clone(), self.package_order(&catalog.description))
    }
}
