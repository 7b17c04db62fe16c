//! Choosing among 400 abilities and 38 maps on the lobby's page.

use furyd::harness::{large_rules, practice_game, to_text};
use serde_json::json;

use super::page::{member_of, sign_up};
use super::site::Site;
use crate::support::Home;
use crate::webdriver::Browser;

const MODES: [(&str, &str); 3] = [("EL1", "Elimination"), ("BB", "Bloodbath"), ("VX", "Vortex")];

fn large_site() -> Site {
    let mut game = practice_game();
    let yard = game.maps["Practice_Yard"].clone();
    let mut rotation = String::new();
    for number in 0..large_rules::MAPS {
        let (prefix, mode) = MODES[number % MODES.len()];
        let map = format!("{prefix}_Sunken_Citadel_{number}");
        let plays = mode.to_lowercase();
        rotation +=
            &format!(r#"(map: "{map}", mode: "Practice{mode}", plays: "{plays}", seats: 4),"#);
        game.maps.insert(map, yard.clone());
    }
    let home = Home::new();
    home.write("game.ron", to_text(&game, 2))
        .write("furyd.ron", format!(r#"(game: "game.ron", rotation: [{rotation}])"#))
        .write("data/rules/once/abilities.luau", large_rules::ABILITIES);
    Site::start_in(home, &["--lobby", "127.0.0.1:0"])
}

#[test]
#[ignore = "needs Chromium"]
fn abilities_are_found_and_limited_a_look_is_put_together_and_a_mode_is_chosen() {
    let site = large_site();
    let browser = Browser::start();
    sign_up(&site, &browser, "Wren");
    let wren = member_of(&site, &browser);
    let count =
        |selector: &str| browser.eval(&format!("document.querySelectorAll('{selector}').length"));
    assert_eq!([count("#arena optgroup"), count("#arena option")], [3, 1 + 3 + 38]);
    browser.click("#arena optgroup[label=Bloodbath] option");
    wren.until("the choice", "/api/state", |state| {
        (state["party"]["choice"]["mode"] == "bloodbath").then_some(())
    });
    browser.look_at("play", "#tabs");

    browser.click("#tab-characters");
    browser.until("document.querySelectorAll('#abilities li').length > 400");
    browser.click("#ability-element [value=water]");
    browser.click("#ability-purpose [value=control]");
    browser.type_in("#ability-search", "snare rank 20");
    let row = browser.sees("#abilities [data-ability='Tidal Snare 20']", "school of water");
    assert!(row.contains("Slows by 40% for 4 s") && row.contains("Points: 20"), "{row}");
    assert_eq!(count("#abilities li"), 1);
    browser.click("#abilities button");
    browser.sees("#loadout-limits", "Points: 20 of 30");
    browser.click("#hotbar-slots li:nth-child(2) .open");
    browser.sees("#abilities li", "too much Points");
    let greedy = json!({ "action": "hotbar", "slots": ["Tidal Snare 20", "Tidal Ward 11"] });
    wren.change(2, greedy).refused(400, "the limit is 30");

    browser.click("#parts [data-part=Hair] [value=Wild]");
    wren.until("the part", "/api/characters", |all| {
        (all[0]["parts"]["Hair"] == "Wild").then_some(())
    });
    browser.type_in("#ability-search", &"\u{e003}".repeat(8));
    for (name, top) in [("characters", "#tabs"), ("hotbar", "#look-card"), ("picker", "#picker")] {
        browser.look_at(name, top);
    }

    site.server.home.write("data/rules/once/more.luau", "furyd.ability('Late Snare', { range = 1, element = 'water', is_choosable = true, effects = { root = 1 } })");
    site.server.post("/api/reload", json!({})).expect(200);
    browser.sees("#abilities li", "Late Snare");
}
