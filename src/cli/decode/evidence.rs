//! `furyd decode --evidence`

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;
use std::rc::Rc;

use anyhow::Result;

use super::source::Source;
use crate::base::text::Escaped;
use crate::capture::{ClientKind, Evidence, Finding, Verdict, unconfirmed_rules};

const MAX_CONNECTIONS: usize = 100;

pub fn evidence(source: &mut Source, out: &mut impl Write) -> Result<()> {
    let mut connections = BTreeMap::new();
    source.walk(|context, captured, evidence: &mut Rc<RefCell<Evidence>>| {
        if connections.len() < MAX_CONNECTIONS || connections.contains_key(&captured.connection) {
            connections.entry(captured.connection).or_insert_with(|| evidence.clone());
            evidence.borrow_mut().receive(context, captured);
        }
        Ok(())
    })?;

    let mut findings: Vec<(u64, Finding)> = Vec::new();
    for (&connection, evidence) in &connections {
        let evidence = evidence.borrow();
        let who = match evidence.client() {
            ClientKind::Headless => "is furyd's own headless client, so it is evidence of nothing",
            ClientKind::Unknown => {
                "sent no CRC line, by which a headless client is told from a real one, so nothing is claimed for it"
            }
            ClientKind::Other => "is not furyd's own client",
        };
        writeln!(out, "connection {connection} {who}")?;
        findings.extend(evidence.findings().map(|it| (connection, it.clone())));
    }

    let mut counts = [0; 3];
    for (id, rule) in unconfirmed_rules() {
        let of_rule: Vec<_> = [Verdict::Refuted, Verdict::Confirmed]
            .into_iter()
            .filter_map(|verdict| {
                findings.iter().find(|(_, it)| (it.rule, it.verdict) == (id, verdict))
            })
            .collect();
        let (word, count) = match of_rule.first().map(|(_, it)| it.verdict) {
            Some(Verdict::Confirmed) => ("confirmed", &mut counts[0]),
            Some(Verdict::Refuted) => ("REFUTED", &mut counts[1]),
            None => ("silent", &mut counts[2]),
        };
        *count += 1;
        writeln!(out, "{word:9}  {id}: {rule}")?;
        for (connection, Finding { packet, reason, verdict, .. }) in of_rule {
            let side = if *verdict == Verdict::Confirmed { "for" } else { "against" };
            writeln!(
                out,
                "{:11}{side}: connection {connection}, the client's packet {packet}: {}",
                "",
                Escaped(reason)
            )?;
        }
    }
    Ok(writeln!(out, "{} confirmed, {} refuted, {} silent", counts[0], counts[1], counts[2])?)
}
