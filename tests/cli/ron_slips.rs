//! RON written in the manner of JSON, TOML, YAML or a word processor.

use crate::support::Home;

#[test]
fn the_message_shows_the_right_spelling() {
    let cases = [
        ("(countdown_seconds: 2,5)", "`2.5`"),
        ("(\n  max_matches: 10,000,\n)", "`10000`"),
        ("(countdown_seconds: 2, 5)", "`2.5`"),
        ("(spawn: 'Starts')", "without quotes"),
        ("(bots: -1)", "below 0"),
        ("# mine\n(bots: 1)", "// like this"),
        ("(\n  # mine\n  bots: 1\n)", "// like this"),
        ("(\n  bots: 1, # mine\n)", "// like this"),
        ("(\n  bots: 1 #mine\n)", "// like this"),
        ("(\n  ; mine\n  bots: 1\n)", "// like this"),
        ("bots: 1,\nseats: 2,\n", "between `(` and `)`"),
        ("// mine\nbots = 1\n", "between `(` and `)`"),
        ("{\"bots\": 1}", "between `(` and `)`"),
        ("(limits: {connections: 1})", "between `(` and `)`"),
        ("(bots: 1,\n", "closing `)`"),
        ("(bots: 1", "closing `)`"),
        ("(bots: 1)\nseats: 2", "move it inside"),
        ("(bots = 1)", "a colon"),
        ("(bots: 1; seats: 2)", "a comma"),
        ("(\n  bots: 1\n  seats: 2\n)", "a comma is missing"),
        ("(\"bots\": 1)", "without quotes"),
        ("(checksums: \"Warn\")", "without quotes"),
        ("(map: 'Yard')", "double quotes"),
        ("(map: “Yard”)", "double quotes"),
        ("(map: Yard)", "double quotes"),
        ("(bind: 0.0.0.0:7777)", "double quotes"),
        ("(map: \"Yard)", "closing `\"`"),
        ("(walk_ins: True)", "`true` or `false`"),
        ("(walk_ins: no)", "`true` or `false`"),
        ("(bots: \"2\")", "without quotes"),
        ("(bots: 2.5)", "whole number"),
        ("(countdown_seconds: 10s)", "no unit"),
        ("(rotation: (map: \"A\"))", "between `[` and `]`"),
        ("(bost: 1, server_name: \"it's #1; a=b\")", "did you mean bots?"),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .map(|(text, words)| (Home::new().write("furyd.ron", text).fails(&["check"]), words))
        .filter(|(report, words)| !report.contains(**words) || !report.contains("furyd.ron:"))
        .map(|(report, words)| format!("wanted {words} in {report}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.concat());
}

#[test]
fn a_slip_far_into_a_line_of_wide_letters_is_still_named() {
    // A letter has three bytes, so some shift puts each end of the searched text inside one.
    for shift in ["", " ", "  "] {
        let wide = "火".repeat(60);
        let text = format!("(/* {wide} */{shift} bots: 1; {shift}/* {wide} */)");
        let report = Home::new().write("furyd.ron", &text).fails(&["check"]);
        assert!(report.contains("a value is followed by a comma"), "{report}");
    }
}
