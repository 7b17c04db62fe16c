//! What the reader has worked out of a layout, from one file or from many.

use std::collections::{BTreeMap, BTreeSet};

use super::error::Fault;
use super::layout::{ExtraBytes, Layout, ObjectKind};
use crate::base::text::list;

/// So much of a file's start holds its summary, unless it has hundreds of chunks.
pub const HEAD_BYTES: usize = 4096;

/// How files differ from the layout that they were read with.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Has an entry for each kind that the files have objects of. It is empty if they fit as they are.
    by_kind: BTreeMap<ObjectKind, Vec<ExtraBytes>>,
    /// Kinds on which the files disagree, or which they leave open. No profile should state these.
    unsettled: BTreeSet<ObjectKind>,
}

impl Findings {
    pub(super) fn of(&self, kind: ObjectKind) -> Option<&[ExtraBytes]> {
        self.by_kind.get(&kind).map(Vec::as_slice)
    }

    pub(super) fn add(&mut self, kind: ObjectKind, differences: Vec<ExtraBytes>) {
        match self.by_kind.get(&kind) {
            Some(known) if *known == differences => {}
            Some(known) => {
                self.unsettled.insert(kind);
                if known.is_empty() {
                    self.by_kind.insert(kind, differences);
                }
            }
            None => drop(self.by_kind.insert(kind, differences)),
        }
    }

    pub(super) fn leave_open(&mut self, kind: ObjectKind) {
        self.unsettled.insert(kind);
    }

    pub fn merge(&mut self, other: &Self) {
        for (&kind, differences) in &other.by_kind {
            self.add(kind, differences.clone());
        }
        self.unsettled.extend(&other.unsettled);
    }

    pub(super) fn differences(&self) -> Vec<ExtraBytes> {
        self.by_kind.values().flatten().copied().collect()
    }

    /// Says what a profile would state in place of `stated`, unless the files fit that.
    pub fn remark(&self, stated: &Layout) -> Option<Fault> {
        let mut differences = self.differences();
        if differences.is_empty() {
            return None;
        }
        differences.retain(|difference| !self.unsettled.contains(&difference.of));
        let mut remark = String::new();
        if !differences.is_empty() {
            let totals = list(stated.with(&differences).totals());
            remark += &format!("; a profile would state it as (layout: (extra_bytes: [{totals}]))");
        }
        if !self.unsettled.is_empty() {
            let kinds = list(self.unsettled.iter().map(|kind| format!("{kind:?}")));
            remark += &format!("; the files at hand do not settle the layout of: {kinds}");
        }
        Some(Fault::OtherLayout(remark))
    }
}

/// What helps to choose between layouts that fit one file equally well.
#[derive(Clone, Debug, Default)]
pub struct LayoutHints {
    /// These tell a package's id from unknown words beside it, which its own bytes cannot.
    pub published_ids: Vec<String>,
    /// The first [`HEAD_BYTES`] of each file at hand.
    pub heads: Vec<Vec<u8>>,
    /// What the files that were read before have shown. It is tried first.
    pub earlier: Findings,
}
