//! A running server with a lobby, and its members.

use serde_json::{Value, json};

use crate::server::{Reply, TestServer, request};
use crate::support::{Home, eventually};

pub const DUEL: &str =
    r#"mode: "PracticeElimination", seats: 2, countdown_seconds: 0, intermission_seconds: 1"#;

pub struct Site {
    pub server: TestServer,
    /// Of the lobby's own port, even behind a proxy.
    pub url: String,
}

impl Site {
    /// `config` is the keys of one, without their brackets.
    pub fn start(config: &str) -> Self {
        let home = Home::new();
        home.write("furyd.ron", format!("({config})"));
        Self::start_in(home, &["--lobby", "127.0.0.1:0"])
    }

    pub fn start_in(home: Home, args: &[&str]) -> Self {
        let server = TestServer::start_in(home, args);
        Self { url: text(&server.get("/api/status")["lobby"]), server }
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// On the same ports.
    pub fn kill_and_restart(self) -> Self {
        let (game, lobby) = (self.server.game.to_string(), self.address().to_owned());
        Self::start_in(self.server.kill(), &["--bind", &game, "--lobby", &lobby])
    }

    pub fn raw(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        request(method, &format!("{}{path}", self.url), headers, body)
    }

    pub fn invite(&self) -> Value {
        self.server.post("/api/invitations", json!({})).expect(201)
    }

    pub fn try_sign_up(&self, body: Value) -> Reply {
        self.raw("POST", "/api/members", &[], &body.to_string())
    }

    pub fn sign_up(&self, name: &str) -> Member {
        let reply = self.try_sign_up(json!({ "name": name, "invitation": self.invite()["code"] }));
        self.signed_in(&text(&reply.expect(201)["secret"]))
    }

    pub fn signed_in(&self, secret: &str) -> Member {
        Member::new(&self.url, secret)
    }

    /// Both are ready, and so about to get their lines.
    pub fn opponents(&self) -> [Member; 2] {
        ["Wren", "Pike"].map(|name| self.sign_up(name)).map(|member| {
            member.get_ready();
            member
        })
    }

    /// Their fight is on, and each plays it in the browser.
    pub fn live_opponents(&self) -> [Member; 2] {
        let members = self.opponents();
        for member in &members {
            member.wait_for_seat();
            member.post("/api/play", json!({})).expect(201);
        }
        members[0].until("the fight", "/api/seat", |seat| (seat["state"] == "live").then_some(()));
        members
    }
}

pub struct Member {
    url: String,
    pub secret: String,
}

impl Member {
    pub fn new(url: &str, secret: &str) -> Self {
        Self { url: url.into(), secret: secret.into() }
    }

    pub fn send(&self, method: &str, path: &str, body: Value) -> Reply {
        let authorization = format!("Bearer {}", self.secret);
        let body = if body.is_null() { String::new() } else { body.to_string() };
        request(method, &format!("{}{path}", self.url), &[("Authorization", &authorization)], &body)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send("GET", path, Value::Null).expect(200)
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body)
    }

    pub fn get_ready(&self) {
        self.send("PUT", "/api/party/ready", json!({ "is_ready": true })).expect(200);
    }

    /// Asks slowly enough for the limit on requests.
    pub fn until<T>(&self, what: &str, path: &str, found: impl Fn(Value) -> Option<T>) -> T {
        eventually(what, || {
            std::thread::sleep(std::time::Duration::from_millis(50));
            found(self.get(path))
        })
    }

    pub fn wait_for_seat(&self) -> Value {
        self.until("a seat", "/api/seat", |mut it| Some(it["seat"].take()).filter(Value::is_object))
    }

    pub fn character(&self) -> Value {
        self.get("/api/characters")[0].take()
    }

    /// Of the first character.
    pub fn change(&self, revision: u32, change: Value) -> Reply {
        let path = format!("/api/characters/{}/changes", self.character()["id"]);
        self.post(&path, json!({ "revision": revision, "change": change }))
    }

    pub fn play_link(&self) -> String {
        text(&self.post("/api/sign-ins", json!({ "kind": "play" })).expect(201)["link"])
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).into()
}

/// What a link holds after its `=`.
pub fn secret_of(link: &str) -> &str {
    link.trim().rsplit('=').next().unwrap()
}
