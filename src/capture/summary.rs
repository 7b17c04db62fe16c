//! Counts a capture's calls and properties.

use std::collections::BTreeMap;
use std::fmt;
use std::io;
use std::sync::Arc;

use serde::Serialize;

use super::dissect::Visitor;
use super::flows::FlowDatagram;
use super::payloads::{DecodedItem, Item};
use crate::base::text::Escaped;
use crate::ue3::link::Arrival;
use crate::ue3::schema::{Class, Field};
use crate::ue3::wire::Bunch;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub datagrams: u64,
    /// They have the id of an earlier one, and nothing in them is counted.
    pub doubled: u64,
    pub unframed: u64,
    pub gaps: u64,
    pub bunches: u64,
    pub resent: u64,
    pub lines: u64,
    pub actors: u64,
    pub unread_bits: u64,
    /// Fields that never travel in that direction. They are counted under no name.
    pub wrong_way: u64,
}

/// What a resent bunch holds is counted once.
#[derive(Debug, Default)]
pub struct Summary {
    totals: Totals,
    /// By handle. A capture has few classes, so a list beats a table.
    counts: Vec<(Arc<Class>, Vec<u64>)>,
    is_doubled: bool,
    is_repeat: bool,
    is_to_server: bool,
}

#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub totals: Totals,
    pub calls: BTreeMap<String, u64>,
    pub properties: BTreeMap<String, u64>,
}

impl Summary {
    pub fn report(&self) -> Report {
        let mut report =
            Report { totals: self.totals, calls: BTreeMap::new(), properties: BTreeMap::new() };
        for (class, counts) in &self.counts {
            for (field, &count) in class.fields.iter().zip(counts).filter(|(_, count)| **count > 0)
            {
                let table = if matches!(field, Field::Function(_)) {
                    &mut report.calls
                } else {
                    &mut report.properties
                };
                *table.entry(format!("{}.{}", class.name(), field.name())).or_default() += count;
            }
        }
        report
    }
}

impl Visitor for Summary {
    fn datagram(&mut self, captured: &FlowDatagram, arrival: Arrival) {
        self.is_to_server = captured.to_server;
        self.is_doubled = arrival == Arrival::Duplicate;
        self.totals.datagrams += 1;
        self.totals.doubled += u64::from(self.is_doubled);
        self.totals.unframed += u64::from(captured.datagram.is_err());
        self.totals.gaps += u64::from(matches!(arrival, Arrival::AfterGap(_)));
    }

    fn bunch(&mut self, _: &Bunch, arrival: Arrival) {
        self.is_repeat = arrival == Arrival::Duplicate;
        self.totals.bunches += u64::from(!self.is_doubled);
        self.totals.resent += u64::from(self.is_repeat && !self.is_doubled);
    }

    fn decoded(&mut self, decoded: DecodedItem) {
        match decoded.item {
            _ if self.is_doubled => {}
            Item::Unread { .. } => self.totals.unread_bits += decoded.span.len() as u64,
            _ if self.is_repeat => {}
            ref item if item.travels_the_wrong_way(self.is_to_server) => self.totals.wrong_way += 1,
            Item::Line(_) => self.totals.lines += 1,
            Item::Opened(_) => self.totals.actors += 1,
            Item::Field { class, handle, .. } => {
                let position = self
                    .counts
                    .iter()
                    .position(|(known, _)| Arc::ptr_eq(known, class))
                    .unwrap_or_else(|| {
                        self.counts.push((class.clone(), vec![0; class.fields.len()]));
                        self.counts.len() - 1
                    });
                self.counts[position].1[usize::from(handle.0)] += 1;
            }
        }
    }

    fn end(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Totals {
            datagrams,
            doubled,
            unframed,
            gaps,
            bunches,
            resent,
            lines,
            actors,
            unread_bits,
            wrong_way,
        } = self.totals;
        writeln!(out, "{datagrams} datagrams, {unframed} that do not frame, {gaps} gaps")?;
        writeln!(out, "{bunches} bunches, {resent} resent, {unread_bits} unread bits")?;
        writeln!(out, "{lines} control lines, {actors} actors opened")?;
        if doubled > 0 {
            writeln!(
                out,
                "{doubled} of the datagrams repeat an earlier one, and what they hold is counted once"
            )?;
        }
        if wrong_way > 0 {
            writeln!(
                out,
                "warning: {wrong_way} fields travel the wrong way, so classes or handles are probably wrong"
            )?;
        }
        for (title, table) in [("calls", &self.calls), ("properties", &self.properties)] {
            let mut rows: Vec<_> = table.iter().collect();
            rows.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
            writeln!(out, "\n{title}:")?;
            rows.iter()
                .try_for_each(|(name, count)| writeln!(out, "{count:10}  {}", Escaped(name)))?;
        }
        Ok(())
    }
}
