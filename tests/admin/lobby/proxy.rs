//! The lobby behind nginx, set up as `docs/lobby.md` says.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::site::{Site, text};
use crate::server::TestServer;
use crate::support::{Home, Running, eventually};

const MANUAL: &str = include_str!("../../../docs/lobby.md");

fn block(start: &str) -> &'static str {
    let rest = &MANUAL[MANUAL.find(start).unwrap()..];
    rest[rest.find('\n').unwrap()..].split("```").next().unwrap()
}

fn run(home: &Home, program: &str, args: &[&str]) -> String {
    let output = Command::new(program).args(args).current_dir(home.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

fn start_nginx(home: &Home, front: &str, back: &str) -> Running {
    let certificate = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=lobby \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    run(home, "openssl", &certificate.split(' ').collect::<Vec<_>>());
    let server = block("```nginx")
        .replace("443", front)
        .replace("127.0.0.1:7778", back)
        .replace("/etc/letsencrypt/live/fury.example.org/", "");
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|it| format!("{it}_temp_path temp;"))
        .concat();
    let alone = "daemon off; master_process off; pid nginx.pid; events {}";
    home.write("nginx.conf", format!("{alone} http {{ access_log off; {folders} {server} }}"));

    let (log, mut nginx) = (home.path("nginx.log"), Command::new("nginx"));
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(home.path(""));
    let nginx = Running { child: nginx.stderr(File::create(&log).unwrap()).spawn().unwrap(), log };
    eventually("nginx to listen", || {
        assert!(!nginx.output().contains("emerg"), "{}", nginx.output());
        TcpStream::connect(front).ok()
    });
    nginx
}

#[test]
#[ignore = "needs nginx, openssl and curl"]
fn members_and_furyd_play_reach_the_lobby_through_tls() {
    let free = || TcpListener::bind("127.0.0.1:0").unwrap();
    let [front, back] = [free(), free()].map(|it| it.local_addr().unwrap().to_string());
    let lobby =
        block("```ron\nlobby").replace("127.0.0.1:7778", &back).replace("fury.example.org", &front);
    let (home, proxy) = (Home::new(), Home::new());
    home.write(
        "furyd.ron",
        format!("({})", lobby.replace(')', ", open_registration: true, sign_ups_an_hour: 1)")),
    );
    let (site, _nginx) = (Site::start_in(home, &[]), start_nginx(&proxy, &front, &back));
    assert_eq!(site.url, format!("https://{front}"));

    let post = |from: &str, path: &str, header: &str, body: Value| -> Value {
        let (url, body) = (format!("{}{path}", site.url), body.to_string());
        let args = [
            "-sS",
            "--noproxy",
            "*",
            "--cacert",
            "fullchain.pem",
            "--interface",
            from,
            "-H",
            header,
            "-d",
            &body,
            &url,
        ];
        serde_json::from_str(&run(&proxy, "curl", &args)).unwrap()
    };
    let sign_up =
        |from, header: &str, name| post(from, "/api/members", header, json!({ "name": name }));
    let own_page = format!("Origin: {}", site.url);
    assert!(
        text(&sign_up("127.0.0.2", "Origin: https://other.example", "Wren")["error"])
            .contains("another site")
    );
    let wren = sign_up("127.0.0.2", &own_page, "Wren");
    assert!(text(&wren["link"]).starts_with(&site.url));
    // Each visitor has a limit of their own, and cannot claim another's address.
    assert!(
        text(&sign_up("127.0.0.2", "X-Forwarded-For: 192.0.2.9", "Pike")["error"])
            .contains("sign-ups")
    );
    assert!(sign_up("127.0.0.3", &own_page, "Pike")["secret"].is_string());

    let authorization = format!("Authorization: Bearer {}", text(&wren["secret"]));
    let link = text(
        &post("127.0.0.2", "/api/sign-ins", &authorization, json!({ "kind": "play" }))["link"],
    );
    assert!(proxy.fails(&["play", &link]).contains("certificate"));
    let (log, mut play) = (proxy.path("play.log"), proxy.command(&["play", &link]));
    play.env("SSL_CERT_FILE", "fullchain.pem")
        .stdout(File::create(&log).unwrap())
        .stderr(Stdio::inherit());
    Running { child: play.spawn().unwrap(), log }.wait_for("Waiting for a match");
}

#[test]
#[ignore = "needs nginx, openssl and curl"]
fn the_admin_pages_events_come_through_nginx_as_they_happen() {
    let server = TestServer::start(&[]);
    let front = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let proxy = Home::new();
    let _nginx = start_nginx(&proxy, &front, &server.admin);
    let url = format!("https://{front}/api/events?token={}", server.token);
    let mut curl = Command::new("curl");
    curl.args(["-sSN", "--noproxy", "*", "--max-time", "70", "--cacert", "fullchain.pem", &url]);
    curl.current_dir(proxy.path(""));
    proxy.start(curl, "curl.log").wait_for("listening");
}
