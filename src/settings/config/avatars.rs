//! The canned avatar store, `data/avatars.ron`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::AvatarId;
use crate::base::ron_text::{Format, RonText};
use crate::ue3::schema::Literal;

pub const EMBEDDED_AVATARS: &str = include_str!("../../../data/avatars.ron");

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Avatars {
    pub format: Format<1>,
    pub everyone: Avatar,
    pub avatars: BTreeMap<AvatarId, Avatar>,
    pub bot_names: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Avatar {
    pub name: Option<String>,
    pub pawn: BTreeMap<String, Literal>,
    pub player_info: BTreeMap<String, Literal>,
}

impl Avatars {
    pub fn embedded() -> Self {
        RonText::new("data/avatars.ron", EMBEDDED_AVATARS)
            .parse()
            .expect("the embedded avatars are valid")
    }
}
