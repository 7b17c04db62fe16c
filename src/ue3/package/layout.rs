//! How a game's packages differ from the layout that the reader expects.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::cursor::Cursor;
use super::error::{Fault, Located};
use crate::base::mergeable;
use crate::base::text::same;

const MAX_SURPLUS: i16 = 64;

/// What a layout can differ in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ObjectKind {
    Summary,
    NameRow,
    ExportRow,
    Property,
    /// Has a property's differences, and then its own.
    Delegate,
    Function,
    Struct,
    State,
    Class,
    Enum,
    Const,
}

/// Where in an object bytes are added or missing. `docs/game-files.md` says which kind has which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Position {
    Start,
    BeforeFlags,
    AfterFlags,
    BeforeId,
    AfterId,
    AfterGenerations,
    BeforeChunks,
    BeforeType,
    AfterChildren,
    AfterScript,
    AfterConfig,
    BeforeDefaultObject,
    End,
}

impl ObjectKind {
    /// From the end to the start. Of two that fit equally well, the later disturbs less.
    pub(super) fn positions(self) -> &'static [Position] {
        use Position::*;
        match self {
            Self::Summary => &[
                End,
                BeforeChunks,
                AfterGenerations,
                AfterId,
                BeforeId,
                AfterFlags,
                BeforeFlags,
                Start,
            ],
            Self::NameRow | Self::ExportRow | Self::Delegate => &[End],
            Self::Property => &[End, BeforeType, AfterFlags, BeforeFlags, Start],
            Self::Function => &[End, AfterFlags, AfterScript, AfterChildren, Start],
            Self::Struct | Self::State => &[End, AfterScript, AfterChildren, Start],
            Self::Class => &[
                End,
                BeforeDefaultObject,
                AfterConfig,
                AfterFlags,
                BeforeFlags,
                AfterScript,
                AfterChildren,
                Start,
            ],
            Self::Enum | Self::Const => &[End, Start],
        }
    }

    /// Every one difference that the reader tries.
    pub(super) fn differences(self) -> impl Iterator<Item = ExtraBytes> + Clone {
        self.positions()
            .iter()
            .flat_map(move |&at| tried_sizes().map(move |bytes| ExtraBytes { of: self, at, bytes }))
    }

    /// Every two differences at two positions, in whole words. Together they are no larger than one may be.
    pub(super) fn pairs_of_differences(self) -> impl Iterator<Item = [ExtraBytes; 2]> {
        let words = self.differences().filter(|difference| difference.bytes % 4 == 0);
        words.clone().flat_map(move |later| {
            let earlier = words.clone().filter(move |earlier| earlier.at < later.at);
            let small = earlier.filter(move |earlier| earlier.bytes + later.bytes <= MAX_SURPLUS);
            small.map(move |earlier| [earlier, later])
        })
    }
}

pub(super) fn tried_sizes() -> impl Iterator<Item = i16> + Clone {
    (1..=MAX_SURPLUS).chain((-12..0).rev())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExtraBytes {
    pub of: ObjectKind,
    pub at: Position,
    /// Negative if they are missing.
    pub bytes: i16,
}

impl fmt::Display for ExtraBytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "(of: {:?}, at: {:?}, bytes: {})", self.of, self.at, self.bytes)
    }
}

mergeable! {
    /// The profile's `layout` section. `data/fury.ron` explains each key.
    #[derive(Default)]
    pub struct Layout, changed by LayoutChanges {
        pub extra_bytes: Vec<ExtraBytes>,
        pub property_aliases: BTreeMap<String, String>,
        pub script_extension: String,
        pub map_extension: String,
    }
}

impl Layout {
    /// The first difference at a position that its kind does not have, and those that it has.
    pub fn misplaced(&self) -> Option<(ExtraBytes, &'static [Position])> {
        let wrong = self.extra_bytes.iter().find(|it| !it.of.positions().contains(&it.at))?;
        Some((*wrong, wrong.of.positions()))
    }

    pub(super) fn with(&self, differences: &[ExtraBytes]) -> Self {
        let mut layout = self.clone();
        layout.extra_bytes.extend(differences);
        layout
    }

    /// The differences as a profile would list them: one entry a position.
    pub(super) fn totals(&self) -> Vec<ExtraBytes> {
        let mut totals: Vec<ExtraBytes> = Vec::new();
        for &ExtraBytes { of, at, .. } in &self.extra_bytes {
            let total = ExtraBytes { of, at, bytes: self.extra(of, at) as i16 };
            totals.extend((total.bytes != 0 && !totals.contains(&total)).then_some(total));
        }
        totals
    }

    pub(super) fn extra(&self, of: ObjectKind, at: Position) -> isize {
        let here = self.extra_bytes.iter().filter(|it| (it.of, it.at) == (of, at));
        here.map(|it| isize::from(it.bytes)).sum()
    }

    /// Skips the `usual` bytes that are of no use at this position, give or take the difference.
    pub(super) fn skip(
        &self,
        cursor: &mut Cursor,
        of: ObjectKind,
        at: Position,
        usual: usize,
    ) -> Result<(), Located> {
        let extra = self.extra(of, at);
        let too_few = || Fault::OutOfRange { what: "the layout's `bytes`", value: extra as i64 };
        cursor.skip(usual.checked_add_signed(extra).ok_or_else(|| too_few().at(cursor.offset()))?)
    }

    /// The known property class that `class` is read as.
    pub(super) fn resolve_alias<'a>(&'a self, class: &'a str) -> &'a str {
        self.property_aliases
            .iter()
            .find(|(alias, _)| same(alias, class))
            .map_or(class, |(_, known)| known)
    }
}
