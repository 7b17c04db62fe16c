//! A running server, and requests to its admin API.

use std::net::SocketAddr;
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use crate::support::{Home, Running, eventually};

pub fn agent() -> Agent {
    let settings = Agent::config_builder().proxy(None).http_status_as_error(false);
    settings.timeout_global(Some(Duration::from_secs(90))).build().into()
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }

    /// Null if there is no body.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        if self.bytes.is_empty() {
            Value::Null
        } else {
            serde_json::from_slice(&self.bytes).unwrap()
        }
    }

    #[track_caller]
    pub fn refused(&self, status: u16, words: &str) {
        let reply = self.expect(status);
        assert!(reply["error"].as_str().unwrap().contains(words), "{reply}");
    }
}

pub fn request(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Reply {
    let mut request = Request::builder().method(method).uri(url);
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    let response = match body {
        "" => agent().run(request.body(()).unwrap()),
        _ => agent().run(request.body(body).unwrap()),
    };
    let (head, mut body) = response.unwrap().into_parts();
    let is_endless = body.mime_type() == Some("text/event-stream");
    Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        bytes: if is_endless { Vec::new() } else { body.read_to_vec().unwrap() },
    }
}

pub struct TestServer {
    pub process: Running,
    pub home: Home,
    pub game: SocketAddr,
    pub admin: String,
    pub token: String,
}

impl TestServer {
    pub fn start(args: &[&str]) -> Self {
        Self::start_in(Home::new(), args)
    }

    pub fn with_config(config: &str) -> Self {
        let home = Home::new();
        home.write("furyd.ron", config);
        Self::start_in(home, &[])
    }

    pub fn start_in(home: Home, args: &[&str]) -> Self {
        let admin: &[&str] =
            if args.contains(&"--admin") { &[] } else { &["--admin", "127.0.0.1:0"] };
        let (server, game) = home.serve(&[admin, args].concat());
        Self::of(home, server, game)
    }

    pub fn of(home: Home, server: Running, game: SocketAddr) -> Self {
        server.wait_for("admin page: ");
        let [admin, token] = ["state/admin-address", "state/admin-token"]
            .map(|name| home.read(name).trim().to_owned());
        Self { process: server, home, game, admin, token }
    }

    /// Ends the process as a crash would.
    pub fn kill(self) -> Home {
        self.home
    }

    /// With just these headers, so no token.
    pub fn raw(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        request(method, &format!("http://{}{path}", self.admin), headers, body)
    }

    pub fn send(&self, method: &str, path: &str, body: &str) -> Reply {
        self.raw(method, path, &[("Authorization", &format!("Bearer {}", self.token))], body)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send("GET", path, "").expect(200)
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, &body.to_string())
    }

    /// Polls the status until it is as wanted.
    pub fn until(&self, what: &str, is_so: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || Some(self.get("/api/status")).filter(&is_so))
    }

    pub fn list(&self, path: &str) -> Vec<Value> {
        serde_json::from_value(self.get(path)).unwrap()
    }

    /// Starts `furyd client`, and waits until it walks.
    pub fn walker(&self, args: &[&str]) -> Running {
        let id = |connection: &Value| connection["id"].as_u64().unwrap();
        let newest = self.list("/api/connections").iter().map(id).max().unwrap_or(0);
        let game = self.game.to_string();
        let args = [&["client", &game, "--seconds", "300"], args].concat();
        let client = self.home.spawn(&args, &format!("client-{newest}.log"));
        let is_it = |it: &&Value| id(it) > newest && it["stage"] == "walking";
        let found = || self.list("/api/connections").iter().find(is_it).map(id);
        eventually("the client to walk", found);
        client
    }
}
