//! Fights in the lobby's page: the browser player, leaving, and what a result does to a rating.

use serde_json::json;

use super::page::{member_of, sign_up};
use super::site::{DUEL, Site};
use crate::support::Home;
use crate::webdriver::Browser;

/// Every request takes 120 ms longer, and what it holds is noted.
const SLOW_LINK: &str =
    "void (window.sent = [], window.fetch = ((real) => async (url, request) => {
    await new Promise((resolve) => setTimeout(resolve, 120));
    if (url.endsWith('input')) sent.push(JSON.parse(request.body));
    return real(url, request);
})(window.fetch))";
const COUNT_PRESSES: &str = r#"
for _, event in { "used", "refused" } do
    furyd.on(event, function(use)
        if use.fighter.kind == "person" then
            use.fighter.data.slots = (use.fighter.data.slots or "") .. use.slot
            match:say(`slots {use.fighter.data.slots}.`)
        end
    end)
end"#;

fn play_against_bots(site: &Site, browser: &Browser) {
    sign_up(site, browser, "Wren");
    browser.click("#opponents option[value=bots]");
    browser.click("#ready");
    browser.click("#play-here");
    browser.sees("#party-state[data-state=live]", "");
    browser.sees("#play-state", "Target");
}

fn site_with(config: &str, combat: &str, script: &str) -> Site {
    let home = Home::new();
    home.write("furyd.ron", format!("({config})")).write("data/combat.ron", format!("({combat})"));
    home.write("data/rules/test.luau", script);
    Site::start_in(home, &["--lobby", "127.0.0.1:0"])
}

#[test]
#[ignore = "needs Chromium"]
fn no_key_is_lost_on_a_slow_link_and_rejoin_brings_the_browser_player_back() {
    let site = site_with(DUEL, "health: 100000", COUNT_PRESSES);
    let browser = Browser::start();
    play_against_bots(&site, &browser);
    browser.eval(SLOW_LINK);
    for key in "123412341234d".chars() {
        browser.press(key);
    }
    browser.sees("#messages li", "slots 123412341234.");
    browser.until("sent.some((input) => input.heading[0] === 1)");

    browser.command("refresh", json!({})).unwrap();
    browser.sees("#seat", "Your seat");
    // The browser player quits once the page has been silent for a while.
    browser.click("#rejoin");
    browser.sees("#play-state", "Target");
}

#[test]
#[ignore = "needs Chromium"]
fn a_player_sees_the_wave_ailments_costs_and_combos_also_on_a_phone_on_its_side() {
    let hunt = r#"mode: "PracticeHunt", map: "Practice_Arena", seats: 1, countdown_seconds: 0"#;
    let combat = r#"health: 100000, combo_seconds: 600, hotbar: ["Focus", "Jab", "Bolt", "Mend", "Jab", "Bolt", "Mend", "Jab"],
        abilities: {"Focus": (target: caster, energy: 5, description: "Gathers the mind", combo: ["Bolt"])},
        settings: {"hunt.pause_seconds": 600}"#;
    let script = r#"furyd.on_command("/go", function(player)
        for _, monster in match:monsters() do monster:apply({ damage = 100000 }) end
    end)
    furyd.on("used", function(use)
        if use.fighter.kind ~= "person" then return end
        use.fighter:apply({ slow = 0.3, damage_a_second = 1, seconds = 300 })
        match:spawn_pickup("Token", use.fighter.location + vector.create(300, 0, 0))
    end)"#;
    let site = site_with(hunt, combat, script);
    let browser = Browser::start();
    play_against_bots(&site, &browser);
    browser.sees("#caption", "Wave 1 of");
    browser.sees("#hotbar [data-slot='1']", "5 energy");
    browser.sees("#slot-facts", "Gathers the mind");
    browser.press('1');
    browser.sees("#hotbar .combo", "Bolt");
    browser.sees("#plot .own .ailments", "slowed");
    browser.sees("#own-ailments", "poisoned");
    browser.until("document.querySelector('#plot .pickup.token') !== null");
    member_of(&site, &browser).post("/api/play/input", json!({ "say": "/go" })).expect(200);
    browser.sees("#caption", "comes in ");
    browser.look_at("fight", "#game");
    browser.resize(780, 360, true);
    browser.eval("document.getElementById('game').scrollIntoView()");
    let bottom = browser.eval("document.getElementById('hotbar').getBoundingClientRect().bottom");
    assert!(bottom.as_f64().unwrap() <= 360.0, "{bottom}");
}

#[test]
#[ignore = "needs Chromium"]
fn leaving_asks_first_and_is_a_rated_loss_on_the_members_page() {
    let site = Site::start(DUEL);
    let pike = site.sign_up("Pike");
    let browser = Browser::start();
    sign_up(&site, &browser, "Wren");
    let wren = member_of(&site, &browser);
    let other = wren.post("/api/characters", json!({ "name": "Old Wren" })).expect(201);
    browser.click(&format!("#chosen-character [value='{}']", other["id"]));
    browser.sees("#party-members", "as Old Wren");
    pike.get_ready();
    browser.click("#ready");
    browser.click("#leave-match");
    browser.sees("#confirm-text", "called off for everyone");
    browser.click("#confirm-no");
    browser.look_at("seat", "#tabs");

    pike.wait_for_seat();
    pike.post("/api/play", json!({})).expect(201);
    browser.click("#play-here");
    browser.sees("#party-state[data-state=live]", "");
    browser.click("#leave-match");
    browser.sees("#confirm-text", "counts as a loss");
    browser.click("#confirm-yes");
    browser.sees("#last-result .pill", "Lost −105");
    browser.sees("#party-state", "can queue for other players again in");

    browser.click("#tab-results");
    browser.sees("#leaderboard-rows tr", "1Pike1105");
    browser.click("#leaderboard-rows tr:first-child button");
    browser.sees("#career-ratings tr", "Elimination1105111");
    browser.sees("#results .pill", "Won +105");
    browser.click("#results summary");
    browser.look_at("career", "#tabs");
    browser.click("#results-mine");
    browser.sees("#career-ratings tr", "Elimination895201");
}
