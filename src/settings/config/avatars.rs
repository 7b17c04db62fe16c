//! `data/avatars.ron`: the fields that pawns get, and what a new character has.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::AvatarId;
use crate::base::ron_text::{Format, RonText};
use crate::base::text::list;
use crate::ue3::schema::Literal;

pub const EMBEDDED_AVATARS: &str = include_str!("../../../data/avatars.ron");

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Avatars {
    pub format: Format<1>,
    pub everyone: Avatar,
    pub avatars: BTreeMap<AvatarId, Avatar>,
    pub looks: BTreeMap<String, Look>,
    /// By part, such as the hair, the choices that go on top of any look.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, BTreeMap<String, Look>>,
    pub bot_names: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Avatar {
    pub name: Option<String>,
    pub pawn: BTreeMap<String, Literal>,
    pub player_info: BTreeMap<String, Literal>,
    /// These four are given once, when the character is made.
    pub look: Option<String>,
    pub hotbar: Option<Vec<String>>,
    pub bag: Option<Vec<(String, u32)>>,
    pub equipment: Option<BTreeMap<String, String>>,
}

/// Replicated fields that a character can choose to have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    pub pawn: BTreeMap<String, Literal>,
    pub player_info: BTreeMap<String, Literal>,
}

impl Avatars {
    /// `everyone`, and then each of `avatars`.
    pub fn templates(&self) -> impl Iterator<Item = (Option<AvatarId>, &Avatar)> {
        let by_id = self.avatars.iter().map(|(id, avatar)| (Some(*id), avatar));
        [(None, &self.everyone)].into_iter().chain(by_id)
    }

    /// Fails with a message that names the looks that there are.
    pub fn check_look(&self, name: &str) -> Result<(), String> {
        let missing =
            || format!("there is no look {name} (there are: {})", list(self.looks.keys()));
        self.looks.contains_key(name).then_some(()).ok_or_else(missing)
    }

    /// Fails with a message that names the parts, or the part's choices.
    pub fn check_part(&self, part: &str, choice: &str) -> Result<(), String> {
        let missing =
            || format!("there is no part {part} (there are: {})", list(self.parts.keys()));
        let choices = self.parts.get(part).ok_or_else(missing)?;
        let missing =
            || format!("{part} has no choice {choice} (it has: {})", list(choices.keys()));
        choices.contains_key(choice).then_some(()).ok_or_else(missing)
    }

    /// The key under which one of [`Avatars::templates`] stands.
    pub fn label(id: Option<AvatarId>) -> String {
        id.map_or("everyone".into(), |id| id.0.to_string())
    }

    /// Whether the avatar or the look with this label gives the field this value.
    pub fn has_field(&self, label: &str, name: &str, value: &Literal) -> bool {
        let avatars = self.templates().filter(|(id, _)| Self::label(*id) == label);
        let look = self.looks.get(label).map(|it| [&it.pawn, &it.player_info]);
        let mut fields = avatars.map(|(_, it)| [&it.pawn, &it.player_info]).chain(look).flatten();
        fields.any(|it| it.get(name) == Some(value))
    }

    pub fn embedded() -> &'static Self {
        static AVATARS: LazyLock<Avatars> = LazyLock::new(|| {
            let text = RonText::new("data/avatars.ron", EMBEDDED_AVATARS);
            text.parse().expect("the embedded avatars are valid")
        });
        &AVATARS
    }
}
