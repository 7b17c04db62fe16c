//! What a script cannot do to its server.

use crate::fight_support::*;

/// `body` runs at each of two lines that Kestrel says, or else by a timer as if she had said them.
/// Another handler prints the lines.
fn run_twice(body: &str, by_timer: bool) -> Network {
    let start = match by_timer {
        true => r#"furyd.every(2, function() local player = match:players()[1]"#,
        false => r#"furyd.on("chat", function(player)"#,
    };
    let script =
        format!("{start}\n{body}\nend)\nfuryd.on(\"chat\", function(_, text) print(text) end)");
    let (mut net, [kestrel, wren]) = two_players(SPARRING, "", &script);
    for line in ["one", "two"] {
        net[kestrel].say(line, false);
        net.wait(2.5);
    }
    let heard: Vec<_> = prints(&net).into_iter().filter(|line| line != "ran").collect();
    assert_eq!(heard, ["one", "two"], "{body}: {:?}", errors(&net));
    assert!(net[kestrel].is_walking() && net[wren].state() == &State::Joined, "{body}");
    net
}

fn chat_twice(body: &str) -> Network {
    run_twice(body, false)
}

#[track_caller]
fn is_switched_off(body: &str, cause: &str) -> Network {
    let net = run_twice(&format!("print(\"ran\") {body}"), true);
    let errors = errors(&net);
    assert_eq!(prints(&net).iter().filter(|it| *it == "ran").count(), 1, "{body}: {errors:?}");
    let [error] = &errors[..] else { panic!("{body}: {errors:?}") };
    assert!(
        error.starts_with("test.luau:")
            && (cause.contains("memory") || error.starts_with("test.luau:2:"))
            && error.contains(cause)
            && error.ends_with("switched off in this match"),
        "{body}: {error}"
    );
    net
}

#[test]
fn an_endless_loop_costs_only_its_handler() {
    for body in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function again() while true do pcall(again) end end again()",
        "xpcall(function() while true do end end, function() while true do end end) while true do end",
        r#"string.find(string.rep("a", 40), string.rep("a*", 40) .. "b")"#,
        "table.sort(table.create(200000, 1))",
        "while true do player.pawn.Shield = 1 end",
        r#"while true do player:tell("x") end"#,
        "furyd.wait(0.5) while true do end",
        "furyd.every(0.1, function() while true do end end)",
    ] {
        is_switched_off(body, "it ran for too long");
    }
}

/// In each, nearly all the work is done in C, where Luau counts no step.
#[test]
fn a_library_function_that_calls_back_is_bounded() {
    let nest = |metatable: &str| {
        format!(
            "local meta = {metatable} local a, b = setmetatable({{}}, meta), setmetatable({{}}, meta) \
            for _ = 1, 40 do a, b = setmetatable({{ a, a }}, meta), setmetatable({{ b, b }}, meta) end"
        )
    };
    for body in [
        format!("{} table.find(a, b)", nest("{ __eq = table.find }")),
        "local long = table.create(100000, 1) while true do table.insert(long, 1, 1) table.remove(long, 1) end".into(),
        "local long = table.create(100000, 1) table.foreachi(long, function() table.foreachi(long, math.randomseed) end)".into(),
        "table.sort(table.create(200000, {}), rawget)".into(),
    ] {
        let errors = errors(&run_twice(&body, true));
        assert!(errors.concat().contains("it ran for too long"), "{body}: {errors:?}");
    }
}

#[test]
fn garbage_does_not_count_against_the_memory() {
    let script = r#"local all, ticks = {}, 0
        for index = 1, 2048 do all[`key {index}`] = index end
        furyd.every(0, function()
            local copy = table.clone(all)
            ticks += 1
            if ticks == 900 then print("done") end
        end)"#;
    let (mut net, _) = two_players(SPARRING, "", script);
    net.wait(31.0);
    assert_eq!((errors(&net), prints(&net)), (vec![], vec!["done".into()]));
}

#[test]
fn ordinary_work_on_texts_and_large_tables_fits_one_run() {
    let set = "local set = {} for index = 1, 5000 do set[`key {index}`] = index end wait(0)";
    for body in [
        r#"local text = "" for index = 1, 4000 do text ..= "line number " .. index .. "\n" end"#.into(),
        "local texts = {} for index = 1, 25000 do texts[index] = `{index},{index}` end".into(),
        "local queue = table.create(6000, 1) while table.remove(queue, 1) do end".into(),
        format!("{set} for _ = 1, 500 do table.clone(set) end"),
        format!("{set} for _ = 1, 500 do is(next(set) ~= nil, true) end"),
        format!("{set} local key = next(set) while key do set[key] = nil key = next(set, key) end"),
        format!(
            "{set} local sum = 0 for _, value in setmetatable({{}}, {{ __iter = function() return pairs(set) end }}) do \
            sum += value end is(sum, 12502500)"
        ),
        "local set = {} for index = 1, 50000 do set['key ' .. index] = true end wait(0) for _ in set do end".into(),
    ] {
        scene("", &body);
    }
}

#[test]
fn next_gives_each_key_once_whatever_is_done_between_its_calls() {
    scene(
        "",
        r#"local set = { m = 1, n = 2, o = 4 }
        is(next(set), "m")
        set.a, set.z = 8, 16
        for _, removes in { false, true } do
            local sum, key, value = 0, next(set)
            while key do
                sum += value
                set[key] = if removes then nil else value
                local inner = next(set)
                while inner do inner = next(set, inner) end
                key, value = next(set, key)
            end
            is(sum, 31)
        end"#,
    );
}

#[test]
fn sixty_four_scripts_can_be_added_to_the_embedded_ones() {
    let with_scripts = |count: usize| {
        let mut sources = Sources::default();
        sources.rules.scripts.extend((0..count).map(|index| (format!("{index}.luau"), "".into())));
        Network::new(sources, 1).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(with_scripts(64), Ok(()));
    assert!(with_scripts(65).unwrap_err().contains("65 scripts"));
}

#[test]
fn a_loop_in_one_match_leaves_the_same_handler_of_another_alone() {
    let script = r#"furyd.every(1, function() while match.id == 1 do end print(match.id) end)"#;
    let mut net = Network::new(sources("seats: 1", "", script), 1).unwrap();
    let _peers = [net.stander(""), net.stander("")];
    net.wait(1.2);
    assert_eq!(prints(&net), ["2"]);
}

#[test]
fn a_top_level_that_loops_leaves_the_other_scripts_running() {
    let (net, _) = two_players(r#"mode: "PracticeHunt""#, "", "\nwhile true do end");
    assert_eq!(
        errors(&net),
        ["test.luau:2: it ran for too long, so it is switched off in this match"]
    );
    assert_eq!(health(&net, "Prowler"), 60);
}

#[test]
fn a_hoarder_of_memory_is_switched_off_and_the_others_still_have_some() {
    for body in [
        r#"local all = {} while true do table.insert(all, string.rep("x", 100000) .. #all) end"#,
        r#"match.data.all = {} while true do table.insert(match.data.all, table.create(1000, 0)) end"#,
        r#"local _ = string.rep("x", 2^29)"#,
        "table.create(2^24)",
    ] {
        let net = is_switched_off(body, "it ran out of memory");
        assert!(net.server.rules_memory_bytes() < 11 << 20);
    }
}

#[test]
fn handlers_that_cause_each_other_without_end_are_stopped() {
    for more in ["", "hit.victim:apply({ damage = 1 })"] {
        let body = format!(
            r#"player.max_health = 1000000 furyd.on("damaged", function(hit) hit.victim:apply({{ damage = 1 }}) {more} end) player:apply({{ damage = 1 }})"#
        );
        let errors = errors(&run_twice(&body, true));
        assert_eq!(
            errors,
            ["test.luau:2: it causes events without end, so it is switched off in this match"]
        );
    }
}

#[test]
fn a_mode_that_a_long_chain_reaches_is_not_blamed_for_it() {
    for health in 14..20 {
        let script = format!(
            r#"furyd.on("damaged", function(hit) hit.victim:apply({{ damage = 1 }}) end)
            furyd.on("round_started", function() local it = match:players()[1] it.max_health = {health} it:apply({{ damage = 1 }}) end)"#
        );
        let (net, _) = two_players(r#"mode: "PracticeElimination""#, "", &script);
        assert!(errors(&net).iter().all(|it| it.starts_with("test.luau:1:")), "{:?}", errors(&net));
        assert_eq!(errors(&net).len(), usize::from(health > 17));
    }
}

#[test]
fn what_scripts_can_pile_up_is_limited() {
    for (body, words) in [
        (
            "local function twice() furyd.after(0, twice) furyd.after(0, twice) end twice()",
            "1024 timers",
        ),
        (r#"for _ = 1, 300 do furyd.on("left", print) end"#, "256 handlers"),
        (
            r#"for _ = 1, 30 do for _ = 1, 100 do match:hide(match:spawn("PracticeCrate")) end furyd.wait(0) end"#,
            "2048 actors",
        ),
        (
            r#"for _ = 1, 300 do match:spawn_pickup("Token", vector.create(0, 9000, 0)) end"#,
            "256 pickups",
        ),
        ("table.move({}, 1, 2^31 - 2, 1)", "the range is too long"),
        (
            r#"string.rep("a", 10^6):find(string.rep("a", 10^5) .. "b", 1, true)"#,
            "too long together",
        ),
        ("local function deeper() return 1 + deeper() end deeper()", "stack overflow"),
        ("local loop = {} loop[1] = loop player.hotbar = loop", "holds itself"),
        (r#"player.hotbar = table.create(50000, string.rep("x", 10^6))"#, "is too long"),
        (r#"furyd.ability("A", { combo = table.create(50000, "Jab") })"#, "is too large"),
        (r#"match:say(string.rep("x", 10^6))"#, "is too long"),
        (r#"player.info.Title = string.rep("x", 10^6)"#, "is too long"),
        (r#"furyd.on_command(string.rep("x", 10^6), print)"#, "1 to 64 bytes"),
        (
            r#"local _, it = pcall(match.spawn, match, string.rep("x", 10^6)) error(`{#tostring(it) < 2000}`)"#,
            ": true",
        ),
        (
            "local loop = {} loop.Face = loop player.pawn.Outfit = loop",
            "Face: a table does not fit",
        ),
    ] {
        let errors = errors(&chat_twice(body));
        assert!(
            errors.first().is_some_and(|it| it.starts_with("test.luau:2: ") && it.contains(words)),
            "{body}: {errors:?}"
        );
    }
}

#[test]
fn there_are_no_files_network_clock_or_loaders_and_the_libraries_cannot_be_changed() {
    scene(
        "",
        r#"
        is(io, nil) is(os, nil) is(debug, nil) is(loadstring, nil) is(getfenv, nil)
        is(collectgarbage, nil) is(gcinfo, nil) is(coroutine, nil) is(buffer, nil)
        is(pcall(function() math.floor = nil end), false)
        is(pcall(function() _G.match = nil end), false)
        is(pcall(function() getmetatable("").__index = nil end), false)
        is(getmetatable(match), false) is(getmetatable(a), false)"#,
    );
}

#[test]
fn bytecode_is_not_taken_for_a_script() {
    let mut sources = Sources::default();
    sources.rules.scripts.insert("sent.luau".into(), "\u{6}\u{3}\u{0}\u{0}".into());
    assert!(Network::new(sources, 1).err().unwrap().to_string().starts_with("sent.luau:1: "));
}

#[test]
fn deep_nesting_is_an_error_even_on_a_small_stack() {
    let refusal =
        |script: String| Network::new(sources("", "", &script), 1).err().unwrap().to_string();
    for opening in ["`{", "(", "function() return "] {
        let script = format!("local a = {}", opening.repeat(10_000));
        let thread =
            std::thread::Builder::new().stack_size(512 << 10).spawn(move || refusal(script));
        assert!(thread.unwrap().join().unwrap().contains("recursion depth"));
    }
}

#[test]
fn a_client_that_floods_calls_cannot_switch_a_handler_off() {
    let (mut net, [kestrel, _]) = scene("", "");
    for _ in 0..30 {
        (0..60).for_each(|_| _ = net[kestrel].use_slot(0, None));
        net.wait(0.03);
    }
    net.wait(2.0);
    assert!((40..=120).contains(&received(&mut net, kestrel, "ClientRefused").len()));
    net[kestrel].use_slot(0, None);
    net.wait(0.2);
    assert_eq!((received(&mut net, kestrel, "ClientRefused").len(), errors(&net).len()), (1, 0));
}

#[test]
fn scripts_use_the_matchs_clock_and_seed() {
    let run = |seed| {
        let script =
            "furyd.every(0.5, function() print(match.seconds_open, math.random(10^9)) end)";
        let mut net = Network::new(sources("", "", script), seed).unwrap();
        net.stander("");
        net.wait(2.0);
        prints(&net)
    };
    assert!(run(1).len() == 4 && run(1) == run(1) && run(1) != run(2));
}
