//! The seeds of the targets whose inputs are text: settings, uses of the script API, and requests.

use furyd::harness::fuzz::{self, Requests, Scripts, Session};

use crate::seeds::kept;

const SETTINGS: [&str; 7] = [
    r#"(config: (server_name: "Ours", seats: 4, bots: 1, tick_rate: 20, public_address: "fury.example:7777", limits: (max_netspeed: 9000), movement: (speed_multiple: 2), lobby: (bind: "[::1]:1", proxy: "10.0.0.0/8")))"#,
    r#"(config: (rotation: [(map: "Practice_Arena", mode: "PracticeHunt")], countdown_seconds: 0, reservations: [(avatar_id: 1, name: "Wren", session_key: "a3f9c1", team: 1)]))"#,
    r#"(profile: (wire: (channels: 64, angle_bits: 16, none_reference: IndexZero), more_fields: [(on: PlayerInfo, name: "Title", value: Fixed("Sir"))]))"#,
    r#"(config: (mode: "PracticeBloodbath", bots: 1, countdown_seconds: 0), rules: (combat: (health: 5, hotbar: ["Zap"], abilities: {"Zap": (id: 50, range: 5000, cooldown: 0.1, effects: (damage: 7, stun: 1))})))"#,
    r#"(rules: (scripts: {"own.luau": "furyd.on('seated', function(it) it.info.Title = `{it.name}!` end)"}))"#,
    r#"(avatars: (avatars: {1: (name: "Wren")}, bot_names: ["Ash"]))"#,
    r#"(maps: {"Practice_Yard": (format: 1)})"#,
];

/// One after another in one match. Each line is a use that succeeds.
const SCRIPT_USES: [&str; 16] = [
    "match : spawn_monster Brute <0,300,0>\n$1 ? pawn\nmonster ? behaviour\nmonster : apply { damage 5 slow 0.5 seconds 1 } p1",
    "match : spawn PracticeMonster { at <1,2,3> yaw 100 visible_to everyone }\n$1 = Kind a*20\nmatch : teleport $1 <5,5,5>\nmatch : hide $1\nmatch : destroy $1",
    "match : placed Door_0\nmatch : find PracticeFighter\n$1 ? 1\nmatch : class_of pawn\nmatch : fighter_of pawn\nmatch : exists p2",
    "pawn = Charges [ 1 2 3 4 ]\npawn ? Charges[2]\nmatch : default pawn Health\nmatch : avatar_value pawn Health\nmatch : is_bound pawn Health\npawn ?",
    "controller : ClientCooldown 1 0.5\nmatch : call pawn ClientHit pawn 7\np1 : call controller ClientRefused 1 range\nmatch : show pawn [ p1 p2 ]",
    "p1 : use 1 monster\np1 : ability 2\n$1 ? effects\np1 : cooldown 1\np1 : nearest_enemy\np1 ? charges",
    "p1 = score 5\np1 = max_health 500\np1 = hotbar [ Jab Bolt ]\np1 ? hotbar\np1 : respawn 1 <0,0,0>\np1 : tell hello",
    "p1 : give Potion 2\np1 : take Potion 1\np1 : move_item nil 1 2 1\np1 : use_item nil 1\np1 : discard nil 1 1\np1 ? character",
    "p1 : equip nil 1\np1 : unequip nil weapon\np1 : save_hotbar nil [ Jab ]\np1 : save_look nil nil\np1 ? data\n$1 = own 1",
    "furyd . ability Zap { id 77 range 900 cooldown 1 effects { damage 3 } }\nfuryd . item Gem { id 77 stack 5 }\nfuryd . setting hunt.waves",
    "furyd . after 0 fn\nmatch ? phase\nfuryd . every 5 fn\nmatch ? round",
    "furyd . on damaged fn\nmatch ? state\nfuryd . on_command /x fn\nmatch ? data\nfuryd . on_call PracticeFightController.ServerUseSlot fn\nmatch ? sides",
    "game . has_class Pawn\ngame . is_a PracticeFighter Pawn\nmatch : players\nmatch : clients\nmatch : monsters\nmatch : say hello",
    "match : find_location 500\nmatch : spawn_pickup Potion $1\nmatch : destroy $1\nmatch : drop_item Hide <0,0,0> 1\nmatch : rounds_won 0",
    "match = sides free_for_all\nmatch : end_round p1 1 because",
    "match : end_match nil because\nmatch ? result",
];

/// One after another, each with who asks. All succeed.
const REQUESTS: [&str; 59] = [
    "sGET /api/about",
    "sGET /lobby.js\nif-none-match: \"1\"",
    r#"sPOST /api/members|{"name": "Heron", "invitation": "$INVITATION"}"#,
    "mGET /api/state\norigin: http://localhost:7778\nx-forwarded-for: 192.0.2.1",
    "mGET /api/sign-ins",
    r#"mPOST /api/sign-ins|{"kind": "play"}"#,
    "mGET /api/catalog",
    r#"mPOST /api/characters|{"name": "Second"}"#,
    "mGET /api/characters",
    "mGET /api/results?before=5",
    "mGET /api/leaderboard",
    "mGET /api/maps/Practice_Arena",
    r#"nPOST /api/party/join|{"code": "$PARTY"}"#,
    r#"mPOST /api/party/remove|{"name": "Pike"}"#,
    "mPOST /api/party/link",
    "nPOST /api/party/leave",
    r#"mPOST /api/characters/$CHARACTER/changes|{"revision": 1, "change": {"action": "hotbar", "slots": ["Jab", "", "Bolt"]}}"#,
    "mPOST /api/characters/$CHARACTER/choose",
    r#"mPUT /api/party/choice|{"arena": null, "opponents": "bots"}"#,
    r#"mPUT /api/party/ready|{"is_ready": true}"#,
    "mGET /api/seat",
    "aGET /api/status",
    "aGET /metrics",
    "aGET /api/matches/1/actors",
    "aGET /api/matches/1/actors/1",
    "aGET /api/recordings",
    "aGET /api/members",
    "aPOST /api/matches/1/bots",
    "aPOST /api/matches/1/start",
    r#"aPOST /api/matches/1/actors|{"class": "PracticeMonster", "location": [0, 0, 0], "walks": true, "properties": {"Kind": "a"}}"#,
    r#"aPOST /api/matches/1/set|{"actor": "pawn", "seat": 1, "field": "Charges", "value": [1, 2, 3, 4]}"#,
    r#"aPOST /api/matches/1/call|{"actor": "pawn", "seat": 1, "function": "ClientHit", "arguments": [{"actor": "pawn", "seat": 2}, 7]}"#,
    r#"aPOST /api/matches/1/teleport|{"actor": "pawn", "seat": 1, "location": [1, 2, 3], "yaw": 5}"#,
    r#"aPOST /api/matches/1/show|{"actor": "pawn", "seat": 1, "visible_to": "owner"}"#,
    r#"aPOST /api/announcements|{"text": "well met"}"#,
    r#"aPOST /api/reservations|{"name": "Elm", "team": 1}"#,
    r#"aPOST /api/bans|{"address": "192.0.2.0/24", "name": "Elm", "reason": "no", "seconds": 60}"#,
    "aDELETE /api/bans/192.0.2.0/24?name=Elm",
    r#"aPOST /api/mutes|{"address": "2001:db8::1"}"#,
    r#"aPOST /api/invitations|{"uses": 2, "days": 1}"#,
    "aPOST /api/members/Pike/sign-ins",
    "aPOST /api/matches/1/end",
    "aDELETE /api/matches/1/seats/1",
    r#"mPOST /api/match/leave|{"with_party": true}"#,
    r#"sPOST /api/invitations/check|{"invitation": "$INVITATION"}"#,
    r#"nPOST /api/sign-ins|{"kind": "device", "label": "A phone"}"#,
    r#"nPUT /api/account/name|{"name": "Perch"}"#,
    "nGET /api/members/Perch",
    "nGET /api/leaderboard?mode=elimination",
    "aGET /api/results?member=Wren&after=0",
    "aGET /api/players?name=Perch",
    "aGET /api/members?find=per",
    "aGET /api/invitations",
    "aDELETE /api/invitations/2",
    r#"aPUT /api/members/Heron/name|{"name": "Egret"}"#,
    r#"aPUT /api/members/Egret/suspension|{"reason": "no", "seconds": 60}"#,
    "aDELETE /api/members/Egret/suspension",
    "aDELETE /api/members/Egret",
    r#"nPOST /api/account/delete|{"name": "Perch"}"#,
];

#[test]
fn the_settings_seeds_host_a_player() {
    let outcome = |text: String| fuzz::settings(kept("settings", text.as_bytes()));
    let all = SETTINGS.map(|text| outcome(format!("s{text}")));
    assert!(all.iter().all(|it| *it == Ok(true)), "{all:#?}");
    assert_eq!(outcome(r#"c(format: 1, files: {"Core.u": []})"#.into()), Ok(false));
    let bans =
        r#"b(format: 2, addresses: ["::1"], bans: [(address: "192.0.2.0/24", name: "Elm")])"#;
    assert_eq!(outcome(bans.into()), Ok(false));
    assert_eq!(outcome(r#"w(game: "C:\Games\Fury")"#.into()), Ok(false));
    let game = r#"s(game: (format: 2, order: ["Core"], classes: {"Core.Object": (fields: [])}))"#;
    assert!(outcome(game.into()).is_err());
}

#[test]
fn the_script_seeds_use_the_api_without_an_error() {
    let mut session = Scripts::start();
    let failed = SCRIPT_USES.into_iter().filter_map(|seed| {
        let lines = session.feed(kept("scripts", seed.as_bytes()));
        (lines.len() < seed.lines().count() || lines.iter().any(|it| it != "ok"))
            .then_some((seed, lines))
    });
    assert_eq!(failed.collect::<Vec<_>>(), []);
    assert!(session.feed(b"match ? nothing")[0].contains("match has no nothing"));
    assert!(!session.is_spent());
}

#[test]
fn the_request_seeds_succeed() {
    let mut session = Requests::start();
    let failed = REQUESTS.into_iter().filter_map(|seed| {
        let status = session.feed(kept("requests", seed.replace('|', "\n\n").as_bytes()));
        (!status.is_some_and(|it| it.is_success())).then_some((seed, status))
    });
    assert_eq!(failed.collect::<Vec<_>>(), []);
}
