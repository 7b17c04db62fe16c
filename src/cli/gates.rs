//! `furyd script --gates`

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};

use super::library::{print_json, print_lines};
use crate::base::text::{Escaped, some_of};
use crate::ue3::bytecode::{
    Declarations, Gates, MAX_CALLS_PER_ROUTE, Program, Setters, gates, without_package,
};

const MAX_PRINTED_ROUTES: usize = 12;
const MAX_PRINTED_SETTERS: usize = 6;

pub fn print_gates(program: &Program, name: &str, as_json: bool) -> Result<()> {
    let declarations = Declarations::of(program);
    let found = declarations.function_named(name.trim());
    let (class, function) = found.map_err(|cause| anyhow!("{}", Escaped(&cause)))?;
    let flags = function.outline.flags;
    ensure!(
        !(flags.is_net() && flags.runs_on_server()),
        "{} is itself a server function; give one that leads to it, which --uses finds",
        Escaped(function.script.name())
    );
    let gates = gates(&declarations, &class.path, function);
    if as_json { print_json(&gates) } else { print_lines(lines(&gates, function.script.name())) }
}

/// A variable's setters stand under the first test that reads it.
fn lines(Gates { routes, variables, unread }: &Gates, start: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut explained = HashSet::new();
    for route in routes.iter().take(MAX_PRINTED_ROUTES) {
        let way: Vec<_> = route.hops.iter().map(|hop| hop.function.as_str()).collect();
        lines.push(format!("== {} -> {}", way.join(" -> "), route.server_call));
        for hop in &route.hops {
            for test in &hop.tests {
                lines.push(format!("{} must be {}  // {}", test.text, test.must_be, hop.function));
                for path in test.variables.iter().filter(|&path| explained.insert(path)) {
                    lines.extend(setter_lines(path, &variables[path]));
                }
            }
        }
        if route.hops.iter().all(|hop| hop.tests.is_empty()) {
            lines.push("No test stands in the way.".into());
        }
    }
    lines.extend(match routes.len() {
        0 => Some(format!("{start} reaches no server function within {MAX_CALLS_PER_ROUTE} calls")),
        1..=MAX_PRINTED_ROUTES => None,
        count => Some(format!("It reaches {count} server functions, which --json lists")),
    });
    if !unread.is_empty() {
        lines.push(format!("These scripts cannot be read, and may hold more: {}", some_of(unread)));
    }
    lines
}

fn setter_lines(path: &str, Setters { is_replicated, uses }: &Setters) -> Vec<String> {
    let reach =
        if *is_replicated { "is replicated, so a server can set it" } else { "is not replicated" };
    let lack = if uses.is_empty() { ". No script assigns it" } else { "" };
    let mut lines = vec![format!("    {} {reach}{lack}", without_package(path))];
    for setter in uses.iter().take(MAX_PRINTED_SETTERS) {
        let note = if setter.statement.switched_off { ", switched off" } else { "" };
        lines.push(format!("        {}  // {}{note}", setter.statement.text, setter.function));
    }
    if uses.len() > MAX_PRINTED_SETTERS {
        lines.push(format!(
            "        and {} more, which --json lists",
            uses.len() - MAX_PRINTED_SETTERS
        ));
    }
    lines
}
