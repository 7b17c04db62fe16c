//! Gathers a trace's events and unknowns as they come.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::event::{Event, EventKind, Stage, Unknown};
use super::value::UnknownId;
use crate::ue3::bytecode::ScriptError;

#[derive(Debug, Default)]
pub(super) struct Journal<'a> {
    pub stage: Stage,
    /// The name of the script that is running.
    pub within: &'a str,
    pub events: Vec<Event>,
    unknowns: IndexMap<String, Unknown>,
    remarks: HashSet<String>,
}

impl Journal<'_> {
    pub fn add(&mut self, kind: EventKind) {
        self.events.push(Event { kind, stage: self.stage, within: self.within.into() });
    }

    /// Adds an event that tells of the script's code, unless it has been told before.
    /// Returns whether it was new.
    pub fn remark(&mut self, kind: EventKind) -> bool {
        let is_new = self.remarks.insert(format!("{} {kind:?}", self.within));
        if is_new {
            self.add(kind);
        }
        is_new
    }

    pub fn meet_unknown(&mut self, name: &str, why: &str) -> UnknownId {
        let entry = self.unknowns.entry(name.into());
        let id = UnknownId(entry.index());
        let first = || Unknown {
            name: name.into(),
            why: why.into(),
            is_unread: false,
            times: 0,
            branches: 0,
        };
        entry.or_insert_with(first).times += 1;
        id
    }

    pub fn meet_unread_script(&mut self, name: &str, error: &ScriptError) -> UnknownId {
        let id = self.meet_unknown(name, &format!("its script cannot be read past {error}"));
        self.unknowns[id.0].is_unread = true;
        id
    }

    pub fn name_of(&self, unknown: UnknownId) -> String {
        self.unknowns[unknown.0].name.clone()
    }

    pub fn branch(&mut self, test: String, outcome: bool, by: UnknownId) {
        let is_new = self.remark(EventKind::Branch { test, outcome, unknown: self.name_of(by) });
        self.unknowns[by.0].branches += usize::from(is_new);
    }

    pub fn skip(&mut self, what: String, because: Option<UnknownId>) {
        let unknown = because.map(|unknown| self.name_of(unknown));
        let is_new = self.remark(EventKind::Skip { what, unknown });
        if let Some(unknown) = because.filter(|_| is_new) {
            self.unknowns[unknown.0].branches += 1;
        }
    }

    pub fn take_unknowns(&mut self) -> Vec<Unknown> {
        std::mem::take(&mut self.unknowns).into_values().collect()
    }
}
