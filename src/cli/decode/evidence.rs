//! `furyd decode --evidence`

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::source::Source;
use crate::base::text::Escaped;
use crate::capture::{Agreement, ClientKind, Evidence, Finding, Verdict, unconfirmed_rules};
use crate::cli::map_source::MapSource;
use crate::cli::options::SetupFlags;
use crate::geometry::{Ground, MapModel};

const MAX_CONNECTIONS: usize = 100;
const MAX_MAPS: usize = 8;

pub fn evidence(source: &mut Source, flags: &SetupFlags, out: &mut impl Write) -> Result<()> {
    let mut connections = BTreeMap::new();
    source.walk(|context, captured, evidence: &mut Rc<RefCell<Evidence>>| {
        if connections.len() < MAX_CONNECTIONS || connections.contains_key(&captured.connection) {
            connections.entry(captured.connection).or_insert_with(|| evidence.clone());
            evidence.borrow_mut().receive(context, captured);
        }
        Ok(())
    })?;

    let mut grounds = BTreeMap::new();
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
        if let Some(map) = evidence.map() {
            if !grounds.contains_key(map) && grounds.len() < MAX_MAPS {
                grounds.insert(map.to_owned(), ground_of(map, flags));
            }
            match grounds.get(map) {
                Some(Some((ground, speed))) => {
                    report_moves(&evidence.moves().agreement(ground, *speed), map, out)?
                }
                _ if evidence.client() != ClientKind::Other => {}
                _ => writeln!(
                    out,
                    "  its moves were not held against {}: that takes --game, and a map with geometry",
                    Escaped(map)
                )?,
            }
        }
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

/// With the speed at which a pawn is taken to walk. A recording has only a part of the map.
fn ground_of(map: &str, flags: &SetupFlags) -> Option<(Ground, f32)> {
    let source = MapSource::named(map, flags).ok()?;
    let (_, entry) = source.game.map(map)?;
    let model = MapModel::unchecked(entry, source.walking());
    let speed = source.profile.play.fallback_speed.into();
    model
        .geometry
        .is_some()
        .then(|| (Ground::new(Arc::new(model), source.limits, source.profile.physics), speed))
}

fn report_moves(agreement: &Agreement, map: &str, out: &mut impl Write) -> Result<()> {
    let Agreement { moves, through_solids, in_the_air } = agreement;
    let agreeing = moves - through_solids.len() - in_the_air.len();
    writeln!(out, "  {agreeing} of its {moves} moves agree with the geometry of {}", Escaped(map))?;
    for (places, what) in [(through_solids, "go through a solid"), (in_the_air, "stay in the air")]
    {
        if let Some(first) = places.first() {
            writeln!(out, "  {} {what}, the first at {first}", places.len())?;
        }
    }
    Ok(())
}
