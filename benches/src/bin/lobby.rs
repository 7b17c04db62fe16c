//! Lobby requests against a large database, while the game ticks and the queue makes matches.
//!
//! `lobby [MEMBERS [RESULTS]]`, with 400 abilities and 38 entries in the rotation. Unless they are
//! given, there are 10,000 members and ten rated results for each.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use furyd::harness::{
    AvatarId, Avatars, Character, CheckedName, Combat, MatchRecord, PlayerRecord, RonText, Side,
    SignInKind, SignUp, Store, large_rules,
};
use furyd_benches::{Players, Process, agent, furyd};
use serde_json::{Value, json};

const RESULTS_PER_MEMBER: usize = 10;
const VISITORS: usize = 1000;
const WALKERS: usize = 100;
const ASKING_AT_ONCE: usize = 32;
/// All requests come from one address.
const LOBBY: &str = r#"(bind: "127.0.0.1:0", requests_a_second: 100000, max_members: 1000000)"#;

type Times = BTreeMap<&'static str, Vec<Duration>>;

struct Member {
    name: String,
    avatar: AvatarId,
    secret: String,
}

fn main() -> Result<()> {
    let count = std::env::args().nth(1).map_or(Ok(10_000), |it| it.parse())?;
    let results = std::env::args().nth(2);
    let results = results.map_or(Ok(count * RESULTS_PER_MEMBER), |text| text.parse())?;
    let (home, mut rng) = (tempfile::tempdir()?, Rng::with_seed(1));
    std::fs::create_dir(home.path().join("state"))?;
    std::fs::write(home.path().join("furyd.ron"), config())?;
    std::fs::create_dir_all(home.path().join("data/rules/once"))?;
    std::fs::write(home.path().join("data/rules/once/abilities.luau"), large_rules::ABILITIES)?;
    let mut members = fill(&home.path().join("state/furyd.sqlite"), count, results, &mut rng)?;
    rng.shuffle(&mut members);

    let began = Instant::now();
    let server = Process::serve_in(home, Command::new(furyd()), &[]);
    let status: Value = serde_json::from_str(&server.get("/api/status"))?;
    println!("{count} members, {results} results: started in {} ms", began.elapsed().as_millis());

    let mut walkers = Players::join(server.address, WALKERS);
    let ticks = || ["furyd_ticks_total", "furyd_late_ticks_total"].map(|it| server.metric(it));
    let (before, url) = (ticks(), status["lobby"].as_str().expect("a lobby"));
    let walkers_matches = server.metric("furyd_matches");
    let visitors = &members[..VISITORS.min(count)];
    let times = std::thread::scope(|scope| {
        let visit_share = |first: usize| {
            let share = visitors.iter().skip(first).step_by(ASKING_AT_ONCE);
            scope.spawn(move || visit(url, share, results, first as u64))
        };
        let visits: Vec<_> = (0..ASKING_AT_ONCE).map(visit_share).collect();
        while visits.iter().any(|visit| !visit.is_finished()) {
            walkers.frame();
        }
        let mut all = Times::new();
        for visit in visits {
            for (route, times) in visit.join().expect("no panic")? {
                all.entry(route).or_default().extend(times);
            }
        }
        anyhow::Ok(all)
    })?;
    let after = ticks();

    for (route, mut times) in times {
        times.sort();
        let [median, high, slowest] =
            [50, 99, 100].map(|share| times[(times.len() - 1) * share / 100]);
        println!(
            "    {route:<22} median {median:>8.2?}, 99% {high:>8.2?}, slowest {slowest:>8.2?}"
        );
    }
    let matches = server.metric("furyd_matches");
    println!(
        "{} of {} ticks late; {matches} matches open; peak {} KiB",
        after[1] - before[1],
        after[0] - before[0],
        server.peak_kib()
    );
    ensure!(matches > walkers_matches, "the queue has made no match");
    Ok(())
}

fn config() -> String {
    let entry = |number: usize| {
        let mode = ["PracticeElimination", "PracticeBloodbath"][number % 2];
        let map = ["Practice_Arena", "Practice_Yard", "Practice_Duel"][number % 3];
        format!(r#"(map: "{map}", mode: "{mode}", seats: {}),"#, 2 + number / 6)
    };
    let rotation: String = (0..large_rules::MAPS).map(entry).collect();
    format!("(rotation: [{rotation}], lobby: {LOBBY})")
}

fn fill(path: &Path, count: usize, results: usize, rng: &mut Rng) -> Result<Vec<Member>> {
    let avatars: Avatars =
        RonText::new("avatars.ron", include_str!("../../../data/avatars.ron")).parse()?;
    let (store, character) =
        (Store::open(path)?, Character::new(&avatars, None, Combat::embedded()));
    let sign_up = |number| {
        let name = CheckedName::new(&format!("Member {number}")).expect("a plain name");
        let id = store.sign_up(&SignUp {
            name,
            invitation: None,
            character: character.clone(),
            max_members: u32::MAX,
        })?;
        let profile = store.profile(id)?;
        Ok(Member {
            name: profile.name,
            avatar: profile.avatar,
            secret: store.add_sign_in(id, SignInKind::Browser)?,
        })
    };
    Ok(store.transaction(|| {
        let members: Vec<_> =
            (0..count).map(sign_up).collect::<Result<_, furyd::harness::StoreError>>()?;
        (0..results).try_for_each(|_| store.add_result(&result(&members, rng), 0))?;
        Ok(members)
    })?)
}

/// Of two against two.
fn result(members: &[Member], rng: &mut Rng) -> MatchRecord {
    let player = |seat: i32| {
        let (member, kills) = (&members[rng.usize(..members.len())], rng.u32(..5));
        let (avatar, name, side) = (Some(member.avatar), member.name.clone(), Side(seat % 2));
        PlayerRecord {
            avatar,
            group: None,
            name,
            side,
            is_bot: false,
            has_won: seat % 2 == 0,
            has_left: false,
            score: 0,
            kills,
            deaths: 1,
        }
    };
    let [map, mode, reason] = ["Practice_Arena", "elimination", "two rounds"].map(String::from);
    MatchRecord {
        map,
        mode,
        seconds: 90,
        winner: Some(Side(0)),
        reason,
        is_rated: true,
        players: (0..4).map(player).collect(),
    }
}

/// Each member looks at every tab, changes their bag, and every other one queues for a match.
fn visit<'a>(
    url: &str,
    members: impl Iterator<Item = &'a Member>,
    stored_results: usize,
    seed: u64,
) -> Result<Times> {
    let agent = agent();
    let mut rng = Rng::with_seed(seed);
    let mut times = Times::new();
    for member in members {
        let older = format!("results?before={}", rng.usize(..=stored_results));
        let change = format!("characters/{}/changes", member.avatar.0);
        let split = json!({ "revision": 1, "change": { "action": "move", "from": 1, "to": 2, "count": 1 } });
        let reads = [
            "state",
            "catalog",
            "characters",
            "results",
            "results?mine=true",
            "leaderboard",
            "leaderboard?mode=elimination",
        ];
        let others = [
            ("older results", "GET", &*older, Value::Null),
            ("a change to the bag", "POST", &change, split),
            ("a party's link", "POST", "party/link", json!({})),
            ("ready", "PUT", "party/ready", json!({ "is_ready": rng.bool() })),
        ];
        for (label, method, path, body) in
            reads.map(|it| (it, "GET", it, Value::Null)).into_iter().chain(others)
        {
            let request =
                ureq::http::Request::builder().method(method).uri(format!("{url}/api/{path}"));
            let request = request.header("Authorization", format!("Bearer {}", member.secret));
            let (body, began) =
                (if body.is_null() { String::new() } else { body.to_string() }, Instant::now());
            agent.run(request.body(body)?)?.body_mut().read_to_vec()?;
            times.entry(label).or_default().push(began.elapsed());
        }
        std::thread::sleep(Duration::from_millis(15));
    }
    Ok(times)
}
