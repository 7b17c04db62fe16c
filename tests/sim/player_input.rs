//! What a player sends costs at most one run of a handler, and is heard up to the stated limit.

use crate::fight_support::*;

fn count_of(net: &Network, line: &str) -> usize {
    prints(net).iter().filter(|printed| *printed == line).count()
}

#[test]
fn a_command_full_of_spaces_leaves_attacking_as_it_was() {
    let (mut net, [kestrel, _]) = scene("", "");
    for line in [format!("!1 a{}b", " ".repeat(460)), "!1  Wren ".into()] {
        assert!(net[kestrel].say(&line, false));
        net.wait(1.0);
    }
    assert_eq!(errors(&net), [""; 0]);
    assert!(health(&net, "Wren") < 100);
}

#[test]
fn a_line_that_breaks_a_limit_costs_only_its_own_run() {
    for (harm, words) in [
        ("while true do end", "too long"),
        ("furyd.wait(0.1) while true do end", "too long"),
        ("furyd.every(0.1, function() while true do end end)", "too long"),
        (r#"local _ = string.rep("x", 2^29)"#, "out of memory"),
        ("player.max_health = 1000000 player:apply({ damage = 1 })", "without end"),
    ] {
        let script = format!(
            r#"furyd.on_command("/", function(player, rest) if rest == "harm" then {harm} else print(rest) end end)
            furyd.on("damaged", function(hit) hit.victim:apply({{ damage = 1 }}) end)"#
        );
        let (mut net, [kestrel, wren]) = two_players(SPARRING, "", &script);
        for (peer, line) in [(kestrel, "/harm"), (kestrel, "/one"), (wren, "/two")] {
            net[peer].say(line, false);
            net.wait(0.5);
        }
        let errors = errors(&net);
        assert_eq!(prints(&net), ["one", "two"], "{harm}");
        assert!(errors.len() == 1 && errors[0].contains(words), "{harm}: {errors:?}");
        assert!(!errors[0].contains("switched off"), "{harm}: {errors:?}");
    }
}

#[test]
fn a_player_who_floods_a_slow_handler_does_not_hold_the_others_up() {
    let script =
        r#"furyd.on_command("/", function(_, rest) while rest == "slow" do end print(rest) end)"#;
    let (mut net, [kestrel, wren]) = two_players(SPARRING, "", script);
    for _ in 0..10 {
        for _ in 0..20 {
            net[kestrel].say("/slow", false);
        }
        net[wren].say("/heard", false);
        net.wait(0.5);
    }
    assert_eq!(count_of(&net, "heard"), 10);
}

#[test]
fn the_longest_names_fit_the_kill_line() {
    let script = r#"furyd.on("round_started", function()
        local killer, victim = table.unpack(match:players())
        victim:apply({ damage = 1000 }, killer)
    end)"#;
    let mut net = Network::new(sources(SPARRING, "", script), 1).unwrap();
    let names = ["🦉", "🦊"].map(|emoji| emoji.repeat(64));
    let peers = names.clone().map(|name| net.stander(&format!("?Name={name}")));
    net.wait(1.0);
    let heard = net.chat(peers[0]).concat().replace(": ", "");
    assert_eq!(errors(&net), [""; 0]);
    assert!(heard.contains(&format!("{} kills {}.", names[0], names[1])), "{heard}");
}

#[test]
fn commands_are_heard_up_to_forty_a_second() {
    let script = r#"furyd.on_command("/", function() print("heard") end)"#;
    for (lines_per_tenth, heard) in [(3, 150..=150), (4, 200..=200), (10, 200..=250)] {
        let (mut net, [kestrel, _]) = two_players(SPARRING, "", script);
        for _ in 0..50 {
            for _ in 0..lines_per_tenth {
                assert!(net[kestrel].say("/", false));
            }
            net.wait(0.1);
        }
        net.wait(0.5);
        assert!(heard.contains(&count_of(&net, "heard")), "{}", count_of(&net, "heard"));
    }
}

#[test]
fn a_call_in_every_frame_crowds_no_command_out() {
    let script = r#"furyd.on_command("/", function() print("heard") end)"#;
    let mut without_adapter = sources(SPARRING, "", script);
    without_adapter.rules.scripts.insert("practice.luau".into(), String::new());
    let mut net = Network::new(without_adapter, 1).unwrap();
    let [kestrel, _] = [net.stander(""), net.stander("")];
    for frame in 0..600 {
        assert!(net[kestrel].use_slot(0, None));
        if frame % 60 == 59 {
            net[kestrel].say("/", false);
        }
        net.wait(1.0 / 60.0);
    }
    net.wait(0.5);
    assert_eq!(count_of(&net, "heard"), 10);
}
