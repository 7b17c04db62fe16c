//! The probe against a silent client that is wrong in each setting that `docs/first-run.md` lists.

use furyd::harness::{
    ClientAssets, Description, FightStep, Probe, ProbeEvent, Profile, ProfileChanges, practice_game,
};

use crate::support::*;

const DOCS: &str = include_str!("../../docs/first-run.md");

/// The practice game, with what the unconfirmed numbering rules need to make a difference.
fn game() -> Description {
    let mut game = practice_game();
    game.packages[1].exports += 16;
    game.packages.insert(2, game.packages[0].clone());
    (game.packages[2].name, game.packages[2].id) = ("GOAnim".into(), "A".repeat(40));
    game.order.insert(2, "GOAnim".into());
    let fields = &mut game.classes.get_mut("Engine.PlayerController").unwrap().fields;
    fields.insert(3, ron(r#"Function(name: "ClientReset", to: Client, overrides: true)"#));
    game
}

/// A server with `ours`, whose clients have `theirs`.
fn network(ours: &ProfileChanges, theirs: &Profile) -> Network {
    network_on(game(), ours, theirs)
}

fn network_on(game: Description, ours: &ProfileChanges, theirs: &Profile) -> Network {
    let config = ron(r#"(map: "Practice_Yard", mode: "PracticeGame")"#);
    let avatars = Some(ron(r#"(everyone: (pawn: {"Outfit": (Face: 1), "Weapon": "UAR"}))"#));
    let rules = ron("(is_complete: true)");
    let sources = Sources {
        config,
        avatars,
        rules,
        profile: ours.clone(),
        game: Some(game.clone()),
        ..Sources::default()
    };
    let mut net = Network::new(sources, 1).unwrap();
    net.assets = ClientAssets::new(theirs.clone(), theirs.catalog(game));
    net
}

fn launch(net: &mut Network, port: u16) -> SocketAddr {
    let peer = ([10, 0, 0, 1], port).into();
    net.join_from(peer, Options { is_silent: true, ..Options::default() });
    peer
}

fn walks(ours: &ProfileChanges, theirs: &Profile) -> bool {
    let mut net = network(ours, theirs);
    let peer = launch(&mut net, 1);
    net.wait(8.0);
    let movement = &net[peer].movement;
    movement.acked.is_some_and(|acked| movement.newest - acked < 0.5)
        && net.server.counters().payloads_unreadable == 0
}

#[derive(Debug)]
struct Outcome {
    found: Option<ProfileChanges>,
    launches: u16,
    tries: usize,
    /// The steps of the fight at which the client has stopped in a whole try, and the one that it never got past.
    stops: Vec<FightStep>,
}

/// As [`probe_until`], up to the moment when the client walks.
fn probe_with(net: Network, each_second: impl FnMut(&mut Network, SocketAddr) -> bool) -> Outcome {
    probe_until(net, false, each_second)
}

/// Does what the console asks until the probe ends. `each_second` can make the client misbehave.
fn probe_until(
    mut net: Network,
    goes_on_to_fight: bool,
    mut each_second: impl FnMut(&mut Network, SocketAddr) -> bool,
) -> Outcome {
    net.probe = Some(Probe::new(net.server.settings()));
    let mut outcome = Outcome { found: None, launches: 1, tries: 1, stops: Vec::new() };
    let (mut peer, mut stored) = (launch(&mut net, 1), None);
    let mut idle_seconds = 0;
    while idle_seconds < 300 {
        idle_seconds += 1;
        net.wait(1.0);
        net.events.clear();
        let mut needs_launch = !each_second(&mut net, peer);
        for event in net.probe.as_mut().unwrap().events() {
            idle_seconds = 0;
            match event {
                ProbeEvent::Trying { number, .. } => outcome.tries = number,
                ProbeEvent::NeedsLaunch => needs_launch = true,
                ProbeEvent::Improved(profile) => stored = Some(profile),
                ProbeEvent::GaveUp { .. } => return outcome,
                ProbeEvent::Walks(_) if goes_on_to_fight => outcome.tries += 1,
                ProbeEvent::TryingFight { number, reached, has_reached_goal, .. } => {
                    outcome.tries = number;
                    outcome.stops.extend((!has_reached_goal).then_some(reached));
                }
                ProbeEvent::Found { stop, .. } if stop != FightStep::End => {
                    outcome.stops.push(stop);
                    return outcome;
                }
                ProbeEvent::Walks(profile) | ProbeEvent::Found { profile, .. } => {
                    assert_eq!(stored.as_ref(), Some(&profile));
                    return Outcome { found: stored, ..outcome };
                }
            }
        }
        if needs_launch {
            net.vanish(peer);
            net.wait(3.0);
            outcome.launches += 1;
            peer = launch(&mut net, outcome.launches);
        }
    }
    outcome
}

fn probe(theirs: &Profile) -> Outcome {
    probe_with(network(&ProfileChanges::default(), theirs), |_, _| true)
}

/// The rows of a table in the docs: the client's profile, and what the probe makes of it.
fn rows_under(heading: &str) -> Vec<(ProfileChanges, &'static str)> {
    let section = DOCS.split_once(heading).unwrap().1.split("\n#").next().unwrap();
    let rows = section.lines().filter_map(|row| {
        let (profile, rest) = row.strip_prefix("| `(")?.split_once("` | ")?;
        Some((ron(&format!("({profile}")), rest.trim_end_matches(" |")))
    });
    rows.collect()
}

fn documented() -> Vec<(ProfileChanges, &'static str)> {
    rows_under("### What it finds on the way to a walk")
}

fn verdict(theirs: &Profile) -> String {
    let Outcome { found, launches, tries, .. } = probe(theirs);
    match found {
        None => "not found".into(),
        Some(found) if !walks(&found, theirs) => format!("wrongly found {found}"),
        Some(found) if found == ProfileChanges::default() => "unnoticed".into(),
        Some(_) => format!("found in try {tries}, launch {launches}"),
    }
}

#[test]
fn each_wrong_setting_fares_as_the_docs_say() {
    let rows = documented();
    assert!(rows.len() >= 20);
    let differing = rows.iter().filter_map(|(wrong, due)| {
        let verdict = verdict(&Profile::with(wrong));
        (verdict != *due).then(|| format!("| `{wrong}` | {verdict} |\n"))
    });
    let differing: String = differing.collect();
    assert!(differing.is_empty(), "{differing}");
}

#[test]
fn pairs_of_those_that_are_found_fare_as_the_docs_say() {
    let found: Vec<_> = documented()
        .into_iter()
        .filter(|(_, due)| due.starts_with("found"))
        .map(|it| it.0)
        .collect();
    let (mut missed, mut pairs) = (Vec::new(), 0);
    for (position, first) in found.iter().enumerate() {
        for second in &found[position + 1..] {
            pairs += 1;
            if !verdict(&Profile::with(first).changed_by(second)).starts_with("found") {
                missed.push(format!("{first} and {second}"));
            }
        }
    }
    let is_documented = |pair: &String| {
        pair.contains("spare_handles")
            || (pair.contains("overrides_take") && pair.contains("handle_edits"))
    };
    let claim = format!("it finds {} of the {pairs} pairs", pairs - missed.len());
    assert!(missed.iter().all(is_documented) && DOCS.contains(&claim), "{claim}: {missed:#?}");
}

/// One index fewer for Engine makes a default object's index that of its class, which gets a
/// client that opens with the class as far as its loading screen.
#[test]
fn progress_that_two_mistakes_make_together_is_given_up_again() {
    let (mut game, wrong) =
        (practice_game(), ron("(numbering: (open_with_default_object: false))"));
    game.packages[1].net_objects -= 1;
    let outcome =
        probe_with(network_on(game, &ProfileChanges::default(), &Profile::with(&wrong)), |_, _| {
            true
        });
    assert!(outcome.found == Some(wrong) && outcome.tries > 3, "{outcome:?}");
}

#[test]
fn only_the_names_that_break_the_client_stay_off() {
    let off = r#"(off: ["ClientSetRotation", "Ping"])"#;
    assert_eq!(probe(&Profile::with(&ron(off))).found, Some(ron(off)));
}

#[test]
fn a_client_that_crashes_on_a_field_is_started_again_until_the_field_is_found() {
    let net = network(&ProfileChanges::default(), &Profile::with(&ron(r#"(off: ["Deaths"])"#)));
    let outcome = probe_with(net, |net, peer| {
        net[peer].world.actors.values().all(|it| it.get("Deaths").is_none())
    });
    assert_eq!(outcome.found, Some(ron(r#"(off: ["Deaths"])"#)), "{outcome:?}");
}

#[test]
fn the_users_own_keys_are_kept_and_a_bad_link_misleads_nothing() {
    let own = ron("(play: (clock_seconds: 10))");
    let mut net =
        network(&own, &Profile::with(&ron("(numbering: (open_with_default_object: false))")));
    net.conditions = LinkConditions::lossy(0.2);
    let due = ron("(play: (clock_seconds: 10), numbering: (open_with_default_object: false))");
    assert_eq!(probe_with(net, |_, _| true).found, Some(due));
}

#[test]
fn a_strict_client_that_loads_for_a_minute_is_left_alone() {
    let mut net = network(&ProfileChanges::default(), Profile::embedded());
    net.probe = Some(Probe::new(net.server.settings()));
    let peer = net.start(Options { load_time: secs(60.0), ..Options::default() });
    net.wait(100.0);
    let events: Vec<_> = net.probe.as_mut().unwrap().events().collect();
    let found = ron::<ProfileChanges>("(play: (zero_health: true))");
    let due = [
        ProbeEvent::Improved(ron("()")),
        ProbeEvent::Walks(ron("()")),
        ProbeEvent::Improved(found.clone()),
        ProbeEvent::Found { profile: found, stop: FightStep::End },
    ];
    assert_eq!(events, due);
    net.wait(3.0);
    let client = &net[peer];
    assert!(client.is_walking() && client.world.players(Profile::embedded()).count() == 1);
}

#[test]
fn each_step_of_the_fight_stops_a_client_and_is_got_past_as_the_docs_say() {
    let rows = rows_under("### What it finds in the fight");
    let mut differing = String::new();
    let mut first_stops = Vec::new();
    for (wrong, due) in &rows {
        let net = network(&ProfileChanges::default(), &Profile::with(wrong));
        let Outcome { found, tries, stops, .. } = probe_until(net, true, |_, _| true);
        let stop = stops.first().map_or("nothing", |step| step.words());
        let found = found.map_or("nothing".into(), |found| format!("`{found}`"));
        let verdict = format!("{stop} | {found} | {tries}");
        if verdict != *due {
            differing += &format!("| `{wrong}` | {verdict} |\n");
        }
        first_stops.extend(stops.first().copied());
    }
    assert!(differing.is_empty(), "{differing}");
    use FightStep::*;
    assert!(
        [SecondPawn, Chat, Correction, Round, NewRound]
            .iter()
            .all(|step| first_stops.contains(step))
    );
}

#[test]
fn a_client_that_crashes_at_a_health_of_zero_is_never_sent_one_again() {
    let net = network(&ProfileChanges::default(), Profile::embedded());
    let outcome = probe_until(net, true, |net, peer| net[peer].health() != Some(0));
    assert_eq!((outcome.found, &outcome.stops[..]), (Some(ron("()")), &[FightStep::Death][..]));
}

#[test]
fn a_client_that_no_remedy_helps_is_left_with_a_profile_under_which_it_walks() {
    let net = network(&ProfileChanges::default(), Profile::embedded());
    let outcome = probe_until(net, true, |net, peer| net[peer].world.actors.len() <= 4);
    assert_eq!((outcome.found, outcome.stops.last()), (None, Some(&FightStep::SecondPawn)));
}

#[test]
fn minimal_sends_the_roles_that_the_devlog_sent() {
    let theirs =
        Profile { roles: Profile::embedded().minimal_roles.clone(), ..Profile::embedded().clone() };
    for (config, is_walking) in [("", false), ("minimal: true", true)] {
        let mut net =
            Network::new(Sources { config: ron(&format!("({config})")), ..Sources::default() }, 1)
                .unwrap();
        net.assets = ClientAssets::new(theirs.clone(), theirs.catalog(practice_game()));
        let peer = net.start(Options {
            is_silent: true,
            url_options: "?Practice".into(),
            ..Options::default()
        });
        net.wait(3.0);
        assert_eq!(net[peer].is_walking(), is_walking, "{config}");
    }
}
