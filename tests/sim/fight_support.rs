//! Servers with scripts, and ways to look at their fights.

use furyd::harness::{FightResult, FightStatus};

pub use crate::support::*;

/// The practice game's fighting classes, under a mode that never ends a round, on open ground.
pub const SPARRING: &str =
    r#"mode: "PracticeElimination", plays: {"PracticeElimination": "sparring"}, geometry: false"#;

/// `script` is `test.luau`.
pub fn sources(config: &str, combat: &str, script: &str) -> Sources {
    let mut sources: Sources =
        ron(&format!("(config: (countdown_seconds: 0, {config}), rules: (combat: ({combat})))"));
    sources.rules.scripts.insert("test.luau".into(), script.into());
    sources.rules.scripts.insert("modes/sparring.luau".into(), String::new());
    sources
}

/// Kestrel and Wren stand at their starts, 800 units apart, and the match has just gone live.
pub fn two_players(config: &str, combat: &str, script: &str) -> (Network, [SocketAddr; 2]) {
    let mut net = Network::new(sources(config, combat, script), 1).unwrap();
    let peers =
        ["?Name=Kestrel", "?Name=Wren"].map(|name| net.start(options(name, MoveMode::Standing)));
    assert!(net.run_until(secs(5.0), |net| {
        net.server.status().matches.first().is_some_and(|it| it.phase == "live")
    }));
    net.wait(0.1);
    (net, peers)
}

/// Runs `body` to its end, with the players as `a` and `b`, 100 units apart. `is(x, y)` asserts.
#[track_caller]
pub fn scene_in(config: &str, combat: &str, body: &str) -> (Network, [SocketAddr; 2]) {
    let script = format!(
        r#"local function is(found, due) if found ~= due then error(`{{found}} is not {{due}}`, 2) end end
local function put(who, near, x, y) match:teleport(who, near.location + vector.create(x, y or 0, 0)) end
local function refusal(who, slot, target) return select(2, who:use(slot, target)) end
local has_run = false
furyd.on("round_started", function() if has_run then return end has_run = true
local a, b = table.unpack(match:players()) put(b, a, 100) local wait = furyd.wait
{body}
print("done") end)"#
    );
    let (mut net, peers) = two_players(config, combat, &script);
    let is_done = |net: &Network| prints(net).contains(&"done".into());
    let _ = net.run_until(secs(120.0), |net| is_done(net) || !errors(net).is_empty());
    net.wait(0.3);
    // The body begins in line 7.
    assert_eq!(errors(&net), [""; 0]);
    assert!(is_done(&net), "the scene did not end");
    (net, peers)
}

#[track_caller]
pub fn scene(combat: &str, body: &str) -> (Network, [SocketAddr; 2]) {
    scene_in(SPARRING, combat, body)
}

fn match_events<T>(net: &Network, pick: impl Fn(&MatchEvent) -> Option<T>) -> Vec<T> {
    net.events
        .iter()
        .filter_map(|it| if let Event::Match { event, .. } = it { pick(event) } else { None })
        .collect()
}

pub fn prints(net: &Network) -> Vec<String> {
    match_events(net, |it| {
        if let MatchEvent::ScriptPrint(text) = it { Some(text.clone()) } else { None }
    })
}

/// As the console has them.
pub fn errors(net: &Network) -> Vec<String> {
    match_events(net, |it| {
        if let MatchEvent::ScriptError(error) = it { Some(error.to_string()) } else { None }
    })
}

pub fn results(net: &Network) -> Vec<String> {
    match_events(net, |it| {
        if let MatchEvent::Result(result) = it {
            Some(FightResult::to_string(result))
        } else {
            None
        }
    })
}

pub fn fight(net: &Network) -> FightStatus {
    net.server.status().matches.remove(0).fight.unwrap()
}

pub fn health(net: &Network, name: &str) -> u32 {
    fight(net).fighters.iter().find(|it| it.name == name).unwrap().health
}

/// Its arguments, each time that a client has had this call since its events were last taken.
pub fn received(net: &mut Network, peer: SocketAddr, name: &str) -> Vec<Vec<Value>> {
    let pick = |event| match event {
        ClientEvent::Call { function, arguments, .. } if function == name => Some(arguments),
        _ => None,
    };
    net[peer].events().filter_map(pick).collect()
}
