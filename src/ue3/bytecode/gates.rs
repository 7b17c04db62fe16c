//! The tests that stand between a function and a call to the server, and who sets what they test.
//!
//! Nothing is run. A call by name is taken to reach every function of that name that the
//! receiver's class, its states or its heirs have.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::declarations::{Declarations, Function};
use super::expression::{Callee, Constant, Expression, Kind, Statement};
use super::guards::{CallSite, Guard, Receiver, call_sites, either};
use super::print::Printer;
use super::uses::{Use, UseKind, uses};
use crate::base::text::leaf;
use crate::ue3::package::VariableKind;

pub const MAX_CALLS_PER_ROUTE: usize = 8;
const MAX_VARIABLES_PER_TEST: usize = 12;
/// A test that calls a function tests what that reads, through so many calls.
const MAX_CALLS_IN_TEST: usize = 2;

#[derive(Debug, Default, Serialize)]
pub struct Gates {
    /// The shortest way to each server function, the nearest first.
    pub routes: Vec<Route>,
    /// By path, each variable that a test reads.
    pub variables: IndexMap<String, Setters>,
    /// The scripts that could not be read, which may hold more routes and setters.
    pub unread: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Route {
    pub server_call: String,
    pub hops: Vec<Hop>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Hop {
    pub function: String,
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Test {
    pub text: String,
    pub must_be: bool,
    pub variables: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Setters {
    pub is_replicated: bool,
    /// The statements that assign the variable, or spawn what it can refer to.
    pub uses: Vec<Setter>,
}

#[derive(Debug, Serialize)]
pub struct Setter {
    pub function: String,
    #[serde(flatten)]
    pub statement: Use,
}

/// A function that has been reached, and the class of the object that it runs on.
struct Visit<'a> {
    function: Function<'a>,
    class: String,
    hops: Vec<Hop>,
}

/// One function's calls of another, which runs on an object of `class`.
struct Call<'a, 's> {
    callee: Function<'a>,
    class: String,
    /// The tests before each place that makes the call.
    ways: Vec<&'s [Guard<'s>]>,
}

struct Search<'a> {
    declarations: &'a Declarations<'a>,
    by_name: HashMap<String, Vec<Function<'a>>>,
}

pub fn gates<'a>(declarations: &'a Declarations<'a>, class: &str, start: Function<'a>) -> Gates {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for function in declarations.functions() {
        by_name.entry(function.name().to_lowercase()).or_default().push(function);
    }
    let search = Search { declarations, by_name };
    let routes = search.routes(Visit { function: start, class: class.into(), hops: Vec::new() });
    let tests = routes.iter().flat_map(|route| &route.hops).flat_map(|hop| &hop.tests);
    let wanted = tests.flat_map(|test| &test.variables).collect();
    let mut unread = Vec::new();
    let variables = setters(declarations, wanted, &mut unread);
    Gates { routes, variables, unread }
}

impl<'a> Search<'a> {
    fn printer(&self, function: Function<'a>) -> Printer<'a> {
        Printer { symbols: &self.declarations.program.symbols, function: function.script.path() }
    }

    fn routes(&self, start: Visit<'a>) -> Vec<Route> {
        let mut seen = HashSet::from([start.function.script.path()]);
        let mut queue = VecDeque::from([start]);
        let mut routes = Vec::new();
        while let Some(Visit { function, class, hops }) = queue.pop_front() {
            let script = function.script.read().unwrap_or_default();
            let sites = call_sites(&script, self.printer(function));
            for (path, call) in self.calls_at(&sites, &class) {
                if !seen.insert(path) {
                    continue;
                }
                let guards = either(&call.ways);
                let tests = guards.iter().map(|guard| self.test(guard, &script, &class)).collect();
                let hop = Hop { function: function.script.name().into(), tests };
                let hops = [&hops[..], &[hop]].concat();
                let flags = call.callee.outline.flags;
                if flags.is_net() && flags.runs_on_server() {
                    routes.push(Route { server_call: call.callee.script.name().into(), hops });
                } else if hops.len() < MAX_CALLS_PER_ROUTE {
                    queue.push_back(Visit { function: call.callee, class: call.class, hops });
                }
            }
        }
        // An override of a server function is the same call on the wire.
        let mut names = HashSet::new();
        routes.retain(|route| names.insert(leaf(&route.server_call).to_lowercase()));
        routes
    }

    /// By path, the functions that the sites can reach from an object of `own_class`.
    fn calls_at<'s>(
        &self,
        sites: &'s [CallSite<'s>],
        own_class: &str,
    ) -> IndexMap<&'a str, Call<'a, 's>> {
        let mut calls = IndexMap::new();
        for site in sites {
            let receiver = match &site.receiver {
                Receiver::Itself => Some(own_class),
                Receiver::Other(class) => class.as_deref(),
            };
            for callee in self.callees(site.callee, receiver) {
                let declarer = &callee.script.class.path;
                let class = receiver.filter(|class| self.declarations.is_a(class, declarer));
                let first =
                    || Call { callee, class: class.unwrap_or(declarer).into(), ways: Vec::new() };
                calls.entry(callee.script.path()).or_insert_with(first).ways.push(&site.guards[..]);
            }
        }
        calls
    }

    /// `class` is `None` where the receiver could be anything.
    fn callees(&self, callee: &Callee, class: Option<&str>) -> Vec<Function<'a>> {
        let declarations = self.declarations;
        let (Callee::Virtual(name)
        | Callee::Global(name)
        | Callee::Delegate { function: name, .. }) = callee
        else {
            return Vec::from_iter(declarations.final_callee(callee));
        };
        let nearest = class.and_then(|class| declarations.function_of(class, name));
        let is_other =
            |other: &Function| nearest.is_none_or(|own| own.script.path() != other.script.path());
        let can_be_reached = |other: &Function| {
            let declarer = &other.script.class.path;
            let is_in_state = other.script.path().len() > declarer.len() + 1 + other.name().len();
            class.is_none_or(|class| {
                declarations.is_a(declarer, class)
                    || (is_in_state && declarations.is_a(class, declarer))
            })
        };
        let namesakes = self.by_name.get(&name.to_lowercase()).into_iter().flatten().copied();
        nearest.into_iter().chain(namesakes.filter(is_other).filter(can_be_reached)).collect()
    }

    fn test(&self, guard: &Guard, script: &[Statement], class: &str) -> Test {
        let mut variables = IndexSet::new();
        for tested in &guard.tested {
            self.gather_variables(tested, class, MAX_CALLS_IN_TEST, &mut variables);
            for value in values_of_locals(tested, script) {
                self.gather_variables(value, class, MAX_CALLS_IN_TEST, &mut variables);
            }
        }
        let variables = variables.into_iter().take(MAX_VARIABLES_PER_TEST).collect();
        Test { text: guard.text.clone(), must_be: guard.must_be, variables }
    }

    fn gather_variables(
        &self,
        expression: &Expression,
        class: &str,
        calls_left: usize,
        variables: &mut IndexSet<String>,
    ) {
        if variables.len() >= MAX_VARIABLES_PER_TEST {
            return;
        }
        let mut class_of_last = class;
        match (&expression.kind, &expression.operands[..]) {
            (Kind::Member(path), _) => drop(variables.insert(path.clone())),
            (Kind::Context | Kind::ClassContext, [owner, _]) => {
                class_of_last =
                    self.declarations.program.symbols.class_of(owner, class).unwrap_or("");
            }
            (Kind::Call(callee), _) if calls_left > 0 => {
                let function = self.callees(callee, Some(class)).into_iter().next();
                for statement in
                    function.iter().flat_map(|function| function.script.read()).flatten()
                {
                    self.gather_variables(&statement.expression, class, calls_left - 1, variables);
                }
            }
            _ => {}
        }
        if let [others @ .., last] = &expression.operands[..] {
            for operand in others {
                self.gather_variables(operand, class, calls_left, variables);
            }
            self.gather_variables(last, class_of_last, calls_left, variables);
        }
    }
}

/// What the script assigns to the locals that `test` reads.
fn values_of_locals<'s>(test: &Expression, script: &'s [Statement]) -> Vec<&'s Expression> {
    let mut locals = Vec::new();
    test.visit(&mut |part| locals.extend(matches!(part.kind, Kind::Local(_)).then_some(part)));
    let value_of = |statement: &'s Statement| match (
        &statement.expression.kind,
        &statement.expression.operands[..],
    ) {
        (Kind::Assign, [target, value]) if locals.contains(&target) => Some(value),
        _ => None,
    };
    script.iter().filter_map(value_of).collect()
}

/// Reads every script, and adds the names of those that it cannot to `unread`.
fn setters(
    declarations: &Declarations,
    wanted: IndexSet<&String>,
    unread: &mut Vec<String>,
) -> IndexMap<String, Setters> {
    let mut found = IndexMap::new();
    let mut actor_classes = Vec::new();
    for path in wanted {
        let variable = declarations.variable(path);
        let is_replicated = variable.is_some_and(|variable| variable.condition.is_some());
        found.insert(path.clone(), Setters { is_replicated, uses: Vec::new() });
        // Anything that is spawned would do for a plain actor.
        if let Some(VariableKind::Object(class)) = variable.map(|variable| variable.base_kind())
            && declarations.ancestry(class).skip(1).any(|ancestor| leaf(ancestor) == "Actor")
        {
            actor_classes.push((path, class));
        }
    }
    let symbols = &declarations.program.symbols;
    for script in declarations.program.scripts() {
        let Ok(statements) = script.read() else {
            unread.push(script.name().into());
            continue;
        };
        let mut searches = IndexSet::new();
        for statement in &statements {
            statement.expression.visit(&mut |part| match &part.kind {
                Kind::Member(path) if found.contains_key(path) => {
                    searches.insert((path, path, UseKind::Assigns));
                }
                Kind::Constant(Constant::Object { path: spawned, .. }) => {
                    let fitting =
                        actor_classes.iter().filter(|(_, class)| declarations.is_a(spawned, class));
                    searches.extend(fitting.map(|&(path, _)| (path, spawned, UseKind::Spawns)));
                }
                _ => {}
            });
        }
        for (variable, name, kind) in searches {
            let known = &mut found[variable].uses;
            for statement in uses(&statements, name, script.path(), symbols) {
                let is_known = |setter: &Setter| {
                    setter.function == script.name() && setter.statement.text == statement.text
                };
                if statement.kind == kind && !known.last().is_some_and(is_known) {
                    known.push(Setter { function: script.name().into(), statement });
                }
            }
        }
    }
    found
}
