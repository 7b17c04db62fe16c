//! What 400 abilities from a table add to a match's memory, and to the time that opening it takes.

use std::alloc::System;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use furyd::harness::{
    AdminCommand, BoundSettings, Literal, Moment, PersistentState, RonText, Server, Sources,
    example,
};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const MORE_ABILITIES: i64 = 400;
const MATCHES: usize = 100;
const ROUNDS: usize = 21;
const MAX_GROWTH: f64 = 0.1;

#[derive(Clone, Copy)]
struct Cost {
    kib: f64,
    microseconds: f64,
}

/// The example game and its adapter, with more rows in its table of abilities.
fn settings_with(more_abilities: i64) -> Result<Arc<BoundSettings>> {
    let mut game = example::game();
    for (table, rows) in &mut game.tables {
        for id in 1000..1000 + more_abilities {
            let mut row = rows.rows[1].clone();
            row[0] = Literal::Int(id);
            row[1] = if table == "Words" {
                Literal::Text(format!("Skill {id}"))
            } else {
                Literal::Int(id)
            };
            rows.rows.push(row);
        }
    }
    let mut sources = Sources { game: Some(game), ..Sources::default() };
    sources.config = RonText::new("config", example::CONFIG).parse()?;
    sources.config.seats = Some(2);
    sources.config.max_matches = MATCHES;
    for (path, text) in example::FILES {
        match path.strip_prefix("data/rules/") {
            Some(script) => drop(sources.rules.scripts.insert(script.into(), text.into())),
            None if path.ends_with("combat.ron") => {
                sources.rules.combat = RonText::new(path, text).parse()?
            }
            None => sources.profile = RonText::new(path, text).parse()?,
        }
    }
    let settings = BoundSettings::bind(sources)?;
    let defined = settings.rules.rulebook.combat().abilities.len() as i64;
    ensure!(defined == 4 + more_abilities, "the rules have {defined} abilities");
    Ok(Arc::new(settings))
}

/// Of one duel: its seats are reserved, and it runs its first tick, in which scripts hear of them.
fn open_matches(settings: &Arc<BoundSettings>) -> Result<Cost> {
    let reserve = |number| {
        let party = format!(r#"[(session_key: "a{number}"), (session_key: "b{number}")]"#);
        let text = format!("Reserve(party: {party}, placement: (), standing: false)");
        RonText::new("command", text).parse::<AdminCommand>()
    };
    let commands = (0..MATCHES).map(reserve).collect::<Result<Vec<_>, _>>()?;
    let mut server = Server::new(settings.clone(), PersistentState::default(), 1);
    let began = Instant::now();
    for command in commands {
        server.handle_command(Moment::START, command)?;
    }
    server.tick(|_, _| {});
    let elapsed = began.elapsed();
    let status = server.status();
    ensure!(
        status.matches.len() == MATCHES && status.script_errors.is_empty(),
        "not every match has opened"
    );
    let region = Region::new(HEAP);
    drop(server);
    Ok(Cost {
        kib: region.change().bytes_deallocated as f64 / 1024.0 / MATCHES as f64,
        microseconds: elapsed.as_secs_f64() * 1e6 / MATCHES as f64,
    })
}

fn median(costs: &[Cost], part: fn(&Cost) -> f64) -> f64 {
    let mut values: Vec<_> = costs.iter().map(part).collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Result<()> {
    let few_settings = settings_with(0)?;
    let many_settings = settings_with(MORE_ABILITIES)?;
    let mut few = Vec::new();
    let mut many = Vec::new();
    // The two take turns, so that a change in the machine's speed meets both.
    for _ in 0..ROUNDS {
        few.push(open_matches(&few_settings)?);
        many.push(open_matches(&many_settings)?);
    }
    let kib: fn(&Cost) -> f64 = |cost| cost.kib;
    for (unit, part) in [("KiB", kib), ("µs to open", |cost| cost.microseconds)] {
        let without = median(&few, part);
        let with = median(&many, part);
        let growth = with / without - 1.0;
        println!(
            "a duel: {without:.0} {unit}, and {with:.0} with {MORE_ABILITIES} more abilities ({:+.1}%)",
            growth * 100.0
        );
        ensure!(growth < MAX_GROWTH, "the abilities add too much");
    }
    Ok(())
}
