//! The lobby's own HTTPS. To furyd, 127.0.0.2 is an address that other machines reach.

use serde_json::json;
use ureq::tls::TlsConfig;

use super::site::{Site, text};
use crate::server::request;
use crate::support::Home;
use crate::webdriver::Browser;

const EXPOSED: [&str; 2] = ["--lobby", "127.0.0.2:0"];

fn exposed(lobby_keys: &str) -> Site {
    let home = Home::new();
    let config = format!(r#"(lobby: (open_registration: true, {lobby_keys}))"#);
    home.write("furyd.ron", config);
    Site::start_in(home, &EXPOSED)
}

/// As a browser does whose user has accepted the certificate.
fn play_link(site: &Site) -> String {
    let _ = furyd::harness::crypto().install_default();
    let trusting = TlsConfig::builder().disable_verification(true).build();
    let agent: ureq::Agent =
        ureq::Agent::config_builder().proxy(None).tls_config(trusting).build().into();
    let post = |path: &str, secret: &str, body| -> serde_json::Value {
        let request = agent.post(format!("{}/api/{path}", site.url));
        let reply = request.header("Authorization", format!("Bearer {secret}")).send_json(body);
        reply.unwrap().body_mut().read_json().unwrap()
    };
    let secret = text(&post("members", "", json!({ "name": "Wren" }))["secret"]);
    text(&post("sign-ins", &secret, json!({ "kind": "play" }))["link"])
}

#[test]
fn an_exposed_lobby_makes_and_keeps_a_certificate_which_furyd_play_pins() {
    let site = exposed("");
    assert!(site.url.starts_with("https://127.0.0.2:"), "{}", site.url);
    let fingerprint = text(&site.server.get("/api/status")["lobby_fingerprint"]);
    assert!(site.server.home.ok(&["invite"]).contains(&fingerprint));
    let link = play_link(&site);
    assert!(link.ends_with(&fingerprint));

    let elsewhere = Home::new();
    elsewhere.spawn(&["play", &link], "play.log").wait_for("Waiting for a match");
    let other = link.replace(&fingerprint, &"0".repeat(64));
    assert!(elsewhere.fails(&["play", &other]).contains("not the one that the link names"));
    assert!(elsewhere.fails(&["play", &link[..link.len() - 2]]).contains("missing or mistyped"));
    let open = link.replace("https:", "http:").replace(&format!(".{fingerprint}"), "");
    assert!(elsewhere.fails(&["play", &open]).contains("only HTTPS"));

    let site = Site::start_in(site.server.kill(), &EXPOSED);
    assert_eq!(site.server.get("/api/status")["lobby_fingerprint"], fingerprint);
    let home = site.server.kill();
    home.write("state/lobby-certificate.pem", "");
    assert!(
        home.fails(&[&["serve", "--bind", "127.0.0.1:0"], &EXPOSED[..]].concat())
            .contains("delete it")
    );
}

#[test]
fn plain_http_beyond_loopback_needs_its_key_or_a_proxy() {
    for keys in ["plain_http: true", r#"proxy: "192.0.2.1""#] {
        let site = exposed(keys);
        assert!(site.url.starts_with("http://"), "{keys}");
        request("GET", &format!("{}/api/about", site.url), &[], "").expect(200);
    }
    assert_eq!(exposed(r#"url: "http://fury.example.org""#).url, "https://fury.example.org:80");
}

#[test]
fn the_hosts_own_certificate_is_served_and_its_mistakes_are_named() {
    let home = Home::new();
    let made = || rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let own = made();
    let config = r#"(lobby: (bind: "127.0.0.1:0", open_registration: true, certificate: "chain.pem", private_key: "key.pem"))"#;
    home.write("furyd.ron", config).write("chain.pem", own.cert.pem());
    assert!(home.fails(&["check"]).contains("cannot read key.pem"));
    home.write("key.pem", made().signing_key.serialize_pem());
    assert!(home.fails(&["check"]).contains("key.pem is not the key of chain.pem"));
    home.write(
        "key.pem",
        format!("\u{feff}{}", own.signing_key.serialize_pem().replace('\n', "\r\n")),
    );

    let site = Site::start_in(home, &[]);
    let link = play_link(&site);
    assert!(link.starts_with("https://") && !link.rsplit('=').next().unwrap().contains('.'));
    assert!(Home::new().fails(&["play", &link]).contains("does not trust"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_is_sent_on_to_https_with_its_invitation() {
    let site = exposed("");
    let browser = Browser::start();
    browser.open(&text(&site.invite()["link"]).replace("https:", "http:"));
    browser.sees("#main-message", "not private");
    browser.click("#details-button");
    browser.click("#proceed-link");
    browser.type_in("#name", "Wren\n");
    assert!(browser.sees("#sign-in-link", "#sign-in=").starts_with(&site.url));
    assert_eq!(browser.eval("location.protocol"), "https:");
}
